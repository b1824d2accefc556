"""Python's operators and displays, on values of any type. `bytecode` names these functions."""

from collections import deque
from types import GenericAlias
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, comparisons, int128, lists, memory, sequences
from clew._compile.lowering.attributes import attribute
from clew._compile.lowering.iteration import iterator
from clew._compile.lowering.labels import build_label, format_label, percent_label
from clew._compile.prelude import editing, folds, iterators, mappings, text
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import HIGHEST
from clew._compile.types.tables import SETS
from clew._compile.types.values import (
    NONE,
    Array,
    Call,
    Label,
    Num,
    Outcome,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    boolean,
    integer,
    is_huge,
    is_number,
    named,
)

__all__ = ["attribute", "build_label", "format_label", "iterator"]

_ANNOTATION = Struct(
    (), GenericAlias
)  # what `tuple[int, int]` comes to, in a nested function's signature
_MOST_REPEATS_APART = 8
_SET_OPERATIONS = {
    "|": mappings.union,
    "&": mappings.intersection,
    "-": mappings.difference,
    "^": mappings.symmetric_difference,
}


class _Summands:
    """The family of tuples that are yet to be joined."""


def truth(code: Context, value: Value) -> Value:
    return boolean(comparisons.truth(code, value))


def negation(code: Context, value: Value) -> Value:
    return boolean(code.negate(comparisons.truth(code, value)))


def identical(code: Context, left: Value, right: Value) -> Value:
    return boolean(comparisons.identical(code, left, right))


def unary(code: Context, value: Value, symbol: str) -> Value:
    if isinstance(value, Num) and is_number(value):
        return arithmetic.unary(code, symbol, value)
    if isinstance(value, Static) and is_huge(value) and symbol == "-":
        return code.literal(-value.value)
    raise _failure(f"it applies `{symbol}` to {named(value)}", value)


def _failure(reason: str, *operands: Value) -> Exception:
    """A None or a huge integer is often on a path that is never taken, so it is left to Python."""
    is_doubtful = any(is_huge(each) or each.family is type(None) for each in operands)
    return Raises() if is_doubtful else Unsupported(reason)


def partial_sum(code: Context, left: Value, right: Value) -> Outcome:
    """A `+` whose result is only ever the left operand of another."""
    parts = _summands(left, right)
    if parts and any(isinstance(part, Span) for part in parts):
        return Struct(parts, _Summands)
    return binary(code, left, right, "+")


def _summands(left: Value, right: Value) -> list[Span | Tup] | None:
    """The tuples that a `+` joins, if it joins tuples."""
    values = [
        *(left.items if isinstance(left, Struct) and left.family is _Summands else [left]),
        right,
    ]
    parts = [each for each in values if isinstance(each, Span | Tup) and _sort(each) is tuple]
    return parts if len(parts) == len(values) else None


def binary(code: Context, left: Value, right: Value, operator: str) -> Outcome:
    symbol = operator.removesuffix("=")
    in_place = symbol != operator
    if isinstance(left, Num) and isinstance(right, Num) and is_number(left) and is_number(right):
        is_users = code.frames[-1].scope is not None
        return arithmetic.binary(code, symbol, left, right, may_grow=is_users)
    if symbol == "+" and (summands := _summands(left, right)):
        return sequences.concatenated(code, tuple, summands)
    if is_huge(left) or is_huge(right):
        return _with_huge(code, symbol, left, right)
    if left.family in SETS and symbol in _SET_OPERATIONS:
        operation = Static(_SET_OPERATIONS[symbol])
        return Call(mappings.combined, [operation, left, right, boolean(in_place)])
    if symbol == "+" and {left.family, right.family} in ({Label}, {Label, str}):
        return Struct((), Label)
    if symbol == "%" and left.family is str:
        return percent_label(code, left, right)
    if symbol == "|" and (_is_annotation(left) or _is_annotation(right)):
        return _ANNOTATION
    if left.family is list and in_place:
        if symbol == "+":
            return Call(editing.extended, [left, right])
    elif symbol == "+" and _sort(left) and _sort(left) is _sort(right):
        parts = memory.sequence(code, left), memory.sequence(code, right)
        if left.family is list:
            return lists.made_of(code, parts)
        return sequences.concatenated(code, str, parts)
    elif symbol == "*" and (_sort(left) or _sort(right)):
        return _repeated(code, *((left, right) if _sort(left) else (right, left)))
    raise _failure(f"it applies `{operator}` to {named(left)} and {named(right)}", left, right)


def _is_annotation(value: Value) -> bool:
    is_class = issubclass(value.family, type | GenericAlias)
    return is_class or value.family.__module__ == "typing"


def _sort(value: Value) -> type | None:
    """Which of the sequence types a value has."""
    return next((sort for sort in (tuple, list, str) if issubclass(value.family, sort)), None)


def _with_huge(code: Context, symbol: str, left: Value, right: Value) -> Value:
    """Constants fold, and a mask or modulus wider than 64 bits leaves a natural number alone."""
    first, second = (getattr(each, "value", getattr(each, "word", None)) for each in (left, right))
    if isinstance(first, int) and isinstance(second, int):
        return int128.lengthened(code, arithmetic.fold(symbol, first, second))
    if isinstance(left, Num) and (left.kind, left.dtype) == ("int", None) and symbol in "&%":
        assert isinstance(second, int)
        is_natural = code.both(code.test("sge", left.word, 0), int(second > 0))
        code.require(is_natural, int128.failure(code, right).status)
        return (
            left if symbol == "%" else arithmetic.binary(code, "&", left, integer(second & HIGHEST))
        )
    raise int128.failure(code, left, right)


def _repeated(code: Context, value: Value, count: Value) -> Value:
    items, times = memory.sequence(code, value), arithmetic.as_index(code, count)
    if value.family is list:
        return lists.repeated(code, items, times)
    if isinstance(value, Tup) and isinstance(times, int) and times <= _MOST_REPEATS_APART:
        return Tup(value.items * times)
    return sequences.repeated(code, items, times, memory.item_shape(items))


def compare(code: Context, left: Value, right: Value, symbol: str) -> Outcome:
    if left.family in SETS or right.family in SETS:
        if symbol == "!=":
            return Call(mappings.sets_differ, [left, right])
        operands = [right, left] if ">" in symbol else [left, right]
        return Call(
            mappings.sets_compare, [*operands, boolean("=" in symbol), boolean(symbol != "==")]
        )
    flag = comparisons.relation(code, symbol, left, right)
    return Num("bool", flag, arithmetic.comparison_dtype(left, right))


def contains(code: Context, wanted: Value, items: Value) -> Outcome:
    if items.family in (dict, *SETS):
        return Call(mappings.holds, [items, wanted])
    if isinstance(items, Struct) and items.family is sequences.KEYS:
        return Call(mappings.holds, [items.items[0], wanted])
    if items.family is range:
        return Call(folds.is_in_range, [items, wanted])
    if items.family is bytes:
        raise Unsupported("it searches bytes")
    if items.family is str and not (isinstance(wanted, Num) and wanted.kind == "char"):
        return Call(text.is_within, [wanted, items])
    mask = comparisons.matches(code, items, wanted)
    return (
        Call(folds.is_among, [wanted, items]) if mask is None else boolean(code.test("ne", mask, 0))
    )


def get_item(code: Context, items: Value, key: Value) -> Outcome:
    if isinstance(items, Array):
        return sequences.array_subscript(code, items, key)
    if _sort(items):
        if isinstance(key, Struct) and key.family is slice:
            part = sequences.sliced(code, memory.sequence(code, items), key)
            return lists.made_of(code, [part]) if items.family is list else part
        index = arithmetic.as_index(code, key)
        return sequences.item(
            code, items, sequences.position(code, index, sequences.length(code, items))
        )
    if items.family is dict:
        return Call(mappings.value_of, [items, key])
    if items.family is range:
        return Call(folds.range_item, [items, key])
    if isinstance(items, Struct) and items.family is deque and key.family is not slice:
        return get_item(code, items.items[0], key)
    if _is_annotation(items):
        return _ANNOTATION
    raise _failure(f"it indexes {named(items)}", items)


def set_item(code: Context, value: Value, items: Value, key: Value) -> Outcome:
    if items.family is dict:
        return Call(mappings.assign, [items, key, value])
    if key.family is slice:
        return Call(editing.assign_slice, [lists.own(items), key, value])
    lists.assign(code, lists.own(items), arithmetic.as_index(code, key), value)
    return NONE


def delete_item(_code: Context, items: Value, key: Value) -> Outcome:
    if items.family is not list:
        raise Unsupported(f"it deletes from {named(items)}")
    return Call(editing.delete_slice if key.family is slice else editing.pop, [items, key])


def unpack(code: Context, value: Value, count: int) -> Outcome:
    """A tuple of exactly `count` items, held apart."""
    if (items := sequences.fixed(code, value, count)) is not None:
        return Tup(items)
    return Call(iterators.unpacked, [value, integer(count)])


def unpack_starred(_code: Context, value: Value, before: int, after: int) -> Outcome:
    return Call(iterators.unpacked_with_star, [value, integer(before), integer(after)])


def tuple_of(_code: Context, items: Value) -> Outcome:
    return Call(Static(tuple), [items])


def build_tuple(_code: Context, *items: Value) -> Value:
    return Tup(items)


def build_list(code: Context, *items: Value) -> Value:
    return lists.made_of(code, [Tup(items)]) if items else lists.empty(code)


def build_slice(_code: Context, *parts: Value) -> Value:
    return Struct((*parts, NONE)[:3], slice)


def build_set(_code: Context, *items: Value) -> Outcome:
    return Call(mappings.new_set, [Tup(items)])


def build_pairs(_code: Context, *operands: Any) -> Value:
    """Pair keys with values. They alternate, or else the keys come last, in a tuple."""
    *items, by_keys = operands
    if by_keys and not isinstance(items[-1], Tup):
        raise Unsupported("it builds a large dict; make that a global")
    keys, values = (items[-1].items, items[:-1]) if by_keys else (items[::2], items[1::2])
    return Tup(map(Tup, zip(keys, values, strict=True)))


def build_dict(_code: Context, pairs: Value) -> Outcome:
    return Call(mappings.new_dict, [pairs])
