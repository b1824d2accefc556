"""Formats of puzzle positions: an arrangement of tiles, and a sudoku."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from clew import solvers
from clew._core.messages import shown
from clew.judge.inputs.base import InputFormat, line, spans
from clew.judge.random_source import RandomSource
from clew.judge.tokens import Tokens


class Arrangement(InputFormat[list[str]]):
    """Each of `symbols` once, in any order. The order given is the plainest."""

    def __init__(self, symbols: str) -> None:
        self.symbols = symbols

    def read(self, tokens: Tokens) -> list[str]:
        case: list[str] = []
        for place in range(1, len(self.symbols) + 1):
            tile = tokens.word(f"tile {place} of {len(self.symbols)}").lower()
            if tile not in list(self.symbols):
                allowed = " ".join(self.symbols)
                tokens.fail(f"tile {place} must be one of {allowed}, not {shown(tile)}")
            if tile in case:
                tokens.fail(f"tiles {case.index(tile) + 1} and {place} are both {tile}")
            case.append(tile)
        return case

    def write(self, case: list[str]) -> str:
        return line(case)

    def random(self, source: RandomSource) -> list[str]:
        tiles = np.array(list(self.symbols))
        moved = source.rng.choice(len(tiles), source.count(1, len(tiles)), replace=False)
        tiles[np.sort(moved)] = tiles[moved]
        return list(map(str, tiles))

    def simpler(self, case: list[str]) -> Iterator[list[str]]:
        yield list(self.symbols)
        for size in 3, 2:  # sorting three places can keep a board's parity, which two cannot
            for places in combinations(range(len(case)), size):
                ordered = iter(sorted((case[i] for i in places), key=self.symbols.index))
                other = [next(ordered) if i in places else tile for i, tile in enumerate(case)]
                if other != case:
                    yield other


class Sudoku(InputFormat[str]):
    """81 characters in row order, with `.` for an empty cell, and exactly one solution."""

    def read(self, tokens: Tokens) -> str:
        puzzle = tokens.word("a puzzle")
        if stray := puzzle.lstrip(".0123456789"):
            cell = len(puzzle) - len(stray) + 1
            tokens.fail(f"cell {cell} must be a digit or a dot, not {shown(stray[0])}")
        if len(puzzle) != 81:
            tokens.fail(f"a puzzle must have 81 cells, not {len(puzzle)}")
        return puzzle

    def write(self, case: str) -> str:
        return case + "\n"

    def random(self, source: RandomSource) -> str:
        cells = ["."] * 81
        for corner in 0, 30, 60:  # the boxes on a diagonal never constrain one another
            for i, digit in enumerate(source.rng.permutation(9) + 1):
                cells[corner + i // 3 * 9 + i % 3] = str(digit)
        puzzle = str(solvers.sudoku.solve("".join(cells)))
        for cell in source.rng.permutation(81)[: source.count(0, 81, power=2)]:
            emptier = f"{puzzle[:cell]}.{puzzle[cell + 1 :]}"
            if solvers.sudoku.count(emptier, limit=2) == 1:
                puzzle = emptier
        return puzzle

    def simpler(self, case: str) -> Iterator[str]:
        solution = str(solvers.sudoku.solve(case))
        for span in spans(81, spare=0):
            if "." in case[span]:
                yield case[: span.start] + solution[span] + case[span.stop :]
