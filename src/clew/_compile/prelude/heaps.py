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


def _sink(heap: Any, top: int, size: int) -> None:
    """Move the gap at `top` down to a leaf, and let the item at `size` rise from there.

    Items wait beyond the heap's end, since a loop is compiled anew for each type of a variable.
    """
    at, child = top, 2 * top + 1
    while child < size:
        if child + 1 < size:
            child += not heap[child] < heap[child + 1]
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    _rise(heap, top, at, heap[size])


@implements(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, item)


@implements(heapq.heappop)
def pop(heap: Any, /) -> Any:
    if (size := len(heap) - 1) > 0:
        heap.append(heap[0])
        _sink(heap, 0, size)
        heap[size] = heap.pop()
    return heap.pop()


@implements(heapq.heapreplace)
def replace(heap: Any, item: Any, /) -> Any:
    if not heap:
        throw(IndexError)
    heap.append(item)
    return pop(heap)


@implements(heapq.heappushpop)
def push_then_pop(heap: Any, item: Any, /) -> Any:
    return replace(heap, item) if heap and heap[0] < item else item


@implements(heapq.heapify)
def heapify(items: Any, /) -> None:
    for i in range(len(items) // 2 - 1, -1, -1):
        items.append(items[i])
        _sink(items, i, len(items) - 1)
        items.pop()


@implements(heapq.nsmallest)
def smallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@implements(heapq.nlargest)
def largest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
