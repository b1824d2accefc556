"""The record of a search: the nodes in the order visited, and each one's parent."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import kernel
from clew._core.slabs import filled
from clew._core.views import read_only
from clew.graph.csr import Costs, Indices, Steps, poll_at


class SearchTree:
    """The forest that a search grew. Its arrays have an entry for each node visited.

    A node's *place* is its index in them, and a parent's place is before its children's.

    Attributes:
        order: the nodes as they were visited, as positions in `Graph.names`.
        parents: the place of each one's parent. A root has -1 less its index among the sources.
        costs: each one's distance, if the search had weights, and otherwise None.

    >>> from clew.graph import Graph, dfs_tree
    >>> tree = dfs_tree(Graph.from_edges([[3, 1], [1, 0], [3, 2]]), 3)
    >>> tree.order.tolist(), tree.parents.tolist(), tree.depths.tolist()
    ([3, 1, 0, 2], [-1, 0, 1, 0], [0, 1, 2, 1])
    >>> tree.order[tree.postorder].tolist(), tree.path(2).tolist()
    ([0, 1, 2, 3], [3, 1, 0])
    """

    def __init__(self, order: Indices, parents: Steps, costs: Costs | None = None) -> None:
        self.order, self.parents = read_only(order), read_only(parents)
        self.costs = None if costs is None else read_only(costs)

    @cached_property
    def depths(self) -> Steps:
        """The number of edges between each node and its root."""
        return self._lineage[0]

    @property
    def roots(self) -> Steps:
        """The index among the sources of each node's root."""
        return self._lineage[1]

    @cached_property
    def postorder(self) -> Steps:
        """The places in the order that has each node straight after its descendants."""
        places = np.empty(len(self.order), np.int32)
        _postorder(self.parents, filled(places.shape, 1, np.int32), places)
        return read_only(places)

    def path(self, place: int) -> Indices:
        """The positions of the nodes from a root to the node at `place`."""
        path = np.empty(self.depths.item(place) + 1, np.uint32)
        _trace(self.order, self.parents, int(place), path)
        return path

    def __repr__(self) -> str:
        return f"SearchTree({len(self.order):,} nodes)"

    @cached_property
    def _lineage(self) -> tuple[Steps, Steps]:
        depths, roots = np.empty((2, len(self.order)), np.int32)
        _inherit(self.parents, depths, roots)
        return read_only(depths), read_only(roots)


@kernel
def _inherit(parents: Steps, depths: Steps, roots: Steps) -> None:
    for place in range(len(parents)):
        poll_at(place)
        parent = parents[place]
        if parent < 0:
            depths[place], roots[place] = 0, -1 - parent
        else:
            depths[place], roots[place] = depths[unsigned(parent)] + 1, roots[unsigned(parent)]


@kernel
def _trace(order: Indices, parents: Steps, place: int, path: NDArray[Any]) -> None:
    place += len(order) * (place < 0)
    for depth in range(len(path) - 1, -1, -1):
        poll_at(depth)
        path[unsigned(depth)], place = order[unsigned(place)], parents[unsigned(place)]


@kernel
def _postorder(parents: Steps, sizes: Steps, places: Steps) -> None:
    """Give each subtree a run of `places` with its root last. `sizes` is 1 for each node."""
    for place in range(len(parents) - 1, -1, -1):
        poll_at(place)
        if parents[place] >= 0:
            sizes[parents[place]] += sizes[place]
    free = 0
    for place in range(len(parents)):
        poll_at(place)
        parent, size = parents[place], sizes[place]
        if parent < 0:
            first, free = free, free + size
        else:
            first = sizes[parent] + 0
            sizes[parent] += size
        places[first + size - 1] = place
        sizes[place] = first  # from now on, where its next child's run begins
