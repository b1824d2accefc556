"""Textbook searches whose order of visits is promised, and what they reach.

Neighbours are tried in the order in which their edges were given.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from clew._core.errors import InputError
from clew._core.path_tree import checked_limit
from clew.graph import bfs, dfs, dijkstra
from clew.graph.arguments import (
    checked,
    position_of,
    positions_of,
    refuse_negative_weights,
    sources_of,
)
from clew.graph.costs import cost_type
from clew.graph.csr import Indices
from clew.graph.model import Graph
from clew.graph.nodes import Nodes
from clew.graph.paths import meet_by_bfs
from clew.graph.search_tree import SearchTree
from clew.graph.single_source import sums_fit, weighted_arcs


def bfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as breadth-first search finds them. O(n + m).

    >>> bfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 1, 3])
    """
    start = _one(graph, source, "source")
    return graph.names._pick(bfs.visiting_order(graph._arcs, start))


def dfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as depth-first search enters them. O(n + m).

    >>> dfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 3, 1])
    """
    start = _one(graph, source, "source")
    return graph.names._pick(dfs.visiting_order(graph._arcs, start))


def descendants(graph: Graph, node: Hashable) -> Nodes:
    """The other nodes to which a path leads from `node`, nearest first. O(n + m).

    >>> descendants(Graph.from_pairs([("a", "b"), ("b", "c")]), "a")
    Nodes(['b', 'c'])
    """
    start = _one(graph, node, "node")
    return graph.names._pick(bfs.visiting_order(graph._arcs, start)[1:])


def ancestors(graph: Graph, node: Hashable) -> Nodes:
    """The other nodes from which a path leads to `node`, nearest first. O(n + m).

    >>> ancestors(Graph.from_pairs([("a", "b"), ("b", "c")]), "c")
    Nodes(['b', 'a'])
    """
    return descendants(checked(graph).reversed(), node)


def bfs_tree(graph: Graph, sources: Any, limit: float | None = None) -> SearchTree:
    """Record a breadth-first search from all `sources` at once, down to the depth `limit`.

    >>> bfs_tree(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0, limit=1).order.tolist()
    [0, 2, 1]
    """
    roots = positions_of(checked(graph), sources, "source")
    return bfs.search_tree(graph._arcs, roots, checked_limit(limit), graph._workspaces["bfs"])


def dfs_tree(graph: Graph, sources: Any = None, limit: float | None = None) -> SearchTree:
    """Record a depth-first search from each of `sources` in turn, or from every node.

    A node at the depth `limit` is visited, but its edges are not followed.

    >>> dfs_tree(Graph.from_edges([[1, 0], [1, 2]])).parents.tolist()
    [-1, -2, 1]
    """
    checked(graph)
    roots = None if sources is None else positions_of(graph, sources, "source")
    return dfs.search_tree(graph._arcs, roots, checked_limit(limit))


def dijkstra_tree(
    graph: Graph, sources: Any, limit: float | None = None, target: Hashable = None
) -> SearchTree:
    """Record Dijkstra's algorithm as it settles the nodes, up to the cost `limit` or to `target`.

    Of equal costs, the first to be found is settled first. `shortest_path_tree` is quicker.

    >>> tree = dijkstra_tree(Graph.from_edges([[0, 1], [0, 2], [1, 3]], [5, 2, 1]), 0, target=1)
    >>> tree.order.tolist(), tree.costs.tolist()
    ([0, 2, 1], [0, 2, 5])
    """
    given, limit = sources_of(checked(graph), sources), checked_limit(limit)
    goal = -1 if target is None else position_of(graph, target, "target")
    refuse_negative_weights(graph, "dijkstra_tree")
    arcs, starts = weighted_arcs(graph, given, graph.weight_type is not None)
    kind = cost_type(arcs.weights)
    found = dijkstra.search(arcs, given.positions, starts, kind.limit(limit), goal)
    is_cut_short = goal >= 0 and found.states[goal] == dijkstra.SETTLED
    if limit > kind.ceiling.item() and not is_cut_short and len(too_far := found.beyond()):
        raise kind.overflow(graph.names[too_far[0]])
    return found.tree()


class Meeting(NamedTuple):
    """What `bidirectional_search` did, as positions in `Graph.names`.

    >>> bidirectional_search(Graph.from_edges([[0, 1], [1, 2]], [1, 1]), 0, 2).middle
    1
    """

    #: A shortest path, or an empty array.
    path: Indices
    #: The index in `path` of the node at which the two searches met.
    middle: int
    #: The nodes whose outgoing edges were read, or might have been.
    forward: Indices
    #: Likewise for incoming edges.
    backward: Indices


def bidirectional_search(
    graph: Graph, source: Hashable, target: Hashable, backward: Graph | None = None
) -> Meeting:
    """Record bidirectional BFS or, if the graph has weights, bidirectional Dijkstra.

    `backward` is the same graph turned round, for a caller who needs incoming edges to be tried in
    a certain order. `shortest_path` is quicker.

    >>> bidirectional_search(Graph.from_edges([[0, 1], [1, 2]]), 0, 2).path.tolist()
    [0, 1, 2]
    """
    start = position_of(checked(graph), source, "source")
    goal = position_of(graph, target, "target")
    if backward is not None and repr(checked(backward)) != repr(graph):
        raise InputError(f"backward must be {graph!r} turned round, not {backward!r}")
    back = graph._back if backward is None else backward._arcs
    if graph.weight_type is None:
        work, (length, half, ahead, behind) = meet_by_bfs(graph, back, [start], [goal])
        found = work.path[:length], work.forward[:ahead], work.backward[:behind]
        path, forward, back_nodes = map(np.copy, found)
        graph._workspaces["bidirectional bfs"].append(work)
        return Meeting(path, half - 1, forward, back_nodes)
    refuse_negative_weights(graph, "bidirectional_search")
    if not sums_fit(graph, graph._arcs):
        raise InputError("sums of these weights might overflow; use shortest_path")
    middle, outward, inward = dijkstra.bidirectional_search(graph._arcs, back, start, goal)
    expanded = outward.tree().order, inward.tree().order
    if middle < 0:
        return Meeting(np.empty(0, np.uint32), -1, *expanded)
    first_half = outward.path(middle)
    path = np.concatenate((first_half, inward.path(middle)[-2::-1]))
    return Meeting(path, len(first_half) - 1, *expanded)


def _one(graph: Graph, node: Hashable, argument: str) -> Indices:
    return np.array([position_of(checked(graph), node, argument)], np.uint32)
