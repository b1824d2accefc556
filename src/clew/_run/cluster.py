"""An agenda worked through by a Dask cluster.

A task is a pure function of its unit, and only the caller merges results, each once. So Dask may
run a task again wherever it likes when a worker is lost.
"""

import queue
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from clew._core.errors import InputError
from clew._core.optional import require
from clew._run.agenda import Agenda, Entry
from clew._run.job import Job, Result, Unit
from clew._run.shipping import Shipper, pack, unpack

# A running task cannot be cancelled, but a scheduler keeps up with only so many tasks a second.
_SHORTEST_TASK_SECONDS, _LONGEST_TASK_SECONDS, _TASKS_A_SECOND = 0.25, 4.0, 64
_OPENING_SECONDS = 0.02  # while there are too few units to go round
_TASKS_PER_THREAD = 2  # one running and one waiting hide the scheduler's delay
_SECONDS_BETWEEN_CHECKS = 0.05
_SECONDS_BETWEEN_HEAD_COUNTS = 1.0


def checked_client(client: Any) -> Any:
    """Return `client` if it is a Dask client."""
    if not isinstance(client, require("distributed", extra="cluster").Client):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r}")
    return client


def worker_addresses(client: Any, check: Callable[[], object]) -> list[str]:
    """A worker's address for each thread in the cluster. It calls `check` until there is one."""
    request = None
    try:
        while not (threads := client.nthreads()):
            # An adaptive cluster starts a worker only for a waiting task.
            request = request or client.submit(time.sleep, _SECONDS_BETWEEN_CHECKS, pure=False)
            check()
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    finally:
        if request is not None:
            request.release()
    return [address for address, count in sorted(threads.items()) for _ in range(count)]


def wait_for(client: Any, futures: Iterable[Any], seconds: float | None = None) -> bool:
    """Wait until all the futures are done, and say whether they are."""
    with client.as_current():  # or Dask looks for a default client
        try:
            require("distributed", extra="cluster").wait(futures, timeout=seconds)
        except TimeoutError:
            return False
    return True


def run_on_cluster(agenda: Agenda[Unit, Result], client: Any, check: Callable[[], None]) -> None:
    """Work through `agenda`. Whatever ends it, no task is left waiting."""
    checked_client(client)
    shipper = Shipper(agenda.job)
    shipped = client.submit(bytes, pack(shipper), pure=False)
    running: dict[Any, Entry[Unit, Result]] = {}
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    wanted, next_head_count = 0, 0.0
    try:
        while agenda.entries:
            check()
            if time.perf_counter() > next_head_count:
                threads = max(1, sum(client.nthreads().values()))
                wanted = _TASKS_PER_THREAD * threads
                usual = max(
                    _SHORTEST_TASK_SECONDS, min(threads / _TASKS_A_SECOND, _LONGEST_TASK_SECONDS)
                )
                next_head_count = time.perf_counter() + _SECONDS_BETWEEN_HEAD_COUNTS
            while taken := agenda.take(wanted):
                entry, before = taken
                seconds = _OPENING_SECONDS if len(agenda.entries) < wanted else usual
                task = shipper.dumps((entry.unit, before))
                future = client.submit(_run_task, shipped, task, seconds, pure=False)
                running[future] = entry
                future.add_done_callback(done.put)
            try:
                future = done.get(timeout=_SECONDS_BETWEEN_CHECKS)
            except queue.Empty:
                continue
            entry = running.pop(future)
            try:
                outcome = future.result()
            except Exception as error:
                agenda.fail(entry, error)
            else:
                result, rest, report = shipper.loads(outcome)
                agenda.job.hear(report)
                agenda.finish(entry, result, rest)
    finally:
        if client.status == "running":
            client.cancel([shipped, *running])


# A worker keeps its job between tasks, with the job's machine code and pace.
_unpack_once = lru_cache(maxsize=4)(unpack)


def _run_task(shipped: bytes, task: bytes, seconds: float) -> bytes:
    shipper: Shipper[Job[Any, Any]] = _unpack_once(shipped)
    job, (unit, before) = shipper.problem, shipper.loads(task)
    return shipper.dumps((*job.run_task(unit, before, seconds), job.report()))
