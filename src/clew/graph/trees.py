"""Measures of trees. The direction of an edge, and repeats of it, are ignored."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.slabs import filled
from clew.graph import bfs
from clew.graph.arguments import checked, position_of
from clew.graph.csr import Indices, Steps, poll_for_row
from clew.graph.model import Graph


@dataclass(frozen=True)
class Centroid:
    """The one or two nodes whose removal leaves the smallest largest piece, and its size."""

    nodes: list[Any]
    largest_piece: int


def subtree_sizes(tree: Graph, root: Hashable) -> NDArray[np.int32]:
    """How many nodes hang from each node, itself included, when `root` is the top. O(n).

    >>> subtree_sizes(Graph.from_edges([[0, 1], [1, 2], [1, 3]]), 2).tolist()
    [1, 3, 4, 1]

    Raises:
        InputError: the graph is not a tree.
    """
    return _sizes_under(tree, position_of(checked(tree), root, "root"))[0]


def centroid(tree: Graph) -> Centroid:
    """Find where to cut a tree so that the largest piece is as small as possible. O(n).

    >>> centroid(Graph.from_edges([[0, 1], [1, 2], [2, 3]]))
    Centroid(nodes=[1, 2], largest_piece=2)

    Raises:
        InputError: the graph is not a tree.
    """
    if not checked(tree).node_count:
        raise InputError("not a tree: the graph has no nodes")
    sizes, largest_child = _sizes_under(tree, 0)
    pieces = np.maximum(largest_child, tree.node_count - sizes)
    least = int(pieces.min())
    return Centroid(tree.names._list(np.flatnonzero(pieces == least)), least)


def _sizes_under(tree: Graph, root: int) -> tuple[Steps, Steps]:
    """The size of each node's subtree, and of its largest child's."""
    arcs, n, names = tree._undirected, tree.node_count, tree.names
    order, depths = bfs.levels(arcs, np.array([root], np.uint32))
    if len(order) < n:
        apart = names[int(depths.argmin())]
        raise InputError(f"not a tree: nothing joins node {apart!r} to node {names[root]!r}")
    sizes, largest_child = filled((n,), 1, np.int32), np.zeros(n, np.int32)
    on_cycle = _add_up(*arcs[:2], order, depths, sizes, largest_child)
    if on_cycle >= 0:
        raise InputError(f"not a tree: node {names[on_cycle]!r} lies on a cycle")
    return sizes, largest_child


@kernel
def _add_up(
    offsets: Indices, heads: Indices, order: Indices, depths: Steps, sizes: Steps, largest: Steps
) -> int:
    """Add each node to its parent, deepest first. Return a node on a cycle, or -1."""
    steps = 0
    for place in range(len(order) - 1, -1, -1):
        node, parent = order[place], -1
        steps = poll_for_row(steps, offsets, node)
        for arc in range(offsets[node], offsets[node + 1]):
            head = heads[arc]
            if depths[head] <= depths[node]:
                if depths[head] == depths[node] or (parent >= 0 and parent != head):
                    return int(node)
                parent = head
        if parent >= 0:
            sizes[parent] += sizes[node]
            largest[parent] = max(largest[parent], sizes[node])
    return -1
