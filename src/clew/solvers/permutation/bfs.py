"""Breadth-first search that lists its states, for spaces of any size that are sparsely visited."""

import numpy as np

from clew._core.bits import prefetch, unsigned
from clew._core.hash_table import Words, hash_words
from clew._core.jit import inline, kernel
from clew._core.state_table import (
    AHEAD,
    Table,
    aligned_slots,
    bucket_of,
    entry_for,
    locate,
    node_in,
    table_length,
)
from clew._run.limits import Budget
from clew.solvers.permutation.encoding import Encoding, successors

ABSENT = -1
_WORDS_PER_BATCH = 1 << 15
_FIRST_ROOM = 1 << 12


class BFSTree:
    """The states near `root`, numbered as found. Layer d ends at number `ends[d]`.

    Within a layer, that is the order of the first shortest move sequences that reach them.
    """

    def __init__(self, root: Words, moves: Words, encoding: Encoding, budget: Budget) -> None:
        self._transfers, self._moves, self._budget = encoding.transfers(moves), len(moves), budget
        self._states, self._encoding = encoding.pack(root), encoding
        self._count = 1
        self._slots = np.empty(0, np.int64)
        self._make_room(_FIRST_ROOM // encoding.words + 1, 0)
        self.ends = [1]

    @property
    def bytes(self) -> int:
        return self._states.nbytes + self._slots.nbytes

    def numbers(self, depth: int) -> range:
        """The numbers of a layer's states."""
        depth %= len(self.ends)
        return range(self.ends[depth - 1] if depth else 0, self.ends[depth])

    def states(self, numbers: range) -> Words:
        return self._states[numbers.start : numbers.stop]

    def neighbours(self, states: Words) -> Words:
        return successors(states, self._transfers, self._moves)

    def grow(self, other_bytes: int = 0) -> bool:
        """Add a layer, or return false if there are no more states."""
        last = self.numbers(-1)
        step = 1 + _WORDS_PER_BATCH // (self._moves * self._states.shape[1])
        for first in range(0, len(last), step):
            self._budget.check_time()
            self._budget.show(lambda: f"depth {len(self.ends)}, {self._count:,} states")
            found = self.neighbours(self.states(last[first : first + step]))
            if self._count + len(found) > len(self._states):
                self._make_room(self._count + len(found), other_bytes)
            self._count = self._insert(found, self._count)
        if self._count == last.stop:
            return False
        self.ends.append(self._count)
        return True

    def find(self, states: Words) -> Words:
        """The number of each state, or ABSENT."""
        numbers = np.empty(len(states), np.int64)
        _find(states.ravel(), self._table(), numbers)
        return numbers

    def _insert(self, states: Words, count: int) -> int:
        return _insert(states.ravel(), self._table(), count)

    def _table(self) -> Table:
        words = self._states.shape[1]
        return Table(self._states.ravel(), self._slots, words, words, False)

    def _slots_for(self, room: int) -> int:
        return table_length(room)

    def _make_room(self, least: int, other_bytes: int) -> None:
        words = self._states.shape[1]
        room = max(least, len(self._states) * (2 if self.bytes >> 24 else 4))
        slots = self._slots_for(room)
        self._budget.check_memory(other_bytes + 8 * (room * words + slots))
        self._slots = aligned_slots(slots)
        old, self._states = self._states[: self._count], np.empty((room, words), np.int64)
        for first in range(0, self._count, _WORDS_PER_BATCH):
            self._insert(old[first : first + _WORDS_PER_BATCH], first)
            if first:
                self._budget.check_time()


class CountingBFSTree(BFSTree):
    """A tree that is never asked to `find`. Short states may then be ticked off in a bitmap."""

    def _slots_for(self, room: int) -> int:
        hashed, direct = super()._slots_for(room), 1 << max(0, self._encoding.bits - 6)
        self._direct = direct <= 2 * hashed
        return direct if self._direct else hashed

    def _insert(self, states: Words, count: int) -> int:
        if self._direct:
            return _insert_in_bitmap(states.ravel(), self._states.ravel(), self._slots, count)
        return super()._insert(states, count)


@inline
def _slot_of(table: Table, keys: Words, key: int, code: int) -> int:
    """Locate a key, and start to load the bucket of a later one."""
    soon = min(key + AHEAD * table.words, len(keys) - table.words)
    prefetch(table.slots, bucket_of(table.slots, hash_words(keys, soon, table.words)))
    return locate(table, keys, key, code)


@kernel
def _insert(keys: Words, table: Table, count: int) -> int:
    """Append the keys that are new to the `count` states. Return the new count."""
    for key in range(0, len(keys), table.words):
        code = hash_words(keys, key, table.words)
        slot = _slot_of(table, keys, key, code)
        if slot < 0:
            for word in range(table.words):
                table.nodes[unsigned(count * table.words + word)] = keys[unsigned(key + word)]
            table.slots[unsigned(~slot)] = entry_for(False, code, count)
            count += 1
    return count


@kernel
def _find(keys: Words, table: Table, numbers: Words) -> None:
    for number in range(len(numbers)):
        key = number * table.words
        slot = _slot_of(table, keys, key, hash_words(keys, key, table.words))
        numbers[number] = ABSENT if slot < 0 else node_in(table.slots, slot)


@kernel
def _insert_in_bitmap(keys: Words, states: Words, bitmap: Words, count: int) -> int:
    """Like `_insert`, for states of one word that index a bitmap."""
    for key in keys:
        word, bit = unsigned(key >> 6), 1 << (key & 63)
        states[unsigned(count)] = key
        count += bitmap[word] & bit == 0
        bitmap[word] |= bit
    return count
