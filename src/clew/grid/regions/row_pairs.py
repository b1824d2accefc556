"""Labelling a mask at connectivity 8, two rows at a time.

Within two rows, any cells in neighbouring columns touch. So a run here is a stretch of columns
with a cell in either row, which at least halves the number of runs. A stripe's runs are numbered
from one after its first cell, so that there is always an entry before a run.

A *low* run has no cell in the upper row, so in reading order it comes after the rest of its pair.
Its entry only points at a stand-in, which is numbered there. The low runs are listed backwards
from the stripe's last cell.
"""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import popcount, prefetch, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.threads import in_parallel
from clew.grid.regions.bit_planes import ONE
from clew.grid.regions.union_find import Labels, labels_of, number_runs, paint_eight, unite

Bytes: TypeAlias = NDArray[np.uint8]
#: For each pair of rows, its first run and the end of its runs.
Spans: TypeAlias = NDArray[np.int64]

# A row's last 64 cells are painted first, and must lie beyond the runs of the first pair.
_LEAST_WIDTH = 136
_MIXED = -1
_LAST = np.uint64(63)


def label_pairs(grid: NDArray[Any], labels: Labels, parts: int) -> int | None:
    """Label and count the regions, or give None unless this is a wide 2-D mask of bytes."""
    height, width = grid.shape[-2:]
    if grid.ndim != 2 or grid.itemsize != 1 or width < _LEAST_WIDTH or height < 2:
        return None
    cells, spans = (
        array_checks.flat(grid, np.dtype(np.uint8)),
        np.empty((height // 2 + 1, 2), np.int64),
    )
    parts = min(parts, height // 2)
    cuts = [height // 2 * part // parts * 2 * width for part in range(parts)]
    stripes = list(pairwise([*cuts, len(cells)]))

    def join(first: int, stop: int, seam: bool = False) -> tuple[int, int, int]:
        return _join(cells, labels, spans, width, first, stop, seam)

    shades, ends, lows = zip(*in_parallel(lambda part: join(*stripes[part]), parts), strict=True)
    if _MIXED in shades or len({0, *shades}) > 2:
        return None
    for first in cuts[1:]:
        join(first, first + 2 * width, seam=True)
    count = 0
    for (first, stop), end, low in zip(stripes, ends, lows, strict=True):
        count = number_runs(labels, first + 1, end, count)
        _label_lows(labels, low, stop)
    in_parallel(lambda part: _paint(cells, labels, spans, width, *stripes[part]), parts)
    return count


@inline
def _lit(cells: Bytes, first: int) -> Any:
    return vector.load(cells, first, 64) != 0


@inline
def _shifted(bits: Any, word_before: Any) -> Any:
    """Move each bit one column to the right."""
    return bits << ONE | word_before >> _LAST


@inline
def _firsts(contacts: Any, marks: Any) -> Any:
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
    shade, run, low = 0, first + 1, stop
    for top in range(first, stop, 2 * width):
        pair, bottom = top // (2 * width), min(top + width, stop - width)
        spans[pair, 0], above, earlier_lows = run, spans[pair - 1, 0], low
        lit = upper = lit_above = floor = mixed = unsigned(0)
        # Whether the run that enters a word is low so far, and is united with the one above.
        is_low = is_joined = unsigned(0)
        for left in range(0, width, 64):
            at = min(left, width - 64)
            overlap = unsigned(left - at)
            lit_before, upper_before, above_before, floor_before = lit, upper, lit_above, floor
            prefetch(cells, top + at + 2 * width)
            prefetch(cells, top + at + 3 * width)
            upper, lower = _lit(cells, top + at), _lit(cells, bottom + at)
            if not shade and upper | lower:
                column = at + trailing_zeros(upper | lower)
                shade = max(cells[unsigned(top + column)], cells[unsigned(bottom + column)])
            mixed |= upper & (vector.load(cells, top + at, 64) != shade)
            mixed |= lower & (vector.load(cells, bottom + at, 64) != shade)
            upper, lit = upper >> overlap, (upper | lower) >> overlap
            starts = lit & ~_shifted(lit, lit_before)
            if (starts or is_low) and not seam:
                vector.store(parents, run, vector.lane_numbers(np.int32, 32) + run)
                passed = (lit ^ upper) + (starts & ~upper | is_low)  # a carry ends with its run
                is_low = unsigned(passed < lit ^ upper)
                low = _list_lows(parents, low, run, starts, passed & ~lit)
            if seam or top > first:
                floor = _lit(cells, top - width + at) >> overlap
                lit_above = floor | _lit(cells, top - 2 * width + at) >> overlap
                starts_above = lit_above & ~_shifted(lit_above, above_before)
                # A diagonal contact counts in its right column, where both runs have started.
                contacts = upper & (floor | _shifted(floor, floor_before))
                contacts |= floor & _shifted(upper, upper_before)
                changes = starts | starts_above
                news = _firsts(contacts, changes | is_joined ^ ONE)
                is_joined = unsigned(contacts >= changes & ~contacts) & unsigned(
                    contacts | is_joined != 0
                )
                adopting = unsigned(0) if seam else _firsts(contacts, starts)
                _link(parents, run, starts, above, starts_above, adopting, news & ~adopting)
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
    return shade, run, low


@inline
def _list_lows(parents: Labels, low: int, run: int, starts: Any, ends: Any) -> int:
    while ends:
        low -= 1
        parents[unsigned(low)] = signed(_run_at(run, starts, trailing_zeros(ends)))
        ends &= ends - ONE
    return low


@inline
def _link(
    parents: Labels, run: int, starts: Any, above: int, starts_above: Any, adopting: Any,
    uniting: Any,
) -> None:  # fmt: skip
    """Act on a word's contacts. At its first, a new run is a root and can simply adopt a parent."""
    if adopting and adopting == starts == starts_above:
        vector.store(parents, run, vector.load(parents, above, 32))
    else:
        while adopting:
            lane = trailing_zeros(adopting)
            adopting &= adopting - ONE
            parents[_run_at(run, starts, lane)] = parents[_run_at(above, starts_above, lane)]
    while uniting:
        lane = trailing_zeros(uniting)
        uniting &= uniting - ONE
        unite(parents, _run_at(run, starts, lane), _run_at(above, starts_above, lane))


@kernel
def _label_lows(labels: Labels, low: int, stop: int) -> None:
    """Numbering reached a low run before its stand-in, and so left it the stand-in's parent."""
    for at in range(low, stop):
        run = unsigned(labels[unsigned(at)])
        labels[run] = labels[unsigned(labels[run])]


@kernel
def _paint(cells: Bytes, labels: Labels, spans: Spans, width: int, first: int, stop: int) -> None:
    """Give each cell of a stripe its run's label."""
    for top in range(stop - 1 - (stop - 1 - first) % (2 * width), first - 1, -2 * width):
        bottom, run = min(top + width, stop - width), spans[top // (2 * width), 1]
        for left in range((width - 1) & -64, -1, -64):
            at = min(left, width - 64)
            prefetch(cells, top + at - width)
            prefetch(cells, top + at - 2 * width)
            upper, lower = _lit(cells, top + at), _lit(cells, bottom + at)
            before = at > 0 and cells[unsigned(top + at - 1)] | cells[unsigned(bottom + at - 1)] > 0
            starts = (upper | lower) & ~((upper | lower) << ONE | unsigned(before))
            if starts:
                for lane in range(56, -1, -8):
                    eight = labels_of(labels, run - popcount(starts), starts, lane)
                    paint_eight(labels, bottom + at, lane, eight, lower)
                    paint_eight(labels, top + at, lane, eight, upper)
            else:
                alike = vector.splat(labels[unsigned(run - 1)], np.int32, 64)
                vector.store(labels, bottom + at, vector.select(lower, alike, 0))
                vector.store(labels, top + at, vector.select(upper, alike, 0))
            run -= popcount(starts >> unsigned(left - at))
