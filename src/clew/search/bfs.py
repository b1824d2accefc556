"""Compiled breadth-first search. The nodes, in the order found, are its queue."""

from typing import Any, NamedTuple

import numpy as np

from clew._compile import Program, call_step
from clew._core.atomics import publish
from clew._core.bits import unsigned
from clew._core.hash_table import Words, hash_words
from clew._core.jit import inline
from clew._core.problem import State, Test
from clew._core.state_table import Table, entry_for, locate
from clew.search.engine.base import EXHAUSTED, FOUND, PAUSED, RUNNING, BFSEngine
from clew.search.engine.expansion import (
    CURSOR,
    END,
    EXPANDED,
    GROW,
    RESTED,
    SIZE,
    WANTED,
    Step,
    ThreadScratch,
    prefetch_buckets,
    sweeper,
)
from clew.search.engine.kernel_program import KernelProgram
from clew.search.engine.slices import SliceRunner
from clew.search.engine.state_packing import unpack
from clew.search.engine.store import Space, Store
from clew.search.results import Path
from clew.search.task import Task

_LAYERS_PER_SLICE = 1 << 12


class Layers(NamedTuple):
    ends: Words  # how many layers this slice has found, and then the end of each
    most: int  # pause after so many
    pause_at: int


class CompiledBFS(SliceRunner, BFSEngine):
    """BFS from the states in `store`, in layers that `ends` marks off, some already `expanded`.

    If the store has a column, it is for each node's parent.
    """

    def __init__(
        self,
        task: Task,
        program: Program,
        machine: KernelProgram,
        space: Space,
        store: Store,
        ends: list[int] | None = None,
        expanded: int = 0,
    ) -> None:
        super().__init__(task, program, machine, space, store)
        self.ends = ends or [store.size]
        self.visited, self.expanded = store.size, expanded
        self.tally[[CURSOR, EXPANDED, END]] = expanded, expanded, self.ends[-1]
        self._new_ends = np.zeros(_LAYERS_PER_SLICE + 1, np.int64)

    def aim_at(self, other: "CompiledBFS") -> None:
        self.goals = other.store

    def advance(self, effort: int) -> int:
        status = super().advance(effort)
        if status == FOUND:
            self.found = self.states([self.store.size - 1])[0]
        return status

    def path_to(self, state: State) -> Path:
        node = self.store.find(self.program.encode([state]))
        assert node is not None
        return self.task.path(self.states_to(node))

    def _slice(self, effort: int) -> int:
        self._new_ends[0] = 0
        status = super()._slice(effort)
        self.ends += self._new_ends[1 : 1 + self._new_ends[0]].tolist()
        return status

    def _sweep(self) -> tuple[Step, Any]:
        plan = Layers(self._new_ends, self.max_depth + 1 - len(self.ends), self.pause_at)
        return _SWEEPS[self.store.layout.words == 1], plan

    def _waiting(self, first: int, last: int) -> slice:
        return slice(first, last)

    def _goal_on_sight(self) -> Test:
        return self.task.predicate or self._is_goal

    def _is_goal(self, state: State) -> bool:
        try:
            return self.goals.find(self.program.encode([state])) is not None
        except OverflowError:
            return True  # it may equal a goal all the same, so leave it to the interpreter


@inline
def _visit(
    plan: Layers, table: Table, machine: KernelProgram, goals: Table, desk: ThreadScratch, item: int
) -> tuple[int, int]:
    if machine.width == 1:
        desk.state[0] = table.nodes[unsigned(item * table.stride)]
    else:
        unpack(desk.groups, table.nodes, item * table.stride, desk.state, 0)
    return RUNNING, item


@inline
def _outdoes(
    table: Table, machine: KernelProgram, desk: ThreadScratch, node: int, row: int
) -> bool:
    return True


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
    code = desk.codes[unsigned(row)]
    if locate(table, out, at, code) >= 0:
        return RUNNING, False
    if machine.goal:
        hits = call_step(
            machine.goal, machine.data, desk.rows, row * machine.record, desk.answer, 0, 1
        )
        return FOUND if hits > 0 else hits, hits >= 0
    if len(goals.nodes) and locate(goals, out, at, code) >= 0:
        return FOUND, True
    return RUNNING, True


@inline
def _commit(plan: Layers, table: Table, tally: Words, out: Words, first: int, count: int) -> int:
    size, stride, slots = tally[SIZE], table.words + 1, table.slots
    if (size + count) * table.stride > len(table.nodes):
        tally[WANTED] = count
        return GROW
    prefetch_buckets(table, out, first, count, stride)
    for survivor in range(count):
        at = first + survivor * stride
        code = hash_words(out, at, table.words)
        slot = locate(table, out, at, code)
        if slot < 0:
            for word in range(table.stride):
                table.nodes[unsigned(size * table.stride + word)] = out[unsigned(at + word)]
            publish(slots, ~slot, entry_for(table.direct, code, size))
            size += 1
    tally[SIZE] = size
    return RUNNING


@inline
def _next_layer(plan: Layers, table: Table, tally: Words) -> int:
    if tally[SIZE] == tally[END]:
        return EXHAUSTED
    plan.ends[0] = found = plan.ends[0] + 1
    plan.ends[found] = tally[END] = tally[SIZE]
    if found >= plan.most or tally[CURSOR] >= plan.pause_at:
        return PAUSED
    return RESTED if found == _LAYERS_PER_SLICE else RUNNING


_STEPS = _visit, _outdoes, _sift, _commit, _next_layer
_SWEEPS = {one_word: sweeper(_STEPS, one_word, direct=one_word) for one_word in (False, True)}
