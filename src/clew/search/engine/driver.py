"""Takes a search from the interpreter to compiled code and, if need be, back again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import perf_counter
from traceback import clear_frames, walk_tb
from typing import Any, Generic, TypeVar

from clew._compile import Program, Step, checked_compile, have_compiled_form
from clew._core.errors import InputError, LimitReached
from clew._core.stats import Stats, check_stats
from clew._run.job import paced
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.search.engine.base import Engine, Unsuited
from clew.search.engine.steps import program_for
from clew.search.engine.trial import TINY_SECONDS, TierUp, Trial
from clew.search.interpreted import InterpretedBFS
from clew.search.task import Task

Kind = TypeVar("Kind", bound=Engine)

_STARTS_SAMPLED = 16
#: The modules that take apart what the user's functions yield.
_READERS = (InterpretedBFS.__module__, Task.__module__)


@dataclass
class Driver(Generic[Kind]):
    """One call's options, and the engine that is at work."""

    task: Task
    budget: Budget
    threads: int | None
    compile: bool | None
    stats: Stats | None
    between_slices: Callable[[], None] = lambda: None
    engine: Kind | None = field(default=None, init=False)
    is_compiled: bool = field(default=False, init=False)
    _trial: Trial | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.compile = checked_compile(self.compile)
        thread_count(self.threads, parts=1)
        check_stats(self.stats)

    def run(
        self,
        steps: Callable[[], dict[str, Step]],
        interpreted: Callable[[], Kind],
        compiled: Callable[[Program, tuple[int, ...]], Kind],
        *,
        trial: bool = True,
    ) -> tuple[Kind, int]:
        """Finish the search, and return the engine that did so and how it ended.

        `compiled` gets a program, and the statuses by which that was widened. With `trial`, a
        short search ends in the interpreter.
        """
        task, compile = self.task, self.compile
        judge = Trial(task.moves, self.budget, lambda: program_for(task, steps(), compile))
        # States that can never compile are warned of at once, however small the search.
        if trial and compile is None and have_compiled_form(task.starts[:_STARTS_SAMPLED]):
            self._use(interpreted())
            with suppress(TierUp):
                outcome = self._finish(judge)
                judge.note_end(outcome[0].visited)
                return outcome
        program = None if compile is False else judge.program()
        widenings: tuple[int, ...] = ()
        while program is not None:
            try:
                with judge.starting(program):
                    self._use(compiled(program, widenings), is_compiled=True)
                return self._finish()
            except Unsuited as reason:
                widenings += (reason.status,)
                program = program.widened(reason.status)
                self._use(None)
        self._use(interpreted())
        return self._finish()

    def _finish(self, trial: Trial | None = None) -> tuple[Kind, int]:
        engine, budget = self.engine, self.budget
        assert engine is not None
        self._trial, effort = trial, engine.first_effort
        engine.obey(self._check)
        while True:
            began, before = perf_counter(), engine.expanded
            if status := engine.advance(effort):
                return engine, status
            effort = paced(effort, perf_counter() - began, engine.expanded - before >= effort)
            self.between_slices()
            self._check()
            budget.show(lambda: engine.describe(budget.elapsed))

    def _check(self) -> None:
        """Raise if a limit is reached, or the trial is over."""
        assert self.engine is not None
        self.budget.check_time()
        if not self.is_compiled and self.budget.elapsed > TINY_SECONDS:
            # Compiled engines ask before they allocate.
            self.budget.check_growth(self.engine.bytes_to_grow())
        if self._trial is not None:
            self._trial.check(self.engine.visited)

    @contextmanager
    def reporting(self, partial: Callable[[Kind | None], Any]) -> Iterator[None]:
        """Fill in the statistics however the search ends, and say what a limit cut off.

        `partial` gets None if the limit came while an engine was being set up.
        """
        try:
            yield
        except (LimitReached, MemoryError) as limit:
            clear_frames(limit.__traceback__)  # or the error would keep the search's memory
            message = str(limit) if isinstance(limit, LimitReached) else "memory ran out"
            raise LimitReached(message, partial(self.engine)) from None
        except (TypeError, ValueError) as error:
            *_, (frame, _) = walk_tb(error.__traceback__)
            if isinstance(error, InputError) or frame.f_globals.get("__name__") not in _READERS:
                raise
            form = self.task.form
            raise InputError(f"moves must take a state and yield {form}: {error}") from error
        finally:
            if self.stats is not None:
                vars(self.stats).update(vars(self._statistics()))
            self._use(None)  # a traceback may keep this driver alive for long

    def _statistics(self) -> Stats:
        engine, seconds = self.engine, self.budget.elapsed
        if engine is None:
            return Stats(len(self.task.starts), seconds=seconds)
        return Stats(engine.visited, engine.expanded, compiled=self.is_compiled, seconds=seconds)

    def _use(self, engine: Kind | None, is_compiled: bool = False) -> None:
        if self.engine is not None and self.engine is not engine:
            self.engine.close()
        self.engine, self.is_compiled = engine, is_compiled
