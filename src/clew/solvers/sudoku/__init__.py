"""Sudoku: solve one puzzle or millions, and count solutions.

A puzzle is a string, row by row, with `.` or `0` for a blank; or a square array of numbers with
0 for a blank. Its side is 9, or 4, 16 or 25. A solution takes the form of its puzzle.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clew._core.checks import whole_number
from clew._core.errors import InputError
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.solvers.sudoku import batch, select
from clew.solvers.sudoku.batch import Solved
from clew.solvers.sudoku.simd_search import LINE, MALFORMED
from clew.solvers.sudoku.validate import parse

__all__ = ["Solved", "count", "parse", "solve", "solve_lines", "solve_many"]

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
    _check_options(threads, time_limit)
    if (quick := select.solve_if_quick(puzzle, 1)) and quick[0]:
        return quick[1]
    with Budget(time_limit, progress=progress) as budget:
        return select.solution_of(parse(puzzle), budget, threads)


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
    _check_options(threads, time_limit)
    if most == 0:
        parse(puzzle)
        return 0
    if (quick := select.solve_if_quick(puzzle, most)) and quick[0]:
        return quick[0]
    with Budget(time_limit, progress=progress) as budget:
        return select.count_of(parse(puzzle), most, budget, threads)


def _check_options(threads: int | None, time_limit: float | None) -> None:
    """Refuse bad options even for a puzzle that is settled too soon to need them."""
    if threads is not None or time_limit is not None:
        thread_count(threads, parts=1)
        Budget(time_limit)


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
    with Budget(time_limit, progress=progress) as budget:
        return batch.solve_all(puzzles, budget, threads, client)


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
        solved = batch.solve_lines(lines, limit, budget, threads, client)
    for index in np.flatnonzero(solved.counts == MALFORMED)[:1].tolist():
        raise InputError(f"line {index + 1} of lines is not 81 digits or dots and \\n")
    return solved
