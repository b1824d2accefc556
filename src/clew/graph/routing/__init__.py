"""Contraction hierarchies: preparing a graph once, and then answering queries from it."""
