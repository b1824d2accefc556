"""What a cluster's workers run for `explore`.

Every task is a pure function of its arguments, so Dask may run any of them again when a worker
is lost. A `Shard` is a value for that reason, though it hands its hash table on to its successor.
"""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from distributed import Reschedule, get_worker

from clew._compile import Program
from clew._core import cancellation
from clew._core.errors import Deoptimize
from clew._core.memory import Growth
from clew._run.limits import Budget
from clew._run.shipping import Shipper, unpack
from clew._run.side_effects import SideEffects
from clew.search.cluster.stable_hash import NoStableHash
from clew.search.cluster.states import InterpretedStates, LayoutOverflow, ShardStates
from clew.search.engine.base import Block, Portion, in_order
from clew.search.problem import Problem

_SHARE_OF_WORKER_MEMORY = 0.55  # Dask starts to spill to disk at 0.6
_BYTES_PER_PLAIN_STATE = 200
_RESTARTS = (Deoptimize, NoStableHash)  # the caller answers these by starting in another way
_handing_over = threading.Lock()


class Setup(NamedTuple):
    """What all shards agree on, until the states are partitioned again."""

    problem: bytes
    widenings: tuple[int, ...] | None  # how to come by the program; None for the interpreter
    shards: int
    bounds: Any
    memory_limit: float | None  # for each shard


class Report(NamedTuple):
    """All that the caller learns of a shard."""

    size: int
    waiting: int
    seconds: float
    new_ends: list[int]
    overflow: Any


@dataclass
class Shard:
    """A share of the states. Those from `first` to `end` are the layer being expanded."""

    setup: Setup
    states: ShardStates | Block  # an engine may have gone on to hold more than `size` states
    size: int
    first: int
    cursor: int
    end: int
    outbox: list[Any] = field(default_factory=list)
    seconds: float = 0.0
    new_ends: list[int] = field(default_factory=list)
    overflow: Any = None
    is_spent: bool = False
    #: Those before this are expanded, and their moves have reached every shard.
    delivered: int = 0

    def __getstate__(self) -> dict[str, Any]:
        outbox = [message_for(self, other) for other in range(len(self.outbox))]
        states = _wrap(self.setup, self._block())
        return {**vars(self), "states": states, "outbox": outbox, "is_spent": False}

    def __sizeof__(self) -> int:
        """Tells Dask that this is too heavy to move."""
        if self.setup.widenings is None:
            return _BYTES_PER_PLAIN_STATE * self.size
        return 12 * self.size + sum(message.nbytes for message in self.outbox)

    def _block(self) -> Block:
        if isinstance(self.states, ShardStates):
            return self.states.block(0, self.size)
        return unwrap(_received(self.setup).shipper, self.states)

    def cuts(self) -> Iterable[tuple[int, int]]:
        """The numbers of the states in each block of a portion."""
        # Plain states are not emitted in the order of their numbers.
        expanded = max(self.first, 0 if self.setup.widenings is None else self.delivered)
        return pairwise((0, expanded, self.end, self.size))

    def read(self) -> ShardStates:
        """An engine whose first `size` states are this shard's."""
        return self.states if isinstance(self.states, ShardStates) else self._rebuilt()

    def take(self) -> ShardStates:
        """An engine with exactly this shard's states, for the caller to change."""
        with _handing_over:
            was_spent, self.is_spent = self.is_spent, True
        return self._rebuilt() if was_spent else self.read()

    def _rebuilt(self) -> ShardStates:
        return _engine(self.setup, [self._block()], self.first, self.end)


class _Received:
    """What a worker keeps of one search, between tasks."""

    def __init__(self, parcel: bytes, widenings: tuple[int, ...] | None) -> None:
        self.shipper: Shipper[Problem] = unpack(parcel)
        self.program: Program | None = None
        if widenings is None:
            self.effects, self.growth = SideEffects(*self.shipper.problem.functions), Growth()
        else:
            self.program = self.shipper.problem.prepare()
            for status in widenings:
                self.program = self.program and self.program.widened(status)


_received_once = lru_cache(maxsize=4)(_Received)


def _received(setup: Setup) -> _Received:
    return _received_once(setup.problem, setup.widenings)


def _wrap(setup: Setup, states: Any) -> Any:
    """Make states ready to travel. Dask's own pickling could change their classes."""
    is_ready = setup.widenings is not None or isinstance(states, bytes)
    return states if is_ready else _received(setup).shipper.dumps(states)


def unwrap(shipper: Shipper[Problem], parcel: Any) -> Any:
    """States that may have been wrapped to travel."""
    return shipper.loads(parcel) if isinstance(parcel, bytes) else parcel


def _engine(setup: Setup, blocks: Sequence[Block], first: int, end: int) -> ShardStates:
    problem, program = _received(setup).shipper.problem, _received(setup).program
    if program is None:
        return InterpretedStates(problem, blocks, [end], first)
    from clew.search.cluster.compiled_states import CompiledStates
    from clew.search.engine.kernel_program import Context
    from clew.search.engine.store import StoreGroup

    budget = _budget(setup, min(setup.shards, get_worker().state.nthreads))
    context = Context(problem, program, budget, threads=1)
    stores = None if setup.bounds is None else StoreGroup(context, setup.bounds)
    return CompiledStates(context, stores, blocks, [end], first)


def _stop_if_cancelled() -> None:
    """Dask cannot interrupt a task, and a state's moves may never end."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        raise Reschedule


def _budget(setup: Setup, sharers: int) -> Budget:
    """The memory for one of `sharers` in this worker."""
    worker = get_worker()
    allowed = _SHARE_OF_WORKER_MEMORY * (worker.memory_manager.memory_limit or 0) or None
    if setup.memory_limit is not None:
        allowed = setup.memory_limit * worker.state.nthreads
    return Budget(memory_limit=allowed and allowed / sharers)


def _check_memory(setup: Setup) -> None:
    """Plain states have no known size, so watch the whole worker."""
    if setup.widenings is None:
        _budget(setup, 1).check_memory(_received(setup).growth.bytes())


def _check_side_effects(setup: Setup) -> None:
    if setup.widenings is None:
        _received(setup).effects.check_values()


def run_task(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call one of the functions below, unless a task that it depends on has asked for a restart.

    Such a request travels as a result, since Dask logs every exception as an error.
    """
    try:
        return function(*unless_restarting(arguments))
    except _RESTARTS as request:
        return request.with_traceback(None)


def unless_restarting(results: Sequence[Any]) -> Sequence[Any]:
    """Return some tasks' results, or raise the first request to restart among them."""
    for result in results:
        if isinstance(result, _RESTARTS):
            raise result
    return results


def settle(setup: Setup, *parcels: Any) -> Shard:
    """Make a shard from some portions, whose waiting states are about to be expanded."""
    portions = [unwrap(_received(setup).shipper, parcel) for parcel in parcels]
    blocks, first = in_order(portions)
    end = first + sum(len(portion.waiting) for portion in portions)
    engine = _engine(setup, blocks, first, end)
    return Shard(setup, engine, engine.visited, first, first, end)


@cancellation.checking(_stop_if_cancelled)
def run_alone(shard: Shard, effort: int, layers: int) -> Shard:
    """Take the only shard through whole layers: `layers` at most, or about `effort` states."""
    engine = shard.take()
    began = time.perf_counter()
    engine.ends = [shard.first, shard.end]
    engine.pause_at, engine.max_depth = shard.first + effort, layers + 1
    while not engine.advance(effort):
        cancellation.check()
        _check_memory(shard.setup)
    engine.close()
    first, end = engine.ends[-2:]
    seconds, new_ends = time.perf_counter() - began, engine.ends[2:]
    _check_side_effects(shard.setup)
    return Shard(shard.setup, engine, end, first, engine.expanded, end, [], seconds, new_ends)


@cancellation.checking(_stop_if_cancelled)
def run_round(shard: Shard, own: int, effort: int, new_layer: bool, *messages: Any) -> Shard:
    """Take in what the last round sent, and then expand about `effort` more states."""
    engine = shard.take()
    for message in (*shard.outbox[own : own + 1], *messages):
        engine.absorb(unwrap(_received(shard.setup).shipper, message))
    _check_memory(shard.setup)
    shard = replace(shard, states=engine, size=engine.visited, outbox=[], is_spent=False)
    if new_layer:
        shard.first, shard.cursor, shard.end = shard.end, shard.end, shard.size
    shard.delivered = shard.cursor
    began, last = time.perf_counter(), min(shard.cursor + effort, shard.end)
    try:
        layer = slice(shard.first, shard.end)
        shard.cursor, shard.outbox = engine.emit(shard.cursor, last, layer, shard.setup.shards)
    except LayoutOverflow as overflow:
        shard.overflow = overflow.bounds
    shard.seconds = time.perf_counter() - began
    _check_side_effects(shard.setup)
    return shard


def report(shard: Shard) -> Report:
    return Report(
        shard.size, shard.end - shard.cursor, shard.seconds, shard.new_ends, shard.overflow
    )


def message_for(shard: Shard, other: int) -> Any:
    return _wrap(shard.setup, shard.outbox[other]) if shard.outbox else None


def bounds(shard: Shard) -> Any:
    return shard.read().bounds()


def portion(shard: Shard) -> Any:
    return _wrap(shard.setup, Portion(*starmap(shard.read().block, shard.cuts())))


def partition(shard: Shard, setup: Setup) -> list[Any]:
    """Share the shard's states among the shards of a new setup."""
    engine = shard.read()
    parts = (engine.partition(*numbers, setup.shards, setup.bounds) for numbers in shard.cuts())
    return [_wrap(setup, each) for each in map(Portion, *parts)]
