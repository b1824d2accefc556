"""The fast route through a large table whose rows are plain, as programs write them.

It gives what `Table`'s own route would, or else declines, so it has no errors to report.

Vectors find where a batch of rows begins, as in simdjson. The batch is then read a column at a
time, with a cursor in each row: each loop meets one kind of field, and no field waits for another.
"""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.bits import popcount, signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.threads import in_parallel, thread_count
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
    word_within,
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
_QUOTE, _HASH, _LF, _CR = b'"#\n\r'
_NAN = 0x7FF8 << 48  # a float that is left to Python is NaN, with its place in the lower bits
_FLOAT_TEXT = re.compile(rb"[-+.\deE]+")
_INF = int.from_bytes(b"inf", "little")
_LEAST_BLOCK, _BLOCK = 1 << 18, 1 << 22  # bytes between two checks for Ctrl-C
_BATCH_ROWS, _BATCH_BYTES = 256, 1 << 16
_LANES = 16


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
    parts = thread_count(threads, len(blocks))

    def room(block: int) -> int:
        first, stop = blocks[block]
        return min(_count_lines(text, first, stop), (stop - first) // table.width + 1)

    tops = list(accumulate(_for_each(room, len(blocks), parts), initial=0))
    words = np.empty(tops[-1] * sum(len(columns) for columns, _ in groups), np.int64)
    cells = _Cells(words, words.view(np.int32), words.view(np.float64))
    # For each column: how it is read, the place of its first cell, and the step to the next.
    layout, used = np.full((table.width, 3), _SKIPPED), 0
    for columns, kind in groups:
        layout[columns] = _WAYS[kind][0], used, len(columns)
        if kind != "text" and "." in "".join(table.sampled(columns[0])):
            layout[columns, 0] = _way_after(_INTEGER, kind, table)
        layout[columns, 1] += np.arange(len(columns))
        used += tops[-1] * len(columns)
    failures: list[int] = []

    def read(block: int) -> int:
        if failures:
            return 0
        cursors = np.empty(_BATCH_ROWS + 64, np.int32)  # with room for one more vector
        limits = (*blocks[block], tops[block], tops[block + 1])
        row, column = _read(text, *limits, syntax, layout, cursors, cells)
        if row < 0:
            failures.append(column)
        return row

    bottoms = _for_each(read, len(blocks), parts)
    while failures:
        if (way := layout[failures[0], 0]) >= _TEXT:
            return None
        columns, kind = next(group for group in groups if failures[0] in group[0])
        layout[columns, 0] = _way_after(way, kind, table)
        failures.clear()
        bottoms = _for_each(read, len(blocks), parts)
    results = []
    for columns, _ in groups:
        way, first, width = layout[columns[0]]
        view: NDArray[Any] = cells.halves if way == _INT32 else words
        rows = view[first : first + tops[-1] * width].reshape(-1, width)
        if bottoms[:-1] != tops[1:-1]:  # comments left gaps
            rows = np.concatenate([rows[a:b] for a, b in zip(tops, bottoms, strict=False)])
        results.append(_finished(rows[: bottoms[-1]], way, text))
    return None if any(it is None for it in results) else results


def _way_after(way: int, kind: str, table: "Table") -> int:
    """Between semicolons, only the whole column can show what a point means."""
    is_unclear = table.separator == ";" and way == _INTEGER
    return _TEXT if is_unclear else next(it for it in _WAYS[kind] if it > way)


def _for_each(work: Callable[[int], int], blocks: int, parts: int) -> list[int]:
    results, pending = [0] * blocks, iter(range(blocks))

    def run(_: int) -> None:
        for block in pending:
            cancellation.check()
            results[block] = work(block)

    in_parallel(run, parts)
    return results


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
def _number(text: Text, at: int, way: int, cells: _Cells, cell: int) -> int:
    """Store a number. Return where it ends, or -1 if it is not plain."""
    sign, first = 1, at
    if byte_at(text, at) == MINUS:
        sign, first = -1, at + 1
    if way <= _INTEGER:
        value, end = integer(text, first, 0)
        if way == _INT32:
            cells.halves[cell] = sign * value
        else:
            cells.words[cell] = sign * value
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
def _next_field(text: Text, syntax: _Syntax, end: int, is_last: bool) -> int:
    """Where the field begins that follows one that ends at `end`, or -1 if the row is not plain."""
    classes = syntax.classes
    at = _after_blanks(text, classes, end)
    is_separated = _class_at(text, classes, at) == _SEPARATOR
    if is_last:
        at = _after_blanks(text, classes, at + is_separated)
        return at if _class_at(text, classes, at) == _LINE_END else -1
    return at + is_separated if is_separated or (at > end and syntax.ending == _BLANK) else -1


@inline
def _read_short_integers(
    text: Text,
    classes: Text,
    ending: int,
    cursors: NDArray[np.int32],
    cells: NDArray[Any],
    cell: int,
    step: int,
) -> int:
    """Like `_read_column`, for as long as the fields are 1 to 8 bare digits. Count those."""
    for row in range(len(cursors)):
        at = unsigned(cursors[row])
        value, count = eight_digits(word_within(text, signed(at)))
        end = at + unsigned(count)
        if classes[text[end]] != ending or count == 0 or (text[at] == ZERO) & (count > 1):
            return row
        cells[unsigned(cell + row * step)], cursors[row] = value, signed(end) + 1
    return len(cursors)


@inline
def _read_column(
    text: Text,
    syntax: _Syntax,
    cursors: NDArray[np.int32],
    way: int,
    is_last: bool,
    cells: _Cells,
    cell: int,
    step: int,
) -> bool:
    """Read the field at each cursor, and move the cursor on. Say whether all were plain."""
    classes, ending = syntax.classes, _LINE_END if is_last else syntax.ending
    for row in range(len(cursors)):
        at = _after_blanks(text, classes, signed(cursors[row]))
        if way < _TEXT:
            end = _number(text, at, way, cells, unsigned(cell))
        else:
            piece, end = _string(text, classes, syntax.ending, at, way == _TEXT)
            if way == _TEXT:
                cells.words[unsigned(cell)] = piece
            if end == at and syntax.ending == _BLANK:
                return False
        if end < 0:
            return False
        at = end + 1
        if _class_at(text, classes, end) != ending:
            at = _next_field(text, syntax, end, is_last)
            if at < 0:
                return False
        cursors[row], cell = at, cell + step
    return True


@inline
def _line_starts(text: Text, at: int, stop: int, follows_end: int) -> tuple[int, int]:
    """Mark where lines that are not empty begin in 64 bytes, and say if the last byte ends one."""
    if at + 64 <= stop:
        part = vector.load(text, at, 64)
        ends = signed(part == _LF) | signed(part == _CR)
    else:
        ends = -1 << stop - at
        for place in range(stop - at):
            ends |= signed(text[at + place] in (_LF, _CR)) << place
    return (ends << 1 | follows_end) & ~ends, ends >> 63 & 1


@kernel
def _count_lines(text: Text, first: int, stop: int) -> int:
    count, follows_end = 0, 1
    for at in range(first, stop, 64):
        starts, follows_end = _line_starts(text, at, stop, follows_end)
        count += popcount(starts)
    return count


@inline
def _keep_rows(text: Text, syntax: _Syntax, cursors: NDArray[np.int32]) -> int:
    """Drop the cursors of comments, and move the rest past any tag. Count those, or return -1."""
    classes, count = syntax.classes, 0
    for line in range(len(cursors)):
        at = signed(cursors[line])
        if (classes[text[unsigned(at)]] != _ORDINARY) | (text[unsigned(at)] == _QUOTE):
            at = _after_blanks(text, classes, at)
            kind = _class_at(text, classes, at)
            if kind == _COMMENT and _class_at(text, classes, at + 1) not in (_BLANK, _LINE_END):
                return -1  # it may be a hashtag, or a spreadsheet's error
            if kind in (_COMMENT, _LINE_END):
                continue
            first, stop = bounds(_string(text, classes, syntax.ending, at, False)[0])
            if first == stop:
                return -1  # the whole row may be empty
        if syntax.tag:
            if text[at] != syntax.tag or _class_at(text, classes, at + 1) != _BLANK:
                return -1
            at += 2
        cursors[unsigned(count)] = at
        count += 1
    return count


@kernel
def _read(
    text: Text,
    at: int,
    stop: int,
    row: int,
    bottom: int,
    syntax: _Syntax,
    layout: Words,
    cursors: NDArray[np.int32],
    cells: _Cells,
) -> tuple[int, int]:
    """Fill rows from `row` on. Return the next row, or else -1 and the column that is not plain."""
    follows_end = 1
    while at < stop:
        count, limit = 0, min(at + _BATCH_BYTES, stop)
        while at < limit and count < _BATCH_ROWS:
            starts, follows_end = _line_starts(text, at, stop, follows_end)
            for lane in range(0, 64, _LANES):
                places = vector.lane_numbers(np.int32, _LANES) + (at + lane)
                count += vector.compress_store(cursors, count, places, starts >> lane & 0xFFFF)
            at += 64
        count = _keep_rows(text, syntax, cursors[:count])
        if not 0 <= count <= bottom - row:
            return -1, 0
        for column in range(len(layout) if count else 0):
            way, step, is_last = layout[column, 0], layout[column, 2], column == len(layout) - 1
            cell, batch = layout[column, 1] + row * step, cursors[:count]
            if way <= _INTEGER and batch[-1] < len(text) - 8:
                classes, ending = syntax.classes, _LINE_END if is_last else syntax.ending
                if way == _INT32:
                    done = _read_short_integers(
                        text, classes, ending, batch, cells.halves, cell, step
                    )
                else:
                    done = _read_short_integers(
                        text, classes, ending, batch, cells.words, cell, step
                    )
                cell, batch = cell + done * step, batch[done:]
            if not _read_column(text, syntax, batch, way, is_last, cells, cell, step):
                return -1, column
        row += count
    return row, 0
