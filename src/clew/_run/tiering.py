"""The one choice between interpreting a search and compiling it.

Compiling has a price: loading machine code, and converting the tables that the functions read. So
a search begins in the interpreter, and is compiled once it has done enough work to make that price
small. Work is counted in expanded states. For functions that are slow, the thread's processor time
counts too, which unlike the clock does not depend on the machine's load.
"""

import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, inf
from time import thread_time
from typing import Any, Generic, Protocol, Self, TypeVar

from clew._core.checks import one_of
from clew._core.errors import CompileWarning, InputError
from clew._core.garbage import collection_paused
from clew._core.memory import Growth

#: States to interpret before loading machine code, and before starting code that is loaded.
STATES_BEFORE_LOADING, STATES_BEFORE_STARTING = 2000, 500
#: A state counts as several if it takes longer than this.
SECONDS_PER_STATE = 25e-6
#: More to interpret for each tenth of a microsecond that converting the tables would take.
STATES_PER_TABLE_COST, SECONDS_PER_TABLE_COST = 1, 0.5e-6
#: Short searches with the same functions add up, and after this many states their code is loaded.
STATES_OF_SHORT_SEARCHES = 20_000
#: A search is expected to be as long as recent ones, but at most this many times what it has done.
MOST_EXPECTED = 16
#: Tables count for less against work that is expected, since such a bet is seldom lost.
TABLE_SHARE_IF_EXPECTED = 0.4
#: Code of more lines than this is compiled only after a second in the interpreter for so many more.
LINES_AT_ONCE, LINES_PER_SECOND = 12_000, 3000
#: Compiled code runs for this long before it can be judged slower than the interpreter.
SECONDS_ON_TRIAL = 0.04
#: At any one stretch, it may lose this share of what its work would have cost the interpreter.
SHARE_TO_LOSE = 0.1
SLOWER = "the interpreter proved faster than compiled code"
#: After that verdict, a search must be this much longer to be compiled. The bar then sinks slowly.
BAR_AFTER_LOSING, BAR_KEPT = 2, 0.95

_NEVER = 1 << 62


class CompileRefusal(Exception):
    """What preparing a program raises for code or a state that has no compiled form."""

    reason: str
    filename: str | None
    line: int


class TooLong(Exception):
    """What preparing a program raises when its code passes the number of lines allowed."""


class Compiled(Protocol):
    """What this module needs of a `clew._compile.Program`."""

    def widened(self, status: int) -> Self | None: ...

    def why(self, status: int) -> str: ...


Program = TypeVar("Program", bound=Compiled)


@dataclass
class _History:
    """How the searches with the same functions have gone in this process."""

    is_loaded: bool = False
    expected_states: int = 0
    #: The states of the searches that were too short to compile.
    short_states: int = 0
    #: The states to interpret since compiled code has proved slower.
    bar: int = 0
    #: The lines that have proved too few for their code, and the seconds interpreted since then.
    lines: float = 0
    seconds: float = 0


@lru_cache(maxsize=256)
def _history_of(*_code: object) -> _History:
    return _History()


def _code_of(function: Any) -> object:
    function = getattr(function, "func", function)  # within a `partial`
    return getattr(function, "__code__", type(function))


class Tiering(Generic[Program]):
    """What `compile=None`, `True` or `False` means for one call.

    An engine interprets `states_left(done)` more states, or for one slice if that ends sooner, and
    then asks `is_due(done)`. If so it takes `program()`, which may still be None.

    Args:
        functions: the user's, by whose code earlier searches are recognised.
        prepare: translates them, or raises `CompileRefusal`. It may be given the most lines to
            translate, past which it raises `TooLong`.
        table_cost: estimates what converting their tables would take, in tenths of a microsecond.
    """

    def __init__(
        self,
        compile: bool | None,
        functions: Iterable[object],
        prepare: Callable[[float | None], Program],
        table_cost: Callable[[], int] = lambda: 0,
    ) -> None:
        self.compile = one_of("compile", compile, (None, True, False))
        self._prepare, self._table_cost = prepare, table_cost
        self._program: Program | None = None
        #: Why the search cannot be compiled from here on, if that is so.
        self.obstacle = "compile=False was passed" if self.compile is False else None
        self._history = history = _history_of(*map(_code_of, functions))
        is_cheap = history.is_loaded or history.short_states > STATES_OF_SHORT_SEARCHES
        states = STATES_BEFORE_STARTING if is_cheap else STATES_BEFORE_LOADING
        self._states = 0 if self.compile else max(states, history.bar)
        self._seconds = self._states * SECONDS_PER_STATE
        self._expected, self._began = history.expected_states, thread_time()
        self._has_weighed_tables, self._tables = bool(self.compile), 0

    @property
    def may_compile(self) -> bool:
        """Whether nothing is known that rules compiling out."""
        return self.obstacle is None

    def states_left(self, done: int) -> int:
        """How many more states to interpret, after `done`, before asking `is_due` again."""
        if not self.may_compile or self._is_waiting():
            return _NEVER
        if self._expected >= (states := self._states_needed(TABLE_SHARE_IF_EXPECTED)):
            return max(1, ceil(states / MOST_EXPECTED) - done)
        return max(1, ceil(self._states_needed(1)) - done)

    def is_due(self, done: int) -> bool:
        """Whether to compile, now that the interpreter has expanded `done` states in this call."""
        if not self.may_compile or self._is_waiting():
            return False
        seconds = thread_time() - self._began
        growth = min(self._expected / max(1, done), MOST_EXPECTED)
        if not (
            self._is_enough(done, seconds, 1)
            or self._is_enough(done * growth, seconds * growth, TABLE_SHARE_IF_EXPECTED)
        ):
            return False
        if self._has_weighed_tables:
            return True
        with Growth.excused():  # it imports the compiler
            self._has_weighed_tables, self._tables = True, self._table_cost()
        return self.is_due(done)

    def _is_waiting(self) -> bool:
        """Whether the code has proved too long, and twice as many lines are not yet earned."""
        lines = self._history.lines
        return bool(lines) and not self.compile and self._lines_earned() < 2 * lines

    def _is_enough(self, states: float, seconds: float, table_share: float) -> bool:
        seconds_needed = self._seconds + table_share * self._tables * SECONDS_PER_TABLE_COST
        return states >= self._states_needed(table_share) or seconds >= seconds_needed

    def _states_needed(self, table_share: float) -> float:
        return self._states + table_share * self._tables * STATES_PER_TABLE_COST

    def postpone(self, done: int) -> None:
        """Interpret as much again, since `done` states do not repay moving to machine code."""
        self._states, self._expected, self._tables = 2 * done + 1, 0, 0
        self._seconds = 2 * (thread_time() - self._began)

    def program(self, *, may_wait: bool = False) -> Program | None:
        """The program, due or not, or None if the search must be interpreted.

        What cannot be compiled gets one `CompileWarning`, or with `compile=True` an `InputError`.
        If the search `may_wait`, code that is too long to repay compiling it yet gives None too.
        """
        lines = self._lines_earned() if may_wait and not self.compile else None
        if self._program is None and self.may_compile:
            try:
                # It imports and makes many objects, but little garbage.
                with collection_paused(), Growth.excused():
                    self._program, self._history.lines = self._prepare(lines), 0
            except TooLong:
                self._history.lines = lines or 0
            except CompileRefusal as refusal:
                if self.compile:
                    raise InputError(f"cannot compile: {refusal}") from None
                self.stop(str(refusal))
                self._history.short_states = 0
                _warn(refusal.reason, refusal.filename, refusal.line)
        return self._program

    def _lines_earned(self) -> float:
        if self._history.is_loaded:
            return inf
        seconds = self._history.seconds + thread_time() - self._began
        return LINES_AT_ONCE + LINES_PER_SECOND * seconds

    def use(self, program: Program) -> None:
        """Go on with another program, such as one that was prepared for longer states."""
        self._program = program

    def widen(self, status: int) -> Program | None:
        """After a step returned a negative status: a program that gets further, if there is one."""
        if (failed := self._program) is not None:
            self._program = failed.widened(status)
            if self._program is None:
                self.stop(f"compiled code gave up: {failed.why(status)}")
        return self._program

    def stop(self, obstacle: str) -> None:
        """Interpret from here on. `obstacle` ends the sentence "it ran interpreted because"."""
        self._program, self.obstacle = None, self.obstacle or obstacle

    def reason(self, is_compiled: bool) -> str | None:
        """What `Stats.reason` should say."""
        usual = SLOWER if self._history.bar else "the search was too short to gain"
        return None if is_compiled else self.obstacle or usual

    def finish(self, states: int, is_compiled: bool) -> None:
        """Learn from a search that has given its answer or reached a limit, after `states`."""
        history = self._history
        # A short search among long ones should not make the next start slowly.
        history.expected_states = (
            max(states, history.expected_states // 2) if self.may_compile else 0
        )
        history.is_loaded |= is_compiled
        if history.lines:
            history.seconds += thread_time() - self._began
        has_lost = self.obstacle == SLOWER
        history.bar = BAR_AFTER_LOSING * states if has_lost else int(BAR_KEPT * history.bar)
        if self.may_compile and not is_compiled:
            history.short_states += states
        if self.compile and self.obstacle and not is_compiled:
            _warn(self.obstacle)


def _warn(reason: str, filename: str | None = None, line: int = 0) -> None:
    advice = "clew.explain(moves, start) lists what does not compile, and compile=False silences"
    warn_interpreted("this search", reason, f"{advice} this warning.", filename, line)


def warn_interpreted(what: str, reason: str, advice: str, filename: str | None, line: int) -> None:
    """Warn at the line to blame, or else at the user's call."""
    caller = sys._getframe()
    while caller.f_back and caller.f_globals.get("__name__", "").startswith(
        ("clew.", "contextlib")
    ):
        caller = caller.f_back
    place = f" ({filename}, line {line})" if filename else ""
    warnings.warn_explicit(
        f"{what} runs interpreted, because {reason}{place}. {advice}",
        CompileWarning,
        filename or caller.f_code.co_filename,
        line or caller.f_lineno,
        module=caller.f_globals.get("__name__", "<unknown>"),
        registry=caller.f_globals.setdefault("__warningregistry__", {}),
    )
