"""The compiled walk's memo: a number for each state, or for each state at each depth."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.table import Words, hash_words, home_slot, next_slot
from clew.backtrack.growth import grow_in_place

#: The value of an entry that has just been made.
NEW = -2
_FULLEST = 0.7
_ROWS_INDEXED_AT_ONCE = 1 << 17


class Memo:
    """Rows of (state, depth, value), and a hash table of their numbers, counted from 1."""

    def __init__(self, rows: Words) -> None:
        self.size, self.rows = len(rows), rows
        self._new_slots()

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.slots.nbytes

    def grow(self, check_more: Callable[[int], None]) -> None:
        grow_in_place(self.rows, check_more)
        if len(self.rows) > _FULLEST * len(self.slots):
            check_more(2 * self.slots.nbytes)
            self._new_slots()

    def _new_slots(self) -> None:
        self.slots = np.zeros(3 * len(self.rows) + 1, np.int64)
        self._indexed, self._to_index = 0, self.size

    def is_ready(self) -> bool:
        """Rebuild some of the table, few enough rows for Ctrl-C, and say whether it is whole."""
        if self._indexed < self._to_index:
            last = min(self._to_index, self._indexed + _ROWS_INDEXED_AT_ONCE)
            _index(self.rows.reshape(-1), self.rows.shape[1], self.slots, self._indexed, last)
            self._indexed = last
        return self._indexed == self._to_index


@inline
def recall(memo: Any, size: int, records: Words, at: int, width: int, depth: int) -> Any:
    """Find or add the entry of the state at `records[at]`: the place of its value, and the size."""
    rows, slots = memo
    stride = width + 2
    new = size * stride
    for offset in range(width):
        rows[unsigned(new + offset)] = records[unsigned(at + offset)]
    rows[unsigned(new + width)], rows[unsigned(new + width + 1)] = depth, NEW
    slot = _find(rows, stride, slots, new)
    if slots[unsigned(slot)] == 0:
        size += 1
        slots[unsigned(slot)] = size
    return slots[unsigned(slot)] * stride - 1, size


@inline
def _find(rows: Words, stride: int, slots: Words, key: int) -> int:
    """The slot of the row whose key equals that at `rows[key]`, or else an empty one."""
    slot = home_slot(hash_words(rows, key, stride - 1), len(slots))
    while slots[unsigned(slot)] != 0:
        other = (slots[unsigned(slot)] - 1) * stride
        offset = 0
        while (
            offset < stride - 1 and rows[unsigned(other + offset)] == rows[unsigned(key + offset)]
        ):
            offset += 1
        if offset == stride - 1:
            break
        slot = next_slot(slot, len(slots))
    return slot


@kernel
def _index(rows: Words, stride: int, slots: Words, first: int, last: int) -> None:
    for row in range(first, last):
        slots[unsigned(_find(rows, stride, slots, row * stride))] = row + 1
