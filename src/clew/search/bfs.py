"""Compiled breadth-first search. The nodes, in the order found, are its queue."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clew._compile import call_step
from clew._core import cancellation
from clew._core.atomics import publish
from clew._core.bits import unsigned
from clew._core.errors import Deoptimize
from clew._core.hash_table import Words
from clew._core.jit import inline
from clew._core.problem import State, Test
from clew._core.state_table import Table, copy_words, entry_for, hash_key, locate, locate_from
from clew.search.engine.base import (
    EXHAUSTED,
    FOUND,
    NO_NODE,
    PAUSED,
    RUNNING,
    BFSEngine,
    Block,
)
from clew.search.engine.compiled import LEAST_NODES, CompiledEngine
from clew.search.engine.expansion import (
    CURSOR,
    END,
    ENDED_EARLY,
    EXPANDED,
    GROW,
    PARENT,
    SIZE,
    WANTED,
    Algorithm,
    Function,
    Ring,
    ThreadScratch,
    expansion_kernel,
    prefetch_buckets,
)
from clew.search.engine.kernel_program import Context, KernelProgram, tick
from clew.search.engine.state_packing import Layout
from clew.search.engine.store import Store, StoreGroup
from clew.search.interpreted import InterpretedBFS
from clew.search.results import Path

_LAYERS_PER_SLICE = 1 << 12
_BYTES_PER_STATE, _BYTES_PER_FIELD = 120, 24  # in the interpreter
_WIDEST_DECODED = 32  # wider states may be quicker to find again, and Python shares their parts
_NARROW_TYPES = (np.int8, np.int16, np.int32, np.int64)


class Layers(NamedTuple):
    ends: Words  # how many layers this slice has found, and then the end of each
    most: int  # pause after so many
    pause_at: int


class CompiledBFS(CompiledEngine, BFSEngine):
    """BFS from the starts, whose nodes keep their parents.

    Or else an exploration, whose nodes are bare states. It goes on from some `blocks` of them, in
    layers that `ends` marks off, some already `expanded`.
    """

    _is_lazy = True

    def __init__(
        self,
        context: Context,
        stores: StoreGroup | None = None,
        blocks: Sequence[Block] | None = None,
        ends: list[int] | None = None,
        expanded: int = 0,
    ) -> None:
        stores = stores or StoreGroup.for_rows(context, blocks)
        store = Store(stores, columns=int(blocks is None))
        if blocks is None:
            store.add(context.rows(context.problem.starts), NO_NODE)
        else:
            store.grow(sum(map(len, blocks)) + LEAST_NODES)
            for block in blocks:
                store.add(block)
        super().__init__(context, stores, store, _BFS.columns)
        self.ends = ends or [store.size]
        self.visited, self.expanded = store.size, expanded
        self.counters[[CURSOR, EXPANDED, END]] = expanded, expanded, self.ends[-1]
        self._new_ends = np.zeros(_LAYERS_PER_SLICE + 1, np.int64)

    def aim_at(self, other: "CompiledBFS") -> None:
        self.goals = other.store

    def advance(self, effort: int) -> int:
        status = super().advance(effort)
        if status == FOUND:
            [self.found] = self.states([self.store.size - 1])
            # The goal that a thread saw may have lost its key to an earlier child, which is none.
            predicate = self.problem.predicate
            if self.problem.key is not None and predicate is not None and not predicate(self.found):
                return RUNNING
        return status

    def path(self) -> Path:
        return self.problem.path(self.states(self.chain_to(self.store.size - 1)))

    def path_to(self, state: State) -> Path:
        node = self.store.find(self.context.rows([state]))
        assert node is not None
        return self.problem.path(self.states(self.chain_to(node)))

    def interpreted(self) -> InterpretedBFS | None:
        size, width, order = self.store.size, self.store.layout.width, []
        if self.context.program.loses_dtypes or width > _WIDEST_DECODED:
            return None
        if not self.stores.affords(size * (_BYTES_PER_STATE + _BYTES_PER_FIELD * width)):
            return None
        for part in self.store.chunks(0, size):
            cancellation.check()
            order += self.states(part)
        parents = None if self.problem.is_trivial else self.store.column(PARENT).data
        engine = InterpretedBFS(self.problem, [order], self.ends, self.expanded, parents)
        engine.max_depth = self.max_depth
        return engine

    def block(self, first: int, last: int) -> Block:
        low, high = np.split(self.store.bounds(first, last), 2)
        narrow = next(
            kind
            for kind in _NARROW_TYPES
            if np.iinfo(kind).min <= low.min() and high.max() <= np.iinfo(kind).max
        )
        rows = np.empty((last - first, self.context.code.width), narrow)
        for part in self.store.chunks(first, last):
            rows[part.start - first : part.stop - first] = self.store.rows(part)
        return rows

    def lister(self) -> Callable[[slice], list[State]]:
        return partial(_listed, self.context, self.store.layout, self.store.nodes)

    def _kernel(self) -> tuple[Function, Any]:
        layers = Layers(self._new_ends, self.max_depth + 1 - len(self.ends), self.pause_at)
        return _KERNEL, layers

    def _take_counts(self) -> None:
        super()._take_counts()
        self.ends += self._new_ends[1 : 1 + self._new_ends[0]].tolist()
        self._new_ends[0] = 0

    def _goal_test_of_children(self) -> Test:
        return self._is_goal if self.problem.predicate is None else self.problem.predicate

    def _is_goal(self, state: State) -> bool:
        try:
            return self.goals.find(self.context.rows([state])) is not None
        except Deoptimize:
            return True  # it may equal a goal all the same, so leave it to the interpreter


def _listed(context: Context, layout: Layout, nodes: Words, numbers: slice) -> list[State]:
    return context.states(layout.unpack(nodes[numbers]))


@inline
def node_in_order(frontier: Any, position: int) -> int:
    return position


@inline
def visit_untested(
    table: Table, code: KernelProgram, goals: Table, scratch: ThreadScratch, node: int, at: int
) -> int:
    return RUNNING


@inline
def _dominates(
    layers: Layers, table: Table, code: KernelProgram, scratch: ThreadScratch, node: int, row: int
) -> bool:
    return True


@inline
def child_is_goal(
    code: KernelProgram, goals: Table, scratch: ThreadScratch, row: int, out: Words, at: int
) -> int:
    """1 or 0, or a negative status. The child's packed state is at `out[at]`."""
    if code.goal:
        tick(scratch.timer)
        answer: int = call_step(
            code.goal, code.data, scratch.rows, row * code.record, scratch.answer, 0, 1
        )
        return answer
    hashed = scratch.probes.hashes[unsigned(row)]
    return int(len(goals.nodes) > 0 and locate(goals, out, at, hashed) >= 0)


@inline
def _evaluate(
    layers: Layers,
    table: Table,
    code: KernelProgram,
    goals: Table,
    scratch: ThreadScratch,
    row: int,
    out: Words,
    at: int,
    end: int,
) -> tuple[int, bool]:
    is_goal = child_is_goal(code, goals, scratch, row, out, at)
    return FOUND if is_goal > 0 else is_goal, is_goal >= 0


@inline
def _commit(
    layers: Layers, table: Table, counters: Words, ring: Ring, first: int, last: int
) -> int:
    size, out = counters[SIZE], ring.candidates
    if (size + last - first) * table.stride > len(table.nodes):
        counters[WANTED] = last - first
        return GROW
    prefetch_buckets(table, ring, first, last)
    for candidate in range(first, last):
        at = candidate * (ring.words + 1)
        hashed = hash_key(table, out, at)
        slot = locate_from(table, out, at, hashed, ring.buckets[unsigned(candidate)])
        if slot < 0:
            copy_words(out, at, table.nodes, size * table.stride, table.stride)
            publish(table.slots, ~slot, entry_for(table.direct, hashed, size))
            size += 1
    counters[SIZE] = size
    return RUNNING


@inline
def _next_layer(layers: Layers, table: Table, counters: Words) -> int:
    if counters[SIZE] == counters[END]:
        return EXHAUSTED
    layers.ends[0] = found = layers.ends[0] + 1
    layers.ends[found] = counters[END] = counters[SIZE]
    if found >= layers.most or counters[CURSOR] >= layers.pause_at:
        return PAUSED
    return ENDED_EARLY if found == _LAYERS_PER_SLICE else RUNNING


_BFS = Algorithm(
    node_in_order, visit_untested, _dominates, _evaluate, _commit, _next_layer, columns=1
)
_KERNEL = expansion_kernel(_BFS)
