"""A hash, the same in every process, of all that a translation can see of some objects.

Within a process, a class or a piece of code is known by its identity. Between processes it must be
known by its structure. Unlike a checkpoint's fingerprint, this hash leaves out what a function
reads, since the translation records that, and so does not change with the numbers in a table.
"""

import hashlib
import marshal
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.types import classes
from clew._compile.types.shapes import SETS

_MOST_PARTS = 50_000
_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_BUILT_IN_CALLABLES = (
    *(BuiltinFunctionType, MethodWrapperType, np.ufunc),
    *(MethodDescriptorType, ClassMethodDescriptorType, WrapperDescriptorType),
)
_VALID_VERSION_TAG = 1 << 19  # a flag that comes and goes with CPython's cache of attributes
_of_code = attrgetter(
    *("co_code", "co_exceptiontable", "co_flags", "co_argcount", "co_posonlyargcount"),
    *("co_kwonlyargcount", "co_names", "co_varnames", "co_cellvars", "co_freevars"),
    *("co_filename", "co_qualname", "co_name", "co_firstlineno", "co_linetable"),
)


class TooManyParts(Exception):
    """Hashing would take longer than it could save."""


class StructureHash:
    """Hashes one object after another, without running any of the user's code.

    Where two such hashes agree, their `objects` correspond one to one.
    """

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}  # the places in `objects`, by `id`
        self._hash, self._parts_left = hashlib.sha256(), _MOST_PARTS

    def add(self, root: Any) -> bytes:
        """Return the hash of this object and of all the earlier ones."""
        tokens: list[Any] = []
        waiting = [root]
        while waiting:
            kind = type(thing := waiting.pop())
            if kind in _ATOMS:
                tokens.append(thing)
            elif id(thing) in self.numbers and not issubclass(kind, tuple):  # shared by chance
                tokens.append([self.numbers[id(thing)]])
            else:
                self.numbers[id(thing)] = len(self.objects)
                self.objects.append(thing)
                plain, parts = self._structure(thing)
                tokens.append((plain, len(parts)))
                waiting += parts
                self._spend(len(parts))
        self._hash.update(marshal.dumps(tokens, 2))  # later versions share equal objects
        return self._hash.digest()

    def _spend(self, parts: int) -> None:
        self._parts_left -= parts
        if self._parts_left < 0:
            raise TooManyParts

    def _structure(self, thing: Any) -> tuple[Any, list[Any]]:
        """What tells an object from others: some plain data, and the objects that it holds."""
        kind = type(thing)
        if kind is tuple:
            return "tuple", self._items(tuple, thing)
        if kind is CodeType:
            return _of_code(thing), [thing.co_consts]
        if kind is slice:
            return "slice", [thing.start, thing.stop, thing.step]
        if issubclass(kind, type):
            return _class_structure(thing)
        if issubclass(kind, ModuleType):
            return "module", [kind, vars(thing).get("__name__")]
        if kind is FunctionType:
            names = thing.__module__, thing.__name__, thing.__qualname__, *vars(thing)
            return ("function", thing.__code__.co_filename, _is_in_library(thing)), list(names)
        if kind in _BUILT_IN_CALLABLES:
            owners = (getattr(thing, name, None) for name in ("__self__", "__objclass__"))
            return (thing.__name__, _is_in_library(thing)), [kind, *owners]
        # What else an object of a built-in class holds, a translation can only find by a read.
        parts = [kind]
        if base := classes.base_of(kind) or (int if issubclass(kind, int) else None):
            parts += self._items(base, thing)
        if classes.is_written_in_python(kind):
            parts += (classes.field(thing, name) for name in classes.slots_of(kind))
            parts += [object.__getattribute__(thing, "__dict__")] if kind.__dictoffset__ else []
        return "object", parts

    def _items(self, base: Any, thing: Any) -> list[Any]:
        if base in (int, str):
            return classes.plain_contents([thing]) if base is str else [int.__index__(thing)]
        if base.__len__(thing) > self._parts_left:
            raise TooManyParts
        if base is dict:
            return list(chain.from_iterable(dict.items(thing)))
        return _in_order(base.__iter__(thing)) if base in SETS else list(base.__iter__(thing))


def _is_in_library(function: Any) -> bool:
    return function in EMITTED or function in PRELUDE


def _class_structure(kind: type) -> tuple[Any, list[Any]]:
    members = {name: each for name, each in vars(kind).items() if name != "_abc_impl"}
    names = [kind.__module__, kind.__name__, kind.__qualname__]
    if not classes.is_written_in_python(kind):
        return tuple(members), [*names, kind.__mro__[1:]]
    if str(kind.__module__).startswith("clew._compile."):  # the source's own hash stands for these
        return "clew", names
    layout = kind.__flags__ & ~_VALID_VERSION_TAG, kind.__dictoffset__
    return layout, [*names, type(kind), kind.__mro__[1:], *chain.from_iterable(members.items())]


def _in_order(members: Iterable[Any]) -> list[Any]:
    """A set's members, in an order that does not vary between processes if they are plain."""
    found = list(members)
    with suppress(ValueError):
        return sorted(found, key=lambda each: marshal.dumps(each, 2))
    return found
