"""The fast route through a large table whose rows are plain, as programs write them.

It gives what `Table`'s own route would, or else declines, so it has no errors to report.
"""

import re
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._run.blocks import for_each_block
from clew._run.threads import thread_count
from clew.formats.fields import BLANKS, parse_number
from clew.formats.numerals import (
    MINUS,
    UNREAD,
    ZERO,
    Text,
    byte_at,
    decimal,
    eight_digits,
    integer,
    word_at,
)
from clew.formats.tokens import bounds, number_tokens, span

if TYPE_CHECKING:
    from clew.formats.table import Group, Table

# What a byte is. Those from `_SEPARATOR` on end a field, and so does `_BLANK` if none separates.
_ORDINARY, _COMMENT, _BLANK, _SEPARATOR, _LINE_END = range(5)
# How a column is read. `_WHOLE` is for ids that were saved as floats.
_INT32, _INTEGER, _WHOLE, _FLOAT, _TEXT, _SKIPPED = range(6)
# The ways that are tried in turn for each kind of column.
_WAYS = {
    "short ids": [_INT32, _INTEGER, _WHOLE, _TEXT],
    "ids": [_INTEGER, _WHOLE, _TEXT],
    "numbers": [_INTEGER, _FLOAT, _TEXT],
    "text": [_TEXT],
}
_QUOTE, _HASH = b'"#'
_NAN = 0x7FF8 << 48  # a float that is left to Python is NaN, with its place in the lower bits
_FLOAT_TEXT = re.compile(rb"[-+.\deE]+")
_INF = int.from_bytes(b"inf", "little")
_LEAST_BLOCK, _BLOCK = 1 << 18, 1 << 22  # bytes between two checks for Ctrl-C


class _Syntax(NamedTuple):
    classes: Text
    #: The class that ends a field.
    ending: int
    #: The letter that begins each row, or 0.
    tag: int


class _Cells(NamedTuple):
    """Three views of the memory that holds all the results."""

    words: Words
    halves: NDArray[np.int32]
    floats: NDArray[np.float64]


def read_plain_rows(table: "Table", groups: "list[Group]", threads: int | None) -> list[Any] | None:
    """For each group of columns, an array of numbers, or the codes of strings and the strings."""
    text, syntax = np.frombuffer(table.document.content, np.uint8), _syntax(table)
    # Small enough that a thread that starts late does fewer, but few, since each needs the GIL.
    size = min(max((len(text) - table.start) // 32, _LEAST_BLOCK), _BLOCK)
    blocks = list(table.document.blocks(size, table.start))
    threads = thread_count(threads, len(blocks))

    def room(block: int, _thread: int) -> int:
        first, stop = blocks[block]
        lines = _count(text[first : stop - 1], ord(table.document.newline)) + 1
        return min(lines, (stop - first) // table.width + 1)

    tops = list(accumulate(for_each_block(room, len(blocks), threads), initial=0))
    words = np.empty(tops[-1] * sum(len(columns) for columns, _ in groups), np.int64)
    cells = _Cells(words, words.view(np.int32), words.view(np.float64))
    # For each column: how it is read, the place of its first cell, and the step to the next.
    layout, used = np.full((table.width, 3), _SKIPPED), 0
    for columns, kind in groups:
        layout[columns] = _WAYS[kind][0], used, len(columns)
        layout[columns, 1] += np.arange(len(columns))
        used += tops[-1] * len(columns)
    failures: list[int] = []

    def read(block: int, _thread: int) -> int:
        if failures:
            return 0
        limits = (*blocks[block], tops[block], tops[block + 1])
        row, column = _read(text, *limits, syntax, layout, cells)
        if row < 0:
            failures.append(column)
        return row

    while (bottoms := for_each_block(read, len(blocks), threads)) and failures:
        if (way := layout[failures[0], 0]) >= _TEXT:
            return None
        columns, kind = next(group for group in groups if failures[0] in group[0])
        # Between semicolons, only the whole column can show what a point means.
        is_unclear = table.separator == ";" and way == _INTEGER
        layout[columns, 0] = _TEXT if is_unclear else next(it for it in _WAYS[kind] if it > way)
        failures.clear()
    results = []
    for columns, _ in groups:
        way, first, width = layout[columns[0]]
        view: NDArray[Any] = cells.halves if way == _INT32 else words
        rows = view[first : first + tops[-1] * width].reshape(-1, width)
        if bottoms[:-1] != tops[1:-1]:  # comments and empty lines left gaps
            rows = np.concatenate([rows[a:b] for a, b in zip(tops, bottoms, strict=False)])
        results.append(_finished(rows[: bottoms[-1]], way, text))
    return None if any(it is None for it in results) else results


def _syntax(table: "Table") -> _Syntax:
    classes = np.full(256, _ORDINARY, np.uint8)
    for kind, characters in enumerate([table.signs, BLANKS, table.separator, "\r\n"], 1):
        classes[list(characters.encode())] = kind
    return _Syntax(classes, _SEPARATOR if table.separator else _BLANK, ord(table.tag or "\0"))


def _finished(rows: Words, way: int, text: Text) -> Any:
    """What the kernel's words stand for, or None if a float overflows."""
    if way == _TEXT:
        codes, texts = number_tokens(text, rows.ravel())
        return codes.reshape(rows.shape), texts
    if way != _FLOAT:
        return rows
    floats = rows.view(np.float64)
    for place in np.flatnonzero(np.isnan(floats)).tolist():
        found = _FLOAT_TEXT.match(text.data, int(rows.flat[place]) - _NAN)
        if not found or (value := parse_number(found[0].decode())) is None:
            return None
        floats.flat[place] = value
    return floats


@kernel
def _count(text: Text, byte: int) -> int:
    count = np.int32(0)  # narrow, so that a vector holds more counts
    for at in range(len(text)):
        count = np.int32(count + (text[at] == np.uint8(byte)))
    return count  # type: ignore[return-value]


@kernel
def _read(
    text: Text,
    at: int,
    stop: int,
    row: int,
    bottom: int,
    syntax: _Syntax,
    layout: Words,
    cells: _Cells,
) -> tuple[int, int]:
    """Fill rows from `row` on. Return the next row, or else -1 and the column that is not plain."""
    while at < stop:
        if syntax.tag or unsigned(text[unsigned(at)] - ZERO) >= 10:
            at = _first_field(text, syntax, at)
            if at >= 0 and _class_at(text, syntax, at) == _LINE_END:
                at += 1
                continue
        if at < 0 or row == bottom:
            return -1, 0
        for column in range(len(layout)):
            way, cell = layout[column, 0], unsigned(layout[column, 1] + row * layout[column, 2])
            is_last = column == len(layout) - 1
            if way <= _INTEGER and at + 8 < len(text):  # nearly all have one to eight bare digits
                value, count = eight_digits(word_at(text, at))
                ending = _LINE_END if is_last else syntax.ending
                is_bare = syntax.classes[text[unsigned(at + count)]] == ending
                if is_bare and count and not (text[unsigned(at)] == ZERO) & (count > 1):
                    _store(cells, cell, way, value)
                    at += count + 1
                    continue
            at = _after_blanks(text, syntax, at)
            if way < _TEXT:
                end = _number(text, at, way, cells, cell)
            else:
                piece, end = _string(text, syntax, at, way == _TEXT)
                if way == _TEXT:
                    cells.words[cell] = piece
            at = -1 if end < 0 else _next_field(text, syntax, end, is_last)
            if at < 0:
                return -1, column
        row += 1
    return row, 0


@inline
def _class_at(text: Text, syntax: _Syntax, at: int) -> int:
    return syntax.classes[unsigned(byte_at(text, at))]  # type: ignore[no-any-return]


@inline
def _after_blanks(text: Text, syntax: _Syntax, at: int) -> int:
    while _class_at(text, syntax, at) == _BLANK:
        at += 1
    return at


@inline
def _first_field(text: Text, syntax: _Syntax, at: int) -> int:
    """Where a line's first field begins, or its end if it has none, or -1 if it is not plain."""
    at = _after_blanks(text, syntax, at)
    if _class_at(text, syntax, at) == _COMMENT:
        if _class_at(text, syntax, at + 1) not in (_BLANK, _LINE_END):
            return -1  # it may be a hashtag, or a spreadsheet's error
        while _class_at(text, syntax, at) != _LINE_END:
            at += 1
    if _class_at(text, syntax, at) == _LINE_END:
        return at
    if syntax.tag:
        if text[at] != syntax.tag or _class_at(text, syntax, at + 1) != _BLANK:
            return -1
        at = _after_blanks(text, syntax, at + 1)
    if unsigned(byte_at(text, at) - ZERO) < 10:
        return at
    first, stop = bounds(_string(text, syntax, at, False)[0])
    return at if first < stop else -1  # the whole row may be empty


@inline
def _next_field(text: Text, syntax: _Syntax, end: int, is_last: bool) -> int:
    """Where the field or line begins that follows a field, or -1 if the row is not plain."""
    at = _after_blanks(text, syntax, end)
    if _class_at(text, syntax, at) == _SEPARATOR:
        at = _after_blanks(text, syntax, at + 1)
    elif not is_last and (at == end or syntax.ending != _BLANK):
        return -1
    if is_last:
        return at + 1 if _class_at(text, syntax, at) == _LINE_END else -1
    return at


@inline
def _store(cells: _Cells, cell: int, way: int, value: int) -> None:
    if way == _INT32:
        cells.halves[cell] = value
    else:
        cells.words[cell] = value


@inline
def _number(text: Text, at: int, way: int, cells: _Cells, cell: int) -> int:
    """Store a number. Return where it ends, or -1 if it is not plain."""
    sign, first = (-1, at + 1) if byte_at(text, at) == MINUS else (1, at)
    if way <= _INTEGER:
        value, end = integer(text, first, 0)
        _store(cells, cell, way, sign * value)
        if end - first > (9 if way == _INT32 else 18) or (sign < 0 and value == 0):
            return -1
    else:
        number, end = decimal(text, first)
        if way == _WHOLE:
            if not 0 <= number < 2**53 or number != signed(number):
                return -1
            cells.words[cell] = sign * signed(number)
        elif number == UNREAD:
            cells.words[cell] = _NAN | at
        elif end == at and word_at(text, at) & 0xFFFFFF == _INF:
            cells.floats[cell], end = np.inf, at + 3
        else:
            cells.floats[cell] = sign * number
    is_padded = (byte_at(text, first) == ZERO) & (unsigned(byte_at(text, first + 1) - ZERO) < 10)
    return -1 if end == first or is_padded else end


@inline
def _string(text: Text, syntax: _Syntax, at: int, is_kept: bool) -> tuple[int, int]:
    """A field's span within its quotes or blanks, and where it ends, or -1 if it is not plain."""
    first = stop = at
    if byte_at(text, at) == _QUOTE:
        first = at = at + 1
        while byte_at(text, at) != _QUOTE or (byte_at(text, at + 1) == _QUOTE and not is_kept):
            if _class_at(text, syntax, at) == _LINE_END:
                return 0, -1
            at += 1 + (text[unsigned(at)] == _QUOTE)
        return span(first, at), at + 1
    while _class_at(text, syntax, at) < syntax.ending:
        byte = text[unsigned(at)]
        if byte == 0 or (byte == _HASH and text[at - 1] <= 32):
            return 0, -1  # it is no text, or may be a remark
        stop = stop if syntax.classes[byte] == _BLANK else at + 1
        at += 1
    return span(first, stop), -1 if at == first and syntax.ending == _BLANK else at
