"""Attributes: of modules, classes and objects outside, and of compiled code's own values."""

import operator
from functools import reduce
from types import ModuleType

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering import objects
from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.lowering.objects import bound
from clew._compile.prelude import instances
from clew._compile.status import CALL_FIX, Raises, Unsupported
from clew._compile.types import tables
from clew._compile.types.shapes import within
from clew._compile.types.values import (
    Array,
    Frame,
    Internal,
    Keywords,
    Num,
    Object,
    Outcome,
    SequenceIterator,
    Static,
    Struct,
    Tup,
    Value,
    integer,
    is_built_in,
    is_huge,
    named,
)

REPLACE = Static("_replace")
_CONVERSIONS = {"int": int, "bool": bool, "float": float, "char": str}


def attribute(code: Context, owner: Value, name: str) -> Outcome:
    if name == "__class__":
        return class_of(code, owner)
    if isinstance(owner, Object) and not issubclass(owner.family, Internal):
        return objects.attribute(code, owner, name)
    if isinstance(owner, Static):
        return _of_static(code, owner, name)
    if isinstance(owner, Struct) and owner.family is super:
        after, instance = owner.items
        assert isinstance(after, Static)
        return objects.class_attribute(code, instance, name, after.value)
    if (found := _of_built_in(code, owner, name)) is not None:
        return found
    if isinstance(owner, Tup) and objects.is_custom(owner):
        return objects.class_attribute(code, owner, name)
    if (owner.family, name) == (objects.Attributes, "update"):
        return bound(Static(instances.update_attributes), owner)
    method = getattr(owner.family, name, None)
    if callable(method) and (method in EMITTED or method in PRELUDE):
        return bound(Static(method), owner)
    if name == "__index__" and hasattr(owner.family, name):
        return bound(Static(operator.index), owner)
    if owner.family is str and hasattr(np.str_, name) and not hasattr(str, name):
        code.inferred.require_plain_string(f"uses `.{name}` of")
    if is_built_in(owner) and not hasattr(owner.family, name):
        raise Raises(AttributeError)
    if owner.family is Keywords:
        raise Unsupported("it looks into its `**` arguments", "name them as parameters")
    raise Unsupported(f"it uses `.{name}` of {named(owner)}", CALL_FIX)


def may_have_been_real(code: Context, value: Value) -> bool:
    """Whether the user's code has a complex number that a state's layout may have made so."""
    parts = (part for layout in code.inferred.fields[:1] for part in within(layout))
    families = (getattr(part, "family", None) for part in parts)
    return value.family is complex and code.frames[-1].scope is not None and complex in families


def class_of(code: Context, value: Value) -> Value:
    is_vague = isinstance(value, Frame | SequenceIterator) or getattr(value, "dtype", None)
    is_vague = is_vague or may_have_been_real(code, value)
    if (is_vague and value.family not in (bytes, bytearray)) or issubclass(value.family, Internal):
        raise Unsupported(f"it asks for the type of {named(value)}", "use `isinstance`")
    if value.family is str:
        code.inferred.require_plain_string("asks for the type of")
    return Static(value.family)


def _of_built_in(code: Context, owner: Value, name: str) -> Value | None:
    if isinstance(owner, Array) and owner.family is np.ndarray:
        if name == "shape":
            return Tup(map(integer, owner.sizes))
        if name in ("size", "ndim"):
            return integer(
                len(owner.sizes) if name == "ndim" else reduce(code.multiply, owner.sizes)
            )
    if isinstance(owner, Num) and name == "item" and _is_surely_numpys(owner):
        return bound(Static(_CONVERSIONS[owner.kind]), owner)
    if isinstance(owner, Num) and owner.family in (int, float) and not owner.dtype:
        return {"real": owner, "imag": code.literal(owner.family())}.get(name)
    if isinstance(owner, Struct) and (fields := tables.part_names(owner.family)):
        if name in fields:
            return owner.items[fields.index(name)]
        if name == "_replace" and isinstance(owner, Tup):
            return bound(REPLACE, owner)
        if name == "_make" and isinstance(owner, Tup):
            return bound(Static(instances.make_named_tuple), Static(owner.family))
    return None


def _is_surely_numpys(value: Num) -> bool:
    return value.dtype.sure if value.dtype else value.is_from_array


def _of_static(code: Context, owner: Static, name: str) -> Outcome:
    if is_huge(owner):
        raise Raises
    if owner.value is None:
        raise Raises(None if hasattr(None, name) else AttributeError)
    if owner.source is not None:
        return code.read(Read(owner.source, "attribute", name))
    if not isinstance(owner.value, ModuleType | type):
        raise Unsupported(f"it uses `.{name}` of {named(owner)}")
    if code.frames[-1].scope is None and isinstance(owner.value, ModuleType):
        return code.own_global(getattr(owner.value, name))
    if name == "_make" and isinstance(owner.value, type) and tables.part_names(owner.value):
        return bound(Static(instances.make_named_tuple), owner)
    return code.read(Read(code.source_of_constant(owner.value), "attribute", name))
