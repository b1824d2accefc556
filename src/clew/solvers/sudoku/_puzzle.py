"""The gate: a puzzle as the caller wrote it, checked, and a solution written the same way."""

import math
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError

_SIDES = {side * side: side for side in (4, 9, 16, 25)}
_SYMBOLS = "123456789" + ascii_uppercase


@dataclass(frozen=True)
class Puzzle:
    """The givens row by row, 0 for a blank; and its symbols, or None if it came as an array."""

    cells: NDArray[np.uint8]
    symbols: str | None

    @property
    def side(self) -> int:
        return math.isqrt(len(self.cells))

    def line(self) -> bytes:
        """A 9 × 9 puzzle as a line of digits."""
        return (self.cells + ord("0")).tobytes() + b"\n"

    def written(self, solution: NDArray[np.uint8]) -> Any:
        """Numbers from 1 up, in the form that the puzzle came in."""
        if self.symbols is None:
            return solution.reshape(self.side, self.side).astype(np.int64)
        return "".join(self.symbols[number - 1] for number in solution.tolist())


@cache
def houses(side: int) -> NDArray[np.uint32]:
    """The cells of each row, then of each column, then of each box."""
    box = math.isqrt(side)
    rows = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    boxes = rows.reshape(box, box, box, box).swapaxes(1, 2).reshape(side, side)
    return np.ascontiguousarray(np.concatenate([rows, rows.T, boxes]))


def checked(puzzle: Any, name: str = "puzzle") -> Puzzle:
    """Read text or an array, and refuse givens that clash."""
    if isinstance(puzzle, bytes):
        puzzle = puzzle.decode(errors="replace")
    result = _from_text(puzzle, name) if isinstance(puzzle, str) else _from_array(puzzle, name)
    side = result.side
    givens = np.sort(result.cells[houses(side)], axis=1)
    repeats = (givens[:, 1:] == givens[:, :-1]) & (givens[:, 1:] > 0)
    if repeats.any():
        house, place = np.argwhere(repeats)[0].tolist()
        number = int(givens[house, place])
        clashing = [cell for cell in houses(side)[house].tolist() if result.cells[cell] == number]
        raise InputError(
            f"{name}: cells {divmod(clashing[0], side)} and {divmod(clashing[1], side)} share a"
            f" {('row', 'column', 'box')[house // side]} and both hold"
            f" {result.symbols[number - 1] if result.symbols else number}"
        )
    return result


def _from_text(text: str, name: str) -> Puzzle:
    if len(text) not in _SIDES:
        text = "".join(text.split())
    if len(text) not in _SIDES:
        raise InputError(f"{name} has {len(text)} cells; a sudoku has 81 (or 16, 256 or 625)")
    side = _SIDES[len(text)]
    text = text.upper() if text.isascii() else text
    symbols = _symbols_of(text, side)
    numbers = {".": 0, "0": 0} | {symbol: index + 1 for index, symbol in enumerate(symbols)}
    try:
        return Puzzle(np.frombuffer(bytes(map(numbers.__getitem__, text)), np.uint8), symbols)
    except KeyError as error:
        stray = error.args[0]
        raise InputError(
            f"{name}: cell {divmod(text.index(stray), side)} holds {stray!r};"
            f" expected one of {symbols}, or . or 0 for a blank"
        ) from None


def _symbols_of(text: str, side: int) -> str:
    """Large grids are written from 1 (1-9, A-G), from 0 (0-9, A-F), or in letters (A-P)."""
    used = set(text) - {"."}
    if side > 9 and used - {"0"} and used <= {"0", *ascii_uppercase[:side]}:
        return ascii_uppercase[:side]
    if side > 9 and 0 < text.count("0") <= side and _SYMBOLS[side - 1] not in used:
        return "0" + _SYMBOLS[: side - 1]
    return _SYMBOLS[:side]


def _from_array(puzzle: Any, name: str) -> Puzzle:
    try:
        array = np.asarray(puzzle)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be a string or a square array of numbers")
    side = _SIDES.get(array.size, 0)
    if not side or array.shape not in ((side, side), (array.size,)):
        raise InputError(f"{name} has shape {array.shape}; a sudoku is 9 × 9 (or 4, 16 or 25)")
    cells = array.ravel()
    strays = np.flatnonzero(~((cells >= 0) & (cells <= side) & (cells == cells.round())))
    if strays.size:
        raise InputError(
            f"{name}: cell {divmod(int(strays[0]), side)} holds {cells[strays[0]]};"
            f" expected 1 to {side}, or 0 for a blank"
        )
    return Puzzle(cells.astype(np.uint8), None)
