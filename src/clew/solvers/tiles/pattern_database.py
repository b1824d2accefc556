"""Additive pattern databases (Korf and Felner): lower bounds that sum over groups of tiles.

A group's table gives, for each way to place its tiles, the fewest moves *of those tiles* that
bring them home. A tile is named by its home cell. A placement's index has one digit for each
tile, its cell, in base `cells`.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, signed, trailing_zeros, unsigned
from clew._core.cancellation import checking
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._run.limits import Budget
from clew._run.threads import in_parallel

Table: TypeAlias = NDArray[np.uint8]
Masks: TypeAlias = NDArray[np.uint32]

MAX_GROUPED_CELLS = 31  # sets of cells are 32-bit masks, with a bit to spare
_ODD = 1 << 31
_LANES = 16
_UNREACHED = 255
_SCRATCH_BYTES = 8  # for each entry, while its table is built


@dataclass(frozen=True)
class Partition:
    """A board with no more rows than columns, the blank's home, and the groups of tiles."""

    rows: int
    columns: int
    blank: int
    groups: tuple[tuple[int, ...], ...]

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def starts(self) -> list[int]:
        """Where each table starts in the one array that holds them all, and that array's size."""
        return [0, *accumulate(self.cells ** len(group) for group in self.groups)]


def partition_for(rows: int, columns: int, blank: int, most_entries: int) -> Partition:
    """Group neighbouring tiles, which get in each other's way, as far as `most_entries` allows."""
    cells, size = rows * columns, 1
    while cells <= MAX_GROUPED_CELLS and size < cells and cells ** (size + 1) <= most_entries:
        size += 1
    # Groups stay squat if a tall board's first row, far from the blank, is left until last.
    strip = columns if rows >= 4 else 0
    order = [*sorted(range(strip, cells), key=lambda cell: cell % columns), *range(strip)[::-1]]
    order.remove(blank)
    groups = (tuple(order[first : first + size]) for first in range(0, cells - 1, size))
    return Partition(rows, columns, blank, tuple(groups))


def bytes_to_build(partition: Partition, threads: int) -> int:
    return 2 * partition.starts[-1] + threads * _SCRATCH_BYTES * partition.starts[1]


def build(partition: Partition, threads: int, budget: Budget) -> Table:
    """Compute all the tables, `threads` at a time."""
    starts = partition.starts
    tables = np.full(starts[-1], _UNREACHED, np.uint8)
    if partition.cells > MAX_GROUPED_CELLS:  # one tile a group: Manhattan distances
        places = np.array(np.divmod(np.arange(partition.cells), partition.columns))
        tables[:] = np.abs(places[:, partition.groups] - places[:, None]).sum(axis=0).ravel()
        return tables
    parts = list(zip(partition.groups, np.split(tables, starts[1:-1]), strict=True))
    reachable = sum(np.prod(partition.cells - np.arange(len(group))) for group in partition.groups)
    filled = 0
    for first in range(0, len(parts), threads):
        searches = [_RetrogradeBFS(partition, *part) for part in parts[first : first + threads]]
        while searches := [search for search in searches if not search.finished]:
            budget.check_time()
            budget.show(lambda: "building pattern databases, once", filled / reachable)
            with checking(budget.check_time):
                filled += _step_all(searches)
    return tables


class _RetrogradeBFS:
    """Breadth-first search from a group's home, over placements and the blank's whereabouts.

    The blank moves for free among the other tiles, so each placement has two masks of cells:
    where the blank has been `seen`, and where it is `due` in this layer or the next. A layer is
    swept in order of index, which turns the random accesses of a queue into a few streams.
    """

    def __init__(self, partition: Partition, group: tuple[int, ...], table: Table) -> None:
        self.partition, self.table, self.depth, self.finished = partition, table, 0, False
        self.weights = partition.cells ** np.arange(len(group), dtype=np.int64)
        self.seen, self.due = np.zeros((2, len(table) + _LANES), np.uint32)
        self.due[self.weights @ group] = 1 << partition.blank

    def step(self) -> int:
        """Sweep one layer, and say how many entries that filled in."""
        partition, places = self.partition, np.empty_like(self.weights)
        state = self.table, self.seen, self.due, self.weights, places
        filled, expanded = _expand_layer(*state, partition.rows, partition.columns, self.depth)
        self.depth, self.finished = self.depth + 1, not expanded
        return filled


def _step_all(searches: list[_RetrogradeBFS]) -> int:
    return sum(in_parallel(lambda part: searches[part].step(), len(searches)))


@inline
def _flood_fill(region: int, free: int, columns: int, not_left: int) -> int:
    """Grow `region` through the `free` cells. `not_left` is all but the first column."""
    grown = 0
    while grown != region:
        grown = region
        sideways = region << 1 & not_left | (region & not_left) >> 1
        region |= (sideways | region << columns | region >> columns) & free
    return region


@inline
def _slide(due: Masks, index: int, change: int, possible: int, mark: int) -> None:
    if possible:
        due[unsigned(index + change)] |= mark


@kernel
def _expand_layer(
    table: Table,
    seen: Masks,
    due: Masks,
    weights: NDArray[np.int64],
    places: NDArray[np.int64],
    rows: int,
    columns: int,
    depth: int,
) -> tuple[int, int]:
    """Expand the layer at `depth`. Return the entries filled in, and the regions expanded.

    A move changes the colour of one tile's square, so a placement is never due in two adjacent
    layers, and one bit of `due` tells them apart.
    """
    cells, this_layer = rows * columns, _ODD * (depth & 1)
    board = (1 << cells) - 1
    not_left = board - board // ((1 << columns) - 1)
    filled = expanded = steps = 0
    for first in range(0, len(table), _LANES):
        block = vector.load(due, first, _LANES)
        waiting = signed(block != 0) & signed(block & _ODD == this_layer)
        steps = poll_after(steps + 1 + 8 * popcount(waiting))
        while waiting:
            index = first + trailing_zeros(waiting)
            waiting &= waiting - 1
            region = signed(due[unsigned(index)]) & board & ~signed(seen[unsigned(index)])
            due[unsigned(index)] = 0
            if not region:
                continue
            digits, occupied = np.uint32(index), 0
            for tile in range(len(places)):
                places[tile] = digits % np.uint32(cells)
                digits = np.uint32(digits // np.uint32(cells))
                occupied |= 1 << places[tile]
            region = _flood_fill(region, board ^ occupied, columns, not_left)
            filled, expanded = filled + (seen[unsigned(index)] == 0), expanded + 1
            seen[unsigned(index)] |= region
            table[unsigned(index)] = min(table[unsigned(index)], depth)
            down, up = region >> columns, region << columns  # whence a tile can slide that way
            right, left = (region & not_left) >> 1, region << 1 & not_left
            for tile in range(len(places)):
                cell, weight = 1 << places[tile], weights[tile]
                mark = cell | this_layer ^ _ODD
                _slide(due, index, columns * weight, cell & down, mark)
                _slide(due, index, -columns * weight, cell & up, mark)
                _slide(due, index, weight, cell & right, mark)
                _slide(due, index, -weight, cell & left, mark)
    return filled, expanded
