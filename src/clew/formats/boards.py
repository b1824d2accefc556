"""The rows of a board, of sliding tiles or of a sudoku. Each line may have its own separators."""

import re

from clew.formats.fields import WORD
from clew.formats.headers import are_default_titles, counts_from

_DELIMITER = re.compile(r"[,;\t]")
_DECORATION = re.compile(r"[|!\[\](){}\"'\u2500-\u257f]")
_RULE = re.compile(r"(?=.*(--|==|\+))\W*")


def split_cells(line: str) -> list[str]:
    """The words of a line, without frames, brackets or quotes. An empty field is an empty word.

    >>> split_cells('| "1",,2 3 |'), split_cells("+---+")
    (['1', '', '2', '3'], [])
    """
    line = re.sub(r"\bNA\b", ".", line)  # which R writes for an empty cell
    fields = [] if _RULE.fullmatch(line) else _DELIMITER.split(_DECORATION.sub(" ", line))
    return [word for field in fields for word in field.split() or [""]]


def is_title(cells: list[str]) -> bool:
    """Whether a line is a title or a header, rather than a row with a mistake in it."""
    words = list(filter(None, cells))
    return any(map(WORD.search, words)) and 2 * sum(map(str.isdigit, words)) <= len(words)


class Labels:
    """Drops the header and the names of the rows that R, pandas and spreadsheets give a board."""

    def __init__(self) -> None:
        # The last header's titles, the fields of a named row below it, and the rows yet to come.
        self._side = self._width = self._rows = 0

    def without(self, cells: list[str], side: int | None = None) -> list[str]:
        """A row without its name, or nothing for a header. A known `side` shows more headers."""
        has_corner = cells[:1] == [""]
        titles = list(filter(None, cells))
        is_series = counts_from(0, titles) or all(title[0].isalpha() for title in titles)
        if side:
            is_series = (is_series or counts_from(1, titles)) and len(set(titles)) == side
        if titles[1:] and (are_default_titles(titles) or (has_corner and is_series)):
            self._side = self._rows = len(titles)
            self._width = len(cells) + (not has_corner)
            return []
        is_named = self._rows > 0 and len(cells) == self._width and not has_corner
        self._rows -= bool(titles)
        return [cell or "." for cell in cells[1 : self._side + 1]] if is_named else cells
