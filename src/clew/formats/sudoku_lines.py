"""Make puzzles of the lines that are not plain: grids, rules, titles, comments and mistakes."""

import math
import re
from string import ascii_uppercase
from typing import TypeAlias

from clew._core.errors import InputError
from clew.formats.boards import Labels, is_title, split_cells
from clew.formats.document import is_decoded
from clew.formats.fields import without_point
from clew.formats.source import NOT_TEXT, error_at

# The line on which a puzzle starts, and its cells or what is wrong with it.
Entry: TypeAlias = tuple[int, str | InputError]

LONGEST_LINE, _LONGEST_GAP = 1 << 16, 100_000

_COMMENT = re.compile(r"#.*|//.*|^\s*(%|!(?![\d\s.!_*]*![\s]*$)|```).*|^\s*(?i:end)\s*$")
_PLAIN = re.compile(r"(?=.*[0.])(?:[0-9. |]+|[0-9.](?:[,;\t][0-9.])+)")
_SECTION = re.compile(r"\s*\[([A-Za-z]{4,})\]\s*")
_CROSSED = re.compile(r"(?:[\s,;|!]*+[1-9xX]){9,}+[\s,;|!]*")  # Simple Sudoku's older blanks
_DASHED_ROW = re.compile(r"(?:[\s,;|!]*+[1-9-]){9}[\s,;|!]*")
_FRAME = re.compile(r"(?<![eE])\+|[:=-]")
_LONG_FIELD = re.compile(r"[\w.*-]{41,}")  # only a puzzle, or a broken one, is this long
_TO_DOTS, _NO_GAPS = str.maketrans("_*-", "..."), str.maketrans("", "", " |,;\t")
_SYMBOL_OF = {"": ".", **{str(10 + k): letter for k, letter in enumerate(ascii_uppercase[:16])}}


class LineReader:
    """Takes lines in order, and appends to `entries` each puzzle as it ends."""

    def __init__(self, name: str, side: int | None) -> None:
        self.name, self.side = name, side
        self.entries: list[Entry] = []
        self.begun = 0  # the last line that held cells; until there is one, a header may go on
        self._last = 0  # the number of the last line taken
        self._title: int | None = None  # a line of words, which only a grid may follow
        self._rows: list[tuple[int, str]] = []
        self._double_spaced = False
        self._implicit = False  # whether the grid leaves its blanks as empty fields
        self._empty_rows, self._labels = 0, Labels()
        self._section: str | None = None  # of a SadMan file, once its puzzle has begun

    def take(self, number: int, line: str) -> None:
        self.skip_to(number)
        self._last = number
        if len(line) > LONGEST_LINE:
            raise error_at(self.name, number, "is over 64 KiB long")
        if number - self.begun > _LONGEST_GAP:
            cause = f"no puzzle follows within the limit of {_LONGEST_GAP:,} lines"
            raise error_at(self.name, self.begun + 1, cause)
        if (section := _SECTION.fullmatch(line)) and (self._section or section[1] == "Puzzle"):
            self._section = section[1]
        if self._section not in (None, "Puzzle"):  # the player's progress, pencil marks and so on
            return
        # The commonest forms need none of the questions below, which take several times as long.
        cells = line.translate(_NO_GAPS) if self.side == 9 and _PLAIN.fullmatch(line) else ""
        text = line if cells else _COMMENT.sub("", line)
        if not cells and self.side in (None, 9) and _CROSSED.fullmatch(text):
            text = line = text.lower().replace("x", ".")
        if text == "0,1,2,3,4,5,6,7,8" and not self._rows:
            cause = "may be a header that numbers the columns; delete it, or write its 0 as a dot"
            self._whole(number, InputError(cause))
        elif len(cells) == 9:
            self._row(number, cells, implicit=False)
        elif len(cells) == 81 and " " not in text:
            self._whole(number, cells)
        elif not is_decoded(text):
            self._whole(number, InputError(NOT_TEXT))
        elif (puzzle := self._in_a_field(text)) is not None:
            self._whole(number, puzzle)
        elif text.strip(" \xa0" if text == line else ' \t"'):
            self._take_text(number, text)
        elif text == line and self._rows:  # a blank line
            self._double_spaced |= len(self._rows) == 1
            if len(self._rows) % math.isqrt(self.side or 9) and not self._double_spaced:
                self._close_grid()

    def skip_to(self, number: int) -> None:
        """Note that the lines since the last one taken, up to `number`, were plain puzzles."""
        if number > self._last + 1:
            self.finish()
            self.begun = self._last = number - 1

    def finish(self) -> None:
        """End any grid or title that is still open."""
        if self._title is not None and self.begun:
            self.entries.append((self._title, InputError("expected a puzzle, but found words")))
        self._title = None
        self._close_grid()

    def _take_text(self, number: int, text: str) -> None:
        # Nine dashes alone are a rule, unless they stand within a band of boxes.
        if _DASHED_ROW.fullmatch(text) and (len(self._rows) % 3 or re.search("[1-9]", text)):
            text = text.replace("-", ".")
        words = split_cells(text) and split_cells(_FRAME.sub(" ", text))
        words = self._labels.without(words, self.side or 9)
        if not any(words):
            return self._empty_row(number) if words[1:] else None
        cells = self._joined(words)
        if is_title(words) and not self._could_be_cells(cells):
            self.finish()
            self._title = number
            return None
        self.side = self.side or _side_for(cells)
        side = self.side or 9
        if len(cells) > 2 * side or (not self._rows and len(cells) <= side // 2):
            return self._whole(number, cells)
        return self._row(number, cells, implicit="" in words and not {*"0._*"} & {*words})

    def _in_a_field(self, text: str) -> str | InputError | None:
        """A puzzle that stands among other columns. One with blanks goes before a solution."""
        sizes = (self.side**2,) if self.side else (81, 256, 625)
        fields = [it.translate(_TO_DOTS) for it in _LONG_FIELD.findall(text) if it.strip("-_*")]
        if not any(len(field) in sizes for field in fields):
            return None
        puzzles: list[str] = [it for it in fields if "." in it or "0" in it] or fields[:1]
        self.side = self.side or _side_for(puzzles[0])
        return puzzles[0] if len(puzzles) == 1 else InputError("has several puzzles; expected one")

    def _joined(self, words: list[str]) -> str:
        """A character for each cell, whether a word is one cell or a run of them."""
        sizes = [size for n in (4, 9, 16, 25) if self.side in (None, n) for size in (n, n * n)]
        if len(words) - 1 in sizes and not words[-1]:
            words = words[:-1]
        for fields in (words, list(filter(None, words))):
            symbols = [_SYMBOL_OF.get(it, it) for it in map(without_point, fields)]
            if len(fields) in sizes and 2 * len(fields) > len("".join(symbols)):
                words = symbols
                break
        return "".join(words).translate(_TO_DOTS)

    def _could_be_cells(self, cells: str) -> bool:
        """Whether a line with letters in it is a row or a puzzle, perhaps a broken one."""
        side = self.side or (len(cells) if len(cells) in (16, 25) else 9)
        symbols = ".0123456789" + (ascii_uppercase[:side] if side > 9 else "")
        fitting = sum(cell in symbols for cell in (cells.upper() if self.side else cells))
        return fitting > 0.8 * len(cells) or (len(cells) == 81 and len(set(cells)) <= 10)

    def _empty_row(self, number: int) -> None:
        """A spreadsheet's row of nothing but separators."""
        if self._rows and self._implicit:
            self._row(number, "." * len(self._rows[0][1]), implicit=True)
        elif not self._rows:
            self._empty_rows += 1

    def _row(self, number: int, cells: str, implicit: bool) -> None:
        side = self.side or 9
        if not self._rows:
            # Empty rows above a spreadsheet's grid are part of it, but for one between grids.
            above = max(self._empty_rows - bool(self.begun), 0) if implicit and "." in cells else 0
            self._rows = [(number - above, "." * side)] * min(above, side - 1)
            self._implicit, self._double_spaced, self._empty_rows = False, False, 0
        self._implicit |= implicit and "." in cells
        self._title, self.begun = None, number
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
        if isinstance(puzzle, str) and len(puzzle) != (size := (self.side or 9) ** 2):
            puzzle = InputError(f"has {len(puzzle)} cells, not {size}")
        self.entries.append((number, puzzle))
        self.begun = number


def _side_for(cells: str) -> int | None:
    """The side that a file's first line of cells shows, if it shows one."""
    if len(cells) in (4, 16) and set(cells) <= set("01234."):
        return 4
    return {9: 9, 81: 9, 16: 16, 256: 16, 25: 25, 625: 25}.get(len(cells))
