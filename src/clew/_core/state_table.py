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
from clew._core.hash_table import Words, home_slot, mix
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


class Probes(NamedTuple):
    """The look-ups of many keys at once. Each array has room for all of them."""

    hashes: Words
    buckets: Words  # how far the search for each has come
    #: -1 for a key that is absent. Otherwise 0 in a direct table, and in any other the first node
    #: with the same tag, which very seldom has another key.
    found: Words
    listed: Words  # the keys that have an entry in `found`, in order
    pending: Words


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
def bucket_of(slots: Words, hashed: int) -> int:
    """The first slot of the bucket where the search for a hash begins."""
    return BUCKET * home_slot(hashed, len(slots) >> 3)


@inline
def _tag(hashed: int) -> int:
    return hashed << _NODE_BITS | _TAKEN


@inline
def locate(table: Table, keys: Words, key: int, hashed: int) -> int:
    """The slot of the key at `keys[key]`, or else `~slot` for the free slot where it belongs.

    One other thread may be adding keys meanwhile, which this may or may not see.
    """
    return locate_from(table, keys, key, hashed, bucket_of(table.slots, hashed))


@inline
def locate_from(table: Table, keys: Words, key: int, hashed: int, bucket: int) -> int:
    """Like `locate`, for a search that has come as far as `bucket`."""
    slots = table.slots
    last = len(slots) - 1
    if table.direct and hashed == 0:
        return last if slots[unsigned(last)] else ~last
    wanted, mask = (hashed, -1) if table.direct else (_tag(hashed), _TAG_MASK)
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
def entry_for(direct: bool, hashed: int, node: int) -> int:
    """What a slot holds for a node with this hash."""
    return hashed | (hashed == 0) if direct else _tag(hashed) | node


@inline
def find_or_add(table: Table, size: int) -> int:
    """Look for the key of node `size`, the first not yet entered, in a table that is not direct.

    Return the earlier node with that key. If there is none, enter this one and return `size`.
    """
    key = size * table.stride
    hashed = hash_key(table, table.nodes, key)
    slot = locate(table, table.nodes, key, hashed)
    if slot >= 0:
        return node_in(table.slots, slot)
    table.slots[unsigned(~slot)] = entry_for(False, hashed, size)
    return size


@inline
def start_probes(
    table: Table, keys: Words, words: int, first: int, last: int, probes: Probes
) -> None:
    """Hash a range of keys, which lie `words` apart, and start to load their buckets."""
    for key in range(first, last):
        probes.hashes[unsigned(key)] = hashed = hash_key(table, keys, key * words)
        probes.buckets[unsigned(key)] = bucket = bucket_of(table.slots, hashed)
        prefetch(table.slots, bucket)


@inline
def probe_all(table: Table, count: int, probes: Probes) -> int:
    """Look up `count` keys, with no branch on any one outcome, which could not be predicted.

    It returns how many it has `listed`: all but those that a direct table has in their first
    bucket, as it has most. Each pass looks one bucket further, where all so far have been full.
    """
    listed, pending, size = probes.listed, probes.pending, 0
    for key in range(count):
        listed[unsigned(size)], hashed = key, probes.hashes[unsigned(key)]
        if table.direct:
            entries = vector.load(table.slots, probes.buckets[unsigned(key)], BUCKET)
            size += ((entries == hashed) == 0) | (hashed == 0)
        else:
            size += 1
    keys, left = listed, size
    while left:
        count, left = left, 0
        for place in range(count):
            pending[unsigned(left)] = key = keys[unsigned(place)]
            left += _probe(table, probes, key)
        keys = pending
    return size


@inline
def _probe(table: Table, probes: Probes, key: int) -> bool:
    """Look in one bucket, start to load what is needed next, and say whether to go on."""
    slots, found = table.slots, probes.found
    hashed, bucket = probes.hashes[unsigned(key)], probes.buckets[unsigned(key)]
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
    bucket += BUCKET * goes_on
    probes.buckets[unsigned(key)] = bucket = bucket if bucket < len(slots) - 1 else 0
    prefetch(slots, bucket)
    return goes_on


# Most keys are one word, so these three take the first word outside their loops.


@inline
def hash_key(table: Table, keys: Words, key: int) -> int:
    """The hash of the key at `keys[key]`, which is what `hash_words` gives."""
    hashed = mix(keys[unsigned(key)])
    for word in range(1, table.words):
        hashed = mix(hashed ^ keys[unsigned(key + word)])
    return hashed


@inline
def has_key(table: Table, node: int, keys: Words, key: int) -> bool:
    """Whether a node's key is the one at `keys[key]`."""
    at, word = node * table.stride, 1
    difference = table.nodes[unsigned(at)] ^ keys[unsigned(key)]
    while word < table.words and difference == 0:
        difference, word = table.nodes[unsigned(at + word)] ^ keys[unsigned(key + word)], word + 1
    return bool(difference == 0)


@inline
def copy_words(source: Words, at: int, target: Words, to: int, count: int) -> None:
    """Copy one word or more."""
    target[unsigned(to)] = source[unsigned(at)]
    if count == 2:
        target[unsigned(to + 1)] = source[unsigned(at + 1)]
        return
    for word in range(1, count):
        target[unsigned(to + word)] = source[unsigned(at + word)]


@kernel
def index_nodes(table: Table, first: int, last: int, stale: int, shared: bool) -> None:
    """Enter nodes with distinct keys in the table, but for those that are odd in column `stale`.

    Threads may do so at once, for different nodes, if each says that the table is `shared`.
    """
    nodes, slots, stride = table.nodes, table.slots, table.stride
    end = len(slots) - 1
    for node in range(first, last):
        soon = min(node + AHEAD, last - 1) * stride
        prefetch(slots, bucket_of(slots, hash_key(table, nodes, soon)))
        if stale and nodes[unsigned(node * stride + stale)] & 1:
            continue
        hashed = hash_key(table, nodes, node * stride)
        entry, bucket = entry_for(table.direct, hashed, node), bucket_of(slots, hashed)
        if table.direct and hashed == 0:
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
