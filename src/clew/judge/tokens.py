"""An input as whitespace-separated tokens, with errors that name the line and the cause."""

import re
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import shown

_WHITESPACE = b" \t\n\r\v\f"
_DIGITS = 18  # every number this long fits in 64 bits
LARGEST = 10**_DIGITS - 1


class Tokens:
    """Hands out tokens in order. What is asked for is counted before anything is allocated.

    >>> tokens = Tokens("2\\n10 x")
    >>> tokens.integers(tokens.integer("the count"), "weight")
    Traceback (most recent call last):
    clew._core.errors.InputError: line 2: weight 2 must be a whole number, not 'x'
    """

    def __init__(self, text: str) -> None:
        self._data = text.encode(errors="replace")
        inside = np.ones(256, np.bool_)
        inside[list(_WHITESPACE)] = False
        marks = np.frombuffer((b" " + self._data + b" ").translate(inside.tobytes()), np.bool_)
        edges = np.flatnonzero(marks[1:] != marks[:-1])
        self._starts, self._ends = edges[::2], edges[1::2]
        self.position = 0

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        """Raise `InputError` for the token at position `at`, by default the last one taken."""
        start = self._starts[self.position - 1 if at is None else at]
        line = len(self._data[: start + 1].splitlines())
        raise InputError(f"line {line}: {cause}")

    def word(self, what: str) -> str:
        return self._token(self._take(1, what))

    def words(self, count: int, what: str) -> list[str]:
        return [self._token(at) for at in range(self._take(count, what), self.position)]

    def integer(self, what: str, low: int = 0, high: int = LARGEST) -> int:
        return self._integer(self._take(1, what), what, low, high)

    def integers(
        self, count: int, what: str, low: int = 0, high: int = LARGEST
    ) -> NDArray[np.int64]:
        first = self._take(count, what)
        span, lengths = self._span(first)
        if (
            count
            and lengths.max() <= _DIGITS
            and not span.translate(None, b"0123456789" + _WHITESPACE)
        ):
            values = np.fromstring(span, np.int64, sep=" ")
            if low <= values.min() and values.max() <= high:
                return values
        # One at a time, to read a sign or to name the token at fault.
        each = (self._integer(first + i, f"{what} {i + 1}", low, high) for i in range(count))
        return np.fromiter(each, np.int64, count)

    def packed(self, rows: int, columns: int, symbols: str) -> NDArray[np.uint8]:
        """Read a grid with one token a row, as each cell's index in `symbols`."""
        first = self._take(rows, "row")
        span, lengths = self._span(first)
        allowed = symbols + symbols.swapcase()
        meaning = bytes.maketrans(allowed.encode(), bytes(range(len(symbols))) * 2)
        if span.translate(None, allowed.encode() + _WHITESPACE) or (lengths != columns).any():
            for row in range(rows):
                self._check_row(first + row, f"row {row + 1}", columns, symbols)
        return np.frombuffer(span.translate(meaning, _WHITESPACE), np.uint8).reshape(rows, columns)

    def closes(self, ending: str) -> bool:
        """Take the tokens of `ending` if they come next. The input may not stop before them."""
        wanted = ending.split()
        if self.position == len(self._starts):
            self._truncated(f"without the closing {ending!r}")
        ahead = range(len(self._starts))[self.position : self.position + len(wanted)]
        if [self._token(at).lower() for at in ahead] != wanted:
            return False
        self.position += len(wanted)
        return True

    def finish(self) -> None:
        """Refuse leftovers: they mean that a count was wrong, and the answer would be too."""
        if self.position < len(self._starts):
            extra = shown(self._token(self.position))
            self.fail(f"unexpected {extra} after the input is complete", self.position)

    def _take(self, count: int, what: str) -> int:
        left = len(self._starts) - self.position
        if count > left:
            self._truncated(f"before {what}" + (f" {left + 1} of {count}" if count > 1 else ""))
        self.position += count
        return self.position - count

    def _truncated(self, how: str) -> NoReturn:
        if len(self._starts) == 0:
            raise InputError("line 1: the input is empty")
        self.fail(f"the input ends {how}", -1)

    def _token(self, at: int) -> str:
        return self._data[self._starts[at] : self._ends[at]].decode()

    def _span(self, first: int) -> tuple[bytes, NDArray[np.intp]]:
        """The text of the tokens taken since `first`, and their lengths."""
        starts, ends = self._starts[first : self.position], self._ends[first : self.position]
        return self._data[starts[0] : ends[-1]] if len(starts) else b"", ends - starts

    def _integer(self, at: int, what: str, low: int, high: int) -> int:
        token = self._token(at)
        if not re.fullmatch("[+-]?[0-9]+", token):
            self.fail(f"{what} must be a whole number, not {shown(token)}", at)
        if len(token) > 2 * _DIGITS or not low <= int(token) <= high:
            too_low = high == LARGEST and (token[0] == "-" or len(token) <= _DIGITS)
            allowed = f"at least {low}" if too_low else f"from {low} to {high}"
            self.fail(f"{what} must be {allowed}, not {shown(token)}", at)
        return int(token)

    def _check_row(self, at: int, what: str, columns: int, symbols: str) -> None:
        row = self._token(at)
        if stray := row.lstrip(symbols + symbols.swapcase()):
            place = f"{what}, column {len(row) - len(stray) + 1}"
            self.fail(f"{place} must be one of {' '.join(symbols)}, not {shown(stray[0])}", at)
        if len(row) != columns:
            self.fail(f"{what} must have {columns} cells, not {len(row)}", at)
