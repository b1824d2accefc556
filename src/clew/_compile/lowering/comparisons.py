"""Equality, order and truth, for values of any structure."""

from collections.abc import Callable
from functools import reduce
from types import FunctionType, GeneratorType, MethodType

from clew._compile.lowering import arithmetic, int128, memory, sequences, vectors
from clew._compile.lowering.emitter import Emitter
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import Scalar, is_one_word
from clew._compile.types.values import (
    Array,
    Choice,
    List,
    Num,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    is_huge,
    named,
)


def truth(code: Emitter, value: Value) -> Word:
    match value:
        case Num(kind="bool"):
            return value.word
        case Num(kind="char"):
            return 1
        case Num(kind="float"):
            return code.value(f"fcmp one double {value.word}, 0.0")
        case Num(kind="long"):
            return int128.test(code, "ne", value.word, 0)
        case Num():
            return code.test("ne", value.word, 0)
        case Static(source=None) if not isinstance(value.value, type):
            return int(bool(value.value))
        case _ if value.family in (FunctionType, GeneratorType, MethodType, type):
            return 1
        case _ if not isinstance(value, Array) and sequences.has_length(value):
            return code.test("ne", sequences.length(code, value), 0)
    raise Unsupported(f"it tests the truth of {named(value)}")


def _sort(value: Value) -> str:
    """Values of different sorts are unequal, and have no order."""
    if isinstance(value, Static) and value.source is None:
        return "number" if is_huge(value) else "constant"
    if isinstance(value, Num):
        return "str" if value.kind == "char" else "number"
    if isinstance(value, Tup | Span | List):
        return "tuple" if issubclass(value.family, tuple) else value.family.__name__
    raise Unsupported(f"it compares {named(value)}")


def relation(code: Emitter, symbol: str, left: Value, right: Value) -> Word:
    """Apply a comparison operator."""
    if symbol in ("==", "!="):
        flag = equal(code, left, right)
        return flag if symbol == "==" else code.negate(flag)
    if _sort(left) != _sort(right) or _sort(left) == "constant":
        if any(isinstance(each, Num) and each.dtype for each in (left, right)):
            raise Unsupported(f"it compares {named(left)} with {named(right)}")
        raise Raises
    if isinstance(left, Num) and isinstance(right, Num):
        return arithmetic.compare(code, symbol, left, right)
    return code.test(arithmetic.PREDICATES[symbol], _order(code, left, right), 0)


def equal(code: Emitter, left: Value, right: Value) -> Word:
    if isinstance(left, Num) and isinstance(right, Num) and left.kind == right.kind:
        return arithmetic.compare(code, "==", left, right)
    sorts = {_sort(left), _sort(right)}
    if len(sorts) > 1:
        if sorts & {"tuple", "list"} and arithmetic.comparison_dtype(left, right):
            raise Unsupported(f"it compares {named(left)} with {named(right)}")
        return 0
    if isinstance(left, Static) and isinstance(right, Static):
        return int(left.value == right.value)
    if isinstance(left, Num) and isinstance(right, Num):
        return arithmetic.compare(code, "==", left, right)
    if sorts == {"number"}:
        return code.test("eq", _order(code, left, right), 0)
    return _equal_items(code, memory.sequence(code, left), memory.sequence(code, right))


def _equal_items(code: Emitter, left: Span | Tup, right: Span | Tup) -> Word:
    lengths = memory.length_of(left), memory.length_of(right)
    same_length = code.test("eq", *lengths)
    if same_length == 0:
        return 0
    if isinstance(left, Tup) and isinstance(right, Tup):
        flag: Word = 1
        for pair in zip(left.items, right.items, strict=True):
            flag = code.both(flag, equal(code, *pair))
        return flag
    count = lengths[isinstance(lengths[1], int)]
    result = code.variable("i1", same_length)

    def compare(one: Value, other: Value, leave: str) -> None:
        same = equal(code, one, other)
        code.store("i1", code.both(code.load("i1", result), same), result)
        if isinstance(left, Span) and isinstance(right, Span):
            code.leave_if(code.negate(same), leave)

    with code.when(same_length):
        runs = [
            each for each in (left, right) if isinstance(each, Span) and _vector_kind(each, count)
        ]
        if len(runs) == 2 and _vector_kind(runs[0], count) == _vector_kind(runs[1], count):
            code.store(
                "i1", vectors.are_equal(code, runs[0].start, runs[1].start, int(count)), result
            )
        else:
            _pairwise(code, left, right, count, compare)
    return code.load("i1", result)


def _pairwise(
    code: Emitter,
    left: Span | Tup,
    right: Span | Tup,
    count: Word,
    action: Callable[[Value, Value, str], None],
) -> None:
    """Emit `action` for the first `count` pairs of items. It may leave by the label it is given."""

    def visit(index: Word, leave: str) -> None:
        def with_first(one: Value) -> None:
            code.each(_item(code, right, index), lambda other: action(one, other, leave))

        code.each(_item(code, left, index), with_first)

    if isinstance(left, Span) and isinstance(right, Span):
        code.spend(count)
        with code.loop(count) as (index, after):
            visit(index, after)
        return
    after = code.label()
    with code.ending_at(after):
        for i in range(min(len(each.items) for each in (left, right) if isinstance(each, Tup))):
            if not isinstance(count, int):
                code.leave_if(code.test("eq", count, i), after)
            elif i == count:
                break
            visit(i, after)
    code.enter(after)


def _item(code: Emitter, items: Span | Tup, index: Word) -> Value | Choice:
    return (
        memory.element(code, items, index) if isinstance(items, Span) else items.items[int(index)]
    )


def _order(code: Emitter, left: Value, right: Value) -> Word:
    """A word with the sign of `left - right`. Items with no order must be equal."""
    if _sort(left) != _sort(right) or _sort(left) == "constant":
        code.require(equal(code, left, right))
        return 0
    if isinstance(left, Num) and isinstance(right, Num):
        above, below = (code.widen(arithmetic.compare(code, sign, left, right)) for sign in "><")
        return code.subtract(above, below)
    if is_huge(left) or is_huge(right):
        if float in (left.family, right.family):
            raise Raises
        for each in (left, right):
            if isinstance(each, Num) and each.kind == "long":  # only 64 bits are surely smaller
                fits = code.test("eq", int128.halves(code, each.word)[1], 0)
                code.require(fits, int128.failure(code, left, right).status)
        one, other = (each.value if isinstance(each, Static) else 0 for each in (left, right))
        return int(one > other) - int(one < other)
    first, second = memory.sequence(code, left), memory.sequence(code, right)
    lengths = memory.length_of(first), memory.length_of(second)
    result = code.variable("i64", code.subtract(*lengths))

    def compare(one: Value, other: Value, leave: str) -> None:
        sign = _order(code, one, other)
        differ = code.test("ne", sign, 0)
        code.store("i64", code.select(differ, "i64", sign, code.load("i64", result)), result)
        code.leave_if(differ, leave)

    _pairwise(code, first, second, code.least(*lengths), compare)
    return code.load("i64", result)


def identical(code: Emitter, left: Value, right: Value) -> Word:
    """The `is` operator, where its answer does not depend on what CPython happens to share."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Static) and one.source is None and not is_huge(one):
            return int(isinstance(other, Static) and one.value is other.value)
        if isinstance(one, Num) and one.kind == "bool" and not one.dtype:
            if other.family is not bool:
                return 0
            if isinstance(other, Num) and not other.dtype:
                return equal(code, one, other)
    raise Unsupported(f"it applies `is` to {named(left)} and {named(right)}")


def matches(code: Emitter, items: Value, wanted: Value) -> Word | None:
    """A bit for each item that equals `wanted`, if that can be had without a loop."""
    if isinstance(items, Tup) and len(items.items) < vectors.LONGEST:
        if any(type(item) is Struct for item in items.items):
            return None
        flags = (equal(code, item, wanted) for item in items.items)
        bits = [code.select(flag, "i64", 1 << i, 0) for i, flag in enumerate(flags)]
        return reduce(code.add, bits) if bits else 0
    if not (isinstance(items, Span | List) and isinstance(wanted, Num)):
        return None
    run = items if isinstance(items, Span) else memory.contents(code, items)
    if _vector_kind(run, run.length) != wanted.kind:
        return None
    return vectors.matches(code, run.start, int(run.length), arithmetic.whole(code, wanted))


def _vector_kind(run: Span, count: Word) -> str | None:
    """The kind of a run's items, if the first `count` can be compared as one vector of words."""
    is_short = isinstance(count, int) and 0 < count <= vectors.LONGEST and run.stride == 1
    kind = run.item.kind if isinstance(run.item, Scalar) else None
    return kind if is_short and is_one_word(run.item) else None
