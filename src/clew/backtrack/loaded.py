"""A problem's machine code, and the way from plain states to the rows that it works on."""

from time import thread_time

import numpy as np

from clew._compile import Program
from clew._core.cancellation import checking
from clew._core.errors import Deoptimize
from clew._core.hash_table import Words
from clew._core.memory import Growth
from clew._core.problem import State
from clew._run.job import Unsaveable
from clew._run.limits import Budget
from clew.backtrack import dfs_kernel
from clew.backtrack.memo import LINKS, Memo
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.stack import Entries, Stack
from clew.backtrack.step import INNER, KEY_ONLY, REGISTERS, record_maker

SPARE_ROWS = 512
UNTRIED_MOVES = "compiled code would list far more moves than the search tries"
_KEYS_AT_ONCE, _MARGIN_WORDS = 1 << 14, 16


class LoadedProblem:
    """A problem's step function in machine code, with the kernel that suits it."""

    def __init__(self, problem: Problem, program: Program, budget: Budget) -> None:
        with Growth.excused():
            self.program, self.code, self.budget = program, program.load(), budget
        self.width = program.fields[0].width
        #: The field of a record by which the table knows it.
        self.key = program.fields[-1 if problem.dominance else 0]
        #: The records that a step has been seen to need, with which new searches begin.
        self.room = SPARE_ROWS
        goals = dfs_kernel.COUNTS if problem.aim is Aim.COUNT else dfs_kernel.COLLECTS
        goals = goals if problem.cost is None else dfs_kernel.OPTIMISES
        self.kernel = dfs_kernel.KERNELS[goals, problem.has_table, problem.memo_counts]
        self.has_kernel = False
        self.settings = np.zeros(1, dfs_kernel.SETTINGS)
        for name, value in {
            "address": self.code.address,
            "width": self.width,
            "stride": program.width,
            "key": self.key.offset,
            "route": problem.route,
            "has_bound": problem.bound is not None,
            "scores_all": problem.goal is None,
            "dominance": problem.dominance is not None,
            "table_by_depth": problem.table_by_depth,
            "deepening": problem.deepening,
            "recurses": problem.may_recurse,
        }.items():
            self.settings[name] = value
        self.limit_depth(problem)

    def limit_depth(self, problem: Problem) -> None:
        """Go on to a problem that differs only in its `max_depth`."""
        self.problem, depth = problem, problem.max_depth
        self.settings["max_depth"] = -1 if depth is None else min(depth, 1 << 62)

    def rehearse(self, states: list[State], most_moves: int, patience: float) -> None:
        """List the moves of some states, or raise `Unsaveable` after `patience` seconds.

        Unlike a Python generator, compiled code can be stopped between two moves without harm.
        """
        records = np.empty(most_moves * self.program.width, np.int64)
        registers, rows = padded_zeros(REGISTERS), self.program.encode(states)
        busy_until = thread_time() + patience

        def on_poll() -> None:
            if thread_time() > busy_until:
                raise Unsaveable(UNTRIED_MOVES)

        with checking(on_poll):
            for row in rows:
                dfs_kernel.step_each(self.settings, self.code.data, 1, row, records, registers)

    def records_of(self, stack: Stack) -> Words:
        """Judge a plain stack's waiting states, as the step function would have."""
        records = np.zeros((len(stack.states), self.program.width), np.int64)
        records[:, : self.width] = self.program.encode(stack.states)
        numbers, record = records.view(np.float64), record_maker(self.problem)
        inner = []
        for cursor, end in zip(stack.cursors, stack.ends, strict=True):
            for row in range(cursor, end):
                self.budget.check_time()
                _, verdict, *scores = record(stack.states[row], False)
                records[row, self.width] = verdict
                numbers[row, self.width + 1 : self.width + 1 + len(scores)] = scores
                inner += [row] * (verdict == INNER)
        if self.problem.dominance:
            key = self.key.offset
            records[inner, key:] = self._keyed(records[inner, : self.width])[:, key:]
        return records

    def memo_of(self, entries: Entries) -> Memo:
        """The rows of a table: key, depth and value, and for `dominance` the state."""
        states = entries.states
        states = self.program.encode(states) if entries.shape is None else states
        columns = [states, entries.depths, entries.values]
        if self.problem.dominance:
            records = self._keyed(states)
            keys, costs = records[:, self.key.offset :], records[:, self.width + 1]
            columns = [keys, entries.depths, costs, np.zeros((len(states), LINKS)), states]
        rows = np.column_stack([np.asarray(column, np.int64) for column in columns])
        return Memo(np.array(rows, order="C"), self.key.width)

    def _keyed(self, states: Words) -> Words:
        """The records of some states with their costs and keys, which only the step can encode."""
        records, registers = (
            np.zeros((len(states), self.program.width), np.int64),
            padded_zeros(REGISTERS),
        )
        registers[KEY_ONLY] = 1
        for first in range(0, len(states), _KEYS_AT_ONCE):
            self.budget.check_time()
            part = np.array(states[first : first + _KEYS_AT_ONCE], np.int64, order="C")
            out = records[first : first + _KEYS_AT_ONCE].reshape(-1)
            status = dfs_kernel.step_each(
                self.settings, self.code.data, len(part), part.reshape(-1), out, registers
            )
            if status < 0:
                raise Deoptimize(status)
        return records


def padded_zeros(size: int) -> Words:
    """Zeros that share no cache line with another thread's, as small arrays otherwise do."""
    return np.zeros(size + 2 * _MARGIN_WORDS, np.int64)[_MARGIN_WORDS:-_MARGIN_WORDS]
