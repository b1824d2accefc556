"""Text as a table: its separator and comments, and its columns as arrays.

Every reader of rows and columns comes through here. A large, plain table takes `plain_rows`.
"""

import csv
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.document import Document, is_decoded
from clew.formats.fields import (
    FAILED_CELL,
    MARGIN,
    TRUTHS,
    doubtful_mark,
    is_number,
    normalize_name,
    parse_number,
    split_fields,
)
from clew.formats.source import NOT_TEXT

#: Where a row begins in its document, and its fields.
Row: TypeAlias = tuple[int, list[str]]
#: Columns that are read into one array, and what they should hold. The first group may be
#: "short ids", which come as int32 if they fit, to halve the memory of a large edge list.
Group: TypeAlias = tuple[list[int], Literal["ids", "short ids", "numbers", "text"]]

_KERNEL_FROM = 1 << 16  # bytes; Python reads fewer sooner than a kernel is loaded
_SAMPLED_ROWS, _SAMPLED_BYTES = 50, 1 << 15
# It has a word, since a bare # among numbers may be a wall.
_REMARK = re.compile(rf"\s(?!{FAILED_CELL})#(?!\d)(?=[^#]*?[^\W\d])\s?")
_NO_COMMENT = re.compile(rf'{FAILED_CELL}|# ?[,;][ "]*[A-Za-z]')  # or a header such as `#,length`
# A weight with a decimal comma, or nodes named by their coordinates.
_COMMAS_WITHIN_FIELDS = re.compile(r"[^\s,]++\s++[^\s,]++\s++\d++,\d++|\(\S+\)\s++\(\S+\)(\s.*)?")
_SEPARATORS = "\t;,|"


class Strings(NamedTuple):
    """Some columns as their distinct fields, in order of appearance, and each cell's index."""

    codes: NDArray[np.int32]
    texts: list[str]


class Table:
    """The rows of a document from `start` on.

    A line that begins with one of the `signs` is a comment. ` #` begins a remark, once a row has
    its `least` fields. With a `tag`, each row begins with that letter, which is no field.
    A first line that the caller knows for a header settles the separator.
    """

    def __init__(
        self,
        document: Document,
        start: int = 0,
        *,
        separator: str | None = None,
        signs: str = "#",
        least: int = 1,
        tag: str = "",
        is_header: Callable[[list[str]], bool] = lambda _: False,
    ) -> None:
        self.document, self.start, self.signs, self.tag = document, start, signs, tag
        self._least = least
        #: The comments met so far, by their places.
        self.comments: dict[int, str] = {}
        #: The places of the rows met so far that have only separators.
        self.empty_rows: set[int] = set()
        #: The rows that were set aside as titles, and last as the header if there is one.
        self.above: list[Row] = []
        self.titles: list[str] = []
        #: Empty for any run of blanks.
        self.separator = self._find_separator(is_header) if separator is None else separator
        self.sample = _first_few(self.rows())
        self.set_aside(0)
        widths = Counter(len(fields) for _, fields in self.sample[len(self.sample) // 3 :])
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)

    def _find_separator(self, is_header: Callable[[list[str]], bool]) -> str:
        """The mark that makes a header of the first line, or else one that splits most lines."""
        lines = (it for it in self.document.lines(self.start) if not self._is_comment(*it))
        texts = [text[:2000] for _, text in _first_few(it for it in lines if it[1].strip(MARGIN))]
        for mark in _SEPARATORS if texts else "":
            top = split_fields(texts[0], mark)
            if top[1:] and mark in texts[-1] and is_header(top) and top[0][-1:] not in ",;":
                return mark
        for mark in _SEPARATORS:
            rows = [row for text in texts if len(row := split_fields(text, mark)) > 1]
            rows = [row for row in rows if not row[0].endswith((",", ";"))]  # a tab as padding
            if not rows or 2 * len(rows) < len(texts):
                continue
            # Numbers have no blanks within them, so there the blanks separate.
            spaced = [field.split() for row in rows for field in row[:2] if " " in field]
            if any(len(words) < 4 and all(map(is_number, words)) for words in spaced):
                continue
            if mark != "," or not all(map(_COMMAS_WITHIN_FIELDS.fullmatch, texts)):
                return mark
        return ""

    def _is_comment(self, at: int, line: str) -> bool:
        line = line.strip()
        if line[:1] in self.signs and not _NO_COMMENT.match(line):
            if line:
                self.comments[at] = line
            return True
        return False

    def lines(self, source: Iterator[tuple[int, str]] | None = None) -> Iterator[tuple[int, str]]:
        """The lines below any that were set aside, without comments and remarks."""
        for at, line in source or self.document.lines(self.start):
            if line[0].isdigit() or not self._is_comment(at, line):
                yield at, self._without_remark(line) if "#" in line else line

    def rows(self) -> Iterator[Row]:
        """The rows below any that were set aside."""
        lines, separator = self.document.lines(self.start), self.separator
        following = (text for _, text in lines)
        for at, line in self.lines(lines):
            if separator == "\t" and "\t" not in line and line.replace(" ", "").isdigit():
                line = "\t".join(line.split())
            try:
                fields = split_fields(line, separator, following)
            except csv.Error as error:
                raise self.document.error(at, f"a quoted field is not closed ({error})") from None
            if self.tag and fields.pop(0).lower() != self.tag:
                raise self.document.error(at, f"expected a line that begins with {self.tag!r}")
            if fields and (separator or line.strip(",;")):
                yield at, fields
            else:
                self.empty_rows.add(at)

    def _without_remark(self, line: str) -> str:
        """Between separators a name may hold ` #`, so there a remark must follow a number."""
        if remark := _REMARK.search(line, line.rfind('"') + 1):
            fields = line[: remark.start()].split(self.separator or None)
            is_over = is_number("".join(fields[-1:]).strip(' "') or "0")
            is_over |= not self.separator and (self._least > 1 or remark[0][-1] != "#")
            if is_over and len(fields) >= self._least + bool(self.tag):
                return line[: remark.start()]
        return line

    def set_aside(self, rows: int) -> None:
        """Take the first rows for titles or a header."""
        self.above, self.sample = self.above + self.sample[:rows], self.sample[rows:]
        self.start = self.sample[0][0] if self.sample else len(self.document.content)

    def sampled(self, column: int, first: int = 0) -> list[str]:
        """What a column holds in the first few rows, from the `first` of those on."""
        return [row[column] for _, row in self.sample[first:] if column < len(row) and row[column]]

    def is_numeric(self, column: int) -> bool:
        """Whether most of what a column holds, below any titles, is numbers."""
        fields = self.sampled(column, 0 if self.above else len(self.sample) // 2)
        return 2 * sum(is_number(it) or it.lower() in TRUTHS for it in fields) >= len(fields) > 0

    def column(self, given: str | int, option: str) -> int:
        """The index of the column with this title, or else with this number from 1."""
        # Titles that are too few may belong to the first columns or to the last.
        titles = [title.casefold() for title in self.titles if len(self.titles) >= self.width]
        wanted = normalize_name(given).casefold() if isinstance(given, str) else None
        if wanted is not None and titles.count(wanted) == 1:
            return titles.index(wanted)
        if str(given) in map(str, range(1, self.width + 1)):
            return int(given) - 1
        cause = "several columns have that title" if wanted in titles else "there is no such column"
        cause = "the header is shorter than the rows" if self.titles and not titles else cause
        known = f"one of {shown(', '.join(self.titles), str, 200)}, or " if titles else ""
        advice = f"give {known}a number from 1 to {self.width}"
        raise InputError(f"{self.document.name}: {option} {given}: {cause}; {advice}")

    def label(self, column: int) -> str:
        """A column's title, or its number if it has none."""
        return "".join(self.titles[column : column + 1]) or str(column + 1)

    def read(self, groups: list[Group], threads: int | None = None) -> list[Any]:
        """Each group's cells, one row of the array for each of the table's.

        They come as `Strings`, or as numbers if that is their kind and they are plainly written.
        """
        results = None
        if self.sample and len(self.document.content) - self.start >= _KERNEL_FROM:
            from clew.formats.plain_rows import read_plain_rows

            results = read_plain_rows(self, groups, threads)
        results = results or self._read_strings([columns for columns, _ in groups])
        return [self._normalized(*it) if isinstance(it, tuple) else it for it in results]

    def _read_strings(self, groups: list[list[int]]) -> list[Any]:
        results = [(array("i"), _numbering()) for _ in groups]
        rows = self.rows()
        while batch := list(islice(rows, 1 + 2048 // max(self.width, 1))):
            for at, fields in batch:
                if len(fields) > self.width:
                    advice = "" if self.separator else "; a name with blanks needs quotes"
                    cause = f"has {len(fields)} fields, not {self.width}"
                    raise self.document.error(at, cause + advice)
                fields += [""] * (self.width - len(fields))
            for columns, (codes, numbering) in zip(groups, results, strict=True):
                codes.extend([numbering[row[k]] for _, row in batch for k in columns])
        return [
            (np.asarray(codes).reshape(-1, len(columns)), list(numbering))
            for columns, (codes, numbering) in zip(groups, results, strict=True)
        ]

    def _normalized(self, codes: NDArray[np.int32], texts: list[str]) -> Strings:
        """Give fields that look alike one code."""
        if not is_decoded(joined := "".join(texts)):
            code = list(map(is_decoded, texts)).index(False)
            raise self.blame(Strings(codes, texts), code, NOT_TEXT)
        spellings = list(map(str.strip if joined.isascii() else normalize_name, texts))
        if spellings == texts:
            return Strings(codes, texts)
        numbering = _numbering()
        merged = np.array([numbering[it] for it in spellings], np.int32)
        return Strings(merged[codes], list(numbering))

    def numbers(self, cells: Any, what: str, advice: str = "") -> NDArray[Any]:
        """Some result of `read` as int64, or as float64 if any number is written as a float."""
        if not isinstance(cells, Strings):
            return np.asarray(cells)
        texts = [TRUTHS.get(text.lower(), text).replace("−", "-") for text in cells.texts]
        if self.separator == ";" or "," in "".join(texts):
            if doubt := doubtful_mark([it * is_number(it) for it in texts], self.separator):
                raise self.blame(cells, doubt[0], f"{what} is unclear: {doubt[1]}")
            texts = [text.replace(",", ".") for text in texts]
        values = list(map(parse_number, texts))
        for code, value in enumerate(values):
            if value is None:
                cause = "is not a number" if texts[code] else "is missing"
                raise self.blame(cells, code, f"{what} {cause}{advice}")
            if isinstance(value, int) and abs(value) >= 2**63:
                raise self.blame(cells, code, f"{what} is over the limit of 2**63 - 1{advice}")
        return np.array(values, float if float in map(type, values) else np.int64)[cells.codes]

    def blame(self, cells: Strings, code: int, cause: str) -> InputError:
        """The error for a field where it first stands. `cause` may hold {text} and {column}."""
        row, column = divmod(int((cells.codes == code).argmax()), cells.codes.shape[1])
        cause = cause.replace("{column}", str(column + 1))
        return self.error(row, cause.replace("{text}", shown(cells.texts[code])))

    def error(self, row: int, cause: str) -> InputError:
        """The error for a row, counted from 0 below those set aside."""
        return self.document.error(next(islice(self.rows(), row, None), (self.start,))[0], cause)


def _numbering() -> dict[str, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def _first_few(rows: Iterator[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Enough rows to judge a table by: fewer if they are long."""
    few: list[tuple[int, Any]] = []
    for row in islice(rows, _SAMPLED_ROWS):
        few.append(row)
        if len(few) >= 8 and row[0] - few[0][0] > _SAMPLED_BYTES:
            break
    return few
