"""Indexing, assigning and deleting items, and `in`, for values of any type."""

from collections import Counter, defaultdict, deque
from enum import EnumType
from types import GenericAlias, UnionType

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering import (
    arithmetic,
    comparisons,
    lists,
    memory,
    sequences,
)
from clew._compile.lowering.objects import special, underlying
from clew._compile.prelude import dicts, editing, folds, sets, text
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import SEQUENCES, SETS
from clew._compile.types.values import (
    NONE,
    Array,
    Call,
    Num,
    Outcome,
    Static,
    Struct,
    Value,
    boolean,
    contents_of,
    is_built_in,
    named,
)

# What `tuple[int, int]` comes to, in a nested function's signature.
ANNOTATION = Struct((), GenericAlias)
_GENERIC = (tuple, list, dict, *SETS, deque, defaultdict, Counter)  # as in `set[int]()`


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
    if sequence_type(items := contents_of(items)):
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
    if isinstance(items, Static) and any(items.value is each for each in _GENERIC):
        return Struct([items], GenericAlias)
    if is_annotation(items):
        return ANNOTATION
    raise type_error(f"it indexes {named(items)}", items)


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


def is_annotation(value: Value) -> bool:
    is_class = issubclass(value.family, type | GenericAlias | UnionType)
    return is_class or value.family.__module__ == "typing"


def sequence_type(value: Value) -> type | None:
    return next((each for each in SEQUENCES if issubclass(value.family, each)), None)


def type_error(reason: str, *operands: Value) -> Exception:
    """An operation that does not suit basic types is most likely on a path that is never taken."""
    is_doubtful = all(map(is_built_in, operands)) or type(None) in (v.family for v in operands)
    return Raises() if is_doubtful else Unsupported(reason)
