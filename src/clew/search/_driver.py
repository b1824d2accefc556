"""Takes a search from the interpreter to compiled code and, if need be, back again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from traceback import clear_frames, walk_tb
from types import CodeType
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from clew._compile.policy import checked_compile, have_compiled_form
from clew._compile.program import Program, Step
from clew._core.errors import InputError, LimitReached
from clew._core.stats import Stats, check_stats
from clew._run.budget import Budget
from clew._run.job import paced
from clew._run.threads import thread_count
from clew.search._engine import RUNNING, Engine, Unsuited
from clew.search._glue import program_for
from clew.search._task import Task

Kind = TypeVar("Kind", bound=Engine)

# A search is tiny, and never worth a compiler, while it is below both of the first
# two, unless it is slow enough to pass the third.
_TINY_STATES, _TINY_SECONDS, _SLOW_SECONDS = 1000, 0.005, 0.25
_SETTING_UP_SECONDS = 0.0002
_MOST_EFFORT = 1 << 22
#: The modules that take apart what the user's functions yield.
_READERS = ("clew.search._plain", "clew.search._task")
#: Move functions that have run compiled in this process, and so can again at once.
_loaded: WeakSet[CodeType] = WeakSet()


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
        code = getattr(self.task.moves, "__code__", None)
        plain = interpreted() if trial and self.compile is None else None
        is_enough = self._outgrew_setting_up if code in _loaded else self._outgrew_tiny
        # States that can never compile are warned of at once, however small the search.
        may_compile = plain is not None and have_compiled_form(self.task.starts)
        if plain and may_compile and (status := self._advance(plain, is_enough)):
            return plain, status
        program = None if self.compile is False else program_for(self.task, steps(), self.compile)
        patience = program.patience if program else 0
        waits = self.budget.elapsed < patience
        if plain and waits and (status := self._advance(plain, lambda _: self._lasted(patience))):
            return plain, status
        widenings: tuple[int, ...] = ()
        while program is not None:
            try:
                self._use(compiled(program, widenings), is_compiled=True)
                if code is not None:
                    _loaded.add(code)
                return self._finish()
            except Unsuited as reason:
                widenings += (reason.status,)
                program = program.widened(reason.status)
                self._use(None)
        self._use(plain or interpreted())
        return self._finish()

    def _finish(self) -> tuple[Kind, int]:
        assert self.engine is not None
        return self.engine, self._advance(self.engine, lambda _: False)

    def _outgrew_setting_up(self, engine: Engine) -> bool:
        return self._lasted(_SETTING_UP_SECONDS)

    def _outgrew_tiny(self, engine: Engine) -> bool:
        is_many = engine.visited > _TINY_STATES
        return self._lasted(_TINY_SECONDS if is_many else _SLOW_SECONDS)

    def _lasted(self, seconds: float) -> bool:
        return self.budget.elapsed > seconds

    def _advance(self, engine: Kind, is_enough: Callable[[Engine], bool]) -> int:
        self.engine = engine
        budget, effort = self.budget, engine.first_effort
        engine.obey(self._check_limits)
        while True:
            began, before = monotonic(), engine.expanded
            if status := engine.advance(effort):
                return status
            if engine.expanded - before >= effort:  # an early end says nothing of the pace
                effort = min(paced(effort, monotonic() - began), _MOST_EFFORT)
            self.between_slices()
            self._check_limits()
            budget.show(lambda: engine.describe(budget.elapsed))
            if is_enough(engine):
                return RUNNING

    def _check_limits(self) -> None:
        self.budget.check_time()
        if self.engine and not self.is_compiled and self.budget.elapsed > _TINY_SECONDS:
            # Compiled engines ask before they allocate.
            self.budget.check_growth(self.engine.bytes_to_grow())

    @contextmanager
    def reporting(self, partial: Callable[[Kind], Any]) -> Iterator[None]:
        """Fill in the statistics however the search ends, and say what a limit cut off."""
        try:
            yield
        except (LimitReached, MemoryError) as limit:
            clear_frames(limit.__traceback__)  # or the error would keep the search's memory
            message = str(limit) if isinstance(limit, LimitReached) else "memory ran out"
            raise LimitReached(message, self.engine and partial(self.engine)) from None
        except (TypeError, ValueError) as error:
            *_, (frame, _) = walk_tb(error.__traceback__)
            if isinstance(error, InputError) or frame.f_globals.get("__name__") not in _READERS:
                raise
            form = self.task.form
            raise InputError(f"moves must take a state and yield {form}: {error}") from error
        finally:
            fresh = Stats(len(self.task.starts), seconds=self.budget.elapsed)
            if self.engine is not None:
                fresh.visited, fresh.expanded = self.engine.visited, self.engine.expanded
                fresh.compiled = self.is_compiled
                self._use(None)  # a traceback may keep this driver alive for long
            if self.stats is not None:
                vars(self.stats).update(vars(fresh))

    def _use(self, engine: Kind | None, is_compiled: bool = False) -> None:
        if self.engine is not None and self.engine is not engine:
            self.engine.close()
        self.engine, self.is_compiled = engine, is_compiled
