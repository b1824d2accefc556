"""Compiled best-first search: 0-1 BFS, Dijkstra's algorithm and A*.

Nodes of one rank form a stack, linked through the nodes, and a heap orders only the distinct
ranks. With small whole costs there are few, and with costs of 0 and 1 just two, which is 0-1 BFS.
A cheaper way to a state makes a new node and retires the old one, so a state can be expanded
again, as an inconsistent heuristic requires.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from clew._compile import DEOPT, Program, call_step
from clew._core.atomics import publish
from clew._core.bits import prefetch, unsigned
from clew._core.hash_table import EMPTY, Words, find_slot, hash_words
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.state_table import Table, entry_for, locate, node_in
from clew.search.engine.base import EXHAUSTED, FOUND, RUNNING, Unsuited
from clew.search.engine.expansion import (
    CULPRIT,
    CURSOR,
    END,
    EXPANDED,
    GROW,
    PARENT,
    SIZE,
    WANTED,
    Step,
    ThreadScratch,
    prefetch_buckets,
    sweeper,
)
from clew.search.engine.kernel_program import EXACT, KernelProgram, as_float, as_word, estimate_of
from clew.search.engine.slices import SliceRunner
from clew.search.engine.state_packing import unpack
from clew.search.engine.store import Space, Store
from clew.search.results import Path
from clew.search.task import BATCH, CAUTION, TIES, Task

# A survivor's columns after PARENT, and their count.
COST, TOTAL, RANK, STEP, _SURVIVOR = range(PARENT + 1, PARENT + 6)
# A node's columns are PARENT, COST and this: twice the next node of its stack, plus 1 if retired.
_LINK = 2
_NONE = -1
# The queue's counts. The last two are the bits of floats.
_HEAP_SIZE, _RANKS_USED, _LEAST_STEP, _TOTAL = range(4)
_AHEAD = 4
_LEAST_RANKS = 1 << 10


class Queue(NamedTuple):
    counts: Words
    ranks: Words  # a hash table, at most half full; a rank stays in it until it is rebuilt
    tops: Words  # for each slot of `ranks`, the top of its stack
    totals: Words  # and the bits of its nodes' cost plus estimate
    heap_ranks: Words
    heap_slots: Words
    batch: Words
    cautious: bool


class CompiledAStar(SliceRunner):
    """The search, and the memory of its queue."""

    _survivor_columns = _SURVIVOR

    def __init__(self, task: Task, program: Program, machine: KernelProgram, space: Space) -> None:
        super().__init__(task, program, machine, space, Store(space, 3, retired=_LINK))
        rows = program.encode(task.starts)
        self.store.add(rows, _NONE, 0, 2 * _NONE)
        self._counts = np.array([0, 0, inf, 0]).view(np.int64)
        self._batch = np.empty(BATCH, np.int64)
        self._queue = self._new_queue(np.empty((0, 3), np.int64), len(rows))
        answer = np.empty(machine.record, np.int64)
        if status := _enter_starts(self._queue, self.store.table, machine, rows, answer):
            raise Unsuited(status)

    def path(self) -> Path:
        return self.task.path(self.states_to(int(self.tally[CULPRIT])))

    def lower_bound(self) -> float:
        return float(self._counts.view(np.float64)[_TOTAL])

    def _sweep(self) -> tuple[Step, Any]:
        return _SWEEPS[self.store.layout.words == 1], self._queue

    def _waiting(self, first: int, last: int) -> Words:
        return self._batch[first:last]

    def _make_room(self, wanted: int) -> None:
        super()._make_room(wanted)
        queue, size = self._queue, self._counts[_HEAP_SIZE]
        if self._counts[_RANKS_USED] + wanted > len(queue.heap_ranks):
            columns, slots = (queue.ranks, queue.totals, queue.tops), queue.heap_slots[:size]
            self._queue = self._new_queue(np.stack([each[slots] for each in columns], 1), wanted)

    def _new_queue(self, stacks: Words, wanted: int) -> Queue:
        """Make a queue of stacks, each given as its rank, its total and its top."""
        room = max(_LEAST_RANKS, 2 * (len(stacks) + wanted))
        self.space.reserve(8 * 8 * room)
        self.space.other_bytes = 8 * 8 * room
        ranks, tops, totals = (np.full(2 * room, fill, np.int64) for fill in (EMPTY, _NONE, 0))
        heap = np.empty(room, np.int64), np.empty(room, np.int64)
        cautious = self.task.heuristic is not None
        queue = Queue(self._counts, ranks, tops, totals, *heap, self._batch, cautious)
        _enter_stacks(queue, stacks)
        return queue


@inline
def _rank(total: float, estimate: float) -> int:
    """One word that orders nodes by their total and, if that is whole, then by their estimate.

    It is the bits of the total, with a gap for the estimates opened after each whole number.
    """
    gaps = int(np.ceil(min(total, TIES)))
    rank: int = as_word(total) + TIES * gaps
    return rank + int(estimate) if gaps == total and total < TIES else rank


@inline
def _push(queue: Queue, rank: int, total: int, node: int) -> int:
    """Make `node` the top of its rank's stack, and return the node below it."""
    slot, counts = unsigned(find_slot(queue.ranks, rank)), queue.counts
    below: int = queue.tops[slot]
    queue.tops[slot] = node
    if below == _NONE:
        counts[_RANKS_USED] += queue.ranks[slot] == EMPTY
        queue.ranks[slot], queue.totals[slot] = rank, total
        size = counts[_HEAP_SIZE]
        counts[_HEAP_SIZE] = heap_push(queue.heap_ranks, queue.heap_slots, size, rank, slot)
    return below


@kernel
def _enter_stacks(queue: Queue, stacks: Words) -> None:
    queue.counts[_HEAP_SIZE] = queue.counts[_RANKS_USED] = 0
    for stack in range(len(stacks)):
        _push(queue, stacks[stack, 0], stacks[stack, 1], stacks[stack, 2])


@inline
def _column(table: Table, node: int, column: int) -> int:
    at: int = unsigned(node * table.stride + table.words + column)
    return at


@kernel
def _enter_starts(
    queue: Queue, table: Table, machine: KernelProgram, rows: Words, answer: Words
) -> int:
    for node in range(len(rows)):
        status, estimate = estimate_of(machine, rows[node], 0, answer)
        if status != RUNNING:
            return status
        if estimate < EXACT:
            below = _push(queue, _rank(estimate, estimate), as_word(estimate), node)
            table.nodes[_column(table, node, _LINK)] = 2 * below
        elif estimate < inf:
            return DEOPT
    return RUNNING


@inline
def _visit(
    queue: Queue, table: Table, machine: KernelProgram, goals: Table, desk: ThreadScratch, item: int
) -> tuple[int, int]:
    node = queue.batch[unsigned(item)]
    key = node * table.stride
    prefetch(table.nodes, queue.batch[unsigned(min(item + _AHEAD, BATCH - 1))] * table.stride)
    unpack(desk.groups, table.nodes, key, desk.state, 0)
    if machine.goal:
        hits = call_step(machine.goal, machine.data, desk.state, 0, desk.answer, 0, 1)
        return FOUND if hits > 0 else hits, node
    code = hash_words(table.nodes, key, table.words)
    return FOUND if locate(goals, table.nodes, key, code) >= 0 else RUNNING, node


@inline
def _step_and_cost(
    table: Table, machine: KernelProgram, desk: ThreadScratch, row: int
) -> tuple[float, float]:
    step = as_float(desk.rows[unsigned(row * machine.record + machine.width)])
    return step, as_float(table.nodes[_column(table, desk.parents[unsigned(row)], COST)]) + step


@inline
def _outdoes(
    table: Table, machine: KernelProgram, desk: ThreadScratch, node: int, row: int
) -> bool:
    step, cost = _step_and_cost(table, machine, desk, row)
    outdoes: bool = (step >= 0) & (as_float(table.nodes[_column(table, node, COST)]) <= cost)
    return outdoes


@inline
def _sift(
    table: Table,
    machine: KernelProgram,
    goals: Table,
    desk: ThreadScratch,
    row: int,
    out: Words,
    at: int,
) -> tuple[int, bool]:
    step, cost = _step_and_cost(table, machine, desk, row)
    if not step >= 0:
        return DEOPT, False
    slot = locate(table, out, at, desk.codes[unsigned(row)])
    if slot >= 0 and _outdoes(table, machine, desk, node_in(table.slots, slot), row):
        return RUNNING, False
    estimate = 0.0
    if step < inf:
        status, estimate = estimate_of(machine, desk.rows, row * machine.record, desk.answer)
        if status != RUNNING:
            return status, False
    if cost + estimate >= EXACT:
        return RUNNING if max(step, estimate) == inf else DEOPT, False
    out[unsigned(at + table.words + COST)] = as_word(cost)
    out[unsigned(at + table.words + RANK)] = _rank(cost + estimate, estimate)
    out[unsigned(at + table.words + TOTAL)] = as_word(cost + estimate)
    out[unsigned(at + table.words + STEP)] = as_word(step)
    return RUNNING, True


@inline
def _commit(queue: Queue, table: Table, tally: Words, out: Words, first: int, count: int) -> int:
    nodes, slots, size, stride = table.nodes, table.slots, tally[SIZE], table.words + _SURVIVOR
    ranks_wanted = queue.counts[_RANKS_USED] + count
    if (size + count) * table.stride > len(nodes) or ranks_wanted > len(queue.heap_ranks):
        tally[WANTED] = count
        return GROW
    prefetch_buckets(table, out, first, count, stride)
    for survivor in range(count):
        at = first + survivor * stride
        fields = at + table.words
        code = hash_words(out, at, table.words)
        slot = locate(table, out, at, code)
        if slot >= 0:
            rival = node_in(slots, slot)
            if nodes[_column(table, rival, COST)] <= out[unsigned(fields + COST)]:
                continue
            nodes[_column(table, rival, _LINK)] |= 1
        for word in range(table.words + _LINK):
            nodes[unsigned(size * table.stride + word)] = out[unsigned(at + word)]
        below = _push(queue, out[unsigned(fields + RANK)], out[unsigned(fields + TOTAL)], size)
        nodes[_column(table, size, _LINK)] = 2 * below
        publish(slots, max(slot, ~slot), entry_for(False, code, size))
        size += 1
        if 0 < out[unsigned(fields + STEP)] < queue.counts[_LEAST_STEP]:
            queue.counts[_LEAST_STEP] = out[unsigned(fields + STEP)]
    tally[SIZE] = size
    return RUNNING


@inline
def _next_batch(queue: Queue, table: Table, tally: Words) -> int:
    counts, taken, size = queue.counts, 0, BATCH
    while taken < size and counts[_HEAP_SIZE]:
        slot = queue.heap_slots[0]
        if taken and queue.totals[slot] != counts[_TOTAL]:
            break
        counts[_TOTAL] = queue.totals[slot]
        if queue.cautious:
            least_step, total = as_float(counts[_LEAST_STEP]), as_float(counts[_TOTAL])
            share = least_step / total if least_step <= total else 0.0
            size = min(BATCH, 1 + int(tally[EXPANDED] * share / CAUTION))
        node = queue.tops[slot]
        while node != _NONE and taken < size:
            link = table.nodes[_column(table, node, _LINK)]
            queue.batch[unsigned(taken)] = node
            taken += 1 - (link & 1)
            node = link >> 1
        queue.tops[slot] = node
        if node == _NONE:
            counts[_HEAP_SIZE] = heap_pop(queue.heap_ranks, queue.heap_slots, counts[_HEAP_SIZE])
    if taken == 0:
        return EXHAUSTED
    tally[CURSOR], tally[END] = 0, taken
    return RUNNING


_STEPS = _visit, _outdoes, _sift, _commit, _next_batch
_SWEEPS = {one_word: sweeper(_STEPS, one_word, direct=False) for one_word in (False, True)}
