"""A text as numbered lines, and lines of characters as a grid."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.fields import MARGIN, uncommented
from clew.formats.source import Source, error_at, name_of, read_text

MAX_BYTES = 256 * 2**20
MAX_LINES = 4_000_000

_SEARCHED_AT_ONCE = 1 << 18  # characters, roughly


class Lines(NamedTuple):
    """Some of a file's lines, with their numbers, so that a message can name the place."""

    name: str
    texts: list[str]
    numbers: Sequence[int]

    @classmethod
    def read(cls, source: Source, limit: int = MAX_BYTES) -> Lines:
        """Read a file of up to `limit` bytes."""
        return cls.of(read_text(source, limit), name_of(source))

    @classmethod
    def of(cls, text: str, name: str) -> Lines:
        """Split a text, dropping its empty lines."""
        if text.count("\n") > MAX_LINES:
            raise InputError(f"{name} is over the limit of {MAX_LINES:,} lines")
        texts = text.split("\n")
        if not texts[-1]:
            texts.pop()
        return cls(name, texts, range(1, len(texts) + 1)).where(texts)

    def uncommented(self) -> Lines:
        """The lines without their comments, and without those that have no filled field."""
        texts = list(map(uncommented, self.texts)) if self.has_any("#`") else self.texts
        return self._replace(texts=texts).where(list(map(str.strip, texts, repeat(MARGIN))))

    def has_any(self, characters: str) -> bool:
        """Whether any line holds one of the characters."""
        step = max(1, _SEARCHED_AT_ONCE // len(self.texts[0] or " ")) if self.texts else 1
        pieces = ("".join(self.texts[at : at + step]) for at in range(0, len(self.texts), step))
        return any(character in piece for piece in pieces for character in characters)

    def where(self, keep: Sequence[object]) -> Lines:
        """The lines whose entry in `keep` is true."""
        if all(keep):
            return self
        texts, numbers = compress(self.texts, keep), compress(self.numbers, keep)
        return Lines(self.name, list(texts), list(numbers))

    def between(self, first: int, stop: int | None = None) -> Lines:
        """A slice of the lines."""
        return Lines(self.name, self.texts[first:stop], self.numbers[first:stop])

    def stripped(self, characters: str | None = None) -> Lines:
        """The lines without their margins, and without those that are nothing else."""
        texts = [text.strip(characters) for text in self.texts]
        return self._replace(texts=texts).where(texts)

    def error(self, index: int, cause: str) -> InputError:
        """The error for a fault in line `index` of these."""
        return error_at(self.name, self.numbers[index], cause)

    def check_widths(self, widths: list[int], width: int | None = None) -> None:
        """Refuse a ragged grid, blaming the first row that differs from `width`, or from most."""
        if not widths:
            raise InputError(f"{self.name} holds no grid")
        usual = Counter(widths).most_common(1)[0][0] if width is None else width
        for index, found in enumerate(widths):
            if found != usual:
                raise self.error(index, f"the width of this row is {found}, not {usual}")

    def characters(self, meanings: dict[str, int], hint: str) -> NDArray[np.uint8]:
        """Turn rows of equal length into a grid, giving each character its meaning."""
        unknown = 255
        table = bytearray([unknown]) * 256
        text = "".join(self.texts)
        stand_in = {code: known for known, code in meanings.items() if known.isascii()}
        for known, code in meanings.items():
            if known.isascii():
                table[ord(known)] = code
            else:
                text = text.replace(known, stand_in[code])
        codes = bytearray(text, "ascii", "replace").translate(table)
        if unknown in codes:
            row, column = divmod(codes.index(unknown), len(self.texts[0]))
            raise self.error(row, f"cell {column + 1} is {self.texts[row][column]!r}; {hint}")
        return np.frombuffer(codes, np.uint8).reshape(len(self.texts), -1)
