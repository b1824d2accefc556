"""Breadth-first search that lists its states, for spaces of any size that are sparsely visited."""

import numpy as np

from clew._core.bits import prefetch, unsigned
from clew._core.jit import inline, kernel
from clew._core.table import Words, hash_words, home_slot, next_slot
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
        self._states = packing.pack(root)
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
        _find(states.ravel(), states.shape[1], self._states.ravel(), self._slots, numbers)
        return numbers

    def _enter(self, states: Words, count: int) -> int:
        return _enter(states.ravel(), states.shape[1], self._states.ravel(), self._slots, count)

    def _make_room(self, least: int, other_bytes: int) -> None:
        words = self._states.shape[1]
        room = max(least, len(self._states) * (2 if self.bytes >> 24 else 4))
        self._budget.check_memory(other_bytes + room * (8 * words + 12))
        self._slots = np.zeros(room + room // 2 + 1, np.int64)
        old, self._states = self._states[: self._count], np.empty((room, words), np.int64)
        for first in range(0, self._count, _WORDS_A_BATCH):
            self._enter(old[first : first + _WORDS_A_BATCH], first)
            if first:
                self._budget.check_time()


@inline
def _locate(keys: Words, key: int, words: int, states: Words, slots: Words) -> tuple[int, int]:
    """The slot that has the state at `keys[key]`, or the free one where it belongs; and its tag.

    It starts to load what later keys need: a slot, and for a nearer key the state in its slot.
    """
    far = min(key + 2 * _AHEAD * words, len(keys) - words)
    near = min(key + _AHEAD * words, len(keys) - words)
    prefetch(slots, home_slot(hash_words(keys, far, words), len(slots)))
    likely = slots[unsigned(home_slot(hash_words(keys, near, words), len(slots)))]
    prefetch(states, ((likely & _NUMBER_MASK) - 1) * words)

    code = hash_words(keys, key, words)
    slot, tag = home_slot(code, len(slots)), code << _NUMBER_BITS
    while slots[unsigned(slot)]:
        if slots[unsigned(slot)] & ~_NUMBER_MASK == tag:
            state, word = ((slots[unsigned(slot)] & _NUMBER_MASK) - 1) * words, 0
            while word < words and states[unsigned(state + word)] == keys[unsigned(key + word)]:
                word += 1
            if word == words:
                break
        slot = next_slot(slot, len(slots))
    return slot, tag


@kernel
def _enter(keys: Words, words: int, states: Words, slots: Words, count: int) -> int:
    """Append the keys that are new to the `count` states. Return the new count."""
    for key in range(0, len(keys), words):
        slot, tag = _locate(keys, key, words, states, slots)
        if not slots[unsigned(slot)]:
            for word in range(words):
                states[unsigned(count * words + word)] = keys[unsigned(key + word)]
            count += 1
            slots[unsigned(slot)] = tag | count
    return count


@kernel
def _find(keys: Words, words: int, states: Words, slots: Words, numbers: Words) -> None:
    for key in range(len(numbers)):
        slot, _ = _locate(keys, key * words, words, states, slots)
        numbers[key] = (slots[unsigned(slot)] & _NUMBER_MASK) - 1
