"""Reading numbers from bytes, in kernels."""

import math
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, multiply_high, signed, trailing_zeros, unsigned
from clew._core.jit import inline

Text: TypeAlias = NDArray[np.uint8]

NEWLINE, PLUS, MINUS, POINT, ZERO, LOWER_E = b"\n+-.0e"
#: What `decimal` gives for the few numbers that it leaves to Python.
UNREAD = -1.0

_EACH_BYTE = 0x0101010101010101
_DIGIT_BITS = 0x0F * _EACH_BYTE
_TENS = 10 ** np.arange(9, dtype=np.uint64)
_WIDEST_POWER = 48
_POWERS = [Fraction(10) ** power for power in range(-_WIDEST_POWER, _WIDEST_POWER + 1)]
# Each power of ten is its two leading words, as a fraction of 2**128, times its scale.
_SCALES = np.array([2.0 ** math.frexp(power)[1] for power in _POWERS])
_LEADING_WORDS = np.array(
    [divmod(it * 2**128 // Fraction(_SCALES[k]), 2**64) for k, it in enumerate(_POWERS)], np.uint64
)
_HALVINGS = 0.5 ** np.arange(64)


@inline
def byte_at(text: Text, at: int) -> int:
    """A byte of the text, which goes on with line ends for ever."""
    return text[unsigned(at)] if at < len(text) else NEWLINE


@inline
def word_at(text: Text, at: int) -> int:
    """Eight bytes of the text, the first one lowest."""
    word = 0
    if at + 8 <= len(text):
        for place in range(8):  # compiles to one load
            word |= signed(text[unsigned(at + place)]) << 8 * place
    else:
        for place in range(8):
            word |= signed(byte_at(text, at + place)) << 8 * place
    return word


@inline
def _value(word: int, count: int) -> int:
    """The number that the first 0 to 8 bytes of a word spell."""
    digits = unsigned(word & _DIGIT_BITS) << unsigned(32 - 4 * count) << unsigned(32 - 4 * count)
    # Neighbouring digits merge into pairs, then into fours, then into one number.
    digits = digits * unsigned(10 << 8 | 1) >> unsigned(8) & unsigned(0x00FF00FF00FF00FF)
    digits = digits * unsigned(100 << 16 | 1) >> unsigned(16) & unsigned(0x0000FFFF0000FFFF)
    return signed(digits * unsigned(10000 << 32 | 1) >> unsigned(32))  # type: ignore[no-any-return]


@inline
def eight_digits(word: int) -> tuple[int, int]:
    """The value of the digits that begin a word, and how many they are."""
    digits = unsigned(word ^ ZERO * _EACH_BYTE)
    others = (digits | (digits + unsigned(0x76 * _EACH_BYTE))) & unsigned(_EACH_BYTE) << unsigned(7)
    count = trailing_zeros(others) >> 3
    return _value(word, count), count


@inline
def _append(digits: int, value: int, count: int) -> int:
    return signed(unsigned(digits) * _TENS[unsigned(count)] + unsigned(value))  # type: ignore[no-any-return]


@inline
def integer(text: Text, at: int, digits: int) -> tuple[int, int]:
    """Append the digits at `at` to a number, modulo 2**64. Return it, and where they end."""
    value, count = eight_digits(word_at(text, at))
    while count == 8:  # a constant step lets the processor load the next word at once
        digits, at = _append(digits, value, 8), at + 8
        value, count = eight_digits(word_at(text, at))
    return _append(digits, value, count), at + count


@inline
def decimal(text: Text, first: int) -> tuple[float, int]:
    """Read an unsigned decimal number. Return the nearest float or `UNREAD`, and where it ends.

    It ends at once if it may be no float: a long integer, or a name such as 12e3.
    """
    digits, at = signed(byte_at(text, first)) - ZERO, first + 1
    if byte_at(text, at) != POINT or not 0 <= digits <= 9:
        digits, at = integer(text, first, 0)
    count, power, has_point = at - first, 0, byte_at(text, at) == POINT
    if has_point:
        digits, end = integer(text, at + 1, digits)
        power, at = at + 1 - end, end
        count -= power
    if count == 0 or (count > 15 and not has_point):
        return 0.0, first
    if byte_at(text, at) | 32 == LOWER_E:
        sign = byte_at(text, at + 1)
        start = at + 1 + (sign in (PLUS, MINUS))
        exponent, end = 0, start
        while end < start + 3 and unsigned(byte_at(text, end) - ZERO) < 10:
            exponent, end = 10 * exponent + signed(text[unsigned(end)]) - ZERO, end + 1
        if not 0 < end - start <= 2 or not (has_point or start > at + 1):
            return 0.0, first
        power, at = power + (-exponent if sign == MINUS else exponent), end
    while count > 19 and byte_at(text, first) in (ZERO, POINT):  # leading zeros do not overflow
        count -= text[first] == ZERO
        first += 1
    if count > 19 or abs(power) > _WIDEST_POWER:
        return UNREAD, at
    return _nearest_float(unsigned(digits), power), at


@inline
def _nearest_float(digits: int, power: int) -> float:
    """`digits * 10**power`, after Eisel and Lemire; unread if very near halfway between floats."""
    if not digits:
        return 0.0
    shift, row = unsigned(leading_zeros(digits)), unsigned(power + _WIDEST_POWER)
    # The true product is less than two above this, and it has 10 or 11 bits to round away.
    product = multiply_high(digits << shift, _LEADING_WORDS[row, 0])
    half = 512 << (product < 0)
    if half - 2 <= product & (2 * half - 1) <= half:
        carried = unsigned(multiply_high(digits << shift, _LEADING_WORDS[row, 1]))
        rest = (digits << shift) * _LEADING_WORDS[row, 0] + carried
        if -2 <= signed(rest) <= 0:
            return UNREAD
        product = product + (rest < carried) | 1  # the last bit stands for the rest
    scale: float = _SCALES[row] * _HALVINGS[shift]
    return float(unsigned(product)) * scale
