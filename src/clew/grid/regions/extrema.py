"""Peaks and valleys of a height map.

Cells with no higher neighbour are equal wherever they touch, so they are labelled as a mask. Such a
region is a peak unless its plateau goes on into a cell that does have a higher neighbour.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import trailing_zeros, unsigned
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import filled
from clew._run.threads import in_parallel, share, thread_count
from clew.grid.regions import segments
from clew.grid.regions.bit_planes import CELLS_PER_THREAD, ONE
from clew.grid.regions.connectivity import hops_of
from clew.grid.regions.label import label_cells
from clew.grid.regions.ranks import ranked
from clew.grid.regions.renumber import renumber, table_keeping
from clew.grid.regions.result import Regions
from clew.grid.regions.union_find import Labels

Bytes: TypeAlias = NDArray[np.uint8]


class Extrema(NamedTuple):
    """The plateaus that no neighbour rises above, and those that none falls below."""

    peaks: Regions
    valleys: Regions


def extrema(
    heights: ArrayLike, connectivity: int | None = None, *, threads: int | None = None
) -> Extrema:
    """Find the peaks and valleys among the plateaus, the regions of one height. O(cells).

    By default diagonal neighbours count: `connectivity` is 8, or 26 in 3-D. The grid's edge is
    neither higher nor lower, so flat ground is both a peak and a valley.

    >>> found = extrema([[3, 3, 1, 2, 4]])
    >>> found.peaks.labels.tolist(), found.valleys.labels.tolist()
    ([[1, 1, 0, 0, 2]], [[0, 0, 1, 0, 0]])
    """
    grid = array_checks.values(heights, "heights")
    if grid.dtype.kind == "c":
        raise InputError("heights must be real numbers, not complex ones")
    hops = grid.ndim if connectivity is None else hops_of(connectivity, grid.ndim)
    parts = thread_count(threads, grid.size // CELLS_PER_THREAD)
    cells = array_checks.flat(grid if array_checks.is_compiled(grid) else ranked(grid)[1])
    shape, steps = segments.layout(grid.shape, hops)
    steps, count = np.concatenate([steps, -steps]), segments.count(shape)
    highs, lows = np.empty(grid.size, np.uint8), np.empty(grid.size, np.uint8)
    in_parallel(
        lambda part: _mark_candidates(cells, shape, steps, *share(count, part, parts), highs, lows),
        parts,
    )

    def whole_plateaus(candidates: Bytes) -> Regions:
        labels, found = label_cells(candidates.reshape(grid.shape), hops, 0, parts)
        kept = filled((found,), True, np.bool_)

        def drop(part: int) -> None:
            scratch = np.zeros(segments.LENGTH + 64, np.uint8)
            bounds = share(count, part, parts)
            _drop_partial(cells, shape, steps, *bounds, candidates, labels.ravel(), scratch, kept)

        in_parallel(drop, parts)
        table, left = table_keeping(kept)
        if left < found:
            renumber(labels, table, labels, threads)
        return Regions(labels, left, threads)

    return Extrema(whole_plateaus(highs), whole_plateaus(lows))


@kernel
def _mark_candidates(
    cells: NDArray[Any], shape: segments.Shape, steps: segments.Steps, first: int, stop: int,
    highs: Bytes, lows: Bytes,
) -> None:  # fmt: skip
    """Mark the cells of some segments that have no higher neighbour, and those with no lower."""
    work = 0
    for number in range(first, stop):
        segment = segments.locate(shape, number)
        start, end = segments.cells(shape, segment)
        highs[start:end] = lows[start:end] = 1
        for step in range(len(steps)):
            low, high, offset = segments.with_neighbour(shape, segment, steps, step)
            here, there, tops, bottoms = cells[low:], cells[low + offset :], highs[low:], lows[low:]
            for at in range(high - low):
                tops[at] &= there[at] <= here[at]
                bottoms[at] &= there[at] >= here[at]
        work = poll_after(work + 16 + (end - start) // 4)


@kernel
def _drop_partial(
    cells: NDArray[Any], shape: segments.Shape, steps: segments.Steps, first: int, stop: int,
    candidates: Bytes, labels: Labels, leaks: Bytes, kept: NDArray[np.bool_],
) -> None:  # fmt: skip
    """Clear `kept` for each region beside an equal cell that is no candidate."""
    work = 0
    for number in range(first, stop):
        segment = segments.locate(shape, number)
        start, end = segments.cells(shape, segment)
        for step in range(len(steps)):
            low, high, offset = segments.with_neighbour(shape, segment, steps, step)
            here, there, found = cells[low:], cells[low + offset :], leaks[low - start :]
            inside, beside = candidates[low:], candidates[low + offset :]
            for at in range(high - low):
                found[at] |= (there[at] == here[at]) & (inside[at] > beside[at])
        for block in range(0, end - start, 64):
            bits = vector.load(leaks, block, 64) != 0
            vector.store(leaks, block, vector.splat(0, np.uint8, 64))
            while bits:
                kept[labels[unsigned(start + block + trailing_zeros(bits))] - 1] = False
                bits &= bits - ONE
        work = poll_after(work + 16 + (end - start) // 4)
