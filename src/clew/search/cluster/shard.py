"""What a cluster's workers run for `explore`.

Every task is a pure function of its arguments, so Dask may run any of them again when a worker
is lost. A `Shard` is a value for that reason, though it hands its hash table on to its successor.
"""

import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from distributed import get_worker

from clew._compile import Program
from clew._core.memory import Growth
from clew._run.limits import Budget
from clew._run.shipping import unpack
from clew.search.cluster.explorer import (
    Block,
    InterpretedStateAccess,
    Portion,
    StateAccess,
    in_order,
)
from clew.search.engine.base import KeyOverflow
from clew.search.engine.steps import program_for, steps_of
from clew.search.task import Task

_SHARE_OF_WORKER_MEMORY = 0.55  # Dask starts to spill to disk at 0.6
_BYTES_PER_PLAIN_STATE = 200
_handing_over = threading.Lock()


class Setup(NamedTuple):
    """What all shards agree on, until the states are dealt again."""

    task: bytes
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
    misfit: Any


@dataclass
class Shard:
    """A share of the states. Those from `first` to `end` are the layer being expanded."""

    setup: Setup
    states: StateAccess | Block  # a holder may have gone on to hold more than `size` states
    size: int
    first: int
    cursor: int
    end: int
    outbox: list[Any] = field(default_factory=list)
    seconds: float = 0.0
    new_ends: list[int] = field(default_factory=list)
    misfit: Any = None
    is_spent: bool = False
    #: Those before this are expanded, and their moves have reached every shard.
    delivered: int = 0

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "states": self._block(), "is_spent": False}

    def __sizeof__(self) -> int:
        """Tells Dask that this is too heavy to move."""
        if self.setup.widenings is None:
            return _BYTES_PER_PLAIN_STATE * self.size
        return 12 * self.size + sum(message.nbytes for message in self.outbox)

    def _block(self) -> Block:
        is_held = isinstance(self.states, StateAccess)
        return self.states.block(0, self.size) if is_held else self.states

    def cuts(self) -> Iterable[tuple[int, int]]:
        """The numbers of the states in each block of a portion."""
        # Plain states are not emitted in the order of their numbers.
        expanded = max(self.first, 0 if self.setup.widenings is None else self.delivered)
        return pairwise((0, expanded, self.end, self.size))

    def read(self) -> StateAccess:
        """A holder whose first `size` states are this shard's."""
        return self.states if isinstance(self.states, StateAccess) else self._rebuilt()

    def take(self) -> StateAccess:
        """A holder of exactly this shard's states, for the caller to change."""
        with _handing_over:
            was_spent, self.is_spent = self.is_spent, True
        return self._rebuilt() if was_spent else self.read()

    def _rebuilt(self) -> StateAccess:
        return _holder(self.setup, [self._block()], self.first, self.end)


@lru_cache(maxsize=4)
def _unpacked(parcel: bytes, widenings: tuple[int, ...] | None) -> tuple[Task, Program | None]:
    task: Task = unpack(parcel)
    if widenings is None:
        return task, None
    program = program_for(task, steps_of(task, informed=False), compile=True)
    for status in widenings:
        program = program and program.widened(status)
    return task, program


def _holder(setup: Setup, blocks: Sequence[Block], first: int, end: int) -> StateAccess:
    task, program = _unpacked(setup.task, setup.widenings)
    if program is None:
        return InterpretedStateAccess(task, blocks, [end], first)
    from clew.search.cluster.compiled_states import CompiledStateAccess

    budget = _budget(setup, min(setup.shards, get_worker().state.nthreads))
    return CompiledStateAccess(task, program, blocks, [end], first, budget, bounds=setup.bounds)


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
        _budget(setup, 1).check_memory(_growth(setup.task).bytes())


@lru_cache(maxsize=4)
def _growth(_task: bytes) -> Growth:
    return Growth()


def settle(setup: Setup, *portions: Portion) -> Shard:
    """Make a shard whose frontier is about to be expanded."""
    blocks, first = in_order(portions)
    end = first + sum(len(portion.waiting) for portion in portions)
    holder = _holder(setup, blocks, first, end)
    return Shard(setup, holder, holder.visited, first, first, end)


def run_alone(shard: Shard, effort: int, layers: int) -> Shard:
    """Take the only shard through whole layers: `layers` at most, or about `effort` states."""
    holder = shard.take()
    began = time.perf_counter()
    holder.ends = [shard.first, shard.end]
    holder.pause_at, holder.max_depth = shard.first + effort, layers + 1
    while not holder.advance(effort):
        _check_memory(shard.setup)
    first, end = holder.ends[-2:]
    seconds, new_ends = time.perf_counter() - began, holder.ends[2:]
    return Shard(shard.setup, holder, end, first, holder.expanded, end, [], seconds, new_ends)


def run_round(shard: Shard, own: int, effort: int, new_layer: bool, *messages: Any) -> Shard:
    """Take in what the last round sent, and then expand about `effort` more states."""
    holder = shard.take()
    for message in (*shard.outbox[own : own + 1], *messages):
        holder.absorb(message)
    _check_memory(shard.setup)
    shard = replace(shard, states=holder, size=holder.visited, outbox=[], is_spent=False)
    if new_layer:
        shard.first, shard.cursor, shard.end = shard.end, shard.end, shard.size
    shard.delivered = shard.cursor
    began, last = time.perf_counter(), min(shard.cursor + effort, shard.end)
    try:
        layer = slice(shard.first, shard.end)
        shard.cursor, shard.outbox = holder.emit(shard.cursor, last, layer, shard.setup.shards)
    except KeyOverflow as misfit:
        shard.misfit = misfit.bounds
    shard.seconds = time.perf_counter() - began
    return shard


def report(shard: Shard) -> Report:
    return Report(shard.size, shard.end - shard.cursor, shard.seconds, shard.new_ends, shard.misfit)


def message_for(shard: Shard, other: int) -> Any:
    return shard.outbox[other] if shard.outbox else None


def bounds(shard: Shard) -> Any:
    return shard.read().bounds()


def portion(shard: Shard) -> Portion:
    return Portion(*starmap(shard.read().block, shard.cuts()))


def deal(shard: Shard, setup: Setup) -> list[Portion]:
    """Share the shard's states among the shards of a new setup."""
    holder = shard.read()
    hands = (holder.deal(*numbers, setup.shards, setup.bounds) for numbers in shard.cuts())
    return list(map(Portion, *hands))
