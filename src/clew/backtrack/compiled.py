"""The compiled walk: its arrays, their growth, and the way to and from plain states."""

from collections.abc import Callable
from copy import copy
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from clew._compile import DEOPT, FULL, Program
from clew._core.hash_table import Words
from clew.backtrack import dfs_kernel
from clew.backtrack.dfs_kernel import CURSOR, END, ENTERED, LEVEL_WIDTH
from clew.backtrack.growth import grow_in_place
from clew.backtrack.interpreted import Walk
from clew.backtrack.memo import NEW, Memo
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.records import REGISTERS, as_key, record_maker
from clew.backtrack.stack import COUNTERS, CUT_CANONICAL, Findings, Stack

_SPARE_ROWS = 512
_MOST_CHILDREN = 1 << 20  # a generator may never end, and only the interpreter is lazy
_DEEPEST_SHARED = 1 << 12  # sharing a walk means copying its stack for every slice
_SECONDS_TO_REPAY_A_WORD, _SECONDS_TO_REPAY_A_LEVEL, _LONGEST_TO_REPAY = 4e-9, 2e-7, 0.05
_FOUND_AT_ONCE = 1 << 10
_ROWS_BETWEEN_CHECKS = 1 << 10
_MARGIN_WORDS = 16
_NO_MEMO = Memo(np.empty((0, 2), np.int64)).table


class WalkArrays:
    """A tree's step function, loaded."""

    def __init__(self, tree: Problem, program: Program, check_time: Callable[[], None]) -> None:
        self._check_time = check_time
        self.program, self.loaded = program, program.load()
        self.width = program.fields[0].width
        #: The records that a step has been seen to need, with which new walks begin.
        self.room = _SPARE_ROWS
        goals = dfs_kernel.COUNTS if tree.aim is Aim.COUNT else dfs_kernel.COLLECTS
        goals = goals if tree.cost is None else dfs_kernel.OPTIMISES
        self.kernel = dfs_kernel.walker(goals, tree.memo, tree.memo and tree.tallies)
        self.settings = np.zeros(1, dfs_kernel.WALK)
        for name, value in {
            "address": self.loaded.address,
            "width": self.width,
            "stride": program.width,
            "route": tree.route,
            "has_bound": tree.bound is not None,
            "scores_all": tree.goal is None,
            "memo_by_depth": tree.memo_by_depth,
            "deepening": tree.deepening,
            "dives": tree.may_dive,
        }.items():
            self.settings[name] = value
        self.limit_depth(tree)

    def limit_depth(self, tree: Problem) -> None:
        """Go on to a tree that differs only in its `max_depth`."""
        self.tree = tree
        self.settings["max_depth"] = -1 if tree.max_depth is None else min(tree.max_depth, 1 << 62)

    def records_of(self, stack: Stack) -> Words:
        """Judge a plain stack's waiting states, as the step function would have."""
        records = np.zeros((len(stack.states), self.program.width), np.int64)
        records[:, : self.width] = self.program.encode(stack.states)
        numbers, record = records.view(np.float64), record_maker(self.tree)
        for cursor, end in zip(stack.cursors, stack.ends, strict=True):
            for row in range(cursor, end):
                if not (row + 1) % _ROWS_BETWEEN_CHECKS:
                    self._check_time()
                _, records[row, self.width], *scores = record(stack.states[row], False)
                numbers[row, self.width + 1 :] = scores
        return records


class CompiledWalk:
    """A depth-first walk in arrays: the records of all levels, and the levels' bounds."""

    _records: Words
    _levels: Words
    _depth: int

    def __init__(self, machine: WalkArrays, stack: Stack, memo: dict[Any, int]) -> None:
        """Take over from plain states. Raises OverflowError if some number does not fit."""
        self.machine = machine
        self._set(stack._replace(states=machine.records_of(stack)))
        self._memo = Memo(self._memo_rows(memo)) if machine.tree.memo else None
        self._copy_arrays()

    @property
    def can_be_shared(self) -> bool:
        return self._memo is None and self._depth < _DEEPEST_SHARED

    @property
    def is_over(self) -> bool:
        return self._status == dfs_kernel.DONE

    def twin(self) -> "CompiledWalk":
        """A copy that can advance while this one stays as it is."""
        twin = copy(self)
        twin._copy_arrays()
        twin._memo = self._memo and Memo(self._memo.rows[: self._memo.size].copy())
        return twin

    def split(self) -> list["CompiledWalk"]:
        pieces = []
        for stack in self._stack().split():
            pieces.append(copy(self))
            pieces[-1]._set(stack)
        return pieces

    def advance(
        self, before: Findings, effort: int, quota: int, check_memory: Callable[[int], None]
    ) -> tuple[Findings, int]:
        """Expand about `effort` states, or collect `quota` solutions. Return the status too."""
        machine, memo = self.machine, self._memo
        self._make_room(check_memory)
        if memo is not None and not memo.is_ready():
            return Findings(), dfs_kernel.PAUSED
        settings = machine.settings.copy()
        walk = settings[0]
        walk["depth"], walk["quota"] = self._depth, quota
        walk["memo_size"] = 0 if memo is None else memo.size
        try:
            walk["total"] = start = 0 if memo is None else before.solutions
            if before.found and machine.tree.cost is not None:
                walk["best"] = as_key(before.cost, machine.tree.aim is Aim.MOST)
                walk["has_best"] = True
        except OverflowError:
            return Findings(), DEOPT
        counters, records = _apart(COUNTERS), self._records.reshape(-1)
        run = partial(
            machine.kernel,
            settings,
            machine.loaded.data,
            records,
            records.view(np.float64),
            self._levels.reshape(-1),
            self._found.reshape(-1),
            _NO_MEMO if memo is None else memo.table,
            counters,
            _apart(REGISTERS),
        )
        until = perf_counter() + self._least_seconds()
        status = run(effort)
        may_go_on = machine.tree.aim not in (Aim.FIRST, Aim.ALL)
        while (
            status == dfs_kernel.PAUSED
            and (may_go_on or not walk["found"])
            and perf_counter() < until
        ):
            effort *= 3
            status = run(effort)
        self._status = status
        self._depth = int(walk["depth"])
        if memo is not None:
            memo.size = int(walk["memo_size"])
        if status == FULL:
            room = len(self._records) - int(self._levels[self._depth, END])
            if self.can_be_shared:
                machine.room = max(machine.room, min(2 * room, 2 * _MOST_CHILDREN))
            status = DEOPT if room > _MOST_CHILDREN else dfs_kernel.PAUSED
        found = self._answers(self._found[: walk["found"]])
        cost = None
        if found and machine.tree.cost is not None:
            cost = machine.tree.cost(found[0][-1] if machine.tree.route else found[0])
        return Findings(int(walk["total"]) - start, found, cost, (*counters.tolist(),)), status

    def frozen(self) -> Stack:
        """The walk as plain states."""
        stack = self._stack()
        plain = Stack([], [], [], stack.entered)
        is_kept = stack.states[: max(stack.ends), self.machine.width] != CUT_CANONICAL
        rows: list[int] = []
        for depth, (cursor, end) in enumerate(zip(stack.cursors, stack.ends, strict=True)):
            if depth < self._depth:
                rows.append(cursor - 1)
            plain.cursors.append(len(rows))
            rows += (row for row in range(cursor, end) if is_kept[row])
            plain.ends.append(len(rows))
        return plain._replace(states=self.machine.program.decode(stack.states[rows]))

    def interpreted(self) -> Walk:
        """The same walk, memo included, for the interpreter to carry on."""
        return Walk(self.machine.tree, self.frozen(), self._plain_memo())

    def _least_seconds(self) -> float:
        """How long a slice must last to repay copying a wide stack or writing out a long route."""
        machine, seconds = self.machine, 0.0
        if self.can_be_shared:
            words = (len(self._records) - machine.room) * machine.program.width
            seconds += words * _SECONDS_TO_REPAY_A_WORD
        if machine.tree.route and machine.tree.cost:
            seconds += self._depth * _SECONDS_TO_REPAY_A_LEVEL
        return min(seconds, _LONGEST_TO_REPAY)

    def _plain_memo(self) -> dict[Any, int]:
        if self._memo is None:
            return {}
        rows = self._memo.rows[: self._memo.size]
        rows = rows[rows[:, -1] != NEW]
        keys: Any = self.machine.program.decode(rows)
        if self.machine.tree.memo_by_depth:
            keys = zip(keys, rows[:, -2].tolist(), strict=True)
        return dict(zip(keys, rows[:, -1].tolist(), strict=True))

    def _memo_rows(self, memo: dict[Any, int]) -> Words:
        rows = np.zeros((len(memo), self.machine.width + 2), np.int64)
        states = self.machine.tree.memo_states(memo)
        if self.machine.tree.memo_by_depth:
            rows[:, -2] = [depth for _, depth in memo]
        if memo:
            rows[:, :-2], rows[:, -1] = self.machine.program.encode(states), list(memo.values())
        return rows

    def _copy_arrays(self) -> None:
        """Take arrays of its own, with room to spare."""
        levels = self._levels[: self._depth + 1]
        used = self._records[: levels[:, END].max()]
        self._records = _with_room(used, self.machine.room)
        self._levels = _with_room(levels, _SPARE_ROWS)
        self._found = np.empty((0, self.machine.width + 1), np.int64)
        self._status = dfs_kernel.PAUSED

    def _stack(self) -> Stack:
        cursors, ends, entered = self._levels[: self._depth + 1].T.tolist()
        return Stack(self._records, cursors, ends, entered if self._memo else [0] * len(ends))

    def _set(self, stack: Stack) -> None:
        self._records, self._depth, self._status = (
            stack.states,
            len(stack.ends) - 1,
            dfs_kernel.PAUSED,
        )
        self._levels = np.empty((len(stack.ends), LEVEL_WIDTH), np.int64)
        for column, values in (
            (CURSOR, stack.cursors),
            (END, stack.ends),
            (ENTERED, stack.entered),
        ):
            self._levels[:, column] = values

    def _make_room(self, check_memory: Callable[[int], None]) -> None:
        """Grow whatever the last slice ran out of."""
        held = self._records.nbytes + self._levels.nbytes + self._found.nbytes
        held += 0 if self._memo is None else self._memo.nbytes
        check_memory(held)

        def check_more(more: int) -> None:
            check_memory(held + more)

        if self._status == dfs_kernel.NEEDS_MEMO and self._memo is not None:
            self._memo.grow(check_more)
        elif self._status in (FULL, dfs_kernel.NEEDS_LEVELS):
            grow_in_place(self._records if self._status == FULL else self._levels, check_more)
        self._status = dfs_kernel.PAUSED
        route = len(self._levels) if self.machine.tree.route else 0
        if len(self._found) < _FOUND_AT_ONCE + route and self.machine.tree.aim is not Aim.COUNT:
            self._found = np.empty((_FOUND_AT_ONCE + route, self.machine.width + 1), np.int64)

    def _answers(self, found: Words) -> tuple[Any, ...]:
        if len(found) == 0:
            return ()
        states = self.machine.program.decode(found)
        if not self.machine.tree.route:
            return tuple(states)
        starts = np.flatnonzero(found[:, -1] == 0).tolist()
        return tuple(states[a:b] for a, b in zip(starts, [*starts[1:], len(states)], strict=True))


def _apart(size: int) -> Words:
    """Zeros that share no cache line with another thread's, as small arrays otherwise do."""
    return np.zeros(size + 2 * _MARGIN_WORDS, np.int64)[_MARGIN_WORDS:-_MARGIN_WORDS]


def _with_room(rows: Words, room: int) -> Words:
    copied = np.empty((len(rows) + room, rows.shape[1]), np.int64)
    copied[: len(rows)] = rows
    return copied
