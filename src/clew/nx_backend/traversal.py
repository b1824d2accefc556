"""NetworkX's breadth-first and depth-first functions. Those that sort neighbours are declined."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from clew.graph.csr import Indices
from clew.graph.nodes import split
from clew.nx_backend.searches import SearchTree, breadth_first, depth_first, levels
from clew.nx_backend.snapshot import BadCall, Snapshot

Limit = float | None
Pairs = Iterator[tuple[Any, Any]]


def bfs_edges(
    G: Snapshot,
    source: Any,
    reverse: bool = False,
    depth_limit: Limit = None,
    sort_neighbors: None = None,
) -> Pairs:
    return _edges(G, breadth_first(G.graph(reverse)._arcs, G.positions([source]), depth_limit))


def bfs_tree(
    G: Snapshot,
    source: Any,
    reverse: bool = False,
    depth_limit: Limit = None,
    sort_neighbors: None = None,
) -> Any:
    return _tree([source], bfs_edges(G, source, reverse, depth_limit))


def bfs_predecessors(
    G: Snapshot, source: Any, depth_limit: Limit = None, sort_neighbors: None = None
) -> Pairs:
    return map(itemgetter(1, 0), bfs_edges(G, source, depth_limit=depth_limit))


def bfs_successors(
    G: Snapshot, source: Any, depth_limit: Limit = None, sort_neighbors: None = None
) -> Pairs:
    families = groupby(bfs_edges(G, source, depth_limit=depth_limit), itemgetter(0))
    found = [(parent, [child for _, child in edges]) for parent, edges in families]
    return iter(found or [(source, [])])


def bfs_layers(G: Snapshot, sources: Any) -> Iterator[list[Any]]:
    try:
        first_layer = [sources] if sources in G.network else list(set(sources))
    except TypeError:
        raise BadCall from None
    order, depths = levels(G.forward._arcs, G.positions(first_layer), None)
    starts = np.flatnonzero(np.diff(depths, prepend=-1, append=-1))
    return iter(split(G.names._pick(order), starts))


def descendants_at_distance(G: Snapshot, source: Any, distance: float) -> set[Any]:
    order, depths = levels(G.forward._arcs, G.positions([source]), distance)
    return set(G.at(order[depths == distance]))


def descendants(G: Snapshot, source: Any) -> set[Any]:
    return _beyond(G, source, reverse=False)


def ancestors(G: Snapshot, source: Any) -> set[Any]:
    return _beyond(G, source, reverse=True)


def dfs_edges(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Pairs:
    return _edges(G, _dive(G, source, depth_limit)[0])


def dfs_tree(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Any:
    return _tree(G.names if source is None else [source], dfs_edges(G, source, depth_limit))


def dfs_predecessors(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> dict[Any, Any]:
    return dict(map(itemgetter(1, 0), dfs_edges(G, source, depth_limit)))


def dfs_successors(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> dict[Any, list[Any]]:
    children: dict[Any, list[Any]] = {}
    for parent, child in dfs_edges(G, source, depth_limit):
        children.setdefault(parent, []).append(child)
    return children


def dfs_preorder_nodes(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Iterator[Any]:
    return iter(G.at(_dive(G, source, depth_limit)[0].order))


def dfs_postorder_nodes(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Iterator[Any]:
    return iter(G.at(_dive(G, source, depth_limit)[1]))


def _beyond(G: Snapshot, source: Any, reverse: bool) -> set[Any]:
    order, _ = levels(G.graph(reverse)._arcs, G.positions([source]), None)
    return set(G.at(np.sort(order[1:])))  # names in their own order lie closer in memory


def _dive(G: Snapshot, source: Any, limit: Limit) -> tuple[SearchTree, Indices]:
    roots = np.arange(len(G.names), dtype=np.uint32) if source is None else G.positions([source])
    return depth_first(G.forward._arcs, roots, limit)


def _edges(G: Snapshot, tree: SearchTree) -> Pairs:
    parents = tree.parents.take(tree.order)
    below_root = parents != tree.order
    return zip(G.at(parents[below_root]), G.at(tree.order[below_root]), strict=True)


def _tree(nodes: Any, edges: Pairs) -> Any:
    tree = nx.DiGraph()
    tree.add_nodes_from(dict.fromkeys(nodes))
    tree.add_edges_from(edges)
    return tree
