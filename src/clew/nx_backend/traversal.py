"""NetworkX's breadth-first and depth-first functions. Those that sort neighbours are declined."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from clew import graph
from clew._core.garbage import collection_paused
from clew.graph import SearchTree
from clew.nx_backend.notes import HandOver
from clew.nx_backend.snapshot import Snapshot

Limit = float | None
Pairs = Iterator[tuple[Any, Any]]


def bfs_edges(
    G: Snapshot,
    source: Any,
    reverse: bool = False,
    depth_limit: Limit = None,
    sort_neighbors: None = None,
) -> Pairs:
    return _edges(G, breadth_first(G, [source], depth_limit, bool(reverse)))


def bfs_tree(
    G: Snapshot,
    source: Any,
    reverse: bool = False,
    depth_limit: Limit = None,
    sort_neighbors: None = None,
) -> Any:
    return _digraph([source], bfs_edges(G, source, reverse, depth_limit))


def bfs_predecessors(
    G: Snapshot, source: Any, depth_limit: Limit = None, sort_neighbors: None = None
) -> Pairs:
    return map(itemgetter(1, 0), bfs_edges(G, source, depth_limit=depth_limit))


def bfs_successors(
    G: Snapshot, source: Any, depth_limit: Limit = None, sort_neighbors: None = None
) -> Pairs:
    families = groupby(bfs_edges(G, source, depth_limit=depth_limit), itemgetter(0))
    with collection_paused():
        found = [(parent, [child for _, child in edges]) for parent, edges in families]
    return iter(found or [(source, [])])


def bfs_layers(G: Snapshot, sources: Any) -> Iterator[list[Any]]:
    try:
        first_layer = [sources] if sources in G.network else list(set(sources))
    except TypeError:
        raise HandOver from None
    tree = breadth_first(G, first_layer)
    nodes, starts = G.at(tree.order), np.flatnonzero(np.diff(tree.depths, prepend=-1, append=-1))
    return (nodes[first:stop] for first, stop in pairwise(starts.tolist()))


def descendants_at_distance(G: Snapshot, source: Any, distance: float) -> set[Any]:
    tree = breadth_first(G, [source], distance)
    return set(G.at(tree.order[tree.depths == distance]))


def descendants(G: Snapshot, source: Any) -> set[Any]:
    return _beyond(G, source, reverse=False)


def ancestors(G: Snapshot, source: Any) -> set[Any]:
    return _beyond(G, source, reverse=True)


def dfs_edges(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Pairs:
    return _edges(G, _depth_first(G, source, depth_limit))


def dfs_tree(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Any:
    return _digraph(G.names if source is None else [source], dfs_edges(G, source, depth_limit))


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
    return iter(G.at(_depth_first(G, source, depth_limit).order))


def dfs_postorder_nodes(
    G: Snapshot, source: Any = None, depth_limit: Limit = None, *, sort_neighbors: None = None
) -> Iterator[Any]:
    """NetworkX leaves out the nodes at the limit."""
    tree = _depth_first(G, source, depth_limit)
    is_expanded = tree.depths[tree.postorder] < whole_depth(depth_limit, 1)
    return iter(G.at(tree.order[tree.postorder[is_expanded]]))


def breadth_first(
    G: Snapshot, sources: Iterable[Any], limit: Limit = None, reverse: bool = False
) -> SearchTree:
    """A confirmed breadth-first search."""
    depth = whole_depth(limit, 0)
    tree = graph.bfs_tree(G.graph(reverse), G.nodes(sources), depth)
    G.confirm(tree.order[tree.depths < depth], reverse)
    return tree


def whole_depth(limit: Any, least: int) -> float:
    """The depth at which NetworkX stops."""
    if limit is None or checked_number(limit) == math.inf:
        return math.inf
    return math.ceil(max(limit, least))


def checked_number(limit: Any) -> Any:
    """A limit that compares with lengths as it does in Python."""
    if not isinstance(limit, int | float | np.integer) or limit != limit:
        raise HandOver
    return limit


def _depth_first(G: Snapshot, source: Any, limit: Limit) -> SearchTree:
    depth = whole_depth(limit, 1)
    tree = graph.dfs_tree(G.graph(), None if source is None else G.nodes([source]), depth)
    G.confirm(None if source is None else tree.order[tree.depths < depth])
    return tree


def _beyond(G: Snapshot, source: Any, reverse: bool) -> set[Any]:
    order = breadth_first(G, [source], reverse=reverse).order
    return set(G.names[np.sort(order[1:])])  # names in their own order lie closer in memory


def _edges(G: Snapshot, tree: SearchTree) -> Pairs:
    has_parent = tree.parents >= 0
    parents, children = tree.order[tree.parents[has_parent]], tree.order[has_parent]
    return zip(G.names[parents], G.names[children], strict=True)


def _digraph(nodes: Any, edges: Pairs) -> Any:
    tree = nx.DiGraph()
    tree.add_nodes_from(dict.fromkeys(nodes))
    tree.add_edges_from(edges)
    return tree
