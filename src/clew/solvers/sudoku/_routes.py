"""Send each puzzle to the search that suits it, and gather the answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import LimitReached
from clew._run.budget import Budget
from clew._run.runner import run_job
from clew._run.threads import thread_count
from clew.solvers.sudoku._jobs import Answers, Batch, Descent, answer_lines
from clew.solvers.sudoku._lanes import LINE, MALFORMED, UNFINISHED
from clew.solvers.sudoku._puzzle import Puzzle, checked


@dataclass(frozen=True, repr=False)
class Solved:
    """What `solve_lines` found.

    Attributes:
        lines: a line for each puzzle: its solution, or the puzzle itself if there is none.
        counts: for each puzzle, its number of solutions, up to the limit.
    """

    lines: bytes
    counts: NDArray[np.uint8]

    def __repr__(self) -> str:
        return f"<Solved: {np.count_nonzero(self.counts):,} of {len(self.counts):,} puzzles>"


def joined(puzzles: list[Any]) -> bytes | None:
    """The puzzles as lines, if they are strings of the right length in all."""
    try:
        lines = "\n".join([*puzzles, ""]).encode("ascii")
    except (TypeError, UnicodeEncodeError):
        return None
    return lines if len(lines) == LINE * len(puzzles) else None


def quickly(puzzle: Any, limit: int, threads: int | None) -> tuple[str, int] | None:
    """A solution and the count for an everyday puzzle, at the cost of one kernel call."""
    thread_count(threads, parts=1)
    if lines := joined([puzzle]):
        solution, (found,) = answer_lines(np.frombuffer(lines, np.uint8), limit, 1)
        if 0 < found < MALFORMED:
            return solution[:81].decode(), found
    return None


def solve_one(puzzle: Any, name: str, budget: Budget, threads: int | None) -> Any:
    if quick := quickly(puzzle, 1, threads):
        return quick[0]
    try:
        return _solve_checked([checked(puzzle, name)], budget, threads, None)[0]
    except LimitReached as reached:
        raise LimitReached(str(reached)) from None


def solve_mixed(given: list[Any], budget: Budget, threads: int | None, client: Any) -> list[Any]:
    puzzles = [checked(puzzle, f"puzzles[{index}]") for index, puzzle in enumerate(given)]
    return _solve_checked(puzzles, budget, threads, client)


def _solve_checked(
    puzzles: list[Puzzle], budget: Budget, threads: int | None, client: Any
) -> list[Any]:
    nines = [index for index, puzzle in enumerate(puzzles) if puzzle.side == 9]
    found: dict[int, Any] = {}

    def keep(place: int, digits: bytes) -> None:
        numbers = np.frombuffer(digits, np.uint8) - ord("0")
        found[nines[place]] = puzzles[nines[place]].written(numbers)

    try:
        lines = b"".join(puzzles[index].line() for index in nines)
        solved = solve_lines(lines, 1, budget, threads, client)
        for place in np.flatnonzero(solved.counts).tolist():
            keep(place, solved.lines[place * LINE : place * LINE + 81])
        for index, puzzle in enumerate(puzzles):
            if puzzle.side != 9 and (first := _descend(puzzle, 1, budget, threads)[1]) is not None:
                found[index] = puzzle.written(first)
    except LimitReached as reached:
        for place, solution in (reached.partial or {}).items():
            keep(place, solution.encode())
        raise LimitReached(str(reached), found) from None
    return [found.get(index) for index in range(len(puzzles))]


def _descend(puzzle: Puzzle, limit: int, budget: Budget, threads: int | None) -> Any:
    try:
        return run_job(Descent(limit), [Descent.start(puzzle)], budget, threads=threads)
    except LimitReached as reached:
        raise LimitReached(str(reached)) from None


def solve_lines(
    lines: bytes, limit: int, budget: Budget, threads: int | None, client: Any
) -> Solved:
    answers: list[Answers] = []
    try:
        answers = run_job(Batch(limit), Batch.units(lines), budget, threads=threads, client=client)
        text = b"".join(solutions for _, solutions, _ in answers)
        counts = np.frombuffer(bytearray().join(counts for _, _, counts in answers), np.uint8)
        unfinished = np.flatnonzero(counts == UNFINISHED).tolist()
        if unfinished:
            rows = np.frombuffer(text, np.uint8).reshape(-1, LINE).copy()
            for index in unfinished:
                puzzle = checked(lines[index * LINE : index * LINE + 81])
                found, first = _descend(puzzle, limit, budget, threads)
                counts[index] = min(found, limit)
                if found:
                    rows[index, :81] = first + ord("0")
            text = rows.tobytes()
    except LimitReached as reached:
        raise LimitReached(str(reached), _by_index(answers or reached.partial)) from None
    return Solved(text, counts)


def _by_index(answers: list[Answers]) -> dict[int, str]:
    return {
        first + place: solutions[place * LINE : place * LINE + 81].decode()
        for first, solutions, counts in answers
        for place, found in enumerate(counts)
        if 0 < found < MALFORMED
    }
