"""Tuples, lists, sets, dicts and keywords that are written out, and unpacking."""

from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import (
    lists,
    memory,
    reflection,
    sequences,
)
from clew._compile.prelude import dicts, iterators, sets
from clew._compile.status import Raises
from clew._compile.types.values import (
    NONE,
    Call,
    Keywords,
    Num,
    Object,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    integer,
)


def unpack(code: Context, value: Value, count: int) -> Outcome:
    """A tuple of exactly `count` items, held apart."""
    if (items := sequences.fixed(code, value, count, ValueError)) is not None:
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
