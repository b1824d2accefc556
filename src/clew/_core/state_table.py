"""The set of states seen, as kernels use it: nodes in the order found, and a hash table over them.

A node is a packed key followed by its engine's columns. The table is made of buckets of one cache
line, each searched with one vector comparison. In a *direct* table a slot is the hash of a
one-word key, which is one to one, so a look-up touches nothing else. In any other, a slot is a
tag from the hash and the number of the newest node with that key.
"""

from typing import NamedTuple

import numpy as np

from clew._core.atomics import compare_exchange, load
from clew._core.bits import prefetch, signed, trailing_zeros, unsigned
from clew._core.hash_table import Words, hash_words, home_slot
from clew._core.jit import inline, kernel
from clew._core.simd import vector

BUCKET = 8
#: How many nodes ahead a loop of insertions starts to load buckets.
AHEAD = 24
_FULLEST = 0.82
_NODE_BITS = 40
_NODE_MASK = (1 << _NODE_BITS) - 1
_TAG_MASK = ~_NODE_MASK
_TAKEN = 1 << _NODE_BITS


class Table(NamedTuple):
    nodes: Words
    slots: Words  # zero is free; one more after the buckets serves the direct hash that is zero
    words: int  # in a key
    stride: int  # words in a node
    direct: bool


def table_length(capacity: int) -> int:
    return BUCKET * (int(capacity / _FULLEST) // BUCKET + 1) + 1


def free_slots(capacity: int) -> Words:
    """An empty table for so many nodes."""
    return aligned_slots(table_length(capacity))


def aligned_slots(length: int, cleared: bool = True) -> Words:
    """Slots that begin on a cache line, so that each bucket lies in one."""
    memory = (np.zeros if cleared else np.empty)(length + BUCKET, np.int64)
    skip = -(memory.__array_interface__["data"][0] // 8) % BUCKET
    return memory[skip : skip + length]


@inline
def bucket_of(slots: Words, code: int) -> int:
    """The first slot of the bucket where the search for a hash code begins."""
    return BUCKET * home_slot(code, len(slots) >> 3)


@inline
def _tag(code: int) -> int:
    return code << _NODE_BITS | _TAKEN


@inline
def locate(table: Table, keys: Words, key: int, code: int) -> int:
    """The slot of the key at `keys[key]`, or else `~slot` for the free slot where it belongs.

    One other thread may be adding keys meanwhile, which this may or may not see.
    """
    slots = table.slots
    last = len(slots) - 1
    if table.direct and code == 0:
        return last if slots[unsigned(last)] else ~last
    bucket = bucket_of(slots, code)
    wanted, mask = (code, -1) if table.direct else (_tag(code), _TAG_MASK)
    while True:
        entries = vector.load(slots, bucket, BUCKET)
        matches = signed((entries & mask) == wanted)
        while matches:
            slot: int = bucket + trailing_zeros(matches)
            if table.direct or has_key(table, node_in(slots, slot), keys, key):
                return slot
            matches &= matches - 1
        free = signed(entries == 0)
        if free:
            vacant: int = bucket + trailing_zeros(free)
            return ~vacant
        bucket = bucket + BUCKET if bucket + BUCKET < last else 0


@inline
def node_in(slots: Words, slot: int) -> int:
    """The node that a slot of a table that is not direct stands for."""
    node: int = load(slots, slot) & _NODE_MASK
    return node


@inline
def entry_for(direct: bool, code: int, node: int) -> int:
    """What a slot holds for a node with this hash code."""
    return code | (code == 0) if direct else _tag(code) | node


@inline
def find_or_add(table: Table, size: int) -> int:
    """Look for the key of node `size`, the first not yet entered, in a table that is not direct.

    Return the earlier node with that key. If there is none, enter this one and return `size`.
    """
    key = size * table.stride
    code = hash_words(table.nodes, key, table.words)
    slot = locate(table, table.nodes, key, code)
    if slot >= 0:
        return node_in(table.slots, slot)
    table.slots[unsigned(~slot)] = entry_for(False, code, size)
    return size


@inline
def surely_known(slots: Words, code: int) -> bool:
    """Whether a direct table has a key in its home bucket, with no branch on the answer.

    If the search must go on, this starts to load the next buckets.
    """
    bucket = bucket_of(slots, code)
    entries = vector.load(slots, bucket, BUCKET)
    known: bool = (signed(entries == code) != 0) & (code != 0)
    goes_on = (signed(entries == 0) == 0) & (not known)
    prefetch(slots, bucket + BUCKET * goes_on)
    prefetch(slots, bucket + 2 * BUCKET * goes_on)
    return known


@inline
def probe_all(table: Table, hashes: Words, count: int, found: Words, pending: Words) -> None:
    """Look up `count` hashes, with no branch on any one outcome, which could not be predicted.

    `found` gets -1 for a key that is absent. Otherwise it gets 0 in a direct table, and in any
    other the first node with the same tag, which very seldom has another key. Each pass looks one
    bucket further, for the keys whose buckets have all been full.
    """
    slots, end = table.slots, len(table.slots) - 1
    left = 0
    for key in range(count):
        pending[unsigned(left)] = key
        left += _probe(table, hashes, key, bucket_of(slots, hashes[unsigned(key)]), found)
    distance = 0
    while left:
        distance, count, left = distance + BUCKET, left, 0
        for place in range(count):
            pending[unsigned(left)] = key = pending[unsigned(place)]
            bucket = bucket_of(slots, hashes[unsigned(key)]) + distance
            left += _probe(table, hashes, key, bucket - end * (bucket >= end), found)


@inline
def _probe(table: Table, hashes: Words, key: int, bucket: int, found: Words) -> bool:
    """Look in one bucket, start to load what is needed next, and say whether to go on."""
    slots, hashed = table.slots, hashes[unsigned(key)]
    entries = vector.load(slots, bucket, BUCKET)
    if table.direct:
        matches = signed(entries == hashed)
        found[unsigned(key)] = -(matches == 0)
        if hashed == 0:
            found[unsigned(key)], matches = -(slots[unsigned(len(slots) - 1)] == 0), 1
    else:
        matches = signed((entries & _TAG_MASK) == _tag(hashed))
        node = node_in(slots, bucket + (trailing_zeros(matches) & (BUCKET - 1)))
        found[unsigned(key)] = node | -(matches == 0)
        prefetch(table.nodes, node * (matches != 0) * table.stride)
    goes_on: bool = (signed(entries == 0) | matches) == 0
    prefetch(slots, bucket + BUCKET * goes_on)
    return goes_on


@inline
def has_key(table: Table, node: int, keys: Words, key: int) -> bool:
    """Whether a node's key is the one at `keys[key]`."""
    difference = 0
    for word in range(table.words):
        difference |= table.nodes[unsigned(node * table.stride + word)] ^ keys[unsigned(key + word)]
    return difference == 0


@inline
def of_one_word(table: Table, direct: bool) -> Table:
    """The same table, where the compiler can see that its keys are one word, and drop loops."""
    return Table(table.nodes, table.slots, 1, table.stride, direct)


@kernel
def index_nodes(table: Table, first: int, last: int, stale: int, shared: bool) -> None:
    """Enter nodes with distinct keys in the table, but for those that are odd in column `stale`.

    Threads may do so at once, for different nodes, if each says that the table is `shared`.
    """
    if table.words == 1:
        _index(of_one_word(table, table.direct), first, last, stale, shared)
    else:
        _index(table, first, last, stale, shared)


@inline
def _index(table: Table, first: int, last: int, stale: int, shared: bool) -> None:
    nodes, slots, stride = table.nodes, table.slots, table.stride
    end = len(slots) - 1
    for node in range(first, last):
        soon = min(node + AHEAD, last - 1) * stride
        prefetch(slots, bucket_of(slots, hash_words(nodes, soon, table.words)))
        if stale and nodes[unsigned(node * stride + stale)] & 1:
            continue
        code = hash_words(nodes, node * stride, table.words)
        entry, bucket = entry_for(table.direct, code, node), bucket_of(slots, code)
        if table.direct and code == 0:
            slots[end] = entry
            continue
        while True:
            free = signed(vector.load(slots, bucket, BUCKET) == 0)
            if not free:
                bucket = bucket + BUCKET if bucket + BUCKET < end else 0
            elif not shared:
                slots[unsigned(bucket + trailing_zeros(free))] = entry
                break
            elif compare_exchange(slots, bucket + trailing_zeros(free), 0, entry) == 0:
                break
