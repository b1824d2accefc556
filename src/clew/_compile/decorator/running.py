"""Running one compiled version of a function on the values that it finds outside."""

import threading
from operator import is_
from time import perf_counter
from typing import Any

from clew._compile.decorator import deep_recursion, write_back
from clew._compile.decorator.call_memory import CallMemory, MemoTable, Version
from clew._compile.decorator.context import MISMATCH
from clew._compile.decorator.conversions import Copies
from clew._compile.decorator.outside import plain
from clew._compile.decorator.translation import Source
from clew._compile.decorator.wrapper import Memo
from clew._compile.frontend.environment import Reading
from clew._compile.lowering import arena, memoisation, subroutines
from clew._compile.status import DEOPT
from clew._compile.types.classes import MISSING
from clew._core import cancellation
from clew._core.garbage import collection_paused
from clew._core.memory import free_memory

#: In place of a status: the code did not fail, but its changes cannot be made.
LEFT_TO_PYTHON = -100

_GROWTH = 16
_BRIEF_SECONDS = 0.25  # a call that lasts longer prints as it goes, and its memory is not kept

_memo_lock = threading.Lock()


class _OutsideChanged(Exception):
    """Another thread, or a signal's handler, has assigned to a variable that the call reads."""


class Run:
    """One call of a version. `printed` characters have been written by earlier attempts."""

    def __init__(self, version: Version, reading: Reading, printed: int) -> None:
        self._version, self._translation, self._reading = version, version.translation, reading
        found, objects = reading.objects, self._translation.known
        if self._translation.has_sources:
            objects = tuple(
                [found[each.number] if type(each) is Source else each for each in objects]
            )
        self._objects = objects
        self._memos: list[Memo] = [found[each[0]].clew_memo for each in self._translation.memos]
        self.printed, self.seconds, self.turns, self.result = printed, 0.0, 0, None
        #: Later calls keep the room that is made, so this time says nothing of their cost.
        self.seconds_making_room = 0.0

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
            return LEFT_TO_PYTHON
        finally:
            if self._memos:
                _memo_lock.release()

    def _makes_room(self) -> bool:
        """Whether the code ran out of stack or memory, and will now have more."""
        version = self._version
        cause = version.last_cause()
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
        translation, found = self._translation, self._reading.objects
        copies = Copies(
            translation.changes_arrays,
            set(map(id, found)) if translation.changes_objects else (),
            translation.has_changes and threading.active_count() > 1,
        )
        self._memory = memory = CallMemory.of(self._version, self._objects, copies)
        values = tuple([plain(found[source]) for source in translation.roots])
        self._began = perf_counter()
        try:
            return memory.call(self._version.function("copy_in"), values) or self._run(copies)
        finally:
            if perf_counter() - self._began < _BRIEF_SECONDS:
                memory.keep_for_later()

    def _run(self, copies: Copies) -> int:
        tables = [self._table(number, memo) for number, memo in enumerate(self._memos)]
        if self._translation.uses_cache:
            copies.kept.append(store := memoisation.new_store())
            self._memory.set_slot(0, store.ctypes.data)
        run, began, status = self._version.function("run"), perf_counter(), LEFT_TO_PYTHON
        try:
            try:
                with cancellation.checking(self._look_around):
                    failure = self._memory.call(run)
            except (_OutsideChanged, MemoryError):
                raise
            except BaseException:
                # Python would have run any `finally`. If there may be one, nothing is changed.
                if not self._translation.may_catch:
                    status = self._write_back(copies, tables)
                raise
            self.seconds, self.turns = perf_counter() - began, self._memory.turns
            status = failure or self._write_back(copies, tables)
            return LEFT_TO_PYTHON if status == MISMATCH else status
        finally:
            for memo in self._memos if status else ():
                memo.take_entries()

    def _table(self, number: int, memo: Memo) -> MemoTable:
        table: MemoTable = memo.table
        is_usable = table is not None and table.version is self._version
        if not (is_usable and all(map(is_, table.objects, self._objects))):
            memo.take_entries()
            table = memo.table = MemoTable(self._version, number, self._objects)
        table.begin(memo)
        self._memory.set_slot(table.slot, table.address)
        return table

    def _look_around(self) -> None:
        """Called every few milliseconds while the code runs."""
        if perf_counter() - self._began < _BRIEF_SECONDS:
            return
        if self._translation.environment.has_changed(self._reading):
            raise _OutsideChanged
        if not self._translation.has_own_order:  # else the interpreter might print other text
            self._print(is_flushed=True)

    def _print(self, *, is_flushed: bool = False) -> None:
        slot = self._translation.output_slot
        if slot is not None and (text := self._memory.text_at(slot, self.printed)):
            self.printed += len(text)
            print(text, end="", flush=is_flushed)

    def _write_back(self, copies: Copies, tables: list[MemoTable]) -> int:
        given: list[Any] = []
        with collection_paused():
            if status := self._memory.call(self._version.function("copy_out"), given):
                return status
        self.result, *values = given
        changes = [each for pair in copies.changed for each in write_back.changes_of(*pair)]
        if self._translation.changes_arrays:
            of_arrays = write_back.changes_of_arrays(list(copies.arrays.values()))
            if of_arrays is None:
                return LEFT_TO_PYTHON
            changes += of_arrays
        for source, value in zip(self._translation.assigned, values, strict=True):
            if value is not MISSING:
                variable, before = self._reading.objects[source]
                changes.append(variable.assignment(value))
                if copies.is_watched:
                    copies.checks.append(variable.check(before))
        if not write_back.apply(copies.checks, changes):
            return LEFT_TO_PYTHON
        for table, memo in zip(tables, self._memos, strict=True):
            table.commit(memo)
        self._print()
        return 0
