"""NetworkX's shortest paths from one source, to one target, or between the two."""

from collections.abc import Collection, Hashable
from typing import Any

import networkx as nx
import numpy as np

from clew._core.garbage import collection_paused
from clew.graph.bidirectional_bfs import fewest_edges
from clew.graph.bidirectional_dijkstra import descend
from clew.graph.csr import Adjacency
from clew.nx_backend.searches import SearchTree, Settled, breadth_first, dijkstra, levels
from clew.nx_backend.snapshot import BadCall, Snapshot

Limit = float | None
Lengths = dict[Any, Any]
Paths = dict[Any, list[Any]]


def has_path(G: Snapshot, source: Any, target: Any) -> bool:
    return len(_fewest_edges(G, source, target)) > 0


def shortest_path(
    G: Snapshot,
    source: Any = None,
    target: Any = None,
    weight: Hashable = None,
    method: str = "dijkstra",
) -> Any:
    _check(method)
    if weight is None:
        if source is None:
            return single_target_shortest_path(G, target)
        if target is None:
            return single_source_shortest_path(G, source)
        return bidirectional_shortest_path(G, source, target)
    if source is None:
        return _paths(G, _tree(_settled(G, [target], weight, reverse=True)), reverse=True)
    if target is None:
        return single_source_dijkstra_path(G, source, weight=weight)
    return bidirectional_dijkstra(G, source, target, weight)[1]


def shortest_path_length(
    G: Snapshot,
    source: Any = None,
    target: Any = None,
    weight: Hashable = None,
    method: str = "dijkstra",
) -> Any:
    _check(method)
    if source is not None and target is not None:
        if weight is None:
            return len(bidirectional_shortest_path(G, source, target)) - 1
        return dijkstra_path_length(G, source, target, weight)
    reverse = source is None
    root = target if reverse else source
    if weight is None:
        return _levels(G, root, None, reverse)
    return _lengths(G, _settled(G, [root], weight, reverse=reverse), 1, weight, reverse)


def single_source_shortest_path_length(G: Snapshot, source: Any, cutoff: Limit = None) -> Lengths:
    return _levels(G, source, cutoff, reverse=False)


def single_target_shortest_path_length(G: Snapshot, target: Any, cutoff: Limit = None) -> Lengths:
    return _levels(G, target, cutoff, reverse=True)


def single_source_shortest_path(G: Snapshot, source: Any, cutoff: Limit = None) -> Paths:
    return _paths(G, breadth_first(G.forward._arcs, G.positions([source]), cutoff))


def single_target_shortest_path(G: Snapshot, target: Any, cutoff: Limit = None) -> Paths:
    return _paths(G, breadth_first(G.backward._arcs, G.positions([target]), cutoff), reverse=True)


def bidirectional_shortest_path(G: Snapshot, source: Any, target: Any) -> list[Any]:
    if not (path := _fewest_edges(G, source, target)):
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    return path


def dijkstra_path(G: Snapshot, source: Any, target: Any, weight: Hashable = "weight") -> Any:
    return single_source_dijkstra(G, source, target, weight=weight)[1]


def dijkstra_path_length(G: Snapshot, source: Any, target: Any, weight: Hashable = "weight") -> Any:
    found = _settled(G, [source], weight, target=target)
    if found.end < 0:
        raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")
    return _branch(G, found, 0, weight)[0]


def single_source_dijkstra(
    G: Snapshot, source: Any, target: Any = None, cutoff: Limit = None, weight: Hashable = "weight"
) -> Any:
    return multi_source_dijkstra(G, {source}, target, cutoff, weight)


def single_source_dijkstra_path(
    G: Snapshot, source: Any, cutoff: Limit = None, weight: Hashable = "weight"
) -> Paths:
    return multi_source_dijkstra_path(G, {source}, cutoff, weight)


def single_source_dijkstra_path_length(
    G: Snapshot, source: Any, cutoff: Limit = None, weight: Hashable = "weight"
) -> Lengths:
    return multi_source_dijkstra_path_length(G, {source}, cutoff, weight)


def multi_source_dijkstra(
    G: Snapshot,
    sources: Collection[Any],
    target: Any = None,
    cutoff: Limit = None,
    weight: Hashable = "weight",
) -> Any:
    found = _settled(G, sources, weight, cutoff, target)
    if target is None:
        return _lengths(G, found, len(set(sources)), weight), _paths(G, _tree(found))
    if found.end < 0:
        raise nx.NetworkXNoPath(f"No path to {target}.")
    return _branch(G, found, 0, weight)


def multi_source_dijkstra_path(
    G: Snapshot, sources: Collection[Any], cutoff: Limit = None, weight: Hashable = "weight"
) -> Paths:
    return _paths(G, _tree(_settled(G, sources, weight, cutoff)))


def multi_source_dijkstra_path_length(
    G: Snapshot, sources: Collection[Any], cutoff: Limit = None, weight: Hashable = "weight"
) -> Lengths:
    return _lengths(G, _settled(G, sources, weight, cutoff), len(set(sources)), weight)


def bidirectional_dijkstra(
    G: Snapshot, source: Any, target: Any, weight: Hashable = "weight"
) -> tuple[Any, list[Any]]:
    ends = G.positions([source, target])
    if ends[0] == ends[1]:
        return 0, [source]
    found = dijkstra([_weighted(G, weight, False), _weighted(G, weight, True)], ends, -1, None)
    if found.end < 0:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    (there, outward), (back, inward) = (_branch(G, found, side, weight) for side in (0, 1))
    return there + back, outward + inward[-2::-1]


def _check(method: str) -> None:
    if method not in ("dijkstra", "bellman-ford"):
        raise BadCall


def _fewest_edges(G: Snapshot, source: Any, target: Any) -> list[Any]:
    ends = G.positions([source, target])
    G.forward._back = G.backward._arcs  # in NetworkX's order of predecessors, which breaks ties
    return G.at(ends[:1]) if ends[0] == ends[1] else fewest_edges(G.forward, *ends.tolist())


def _levels(G: Snapshot, root: Any, cutoff: Limit, reverse: bool) -> Lengths:
    order, depths = levels(G.graph(reverse)._arcs, G.positions([root]), cutoff)
    return dict(zip(G.at(order), depths.tolist(), strict=True))


def _weighted(G: Snapshot, weight: Hashable, reverse: bool) -> Adjacency:
    weights = G.weights(weight, reverse).array
    return G.graph(reverse)._arcs._replace(weights=weights)


def _settled(
    G: Snapshot,
    sources: Collection[Any],
    weight: Hashable,
    cutoff: Limit = None,
    target: Any = None,
    *,
    reverse: bool = False,
) -> Settled:
    if not sources:
        raise BadCall
    goal = -1 if target is None else int(G.positions([target])[0])
    return dijkstra([_weighted(G, weight, reverse)], G.positions(sources), goal, cutoff)


def _tree(found: Settled) -> SearchTree:
    return SearchTree(found.order, found.parents[0])


def _branch(G: Snapshot, found: Settled, side: int, weight: Hashable) -> tuple[Any, list[Any]]:
    """The length and the nodes of the way from a side's root to where the search ended."""
    path = np.empty(len(G.names), np.uint32)
    path = path[: descend(found.parents[side], found.end, path)]
    array, mixed = G.weights(weight, bool(side))
    arcs = found.arcs[side].take(path[1:])
    length = 0
    for step in array.take(arcs).tolist() if mixed is None else map(mixed.__getitem__, arcs):
        length += step  # not `sum`, which rounds more carefully than NetworkX
    return length, G.at(path)


def _lengths(
    G: Snapshot, found: Settled, roots: int, weight: Hashable, reverse: bool = False
) -> Lengths:
    """Each length has the type that adding its weights to the integer 0 gives."""
    below, mixed = found.order[roots:], G.weights(weight, reverse).mixed
    lengths = dict.fromkeys(G.at(found.order[:roots]), 0)
    if mixed is None:
        lengths.update(zip(G.at(below), found.costs[0].take(below).tolist(), strict=True))
        return lengths
    parents, arcs = G.at(found.parents[0].take(below)), found.arcs[0].take(below).tolist()
    for node, parent, arc in zip(G.at(below), parents, arcs, strict=True):
        lengths[node] = lengths[parent] + mixed[arc]
    return lengths


def _paths(G: Snapshot, tree: SearchTree, reverse: bool = False) -> Paths:
    paths: Paths = {}
    with collection_paused():
        for node, parent in zip(G.at(tree.order), G.at(tree.parents[tree.order]), strict=True):
            above = paths.get(parent, [])  # a root's parent is itself, and not there yet
            paths[node] = [node, *above] if reverse else above + [node]  # noqa: RUF005
    return paths
