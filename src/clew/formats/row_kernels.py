"""The kernels that read rows of fields, each row an edge."""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew.formats.numerals import (
    MINUS,
    PLUS,
    POINT,
    UNREAD,
    ZERO,
    Text,
    byte_at,
    decimal,
    ends_line,
    integer,
    pointed_integer,
    short_integer,
)
from clew.formats.tokens import span

# What a byte is. Those from `SEPARATOR` on end a field, and so does `BLANK` if none separates.
ORDINARY, COMMENT, BLANK, SEPARATOR, LINE_END = range(5)
# What a column holds. `TAG` is the letter that begins each of DIMACS's rows.
TAIL, HEAD, WEIGHT, TAG, IGNORED = range(5)
# How nodes are written: as ids, which Python prints alike; as names; or as numbers from 1 to n.
IDS, NAMES, COUNTED = range(3)
# How weights are read: as whole numbers; as floats; or not at all, being spelled in doubtful ways.
WHOLE, FLOAT, SPELLED = range(3)
# Why reading stopped.
DONE, TOO_FEW, TOO_MANY, BAD_QUOTE, MAYBE_COMMENT, BAD_TAG, BAD_NODE, NOT_INTEGER = range(8)

_QUOTE, _HASH = b'"#'
_BLOCK = 1 << 15


@kernel
def count_lines(text: Text, first: int, stop: int) -> int:
    """How many lines that are not empty end within `text[first:stop]`, or at the text's end."""
    lines = 0
    for block in range(first + 1, stop, _BLOCK):
        within = np.uint16(0)  # a narrow sum takes more bytes at once
        for at in range(block, min(block + _BLOCK, stop)):
            ends = ends_line(text[unsigned(at)]) > ends_line(text[unsigned(at - 1)])
            within = np.uint16(within + ends)
        lines += int(within)
    return lines + (first < stop and not ends_line(text[stop - 1]))


@inline
def _kind_at(text: Text, kinds: Text, at: int) -> int:
    return kinds[unsigned(byte_at(text, at))]  # type: ignore[no-any-return]


@inline
def _after_blanks(text: Text, kinds: Text, at: int) -> int:
    while _kind_at(text, kinds, at) == BLANK:
        at += 1
    return at


@inline
def _line_end(text: Text, at: int) -> int:
    while not ends_line(byte_at(text, at)):
        at += 1
    return at


@inline
def _field(text: Text, kinds: Text, ending: int, at: int) -> tuple[int, int, int, int]:
    """The bounds of a field within its quotes or blanks, where it ends, and any fault."""
    first = stop = at
    if byte_at(text, at) == _QUOTE:
        stop += 1
        while byte_at(text, stop) != _QUOTE or byte_at(text, stop + 1) == _QUOTE:
            if ends_line(byte_at(text, stop)):
                return first, stop, stop, BAD_QUOTE
            stop += 1 + (text[stop] == _QUOTE)
        at = _after_blanks(text, kinds, stop + 1)
        alone = _kind_at(text, kinds, at) >= ending or (ending == BLANK and at > stop + 1)
        return first + 1, stop, at, DONE if alone else BAD_QUOTE
    if byte_at(text, at) == _HASH and ending == BLANK:
        return first, first, _line_end(text, at), DONE
    fault = DONE
    while _kind_at(text, kinds, at) < ending:
        kind = _kind_at(text, kinds, at)
        # A row that began with this name would have been skipped, or this is a remark.
        if kind == COMMENT and (at == first or (stop < at and text[at] == _HASH)):
            fault = MAYBE_COMMENT
        at += 1
        stop = stop if kind == BLANK else at
    return first, stop, at, fault


@kernel
def read_any_rows(
    text: Text,
    at: int,
    limit: int,
    kinds: Text,
    ending: int,
    roles: Text,
    needed: int,
    tag: int,
    nodes: int,
    n: int,
    weighing: int,
    ends: Words,
    weights: Words,
    floats: NDArray[np.float64],
) -> tuple[int, int, int, int]:
    """Read the rows that begin from `at` to `limit`. `floats` is a view of `weights`.

    Return how many were read, why reading stopped, and the bounds of the field at fault. A float
    weight that is left for Python to read is stored as its span, inverted.
    """
    rows = 0
    while at < limit:
        kind = _kind_at(text, kinds, at)
        if kind != ORDINARY and kind != SEPARATOR:
            at = _line_end(text, at) if kind == COMMENT else at + 1
            continue
        column = filled = 0
        blank = True
        while True:
            role = roles[unsigned(column)] if column < len(roles) else IGNORED
            value, digits = short_integer(text, at)
            first = at
            stop = at = at + digits
            kind = _kind_at(text, kinds, at)
            if digits == 0 or kind < ending:
                first, stop, at, fault = _field(text, kinds, ending, first)
                if fault == BAD_QUOTE or (fault != DONE and role <= HEAD):
                    return rows, fault, first, stop
                sign = byte_at(text, first)
                start = first + (sign == (MINUS if role <= HEAD else PLUS))
                value = integer(text, start, stop)
                if value == UNREAD and role <= HEAD and nodes == IDS:
                    value = pointed_integer(text, start, stop)
                kind = _kind_at(text, kinds, at)
            if first < stop:
                blank = False
                filled += role != IGNORED
                if role <= HEAD:
                    if nodes == NAMES:
                        value = span(first, stop)
                    elif nodes == COUNTED:
                        if not 1 <= value <= n or text[unsigned(first)] == MINUS:
                            return rows, BAD_NODE, first, stop
                        value -= 1
                    elif value == UNREAD:
                        return rows, BAD_NODE, first, stop
                    elif text[unsigned(first)] <= ZERO:
                        padded = text[first + (text[first] == MINUS)] == ZERO and stop > first + 1
                        if padded and text[first + 1] != POINT:
                            return rows, BAD_NODE, first, stop
                        value = -value if text[first] == MINUS else value
                    ends[unsigned(2 * rows + role)] = value
                elif role == WEIGHT:
                    if weighing == WHOLE:
                        if value == UNREAD:
                            return rows, NOT_INTEGER, first, stop
                        weights[unsigned(rows)] = value
                    else:
                        floats[unsigned(rows)], end = decimal(text, first)
                        if floats[unsigned(rows)] == UNREAD or end != stop or weighing == SPELLED:
                            weights[unsigned(rows)] = ~span(first, stop)
                elif role == TAG and (stop > first + 1 or signed(text[first]) | 32 != tag):
                    return rows, BAD_TAG, first, stop
                elif column >= len(roles):
                    return rows, TOO_MANY, first, stop
            if kind == LINE_END:
                break
            at = _after_blanks(text, kinds, at + (kind >= ending))
            column += 1
        if not blank:
            if filled < needed:
                return rows, TOO_FEW, at, at
            rows += 1
        at += 1
    return rows, DONE, at, at
