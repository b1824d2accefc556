"""Bit planes: one fact about each cell of a block, 64 cells to a word.

The grid is read as one long row, so a thin grid costs no more than a square one. The planes lie
one after another at the front of a `work` array; a plane is named by the index of its first word.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.jit import inline
from clew._core.simd import vector

Cells: TypeAlias = NDArray[Any]
Words: TypeAlias = NDArray[np.uint64]

#: Fewer cells than this are not worth a thread.
CELLS_PER_THREAD = 1 << 18

WORDS = 64
BLOCK = 64 * WORDS

ONE = np.uint64(1)
ALL = np.uint64(2**64 - 1)


@inline
def _span(low: int, high: int) -> Any:
    """A word with the bits from `low` up to `high` set, where 0 <= low < high <= 64."""
    return (ALL >> unsigned(64 - high + low)) << unsigned(low)


@inline
def mark_periodic(work: Words, plane: int, first: int, period: int, length: int, stop: int) -> None:
    """Mark `length` cells in every `period`, from `first` to at least `stop`, within the block."""
    vector.store(work, plane, vector.splat(0, np.uint64, WORDS))
    stop = min(stop, BLOCK)
    if period < 64:  # every word is the same pattern, rotated a little further
        pattern, filled = _span(0, length), period
        while filled < 64:
            pattern, filled = pattern | pattern << unsigned(filled), 2 * filled
        phase, turn = -first % period, 64 % period
        for word in range((stop + 63) >> 6):
            rotated = pattern >> unsigned(phase) | pattern << unsigned(period - phase)
            work[unsigned(plane + word)] = rotated
            phase += turn - period * (phase + turn >= period)
        return
    while first < stop:
        low, high = max(first, 0), min(first + length, stop)
        while low < high:
            word = low >> 6
            work[unsigned(plane + word)] |= _span(low & 63, min(high - 64 * word, 64))
            low = 64 * word + 64
        first += period


@inline
def _canonical(values: vector.Vector, cells: Cells, alias: int) -> vector.Vector:
    """Give equal values equal bits.

    Bytes are capped at `alias`, since in a boolean array any but 0 is true. In wider values,
    `alias` is another way to write 0, such as the bits of -0.0.
    """
    if np.iinfo(cells.dtype).bits == 8:
        return vector.minimum(values, alias)
    return vector.select(values == alias, 0, values)


@inline
def mark_unequal(
    work: Words,
    plane: int,
    cells: Cells,
    block: int,
    stop: int,
    value: int,
    alias: int,
    ahead: int,
) -> None:
    """Mark the cells before `stop` that differ from `value`, and prefetch `ahead` cells on."""
    whole = min(WORDS, (stop - block) >> 6)
    for word in range(whole):
        first = block + 64 * word
        for line in range(0, 64, 512 // np.iinfo(cells.dtype).bits):
            prefetch(cells, first + ahead + line)
        work[unsigned(plane + word)] = (
            _canonical(vector.load(cells, first, 64), cells, alias) != value
        )
    if whole < WORDS:
        work[plane + whole : plane + WORDS] = 0
        for cell in range(block + 64 * whole, stop):
            unequal = _canonical(vector.load(cells, cell, 1), cells, alias) != value
            work[unsigned(plane + whole)] |= unequal << unsigned(cell & 63)


@inline
def mark_equal(
    work: Words, plane: int, cells: Cells, block: int, low: int, high: int, step: int, alias: int
) -> None:
    """Mark the cells from `low` to `high` that equal the one `step` cells on."""
    low, high = max(low, block), min(high, block + BLOCK)
    if high - low < BLOCK:
        vector.store(work, plane, vector.splat(0, np.uint64, WORDS))
    base = plane - (block >> 6)
    for word in range((low + 63) >> 6, high >> 6):
        here = _canonical(vector.load(cells, 64 * word, 64), cells, alias)
        there = _canonical(vector.load(cells, 64 * word + step, 64), cells, alias)
        work[unsigned(base + word)] = here == there
    # The words at the two ends, where a whole vector would leave the grid.
    cell = low
    while cell < high:
        if cell & 63 == 0 and cell + 64 <= high:
            cell = high & ~63
            continue
        here_one = _canonical(vector.load(cells, cell, 1), cells, alias)
        equal = here_one == _canonical(vector.load(cells, cell + step, 1), cells, alias)
        work[unsigned(base + (cell >> 6))] |= equal << unsigned(cell & 63)
        cell += 1
