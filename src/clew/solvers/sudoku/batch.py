"""Many puzzles at once: those of 9 × 9 go through the lanes together, as lines of text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import LimitReached
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew.solvers.sudoku.jobs import Answers, Batch, OrderedSearch
from clew.solvers.sudoku.select import search, solution_of
from clew.solvers.sudoku.simd_search import LINE, MALFORMED, UNFINISHED
from clew.solvers.sudoku.validate import are_numbers, clashes, parse

_CHECKED_TOGETHER = 1 << 10
_CONVERTED_TOGETHER = 1 << 13  # the time limit and Ctrl-C are heard between these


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


class SolvedSoFar(Mapping[int, Any]):
    """The `partial` of a batch: solutions by index, made on demand since there may be millions."""

    def __init__(self, answers: list[Answers], is_text: bool = True) -> None:
        self.answers, self._is_text = answers, is_text

    @cached_property
    def _solutions(self) -> dict[int, Any]:
        solutions: dict[int, Any] = {}
        for first, lines, counts in self.answers:
            found = np.frombuffer(counts, np.uint8)
            places = np.flatnonzero((found > 0) & (found < MALFORMED))
            solved = _solutions_in(_rows(lines)[places].tobytes(), self._is_text)
            solutions.update(zip((first + places).tolist(), solved, strict=True))
        return solutions

    def __getitem__(self, index: int) -> Any:
        return self._solutions[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self._solutions)

    def __len__(self) -> int:
        return len(self._solutions)

    def __repr__(self) -> str:
        return repr(self._solutions)


def solve_all(
    puzzles: Iterable[Any], budget: Budget, threads: int | None, client: Any
) -> list[Any]:
    """Solve puzzles in bulk if all are 9 × 9 and of one form, and else check each by itself."""
    given: list[Any] = []
    blocks, source = [], iter(puzzles)
    while block := list(islice(source, _CONVERTED_TOGETHER)):
        if given:
            budget.check_time({})
        given += block
        blocks.append((_lines_of_strings if isinstance(given[0], str) else _lines_of_arrays)(block))
    if not given or None in blocks:
        return _solve_mixed(given, budget, threads, client)
    is_text, lines = isinstance(given[0], str), b"".join(filter(None, blocks))
    try:
        solved = solve_lines(lines, 1, budget, threads, client)
    except LimitReached as reached:
        raise LimitReached(str(reached), SolvedSoFar(reached.partial.answers, is_text)) from None
    if (solved.counts == MALFORMED).any():
        return _solve_mixed(given, budget, threads, client)
    solutions, step = [], _CONVERTED_TOGETHER * LINE
    for first in range(0, len(lines), step):
        solutions += _solutions_in(solved.lines[first : first + step], is_text)
    unsolved = np.flatnonzero(solved.counts == 0)
    for first in range(0, len(unsolved), _CHECKED_TOGETHER):
        some = unsolved[first : first + _CHECKED_TOGETHER]
        cells = np.maximum(_rows(lines)[some, :81].T, ord("0"), order="C") - ord("0")
        for index in some[clashes(cells).any(axis=0)].tolist():
            parse(given[index], f"puzzles[{index}]")  # raises
    for index in unsolved.tolist():
        solutions[index] = None
    return solutions


def _rows(lines: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(lines, np.uint8).reshape(-1, LINE)


def _solutions_in(lines: bytes, is_text: bool) -> list[Any]:
    if is_text:
        return lines.decode().split()
    return list((_rows(lines)[:, :81] - ord("0")).astype(np.int64).reshape(-1, 9, 9))


def _lines_of_strings(given: list[Any]) -> bytes | None:
    try:
        lines = "\n".join([*given, ""]).encode("ascii")
    except (TypeError, UnicodeEncodeError):
        return None
    if len(lines) != LINE * len(given):
        lines = "\n".join([*("".join(text.split()) for text in given), ""]).encode()
    return lines if len(lines) == LINE * len(given) else None


def _lines_of_arrays(given: list[Any]) -> bytes | None:
    try:
        cells = np.asarray(given)
    except ValueError:
        return None
    if any(np.any(puzzle.mask) for puzzle in given if hasattr(puzzle, "mask")):
        return None
    is_numeric = cells.dtype.kind in "iuf" and cells.shape[1:] in ((9, 9), (81,))
    if not (is_numeric and are_numbers(cells, 9).all()):
        return None
    rows = np.full((len(cells), LINE), ord("\n"), np.uint8)
    rows[:, :81] = cells.reshape(-1, 81).astype(np.uint8) + ord("0")
    return rows.tobytes()


def _solve_mixed(given: list[Any], budget: Budget, threads: int | None, client: Any) -> list[Any]:
    puzzles = []
    for index, each in enumerate(given):
        puzzles.append(parse(each, f"puzzles[{index}]"))
        if len(puzzles) % _CHECKED_TOGETHER == 0:
            budget.check_time({})
    nines = [index for index, puzzle in enumerate(puzzles) if puzzle.side == 9]
    found: dict[int, Any] = {}

    def keep(place: int, digits: bytes) -> None:
        found[nines[place]] = puzzles[nines[place]].from_digits(digits)

    try:
        lines = b"".join(puzzles[index].line() for index in nines)
        solved = solve_lines(lines, 1, budget, threads, client)
        for place in np.flatnonzero(solved.counts).tolist():
            keep(place, solved.lines[place * LINE : place * LINE + 81])
        for index, puzzle in enumerate(puzzles):
            if puzzle.side != 9 and (first := solution_of(puzzle, budget, threads)) is not None:
                found[index] = first
    except LimitReached as reached:
        for place, solution in (reached.partial or {}).items():
            keep(place, solution.encode())
        raise LimitReached(str(reached), found) from None
    return [found.get(index) for index in range(len(puzzles))]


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
            rows = _rows(text).copy()
            for index in unfinished:
                puzzle = parse(lines[index * LINE : index * LINE + 81])
                found, first = search(OrderedSearch(limit), puzzle, budget, threads)
                counts[index] = min(found, limit)
                if first is not None:
                    rows[index, :81] = first + ord("0")
            text = rows.tobytes()
    except LimitReached as reached:
        raise LimitReached(str(reached), SolvedSoFar(answers or reached.partial)) from None
    return Solved(text, counts)
