"""An agenda worked through by threads of this process."""

import threading
import time
from collections.abc import Callable
from typing import Generic

from clew._run.agenda import Agenda
from clew._run.job import Result, Unit
from clew._run.threads import in_parallel

_SECONDS_ALONE = 0.0003  # shorter work is not worth waking a thread
_SECONDS_BETWEEN_CHECKS = 0.02


class LocalThreads(Generic[Unit, Result]):
    """Threads that share an agenda. The calling thread works too, and alone calls `check`."""

    def __init__(self, agenda: Agenda[Unit, Result], check: Callable[[], None]) -> None:
        self._agenda, self._check = agenda, check
        self._changed = threading.Condition()
        self._stopped = False

    def run(self, threads: int) -> None:
        agenda = self._agenda
        alone_until = time.perf_counter() + _SECONDS_ALONE
        while agenda.entries:
            if threads > 1 and agenda.job.parallel and time.perf_counter() > alone_until:
                in_parallel(lambda part: self._work(part == 0, threads), threads, self._stop)
            else:
                self._step(is_caller=True, threads=threads)

    def _work(self, is_caller: bool, threads: int) -> None:
        try:
            while self._agenda.entries and not self._stopped:
                self._step(is_caller, threads)
        finally:
            self._stop()

    def _stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _step(self, is_caller: bool, threads: int) -> None:
        agenda = self._agenda
        with self._changed:
            if is_caller:
                self._check()
            shared = threads > 1 and agenda.job.parallel
            taken = agenda.take(2 * threads if shared else int(is_caller))
            if taken is None:
                if agenda.entries and not self._stopped:
                    self._changed.wait(_SECONDS_BETWEEN_CHECKS)
                return
            self._changed.notify()  # a split may have left work for another thread
        entry, before = taken
        try:
            result, rest = agenda.job.run_slice(entry.unit, before)
        except Exception as error:
            with self._changed:
                agenda.fail(entry, error)
            return
        with self._changed:
            if not self._stopped:  # the caller may be saving the agenda by now
                agenda.finish(entry, result, rest)
