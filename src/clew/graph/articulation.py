"""Bridges and articulation points, by Hopcroft and Tarjan's low links.

A node's *low link* is the earliest place in the search's order to which its subtree has an edge,
apart from the tree's own. The direction of edges is ignored.
"""

from typing import Any

import numpy as np

from clew._core.bits import select, signed, unsigned
from clew._core.garbage import collection_paused
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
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
    n = len(arcs.offsets) - 1
    order, (parents, lows) = np.empty(n, np.uint32), np.empty((2, n), np.int32)
    places, stack = filled((n,), -1, np.int32), np.empty(3 * n, np.uint32)
    _search(*arcs[:2], merge_parallel, places, stack, order, parents, lows)
    return SearchTree(order, parents), lows


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    merge_parallel: bool,
    places: Steps,
    stack: Indices,
    order: Indices,
    parents: Steps,
    lows: Steps,
) -> None:
    """The stack has three entries for each node on the way down: its arcs to try, and `ignored`.

    An arc to the place `ignored` lowers no link. That is the parent's until the tree's own edge has
    been passed, and after it too if parallel edges are merged.
    """
    count, steps, one, two, three = 0, 0, unsigned(1), unsigned(2), unsigned(3)
    for root in range(len(order)):
        poll_at(root)
        if places[root] >= 0:
            continue
        places[root], order[count], parents[count] = count, root, -1 - root
        place = low = ignored = count
        count, top = count + 1, unsigned(0)
        arc, stop = unsigned(offsets[root]), unsigned(offsets[root + 1])
        steps = poll_for_row(steps, offsets, root)
        while True:
            while arc < stop:
                node = heads[arc]
                arc, other = arc + one, signed(places[node])
                if other >= 0:
                    is_tree_edge = other == ignored
                    low = min(low, select(is_tree_edge, place, other))
                    ignored = select(is_tree_edge & (not merge_parallel), place, ignored)
                    continue
                stack[top], stack[top + one], stack[top + two] = arc, stop, ignored
                lows[unsigned(place)], top = low, top + three
                places[node], order[unsigned(count)], parents[unsigned(count)] = count, node, place
                ignored, place, low, count = place, count, count, count + 1
                arc, stop = unsigned(offsets[node]), unsigned(offsets[unsigned(node) + one])
                steps = poll_for_row(steps, offsets, node)
            lows[unsigned(place)] = low
            if not top:
                break
            place, top, steps = signed(parents[unsigned(place)]), top - three, poll_after(steps + 1)
            arc, stop = unsigned(stack[top]), unsigned(stack[top + one])
            low, ignored = min(low, lows[unsigned(place)]), signed(stack[top + two])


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
    """Each piece hangs from one bridge at most, which so goes by the later of its two labels.

    Every arc is written, to save a branch. There is room, since one piece hangs from none.
    """
    count = steps = 0
    for tail in range(len(labels)):
        steps, label = poll_for_row(steps, offsets, tail), labels[tail]
        for arc in range(offsets[tail], offsets[tail + 1]):
            head = heads[unsigned(arc)]
            piece = unsigned(max(label, labels[head]))
            is_new = (label != labels[head]) & (is_listed[piece] == 0)
            is_listed[piece] |= is_new
            ends[0, unsigned(count)], ends[1, unsigned(count)] = tail, head
            count += is_new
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
