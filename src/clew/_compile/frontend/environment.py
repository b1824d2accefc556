"""What a function reads from outside itself: globals, closures, defaults and attributes.

Each read is recorded with a description of what it found, and the translation depends on nothing
else. So it serves again whenever the same reads find objects of the same description.
"""

import functools
import inspect
import sys
from collections import deque
from collections.abc import Iterator, MappingView, Sequence
from enum import EnumType
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, NamedTuple

import numpy as np

from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.runtime.snapshot import Snapshot, snapshot
from clew._compile.status import GENERAL_FIX, Unsupported
from clew._compile.types import classes
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import (
    HIGHEST,
    INT,
    LOWEST,
    SETS,
    Constant,
    fits_long,
    width,
    within,
)

CACHED: type = type(functools.cache(len))
HEADER_WORDS = 1  # of the data array, before the tables: the address of the cached results
_UNCHANGING = (type, ModuleType, MethodDescriptorType, WrapperDescriptorType)
_DATA = (int, float, complex, str, bytes, bytearray, tuple, list, range, dict, *SETS)
_PLAIN_DESCRIPTORS = (
    *(FunctionType, CACHED, staticmethod, classmethod, MemberDescriptorType),
    *(MethodDescriptorType, ClassMethodDescriptorType, WrapperDescriptorType),
)
_MOST_FUNCTIONS = 64


class Fixed(int):
    """An engine's constant. Unlike other outside numbers, it is compiled into the code."""


class Read(NamedTuple):
    parent: int | None  # the earlier read whose result this one looks into
    how: str
    name: Any


class Description(NamedTuple):
    kind: str
    detail: Any = None


class Getter(NamedTuple):
    """What reading a property finds, since only compiled code may run it."""

    fget: Any


class Contents(NamedTuple):
    """What an instance of a subclass of a built-in container holds as that container."""

    owner: Any


class Reading:
    """What the reads of a translation find at one time."""

    def __init__(self, steps: Sequence[Any]) -> None:
        self.steps = steps
        self.objects: list[Any] = []
        self._sources: dict[int, int] = {}  # of functions and objects, by their `id`
        self._snapshots: dict[tuple[int, type | None], Snapshot] = {}

    def add(self, value: Any) -> Description:
        """Keep the result of the next read, and give all that a translation may assume of it."""
        self.objects.append(value)
        if id(value) in self._sources:
            return Description("same", self._sources[id(value)])
        description = self._describe(value)
        if description.kind in ("function", "instance", "object"):
            self._sources[id(value)] = len(self.objects) - 1
        return description

    def snapshot_of(self, value: Any) -> Snapshot:
        value, base = (
            (value.owner, classes.base_of(type(value.owner)))
            if type(value) is Contents
            else (value, None)
        )
        if (id(value), base) not in self._snapshots:
            self._snapshots[id(value), base] = snapshot(value, base)
        return self._snapshots[id(value), base]

    def _describe(self, value: Any) -> Description:
        kind = type(value)
        if kind is int and LOWEST <= value <= HIGHEST:
            return Description("data", INT)
        if _is_constant(value):
            return Description("constant", (kind, value))
        if kind is FunctionType:
            code = value.__code__
            return Description("function", (id(code), code, len(value.__defaults__ or ())))
        if kind in (BuiltinFunctionType, MethodWrapperType):
            return Description("built-in method", getattr(type(value.__self__), value.__name__))
        if kind in (MethodType, Getter, property):
            return Description(kind.__name__)
        if kind is functools.partial:
            return Description("partial", (len(value.args), tuple(value.keywords)))
        if kind is Unsupported:
            return Description("refused", value.args)
        if kind is Contents:
            return self._describe_data(value)
        if kind in (tuple, list) or classes.is_named_tuple(kind):
            return self._describe_sequence(value)
        if kind in _DATA or classes.is_enum(kind) or isinstance(value, np.generic | np.ndarray):
            return self._describe_data(value)
        if isinstance(value, MappingView | Iterator | deque) and not classes.is_plain_class(kind):
            return Description("refused", (f"is a {kind.__name__}", "make it a tuple beforehand"))
        if classes.is_value_class(kind) and (data := self._describe_data(value)).kind == "data":
            constants = (part for part in within(data.detail) if isinstance(part, Constant))
            if all(part.origin != "refused" for part in constants):
                return data
        return Description("instance" if classes.is_plain_class(kind) else "object", kind)

    def _describe_data(self, value: Any) -> Description:
        try:
            return Description("data", self.snapshot_of(value).shape)
        except Unsupported as refusal:
            return Description("refused", refusal.args)

    def _describe_sequence(self, value: Any) -> Description:
        """A few functions, or items that have no common shape, are read one by one."""
        by_items = Description("items", (type(value), len(value)))
        is_short = len(value) <= _MOST_FUNCTIONS
        if is_short and any(map(callable, value)):
            return by_items
        data = self._describe_data(value)
        is_mixed = is_short and (type(value) not in (tuple, list) or tuple in map(type, value))
        return by_items if data.kind == "refused" and is_mixed else data


def _is_constant(value: Any) -> bool:
    kind = type(value)
    if kind is int:
        return not fits_long(value)
    if kind in (BuiltinFunctionType, MethodWrapperType):
        return isinstance(value.__self__, ModuleType | type | None)
    if kind in (FunctionType, np.ufunc):
        return value in EMITTED or value in PRELUDE
    is_singleton = value is None or value is MISSING or value is NotImplemented or value is ...
    return is_singleton or kind in (bool, Fixed) or isinstance(value, _UNCHANGING)


class Environment:
    """The reads of one translation. A read's number is called the source of what it finds."""

    def __init__(self) -> None:
        self.reads: dict[Read, int] = {}
        self.descriptions: list[Description] = []
        self.constants: list[Any] = []
        self.offsets: dict[int, int] = {}  # where each read of data lies in the data array
        self._words = HEADER_WORDS

    def emptied(self) -> "Environment":
        """One in which the same reads can be made again, in another process too."""
        return Environment()

    def new_reading(self, steps: Sequence[Any]) -> Reading:
        return Reading(steps)

    def source(self, read: Read, reading: Reading) -> int:
        """Make a read unless it has been made. All reads of one object give one source."""
        if read not in self.reads:
            description = reading.add(self.fetch(read, reading))
            self.reads[read] = len(self.descriptions)
            self.descriptions.append(description)
            if description.kind == "data":
                self.offsets[self.reads[read]] = self._words
                self._words += width(description.detail)
        kind, detail = self.descriptions[self.reads[read]]
        return int(detail) if kind == "same" else self.reads[read]

    def constant(self, value: Any) -> Read:
        """The read that finds something which the code itself names."""
        if not any(value is constant for constant in self.constants):
            self.constants.append(value)
        return Read(None, "constant", [value is each for each in self.constants].index(True))

    def replay(self, steps: Sequence[Any]) -> Reading | None:
        """Make the reads again. Return what they find, or None if its description differs."""
        reading = Reading(steps)
        for read, description in zip(self.reads, self.descriptions, strict=True):
            if reading.add(self.fetch(read, reading)) != description:
                return None
        return reading

    def snapshots(self, reading: Reading) -> list[Snapshot]:
        return [reading.snapshot_of(reading.objects[source]) for source in self.offsets]

    def fetch(self, read: Read, reading: Reading) -> Any:
        name = read.name
        if read.how == "module":
            return sys.modules.get(name) or Unsupported(
                "is not imported yet", "import it at the top"
            )
        if read.parent is None:
            return (reading.steps if read.how == "step" else self.constants)[name]
        parent = reading.objects[read.parent]
        match read.how:
            case "global":
                return parent.__globals__.get(name, parent.__builtins__.get(name, MISSING))
            case "cell":
                try:
                    return parent.__closure__[parent.__code__.co_freevars.index(name)].cell_contents
                except ValueError:
                    return MISSING
            case "default":
                return parent.__defaults__[name]
            case "keyword default":
                return (parent.__kwdefaults__ or {}).get(name, MISSING)
            case "argument":
                return (parent.args if isinstance(name, int) else parent.keywords)[name]
            case "item":
                return parent[name]
            case "member":
                return classes.member(parent, *name)
            case "field":
                return classes.field(parent, name)
            case "contents":
                return Contents(parent)
            case "identity":
                return id(parent)
            case "members":
                return classes.members_of(parent)
            case "column":
                column = tuple(vars(each).get(name, MISSING) for each in classes.members_of(parent))
                return MISSING if all(each is MISSING for each in column) else column
            case "subclass":
                return issubclass(parent, name)
            case "recipe":
                return parent.__reduce__()[1]
            case "part":
                return getattr(parent, name)
        return _attribute(parent, name)


def _attribute(owner: Any, name: str) -> Any:
    """Read an attribute of a module, class or unusual object. None of the user's code runs."""
    if isinstance(owner, ModuleType):
        return getattr(owner, name, MISSING)
    if isinstance(owner, EnumType) and name in owner.__members__:
        return owner.__members__[name]
    if isinstance(owner, EnumType) and name == "__members__":
        return owner._member_map_
    if name in ("__name__", "__qualname__") and isinstance(owner, type | FunctionType):
        return getattr(owner, name)
    found = inspect.getattr_static(owner, name, MISSING)
    computes = "__getattr__" if found is MISSING else "__getattribute__"
    if classes.overrides(type(owner), computes):
        return Unsupported(f"is computed by `{type(owner).__name__}.{computes}`", GENERAL_FIX)
    is_class = isinstance(owner, type)
    is_own = not is_class and found is getattr(owner, "__dict__", {}).get(name)
    if is_own or not hasattr(type(found), "__get__") or type(found) in _PLAIN_DESCRIPTORS:
        return getattr(owner, name, MISSING)
    if type(found) is property and not is_class:
        return Getter(found.fget)
    return Unsupported(f"is computed by a {type(found).__name__}", "read it before the search")
