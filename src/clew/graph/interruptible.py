"""Python's loops over millions of names, a block at a time, so that Ctrl-C is heard in between.

Built-ins such as `dict`, `sorted` and `ndarray.tolist` do not look for signals while they run.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew.graph.csr import Indices, grouped

Item = TypeVar("Item")

BLOCK = 1 << 16
_SORTED_AT_ONCE = 1 << 17


def blocks(length: int) -> Iterator[slice]:
    """Slices that cover `range(length)`."""
    for first in range(0, length, BLOCK):
        cancellation.check()
        yield slice(first, first + BLOCK)


def in_blocks(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, for a built-in to consume."""
    rest = iter(items)

    def pieces() -> Iterator[Iterable[Item]]:
        for first in rest:
            cancellation.check()
            yield (first,)
            yield islice(rest, BLOCK)

    return chain.from_iterable(pieces())


def listed(array: NDArray[Any]) -> list[Any]:
    """Do what `array.tolist()` does."""
    if len(array) <= BLOCK:
        return array.tolist()  # type: ignore[no-any-return]
    items = []
    for block in blocks(len(array)):
        items += array[block].tolist()
    return items


def taken(array: NDArray[Any], positions: NDArray[Any]) -> NDArray[Any]:
    """Do what `array.take(positions)` does."""
    if len(positions) <= BLOCK:
        return array.take(positions)
    items = np.empty(len(positions), array.dtype)
    for block in blocks(len(positions)):
        items[block] = array.take(positions[block])
    return items


def ascending(keys: NDArray[Any]) -> Indices:
    """The positions of distinct keys in ascending order, by sample sort."""
    stride = _SORTED_AT_ONCE // 32
    sample = keys[::stride]
    splitters = sample[_argsort(sample)][32::32]
    buckets = np.empty(len(keys), np.int32)
    for block in blocks(len(keys)):
        buckets[block] = splitters.searchsorted(keys[block])
    starts, order = grouped(buckets, len(splitters) + 1)
    for first, stop in pairwise(starts.tolist()):
        cancellation.check()
        members = order[first:stop]
        members[:] = members[_argsort(keys[members])]
    return order


def _argsort(keys: NDArray[Any]) -> Any:
    if keys.dtype != object:
        return keys.argsort()
    return np.array(sorted(range(len(keys)), key=keys.tolist().__getitem__), np.intp)
