"""A shard's states in a compiled exploration. They travel packed."""

from typing import Any

import numpy as np

from clew._compile import FULL, call_step
from clew._core.bits import multiply_high, unsigned
from clew._core.hash_table import Words, hash_words
from clew._core.jit import inline, kernel
from clew._core.state_table import (
    Probes,
    Table,
    copy_words,
    entry_for,
    hash_key,
    locate_from,
    probe_all,
    start_probes,
)
from clew.search.bfs import CompiledBFS
from clew.search.cluster.states import LayoutOverflow, ShardStates
from clew.search.engine.base import RUNNING, Block
from clew.search.engine.expansion import CURSOR, END, WIDEN, ThreadScratch
from clew.search.engine.kernel_program import KernelProgram, start_timer, tick
from clew.search.engine.state_packing import LANES, Layout, bounds_of, pack, unpack

_MESSAGE_WORDS = 1 << 23  # what one round may send, to all shards together
_STATES_AT_ONCE = 256
_SHARD_FACTOR = np.uint64(0xD6E8FEB86659FD93)


class CompiledStates(CompiledBFS, ShardStates):
    """All shards must have stores with the same bounds, so that they pack states alike."""

    def bounds(self) -> Words:
        return self.store.bounds(0, self.store.size)

    def partition(self, first: int, last: int, shards: int, bounds: Words) -> list[Block]:
        layout, rows = Layout(bounds, self.store.layout.key_width), self.block(first, last)
        homes = np.empty(len(rows), np.int64)
        for part in self.store.chunks(0, len(rows)):
            packed = np.empty((len(homes[part]), layout.words), np.int64)
            layout.pack(rows[part], packed)
            _find_shards(packed, layout.key_words, shards, homes[part])
        ends = np.cumsum(np.bincount(homes, minlength=shards))
        return list(np.split(rows[np.argsort(homes, kind="stable")], ends[:-1]))

    def emit(self, first: int, last: int, layer: slice, shards: int) -> tuple[int, list[Any]]:
        table, code = self.store.table, self.context.code
        while True:
            length = max(_MESSAGE_WORDS // shards, self._ring.room * table.stride)
            out, filled = np.empty((shards, length), np.int64), np.zeros(shards, np.int64)
            status, node = _emit(table, code, self._new_scratch(), first, last, out, filled)
            if status != FULL:
                break
            self._enlarge_blocks()
        if status == WIDEN:
            self.counters[[CURSOR, END]] = node, node + 1
            raise LayoutOverflow(bounds_of(self._next_rows()))
        if status < 0:
            self._give_up(status, node)
        return node, [packed[:length] for packed, length in zip(out, filled, strict=True)]

    def absorb(self, message: Words) -> None:
        store, done = self.store, 0
        packed = np.require(message, requirements=["A", "W"]).reshape(-1, store.layout.words)
        probes = Probes(*np.empty((len(Probes._fields), _STATES_AT_ONCE), np.int64))
        while done < len(packed):
            self._make_room(_STATES_AT_ONCE)
            done, store.size = _absorb(store.table, store.size, packed.ravel(), done, probes)
        self.visited = store.size


@inline
def _shard_of(hashed: int, shards: int) -> int:
    """A key's shard must not depend on the upper bits of its hash, which choose its bucket."""
    shard: int = multiply_high(unsigned(hashed) * _SHARD_FACTOR, shards)
    return shard


@kernel
def _find_shards(packed: Words, key_words: int, shards: int, homes: Words) -> None:
    for state in range(len(packed)):
        homes[state] = _shard_of(hash_words(packed[state], 0, key_words), shards)


@kernel
def _emit(
    table: Table,
    code: KernelProgram,
    scratch: ThreadScratch,
    first: int,
    last: int,
    out: Words,
    filled: Words,
) -> tuple[int, int]:
    """Append each child to its shard's row of `out`. Return a status and the next node."""
    words, shards, room, fullest = table.stride, len(out), len(scratch.parents) - LANES, 0
    start_timer(scratch.timer)
    for node in range(first, last):
        tick(scratch.timer)
        unpack(scratch.groups, table.nodes, node * words, scratch.states, 0)
        made = call_step(code.moves, code.data, scratch.states, 0, scratch.rows, 0, room)
        if made < 0:
            return made, node
        if fullest + made * words > out.shape[1]:
            return RUNNING, node
        for row in range(made):
            if code.width == 1:
                scratch.packed[0] = scratch.rows[unsigned(row)]
            elif pack(scratch.groups, scratch.rows, row * code.record, scratch.packed, 0):
                return WIDEN, node
            shard = unsigned(_shard_of(hash_key(table, scratch.packed, 0), shards))
            at = filled[shard]
            for word in range(words):
                out[shard, unsigned(at + word)] = scratch.packed[unsigned(word)]
            filled[shard] = at + words
            fullest = max(fullest, at + words)
    return RUNNING, last


@kernel
def _absorb(table: Table, size: int, packed: Words, done: int, probes: Probes) -> tuple[int, int]:
    """Add states from number `done` on while there is room. Return where it stopped, and size."""
    words = table.stride
    while done * words < len(packed) and (size + _STATES_AT_ONCE) * words <= len(table.nodes):
        keys = packed[done * words :]
        count = min(_STATES_AT_ONCE, len(keys) // words)
        start_probes(table, keys, words, 0, count, probes)
        for state in probes.listed[: probe_all(table, count, probes)]:
            if probes.found[state] < 0 or not table.direct:
                hashed = probes.hashes[state]
                slot = locate_from(table, keys, state * words, hashed, probes.buckets[state])
                if slot < 0:
                    copy_words(keys, state * words, table.nodes, size * words, words)
                    table.slots[unsigned(~slot)] = entry_for(table.direct, hashed, size)
                    size += 1
        done += count
    return done, size
