"""Making a compiled call's changes to the outside, all at once.

The changes are calls of built-in functions, made from within one call of `any`. No bytecode runs
between them, so neither Ctrl-C nor another thread can come in the middle. They follow checks that
no other thread has changed the same things since they were copied.
"""

import operator
from collections import OrderedDict, deque
from collections.abc import Iterator
from itertools import pairwise, starmap
from types import CellType
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from clew._compile.types import classes
from clew._compile.types.classes import MISSING

#: A built-in function and its arguments. A check gives true on a conflict, and a change None.
Operation = tuple[Any, ...]

_ALL = slice(None)
_CONTAINERS = (list, dict, set, deque, bytearray)


class Variable(NamedTuple):
    """A name in a dict of globals or attributes, a slot of an object, or a closure's cell."""

    owner: Any
    name: str

    @classmethod
    def of_field(cls, instance: Any, name: str) -> "Variable":
        is_slot = name in classes.slots_of(type(instance)) or not type(instance).__dictoffset__
        return cls(instance if is_slot else instance.__dict__, name)

    @property
    def key(self) -> tuple[int, str]:
        return id(self.owner), "" if type(self.owner) is CellType else self.name

    def value(self) -> Any:
        """What it holds now, or MISSING."""
        if type(self.owner) is CellType:
            return self.owner.cell_contents if self.owner != CellType() else MISSING
        is_dict = type(self.owner) is dict
        return (
            self.owner.get(self.name, MISSING) if is_dict else classes.field(self.owner, self.name)
        )

    def deletion(self) -> Operation:
        if type(self.owner) is CellType:
            return delattr, self.owner, "cell_contents"
        if type(self.owner) is dict:
            return operator.delitem, self.owner, self.name
        return classes.member(type(self.owner), self.name).__delete__, self.owner

    def assignment(self, value: Any) -> Operation:
        if type(self.owner) is CellType:
            return setattr, self.owner, "cell_contents", value
        if type(self.owner) is dict:
            return operator.setitem, self.owner, self.name, value
        return classes.member(type(self.owner), self.name).__set__, self.owner, value

    def check(self, value: Any) -> Operation:
        """Whether it no longer holds `value`."""
        if type(self.owner) is CellType:
            return operator.ne, self.owner, CellType() if value is MISSING else CellType(value)
        if type(self.owner) is dict:
            now = map(self.owner.get, [self.name], [MISSING])
        else:
            now = map(getattr, [self.owner], [self.name], [MISSING])
        return any, map(operator.is_not, now, [value])


def check_of(container: Any) -> Operation:
    """Whether a container will have changed since now."""
    base: Any = next(kind for kind in _CONTAINERS if isinstance(container, kind))
    return base.__ne__, container, base.copy(container)


def changes_of(original: Any, parts: Any, field: str = "") -> Iterator[Operation]:
    """What gives a container its new members, or a field its value.

    A subclass's code never runs. A container is emptied only if need be, since a loop over it may
    be under way.
    """
    if field:
        if parts is not MISSING:
            yield Variable.of_field(original, field).assignment(parts)
    elif isinstance(original, list):
        yield list.__setitem__, original, _ALL, parts
    elif isinstance(original, dict):
        base: Any = OrderedDict if isinstance(original, OrderedDict) else dict
        if parts[0][: len(original)] != list(original):
            yield base.clear, original
        yield any, map(base.__setitem__, [original] * len(parts[0]), *parts)
    elif isinstance(original, set):
        if len(parts[0]) != len(original) or not set.issuperset(original, parts[0]):
            yield from ((set.clear, original), (set.update, original, parts[0]))
    elif isinstance(original, bytearray):
        yield bytearray.__setitem__, original, _ALL, parts[0]
    elif len(parts[0]) != len(original) or any(map(operator.is_not, parts[0], original)):
        yield from ((deque.clear, original), (deque.extend, original, parts[0]))


def changes_of_arrays(pairs: list[tuple[Any, Any]]) -> list[Operation] | None:
    """Given each array and its copy. None if they overlap or are read-only."""
    pairs = [pair for pair in pairs if isinstance(pair[0], np.ndarray) and pair[0].size]
    bounds = sorted(byte_bounds(given) for given, _ in pairs)
    if any(stop > start for (_, stop), (start, _) in pairwise(bounds)):
        return None
    changed = [
        pair for pair in pairs if pair[0].astype(pair[1].dtype).tobytes() != pair[1].tobytes()
    ]
    if any(not given.flags.writeable or _has_aliased_items(given) for given, _ in changed):
        return None
    return [(np.ndarray.__setitem__, given, ..., used) for given, used in changed]


def _has_aliased_items(array: Any) -> bool:
    """Whether an item can also be reached another way: by a trick of strides, or in a bytearray."""
    start, stop = byte_bounds(array)
    owner = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return bool(stop - start < array.nbytes) or isinstance(owner, memoryview | bytearray)


def apply(checks: list[Operation], changes: list[Operation]) -> bool:
    """Make the changes unless a check finds a conflict, and return whether they were made."""
    return not any(starmap(operator.call, checks + changes))
