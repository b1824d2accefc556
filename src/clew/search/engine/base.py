"""What the interpreted and the compiled engines have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from clew._core.problem import State
from clew.search.results import Path

# How a slice of work ended.
RUNNING, PAUSED, FOUND, EXHAUSTED = range(4)
NEVER = 1 << 62
#: Moves may suddenly become slow. So after every so many states, a slice ends if it is overdue.
STATES_BETWEEN_CLOCKS, OVERDUE_NANOSECONDS = 32, 20_000_000


class Unsuited(Exception):
    """Only plain Python can finish this search: an integer outgrew 128 bits, say.

    Or else only a wider program can; `status` is what the compiled step returned.
    """

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class KeyOverflow(Exception):
    """Some moves, whose fields lie within `bounds`, do not fit the packing of a shard."""

    def __init__(self, bounds: Any) -> None:
        super().__init__(bounds)
        self.bounds = bounds


class Engine(ABC):
    """A search that can be done a slice at a time."""

    visited = 0
    expanded = 0
    first_effort = 1
    _check_limits: Callable[[], None] = staticmethod(lambda: None)

    @abstractmethod
    def advance(self, effort: int) -> int:
        """Expand about `effort` states at most, and say how that ended."""

    def obey(self, check_limits: Callable[[], None]) -> None:
        """Take a function for the interpreter to call amid one state's moves, which may not end."""
        self._check_limits = check_limits

    def bytes_to_grow(self) -> int:
        """What an interpreted engine may take at one stroke, as a dict does when it doubles."""
        return 0

    def close(self) -> None:  # noqa: B027
        """Let go of what it holds outside this process."""

    def describe(self, seconds: float) -> str:
        """Say how far the search is, for the progress line."""
        rate = self.visited / seconds
        return f"{self.visited:,} states, {rate:,.0f} a second, at distance {self.lower_bound()}"

    @abstractmethod
    def lower_bound(self) -> Any:
        """A cost that no path can beat, as far as is known."""


class PathEngine(Engine):
    """A search for a path."""

    @abstractmethod
    def path(self) -> Path:
        """The answer, after `advance` has returned FOUND."""


class BFSEngine(PathEngine):
    """BFSEngine-first search, which numbers states in the order in which it finds them."""

    #: For each layer found in full, how many states lie in it or before it.
    ends: list[int]
    #: Pause as soon as this many layers beyond the starts are known.
    max_depth = NEVER
    #: Pause at the end of the first layer by which this many states are expanded.
    pause_at = NEVER
    #: The goal that was reached.
    found: State

    @abstractmethod
    def aim_at(self, other: Any) -> None:
        """Make a goal of every state that another search of the same kind finds."""

    @abstractmethod
    def path_to(self, state: State) -> Path:
        """The path by which a state was found."""

    def path(self) -> Path:
        return self.path_to(self.found)

    def lower_bound(self) -> int:
        return len(self.ends)
