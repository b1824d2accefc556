"""A radix heap of unsigned keys, whose entries come out in small sorted batches.

An entry waits in the bucket named by the highest digit in which its key differs from the heap's
floor, and by its own value of that digit. So the buckets are in order, and those of the last digit
hold equal keys. A first bucket too large for a batch raises the floor to its least key, and is
dealt out again. No key may be pushed below one taken out. Equal keys keep the order of pushing.

A bucket is a chain of pages in a pool of the keys' type, with each key beside its item. Pages are
reused, and one that is never needed is never touched.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, popcount, prefetch, signed, trailing_zeros, unsigned
from clew._core.jit import inline
from clew._core.polling import poll_after
from clew._core.simd import vector

#: The pool, and the fields below.
Heap: TypeAlias = tuple[NDArray[Any], NDArray[np.int64]]
#: Keys, and an item for each.
Entries: TypeAlias = tuple[NDArray[Any], NDArray[Any]]

#: The most entries that `sort` and `insert` can handle, and the most that `pop_batch` gives.
LANES, BATCH = 64, 56

_BITS = 6
_DIGITS = 64 // _BITS + 1
_BUCKETS = _DIGITS << _BITS
_PAGE = 128
_LINK = _PAGE - 2  # a page's last entry holds the place of the next page
_PER_PAGE = _LINK // 2
# The fields: the floor, a freed page and a page never used; a word for each digit, with a bit for
# each bucket in use; and for each bucket where it is read and written, and its number of pages.
_FLOOR, _FREED, _FRESH, _USED = range(4)
_HEADS, _TAILS, _PAGES, _FIELDS = (_USED + _DIGITS + table * _BUCKETS for table in range(4))
_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


def new(dtype: np.dtype[Any], capacity: int) -> Heap:
    """Make an empty heap for at most `capacity` entries at a time, whose places fit in `dtype`."""
    fields = np.zeros(_FIELDS, np.int64)
    fields[_HEADS:_TAILS] = fields[_TAILS:_PAGES] = np.arange(1, _BUCKETS + 1) * _PAGE
    fields[_FRESH] = (_BUCKETS + 1) * _PAGE
    return np.empty((capacity // _PER_PAGE + _BUCKETS + 4) * _PAGE, dtype), fields


@inline
def push(heap: Heap, key: Any, item: Any) -> None:
    """Add an entry."""
    pool, fields = heap
    digit = unsigned(63 - leading_zeros(unsigned(key) ^ unsigned(fields[_FLOOR]) | _ONE))
    digit = digit * unsigned(256 // _BITS + 1) >> unsigned(8)  # a division, for numbers this small
    value = signed(unsigned(key) >> digit * unsigned(_BITS)) & (1 << _BITS) - 1
    bucket = (signed(digit) << _BITS) + value
    place = fields[unsigned(_TAILS + bucket)]
    pool[unsigned(place)], pool[unsigned(place + 1)] = key, item
    place += 2
    if place & _PAGE - 1 == _LINK:
        page = fields[_FREED]
        if page:
            fields[_FREED] = pool[unsigned(page)]
        else:
            page = fields[_FRESH]
            fields[_FRESH] += _PAGE
        pool[unsigned(place)] = place = page
        fields[unsigned(_PAGES + bucket)] += 1
    fields[unsigned(_TAILS + bucket)] = place
    fields[unsigned(_USED) + digit] |= 1 << value


@inline
def pop_batch(heap: Heap, batch: Entries) -> tuple[int, bool]:
    """Take out some of the least entries. Return their number, and whether their keys are equal.

    Unless they are equal, they are unsorted, and every key left in the heap is greater.
    """
    fields, count, digit = heap[1], 0, 0
    while digit < _DIGITS:
        used = fields[unsigned(_USED + digit)]
        if not used:
            digit += 1
            continue
        bucket = (digit << _BITS) + trailing_zeros(used)
        size = _first_page_size(heap, bucket)
        if count + size <= BATCH:
            count += _take_first_page(heap, bucket, batch, count)
        elif count:
            break
        elif digit == 0:
            return _take_first_page(heap, bucket, batch, 0), True
        else:
            _deal(heap, bucket, batch)
            digit = 0
    return count, False


@inline
def _first_page_size(heap: Heap, bucket: int) -> int:
    fields = heap[1]
    length = fields[unsigned(_TAILS + bucket)] - fields[unsigned(_HEADS + bucket)]
    return _PER_PAGE if fields[unsigned(_PAGES + bucket)] else int(length >> 1)


@inline
def _take_first_page(heap: Heap, bucket: int, batch: Entries, at: int) -> int:
    """Move the entries of a bucket's first page to `batch[at:]`, and count them."""
    (pool, fields), size = heap, _first_page_size(heap, bucket)
    page = fields[unsigned(_HEADS + bucket)]
    evens = vector.lane_numbers(np.uint32, 16) * 2
    for entry in range(0, size, 16):
        entries = vector.load(pool, page + 2 * entry, 32)
        vector.store(batch[0], at + entry, vector.shuffle(entries, evens))
        vector.store(batch[1], at + entry, vector.shuffle(entries, evens + 1))
    if size == _PER_PAGE:
        fields[unsigned(_HEADS + bucket)] = following = signed(pool[unsigned(page + _LINK)])
        pool[unsigned(page)], fields[_FREED] = fields[_FREED], page
        fields[unsigned(_PAGES + bucket)] -= 1
        for line in range(0, _PAGE, 8):
            prefetch(pool, following + line)
    else:
        fields[unsigned(_TAILS + bucket)] = page
    is_empty = fields[unsigned(_TAILS + bucket)] == fields[unsigned(_HEADS + bucket)]
    fields[unsigned(_USED + (bucket >> _BITS))] ^= signed(is_empty) << (bucket & (1 << _BITS) - 1)
    return size


@inline
def _deal(heap: Heap, bucket: int, scratch: Entries) -> None:
    """Raise the floor to the first bucket's least key, which moves its entries to earlier ones."""
    pool, fields = heap
    least, page, steps = _ALL, fields[unsigned(_HEADS + bucket)], 0
    for _ in range(fields[unsigned(_PAGES + bucket)]):
        for entry in range(_PER_PAGE):
            least = min(least, pool[unsigned(page + 2 * entry)])
        page, steps = signed(pool[unsigned(page + _LINK)]), poll_after(steps + _PER_PAGE)
    for place in range(page, fields[unsigned(_TAILS + bucket)], 2):
        least = min(least, pool[unsigned(place)])
    fields[_FLOOR] = signed(least)
    while _first_page_size(heap, bucket):
        for entry in range(_take_first_page(heap, bucket, scratch, 0)):
            push(heap, scratch[0][unsigned(entry)], scratch[1][unsigned(entry)])
        steps = poll_after(steps + _PER_PAGE)


@inline
def sort(entries: Entries, count: int, into: Entries) -> None:
    """Sort a batch stably, by counting for each entry those that come before it."""
    keys, present = vector.load(entries[0], 0, LANES), _ALL >> unsigned(LANES - count)
    for entry in range(count):
        key, earlier = entries[0][unsigned(entry)], (_ONE << unsigned(entry)) - _ONE
        rank = unsigned(popcount((keys < key) & present | (keys == key) & earlier))
        into[0][rank], into[1][rank] = key, entries[1][unsigned(entry)]


@inline
def insert(batch: Entries, first: int, stop: int, key: Any, item: Any) -> None:
    """Put an entry among the sorted ones from `first` to `stop`, after those with an equal key."""
    keys, items = batch
    present = (_ONE << unsigned(stop - first)) - _ONE
    place = first + popcount((vector.load(keys, first, LANES) <= key) & present)
    vector.store(keys, place + 1, vector.load(keys, place, LANES))
    vector.store(items, place + 1, vector.load(items, place, LANES))
    keys[unsigned(place)], items[unsigned(place)] = key, item
