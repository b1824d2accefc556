"""NetworkX's functions on directed acyclic graphs. It answers for itself if there is a cycle."""

import operator
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from clew import graph
from clew.graph import CycleError, Graph
from clew.nx_backend.notes import HandOver
from clew.nx_backend.snapshot import Snapshot


def has_cycle(G: Snapshot) -> bool:
    try:
        graph.toposort(_directed(G))
    except CycleError:
        return True
    return False


def is_directed_acyclic_graph(G: Snapshot) -> bool:
    return G.network.is_directed() and not has_cycle(G)


def topological_generations(G: Snapshot) -> Iterator[list[Any]]:
    return iter(graph.generations(_directed(G)))


def topological_sort(G: Snapshot) -> Iterator[Any]:
    return iter(graph.toposort(_directed(G)))


def lexicographical_topological_sort(
    G: Snapshot, key: Callable[[Any], Any] | None = None
) -> Iterator[Any]:
    if key is not None:  # NetworkX calls it as the order unfolds, and its values may change
        raise HandOver
    order = graph.toposort(_directed(G), lexicographic=True)
    if set(map(type, G.names)) not in ({int}, {str}):
        names = sorted(G.names)
        if not all(map(operator.lt, names, names[1:])):  # as with sets, there is no total order
            raise HandOver
    return iter(order)


def dag_longest_path(
    G: Snapshot, weight: Hashable = "weight", default_weight: Any = 1, topo_order: Any = None
) -> list[Any]:
    """Of equal paths, NetworkX's ends at the first node in its order, by the first predecessors."""
    is_plain = type(default_weight) is int and default_weight == 1 and topo_order is None
    if not is_plain or G.network.is_multigraph() or not len(G.network):
        raise HandOver
    weights = G.weights(weight)
    G.confirm_weighted(None, weight)
    if weights.has_infinity:
        raise HandOver
    lengths, index = graph.longest_distances(weights.graph), G.names.index
    ends = set(G.at(np.flatnonzero(lengths == lengths.max())))
    path = [next(filter(ends.__contains__, graph.toposort(weights.graph)))]
    while True:
        node = path[-1]
        for tail in G.network._pred[node]:
            if lengths[index(tail)] + G.weight(tail, node, weight) == lengths[index(node)]:
                path.append(tail)
                break
        else:
            return path[::-1]


def dag_longest_path_length(
    G: Snapshot, weight: Hashable = "weight", default_weight: Any = 1
) -> Any:
    return G.length(pairwise(dag_longest_path(G, weight, default_weight)), weight)


def _directed(G: Snapshot) -> Graph:
    if not G.network.is_directed():
        raise HandOver
    return G.whole()
