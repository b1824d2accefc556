"""The sudoku searches as jobs for the slice runner."""

import math
from abc import abstractmethod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._run.job import Job
from clew.solvers.sudoku import scalar_search, simd_search, single_search
from clew.solvers.sudoku.bands import DEEPEST, STORED_GRID, Text, Words
from clew.solvers.sudoku.simd_propagation import LANES
from clew.solvers.sudoku.simd_search import LINE
from clew.solvers.sudoku.validate import Puzzle, houses

Lines: TypeAlias = tuple[int, Text]  # the index of the first puzzle, and the puzzles
Answers: TypeAlias = tuple[int, bytes, bytes]  # that index, the solutions, and their counts
Outcome: TypeAlias = tuple[int, NDArray[np.uint8] | None]  # solutions, and the first if kept

_UNIT_PUZZLES = 1 << 14
_MIN_SPLIT = 8 * LANES  # lanes stand idle as a unit ends, so tiny units are wasteful


class Batch(Job[Lines, list[Answers]]):
    """Many 9 × 9 puzzles, each counted up to `limit`."""

    def __init__(self, limit: int) -> None:
        self.nothing = []
        self.limit = limit

    @staticmethod
    def units(lines: bytes) -> list[Lines]:
        text = np.frombuffer(lines, np.uint8)
        firsts = range(0, len(text) // LINE, _UNIT_PUZZLES)
        return [(first, text[first * LINE : (first + _UNIT_PUZZLES) * LINE]) for first in firsts]

    def advance(
        self, unit: Lines, before: list[Answers], effort: int
    ) -> tuple[list[Answers], Lines | None]:
        first, text = unit
        out, counts = text.copy(), np.empty(len(text) // LINE, np.uint8)
        done = simd_search.solve_lines(
            text, self.limit, effort, out, counts, simd_search.new_scratch()
        )
        answers = first, out[: done * LINE].tobytes(), counts[:done].tobytes()
        return [answers], (first + done, text[done * LINE :]) if done < len(counts) else None

    def split(self, unit: Lines) -> list[Lines]:
        first, text = unit
        if len(text) < _MIN_SPLIT * LINE:
            return [unit]
        half = len(text) // LINE // 2
        return [(first, text[: half * LINE]), (first + half, text[half * LINE :])]

    def merge(self, earlier: list[Answers], later: list[Answers]) -> list[Answers]:
        return earlier + later

    def describe(self, result: list[Answers], seconds: float) -> str:
        return f"{sum(len(counts) for _, _, counts in result):,} puzzles solved"


class Search(Job[Words, Outcome]):
    """One puzzle's solutions, up to `limit`. A unit is a stack of grids, searched last first."""

    nothing: Outcome = (0, None)

    def __init__(self, limit: int) -> None:
        self.limit = limit

    @staticmethod
    @abstractmethod
    def start(puzzle: Puzzle) -> Words:
        """The unit that is the whole search."""

    def split(self, unit: Words) -> list[Words]:
        return [unit[1:], unit[:1]] if len(unit) > 1 else [unit]

    def merge(self, earlier: Outcome, later: Outcome) -> Outcome:
        return earlier[0] + later[0], later[1] if earlier[1] is None else earlier[1]

    def settles(self, result: Outcome) -> bool:
        return result[0] >= self.limit

    def describe(self, result: Outcome, seconds: float) -> str:
        return f"{result[0]:,} solutions"

    def _rest(self, stack: Words, found: int) -> Words | None:
        return stack.copy() if len(stack) and found < self.limit else None


class ScalarSearch(Search):
    """The search of a grid of any size, which also keeps the first solution."""

    first_effort = 64

    @staticmethod
    def start(puzzle: Puzzle) -> Words:
        given = np.uint32(1) << puzzle.cells >> 1
        return np.where(given, given, np.uint32((1 << puzzle.side) - 1))[None]

    def advance(self, unit: Words, before: Outcome, effort: int) -> tuple[Outcome, Words | None]:
        size, cells = unit.shape
        side = math.isqrt(cells)
        stack = np.empty((size + cells + 1, cells), np.uint32)  # each guess fills a cell
        stack[:size] = unit
        wanted, scratch = self.limit - before[0], np.empty(2 * side, np.uint32)
        found, size = scalar_search.dfs(
            stack, size, effort, wanted, houses(side), math.isqrt(side), scratch
        )
        first = np.bitwise_count(stack[-1] - 1) + 1 if found else None
        return (found, first), self._rest(stack[:size], before[0] + found)


class _BandSearch(Search):
    @staticmethod
    def start(puzzle: Puzzle) -> Words:
        stack = np.zeros(STORED_GRID, np.uint32)
        single_search.first_grid(np.frombuffer(bytearray(puzzle.line()), np.uint8), stack)
        return stack[None]

    @staticmethod
    def _stack(unit: Words, room: int) -> Words:
        stack = np.empty((len(unit) + room, STORED_GRID), np.uint32)
        stack[: len(unit)] = unit
        return stack


class OrderedSearch(_BandSearch):
    """The search of a 9 × 9 grid in the order of a batch's, which keeps the first solution."""

    def advance(self, unit: Words, before: Outcome, effort: int) -> tuple[Outcome, Words | None]:
        stack, text = self._stack(unit, DEEPEST), np.empty(LINE, np.uint8)
        found, size = single_search.dfs(
            stack.ravel(), len(unit), effort, self.limit - before[0], text
        )
        first = text[:81] - ord("0") if found else None
        return (found, first), self._rest(stack[:size], before[0] + found)


class SIMDCount(_BandSearch):
    """The search of a 9 × 9 grid in all lanes at once, in no fixed order."""

    first_effort = 256
    _found = 0  # by all threads, since any solutions count. A lost update only delays the end.

    def advance(self, unit: Words, before: Outcome, effort: int) -> tuple[Outcome, Words | None]:
        if self._found >= self.limit:
            return self.nothing, None
        stack, scratch = self._stack(unit, DEEPEST * LANES), simd_search.new_scratch()
        found, size = simd_search.count_grids(stack.ravel(), len(unit), effort, scratch)
        self._found += found
        return (found, None), self._rest(stack[:size], self._found)
