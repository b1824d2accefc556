"""Lines of text as a grid with a character for each cell."""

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
        self.document, self.rows, self.text = document, rows, "".join([text for _, text in rows])
        encoding, dtype = ("ascii", "u1") if self.text.isascii() else ("utf-32-le", "<u4")
        self._bytes = bytearray(self.text, encoding)
        self.codes = np.frombuffer(self._bytes, dtype).reshape(len(rows), -1)

    def meanings(self, legend: list[tuple[str, int]], other: int = UNKNOWN) -> NDArray[Any]:
        """Look each cell up. A character has the meaning of the last entry that holds it."""
        is_ascii = self.codes.itemsize == 1
        table = np.full(256 if is_ascii else int(self.codes.max()) + 1, other, np.uint8)
        for listed, meaning in legend:
            table[[ord(it) for it in listed if ord(it) < len(table)]] = meaning
        if is_ascii:  # several times quicker than indexing
            return np.frombuffer(self._bytes.translate(table.data), np.uint8).reshape(
                self.codes.shape
            )
        return np.asarray(table[self.codes])

    def stray(self, meanings: NDArray[Any], hint: str) -> InputError | None:
        """The error for the first character that has no meaning."""
        row, column = divmod(int(meanings.argmax()), meanings.shape[1])
        at, text = self.rows[row]
        if meanings[row, column] != UNKNOWN:
            return None
        return self.document.error(at, f"cell {column + 1} is {text[column]!r}; {hint}")
