"""Two-pass labelling by runs: stretches of equal cells along a row, numbered in reading order.

`_join` unites the runs that touch, `number_trees` gives each the label of its region, and `_paint`
spreads those labels over the cells. Each thread takes a stripe of the grid.

The union-find forest lives in the label array itself. A stripe keeps its runs from its own first
index on, and is painted backwards, so an entry is overwritten only after its last use. Besides the
forest, only the run starts of the latest row or layer are kept.
"""

import math
from functools import lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import popcount, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._run.threads import in_parallel, share
from clew.grid.regions.bit_planes import (
    BLOCK,
    ONE,
    WORDS,
    Cells,
    Words,
    mark_equal,
    mark_periodic,
    mark_unequal,
)
from clew.grid.regions.connectivity import Step, earlier_steps, squeezed_3d
from clew.grid.regions.union_find import Labels, number_trees, unite

Places: TypeAlias = NDArray[np.uint16]
Plan: TypeAlias = NDArray[np.int64]

# A plan begins with these fields. The first LINKS of the DIRECTIONS lead to neighbours, and the
# rest serve only rules. Triples follow: for each direction its offset in cells and the planes of
# the two edges that it must not cross, then for each rule its three planes, and last _NOWHERE.
_WIDTH, _AREA, _BACKGROUND, _HAS_BACKGROUND, _ALIAS, _RING, _LINKS, _DIRECTIONS, _FIELDS = range(9)

# The bit planes. From _EQUAL on there is one for each direction, and the first direction is left.
_NOWHERE, _FIRST_COLUMN, _LAST_COLUMN, _FIRST_ROW, _LAST_ROW = range(0, 5 * WORDS, WORDS)
_FOREGROUND, _CONTACTS, _EQUAL = range(5 * WORDS, 8 * WORDS, WORDS)
# After the planes comes a list of places in the block, four to a word.
_FOUND = _EQUAL + 20 * WORDS
# Last comes a ring of recent words: the bits where runs start, and the run before.
_RECENT = _FOUND + (BLOCK + 32) // 4

# For 8 cells with these run starts, how many start after the first cell and up to each.
_STARTS = np.arange(256)[:, None] >> np.arange(8) & 1
_RUNS_ON = (np.cumsum(_STARTS, axis=1) - _STARTS[:, :1]).astype(np.uint32)


def label_runs(grid: Cells, labels: Labels, hops: int, background: float | None, parts: int) -> int:
    """Label a grid that is not empty into a flat array, and return the number of regions."""
    plan, lane, unit, lag = _plan(grid.shape, grid.dtype, hops, background)
    cells, words = array_checks.flat(grid, lane), _RECENT + 2 * (int(plan[_RING]) + 1)
    stripes = cut_stripes(len(cells), unit, max(1, min(parts, len(cells) // (unit + 2 * lag))))
    work = [np.empty(words, np.uint64) for _ in stripes]
    parts = len(stripes)
    ends = in_parallel(lambda i: _join(cells, labels, work[i], plan, *stripes[i], False), parts)
    for before, (first, _) in enumerate(stripes[1:]):
        _join(cells, labels, work[before], plan, first, first + lag, True)
    count = 0
    for part, end in enumerate(ends):
        count = number_trees(labels, stripes[part][0], end, count)
    in_parallel(lambda i: _paint(cells, labels, work[i], plan, *stripes[i], ends[i]), parts)
    return count


@lru_cache(maxsize=256)
def cut_stripes(cells: int, unit: int, parts: int) -> list[tuple[int, int]]:
    """The first cell and the stop of each thread's stripe, which begins at a multiple of `unit`."""
    cuts = [share(cells // unit, part, parts)[0] * unit for part in range(parts)]
    return list(zip(cuts, [*cuts[1:], cells], strict=True))


@lru_cache(maxsize=256)
def _plan(
    shape: array_checks.Shape, dtype: np.dtype[Any], hops: int, background: float | None
) -> tuple[Plan, np.dtype[Any], int, int]:
    """Return the plan, the type to read cells as, a stripe's unit, and the furthest step back.

    Cells are read as unsigned integers, so that one kernel serves every dtype of a size. A stripe
    begins with a row and with a word.
    """
    depth, height, width = squeezed_3d(shape)
    ndim = 1 + (height > 1) + (depth > 1)
    links = [(0,) * (3 - ndim) + step for step in earlier_steps(ndim, hops)]
    rules = _redundant_unions(links)
    steps = list(dict.fromkeys([*links, *(step for rule in rules for step in rule)]))
    offsets = [(layer * height + row) * width + column for layer, row, column in steps]
    lag, bits = -min(offsets), _bits_of(background, dtype)
    plan = [0] * _FIELDS
    plan[_WIDTH], plan[_AREA] = width, height * width
    plan[_BACKGROUND], plan[_HAS_BACKGROUND] = bits or 0, bits is not None
    if dtype.kind == "f":
        plan[_ALIAS] = -1 << 8 * dtype.itemsize - 1
    elif dtype.itemsize == 1:
        plan[_ALIAS] = 1 if dtype.kind == "b" else 255
    plan[_RING] = (1 << (lag // 64 + WORDS + 2).bit_length()) - 1
    plan[_LINKS], plan[_DIRECTIONS] = len(links), len(steps)
    for offset, (_, row, column) in zip(offsets, steps, strict=True):
        side = (_NOWHERE, _LAST_COLUMN, _FIRST_COLUMN)[column]
        end = (_NOWHERE, _LAST_ROW, _FIRST_ROW)[row if depth > 1 else 0]
        plan += [offset, side, end]
    plan += [_EQUAL + steps.index(step) * WORDS for rule in rules for step in rule]
    plan.append(_NOWHERE)
    return np.array(plan, np.int64), np.dtype(f"u{dtype.itemsize}"), math.lcm(64, width), lag


def _redundant_unions(links: list[Step]) -> list[tuple[Step, Step, Step]]:
    """List rules (k, a, b): a cell that equals those at steps a and b needs no union at step k."""
    rules: list[tuple[Step, Step, Step]] = []
    for step in links:
        if step.count(0) == 2:
            # Three sides of a square make the fourth needless.
            for side in links[: links.index(step)]:
                rules.append((step, side, tuple(map(sum, zip(step, side, strict=True)))))
        else:
            # A diagonal is needless if a cell on the way is equal too.
            parts = set(product(*({0, axis} for axis in step))) - {step, (0, 0, 0)}
            rules += [(step, part, part) for part in sorted(parts)]
    return rules


def _bits_of(value: float | None, dtype: np.dtype[Any]) -> int | None:
    """The bits of the cells that equal a value, or None if no cell can."""
    if value is None:
        return None
    if dtype.kind == "f":
        return int((dtype.type(value) + 0).view(f"i{dtype.itemsize}"))  # -0.0 + 0 is 0.0
    low, high = array_checks.range_of(dtype)
    return array_checks.as_int64(int(value)) if low <= value <= high and value % 1 == 0 else None


@inline
def _mark_block(
    cells: Cells, work: Words, plan: Plan, block: int, floor: int, stop: int, painting: bool
) -> None:
    """Mark the foreground before `stop`, and where it equals its neighbours from `floor` on.

    Painting goes backwards, and looks at left neighbours only.
    """
    width, area, alias = plan[_WIDTH], plan[_AREA], plan[_ALIAS]
    for edge in range(1 if painting else 2 if area == len(cells) else 4):
        period, length = (width, 1) if edge < 2 else (area, width)
        first = (edge & 1) * (period - length) - block % period
        mark_periodic(work, _FIRST_COLUMN + edge * WORDS, first, period, length, stop - block)
    ahead = -BLOCK if painting else BLOCK
    mark_unequal(work, _FOREGROUND, cells, block, stop, plan[_BACKGROUND], alias, ahead)
    if not plan[_HAS_BACKGROUND]:
        mark_periodic(work, _FOREGROUND, 0, BLOCK, BLOCK, stop - block)
    vector.store(work, _NOWHERE, vector.splat(0, np.uint64, WORDS))
    for direction in range(1 if painting else plan[_DIRECTIONS]):
        entry, plane = _FIELDS + 3 * direction, _EQUAL + direction * WORDS
        step, side, end = plan[entry], plan[entry + 1], plan[entry + 2]
        high = min(stop, len(cells) - step)
        mark_equal(work, plane, cells, block, floor - step, high, step, alias)
        edges = vector.load(work, side, WORDS) | vector.load(work, end, WORDS)
        inside = vector.load(work, _FOREGROUND, WORDS) & ~edges
        vector.store(work, plane, vector.load(work, plane, WORDS) & inside)


@inline
def _slot(ring: int, cell: int) -> Any:
    return unsigned(_RECENT + 2 * (cell >> 6 & ring))


@inline
def _run_of(work: Words, ring: int, cell: int) -> Any:
    slot = _slot(ring, cell)
    return work[slot + ONE] + unsigned(popcount(work[slot] << unsigned(~cell & 63)))


@inline
def _list_places(plane: vector.Vector, work: Words, found: Places) -> int:
    """Put the places of a plane's set bits in `found`, and count them."""
    vector.store(work, _CONTACTS, plane)
    count, busy = 0, plane != 0
    while busy:
        word = trailing_zeros(busy)
        busy &= busy - ONE
        bits = work[unsigned(_CONTACTS + word)]
        places = vector.lane_numbers(np.uint16, 32) + 64 * word
        count += vector.compress_store(found, count, places, bits)
        count += vector.compress_store(found, count, places + 32, bits >> unsigned(32))
    return count


@kernel
def _join(
    cells: Cells, parents: Labels, work: Words, plan: Plan, first: int, stop: int, seam: bool
) -> int:
    """Build the forest of the stripe from `first` to `stop`, and return where its runs end.

    With `seam`, join its first cells to the stripe before instead, whose `work` this must be.
    """
    found = work[_FOUND:_RECENT].view(np.uint16)
    ring, next_run, steps = plan[_RING], first, 0
    for block in range(first, stop, BLOCK):
        _mark_block(cells, work, plan, block, 0 if seam else first, stop, False)
        run = next_run
        for word in range(min(WORDS, (stop - block + 63) >> 6)):
            starts = work[unsigned(_FOREGROUND + word)] & ~work[unsigned(_EQUAL + word)]
            slot = _slot(ring, block + 64 * word)
            work[slot], work[slot + ONE] = starts, next_run - 1
            next_run += popcount(starts)
        if not seam:
            for new in range(run, next_run):
                parents[unsigned(new)] = new
        rule = _FIELDS + 3 * plan[_DIRECTIONS]
        for link in range(1, plan[_LINKS]):
            plane, step = _EQUAL + link * WORDS, plan[_FIELDS + 3 * link]
            contacts = vector.load(work, plane, WORDS)
            while plan[rule] == plane:
                one, other = plan[rule + 1], plan[rule + 2]
                contacts &= ~(vector.load(work, one, WORDS) & vector.load(work, other, WORDS))
                rule += 3
            if link == 1 and not seam:
                # Until the unions begin, a run is a root, so its first cell can just copy a parent.
                continuing = vector.load(work, _EQUAL, WORDS)
                for index in range(_list_places(contacts & ~continuing, work, found)):
                    cell = block + signed(found[unsigned(index)])
                    parents[_run_of(work, ring, cell)] = parents[_run_of(work, ring, cell + step)]
                contacts &= continuing
            for index in range(_list_places(contacts, work, found)):
                cell = block + signed(found[unsigned(index)])
                unite(parents, _run_of(work, ring, cell), _run_of(work, ring, cell + step))
        steps = poll_after(steps + BLOCK // 8)
    return next_run


@kernel
def _paint(
    cells: Cells, labels: Labels, work: Words, plan: Plan, first: int, stop: int, run: int
) -> None:
    """Give each cell of a stripe its run's label. `run` is where the stripe's runs end."""
    steps = 0
    for block in range(stop - 1 - (stop - 1 - first) % BLOCK, first - 1, -BLOCK):
        _mark_block(cells, work, plan, block, first, stop, True)
        for word in range(min(WORDS - 1, (stop - 1 - block) >> 6), -1, -1):
            cell = block + 64 * word
            inside = work[unsigned(_FOREGROUND + word)]
            starts = inside & ~work[unsigned(_EQUAL + word)]
            run -= popcount(starts)
            if cell + 64 > stop or (run == 0 and inside):  # vectors would leave the array
                lane = min(64, stop - cell)
                while lane:
                    lane -= 1
                    own = max(0, run - 1 + popcount(starts << unsigned(63 - lane)))
                    is_inside = inside >> unsigned(lane) & ONE
                    labels[unsigned(cell + lane)] = labels[unsigned(own)] * is_inside
            elif not starts:
                alike = vector.splat(labels[unsigned(max(0, run - 1))], np.int32, 64)
                vector.store(labels, cell, vector.select(inside, alike, 0))
            else:
                for lane in range(56, -1, -8):
                    paint_eight(labels, cell, lane, eight_labels(labels, run, starts, lane), inside)
        steps = poll_after(steps + BLOCK // 8)


@inline
def eight_labels(labels: Labels, run: int, starts: Any, lane: int) -> vector.Vector:
    """The labels of 8 of a word's cells from `lane` on, given the first run that starts in it.

    Eight is as many as AVX2 can shuffle at once.
    """
    runs = vector.load(labels, run - 1 + popcount(starts << unsigned(63 - lane)), 8)
    return vector.shuffle(runs, vector.load(_RUNS_ON, 8 * (signed(starts) >> lane & 255), 8))


@inline
def paint_eight(labels: Labels, cell: int, lane: int, eight: vector.Vector, inside: Any) -> None:
    """Write what `eight_labels` gave for the word at `cell`, with 0 for cells not `inside`."""
    vector.store(labels, cell + lane, vector.select(inside >> unsigned(lane), eight, 0))
