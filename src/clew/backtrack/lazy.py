"""`solutions`: the search that hands out each goal state as it is asked for."""

from collections.abc import Generator, Iterator
from itertools import islice
from math import inf
from operator import sub
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, Any, Unpack

from clew._core.errors import InputError, LimitReached
from clew._core.problem import Moves, State
from clew._run.fingerprint import Fingerprint
from clew._run.job import LONGEST_SLICE_SECONDS, paced
from clew._run.side_effects import QUICK_ITEMS, SideEffectError, SideEffects
from clew.backtrack.call import Call
from clew.backtrack.engines import RestartInterpreted, Unit
from clew.backtrack.interpreted import InterpretedDFS
from clew.backtrack.problem import Aim, Running, checked_problem
from clew.backtrack.stack import EXPANDED, VISITED, Findings, Stack

if TYPE_CHECKING:
    from clew._compile import Program
    from clew.backtrack.compiled import CompiledDFS

_LARGEST_BATCH, _EFFORT_TO_REDO = 1 << 10, 1 << 16
_SECONDS_TO_INTERPRET_A_STATE, _SECONDS_TO_WATCH_AN_ITEM = 5e-7, 1e-8
_TOO_MUCH_TO_WATCH = "watching its tables for changes between solutions takes too long"
_SECONDS_ON_TRUST = 0.02
_STATES_UNWATCHED = 64  # a tiny search is not worth a fingerprint
_SMALL_SEARCH = 100  # levels and entries, below which growing memory is the caller's own


def solutions(
    start: State, moves: Moves, goal: Any, *, route: bool = False, **options: Unpack[Running]
) -> Iterator[Any]:
    """Yield the goal states lazily, in the order of the search, on one thread.

    `route=True` yields the list of states from the start to each.

    >>> list(solutions((), lambda s: [s + (0,), s + (1,)], lambda s: len(s) == 2))
    [(0, 0), (0, 1), (1, 0), (1, 1)]

    Raises:
        LimitReached: its `partial` is how many were handed out. Time counts from the call.
    """
    problem = checked_problem(Aim.ALL, start, moves, goal, options, route=route)
    return _solutions(Call(problem, options))


def _solutions(call: Call) -> Iterator[Any]:
    with call:
        search = _LazySearch(call)
        try:
            yield from search.run()
        except RestartInterpreted:
            call.job.restart_interpreted()
            yield from islice(_LazySearch(call).run(), search.done.solutions, None)


class _LazySearch:
    """Hands out solutions, while the caller may change the values that its functions read.

    Machine code reads a snapshot of those values, so a change sends the search to the interpreter.
    """

    def __init__(self, call: Call) -> None:
        self._call, self._job = call, call.job
        self._unit: Unit | None = Stack.of(call.job.problem.starts)
        self.done = Findings()
        self._effort, self._seconds_saved = call.job.first_effort, _SECONDS_ON_TRUST
        self._seconds_to_watch = inf  # the least seen, since the machine may be busy
        #: A copy of the compiled search, and what was done before it, to take back a slice from.
        self._earlier: tuple[CompiledDFS, Findings] | None = None
        #: Fingerprints of all the functions early on, and of a move generator when it was compiled.
        self._early: Fingerprint | None = None
        self._moves: str | None = None
        #: Watches that generator, whose children stay listed if the interpreter takes over again.
        self._generator: SideEffects | None = None
        call.job.engines.before_loading = self._before_loading

    def run(self) -> Iterator[Any]:
        job, budget = self._job, self._call.budget
        try:
            while self._unit is not None:
                budget.check_time()
                budget.show(lambda: job.describe(self.done, budget.elapsed))
                if (engine := job.engines.for_unit(self._unit)) is not self._unit:
                    self._earlier = None
                if isinstance(engine, InterpretedDFS):
                    findings = yield from self._interpreted_slice(engine)
                else:
                    findings = yield from self._compiled_slice(engine)
                self.done = job.merge(self.done, findings._replace(found=()))
                self._call.record(findings)
        except (LimitReached, MemoryError) as limit:
            message = str(limit) if isinstance(limit, LimitReached) else "memory ran out"
            raise LimitReached(message, self.done.solutions) from None

    def _interpreted_slice(self, engine: InterpretedDFS) -> Generator[Any, None, Findings]:
        job, began = self._job, perf_counter()
        if len(engine.levels) + len(engine.table) > _SMALL_SEARCH:
            job.check_growth(engine)
        is_tiny = self.done.counters[EXPANDED] < _STATES_UNWATCHED and not self.done.solutions
        if job.tiering.may_compile and not is_tiny:
            self._early = early = self._early or Fingerprint(
                *job.problem.parts, largest=QUICK_ITEMS
            )
            watching = self.done.solutions * early.unread_items * _SECONDS_TO_WATCH_AN_ITEM
            if (
                watching
                > _SECONDS_ON_TRUST + self.done.counters[VISITED] * _SECONDS_TO_INTERPRET_A_STATE
            ):
                job.engines.stop_compiling(_TOO_MUCH_TO_WATCH)
        effort = job.engines.capped(self._effort)
        steps, busy_from = engine.steps(self.done, effort, LONGEST_SLICE_SECONDS), thread_time()
        findings = yield from (_watched(steps, self._generator) if self._generator else steps)
        job.engines.note_interpreted(findings, thread_time() - busy_from)
        self._effort = paced(self._effort, perf_counter() - began)
        self._unit = None if engine.is_over else engine
        return findings

    def _before_loading(self, program: "Program") -> str | None:
        parts = self._job.problem.parts
        if self._early and Fingerprint(*parts, largest=QUICK_ITEMS).hex != self._early.hex:
            return "the caller changes a value that the functions read"
        if program.loses_dtypes and program.has_own_order:  # a restart skips solutions by number
            return "its states hold NumPy scalars and its moves loop over a set"
        problem = self._job.problem
        if self._moves is None and isinstance(problem.moves(problem.starts[0]), Iterator):
            self._moves = self._fingerprint_of_moves()
            self._generator = SideEffects(problem.moves, problem.canonical, quick=True)
        return None

    def _compiled_slice(self, engine: "CompiledDFS") -> Generator[Any, None, Findings]:
        """Run ahead of the caller, and take that back if the caller changes a value."""
        job, is_unchanged = self._job, engine.loaded.code.unchanged
        if self._earlier is None or engine.can_be_shared:
            self._earlier = engine.copy(), self.done
        job.quota = min(2 * job.quota, _LARGEST_BATCH)
        began = thread_time()
        findings, self._unit = job.run_slice(engine, self.done)
        worth = job.engines.pace.worth(findings.counters[EXPANDED])
        saved = max(0.0, worth - (thread_time() - began))
        for handed, solution in enumerate(findings.found, start=1):
            yield solution
            if not is_unchanged():
                findings = self._redone(self.done.solutions + handed)
                self._interpret_the_rest("the caller changed a value that the functions read")
                return findings
        guess = findings.counters[VISITED] * _SECONDS_TO_INTERPRET_A_STATE
        self._seconds_saved += saved if worth else guess  # with compile=True, it has not been timed
        if findings.found and not engine.loaded.program.loses_dtypes:
            began = perf_counter()
            is_unchanged()
            self._seconds_to_watch = min(self._seconds_to_watch, perf_counter() - began)
            self._seconds_saved -= len(findings.found) * self._seconds_to_watch
            if self._seconds_saved < 0:
                self._interpret_the_rest(_TOO_MUCH_TO_WATCH)
        return findings

    def _redone(self, solutions: int) -> Findings:
        """Search again with the old snapshot, to stop at the last solution that was handed out."""
        assert self._earlier is not None
        engine, done = self._earlier
        while done.solutions < solutions:
            findings, _ = engine.advance(done, _EFFORT_TO_REDO, solutions - done.solutions)
            done = self._job.merge(done, findings._replace(found=()))
        self._unit = engine
        counters = tuple(map(sub, done.counters, self.done.counters))
        return Findings(solutions - self.done.solutions, counters=counters)

    def _fingerprint_of_moves(self) -> str:
        return Fingerprint(self._job.problem.moves, self._job.problem.canonical).hex

    def _interpret_the_rest(self, reason: str) -> None:
        unit = self._unit
        self._job.engines.stop_compiling(reason)
        if unit is None or isinstance(unit, tuple | InterpretedDFS):
            return
        if unit.loaded.program.loses_dtypes:
            raise _changed("a search of states with NumPy scalars in them")
        # Compiled code has listed all of a state's children, where Python's might still change.
        if self._moves and self._fingerprint_of_moves() != self._moves:
            raise _changed("the move generator")
        self._unit = unit.to_plain()


def _watched(
    steps: Generator[Any, None, Findings], generator: SideEffects
) -> Generator[Any, None, Findings]:
    """Pass on solutions, for as long as the caller changes nothing that the generator reads."""
    try:
        while True:
            yield next(steps)
            generator.check_values()
    except StopIteration as end:
        findings: Findings = end.value
        return findings
    except SideEffectError:
        raise _changed("the move generator") from None


def _changed(reader: str) -> InputError:
    return InputError(
        f"a value that {reader} reads changed between solutions, after the search had been "
        "compiled; pass compile=False"
    )
