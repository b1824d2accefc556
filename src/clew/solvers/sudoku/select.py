"""Send one puzzle to the search that suits it."""

from typing import Any

import numpy as np

from clew._core.errors import LimitReached
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew.solvers.sudoku import single_search
from clew.solvers.sudoku.bands import DEEPEST, STORED_GRID, Text, Words
from clew.solvers.sudoku.jobs import OrderedSearch, Outcome, ScalarSearch, Search, SIMDCount
from clew.solvers.sudoku.validate import Puzzle

_QUICK_STEPS = 1 << 10  # a fraction of a millisecond, so no limit needs checking meanwhile

# Making these takes as long as solving, so each is used again, by one call at a time.
_workspaces: list[tuple[bytearray, Text, Words]] = []


def solve_if_quick(cells: Any, limit: int) -> tuple[int, str] | None:
    """The count and first solution of 81 characters, if they are valid and soon settled."""
    if not (isinstance(cells, str) and len(cells) == 81 and cells.isascii()):
        return None
    try:
        workspace = line, text, stack = _workspaces.pop()
    except IndexError:
        line, stack = bytearray(81), np.empty(DEEPEST * STORED_GRID, np.uint32)
        workspace = line, text, stack = line, np.frombuffer(line, np.uint8), stack
    line[:] = cells.encode()
    answer = None
    if single_search.first_grid(text, stack):
        found, left = single_search.dfs(stack, 1, _QUICK_STEPS, limit, text)
        if found == limit or not left:
            answer = found, line.decode()
    _workspaces.append(workspace)
    return answer


def solution_of(puzzle: Puzzle, budget: Budget, threads: int | None) -> Any:
    """The first solution in the puzzle's own form, or None."""
    if puzzle.side == 9 and (quick := solve_if_quick(puzzle.line()[:81].decode(), 1)):
        return puzzle.from_digits(quick[1].encode()) if quick[0] else None
    try:
        _, first = search(
            OrderedSearch(1) if puzzle.side == 9 else ScalarSearch(1), puzzle, budget, threads
        )
    except LimitReached as reached:
        raise LimitReached(str(reached)) from None
    return None if first is None else puzzle.written(first)


def count_of(puzzle: Puzzle, limit: int, budget: Budget, threads: int | None) -> int:
    if puzzle.side == 9 and (quick := solve_if_quick(puzzle.line()[:81].decode(), limit)):
        return quick[0]
    try:
        found, _ = search(
            (SIMDCount if puzzle.side == 9 else ScalarSearch)(limit), puzzle, budget, threads
        )
    except LimitReached as reached:
        raise LimitReached(str(reached), min(limit, reached.partial[0])) from None
    return min(limit, found)


def search(job: Search, puzzle: Puzzle, budget: Budget, threads: int | None) -> Outcome:
    return run_job(job, [job.start(puzzle)], budget, threads=threads)
