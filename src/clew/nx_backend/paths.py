"""NetworkX's shortest paths from one source, to one target, or between the two."""

import math
from collections.abc import Collection, Hashable, Iterator
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from clew import graph
from clew._core.garbage import collection_paused
from clew.graph import CycleError, Graph, SearchTree
from clew.nx_backend.interface import answer, own
from clew.nx_backend.notes import HandOver
from clew.nx_backend.snapshot import Snapshot
from clew.nx_backend.traversal import breadth_first, checked_number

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
        return _paths(G, _dijkstra(G, [target], weight, reverse=True), reverse=True)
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
    return _lengths(G, _dijkstra(G, [root], weight, reverse=reverse), weight, reverse)


def single_source_shortest_path_length(G: Snapshot, source: Any, cutoff: Limit = None) -> Lengths:
    return _levels(G, source, cutoff, reverse=False)


def single_target_shortest_path_length(G: Snapshot, target: Any, cutoff: Limit = None) -> Lengths:
    return _levels(G, target, cutoff, reverse=True)


def single_source_shortest_path(G: Snapshot, source: Any, cutoff: Limit = None) -> Paths:
    return _paths(G, breadth_first(G, [source], cutoff))


def single_target_shortest_path(G: Snapshot, target: Any, cutoff: Limit = None) -> Paths:
    return _paths(G, breadth_first(G, [target], cutoff, reverse=True), reverse=True)


def bidirectional_shortest_path(G: Snapshot, source: Any, target: Any) -> list[Any]:
    if not (path := _fewest_edges(G, source, target)):
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    return path


def dijkstra_path(G: Snapshot, source: Any, target: Any, weight: Hashable = "weight") -> Any:
    return single_source_dijkstra(G, source, target, weight=weight)[1]


def dijkstra_path_length(G: Snapshot, source: Any, target: Any, weight: Hashable = "weight") -> Any:
    if not (path := _dijkstra_path(G, [source], target, None, weight)):
        raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")
    return G.length(pairwise(path), weight)


def single_source_dijkstra(
    G: Snapshot, source: Any, target: Any = None, cutoff: Limit = None, weight: Hashable = "weight"
) -> Any:
    return multi_source_dijkstra(G, [source], target, cutoff, weight)


def single_source_dijkstra_path(
    G: Snapshot, source: Any, cutoff: Limit = None, weight: Hashable = "weight"
) -> Paths:
    return multi_source_dijkstra_path(G, [source], cutoff, weight)


def single_source_dijkstra_path_length(
    G: Snapshot, source: Any, cutoff: Limit = None, weight: Hashable = "weight"
) -> Lengths:
    return multi_source_dijkstra_path_length(G, [source], cutoff, weight)


def multi_source_dijkstra(
    G: Snapshot,
    sources: Collection[Any],
    target: Any = None,
    cutoff: Limit = None,
    weight: Hashable = "weight",
) -> Any:
    if target is None:
        tree = _dijkstra(G, sources, weight, cutoff)
        return _lengths(G, tree, weight), _paths(G, tree)
    if not (path := _dijkstra_path(G, sources, target, cutoff, weight)):
        raise nx.NetworkXNoPath(f"No path to {target}.")
    return G.length(pairwise(path), weight), path


def multi_source_dijkstra_path(
    G: Snapshot, sources: Collection[Any], cutoff: Limit = None, weight: Hashable = "weight"
) -> Paths:
    return _paths(G, _dijkstra(G, sources, weight, cutoff))


def multi_source_dijkstra_path_length(
    G: Snapshot, sources: Collection[Any], cutoff: Limit = None, weight: Hashable = "weight"
) -> Lengths:
    return _lengths(G, _dijkstra(G, sources, weight, cutoff), weight)


def bidirectional_dijkstra(
    G: Snapshot, source: Any, target: Any, weight: Hashable = "weight"
) -> tuple[Any, list[Any]]:
    if len(G.nodes([source, target])) == 1:
        return 0, [source]
    forward, backward = _for_dijkstra(G, weight, False), _for_dijkstra(G, weight, True)
    meeting = graph.bidirectional_search(forward, source, target, backward)
    G.confirm_weighted(meeting.forward, weight)
    G.confirm_weighted(meeting.backward, weight, reverse=True)
    if not (path := G.at(meeting.path)):
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    steps = list(pairwise(path))
    there, back = steps[: meeting.middle], steps[meeting.middle :]
    return G.length(there, weight) + G.length(back[::-1], weight), path


def all_pairs_shortest_path_length(G: Snapshot, cutoff: Limit = None) -> Iterator[tuple[Any, Any]]:
    return _from_each_node(G.network, "single_source_shortest_path_length", cutoff)


def all_pairs_dijkstra_path_length(
    G: Snapshot, cutoff: Limit = None, weight: Hashable = "weight"
) -> Iterator[tuple[Any, Any]]:
    return _from_each_node(G.network, "single_source_dijkstra_path_length", cutoff, weight)


def all_simple_paths(
    G: Snapshot, source: Any, target: Any, cutoff: Limit = None
) -> Iterator[list[Any]]:
    """NetworkX repeats a path for each choice of parallel edges, so multigraphs are left to it."""
    if G.network.is_multigraph() or not (target in G.network or isinstance(target, Collection)):
        raise HandOver
    if cutoff is not None and not 0 <= checked_number(cutoff) < math.inf:
        raise HandOver
    G.nodes([source])
    targets = G.nodes([target] if target in G.network else target)
    most = None if cutoff is None else math.ceil(cutoff)
    return graph.simple_paths(G.whole(), source, targets, max_edges=most)


def bellman_ford_path_length(
    G: Snapshot, source: Any, target: Any, weight: Hashable = "weight"
) -> Any:
    G.nodes([source, target])
    tree = graph.shortest_path_tree(_of_integers(G, weight), G.nodes([source]))
    G.confirm_weighted(np.flatnonzero(tree.reached), weight)
    if (length := tree.distance(target)) is None:
        raise nx.NetworkXNoPath(f"node {target} not reachable from {source}")
    return length


def negative_edge_cycle(G: Snapshot, weight: Hashable = "weight", heuristic: bool = True) -> bool:
    weighted = _of_integers(G, weight)
    G.confirm_weighted(None, weight)
    try:
        graph.shortest_path_tree(weighted, np.ones(weighted.node_count, np.bool_))
    except CycleError:
        return True
    return False


def closeness_centrality(
    G: Snapshot, u: Any = None, distance: Hashable = None, wf_improved: bool = True
) -> dict[Any, float]:
    if u is not None or not wf_improved:
        raise HandOver
    if distance is None:
        subject = G.whole()
    else:
        subject = _of_integers(G, distance)
        G.confirm_weighted(None, distance)
        if G.weights(distance).array.sum(dtype=float) * len(G.names) > 2**52:
            raise NotImplementedError("sums of these distances might not be exact")
    return dict(zip(G.names, graph.closeness(subject).tolist(), strict=True))


def _check(method: str) -> None:
    if method not in ("dijkstra", "bellman-ford"):
        raise HandOver


def _from_each_node(network: Any, name: str, *args: Any) -> Iterator[tuple[Any, Any]]:
    """Each search is a call of its own, so it sees any edit since the last."""
    for node in network:
        try:
            lengths = answer(name, network, node, *args)
        except NotImplementedError:
            lengths = own(name)(network, node, *args, backend="networkx")
        yield node, lengths


def _fewest_edges(G: Snapshot, source: Any, target: Any) -> list[Any]:
    G.nodes([source, target])
    meeting = graph.bidirectional_search(G.graph(), source, target, G.graph(reverse=True))
    G.confirm(meeting.forward)
    G.confirm(meeting.backward, reverse=True)
    return G.at(meeting.path)


def _levels(G: Snapshot, root: Any, cutoff: Limit, reverse: bool) -> Lengths:
    tree = breadth_first(G, [root], cutoff, reverse)
    return dict(zip(G.names[tree.order], tree.depths.tolist(), strict=True))


def _for_dijkstra(G: Snapshot, weight: Hashable, reverse: bool) -> Graph:
    weights = G.weights(weight, reverse)
    if weights.graph.has_negative_weights:
        G.confirm_weighted(None, weight, reverse)
        raise NotImplementedError("a weight is negative")
    if weights.has_infinity:  # NetworkX crosses such an edge
        raise HandOver
    return weights.graph


def _of_integers(G: Snapshot, weight: Hashable) -> Graph:
    """The weighted graph, for a function that adds weights in another order than NetworkX."""
    weights = G.weights(weight)
    if not weights.kinds <= {int}:
        G.confirm_weighted(None, weight)
        raise NotImplementedError("sums of floats would be rounded differently")
    return weights.graph


def _dijkstra(
    G: Snapshot,
    sources: Collection[Any],
    weight: Hashable,
    cutoff: Limit = None,
    target: Any = None,
    *,
    reverse: bool = False,
) -> SearchTree:
    """A confirmed run of Dijkstra's algorithm."""
    if not sources:
        raise HandOver
    limit = None if cutoff is None else checked_number(cutoff)
    tree = graph.dijkstra_tree(_for_dijkstra(G, weight, reverse), G.nodes(sources), limit, target)
    G.confirm_weighted(tree.order, weight, reverse)
    return tree


def _dijkstra_path(
    G: Snapshot, sources: Collection[Any], target: Any, cutoff: Limit, weight: Hashable
) -> list[Any]:
    G.nodes([target])
    tree = _dijkstra(G, sources, weight, cutoff, target)
    return G.at(tree.path(-1)) if tree.order[-1] == G.names.index(target) else []


def _lengths(G: Snapshot, tree: SearchTree, weight: Hashable, reverse: bool = False) -> Lengths:
    """Each length has the type that adding its weights to the integer 0 gives."""
    roots = np.count_nonzero(tree.parents < 0)
    lengths: list[Any] = [0] * roots
    if G.weights(weight, reverse).kinds in ({int}, {float}):
        assert tree.costs is not None
        lengths += tree.costs[roots:].tolist()
    else:
        nodes = G.at(tree.order)
        for node, parent in zip(nodes[roots:], tree.parents[roots:].tolist(), strict=True):
            step = (node, nodes[parent]) if reverse else (nodes[parent], node)
            lengths.append(lengths[parent] + G.weight(*step, weight))
    return dict(zip(G.names[tree.order], lengths, strict=True))


def _paths(G: Snapshot, tree: SearchTree, reverse: bool = False) -> Paths:
    nodes, paths = G.at(tree.order), list[list[Any]]()
    with collection_paused():
        for node, parent in zip(nodes, tree.parents.tolist(), strict=True):
            above = paths[parent] if parent >= 0 else []
            paths.append([node, *above] if reverse else above + [node])  # noqa: RUF005
        return dict(zip(nodes, paths, strict=True))
