"""Lines of text as a grid with a character for each cell."""

import sys
from collections import Counter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.document import Document, is_decoded
from clew.formats.source import NOT_TEXT

#: Where a line begins in its document, and its text.
Line: TypeAlias = tuple[int, str]

# What a character may mean.
WALL, OPEN, START, GOAL, WATER, UNKNOWN = range(6)

_PIECE = 1 << 20


class Characters:
    """Rows of one length: `width`, or else that of most of them."""

    def __init__(self, document: Document, rows: list[Line], width: int | None = None) -> None:
        if not rows:
            raise InputError(f"{document.name} holds no grid")
        if width is None:
            width = Counter(len(text) for _, text in rows).most_common(1)[0][0]
        for at, text in rows:
            if not is_decoded(text):
                raise document.error(at, NOT_TEXT)
            if len(text) != width:
                raise document.error(at, f"the width of this row is {len(text)}, not {width}")
        self.document, self.rows, self.shape = document, rows, (len(rows), width)
        step = 1 + _PIECE // max(width, 1)
        #: The cells in order, in pieces so short that no call on one keeps Ctrl-C waiting.
        self.pieces = [
            "".join([text for _, text in rows[top : top + step]])
            for top in range(0, len(rows), step)
        ]
        self._is_ascii = all(map(str.isascii, self.pieces))

    def __contains__(self, character: str) -> bool:
        return any(character in piece for piece in self.pieces)

    def codes(self) -> NDArray[Any]:
        """Each cell's code point."""
        return self._joined([self._codes(piece) for piece in self.pieces])

    def meanings(self, legend: list[tuple[str, int]], other: int = UNKNOWN) -> NDArray[Any]:
        """Look each cell up. A character has the meaning of the last entry that holds it."""
        table = np.full(256 if self._is_ascii else sys.maxunicode + 1, other, np.uint8)
        for listed, meaning in legend:
            table[[ord(it) for it in listed if ord(it) < len(table)]] = meaning
        return self._joined([table[self._codes(piece)] for piece in self.pieces])

    def _codes(self, piece: str) -> NDArray[Any]:
        encoding, dtype = ("ascii", "u1") if self._is_ascii else ("utf-32-le", "<u4")
        return np.frombuffer(piece.encode(encoding), dtype)

    def _joined(self, pieces: list[Any]) -> NDArray[Any]:
        return np.concatenate(pieces).reshape(self.shape)

    def stray(self, meanings: NDArray[Any], hint: str) -> InputError | None:
        """The error for the first character that has no meaning."""
        row, column = divmod(int(meanings.argmax()), meanings.shape[1])
        at, text = self.rows[row]
        if meanings[row, column] != UNKNOWN:
            return None
        return self.document.error(at, f"cell {column + 1} is {text[column]!r}; {hint}")
