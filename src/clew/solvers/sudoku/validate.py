"""Checking a puzzle as the caller wrote it, and writing a solution the same way."""

import math
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.errors import InputError

_SIDES = {side * side: side for side in (4, 9, 16, 25)}
_SYMBOLS = "123456789" + ascii_uppercase
_STRAY = 255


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

    def from_digits(self, solution: bytes) -> Any:
        """A 9 × 9 solution's digits, in the form that the puzzle came in."""
        return self.written(np.frombuffer(solution, np.uint8) - ord("0"))

    def written(self, solution: NDArray[np.uint8]) -> Any:
        """Numbers from 1 up, in the form that the puzzle came in."""
        if self.symbols is None:
            return solution.reshape(self.side, self.side).astype(np.int64)
        return solution.tobytes().decode().translate("." + self.symbols)


@cache
def houses(side: int) -> NDArray[np.uint32]:
    """The cells of each row, then of each column, then of each box."""
    box = math.isqrt(side)
    rows = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    boxes = rows.reshape(box, box, box, box).swapaxes(1, 2).reshape(side, side)
    return np.ascontiguousarray(np.concatenate([rows, rows.T, boxes]))


def clashes(cells: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For one grid's cells, or a grid in each column, whether each house has a number twice."""
    bits = (np.uint32(1) << cells >> 1).take(houses(math.isqrt(len(cells))).T, axis=0)
    found: NDArray[np.bool_] = np.bitwise_or.reduce(bits) != np.add.reduce(bits, dtype=np.uint32)
    return found


def parse(puzzle: Any, name: str = "puzzle") -> Puzzle:
    """Check a puzzle, given as text or an array. `name` is what an error calls it.

    The result has `.side`; `.cells`, the numbers row by row with 0 for a blank; and `.symbols`,
    the characters that stand for 1 and up, or None for an array.

    >>> parse("1.3. ..1. .1.3 4..1").cells[:4].tolist()
    [1, 0, 3, 0]

    Raises:
        InputError: the puzzle is malformed, or two givens clash.
    """
    if isinstance(puzzle, bytes):
        puzzle = puzzle.decode(errors="replace")
    result = _from_text(puzzle, name) if isinstance(puzzle, str) else _from_array(puzzle, name)
    side = result.side
    if (clashing_houses := clashes(result.cells)).any():
        house = int(clashing_houses.argmax())
        number = int(np.argmax(np.bincount(result.cells[houses(side)[house]])[1:] > 1)) + 1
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
    cells = text.encode("ascii", "replace").translate(_numbering(symbols))
    if (stray := cells.find(_STRAY)) >= 0:
        raise InputError(
            f"{name}: cell {divmod(stray, side)} holds {text[stray]!r};"
            f" expected one of {symbols}, or . or 0 for a blank"
        )
    return Puzzle(np.frombuffer(cells, np.uint8), symbols)


@cache
def _numbering(symbols: str) -> bytes:
    numbers = {".": 0, "0": 0} | {symbol: index + 1 for index, symbol in enumerate(symbols)}
    return bytes(numbers.get(chr(code), _STRAY) for code in range(256))


def _symbols_of(text: str, side: int) -> str:
    """Large grids are written from 1 (1-9, A-G), from 0 (0-9, A-F), or in letters (A-P)."""
    if side <= 9:
        return _SYMBOLS[:side]
    used = set(text) - {"."}
    if used - {"0"} and used <= {"0", *ascii_uppercase[:side]}:
        return ascii_uppercase[:side]
    if 0 < text.count("0") <= side and _SYMBOLS[side - 1] not in used:
        return "0" + _SYMBOLS[: side - 1]
    return _SYMBOLS[:side]


def _from_array(puzzle: Any, name: str) -> Puzzle:
    array = array_checks.as_array(puzzle, name)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be a string or a square array of numbers")
    side = _SIDES.get(array.size, 0)
    if not side or array.shape not in ((side, side), (array.size,)):
        raise InputError(f"{name} has shape {array.shape}; a sudoku is 9 × 9 (or 4, 16 or 25)")
    cells = array.ravel()
    if not (valid := are_numbers(cells, side)).all():
        stray = int(valid.argmin())
        raise InputError(
            f"{name}: cell {divmod(stray, side)} holds {cells[stray]};"
            f" expected 1 to {side}, or 0 for a blank"
        )
    return Puzzle(cells.astype(np.uint8), None)


def are_numbers(cells: NDArray[Any], side: int) -> NDArray[np.bool_]:
    """Which cells of a numeric array are whole numbers from 0 to `side`."""
    valid = (cells >= 0) & (cells <= side)
    return valid & (cells == cells.round()) if cells.dtype.kind == "f" else valid
