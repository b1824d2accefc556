"""Sudoku: solve one puzzle or millions, and count solutions.

A puzzle is a string, row by row, with `.` or `0` for a blank; or a square array of numbers with
0 for a blank. Its side is 9, or 4, 16 or 25. A solution takes the form of its puzzle.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clew._core.checks import whole_number
from clew._core.errors import InputError, LimitReached
from clew._run.budget import Budget
from clew._run.runner import run_job
from clew.solvers.sudoku import _routes
from clew.solvers.sudoku._jobs import Count, Descent
from clew.solvers.sudoku._lanes import LINE, MALFORMED
from clew.solvers.sudoku._puzzle import checked
from clew.solvers.sudoku._routes import Solved

__all__ = ["Solved", "count", "solve", "solve_lines", "solve_many"]

_NO_LIMIT = 2**63 - 1


def solve(
    puzzle: str | ArrayLike,
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
) -> Any:
    """Return a solution, or None if there is none. Of several, it is always the same one.

    >>> solve("1.3. ..1. .1.3 4..1")
    '1234341221434321'

    Raises:
        InputError: the puzzle is malformed, or two givens clash.
    """
    with Budget(time_limit, progress=progress) as budget:
        return _routes.solve_one(puzzle, "puzzle", budget, threads)


def count(
    puzzle: str | ArrayLike,
    limit: int | None = 2,
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
) -> int:
    """Count solutions, stopping at `limit` unless it is None. So 1 means that it is unique.

    >>> count("." * 81), count("." * 16, limit=None)
    (2, 288)

    Raises:
        LimitReached: time ran out; its `partial` is the count so far.
    """
    most = _NO_LIMIT if limit is None else min(whole_number("limit", limit), _NO_LIMIT)
    with Budget(time_limit, progress=progress) as budget:
        if 0 < most < MALFORMED and (quick := _routes.quickly(puzzle, most, threads)):
            return quick[1]
        grid = checked(puzzle)
        job = Count(most) if grid.side == 9 else Descent(most)
        try:
            return min(most, run_job(job, [job.start(grid)], budget, threads=threads)[0])
        except LimitReached as reached:
            raise LimitReached(str(reached), min(most, reached.partial[0])) from None


def solve_many(
    puzzles: Iterable[str | ArrayLike],
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    client: Any = None,
) -> list[Any]:
    """Return what `solve` would for each puzzle, many times faster for 9 × 9 ones.

    >>> solve_many(["1.3...1..1.34..1", "12....3...4....."])
    ['1234341221434321', None]

    Raises:
        InputError: it names the first puzzle that is malformed or has clashing givens.
        LimitReached: its `partial` maps the index of each puzzle solved so far to its solution.
    """
    if isinstance(puzzles, str | bytes) or not isinstance(puzzles, Iterable):
        raise InputError("puzzles must be a list of puzzles; for a single one, call solve")
    given: list[Any] = puzzles if isinstance(puzzles, list) else list(puzzles)
    with Budget(time_limit, progress=progress) as budget:
        lines = _routes.joined(given)
        if lines is None:
            return _routes.solve_mixed(given, budget, threads, client)
        solved = _routes.solve_lines(lines, 1, budget, threads, client)
        if (solved.counts == MALFORMED).any():
            return _routes.solve_mixed(given, budget, threads, client)
        solutions: list[Any] = solved.lines.decode().split("\n")
        solutions.pop()
        for index in np.flatnonzero(solved.counts == 0).tolist():
            checked(given[index], f"puzzles[{index}]")
            solutions[index] = None
        return solutions


def solve_lines(
    lines: bytes,
    limit: int = 1,
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    client: Any = None,
) -> Solved:
    r"""Solve 9 × 9 puzzles held as lines of 81 characters and `\n`, with no object for each.

    Solutions are counted up to `limit`, at most 100. A puzzle whose givens clash has none.

    >>> solve_lines(b"." * 81 + b"\n" + b"55" + b"." * 79 + b"\n", limit=2).counts.tolist()
    [2, 0]

    Raises:
        LimitReached: its `partial` is as for `solve_many`.
    """
    limit = whole_number("limit", limit, 1, 100)
    if not isinstance(lines, bytes) or len(lines) % LINE:
        raise InputError("lines must be bytes, with 81 characters and \\n for each puzzle")
    with Budget(time_limit, progress=progress) as budget:
        solved = _routes.solve_lines(lines, limit, budget, threads, client)
    for index in np.flatnonzero(solved.counts == MALFORMED)[:1].tolist():
        raise InputError(f"line {index + 1} of lines is not 81 digits or dots and \\n")
    return solved
