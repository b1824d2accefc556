"""Orders of directed acyclic graphs."""

from typing import Any

import numpy as np

from clew._core.errors import InputError
from clew.graph import kahn
from clew.graph.arguments import checked
from clew.graph.csr import Adjacency, Indices
from clew.graph.errors import cycle_error
from clew.graph.interruptible import ascending
from clew.graph.model import Graph
from clew.graph.nodes import Nodes, SortedIds


def toposort(graph: Graph, lexicographic: bool = False) -> Nodes:
    """All nodes, in an order in which every edge points forward. O(n + m).

    They come generation by generation. With `lexicographic`, each is instead the least name that
    can come next, which takes O(m + n log n).

    >>> g = Graph.from_pairs([("c", "d"), ("a", "b")])
    >>> toposort(g), toposort(g, lexicographic=True)
    (Nodes(['c', 'a', 'd', 'b']), Nodes(['a', 'b', 'c', 'd']))

    Raises:
        CycleError: there is no such order. A self-loop is a cycle.
    """
    arcs = directed_arcs(graph)
    order = kahn.least_order(arcs, _ranked(graph.names)) if lexicographic else kahn.order(arcs)
    return graph.names._pick(whole_order(graph, order))


def generations(graph: Graph) -> list[list[Any]]:
    """The nodes that no edge enters, then those that only they lead to, and so on. O(n + m).

    >>> generations(Graph.from_edges([[0, 2], [1, 2], [2, 3]]))
    [[0, 1], [2], [3]]

    Raises:
        CycleError: the graph has a cycle.
    """
    order, starts = kahn.generations(directed_arcs(graph))
    return graph.names._split(whole_order(graph, order), starts)


def directed_arcs(graph: Graph) -> Adjacency:
    if not checked(graph).directed:
        raise InputError("the graph is undirected, so it has no topological order")
    return graph._arcs


def whole_order(graph: Graph, order: Indices) -> Indices:
    """Return an order of Kahn's, or raise the cycle that cut it short."""
    if len(order) < graph.node_count:
        raise cycle_error(graph.names, kahn.cycle_after(graph._arcs, order))
    return order


def _ranked(names: Nodes) -> Indices:
    """The positions of the names in ascending order."""
    if isinstance(names, SortedIds):
        return np.arange(len(names), dtype=np.uint32)
    try:
        return ascending(np.asarray(names))
    except TypeError as error:
        raise InputError(f"lexicographic order needs names that compare: {error}") from None
