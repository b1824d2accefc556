"""Sizes, boxes and centroids, summed run by run from a label array."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel

Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]

#: A row is cut into segments of this many cells, so that a list of its runs has a bound.
SEGMENT = 4096
_LASTS = SEGMENT + 32
_ONE = np.uint64(1)


@inline
def _list_runs(labels: Ints, first: int, length: int, ends: NDArray[np.uint16]) -> int:
    """List the first cells of a segment's runs in `ends`, and their last cells from `_LASTS` on."""
    begun = ended = 0
    carry = _ONE
    for at in range(0, length, 32):
        cell, left = first + at, length - at
        if cell + 32 < len(labels):
            here = vector.load(labels, cell, 32)
            inside, changes = here != 0, here != vector.load(labels, cell + 1, 32)
        else:
            inside, changes = unsigned(0), unsigned(0xFFFF_FFFF)  # each cell a run of its own
            while cell < len(labels):
                inside |= unsigned(labels[unsigned(cell)] != 0) << unsigned(cell - first - at)
                cell += 1
            if ended < begun:
                ends[unsigned(_LASTS + ended)] = at - 1
                ended += 1
            carry = _ONE
        if left <= 32:
            inside &= (_ONE << unsigned(left)) - _ONE
            changes |= _ONE << unsigned(left - 1)
        places = vector.lane_numbers(np.uint16, 32) + at
        begun += vector.compress_store(ends, begun, places, inside & (changes << _ONE | carry))
        ended += vector.compress_store(ends, _LASTS + ended, places, inside & changes)
        carry = changes >> unsigned(31)
    return begun


@inline
def _widen(boxes: Ints, row: Any, axis: int, ndim: int, new: bool, low: int, high: int) -> None:
    near, far = (row, unsigned(axis)), (row, unsigned(ndim + axis))
    boxes[near] = select(new | (low < boxes[near]), low, signed(boxes[near]))
    boxes[far] = select(new | (high > boxes[far]), high, signed(boxes[far]))


@kernel
def tally_runs(
    labels: Ints, height: int, width: int, first: int, stop: int, moves: Ints,
    ends: NDArray[np.uint16], sizes: Longs, boxes: Ints, sums: Longs,
) -> None:  # fmt: skip
    """Add the lines from `first` to `stop` to the tallies, label k in row k - 1 + moves[k]."""
    ndim = sums.shape[1]
    layer, y = divmod(first, height)
    for line in range(first, stop):
        for left in range(0, width, SEGMENT):
            segment = line * width + left
            for run in range(_list_runs(labels, segment, min(SEGMENT, width - left), ends)):
                head, tail = signed(ends[unsigned(run)]), signed(ends[unsigned(_LASTS + run)])
                label = labels[unsigned(segment + head)]
                if not 0 < label < len(moves):
                    continue
                row = unsigned(label - 1 + moves[unsigned(label)])
                length, new = tail - head + 1, sizes[row] == 0
                sizes[row] += length
                sums[row, unsigned(ndim - 1)] += (2 * left + head + tail) * length >> 1
                sums[row, unsigned(ndim - 2)] += y * length
                _widen(boxes, row, ndim - 1, ndim, new, left + head, left + tail + 1)
                _widen(boxes, row, ndim - 2, ndim, new, y, y + 1)
                if ndim == 3:
                    sums[row, 0] += layer * length
                    _widen(boxes, row, 0, ndim, new, layer, layer + 1)
        layer, y = (layer + 1, 0) if y + 1 == height else (layer, y + 1)


@kernel
def finish_tallies(
    owners: Ints, sizes: Longs, boxes: Ints, sums: Longs, centroids: NDArray[np.float64]
) -> None:
    """Merge the last rows into those of the labels in `owners`, then turn sums into means."""
    count, ndim = len(sizes) - len(owners), sums.shape[1]
    for spare in range(count, len(sizes)):
        row = unsigned(owners[spare - count] - 1)
        for axis in range(ndim):
            low, high = signed(boxes[spare, axis]), signed(boxes[spare, ndim + axis])
            _widen(boxes, row, axis, ndim, sizes[row] == 0, low, high)
            sums[row, axis] += sums[spare, axis]
        sizes[row] += sizes[spare]
    for region in range(count):
        centroids[region, 0] = sums[region, 0] / sizes[region]
        centroids[region, 1] = sums[region, 1] / sizes[region]
        if ndim == 3:
            centroids[region, 2] = sums[region, 2] / sizes[region]
