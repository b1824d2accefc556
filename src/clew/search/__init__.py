"""Search spaces given by a move function, visiting each state once."""

from clew.search.problem import AnyOf

__all__ = ["AnyOf"]
