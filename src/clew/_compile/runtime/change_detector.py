"""A quick test that nothing which a step reads has changed, for use between lazy solutions."""

from collections.abc import Callable
from functools import partial
from operator import call, is_
from types import FunctionType
from typing import Any

from clew._compile.frontend.environment import Environment, Reading

_UNCHANGING = ("contents", "identity", "members", "column", "recipe")  # for a given parent


class ChangeDetector:
    """Remembers which objects the reads of a translation find, and what the mutable ones hold."""

    def __init__(self, environment: Environment, reading: Reading) -> None:
        self._readers: list[Callable[[], Any]] = []
        self._tables = [
            each.is_current for each in environment.snapshots(reading) if each.may_change
        ]
        for read, value in zip(environment.reads, reading.objects, strict=True):
            parent: Any = None if read.parent is None else reading.objects[read.parent]
            if type(value) is FunctionType and not _is_clews(value):
                self._readers.append(partial(getattr, value, "__code__"))
            if read.parent is None or _is_clews(parent) or read.how in _UNCHANGING:
                continue
            if read.how == "global":
                self._readers.append(partial(parent.__globals__.get, read.name))
            elif read.how == "cell":
                cell = parent.__closure__[parent.__code__.co_freevars.index(read.name)]
                self._readers.append(partial(getattr, cell, "cell_contents"))
            else:
                self._readers.append(partial(environment.fetch, read, reading))
        try:
            self._found: list[Any] | None = [*map(call, self._readers)]
        except ValueError:  # an empty cell
            self._found = None

    def finds_same(self) -> bool:
        """True if nothing has changed. False only means that a closer look is needed."""
        if self._found is None or not all(map(call, self._tables)):
            return False
        try:
            return all(map(is_, map(call, self._readers), self._found))
        except ValueError:
            return False


def _is_clews(value: Any) -> bool:
    """Whether it is part of an engine, whose cells and globals stay as they are."""
    return type(value) is FunctionType and (value.__module__ or "").startswith("clew.")
