"""Strong components by Pearce's one-array form of Tarjan's algorithm."""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.jit import kernel
from clew.graph._adjacency import Adjacency, Indices

_NODE, _ARC, _STOP, _RANK = range(4)


def label_strong(arcs: Adjacency) -> tuple[NDArray[np.int32], int]:
    """Each node's component, numbered in order of first node, and how many there are."""
    n = len(arcs.offsets) - 1
    low, pending = np.zeros(n, np.uint32), np.empty(n, np.uint32)
    count = _tarjan(*arcs[:2], low, np.empty((n, 4), np.uint32), pending)
    _renumber(low, np.full(count, -1, np.int32))
    return low.view(np.int32), count


@kernel
def _tarjan(
    offsets: Indices, heads: Indices, low: Indices, frames: Indices, pending: Indices
) -> int:
    """Leave `2 * n - k` in `low` for the nodes of the k-th component to close; count them.

    Until then `low` is 0 for a new node, or else the least rank that the node is known to reach.
    """
    n = len(low)
    ranks = count = depth = waiting = 0
    for root in range(n):
        if low[root]:
            continue
        node = unsigned(root)
        low[node] = least = rank = ranks = ranks + 1
        arc, stop = unsigned(offsets[root]), unsigned(offsets[root + 1])
        while True:
            while arc < stop:
                head = heads[arc]
                arc += unsigned(1)
                if low[head]:
                    least = min(least, low[head])
                    continue
                frame = frames[unsigned(depth)]
                frame[_NODE], frame[_ARC], frame[_STOP], frame[_RANK] = node, arc, stop, rank
                low[node], node, depth = least, unsigned(head), depth + 1
                low[node] = least = rank = ranks = ranks + 1
                arc, stop = unsigned(offsets[head]), unsigned(offsets[head + 1])
            if least < rank:
                pending[unsigned(waiting)] = node
                waiting += 1
            else:
                least = 2 * n - count
                count += 1
                while waiting and low[pending[unsigned(waiting - 1)]] >= rank:
                    waiting -= 1
                    low[pending[unsigned(waiting)]] = least
            low[node] = least
            if depth == 0:
                break
            depth -= 1
            prefetch(heads, frames[unsigned(max(depth - 16, 0)), _ARC])
            frame = frames[unsigned(depth)]
            node, arc, stop = unsigned(frame[_NODE]), unsigned(frame[_ARC]), unsigned(frame[_STOP])
            least, rank = min(least, low[node]), frame[_RANK]
    return count


@kernel
def _renumber(low: Indices, labels: NDArray[np.int32]) -> None:
    count = 0
    for node in range(len(low)):
        closed = unsigned(2 * len(low) - low[node])
        if labels[closed] < 0:
            labels[closed] = count
            count += 1
        low[node] = labels[closed]
