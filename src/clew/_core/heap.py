"""A min-heap kept in two arrays, keys and items, whose size the caller holds.

The least key is `keys[0]`, and its item `items[0]`. The caller makes sure that there is room.
"""

from typing import Any

import numpy  # noqa: F401 (waits for another thread that is importing it)
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline


@inline
def heap_push(keys: NDArray[Any], items: NDArray[Any], size: int, key: Any, item: Any) -> int:
    """Add an item, and return the new size."""
    _rise(keys, items, size, key, item)
    return size + 1


@inline
def heap_pop(keys: NDArray[Any], items: NDArray[Any], size: int) -> int:
    """Remove the least item, and return the new size."""
    size -= 1
    # The hole sinks to a leaf with no unpredictable branch; the last item seldom rises far.
    hole, child = 0, 1
    while child < size:
        child += keys[unsigned(child + 1)] < keys[unsigned(child)]
        keys[unsigned(hole)], items[unsigned(hole)] = keys[unsigned(child)], items[unsigned(child)]
        hole, child = child, 2 * child + 1
    if hole < size:
        _rise(keys, items, hole, keys[unsigned(size)], items[unsigned(size)])
    return size


@inline
def _rise(keys: NDArray[Any], items: NDArray[Any], hole: int, key: Any, item: Any) -> None:
    while hole > 0:
        parent = (hole - 1) >> 1
        if keys[unsigned(parent)] <= key:
            break
        keys[unsigned(hole)] = keys[unsigned(parent)]
        items[unsigned(hole)] = items[unsigned(parent)]
        hole = parent
    keys[unsigned(hole)], items[unsigned(hole)] = key, item
