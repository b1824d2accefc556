"""Grids of numbers, written as a table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.document import Document
from clew.formats.fields import is_number
from clew.formats.grid_file import GridFile, of_numbers
from clew.formats.headers import (
    counts_from,
    find_header,
    may_name_rows,
    numbers_rows,
    take_header,
    take_size,
)
from clew.formats.legend import SAY_WALLS, Legend
from clew.formats.table import Strings, Table

_FORMATS = "mazes, letters, tables, Moving AI and ROS maps, pictures and .npy files"
_LETTER = re.compile("[A-Za-z]")
_BANNER = re.compile(r"ncols \d|%%?MatrixMarket ", re.IGNORECASE)
_SIZES = re.compile(r"[a-z_]+( \d+){2,}", re.IGNORECASE)
_ROW_LABELS = re.compile(r"|unnamed: 0|index|id|row", re.IGNORECASE)
_COORDINATES = re.compile(r"x,y(,\w*)?|row,col(umn)?(,\w*)?", re.IGNORECASE)
_SAY_HEADER = "say if it is a row of cells with --no-header, or else --header (header=)"


def read_table(
    document: Document, legend: Legend, header: bool | None, index: bool | None, threads: int | None
) -> GridFile:
    """Read rows of separated numbers, without any titles, labels or line of sizes."""
    table = Table(document)
    if header is not False:
        find_header(table)
    for at, fields in table.above or table.sample[:1]:
        if _BANNER.match(line := " ".join(fields)) or (table.above and _SIZES.fullmatch(line)):
            cause = f"this begins a format that is not read; the formats are {_FORMATS}"
            raise document.error(at, f"{cause}. If it is a title, begin it with #")
    size = None if header is False else take_size(table)
    if header and table.sample and not (table.titles or size):
        take_header(table, 0)
    labels = 0 if index is False else _label_columns(table, legend)
    if index:  # a table that was saved twice has its rows' numbers twice
        labels = max(labels + numbers_rows(table, labels), 1)
    if labels >= table.width or not table.sample:
        raise InputError(f"{document.name} holds no grid")
    (cells,) = table.read([(list(range(labels, table.width)), "numbers")], threads)
    marked = {}
    for mark in legend.marks:
        if mark is not None and not is_number(mark):
            if not isinstance(cells, Strings) or mark not in cells.texts:
                raise InputError(f"{document.name} has no cell {mark!r}")
            marked[mark] = cells.codes == (code := cells.texts.index(mark))
            cells.texts[code] = "1"
    advice = "; if it marks an end, give --start-mark or --goal-mark (start_mark=, goal_mark=)"
    has_letter = isinstance(cells, Strings) and any(map(_LETTER.fullmatch, cells.texts))
    numbers = table.numbers(cells, "cell {column}, {text},", advice * has_letter)
    _check_dropped_rows(table, numbers.shape, size)
    if header is None:
        _check_first_row(table, numbers)
    if index is None and numbers_rows(table, labels) and numbers.shape[1] > 1:
        is_odd = bool(table.separator) and 3 <= numbers[-1, 0] > numbers[:, 1:].max()
        if is_odd or table.titles or may_name_rows(table):
            advice = "give --index if so, or else --no-index (index=)"
            raise table.error(0, f"column {labels + 1} may number the rows; {advice}")
    notes = ["without its header"] * bool(table.titles)
    if labels:
        notes.append("without its first " + (f"{labels} columns" if labels > 1 else "column"))
    grid = of_numbers("numbers", numbers, *notes)
    if numbers.dtype.kind == "i" and numbers.min() == -1:
        doubt = f"{document.name}: -1 may be a wall, or open ground as Tiled writes it; {SAY_WALLS}"
        grid = replace(grid, _ground=doubt, _notes=(*notes, "walls not known"))
    return legend.applied(grid, marked)


def _label_columns(table: Table, legend: Legend) -> int:
    """How many columns name the rows: below a header, those of text or with such a title."""
    for column, title in enumerate(table.titles[:-1]):
        fields = table.sampled(column)
        is_label = _ROW_LABELS.fullmatch(title) or not (column or table.is_numeric(column))
        if not is_label or len(set(fields) - set(legend.marks)) < len(table.sample):
            return column
    return max(len(table.titles) - 1, 0)


def _check_dropped_rows(table: Table, shape: tuple[int, ...], size: tuple[int, int] | None) -> None:
    """Refuse a title, a comment or an empty line that may be a row."""
    error, others = table.document.error, f"{{{max(shape[1] - 1, 1)}}}"
    walls = re.compile(rf"([^\s,;])([,;\t]\1){others}|#([\s,;]++(#|[-\d.]++)){others}")
    for at, line in [*table.comments.items(), *((at, ",".join(row)) for at, row in table.above)]:
        if walls.fullmatch(line) and not re.fullmatch(rf"# +{shape[0]} +{shape[1]}", line):
            raise error(at, "this may be a row of walls; write them as numbers, or delete it")
    gap = min((at for at in table.empty_rows if at > table.start), default=None)
    if gap is not None and re.compile(rb"[\r\n][^#\r\n]*\d").search(table.document.content, gap):
        raise error(gap, "this row's cells are empty; fill them, or delete the line")
    if size and size != shape:
        raise error(table.above[-1][0], f"the table below has {shape[0]} rows of {shape[1]} cells")


def _check_first_row(table: Table, numbers: NDArray[np.number[Any]]) -> None:
    """Refuse a first row that may be a header or the sizes, and a header that is not a grid's."""
    first, (height, width) = table.sample[0][1], numbers.shape
    if _COORDINATES.fullmatch(",".join(table.titles)):
        cause = "this may be a list of points, which is not read; give --header if it is a grid"
        raise table.error(0, f"{cause} (header=True)")
    if not table.separator.strip() and height > 2 and numbers[0].tolist() == [height - 1, 2]:
        raise table.error(0, f"this may be the size or a row; {_SAY_HEADER}")
    is_counted = width > 3 and (counts_from(0, first) or counts_from(1, first))
    is_bare = table.separator and height > 1 and not table.titles
    if is_counted and is_bare and numbers[1:].max() < width - 1:
        raise table.error(0, f"this row may number the columns; {_SAY_HEADER}")
