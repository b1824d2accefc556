"""The kernels behind `printing`: integers and floats to decimal digits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel

Text = NDArray[np.uint8]

_LONGEST = 25  # -2.2250738585072014e-308 and a separator
_NEWLINE, _MINUS, _POINT, _ZERO = b"\n-.0"
_INF = tuple(b"inf")
_SIGNIFICAND = 52
_UNIT_EXPONENT = 1023 + _SIGNIFICAND  # the stored exponent at which the last bit is worth 1
# Between these sizes a float's digits can be worked out exactly in 64-bit integers.
_SMALLEST, _LARGEST = 2.0**-6, 2.0**53


def spell(block: NDArray[Any], separator: str) -> bytes:
    """Spell a writable, C-ordered, 2-D block of int64 or float64, one row a line."""
    text, is_float = np.empty(block.size * _LONGEST, np.uint8), block.dtype == np.float64
    is_odd = np.zeros(block.shape, np.bool_)
    if is_float:
        sizes = np.abs(block)
        is_odd = ~((sizes >= _SMALLEST) & (sizes < _LARGEST) | (sizes == np.inf))
        is_odd &= block.view(np.int64) != 0
    odd = np.frombuffer("".join([f"{it!r}\n" for it in block[is_odd].tolist()]).encode(), np.uint8)
    size = _spell(block.view(np.int64), is_float, is_odd, odd, ord(separator), text)
    return text[:size].tobytes()


@kernel
def _spell(
    words: NDArray[np.int64],
    is_float: bool,
    is_odd: NDArray[np.bool_],
    odd: Text,
    separator: int,
    text: Text,
) -> int:
    """The numbers that `is_odd` picks are copied from `odd`, which has one a line."""
    end = copied = 0
    for row in range(words.shape[0]):
        for column in range(words.shape[1]):
            word = words[row, column]
            text[unsigned(end)] = _MINUS  # overwritten by the first digit unless it is needed
            if is_odd[row, column]:
                while odd[copied] != _NEWLINE:
                    text[end], end, copied = odd[copied], end + 1, copied + 1
                copied += 1
            elif is_float:
                end = _put_float(word, text, end + (word < 0))
            else:
                size = unsigned(0) - unsigned(word) if word < 0 else unsigned(word)
                end = _put_whole(size, text, end + (word < 0))
            text[unsigned(end)] = separator
            end += 1
        text[end - 1] = _NEWLINE
    return end


@inline
def _put_whole(value: Any, text: Text, start: int) -> int:
    """Write an unsigned integer of at most 2**63 at `start`, and return where it ends."""
    ten = unsigned(10)
    end, power = start + 1, ten
    while power <= value:
        end += 1
        power *= ten
    for place in range(end - 1, start - 1, -1):
        text[unsigned(place)] = unsigned(_ZERO) + value % ten
        value //= ten
    return end


@inline
def _put_float(bits: int, text: Text, end: int) -> int:
    exponent = bits >> _SIGNIFICAND & 0x7FF
    if exponent == 0x7FF:
        text[end], text[end + 1], text[end + 2] = _INF
        return end + 3
    significand = places = 0
    if exponent:
        significand = bits & (1 << _SIGNIFICAND) - 1 | 1 << _SIGNIFICAND
        places = _UNIT_EXPONENT - exponent
    end = _put_whole(unsigned(significand >> places), text, end)
    text[unsigned(end)] = _POINT
    return _put_fraction(significand & (1 << places) - 1, places, text, end + 1)


@inline
def _put_fraction(fraction: int, places: int, text: Text, end: int) -> int:
    """Write the fewest digits that identify `fraction / 2**places`, by Steele and White's method.

    `margin` is half the gap to the next float: digits stop once they are closer than that.
    """
    one = 2 << places
    rest, margin = 2 * fraction, 1
    while True:
        rest *= 10
        margin *= 10
        digit = rest >> places + 1
        rest &= one - 1
        down, up = rest < margin, one - rest < margin
        if down or up:
            nearer_up = 2 * rest + (digit & 1) > one  # a tie goes to the even digit
            text[unsigned(end)] = _ZERO + digit + (up and (nearer_up or not down))
            return end + 1
        text[unsigned(end)] = _ZERO + digit
        end += 1
