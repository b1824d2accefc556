"""Checking a board and its goal, and whether one can reach the other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.errors import InputError

MOVES = "DLRU"  # in alphabetical order; move `3 - m` undoes move `m`
STEPS = ((1, 0), (0, -1), (0, 1), (-1, 0))
MAX_CELLS = 256


@dataclass(frozen=True)
class Board:
    """A position in terms of its goal: `homes[cell]` is where the tile on `cell` belongs."""

    rows: int
    columns: int
    homes: NDArray[np.int64]
    blank: int
    tiles: NDArray[np.int64]

    @property
    def blank_home(self) -> int:
        return int(self.homes[self.blank])

    def is_solvable(self) -> bool:
        """Each move exchanges two tiles and takes the blank a step, so the two parities agree."""
        homes = self.homes.tolist()
        if min(self.rows, self.columns) == 1:  # no tile can pass another
            del homes[self.blank]
            return bool(homes == sorted(homes))
        exchanges = 0
        for cell in range(len(homes)):
            while (home := homes[cell]) != cell:
                homes[cell], homes[home] = homes[home], home
                exchanges += 1
        ends = divmod(self.blank, self.columns) + divmod(self.blank_home, self.columns)
        return (exchanges + sum(ends)) % 2 == 0


def checked(board: Any, goal: Any) -> Board:
    tiles = checked_tiles("board", board)
    wanted = np.roll(np.arange(tiles.size), -1) if goal is None else checked_tiles("goal", goal)
    if goal is not None and wanted.shape != tiles.shape:
        raise InputError(f"goal has shape {wanted.shape}, but board has shape {tiles.shape}")
    homes = np.argsort(wanted, axis=None)[tiles.ravel()]
    return Board(len(tiles), tiles.shape[1], homes.astype(np.int64), int(tiles.argmin()), tiles)


def checked_tiles(name: str, value: Any) -> NDArray[np.int64]:
    array = array_checks.as_array(value, name)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be rows of numbers, such as [[1, 2], [3, 0]]")
    if array.size > MAX_CELLS:
        raise InputError(f"{name} has {array.size:,} cells; the limit is {MAX_CELLS}")
    cells: dict[int, tuple[int, int]] = {}
    for index, tile in enumerate(array.ravel().tolist()):
        cell = divmod(index, array.shape[1])
        if not 0 <= tile < array.size or tile != int(tile):
            raise InputError(
                f"{name}: cell {cell} holds {tile};"
                f" expected 1 to {array.size - 1}, or 0 for the blank"
            )
        if cells.setdefault(int(tile), cell) != cell:
            raise InputError(f"{name}: cells {cells[tile]} and {cell} both hold {int(tile)}")
    return array.astype(np.int64)
