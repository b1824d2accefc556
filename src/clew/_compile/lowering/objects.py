"""Instances of users' classes: their making, their attributes and their special methods.

An object is only its fields, so a temporary one costs nothing. Whatever is found in a class is a
read of the environment, so a translation serves only while the class stays as it was.
"""

import dataclasses
import functools
from collections import OrderedDict, defaultdict, deque
from enum import Enum, Flag
from types import (
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    WrapperDescriptorType,
)
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import CACHED, Read
from clew._compile.lowering import boxes, sequences
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.library import PRELUDE, primitive
from clew._compile.status import PURITY_FIX, Raises, Restart, Unsupported
from clew._compile.types import classes
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import CONTENTS, IDENTITY, ORDINAL
from clew._compile.types.values import (
    NONE,
    Array,
    Box,
    Call,
    Cell,
    Internal,
    Keywords,
    List,
    Num,
    Object,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    boolean,
    contents_of,
    integer,
    named,
)

#: Built-in classes whose operators are functions of the prelude.
LIBRARY_CLASSES = (complex, deque, bytearray, defaultdict, OrderedDict)
_FUNCTIONS = (FunctionType, MethodDescriptorType, WrapperDescriptorType, CACHED)


class Attributes(Internal):
    """The family of an object's `__dict__`."""

    title = "an object's `__dict__`"


def is_custom(value: Value) -> bool:
    """Whether a value's class may give operators a meaning of its own."""
    is_named = isinstance(value, Tup) and value.family not in (tuple, list)
    return isinstance(value, Object) or is_named or value.family in LIBRARY_CLASSES


def bound(function: Value, owner: Value) -> Value:
    return Struct([function, owner], MethodType)


def _member(code: Context, kind: type, name: str, after: type | None = None) -> int:
    return code.source(Read(code.source_of_constant(kind), "member", (name, after)))


def special(code: Context, value: Value, name: str) -> Value | None:
    """The function for a special method, or None where the basic types' behaviour applies."""
    if not is_custom(value) or isinstance(value, Array):
        return None
    source = _member(code, value.family, name)
    found = code.inferred.objects[source]
    if found is MISSING or getattr(found, "__objclass__", None) in (*classes.BASES, int, object):
        return None
    if found is None:
        raise Raises
    if type(found) in (FunctionType, CACHED) or found in PRELUDE:
        return code.value_of(source)
    raise Unsupported(f"it needs `{name}` of {named(value)}")


def underlying(code: Context, value: Value) -> Value:
    """The plain container within an object, for any use but looking up a key."""
    contents = contents_of(value)
    if issubclass(value.family, defaultdict) and not is_own(contents):
        code.inferred.note_defaultdict("inspected")
    return contents


def is_own(table: Value) -> bool:
    """Whether compiled code made a set or dict, and may change it."""
    return isinstance(table, Struct) and isinstance(table.items[0], List)


def identity(code: Context, value: Object) -> Word:
    number = (
        value.fields[IDENTITY]
        if value.source is None
        else code.plain(Read(value.source, "identity", None))
    )
    assert isinstance(number, Num)
    return number.word


@primitive
def new_object(code: Context, kind: Static, contents: Value = NONE) -> Value:
    """An instance with no attributes yet."""
    if not classes.is_plain_class(kind.value) or classes.is_named_tuple(kind.value):
        raise Unsupported(f"it calls `__new__` for a {kind.value.__name__}", "call the class")
    fields = {} if contents is NONE else {CONTENTS: contents}
    if classes.has_identity(kind.value):
        fields[IDENTITY] = integer(code.value(f"ptrtoint ptr {allocate(code, 1)} to i64"))
    return Object(kind.value, fields)


def constructors(code: Context, kind: type) -> list[Value]:
    """A class's `__new__` and `__init__`."""
    if classes.overrides(type(kind), "__call__") or classes.overrides(kind, "__del__"):
        raise Unsupported(f"it makes a {kind.__name__}, whose making or deletion is customised")
    if getattr(kind, "__abstractmethods__", None):
        raise Raises
    new = _member(code, kind, "__new__")
    if type(code.inferred.objects[new]) is staticmethod:
        new = code.source(Read(new, "part", "__func__"))
    return [code.value_of(new), code.value_of(_member(code, kind, "__init__"))]


def attribute(code: Context, owner: Object, name: str) -> Outcome:
    if name == "__dict__":
        return Struct([owner], Attributes)
    if ORDINAL in owner.fields and (found := _of_enum(code, owner, name)):
        return found
    source = _member(code, owner.family, name)
    if type(code.inferred.objects[source]) is not property:
        if owner.source is not None:
            own = code.source(Read(owner.source, "field", name))
            if code.inferred.objects[own] is not MISSING:
                return code.value_of(own)
        elif name in owner.fields:
            return _field(code, owner.fields[name])
    return _from_class(code, source, owner, name)


def _field(code: Context, field: Value) -> Outcome:
    if isinstance(field, Static) and isinstance(field.value, Unsupported):
        raise field.value
    return boxes.content(code, field) if isinstance(field, Box) else field


def _of_enum(code: Context, owner: Object, name: str) -> Outcome | None:
    if classes.member(owner.family, name) is vars(Enum).get(name) and name in ("name", "value"):
        name = f"_{name}_"
    source = code.source(Read(code.source_of_constant(owner.family), "column", name))
    if code.inferred.objects[source] is MISSING:
        return None
    ordinal = owner.fields[ORDINAL]
    assert isinstance(ordinal, Num)
    if not issubclass(owner.family, Flag):
        return sequences.item(code, code.value_of(source), ordinal.word)
    if name != "_value_":
        raise Unsupported(f"it uses `.{name.strip('_')}` of a flag", "use its `value`")
    return ordinal


@primitive
def new_flag(_code: Context, kind: Static, bits: Num) -> Value:
    fields: dict[str, Value] = {CONTENTS: bits} if classes.base_of(kind.value) else {}
    return Object(kind.value, {**fields, ORDINAL: bits}, is_stored=True)


@primitive
def is_flag_class(_code: Context, kind: Static) -> Value:
    return boolean(issubclass(kind.value, Flag))


def class_attribute(code: Context, owner: Value, name: str, after: type | None = None) -> Outcome:
    """What an instance finds in its class, or in the classes that come `after` one."""
    is_class = isinstance(owner, Static) and isinstance(owner.value, type)
    kind = owner.value if isinstance(owner, Static) and is_class else owner.family
    return _from_class(code, _member(code, kind, name, after), owner, name)


def _from_class(code: Context, source: int, owner: Value, name: str) -> Outcome:
    found = code.inferred.objects[source]
    is_class = issubclass(owner.family, type)

    def part(part_name: str) -> Value:
        return code.plain(Read(source, "part", part_name))

    if found is MISSING or type(found) is MemberDescriptorType:
        if fallback := special(code, owner, "__getattr__"):
            return Call(fallback, [owner, code.literal(name)])
        raise Raises(AttributeError)
    if type(found) in _FUNCTIONS:
        return code.value_of(source) if is_class else bound(code.value_of(source), owner)
    if type(found) is property:
        return Call(part("fget"), [owner])
    if type(found) is functools.cached_property:
        return Call(part("func"), [owner])
    if type(found) is staticmethod:
        return part("__func__")
    if type(found) is classmethod:
        return bound(part("__func__"), owner if is_class else Static(owner.family))
    if hasattr(type(found), "__get__"):
        raise Unsupported(f"`{name}` is computed by a {type(found).__name__}", "use a property")
    return code.value_of(source)


def set_attribute(code: Context, value: Value, owner: Value, name: str) -> Outcome:
    if isinstance(owner, Object) and (method := special(code, owner, "__setattr__")):
        return Call(method, [owner, code.literal(name), value])
    return plain_set_attribute(code, owner, name, value)


def plain_set_attribute(code: Context, owner: Value, name: str, value: Value) -> Outcome:
    """What `object.__setattr__` does."""
    if isinstance(owner, Object):
        source = _member(code, owner.family, name)
        found: Any = code.inferred.objects[source]
        if type(found) is property:
            return Call(code.plain(Read(source, "part", "fset")), [owner, value])
        if type(found) is not MemberDescriptorType:
            if hasattr(type(found), "__set__"):
                raise Unsupported(f"`{name}` is set by a {type(found).__name__}", "use a property")
            if not owner.family.__dictoffset__:
                raise Raises
    set_field(code, owner, name, value)
    return NONE


def set_field(code: Context, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Object) and owner.source is not None:
        reason = f"it assigns to the attribute `{name}` of {named(owner)} outside it, a side effect"
        code.assign(Read(owner.source, "field", name), value, reason)
        return
    if isinstance(owner, Object):
        old = owner.fields.get(name)
        if isinstance(old, Box):
            boxes.assign(code, old, value)
            return
        if not owner.is_stored:
            if _nesting(owner.family, value) > 1:
                _box_field(code, owner, name)  # a link, as to a node's parent
            made = boxes.new_variable(code, (owner.family, name), value)
            kept = value if old is None else value.generalised()
            owner.fields[name] = kept if isinstance(made, Cell) else made
            return
        if old is not None:
            _box_field(code, owner, name)
    raise Unsupported(
        f"it assigns to the attribute `{name}` of {named(owner)} "
        "that it did not make, a side effect",
        f"assign to a `copy.copy` of it; or {PURITY_FIX}",
    )


def _box_field(code: Context, owner: Object, name: str) -> None:
    """From now on, keep that field of all the class's instances behind a pointer."""
    if not (site := code.site_of((owner.family, name), Box.family)).boxed:
        site.set_flag("boxed")
        code.inferred.forget(owner.family)
        raise Restart


def _nesting(family: type, value: Value) -> int:
    """How deep a value holds instances of a class within one another."""
    if isinstance(value, Object) and value.source is None:
        inner = (_nesting(family, each) for each in value.fields.values())
        return (value.family is family) + max(inner, default=0)
    items = value.items if isinstance(value, Struct) else ()
    return max((_nesting(family, each) for each in items), default=0)


# Primitives for copying. Only the attributes of an object that compiled code holds are all known.


@primitive
def is_instance_object(_code: Context, value: Value) -> Value:
    return boolean(isinstance(value, Object) and ORDINAL not in value.fields)


@primitive
def set_fields(code: Context, owner: Value, keywords: Object) -> Value:
    for name, value in keywords.fields.items():
        set_field(code, owner, name, value)
    return NONE


def _attributes(code: Context, owner: Value) -> dict[str, Value]:
    customised = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
    if not isinstance(owner, Object) or owner.source is not None or CONTENTS in owner.fields:
        raise Unsupported(f"it copies {named(owner)}", "call its class with the new values")
    is_slotted_dataclass = dataclasses.is_dataclass(owner.family) and classes.slots_of(owner.family)
    if any(
        classes.overrides(owner.family, name)
        for name in customised[: 2 if is_slotted_dataclass else 4]
    ):
        raise Unsupported(f"it copies {named(owner)}, whose pickling is customised")
    found = {name: _field(code, each) for name, each in owner.fields.items() if name != IDENTITY}
    values = {name: each for name, each in found.items() if isinstance(each, Value)}
    if len(values) < len(found):
        raise Unsupported(f"it copies {named(owner)} whose attributes change their types")
    return values


@primitive
def field_values(code: Context, owner: Value) -> Value:
    return Tup(_attributes(code, owner).values())


@primitive
def with_fields(code: Context, model: Object, values: Tup) -> Value:
    made = new_object(code, Static(model.family))
    for name, value in zip(_attributes(code, model), values.items, strict=True):
        set_field(code, made, name, value)
    return made  # type: ignore[no-any-return]


@primitive
def place_if_assigned(code: Context, model: Object, copy: Object) -> Value:
    """A number that tells `model` from all other objects, or 0 if there is none.

    It is None if nothing is ever assigned to the `copy`, which from now on counts as stored.
    """
    copy.is_stored = True
    name = next((name for name, each in copy.fields.items() if isinstance(each, Box)), None)
    if name is None:
        return NONE
    box = model.fields[name]
    return integer(code.value(f"ptrtoint ptr {box.address} to i64") if isinstance(box, Box) else 0)


@primitive
def dataclass_arguments(code: Context, owner: Value, changes: Object) -> Value:
    """The keywords with which `dataclasses.replace` calls the class."""
    values = _attributes(code, owner)
    if not dataclasses.is_dataclass(owner.family):
        raise Raises
    names = [field.name for field in dataclasses.fields(owner.family) if field.init]
    if not values.keys() >= set(names):
        raise Raises
    return Object(Keywords, {name: values[name] for name in names} | changes.fields, is_stored=True)
