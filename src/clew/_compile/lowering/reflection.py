"""Questions about types and attributes, which are answered while translating."""

from abc import ABCMeta
from collections.abc import Iterator
from enum import EnumType
from functools import partial
from numbers import Number
from types import GeneratorType, UnionType

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.lowering import boxes, objects
from clew._compile.lowering.attributes import attribute, class_of, may_have_been_real
from clew._compile.lowering.library import emits
from clew._compile.status import Raises, Unsupported
from clew._compile.types.values import (
    Box,
    Call,
    Cell,
    Internal,
    Keywords,
    Num,
    Object,
    Outcome,
    Static,
    Struct,
    Value,
    boolean,
    check_known,
    named,
)


@emits(isinstance)
def is_instance(code: Context, value: Value, kinds: Value) -> Value:
    given = (
        kinds.items if isinstance(kinds, Struct) and kinds.family in (tuple, UnionType) else [kinds]
    )
    classes = tuple(each.value for each in given if isinstance(each, Static))
    if len(classes) < len(given) or not all(
        type(each) in (type, ABCMeta, EnumType) for each in classes
    ):
        raise Unsupported(f"it passes {named(kinds)} to `isinstance`", "pass a tuple of classes")
    is_numeric = partial(code.is_subclass, other=Number)
    is_vague = issubclass(value.family, Internal)
    if value.family is GeneratorType:
        is_vague = any(
            code.is_subclass(each, Iterator) and each is not Iterator for each in classes
        )
    elif value.family is str and any(issubclass(each, np.generic) for each in classes):
        code.inferred.require_plain_string("asks for the type of")
    elif isinstance(value, Num) and value.dtype:
        # NumPy's doubles are floats, and its other scalars are of no built-in type.
        vague = [each for each in classes if is_numeric(each) or issubclass(each, np.generic)]
        if value.family is not float and value.dtype.sure and set(vague) <= {int, bool, float}:
            return boolean(object in classes)
        is_vague = not set(vague) <= ({int, bool, float} if value.family is float else {float})
    if is_vague or (may_have_been_real(code, value) and any(map(is_numeric, classes))):
        raise Unsupported(f"it asks for the type of {named(value)}", "convert it to a plain type")
    return boolean(any(code.is_subclass(value.family, each) for each in classes))


@emits(type)
def _type(code: Context, value: Value) -> Value:
    return class_of(code, value)


@emits(callable)
def _callable(_code: Context, value: Value) -> Value:
    check_known(value)
    return boolean(any("__call__" in vars(each) for each in value.family.__mro__))


def _name(code: Context, name: Value) -> str:
    if (text := code.text_of(name)) is None:
        check_known(name)
        raise Unsupported("it computes the name of an attribute", "look the value up in a dict")
    return text


def _attribute_or_none(code: Context, owner: Value, name: Value) -> Outcome | None:
    try:
        found = attribute(code, owner, _name(code, name))
    except Raises as failure:
        if failure.cause is AttributeError:
            return None
        raise
    return found


@emits(getattr)
def _getattr(code: Context, owner: Value, name: Value, default: Value | None = None) -> Outcome:
    if default is None:
        return attribute(code, owner, _name(code, name))
    found = _attribute_or_none(code, owner, name)
    return default if found is None else found


@emits(hasattr)
def _hasattr(code: Context, owner: Value, name: Value) -> Value | None:
    found = _attribute_or_none(code, owner, name)
    return None if isinstance(found, Call) else boolean(found is not None)


@emits(setattr)
def _setattr(code: Context, owner: Value, name: Value, value: Value) -> Outcome:
    return objects.set_attribute(code, value, owner, _name(code, name))


@emits(object.__setattr__)
def _plain_setattr(code: Context, owner: Value, name: Value, value: Value) -> Outcome:
    return objects.plain_set_attribute(code, owner, _name(code, name), value)


@emits(vars)
def _vars(code: Context, owner: Value) -> Outcome:
    return attribute(code, owner, "__dict__")


@emits(super)
def make_super(
    code: Context, after: Value | None = None, instance: Value | None = None
) -> Value | None:
    if after is None:
        frame = code.frames[-1]
        names = frame.routine.code.co_freevars
        if "__class__" not in names:
            raise Raises
        cell = frame.slots[frame.routine.first_free + names.index("__class__")]
        first = frame.slots[0]
        held = boxes.content(code, first) if isinstance(first, Box) else first
        if not (isinstance(cell, Static) and isinstance(held, Value)):
            return None
        after, instance = code.plain(cell.value), held.content if isinstance(held, Cell) else held
    return instance and Struct([after, instance], super)


def keywords_of(given: Value) -> dict[str, Value]:
    if not (isinstance(given, Object) and given.family is Keywords):
        check_known(given)
        raise Unsupported("it passes a dict as `**` arguments", "write the keywords out")
    return given.fields
