"""The built-in functions that become instructions directly."""

import math
import operator
from collections.abc import Callable
from enum import EnumType
from functools import partial

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.lowering import (
    arithmetic,
    comparisons,
    int128,
    iteration,
    lists,
    memory,
    objects,
    sequences,
)
from clew._compile.lowering.library import emits, primitive
from clew._compile.lowering.primitives import as_character
from clew._compile.prelude import protocols
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import INT64, OTHER_DTYPE
from clew._compile.types.values import (
    NONE,
    Call,
    Choice,
    List,
    Num,
    Outcome,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    boolean,
    contents_of,
    integer,
    is_built_in,
    is_number,
    named,
)

_ZERO = integer(0)


def _number(value: Value) -> Num:
    if isinstance(value := contents_of(value), Num) and is_number(value):
        return value
    if is_built_in(value):
        raise Raises
    raise Unsupported(f"it needs a number and is given {named(value)}", "pass it one number")


@emits(len)
def length(code: Context, value: Value) -> Outcome:
    if method := objects.special(code, value, "__len__"):
        return Call(protocols.length, [method, value])
    if isinstance(value, Static) and issubclass(value.family, EnumType):
        return integer(len(value.value))
    return integer(sequences.length(code, objects.underlying(code, value)))


@emits(bool, operator.truth)
def truth(code: Context, value: Value = NONE) -> Outcome:
    if method := objects.special(code, value, "__bool__"):
        return Call(protocols.truth, [method, value])
    if method := objects.special(code, value, "__len__"):
        return Call(protocols.has_items, [method, value])
    return boolean(comparisons.truth(code, value))


@emits(abs)
def _abs(code: Context, value: Value) -> Outcome:
    if method := objects.special(code, value, "__abs__"):
        return Call(method, [value])
    return arithmetic.unary(code, "abs", _number(value))


@emits(int)
def _int(code: Context, value: Value = _ZERO) -> Value | None:
    return (
        None if issubclass(value.family, str | bytes) else _rounding("llvm.trunc.f64", code, value)
    )


@emits(math.trunc)
def _trunc(code: Context, value: Value) -> Value | None:
    is_numpys = _number(value).dtype and value.family is not float  # which Python refuses
    return None if is_numpys else _int(code, value)


def _rounding(intrinsic: str, code: Context, value: Value) -> Value:
    value = _number(value)
    if value.kind != "float":
        return value if value.kind == "long" else integer(arithmetic.whole(code, value))
    return arithmetic.truncate(code, code.call("double", intrinsic, ("double", value.word)))


@emits(round)
def _round(code: Context, value: Value) -> Value:
    return _rounding("llvm.rint.f64", code, value)


@emits(math.floor)
def _floor(code: Context, value: Value) -> Value:
    return _rounding("llvm.floor.f64", code, _via_float(code, value))


@emits(math.ceil)
def _ceil(code: Context, value: Value) -> Value:
    return _rounding("llvm.ceil.f64", code, _via_float(code, value))


def _via_float(code: Context, value: Value) -> Value:
    """NumPy's integers are rounded as floats are."""
    if isinstance(value, Num) and value.kind == "int" and value.dtype:
        code.require(arithmetic.is_exact(code, value.word))
    return value


@emits(float)
def _float(code: Context, value: Value = _ZERO) -> Value | None:
    if (text := code.text_of(value)) is not None:
        try:
            return code.literal(float(text))
        except ValueError:
            raise Raises from None
    return None if value.family is str else Num("float", arithmetic.real(code, _number(value)))


def _real_function(name: str, code: Context, value: Value) -> Value:
    """A function that Python, too, leaves to the processor or to the C library."""
    argument = arithmetic.real(code, _number(value))
    return Num("float", arithmetic.finite(code, code.call("double", name, ("double", argument))))


for _name in ("exp", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan"):
    emits(getattr(math, _name))(partial(_real_function, _name))
emits(math.sqrt)(partial(_real_function, "llvm.sqrt.f64"))


def _numpy_float(word: Word) -> Value:
    return Num("float", word, OTHER_DTYPE)


@emits(np.abs)
def _numpy_abs(code: Context, value: Value) -> Value | None:
    if not isinstance(value, Num) or value.kind not in ("int", "float"):
        return None
    dtype = value.dtype or (INT64 if value.kind == "int" else OTHER_DTYPE)
    return arithmetic.unary(code, "abs", Num(value.kind, value.word, dtype)) if dtype.sure else None


@emits(np.sqrt)
def _numpy_sqrt(code: Context, value: Value) -> Value | None:
    if not _is_double(value):
        return None
    return _numpy_float(_number(_real_function("llvm.sqrt.f64", code, value)).word)


@primitive
def c_hypot(code: Context, first: Value, second: Value) -> Value:
    sides = (("double", arithmetic.real(code, _number(each))) for each in (first, second))
    return Num("float", arithmetic.finite(code, code.call("double", "hypot", *sides)))


@emits(np.hypot)
def _numpy_hypot(code: Context, first: Value, second: Value) -> Value | None:
    if not (_is_double(first) and _is_double(second)):
        return None
    return _numpy_float(_number(c_hypot(code, first, second)).word)


def _is_double(value: Value) -> bool:
    """Whether NumPy computes a function of this number in double precision."""
    is_wide = isinstance(value, Num) and (value.family is float or value.dtype in (None, INT64))
    return is_wide and value.family in (int, float)


@emits(int.bit_count)
def _bit_count(code: Context, value: Value) -> Value:
    if (value := _number(value)).kind == "long":
        return integer(int128.count_bits(code, "llvm.ctpop.i128", value.word))
    return integer(code.call("i64", "llvm.ctpop.i64", ("i64", _magnitude(code, value))))


@emits(int.bit_length)
def _bit_length(code: Context, value: Value) -> Value:
    if (value := _number(value)).dtype:
        raise Unsupported("NumPy's integers have no `bit_length`", "convert it with int()")
    if value.kind == "long":
        zeros = int128.count_bits(code, "llvm.ctlz.i128", value.word, ("i1", 0))
        return integer(code.subtract(128, zeros))
    zeros = code.call("i64", "llvm.ctlz.i64", ("i64", _magnitude(code, value)), ("i1", 0))
    return integer(code.subtract(64, zeros))


def _magnitude(code: Context, value: Value) -> Word:
    """The absolute value, as an unsigned word."""
    return code.call("i64", "llvm.abs.i64", ("i64", arithmetic.as_index(code, value)), ("i1", 0))


@emits(operator.index)
def _index(code: Context, value: Value) -> Value:
    return value if int128.is_long(value) else integer(arithmetic.as_index(code, value))


@emits(ord)
def _ord(code: Context, text: Value) -> Value | None:
    return integer(as_character(code, text).word) if text.family is str else None


@emits(chr)
def _chr(code: Context, value: Value) -> Value:
    word = arithmetic.as_index(code, value)
    code.require(code.test("ult", word, 0x110000))
    return Num("char", word)


def _extreme(symbol: str, code: Context, *values: Value) -> Outcome | None:
    if len(values) < 2 or any(objects.is_custom(v) or comparisons.is_rich(v) for v in values):
        return None
    best = values[0]
    for value in values[1:]:
        is_better = comparisons.relation(code, symbol, value, best)
        if isinstance(is_better, int):
            best = value if is_better else best
        elif blended := sequences.blend(code, is_better, value, best):
            best = blended
        elif len(values) == 2:
            return Choice(code.widen(is_better), [lambda: values[0], lambda: values[1]])
        else:
            return None
    return best


emits(min)(partial(_extreme, "<"))
emits(max)(partial(_extreme, ">"))


@emits(range)
def _range(
    code: Context, first: Value, second: Value | None = None, third: Value | None = None
) -> Value:
    words = [arithmetic.as_index(code, value) for value in (first, second, third) if value]
    start, stop, step = {1: [0, *words, 1], 2: [*words, 1]}.get(len(words), words)[:3]
    code.require(code.test("ne", step, 0))
    return Struct(map(integer, (start, stop, step)), range)


@emits(slice)
def _slice(_code: Context, first: Value, stop: Value | None = None, step: Value = NONE) -> Value:
    return Struct([NONE, first, NONE] if stop is None else [first, stop, step], slice)


emits(iter)(iteration.iterator)


@emits(reversed)
def _reversed(code: Context, value: Value) -> Outcome | None:
    if method := objects.special(code, value, "__reversed__"):
        return Call(method, [value])
    if not isinstance(value, Span | Tup):
        return None
    backwards = Struct([NONE, NONE, integer(-1)], slice)
    return iteration.iterator(code, sequences.sliced(code, value, backwards))


@emits(tuple)
def _tuple(code: Context, value: Value = Tup(())) -> Value | None:  # noqa: B008
    match value:
        case Tup():
            return Tup(value.items)
        case Span():
            return Span(tuple, value.item, value.start, value.length, value.stride, value.padded)
        case List():
            return lists.frozen(code, value, tuple)
    return None


@emits(list, list.copy)
def _list(code: Context, value: Value | None = None) -> Value | None:
    if value is None:
        return lists.empty(code)
    is_sequence = isinstance(value, Tup | Span | List)
    return lists.made_of(code, [memory.sequence(code, value)]) if is_sequence else None


@emits(list.append)
def _append(code: Context, items: Value, value: Value) -> Value:
    lists.append(code, lists.own(code, items), value)
    return NONE


def _searching(finish: Callable[[Context, Word], str]) -> Callable[..., Value | None]:
    def search(code: Context, items: Value, wanted: Value) -> Value | None:
        if items.family is str and not (isinstance(wanted, Num) and wanted.kind == "char"):
            return None
        mask = comparisons.matches(code, items, wanted)
        return None if mask is None else integer(finish(code, mask))

    return search


@emits(tuple.index, list.index, str.index)
@_searching
def _first_match(code: Context, mask: Word) -> str:
    code.require(code.test("ne", mask, 0), cause=ValueError)
    return code.call("i64", "llvm.cttz.i64", ("i64", mask), ("i1", 1))


@emits(tuple.count, list.count, str.count)
@_searching
def _match_count(code: Context, mask: Word) -> str:
    return code.call("i64", "llvm.ctpop.i64", ("i64", mask))
