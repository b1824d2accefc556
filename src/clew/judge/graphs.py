"""Trees and graphs."""

import numpy as np

from clew import InputError, graph
from clew.judge.checks import any_valid_order
from clew.judge.inputs.graphs import Digraph, EdgeList, Tree
from clew.judge.problem import Lines, problem


@problem(Tree(limit=10**5))
def tree_centroid(case: EdgeList) -> Lines:
    """Remove the vertex that leaves a tree in the smallest pieces."""
    n, edges = case
    try:
        centroid = graph.centroid(graph.Graph.from_edges(edges, n=n, directed=False))
    except InputError:  # its message would count vertices from 0
        raise InputError("the edges do not form a tree: some vertices are not joined") from None
    yield centroid.largest_piece


@problem(Digraph(limit=10**5))
def graph_levels(case: EdgeList) -> Lines:
    """Count the edges from the first vertex to the last."""
    n, edges = case
    yield graph.distances(graph.Graph.from_edges(edges, n=n), [0])[-1]


@problem(Digraph(limit=10**5), check=any_valid_order)
def toposort(case: EdgeList) -> Lines:
    """Order vertices so that every edge points forward."""
    n, edges = case
    try:
        order = graph.toposort(graph.Graph.from_edges(edges, n=n))
    except graph.CycleError:
        yield -1
    else:
        yield np.array([order]) + 1
