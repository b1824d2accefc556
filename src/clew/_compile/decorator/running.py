"""Running one compiled version of a function on the values that it finds outside."""

import threading
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from clew._compile.decorator import deep_recursion, write_back
from clew._compile.decorator.call_memory import CallMemory, MemoTable, Version
from clew._compile.decorator.context import MISMATCH
from clew._compile.decorator.outside import variable_of
from clew._compile.decorator.wrapper import Memo
from clew._compile.lowering import arena, memoisation, subroutines
from clew._compile.status import DEOPT
from clew._compile.types.classes import MISSING
from clew._core import cancellation
from clew._core.garbage import collection_paused
from clew._core.memory import free_memory

#: In place of a status: the code did not fail, but its changes cannot be made.
LEFT_TO_PYTHON = -100

_GROWTH = 16
_SPEED_UP, _SECONDS_PER_TURN, _SHORTEST_TIMED = 10, 30e-9, 30e-6
BRIEF_SECONDS = 0.25  # a call that lasts longer prints as it goes, and its memory is not kept

_SECONDS_TO_MAKE_MANY = 1e-4  # objects, in a result that the cycle collector would be slow over

_memo_lock = threading.Lock()


class _OutsideChanged(Exception):
    """Another thread, or a signal's handler, has assigned to a variable that the call reads."""


class Run:
    """One call of a version. `printed` characters have been written by earlier attempts."""

    result: Any = None
    seconds, turns = 0.0, 0
    #: Later calls keep the room that is made, so this time says nothing of their cost.
    seconds_making_room = 0.0
    _memos: Sequence[Memo] = ()
    _has_begun_changes = False

    def __init__(
        self, version: Version, steps: Sequence[Any], found: tuple[Any, ...], printed: int
    ) -> None:
        self._version, self._translation = version, version.translation
        self._steps, self._found, self.printed = steps, found, printed
        if self._translation.memos:
            self._memos = [found[each[0]].clew_memo for each in self._translation.memos]

    def complete(self) -> int:
        """Run the call and make its changes. Return 0, or else a status and change nothing."""
        if self._memos and not _memo_lock.acquire(blocking=False):
            return LEFT_TO_PYTHON
        try:
            began = perf_counter()
            while (status := self._on_enough_stack()) == DEOPT and self._makes_room():
                self.seconds_making_room = perf_counter() - began
            return status
        except (MemoryError, _OutsideChanged):
            if self._has_begun_changes:
                raise
            return LEFT_TO_PYTHON
        finally:
            if self._memos:
                _memo_lock.release()

    def _makes_room(self) -> bool:
        """Whether the code ran out of stack or memory, and will now have more."""
        version = self._version
        index = self._module.last_exit()
        cause = self._translation.exits[index][1] if index >= 0 else None
        if cause == subroutines.TOO_DEEP:
            version.is_deep = not version.is_deep
            if not version.is_deep:
                raise deep_recursion.out_of_memory("in compiled code")
            return True
        if cause != arena.TOO_LARGE:
            return False
        more = min(_GROWTH * version.words, free_memory() // 16)
        has_more = more > 2 * version.words
        version.words = more if has_more else version.words
        return has_more

    def _on_enough_stack(self) -> int:
        if not self._version.is_deep:
            return self._attempt()
        thread = deep_recursion.LargeThread(deep_recursion.most_stack_bytes())
        try:
            return int(thread.run(self._attempt))
        finally:
            thread.close()

    def _attempt(self) -> int:
        translation, found = self._translation, self._found
        self._is_watched = translation.has_changes and threading.active_count() > 1
        self._memory = memory = CallMemory.of(self._version, self._is_watched)
        memory.copies.changes_arrays = translation.changes_arrays
        memory.copies.named_objects = set(map(id, found)) if translation.changes_objects else ()
        self._module = self._version.copying  # the one whose code has run last
        if not (self._version.searching.is_optimised and self._module.is_optimised):
            self._version.searching.note_use(self)
            self._module.note_use(self)
        self._began = perf_counter()
        try:
            return self._version.copy_in(memory.address, found) or self._run(memory)
        finally:
            self._release()

    def _release(self) -> None:
        if perf_counter() - self._began < BRIEF_SECONDS:
            self._memory.keep_for_later()

    def python_seconds(self) -> float:
        """What Python would have taken: by the turns of loops, unless the code can be timed."""
        return max(_SECONDS_PER_TURN * self.turns, _SPEED_UP * (self.seconds - _SHORTEST_TIMED))

    def _run(self, memory: CallMemory) -> int:
        tables = list(map(self._table, range(len(self._memos)))) if self._memos else ()
        if self._translation.uses_cache:
            memory.copies.kept.append(store := memoisation.new_store())
            memory.set_slot(0, store.ctypes.data)
        self._module = self._version.searching
        began, status = perf_counter(), LEFT_TO_PYTHON
        try:
            try:
                with cancellation.checking(self._look_around):
                    failure = self._version.run(memory.address, None)
            except (_OutsideChanged, MemoryError):
                raise
            except BaseException:
                # Python would have run any `finally`. If there may be one, nothing is changed.
                self.seconds = perf_counter() - began
                if not self._translation.may_catch:
                    status = self._write_back(memory, tables)
                raise
            self.seconds, self.turns = perf_counter() - began, memory.words[0]
            status = failure or self._write_back(memory, tables)
            return LEFT_TO_PYTHON if status == MISMATCH else status
        finally:
            for memo in self._memos if status else ():
                memo.take_entries()

    def _table(self, number: int) -> MemoTable:
        memo = self._memos[number]
        table: MemoTable = memo.table
        if table is None or not table.suits(self._version, self._found):
            memo.take_entries()
            table = memo.table = MemoTable(self._version, number, self._found)
        table.begin(memo)
        self._memory.set_slot(table.slot, table.address)
        return table

    def _look_around(self) -> None:
        """Called every few milliseconds while the code runs."""
        if perf_counter() - self._began < BRIEF_SECONDS:
            return
        if self._differs(self._version.guards(self._steps)):
            raise _OutsideChanged
        # The interpreter may yet take over, and must then print the same text from the start.
        if not (self._translation.has_own_order or self._translation.is_generator):
            self._print(is_flushed=True)

    def _differs(self, found: tuple[Any, ...] | None) -> bool:
        """Whether the reads now find other things than the code has copied."""
        variables = self._translation.environment.variable_names
        return found is None or any(found[each] is not self._found[each] for each in variables)

    def _can_write_back(self, _memory: CallMemory) -> bool:
        return True

    def _print(self, *, is_flushed: bool = False) -> None:
        given: list[Any] = [self.printed]
        if (
            self._version.printed
            and not self._version.printed(self._memory.address, given)
            and given[1]
        ):
            self.printed += len(given[1])
            print(given[1], end="", flush=is_flushed)

    def _write_back(self, memory: CallMemory, tables: Sequence[MemoTable]) -> int:
        translation, copies, copy_out = self._translation, memory.copies, self._version.copy_out
        given: list[Any] = []
        self._module = self._version.copying
        if self.seconds > _SECONDS_TO_MAKE_MANY:
            copy_out = collection_paused()(copy_out)
        if status := copy_out(memory.address, given):
            return status
        if not self._can_write_back(memory):
            return LEFT_TO_PYTHON
        self.result = given[0]
        changes: list[write_back.Operation] = [(self._version.store, memory.address, None)]
        for change in copies.changed:
            changes += write_back.changes_of(*change)
        if translation.changes_arrays:
            of_arrays = write_back.changes_of_arrays(list(copies.arrays.values()))
            if of_arrays is None:
                return LEFT_TO_PYTHON
            changes += of_arrays
        for i, (source, read) in enumerate(translation.assigned, 1):
            if given[i] is not MISSING and (
                variable := variable_of(read, self._found[read.parent or 0])
            ):
                changes.append(variable.assignment(given[i]))
                if self._is_watched:
                    copies.checks.append(variable.check(self._found[source]))
        self._has_begun_changes = True
        if not write_back.apply(copies.checks, changes):
            return LEFT_TO_PYTHON
        for i, table in enumerate(tables):
            table.commit(self._memos[i])
        if translation.prints:
            self._print()
        return 0
