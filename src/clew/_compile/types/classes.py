"""What the compiler needs to know of users' classes, found without running any of their code."""

import dataclasses
from collections import OrderedDict, defaultdict
from collections.abc import Hashable
from enum import Enum, Flag
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any, Generic, cast

from clew._compile.types.shapes import CONTENTS, HIGHEST, IDENTITY, ORDINAL

MISSING = NameError("what a look-up finds where Python would raise")
BASES = (dict, list, tuple, set, frozenset, str)  # the built-in types that may be subclassed
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_TUPLE_BEHAVIOUR = (
    *("__eq__", "__ne__", "__iter__", "__len__", "__getitem__", "__contains__"),
    *("__getattribute__", "__init__", "__del__"),
)


def member(kind: type, name: str, after: type | None = None) -> Any:
    """What is found under a name in a class, or in its ancestors that come `after` one."""
    ancestors = kind.__mro__
    for ancestor in ancestors[ancestors.index(after) + 1 :] if after else ancestors:
        if name in ancestor.__dict__:
            return ancestor.__dict__[name]
    return MISSING


def is_written_in_python(kind: type) -> bool:
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE


def overrides(kind: type, name: str) -> bool:
    """Whether a class takes the member of this name from a class that is written in Python."""
    return any(name in vars(each) for each in kind.__mro__ if is_written_in_python(each))


def is_named_tuple(kind: type) -> bool:
    """Whether a class is a named tuple that leaves the behaviour of tuples and fields alone."""
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return False
    fixed = ("__new__", "_replace", *kind._fields)
    subclasses = (
        each for each in kind.__mro__[: kind.__mro__.index(tuple)] if "_make" not in vars(each)
    )
    return not (
        kind.__hash__ is None
        or any(overrides(kind, name) for name in _TUPLE_BEHAVIOUR)
        or any(name in vars(each) for each in subclasses for name in fixed)
    )


def is_enum(kind: type) -> bool:
    """Whether a class is an enum that compares as usual; if a `Flag`, with a name for each bit."""
    if not issubclass(kind, Enum) or overrides(kind, "__eq__"):
        return False
    return not issubclass(kind, Flag) or (
        member(kind, "_missing_") is vars(Flag)["_missing_"]
        and sum(each._value_ for each in members_of(kind)) == member(kind, "_flag_mask_") <= HIGHEST
    )


def base_of(kind: type) -> type | None:
    """The built-in container that a class derives from, or int for an `IntEnum`."""
    if issubclass(kind, Enum) and issubclass(kind, int):
        return int
    return next((base for base in BASES if issubclass(kind, base)), None)


def is_plain_class(kind: type) -> bool:
    """Whether instances are nothing but their attributes, and perhaps a built-in container."""
    if kind in BASES or issubclass(kind, Enum | type) or overrides(kind, "__getattribute__"):
        return False
    built_in = (each for each in kind.__mro__[:-1] if not is_written_in_python(each))
    return kind is not object and all(
        each in (*BASES, defaultdict, OrderedDict, Generic) for each in built_in
    )


def has_identity(kind: type) -> bool:
    """Whether instances are equal only to themselves."""
    return member(kind, "__eq__") is object.__eq__


def is_value_class(kind: type) -> bool:
    """Whether instances are hashed and compared by what they hold."""
    return is_plain_class(kind) and not has_identity(kind) and kind.__hash__ is not None


def has_generated_equality(kind: type) -> bool:
    """Whether `dataclasses` wrote the class's `__eq__`, which rejects all other classes."""
    code = getattr(member(kind, "__eq__"), "__code__", None)
    return dataclasses.is_dataclass(kind) and code is not None and code.co_filename == "<string>"


def slots_of(kind: type) -> tuple[str, ...]:
    return _slots_of(cast(Hashable, kind))


@lru_cache(maxsize=256)
def _slots_of(kind: Any) -> tuple[str, ...]:
    members = (each for ancestor in kind.__mro__ for each in vars(ancestor).items())
    return tuple(
        name
        for name, each in members
        if type(each) is MemberDescriptorType and not name.startswith("__")
    )


def field_names(instance: Any) -> tuple[str, ...]:
    """The fields of an enum's member or of an instance of a plain class, in the order of layout."""
    kind = type(instance)
    if isinstance(instance, Enum):
        return (CONTENTS, ORDINAL) if base_of(kind) else (ORDINAL,)
    names = [name for name in slots_of(kind) if field(instance, name) is not MISSING]
    names += vars(instance) if kind.__dictoffset__ else ()
    names += [CONTENTS] * bool(base_of(kind)) + [IDENTITY] * has_identity(kind)
    return tuple(sorted(names))


def field(instance: Any, name: str) -> Any:
    """An attribute that an instance holds itself, or MISSING."""
    kind = type(instance)
    if name not in slots_of(kind):
        return instance.__dict__.get(name, MISSING) if kind.__dictoffset__ else MISSING
    try:
        return member(kind, name).__get__(instance)
    except AttributeError:
        return MISSING


def column(instances: Any, name: str) -> list[Any]:
    """One field of some instances of one class. Their CONTENTS are the instances themselves."""
    kind = type(next(iter(instances)))
    if name == CONTENTS:
        return list(instances)
    if name == IDENTITY:
        return list(map(id, instances))
    if name == ORDINAL and issubclass(kind, Flag):
        return [each._value_ for each in instances]
    if name == ORDINAL:
        ordinals = {id(each): i for i, each in enumerate(members_of(kind))}
        return [ordinals[id(each)] for each in instances]
    if name in slots_of(kind):
        return list(map(member(kind, name).__get__, instances))
    return [each.__dict__[name] for each in instances]


def plain_contents(instances: Any) -> list[Any]:
    """Some instances of one class, as instances of its base."""
    base: Any = base_of(type(instances[0]))
    if base is dict:
        return [dict(dict.items(each)) for each in instances]
    return list(map({str: str.__str__, int: int.__index__}.get(base, base), instances))


def members_of(kind: Any) -> tuple[Any, ...]:
    """The members of an enum, without aliases."""
    return tuple(kind._member_map_[name] for name in kind._member_names_)


def rebuilt(kind: Any, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    """The instance that has these fields. No code of its class runs."""
    fields = dict(zip(names, values, strict=True))
    if issubclass(kind, Flag):
        return kind(fields[ORDINAL])
    if ORDINAL in fields:
        return kind._member_map_[kind._member_names_[fields[ORDINAL]]]
    base: Any = base_of(kind)
    contents = fields.pop(CONTENTS, None)
    instance = base.__new__(kind, contents) if base else object.__new__(kind)
    if base in (list, set, dict):
        base.__init__(instance, contents)
    for name, value in fields.items():
        if name in slots_of(kind):
            member(kind, name).__set__(instance, value)
        else:
            instance.__dict__[name] = value
    return instance
