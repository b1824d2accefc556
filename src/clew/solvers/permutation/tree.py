"""Breadth-first search that lists its states, for spaces of any size that are sparsely visited."""

import numpy as np

from clew._core.bits import prefetch, unsigned
from clew._core.jit import inline, kernel
from clew._core.table import Words, hash_words, home_slot, mix, next_slot
from clew._run.budget import Budget
from clew.solvers.permutation.packed import Packing, successors

ABSENT = -1
_WORDS_A_BATCH = 1 << 15
_FIRST_ROOM = 1 << 12
_AHEAD = 16
# A slot holds some bits of a state's hash, above its number plus one. Zero is free.
_NUMBER_BITS = 40
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1


class Tree:
    """The states near `root`, numbered as found. Layer d ends at number `ends[d]`.

    Within a layer, that is the order of the first shortest move sequences that reach them.
    """

    def __init__(self, root: Words, moves: Words, packing: Packing, budget: Budget) -> None:
        self._transfers, self._moves, self._budget = packing.transfers(moves), len(moves), budget
        self._states, self._packing = packing.pack(root), packing
        self._count = 1
        self._slots = np.empty(0, np.int64)
        self._make_room(_FIRST_ROOM // packing.words + 1, 0)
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
        step = 1 + _WORDS_A_BATCH // (self._moves * self._states.shape[1])
        for first in range(0, len(last), step):
            self._budget.check_time()
            self._budget.show(lambda: f"depth {len(self.ends)}, {self._count:,} states")
            found = self.neighbours(self.states(last[first : first + step]))
            if self._count + len(found) > len(self._states):
                self._make_room(self._count + len(found), other_bytes)
            self._count = self._enter(found, self._count)
        if self._count == last.stop:
            return False
        self.ends.append(self._count)
        return True

    def find(self, states: Words) -> Words:
        """The number of each state, or ABSENT."""
        numbers = np.empty(len(states), np.int64)
        _find(states, _hashes(states), self._states, self._slots, numbers)
        return numbers

    def _enter(self, states: Words, count: int) -> int:
        return _enter(states, _hashes(states), self._states, self._slots, count)

    def _slots_for(self, room: int) -> int:
        return room + room // 2 + 1

    def _make_room(self, least: int, other_bytes: int) -> None:
        words = self._states.shape[1]
        room = max(least, len(self._states) * (2 if self.bytes >> 24 else 4))
        slots = self._slots_for(room)
        self._budget.check_memory(other_bytes + 8 * (room * words + slots))
        self._slots = np.zeros(slots, np.int64)
        old, self._states = self._states[: self._count], np.empty((room, words), np.int64)
        for first in range(0, self._count, _WORDS_A_BATCH):
            self._enter(old[first : first + _WORDS_A_BATCH], first)
            if first:
                self._budget.check_time()


class CountingTree(Tree):
    """A tree that is never asked to `find`. Short states may then be ticked off in a bitmap."""

    def _slots_for(self, room: int) -> int:
        hashed, direct = super()._slots_for(room), 1 << max(0, self._packing.bits - 6)
        self._direct = direct <= 2 * hashed
        return direct if self._direct else hashed

    def _enter(self, states: Words, count: int) -> int:
        if self._direct:
            return _tick_off(states.ravel(), self._states.ravel(), self._slots, count)
        return super()._enter(states, count)


def _hashes(states: Words) -> Words:
    codes = np.empty(len(states), np.int64)
    _hash_all(states.ravel(), states.shape[1], codes)
    return codes


@kernel
def _hash_all(keys: Words, words: int, codes: Words) -> None:
    for key in range(len(codes)):
        codes[key] = mix(keys[key]) if words == 1 else hash_words(keys, key * words, words)


@inline
def _locate(keys: Words, codes: Words, key: int, states: Words, slots: Words) -> int:
    """The slot that has the state `keys[key]`, or the free one where it belongs.

    It starts to load what later keys need: a slot, and for a nearer key the state in its slot.
    """
    last, words = len(codes) - 1, keys.shape[1]
    prefetch(slots, home_slot(codes[unsigned(min(key + 2 * _AHEAD, last))], len(slots)))
    likely = slots[unsigned(home_slot(codes[unsigned(min(key + _AHEAD, last))], len(slots)))]
    prefetch(states, ((likely & _NUMBER_MASK) - 1) * words)

    slot, tag = home_slot(codes[key], len(slots)), codes[key] << _NUMBER_BITS
    while slots[unsigned(slot)]:
        if slots[unsigned(slot)] & ~_NUMBER_MASK == tag:
            state, word = unsigned((slots[unsigned(slot)] & _NUMBER_MASK) - 1), 0
            while word < words and states[state, unsigned(word)] == keys[key, unsigned(word)]:
                word += 1
            if word == words:
                break
        slot = next_slot(slot, len(slots))
    return slot


@kernel
def _enter(keys: Words, codes: Words, states: Words, slots: Words, count: int) -> int:
    """Append the keys that are new to the `count` states. Return the new count."""
    for key in range(len(keys)):
        slot = unsigned(_locate(keys, codes, key, states, slots))
        if not slots[slot]:
            for word in range(keys.shape[1]):
                states[unsigned(count), word] = keys[key, word]
            count += 1
            slots[slot] = codes[key] << _NUMBER_BITS | count
    return count


@kernel
def _find(keys: Words, codes: Words, states: Words, slots: Words, numbers: Words) -> None:
    for key in range(len(keys)):
        numbers[key] = (slots[_locate(keys, codes, key, states, slots)] & _NUMBER_MASK) - 1


@kernel
def _tick_off(keys: Words, states: Words, bitmap: Words, count: int) -> int:
    """Like `_enter`, for states of one word that index a bitmap."""
    for key in keys:
        word, bit = unsigned(key >> 6), 1 << (key & 63)
        states[unsigned(count)] = key
        count += bitmap[word] & bit == 0
        bitmap[word] |= bit
    return count
