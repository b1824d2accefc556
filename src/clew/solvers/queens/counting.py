"""Counting placements: complete each ring of edge queens, sixteen partial boards at a time."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed
from clew._core.checks import whole_number
from clew._core.errors import LimitReached
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.job import Job
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew.solvers.queens.rings import rings

Boards: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.int64]
# Rings `first` to `stop`; and, if the first is begun, the boards that wait at each level.
Unit: TypeAlias = tuple[int, int, tuple[Numbers, Boards] | None]
Outcome: TypeAlias = tuple[int, int]  # placements, and rings finished

_LARGEST = 32  # a row is a 32-bit mask
_LANES = 16
_BATCH = 128  # boards advanced in one go

# A level is a row that the ring leaves empty. It keeps its partial boards in four lists: the
# squares of the row still to try, and those attacked along columns and each kind of diagonal.
_LIST = 2 * _BATCH + _LANES
_UNTRIED, _COLUMNS, _FALLING, _RISING = (index * _LIST for index in range(4))
_LEVEL = 4 * _LIST


def count(
    n: int,
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> int:
    """Count the ways to place `n` queens, up to 32, so that none attacks another.

    >>> count(8)
    92

    Raises:
        LimitReached: time ran out; its `partial` is the count so far.
    """
    n = whole_number("n", n, 0, _LARGEST)
    with Budget(time_limit, progress=progress) as budget:
        job = _Count(max(n, 1))  # no queens, like one, can be placed in one way
        units: list[Unit] = [(0, len(rings(job.n)), None)]
        try:
            outcome = run_job(
                job, units, budget, threads=threads, client=client, checkpoint=checkpoint
            )
        except LimitReached as reached:
            raise LimitReached(str(reached), reached.partial[0]) from None
    return outcome[0]


class _Count(Job[Unit, Outcome]):
    nothing = (0, 0)
    first_effort = 1 << 20

    def __init__(self, n: int) -> None:
        self.n = n

    def advance(self, unit: Unit, before: Outcome, effort: int) -> tuple[Outcome, Unit | None]:
        first, stop, begun = unit
        sizes, boards = np.zeros(self.n + 1, np.int64), np.zeros((self.n, 4, _LIST), np.uint32)
        if begun is not None:
            sizes[:], boards[:] = begun
        plan = np.empty((2, self.n), np.int64)
        found, done = _count_rings(rings(self.n)[first:stop], effort, sizes, boards, *plan)
        rest = (first + done, stop, (sizes, boards) if sizes.any() else None)
        return (found, done), rest if first + done < stop else None

    def split(self, unit: Unit) -> list[Unit]:
        first, stop, begun = unit
        middle = (first + stop) // 2
        return [(first, middle, begun), (middle, stop, None)] if middle > first else [unit]

    def merge(self, earlier: Outcome, later: Outcome) -> Outcome:
        return earlier[0] + later[0], earlier[1] + later[1]

    def describe(self, result: Outcome, seconds: float) -> str:
        return f"{result[0]:,} placements, about {result[1] / len(rings(self.n)):.1%} done"

    def identity(self) -> object:
        return ("queens", self.n, _LIST)


@inline
def _empty_rows(ring: Numbers, rows: Numbers, allowed: Numbers) -> int:
    """List the rows that a ring leaves empty, and their unattacked squares. Say how many."""
    n, levels = len(rows), 0
    queens = ((0, ring[0]), (n - 1, ring[1]), (ring[2], 0), (ring[3], n - 1))
    for row in range(1, n - 1):
        if row != ring[2] and row != ring[3]:
            squares = (1 << n) - 1
            for queen_row, column in queens:
                queen, distance = 1 << column, abs(row - queen_row)
                squares &= ~(queen | queen << distance | queen >> distance)
            rows[levels], allowed[levels] = row, squares
            levels += 1
    return levels


@inline
def _expand(boards: Boards, sizes: Numbers, level: int, gap: int, allowed: int) -> int:
    """Try one more square on a level's last boards, `gap` rows above the next. Say how many."""
    here, below = level * _LEVEL, (level + 1) * _LEVEL
    start, stop = here + max(sizes[level] - _BATCH, 0), here + sizes[level]
    kept, added = start, below + sizes[level + 1]
    for at in range(start, stop, _LANES):
        real = (1 << min(stop - at, _LANES)) - 1
        untried = vector.load(boards, at + _UNTRIED, _LANES)
        columns = vector.load(boards, at + _COLUMNS, _LANES)
        falling = vector.load(boards, at + _FALLING, _LANES)
        rising = vector.load(boards, at + _RISING, _LANES)
        queen = untried & -untried

        more = signed(untried != queen) & real
        vector.compress_store(boards, kept + _UNTRIED, untried ^ queen, more)
        vector.compress_store(boards, kept + _COLUMNS, columns, more)
        vector.compress_store(boards, kept + _FALLING, falling, more)
        kept += vector.compress_store(boards, kept + _RISING, rising, more)

        columns |= queen
        falling, rising = (falling | queen) << gap, (rising | queen) >> gap
        free = allowed & ~(columns | falling | rising)
        alive = signed(free != 0) & real
        vector.compress_store(boards, added + _UNTRIED, free, alive)
        vector.compress_store(boards, added + _COLUMNS, columns, alive)
        vector.compress_store(boards, added + _FALLING, falling, alive)
        added += vector.compress_store(boards, added + _RISING, rising, alive)
    sizes[level], sizes[level + 1] = kept - here, added - below
    return int(stop - start)


@kernel
def _count_rings(
    edges: Numbers, effort: int, sizes: Numbers, boards: Boards, rows: Numbers, allowed: Numbers
) -> tuple[int, int]:
    """Try about `effort` squares. Return the placements found, and the rings finished."""
    found = 0
    for done in range(len(edges)):
        levels, weight = _empty_rows(edges[done], rows, allowed), edges[done, 4]
        if levels == 0:
            found += weight
            continue
        top = 0  # the first level that has boards
        while top < levels and sizes[top] == 0:
            top += 1
        if top == levels:
            top, sizes[0] = 0, allowed[0] != 0
            boards[0, 0, 0] = allowed[0]
            boards[0, 1, 0] = boards[0, 2, 0] = boards[0, 3, 0] = 0
        # Work on the deepest level with a batch of boards, so that vectors are full.
        level = top
        while top < levels:
            if level == levels - 1:  # one column is left, so a board that got here is complete
                found += weight * sizes[level]
                sizes[level] = 0
            if sizes[level + 1] >= _BATCH:
                level += 1
            elif sizes[level] < _BATCH and level > top:
                level -= 1
            elif sizes[level] == 0:
                top = level = level + 1
            elif effort <= 0:
                return found, done
            else:
                gap = rows[level + 1] - rows[level]
                effort -= _expand(boards, sizes, level, gap, allowed[level + 1])
    return found, len(edges)
