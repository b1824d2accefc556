"""Distances and shortest paths."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._run.threads import thread_count
from clew.graph.bfs import spread
from clew.graph.bidirectional_bfs import fewest_edges
from clew.graph.bidirectional_dijkstra import descend, least_weight
from clew.graph.dijkstra import dijkstra, in_rounds, scale_of
from clew.graph.model import Graph, checked


@dataclass
class Path(Pictured):
    """A path's nodes, both ends included, and its weight or else its number of edges."""

    nodes: list[Any]
    cost: float

    def __repr__(self) -> str:
        shown = list(map(repr, self.nodes[:11]))
        if len(self.nodes) > 10:
            shown[5:] = [f"... {len(self.nodes) - 6:,} more ...", repr(self.nodes[-1])]
        return f"Path(nodes=[{', '.join(shown)}], cost={self.cost})"

    def _subject(self) -> Subject:
        return "chain", self.nodes, None, self.cost


def distances(
    graph: Graph, sources: Any, *, weighted: bool = True, threads: int | None = None
) -> NDArray[Any]:
    """Each node's distance from the nearest of `sources`: a node, several, or a boolean mask.

    Without weights, or with `weighted=False`, they count edges, as int32. Integer weights give
    exact int64. Both have -1 where there is no way; float weights give float64 with `inf`.
    O(n + m) without weights, and O((n + m) log m) at worst with them. `threads` share the
    counting of edges in a large graph, and never change the answer.

    >>> g = Graph.from_edges([[0, 1], [1, 2], [0, 2]], weights=[1, 1, 5], n=4)
    >>> distances(g, 0).tolist(), distances(g, 0, weighted=False).tolist()
    ([0, 1, 2, -1], [0, 1, 1, -1])

    Raises:
        InputError: a source is not a node, or a distance is too large for its type.
    """
    starts = checked(graph)._positions(sources, "source")
    thread_count(threads, 1)
    arcs, weights = graph._arcs, graph._arcs.weights
    if weights is None or not weighted:
        return spread(arcs, starts, graph._back_if_built, ordered=False, threads=threads)[1]
    costs = in_rounds(arcs, weights, starts) if graph._sums_fit else None
    if costs is None:
        costs, _, too_far = dijkstra(arcs, weights, starts)
        if too_far.any():
            raise _overflow(graph, int(too_far.argmax()))
    return costs if graph.weight_type is float else costs.view(np.int64)


def shortest_path(
    graph: Graph, source: Hashable, target: Hashable, *, weighted: bool = True
) -> Path | None:
    """A shortest path from `source` to `target`, or None if there is none.

    The search runs from both ends, so the first on a directed graph builds `Graph.reversed`.
    Of several shortest paths, the same call always returns the same one.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")], weights=[1, 1, 5])
    >>> shortest_path(g, "a", "c")
    Path(nodes=['a', 'b', 'c'], cost=2)
    >>> shortest_path(g, "c", "a") is None
    True
    """
    start, goal = checked(graph)._position(source, "source"), graph._position(target, "target")
    if not weighted or graph._arcs.weights is None:
        nodes = fewest_edges(graph, start, goal)
        return Path(nodes, len(nodes) - 1) if nodes else None
    found = least_weight(graph, start, goal) if graph._sums_fit else None
    nodes, cost = found or _by_dijkstra(graph, start, goal)
    return Path(nodes, cost) if nodes else None


def _by_dijkstra(graph: Graph, start: int, goal: int) -> tuple[list[Any], Any]:
    weights = graph._arcs.weights
    costs, parents, too_far = dijkstra(graph._arcs, weights, np.array([start], np.uint32))
    if costs[goal] != scale_of(weights).unreached:
        path = np.empty(graph.node_count, np.uint32)
        return graph.names._list(path[: descend(parents, goal, path)]), costs.item(goal)
    if spread(graph._arcs, np.flatnonzero(too_far).astype(np.uint32))[1][goal] >= 0:
        raise _overflow(graph, goal)
    return [], None


def _overflow(graph: Graph, node: int) -> InputError:
    limit = "2**63 - 1; give the weights as floats" if graph.weight_type is int else "any float"
    return InputError(f"the distance to node {graph.names[node]!r} is larger than {limit}")
