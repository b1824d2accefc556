"""Bridges and articulation points, by Hopcroft and Tarjan's low links.

A node's *low link* is the earliest place in the search's order to which its subtree has an edge,
apart from the tree's own. The direction of edges is ignored.
"""

from typing import Any

import numpy as np

from clew._core.garbage import collection_paused
from clew._core.jit import kernel
from clew.graph import dfs
from clew.graph.arguments import checked
from clew.graph.csr import Adjacency, Flags, Indices, Steps, poll_at, poll_for_row
from clew.graph.interruptible import in_blocks
from clew.graph.model import Graph
from clew.graph.nodes import Nodes
from clew.graph.search_tree import SearchTree
from clew.graph.validate import flag


def bridges(graph: Graph, *, merge_parallel: bool = False) -> list[tuple[Any, Any]]:
    """The edges without which there would be more `components`, as in `Graph.edges`. O(n + m).

    Two edges between the same nodes are not bridges, even if they point opposite ways. With
    `merge_parallel` they count as one, as for a road that is given once in each direction.

    >>> bridges(Graph.from_edges([[0, 1], [1, 2], [2, 0], [2, 3]], directed=False))
    [(2, 3)]
    >>> road = Graph.from_pairs([("a", "b"), ("b", "a")])
    >>> bridges(road), bridges(road, merge_parallel=True)
    ([], [('a', 'b')])
    """
    arcs = checked(graph)._undirected
    labels, count = two_edge_components(arcs, flag("merge_parallel", merge_parallel))
    ends = np.empty((2, count), np.uint32)
    found = _list_bridges(*graph._arcs[:2], labels, np.zeros(count, np.uint8), ends)
    tails, heads = (graph.names._list(row[:found]) for row in ends)
    with collection_paused():
        return list(in_blocks(zip(tails, heads, strict=True)))


def articulation_points(graph: Graph, *, sort: bool = True) -> Nodes:
    """The nodes without which there would be more `components`. O(n + m).

    They are in the order of `Graph.names` or, with `sort=False`, as depth-first search finds them.

    >>> articulation_points(Graph.from_edges([[0, 1], [1, 2], [2, 0], [2, 3]], directed=False))
    Nodes([2])
    """
    tree, lows = _low_links(checked(graph)._undirected, True)
    is_point, points = np.zeros(len(lows), np.uint8), np.empty(len(lows), np.uint32)
    count = _list_points(tree.order, tree.parents, tree.postorder, lows, is_point, points)
    return graph.names._pick(np.flatnonzero(is_point).astype(np.uint32) if sort else points[:count])


def two_edge_components(arcs: Adjacency, merge_parallel: bool) -> tuple[Steps, int]:
    """Label the pieces that are left without the bridges, and count them."""
    tree, lows = _low_links(arcs, merge_parallel)
    labels = np.empty(len(lows), np.int32)
    return labels, _label(tree.order, tree.parents, lows, labels)


def _low_links(arcs: Adjacency, merge_parallel: bool) -> tuple[SearchTree, Steps]:
    """The depth-first forest, and the low link of each place in it."""
    tree = dfs.search_tree(arcs, None)
    places, lows = np.empty((2, len(tree.order)), np.int32)
    _find_low_links(*arcs[:2], tree.order, tree.parents, merge_parallel, places, lows)
    return tree, lows


@kernel
def _find_low_links(
    offsets: Indices,
    heads: Indices,
    order: Indices,
    parents: Steps,
    merge_parallel: bool,
    places: Steps,
    lows: Steps,
) -> None:
    """The arcs are read in the order of memory, and not as the search met them."""
    for place in range(len(order)):
        poll_at(place)
        places[order[place]] = place
    steps = 0
    for node in range(len(order)):
        steps = poll_for_row(steps, offsets, node)
        low = place = places[node]
        parent, arcs_to_parent = parents[place], 0
        for arc in range(offsets[node], offsets[node + 1]):
            other = places[heads[arc]]
            arcs_to_parent += other == parent
            low = min(low, place if other == parent else other)
        lows[place] = min(low, parent) if arcs_to_parent > 1 and not merge_parallel else low
    for place in range(len(order) - 1, -1, -1):
        poll_at(place)
        if parents[place] >= 0:
            lows[parents[place]] = min(lows[parents[place]], lows[place])


@kernel
def _label(order: Indices, parents: Steps, lows: Steps, labels: Steps) -> int:
    """A node whose low link is its own place is a root, or hangs from a bridge."""
    count = 0
    for place in range(len(order)):
        poll_at(place)
        if lows[place] == place:
            labels[order[place]], count = count, count + 1
        else:
            labels[order[place]] = labels[order[parents[place]]]
    return count


@kernel
def _list_bridges(
    offsets: Indices, heads: Indices, labels: Steps, is_listed: Flags, ends: Indices
) -> int:
    """Each piece hangs from one bridge at most, which so goes by the later of its two labels."""
    count = steps = 0
    for tail in range(len(labels)):
        steps = poll_for_row(steps, offsets, tail)
        for arc in range(offsets[tail], offsets[tail + 1]):
            one, other = labels[tail], labels[heads[arc]]
            if one != other and not is_listed[max(one, other)]:
                is_listed[max(one, other)], ends[0, count], ends[1, count] = 1, tail, heads[arc]
                count += 1
    return count


@kernel
def _list_points(
    order: Indices, parents: Steps, postorder: Steps, lows: Steps, is_point: Flags, points: Indices
) -> int:
    """A root is a point if it has two children; another node if a child's subtree needs it."""
    count = root_children = 0
    for turn in range(len(postorder)):
        poll_at(turn)
        place = postorder[turn]
        parent = parents[place]
        if parent < 0:
            node, cuts, root_children = order[place], root_children > 1, 0
        else:
            root_children += parents[parent] < 0
            node, cuts = order[parent], parents[parent] >= 0 and lows[place] >= parent
        if cuts and not is_point[node]:
            is_point[node], points[count] = 1, node
            count += 1
    return count
