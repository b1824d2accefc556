"""A compiled exploration's states: listed, saved, and traded among the shards of a cluster."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from clew._compile import FULL, Program, call_step
from clew._core.bits import multiply_high, prefetch, unsigned
from clew._core.hash_table import Words, hash_words, mix
from clew._core.jit import inline, kernel
from clew._core.problem import State
from clew._core.state_table import AHEAD, Table, bucket_of, entry_for, locate, surely_known
from clew._run.limits import Budget
from clew.search.bfs import CompiledBFS
from clew.search.cluster.explorer import Block, StateAccess
from clew.search.engine.base import RUNNING, KeyOverflow
from clew.search.engine.expansion import CURSOR, END, MISFIT, ThreadScratch
from clew.search.engine.kernel_program import KernelProgram, kernel_program_of
from clew.search.engine.slices import LEAST_NODES
from clew.search.engine.state_packing import LANES, Layout, bounds_of, joint_bounds, pack, unpack
from clew.search.engine.store import Space, Store
from clew.search.task import Task

_NARROW_TYPES = (np.int8, np.int16, np.int32, np.int64)
_MESSAGE_WORDS = 1 << 23  # what one round may send, to all shards together
_KEYS_AT_ONCE = 256
_SHARD_FACTOR = np.uint64(0xD6E8FEB86659FD93)


class CompiledStateAccess(CompiledBFS, StateAccess):
    """Given `bounds`, it packs states as every other holder with those bounds does."""

    def __init__(
        self,
        task: Task,
        program: Program,
        blocks: Sequence[Block],
        ends: list[int],
        expanded: int,
        budget: Budget,
        threads: int = 1,
        bounds: Words | None = None,
    ) -> None:
        if bounds is None:
            bounds = joint_bounds([bounds_of(block) for block in blocks])
        space = Space(bounds, budget, threads)
        store = Store(space)
        store.grow(sum(map(len, blocks)) + LEAST_NODES)
        for block in blocks:
            store.add(block)
        super().__init__(
            task, program, kernel_program_of(program, ["moves"]), space, store, ends, expanded
        )

    def block(self, first: int, last: int) -> Block:
        low, high = np.split(self.store.bounds(first, last), 2)
        narrow = next(
            kind
            for kind in _NARROW_TYPES
            if np.iinfo(kind).min <= low.min() and high.max() <= np.iinfo(kind).max
        )
        rows = np.empty((last - first, self.machine.width), narrow)
        for part in self.store.chunks(first, last):
            rows[part.start - first : part.stop - first] = self.store.rows(part)
        return rows

    def lister(self) -> Any:
        return partial(_listed, self.program, self.store.layout, self.store.nodes)

    def bounds(self) -> Words:
        return self.store.bounds(0, self.store.size)

    def deal(self, first: int, last: int, shards: int, bounds: Words) -> list[Block]:
        layout, rows = Layout(bounds), self.block(first, last)
        homes = np.empty(len(rows), np.int64)
        for part in self.store.chunks(0, len(rows)):
            keys = np.empty((len(homes[part]), layout.words), np.int64)
            layout.pack(rows[part], keys)
            _find_shards(keys, shards, homes[part])
        ends = np.cumsum(np.bincount(homes, minlength=shards))
        return list(np.split(rows[np.argsort(homes, kind="stable")], ends[:-1]))

    def emit(self, first: int, last: int, layer: slice, shards: int) -> tuple[int, list[Any]]:
        words = self.store.layout.words
        while True:
            out = np.empty(
                (shards, max(_MESSAGE_WORDS // shards, self._ring.room * words)), np.int64
            )
            filled, desk = np.zeros(shards, np.int64), self._new_desk()
            status, node = _emit(self.store.table, self.machine, desk, first, last, out, filled)
            if status != FULL:
                break
            self._enlarge_blocks()
        if status == MISFIT:
            self.tally[[CURSOR, END]] = node, node + 1
            raise KeyOverflow(bounds_of(self._next_rows()))
        if status < 0:
            self._give_up(status, node)
        return node, [keys[:length] for keys, length in zip(out, filled, strict=True)]

    def absorb(self, message: Words) -> None:
        store, done = self.store, 0
        keys = np.require(message, requirements=["A", "W"]).reshape(-1, store.layout.words)
        unsettled = np.empty(_KEYS_AT_ONCE, np.int64)
        while done < len(keys):
            self._make_room(_KEYS_AT_ONCE)
            done, store.size = _absorb(store.table, store.size, keys, done, unsettled)
        self.visited = store.size


def _listed(program: Program, layout: Layout, nodes: Words, numbers: slice) -> list[State]:
    return program.decode(layout.unpack(nodes[numbers]))


@inline
def _shard_of(code: int, shards: int) -> int:
    """A key's shard must not depend on the upper bits of its hash, which choose its bucket."""
    shard: int = multiply_high(unsigned(code) * _SHARD_FACTOR, shards)
    return shard


@kernel
def _find_shards(keys: Words, shards: int, homes: Words) -> None:
    for key in range(len(keys)):
        homes[key] = _shard_of(hash_words(keys[key], 0, keys.shape[1]), shards)


@kernel
def _emit(
    table: Table,
    machine: KernelProgram,
    desk: ThreadScratch,
    first: int,
    last: int,
    out: Words,
    filled: Words,
) -> tuple[int, int]:
    """Append each move's key to its shard's row of `out`. Return a status and the next node."""
    words, shards, room, fullest = table.words, len(out), len(desk.codes) - LANES, 0
    for node in range(first, last):
        unpack(desk.groups, table.nodes, node * table.stride, desk.state, 0)
        made = call_step(machine.moves, machine.data, desk.state, 0, desk.rows, 0, room)
        if made < 0:
            return made, node
        if fullest + made * words > out.shape[1]:
            return RUNNING, node
        for row in range(made):
            if machine.width == 1:
                desk.keys[0] = desk.rows[unsigned(row)]
            elif pack(desk.groups, desk.rows, row * machine.record, desk.keys, 0):
                return MISFIT, node
            shard = unsigned(_shard_of(hash_words(desk.keys, 0, words), shards))
            at = filled[shard]
            for word in range(words):
                out[shard, unsigned(at + word)] = desk.keys[unsigned(word)]
            filled[shard] = at + words
            fullest = max(fullest, at + words)
    return RUNNING, last


@kernel
def _absorb(table: Table, size: int, keys: Words, done: int, unsettled: Words) -> tuple[int, int]:
    """Add keys from `keys[done]` on while there is room. Return where it stopped, and the size."""
    words, slots = table.words, table.slots
    while done < len(keys) and (size + _KEYS_AT_ONCE) * words <= len(table.nodes):
        last, kept = min(done + _KEYS_AT_ONCE, len(keys)), 0
        for key in range(done, last):
            prefetch(slots, bucket_of(slots, _code(table, keys, min(key + AHEAD, len(keys) - 1))))
            unsettled[unsigned(kept)] = key
            kept += not (table.direct and surely_known(slots, _code(table, keys, key)))
        for key in unsettled[:kept]:
            code = _code(table, keys, key)
            slot = locate(table, keys[key], 0, code)
            if slot < 0:
                for word in range(words):
                    table.nodes[unsigned(size * words + word)] = keys[key, word]
                slots[unsigned(~slot)] = entry_for(table.direct, code, size)
                size += 1
        done = last
    return done, size


@inline
def _code(table: Table, keys: Words, key: int) -> int:
    return mix(keys[unsigned(key), 0]) if table.direct else hash_words(keys[key], 0, table.words)
