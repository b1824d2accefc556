"""A bucket queue (Dial's) for searches whose steps cost small whole numbers, 0 and 1 included.

Items are int64 and come out by ascending key; equal keys come out in the order pushed. A key must
lie between `key(queue)` and that plus the queue's `max_cost`, as it does in Dijkstra's search.
There is no decrease-key: push again, and skip the stale item when it comes out.

The whole queue is one int64 array: a header, then pages. Each bucket is a chain of pages that is
written at one end and read at the other, so both run through memory in order. Pages are reused,
and one that is never needed is never touched, so a generous capacity costs nothing.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import trailing_zeros, unsigned
from clew._core.jit import inline

Queue: TypeAlias = NDArray[np.int64]

#: The dearest step that a queue can serve. Beyond it, use a heap.
MAX_COST = 1023

_KEY, _SIZE, _CAPACITY, _MASK, _FREE, _FRESH = range(6)
_USED = 8  # one bit a bucket, clear only if the bucket is empty
_ENDS = 32  # where each bucket is read, then where it is written
_PAGE = 32
_LINK = _PAGE - 1  # a page's last slot holds the place of the next page


def new(max_cost: int, capacity: int) -> Queue:
    """Make an empty queue for at most `capacity` items at a time."""
    ring = max(16, 1 << int(max_cost).bit_length())
    pages = _ENDS + 2 * ring
    # Each bucket may hold a part-used page at either end.
    queue = np.empty(pages + (capacity // _LINK + 2 * ring + 1) * _PAGE, np.int64)
    queue[:_ENDS] = 0
    queue[: _FRESH + 1] = 0, 0, capacity, ring - 1, 0, pages + ring * _PAGE
    queue[_ENDS:pages:2] = queue[_ENDS + 1 : pages : 2] = np.arange(pages, queue[_FRESH], _PAGE)
    return queue


@inline
def size(queue: Queue) -> int:
    """Count the items waiting."""
    return int(queue[_SIZE])


@inline
def room(queue: Queue) -> int:
    """Count the pushes that are safe."""
    return int(queue[_CAPACITY] - queue[_SIZE])


@inline
def key(queue: Queue) -> int:
    """Give the key of the item last taken out."""
    return int(queue[_KEY])


@inline
def restart(queue: Queue) -> None:
    """Count keys from 0 again. The queue must be empty."""
    queue[_KEY] = 0


@inline
def push(queue: Queue, key: int, item: int) -> None:
    """Add an item. The queue must have `room`."""
    bucket = key & queue[_MASK]
    end = unsigned(_ENDS + 2 * bucket + 1)
    place = queue[end]
    queue[unsigned(place)] = item
    place += 1
    if place & _LINK == _LINK:
        page = queue[_FREE]
        if page:
            queue[_FREE] = queue[unsigned(page)]
        else:
            page = queue[_FRESH]
            queue[_FRESH] = page + _PAGE
        queue[unsigned(place)] = page
        place = page
    queue[end] = place
    queue[unsigned(_USED + (bucket >> 6))] |= 1 << (bucket & 63)
    queue[_SIZE] += 1


@inline
def pop(queue: Queue) -> int:
    """Take out the first item of the least key. The queue must not be empty."""
    front = _first_front(queue)
    place = queue[unsigned(front)]
    item = queue[unsigned(place)]
    queue[unsigned(front)] = _onward(queue, place + 1)
    queue[_SIZE] -= 1
    return int(item)


@inline
def pop_many(queue: Queue, items: NDArray[np.int64]) -> int:
    """Take out as many items of the least key as fit in `items`, and count them.

    The queue must not be empty. A batch lets the caller prefetch, and work without branches.
    """
    front = _first_front(queue)
    place, end = queue[unsigned(front)], queue[unsigned(front + 1)]
    count = 0
    while place != end and count < len(items):
        items[unsigned(count)] = queue[unsigned(place)]
        count += 1
        place = _onward(queue, place + 1)
    queue[unsigned(front)] = place
    queue[_SIZE] -= count
    return count


@inline
def _first_front(queue: Queue) -> int:
    """Advance to the first bucket that holds an item, and give the slot of its reading end."""
    mask = queue[_MASK]
    while True:
        bucket = queue[_KEY] & mask
        front = _ENDS + 2 * bucket
        if queue[unsigned(front)] != queue[unsigned(front + 1)]:
            return int(front)
        word, bit = unsigned(_USED + (bucket >> 6)), bucket & 63
        queue[word] &= ~(1 << bit)
        ahead = queue[word] >> bit
        queue[_KEY] += trailing_zeros(ahead) if ahead else min(64 - bit, mask + 1 - bucket)


@inline
def _onward(queue: Queue, place: int) -> int:
    """At the end of a page, free it and move to the next."""
    if place & _LINK != _LINK:
        return place
    queue[unsigned(place - _LINK)] = queue[_FREE]
    queue[_FREE] = place - _LINK
    return int(queue[unsigned(place)])
