"""Runs a search a slice at a time, and moves it between the interpreter and compiled code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from traceback import clear_frames, walk_tb
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from clew._core.cancellation import checking
from clew._core.errors import Deoptimize, InputError, LimitReached
from clew._core.problem import State
from clew._core.stats import Stats, check_stats
from clew._run.job import SLICE_SECONDS, paced, slice_timer
from clew._run.limits import Budget
from clew._run.padding import PADDING, is_mostly_padding
from clew._run.threads import thread_count
from clew._run.tiering import CompileRefusal, Tiering
from clew.search.engine.base import RUNNING, Engine
from clew.search.problem import Problem
from clew.search.race import Race

if TYPE_CHECKING:
    from clew._compile import Program

Kind = TypeVar("Kind", bound=Engine)

_FIRST_EFFORT = 1 << 11
_SECONDS_TO_SET_UP = 0.25
_WORTH_HANDING_OVER = 2  # how much further compiled code must have come than the interpreter


class Driver(Generic[Kind]):
    """One call's options, and the engine that is at work."""

    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        threads: int | None,
        compile: bool | None,
        stats: Stats | None,
    ) -> None:
        thread_count(threads, parts=1)
        check_stats(stats)
        self.problem, self.budget, self.threads, self._stats = problem, budget, threads, stats
        self.tiering = Tiering(compile, problem.functions, problem.prepare, problem.table_cost)
        self.engine: Kind | None = None
        #: The statuses by which the first program has been widened into the present one.
        self.widenings: tuple[int, ...] = ()
        #: Raises to stop the search. It may be called amid a slice.
        self.check: Callable[[], None] = budget.check_time
        self.between_slices: Callable[[], None] = lambda: None

    @property
    def is_compiled(self) -> bool:
        return self.engine is not None and self.engine.program is not None

    def run(
        self,
        interpreted: Callable[[], Kind],
        compiled: Callable[["Program"], Kind],
        *,
        at_once: bool = False,
    ) -> tuple[Kind, int]:
        """Finish the search, and return the engine that did so and how it ended.

        Compiled code starts from the beginning. If it gives up, the interpreter carries on.
        With `at_once`, the search is compiled however short it may be.
        """
        race = None
        if not (at_once or self.tiering.compile):
            self.engine = engine = interpreted()
            race = Race(engine)
            if status := self._interpret(engine, race.interpret):
                return engine, status
        try:
            with checking(self._check_amid_work):
                if outcome := self._compile_and_run(compiled, race):
                    return outcome
            if race and race.status:
                return race.interpreter, race.status
            self.engine = engine = self.engine or interpreted()
            if race and engine is not race.interpreter:
                race.interpreter.close()
                race = None
            return engine, self._interpret(engine, engine.advance)
        finally:
            if race:
                race.interpreter.close()

    def _interpret(self, engine: Kind, advance: Callable[[int], int]) -> int:
        """Run to the end, or return RUNNING when it is time to compile."""
        tiering = self.tiering
        while not (status := advance(tiering.states_left(engine.expanded))):
            self._after_slice(engine)
            if self.budget.elapsed > SLICE_SECONDS:  # measuring would slow a tiny search
                self.budget.check_growth(engine.bytes_to_grow())
            if tiering.is_due(engine.expanded):
                if self.problem.key is None:  # a key is not called before it is known to be pure
                    self.problem.met = tuple(engine.sample())
                with checking(self._check_amid_work):
                    if tiering.program(may_wait=True) is not None:
                        return RUNNING
        return status

    def _compile_and_run(
        self, compiled: Callable[["Program"], Kind], race: Race[Kind] | None
    ) -> tuple[Kind, int] | None:
        """If no program finishes, leave in `engine` the interpreter to go on with, if any."""
        tiering, paused = self.tiering, race.interpreter if race else None
        samples = [paused.sample() or [*self.problem.starts[:1]]] if paused else []
        while (program := tiering.program()) is not None:
            if paused and is_mostly_padding(program.width, samples):
                tiering.stop(PADDING)
                break
            try:
                self.engine = engine = compiled(program)
                return engine, self._run_compiled(engine, race)
            except Deoptimize as failure:
                self._give_up(failure, paused, samples)
        return None

    def _give_up(
        self, failure: Deoptimize, paused: Kind | None, samples: list[list[State]]
    ) -> None:
        failed, self.engine = self.engine, paused
        if failed is not None and failed is not paused:
            samples.append(failed.sample())
            failed.close()
        self.widenings += (failure.status,)
        if failure.reason:
            self.tiering.stop(failure.reason)
        elif (wider := self.tiering.widen(failure.status)) is not None:
            if paused is not None and not self.problem.samples:
                self._fit_to(paused.sample(), wider)
        elif failed and failed.progress > _WORTH_HANDING_OVER * (paused.progress if paused else 0):
            self.engine = cast("Kind | None", failed.interpreted()) or paused

    def _fit_to(self, sample: list[State], program: "Program") -> None:
        """Skip the layouts that the interpreter's states have outgrown already."""
        if not program.holds(self.problem.compiled_form(sample)):
            self.problem.samples = tuple(sample)
            try:
                self.tiering.use(self.problem.prepare())
            except CompileRefusal as refusal:
                self.tiering.stop(f"compiled code gave up: {refusal}")

    def _has_room_for(self, racer: Engine) -> bool:
        """Check the limits. Memory that only the interpreter lacks need not end the search."""
        self.check()
        try:
            self.budget.check_growth(racer.bytes_to_grow())
        except LimitReached:
            return False
        return True

    def _run_compiled(self, engine: Kind, race: Race[Kind] | None) -> int:
        effort, at_first = _FIRST_EFFORT, engine.expanded
        referee = race and race.referee(engine, partial(self._has_room_for, race.interpreter))
        with checking(referee) if referee else nullcontext():
            while True:
                seconds, before = slice_timer(), engine.expanded
                if status := engine.advance(effort):
                    return status
                effort = paced(effort, seconds(), engine.expanded - before >= effort)
                if engine.expanded > at_first:
                    self._after_slice(engine)
                else:  # it is still making room
                    self._check_amid_work()
                if referee:
                    referee()

    def _check_amid_work(self) -> None:
        """Setting up gets a little time, so that calls with short limits still make progress."""
        if self.budget.elapsed > _SECONDS_TO_SET_UP:
            self.check()

    def _after_slice(self, engine: Kind) -> None:
        self.between_slices()
        self.check()
        self.budget.show(lambda: engine.describe(self.budget.elapsed))

    @contextmanager
    def reporting(self, known: Callable[[Kind | None], Any]) -> Iterator[None]:
        """Fill in the statistics however the search ends, and say what a limit cut off.

        `known` gets None if the limit came while the first engine was being set up.
        """
        try:
            with self.budget:
                yield
        except (LimitReached, MemoryError) as limit:
            clear_frames(limit.__traceback__)  # or the error would keep the search's memory
            message = str(limit) if isinstance(limit, LimitReached) else "memory ran out"
            self._finish()
            raise LimitReached(message, known(self.engine)) from None
        except (TypeError, ValueError) as error:
            # Unless the user's own code raised it, a move could not be taken apart or hashed.
            *_, (frame, _) = walk_tb(error.__traceback__)
            if isinstance(error, InputError) or frame.f_globals.get("__package__") != __package__:
                raise
            form = self.problem.form
            raise InputError(f"moves must take a state and yield {form}: {error}") from error
        else:
            self._finish()
        finally:
            if self._stats is not None:
                vars(self._stats).update(vars(self._statistics()))
            if self.engine is not None:
                self.engine.close()
            self.engine = None  # a traceback may keep this driver alive for long

    def _finish(self) -> None:
        if self.engine is not None:
            self.tiering.finish(self.engine.expanded, self.is_compiled)

    def _statistics(self) -> Stats:
        stats = Stats(len(self.problem.starts), compiled=self.is_compiled)
        stats.seconds, stats.reason = self.budget.elapsed, self.tiering.reason(self.is_compiled)
        if self.engine is not None:
            stats.visited, stats.expanded = self.engine.visited, self.engine.expanded
        return stats
