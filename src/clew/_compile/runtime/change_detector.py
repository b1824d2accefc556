"""A quick test that nothing which a step reads has changed, for use between lazy solutions."""

import marshal
from collections.abc import Callable, Sequence
from functools import partial
from operator import call, is_
from types import FunctionType
from typing import Any

from clew._compile.frontend.environment import Environment
from clew._compile.types import tables

_MARSHAL_VERSION = 2  # later ones depend on reference counts


class ChangeDetector:
    """Remembers which objects the reads of a translation find, and what the mutable ones hold."""

    def __init__(self, environment: Environment, steps: Sequence[Any], objects: list[Any]) -> None:
        self._readers: list[Callable[[], Any]] = []
        self._tables = []
        for read, value, (kind, shape) in zip(
            environment.reads, objects, environment.descriptions, strict=True
        ):
            parent: Any = None if read.parent is None else objects[read.parent]
            if kind == "data" and not tables.is_frozen(shape):
                self._tables.append(value)
            if type(value) is FunctionType and not _is_clews(value):
                self._readers.append(partial(getattr, value, "__code__"))
            if read.parent is None or _is_clews(parent):
                continue
            if read.how == "global":
                self._readers.append(partial(parent.__globals__.get, read.name))
            elif read.how == "cell":
                cell = parent.__closure__[parent.__code__.co_freevars.index(read.name)]
                self._readers.append(partial(getattr, cell, "cell_contents"))
            else:
                self._readers.append(partial(environment.fetch, read, steps, objects))
        try:
            self._found = [*map(call, self._readers)]
            self._content = marshal.dumps(self._tables, _MARSHAL_VERSION)
        except ValueError:  # an empty cell, or a table of objects
            self._tables, self._content = [None], b""  # which never match

    def finds_same(self) -> bool:
        """True if nothing has changed. False only means that a closer look is needed."""
        try:
            if self._tables and marshal.dumps(self._tables, _MARSHAL_VERSION) != self._content:
                return False
            return all(map(is_, map(call, self._readers), self._found))
        except ValueError:
            return False


def _is_clews(value: Any) -> bool:
    """Whether it is part of an engine, whose cells and globals stay as they are."""
    return type(value) is FunctionType and (value.__module__ or "").startswith("clew.")
