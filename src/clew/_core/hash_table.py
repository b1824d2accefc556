"""Hashing, and hash tables kept in plain arrays: open addressing with linear probing.

A table may have any length. The caller keeps some of it empty, and grows it in Python.
"""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import multiply_high, signed, unsigned
from clew._core.jit import inline

Words = NDArray[np.int64]

#: Marks a free slot, so it cannot be a key.
EMPTY = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(word: int) -> int:
    """Scramble a word, one to one, so that its upper bits depend on all of it."""
    bits = unsigned(word) * _GOLDEN
    mixed: int = signed((bits ^ (bits >> unsigned(32))) * _GOLDEN)
    return mixed


@inline
def hash_words(words: Words, first: int, width: int) -> int:
    """Hash the row `words[first : first + width]`."""
    code = 0
    for offset in range(width):
        code = mix(code ^ words[unsigned(first + offset)])
    return code


@inline
def home_slot(code: int, slots: int) -> int:
    """The slot at which the search for a hash code begins."""
    slot: int = multiply_high(code, slots)
    return slot


@inline
def next_slot(slot: int, slots: int) -> int:
    """The slot to try after `slot`."""
    return slot + 1 if slot + 1 < slots else 0


@inline
def find_slot(keys: Words, key: int) -> int:
    """The slot that holds `key`, or else the empty one where it belongs."""
    slot = home_slot(mix(key), len(keys))
    while keys[unsigned(slot)] != key and keys[unsigned(slot)] != EMPTY:
        slot = next_slot(slot, len(keys))
    return slot
