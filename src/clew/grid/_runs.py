"""Labelling by runs: stretches of equal cells along a row, numbered in reading order.

`join_runs` unites the runs that touch, `number_runs` gives each the label of its region, and
`paint_runs` spreads those labels over the cells. The union-find forest lives in the label array
itself: a stripe of cells keeps its runs from its own first index on, and is painted backwards,
so an entry is overwritten only after its last use. Nothing else grows with the grid.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew.grid._planes import CHUNK, ONE, WORDS, Cells, Words, mark_equal, mark_stripes

Labels: TypeAlias = NDArray[np.int32]
Plan: TypeAlias = NDArray[np.int64]

# A plan begins with these fields. Triples follow: for each direction its offset in cells and the
# planes of the two edges that it must not cross, then for each rule its three planes.
WIDTH, AREA, BACKGROUND, HAS_BACKGROUND, CEILING, RING, LINKS, DIRECTIONS, RULES, FIELDS = range(10)

# The planes. From EQUAL on there is one for each direction, and the first direction is left.
NOWHERE, FIRST_COLUMN, LAST_COLUMN, FIRST_ROW, LAST_ROW, FOREGROUND, CONTACTS, EQUAL = range(
    0, 8 * WORDS, WORDS
)
#: After the planes comes a ring of recent words: the bits where runs start, and the run before.
RECENT = EQUAL + 20 * WORDS

# For 8 cells with these run starts, the run that each cell is in.
_RUN_OF_LANE = (np.cumsum(np.arange(256)[:, None] >> np.arange(8) & 1, axis=1) - 1).astype(
    np.uint32
)


@kernel
def _mark_chunk(
    cells: Cells, work: Words, plan: Plan, chunk: int, floor: int, stop: int, directions: int
) -> None:
    """Mark the foreground before `stop`, and where it equals its neighbours from `floor` on."""
    width, area = plan[WIDTH], plan[AREA]
    column = chunk % width
    vector.store(work, NOWHERE, vector.splat(0, np.uint64, WORDS))
    for edge in range(1 if directions == 1 else 2 if area == len(cells) else 4):
        period, length = (width, 1) if edge < 2 else (area, width)
        first = (edge & 1) * (period - length) - (column if edge < 2 else chunk % area)
        mark_stripes(work, FIRST_COLUMN + edge * WORDS, first, period, length)
    for direction in range(-1, directions):
        entry = FIELDS + 3 * direction
        step = plan[entry] if direction >= 0 else 0
        plane = EQUAL + direction * WORDS
        high = min(stop, len(cells) - step)
        mark_equal(
            work, plane, cells, chunk, floor - step, high, step, plan[BACKGROUND], plan[CEILING]
        )
        equal = vector.load(work, plane, WORDS)
        if direction < 0:
            mark_stripes(work, FOREGROUND, 0, CHUNK, stop - chunk)
            background = equal & -plan[HAS_BACKGROUND]
            vector.store(work, FOREGROUND, vector.load(work, FOREGROUND, WORDS) & ~background)
        else:
            edges = vector.load(work, plan[entry + 1], WORDS) | vector.load(
                work, plan[entry + 2], WORDS
            )
            vector.store(work, plane, equal & ~edges & vector.load(work, FOREGROUND, WORDS))


@inline
def _run_of(work: Words, ring: int, cell: int) -> Any:
    slot = unsigned(RECENT + 2 * (cell >> 6 & ring))
    return work[slot + ONE] + unsigned(popcount(work[slot] << unsigned(~cell & 63)))


@inline
def _unite(parents: Labels, one: Any, other: Any) -> None:
    """Join two trees under the earlier root. The usual case, shallow trees, takes no branch."""
    a = unsigned(parents[unsigned(parents[one])])
    b = unsigned(parents[unsigned(parents[other])])
    while (unsigned(parents[a]) ^ a) | (unsigned(parents[b]) ^ b):
        parents[a] = above_a = parents[unsigned(parents[a])]
        parents[b] = above_b = parents[unsigned(parents[b])]
        a, b = unsigned(above_a), unsigned(above_b)
    root = select(a < b, a, b)
    parents[a ^ b ^ root] = root
    parents[one] = root


@inline
def _list_contacts(work: Words, found: NDArray[np.uint16]) -> int:
    count = 0
    busy = vector.load(work, CONTACTS, WORDS) != 0
    while busy:
        word = trailing_zeros(busy)
        busy &= busy - ONE
        bits = work[unsigned(CONTACTS + word)]
        places = vector.lane_numbers(np.uint16, 32) + 64 * word
        count += vector.compress_store(found, count, places, bits)
        count += vector.compress_store(found, count, places + 32, bits >> unsigned(32))
    return count


@kernel
def join_runs(
    cells: Cells, parents: Labels, work: Words, found: NDArray[np.uint16], plan: Plan,
    first: int, stop: int, seam: bool,
) -> int:  # fmt: skip
    """Build the forest of the stripe from `first` to `stop`, and return where its runs end.

    With `seam`, join its first cells to the stripe before instead, whose `work` this must be.
    """
    ring, next_run = plan[RING], first
    rule_entries = FIELDS + 3 * plan[DIRECTIONS]
    for chunk in range(first, stop, CHUNK):
        _mark_chunk(cells, work, plan, chunk, 0 if seam else first, stop, plan[DIRECTIONS])
        run = next_run
        for word in range(min(WORDS, (stop - chunk + 63) >> 6)):
            starts = work[unsigned(FOREGROUND + word)] & ~work[unsigned(EQUAL + word)]
            slot = unsigned(RECENT + 2 * ((chunk >> 6) + word & ring))
            work[slot], work[slot + ONE] = starts, next_run - 1
            next_run += popcount(starts)
        if not seam:
            for new in range(run, next_run):
                parents[unsigned(new)] = new
        rule = rule_entries
        for link in range(1, plan[LINKS]):
            plane = EQUAL + link * WORDS
            contacts = vector.load(work, plane, WORDS)
            while plan[rule] == plane:
                one, other = plan[rule + 1], plan[rule + 2]
                contacts &= ~(vector.load(work, one, WORDS) & vector.load(work, other, WORDS))
                rule += 3
            vector.store(work, CONTACTS, contacts)
            step = plan[FIELDS + 3 * link]
            for index in range(_list_contacts(work, found)):
                cell = chunk + signed(found[unsigned(index)])
                _unite(parents, _run_of(work, ring, cell), _run_of(work, ring, cell + step))
    return next_run


@kernel
def number_runs(parents: Labels, first: int, stop: int, count: int) -> int:
    """Replace each run's parent by its label, going on from `count` labels; return the last."""
    for run in range(first, stop):
        parent = parents[unsigned(run)]
        count += parent == run
        parents[unsigned(run)] = select(parent == run, count, signed(parents[unsigned(parent)]))
    return count


@kernel
def paint_runs(
    cells: Cells, labels: Labels, work: Words, plan: Plan, first: int, stop: int, run: int
) -> None:
    """Give each cell of a stripe its run's label. `run` is where the stripe's runs end."""
    for chunk in range(stop - 1 - (stop - 1 - first) % CHUNK, first - 1, -CHUNK):
        _mark_chunk(cells, work, plan, chunk, first, stop, 1)
        for word in range(min(WORDS - 1, (stop - 1 - chunk) >> 6), -1, -1):
            cell = chunk + 64 * word
            inside, continued = work[unsigned(FOREGROUND + word)], work[unsigned(EQUAL + word)]
            starts = inside & ~continued
            run -= popcount(starts)
            if cell + 64 > stop:
                for lane in range(stop - 1 - cell, -1, -1):
                    own = run - 1 + popcount(starts << unsigned(63 - lane))
                    lit = inside >> unsigned(lane) & ONE
                    labels[unsigned(cell + lane)] = labels[unsigned(own)] if lit else 0
                continue
            for lane in range(56, -1, -8):
                heads = starts >> unsigned(lane) & unsigned(255) | ONE & inside >> unsigned(lane)
                before = popcount(starts & (ONE << unsigned(lane)) - ONE)
                own = run + before - signed(continued >> unsigned(lane) & ONE)
                order = vector.load(_RUN_OF_LANE, 8 * signed(heads), 8)
                painted = vector.shuffle(vector.load(labels, own, 8), order)
                vector.store(
                    labels, cell + lane, vector.select(inside >> unsigned(lane), painted, 0)
                )
