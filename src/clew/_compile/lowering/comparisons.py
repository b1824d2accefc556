"""Equality, order and truth, for values of any structure."""

from collections.abc import Callable
from functools import partial, reduce
from types import CellType, FunctionType, MethodType
from typing import Any

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.lowering import (
    arithmetic,
    int128,
    memory,
    objects,
    sequences,
    subroutines,
    value_classes,
    vectors,
)
from clew._compile.lowering.library import primitive
from clew._compile.prelude import protocols
from clew._compile.status import Raises, Unsupported
from clew._compile.types import classes
from clew._compile.types.shapes import ORDINAL, SETS, Scalar, is_one_word
from clew._compile.types.values import (
    NONE,
    Choice,
    Keywords,
    Label,
    List,
    Num,
    Object,
    Opaque,
    Span,
    Static,
    Tup,
    Unknown,
    Value,
    Word,
    boolean,
    integer,
    is_built_in,
    is_huge,
    named,
)

#: The special method of each order, and its reflection.
ORDERINGS = {
    "<": ("__lt__", "__gt__"),
    "<=": ("__le__", "__ge__"),
    ">": ("__gt__", "__lt__"),
    ">=": ("__ge__", "__le__"),
}
_HIDDEN = (Label, Opaque, Unknown, objects.Attributes)


def truth(code: Context, value: Value) -> Word:
    """Whether a value whose class has no `__bool__` or `__len__` of its own is true."""
    match value := objects.underlying(code, value):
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
        case Object() if value.family is Keywords:
            return int(bool(value.fields))
        case Static(source=None) if not isinstance(value.value, type):
            return int(value.value is NotImplemented or bool(value.value))
        case _ if value.family is not np.ndarray and sequences.has_length(value):
            return code.test("ne", sequences.length(code, value), 0)
        case _ if value.family not in _HIDDEN and not any(
            hasattr(value.family, name) for name in ("__bool__", "__len__")
        ):
            return 1
    raise Unsupported(f"it tests the truth of {named(value)}", "compare it, or its `len`, with 0")


def _category(value: Value) -> str:
    """Values of different categories are unequal, and have no order, unless one is "rich"."""
    if isinstance(value, Static) and value.source is None:
        return "number" if is_huge(value) else "constant"
    if isinstance(value, Num):
        return "str" if value.kind == "char" else "number"
    if isinstance(value, Tup | Span | List) or value.family is bytes:
        return "tuple" if issubclass(value.family, tuple) else value.family.__name__
    if value.family in (np.ndarray, Label, Unknown, MethodType):
        raise Unsupported(f"it compares {named(value)}", "compare single items, or tuples")
    return "rich"


def is_rich(value: Value) -> bool:
    """Whether comparing a value takes more than comparing numbers and items in order."""
    return _category(value) == "rich"


def relation(code: Context, symbol: str, left: Value, right: Value) -> Word:
    """Apply a comparison operator. An order is asked only of values that are not rich."""
    if symbol in ("==", "!="):
        flag = equal(code, left, right)
        return flag if symbol == "==" else code.negate(flag)
    if Opaque in (left.family, right.family):
        raise Unsupported("it orders attributes")
    if _category(left) != _category(right) or _category(left) in ("constant", "rich"):
        if not all(
            is_built_in(each) or isinstance(each, Static | Object) for each in (left, right)
        ):
            raise Unsupported(f"it compares {named(left)} with {named(right)}")
        raise Raises
    if isinstance(left, Num) and isinstance(right, Num):
        return arithmetic.compare(code, symbol, left, right)
    return code.test(arithmetic.PREDICATES[symbol], _order(code, symbol, left, right), 0)


def same_key(code: Context, left: Value, right: Value) -> Word:
    """Whether two keys are equal, which is refused unless that is sure to agree with `hashing`."""
    before, code.is_comparing_keys = code.is_comparing_keys, True
    try:
        return equal(code, left, right)
    finally:
        code.is_comparing_keys = before


@primitive
def keys_match(code: Context, left: Value, right: Value) -> Value:
    return boolean(same_key(code, left, right))


def equal(code: Context, left: Value, right: Value) -> Word:
    if isinstance(left, Num) and isinstance(right, Num) and left.kind == right.kind:
        return arithmetic.compare(code, "==", left, right)
    categories = {_category(left), _category(right)}
    if "rich" in categories:
        return _equal_rich(code, left, right)
    if len(categories) > 1:
        if categories & {"tuple", "list"} and arithmetic.comparison_dtype(left, right):
            raise Unsupported(f"it compares {named(left)} with {named(right)}", "apply int() to it")
        return 0
    if isinstance(left, Static) and isinstance(right, Static):
        return int(left.value == right.value)
    if isinstance(left, Num) and isinstance(right, Num):
        return arithmetic.compare(code, "==", left, right)
    if categories == {"number"}:
        return code.test("eq", _order(code, "<", left, right), 0)
    return _equal_items(code, memory.sequence(code, left), memory.sequence(code, right))


def are_alike(code: Context, left: Value, right: Value) -> bool:
    """Whether two objects are equal exactly when their fields are."""
    if not (isinstance(left, Object) and isinstance(right, Object)):
        return False
    names = tuple(sorted(left.fields))
    return (
        (left.family, left.source, right.source) == (right.family, None, None)
        and names == tuple(sorted(right.fields))
        and not any(each.family in (Opaque, CellType) for each in left.fields.values())
        and value_classes.is_fieldwise(code, left.family, names)
    )


def _equal_fields(code: Context, left: Object, right: Object) -> Word:
    flag: Word = int(left.fields.keys() == right.fields.keys())
    for name in (
        [ORDINAL] if ORDINAL in left.fields else sorted(left.fields.keys() & right.fields.keys())
    ):
        flag = code.both(flag, equal(code, left.fields[name], right.fields[name]))
    return flag


def _is_equal_only_to_itself(value: Value) -> bool:
    is_constant = isinstance(value, Static) and value.source is None
    return is_constant or isinstance(value, Object) or value.family is FunctionType


def _equal_rich(code: Context, left: Any, right: Any) -> Word:
    families = {left.family, right.family}
    if Opaque in families:
        return value_classes.opaque_equal(left, right)
    if are_alike(code, left, right):
        return _equal_fields(code, left, right)
    if families == {objects.Attributes} and isinstance(left.items[0], Object):
        return _equal_fields(code, left.items[0], right.items[0])
    if complex in families and not any(isinstance(each, Object | Static) for each in (left, right)):
        first, second = (v.items if v.family is complex else (v, integer(0)) for v in (left, right))
        return code.both(*map(partial(equal, code), first, second))
    if any(objects.special(code, each, "__eq__") for each in (left, right)):
        if not code.is_comparing_keys:
            return subroutines.call_test(code, protocols.are_equal, left, right)
        if type(None) in families or (
            all(
                classes.has_generated_equality(each) or not classes.overrides(each, "__eq__")
                for each in families
            )
            and len(families) > 1
        ):
            return 0
        raise Unsupported(
            f"it compares {named(left)} and {named(right)} as keys",
            "use keys of one class, or tuples",
        )
    inner = [objects.underlying(code, each) for each in (left, right)]
    if inner != [left, right]:
        return equal(code, *inner)
    if any(map(_is_equal_only_to_itself, (left, right))):
        return identical(code, left, right)
    if families <= set(SETS) or families == {dict}:
        return subroutines.call_test(code, protocols.are_equal, left, right)
    if is_built_in(left) and is_built_in(right):
        return 0
    raise Unsupported(
        f"it compares {named(left)} with {named(right)}", "compare sets or lists of them"
    )


def _equal_items(code: Context, left: Span | Tup, right: Span | Tup) -> Word:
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
        spans = [
            each for each in (left, right) if isinstance(each, Span) and _vector_kind(each, count)
        ]
        if len(spans) == 2 and _vector_kind(spans[0], count) == _vector_kind(spans[1], count):
            code.store(
                "i1", vectors.are_equal(code, spans[0].start, spans[1].start, int(count)), result
            )
        else:
            _pairwise(code, left, right, count, compare)
    return code.load("i1", result)


def _pairwise(
    code: Context,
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
        code.count(count)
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


def _item(code: Context, items: Span | Tup, index: Word) -> Value | Choice:
    return (
        memory.element(code, items, index) if isinstance(items, Span) else items.items[int(index)]
    )


def _order(code: Context, symbol: str, left: Value, right: Value) -> Word:
    """A word with the sign of `left - right`. Items with no order must be equal."""
    if is_rich(left) or is_rich(right) or objects.special(code, left, ORDERINGS[symbol][0]):
        sign, (holds, fails) = code.variable("i64", 0), (-1, 1) if "<" in symbol else (1, -1)
        with code.when(code.negate(equal(code, left, right))):
            flag = subroutines.call_test(code, protocols.ORDER_TESTS[symbol], left, right)
            code.store("i64", code.select(flag, "i64", holds, fails), sign)
        return code.load("i64", sign)
    if _category(left) != _category(right) or _category(left) == "constant":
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
        sign = _order(code, symbol, one, other)
        differ = code.test("ne", sign, 0)
        code.store("i64", code.select(differ, "i64", sign, code.load("i64", result)), result)
        code.leave_if(differ, leave)

    _pairwise(code, first, second, code.least(*lengths), compare)
    return code.load("i64", result)


def identical(code: Context, left: Value, right: Value) -> Word:
    """The `is` operator, where its answer does not depend on what CPython happens to share."""
    if {left.family, right.family} & {Opaque, Unknown}:
        raise Unsupported(f"it applies `is` to {named(left)} and {named(right)}")
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Static) and one.source is None and not is_huge(one):
            return int(isinstance(other, Static) and one.value is other.value)
        if isinstance(one, Num) and one.kind == "bool" and not one.dtype:
            if other.family is not bool:
                return 0
            if isinstance(other, Num) and not other.dtype:
                return equal(code, one, other)
    if left.family is not right.family and Label not in (left.family, right.family):
        return 0
    if isinstance(left, List) and isinstance(right, List):
        if left.site.boxed and right.site.boxed:
            return code.value(f"icmp eq ptr {left.start}, {right.start}")
        return int(left is right)
    if isinstance(left, Static) and isinstance(right, Static) and left.source is not None:
        return int(left.source == right.source)
    if isinstance(left, Object) and isinstance(right, Object):
        if left.source is not None and right.source is not None:
            return int(left.source == right.source)
        if ORDINAL in left.fields:
            return _equal_fields(code, left, right)
        if left is right or any(_is_fresh(each) for each in (left, right)):
            return int(left is right)
        if classes.has_identity(left.family):
            return code.test("eq", objects.identity(code, left), objects.identity(code, right))
    raise Unsupported(f"it applies `is` to {named(left)} and {named(right)}", "use `==`")


def _is_fresh(value: Value) -> bool:
    return isinstance(value, Object) and not value.is_stored and value.source is None


def matches(code: Context, items: Value, wanted: Value) -> Word | None:
    """A bit for each item that equals `wanted`, if that can be had without a loop."""
    if isinstance(items, Tup) and len(items.items) < vectors.LONGEST:
        if any(map(is_rich, (wanted, *items.items))):
            return None
        flags = (equal(code, item, wanted) for item in items.items)
        bits = [code.select(flag, "i64", 1 << i, 0) for i, flag in enumerate(flags)]
        return reduce(code.add, bits) if bits else 0
    if not (isinstance(items, Span | List) and isinstance(wanted, Num)):
        return None
    span = items if isinstance(items, Span) else memory.contents(code, items)
    if _vector_kind(span, span.length) != wanted.kind:
        return None
    return vectors.matches(code, span.start, int(span.length), arithmetic.whole(code, wanted))


@primitive
def position_by_vectors(code: Context, items: Value, wanted: Value) -> Value:
    """Where a number or character first is among others of its kind, or -1; or else None."""
    if not (vectors.HAS_MASKS and isinstance(items, Span | List) and isinstance(wanted, Num)):
        return NONE
    if isinstance(items, List) and not items.site.boxed:
        return NONE  # it has probably just been written, and a vector would wait for that
    span = items if isinstance(items, Span) else memory.contents(code, items)
    if _vector_kind(span, 1) != wanted.kind or wanted.dtype or span.item != Scalar(wanted.kind):
        return NONE
    code.count(span.length)
    return integer(vectors.position(code, span.start, span.length, arithmetic.whole(code, wanted)))


def _vector_kind(span: Span, count: Word) -> str | None:
    """The kind of a span's items, if the first `count` can be compared as one vector of words."""
    is_short = isinstance(count, int) and 0 < count <= vectors.LONGEST and span.stride == 1
    kind = span.item.kind if isinstance(span.item, Scalar) else None
    return kind if is_short and is_one_word(span.item) else None
