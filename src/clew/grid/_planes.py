"""Bit planes: one fact about each cell of a chunk, 64 cells to a word.

The grid is read as one long row, so a thin grid costs no more than a square one. The planes lie
one after another at the front of a `work` array; a plane is named by the index of its first word.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import unsigned
from clew._core.jit import inline

Cells: TypeAlias = NDArray[Any]
Words: TypeAlias = NDArray[np.uint64]

WORDS = 32
CHUNK = 64 * WORDS

ONE = np.uint64(1)
ALL = np.uint64(2**64 - 1)


@inline
def span(low: int, high: int) -> Any:
    """A word with the bits from `low` up to `high` set, where 0 <= low < high <= 64."""
    return (ALL >> unsigned(64 - high + low)) << unsigned(low)


@inline
def mark_stripes(work: Words, plane: int, first: int, period: int, length: int) -> None:
    """Mark `length` cells in every `period`, from `first` on, which may lie before the chunk."""
    vector.store(work, plane, vector.splat(0, np.uint64, WORDS))
    while first < CHUNK:
        low, high = max(first, 0), min(first + length, CHUNK)
        while low < high:
            word = low >> 6
            work[unsigned(plane + word)] |= span(low & 63, min(high - 64 * word, 64))
            low = 64 * word + 64
        first += period


@inline
def mark_equal(
    work: Words, plane: int, cells: Cells, chunk: int, low: int, high: int, step: int, value: int,
    ceiling: int,
) -> None:  # fmt: skip
    """Mark the cells from `low` to `high` that equal the one `step` on; with step 0, `value`.

    Values count as no more than `ceiling`, since any byte but 0 in a boolean array is true.
    """
    for word in range(WORDS):
        first = chunk + 64 * word
        if low <= first and first + 64 <= high:
            here = vector.minimum(vector.load(cells, first, 64), ceiling)
            if step == 0:
                bits = here == value
            else:
                bits = here == vector.minimum(vector.load(cells, first + step, 64), ceiling)
        else:
            bits = unsigned(0)
            cell = max(first, low)
            while cell < min(first + 64, high):
                this = min(unsigned(cells[unsigned(cell)]), unsigned(ceiling))
                that = min(unsigned(cells[unsigned(cell + step)]), unsigned(ceiling))
                bits |= unsigned(this == (that if step else unsigned(value))) << unsigned(
                    cell - first
                )
                cell += 1
        work[unsigned(plane + word)] = bits
