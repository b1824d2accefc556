"""What a long search must provide for the slice runner."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from clew._core.errors import LimitReached

Unit = TypeVar("Unit")
Result = TypeVar("Result")

SLICE_SECONDS = 0.004
#: A slice whose steps turn out to be much slower than the last one's should stop after this.
LONGEST_SLICE_SECONDS = 0.05
_MOST_EFFORT = 1 << 24  # in case slices keep ending early for reasons of their own


class Unsaveable(LimitReached):
    """A unit has no plain form just now. The search can go on, and the last checkpoint holds."""


def slice_timer() -> Callable[[], float]:
    """Start timing a slice, and return a function that gives its seconds for `paced`.

    They are this thread's processor time, since less effort would not shorten a wait for the GIL or
    for a core. Waiting counts only so far as to keep a slice within `LONGEST_SLICE_SECONDS`.
    """
    began, busy_from = time.perf_counter(), time.thread_time()
    return lambda: max(
        time.thread_time() - busy_from,
        (time.perf_counter() - began) * SLICE_SECONDS / LONGEST_SLICE_SECONDS,
    )


def paced(effort: int, seconds: float, was_spent: bool = True) -> int:
    """The effort for the next slice, given that one of `effort` took `seconds`.

    A slice that ended before its effort `was_spent` cannot show that more would be safe.
    """
    if seconds > SLICE_SECONDS:
        return max(1, int(effort * SLICE_SECONDS / seconds))
    return min(2 * effort, _MOST_EFFORT) if was_spent and seconds < SLICE_SECONDS / 2 else effort


class Job(ABC, Generic[Unit, Result]):
    """A search that can be done a slice at a time, in any place.

    A *unit* is a piece of the search still to do, such as a stack. Units and results are plain
    data, so that they can be saved and sent: None, numbers, strings, bytes, NumPy arrays, and
    tuples, lists, sets and dicts of those. For a cluster, the job itself is pickled, so it
    reaches its kernels through its module's globals.
    """

    #: The result of no work.
    nothing: Result
    #: The effort of the first slice. The runner adapts it until a slice takes milliseconds.
    first_effort = 1 << 12
    #: Whether `advance` gains from threads, which it does if it releases the GIL. It may change
    #: as the job runs. While it is false, the calling thread does the units alone, in order.
    parallel = True
    _effort = 0

    @abstractmethod
    def advance(self, unit: Unit, before: Result, effort: int) -> tuple[Result, Unit | None]:
        """Do about `effort` steps of `unit`. Return their result, and the rest of the unit.

        It must not change `unit`, which may be saved meanwhile or run again. `before` merges the
        results so far that come before this unit; an optimiser takes its bound from it.
        """

    @abstractmethod
    def split(self, unit: Unit) -> list[Unit]:
        """Cut a unit into several, in the order of the search, or return it alone."""

    @abstractmethod
    def merge(self, earlier: Result, later: Result) -> Result:
        """Combine two results, changing neither. It must be associative."""

    def settles(self, result: Result) -> bool:
        """Whether `result` makes all later work needless, as a first solution does."""
        return False

    def is_news(self, result: Result) -> bool:
        """Whether other workers should hear of `result` at once, as of a better bound."""
        return self.settles(result)

    def portable(self, unit: Unit) -> Unit:
        """`unit` as plain data, for a job that has other forms of unit within one process."""
        return unit

    def describe(self, result: Result, seconds: float) -> str:
        """Say how far the search is, for the progress line."""
        return "searching"

    def identity(self) -> object:
        """Plain data that tells this problem from every other, for checkpoints."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What a later call must know of the units that are saved now."""
        return []

    def examples(self) -> list[Any]:
        """Values of the classes that saved units may have, beyond those in the first units."""
        return []

    def resume(self, notes: list[str], classes: Mapping[str, Any]) -> None:
        """Learn the `notes` and the classes of saved units, before any of them is advanced."""

    def run_task(self, unit: Unit, before: Result, seconds: float) -> tuple[Result, Unit | None]:
        """On a cluster's worker, advance `unit` for some `seconds`, or until there is news."""
        deadline, total = time.perf_counter() + seconds, self.nothing
        rest: Unit | None = unit
        while rest is not None:
            result, rest = self.run_slice(rest, self.merge(before, total))
            total = self.merge(total, result)
            if self.is_news(result) or time.perf_counter() > deadline:
                break
        return total, None if rest is None else self.portable(rest)

    def report(self) -> Any:
        """What a worker's copy of the job has learned, for the caller's to `hear`."""

    def hear(self, report: Any) -> None:
        """Learn a worker's `report`."""

    def run_slice(self, unit: Unit, before: Result) -> tuple[Result, Unit | None]:
        """Advance `unit` for a few milliseconds."""
        effort, seconds = self._effort or self.first_effort, slice_timer()
        result, rest = self.advance(unit, before, effort)
        if (changed := paced(effort, seconds(), was_spent=rest is not None)) != effort:
            self._effort = changed  # otherwise keep what another thread has learned meanwhile
        return result, rest
