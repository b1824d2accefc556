"""What a decorated function reads from outside, and which of those variables it assigns to.

Data is described only as "copied", since compiled code checks its types while it copies it.
"""

from collections import deque
from collections.abc import Collection, Hashable, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from clew._compile.decorator.write_back import Variable
from clew._compile.frontend.environment import Contents, Description, Environment, Read, Reading
from clew._compile.types import classes
from clew._compile.types.shapes import fits_long

_COPIED = Description("copied")
_DATA = {bool, float, complex, str, bytes, bytearray, range, dict, set, frozenset, deque, Contents}
_MOST_FUNCTIONS = 64


class Assigned(NamedTuple):
    """What reading a variable finds, if the function also assigns to it."""

    variable: Variable
    value: Any


class CallReading(Reading):
    def __init__(self, steps: Sequence[Any]) -> None:
        super().__init__(steps)
        self._variables: dict[Hashable, int] = {}

    def add(self, value: Any) -> Description:
        kind = type(value)
        if kind is FunctionType:
            return super().add(value)
        if kind is Assigned:
            self.objects.append(value)
            first = self._variables.setdefault(value.variable.key, len(self.objects) - 1)
            return (
                Description("variable")
                if first == len(self.objects) - 1
                else Description("same", first)
            )
        if kind in _DATA or (kind is int and fits_long(value)) or _is_data(kind, value):
            self.objects.append(value)
            return _COPIED
        return super().add(value)


def _is_data(kind: type, value: Any) -> bool:
    if issubclass(kind, tuple) or kind is list:
        has_functions = len(value) <= _MOST_FUNCTIONS and any(map(callable, value))
        return (kind in (tuple, list) or classes.is_named_tuple(kind)) and not has_functions
    return (
        issubclass(kind, np.ndarray | np.generic)
        or classes.is_enum(kind)
        or classes.is_value_class(kind)
    )


def variable_of(read: Read, parent: Any) -> Variable | None:
    """The variable that a read of `parent` looks at, if it looks at one."""
    match read.how:
        case "global":
            return Variable(parent.__globals__, read.name)
        case "cell":
            return Variable(
                parent.__closure__[parent.__code__.co_freevars.index(read.name)], read.name
            )
        case "field":
            return Variable.of_field(parent, read.name)
        case "attribute" if isinstance(parent, ModuleType):
            return Variable(vars(parent), read.name)
    return None


class CallEnvironment(Environment):
    """The variables that are assigned to are given by their keys, or else by their `sources`."""

    def __init__(self, keys: Collection[tuple[int, str]], sources: Collection[int] = ()) -> None:
        super().__init__()
        self._assigned, self._assigned_sources = set(keys), sources
        #: By source, the name in the key of each variable that is read.
        self.variable_names: dict[int, str] = {}

    def emptied(self) -> Environment:
        kinds = [each.kind for each in self.descriptions]
        return CallEnvironment((), [i for i, kind in enumerate(kinds) if kind == "variable"])

    def new_reading(self, steps: Sequence[Any]) -> Reading:
        return CallReading(steps)

    def fetch(self, read: Read, reading: Reading) -> Any:
        value = super().fetch(read, reading)
        if read.parent is None or not (variable := variable_of(read, reading.objects[read.parent])):
            return value
        self.variable_names[len(reading.objects)] = variable.key[1]
        if len(reading.objects) in self._assigned_sources:
            self._assigned.add(variable.key)
        return Assigned(variable, value) if variable.key in self._assigned else value

    @property
    def assigns_attributes(self) -> bool:
        pairs = zip(self.reads, self.descriptions, strict=True)
        return any(read.how == "field" and found.kind == "variable" for read, found in pairs)
