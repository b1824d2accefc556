"""What a long search must provide for the slice runner."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

Unit = TypeVar("Unit")
Result = TypeVar("Result")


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
    #: Whether `advance` gains from threads, which it does if it releases the GIL.
    parallel = True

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

    def describe(self, result: Result, seconds: float) -> str:
        """Say how far the search is, for the progress line."""
        return "searching"

    def identity(self) -> object:
        """Plain data that tells this problem from every other, for checkpoints."""
        raise NotImplementedError
