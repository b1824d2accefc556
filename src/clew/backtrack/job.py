"""A backtracking search as a job for the slice runner, which picks the engine for each slice.

A walk begins interpreted, moves to machine code once it has lasted long enough to repay loading
that, and moves back wherever only Python knows the answer. It carries on from the same place.
"""

import operator
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, TypeAlias

from clew._compile import (
    Program,
    Uncompilable,
    checked_compile,
    choose_program,
    fingerprint,
    prepare,
)
from clew._core.errors import LimitReached
from clew._core.problem import AnyOf
from clew._run.job import Job
from clew._run.limits import Budget
from clew.backtrack.interpreted import TooManyWaiting, Walk
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.records import step_function
from clew.backtrack.stack import VISITED, Findings, Stack

if TYPE_CHECKING:
    from clew.backtrack.compiled import CompiledWalk, WalkArrays

Piece: TypeAlias = "Stack | Walk | CompiledWalk"

_COMPILED_STEPS_PER_EFFORT = 32
_LEVELS_PER_STEP = 32
# Moving to machine code lists every waiting state, which the interpreter's generators need not.
_FIRST_LISTING, _LARGEST_LISTING = 1 << 17, 1 << 22
_SECONDS_TO_MOVE_A_STATE = 1e-6
_TINY_STATES, _TINY_SECONDS = 300, 0.0003  # less than setting up machine code that is loaded
_MOST_REMEMBERED = 256
_FUNCTIONS = (FunctionType, MethodType)
_SMALL_WALK = 10_000  # levels and memo entries, below which memory is not worth measuring
#: The code of problems that compile and were tiny last time. They begin with no look at it.
_were_tiny: set[tuple[Any, ...]] = set()


class StartAgain(Exception):
    """The interpreter must walk the whole tree: it cannot carry on from a compiled walk's states.

    They have lost their NumPy dtypes, and so would not wrap round where Python's do.
    """


class TreeJob(Job[Piece, Findings]):
    """One walk of a tree. `keeps_cuts` makes compiled code count what each pruning cuts."""

    nothing = Findings()
    first_effort = 16

    def __init__(
        self, tree: Problem, budget: Budget, compile: bool | None, keeps_cuts: bool
    ) -> None:
        self.tree = tree
        self.parallel = False
        #: How many solutions one compiled slice may collect.
        self.quota = 1
        #: The machine code in use, if any.
        self.machine: WalkArrays | None = None
        #: Asked before machine code is loaded: is the problem still as it was at the call?
        self.is_still_valid: Callable[[], bool] = lambda: True
        self._budget, self._keeps_cuts = budget, keeps_cuts
        self._compile = checked_compile(compile)
        self._program: Program | None = None
        self._is_unchecked, self._has_lost_dtypes, self._shuns_compiling = True, False, False
        self._patience = _TINY_SECONDS
        if compile is not None or self._code not in _were_tiny:
            self.check_functions()
        self._listing = _FIRST_LISTING
        self._stays_in_order = False
        self._switching = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the problem, and loads machine code for itself."""
        compile = None if self.may_compile else False
        return _for_worker, (self.tree, self._budget.for_worker(), compile, self._keeps_cuts)

    def check_functions(self) -> None:
        """Find out whether they compile, and warn or raise if not, unless that has been done."""
        if self._is_unchecked and self._compile is not False:
            self._step = step_function(self.tree, self._keeps_cuts)
            self._program = choose_program(self._step, self.tree.starts, self._compile)
            self._patience = self._program.patience if self._program and not self._compile else 0.0
        self._is_unchecked = False

    def note_size(self, findings: Findings) -> None:
        """Remember, of a search that has ended, whether it was tiny."""
        if len(_were_tiny) >= _MOST_REMEMBERED:
            _were_tiny.clear()
        if findings.counters[VISITED] > _TINY_STATES:
            _were_tiny.discard(self._code)
        elif self._program is not None:
            _were_tiny.add(self._code)

    def run_slice(
        self, unit: Piece, before: Findings, brief: bool = False
    ) -> tuple[Findings, "Piece | None"]:
        if isinstance(unit, Walk) and not isinstance(unit := self.best_walk(unit), Walk):
            self._effort = 1  # a compiled step is a whole expansion, however many children it has
        return super().run_slice(unit, before, brief)

    def advance(
        self, unit: Piece, before: Findings, effort: int
    ) -> tuple[Findings, "Piece | None"]:
        if isinstance(unit, Stack | Walk):
            unit = self.best_walk(unit)
            if isinstance(unit, Walk):
                # Not after the slice, or a checkpoint would have its steps without its findings.
                self.check_growth(unit)
                began = time.perf_counter()
                findings = unit.advance(before, self._effort_for(unit, effort))
                self.note_interpreting(time.perf_counter() - began)
                return findings, None if unit.is_over else unit
        elif unit.can_be_shared:
            unit = unit.twin()
        steps = effort * min(effort, _COMPILED_STEPS_PER_EFFORT)  # down to one, for slow moves
        findings, status = unit.advance(before, steps, self.quota, self._budget.check_memory)
        with self._switching:  # a walk that changes in place is for the thread that saves it
            self._stays_in_order |= not unit.can_be_shared
            self.parallel = not self._stays_in_order
        if status < 0:
            self._give_up(unit.machine, status)
            return findings, unit.frozen() if unit.can_be_shared else unit.interpreted()
        return findings, None if unit.is_over else unit

    def split(self, unit: Piece) -> list[Piece]:
        return [unit] if isinstance(unit, Walk) else [*unit.split()]

    def merge(self, earlier: Findings, later: Findings) -> Findings:
        if later is self.nothing:
            return earlier
        found, cost = earlier.found, earlier.cost
        better = operator.gt if self.tree.aim is Aim.MOST else operator.lt
        if later.found and (not found or (self.tree.cost and better(later.cost, cost))):
            found, cost = later.found, later.cost
        counters = tuple(map(operator.add, earlier.counters, later.counters))
        return Findings(earlier.solutions + later.solutions, found, cost, counters)

    def settles(self, result: Findings) -> bool:
        return self.tree.aim is Aim.FIRST and bool(result.found)

    def is_news(self, result: Findings) -> bool:
        return bool(result.found)

    def portable(self, unit: Piece) -> Stack:
        return unit if isinstance(unit, Stack) else unit.frozen()

    def describe(self, result: Findings, seconds: float) -> str:
        visited = result.counters[VISITED]
        line = f"{visited:,} states, {visited / seconds:,.0f} a second"
        if self.tree.aim is Aim.COUNT:
            return f"{line}, {result.solutions:,} solutions"
        if self.tree.deepening:
            return f"{line}, depth {self.tree.max_depth}"
        if result.cost is not None:
            line += f", best cost {result.cost}"
        if self.tree.bound is not None and self.may_compile:  # so the call has no side effect
            with suppress(Exception):  # the search itself need never ask for a start's bound
                pick = max if self.tree.aim is Aim.MOST else min
                line += f", bound {pick(map(self.tree.bound, self.tree.starts))}"
        return line

    def identity(self) -> object:
        tree = self.tree
        parts = [part.states if isinstance(part, AnyOf) else part for part in tree.parts]
        options = (tree.aim.value, tree.max_depth, tree.memo, tree.route)
        return ("backtrack", *options, fingerprint(tree.starts, *parts))

    def notes(self) -> list[str]:
        if self._has_lost_dtypes or (self._program and self._program.loses_dtypes):
            return ["numpy"]
        return ["interpreted"] if self._shuns_compiling else []

    def resume(self, notes: list[str]) -> None:
        if "interpreted" in notes:  # compiled code would fail again, and cost all progress again
            self.stop_compiling()
            self._shuns_compiling = True
        elif "numpy" in notes and not self.may_compile:
            raise StartAgain

    @property
    def may_compile(self) -> bool:
        return self._is_unchecked or self._program is not None

    def restart(self, tree: Problem) -> None:
        """Walk the same functions' tree again, to another depth."""
        self.tree = tree
        if self.machine is not None:
            self.machine.limit_depth(tree)

    def stop_compiling(self) -> None:
        """Interpret from here on."""
        self._program = self.machine = None
        self._is_unchecked = False
        self._stays_in_order, self.parallel = True, False

    def start_again(self) -> None:
        """Get ready to interpret the whole tree, after `StartAgain`."""
        self.stop_compiling()
        self._has_lost_dtypes, self._shuns_compiling = False, self._compile is not False

    def note_interpreting(self, seconds: float) -> None:
        """Count a slice towards moving to machine code."""
        self._patience -= seconds
        if self._program is not None and self.tree.aim is not Aim.ALL:
            self._program.wait(seconds)

    def check_growth(self, walk: Walk) -> None:
        """Raise `LimitReached` if an interpreted walk has taken too much memory."""
        if walk.depth + len(walk.memo) > _SMALL_WALK:
            self._budget.check_growth()

    def best_walk(self, unit: Stack | Walk) -> "Walk | CompiledWalk":
        """Move a plain piece to machine code, if that is possible and due."""
        with self._switching:
            if self._patience <= 0:
                self.check_functions()
            if isinstance(unit, Stack) and self._program and self._program.loses_dtypes:
                self._has_lost_dtypes |= unit != Stack.of(self.tree.starts)  # saved, or sent
            if self._program is not None and (self._patience <= 0 or self._has_lost_dtypes):
                try:
                    if compiled := self._compiled(unit, self._program):
                        return compiled
                except TooManyWaiting:
                    if not self.parallel and self._listing < _LARGEST_LISTING:
                        self._listing *= 2  # once interpreting has cost as much as that would
                        self._patience = self._listing * _SECONDS_TO_MOVE_A_STATE
                if self._patience <= 0:
                    self.stop_compiling()
        if self._has_lost_dtypes:
            self._budget.check_time()
            raise StartAgain
        return unit if isinstance(unit, Walk) else Walk(self.tree, unit)

    @property
    def _code(self) -> tuple[Any, ...]:
        parts = (*self.tree.parts, *self.tree.starts[:1])
        return tuple([part.__code__ if type(part) in _FUNCTIONS else type(part) for part in parts])

    def _effort_for(self, walk: Walk, effort: int) -> int:
        """Enough to repay writing out a better route, as each slice of an optimiser may."""
        writes_routes = self.tree.route and self.tree.cost
        return max(effort, walk.depth // _LEVELS_PER_STEP) if writes_routes else effort

    def _compiled(self, unit: Stack | Walk, program: Program) -> "CompiledWalk | None":
        from clew.backtrack.compiled import CompiledWalk, WalkArrays

        if self.machine is None and not self.is_still_valid():
            return None
        memo = unit.memo if isinstance(unit, Walk) else {}
        try:
            stack = unit.frozen(self._listing) if isinstance(unit, Walk) else unit
            states = [*stack.states, *self.tree.memo_states(memo)]
            if not program.holds(states):  # a tuple grew while the walk was interpreted
                program = self._program = prepare(self._step, [*self.tree.starts, *states])
                self.machine = None
        except (LimitReached, Uncompilable):
            return None
        self.machine = self.machine or WalkArrays(self.tree, program, self._budget.check_time)
        try:
            return CompiledWalk(self.machine, stack, memo)
        except Exception:  # time is up, a number is too large, or a function raised out of turn
            return None

    def _give_up(self, machine: "WalkArrays", status: int) -> None:
        with self._switching:
            self._has_lost_dtypes |= machine.program.loses_dtypes
            if machine is self.machine:
                self._program, self.machine = machine.program.widened(status), None
            if self._program is None:
                self.stop_compiling()


def _for_worker(*arguments: Any) -> TreeJob:
    job = TreeJob(*arguments)
    job.check_functions()
    return job
