"""Distances and shortest paths."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.display import Pictured, Subject
from clew._core.path_tree import checked_limit
from clew._run.threads import thread_count
from clew.graph import bfs, bidirectional_bfs, bidirectional_rho_stepping, rho_stepping
from clew.graph.arguments import Sources, checked, ends_of, refuse_negative_weights, sources_of
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, as_signed
from clew.graph.model import Graph
from clew.graph.single_source import fill_costs, sums_fit, tree_from, weighted_arcs
from clew.graph.validate import flag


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
    graph: Graph,
    sources: Any,
    *,
    weighted: bool = True,
    limit: float | None = None,
    reverse: bool = False,
    threads: int | None = None,
) -> NDArray[Any]:
    """Each node's distance from the nearest of `sources`, or with `reverse` to it.

    `sources` is a node, several, a boolean mask, or a dict that gives each a starting cost. Nothing
    beyond `limit` is searched. Without weights, or with `weighted=False`, distances count edges, as
    int32. Integer weights and starting costs give exact int64. Both have -1 where there is no way;
    floats give float64 with `inf`. O(n + m) without weights, and O((n + m) log m) at worst with
    them. `threads` share the counting of edges in a large graph, and never change the answer.

    >>> g = Graph.from_edges([[0, 1], [1, 2], [0, 2]], weights=[1, 1, 5], n=4)
    >>> distances(g, 0).tolist(), distances(g, 0, weighted=False).tolist()
    ([0, 1, 2, -1], [0, 1, 1, -1])
    >>> distances(g, {0: 10}, limit=11).tolist()
    [10, 11, -1, -1]

    Raises:
        InputError: a source is not a node, a distance is too large for its type, or a weight is
            negative, for which there is `shortest_path_tree`.
    """
    given, limit = sources_of(checked(graph), sources), checked_limit(limit)
    weighted, reverse = uses_weights(graph, weighted), flag("reverse", reverse)
    thread_count(threads, 1)
    if not weighted and given.costs is None:
        arcs, back = (graph._back, graph._arcs) if reverse else (graph._arcs, graph._back_if_built)
        return bfs.levels(arcs, given.positions, back, limit, threads)[1]
    if weighted:
        refuse_negative_weights(graph, "distances")
    arcs, starts = weighted_arcs(graph, given, weighted, reverse)
    work = rho_stepping.new_workspace(arcs)
    fill_costs(graph, arcs, given.positions, starts, limit, work)
    return as_signed(work.costs)


def shortest_path(
    graph: Graph, source: Hashable, target: Hashable, *, weighted: bool = True
) -> Path | None:
    """A shortest path from `source` to `target`, or None if there is none.

    Either end may be a `clew.AnyOf`, which means whichever is nearest. The search runs from both
    ends, so the first on a directed graph builds `Graph.reversed`; with negative weights it is
    Bellman-Ford's from the source. Of several shortest paths, one call always returns the same.

    >>> from clew import AnyOf
    >>> g = Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")], weights=[1, 1, 5])
    >>> shortest_path(g, "a", "c")
    Path(nodes=['a', 'b', 'c'], cost=2)
    >>> shortest_path(g, "a", AnyOf("c", "b")), shortest_path(g, "c", "a")
    (Path(nodes=['a', 'b'], cost=1), None)

    Raises:
        CycleError: the source leads to a negative cycle.
    """
    starts, goals = ends_of(checked(graph), source, "source"), ends_of(graph, target, "target")
    if not uses_weights(graph, weighted):
        work, (length, *_) = meet_by_bfs(graph, graph._back, starts, goals)
        nodes = graph.names._list(work.path[:length])
        graph._workspaces["bidirectional bfs"].append(work)
        return Path(nodes, length - 1) if length else None
    if graph.has_negative_weights:
        return _by_bellman_ford(graph, starts, goals)
    if starts and goals and sums_fit(graph, graph._arcs):
        length, path = _by_rho_stepping(graph, starts, goals)
        if length != bidirectional_rho_stepping.GAVE_UP:
            return path if length else None
    return _by_dijkstra(graph, starts, goals)


def uses_weights(graph: Graph, weighted: Any) -> bool:
    return (weighted is True or flag("weighted", weighted)) and graph._arcs.weights is not None


def meet_by_bfs(
    graph: Graph, back: Adjacency, starts: list[int], goals: list[int]
) -> tuple[bidirectional_bfs.Workspace, tuple[int, int, int, int]]:
    """Run bidirectional BFS in a workspace, which the caller reads and then gives back."""
    try:
        work = graph._workspaces["bidirectional bfs"].pop()
    except IndexError:
        work = bidirectional_bfs.new_workspace(graph.node_count)
    for place, node in enumerate(starts):
        work.forward[place] = node
    for place, node in enumerate(goals):
        work.backward[place] = node
    arcs = graph._arcs
    return work, bidirectional_bfs.search(
        arcs.offsets, arcs.heads, back.offsets, back.heads, work, len(starts), len(goals)
    )


def _by_rho_stepping(graph: Graph, starts: list[int], goals: list[int]) -> tuple[int, Path]:
    workspaces, arcs = graph._workspaces["bidirectional rho-stepping"], graph._arcs
    try:
        work = workspaces.pop()
    except IndexError:
        work = bidirectional_rho_stepping.new_workspace(arcs)
    work.frontiers[0, : len(starts)], work.frontiers[1, : len(goals)] = starts, goals
    length, cost = bidirectional_rho_stepping.search(
        arcs, graph._back, work, len(starts), len(goals), 2 * rho_stepping.work_budget(arcs)
    )
    path = Path(graph.names._list(work.batch[: max(length, 0)]), cost)
    workspaces.append(work)
    return length, path


def _by_bellman_ford(graph: Graph, starts: list[int], goals: list[int]) -> Path | None:
    sources = Sources(np.array(starts, np.uint32))
    return _to_nearest(graph, tree_from(graph, sources, math.inf, False, True), goals)


def _by_dijkstra(graph: Graph, starts: list[int], goals: list[int]) -> Path | None:
    from clew.graph import dijkstra

    arcs, kind = graph._arcs, cost_type(graph._arcs.weights)
    zeros = np.zeros(len(starts), arcs.weights.dtype)
    found = dijkstra.search(arcs, np.array(starts, np.uint32), zeros, kind.ceiling)
    path = _to_nearest(graph, found.tree(), goals)
    if path is None:
        too_far = bfs.levels(arcs, found.beyond())[1]
        for goal in goals:
            if too_far[goal] >= 0:
                raise kind.overflow(graph.names[goal])
    return path


def _to_nearest(graph: Graph, tree: Any, goals: list[int]) -> Path | None:
    places = np.flatnonzero(np.isin(tree.order, goals, kind="table" if goals else None))
    if not len(places):
        return None
    place = places[tree.costs[places].argmin()]
    return Path(graph.names._list(tree.path(place)), tree.costs.item(place))
