"""Up to 64 breadth-first searches at once, each in one bit of a word (Then and others, 2014).

Where paths are short, most searches reach a node at about the same level, and share its arcs.
Distances are kept the same way, in a word for each binary digit, and unpacked a row at a time.
"""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew.graph.csr import Adjacency, Indices, poll_at

LANES = 64
_COLUMNS_PER_TILE = 512  # their digits stay in the cache while each row is written
_WIDE_LEVEL = 16  # after a level with one node in so many, a scan finds the next one, in order


def multi_source_bfs(
    arcs: Adjacency, sources: Indices, columns: NDArray[np.int32], out: NDArray[np.int32]
) -> None:
    """Write a row of `out` for each source. Each node has its column there, or -1 for none."""
    n = len(columns)
    masks, lists = np.zeros((3, n), np.int64), np.empty((2, n + 1), np.uint32)
    digits = np.zeros((n.bit_length(), 2, out.shape[1]), np.uint32)
    levels = _search(arcs.offsets, arcs.heads, sources, columns, masks, lists, digits)
    _unpack(digits[: levels.bit_length()], out)


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    columns: NDArray[np.int32],
    masks: NDArray[np.int64],
    lists: Indices,
    digits: NDArray[np.uint32],
) -> int:
    """For each node, the searches that have `seen` it, are `arriving` at it, and are `leaving`.

    `digits[d, :, column]` gets the two halves of a word: the searches whose distance, plus one, has
    the binary digit d. Return a bound on those numbers.
    """
    seen, arriving, leaving = masks[0], masks[1], masks[2]
    touched, frontier = lists[0], lists[1]
    n, count, level, steps = len(columns), len(sources), 0, 0
    for lane in range(len(sources)):
        arriving[sources[lane]] |= 1 << lane
    is_wide = True
    while count:
        size = 0
        for place in range(n if is_wide else count):
            node = unsigned(place) if is_wide else unsigned(touched[place])
            new = arriving[node] & ~seen[node]
            arriving[node] = 0
            seen[node] |= new
            frontier[unsigned(size)], leaving[unsigned(size)] = node, new
            size += new != 0  # a branch here would be hard to predict
            poll_at(place)
        is_wide, level = size * _WIDE_LEVEL >= n, level + 1
        count, ones = int(is_wide), level
        while ones:
            digit, ones = unsigned(trailing_zeros(ones)), ones & ones - 1
            for place in range(size):
                poll_at(place)
                column, searches = columns[frontier[place]], leaving[place]
                if column >= 0:
                    digits[digit, 0, unsigned(column)] |= searches
                    digits[digit, 1, unsigned(column)] |= searches >> 32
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
    return level


@kernel
def _unpack(digits: NDArray[np.uint32], out: NDArray[np.int32]) -> None:
    steps = 0
    for first in range(0, out.shape[1], _COLUMNS_PER_TILE):
        tile = slice(first, first + _COLUMNS_PER_TILE)
        for lane in range(len(out)):
            row, bit = out[lane, tile], np.uint32(1 << lane % 32)
            for column in range(len(row)):
                row[column] = -1
            for digit in range(len(digits)):
                words = digits[digit, lane // 32, tile]
                for column in range(len(row)):
                    row[column] += 1 << digit if words[column] & bit else 0
            steps = poll_after(steps + len(row))
