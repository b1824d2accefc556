"""Lengths, indexing, slicing and joining, for tuples, strings, lists, ranges and arrays."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, arrays, memory
from clew._compile.lowering.arena import MOST_WORDS, allocate
from clew._compile.status import Cause, Unsupported
from clew._compile.types import shapes
from clew._compile.types.shapes import CONTENTS, Shape, width
from clew._compile.types.values import (
    LLVM_TYPES,
    Array,
    Choice,
    List,
    Num,
    Object,
    Span,
    Struct,
    Tup,
    Value,
    Word,
    contents_of,
    named,
)

_EMPTY: Any = {}
_VIEWS: list[Any] = [type(view) for view in (_EMPTY.keys(), _EMPTY.values(), _EMPTY.items())]
KEYS, VALUES, ITEMS = _VIEWS
WRAPPERS = (
    dict,
    set,
    frozenset,
    deque,
    bytearray,
    KEYS,
    VALUES,
    ITEMS,
)  # as long as their first part
_LONGEST_APART = 32  # longer tuples are kept in memory
_LONGEST_BLEND = 12
_ITEMS: dict[type, Shape] = {str: shapes.CHAR, bytes: shapes.INT}


def has_length(value: Value) -> bool:
    return isinstance(value, Tup | Span | List | Array) or value.family in (str, range, *WRAPPERS)


def length(code: Context, value: Value) -> Word:
    match value:
        case List():
            return memory.list_length(code, value)
        case Array():
            return value.sizes[0]
        case Struct() if value.family is dict and code.inferred.dicts_have_gaps:
            size, heads = length(code, value.items[0]), memory.sequence(code, value.items[1])
            if isinstance(heads, Tup):
                return size
            result = code.variable("i64", size)
            with code.when(code.test("ne", heads.length, 0)):  # see `dicts`
                code.store(
                    "i64", code.add(code.add(size, code.load("i64", heads.start)), 1), result
                )
            return code.load("i64", result)
        case Struct() if value.family in WRAPPERS:
            return length(code, value.items[0])
        case Struct() if value.family is range:
            return _count(code, *(arithmetic.as_index(code, part) for part in value.items))
        case Object() if CONTENTS in value.fields:
            return length(code, value.fields[CONTENTS])
    return memory.length_of(memory.sequence(code, value))


def _count(code: Context, start: Word, stop: Word, step: Word) -> Word:
    """The length of a range."""
    if step in (1, -1):
        first, last = (start, stop) if step == 1 else (stop, start)
        return code.most(arithmetic.checked(code, "-", last, first), 0)
    rounded_down, _ = arithmetic.divide(code, arithmetic.checked(code, "-", start, stop), step)
    return code.most(arithmetic.checked(code, "-", 0, rounded_down), 0)


def position(code: Context, index: Word, size: Word) -> Word:
    """An index counted from the start, and checked."""
    if isinstance(index, int):
        index = code.add(index, size) if index < 0 else index
        code.require(code.test("ult", index, size), cause=IndexError)
        return index
    result = code.variable("i64", index)
    with code.when(code.negate(code.test("ult", index, size)), rarely=True):
        wrapped = code.add(index, size)
        code.require(code.test("ult", wrapped, size), cause=IndexError)
        code.store("i64", wrapped, result)
    return code.load("i64", result)


def item(code: Context, value: Value, index: Word) -> Value | Choice:
    """An item by an index that is in range."""
    if isinstance(value, Array):
        return arrays.item(code, value, index)
    items = memory.sequence(code, value)
    if isinstance(items, Span):
        return memory.element(code, items, index)
    if isinstance(index, int):
        return items.items[index]
    if is_better_in_memory(items):
        return memory.element(code, memory.in_memory(code, items), index)
    chosen = next(iter(items.items), None)
    for i, option in enumerate(items.items[1:], 1):
        chosen = chosen and blend(code, code.test("eq", index, i), option, chosen)
    options = [partial(items.items.__getitem__, i) for i in range(len(items.items))]
    return chosen or Choice(index, options)


def is_better_in_memory(items: Tup) -> bool:
    """Whether to index a tuple there. Otherwise each item is selected or branched to."""
    if len(items.items) > _LONGEST_BLEND:
        return all(isinstance(each, Num | Struct | Span) for each in items.items)
    return bool(memory.constant_words(items)) and len(set(map(memory.shape_of, items.items))) == 1


def blend(code: Context, flag: Word, chosen: Value, other: Value) -> Value | None:
    """Choose between two values without a branch, if they are of one type."""
    match chosen, other:
        case Num(), Num() if (chosen.kind, chosen.dtype) == (other.kind, other.dtype):
            word = code.select(flag, LLVM_TYPES[chosen.kind], chosen.word, other.word)
            return Num(chosen.kind, word, chosen.dtype)
        case Tup(), Tup() if (chosen.family, len(chosen.items)) == (other.family, len(other.items)):
            parts = list(map(partial(blend, code, flag), chosen.items, other.items))
            return Tup(filter(None, parts), chosen.family) if all(parts) else None
        case Span(), Span() if _layout(chosen) == _layout(other):
            start = str(code.select(flag, "ptr", chosen.start, other.start))
            size = code.select(flag, "i64", chosen.length, other.length)
            return Span(chosen.family, chosen.item, start, size, chosen.stride)
    return None


def _layout(span: Span) -> tuple[Any, ...]:
    return span.family, span.item, span.stride


def array_subscript(code: Context, array: Array, key: Value) -> Value:
    """Index by an integer or a slice, or by a tuple of integers that may end in a slice."""
    indices: Sequence[Value] = [key]
    if issubclass(key.family, tuple) and array.family is np.ndarray:
        count = length(code, key)
        indices = fixed(code, key, count if isinstance(count, int) else len(array.sizes)) or indices
    result: Value = array
    for i, index in enumerate(map(contents_of, indices), 1):
        if isinstance(result, Array) and isinstance(index, Num) and index.family is int:
            at = position(code, arithmetic.whole(code, index), result.sizes[0])
            result = arrays.item(code, result, at)
        elif isinstance(result, Array) and i == len(indices) and _is_plain_slice(index):
            assert isinstance(index, Struct)
            result = arrays.rows(code, result, *bounds(code, index, result.sizes[0])[:2])
        else:
            raise Unsupported(
                f"it indexes {named(array)} with {named(index)}",
                "index an array by integers, of which the last may be a plain slice",
            )
    return result


def assign_in_array(code: Context, array: Array, key: Value, value: Value) -> None:
    """Assign a number to one item."""
    *outer, last = (
        fixed(code, key, len(array.sizes)) if issubclass(key.family, tuple) else [key]
    ) or [key]
    row = array_subscript(code, array, Tup(outer)) if outer else array
    if not (isinstance(row, Array) and len(row.sizes) == 1 and last.family is int):
        raise Unsupported(
            "it assigns to several items of an array at once", "assign them in a loop"
        )
    arrays.assign(code, row, position(code, arithmetic.as_index(code, last), row.sizes[0]), value)


def _is_plain_slice(key: Value) -> bool:
    return isinstance(key, Struct) and key.family is slice and key.items[2].family is type(None)


def fixed(code: Context, value: Value, count: int, cause: Cause = None) -> tuple[Value, ...] | None:
    """The items of a sequence that must have `count`; None if they cannot be had directly."""
    if not isinstance(value, Tup | Span | List | Array):
        return None
    code.require(code.test("eq", length(code, value), count), cause=cause)
    items = [item(code, value, i) for i in range(count)]
    plain = tuple(each for each in items if isinstance(each, Value))
    return plain if len(plain) == count else None


def bounds(code: Context, key: Struct, size: Word) -> tuple[Word, Word, Word]:
    """The first index, the number of items and the step that a slice selects."""
    given = [
        None if part.family is type(None) else arithmetic.as_index(code, part) for part in key.items
    ]
    step = 1 if given[2] is None else given[2]
    code.require(code.test("ne", step, 0))
    is_backward = code.test("slt", step, 0)
    low = code.subtract(0, code.widen(is_backward))
    high = code.add(size, low)

    def clamp(index: Word | None, forward: Word, backward: Word) -> Word:
        if index is None:
            return code.select(is_backward, "i64", backward, forward)
        if isinstance(index, int):
            return code.most(code.add(index, size), low) if index < 0 else code.least(index, high)
        from_end = code.most(code.add(index, size), low)
        return code.select(code.test("slt", index, 0), "i64", from_end, code.least(index, high))

    start, stop = clamp(given[0], low, high), clamp(given[1], high, low)
    if step in (1, -1):
        span = code.subtract(stop, start) if step == 1 else code.subtract(start, stop)
        return start, span if None in given[:2] else code.most(span, 0), step
    return start, _count(code, start, stop, step), step


def sliced(code: Context, items: Span | Tup, key: Struct) -> Span | Tup:
    """The items that a slice selects. With a step of 1 or -1 they are not copied."""
    start, count, step = bounds(code, key, memory.length_of(items))
    constants = [word for word in (start, count, step) if isinstance(word, int)]
    if isinstance(items, Tup) and items.family is not str and len(constants) == 3:
        start, count, step = constants
        return Tup(items.items[start + i * step] for i in range(count))
    span = memory.in_memory(code, items)
    if isinstance(step, int) and abs(step) == 1:
        first = memory.item_address(code, span, start)
        return Span(span.family, span.item, first, count, span.stride * step)
    result = _reserve(code, span.family, memory.item_shape(span), count)
    with code.loop(count) as (index, _):
        source = memory.element(code, span, code.add(start, code.multiply(index, step)))
        address = memory.item_address(code, result, index)
        code.each(source, partial(memory.store, code, result.item, address))
    return result


def _reserve(code: Context, family: type, shape: Shape, count: Word) -> Span:
    return Span(family, shape, allocate(code, code.multiply(count, width(shape))), count)


def concatenated(code: Context, family: type, parts: Sequence[Span | Tup]) -> Span | Tup:
    parts = [part for part in parts if memory.length_of(part) != 0]
    apart = [item for part in parts if isinstance(part, Tup) for item in part.items]
    is_apart = family is tuple and all(isinstance(part, Tup) for part in parts)
    if is_apart and len(apart) <= _LONGEST_APART:
        return Tup(apart)
    shape = _ITEMS.get(family) or shapes.join_all(map(memory.item_shape, parts))
    return memory.gather(code, family, parts, shape)


def repeated(code: Context, items: Span | Tup, times: Word, shape: Shape) -> Span:
    """A new span, of items in the given shape."""
    size, times = memory.length_of(items), code.most(times, 0)
    total = arithmetic.checked(code, "*", size, times)
    code.require(code.test("sle", code.most(total, times), MOST_WORDS))
    result = _reserve(code, items.family if items.family in _ITEMS else tuple, shape, total)
    with code.loop(times) as (index, _):
        start = memory.item_address(code, result, code.multiply(index, size))
        memory.copy(code, items, shape, start)
    return result
