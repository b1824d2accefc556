"""A backtracking search as a job for the slice runner: its slices, results and saved form."""

import operator
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from time import thread_time
from typing import Any

from clew._core.problem import AnyOf
from clew._run.job import LONGEST_SLICE_SECONDS, Job
from clew._run.limits import Budget
from clew._run.side_effects import SideEffects
from clew.backtrack.engines import Engines, RestartInterpreted, Unit
from clew.backtrack.interpreted import InterpretedDFS
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.stack import NO_ENTRIES, VISITED, Findings, Stack, StackAndTable

_LEVELS_PER_STEP = 32
_SECONDS_UNMEASURED = 0.005  # a shorter search cannot have taken much memory


class BacktrackJob(Job[Unit, Findings]):
    """One search of a tree. `keeps_cuts` makes compiled code count what each pruning cuts."""

    nothing = Findings()
    first_effort = 16

    def __init__(
        self, problem: Problem, budget: Budget, compile: bool | None, keeps_cuts: bool
    ) -> None:
        self.problem, self._budget = problem, budget
        self.engines = Engines(problem, budget, compile, keeps_cuts)
        self.tiering = self.engines.tiering
        #: How many solutions one compiled slice may collect.
        self.quota = 1
        # Set if the search is saved or shared, which runs generators ahead.
        self._effects: SideEffects | None = None
        self._is_compiled_on_workers = self._was_restarted = False
        self._interpreting = threading.Lock()

    @property
    def parallel(self) -> bool:  # type: ignore[override]
        return self.engines.is_parallel

    @property
    def is_compiled(self) -> bool:
        is_loaded = self.engines.loaded is not None or self._is_compiled_on_workers
        return is_loaded and self.tiering.may_compile

    def advance(self, unit: Unit, before: Findings, effort: int) -> tuple[Findings, "Unit | None"]:
        engine = self.engines.for_unit(unit)
        if isinstance(engine, InterpretedDFS):
            # Not after the slice, or a checkpoint would have its steps without its findings.
            self.check_growth(engine)
            if self.problem.route and self.problem.cost:  # enough to repay writing out a route
                effort = max(effort, len(engine.levels) // _LEVELS_PER_STEP)
            began = thread_time()
            findings = engine.advance(before, self.engines.capped(effort), LONGEST_SLICE_SECONDS)
            self.engines.note_interpreted(findings, thread_time() - began)
        else:
            if engine is unit and engine.can_be_shared:
                engine = engine.copy()
            findings, goes_on = self.engines.advance_compiled(engine, before, effort, self.quota)
            if not goes_on and not engine.is_over:
                return findings, engine.to_plain()
        return findings, None if engine.is_over else engine

    def check_growth(self, engine: InterpretedDFS) -> None:
        """Raise `LimitReached` if the interpreter has taken too much memory, or soon would."""
        if self._budget.elapsed > _SECONDS_UNMEASURED:
            self._budget.check_growth(2 * sys.getsizeof(engine.table))

    def limit_depth(self, problem: Problem) -> None:
        """Go on to a problem that differs only in its `max_depth`."""
        self.problem = problem
        self.engines.limit_depth(problem)

    def restart_interpreted(self) -> None:
        """Get ready to interpret the whole tree, after `RestartInterpreted`."""
        self.engines.restart_interpreted()
        self._was_restarted = self.tiering.compile is not False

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
        if problem.bound is not None and self.engines.program:  # so the call has no side effect
            with suppress(Exception):  # the search itself need never ask for a start's bound
                pick = max if problem.aim is Aim.MOST else min
                line += f", bound {pick(map(problem.bound, problem.starts))}"
        return line

    def portable(self, unit: Unit) -> Stack | StackAndTable:
        if isinstance(unit, Stack | StackAndTable):
            return unit if self.problem.dominance or isinstance(unit, Stack) else unit.stack
        if isinstance(unit, InterpretedDFS) and self._effects:
            self._effects.check_values(quickly=True)
            stack = unit.to_stack(self._effects.watched_closely)
            self._effects.check_values()
        else:
            stack = unit.to_stack()
        return StackAndTable(stack, unit.entries()) if self.problem.dominance else stack

    def identity(self) -> object:
        from clew._run.user_code import UserCode

        problem = self.problem
        parts = [part.states if isinstance(part, AnyOf) else part for part in problem.parts]
        code = UserCode(problem.starts, parts, problem.judged_moves, problem.max_depth)
        self._effects = code.effects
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
        program = self.engines.program
        if self.engines.has_lost_dtypes or (program and program.loses_dtypes):
            return ["numpy"]
        return ["interpreted"] if self._was_restarted else []

    def resume(self, notes: list[str], classes: Mapping[str, Any]) -> None:
        self.engines.classes = classes
        if "interpreted" in notes:  # compiled code would fail again, and cost all progress again
            self.restart_interpreted()
            self._was_restarted = True
        elif "numpy" in notes and not self.tiering.may_compile:
            raise RestartInterpreted

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the problem, and loads machine code for itself."""
        compile = self.tiering.compile if self.tiering.may_compile else False
        return _for_worker, (
            self.problem,
            self._budget.for_worker(),
            compile,
            self.engines.keeps_cuts,
        )

    def run_task(
        self, unit: Unit, before: Findings, seconds: float
    ) -> tuple[Findings, "Unit | None"]:
        if self.tiering.may_compile:
            return super().run_task(unit, before, seconds)
        with self._interpreting:  # or one task could see the marks that another leaves
            if self._effects is None:
                self._effects = SideEffects(self.problem.starts, *self.problem.parts)
            self._effects.check_values(quickly=True)
            outcome = super().run_task(unit, before, seconds)
            if outcome[1] is None:
                self._effects.check_values()
            return outcome

    def report(self) -> tuple[bool, str | None]:
        return self.is_compiled, self.tiering.obstacle

    def hear(self, report: tuple[bool, str | None]) -> None:
        self._is_compiled_on_workers |= report[0]
        if report[1] is not None:
            self.tiering.stop(report[1])


def _for_worker(*arguments: Any) -> BacktrackJob:
    job = BacktrackJob(*arguments)
    job.engines.prepare()
    return job
