"""Paths out of a search tree, which copy their beginnings from the paths that were made before.

Paths from one root share most of their nodes, and to copy part of a list is several times quicker
than to trace it and name its nodes again.
"""

from typing import Any

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import kernel
from clew.graph.csr import Indices, Steps, poll_at
from clew.graph.nodes import Nodes
from clew.graph.search_tree import SearchTree

_WORTH_KEEPING = 32  # nodes of a path that are on no kept path
_KEPT_PER_NODE = 8  # so that memory grows with the tree, and not with the number of calls


class PathCache:
    """Serves one thread at a time, and must be dropped if a call is interrupted."""

    def __init__(self, tree: SearchTree, names: Nodes) -> None:
        self._tree, self._names = tree, names
        self._positions = np.empty(len(tree.order), np.uint32)
        self._clear()

    def path(self, place: int) -> list[Any]:
        """A new list of the names from a root to the node at `place`."""
        tree, kept, positions = self._tree, self._kept, self._positions
        holder, shared, length = _trace(
            tree.order, tree.parents, tree.depths, self._holders, place, len(kept), positions
        )
        nodes = kept[holder][:shared]
        nodes += self._names._list(positions[shared:length])
        if length - shared >= _WORTH_KEEPING:
            kept.append(nodes.copy())
            self._room -= length
            if self._room < 0:
                self._clear()
        return nodes

    def _clear(self) -> None:
        self._kept: list[list[Any]] = [[]]
        #: By place, the index of a kept path through it, or 0.
        self._holders = np.zeros(len(self._positions), np.uint32)
        self._room = _KEPT_PER_NODE * len(self._positions)


@kernel
def _trace(
    order: Indices,
    parents: Steps,
    depths: Steps,
    holders: Indices,
    end: int,
    index: int,
    positions: Indices,
) -> tuple[int, int, int]:
    """Write `positions` by depth, from `end` back to a kept path. `index` is for keeping this one.

    Return the index of that path, the number of nodes that they share, and this one's length.
    """
    place = end
    shared = length = depths[end] + 1
    while shared and not holders[unsigned(place)]:
        poll_at(shared)
        shared -= 1
        positions[unsigned(shared)], place = order[unsigned(place)], parents[unsigned(place)]
    if length - shared >= _WORTH_KEEPING:
        for turn in range(length - shared):
            poll_at(turn)
            holders[unsigned(end)], end = index, parents[unsigned(end)]
    return signed(holders[place]) if shared else 0, shared, length
