"""The slice runner: threads, limits, progress, Ctrl-C, clusters and checkpoints for any `Job`."""

import os
from collections.abc import Callable, Iterable
from traceback import clear_frames
from typing import Any

from clew._core.errors import LimitReached
from clew._run.agenda import Agenda
from clew._run.job import Job, Result, Unit
from clew._run.limits import Budget
from clew._run.local_threads import LocalThreads
from clew._run.threads import thread_count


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

    def work(agenda: Agenda[Unit, Result], between_slices: Callable[[], None]) -> None:
        def check() -> None:
            between_slices()
            budget.check_time()
            budget.show(lambda: job.describe(agenda.known(), budget.elapsed))

        try:
            if client is None:
                LocalThreads(agenda, check).run(threads)
            else:
                from clew._run.cluster import run_on_cluster

                run_on_cluster(agenda, client, check)
        except (LimitReached, MemoryError) as limit:
            clear_frames(limit.__traceback__)  # or the error would keep a slice's memory
            message = str(limit) if isinstance(limit, LimitReached) else "memory ran out"
            raise LimitReached(message, agenda.known()) from None

    agenda = Agenda(job, job.nothing, ((unit, job.nothing) for unit in units))
    if checkpoint is None:
        work(agenda, lambda: None)
        return agenda.settled
    return _run_with_checkpoint(agenda, checkpoint, budget, work)


def _run_with_checkpoint(
    agenda: Agenda[Unit, Result],
    path: str | os.PathLike[str],
    budget: Budget,
    work: Callable[[Agenda[Unit, Result], Callable[[], None]], None],
) -> Result:
    from clew._run.checkpoint import Checkpoint
    from clew._run.interrupts import DeferredInterrupt, deferred_interrupts

    file = Checkpoint(
        path, agenda.job.identity(), [*agenda.saved(), *agenda.job.examples()], budget
    )

    def content() -> tuple[Any, ...]:
        return (*agenda.saved(), *(agenda.job.notes() if agenda.entries else ()))

    saved = file.load()
    if saved is None:
        file.start(content())
    else:
        settled, entries, *notes = saved
        agenda = Agenda(agenda.job, settled, entries)
        agenda.job.resume(notes, file.classes)

    with deferred_interrupts() as check_interrupt:

        def between_slices() -> None:
            check_interrupt()
            file.save_if_due(content)

        try:
            work(agenda, between_slices)
        except (LimitReached, DeferredInterrupt):
            file.save(content)
            raise
        file.finish(content())
    return agenda.settled
