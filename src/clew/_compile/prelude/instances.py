"""Making and copying objects."""

import copy
import dataclasses
import functools
import operator
from collections import deque
from enum import Flag
from typing import Any

import numpy as np

from clew._compile.decorator.wrapper import compiled
from clew._compile.lowering.library import PRELUDE, implements
from clew._compile.lowering.objects import (
    dataclass_arguments,
    field_values,
    is_flag_class,
    is_instance_object,
    new_flag,
    new_object,
    place_if_assigned,
    set_fields,
    with_fields,
)
from clew._compile.lowering.primitives import (
    is_own,
    is_plain,
    is_unchanging,
    leave_to_python,
    parts,
    place_in_state,
    refuse,
    special_method,
    version,
)
from clew._compile.prelude.iterators import ABSENT, prepended

_CONSTRUCTORS: dict[Any, Any] = {
    object.__new__: lambda kind, /, *_, **__: new_object(kind),
    object.__init__: lambda _, /: None,
    dict.__new__: lambda kind, /, *_, **__: new_object(kind, {}),
    list.__new__: lambda kind, /, *_, **__: new_object(kind, []),
    set.__new__: lambda kind, /, *_, **__: new_object(kind, set()),
    set.__init__: lambda items, more=(), /: items.update(more),
    tuple.__new__: lambda kind, items=(), /: new_object(kind, tuple(items)),
    frozenset.__new__: lambda kind, items=(), /: new_object(kind, frozenset(items)),
    str.__new__: lambda kind, value="", /: new_object(kind, str(value)),
}
PRELUDE.update(_CONSTRUCTORS)

#: How to call such an object from outside, given the arguments that it was made with.
GETTERS: dict[type, Any] = {
    operator.itemgetter: lambda keys, items: operator.itemgetter(*keys)(items)
}


def update_attributes(attributes: Any, /, **keywords: Any) -> None:
    set_fields(parts(attributes)[0], keywords)


def make_named_tuple(kind: Any, items: Any, /) -> Any:
    row = tuple(items)
    if len(row) != len(kind._fields):
        raise TypeError
    return kind(*row)


def member_with_value(kind: Any, value: Any) -> Any:
    if is_flag_class(kind):
        return value if isinstance(value, kind) else _flag(kind, value)
    for member in kind:
        if member is value or member._value_ == value:
            return member
    raise ValueError


def _flag(kind: Any, bits: Any) -> Any:
    if not is_plain(bits, int) or isinstance(bits, bool) or bits & ~kind._flag_mask_:
        leave_to_python("it makes a flag of something other than its members' bits")
    return new_flag(kind, bits + 0)


@implements(Flag.__invert__)
def inverted(flag: Any, /) -> Any:
    mask = flag._flag_mask_
    if mask & (mask + 1):
        leave_to_python("it inverts a flag whose members skip a bit")
    return _flag(type(flag), mask ^ flag._value_)


@implements(Flag.__iter__)
def each_flag(flag: Any, /) -> Any:
    bits = _flag(type(flag), flag._value_)._value_
    return (member for member in type(flag) if member._value_ & bits)


@implements(dataclasses.replace)
def replaced(instance: Any, /, **changes: Any) -> Any:
    return type(instance)(**dataclass_arguments(instance, changes))


@implements(copy.copy)
def shallow_copy(value: Any, /) -> Any:
    if (method := special_method(value, "__copy__")) is not None:
        return method(value)
    if is_instance_object(value):
        return with_fields(value, field_values(value))
    return value.copy() if isinstance(value, (list, set, dict)) else _unchanging(value)


def _unchanging(value: Any) -> Any:
    if isinstance(value, (deque, bytearray, np.ndarray)):
        refuse("it copies a container other than a list, set or dict", "use a list")
    return value


@implements(copy.deepcopy)
def deep_copy(value: Any, /) -> Any:
    return _deep_copy(value, [0], False)


def _deep_copy(value: Any, seen: Any, is_nested: bool) -> Any:
    """A list or object that is met twice would be copied once, and is left to Python."""
    if special_method(value, "__deepcopy__") is not None:
        refuse("it copies an object that has a `__deepcopy__`", "call that method")
    if is_instance_object(value):
        made = with_fields(value, _deep_copies(field_values(value), seen))
        if is_nested and (place := place_if_assigned(value, made)) is not None:
            _meet(place, seen)
        return made
    if isinstance(value, (list, set, dict)):
        items = value if isinstance(value, list) else parts(value)[0]
        if is_own(items):
            _meet(version(items), seen)
        elif is_nested:
            if (place := place_in_state(items)) is None:
                refuse("it deep-copies nested lists from outside", "use [row[:] for row in rows]")
            _meet(place, seen)
    if isinstance(value, list):
        return [_deep_copy(item, seen, True) for item in value]
    if isinstance(value, dict):
        return {key: _deep_copy(item, seen, True) for key, item in value.items()}
    if isinstance(value, tuple) and not is_unchanging(value):
        if type(value) is not tuple:
            return type(value)(*_deep_copies(value, seen))
        return tuple([_deep_copy(item, seen, True) for item in value])
    return value.copy() if isinstance(value, set) else _unchanging(value)


def _meet(place: int, seen: Any) -> None:
    """`seen` begins with 0, the place of what comes from a table and so may be there twice."""
    if place in seen:
        leave_to_python("it uses `deepcopy`, and a value may hold one list or object twice")
    seen.append(place)


def after_checking_state(action: Any, record: Any) -> None:
    """A row would not show that its state holds one list twice, but a deep copy would."""
    deep_copy(record[0])
    action(record)


def _deep_copies(values: Any, seen: Any) -> Any:
    return (
        prepended(_deep_copy(values[0], seen, True), _deep_copies(values[1:], seen))
        if values
        else ()
    )


@implements(functools.cache)
def cached(function: Any, most: int | None = None, /) -> Any:
    """For a function that is defined within compiled code. Its results last as long as it does."""
    results: dict[Any, Any] = {}

    def remembering(*arguments: Any) -> Any:
        if (result := results.get(arguments, ABSENT)) is ABSENT:
            result = results[arguments] = function(*arguments)
            if most is not None and len(results) > most:
                leave_to_python("an `lru_cache` that it made is full")
        return result

    return remembering


@implements(functools.lru_cache)
def lru_cached(maxsize: Any = 128) -> Any:
    return cached(maxsize, 128) if callable(maxsize) else lambda function: cached(function, maxsize)


@implements(compiled)
def compiled_within(function: Any = None, /, *, memo: bool = False) -> Any:
    """For a function that is defined within compiled code, and so is compiled anyway."""
    if function is None:
        return lambda later: cached(later) if memo else later
    return cached(function) if memo else function


@implements(functools.partial)
def partially_applied(function: Any, /, *first: Any, **named: Any) -> Any:
    return lambda *more, **keywords: function(*first, *more, **named, **keywords)
