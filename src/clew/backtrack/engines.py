"""Moving a search between the interpreter and machine code, when `Tiering` says so.

It moves back wherever only Python knows the answer. Either way it carries on from the same place.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import inf
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, Any, TypeAlias

from clew import _compile
from clew._core.cancellation import checking
from clew._core.errors import Deoptimize
from clew._core.problem import State
from clew._run.job import Unsaveable
from clew._run.limits import Budget
from clew._run.padding import PADDING, is_mostly_padding, mean_items, spread
from clew._run.tiering import SLOWER, CompileRefusal, Tiering
from clew.backtrack.interpreted import InterpretedDFS, TooManyWaiting
from clew.backtrack.pace import Pace
from clew.backtrack.problem import Problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import (
    CUT_PRUNE,
    EXPANDED,
    NO_ENTRIES,
    RAISES,
    UNDER_WAY,
    VISITED,
    Entries,
    Findings,
    Stack,
    StackAndTable,
)

if TYPE_CHECKING:
    from clew._compile import Program
    from clew.backtrack.compiled import CompiledDFS
    from clew.backtrack.loaded import LoadedProblem

Unit: TypeAlias = "Stack | StackAndTable | InterpretedDFS | CompiledDFS"

# Machine code lists all the waiting states, which the interpreter's generators need not. A move to
# it waits until the states visited are enough to repay listing those, and copying their items.
_LISTED_PER_VISIT, _ITEMS_PER_VISIT, _ITEMS_FREE = 4, 200, 1 << 16
_SHARE_OF_TABLE_ITEMS = 0.2  # they count for less, since a table keeps a state of nearly each visit


class RestartInterpreted(Exception):
    """The interpreter must search the whole tree: it cannot go on from compiled code's states.

    They have lost their NumPy dtypes, and so would not wrap round where Python's do.
    """


class Engines:
    """Gives each unit of a search its engine. `keeps_cuts` makes compiled code count its cuts."""

    def __init__(
        self, problem: Problem, budget: Budget, compile: bool | None, keeps_cuts: bool
    ) -> None:
        self.problem, self._budget, self.keeps_cuts = problem, budget, keeps_cuts
        self.tiering: Tiering[Program] = Tiering(
            compile, problem.parts, self._translate, lambda: _compile.table_cost(problem.parts)
        )
        self.program: Program | None = None
        #: The machine code in use, if any.
        self.loaded: LoadedProblem | None = None
        #: Asked for an obstacle before machine code takes its snapshot of what the functions read.
        self.before_loading: Callable[[Program], str | None] = lambda _: None
        #: Whether units may go to other threads. One that changes in place must not.
        self.is_parallel = self._stays_in_order = False
        #: Whether some plain states have come from rows, where NumPy scalars had been.
        self.has_lost_dtypes = False
        #: The classes in a checkpoint's rows, by name.
        self.classes: Mapping[str, Any] = {}
        self._expanded = self._visited = 0  # by the interpreter
        self.pace = Pace(budget)
        self._met: list[State] = []  # some states that the interpreter has reached
        self._is_due = bool(self.tiering.compile)
        self._lock = threading.Lock()
        if self._is_due:
            self.prepare()

    def prepare(self) -> None:
        """Find out now whether the functions compile, and warn or raise if not."""
        self.program = self.tiering.program()

    def for_unit(self, unit: Unit) -> "InterpretedDFS | CompiledDFS":
        """Set up an engine for a unit, or move it to machine code if that is possible and due."""
        if not isinstance(unit, Stack | StackAndTable | InterpretedDFS):
            return unit
        with self._lock:
            if self.program and self.program.loses_dtypes and isinstance(unit, tuple):
                self.has_lost_dtypes |= unit != Stack.of(self.problem.starts)  # saved, or sent
            # One slice comes first, so that an optimiser has something to show at an early limit.
            if not self._is_due and self._visited:
                self._is_due = self.tiering.is_due(self._expanded)
            if self._is_due or self.has_lost_dtypes:
                with checking(self._budget.check_time):
                    if compiled := self._compiled(unit):
                        return compiled
        if self.has_lost_dtypes:
            raise RestartInterpreted
        if isinstance(unit, InterpretedDFS):
            return unit
        stack, entries = self._parts(unit)
        return InterpretedDFS(self.problem, stack, entries.decoded(self.classes), self._siblings)

    def capped(self, effort: int) -> int:
        """No more effort for the interpreter than is left before compiling is due."""
        return min(effort, self.tiering.states_left(self._expanded))

    def note_interpreted(self, findings: Findings, seconds: float) -> None:
        """Count a slice, which took so much processor time, towards compiling."""
        self.pace.note_interpreted(findings.counters[EXPANDED], seconds)
        self._expanded += findings.counters[EXPANDED]
        self._visited += findings.counters[VISITED] + findings.counters[CUT_PRUNE]

    def advance_compiled(
        self, engine: "CompiledDFS", before: Findings, effort: int, quota: int
    ) -> tuple[Findings, bool]:
        """Do a compiled slice, and say whether its engine should do the next."""
        may_stop = not (self.tiering.compile or engine.loaded.program.loses_dtypes)
        began = thread_time()
        findings, status = engine.advance(before, effort, quota, self._patience)
        waste = engine.waste() if may_stop or engine.has_stalled else None
        with self._lock:
            self.pace.note_compiled(findings.counters[EXPANDED], thread_time() - began)
            if may_stop and self.pace.is_losing(self.problem, engine.sample, before):
                waste = waste or SLOWER
            self._stays_in_order |= not engine.can_be_shared
            self.is_parallel = not self._stays_in_order
            if status < 0 or waste:
                self.has_lost_dtypes |= engine.loaded.program.loses_dtypes
            if status < 0 and engine.loaded is self.loaded:
                self._widen(status)
            if waste:
                self.stop_compiling(waste)
        return findings, status >= 0 and not waste

    def limit_depth(self, problem: Problem) -> None:
        """Go on to a problem that differs only in its `max_depth`."""
        self.problem = problem
        if self.loaded is not None:
            self.loaded.limit_depth(problem)

    def stop_compiling(self, obstacle: str) -> None:
        """Interpret from here on."""
        self.tiering.stop(obstacle)
        self.program = self.loaded = None
        self._stays_in_order, self.is_parallel = True, False

    def restart_interpreted(self) -> None:
        """Get ready to interpret the whole tree, after `RestartInterpreted`."""
        self.stop_compiling("compiled code cannot hand states with NumPy scalars back to Python")
        self.has_lost_dtypes = False

    @property
    def _patience(self) -> float:
        """How long compiled code may spend on moves that the interpreter might never try."""
        return self.pace.patience if self.problem.is_lazy and not self.tiering.compile else inf

    @cached_property
    def _siblings(self) -> Siblings:
        return Siblings(self.problem, self._budget)

    def _translate(self, most_lines: float | None, states: Sequence[State] = ()) -> "Program":
        from clew.backtrack.step import step_function

        step = step_function(self.problem, self.keeps_cuts)
        starts = [*self.problem.starts, *states]
        return _compile.prepare(step, starts, met=self._met, most_lines=most_lines)

    def _parts(self, unit: Stack | StackAndTable | InterpretedDFS) -> tuple[Stack, Entries]:
        if isinstance(unit, InterpretedDFS):
            watch = partial(self._siblings.on_time, began=perf_counter())
            stack = unit.to_stack(watch, _LISTED_PER_VISIT * self._visited)
            entries = unit.entries()
            items = _items(stack.states) + _SHARE_OF_TABLE_ITEMS * _items(entries.states)
            if items > _ITEMS_FREE + _ITEMS_PER_VISIT * self._visited:
                raise TooManyWaiting
            return stack, entries
        if isinstance(unit, StackAndTable):
            return unit
        if not self.problem.has_table:
            return unit, NO_ENTRIES
        # A memo is not saved, but the states on the stack must be in it, or a cycle could re-enter.
        parents = [unit.states[cursor - 1] for cursor in unit.cursors[:-1]]
        values = [UNDER_WAY if self.problem.memo_counts else 0] * len(parents)
        depths = [depth * self.problem.table_by_depth for depth in range(len(parents))]
        return unit, Entries(parents, depths, values)

    def _compiled(self, unit: Stack | StackAndTable | InterpretedDFS) -> "CompiledDFS | None":
        if isinstance(unit, InterpretedDFS) and self.program is None and self.tiering.may_compile:
            self._met = unit.ancestors()
        self.program = self.tiering.program(may_wait=not self.has_lost_dtypes)
        self._is_due &= self.program is not None
        while self.program and self._may_go_on(self.program):
            try:
                rehearsed = self._rehearsed(self.program, unit)
                return self._handed_over(self.program, rehearsed, *self._parts(unit))
            except Deoptimize as stop:
                self._widen(stop.status)
            except (Unsaveable, CompileRefusal) as obstacle:
                self.stop_compiling(str(obstacle))
            except TooManyWaiting:
                self._is_due = False
                self.tiering.postpone(self._expanded)
                break
        return None

    def _may_go_on(self, program: "Program") -> bool:
        if self.loaded is None and (obstacle := self.before_loading(program)):
            self.stop_compiling(obstacle)
        return self.program is not None

    def _rehearsed(self, program: "Program", unit: Unit) -> "LoadedProblem | None":
        """Load a program to see that a unit's generators end, before Python runs them that far."""
        from clew.backtrack.loaded import LoadedProblem

        if not isinstance(unit, InterpretedDFS) or self._patience == inf:
            return None
        if not (states := unit.mid_generator()):
            return None
        program = program if program.holds(states) else self._refitted(states)
        loaded = LoadedProblem(self.problem, program, self._budget)
        loaded.rehearse(states, (1 + _LISTED_PER_VISIT) * self._visited, self._patience)
        return loaded

    def _refitted(self, states: list[State]) -> "Program":
        """Translate again, for states that grew while the search was interpreted."""
        self.program, self.loaded = self._translate(None, states), None
        self.tiering.use(self.program)
        return self.program

    def _handed_over(
        self, program: "Program", rehearsed: "LoadedProblem | None", stack: Stack, entries: Entries
    ) -> "CompiledDFS":
        from clew.backtrack.compiled import CompiledDFS
        from clew.backtrack.loaded import LoadedProblem

        states = list(stack.states)
        if any(state is RAISES for state in states):
            raise Unsaveable("moves raises an exception further on")
        if entries.shape is None or entries.shape != program.shape:
            entries = entries.decoded(self.classes)
            states += entries.states
        if not program.holds(states):
            entries = entries.decoded(self.classes)
            program, rehearsed = self._refitted([*states, *entries.states]), None
        if entries.shape is None and entries.states and not self.tiering.compile:
            sample = entries.states[spread(len(entries.states))]
            if is_mostly_padding(program.width, [sample]):
                raise Unsaveable(PADDING)
        self.loaded = self.loaded or rehearsed or LoadedProblem(self.problem, program, self._budget)
        return CompiledDFS(self.loaded, stack, entries)

    def _widen(self, status: int) -> None:
        self.program, self.loaded = self.tiering.widen(status), None
        if self.program is None:
            self.stop_compiling("compiled code met a value that needs Python")


def _items(states: list[State]) -> float:
    return len(states) * mean_items(states[spread(len(states))])
