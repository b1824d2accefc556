"""NumPy's passes over large arrays, a slab at a time, so that Ctrl-C is heard between slabs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clew._core import cancellation

CELLS_PER_SLAB = 1 << 22


def slabs(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    """Give indices that cover an array of this shape in C order, keeping its dimensions.

    >>> list(slabs((2, 3)))
    [()]
    """
    if math.prod(shape) <= CELLS_PER_SLAB:
        yield ()
        return
    step = max(1, CELLS_PER_SLAB // math.prod(shape[1:]))
    for first in range(0, shape[0], step):
        for rest in slabs(shape[1:]):
            cancellation.check()
            yield slice(first, first + step), *rest


def copy_into(target: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    """Do `target[...] = source` for arrays of one shape, and return the target."""
    for slab in slabs(target.shape):
        target[slab] = source[slab]
    return target


def copied(array: NDArray[Any], dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Copy an array into a new one in C order, casting it as `astype` does."""
    dtype = array.dtype if dtype is None else dtype
    if array.size <= CELLS_PER_SLAB:
        return array.astype(dtype, order="C")
    return copy_into(np.empty(array.shape, dtype), array)


def with_room(rows: NDArray[Any], room: int) -> NDArray[Any]:
    """Copy an array into one with `room` more rows. Unlike `resize`, it leaves those untouched."""
    larger = np.empty((len(rows) + room, *rows.shape[1:]), rows.dtype)
    copy_into(larger[: len(rows)], rows)
    return larger


def filled(shape: tuple[int, ...], value: float, dtype: DTypeLike) -> NDArray[Any]:
    """Do what `np.full` does."""
    array = np.empty(shape, dtype)
    for slab in slabs(shape):
        array[slab] = value
    return array
