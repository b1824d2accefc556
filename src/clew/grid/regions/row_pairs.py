"""Labelling a mask at connectivity 8, two rows at a time.

Within two rows, any cells in neighbouring columns touch. So a run here is a stretch of columns
with a cell in either row, which at least halves the number of runs. A stripe's runs are numbered
from one after its first cell, so that there is always an entry before a run.

A *low* run has no cell in the upper row, so in reading order it comes after the rest of its pair.
Its entry only points at a stand-in, which is numbered there. The low runs are listed backwards
from the stripe's last cell.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import popcount, prefetch, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._run.threads import in_parallel
from clew.grid.regions.bit_planes import ONE
from clew.grid.regions.runs import cut_stripes, eight_labels, paint_eight
from clew.grid.regions.union_find import Labels, number_trees, unite

Bytes: TypeAlias = NDArray[np.uint8]
#: For each pair of rows, its first run and the end of its runs.
Spans: TypeAlias = NDArray[np.int64]

# A row's last 64 cells are painted first, and must lie beyond the runs of the first pair.
_LEAST_WIDTH = 136
# Ctrl-C is heard between pairs of rows.
_MOST_WIDTH = 2**22
_MIXED = -1
_LAST = np.uint64(63)


def label_row_pairs(grid: NDArray[Any], labels: Labels, parts: int) -> int | None:
    """Label and count the regions, or give None unless this is a wide 2-D mask of bytes."""
    height, width = grid.shape[-2:]
    is_wide = _LEAST_WIDTH <= width <= _MOST_WIDTH
    if grid.ndim != 2 or grid.itemsize != 1 or not is_wide or height < 2:
        return None
    cells = array_checks.flat(grid, np.dtype(np.uint8))
    spans, parts = np.empty((height // 2 + 1, 2), np.int64), min(parts, height // 2)
    stripes = cut_stripes(len(cells), 2 * width, parts)

    def join(first: int, stop: int, seam: bool = False) -> tuple[int, int, int]:
        return _join(cells, labels, spans, width, first, stop, seam)

    values, ends, lows = zip(*in_parallel(lambda part: join(*stripes[part]), parts), strict=True)
    if _MIXED in values or len({0, *values}) > 2:
        return None
    for first, _ in stripes[1:]:
        join(first, first + 2 * width, seam=True)
    count = 0
    for (first, stop), end, low in zip(stripes, ends, lows, strict=True):
        count = number_trees(labels, first + 1, end, count)
        _label_lows(labels, low, stop)
    in_parallel(lambda part: _paint(cells, labels, spans, width, *stripes[part]), parts)
    return count


@inline
def _nonzero(cells: Bytes, first: int) -> Any:
    return vector.load(cells, first, 64) != 0


@inline
def _shifted(bits: Any, word_before: Any) -> Any:
    """Move each bit one column to the right."""
    return bits << ONE | word_before >> _LAST


@inline
def _first_contacts(contacts: Any, marks: Any) -> Any:
    """Keep the first contact at or after each mark. A carry runs through the gap between them."""
    return contacts & (~contacts + (marks & ~contacts) | marks)


@inline
def _run_at(run: int, starts: Any, lane: int) -> Any:
    """The last run to start by `lane`, given the first that starts in the word."""
    return unsigned(run - 1 + popcount(starts << unsigned(63 - lane)))


@kernel
def _join(
    cells: Bytes, parents: Labels, spans: Spans, width: int, first: int, stop: int, seam: bool
) -> tuple[int, int, int]:
    """Build a stripe's forest. Give its cells' one value, its end, and where the low runs begin.

    With `seam`, join its first pair to the stripe before instead.
    """
    value, run, low, steps = 0, first + 1, stop, 0
    for top in range(first, stop, 2 * width):
        pair, bottom = top // (2 * width), min(top + width, stop - width)
        spans[pair, 0], above, earlier_lows = run, spans[pair - 1, 0], low
        either = upper = either_above = touching = mixed = unsigned(0)
        # Whether the run that enters a word is low so far, and is united with the one above.
        is_low = is_joined = unsigned(0)
        for left in range(0, width, 64):
            at = min(left, width - 64)
            overlap = unsigned(left - at)
            either_before, upper_before = either, upper
            above_before, touching_before = either_above, touching
            prefetch(cells, top + at + 2 * width)
            prefetch(cells, top + at + 3 * width)
            upper, lower = _nonzero(cells, top + at), _nonzero(cells, bottom + at)
            if not value and upper | lower:
                column = at + trailing_zeros(upper | lower)
                value = max(cells[unsigned(top + column)], cells[unsigned(bottom + column)])
            mixed |= upper & (vector.load(cells, top + at, 64) != value)
            mixed |= lower & (vector.load(cells, bottom + at, 64) != value)
            upper, either = upper >> overlap, (upper | lower) >> overlap
            starts = either & ~_shifted(either, either_before)
            if (starts or is_low) and not seam:
                vector.store(parents, run, vector.lane_numbers(np.int32, 32) + run)
                passed = (either ^ upper) + (starts & ~upper | is_low)  # a carry ends with its run
                is_low = unsigned(passed < either ^ upper)
                low = _list_lows(parents, low, run, starts, passed & ~either)
            if seam or top > first:
                # Of the pair above, only the lower row touches this one.
                touching = _nonzero(cells, top - width + at) >> overlap
                either_above = touching | _nonzero(cells, top - 2 * width + at) >> overlap
                starts_above = either_above & ~_shifted(either_above, above_before)
                # A diagonal contact counts in its right column, where both runs have started.
                contacts = upper & (touching | _shifted(touching, touching_before))
                contacts |= touching & _shifted(upper, upper_before)
                changes = starts | starts_above
                fresh = _first_contacts(contacts, changes | is_joined ^ ONE)
                is_joined = unsigned(contacts >= changes & ~contacts) & unsigned(
                    contacts | is_joined != 0
                )
                copying = unsigned(0) if seam else _first_contacts(contacts, starts)
                _link(parents, run, starts, above, starts_above, copying, fresh & ~copying)
                above += popcount(starts_above)
            run += popcount(starts)
        if mixed:
            return _MIXED, 0, 0
        low = _list_lows(parents, low, run, unsigned(0), is_low)
        spans[pair, 1] = run
        while earlier_lows > low:
            earlier_lows -= 1
            parents[unsigned(parents[unsigned(earlier_lows)])] = parents[unsigned(run)] = run
            run += 1
        steps = poll_after(steps + width // 4)
    return value, run, low


@inline
def _list_lows(parents: Labels, low: int, run: int, starts: Any, ends: Any) -> int:
    while ends:
        low -= 1
        parents[unsigned(low)] = signed(_run_at(run, starts, trailing_zeros(ends)))
        ends &= ends - ONE
    return low


@inline
def _link(
    parents: Labels, run: int, starts: Any, above: int, starts_above: Any, copying: Any,
    uniting: Any,
) -> None:  # fmt: skip
    """Act on a word's contacts. At its first, a new run is a root and can just copy a parent."""
    while copying:
        lane = trailing_zeros(copying)
        copying &= copying - ONE
        parents[_run_at(run, starts, lane)] = parents[_run_at(above, starts_above, lane)]
    while uniting:
        lane = trailing_zeros(uniting)
        uniting &= uniting - ONE
        unite(parents, _run_at(run, starts, lane), _run_at(above, starts_above, lane))


@kernel
def _label_lows(labels: Labels, low: int, stop: int) -> None:
    """Numbering reached a low run before its stand-in, and so left it the stand-in's parent."""
    steps = 0
    for at in range(low, stop):
        steps = poll_after(steps + 1)
        run = unsigned(labels[unsigned(at)])
        labels[run] = labels[unsigned(labels[run])]


@kernel
def _paint(cells: Bytes, labels: Labels, spans: Spans, width: int, first: int, stop: int) -> None:
    """Give each cell of a stripe its run's label."""
    steps = 0
    for top in range(stop - 1 - (stop - 1 - first) % (2 * width), first - 1, -2 * width):
        steps = poll_after(steps + width // 4)
        bottom, run = min(top + width, stop - width), spans[top // (2 * width), 1]
        for left in range((width - 1) & -64, -1, -64):
            at = min(left, width - 64)
            prefetch(cells, top + at - width)
            prefetch(cells, top + at - 2 * width)
            upper, lower = _nonzero(cells, top + at), _nonzero(cells, bottom + at)
            before = at > 0 and cells[unsigned(top + at - 1)] | cells[unsigned(bottom + at - 1)] > 0
            starts = (upper | lower) & ~((upper | lower) << ONE | unsigned(before))
            if starts:
                for lane in range(56, -1, -8):
                    eight = eight_labels(labels, run - popcount(starts), starts, lane)
                    paint_eight(labels, bottom + at, lane, eight, lower)
                    paint_eight(labels, top + at, lane, eight, upper)
            else:
                alike = vector.splat(labels[unsigned(run - 1)], np.int32, 64)
                vector.store(labels, bottom + at, vector.select(lower, alike, 0))
                vector.store(labels, top + at, vector.select(upper, alike, 0))
            run -= popcount(starts >> unsigned(left - at))
