"""A decorated generator, whose compiled code runs from one `yield` to the next.

At each `yield` its changes are written back, as at the end of a call. It is resumed only if the
outside is still as it left it. If not, or if the code cannot go on, Python takes over: the outside
is put back as it was at the start, the interpreter runs up to the same `yield` in silence, and the
outside is brought up to date again.
"""

import io
import operator
import weakref
from collections.abc import Generator, Sequence
from contextlib import redirect_stdout
from enum import Enum
from itertools import chain
from time import perf_counter
from typing import Any

from clew._compile.decorator import write_back
from clew._compile.decorator.call_memory import CallMemory, MemoTable
from clew._compile.decorator.conversions import members_of
from clew._compile.decorator.outside import variable_of
from clew._compile.decorator.running import BRIEF_SECONDS, LEFT_TO_PYTHON, Run
from clew._compile.types import classes
from clew._compile.types.classes import MISSING

_MOST_SUSPENDED = 64  # each holds a large range of addresses
_MOST_SECONDS_LOST = 3e-4
_END_OF_CONTAINER = (object(),)

_suspended: "weakref.WeakSet[GeneratorRun]" = weakref.WeakSet()


class GeneratorRun(Run):
    """`complete` runs up to the next `yield`. The result is whether there was one, and a value."""

    _count, _seconds_in_all = 0, 0.0  # of the items so far
    #: The seconds lost to the last item, and those that compiling is likely to have saved in all.
    cost = gain = 0.0

    def items(self) -> Generator[Any, Any, tuple[bool, Any]]:
        """Yield the first item and the rest, as far as compiled code can go.

        Return False and the result, or True and what the consumer has sent if Python must go on.
        """
        try:
            while self.result[0]:
                self._count += 1
                sent = yield self.result[1]
                if sent is not None or self.gain < -_MOST_SECONDS_LOST or not self._resumes():
                    return True, sent
            return False, self.result[1]
        finally:
            _suspended.discard(self)
            if self._seconds_in_all < BRIEF_SECONDS:
                self._memory.keep_for_later()

    def _resumes(self) -> bool:
        began, now = perf_counter(), self._version.guards(self._steps)
        if self._differs(now) or not write_back.apply(self._unchanged(), []):
            return False
        self._has_begun_changes = False
        status = self.complete()
        self.cost = perf_counter() - began - self.seconds
        self.gain += self.python_seconds() - self.cost
        return not status

    def _attempt(self) -> int:
        if not self._count:
            return LEFT_TO_PYTHON if len(_suspended) >= _MOST_SUSPENDED else super()._attempt()
        self._began = perf_counter()
        self._memory.enter_thread()
        try:
            return self._run(self._memory)
        finally:
            self._release()

    def _makes_room(self) -> bool:
        return not self._count and super()._makes_room()  # which starts the call again

    def _release(self) -> None:
        """The memory lasts as long as the generator."""
        self._seconds_in_all += self.seconds

    def _run(self, memory: CallMemory) -> int:
        if not self._count:
            copies = memory.copies
            self._containers = [container for _, container, _ in copies.checks]
            if any(map(_has_own_iteration, self._containers)):
                return LEFT_TO_PYTHON
            self._views = [view for each in self._containers for view in _views_of(each)]
            environment, found = self._translation.environment, self._found
            reads = [
                read for read, i in environment.reads.items() if i in environment.variable_names
            ]
            variables = (variable_of(read, found[read.parent or 0]) for read in reads)
            self._variables = list({each.key: each for each in variables if each}.values())
            self._first_found, self._first_state = (
                found,
                self._state(),
            )  # the code points to `found`
            self._items, self._copied = list(chain.from_iterable(self._views)), len(copies.kept)
            _suspended.add(self)
        return super()._run(memory)

    def _write_back(self, memory: CallMemory, tables: Sequence[MemoTable]) -> int:
        copies = memory.copies
        copies.checks[:] = self._unchanged() if self._is_watched else ()
        if status := super()._write_back(memory, tables):
            return status
        del copies.changed[:], copies.kept[self._copied :]
        if self._translation.has_changes:
            self._items = list(chain.from_iterable(self._views))
        if self._translation.assigned:
            self._found = self._version.guards(self._steps) or self._found
        return 0

    def _can_write_back(self, memory: CallMemory) -> bool:
        """Changes to arrays and to objects within containers could not be followed."""
        objects = memory.copies.objects.values()
        return not memory.copies.arrays and all(isinstance(each, Enum) for each in objects)

    def _unchanged(self) -> list[write_back.Operation]:
        return [(any, map(operator.is_not, chain.from_iterable(self._views), self._items))]

    def _state(self) -> tuple[list[Any], list[Any]]:
        """The variables' values, and the containers' parts."""
        contents = [
            list(each) if isinstance(each, list) else members_of(each) for each in self._containers
        ]
        return [each.value() for each in self._variables], contents

    def catch_up(self, interpreted: Generator[Any, Any, Any]) -> None:
        """Bring the same call as an ordinary generator to the `yield` at which this one stands."""
        now = self._state()
        try:
            self._restore(*self._first_state)
            if self._version.guards(self._steps) is None:
                raise RuntimeError("a function or class changed while a compiled generator used it")
            with redirect_stdout(io.StringIO()):
                for _ in range(self._count):
                    next(interpreted)
        finally:
            self._restore(*now)

    def _restore(self, values: list[Any], contents: list[Any]) -> None:
        changes = [
            each.deletion() if value is MISSING else each.assignment(value)
            for each, value in zip(self._variables, values, strict=True)
            if each.value() is not value
        ]
        for container, parts in zip(self._containers, contents, strict=True):
            changes += write_back.changes_of(container, parts)
        write_back.apply([], changes)


def _has_own_iteration(container: Any) -> bool:
    return any(classes.overrides(type(container), name) for name in ("__iter__", "values"))


def _views_of(container: Any) -> tuple[Any, ...]:
    values = (container.values(),) if isinstance(container, dict) else ()
    return container, *values, _END_OF_CONTAINER
