"""Formats of grids. A cell holds its number, or the index of its symbol."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from clew.formats import format_rows
from clew.judge.inputs.base import InputFormat, line, lower, spans
from clew.judge.inputs.lists import read_cell
from clew.judge.random_source import RandomSource
from clew.judge.tokens import Tokens

Cells = NDArray[np.integer[Any]]
Cell = tuple[int, int]
Header = Literal["rows columns", "columns rows", "side"]


class Grid(InputFormat[Cells]):
    """A header with the size, each side at most `limit`, then one number a cell, 0 or 1."""

    def __init__(self, header: Header, limit: int) -> None:
        self.header, self.limit = header, limit

    def read(self, tokens: Tokens) -> Cells:
        if self.header == "side":
            side = tokens.integer("the size of the grid", 1)
            return self.read_cells(tokens, side, side)
        sizes = {name: tokens.integer(f"the number of {name}", 1) for name in self.header.split()}
        return self.read_cells(tokens, sizes["rows"], sizes["columns"])

    def read_cells(self, tokens: Tokens, rows: int, columns: int) -> Cells:
        return tokens.integers(rows * columns, "cell", 0, 1).reshape(rows, columns)

    def write(self, case: Cells) -> str:
        rows, columns = case.shape
        sizes = {"rows": rows, "columns": columns, "side": rows}
        return line(sizes[name] for name in self.header.split()) + self.write_cells(case)

    def write_cells(self, cells: Cells) -> str:
        return format_rows(cells).decode()

    def random(self, source: RandomSource) -> Cells:
        rows = source.count(1, self.limit)
        columns = rows if self.header == "side" else source.count(1, self.limit)
        return self.random_cells(source, rows, columns)

    def random_cells(self, source: RandomSource, rows: int, columns: int) -> Cells:
        return source.texture(rows, columns).astype(np.uint8)

    def simpler(self, case: Cells) -> Iterator[Cells]:
        yield from self.cropped(case)
        for span in spans(case.size, spare=0):
            plainer = case.copy()
            plainer.flat[span] = self.blank(plainer.flat[span])
            if not np.array_equal(plainer, case):
                yield plainer

    def cropped(self, cells: Cells) -> Iterator[Cells]:
        """The grid without some rows or some columns; a square loses as many of each."""
        if self.header != "side":
            for axis, length in enumerate(cells.shape):
                yield from (np.delete(cells, span, axis) for span in spans(length))
            return
        for span in spans(len(cells)):
            lost = span.stop - span.start
            for left in sorted({span.start, 0, len(cells) - lost}):
                yield np.delete(np.delete(cells, span, 0), slice(left, left + lost), 1)

    def blank(self, cells: Cells) -> Cells:
        """What some cells become when they are made as plain as they can be."""
        return np.zeros_like(cells)


class CharacterGrid(Grid):
    """One token a row. The first two `symbols` go anywhere; each later one marks a single cell."""

    def __init__(self, header: Header, limit: int, symbols: str) -> None:
        super().__init__(header, limit)
        self.symbols = symbols
        self.marks = range(2, len(symbols))

    def read_cells(self, tokens: Tokens, rows: int, columns: int) -> Cells:
        cells = tokens.packed(rows, columns, self.symbols)
        for mark in self.marks:
            found = np.flatnonzero(cells == mark)
            if len(found) != 1:
                row = int(found[1]) // columns if len(found) else 0
                cause = f"the grid must hold one {self.symbols[mark]}, not {len(found)}"
                tokens.fail(cause, tokens.position - rows + row)
        return cells

    def write_cells(self, cells: Cells) -> str:
        letters = np.frombuffer(self.symbols.encode(), np.uint8)[cells]
        return "".join(row.tobytes().decode() + "\n" for row in letters)

    def random_cells(self, source: RandomSource, rows: int, columns: int) -> Cells:
        cells = super().random_cells(source, rows, max(columns, len(self.marks)))
        places = source.rng.choice(cells.size, len(self.marks), replace=False)
        cells.flat[places] = self.marks
        return cells

    def blank(self, cells: Cells) -> Cells:
        return np.where(cells == 1, 0, cells)


class Maze(Grid):
    """A grid of 0 for open and 1 for wall, whose first and last cells are open."""

    def random_cells(self, source: RandomSource, rows: int, columns: int) -> Cells:
        cells = super().random_cells(source, rows, columns)
        cells[0, 0] = cells[-1, -1] = 0
        return cells


class CharacterMaze(Maze, CharacterGrid):
    """A maze with one token a row."""


class Heights(Grid):
    """A square of numbers from 0 to `highest`."""

    def __init__(self, limit: int, highest: int) -> None:
        super().__init__("side", limit)
        self.highest = highest

    def read_cells(self, tokens: Tokens, rows: int, columns: int) -> Cells:
        return tokens.integers(rows * columns, "height").reshape(rows, columns)

    def random_cells(self, source: RandomSource, rows: int, columns: int) -> Cells:
        if source.chance(0.3):
            return source.numbers(rows * columns, 0, self.highest).reshape(rows, columns)
        layers = [source.texture(rows, columns) for _ in range(source.between(1, 3))]
        plateaus: Cells = source.numbers(4, 0, self.highest)[np.sum(layers, axis=0)]
        return plateaus

    def simpler(self, case: Cells) -> Iterator[Cells]:
        ranks = np.unique(case, return_inverse=True)[1].reshape(case.shape)
        if not np.array_equal(ranks, case):
            yield ranks
        yield from super().simpler(case)
        for level in lower(int(case.max()), 0):
            yield np.minimum(case, level)


class Walls(Grid):
    """Codes that add 1, 2, 4 and 8 for a wall to the west, north, east and south."""

    def read_cells(self, tokens: Tokens, rows: int, columns: int) -> Cells:
        codes = tokens.integers(rows * columns, "code", 0, 15).reshape(rows, columns)
        clashes = np.zeros((2, rows, columns), np.bool_)
        clashes[0, :, :-1] = codes[:, :-1] >> 2 & 1 != codes[:, 1:] & 1
        clashes[1, :-1] = codes[:-1] >> 3 != codes[1:] >> 1 & 1
        if clashes.any():
            below, first = divmod(int(clashes.argmax()), codes.size)
            second = first + (columns if below else 1)
            cause = f"codes {first + 1} and {second + 1} disagree on the wall between them"
            tokens.fail(cause, tokens.position - codes.size + first)
        return codes

    def random_cells(self, source: RandomSource, rows: int, columns: int) -> Cells:
        return _mended(source.texture(rows, columns) + 2 * source.texture(rows, columns))

    def simpler(self, case: Cells) -> Iterator[Cells]:
        mended = map(_mended, super().simpler(case))
        return (other for other in mended if not np.array_equal(other, case))


def _mended(codes: Cells) -> Cells:
    """Close the outer wall, and make east and south walls match the west and north ones."""
    west, north = codes & 1, codes >> 1 & 1
    west[:, 0] = north[0] = 1
    east, south = np.roll(west, -1, axis=1), np.roll(north, -1, axis=0)
    return np.asarray(west + 2 * north + 4 * east + 8 * south)


class GridWithEndpoints(InputFormat[tuple[Cells, Cell, Cell]]):
    """A square grid, then the row and column of a start and of a goal, counted from 0."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    def read(self, tokens: Tokens) -> tuple[Cells, Cell, Cell]:
        cells = self.grid.read(tokens)
        start = read_cell(tokens, "start", *cells.shape)
        return cells, start, read_cell(tokens, "goal", *cells.shape)

    def write(self, case: tuple[Cells, Cell, Cell]) -> str:
        cells, start, goal = case
        return self.grid.write(cells) + line(start + goal)

    def random(self, source: RandomSource) -> tuple[Cells, Cell, Cell]:
        cells = self.grid.random(source)
        a, b, c, d = source.numbers(4, 0, len(cells) - 1).tolist()
        if source.chance(0.7):
            cells[a, b] = cells[c, d] = 0
        return cells, (a, b), (c, d)

    def simpler(self, case: tuple[Cells, Cell, Cell]) -> Iterator[tuple[Cells, Cell, Cell]]:
        cells, start, goal = case
        # Flag the two ends in the cells themselves, so that they move with a crop.
        flagged = cells.copy()
        flagged[start] += 2
        flagged[goal] += 4
        for other in self.grid.cropped(flagged):
            starts, goals = np.argwhere(other & 2).tolist(), np.argwhere(other & 4).tolist()
            last = len(other) - 1
            (a, b), (c, d) = starts[0] if starts else (0, 0), goals[0] if goals else (last, last)
            yield other & 1, (a, b), (c, d)
        for other in self.grid.simpler(cells):
            if other.shape == cells.shape:
                yield other, start, goal
