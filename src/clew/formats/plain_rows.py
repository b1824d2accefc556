"""The quick kernel for rows as programs write them: unsigned numbers, one byte apart.

It works on a block of text at a time. Vectors first find every *mark*, a byte that is no digit. The
numbers between marks can then be read without waiting for each other, as in simdjson.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.formats.numerals import (
    LOWER_E,
    MINUS,
    NEWLINE,
    PLUS,
    POINT,
    UNREAD,
    WIDEST_POWER,
    ZERO,
    Text,
    decimal,
    eight_digits,
    ends_line,
    nearest_float,
    word_within,
)
from clew.formats.tokens import span

_BLOCK = 1 << 12
_MARGIN = 32  # on either side of a block, for words and vectors that overlap its ends
_LANES = 16
_MOST_DIGITS = 19
# For each number of digits, the bits that hold their values in the last three words.
_DIGIT_BITS = np.array(
    [
        [0x0F0F0F0F0F0F0F0F << 8 * max(0, before - count) & 2**64 - 1 for before in (8, 16, 24)]
        for count in range(_MOST_DIGITS + 1)
    ]
)
_TENS = 10 ** np.arange(_MOST_DIGITS + 1, dtype=np.uint64)


def workspace() -> tuple[Text, NDArray[np.int32]]:
    """Room for a block and its marks."""
    return np.zeros(_BLOCK + 2 * _MARGIN, np.uint8), np.zeros(_BLOCK + 2 * _MARGIN, np.int32)


@kernel
def read_plain_rows(
    text: Text,
    at: int,
    limit: int,
    gap: int,
    tag: int,
    lowest: int,
    highest: int,
    whole_weights: bool,
    block: Text,
    marks: NDArray[np.int32],
    ends: NDArray[Any],
    weights: Words,
    floats: NDArray[np.float64],
) -> bool:
    """Read `text[at:limit]`, and say whether all its rows were plain.

    A row has the `tag` unless that is 0, two nodes from `lowest` to `highest`, and a weight if
    there are `weights`. Nodes are stored less `lowest`, and weights as `read_any_rows` does.
    """
    rows = 0
    while at < limit:
        size = _fill(block, text, at, limit)
        if not size:
            return False
        stop, mark, first = _MARGIN + size, 0, _MARGIN
        _find_marks(block, stop, marks)
        while first < stop:  # marks[mark] is the next from `first` on
            if ends_line(block[unsigned(first)]):
                mark, first = mark + 1, first + 1
                continue
            if tag:
                if block[unsigned(first)] != tag or block[unsigned(first + 1)] != gap:
                    return False
                mark, first = mark + 2, first + 2
            middle = signed(marks[unsigned(mark)])
            if block[unsigned(middle)] == gap:
                end, mark = signed(marks[unsigned(mark + 1)]), mark + 2
                tail, head = _whole(block, first, middle), _whole(block, middle + 1, end)
            else:
                tail, mark = _pointed_whole(block, first, marks, mark)
                middle = signed(marks[unsigned(mark)])
                if block[unsigned(middle)] != gap or lowest:  # only ids may be saved as floats
                    return False
                head, mark = _pointed_whole(block, middle + 1, marks, mark + 1)
                end, mark = signed(marks[unsigned(mark)]), mark + 1
            if min(tail, head) < lowest or max(tail, head) > highest:
                return False
            if len(weights):
                if block[unsigned(end)] != gap:
                    return False
                first, end = end + 1, signed(marks[unsigned(mark)])
                if whole_weights:
                    weights[unsigned(rows)] = weight = _whole(block, first, end)
                    if weight == UNREAD:
                        return False
                else:
                    floats[unsigned(rows)], mark = _float(block, first, marks, mark)
                    end = signed(marks[unsigned(mark)])
                    if end == first:
                        return False
                    if floats[unsigned(rows)] == UNREAD:
                        weights[unsigned(rows)] = ~span(at + first - _MARGIN, at + end - _MARGIN)
                mark += 1
            if not ends_line(block[unsigned(end)]):
                return False
            ends[unsigned(2 * rows)], ends[unsigned(2 * rows + 1)] = tail - lowest, head - lowest
            rows, first = rows + 1, end + 1
        at += size
    return True


@inline
def _fill(block: Text, text: Text, at: int, limit: int) -> int:
    """Copy as many whole lines as fit, and then a line end. Return how many bytes they are."""
    size = min(_BLOCK, limit - at)
    while size and at + size < limit and not ends_line(text[at + size - 1]):
        size -= 1
    for place in range(size):
        block[unsigned(_MARGIN + place)] = text[unsigned(at + place)]
    block[_MARGIN + size] = NEWLINE
    return size


@inline
def _find_marks(block: Text, last: int, marks: NDArray[np.int32]) -> None:
    count = 0
    for at in range(_MARGIN, last + 1, _LANES):
        others = vector.load(block, at, _LANES) - ZERO > 9
        places = vector.lane_numbers(np.int32, _LANES) + at
        count += vector.compress_store(marks, count, places, others)


@inline
def _digits(block: Text, stop: int, count: int, word: int) -> int:
    """The value of the last eight of `count` digits, or of the eight a `word` or two earlier."""
    bits = _DIGIT_BITS[unsigned(count), word]
    return eight_digits(unsigned(word_within(block, stop - 8 * word - 8) & bits))


@inline
def _many_digits(block: Text, stop: int, count: int) -> int:
    """Up to 19 digits, as an unsigned word."""
    upper = _digits(block, stop, count, 2) * 10**8 + _digits(block, stop, count, 1)
    return unsigned(upper) * _TENS[8] + unsigned(_digits(block, stop, count, 0))  # type: ignore[no-any-return]


@inline
def _whole(block: Text, first: int, stop: int) -> int:
    """The value of up to 18 digits without padding, or `UNREAD`."""
    count = stop - first
    if block[unsigned(first)] == ZERO and count > 1:
        return UNREAD
    if 0 < count <= 8:
        return _digits(block, stop, count, 0)
    return signed(_many_digits(block, stop, count)) if 0 < count < _MOST_DIGITS else UNREAD


@inline
def _pointed(block: Text, first: int, marks: NDArray[np.int32], mark: int) -> tuple[int, int, int]:
    """Read the like of 12.5 or 1.25e+01 as unsigned digits, a power of ten, and its last mark.

    The mark stays where it was if the number has another form, or too many digits.
    """
    point, stop = signed(marks[unsigned(mark)]), signed(marks[unsigned(mark + 1)])
    whole, decimals = _whole(block, first, point), stop - point - 1
    short = 0 <= decimals <= _MOST_DIGITS - (point - first) * (whole > 0)
    if block[unsigned(point)] != POINT or whole == UNREAD or not short:
        return unsigned(0), 0, mark
    digits = unsigned(whole) * _TENS[unsigned(decimals)] + _many_digits(block, stop, decimals)
    if block[unsigned(stop)] | 32 != LOWER_E:
        return digits, -decimals, mark + 1
    sign, end = block[unsigned(stop + 1)], signed(marks[unsigned(mark + 3)])
    if sign not in (PLUS, MINUS) or not 0 < end - stop - 2 <= 2:
        return unsigned(0), 0, mark
    exponent = _digits(block, end, end - stop - 2, 0)
    return digits, (-exponent if sign == MINUS else exponent) - decimals, mark + 3


@inline
def _pointed_whole(block: Text, first: int, marks: NDArray[np.int32], mark: int) -> tuple[int, int]:
    """A whole number that was saved as a float, or `UNREAD`; and the mark that ends it."""
    digits, power, last = _pointed(block, first, marks, mark)
    if last == mark or power >= 0 or block[marks[unsigned(last - 1)]] == MINUS:
        return UNREAD, mark
    if digits % _TENS[unsigned(-power)]:
        return UNREAD, mark
    return signed(digits // _TENS[unsigned(-power)]), last


@inline
def _float(block: Text, first: int, marks: NDArray[np.int32], mark: int) -> tuple[float, int]:
    """The number at `first`, which the next marks punctuate, and the mark that ends it."""
    digits, power, last = _pointed(block, first, marks, mark)
    if last > mark and abs(power) <= WIDEST_POWER:
        return nearest_float(digits, power), last
    value, stop = decimal(block, first)
    while marks[mark] < stop:
        mark += 1
    return value if marks[mark] == stop else UNREAD, mark
