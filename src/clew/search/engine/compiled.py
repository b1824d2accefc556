"""Runs an expansion kernel a slice at a time, and gives it the room that it asks for."""

from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from clew._compile import FULL, call_step
from clew._core.cancellation import checking
from clew._core.hash_table import Words
from clew._core.jit import kernel
from clew._core.problem import State, Test
from clew._core.state_table import Probes, aligned_slots
from clew._run.padding import spread
from clew._run.threads import in_parallel
from clew.search.engine.base import NO_NODE, RUNNING, Engine, progress_of
from clew.search.engine.expansion import (
    BLOCK_RECORD,
    COUNTERS,
    CULPRIT,
    CURSOR,
    END,
    ENDED_EARLY,
    EXPANDED,
    GROW,
    PARENT,
    REFILLS,
    SIGNALS,
    SIZE,
    STOP,
    WANTED,
    WIDEN,
    Function,
    Ring,
    ThreadScratch,
)
from clew.search.engine.kernel_program import (
    MOST_WORDS,
    Context,
    KernelProgram,
    new_timer,
    start_timer,
    tick,
    too_many_moves,
)
from clew.search.engine.state_packing import LANES
from clew.search.engine.store import Store, StoreGroup
from clew.search.engine.thread_tuner import ThreadTuner

Nodes = slice | Words | Sequence[int]

_BLOCK, _BLOCKS, _FIRST_ROOM = 128, 16, 512
_CACHED_WORDS = 1 << 14  # rows beyond this leave the cache, so blocks shrink instead
LEAST_NODES = 1 << 12


class CompiledEngine(Engine):
    """A compiled search over a store of states, whose candidates have so many `columns`."""

    _is_lazy = False  # see `Ring`
    _ring: Ring
    _scratch: list[ThreadScratch]

    def __init__(self, context: Context, stores: StoreGroup, store: Store, columns: int) -> None:
        self.context, self.problem, self.program = context, context.problem, context.program
        self.stores, self.store, self._candidate_columns = stores, store, columns
        self.goals = Store(stores)
        if self.problem.goals:
            self.goals.add(context.rows(self.problem.goals))
        self.counters = np.zeros(COUNTERS + LANES, np.int64)
        self._tuner = ThreadTuner(context.threads)
        self._new_ring(_BLOCK, _FIRST_ROOM)

    @property
    def progress(self) -> int:
        return progress_of(int(self.counters[EXPANDED]), int(self.counters[SIZE]))

    @abstractmethod
    def _kernel(self) -> tuple[Function, Any]:
        """The expansion kernel, and its frontier."""

    def _waiting(self, first: int, last: int) -> Nodes:
        """The nodes that wait at these positions of the frontier."""
        return slice(first, last)

    def _goal_test_of_children(self) -> Test | None:
        """The goal test, if the search ends as soon as a move leads to a goal."""
        return None

    def _give_up(self, status: int, node: int) -> NoReturn:
        self.context.give_up_at(status, self.store.rows([node]), self._goal_test_of_children())

    def _make_room(self, wanted: int) -> None:
        if self.store.size + wanted > len(self.store.nodes):
            self.store.grow(max(self.store.size + wanted, LEAST_NODES))

    def advance(self, effort: int) -> int:
        status = self._slice(effort)
        if status == GROW:
            self._make_room(int(self.counters[WANTED]))
        elif status == FULL:
            self._enlarge_blocks()
        elif status == WIDEN:
            self.stores.widen(self._next_rows())
        elif status < 0:
            self._give_up(status, int(self.counters[CULPRIT]))
        elif status == RUNNING and self._ring.block < _BLOCK:
            # The states with many moves may be past.
            self._ring = self._ring._replace(block=2 * self._ring.block)
        elif status != ENDED_EARLY:
            return status
        return RUNNING

    def states(self, nodes: Nodes) -> list[State]:
        """The states of some nodes."""
        return self.context.states(self.store.rows(nodes))

    def chain_to(self, node: int) -> list[int]:
        """The nodes from a start to this one."""
        parents, nodes = self.store.column(PARENT).data, []
        while node != NO_NODE:
            nodes.append(node)
            node = parents[node]
        return nodes[::-1]

    def sample(self) -> list[State]:
        return self.states(spread(self.store.size))

    def close(self) -> None:
        self._new_ring(_BLOCK, _FIRST_ROOM)  # in place of one that may have grown large

    def _slice(self, effort: int) -> int:
        if self._ring_layout is not self.stores.layout:  # a search in the other direction widens it
            self._new_ring(self._ring.block, self._ring.room)
        while len(self._scratch) < self._tuner.threads:
            self._scratch.append(self._new_scratch())
        (expand, frontier), ring, counters = self._kernel(), self._ring, self.counters
        shared = counters, frontier, self.store.table, self.context.code, self.goals.table
        ring.signals.fill(0)
        counters[SIZE], counters[REFILLS] = self.store.size, 0

        def cancel_if_stopped() -> None:
            if ring.signals[STOP]:
                raise CancelledError

        def work(thread: int) -> Any:
            if thread == 0:
                return expand(effort, *shared, self._scratch[0], ring)
            with suppress(CancelledError), checking(cancel_if_stopped):  # amid a slow block
                return expand(0, *shared, self._scratch[thread], ring)

        began, before = perf_counter(), self.expanded
        try:
            status: int = in_parallel(work, self._tuner.threads, lambda: ring.signals.put(STOP, 1))[
                0
            ]
        finally:  # the kernel polls only between commits, so a search that is stopped can be saved
            self._take_counts()
        self._tuner.note(self.expanded - before, int(counters[REFILLS]), perf_counter() - began)
        return status

    def _take_counts(self) -> None:
        self.store.size = self.visited = int(self.counters[SIZE])
        self.expanded = int(self.counters[EXPANDED])

    def _enlarge_blocks(self) -> None:
        block, room = self._ring.block, self._ring.room
        words = room * self.context.code.record
        if words >= _CACHED_WORDS and block > 1:
            self._ring = self._ring._replace(block=block // 2)
        elif words < MOST_WORDS:
            self._new_ring(block, room * (4 if 2 * words < MOST_WORDS else 2))
        else:
            raise too_many_moves()

    def _new_ring(self, block: int, room: int) -> None:
        self._scratch = []
        self._ring_layout = layout = self.stores.layout
        words = room * (layout.words + self._candidate_columns)
        blocks = _BLOCKS if words < 16 * _CACHED_WORDS else 2
        if blocks < _BLOCKS and room > _FIRST_ROOM:
            self.stores.reserve(8 * blocks * (words + room * (self.context.code.record + 7)))
        signals = np.zeros(SIGNALS + blocks * BLOCK_RECORD, np.int64)
        candidates, buckets = np.empty(blocks * words, np.int64), np.empty(blocks * room, np.int64)
        self._ring = Ring(
            signals, candidates, buckets, layout.words, blocks, block, room, self._is_lazy
        )

    def _new_scratch(self) -> ThreadScratch:
        code, room, layout = self.context.code, self._ring.room, self.store.layout

        def arrays(*sizes: int) -> list[Words]:
            return [aligned_slots(size + LANES, cleared=False) for size in sizes]

        probes = Probes(*arrays(*[room] * len(Probes._fields)))
        sizes = code.record, _BLOCK * code.width, room * code.record, room * layout.words, room
        return ThreadScratch(layout.groups, new_timer(), probes, *arrays(*sizes))

    def _next_rows(self) -> Words:
        """The rows that the next block generates, up to a state that goes wrong."""
        first, code = int(self.counters[CURSOR]), self.context.code
        nodes = self._waiting(first, min(first + self._ring.block, int(self.counters[END])))
        rows = np.empty((self._ring.room, code.record), np.int64)
        count = _generate(code, self.store.rows(nodes), rows, new_timer())
        return rows[:count, : code.width]


@kernel
def _generate(code: KernelProgram, states: Words, rows: Words, timer: Words) -> int:
    """Fill `rows` with the moves of `states`, up to one that fails, and count them."""
    count = 0
    start_timer(timer)
    for state in range(len(states)):
        tick(timer)
        at, to, room = state * code.width, count * code.record, len(rows) - count
        made = call_step(code.moves, code.data, states, at, rows, to, room)
        if made < 0:
            return len(rows) if made == FULL else count
        count += made
    return count
