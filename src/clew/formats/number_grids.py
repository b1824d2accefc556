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
from clew.formats.headers import counts_from, find_header, take_size
from clew.formats.legend import SAY_WALLS, Legend
from clew.formats.table import Strings, Table

_FORMATS = "mazes, letters, tables, Moving AI and ROS maps, pictures and .npy files"
_LETTER = re.compile("[A-Za-z]")
_BANNER = re.compile(r"ncols \d|%%?MatrixMarket ", re.IGNORECASE)
_SIZES = re.compile(r"[a-z_]+( \d+){2,}", re.IGNORECASE)
_ROW_LABELS = re.compile(r"|unnamed: 0|index|id|row", re.IGNORECASE)


def read_table(document: Document, legend: Legend, threads: int | None) -> GridFile:
    """Read rows of separated numbers, without any titles, labels or line of sizes."""
    table = Table(document)
    find_header(table)
    for at, fields in table.above or table.sample[:1]:
        if _BANNER.match(line := " ".join(fields)) or (table.above and _SIZES.fullmatch(line)):
            cause = f"this begins a format that is not read; the formats are {_FORMATS}"
            raise document.error(at, f"{cause}. If it is a title, begin it with #")
    if not table.sample:
        raise InputError(f"{document.name} holds no grid")
    size = take_size(table)
    firsts = [row[0] for _, row in table.sample]
    is_labelled = bool(table.titles[1:]) and len(set(firsts) - set(legend.marks)) == len(firsts)
    if is_labelled and table.is_numeric(0):
        is_labelled = bool(_ROW_LABELS.fullmatch(table.titles[0]))
    (cells,) = table.read([(list(range(is_labelled, table.width)), "numbers")], threads)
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
    _check(table, numbers, size)
    notes = ["without its header"] * bool(table.titles) + ["without its first column"] * is_labelled
    grid = of_numbers("numbers", numbers, *notes)
    if numbers.dtype.kind == "i" and numbers.min() == -1:
        doubt = f"{document.name}: -1 may be a wall, or open ground as Tiled writes it; {SAY_WALLS}"
        grid = replace(grid, _ground=doubt, _notes=(*notes, "walls not known"))
    return legend.applied(grid, marked)


def _check(table: Table, numbers: NDArray[Any], size: tuple[int, int] | None) -> None:
    """Refuse a row that was dropped, or kept, on a guess."""
    error, (height, width) = table.document.error, numbers.shape
    for at, line in [*table.comments.items(), *((at, ",".join(row)) for at, row in table.above)]:
        if re.fullmatch(rf"([^\s,;])([,;\t]\1){{{max(width - 1, 1)}}}", line):
            raise error(at, "this may be a row of walls; write them as numbers, or delete it")
    gap = min((at for at in table.empty_rows if at > table.start), default=None)
    if gap is not None and re.compile(rb"[\r\n][^#\r\n]*\d").search(table.document.content, gap):
        raise error(gap, "this row's cells are empty; fill them, or delete the line")
    top, (above, title) = table.start, table.above[-1] if table.above else (0, [])
    if size and size != numbers.shape:
        raise error(above, f"the table below has {height} rows of {width} cells")
    if not table.separator.strip() and height > 2 and numbers[0].tolist() == [height - 1, 2]:
        raise error(top, "this may be the size or a row; delete it, or use commas")
    is_counted = height > 2 and counts_from(1, [row[0] for _, row in table.sample])
    if is_counted and len(title) == width - 1 and not (table.titles or size):
        advice = "title their column 'row' if so, or else begin this line with #"
        raise error(above, f"this may be a header above numbered rows; {advice}")
    # pandas numbers the columns from 0.
    counts = not table.titles and table.separator == "," and height > 1 and width > 4
    if counts and (numbers[0] == np.arange(width)).all() and numbers[1:].max() < width - 1:
        raise error(top, "this row may number the columns; delete it, or use spaces")
