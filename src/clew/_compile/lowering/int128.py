"""Integers of 128 bits, which bit masks of large boards need. Their kind is "long".

Code is first compiled for 64 bits. If a `<<` or a `*` of the user's overflows, it is compiled again
with long results for that operator, and whatever meets a long is long. Anything that has no long
form takes `narrowed` operands, and so leaves a large one to Python.

In memory a long is two signed words, `low + (high << 64)`, so `high` is 0 if 64 bits would do.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering.emitter import BITWISE, CHECKED, Emitter
from clew._compile.status import DEOPT, LONG_SHIFTS, OVERFLOW, Raises
from clew._compile.types.shapes import HIGHEST, LOWEST, fits_long
from clew._compile.types.values import Num, Static, Value, Word, integer, is_huge


def is_long(value: Value) -> bool:
    return isinstance(value, Num) and value.kind == "long"


def lengthened(code: Emitter, value: Value) -> Value:
    """A constant beyond 64 bits as a long, once the code has longs."""
    if code.longs and isinstance(value, Static) and is_huge(value) and fits_long(value.value):
        return Num("long", value.value)
    return value


def failure(code: Emitter, *values: Value) -> Raises:
    """What to raise for an operation on these values, which longs might manage."""
    may_fit = any(isinstance(v, Static) and is_huge(v) and fits_long(v.value) for v in values)
    return Raises(OVERFLOW, LONG_SHIFTS if may_fit and not code.longs else DEOPT)


def extended(code: Emitter, value: Num) -> Word:
    """An integer or boolean as 128 bits."""
    if value.kind == "long" or isinstance(value.word, int):
        return value.word
    return code.value(f"{'zext i1' if value.kind == 'bool' else 'sext i64'} {value.word} to i128")


def narrowed(code: Emitter, word: Word) -> Word:
    low, high = halves(code, word)
    code.require(code.test("eq", high, 0), cause=OVERFLOW)
    return low


def halves(code: Emitter, word: Word) -> tuple[Word, Word]:
    if isinstance(word, int):
        return _halves(word)
    above = code.value(f"ashr i128 {code.value(f'sub i128 {word}, {LOWEST}')}, 64")
    return _low(code, word), _low(code, above)


def joined(code: Emitter, low: Word, high: Word) -> Num:
    upper = code.value(f"shl i128 {extended(code, integer(high))}, 64")
    return Num("long", code.value(f"add i128 {upper}, {extended(code, integer(low))}"))


def to_rows(numbers: Sequence[int]) -> NDArray[np.int64]:
    """The two words of each number. Raises OverflowError if one is too large."""
    if not (fits_long(min(numbers)) and fits_long(max(numbers))):
        raise OverflowError("an integer needs more than 128 bits")
    return np.array(list(map(_halves, numbers)), np.int64)


def from_rows(rows: NDArray[np.int64]) -> list[int]:
    pairs = zip(rows[:, 0].tolist(), rows[:, 1].tolist(), strict=True)
    return [_wrapped(low + (high << 64), 128) if high else low for low, high in pairs]


def _halves(number: int) -> tuple[int, int]:
    return _wrapped(number, 64), _wrapped(number - LOWEST >> 64, 64)


def _wrapped(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def _low(code: Emitter, word: Word) -> str:
    return code.value(f"trunc i128 {word} to i64")


def test(code: Emitter, predicate: str, left: Word, right: Word) -> str:
    return code.value(f"icmp {predicate} i128 {left}, {right}")


def magnitude(code: Emitter, word: Word) -> str:
    """The absolute value, unsigned."""
    return code.call("i128", "llvm.abs.i128", ("i128", word), ("i1", 0))


def count_bits(code: Emitter, intrinsic: str, word: Word, *flags: tuple[str, Word]) -> str:
    return _low(code, code.call("i128", intrinsic, ("i128", magnitude(code, word)), *flags))


def unary(code: Emitter, symbol: str, value: Num) -> Num:
    if symbol == "abs":
        size = magnitude(code, value.word)
        code.require(test(code, "sge", size, 0))
        return Num("long", size)
    return binary(code, "^" if symbol == "~" else symbol, integer(-(symbol == "~")), value)


def binary(code: Emitter, symbol: str, left: Num, right: Num) -> Num:
    """Apply an operator to two of Python's integers, other than `/`, `**`, `//` and `%`."""
    first, second = extended(code, left), extended(code, right)
    if symbol in BITWISE:
        word = code.value(f"{BITWISE[symbol]} i128 {first}, {second}")
        is_masked = any(isinstance(w, int) and 0 <= w <= HIGHEST for w in (first, second))
        return integer(_low(code, word)) if symbol == "&" and is_masked else Num("long", word)
    if symbol in ("+", "-"):
        return Num("long", code.checked(CHECKED[symbol], "i128", first, second))
    if symbol == "*":
        if not (is_long(left) or is_long(right)):
            return Num("long", code.value(f"mul nsw i128 {first}, {second}"))
        # LLVM's signed check calls a library that not every system has.
        size = code.checked("umul", "i128", magnitude(code, first), magnitude(code, second))
        code.require(test(code, "sge", size, 0))
        return Num("long", code.value(f"mul i128 {first}, {second}"))
    if symbol == ">>":
        code.require(test(code, "sge", second, 0))
        count = code.select(test(code, "slt", second, 128), "i128", second, 127)
        return Num("long", code.value(f"ashr i128 {first}, {count}"))
    if symbol != "<<":
        raise Raises
    room = 128 - first.bit_length() if isinstance(first, int) else 128
    code.require(test(code, "ult", second, room), cause=OVERFLOW)
    shifted = code.value(f"shl i128 {first}, {second}")
    if not isinstance(first, int):
        code.require(test(code, "eq", code.value(f"ashr i128 {shifted}, {second}"), first))
    return Num("long", shifted)


def divide(code: Emitter, left: Num, right: Num) -> tuple[Num, Num]:
    """The quotient and remainder by a constant power of two, or by a positive 64-bit integer."""
    if isinstance(right.word, int) and right.word > 0 and right.word.bit_count() == 1:
        shift, mask = integer(right.word.bit_length() - 1), Num("long", right.word - 1)
        return binary(code, ">>", left, shift), binary(code, "&", left, mask)
    word, divisor = extended(code, left), narrowed(code, extended(code, right))
    code.require(code.test("sgt", divisor, 0))
    sign = code.value(f"ashr i128 {word}, 127")  # ~a // b is ~(a // b), so divide whichever is >= 0
    size = _unsigned_quotient(code, code.value(f"xor i128 {word}, {sign}"), divisor)
    quotient = code.value(f"xor i128 {size}, {sign}")
    rest = code.subtract(_low(code, word), code.multiply(_low(code, quotient), divisor))
    return Num("long", quotient), integer(rest)


def _unsigned_quotient(code: Emitter, word: Word, divisor: Word) -> str:
    """Long division, by as many bits at a time as a word holds beside the remainder.

    LLVM's own division of 128 bits calls a library that not every system has.
    """

    def zeros(number: Word, bits: int) -> str:
        return code.call(f"i{bits}", f"llvm.ctlz.i{bits}", (f"i{bits}", number), ("i1", 0))

    def long(number: Word) -> str:
        return code.value(f"zext i64 {number} to i128")

    unread = code.variable("i64", code.subtract(128, _low(code, zeros(word, 128))))
    rest, quotient = code.variable("i64", 0), code.variable("i128", 0)
    with code.loop("128") as (_, done):
        before, carried = code.load("i64", unread), code.load("i64", rest)
        code.leave_if(code.test("eq", before, 0), done)
        taken = code.least(before, code.least(zeros(carried, 64), 63))
        code.store("i64", after := code.subtract(before, taken), unread)
        digits = _low(code, code.value(f"lshr i128 {word}, {long(after)}"))
        mask = code.subtract(code.value(f"shl i64 1, {taken}"), 1)
        high, low = (
            code.value(f"shl i64 {carried}, {taken}"),
            code.value(f"and i64 {digits}, {mask}"),
        )
        part = code.value(f"or i64 {high}, {low}")
        code.store("i64", code.value(f"urem i64 {part}, {divisor}"), rest)
        earlier = code.value(f"shl i128 {code.load('i128', quotient)}, {long(taken)}")
        digit = long(code.value(f"udiv i64 {part}, {divisor}"))
        code.store("i128", code.value(f"or i128 {earlier}, {digit}"), quotient)
    return code.load("i128", quotient)
