"""How long a search stays in the interpreter before machine code is worth setting up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from clew._compile import Program
from clew._core.problem import Moves
from clew._run.limits import Budget

# A first search is tiny, and never worth a compiler, while it is below either of the first two,
# unless it is slow enough to pass the third.
_TINY_STATES, TINY_SECONDS, _SLOW_SECONDS = 1000, 0.005, 0.25
_LEAST_SETTING_UP = 0.0002
_SET_UPS_FORGONE = 10
_FEW_STATES = 500  # such searches do not add up: if one is slow, the machine was probably busy


class TierUp(Exception):
    """The search should start again, compiled."""


@dataclass
class _History:
    """How the searches with one move function have gone in this process."""

    #: Seconds that it last took to start compiled, which large tables lengthen.
    setting_up: float | None = None
    #: Seconds of the searches that have ended in their trial since.
    interpreted: float = 0.0

    @property
    def is_stale(self) -> bool:
        """Whether short searches have added up to enough to try the compiler on the next."""
        return self.interpreted > max(_SLOW_SECONDS, _SET_UPS_FORGONE * (self.setting_up or 0))


_histories: WeakKeyDictionary[object, _History] = WeakKeyDictionary()


class Trial:
    """Watches the interpreted start of a search. `prepare` gives its program, if it compiles."""

    def __init__(self, moves: Moves, budget: Budget, prepare: Callable[[], Program | None]) -> None:
        self._budget, self._prepare = budget, prepare
        self._program: Program | None = None
        self._is_prepared, self._preparing, self._patience = False, 0.0, 0.0
        function = getattr(moves, "func", moves)  # within a `partial`
        self._key = getattr(function, "__code__", type(function))

    @property
    def _history(self) -> _History:
        return _histories.setdefault(self._key, _History())

    def program(self) -> Program | None:
        """What `prepare` gives. It may warn, so it is asked only once."""
        if not self._is_prepared:
            began, history = self._budget.elapsed, self._history
            self._program = self._prepare()
            self._is_prepared, self._preparing = True, self._budget.elapsed - began
            if history.is_stale:
                history.interpreted = 0.0
            elif self._program is not None:
                self._patience = self._program.patience
        return self._program

    def check(self, visited: int) -> None:
        """Raise `TierUp` if it is time."""
        elapsed = self._budget.elapsed
        if elapsed < _LEAST_SETTING_UP:
            return
        if not self._is_prepared and elapsed < self._length(visited):
            return
        if self.program() is not None and elapsed > self._patience:
            raise TierUp

    def _length(self, visited: int) -> float:
        if self._history.is_stale:
            return 0.0
        if (setting_up := self._history.setting_up) is not None:
            return setting_up / 2  # slices double, so the next check may be twice as late
        return TINY_SECONDS if visited > _TINY_STATES else _SLOW_SECONDS

    def note_end(self, visited: int) -> None:
        """Learn that the search has ended in the interpreter."""
        if visited > _FEW_STATES and (elapsed := self._budget.elapsed) > _LEAST_SETTING_UP:
            self._history.interpreted += elapsed

    @contextmanager
    def starting(self, program: Program) -> Iterator[None]:
        """Learn how long a compiled engine takes to start. A first loading says nothing of that."""
        began, was_loaded = self._budget.elapsed, program.is_loaded
        yield
        seconds = self._preparing + self._budget.elapsed - began
        self._history.setting_up = seconds if was_loaded else _LEAST_SETTING_UP
        self._history.interpreted = 0.0
