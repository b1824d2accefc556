"""Runs a sweep kernel a slice at a time, and gives it the room that it asks for."""

from abc import abstractmethod
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from clew._compile import DEOPT, FULL, Program, call_step
from clew._core.hash_table import Words
from clew._core.jit import kernel
from clew._core.problem import State, Test
from clew._run.threads import in_parallel
from clew.search.engine.base import RUNNING, PathEngine, Unsuited
from clew.search.engine.expansion import (
    CULPRIT,
    CURSOR,
    END,
    EXPANDED,
    GROW,
    MISFIT,
    PARENT,
    POST,
    REFILLS,
    RESTED,
    SIGNALS,
    SIZE,
    STOP,
    TALLY,
    WANTED,
    Ring,
    Step,
    ThreadScratch,
)
from clew.search.engine.kernel_program import KernelProgram, give_up
from clew.search.engine.state_packing import LANES
from clew.search.engine.store import Space, Store
from clew.search.engine.thread_tuner import ThreadTuner
from clew.search.task import Task

_BLOCK, _BLOCKS, _FIRST_ROOM = 128, 16, 512
_CACHED_WORDS = 1 << 14  # rows beyond this leave the cache, so blocks shrink instead
_MOST_WORDS = 1 << 26  # of one state's moves; they may be endless, and Python takes them lazily
LEAST_NODES = 1 << 12


class SliceRunner(PathEngine):
    """A compiled search over a store of states."""

    first_effort = 1 << 8
    _survivor_columns = 1

    def __init__(
        self, task: Task, program: Program, machine: KernelProgram, space: Space, store: Store
    ) -> None:
        self.task, self.program, self.machine = task, program, machine
        self.space, self.store = space, store
        self.goals = Store(space)
        self.goals.add(program.encode(task.goals))
        self.tally = np.zeros(TALLY + LANES, np.int64)
        self._staffing = ThreadTuner(space.threads)
        self._desks: list[ThreadScratch] = []
        self._ring = self._new_ring(_BLOCK, _FIRST_ROOM)

    @abstractmethod
    def _sweep(self) -> tuple[Step, Any]:
        """The kernel, and its plan."""

    @abstractmethod
    def _waiting(self, first: int, last: int) -> slice | Words:
        """The nodes that wait at these items."""

    def _goal_on_sight(self) -> Test | None:
        """The goal test, if the search applies it to a state as soon as that is yielded."""
        return None

    def _give_up(self, status: int, node: int) -> NoReturn:
        give_up(status, self.task, self.program, self.store.rows([node]), self._goal_on_sight())

    def _make_room(self, wanted: int) -> None:
        if self.store.size + wanted > len(self.store.nodes):
            self.store.grow(max(self.store.size + wanted, LEAST_NODES))

    def advance(self, effort: int) -> int:
        status = self._slice(effort)
        if status == GROW:
            self._make_room(int(self.tally[WANTED]))
        elif status == FULL:
            self._enlarge_blocks()
        elif status == MISFIT:
            self.space.widen(self._next_rows())
        elif status < 0:
            self._give_up(status, int(self.tally[CULPRIT]))
        elif status == RUNNING and self._ring.block < _BLOCK:
            # The states with many moves may be past.
            self._ring = self._ring._replace(block=2 * self._ring.block)
        elif status != RESTED:
            return status
        return RUNNING

    def states(self, nodes: slice | Words | list[int]) -> list[State]:
        """The states of some nodes."""
        return self.program.decode(self.store.rows(nodes))

    def states_to(self, node: int) -> list[State]:
        """The states from a start to a node."""
        parents, nodes = self.store.column(PARENT).data, []
        while node >= 0:
            nodes.append(node)
            node = parents[node]
        return self.states(nodes[::-1])

    def _slice(self, effort: int) -> int:
        if self._ring_layout is not self.space.layout:  # either side of a meeting may widen it
            self._ring = self._new_ring(self._ring.block, self._ring.room)
        while len(self._desks) < self._staffing.threads:
            self._desks.append(self._new_desk())
        (sweep, plan), ring, tally = self._sweep(), self._ring, self.tally
        shared = tally, plan, self.store.table, self.machine, self.goals.table
        ring.signals.fill(0)
        tally[SIZE], tally[REFILLS], before = self.store.size, 0, int(tally[EXPANDED])
        began = perf_counter()
        status: int = in_parallel(
            lambda part: sweep(0 if part else effort, *shared, self._desks[part], ring),
            self._staffing.threads,
            stop=lambda: ring.signals.put(STOP, 1),
        )[0]
        self.store.size = self.visited = int(tally[SIZE])
        self.expanded = int(tally[EXPANDED])
        self._staffing.note(self.expanded - before, int(tally[REFILLS]), perf_counter() - began)
        return status

    def _enlarge_blocks(self) -> None:
        block, room = self._ring.block, self._ring.room
        words = room * self.machine.record
        if words >= _CACHED_WORDS and block > 1:
            self._ring = self._ring._replace(block=block // 2)
        elif words < _MOST_WORDS:
            self._ring = self._new_ring(block, room * (2 if block == 1 else 4))
        else:
            raise Unsuited(DEOPT)

    def _new_ring(self, block: int, room: int) -> Ring:
        self._desks, self._ring_layout = [], self.space.layout
        stride = self.space.layout.words + self._survivor_columns
        words = room * stride
        blocks = _BLOCKS if words < 16 * _CACHED_WORDS else 2
        if blocks < _BLOCKS:
            self.space.reserve(8 * blocks * (words + room * (self.machine.record + 4)))
        signals = np.zeros(SIGNALS + blocks * POST, np.int64)
        return Ring(signals, np.empty(blocks * words, np.int64), stride, blocks, block, room)

    def _new_desk(self) -> ThreadScratch:
        record, room, layout = self.machine.record, self._ring.room, self.store.layout
        sizes = record, record, room * record, room * layout.words, room, room, room
        return ThreadScratch(layout.groups, *(np.empty(size + LANES, np.int64) for size in sizes))

    def _next_rows(self) -> Words:
        """The rows that the next block generates, up to a state that goes wrong."""
        first = int(self.tally[CURSOR])
        nodes = self._waiting(first, min(first + self._ring.block, int(self.tally[END])))
        rows = np.empty((self._ring.room, self.machine.record), np.int64)
        count = _generate(self.machine, self.store.rows(nodes), rows)
        return rows[:count, : self.machine.width]


@kernel
def _generate(machine: KernelProgram, states: Words, rows: Words) -> int:
    """Fill `rows` with the moves of `states`, up to one that goes wrong, and count them."""
    count = 0
    for state in range(len(states)):
        at, to, room = state * machine.width, count * machine.record, len(rows) - count
        made = call_step(machine.moves, machine.data, states, at, rows, to, room)
        if made < 0:
            break
        count += made
    return count
