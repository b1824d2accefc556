"""A backtracking search as a job for the slice runner, which picks the engine for each slice.

A search begins interpreted, moves to machine code when `Tiering` says so, and moves back wherever
only Python knows the answer. It carries on from the same place.
"""

import operator
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeAlias

from clew import _compile
from clew._core.cancellation import checking
from clew._core.problem import AnyOf, State
from clew._run.job import LONGEST_SLICE_SECONDS, Job, Unsaveable
from clew._run.limits import Budget
from clew._run.tiering import CompileRefusal, Tiering
from clew.backtrack.interpreted import InterpretedDFS, TooManyWaiting
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import (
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
    from clew._run.side_effects import SideEffects
    from clew.backtrack.compiled import CompiledDFS, LoadedProblem

Unit: TypeAlias = "Stack | StackAndTable | InterpretedDFS | CompiledDFS"

_COMPILED_STEPS_PER_EFFORT = 32
_LEVELS_PER_STEP = 32
# Moving to machine code lists every waiting state, which the interpreter's generators need not.
_FIRST_LISTING, _LARGEST_LISTING = 1 << 17, 1 << 22
_SECONDS_UNMEASURED = 0.005  # a shorter search cannot have taken much memory


class RestartInterpreted(Exception):
    """The interpreter must search the whole tree: it cannot go on from compiled code's states.

    They have lost their NumPy dtypes, and so would not wrap round where Python's do.
    """


class BacktrackJob(Job[Unit, Findings]):
    """One search of a tree. `keeps_cuts` makes compiled code count what each pruning cuts."""

    nothing = Findings()
    first_effort = 16

    def __init__(
        self, problem: Problem, budget: Budget, compile: bool | None, keeps_cuts: bool
    ) -> None:
        self.problem, self.parallel = problem, False
        self.tiers: Tiering[Program] = Tiering(compile, problem.parts, self._prepare)
        #: How many solutions one compiled slice may collect.
        self.quota = 1
        #: The machine code in use, if any, and whether a cluster's workers use some.
        self.loaded: LoadedProblem | None = None
        self.is_compiled_on_workers = False
        #: Asked before machine code is loaded, which is a snapshot of what the functions read.
        self.may_load: Callable[[Program], bool] = lambda _: True
        #: Set if the search is saved or shared, which lists the children of generators early.
        self.effects: SideEffects | None = None
        self._budget, self._keeps_cuts = budget, keeps_cuts
        self._interpreted_states, self._listing = 0, _FIRST_LISTING
        self._program: Program | None = None
        self._is_due = self._has_interpreted = False
        self._has_lost_dtypes = self._was_restarted = self._stays_in_order = False
        self._classes: Mapping[str, Any] = {}
        self._switching, self._interpreting = threading.Lock(), threading.Lock()
        if compile:
            self.prepare()

    def prepare(self) -> None:
        """Find out now whether the functions compile, and warn or raise if not."""
        self._program = self.tiers.program()

    @property
    def is_compiled(self) -> bool:
        return self.tiers.may_compile and (self.loaded is not None or self.is_compiled_on_workers)

    # Slices.

    def advance(self, unit: Unit, before: Findings, effort: int) -> tuple[Findings, "Unit | None"]:
        engine = self.engine_for(unit)
        if isinstance(engine, InterpretedDFS):
            # Not after the slice, or a checkpoint would have its steps without its findings.
            self.check_growth(engine)
            seconds = LONGEST_SLICE_SECONDS
            if self.problem.route and self.problem.cost:  # enough to repay writing out a route
                effort = max(effort, len(engine.levels) // _LEVELS_PER_STEP)
            findings = engine.advance(before, self.capped(effort), seconds)
            self.note_interpreted(findings)
            return findings, None if engine.is_over else engine
        if engine is unit and engine.can_be_shared:
            engine = engine.copy()
        findings, status = engine.advance(before, effort * _COMPILED_STEPS_PER_EFFORT, self.quota)
        with self._switching:  # a search that changes in place is for the thread that saves it
            self._stays_in_order |= not engine.can_be_shared
            self.parallel = not self._stays_in_order
            if status < 0:
                self._has_lost_dtypes |= engine.loaded.program.loses_dtypes
                if engine.loaded is self.loaded:
                    self._widen(status)
        if status < 0:
            return findings, engine.to_plain()
        return findings, None if engine.is_over else engine

    def capped(self, effort: int) -> int:
        """No more effort than is left before compiling is due."""
        return min(effort, self.tiers.states_left(self._interpreted_states))

    def note_interpreted(self, findings: Findings) -> None:
        """Count a slice towards compiling."""
        self._interpreted_states += findings.counters[EXPANDED]
        self._has_interpreted = True

    def check_growth(self, engine: InterpretedDFS) -> None:
        """Raise `LimitReached` if the interpreter has taken too much memory, or soon would."""
        if self._budget.elapsed > _SECONDS_UNMEASURED:
            self._budget.check_growth(2 * sys.getsizeof(engine.table))

    def split(self, unit: Unit) -> list[Unit]:
        is_whole = isinstance(unit, InterpretedDFS | StackAndTable)
        return [unit] if is_whole else [*unit.split()]  # type: ignore[union-attr]

    def merge(self, earlier: Findings, later: Findings) -> Findings:
        if later is self.nothing:
            return earlier
        found, cost = earlier.found, earlier.cost
        better = operator.gt if self.problem.aim is Aim.MOST else operator.lt
        if later.found and (not found or (self.problem.cost and better(later.cost, cost))):
            found, cost = later.found, later.cost
        counters = tuple(map(operator.add, earlier.counters, later.counters))
        return Findings(earlier.solutions + later.solutions, found, cost, counters)

    def settles(self, result: Findings) -> bool:
        return self.problem.aim is Aim.FIRST and bool(result.found)

    def is_news(self, result: Findings) -> bool:
        return bool(result.found)

    def describe(self, result: Findings, seconds: float) -> str:
        problem, visited = self.problem, result.counters[VISITED]
        line = f"{visited:,} states, {visited / seconds:,.0f} a second"
        if problem.aim is Aim.COUNT:
            return f"{line}, {result.solutions:,} solutions"
        if problem.deepening:
            return f"{line}, depth {problem.max_depth}"
        if result.cost is not None:
            line += f", best cost {result.cost}"
        if problem.bound is not None and self._program:  # so the call has no side effect
            with suppress(Exception):  # the search itself need never ask for a start's bound
                pick = max if problem.aim is Aim.MOST else min
                line += f", bound {pick(map(problem.bound, problem.starts))}"
        return line

    # The way from one engine to the other.

    def engine_for(self, unit: Unit) -> "InterpretedDFS | CompiledDFS":
        """Set up an engine for a unit, or move it to machine code if that is possible and due."""
        if not isinstance(unit, Stack | StackAndTable | InterpretedDFS):
            return unit
        with self._switching:
            if self._program and self._program.loses_dtypes and isinstance(unit, tuple):
                self._has_lost_dtypes |= unit != Stack.of(self.problem.starts)  # saved, or sent
            # One slice comes first, so that an optimiser has something to show at an early limit.
            if not self._is_due and (self._has_interpreted or self.tiers.compile):
                self._is_due = self.tiers.is_due(self._interpreted_states)
            if self._is_due or self._has_lost_dtypes:
                with checking(self._budget.check_time):
                    if compiled := self._compiled(unit):
                        return compiled
        if self._has_lost_dtypes:
            raise RestartInterpreted
        if isinstance(unit, InterpretedDFS):
            return unit
        stack, entries = self._parts(unit)
        return InterpretedDFS(self.problem, stack, entries.decoded(self._classes), self._siblings)

    def limit_depth(self, problem: Problem) -> None:
        """Go on to a problem that differs only in its `max_depth`."""
        self.problem = problem
        if self.loaded is not None:
            self.loaded.limit_depth(problem)

    def stop_compiling(self, obstacle: str) -> None:
        """Interpret from here on."""
        self.tiers.stop(obstacle)
        self._program = self.loaded = None
        self._stays_in_order, self.parallel = True, False

    def restart_interpreted(self) -> None:
        """Get ready to interpret the whole tree, after `RestartInterpreted`."""
        self.stop_compiling("compiled code cannot hand states with NumPy scalars back to Python")
        self._has_lost_dtypes, self._was_restarted = False, self.tiers.compile is not False

    @cached_property
    def _siblings(self) -> Siblings:
        return Siblings(self.problem, self._check_limits)

    def _check_limits(self) -> None:
        self._budget.check_time()
        self._budget.check_growth()

    def _prepare(self, states: list[State] | None = None) -> "Program":
        from clew.backtrack.step import step_function

        step = step_function(self.problem, self._keeps_cuts)
        return _compile.prepare(step, [*self.problem.starts, *(states or ())])

    def _parts(self, unit: Stack | StackAndTable) -> tuple[Stack, Entries]:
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
        self.prepare()
        while program := self._program:
            from clew.backtrack.compiled import CompiledDFS, Deoptimised, LoadedProblem

            if self.loaded is None and not self.may_load(program):
                self.stop_compiling("the caller changes a value that the functions read")
                break
            try:
                if isinstance(unit, InterpretedDFS):
                    watch = partial(self._siblings.on_time, began=perf_counter())
                    stack, entries = unit.to_stack(watch, self._listing), unit.entries()
                else:
                    stack, entries = self._parts(unit)
                states = list(stack.states)
                if any(state is RAISES for state in states):
                    raise Unsaveable("moves raises an exception further on")
                if entries.shape is None or entries.shape != program.shape:
                    entries = entries.decoded(self._classes)
                    states += entries.states
                if not program.holds(states):  # a tuple grew while the search was interpreted
                    self._program, self.loaded = self._prepare(states), None
                    self.tiers.use(program := self._program)
                    entries = entries.decoded(self._classes)
                self.loaded = self.loaded or LoadedProblem(self.problem, program, self._budget)
                return CompiledDFS(self.loaded, stack, entries)
            except Deoptimised as stop:
                self._widen(stop.status)
            except TooManyWaiting:
                if self.parallel or self._listing >= _LARGEST_LISTING:
                    self.stop_compiling("too many states were waiting in generators")
                else:  # try again once interpreting has cost as much as a longer listing would
                    self._listing, self._is_due = 2 * self._listing, False
                    self.tiers.postpone(self._interpreted_states, self._listing // 8)
                break
            except (Unsaveable, CompileRefusal) as obstacle:
                self.stop_compiling(str(obstacle))
        self._stays_in_order |= not self.tiers.may_compile
        return None

    def _widen(self, status: int) -> None:
        self._program, self.loaded = self.tiers.widen(status), None
        if self._program is None:
            self.stop_compiling("")

    # Checkpoints and clusters.

    def portable(self, unit: Unit) -> Stack | StackAndTable:
        if isinstance(unit, Stack | StackAndTable):
            return unit if self.problem.dominance or isinstance(unit, Stack) else unit.stack
        if isinstance(unit, InterpretedDFS) and self.effects:
            self.effects.check_values(quickly=True)
            stack = unit.to_stack(self.effects.watched_closely)
            self.effects.check_values()
        else:
            stack = unit.to_stack()
        return StackAndTable(stack, unit.entries()) if self.problem.dominance else stack

    def identity(self) -> object:
        from clew._run.user_code import UserCode

        problem = self.problem
        parts = [part.states if isinstance(part, AnyOf) else part for part in problem.parts]
        code = UserCode(problem.starts, parts, problem.judged_moves, problem.max_depth)
        self.effects = code.effects
        return (
            "backtrack",
            problem.aim.value,
            problem.max_depth,
            problem.memo,
            problem.route,
            code,
        )

    def examples(self) -> list[Any]:
        return [StackAndTable(Stack.of(()), NO_ENTRIES)]

    def notes(self) -> list[str]:
        if self._has_lost_dtypes or (self._program and self._program.loses_dtypes):
            return ["numpy"]
        return ["interpreted"] if self._was_restarted else []

    def resume(self, notes: list[str], classes: Mapping[str, Any]) -> None:
        self._classes = classes
        if "interpreted" in notes:  # compiled code would fail again, and cost all progress again
            self.restart_interpreted()
            self._was_restarted = True
        elif "numpy" in notes and not self.tiers.may_compile:
            raise RestartInterpreted

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the problem, and loads machine code for itself."""
        compile = self.tiers.compile if self.tiers.may_compile else False
        return _for_worker, (self.problem, self._budget.for_worker(), compile, self._keeps_cuts)

    def run_task(
        self, unit: Unit, before: Findings, seconds: float
    ) -> tuple[Findings, "Unit | None"]:
        if self.tiers.may_compile:
            return super().run_task(unit, before, seconds)
        with self._interpreting:  # or one task could see the marks that another leaves
            if self.effects is None:
                from clew._run.side_effects import SideEffects

                self.effects = SideEffects(self.problem.starts, *self.problem.parts)
            self.effects.check_values(quickly=True)
            outcome = super().run_task(unit, before, seconds)
            if outcome[1] is None:
                self.effects.check_values()
            return outcome

    def report(self) -> tuple[bool, str | None]:
        return self.is_compiled, self.tiers.obstacle

    def hear(self, report: tuple[bool, str | None]) -> None:
        self.is_compiled_on_workers |= report[0]
        if report[1] is not None:
            self.tiers.stop(report[1])


def _for_worker(*arguments: Any) -> BacktrackJob:
    job = BacktrackJob(*arguments)
    job.prepare()
    return job
