"""Compiled A*, Dijkstra's algorithm and 0-1 BFS, for one path or for a shortest-path tree.

Nodes of one rank form a stack, linked through the nodes, and a heap orders only the distinct
ranks. With small whole costs there are few, and with costs of 0 and 1 just two, which is 0-1 BFS.
A cheaper way to a state makes a new node and marks the old one as stale, so a state can be
expanded again, as an inconsistent heuristic requires.
"""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from clew._compile import DEOPT, call_step
from clew._core.atomics import publish
from clew._core.bits import unsigned
from clew._core.errors import Deoptimize
from clew._core.float_bits import as_float, as_word
from clew._core.hash_table import EMPTY, Words, find_slot
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.problem import State
from clew._core.state_table import (
    Table,
    copy_words,
    entry_for,
    hash_key,
    locate,
    locate_from,
    node_in,
)
from clew.search.engine.base import (
    BATCH,
    EXHAUSTED,
    EXPANSIONS_PER_BATCH_NODE,
    FOUND,
    NO_NODE,
    RUNNING,
    TIE_BREAK_BELOW,
    AStarEngine,
)
from clew.search.engine.compiled import CompiledEngine
from clew.search.engine.expansion import (
    CULPRIT,
    CURSOR,
    END,
    EXPANDED,
    GROW,
    PARENT,
    SIZE,
    WANTED,
    Algorithm,
    Function,
    Ring,
    ThreadScratch,
    column_of,
    expansion_kernel,
    prefetch_buckets,
)
from clew.search.engine.kernel_program import (
    EXACT,
    INEXACT,
    Context,
    KernelProgram,
    estimate_of,
    new_timer,
    start_timer,
    tick,
)
from clew.search.engine.store import Store, StoreGroup
from clew.search.results import Path

# A node's columns are PARENT, the bits of its COST, and a link: twice the next node of its stack,
# plus 1 if it is stale. A tree has two more. The origin is twice the number of the node's start,
# plus 1 if Python would hold its cost as a float. The last is its newest tie or, once it is stale,
# the node that replaced it.
COST, _LINK, _ORIGIN, _TIE = -2, -3, -4, -5
# A candidate has PARENT, COST, an origin, and these.
_TOTAL, _RANK, _STEP = -3, -5, -6
# The queue's counts. The last two are the bits of floats.
_HEAP_SIZE, _RANKS_USED, _TIES_USED, _LEAST_STEP, _BATCH_TOTAL = range(5)
_LEAST_RANKS = 1 << 10


class Queue(NamedTuple):
    counts: Words
    ranks: Words  # a hash table, at most half full; a rank stays in it until it is rebuilt
    tops: Words  # for each slot of `ranks`, the top of its stack
    totals: Words  # and the bits of its nodes' cost plus estimate
    heap_ranks: Words
    heap_slots: Words
    batch: Words
    #: In a tree, a row for each further way to a node: its parent, and the node's tie before.
    ties: Words
    is_tree: bool
    has_heuristic: bool
    limit: float
    shortest_step: float


class CompiledAStar(CompiledEngine, AStarEngine):
    """The search, and the memory of its queue."""

    _queue: Queue

    def __init__(self, context: Context) -> None:
        problem, stores = context.problem, StoreGroup.for_rows(context)
        costs, rows = problem.start_costs, context.rows(problem.starts)
        if not all(type(each) in (int, float) for each in (*(costs or ()), problem.limit)):
            raise Deoptimize(reason="a starting cost or the limit is neither an int nor a float")
        store = Store(stores, -_LINK if costs is None else -_TIE, stale=_LINK)
        super().__init__(context, stores, store, _ASTAR.columns)
        if costs is None:
            store.add(rows, 2 * NO_NODE, 0, NO_NODE)
        else:
            store.add(rows, NO_NODE, 0, 2 * NO_NODE, 0, NO_NODE)
            store.column(_ORIGIN)[:] = [2 * n + (type(c) is float) for n, c in enumerate(costs)]
            store.column(COST).view(np.float64)[:] = [min(cost, EXACT) + 0.0 for cost in costs]
        self._counts = np.array([0, 0, 0, inf, 0]).view(np.int64)
        self._batch, self._ties = np.empty(BATCH, np.int64), np.empty((0, 2), np.int64)
        self._new_queue(np.empty((0, 3), np.int64), len(rows))
        answer = np.empty(context.code.record, np.int64)
        if status := _push_starts(
            self._queue, store.table, context.code, rows, answer, new_timer()
        ):
            context.give_up(status)

    def lower_bound(self) -> float:
        return float(self._counts.view(np.float64)[_BATCH_TOTAL])

    def path(self) -> Path:
        return self.path_to(int(self.counters[CULPRIT]))

    def path_to(self, node: int) -> Path:
        states = self.states(self.chain_to(node))
        if (costs := self.problem.start_costs) is None:
            if self.problem.labelled or self.context.program.has_float_costs:
                return self.problem.path(states)
            return Path(states, int(self.store.column(COST).view(np.float64)[node]))
        if self.problem.labelled:
            return self.problem.path(states, costs[self.source(node)])
        return Path(states, *self.costs([node]))

    def settled(self, below: Any) -> Any:
        is_near = self.store.column(COST).view(np.float64) < below
        return np.flatnonzero(is_near & (self.store.column(_LINK) & 1 == 0))

    def find(self, state: State) -> int | None:
        return self.store.find(self.context.program.encode(self.problem.compiled_form([state])))

    def costs(self, nodes: Sequence[int]) -> list[Any]:
        costs = self.store.column(COST).view(np.float64)[nodes]
        is_float = self.store.column(_ORIGIN)[nodes] & 1
        numbers = costs.astype(np.int64)
        if is_float.any():
            numbers = np.where(is_float, costs, numbers.astype(object))
        return list(numbers.tolist())

    def parents(self, nodes: Sequence[int]) -> list[int]:
        return list(self.store.column(PARENT)[nodes].tolist())

    def source(self, node: int) -> int:
        return int(self.store.nodes[node, _ORIGIN]) >> 1

    def predecessors(self, node: int) -> list[int]:
        nodes, ties = self.store.nodes.data, self._ties.data
        parents, tie = [], nodes[node, _TIE]
        while tie != NO_NODE:
            parents.append(ties[tie, 0])
            tie = ties[tie, 1]
        parents.append(nodes[node, PARENT])
        for place, parent in enumerate(parents):
            while parent != NO_NODE and nodes[parent, _LINK] & 1:
                parents[place] = parent = nodes[parent, _TIE]
        return parents[::-1]

    def _kernel(self) -> tuple[Function, Any]:
        return _KERNEL, self._queue

    def _waiting(self, first: int, last: int) -> Words:
        return self._batch[first:last]

    def _make_room(self, wanted: int) -> None:
        super()._make_room(wanted)
        queue, size, ties = self._queue, self._counts[_HEAP_SIZE], int(self._counts[_TIES_USED])
        if queue.is_tree and ties + wanted > len(self._ties):
            room = max(2 * (ties + wanted), len(self.store.nodes))
            self.stores.set_aside("ties", 16 * room)
            self._ties = np.empty((room, 2), np.int64)
            self._ties[:ties] = queue.ties[:ties]
            self._queue = queue._replace(ties=self._ties)
        if self._counts[_RANKS_USED] + wanted > len(queue.heap_ranks):
            columns, slots = (queue.ranks, queue.totals, queue.tops), queue.heap_slots[:size]
            self._new_queue(np.stack([each[slots] for each in columns], 1), wanted)

    def _new_queue(self, stacks: Words, wanted: int) -> None:
        """Make a queue of stacks, each given as its rank, its total and its top."""
        problem, room = self.problem, max(_LEAST_RANKS, 2 * (len(stacks) + wanted))
        self.stores.set_aside("queue", 8 * 8 * room)
        self._queue = Queue(
            counts=self._counts,
            ranks=np.full(2 * room, EMPTY, np.int64),
            tops=np.full(2 * room, NO_NODE, np.int64),
            totals=np.empty(2 * room, np.int64),
            heap_ranks=np.empty(room, np.int64),
            heap_slots=np.empty(room, np.int64),
            batch=self._batch,
            ties=self._ties,
            is_tree=problem.start_costs is not None,
            has_heuristic=problem.heuristic is not None,
            limit=float(problem.limit) if problem.limit < EXACT else inf,
            shortest_step=float(not problem.weighted),
        )
        _push_stacks(self._queue, stacks)


@inline
def _rank(total: float, estimate: float) -> int:
    """One word that orders nodes by their total and, if that is whole, then by their estimate.

    It is the bits of the total, with a gap for the estimates opened after each whole number.
    """
    gaps = int(np.ceil(min(total, TIE_BREAK_BELOW)))
    rank: int = as_word(total) + TIE_BREAK_BELOW * gaps
    return rank + int(estimate) if gaps == total and total < TIE_BREAK_BELOW else rank


@inline
def _push(queue: Queue, rank: int, total: int, node: int) -> int:
    """Make `node` the top of its rank's stack, and return the node below it."""
    slot, counts = unsigned(find_slot(queue.ranks, rank)), queue.counts
    below: int = queue.tops[slot]
    queue.tops[slot] = node
    if below == NO_NODE:
        counts[_RANKS_USED] += queue.ranks[slot] == EMPTY
        queue.ranks[slot], queue.totals[slot] = rank, total
        size = counts[_HEAP_SIZE]
        counts[_HEAP_SIZE] = heap_push(queue.heap_ranks, queue.heap_slots, size, rank, slot)
    return below


@kernel
def _push_stacks(queue: Queue, stacks: Words) -> None:
    queue.counts[_HEAP_SIZE] = queue.counts[_RANKS_USED] = 0
    for stack in range(len(stacks)):
        _push(queue, stacks[stack, 0], stacks[stack, 1], stacks[stack, 2])


@kernel
def _push_starts(
    queue: Queue, table: Table, code: KernelProgram, rows: Words, answer: Words, timer: Words
) -> int:
    start_timer(timer)
    for node in range(len(rows)):
        tick(timer)
        status, estimate = estimate_of(code, rows[node], 0, answer)
        if status != RUNNING:
            return status
        total = cost_of(table, node) + estimate
        if total < EXACT:
            below = _push(queue, _rank(total, estimate), as_word(total), node)
            table.nodes[column_of(table, node, _LINK)] = 2 * below
        elif total < inf:
            return INEXACT
    return RUNNING


@inline
def cost_of(table: Table, node: int) -> float:
    """The cost of reaching a node."""
    cost: float = as_float(table.nodes[column_of(table, node, COST)])
    return cost


@inline
def _node_at(queue: Queue, position: int) -> int:
    node: int = queue.batch[unsigned(position)]
    return node


@inline
def _visit(
    table: Table, code: KernelProgram, goals: Table, scratch: ThreadScratch, node: int, at: int
) -> int:
    if code.goal:
        is_goal = call_step(code.goal, code.data, scratch.states, at, scratch.answer, 0, 1)
        return FOUND if is_goal > 0 else is_goal
    key = node * table.stride
    hashed = hash_key(table, table.nodes, key)
    return FOUND if locate(goals, table.nodes, key, hashed) >= 0 else RUNNING


@inline
def step_and_cost(
    table: Table, code: KernelProgram, scratch: ThreadScratch, row: int
) -> tuple[float, float]:
    """What the move to a child costs, and the whole way to it."""
    step = as_float(scratch.rows[unsigned(row * code.record + code.width)])
    return step, cost_of(table, scratch.parents[unsigned(row)]) + step


@inline
def dominates(
    frontier: Any, table: Table, code: KernelProgram, scratch: ThreadScratch, node: int, row: int
) -> bool:
    """Whether a node is as cheap as a child, or in a tree, cheaper. A bad cost must be seen."""
    step, cost = step_and_cost(table, code, scratch, row)
    is_cheaper: bool = as_word(cost_of(table, node)) + frontier.is_tree <= as_word(cost)
    return (step >= 0) & is_cheaper


@inline
def estimate_child(
    frontier: Any,
    table: Table,
    code: KernelProgram,
    scratch: ThreadScratch,
    row: int,
) -> tuple[int, float, float]:
    """Return a status, and a child's cost and estimate. That is infinite if it is of no use."""
    step, cost = step_and_cost(table, code, scratch, row)
    if not step >= 0:
        return DEOPT, cost, inf
    if step == inf or cost > frontier.limit:
        return RUNNING, cost, inf
    if code.heuristic:
        tick(scratch.timer)
    status, estimate = estimate_of(code, scratch.rows, row * code.record, scratch.answer)
    if status == RUNNING and estimate < inf and cost + estimate >= EXACT:
        status = INEXACT
    return status, cost, estimate if status == RUNNING else inf


@inline
def _evaluate(
    queue: Queue,
    table: Table,
    code: KernelProgram,
    goals: Table,
    scratch: ThreadScratch,
    row: int,
    out: Words,
    at: int,
    end: int,
) -> tuple[int, bool]:
    status, cost, estimate = estimate_child(queue, table, code, scratch, row)
    if estimate == inf:
        return status, False
    numbers = row * code.record + code.width
    out[unsigned(end + COST)] = as_word(cost)
    out[unsigned(end + _RANK)] = _rank(cost + estimate, estimate)
    out[unsigned(end + _TOTAL)] = as_word(cost + estimate)
    out[unsigned(end + _STEP)] = scratch.rows[unsigned(numbers)]
    if queue.is_tree:
        origin = table.nodes[column_of(table, scratch.parents[unsigned(row)], _ORIGIN)]
        out[unsigned(end + _ORIGIN)] = origin | scratch.rows[unsigned(numbers + 1)]
    return RUNNING, True


@inline
def _add_tie(queue: Queue, table: Table, node: int, parent: int) -> int:
    """Note another parent of a node, and return the tie's number."""
    tie: int = queue.counts[_TIES_USED]
    queue.ties[tie, 0], queue.ties[tie, 1] = parent, table.nodes[column_of(table, node, _TIE)]
    table.nodes[column_of(table, node, _TIE)], queue.counts[_TIES_USED] = tie, tie + 1
    return tie


@inline
def _commit(queue: Queue, table: Table, counters: Words, ring: Ring, first: int, last: int) -> int:
    nodes, slots, size, count = table.nodes, table.slots, counters[SIZE], last - first
    out, words, stride = ring.candidates, ring.words, ring.words - _STEP
    if (
        (size + count) * table.stride > len(nodes)
        or queue.counts[_RANKS_USED] + count > len(queue.heap_ranks)
        or (queue.is_tree and queue.counts[_TIES_USED] + count > len(queue.ties))
    ):
        counters[WANTED] = count
        return GROW
    prefetch_buckets(table, ring, first, last)
    for candidate in range(first, last):
        at = candidate * stride
        end, hashed, tie = at + stride, hash_key(table, out, at), NO_NODE
        cost, parent = out[unsigned(end + COST)], out[unsigned(end + PARENT)]
        slot = locate_from(table, out, at, hashed, ring.buckets[unsigned(candidate)])
        if slot >= 0:
            rival = node_in(slots, slot)
            if queue.is_tree and nodes[column_of(table, rival, COST)] == cost:
                if nodes[column_of(table, rival, _ORIGIN)] >> 1 <= out[end + _ORIGIN] >> 1:
                    _add_tie(queue, table, rival, parent)
                    continue
                tie = _add_tie(queue, table, rival, nodes[column_of(table, rival, PARENT)])
                nodes[column_of(table, rival, _TIE)] = size
            elif nodes[column_of(table, rival, COST)] <= cost:
                continue
            nodes[column_of(table, rival, _LINK)] |= 1
        copy_words(out, at, nodes, size * table.stride, words)
        below = _push(queue, out[unsigned(end + _RANK)], out[unsigned(end + _TOTAL)], size)
        nodes[column_of(table, size, PARENT)], nodes[column_of(table, size, COST)] = parent, cost
        nodes[column_of(table, size, _LINK)] = 2 * below
        if queue.is_tree:
            nodes[column_of(table, size, _ORIGIN)] = out[unsigned(end + _ORIGIN)]
            nodes[column_of(table, size, _TIE)] = tie
        publish(slots, max(slot, ~slot), entry_for(False, hashed, size))
        size += 1
        if 0 < out[unsigned(end + _STEP)] < queue.counts[_LEAST_STEP]:
            queue.counts[_LEAST_STEP] = out[unsigned(end + _STEP)]
    counters[SIZE] = size
    return RUNNING


@inline
def _next_batch(queue: Queue, table: Table, counters: Words) -> int:
    counts, taken, size = queue.counts, 0, BATCH
    while taken < size and counts[_HEAP_SIZE]:
        slot = queue.heap_slots[0]
        if taken and queue.totals[slot] != counts[_BATCH_TOTAL]:
            break
        counts[_BATCH_TOTAL] = queue.totals[slot]
        if queue.has_heuristic:
            least_step, total = as_float(counts[_LEAST_STEP]), as_float(counts[_BATCH_TOTAL])
            share = least_step / total if least_step <= total else 0.0
            size = min(BATCH, 1 + int(counters[EXPANDED] * share / EXPANSIONS_PER_BATCH_NODE))
        node = queue.tops[slot]
        while node != NO_NODE and taken < size:
            link = table.nodes[column_of(table, node, _LINK)]
            queue.batch[unsigned(taken)] = node
            taken += 1 - (link & 1)
            node = link >> 1
        queue.tops[slot] = node
        if node == NO_NODE:
            counts[_HEAP_SIZE] = heap_pop(queue.heap_ranks, queue.heap_slots, counts[_HEAP_SIZE])
    if taken == 0 or as_float(counts[_BATCH_TOTAL]) + queue.shortest_step > queue.limit:
        return EXHAUSTED
    counters[CURSOR], counters[END] = 0, taken
    return RUNNING


_ASTAR = Algorithm(_node_at, _visit, dominates, _evaluate, _commit, _next_batch, columns=-_STEP)
_KERNEL = expansion_kernel(_ASTAR)
