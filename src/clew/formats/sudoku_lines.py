"""Make puzzles of the lines that are not plain: grids, rules, titles, comments and mistakes."""

import math
import re
from string import ascii_uppercase
from typing import TypeAlias

from clew._core.errors import InputError
from clew.formats.fields import DELIMITER, WORD, without_point
from clew.formats.source import NOT_TEXT

# The line on which a puzzle starts, and its cells or what is wrong with it.
Entry: TypeAlias = tuple[int, str | InputError]

_COMMENT = re.compile(rb"#.*|//.*|^\s*(%|!(?![\d\s.!_*]*![\s]*$)|```).*")
_PLAIN = re.compile(rb"[0-9. |]+|[0-9.](?:[,;\t][0-9.])+")
_SECTION = re.compile(rb"\s*\[([A-Za-z]{4,})\]\s*")
_CROSSED = re.compile(r"(?:[\s,;|!]*+[1-9xX]){9,}+[\s,;|!]*")  # Simple Sudoku's older blanks
_SEPARATORS = re.compile(r"[\s,;|!+:=\-\[\](){}\"'\u2500-\u257f]+")
_FIELD = re.compile(r"[\w.*-]+")
_ASCII_RULE = re.compile(r"(?=.*--)\W*")
_DASHED_ROW = re.compile(r"(?:[\s,;|!]*+[1-9-]){9}[\s,;|!]*")
_TO_DOTS = str.maketrans("_*-", "...")
_SYMBOL_OF = {str(10 + index): letter for index, letter in enumerate(ascii_uppercase[:16])}
_LONG_FIELD = 40  # only a puzzle, or a broken one, is this long


class LineReader:
    """Takes lines in order, and appends to `entries` each puzzle as it ends."""

    def __init__(self, side: int | None) -> None:
        self.side = side
        self.entries: list[Entry] = []
        self.begun = False  # whether a puzzle has been met, so that the header is over
        self._last = 0  # the number of the last line taken
        self._title: int | None = None  # a line of words, which only a grid may follow
        self._rows: list[tuple[int, str]] = []
        self._double_spaced = False
        self._implicit = False  # whether the grid leaves its blanks as empty fields
        self._empty_rows = self._labelled_rows = 0
        self._section: bytes | None = None  # of a SadMan file, once its puzzle has begun

    def take(self, number: int, line: bytes) -> None:
        self.skip_to(number)
        self._last = number
        if (section := _SECTION.fullmatch(line)) and (self._section or section[1] == b"Puzzle"):
            self._section = section[1]
        if self._section not in (None, b"Puzzle"):  # the player's progress, pencil marks and so on
            return
        if self.side == 9 and _PLAIN.fullmatch(line):  # a short cut for the commonest forms
            cells = line.translate(None, b" |,;\t").decode()
            if len(cells) == 9 and ("." in cells or "0" in cells):
                self._row(number, cells, implicit=False)
                return
            if len(cells) == 81 and b" " not in line and b"|" not in line:
                self._whole(number, cells)
                return
        bare = _COMMENT.sub(b"", line)
        if bare != line and not bare.strip(b' \t"'):
            return
        try:
            text = bare.decode()
        except UnicodeDecodeError:
            self._whole(number, InputError(NOT_TEXT))
        else:
            self._take_text(number, text)

    def skip_to(self, number: int) -> None:
        """Note that the lines since the last one taken, up to `number`, were plain puzzles."""
        if number > self._last + 1:
            self.finish()
            self.begun, self._last = True, number - 1

    def finish(self) -> None:
        """End any grid or title that is still open."""
        if self._title is not None and self.begun:
            self.entries.append((self._title, InputError("expected a puzzle, but found words")))
        self._title = None
        self._close_grid()

    def _take_text(self, number: int, text: str) -> None:
        if self.side in (None, 9) and _CROSSED.fullmatch(text):
            text = text.lower().replace("x", ".")
        # Nine dashes alone are a rule, unless they stand within a band of boxes.
        if _DASHED_ROW.fullmatch(text) and (len(self._rows) % 3 or re.search("[1-9]", text)):
            text = text.replace("-", ".")
        if (unlabelled := self._without_labels(text)) is None:
            return None
        text = unlabelled
        if (puzzle := self._in_a_field(text)) is not None:
            return self._whole(number, puzzle)
        if _ASCII_RULE.fullmatch(text) or text.strip().lower() == "end":
            return None
        tokens = [token for token in _SEPARATORS.split(text) if token]
        if not tokens:
            return self._gap(number, text)
        fields = self._fields(text)
        cells = "".join(fields or tokens).translate(_TO_DOTS)
        is_numbers = 2 * sum(map(str.isdigit, fields)) > len(fields)
        if WORD.search(text) and not is_numbers and not self._could_be_cells(cells):
            self.finish()
            self._title = number
            return None
        self.side = self.side or _side_for(cells)
        side = self.side or 9
        if len(cells) > 2 * side or (not self._rows and len(cells) <= side // 2):
            if len(cells) == side * side:
                return self._whole(number, cells)
            return self._whole(number, InputError(f"has {len(cells)} cells, not {side * side}"))
        return self._row(
            number, cells, implicit=not {"0", ".", "_", "*"} & set(tokens if fields else text)
        )

    def _without_labels(self, text: str) -> str | None:
        """Drop a header that has an empty corner, and the labels of the rows below it."""
        corner, *fields = (field.strip(' "') for field in DELIMITER.split(text))
        if len(fields) == (self.side or 9) + 1 and not fields[-1]:
            fields.pop()
        is_header = not corner and len(fields) == len(set(fields) - {""}) == (self.side or 9)
        if is_header and not self._rows and (fields == sorted(fields) or not fields[0].isdigit()):
            self._labelled_rows = len(fields)
            return None
        if self._labelled_rows and corner and len(fields) == (self.side or 9):
            self._labelled_rows -= 1
            return ",".join(field or "." for field in fields)
        return text

    def _in_a_field(self, text: str) -> str | InputError | None:
        """A puzzle that stands among other columns. One with blanks goes before a solution."""
        fields: list[str] = [field for field in _FIELD.findall(text) if len(field) > _LONG_FIELD]
        sizes = (self.side**2,) if self.side else (81, 256, 625)
        fields = [field.translate(_TO_DOTS) for field in fields if field.strip("-_*")]
        if not fields or not any(len(field) in sizes for field in fields):
            return None
        puzzles = [field for field in fields if "." in field or "0" in field] or fields[:1]
        return puzzles[0] if len(puzzles) == 1 else InputError("has several puzzles; expected one")

    def _fields(self, text: str) -> list[str]:
        """The cells of a line that has a field for each cell of a row or puzzle; else none."""
        delimited = [field.strip(' "') or "." for field in DELIMITER.split(text)]
        spaced = _SEPARATORS.sub(" ", text.replace("e+", "e").replace("E+", "E")).split()
        sides = (self.side,) if self.side else (4, 9, 16, 25)
        if "." in delimited[1:-1] and not re.search("[0.]", text) and len(delimited) - 1 in sides:
            return delimited[:-1] if delimited[-1] == "." else delimited  # its blanks are empty
        for fields in (delimited, spaced):
            if " " not in "".join(fields) and any(len(fields) in (n, n * n) for n in sides):
                return [_SYMBOL_OF.get(field, field) for field in map(without_point, fields)]
        return []

    def _could_be_cells(self, cells: str) -> bool:
        """Whether a line with letters in it is a row or a puzzle, perhaps a broken one."""
        side = self.side or (len(cells) if len(cells) in (16, 25) else 9)
        symbols = ".0123456789" + (ascii_uppercase[:side] if side > 9 else "")
        fitting = sum(cell in symbols for cell in (cells.upper() if self.side else cells))
        return fitting > 0.8 * len(cells) or (len(cells) == 81 and len(set(cells)) <= 10)

    def _gap(self, number: int, text: str) -> None:
        """A line with no cells: a rule, a blank line, or a spreadsheet's empty row."""
        if DELIMITER.search(text) and self._rows and self._implicit:
            self._row(number, "." * len(self._rows[0][1]), implicit=True)
        elif DELIMITER.search(text) and not self._rows:
            self._empty_rows += 1
        elif self._rows and not text.strip():
            self._double_spaced |= len(self._rows) == 1
            if len(self._rows) % math.isqrt(self.side or 9) and not self._double_spaced:
                self._close_grid()

    def _row(self, number: int, cells: str, implicit: bool) -> None:
        side = self.side or 9
        if not self._rows:
            # Empty rows above a spreadsheet's grid are part of it, but for one between grids.
            above = max(self._empty_rows - self.begun, 0) if implicit and "." in cells else 0
            self._rows = [(number - above, "." * side)] * min(above, side - 1)
            self._implicit, self._double_spaced, self._empty_rows = False, False, 0
        self._implicit |= implicit and "." in cells
        self._title, self.begun = None, True
        self._rows.append((number, cells))
        if len(self._rows) == side:
            self._close_grid()

    def _close_grid(self) -> None:
        rows, self._rows, side = self._rows, [], self.side or 9
        if not rows:
            return
        puzzle: str | InputError = "".join(cells for _, cells in rows)
        if len(rows) < side:
            puzzle = InputError(f"the grid has {len(rows)} rows, not {side}")
        for number, cells in reversed(rows):
            if len(cells) != side:
                puzzle = InputError(f"the row on line {number} has {len(cells)} cells, not {side}")
        self.entries.append((rows[0][0], puzzle))

    def _whole(self, number: int, puzzle: str | InputError) -> None:
        self.finish()
        if isinstance(puzzle, str) and self.side and len(puzzle) != self.side**2:
            puzzle = InputError(f"has {len(puzzle)} cells, not {self.side**2}")
        self.entries.append((number, puzzle))
        self.begun = True


def _side_for(cells: str) -> int | None:
    """The side that a file's first line of cells shows, if it shows one."""
    if len(cells) in (4, 16) and set(cells) <= set("01234."):
        return 4
    return {9: 9, 81: 9, 16: 16, 256: 16, 25: 25, 625: 25}.get(len(cells))
