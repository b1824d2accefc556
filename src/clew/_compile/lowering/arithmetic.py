"""Arithmetic as Python does it. Whatever is too large, or would raise, is left to Python.

No float is ever NaN, so floats are ordered and equal to themselves. NumPy's scalars compile where
they behave like plain numbers: while operands and results stay within their dtype.
"""

import operator
from collections.abc import Callable
from typing import Any

from clew._compile.lowering import int128
from clew._compile.lowering.emitter import BITWISE, CHECKED, Emitter
from clew._compile.status import DEOPT, LONG_PRODUCTS, LONG_SHIFTS, Raises, Unsupported
from clew._compile.types.shapes import (
    HIGHEST,
    INT64,
    LOWEST,
    OTHER_DTYPE,
    Dtype,
    check_signs,
    either_dtype,
)
from clew._compile.types.values import (
    Num,
    Value,
    Word,
    contents_of,
    integer,
    is_built_in,
    named,
    number,
)

_EXACT = 2**53  # integers up to this size are exact as floats
INFINITY = "0x7FF0000000000000"
PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_LONGER = {"<<": LONG_SHIFTS, "*": LONG_PRODUCTS}
_FLOATING = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_FOLDS: dict[str, Callable[[int, int], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "**": operator.pow,
    "//": operator.floordiv,
    "%": operator.mod,
    "/": operator.truediv,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def whole(code: Emitter, value: Num) -> Word:
    """An integer, boolean or character as 64 bits."""
    if value.kind == "long":
        return int128.narrowed(code, value.word)
    return code.widen(value.word) if value.kind == "bool" else value.word


def real(code: Emitter, value: Num) -> Word:
    if value.kind == "float":
        return value.word
    return code.value(f"sitofp i64 {whole(code, value)} to double")


def as_index(code: Emitter, value: Value) -> Word:
    """A value that Python would take as an index or a count."""
    value = contents_of(value)
    if isinstance(value, Num) and (
        value.family is int or (value.kind, value.dtype) == ("bool", None)
    ):
        return whole(code, value)
    if is_built_in(value):
        raise Raises
    raise Unsupported(f"it needs an integer and is given {named(value)}", "convert it with int()")


def binary(code: Emitter, symbol: str, left: Num, right: Num, *, may_grow: bool = False) -> Value:
    """Apply an operator. If it `may_grow`, an overflow asks for the code to be given longs."""
    dtype = _result_dtype(symbol, left, right)
    if left.kind == right.kind == "bool" and symbol in BITWISE:
        return Num("bool", code.value(f"{BITWISE[symbol]} i1 {left.word}, {right.word}"), dtype)
    if isinstance(left.word, int) and isinstance(right.word, int) and not dtype:
        return int128.lengthened(code, fold(symbol, left.word, right.word))
    if "float" in (left.kind, right.kind) or symbol == "/":
        if left.kind != "float" and right.kind != "float":
            code.require(code.both(*(is_exact(code, whole(code, each)) for each in (left, right))))
        if symbol == "**" and dtype:
            raise Unsupported("it raises a NumPy float to a power")
        return Num("float", _floating(code, symbol, real(code, left), real(code, right)), dtype)
    if symbol == "**" and left.word == 2 and not dtype:
        symbol, left = "<<", integer(1)
    overflow = _LONGER.get(symbol, DEOPT) if may_grow and not dtype else DEOPT
    has_long = not dtype and "long" in (left.kind, right.kind)
    if has_long and symbol in ("//", "%"):
        return int128.divide(code, left, right)[symbol == "%"]
    if (has_long and symbol != "**") or overflow in code.longs:
        return int128.binary(code, symbol, left, right)
    first, second = whole(code, left), whole(code, right)
    for operand, word in ((left, first), (right, second)):
        if operand.dtype != dtype:
            _within(code, word, dtype)
    return Num("int", _within(code, _integral(code, symbol, first, second, overflow), dtype), dtype)


def fold(symbol: str, left: int, right: int) -> Value:
    """Operate on two constants."""
    if symbol not in _FOLDS or (symbol in ("**", "<<") and right > 1024):
        raise Raises
    try:
        return number(_FOLDS[symbol](left, right))
    except (ArithmeticError, ValueError):
        raise Raises from None


def _result_dtype(symbol: str, left: Num, right: Num) -> Dtype | None:
    marks = [each.dtype for each in (left, right) if each.dtype]
    if not marks:
        return None
    is_sure = any(mark.sure for mark in marks)
    if left.kind == right.kind == "bool" and symbol not in BITWISE:
        raise Unsupported(f"it applies `{symbol}` to two NumPy booleans", "convert one with int()")
    if left.kind == right.kind == "bool" or "float" in (left.kind, right.kind) or symbol == "/":
        return OTHER_DTYPE._replace(sure=is_sure)
    marks = [each.dtype for each in (left, right) if each.dtype and each.kind == "int"]
    if len(marks) < 2:
        return marks[0] if marks else INT64._replace(sure=is_sure)
    first, second = marks
    if not (first.sure and second.sure and first.low == second.low):
        check_signs(marks)
    if first.sure and second.sure:
        return Dtype(min(first.low, second.low), max(first.high, second.high))
    if first.sure or second.sure:
        certain = first if first.sure else second
        return certain._replace(sure=certain == INT64)
    return either_dtype(first, second)


def _within(code: Emitter, word: Word, dtype: Dtype | None) -> Word:
    if dtype and dtype.low > LOWEST:
        span = min(dtype.high, HIGHEST) - dtype.low
        code.require(code.test("ule", code.subtract(word, dtype.low), span))
    return word


def checked(code: Emitter, symbol: str, left: Word, right: Word, overflow: int = DEOPT) -> Word:
    """Add, subtract or multiply, unless the result needs more than 64 bits."""
    if isinstance(left, int) and isinstance(right, int):
        return as_index(code, fold(symbol, left, right))
    return code.checked(CHECKED[symbol], "i64", left, right, overflow)


def _integral(code: Emitter, symbol: str, left: Word, right: Word, overflow: int) -> Word:
    if symbol in CHECKED:
        return checked(code, symbol, left, right, overflow)
    if symbol in BITWISE:
        return code.value(f"{BITWISE[symbol]} i64 {left}, {right}")
    if symbol in ("//", "%"):
        return divide(code, left, right)[symbol == "%"]
    if symbol == "**":
        return _power(code, left, right)
    if symbol == ">>":
        code.require(code.test("sge", right, 0))
        return code.value(f"ashr i64 {left}, {code.least(right, 63)}")
    if symbol != "<<":
        raise Raises
    if isinstance(left, int):
        code.require(code.test("ult", right, 64 - left.bit_length()), overflow)
        return code.value(f"shl nsw i64 {left}, {right}")
    code.require(code.test("ult", right, 64), overflow)
    shifted = code.value(f"shl i64 {left}, {right}")
    code.require(code.test("eq", code.value(f"ashr i64 {shifted}, {right}"), left), overflow)
    return shifted


def divide(code: Emitter, left: Word, right: Word) -> tuple[Word, Word]:
    """The quotient rounded down, and the remainder."""
    if isinstance(left, int) and isinstance(right, int):
        return as_index(code, fold("//", left, right)), left % right
    if isinstance(right, int) and right > 0 and right.bit_count() == 1:
        shifted = code.value(f"ashr i64 {left}, {right.bit_length() - 1}")
        return shifted, code.value(f"and i64 {left}, {right - 1}")
    if not isinstance(right, int) or right <= 0:
        with code.when(code.test("sle", right, 0), rarely=True):
            code.require(code.both(code.test("ne", right, 0), code.test("ne", left, LOWEST)))
    rest = code.value(f"srem i64 {left}, {right}")
    quotient = code.variable("i64", code.value(f"sdiv i64 {left}, {right}"))
    remainder = code.variable("i64", rest)
    with code.when(code.test("slt", code.value(f"xor i64 {rest}, {right}"), 0), rarely=True):
        is_inexact = code.test("ne", rest, 0)
        lower = code.subtract(code.load("i64", quotient), code.widen(is_inexact))
        code.store("i64", lower, quotient)
        code.store("i64", code.select(is_inexact, "i64", code.add(rest, right), 0), remainder)
    return code.load("i64", quotient), code.load("i64", remainder)


def _power(code: Emitter, base: Word, exponent: Word) -> Word:
    if exponent == 2:
        return checked(code, "*", base, base)
    code.require(code.test("sge", exponent, 0))
    # Past 63 only the bases -1, 0 and 1 fit, and for them only the exponent's parity counts.
    parity = code.add(code.value(f"and i64 {exponent}, 1"), 64)
    count = code.select(code.test("slt", exponent, 64), "i64", exponent, parity)
    product = code.variable("i64", 1)
    with code.loop(count):
        code.store("i64", checked(code, "*", code.load("i64", product), base), product)
    return code.load("i64", product)


def _floating(code: Emitter, symbol: str, left: Word, right: Word) -> Word:
    if symbol in ("/", "//", "%"):
        code.require(code.value(f"fcmp one double {right}, 0.0"))
    if symbol == "**":
        return finite(code, code.call("double", "pow", ("double", left), ("double", right)))
    if symbol in _FLOATING:
        return not_nan(code, code.value(f"{_FLOATING[symbol]} double {left}, {right}"))
    if symbol not in ("//", "%"):
        raise Raises
    return not_nan(code, _divide_floats(code, left, right)[symbol == "%"])


def _divide_floats(code: Emitter, left: Word, right: Word) -> tuple[Word, Word]:
    """Round as Python does: the remainder is exact and takes the divisor's sign."""

    def choose(flag: Word, chosen: str, other: Word) -> Word:
        return code.select(flag, "double", chosen, other)

    def signed_zero(like: Word) -> str:
        return code.call("double", "llvm.copysign.f64", ("double", "0.0"), ("double", like))

    rest = code.call("double", "fmod", ("double", left), ("double", right))
    ratio: Word = code.value(f"fdiv double {code.value(f'fsub double {left}, {rest}')}, {right}")
    is_exact = code.value(f"fcmp oeq double {rest}, 0.0")
    signs = [code.value(f"fcmp olt double {each}, 0.0") for each in (rest, right)]
    crosses = code.both(code.negate(is_exact), code.value(f"xor i1 {signs[0]}, {signs[1]}"))
    remainder = choose(crosses, code.value(f"fadd double {rest}, {right}"), rest)
    ratio = choose(crosses, code.value(f"fsub double {ratio}, 1.0"), ratio)
    floor = code.call("double", "llvm.floor.f64", ("double", ratio))
    is_short = code.value(f"fcmp ogt double {code.value(f'fsub double {ratio}, {floor}')}, 0.5")
    quotient = choose(is_short, code.value(f"fadd double {floor}, 1.0"), floor)
    zero = signed_zero(code.value(f"fdiv double {left}, {right}"))
    quotient = choose(code.value(f"fcmp oeq double {ratio}, 0.0"), zero, quotient)
    return quotient, choose(is_exact, signed_zero(right), remainder)


def not_nan(code: Emitter, word: Word) -> Word:
    code.require(code.value(f"fcmp ord double {word}, 0.0"))
    return word


def finite(code: Emitter, word: Word) -> Word:
    size = code.call("double", "llvm.fabs.f64", ("double", word))
    code.require(code.value(f"fcmp olt double {size}, {INFINITY}"))
    return word


def is_exact(code: Emitter, word: Word) -> Word:
    """Whether an integer is small enough to be sure that a float holds it."""
    return code.test("ule", code.add(word, _EXACT), 2 * _EXACT)


def truncate(code: Emitter, word: Word) -> Num:
    size = code.call("double", "llvm.fabs.f64", ("double", word))
    code.require(code.value(f"fcmp olt double {size}, {2**63}.0"))
    return integer(code.value(f"fptosi double {word} to i64"))


def unary(code: Emitter, symbol: str, value: Num) -> Value:
    """Apply "-", "+", "~" or "abs"."""
    if value.kind == "bool" and value.dtype:
        raise Unsupported(f"it applies `{symbol}` to a NumPy boolean")
    if value.kind == "float":
        if symbol == "~":
            raise Raises
        if symbol == "abs":
            word: Word = code.call("double", "llvm.fabs.f64", ("double", value.word))
        else:
            word = code.value(f"fneg double {value.word}") if symbol == "-" else value.word
        return Num("float", word, value.dtype)
    if value.kind == "long":
        return int128.unary(code, symbol, value)
    word = whole(code, value)
    if symbol == "~":
        word = code.subtract(-1, word)
    elif symbol == "-":
        word = checked(code, "-", 0, word)
    elif symbol == "abs":
        word = code.call("i64", "llvm.abs.i64", ("i64", word), ("i1", 0))
        code.require(code.test("sge", word, 0))
    return Num("int", _within(code, word, value.dtype), value.dtype)


def compare(code: Emitter, symbol: str, left: Num, right: Num) -> Word:
    predicate = PREDICATES[symbol]
    if "float" not in (left.kind, right.kind):
        if "long" in (left.kind, right.kind):
            return int128.test(code, predicate, *(int128.extended(code, v) for v in (left, right)))
        return code.test(predicate, whole(code, left), whole(code, right))
    first, second = real(code, left), real(code, right)
    if left.kind != right.kind:  # rounding the integer keeps the order, unless it makes a tie
        differ = code.value(f"fcmp one double {first}, {second}")
        rounded = whole(code, right if left.kind == "float" else left)
        code.require(code.either(differ, is_exact(code, rounded)))
    return code.value(f"fcmp o{predicate.removeprefix('s')} double {first}, {second}")


def comparison_dtype(left: Value, right: Value) -> Dtype | None:
    """Comparing a NumPy scalar gives a NumPy boolean."""
    marks = [each.dtype for each in (left, right) if isinstance(each, Num) and each.dtype]
    return OTHER_DTYPE._replace(sure=any(mark.sure for mark in marks)) if marks else None
