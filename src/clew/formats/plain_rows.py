"""The fast route through a large table whose rows are plain, as programs write them.

It gives what `Table`'s own route would, or else declines, so it has no errors to report.
"""

import mmap
import re
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.threads import in_parallel, share, thread_count
from clew.formats.fields import BLANKS, parse_number
from clew.formats.numerals import (
    MINUS,
    UNREAD,
    ZERO,
    Text,
    byte_at,
    decimal,
    integer,
    short_integer,
    word_at,
)
from clew.formats.tokens import bounds, number_tokens, span

if TYPE_CHECKING:
    from clew.formats.table import Group, Table

# What a byte is. Those from `_SEPARATOR` on end a field, and so does `_BLANK` if none separates.
_ORDINARY, _COMMENT, _BLANK, _SEPARATOR, _LINE_END = range(5)
# How a column is read. Each way is tried if the one before it fails.
_INT32, _INTEGER, _FLOAT, _TEXT, _SKIPPED = range(5)
_QUOTE, _HASH = b'"#'
_NAN = 0x7FF8 << 48  # a float that is left to Python is NaN, with its place in the lower bits
_FLOAT_TEXT = re.compile(rb"[-+.\deE]+")
_INF = int.from_bytes(b"inf", "little")
_BLOCK = 1 << 19


def read_plain_rows(table: "Table", groups: "list[Group]", threads: int | None) -> list[Any] | None:
    """For each group of columns, an array of numbers, or the codes of strings and the strings."""
    text = np.frombuffer(table.document.content, np.uint8)
    blocks = list(table.document.blocks(_BLOCK, table.start))
    parts = thread_count(threads, len(blocks))

    def for_blocks(work: Any) -> list[Any]:
        def run(part: int) -> list[Any]:
            results = []
            for block in range(*share(len(blocks), part, parts)):
                cancellation.check()
                results.append(work(block))
            return results

        return [result for results in in_parallel(run, parts) for result in results]

    def room(block: int) -> int:
        first, stop = blocks[block]
        lines = np.count_nonzero(text[first : stop - 1] == ord(table.document.newline)) + 1
        return min(int(lines), (stop - first) // table.width + 1)

    tops = list(accumulate(for_blocks(room), initial=0))
    cells = _words(tops[-1] * sum(len(columns) for columns, _ in groups))
    # For each column: how it is read, the place of its first cell, and the step to the next.
    layout, arrays, used = np.full((table.width, 3), _SKIPPED), [], 0
    for columns, kind in groups:
        layout[columns, 0] = {"text": _TEXT, "short ids": _INT32}.get(kind, _INTEGER)
        layout[columns, 1], layout[columns, 2] = used + np.arange(len(columns)), len(columns)
        arrays.append(cells[used : (used := used + tops[-1] * len(columns))])
    form = (_classes(table), _SEPARATOR if table.separator else _BLANK, ord(table.tag or "\0"))
    views = (cells, cells.view(np.int32), cells.view(np.float64))
    failures: list[int] = []

    def read(block: int) -> int:
        if failures:
            return 0
        limits = (*blocks[block], tops[block], tops[block + 1])
        row, column = _read(text, *limits, *form, layout, *views)
        failures.extend([column] * (row < 0))
        return row

    while True:
        bottoms = for_blocks(read)
        results = []
        for array, (columns, kind) in zip(arrays, groups, strict=True):
            if not failures:
                is_short = layout[columns[0], 0] == _INT32
                rows = (views[1][: len(array)] if is_short else array).reshape(-1, len(columns))
                if bottoms[:-1] != tops[1:-1]:  # comments and blank lines left gaps
                    rows = np.concatenate(list(map(rows.__getitem__, map(slice, tops, bottoms))))
                results.append(_finished(rows[: bottoms[-1]], layout[columns[0], 0], kind, text))
                failures.extend(columns[: results[-1] is None])
        if not failures:
            return results
        if (way := layout[failures[0], 0]) >= _TEXT:
            return None
        # Between semicolons, only the whole column can show what a point means.
        failed = next(columns for columns, _ in groups if failures[0] in columns)
        layout[failed, 0] = _TEXT if table.separator == ";" and way == _INTEGER else way + 1
        failures.clear()


def _words(count: int) -> Words:
    """Room in ordinary pages: a virtual machine can be slow to supply NumPy's huge ones."""
    if count < 1 << 22:
        return np.empty(count, np.int64)
    return np.frombuffer(mmap.mmap(-1, 8 * count, access=mmap.ACCESS_COPY), np.int64)


def _classes(table: "Table") -> Text:
    classes = np.full(256, _ORDINARY, np.uint8)
    for kind, characters in enumerate([table.signs, BLANKS, table.separator, "\r\n"], 1):
        classes[list(characters.encode())] = kind
    return classes


def _finished(rows: NDArray[Any], way: int, kind: str, text: Text) -> Any:
    """What the kernel's words stand for, or None if they are not of the kind that was asked for."""
    if way <= _INTEGER:
        return rows
    if way == _TEXT:
        codes, texts = number_tokens(text, rows.ravel())
        return codes.reshape(rows.shape), texts
    floats, words = rows.view(np.float64), rows.ravel()
    for place in np.flatnonzero(np.isnan(floats)).tolist():
        found = _FLOAT_TEXT.match(text.data, int(words[place]) - _NAN)
        if not found or (value := parse_number(found[0].decode())) is None:
            return None
        floats.flat[place] = value
    if kind != "numbers":
        ids = floats.clip(1 - 2**53, 2**53 - 1).astype(np.int64)
        return ids if np.array_equal(ids, floats) else None
    return floats


@inline
def _class_at(text: Text, classes: Text, at: int) -> int:
    return classes[unsigned(byte_at(text, at))]  # type: ignore[no-any-return]


@inline
def _after_blanks(text: Text, classes: Text, at: int) -> int:
    while _class_at(text, classes, at) == _BLANK:
        at += 1
    return at


@inline
def _string(text: Text, classes: Text, ending: int, at: int, is_kept: bool) -> tuple[int, int]:
    """A field's span within its quotes or blanks, and where it ends, or -1 if it is not plain."""
    first = stop = at
    if byte_at(text, at) == _QUOTE:
        first = at = at + 1
        while byte_at(text, at) != _QUOTE or (byte_at(text, at + 1) == _QUOTE and not is_kept):
            if _class_at(text, classes, at) == _LINE_END:
                return 0, -1
            at += 1 + (text[unsigned(at)] == _QUOTE)
        stop, at = at, at + 1
    else:
        while _class_at(text, classes, at) < ending:
            byte = text[unsigned(at)]
            if byte == 0 or (byte == _HASH and text[at - 1] <= 32):
                return 0, -1  # it is no text, or may be a remark
            stop = stop if classes[byte] == _BLANK else at + 1
            at += 1
    return span(first, stop), at


@inline
def _number(
    text: Text, at: int, way: int, cells: Words, floats: NDArray[np.float64], cell: int
) -> int:
    """Store a number. Return where it ends, or -1 if it is not plain."""
    sign, first = 1, at
    if byte_at(text, at) == MINUS:
        sign, first = -1, at + 1
    if way == _INTEGER:
        value, end = integer(text, first, 0)
        cells[cell] = sign * value
        if end - first > 18 or (sign < 0 and value == 0):
            return -1
    elif word_at(text, at) & 0xFFFFFF == _INF:
        floats[cell], end = np.inf, at + 3
    else:
        number, end = decimal(text, first)
        floats[cell] = sign * number
        if number == UNREAD:
            cells[cell] = _NAN | at
    is_padded = (byte_at(text, first) == ZERO) & (unsigned(byte_at(text, first + 1) - ZERO) < 10)
    return -1 if end == first or is_padded else end


@kernel
def _read(
    text: Text,
    at: int,
    stop: int,
    row: int,
    bottom: int,
    classes: Text,
    ending: int,
    tag: int,
    layout: Words,
    cells: Words,
    halves: NDArray[np.int32],
    floats: NDArray[np.float64],
) -> tuple[int, int]:
    """Fill rows from `row` on. Return the next row, or else -1 and the column that is not plain."""
    last = len(layout) - 1
    while at < stop:
        kind = _class_at(text, classes, at)
        if kind == _COMMENT:
            if _class_at(text, classes, at + 1) not in (_BLANK, _LINE_END):
                return -1, 0  # it may be a hashtag, or a spreadsheet's error
            while _class_at(text, classes, at) != _LINE_END:
                at += 1
        if kind != _ORDINARY and kind != _SEPARATOR:
            at += 1
            continue
        if row == bottom or (tag and (text[at] != tag or byte_at(text, at + 1) > 32)):
            return -1, 0
        at += 2 * (tag > 0)
        base = marks = 0
        for column in range(last + 1):
            way, cell = layout[column, 0], unsigned(layout[column, 1] + row * layout[column, 2])
            # Short integers, one byte apart, need not wait for each other: as in simdjson, one
            # vector marks the bytes that end several of them.
            if column % 4 == 0 and at + 72 <= len(text):
                base, marks = at, signed(vector.load(text, at, 64) - ZERO > 9)
            if way <= _INTEGER and marks and at - base < 56:
                count = trailing_zeros(marks >> at - base | 1 << 8)
                value, first = short_integer(text, at, count), text[unsigned(at)]
                is_ended = classes[text[unsigned(at + count)]] == (
                    ending if column < last else _LINE_END
                )
                if is_ended & (count > 0) & ((first != ZERO) | (count == 1)):
                    if way == _INT32:
                        halves[cell] = value
                    else:
                        cells[cell] = value
                    at += count + (column < last)
                    continue
            at = _after_blanks(text, classes, at)
            if way == _INT32:
                value, end = integer(text, at, 0)
                halves[cell] = value
                if not 0 < end - at <= 9 or (text[at] == ZERO and end > at + 1):
                    return -1, column
            elif way < _TEXT:
                end = _number(text, at, way, cells, floats, cell)
            else:
                value, end = _string(text, classes, ending, at, way == _TEXT)
                if way == _TEXT:
                    cells[cell] = value
                if column == 0 and bounds(value)[0] == bounds(value)[1]:
                    return -1, 0  # the whole row may be empty
            if end < 0:
                return -1, column
            at = _after_blanks(text, classes, end)
            kind = _class_at(text, classes, at)
            if kind == _SEPARATOR:
                at = _after_blanks(text, classes, at + 1)
            elif column < last and (kind == _LINE_END or at == end or ending == _SEPARATOR):
                return -1, column
        if _class_at(text, classes, at) != _LINE_END:
            return -1, last
        row, at = row + 1, at + 1
    return row, 0
