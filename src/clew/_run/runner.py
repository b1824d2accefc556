"""The slice runner: threads, limits, progress, Ctrl-C and checkpoints for any `Job`."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, Generic

from clew._core.errors import LimitReached
from clew._run.agenda import Agenda
from clew._run.budget import Budget
from clew._run.job import Job, Result, Unit
from clew._run.threads import in_parallel, thread_count

SLICE_SECONDS = 0.004
_SECONDS_ALONE = 0.001  # shorter work is not worth waking a thread
_SECONDS_BETWEEN_CHECKS = 0.02


def run_job(
    job: Job[Unit, Result],
    units: Iterable[Unit],
    budget: Budget,
    *,
    threads: int | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Result:
    """Do `units`, and return their results merged in order. A few large units are best.

    Raises:
        LimitReached: its `partial` merges the results so far.
    """
    threads = thread_count(threads)
    agenda = Agenda(job, job.nothing, ((unit, job.nothing) for unit in units))

    def check() -> None:
        budget.check_time()
        budget.show(lambda: job.describe(agenda.known(), budget.elapsed))

    try:
        _Crew(agenda, check).run(threads if job.parallel else 1)
    except LimitReached as limit:
        raise LimitReached(str(limit), agenda.known()) from None
    return agenda.settled


def paced(effort: int, seconds: float) -> int:
    """The effort for the next slice, given that one of `effort` took `seconds`."""
    if seconds < SLICE_SECONDS / 2:
        return 2 * effort
    return max(1, int(effort * SLICE_SECONDS / max(seconds, SLICE_SECONDS)))


class _Crew(Generic[Unit, Result]):
    """Threads that share an agenda. The calling thread works too, and does the checking."""

    def __init__(self, agenda: Agenda[Unit, Result], check: Callable[[], None]) -> None:
        self._agenda, self._check = agenda, check
        self._changed = threading.Condition()
        self._stopped = False
        self._effort = agenda.job.first_effort

    def run(self, threads: int) -> None:
        alone_until = time.monotonic() + _SECONDS_ALONE
        while self._agenda.entries and (threads == 1 or time.monotonic() < alone_until):
            self._step(wanted=1, checks=True)
        if self._agenda.entries:
            in_parallel(lambda part: self._work(part, threads), threads, self._stop)

    def _work(self, part: int, threads: int) -> None:
        try:
            while self._agenda.entries and not self._stopped:
                self._step(wanted=2 * threads, checks=part == 0)
        finally:
            self._stop()

    def _stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _step(self, wanted: int, checks: bool) -> None:
        agenda = self._agenda
        with self._changed:
            if checks:
                self._check()
            taken = agenda.take(wanted)
            if taken is None:
                if agenda.entries and not self._stopped:
                    self._changed.wait(_SECONDS_BETWEEN_CHECKS)
                return
            self._changed.notify()  # a split may have left work for another thread
        entry, before = taken
        effort, began = self._effort, time.monotonic()
        try:
            result, rest = agenda.job.advance(entry.unit, before, effort)
        except Exception as error:
            with self._changed:
                agenda.fail(entry, error)
            return
        if rest is not None:  # a unit that ended says nothing about the pace
            self._effort = paced(effort, time.monotonic() - began)
        with self._changed:
            agenda.finish(entry, result, rest)
