"""`explore` on a Dask cluster. The caller only counts: states go from worker to worker.

While the search is small, one worker has all of it and does many layers in a task. Then the states
are dealt by hash to a shard for each worker thread. In each *round*, every shard takes in the moves
sent to it, expands some of its frontier, and sends each move to the shard where it belongs.
"""

import operator
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from itertools import cycle, islice
from typing import Any

from distributed import wait

from clew._run.shipping import pack
from clew.search.cluster import shard as _shard
from clew.search.cluster.explorer import Explorer, Portion
from clew.search.cluster.shard import Report, Setup
from clew.search.engine.base import EXHAUSTED, PAUSED, RUNNING
from clew.search.task import Task

#: A step of the caller's work. It yields after each short wait, so that limits are checked.
Waiting = Generator[None, None, Any]

_SECONDS_BETWEEN_CHECKS = 0.05
_ROUND_SECONDS = 0.12  # of expanding; a running task cannot be cancelled
_FIRST_EFFORT, _MOST_EFFORT = 1 << 10, 1 << 22
# One worker keeps the search until a layer, or the whole, is this large.
_WIDE_LAYER, _LARGE_TOTAL = 1 << 10, 1 << 24


class ClusterExplorer(Explorer):
    """Goes on from `portions`, which hold the layers that `ends` marks off."""

    def __init__(
        self,
        client: Any,
        task: Task,
        widenings: tuple[int, ...] | None,
        portions: Sequence[Portion],
        ends: list[int],
        max_depth: int,
        memory_limit: float | None,
    ) -> None:
        self.ends, self.visited, self._max_depth = list(ends), ends[-1], max_depth
        self._client, self._memory_limit = client, memory_limit
        self._setup = Setup(pack(task), widenings, 1, None, memory_limit)
        self._effort = _FIRST_EFFORT
        self._homes: list[str] = []
        self._shards: list[Any] = []
        self._pending: list[Any] = []
        self._work = self._explore(portions)

    def advance(self, effort: int) -> int:
        try:
            next(self._work)
        except StopIteration as end:
            return int(end.value)
        return RUNNING

    def portions(self) -> list[Portion]:
        wait(self._pending)  # a running task may be packing the states anew
        return list(self._client.gather(self._on_each(_shard.portion)))

    def close(self) -> None:
        """Cancel what is outstanding, and free the workers' memory."""
        self._work.close()
        # Dask drops the tasks that nobody wants. Its `cancel` fails on long chains of them.
        for future in self._pending + self._shards:
            future.release()
        self._pending = self._shards = []

    def _explore(self, portions: Sequence[Portion]) -> Waiting:
        workers = yield from self._workers()
        self._homes = list(islice(cycle(workers), len(portions)))
        with warnings.catch_warnings():
            # Dask advises scattering saved states, but it could not restore them after a loss.
            warnings.filterwarnings("ignore", "Sending large graph")
            self._shards = [
                self._submit(own, _shard.settle, self._setup, portion)
                for own, portion in enumerate(portions)
            ]
        dealt_to = None
        while len(self.ends) <= self._max_depth:
            frontier = self.ends[-1] - [0, *self.ends][-2]
            is_small = frontier < _WIDE_LAYER and self.visited < _LARGE_TOTAL
            if is_small and dealt_to is None and len(self._shards) == 1:
                goes_on = yield from self._alone()
            else:
                workers = yield from self._workers()
                if workers != dealt_to:
                    yield from self._deal(dealt_to := workers)
                goes_on = yield from self._rounds()
            if not goes_on:
                return EXHAUSTED
        return PAUSED

    def _alone(self) -> Waiting:
        """Let the only shard do some layers. Return whether any state still waits."""
        layers = self._max_depth + 1 - len(self.ends)
        shards = self._on_each(_shard.run_alone, self._effort, layers)
        [report] = yield from self._reports(shards)
        self._shards = shards
        self.ends += report.new_ends
        return report.waiting > 0

    def _rounds(self) -> Waiting:
        """Let the shards do layers until the workers change. Return whether any state waits."""
        count, new_layer, is_last = len(self._shards), False, False
        inboxes: list[list[Any]] = [[] for _ in range(count)]
        while True:
            effort = 0 if is_last else self._effort
            shards = [
                self._submit(own, _shard.run_round, shard, own, effort, new_layer, *inboxes[own])
                for own, shard in enumerate(self._shards)
            ]
            inboxes = [
                [
                    self._submit(sender, _shard.message_for, shards[sender], own)
                    for sender in range(count)
                    if sender != own
                ]
                for own in range(count)
            ]
            reports = yield from self._reports(shards, *inboxes)
            self._shards = shards
            if new_layer:
                if self.visited == self.ends[-1]:
                    return False
                self.ends.append(self.visited)
            if misfits := [report.misfit for report in reports if report.misfit is not None]:
                yield from self._deal(self._homes, misfits)
                return True
            if is_last:
                return True
            new_layer = not any(report.waiting for report in reports)
            if new_layer:
                workers = yield from self._workers()
                is_last = len(self.ends) == self._max_depth or workers != self._homes

    def _deal(self, homes: list[str], misfits: Sequence[Any] = ()) -> Waiting:
        """Share the states among new shards, packed so that the misfits fit."""
        bounds = None
        if self._setup.widenings is not None:
            from clew.search.engine.state_packing import joint_bounds

            held = yield from self._results(self._on_each(_shard.bounds))
            # Earlier misfits may not have been reached again yet, and must still fit then.
            earlier = [] if self._setup.bounds is None else [self._setup.bounds]
            bounds = joint_bounds([*misfits, *held, *earlier])
        limit = self._memory_limit and self._memory_limit / len(homes)
        setup = self._setup._replace(shards=len(homes), bounds=bounds, memory_limit=limit)
        dealt = self._on_each(_shard.deal, setup)
        hands = [
            [self._submit(giver, operator.getitem, cards, own) for giver, cards in enumerate(dealt)]
            for own in range(len(homes))
        ]
        self._setup, self._homes = setup, homes
        self._shards = [
            self._submit(own, _shard.settle, setup, *hand) for own, hand in enumerate(hands)
        ]

    def _reports(self, shards: list[Any], *others: list[Any]) -> Waiting:
        asked = [self._submit(own, _shard.report, shard) for own, shard in enumerate(shards)]
        self._pending = [future for futures in (shards, *others) for future in futures]
        reports: list[Report] = yield from self._results(asked)
        self.visited = sum(report.size for report in reports)
        self.expanded = self.ends[-1] - sum(report.waiting for report in reports)
        seconds = max(report.seconds for report in reports)
        if seconds > _ROUND_SECONDS:
            self._effort = 1 + int(self._effort * _ROUND_SECONDS / seconds)
        elif seconds < _ROUND_SECONDS / 2 and any(report.waiting for report in reports):
            self._effort = min(2 * self._effort, _MOST_EFFORT)
        return reports

    def _results(self, futures: list[Any]) -> Waiting:
        self._pending += futures
        while True:
            yield
            try:
                wait(futures, timeout=_SECONDS_BETWEEN_CHECKS)
            except TimeoutError:
                continue
            results = self._client.gather(futures)
            for future in futures:
                future.release()  # a timeout's traceback may hold it until a garbage collection
            self._pending = []
            return results

    def _workers(self) -> Waiting:
        """A worker's address for each thread in the cluster, as soon as there is one."""
        while not (threads := self._client.nthreads()):
            time.sleep(_SECONDS_BETWEEN_CHECKS)
            yield
        return [address for address, count in sorted(threads.items()) for _ in range(count)]

    def _on_each(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        shards = enumerate(self._shards)
        return [self._submit(own, function, shard, *arguments) for own, shard in shards]

    def _submit(self, shard: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a task where a shard lives or, if that worker is gone, wherever Dask likes."""
        home = [self._homes[shard]]
        return self._client.submit(
            function, *arguments, pure=False, workers=home, allow_other_workers=True
        )
