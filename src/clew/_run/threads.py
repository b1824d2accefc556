"""The one pool of threads. It is safe from many callers at once, and after `fork`."""

import math
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from clew._core.cancellation import checking
from clew._core.checks import whole_number

Result = TypeVar("Result")

MAX_THREADS = 1024


def thread_count(threads: int | None, parts: int | None = None) -> int:
    """Check a `threads=` argument, and return how many threads to use.

    `parts` is how many the work is worth, such as its size over the least useful share.
    """
    if threads is not None:
        threads = whole_number("threads", threads, 1, MAX_THREADS)
    if parts is not None and parts <= 1:
        return 1
    if threads is None:
        from clew._core import cgroups  # which a tiny search has no time for

        known = hasattr(os, "sched_getaffinity")
        threads = len(os.sched_getaffinity(0)) if known else os.cpu_count() or 1
        threads = math.ceil(min(threads, cgroups.cpu_quota()))
    return threads if parts is None else min(threads, parts)


def share(total: int, part: int, parts: int) -> tuple[int, int]:
    """The start and the stop of one of `parts` nearly equal ranges that cover `range(total)`."""
    return total * part // parts, total * (part + 1) // parts


def in_parallel(
    work: Callable[[int], Result], parts: int, stop: Callable[[], object] | None = None
) -> list[Result]:
    """Return `[work(0), ..., work(parts - 1)]`, with every part running at the same time.

    Part 0 runs on the calling thread. If parts raise, the first one's exception is raised once
    all have ended. `stop` is called on Ctrl-C or an error in part 0, to end the others early;
    kernels that poll end without it.
    """
    if parts == 1:
        return [work(0)]
    workers = [_hire() for _ in range(1, parts)]
    for part, worker in enumerate(workers, start=1):
        worker.begin(work, part)
    try:
        first = work(0)
        for worker in workers:
            worker.wait()
    except BaseException:
        if stop is not None:
            stop()
        for worker in workers:
            worker.is_cancelled = True
        for worker in workers:
            # Bounded, since a part may be waiting for something that part 0 never did.
            if worker.wait(_PATIENCE_SECONDS):
                worker.dismiss()
        raise
    outcomes = [worker.dismiss() for worker in workers]
    for _, error in outcomes:
        if error is not None:
            raise error
    return [first, *(result for result, _ in outcomes)]


def abandonable(work: Callable[[], Result]) -> Result:
    """Make a long library call on a pooled thread, which Ctrl-C and the exit leave behind."""
    return cast(Result, in_parallel(lambda part: work() if part else None, 2)[1])


_PATIENCE_SECONDS = 0.25


class _Worker:
    """A thread that is handed work through bare locks, the quickest way to wake it.

    An executor may queue a task, which would deadlock kernels that wait for one another.
    """

    def __init__(self) -> None:
        self._begun, self._ended = threading.Lock(), threading.Lock()
        self._begun.acquire()
        self._ended.acquire()
        self._task: Any = None
        self._outcome: tuple[Any, BaseException | None] = (None, None)
        self._busy = self.is_cancelled = False
        threading.Thread(
            target=checking(self._check)(self._serve), name="clew", daemon=True
        ).start()

    def begin(self, work: Callable[[int], Any], part: int) -> None:
        self._task, self._busy, self.is_cancelled = (work, part), True, False
        self._begun.release()

    def wait(self, seconds: float = -1) -> bool:
        """Wait for the work to end, and say whether it has."""
        if self._busy:
            self._busy = not self._ended.acquire(timeout=seconds)
        return not self._busy

    def dismiss(self) -> tuple[Any, BaseException | None]:
        """Return the result and the exception, and go back to the pool."""
        outcome, self._outcome = self._outcome, (None, None)
        _idle.append(self)
        return outcome

    def _check(self) -> None:
        if self.is_cancelled:
            raise KeyboardInterrupt

    def _serve(self) -> None:
        while self._begun.acquire():
            try:
                self._outcome = (self._task[0](self._task[1]), None)
            except BaseException as error:
                self._outcome = (None, error)
            self._task = None
            self._ended.release()


_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def _hire() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()
