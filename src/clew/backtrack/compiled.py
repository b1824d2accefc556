"""The compiled depth-first search: its arrays, their growth, and the way back to plain states."""

from copy import copy
from math import inf
from time import monotonic_ns, thread_time
from typing import Any

import numpy as np

from clew._compile import DEOPT, FULL
from clew._core.cancellation import checking
from clew._core.errors import Deoptimize, LimitReached
from clew._core.hash_table import Words
from clew._core.problem import State
from clew._core.slabs import with_room
from clew._run.job import LONGEST_SLICE_SECONDS, Unsaveable
from clew._run.padding import PADDING, is_mostly_padding, may_be_padded, spread
from clew.backtrack import dfs_kernel
from clew.backtrack.dfs_kernel import CURSOR, END, ENTERED, LEVEL_WIDTH, PAUSED
from clew.backtrack.growth import grow_in_place
from clew.backtrack.loaded import SPARE_ROWS, UNTRIED_MOVES, LoadedProblem, padded_zeros
from clew.backtrack.memo import LINKS, NEW, Memo
from clew.backtrack.problem import Aim
from clew.backtrack.stack import (
    COUNTERS,
    CUT_CANONICAL,
    CUT_PRUNE,
    NO_ENTRIES,
    VISITED,
    Entries,
    Findings,
    Stack,
    StackAndTable,
)
from clew.backtrack.step import REGISTERS, RESERVE, as_key

_MOST_CHILDREN = 1 << 20  # a generator may never end, and only the interpreter is lazy
_DEEPEST_SHARED = 1 << 12  # sharing a search means copying its stack for every slice
# How long a slice must last to repay copying a word of the stack, or decoding a level of a route.
_NS_TO_REPAY_A_WORD, _NS_TO_REPAY_A_LEVEL, _NS_LONGEST = 4, 200, int(LONGEST_SLICE_SECONDS * 1e9)
_FOUND_AT_ONCE = 1 << 10
_FEW_LEVELS, _FEW_WAITING, _WAITING_PER_VISIT = 8, 1 << 17, 64
_BYTES_UNMEASURED, _COPIES_IN_ENCODING = 1 << 20, 3
_BYTES_IN_PYTHON_PER_STATE, _BYTES_IN_PYTHON_PER_WORD = 120, 24
_NO_MEMO = Memo(np.empty((0, 2), np.int64), 0).table


class _Stalled(Exception):
    """One state's moves are taking too long."""


class CompiledDFS:
    """A depth-first search in arrays: the records of all levels, and the levels' bounds."""

    _records: Words
    _levels: Words
    _depth: int

    def __init__(self, loaded: LoadedProblem, stack: Stack, entries: Entries) -> None:
        """Take over from plain states, or raise `Deoptimize`."""
        self.loaded = loaded
        words = len(stack.states) * loaded.program.width + len(entries.states) * loaded.width
        if (needed := _COPIES_IN_ENCODING * 8 * words) > _BYTES_UNMEASURED:
            try:
                loaded.budget.check_growth(needed)
            except LimitReached:
                raise Unsaveable(
                    "moving its states to machine code needs too much memory"
                ) from None
        try:
            self._set(stack._replace(states=loaded.records_of(stack)))
            self._memo = loaded.memo_of(entries) if loaded.problem.has_table else None
        except (LimitReached, MemoryError, Deoptimize):
            raise
        except Exception:  # a number is too large, or a function raised out of turn
            raise Deoptimize(DEOPT) from None
        self._is_mid_slice = False
        #: How many more states have lately joined the stack than visits could account for.
        self._surplus = 0
        #: Whether it has stopped short of a state whose moves took too long.
        self.has_stalled = False
        self._rows_weighed = 0  # how many it held when it was last checked for padding
        self._copy_arrays()

    @property
    def can_be_shared(self) -> bool:
        return self._memo is None and self._depth < _DEEPEST_SHARED

    @property
    def is_over(self) -> bool:
        return self._status == dfs_kernel.DONE

    def copy(self) -> "CompiledDFS":
        """A copy that can advance while this one stays as it is."""
        self._check_memory(self._bytes_held())
        other = copy(self)
        other._copy_arrays()
        other._memo = self._memo and self._memo.copy()
        return other

    def split(self) -> list["CompiledDFS"]:
        pieces = []
        for stack in self._stack().split():
            pieces.append(copy(self))
            pieces[-1]._set(stack)
        return pieces

    def advance(
        self, before: Findings, effort: int, quota: int, patience: float = inf
    ) -> tuple[Findings, int]:
        """Expand about `effort` states, or collect `quota` solutions. Return the status too.

        It stops short of a state whose moves take more than `patience` seconds.
        """
        loaded, problem, memo = self.loaded, self.loaded.problem, self._memo
        self._make_room()
        if memo is not None and not memo.is_ready():
            return Findings(), PAUSED
        settings = loaded.settings.copy()
        search = settings[0]
        search["depth"], search["quota"] = self._depth, quota
        search["memo_size"] = 0 if memo is None else memo.size
        try:
            search["total"] = start = 0 if memo is None else before.solutions
            if before.found and problem.cost is not None:
                search["best"] = as_key(before.cost, problem.aim is Aim.MOST)
                search["has_best"] = True
        except (OverflowError, TypeError):
            return Findings(), DEOPT
        counters, waiting = padded_zeros(COUNTERS), int(self._levels[self._depth, END])
        self._status = status = self._run(settings, counters, effort, patience)
        was_deep, self._depth = self._depth > _FEW_LEVELS, int(search["depth"])
        if was_deep:  # near the root, very many children are no sign of waste
            visits = int(counters[VISITED] + counters[CUT_PRUNE])
            added = int(self._levels[self._depth, END]) - waiting
            self._surplus = max(0, self._surplus + added - _WAITING_PER_VISIT * visits)
        if memo is not None:
            memo.size = int(search["memo_size"])
        if status == FULL:
            room = len(self._records) - int(self._levels[self._depth, END])
            if self.can_be_shared:
                loaded.room = max(loaded.room, min(2 * room, 2 * _MOST_CHILDREN))
            status = DEOPT if room > _MOST_CHILDREN else PAUSED
        found, cost = self._answers(self._found[: search["found"]]), None
        if found and problem.cost is not None:
            cost = problem.cost(found[0][-1] if problem.route else found[0])
        self._is_mid_slice = False
        return Findings(int(search["total"]) - start, found, cost, (*counters.tolist(),)), status

    def waste(self) -> str | None:
        """Why the interpreter would do better from here on, if it plainly would."""
        if self.has_stalled or (self.loaded.problem.is_lazy and self._surplus > _FEW_WAITING):
            return UNTRIED_MOVES
        held = int(self._levels[self._depth, END]) + (self._memo.size if self._memo else 0)
        if not may_be_padded(self.loaded.width) or held <= 2 * self._rows_weighed:
            return None
        self._rows_weighed = held
        if self._memo is not None and self._memo.size > SPARE_ROWS:
            states = self.loaded.program.decode(self._table_rows(spread(self._memo.size))[0])
        else:
            states = self.sample()
        return PADDING if states and is_mostly_padding(self.loaded.width, [states]) else None

    def sample(self) -> list[State]:
        """The last few states that were listed."""
        end = int(self._levels[self._depth, END])
        return self.loaded.program.decode(self._records[max(0, end - _FEW_LEVELS) : end])

    def to_stack(self) -> Stack:
        """The search as plain states."""
        if self._is_mid_slice:
            raise Unsaveable("the search was stopped in the middle of a step")
        stack = self._stack()
        plain = Stack([], [], [], stack.entered)
        is_kept = stack.states[: max(stack.ends), self.loaded.width] != CUT_CANONICAL
        rows: list[int] = []
        for depth, (cursor, end) in enumerate(zip(stack.cursors, stack.ends, strict=True)):
            if depth < self._depth:
                rows.append(cursor - 1)
            plain.cursors.append(len(rows))
            rows += (row for row in range(cursor, end) if is_kept[row])
            plain.ends.append(len(rows))
        return plain._replace(states=self.loaded.program.decode(stack.states[rows]))

    def entries(self) -> Entries:
        """The table, with its states still in rows."""
        return self._table_rows(slice(self._memo.size)) if self._memo else NO_ENTRIES

    def _table_rows(self, places: slice) -> Entries:
        assert self._memo is not None
        rows, words = self._memo.rows[places], self.loaded.key.width
        rows = rows[rows[:, words + 1] != NEW]
        states = rows[:, words + 2 + LINKS :] if self.loaded.problem.dominance else rows[:, :words]
        return Entries(states, rows[:, words], rows[:, words + 1], self.loaded.program.shape)

    def to_plain(self) -> Stack | StackAndTable:
        """The search, table included, for another engine to go on with."""
        states = int(self._levels[self._depth, END]) + (self._memo.size if self._memo else 0)
        each = _BYTES_IN_PYTHON_PER_STATE + _BYTES_IN_PYTHON_PER_WORD * self.loaded.width
        self._is_mid_slice = True  # a limit would cost this slice's findings
        self._check_memory(states * each)
        self._is_mid_slice = False
        if self._memo is None:
            return self.to_stack()
        rows, depths, values, _ = self.entries()
        entries = Entries(self.loaded.program.decode(rows), depths.tolist(), values.tolist())
        return StackAndTable(self.to_stack(), entries)

    def _run(self, settings: Any, counters: Words, effort: int, patience: float) -> int:
        """Call the kernel for one slice. Steps that turn out to be slow cut it short."""
        loaded, search, registers = self.loaded, settings[0], padded_zeros(REGISTERS)
        records, table = self._records.reshape(-1), self._memo.table if self._memo else _NO_MEMO
        stack = records, records.view(np.float64), self._levels.reshape(-1)
        arguments = loaded.code.data, *stack, self._found.reshape(-1), table, counters, registers
        if not loaded.has_kernel:  # a limit that comes while it is built leaves the search whole
            with checking(loaded.budget.check_time):
                loaded.kernel(settings, *arguments, 0)
            loaded.has_kernel = True
        began, busy_until = monotonic_ns(), thread_time() + patience
        search["deadline"], until = began + _NS_LONGEST, began + self._least_nanoseconds()

        def on_poll() -> None:
            if registers[RESERVE] and thread_time() > busy_until:
                raise _Stalled
            if (elapsed := monotonic_ns() - began) > _NS_LONGEST:
                registers[RESERVE] = 1 << 62  # the step lists the rest of its subtree, and ends
            if elapsed > 5 * _NS_LONGEST:
                loaded.budget.check_time()

        self._is_mid_slice = True  # for good, if an exception leaves the kernel
        try:
            with checking(on_poll):
                while (status := loaded.kernel(settings, *arguments, effort)) == PAUSED:
                    if (loaded.problem.is_lazy and search["found"]) or monotonic_ns() > until:
                        break
                    effort *= 3
        except _Stalled:  # the kernel has saved its place, before that state
            self.has_stalled, status = True, PAUSED
        return status

    def _least_nanoseconds(self) -> int:
        """How long a slice must last to repay copying a wide stack or writing out a long route."""
        loaded, least = self.loaded, 0
        if self.can_be_shared:
            least += (len(self._records) - loaded.room) * loaded.program.width * _NS_TO_REPAY_A_WORD
        if loaded.problem.route and loaded.problem.cost:
            least += self._depth * _NS_TO_REPAY_A_LEVEL
        return min(least, _NS_LONGEST)

    def _copy_arrays(self) -> None:
        """Take arrays of its own, with room to spare."""
        levels = self._levels[: self._depth + 1]
        used = self._records[: levels[:, END].max()]
        self._records = with_room(used, self.loaded.room)
        self._levels = with_room(levels, SPARE_ROWS)
        self._found = np.empty((0, self.loaded.width + 1), np.int64)
        self._status = PAUSED

    def _stack(self) -> Stack:
        cursors, ends, entered = self._levels[: self._depth + 1].T.tolist()
        counts = self.loaded.problem.memo_counts
        return Stack(self._records, cursors, ends, entered if counts else [0] * len(ends))

    def _set(self, stack: Stack) -> None:
        self._records, self._depth, self._status = stack.states, len(stack.ends) - 1, PAUSED
        self._levels = np.empty((len(stack.ends), LEVEL_WIDTH), np.int64)
        self._levels[:, CURSOR], self._levels[:, END] = stack.cursors, stack.ends
        self._levels[:, ENTERED] = stack.entered if self.loaded.problem.memo_counts else 0

    def _bytes_held(self) -> int:
        held = self._records.nbytes + self._levels.nbytes
        return held + (0 if self._memo is None else self._memo.nbytes)

    def _check_memory(self, more: int) -> None:
        """Allow `more` bytes. The process's growth shows what other threads' searches hold."""
        self.loaded.budget.check_memory(total := self._bytes_held() + self._found.nbytes + more)
        if total > _BYTES_UNMEASURED:
            self.loaded.budget.check_growth(more)

    def _make_room(self) -> None:
        """Grow whatever the last slice ran out of."""
        self._check_memory(0)
        if self._status == dfs_kernel.NEEDS_MEMO and self._memo is not None:
            self._memo.grow(self._check_memory)
        elif self._status in (FULL, dfs_kernel.NEEDS_LEVELS):
            grow_in_place(
                self._records if self._status == FULL else self._levels, self._check_memory
            )
        self._status = PAUSED
        rows = _FOUND_AT_ONCE + (len(self._levels) if self.loaded.problem.route else 0)
        if len(self._found) < rows and self.loaded.problem.aim is not Aim.COUNT:
            self._found = np.empty((rows, self.loaded.width + 1), np.int64)

    def _answers(self, found: Words) -> tuple[Any, ...]:
        if len(found) == 0:
            return ()
        states = self.loaded.program.decode(found)
        if not self.loaded.problem.route:
            return tuple(states)
        starts = np.flatnonzero(found[:, -1] == 0).tolist()
        return tuple(states[a:b] for a, b in zip(starts, [*starts[1:], len(states)], strict=True))
