"""Python's operators and displays, on values of any type. `bytecode` names these functions."""

from collections.abc import Sequence
from enum import EnumType
from types import GenericAlias
from typing import Any

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering import (
    arithmetic,
    comparisons,
    int128,
    lists,
    memory,
    reflection,
    sequences,
)
from clew._compile.lowering.attributes import attribute
from clew._compile.lowering.builtin import length, truth
from clew._compile.lowering.formatting import build_string, format_value, percent
from clew._compile.lowering.iteration import iterator
from clew._compile.lowering.objects import is_custom, set_attribute, special, underlying
from clew._compile.lowering.reflection import is_instance
from clew._compile.prelude import dicts, editing, folds, iterators, protocols, sets, text
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import HIGHEST, SEQUENCES, SETS
from clew._compile.types.values import (
    NONE,
    Array,
    Call,
    Internal,
    Keywords,
    Label,
    Num,
    Object,
    Outcome,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    boolean,
    contents_of,
    integer,
    is_built_in,
    is_huge,
    is_number,
    named,
)

__all__ = [
    "attribute",
    "build_string",
    "format_value",
    "is_instance",
    "iterator",
    "length",
    "set_attribute",
    "truth",
]

# What `tuple[int, int]` comes to, in a nested function's signature.
_ANNOTATION = Struct((), GenericAlias)
_MOST_REPEATS_APART = 8
_SET_OPERATIONS = {
    "|": sets.union,
    "&": sets.intersection,
    "-": sets.difference,
    "^": sets.symmetric_difference,
}
_BINARY_NAMES = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
    "@": "matmul",
}
_UNARY_NAMES = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_VIEWS = (sequences.KEYS, sequences.ITEMS)


class _Summands(Internal):
    """The family of sequences that are yet to be joined."""


def negation(code: Context, value: Value) -> Value:
    return boolean(code.negate(comparisons.truth(code, value)))


def identical(code: Context, left: Value, right: Value) -> Value:
    return boolean(comparisons.identical(code, left, right))


def unary(code: Context, value: Value, symbol: str) -> Outcome:
    if method := special(code, value, _UNARY_NAMES[symbol]):
        return Call(method, [value])
    if isinstance(value := contents_of(value), Num) and is_number(value):
        return arithmetic.unary(code, symbol, value)
    if isinstance(value, Static) and is_huge(value) and symbol == "-":
        return code.literal(-value.value)
    raise _failure(f"it applies `{symbol}` to {named(value)}", value)


def _failure(reason: str, *operands: Value) -> Exception:
    """An operation that does not suit basic types is most likely on a path that is never taken."""
    is_doubtful = all(map(is_built_in, operands)) or type(None) in (v.family for v in operands)
    return Raises() if is_doubtful else Unsupported(reason)


def partial_sum(code: Context, left: Value, right: Value) -> Outcome:
    """A `+` whose result is only ever the left operand of another."""
    parts = _summands(code, left, right)
    if parts and any(isinstance(part, Span) for part in parts):
        return Struct(parts, _Summands)
    return binary(code, left, right, "+")


def _summands(code: Context, left: Value, right: Value) -> list[Value] | None:
    """The tuples, strings or bytes that a `+` joins, if it joins such."""
    values = [
        *(left.items if isinstance(left, Struct) and left.family is _Summands else [left]),
        right,
    ]
    families = {_sequence_type(each) for each in values}
    if len(families) > 1 or families.pop() in (None, list):
        return None
    is_overloaded = special(code, left, "__add__") or special(code, right, "__radd__")
    return None if is_overloaded else [contents_of(each) for each in values]


def _joined(code: Context, values: Any) -> Value:
    parts = [memory.sequence(code, each) for each in values]
    return sequences.concatenated(code, _sequence_type(values[0]) or tuple, parts)


def binary(code: Context, left: Value, right: Value, operator: str) -> Outcome:
    symbol = operator.removesuffix("=")
    in_place = symbol != operator
    if isinstance(left, Num) and isinstance(right, Num) and is_number(left) and is_number(right):
        if symbol in ("/", "//", "%") and not (left.dtype or right.dtype) and code.has_handler():
            code.require(comparisons.truth(code, right), cause=ZeroDivisionError)
        is_users = code.frames[-1].scope is not None
        return arithmetic.binary(code, symbol, left, right, may_grow=is_users)
    if symbol == "%" and left.family is str:
        return percent(code, left, right)
    if in_place and (method := special(code, left, f"__i{_BINARY_NAMES[symbol]}__")):
        return Call(protocols.operate, [method, NONE, left, right])
    if symbol == "+" and (summands := _summands(code, left, right)):
        return _joined(code, summands)
    if isinstance(left, Struct) and left.family is _Summands:
        left = _joined(code, left.items)
    if is_custom(left) or is_custom(right):
        name = _BINARY_NAMES[symbol]
        if call := _overloaded(code, protocols.operate, left, right, f"__{name}__", f"__r{name}__"):
            return call
        inner = underlying(code, left), underlying(code, right)
        if in_place and inner[0] is not left and inner[0].family in (list, set, dict):
            raise Unsupported(
                f"it applies `{operator}` to {named(left)}", "call its method instead"
            )
        if inner != (left, right):
            return binary(code, *inner, operator)
    return _on_containers(code, left, right, symbol, in_place)


def _overloaded(
    code: Context, dispatch: Any, left: Value, right: Value, name: str, reflected: str
) -> Call | None:
    """The call that tries the operands' own methods, a subclass's first, if either has one."""
    forward, backward = special(code, left, name), special(code, right, reflected)
    if left.family is right.family and reflected.startswith("__r"):
        backward = None
    elif backward and left.family is not right.family and issubclass(right.family, left.family):
        is_inherited = getattr(right.family, reflected) is getattr(left.family, reflected, None)
        if not (is_inherited and reflected.startswith("__r")):
            return Call(dispatch, [backward, forward or NONE, right, left])
    if not (forward or backward):
        return None
    return Call(dispatch, [forward or NONE, backward or NONE, left, right])


def _on_containers(
    code: Context, left: Value, right: Value, symbol: str, in_place: bool
) -> Outcome:
    if is_huge(left) or is_huge(right):
        return _with_huge(code, symbol, left, right)
    if left.family in (*SETS, *_VIEWS) and symbol in _SET_OPERATIONS:
        operation = Static(_SET_OPERATIONS[symbol])
        return Call(sets.combined, [operation, left, right, boolean(in_place)])
    if symbol == "+" and {left.family, right.family} in ({Label}, {Label, str}):
        return Struct((), Label)
    if symbol == "|" and (_is_annotation(left) or _is_annotation(right)):
        return _ANNOTATION
    if symbol == "|" and left.family is dict and (in_place or right.family is dict):
        return Call(dicts.merged, [left, right, boolean(in_place)])
    if left.family is list and in_place and symbol in "+*":
        return Call(editing.extended if symbol == "+" else editing.multiplied, [left, right])
    if symbol == "+" and left.family is right.family is list:
        return lists.made_of(code, [memory.sequence(code, left), memory.sequence(code, right)])
    if symbol == "*" and (_sequence_type(left) or _sequence_type(right)):
        return _repeated(code, *((left, right) if _sequence_type(left) else (right, left)))
    if symbol == "%" and left.family is bytes:
        raise Unsupported("it formats bytes")
    raise _failure(f"it applies `{symbol}` to {named(left)} and {named(right)}", left, right)


def _is_annotation(value: Value) -> bool:
    is_class = issubclass(value.family, type | GenericAlias)
    return is_class or value.family.__module__ == "typing"


def _sequence_type(value: Value) -> type | None:
    return next((each for each in SEQUENCES if issubclass(value.family, each)), None)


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
    is_equality = symbol in ("==", "!=")
    if is_custom(left) or is_custom(right):
        names = comparisons.ORDERINGS.get(symbol) or ("__ne__", "__ne__")
        if symbol != "==" and (call := _overloaded(code, protocols.operate, left, right, *names)):
            return call
        if is_equality and not comparisons.are_alike(code, left, right):
            dispatch = protocols.equals if symbol == "==" else protocols.differs
            if call := _overloaded(code, dispatch, left, right, "__eq__", "__eq__"):
                return call
        if not is_equality or any(issubclass(v.family, (dict, *SETS)) for v in (left, right)):
            left, right = underlying(code, left), underlying(code, right)
    if left.family in (*SETS, *_VIEWS) and right.family in (*SETS, *_VIEWS):
        if symbol == "!=":
            return Call(sets.differ, [left, right])
        operands = [right, left] if ">" in symbol else [left, right]
        return Call(sets.compare, [*operands, boolean("=" in symbol), boolean(symbol != "==")])
    if is_equality and left.family is right.family is dict:
        return Call(dicts.compare, [left, right, boolean(symbol == "==")])
    flag = comparisons.relation(code, symbol, left, right)
    return Num("bool", flag, arithmetic.comparison_dtype(left, right))


def contains(code: Context, wanted: Value, items: Value) -> Outcome:
    if method := special(code, items, "__contains__"):
        return Call(method, [items, wanted])
    items = underlying(code, items)
    if items.family in (dict, *SETS):
        return Call(sets.holds, [items, wanted])
    if isinstance(items, Struct) and items.family is sequences.KEYS:
        return Call(sets.holds, [items.items[0], wanted])
    if items.family is range:
        return Call(folds.is_in_range, [items, wanted])
    if items.family in (bytes, bytearray):
        return Call(text.is_within_bytes, [wanted, items])
    if items.family is str and not (isinstance(wanted, Num) and wanted.kind == "char"):
        return Call(text.is_within, [wanted, items])
    mask = comparisons.matches(code, items, wanted)
    return (
        Call(folds.is_among, [wanted, items]) if mask is None else boolean(code.test("ne", mask, 0))
    )


def get_item(code: Context, items: Value, key: Value) -> Outcome:
    if method := special(code, items, "__getitem__"):
        return Call(method, [items, key])
    if issubclass(items.family, dict):
        return Call(dicts.value_of, [items, key])
    if isinstance(items, Array) and (items.family is np.ndarray or key.family is not slice):
        return sequences.array_subscript(code, items, key)
    if _sequence_type(items := contents_of(items)):
        if isinstance(key, Struct) and key.family is slice:
            part = sequences.sliced(code, memory.sequence(code, items), key)
            return lists.made_of(code, [part]) if items.family is list else part
        index = arithmetic.as_index(code, key)
        return sequences.item(
            code, items, sequences.position(code, index, sequences.length(code, items))
        )
    if items.family is range:
        return Call(folds.range_item, [items, key])
    if isinstance(items, Static) and issubclass(items.family, EnumType):
        return Call(
            dicts.value_of,
            [code.plain(Read(code.source_of_constant(items.value), "part", "_member_map_")), key],
        )
    if _is_annotation(items):
        return _ANNOTATION
    raise _failure(f"it indexes {named(items)}", items)


def set_item(code: Context, value: Value, items: Value, key: Value) -> Outcome:
    if method := special(code, items, "__setitem__"):
        return Call(method, [items, key, value])
    if issubclass(items.family, dict):
        return Call(dicts.assign, [underlying(code, items), key, value])
    if items.family is np.ndarray and isinstance(items, Array):
        code.note_array_change()
        sequences.assign_in_array(code, items, key, value)
        return NONE
    if key.family is slice:
        return Call(editing.assign_slice, [lists.own(code, items), key, value])
    lists.assign(code, lists.own(code, items), arithmetic.as_index(code, key), value)
    return NONE


def delete_item(code: Context, items: Value, key: Value) -> Outcome:
    if method := special(code, items, "__delitem__"):
        return Call(method, [items, key])
    if issubclass(items.family, dict):
        return Call(dicts.pop, [underlying(code, items), key])
    remover = editing.delete_slice if key.family is slice else editing.pop
    return Call(remover, [lists.own(code, items), key])


def set_global(code: Context, *operands: Any) -> Value:
    """The operands are the value, unless the global is deleted, and its name."""
    *value, name = operands
    if not value:
        raise Unsupported(f"it deletes the global `{name}`", "assign None to it")
    read = Read(code.frames[-1].scope, "global", name)
    code.assign(read, value[0], f"it changes the global `{name}`, a side effect")
    return NONE


def super_attribute(
    code: Context, _super: Value, after: Value, instance: Value, name: str
) -> Outcome:
    return attribute(code, Struct([after, instance], super), name)


def import_module(code: Context, level: Value, names: Value, name: str) -> Value:
    if getattr(level, "word", None) != 0:
        raise Unsupported("it makes a relative import", "import it at the top")
    module = code.plain(Read(None, "module", name))
    return (
        module if isinstance(names, Tup) else code.plain(Read(None, "module", name.split(".")[0]))
    )


def is_sequence(_code: Context, value: Value) -> Value:
    """Whether a sequence pattern may match."""
    if issubclass(value.family, Internal):
        raise Unsupported(f"it matches {named(value)}")
    is_text = issubclass(value.family, str | bytes | bytearray)
    return boolean(issubclass(value.family, Sequence) and not is_text)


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
    return Call(sets.new_set, [Tup(items)])


def build_pairs(_code: Context, *operands: Any) -> Value:
    """Pair keys with values. They alternate, or else the keys come last, in a tuple."""
    *items, by_keys = operands
    keys, values = (items[-1].items, items[:-1]) if by_keys else (items[::2], items[1::2])
    return Tup(map(Tup, zip(keys, values, strict=True)))


def build_dict(code: Context, pairs: Tup) -> Outcome:
    keys, values = (Tup(memory.parts_of(pair)[i] for pair in pairs.items) for i in (0, 1))
    constants = {_constant(code, key) for key in keys.items} - {None}
    if len(constants) == len(keys.items):
        return Call(dicts.of_distinct, [keys, values])
    return Call(dicts.new_dict, [pairs])


def _constant(code: Context, key: Value) -> Any:
    """What tells a constant key from all others, or None."""
    if isinstance(key, Tup):
        items = tuple(_constant(code, item) for item in key.items)
        return None if None in items else items
    if isinstance(key, Num) and key.kind != "char" and isinstance(key.word, int):
        return key.word
    return code.text_of(key)


def build_keywords(code: Context, pairs: Tup) -> Value:
    fields = {str(code.text_of(name)): value for name, value in map(memory.parts_of, pairs.items)}
    return Object(Keywords, fields, is_stored=True)


def merge_keywords(_code: Context, given: Value, more: Value) -> Value:
    first, second = map(reflection.keywords_of, (given, more))
    if first.keys() & second.keys():
        raise Raises
    return Object(Keywords, first | second, is_stored=True)
