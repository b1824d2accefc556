"""How much memory this process holds, and could still get."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

_SECONDS_BETWEEN_READINGS = 0.01


def free_memory() -> int:
    """The least of what the machine, its control groups and `ulimit -v` leave, in bytes."""
    import psutil

    from clew._core import cgroups

    free = [psutil.virtual_memory().available, cgroups.free_memory()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = _process(os.getpid())
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            free.append(address_space - process.memory_info().vms)
    return max(0, int(min(free)))


def resident_memory() -> int:
    """The bytes that this process holds."""
    return int(_process(os.getpid()).memory_info().rss)


class Growth:
    """How far this process's memory has risen since it was first asked, bar what is `excused`."""

    _start = _bytes = 0
    _due = 0.0
    _is_in_use, _excused = False, 0  # for the whole process

    def bytes(self) -> int:
        """It is cheap, since the answer may be some milliseconds old."""
        if (now := time.perf_counter()) >= self._due:
            Growth._is_in_use, counted = True, self._counted()
            self._start = self._start or counted
            self._bytes, self._due = counted - self._start, now + _SECONDS_BETWEEN_READINGS
        return self._bytes

    @staticmethod
    @contextmanager
    def excused() -> Iterator[None]:
        """Leave out what the process grows meanwhile, as by loading LLVM. It may be nested."""
        before = Growth._is_in_use and Growth._counted()  # importing psutil would slow start-up
        yield
        if before:
            Growth._excused += max(0, Growth._counted() - before)

    @staticmethod
    def _counted() -> int:
        return resident_memory() - Growth._excused


@lru_cache(maxsize=1)
def _process(pid: int) -> Any:
    """Making one costs more than asking it. A forked child has another `pid`."""
    import psutil

    return psutil.Process(pid)
