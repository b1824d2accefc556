"""Sizes, boxes and centroids, summed run by run from a label array."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector

Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
#: Sizes, boxes and sums of indices, each flat, with a row for each region.
Tallies: TypeAlias = tuple[Longs, Ints, Longs]
#: Some cells along one axis: their number, the sum of their indices, the first, one past the last.
Stretch: TypeAlias = tuple[int, int, int, int]

#: A row is cut into segments of this many cells, so that a list of its runs has a bound.
SEGMENT = 4096
_LASTS = SEGMENT + 32
ENDS = 2 * _LASTS
_ONE = np.uint64(1)


@inline
def _edge_bits(labels: Ints, cell: int, usual: int) -> tuple[Any, Any, Any]:
    """Of 32 cells: the labelled ones, those unlike the next, and those labelled `usual`."""
    if cell + 32 < len(labels):
        here = vector.load(labels, cell, 32)
        return here != 0, here != vector.load(labels, cell + 1, 32), here == usual
    inside = changes = alike = unsigned(0)
    last, after = len(labels) - 1, -1
    while last >= cell:
        label = signed(labels[unsigned(last)])
        inside = inside << _ONE | unsigned(label != 0)
        changes = changes << _ONE | unsigned(label != after)
        alike = alike << _ONE | unsigned(label == usual)
        last, after = last - 1, label
    return inside, changes, alike


@inline
def _survey(
    labels: Ints, first: int, length: int, usual: int, ends: NDArray[np.uint16]
) -> tuple[int, Stretch]:
    """Sum up a segment's cells labelled `usual`, and count and list its other runs.

    Their first cells go in `ends`, and their last cells there from `_LASTS` on.
    """
    begun = ended = size = low = high = 0
    columns, carry = vector.splat(0, np.int32, 32), _ONE
    for at in range(0, length, 32):
        inside, changes, alike = _edge_bits(labels, first + at, usual)
        if length - at <= 32:
            inside &= (_ONE << unsigned(length - at)) - _ONE
            changes |= _ONE << unsigned(length - at - 1)
        alike &= inside
        low = select(size == 0, at + trailing_zeros(alike), low)
        high = select(alike != 0, at + 64 - leading_zeros(alike), high)
        size += popcount(alike)
        columns += vector.select(alike, vector.lane_numbers(np.int32, 32) + at, 0)
        inside ^= alike
        places = vector.lane_numbers(np.uint16, 32) + at
        begun += vector.compress_store(ends, begun, places, inside & (changes << _ONE | carry))
        ended += vector.compress_store(ends, _LASTS + ended, places, inside & changes)
        carry = changes >> unsigned(31)
    return begun, (size, vector.total(columns), low, high)


@inline
def _add(tallies: Tallies, row: Any, axis: int, ndim: int, stretch: Stretch) -> None:
    """Tally some cells along one axis, before the row's size counts them."""
    sizes, boxes, sums = tallies
    _, total, low, high = stretch
    near = row * unsigned(2 * ndim) + unsigned(axis)
    far, new = near + unsigned(ndim), sizes[row] == 0
    lowest, highest = signed(boxes[near]), signed(boxes[far])
    boxes[near] = select(new | (low < lowest), low, lowest)
    # Lines come in order, so the first axis only ever grows.
    boxes[far] = select(new | (axis == 0) | (high > highest), high, highest)
    sums[row * unsigned(ndim) + unsigned(axis)] += total


@inline
def _add_cells(
    tallies: Tallies, row: Any, ndim: int, layer: int, y: int, left: int, stretch: Stretch
) -> None:
    """Tally cells of one segment, whose columns `stretch` counts from `left`."""
    size, total, low, high = stretch
    across = (size, total + left * size, left + low, left + high)
    if ndim == 2:
        _add(tallies, row, 0, 2, (size, y * size, y, y + 1))
        _add(tallies, row, 1, 2, across)
    else:
        _add(tallies, row, 0, 3, (size, layer * size, layer, layer + 1))
        _add(tallies, row, 1, 3, (size, y * size, y, y + 1))
        _add(tallies, row, 2, 3, across)
    tallies[0][row] += size


@kernel
def tally_runs(
    labels: Ints, ndim: int, height: int, width: int, first: int, stop: int, moves: Ints,
    ends: NDArray[np.uint16], sizes: Longs, boxes: Ints, sums: Longs,
) -> None:  # fmt: skip
    """Tally the lines from `first` to `stop`: label k in row k - 1, and further by `moves[k]`.

    One region often has most of the runs, so the largest met lately is summed 32 cells at once.
    """
    tallies = (sizes, boxes, sums)
    layer, y = divmod(first, height)
    usual = 0
    for line in range(first, stop):
        for left in range(0, width, SEGMENT):
            segment = line * width + left
            runs, stretch = _survey(labels, segment, min(SEGMENT, width - left), usual, ends)
            largest = 0
            if stretch[0]:
                row = unsigned(usual - 1 + moves[usual])
                _add_cells(tallies, row, ndim, layer, y, left, stretch)
                largest = sizes[row]
            for run in range(runs):
                low, last = signed(ends[unsigned(run)]), signed(ends[unsigned(_LASTS + run)])
                label = signed(labels[unsigned(segment + low)])
                if not 0 < label < len(moves):
                    continue
                row, size = unsigned(label - 1 + moves[unsigned(label)]), last + 1 - low
                stretch = (size, (low + last) * size >> 1, low, last + 1)
                _add_cells(tallies, row, ndim, layer, y, left, stretch)
                usual = select(sizes[row] > largest, label, usual)
                largest = max(largest, sizes[row])
        layer, y = (layer + 1, 0) if y + 1 == height else (layer, y + 1)


@kernel
def finish_tallies(owners: Ints, ndim: int, sizes: Longs, boxes: Ints, sums: Longs) -> None:
    """Merge each last row into its owner's, unless that is 0, and make the sums float64 means."""
    count, means = len(sizes) - len(owners), sums.view(np.float64)
    for spare in range(count, len(sizes)):
        if owners[spare - count]:
            row = unsigned(owners[spare - count] - 1)
            for axis in range(ndim):
                near = 2 * ndim * spare + axis
                low, high = signed(boxes[near]), signed(boxes[near + ndim])
                stretch = (sizes[spare], sums[ndim * spare + axis], low, high)
                _add((sizes, boxes, sums), row, axis, ndim, stretch)
            sizes[row] += sizes[spare]
    for region in range(count):
        at, size = unsigned(ndim * region), sizes[unsigned(region)]
        means[at] = sums[at] / size
        means[at + _ONE] = sums[at + _ONE] / size
        if ndim == 3:
            means[at + unsigned(2)] = sums[at + unsigned(2)] / size
