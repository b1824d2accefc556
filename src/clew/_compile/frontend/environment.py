"""What a function reads from outside itself: globals, closures, defaults and attributes.

Each read is recorded with a description of what it found, and the translation depends on nothing
else. So it serves again whenever the same reads find objects of the same description.
"""

import functools
import inspect
from collections.abc import Sequence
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

from clew._compile.lowering.library import EMITTED
from clew._compile.status import Unsupported
from clew._compile.types import tables
from clew._compile.types.shapes import HIGHEST, LOWEST, Shape, width
from clew._compile.types.tables import SETS

MISSING = NameError("what a read finds where Python would raise")
_UNCHANGING = (type, ModuleType, MethodDescriptorType, WrapperDescriptorType)
_DATA = (int, float, str, bytes, bytearray, np.generic, np.ndarray, tuple, list, range, dict, *SETS)
_PLAIN_DESCRIPTORS = (
    *(FunctionType, staticmethod, classmethod, MemberDescriptorType),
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


class Environment:
    """The reads of one translation. `objects` are their results, given alongside and not kept."""

    def __init__(self) -> None:
        self.reads: dict[Read, int] = {}
        self.descriptions: list[Description] = []
        self.constants: list[Any] = []
        self.offsets: dict[int, int] = {}  # where each read of data lies in the data array
        self._words = 0

    def number(self, read: Read, steps: Sequence[Any], objects: list[Any]) -> int:
        """Make a read unless it has been made, and return its number."""
        if read not in self.reads:
            self.reads[read] = len(objects)
            objects.append(self.fetch(read, steps, objects))
            self.descriptions.append(description := _describe(objects[-1]))
            if description.kind == "data":
                self.offsets[self.reads[read]] = self._words
                self._words += width(description.detail)
        return self.reads[read]

    def constant(self, value: Any) -> Read:
        """The read that finds something which the code itself names."""
        if not any(value is constant for constant in self.constants):
            self.constants.append(value)
        return Read(None, "constant", [value is each for each in self.constants].index(True))

    def replay(self, steps: Sequence[Any]) -> list[Any] | None:
        """Make the reads again. Return what they find, or None if its description differs."""
        objects: list[Any] = []
        for read, description in zip(self.reads, self.descriptions, strict=True):
            objects.append(self.fetch(read, steps, objects))
            if _describe(objects[-1]) != description:
                return None
        return objects

    def data(self, objects: list[Any]) -> list[tuple[Shape, Any]]:
        return [(self.descriptions[read].detail, objects[read]) for read in self.offsets]

    def fetch(self, read: Read, steps: Sequence[Any], objects: list[Any]) -> Any:
        if read.parent is None:
            return (steps if read.how == "step" else self.constants)[read.name]
        parent = objects[read.parent]
        match read.how:
            case "global":
                builtin = parent.__builtins__.get(read.name, MISSING)
                return parent.__globals__.get(read.name, builtin)
            case "cell":
                try:
                    cell = parent.__closure__[parent.__code__.co_freevars.index(read.name)]
                    return cell.cell_contents
                except ValueError:
                    return MISSING
            case "default":
                return parent.__defaults__[read.name]
            case "keyword default":
                return (parent.__kwdefaults__ or {}).get(read.name, MISSING)
            case "argument":
                return (parent.args if isinstance(read.name, int) else parent.keywords)[read.name]
            case "item":
                return parent[read.name]
            case "member":
                return inspect.getattr_static(parent, read.name, MISSING)
            case "part":
                return getattr(parent, read.name)
        return _attribute(parent, read.name)


def _attribute(owner: Any, name: str) -> Any:
    """Read an attribute, without running any of the user's code."""
    if isinstance(owner, ModuleType):
        return getattr(owner, name, MISSING)
    found = inspect.getattr_static(owner, name, MISSING)
    if found is MISSING or tables.overrides(type(owner), "__getattribute__"):
        return Unsupported(f"is missing from {type(owner).__name__}, or computed by it")
    is_class = isinstance(owner, type)
    is_own = not is_class and found is getattr(owner, "__dict__", {}).get(name)
    if is_own or not hasattr(type(found), "__get__") or type(found) in _PLAIN_DESCRIPTORS:
        return getattr(owner, name, MISSING)
    if type(found) is property and not is_class:
        return Getter(found.fget)
    return Unsupported(f"is computed by a {type(found).__name__}")


def _describe(value: Any) -> Description:
    """All that a translation may assume about a value."""
    kind = type(value)
    is_huge = kind is int and not LOWEST <= value <= HIGHEST
    if value is None or value is MISSING or kind in (bool, Fixed) or is_huge:
        return Description("constant", (kind, value))
    if kind is FunctionType and value in EMITTED:
        return Description("constant", (kind, value))
    if kind is FunctionType:
        code = value.__code__
        return Description("function", (id(code), code, len(value.__defaults__ or ())))
    if isinstance(value, _UNCHANGING):
        return Description("constant", (kind, value))
    if kind in (BuiltinFunctionType, MethodWrapperType):
        if isinstance(value.__self__, ModuleType | type | None):
            return Description("constant", (kind, value))
        return Description("built-in method", getattr(type(value.__self__), value.__name__))
    if kind in (MethodType, Getter, property):
        return Description(kind.__name__)
    if kind is functools.partial:
        return Description("partial", (len(value.args), tuple(value.keywords)))
    if kind is Unsupported:
        return Description("refused", str(value))
    if not issubclass(kind, _DATA):
        return Description("object", kind)
    try:
        return Description("data", tables.shape_of_table(value))
    except Unsupported as refusal:
        if (kind in (tuple, list) or tables.is_named_tuple(kind)) and len(value) <= _MOST_FUNCTIONS:
            is_mixed = any(callable(item) or type(item) is tuple for item in value)
            if is_mixed or kind not in (tuple, list):
                return Description("items", (kind, len(value)))
        return Description("refused", str(refusal))
