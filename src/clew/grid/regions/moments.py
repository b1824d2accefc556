"""The sizes, bounding boxes and first moments of regions, summed run by run."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import leading_zeros, popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import slabs
from clew._run.threads import in_parallel, share, thread_count
from clew.grid.regions.bit_planes import CELLS_PER_THREAD, ONE
from clew.grid.regions.ranks import distinct

Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
#: Sizes, boxes and sums of indices, each flat, with a row for each region.
FlatMoments: TypeAlias = tuple[Longs, Ints, Longs]
#: Sizes, boxes and centroids.
Measures: TypeAlias = tuple[Longs, Ints, NDArray[np.float64]]
#: Some cells along one axis: their number, the sum of their indices, the first, one past the last.
Extent: TypeAlias = tuple[int, int, int, int]

#: A row is cut into segments of this many cells, so that a list of its runs has a bound.
_SEGMENT = 4096
_LASTS = _SEGMENT + 32
_GAP = np.zeros(16, np.int32)  # unused rows, so that two threads never write one cache line


class Moments(NamedTuple):
    """Each region's size, its box, and the sums of its cells' indices. Size 0 means no region."""

    sizes: Longs
    boxes: Ints
    sums: Longs

    @classmethod
    def empty(cls, count: int, ndim: int) -> "Moments":
        """Make regions with no cells, whose boxes begin after all others and end before them."""
        sizes, sums = np.empty(count, np.int64), np.empty((count, ndim), np.int64)
        moments = cls(sizes, np.empty((count, 2 * ndim), np.int32), sums)
        _clear(moments.flat(), ndim)
        return moments

    def rows(self, rows: slice) -> "Moments":
        return Moments(self.sizes[rows], self.boxes[rows], self.sums[rows])

    def flat(self) -> FlatMoments:
        return self.sizes, self.boxes.ravel(), self.sums.ravel()

    def add(self, pieces: "Moments", owners: Ints) -> None:
        """Add each piece to the region that its owner labels, unless that is 0."""
        _add_pieces(self.flat(), self.sums.shape[1], pieces.flat(), owners)

    def with_centroids(self) -> Measures:
        """Return sizes, boxes and centroids. The centroids take the place of the sums."""
        _divide(self.sums, self.sizes)
        return self.sizes, self.boxes, self.sums.view(np.float64)


def moments_of(labels: Ints, count: int, threads: int | None) -> Moments:
    """Measure the labels from 1 to `count`. For several threads, each must be connected.

    Each thread takes a stripe. A region that a stripe shares with those above it passes through the
    stripe's first row or layer, and is summed in a spare row, which is added in at the end.
    """
    if labels.shape[-1] == 1 < labels.size:  # turn the short axis to the front, and back again
        found = moments_of(labels.reshape(1, *labels.shape[:-1]), count, threads)
        for table in found.boxes.reshape(2 * count, labels.ndim), found.sums:
            for slab in slabs(table.shape):
                table[slab] = np.roll(table[slab], -1, 1)
        return found
    ndim, (height, width), cells = labels.ndim, labels.shape[-2:], array_checks.flat(labels)
    parts = thread_count(threads, min(labels.size // CELLS_PER_THREAD, len(labels) // 2))
    stripes = [share(len(labels), part, parts) for part in range(parts)]
    owners, spares = _GAP[:0], [0, 0]
    for first, _ in stripes[1:]:
        owners = np.concatenate([owners, _GAP, distinct(labels[first])])
        spares.append(len(owners))
    found, lines = Moments.empty(count + len(owners), ndim), height if ndim == 3 else 1

    def sum_stripe(part: int) -> None:
        redirects, ends = np.zeros(count + 1, np.int32), np.empty(2 * _LASTS, np.uint16)
        if part:
            spare = np.arange(spares[part], spares[part + 1])
            redirects[owners[spare]] = count + spare - (owners[spare] - 1)
        first, stop = stripes[part][0] * lines, stripes[part][1] * lines
        _sum_runs(cells, ndim, height, width, first, stop, redirects, ends, found.flat())

    if labels.size:
        in_parallel(sum_stripe, parts)
    if parts > 1:
        found.add(found.rows(slice(count, None)), owners)
    return found.rows(slice(count))


@inline
def _edge_bits(labels: Ints, cell: int, dominant: int) -> tuple[Any, Any, Any]:
    """Of 32 cells: the labelled ones, those unlike the next, and those labelled `dominant`."""
    if cell + 32 < len(labels):
        here = vector.load(labels, cell, 32)
        return here != 0, here != vector.load(labels, cell + 1, 32), here == dominant
    inside = changes = is_dominant = unsigned(0)
    last, after = len(labels) - 1, -1
    while last >= cell:
        label = signed(labels[unsigned(last)])
        inside = inside << ONE | unsigned(label != 0)
        changes = changes << ONE | unsigned(label != after)
        is_dominant = is_dominant << ONE | unsigned(label == dominant)
        last, after = last - 1, label
    return inside, changes, is_dominant


@inline
def _scan_segment(
    labels: Ints, first: int, length: int, dominant: int, ends: NDArray[np.uint16]
) -> tuple[int, Extent]:
    """Sum up a segment's cells labelled `dominant`, and count and list its other runs.

    Their first cells go in `ends`, and their last cells there from `_LASTS` on.
    """
    begun = ended = size = low = high = 0
    columns, carry = vector.splat(0, np.int32, 32), ONE
    for at in range(0, length, 32):
        inside, changes, is_dominant = _edge_bits(labels, first + at, dominant)
        if length - at <= 32:
            inside &= (ONE << unsigned(length - at)) - ONE
            changes |= ONE << unsigned(length - at - 1)
        is_dominant &= inside
        low = select(size == 0, at + trailing_zeros(is_dominant), low)
        high = select(is_dominant != 0, at + 64 - leading_zeros(is_dominant), high)
        size += popcount(is_dominant)
        columns += vector.select(is_dominant, vector.lane_numbers(np.int32, 32) + at, 0)
        inside ^= is_dominant
        places = vector.lane_numbers(np.uint16, 32) + at
        begun += vector.compress_store(ends, begun, places, inside & (changes << ONE | carry))
        ended += vector.compress_store(ends, _LASTS + ended, places, inside & changes)
        carry = changes >> unsigned(31)
    return begun, (size, vector.total(columns), low, high)


@inline
def _add(moments: FlatMoments, row: Any, axis: int, ndim: int, extent: Extent) -> None:
    """Add some cells along one axis."""
    _, boxes, sums = moments
    _, total, low, high = extent
    near = row * unsigned(2 * ndim) + unsigned(axis)
    far = near + unsigned(ndim)
    boxes[near], boxes[far] = min(boxes[near], np.int32(low)), max(boxes[far], np.int32(high))
    sums[row * unsigned(ndim) + unsigned(axis)] += total


@inline
def _add_cells(
    moments: FlatMoments, row: Any, ndim: int, layer: int, y: int, left: int, extent: Extent
) -> None:
    """Add cells of one segment, whose columns `extent` counts from `left`."""
    size, total, low, high = extent
    across = (size, total + left * size, left + low, left + high)
    if ndim == 2:
        _add(moments, row, 0, 2, (size, y * size, y, y + 1))
        _add(moments, row, 1, 2, across)
    else:
        _add(moments, row, 0, 3, (size, layer * size, layer, layer + 1))
        _add(moments, row, 1, 3, (size, y * size, y, y + 1))
        _add(moments, row, 2, 3, across)
    moments[0][row] += size


@kernel
def _sum_runs(
    labels: Ints, ndim: int, height: int, width: int, first: int, stop: int, redirects: Ints,
    ends: NDArray[np.uint16], moments: FlatMoments,
) -> None:  # fmt: skip
    """Sum the lines from `first` to `stop`: label k in row k - 1 + `redirects[k]`.

    One region often has most of the runs, so the largest met lately is summed 32 cells at once.
    """
    sizes, steps = moments[0], 0
    layer, y = divmod(first, height)
    dominant = 0
    for line in range(first, stop):
        for left in range(0, width, _SEGMENT):
            segment = line * width + left
            length = min(_SEGMENT, width - left)
            runs, extent = _scan_segment(labels, segment, length, dominant, ends)
            steps = poll_after(steps + 4 + runs + length // 8)
            largest = 0
            if extent[0]:
                row = unsigned(dominant - 1 + redirects[dominant])
                _add_cells(moments, row, ndim, layer, y, left, extent)
                largest = sizes[row]
            for run in range(runs):
                low, last = signed(ends[unsigned(run)]), signed(ends[unsigned(_LASTS + run)])
                label = signed(labels[unsigned(segment + low)])
                if not 0 < label < len(redirects):
                    continue
                row, size = unsigned(label - 1 + redirects[unsigned(label)]), last + 1 - low
                extent = (size, (low + last) * size >> 1, low, last + 1)
                _add_cells(moments, row, ndim, layer, y, left, extent)
                dominant = select(sizes[row] > largest, label, dominant)
                largest = max(largest, sizes[row])
        layer, y = (layer + 1, 0) if y + 1 == height else (layer, y + 1)


@kernel
def _clear(moments: FlatMoments, ndim: int) -> None:
    sizes, boxes, sums = moments
    steps = 0
    for row in range(len(sizes)):
        sizes[row], steps = 0, poll_after(steps + 1)
        for axis in range(ndim):
            near = unsigned(2 * ndim * row + axis)
            boxes[near], boxes[near + unsigned(ndim)] = 2**31 - 1, 0
            sums[unsigned(ndim * row + axis)] = 0


@kernel
def _add_pieces(moments: FlatMoments, ndim: int, pieces: FlatMoments, owners: Ints) -> None:
    sizes, boxes, sums = pieces
    steps = 0
    for piece in range(len(owners)):
        steps = poll_after(steps + 4)
        if owners[piece]:
            row = unsigned(owners[piece] - 1)
            for axis in range(ndim):
                near = 2 * ndim * piece + axis
                low, high = signed(boxes[near]), signed(boxes[near + ndim])
                _add(moments, row, axis, ndim, (sizes[piece], sums[ndim * piece + axis], low, high))
            moments[0][row] += sizes[piece]


@kernel
def _divide(sums: Longs, sizes: Longs) -> None:
    means, steps = sums.view(np.float64), 0
    for region in range(len(sizes)):
        steps = poll_after(steps + 1)
        for axis in range(sums.shape[1]):
            means[region, axis] = sums[region, axis] / sizes[region]
