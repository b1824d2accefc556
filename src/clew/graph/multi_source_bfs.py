"""Up to 64 breadth-first searches at once, each in one bit of a word (Then and others, 2014).

Where paths are short, most searches reach a node at about the same level, and share its arcs.
"""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew.graph.csr import Adjacency, Indices

LANES = 64
_WIDE_LEVEL = 16  # after a level with one node in so many, a scan finds the next one, in order


def multi_source_bfs(
    arcs: Adjacency, sources: Indices, columns: NDArray[np.int32], out: NDArray[np.int32]
) -> None:
    """Write a row of `out` for each source. Each node has its column there, or -1 for none."""
    n = len(columns)
    masks, lists = np.zeros((3, n), np.int64), np.empty((2, n + 1), np.uint32)
    _search(arcs.offsets, arcs.heads, sources, columns, masks, lists, out)


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    columns: NDArray[np.int32],
    masks: NDArray[np.int64],
    lists: Indices,
    out: NDArray[np.int32],
) -> None:
    """For each node, the searches that have `seen` it, are `arriving` at it, and are `leaving`."""
    seen, arriving, leaving = masks[0], masks[1], masks[2]
    touched, frontier = lists[0], lists[1]
    n, count, level, steps = len(columns), len(sources), 0, 0
    for lane in range(len(sources)):
        arriving[sources[lane]] |= 1 << lane
        for column in range(out.shape[1]):
            out[unsigned(lane), unsigned(column)] = -1
        steps = poll_after(steps + out.shape[1])
    is_wide = True
    while count:
        size = 0
        for place in range(n if is_wide else count):
            node = unsigned(place) if is_wide else unsigned(touched[place])
            new = arriving[node] & ~seen[node]
            arriving[node] = 0
            if new:
                seen[node] |= new
                frontier[unsigned(size)], leaving[unsigned(size)] = node, new
                size += 1
                column = columns[node]
                while new and column >= 0:
                    out[unsigned(trailing_zeros(new)), unsigned(column)] = level
                    new &= new - 1
                steps = poll_after(steps + 8)
        is_wide, level = size * _WIDE_LEVEL >= n, level + 1
        count = int(is_wide)
        for place in range(size):
            tail, searches = frontier[place], leaving[place]
            first, last = offsets[tail], offsets[tail + 1]
            if is_wide:
                for arc in range(first, last):
                    arriving[heads[arc]] |= searches
            else:
                for arc in range(first, last):
                    head = touched[unsigned(count)] = heads[arc]
                    count += arriving[head] == 0
                    arriving[head] |= searches
            steps = poll_after(steps + signed(last - first))
