"""`explore` on a Dask cluster. The caller only counts: states go from worker to worker.

While the search is small, one worker has all of it and does many layers in a task. Then the states
are partitioned by hash, into a shard for each worker thread. In each *round*, every shard takes in
the moves sent to it, expands some of its frontier, and sends each move to the shard that owns it.
"""

import operator
import warnings
from collections.abc import Callable, Generator, Sequence
from itertools import cycle, islice
from typing import Any
from uuid import uuid4
from weakref import WeakSet

from clew._compile import Program
from clew._core.errors import InputError
from clew._run.cluster import wait_for, worker_addresses
from clew._run.job import SLICE_SECONDS, paced
from clew._run.shipping import Shipper, pack
from clew.search.cluster import shard as _shard
from clew.search.cluster.shard import Report, Setup
from clew.search.cluster.stable_hash import ComparesByIdentity, NoStableHash, stable_hash
from clew.search.engine.base import EXHAUSTED, PAUSED, RUNNING, Explorer, Portion
from clew.search.problem import Problem

#: A step of the caller's work. It yields after each short wait, so that limits are checked.
Waiting = Generator[None, None, Any]

_SECONDS_BETWEEN_CHECKS = 0.05
_ROUND_SECONDS = 0.12  # of expanding
_FIRST_EFFORT = 1 << 10
# One worker keeps the search until a layer, or the whole, is this large.
_WIDE_LAYER, _LARGE_TOTAL = 1 << 10, 1 << 24


class ClusterExplorer(Explorer):
    """Goes on from `portions`, which hold the layers that `ends` marks off."""

    def __init__(
        self,
        client: Any,
        problem: Problem,
        program: Program | None,
        widenings: tuple[int, ...],
        portions: Sequence[Portion],
        ends: list[int],
        max_depth: int,
        memory_limit: float | None,
        check: Callable[[], None],
    ) -> None:
        self.ends, self.visited, self._max_depth = list(ends), ends[-1], max_depth
        self._client, self._memory_limit = client, memory_limit
        self.program, self._can_partition = program, bool(program) or _can_partition(problem)
        self._shipper, self._check = Shipper(problem), check
        recipe = widenings if program else None
        self._setup = Setup(pack(self._shipper), recipe, 1, None, memory_limit)
        self._effort = _FIRST_EFFORT
        self._homes: list[str] = []
        self._shards: list[Any] = []
        self._pending: list[Any] = []
        self._submitted: WeakSet[Any] = WeakSet()
        self._work = self._explore(portions)

    def advance(self, effort: int) -> int:
        try:
            next(self._work)
        except StopIteration as end:
            return int(end.value)
        return RUNNING

    def portions(self) -> list[Portion]:
        wait_for(self._client, self._pending)  # a running task may be packing the states anew
        parcels = _shard.unless_restarting(self._client.gather(self._on_each(_shard.portion)))
        return [_shard.unwrap(self._shipper, parcel) for parcel in parcels]

    def close(self) -> None:
        """Cancel what is outstanding, and free the workers' memory."""
        self._work.close()
        # Dask drops the tasks that nobody wants. Its `cancel` fails on long chains of them.
        # An exception's traceback may still hold some that are neither pending nor shards.
        for future in list(self._submitted):
            future.release()
        self._pending = self._shards = []

    def _explore(self, portions: Sequence[Portion]) -> Waiting:
        setup, ends = self._setup, list(self.ends)
        try:
            return (yield from self._layers(portions))
        except NoStableHash:  # one worker must have all the states, to compare them
            self._setup, self.ends, self._can_partition = setup, ends, False
            self.visited, self.expanded = ends[-1], 0
        return (yield from self._layers(portions))

    def _layers(self, portions: Sequence[Portion]) -> Waiting:
        workers = worker_addresses(self._client, self._check)
        parcels = [each if self.program else self._shipper.dumps(each) for each in portions]
        groups = [[parcel] for parcel in parcels] if self._can_partition else [parcels]
        self._homes = list(islice(cycle(workers), len(groups)))
        with warnings.catch_warnings():
            # Dask advises scattering saved states, but it could not restore them after a loss.
            warnings.filterwarnings("ignore", "Sending large graph")
            self._shards = [
                self._submit(own, _shard.settle, self._setup, *group)
                for own, group in enumerate(groups)
            ]
        spread_over = None
        while len(self.ends) <= self._max_depth:
            frontier = self.ends[-1] - [0, *self.ends][-2]
            is_small = frontier < _WIDE_LAYER and self.visited < _LARGE_TOTAL
            if not self._can_partition or (is_small and spread_over is None and len(groups) == 1):
                goes_on = yield from self._alone()
            else:
                workers = worker_addresses(self._client, self._check)
                if workers != spread_over:
                    yield from self._partition(spread_over := workers)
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
            if overflows := [report.overflow for report in reports if report.overflow is not None]:
                yield from self._partition(self._homes, overflows)
                return True
            if is_last:
                return True
            new_layer = not any(report.waiting for report in reports)
            if new_layer:
                workers = worker_addresses(self._client, self._check)
                is_last = len(self.ends) == self._max_depth or workers != self._homes

    def _partition(self, homes: list[str], overflows: Sequence[Any] = ()) -> Waiting:
        """Share the states among new shards, packed so that the states which overflowed fit."""
        bounds = None
        if self._setup.widenings is not None:
            from clew.search.engine.state_packing import joint_bounds

            held = yield from self._results(self._on_each(_shard.bounds))
            # Earlier such states may not have been reached again yet, and must still fit then.
            earlier = [] if self._setup.bounds is None else [self._setup.bounds]
            bounds = joint_bounds([*overflows, *held, *earlier])
        limit = self._memory_limit and self._memory_limit / len(homes)
        setup = self._setup._replace(shards=len(homes), bounds=bounds, memory_limit=limit)
        splits = self._on_each(_shard.partition, setup)
        inboxes = [
            [
                self._submit(giver, operator.getitem, parts, own)
                for giver, parts in enumerate(splits)
            ]
            for own in range(len(homes))
        ]
        self._setup, self._homes = setup, homes
        self._shards = [
            self._submit(own, _shard.settle, setup, *inbox) for own, inbox in enumerate(inboxes)
        ]

    def _reports(self, shards: list[Any], *others: list[Any]) -> Waiting:
        asked = [self._submit(own, _shard.report, shard) for own, shard in enumerate(shards)]
        self._pending = [future for futures in (shards, *others) for future in futures]
        reports: list[Report] = yield from self._results(asked)
        self.visited = sum(report.size for report in reports)
        self.expanded = self.ends[-1] - sum(report.waiting for report in reports)
        slices = max(report.seconds for report in reports) / _ROUND_SECONDS
        was_spent = any(report.waiting for report in reports)
        self._effort = paced(self._effort, slices * SLICE_SECONDS, was_spent)
        return reports

    def _results(self, futures: list[Any]) -> Waiting:
        self._pending += futures
        yield
        while not wait_for(self._client, futures, _SECONDS_BETWEEN_CHECKS):
            yield
        results = self._client.gather(futures)
        for future in futures:
            future.release()  # a timeout's traceback may hold it until a garbage collection
        self._pending = []
        return _shard.unless_restarting(results)

    def _on_each(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        shards = enumerate(self._shards)
        return [self._submit(own, function, shard, *arguments) for own, shard in shards]

    def _submit(self, shard: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a task where a shard lives or, if that worker is gone, wherever Dask likes."""
        home, key = [self._homes[shard]], f"{function.__name__}-{uuid4()}"
        future = self._client.submit(
            _shard.run_task, function, *arguments, key=key, workers=home, allow_other_workers=True
        )
        self._submitted.add(future)
        return future


def _can_partition(problem: Problem) -> bool:
    """Whether the starts have a stable hash. If they could not even be sent, refuse."""
    try:
        for key in problem.keys(problem.starts):
            stable_hash(key)
    except ComparesByIdentity as kind:
        raise InputError(
            f"the start holds a {kind}, which equals no copy of itself and so cannot be sent to "
            "workers; use an Enum, a tuple or a frozen dataclass"
        ) from None
    except NoStableHash:
        return False
    return True
