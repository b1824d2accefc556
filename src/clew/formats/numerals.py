"""Reading numbers from bytes, in kernels."""

import math
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, multiply_high, signed, trailing_zeros, unsigned
from clew._core.jit import inline

Text: TypeAlias = NDArray[np.uint8]

NEWLINE, PLUS, MINUS, POINT, ZERO, LOWER_E, _RETURN = b"\n+-.0e\r"
#: What `integer` and `decimal` return for text that they cannot read.
UNREAD = -1

_EACH_BYTE = 0x0101010101010101
_LARGEST_TENTH, _LARGEST_LAST_DIGIT = divmod(2**63 - 1, 10)
WIDEST_POWER = 48
_TENS = 10 ** np.arange(9, dtype=np.uint64)


def _powers_of_ten() -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """The leading two words of each power, and the power of two that scales them, times 2**64."""
    powers = [Fraction(10) ** power for power in range(-WIDEST_POWER, WIDEST_POWER + 1)]
    scales = [2.0 ** math.frexp(power)[1] for power in powers]
    leading = [
        divmod(power * 2**128 // Fraction(scale), 2**64)
        for power, scale in zip(powers, scales, strict=True)
    ]
    return np.array(leading, np.uint64), np.array(scales)


_LEADING_BITS, _SCALES = _powers_of_ten()
_HALVINGS = 0.5 ** np.arange(64)


@inline
def byte_at(text: Text, at: int) -> int:
    """A byte of the text, which goes on with line ends for ever."""
    return text[unsigned(at)] if at < len(text) else NEWLINE


@inline
def ends_line(byte: int) -> bool:
    return (byte == NEWLINE) | (byte == _RETURN)


@inline
def word_within(text: Text, at: int) -> int:
    """Eight bytes that the text has, the first one lowest."""
    word = 0
    for place in range(8):  # compiles to one load
        word |= signed(text[unsigned(at + place)]) << 8 * place
    return word


@inline
def word_at(text: Text, at: int) -> int:
    """Like `word_within`, but anywhere."""
    if at + 8 <= len(text):
        return word_within(text, at)
    word = 0
    for place in range(8):
        word |= signed(byte_at(text, at + place)) << 8 * place
    return word


@inline
def eight_digits(digits: int) -> int:
    """The number whose digits are the bytes of an unsigned word, the first one lowest."""
    # Neighbouring digits merge into pairs, then into fours, then into one number.
    digits = digits * unsigned(10 << 8 | 1) >> unsigned(8) & unsigned(0x00FF00FF00FF00FF)
    digits = digits * unsigned(100 << 16 | 1) >> unsigned(16) & unsigned(0x0000FFFF0000FFFF)
    return signed(digits * unsigned(10000 << 32 | 1) >> unsigned(32))  # type: ignore[no-any-return]


@inline
def short_integer(text: Text, at: int) -> tuple[int, int]:
    """Read up to eight digits at once. Return their value and how many they are."""
    digits = unsigned(word_at(text, at) ^ ZERO * _EACH_BYTE)
    others = (digits | (digits + unsigned(0x76 * _EACH_BYTE))) & unsigned(_EACH_BYTE) << unsigned(7)
    count = trailing_zeros(others) >> 3
    return eight_digits(digits << unsigned(64 - 8 * count & 63)), count


@inline
def integer(text: Text, first: int, stop: int) -> int:
    """The value of text that is all digits, if it fits in 63 bits."""
    value = 0
    for at in range(first, stop):
        digit = signed(text[unsigned(at)]) - ZERO
        if not 0 <= digit <= 9 or value > _LARGEST_TENTH - (digit > _LARGEST_LAST_DIGIT):
            return UNREAD
        value = 10 * value + digit
    return value if first < stop else UNREAD


@inline
def pointed_integer(text: Text, first: int, stop: int) -> int:
    """The value of a whole number that was saved as a float, such as 12.0 or 1.20e+01."""
    point, shift = first + short_integer(text, first)[1], 0
    if stop - point > 4 and text[stop - 4] | 32 == LOWER_E and text[stop - 3] == PLUS:
        shift, stop = integer(text, stop - 2, stop), stop - 4
    value, end = integer(text, first, point), point + 1 + shift
    if value == UNREAD or byte_at(text, point) != POINT or not point < end <= min(stop, first + 19):
        return UNREAD
    for at in range(point + 1, stop):
        digit = signed(text[unsigned(at)]) - ZERO
        if not 0 <= digit <= (9 if at < end else 0):
            return UNREAD
        value = 10 * value + digit if at < end else value
    return value


@inline
def _more_digits(text: Text, at: int, digits: int) -> tuple[int, int]:
    """Append the digits at `at` to a number, modulo 2**64. Return it, and where they end."""
    value, count = short_integer(text, at)
    while count == 8:  # a constant step lets the processor load the next word at once
        digits = signed(unsigned(digits) * _TENS[8] + unsigned(value))
        at += 8
        value, count = short_integer(text, at)
    digits = signed(unsigned(digits) * _TENS[unsigned(count)] + unsigned(value * (count > 0)))
    return digits, at + count


@inline
def decimal(text: Text, first: int) -> tuple[float, int]:
    """Read an unsigned decimal number. Return the nearest float, and where the number ends."""
    digits, at = signed(byte_at(text, first)) - ZERO, first + 1
    if byte_at(text, at) != POINT or not 0 <= digits <= 9:
        digits, at = _more_digits(text, first, 0)
    count, power = at - first, 0
    if byte_at(text, at) == POINT:
        digits, end = _more_digits(text, at + 1, digits)
        power, at = at + 1 - end, end
        count -= power
    significant = count
    while significant > 19 and byte_at(text, first) in (ZERO, POINT):
        significant -= text[first] == ZERO
        first += 1
    if byte_at(text, at) | 32 == LOWER_E:
        sign = byte_at(text, at + 1)
        at += 1 + (sign in (PLUS, MINUS))
        exponent, length = short_integer(text, at)
        power += -exponent if sign == MINUS else exponent
        count, at = min(count, length), at + length
    if count == 0 or significant > 19 or abs(power) > WIDEST_POWER:
        return float(UNREAD), at
    return nearest_float(unsigned(digits), power), at


@inline
def nearest_float(digits: int, power: int) -> float:
    """`digits * 10**power`, after Eisel and Lemire; unread if very near halfway between floats."""
    if not digits:
        return 0.0
    shift, row = unsigned(leading_zeros(digits)), unsigned(power + WIDEST_POWER)
    digits <<= shift
    # The true product is less than two above this, and it has 10 or 11 bits to round away.
    product = multiply_high(digits, _LEADING_BITS[row, 0])
    half = 512 << (product < 0)
    if half - 2 <= product & (2 * half - 1) <= half:
        carried = unsigned(multiply_high(digits, _LEADING_BITS[row, 1]))
        rest = digits * _LEADING_BITS[row, 0] + carried
        if -2 <= signed(rest) <= 0:
            return UNREAD
        product = product + (rest < carried) | 1  # the last bit stands for the rest
    scale: float = _SCALES[row] * _HALVINGS[shift]
    return float(unsigned(product)) * scale
