"""Attributes: of modules, classes and objects outside, and of compiled code's own values."""

import operator
from functools import reduce
from types import FunctionType, MethodType, ModuleType

import numpy as np

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.status import Raises, Unsupported
from clew._compile.types import tables
from clew._compile.types.values import (
    Array,
    Call,
    Num,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    integer,
    is_huge,
    named,
)

REPLACE = Static("_replace")
_CONVERSIONS = {"int": int, "bool": bool, "float": float}


def attribute(code: Context, owner: Value, name: str) -> Outcome:
    if name == "__index__":
        return _bound(Static(operator.index), owner)
    if isinstance(owner, Static):
        return _of_known(code, owner, name)
    if isinstance(owner, Array) and owner.family is np.ndarray:
        if name == "shape":
            return Tup(map(integer, owner.sizes))
        if name in ("size", "ndim"):
            return integer(
                len(owner.sizes) if name == "ndim" else reduce(code.multiply, owner.sizes)
            )
    if isinstance(owner, Num) and owner.dtype and owner.dtype.sure and name == "item":
        return _bound(Static(_CONVERSIONS[owner.kind]), owner)
    if isinstance(owner, Struct) and (fields := tables.field_names(owner.family)):
        if name in fields:
            return owner.items[fields.index(name)]
        if name == "_replace" and isinstance(owner, Tup):
            return _bound(REPLACE, owner)
        if found := _of_class(code, owner, name):
            return found
    method = getattr(owner.family, name, None)
    if callable(method) and (method in EMITTED or method in PRELUDE):
        return _bound(Static(method), owner)
    raise Unsupported(f"it uses `.{name}` of {named(owner)}")


def _bound(function: Value, owner: Value) -> Value:
    return Struct([function, owner], MethodType)


def _of_known(code: Context, owner: Static, name: str) -> Outcome:
    if owner.value is None or is_huge(owner):
        raise Raises
    if owner.source is not None:
        return code.read(Read(owner.source, "attribute", name))
    if not isinstance(owner.value, ModuleType | type):
        raise Unsupported(f"it uses `.{name}` of {named(owner)}")
    if code.frames[-1].scope is None:
        return code.own_global(getattr(owner.value, name))
    return code.read(
        Read(code.source(code.inferred.environment.constant(owner.value)), "attribute", name)
    )


def _of_class(code: Context, owner: Struct, name: str) -> Outcome | None:
    """A method or property of a named tuple or dataclass."""
    if owner.family in (range, slice):
        return None
    source = code.source(
        Read(code.source(code.inferred.environment.constant(owner.family)), "member", name)
    )
    member = code.inferred.objects[source]
    if type(member) is FunctionType:
        return _bound(Static(member, source), owner)
    if type(member) is property:
        return Call(code.plain(Read(source, "part", "fget")), [owner])
    return None
