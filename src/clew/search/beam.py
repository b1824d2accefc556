"""Compiled beam search, for `anytime_path`.

A layer's children are appended to the store, but not entered in its table. When all are there, the
best move down to follow the layer, and are the next one.
"""

from math import inf
from typing import Any, NamedTuple, NoReturn

import numpy as np

from clew._core.bits import prefetch, signed, unsigned
from clew._core.float_bits import as_float, as_word
from clew._core.hash_table import Words
from clew._core.jit import inline
from clew._core.polling import poll_after
from clew._core.state_table import (
    AHEAD,
    Table,
    bucket_of,
    copy_words,
    entry_for,
    hash_key,
    locate,
    node_in,
)
from clew.search.anytime import Beam, BestKnown
from clew.search.astar import COST, cost_of, dominates, estimate_child
from clew.search.bfs import child_is_goal, node_in_order, visit_untested
from clew.search.engine.base import EXHAUSTED, FOUND, NO_NODE, RUNNING, progress_of
from clew.search.engine.compiled import CompiledEngine
from clew.search.engine.expansion import (
    CULPRIT,
    CURSOR,
    END,
    EXPANDED,
    GROW,
    SIZE,
    WANTED,
    Algorithm,
    Function,
    Ring,
    ThreadScratch,
    column_of,
    expansion_kernel,
)
from clew.search.engine.kernel_program import EXACT, INEXACT, Context, KernelProgram
from clew.search.engine.store import Store, StoreGroup

# Beside PARENT and COST, a node has a mark: 0 if it is in the table, and otherwise odd. A child's
# is _GOAL, or else the bits of its estimate and then a 1.
_MARK = -3
_GOAL = -1
_USELESS = (1 << 63) - 1  # the rank of a goal, or of a child that cannot beat the bound
# What a round has come to. The last two are the bits of floats.
_NARROW_LAYERS, _KEPT, _BOUND, _LEAST_DROPPED = range(4)


class Round(NamedTuple):
    counts: Words
    ranks: Words  # room for one for each child
    width: int
    patience: int
    cost_weight: float
    # What `estimate_child` asks of a frontier.
    is_tree: bool = False
    limit: float = inf


class CompiledBeam(CompiledEngine, Beam):
    """The rounds, which use one store again and again."""

    def __init__(self, context: Context, best: BestKnown) -> None:
        problem, stores = context.problem, StoreGroup.for_rows(context)
        super().__init__(context, stores, Store(stores, -_MARK, stale=_MARK), _BEAM.columns)
        self.plan_rounds(problem, best)
        estimates = list(map(problem.estimate, problem.starts))
        starts = [
            start for start, each in zip(problem.starts, estimates, strict=True) if each < inf
        ]
        estimates = [each for each in estimates if each < inf]
        if max(estimates, default=0) >= EXACT:
            context.give_up(INEXACT)
        self._starts = context.rows(starts)
        self._marks = np.abs(np.array(estimates, np.float64)).view(np.int64) << 1 | 1
        is_goal = np.array([bool(found) for found in map(problem.goal_test(), starts)], bool)
        self._marks[is_goal] = _GOAL
        self.note_lower_bound(0 if is_goal.any() else min(estimates, default=inf))
        self._counts, self._ranks = np.zeros(4, np.int64), np.empty(len(starts), np.int64)
        self._begin_round()

    @property
    def progress(self) -> int:
        return progress_of(int(self.counters[EXPANDED]), int(self._counts[_KEPT]))

    def advance(self, effort: int) -> int:
        status = super().advance(effort)
        if status == FOUND:
            states = self.states(self.chain_to(int(self.counters[CULPRIT])))
            self.note_path(self.problem.path(states))
        elif status == EXHAUSTED:
            self.end_round(float(self._counts.view(np.float64)[_LEAST_DROPPED]))
            if not self.is_finished:
                self._begin_round()
        return EXHAUSTED if self.is_finished else RUNNING

    def _begin_round(self) -> None:
        self.store.clear()
        self.store.add(self._starts, _GOAL, 0, NO_NODE)
        self.store.column(_MARK)[:] = self._marks
        self.counters[[CURSOR, END]] = self._counts[_NARROW_LAYERS] = 0
        self._counts.view(np.float64)[[_BOUND, _LEAST_DROPPED]] = self.bound, inf

    def _kernel(self) -> tuple[Function, Any]:
        return _KERNEL, Round(
            self._counts, self._ranks, self.width, self.patience, self.cost_weight
        )

    def _take_counts(self) -> None:
        super()._take_counts()
        self.visited = int(self._counts[_KEPT])

    def _make_room(self, wanted: int) -> None:
        super()._make_room(wanted)
        children = self.store.size - int(self.counters[END]) + wanted
        if children > len(self._ranks):
            self.stores.set_aside("ranks", 8 * 2 * children)
            self._ranks = np.empty(2 * children, np.int64)

    def _give_up(self, status: int, node: int) -> NoReturn:
        self.context.give_up(status)


@inline
def _evaluate(
    beam: Round,
    table: Table,
    code: KernelProgram,
    goals: Table,
    scratch: ThreadScratch,
    row: int,
    out: Words,
    at: int,
    end: int,
) -> tuple[int, bool]:
    status, cost, estimate = estimate_child(beam, table, code, scratch, row)
    if estimate == inf:
        return status, False
    is_goal = child_is_goal(code, goals, scratch, row, out, at)
    out[unsigned(end + COST)] = as_word(cost)
    out[unsigned(end + _MARK)] = _GOAL if is_goal else as_word(estimate) << 1 | 1
    return min(is_goal, RUNNING), is_goal >= 0


@inline
def _commit(beam: Round, table: Table, counters: Words, ring: Ring, first: int, last: int) -> int:
    count = last - first
    size = counters[SIZE] + count
    if size * table.stride > len(table.nodes) or size - counters[END] > len(beam.ranks):
        counters[WANTED] = count
        return GROW
    end = counters[SIZE] * table.stride
    for word in range(count * table.stride):
        table.nodes[unsigned(end + word)] = ring.candidates[unsigned(first * table.stride + word)]
    counters[SIZE] = size
    return RUNNING


@inline
def _estimate(table: Table, child: int) -> float:
    mark = table.nodes[column_of(table, child, _MARK)]
    estimate: float = as_float(signed(unsigned(mark) >> unsigned(1)))
    return estimate


@inline
def _cutoff(ranks: Words, count: int, room: int) -> tuple[int, int]:
    """The greatest of the `room` least of some ranks, and how many of its equals are among them.

    It bisects the range of the values, which takes few passes, since ranks repeat.
    """
    low, high, below_low, steps = 0, _USELESS - 1, 0, 0
    while low < high:
        middle = low + (high - low) // 2
        within, under, over = 0, low, _USELESS
        for child in range(count):
            rank = ranks[unsigned(child)]
            within += rank <= middle
            under = max(under, rank if rank <= middle else 0)
            over = min(over, rank if rank > middle else _USELESS)
        if within >= room:
            high = under
        else:
            low, below_low = over, within
        steps = poll_after(steps + count)
    return low, room - below_low


@inline
def _select(beam: Round, table: Table, counters: Words) -> int:
    """Report a better goal among the children, or else make the best of them the next layer."""
    counts, ranks = beam.counts, beam.ranks
    first, count = counters[END], counters[SIZE] - counters[END]
    bound, goal, useful = as_float(counts[_BOUND]), NO_NODE, 0
    for child in range(first, first + count):
        cost, estimate = cost_of(table, child), _estimate(table, child)
        if table.nodes[column_of(table, child, _MARK)] == _GOAL and cost < bound:
            bound, goal = cost, child
        is_useful = cost + estimate < bound  # a goal's estimate is NaN
        rank = as_word(estimate + beam.cost_weight * cost)
        ranks[unsigned(child - first)] = rank if is_useful else _USELESS
        useful += is_useful
    if goal != NO_NODE:
        counts[_BOUND], counters[CULPRIT] = as_word(bound), goal
        return FOUND

    cutoff, equals = _USELESS - 1, count
    counts[_NARROW_LAYERS] += counts[_NARROW_LAYERS] > 0 or useful > beam.width
    if counts[_NARROW_LAYERS] > beam.patience:
        cutoff = -1
    elif useful > beam.width:
        cutoff, equals = _cutoff(ranks, count, beam.width)
    size, least_dropped, steps = first, as_float(counts[_LEAST_DROPPED]), 0
    for child in range(first, first + count):
        soon = min(child + AHEAD, first + count - 1)
        if ranks[unsigned(soon - first)] <= cutoff:
            hashed = hash_key(table, table.nodes, soon * table.stride)
            prefetch(table.slots, bucket_of(table.slots, hashed))
        rank = ranks[unsigned(child - first)]
        equals -= rank == cutoff
        if rank < cutoff or (rank == cutoff and equals >= 0):
            size = _keep(table, child, first, size)
        elif rank != _USELESS:
            least_dropped = min(least_dropped, cost_of(table, child) + _estimate(table, child))
        steps = poll_after(steps + 1)
    counts[_LEAST_DROPPED], counts[_KEPT] = as_word(least_dropped), counts[_KEPT] + size - first
    counters[SIZE] = counters[END] = size
    return RUNNING if size > first else EXHAUSTED


@inline
def _keep(table: Table, child: int, first: int, size: int) -> int:
    """Put a child in the layer of the nodes from `first` to `size`, and return its new end."""
    nodes, at, node = table.nodes, child * table.stride, size
    hashed = hash_key(table, nodes, at)
    slot = locate(table, nodes, at, hashed)
    if slot >= 0:
        rival = node_in(table.slots, slot)
        if rival < first:
            nodes[column_of(table, rival, _MARK)] = 1
        elif cost_of(table, child) < cost_of(table, rival):
            node = rival
        else:
            return size
    copy_words(nodes, at, nodes, node * table.stride, table.stride)
    nodes[column_of(table, node, _MARK)] = 0
    table.slots[unsigned(max(slot, ~slot))] = entry_for(False, hashed, node)
    return max(size, node + 1)


_BEAM = Algorithm(
    node_in_order, visit_untested, dominates, _evaluate, _commit, _select, columns=-_MARK
)
_KERNEL = expansion_kernel(_BEAM)
