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


def plain(found: Any) -> Any:
    """The object that a read has found, without what marks it."""
    kind = type(found)
    return found.value if kind is Assigned else found.owner if kind is Contents else found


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


def variable_of(read: Read, reading: Reading) -> Variable | None:
    """The variable that a read looks at, if it looks at one."""
    parent: Any = None if read.parent is None else reading.objects[read.parent]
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
    """While translating, `assigned` has the keys of the variables that are assigned to."""

    def __init__(self, assigned: Collection[tuple[int, str]]) -> None:
        super().__init__()
        self._assigned, self._names = assigned, {name for _, name in assigned}

    def fetch(self, read: Read, reading: Reading) -> Any:
        value = super().fetch(read, reading)
        variable = variable_of(read, reading) if self._assigned else None
        return Assigned(variable, value) if variable and variable.key in self._assigned else value

    @property
    def assigns_attributes(self) -> bool:
        pairs = zip(self.reads, self.descriptions, strict=True)
        return any(read.how == "field" and found.kind == "variable" for read, found in pairs)

    def has_changed(self, reading: Reading) -> bool:
        """Whether any variable now holds another object than it did for a reading."""
        fetch = super().fetch
        return any(
            fetch(read, reading) is not plain(found)
            for read, found in zip(self.reads, reading.objects, strict=True)
            if read.how in ("global", "cell", "field")
        )

    def replay(self, steps: Sequence[Any]) -> Reading | None:
        reading, fetch = CallReading(steps), super().fetch
        objects, assigned, others = reading.objects, set(), []
        for read, description in zip(self.reads, self.descriptions, strict=True):
            value, (kind, detail) = fetch(read, reading), description
            may_be_assigned = read.name in self._names or (self._names and read.how == "cell")
            if may_be_assigned and (variable := variable_of(read, reading)):
                if (self.descriptions[detail].kind if kind == "same" else kind) == "variable":
                    value = Assigned(variable, value)
                    assigned.add(variable.key)
                else:
                    others.append(variable.key)
            if kind == "copied" or (kind == "constant" and value is detail[1]):
                objects.append(value)
            elif reading.add(value) != description:
                return None
        return reading if assigned.isdisjoint(others) else None
