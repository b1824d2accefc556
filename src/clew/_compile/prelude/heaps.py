"""`heapq`. It makes the comparisons that CPython makes, so that ties come out alike."""

import heapq
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import throw


def _rise(heap: Any, top: int, at: int, item: Any) -> None:
    while at > top and item < (parent := heap[(at - 1) >> 1]):
        heap[at] = parent
        at = (at - 1) >> 1
    heap[at] = item


def _sink(heap: Any, top: int, item: Any) -> None:
    """Move the gap at `top` down to a leaf, and let the item rise from there."""
    at, child = top, 2 * top + 1
    while child < len(heap):
        if child + 1 < len(heap):
            child += not heap[child] < heap[child + 1]
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    _rise(heap, top, at, item)


@implements(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, item)


@implements(heapq.heappop)
def pop(heap: Any, /) -> Any:
    last = heap.pop()
    return replace(heap, last) if heap else last


@implements(heapq.heapreplace)
def replace(heap: Any, item: Any, /) -> Any:
    if not heap:
        throw(IndexError)
    least = heap[0]
    _sink(heap, 0, item)
    return least


@implements(heapq.heappushpop)
def push_then_pop(heap: Any, item: Any, /) -> Any:
    return replace(heap, item) if heap and heap[0] < item else item


@implements(heapq.heapify)
def heapify(items: Any, /) -> None:
    for i in range(len(items) // 2 - 1, -1, -1):
        _sink(items, i, items[i])


@implements(heapq.nsmallest)
def smallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@implements(heapq.nlargest)
def largest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
