"""Labelling by runs: stretches of equal cells along a row, numbered in reading order.

`join_runs` unites the runs that touch, `number_runs` gives each the label of its region, and
`paint_runs` spreads those labels over the cells. Besides the forest, only the run starts of the
latest row or layer are kept.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.grid.regions.bit_planes import (
    ALL,
    CHUNK,
    ONE,
    WORDS,
    Cells,
    Words,
    mark_equal,
    mark_stripes,
    mark_unlike,
)
from clew.grid.regions.union_find import Labels, labels_of, number_runs, paint_eight, unite

Places: TypeAlias = NDArray[np.uint16]
Plan: TypeAlias = NDArray[np.int64]

# A plan begins with these fields. Triples follow: for each direction its offset in cells and the
# planes of the two edges that it must not cross, then for each rule its three planes. The
# rules come in the order of their links, and NOWHERE ends them. SPARE says that the last
# direction pays only where runs are many.
WIDTH, AREA, BACKGROUND, HAS_BACKGROUND, CEILING, RING, LINKS, DIRECTIONS, SPARE, FIELDS = range(10)

# The planes. From EQUAL on there is one for each direction, and the first direction is left.
NOWHERE, FIRST_COLUMN, LAST_COLUMN, FIRST_ROW, LAST_ROW, FOREGROUND, CONTACTS, EQUAL = range(
    0, 8 * WORDS, WORDS
)
#: This far after a link's plane lies that of its contacts which need a union.
PENDING = 20 * WORDS
# After the planes comes a list of places in the chunk, four to a word.
_FOUND = EQUAL + PENDING + 13 * WORDS
#: Last comes a ring of recent words: the bits where runs start, and the run before.
RECENT = _FOUND + (CHUNK + 32) // 4

# From this many runs in a word on, it pays to look for a repeat of the row above.
_CROWD = 8


@inline
def _mark_chunk(
    cells: Cells, work: Words, plan: Plan, chunk: int, floor: int, stop: int, directions: int
) -> None:
    """Mark the foreground before `stop`, and where it equals its neighbours from `floor` on.

    No `directions` means painting, which goes backwards and looks at left neighbours only.
    """
    painting = directions == 0
    width, area, ceiling = plan[WIDTH], plan[AREA], plan[CEILING]
    for edge in range(1 if painting else 2 if area == len(cells) else 4):
        period, length = (width, 1) if edge < 2 else (area, width)
        first = (edge & 1) * (period - length) - chunk % period
        mark_stripes(work, FIRST_COLUMN + edge * WORDS, first, period, length, stop - chunk)
    ahead = -CHUNK if painting else CHUNK
    mark_unlike(work, FOREGROUND, cells, chunk, stop, plan[BACKGROUND], ceiling, ahead)
    if not plan[HAS_BACKGROUND]:
        mark_stripes(work, FOREGROUND, 0, CHUNK, CHUNK, stop - chunk)
    vector.store(work, NOWHERE, vector.splat(0, np.uint64, WORDS))
    for direction in range(max(1, directions)):
        entry, plane = FIELDS + 3 * direction, EQUAL + direction * WORDS
        step, side, end = plan[entry], plan[entry + 1], plan[entry + 2]
        high = min(stop, len(cells) - step)
        mark_equal(work, plane, cells, chunk, floor - step, high, step, ceiling)
        edges = vector.load(work, side, WORDS) | vector.load(work, end, WORDS)
        inside = vector.load(work, FOREGROUND, WORDS) & ~edges
        vector.store(work, plane, vector.load(work, plane, WORDS) & inside)


@inline
def _slot(ring: int, cell: int) -> Any:
    return unsigned(RECENT + 2 * (cell >> 6 & ring))


@inline
def _run_of(work: Words, ring: int, cell: int) -> Any:
    slot = _slot(ring, cell)
    return work[slot + ONE] + unsigned(popcount(work[slot] << unsigned(~cell & 63)))


@inline
def _listed(contacts: vector.Vector, words: Any, work: Words, found: Places) -> int:
    """Put the places of a plane's set bits within `words` in `found`, and count them."""
    vector.store(work, CONTACTS, contacts)
    count, busy = 0, words & (contacts != 0)
    while busy:
        word = trailing_zeros(busy)
        busy &= busy - ONE
        bits = work[unsigned(CONTACTS + word)]
        places = vector.lane_numbers(np.uint16, 32) + 64 * word
        count += vector.compress_store(found, count, places, bits)
        count += vector.compress_store(found, count, places + 32, bits >> unsigned(32))
    return count


@inline
def _adopt_repeats(
    parents: Labels, work: Words, ring: int, chunk: int, step: int, words: Any
) -> Any:
    """Adopt a word at a time where runs start just as they do `step` cells on; return those words.

    In `words`, every run's first cell touches that neighbour, so such runs pair off in order.
    """
    done, shift = unsigned(0), unsigned(step & 63)
    while words:
        word = trailing_zeros(words)
        words &= words - ONE
        cell = chunk + 64 * word
        slot, there = _slot(ring, cell), cell + step
        starts, low, high = work[slot], work[_slot(ring, there)], work[_slot(ring, there + 64)]
        if starts == low >> shift | high << ONE << (shift ^ unsigned(63)):
            run, other = work[slot + ONE] + ONE, _run_of(work, ring, there + trailing_zeros(starts))
            for index in range(popcount(starts)):
                parents[run + unsigned(index)] = parents[other + unsigned(index)]
            done |= ONE << unsigned(word)
    return done


@kernel
def join_runs(
    cells: Cells, parents: Labels, work: Words, plan: Plan,
    first: int, stop: int, seam: bool,
) -> int:  # fmt: skip
    """Build the forest of the stripe from `first` to `stop`, and return where its runs end.

    With `seam`, join its first cells to the stripe before instead, whose `work` this must be.
    """
    found = work[_FOUND:RECENT].view(np.uint16)
    ring, next_run, crowded = plan[RING], first, unsigned(0)
    for chunk in range(first, stop, CHUNK):
        directions = plan[DIRECTIONS]
        if plan[SPARE] and popcount(crowded) < WORDS // 4:  # going by the chunk before
            directions -= 1
            vector.store(work, EQUAL + directions * WORDS, vector.splat(0, np.uint64, WORDS))
        _mark_chunk(cells, work, plan, chunk, 0 if seam else first, stop, directions)
        run, crowded = next_run, unsigned(0)
        for word in range(min(WORDS, (stop - chunk + 63) >> 6)):
            starts = work[unsigned(FOREGROUND + word)] & ~work[unsigned(EQUAL + word)]
            slot = _slot(ring, chunk + 64 * word)
            work[slot], work[slot + ONE] = starts, next_run - 1
            next_run += popcount(starts)
            crowded |= unsigned(popcount(starts) >= _CROWD) << unsigned(word)
        if not seam:
            for new in range(run, next_run):
                parents[unsigned(new)] = new
        # Until the unions begin, each new run is a root and can simply adopt one parent.
        heads = vector.load(work, FOREGROUND, WORDS) & ~vector.load(work, EQUAL, WORDS)
        alone = vector.select(unsigned(0) if seam else ALL, heads, 0)
        rule, pending = FIELDS + 3 * plan[DIRECTIONS], unsigned(0)
        for link in range(1, plan[LINKS]):
            plane = EQUAL + link * WORDS
            contacts = vector.load(work, plane, WORDS)
            while plan[rule] == plane:
                one, other = plan[rule + 1], plan[rule + 2]
                contacts &= ~(vector.load(work, one, WORDS) & vector.load(work, other, WORDS))
                rule += 3
            if (contacts == 0) == ALL:
                continue
            pending |= ONE << unsigned(link)
            step, adopting = plan[FIELDS + 3 * link], contacts & alone
            vector.store(work, plane + PENDING, contacts & ~alone)
            # Where runs are few, a second list for each further link costs more than it saves.
            alone = vector.select(crowded, alone & ~contacts, 0)
            done = _adopt_repeats(parents, work, ring, chunk, step, crowded & (adopting == heads))
            for index in range(_listed(adopting, ~done, work, found)):
                cell = chunk + signed(found[unsigned(index)])
                parents[_run_of(work, ring, cell)] = parents[_run_of(work, ring, cell + step)]
        while pending:
            link = trailing_zeros(pending)
            pending &= pending - ONE
            step = plan[FIELDS + 3 * link]
            contacts = vector.load(work, EQUAL + PENDING + link * WORDS, WORDS)
            for index in range(_listed(contacts, ALL, work, found)):
                cell = chunk + signed(found[unsigned(index)])
                unite(parents, _run_of(work, ring, cell), _run_of(work, ring, cell + step))
    return next_run


@kernel
def paint_runs(
    cells: Cells, labels: Labels, work: Words, plan: Plan, first: int, stop: int, run: int
) -> None:
    """Give each cell of a stripe its run's label. `run` is where the stripe's runs end."""
    for chunk in range(stop - 1 - (stop - 1 - first) % CHUNK, first - 1, -CHUNK):
        _mark_chunk(cells, work, plan, chunk, first, stop, 0)
        for word in range(min(WORDS - 1, (stop - 1 - chunk) >> 6), -1, -1):
            cell = chunk + 64 * word
            inside = work[unsigned(FOREGROUND + word)]
            starts = inside & ~work[unsigned(EQUAL + word)]
            run -= popcount(starts)
            if cell + 64 > stop or (run == 0 and inside):  # vectors would leave the array
                lane = min(64, stop - cell)
                while lane:
                    lane -= 1
                    own = max(0, run - 1 + popcount(starts << unsigned(63 - lane)))
                    lit = inside >> unsigned(lane) & ONE
                    labels[unsigned(cell + lane)] = labels[unsigned(own)] * lit
            elif not starts:
                alike = vector.splat(labels[unsigned(max(0, run - 1))], np.int32, 64)
                vector.store(labels, cell, vector.select(inside, alike, 0))
            else:
                for lane in range(56, -1, -8):
                    paint_eight(labels, cell, lane, labels_of(labels, run, starts, lane), inside)


@kernel
def label_runs(cells: Cells, labels: Labels, work: Words, plan: Plan) -> int:
    """All three steps on one thread, and in one call. Return the number of regions."""
    # Numba would compile each step a second time for a literal argument.
    first, stop, seam = signed(0), len(cells), bool(signed(0))
    end = join_runs(cells, labels, work, plan, first, stop, seam)
    count = number_runs(labels, first, end, first)
    paint_runs(cells, labels, work, plan, first, stop, end)
    return count
