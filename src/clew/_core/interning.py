"""Numbering the distinct values of an array, by hashing."""

import numpy as np
from numpy.typing import NDArray

from clew._core import slabs
from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words, home_slot, mix, next_slot
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.views import read_only

_KEY, _NUMBER = range(2)  # a slot; its number counts from 1, so that any word can be a key


def intern(keys: Words) -> tuple[NDArray[np.int32], Words]:
    """Number keys as they first appear. Return each key's number, and each number's first place.

    >>> [part.tolist() for part in intern(np.array([70, -1, 70, 5]))]
    [[0, 1, 0, 2], [0, 1, 3]]
    """
    keys = read_only(keys)
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    done = count = 0
    while done < len(keys):
        slots = min(max(1024, 16 * count), 2 * (count + len(keys) - done))
        table = slabs.filled((slots, 2), 0, np.int64)  # touched now, where Ctrl-C is heard
        done, count = _intern(keys, done, count, table, numbers, firsts)
    return numbers, firsts[:count]


@kernel
def _intern(
    keys: Words, done: int, count: int, table: Words, numbers: NDArray[np.int32], firsts: Words
) -> tuple[int, int]:
    """Enter the known keys in an empty table, then go on until it is half full."""
    steps = 0
    for number in range(count):
        steps = poll_after(steps + 1)
        slot = home_slot(mix(keys[firsts[number]]), len(table))
        while table[slot, _NUMBER]:
            slot = next_slot(slot, len(table))
        table[slot, _KEY], table[slot, _NUMBER] = keys[firsts[number]], number + 1
    for place in range(done, len(keys)):
        steps = poll_after(steps + 1)
        if 2 * count >= len(table):
            return place, count
        key = keys[unsigned(place)]
        row = unsigned(home_slot(mix(key), len(table)))
        while table[row, _NUMBER] and table[row, _KEY] != key:
            row = unsigned(next_slot(signed(row), len(table)))
        if not table[row, _NUMBER]:
            firsts[unsigned(count)] = place
            count += 1
            table[row, _KEY], table[row, _NUMBER] = key, count
        numbers[unsigned(place)] = table[row, _NUMBER] - 1
    return len(keys), count
