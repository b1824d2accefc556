"""The time and memory that one call may use, and its progress line."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from clew._core.checks import not_negative
from clew._core.errors import LimitReached
from clew._core.memory import Growth, free_memory
from clew._run.progress import ProgressLine

_SHARE_OF_FREE_MEMORY = 0.8
_ALWAYS_AFFORDABLE = 32 << 20  # below this, asking the system costs more than it protects
_SECONDS_UNMEASURED = 0.1  # as it does so early, unless a limit was given


class Budget:
    """Checks `time_limit=` and `memory_limit=`, and shows `progress=`. Use it in a `with`."""

    def __init__(
        self,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: bool = False,
    ) -> None:
        self._began = time.perf_counter()
        self._seconds = math.inf if time_limit is None else not_negative("time_limit", time_limit)
        self._bytes = None if memory_limit is None else not_negative("memory_limit", memory_limit)
        self._memory_limit, self._growth = memory_limit, Growth()
        self._uncounted = 0.0
        self._line = ProgressLine() if progress else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line is not None:
            self._line.close()

    def for_worker(self) -> "Budget":
        """The budget of a cluster's worker. The caller keeps the time and shows the progress."""
        return Budget(memory_limit=self._memory_limit)

    @property
    def elapsed(self) -> float:
        """Seconds since the call began."""
        return time.perf_counter() - self._began

    @property
    def remaining(self) -> float:
        """Seconds left, which is `inf` with no limit."""
        return self._seconds + self._uncounted - self.elapsed

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """Leave a short preparation out of the time limit, so that a tiny limit makes progress."""
        began = self.elapsed
        yield
        self._uncounted += self.elapsed - began

    def check_time(self, partial: Any = None) -> None:
        """Raise `LimitReached` if time is up."""
        if self.remaining < 0:
            raise LimitReached(f"the time limit of {self._seconds:g} s was reached", partial)

    def affords(self, total: int) -> bool:
        """Whether the call may hold `total` bytes in all."""
        if self._bytes is None:
            if total < _ALWAYS_AFFORDABLE:
                return True
            self._bytes = _SHARE_OF_FREE_MEMORY * free_memory()
        return total <= self._bytes

    def check_memory(self, total: int, partial: Any = None) -> None:
        """Before allocating, raise `LimitReached` if holding `total` bytes in all is too much."""
        if not self.affords(total):
            assert self._bytes is not None
            needed = f"{total / 1e6:,.1f} MB needed"
            raise LimitReached(
                f"the memory limit of {self._bytes / 1e6:,.1f} MB was reached ({needed})", partial
            )

    def affordable_threads(self, most: int, total: Callable[[int], int]) -> int:
        """How many threads fit, if they hold `total(threads)` bytes. It raises if one does not."""
        self.check_memory(total(1))
        return next((count for count in range(most, 1, -1) if self.affords(total(count))), 1)

    def check_growth(self, coming: int = 0) -> None:
        """For Python objects, of unknown size: limit the process's growth since the first check.

        `coming` is the bytes that may be taken at one stroke before the next.
        """
        is_measured = self._memory_limit is not None or self.elapsed > _SECONDS_UNMEASURED
        self.check_memory(coming + (self._growth.bytes() if is_measured else 0))

    def show(self, describe: Callable[[], str], fraction: float | None = None) -> None:
        """Report progress. It is cheap: `describe` is called only when a new line is due."""
        if self._line is not None:
            self._line.update(self.elapsed, describe, fraction)
