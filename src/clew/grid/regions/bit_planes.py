"""Bit planes: one fact about each cell of a chunk, 64 cells to a word.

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

WORDS = 64
CHUNK = 64 * WORDS

ONE = np.uint64(1)
ALL = np.uint64(2**64 - 1)


@inline
def span(low: int, high: int) -> Any:
    """A word with the bits from `low` up to `high` set, where 0 <= low < high <= 64."""
    return (ALL >> unsigned(64 - high + low)) << unsigned(low)


@inline
def mark_stripes(work: Words, plane: int, first: int, period: int, length: int, stop: int) -> None:
    """Mark `length` cells in every `period`, from `first` to at least `stop`, within the chunk."""
    vector.store(work, plane, vector.splat(0, np.uint64, WORDS))
    stop = min(stop, CHUNK)
    if period < 64:  # every word is the same pattern, turned a little further
        pattern, filled = span(0, length), period
        while filled < 64:
            pattern, filled = pattern | pattern << unsigned(filled), 2 * filled
        phase, turn = -first % period, 64 % period
        for word in range((stop + 63) >> 6):
            turned = pattern >> unsigned(phase) | pattern << unsigned(period - phase)
            work[unsigned(plane + word)] = turned
            phase += turn - period * (phase + turn >= period)
        return
    while first < stop:
        low, high = max(first, 0), min(first + length, stop)
        while low < high:
            word = low >> 6
            work[unsigned(plane + word)] |= span(low & 63, min(high - 64 * word, 64))
            low = 64 * word + 64
        first += period


@inline
def _capped(values: vector.Vector, cells: Cells, ceiling: int) -> vector.Vector:
    """Bytes count as no more than `ceiling`, since in a boolean array any but 0 is true."""
    return vector.minimum(values, ceiling) if np.iinfo(cells.dtype).bits == 8 else values


@inline
def mark_unlike(
    work: Words,
    plane: int,
    cells: Cells,
    chunk: int,
    stop: int,
    value: int,
    ceiling: int,
    ahead: int,
) -> None:
    """Mark the cells before `stop` that differ from `value`, and prefetch `ahead` cells on."""
    whole = min(WORDS, (stop - chunk) >> 6)
    for word in range(whole):
        first = chunk + 64 * word
        for line in range(0, 64, 512 // np.iinfo(cells.dtype).bits):
            prefetch(cells, first + ahead + line)
        work[unsigned(plane + word)] = (
            _capped(vector.load(cells, first, 64), cells, ceiling) != value
        )
    if whole < WORDS:
        work[plane + whole : plane + WORDS] = 0
        for cell in range(chunk + 64 * whole, stop):
            unlike = _capped(vector.load(cells, cell, 1), cells, ceiling) != value
            work[unsigned(plane + whole)] |= unlike << unsigned(cell & 63)


@inline
def mark_equal(
    work: Words, plane: int, cells: Cells, chunk: int, low: int, high: int, step: int, ceiling: int
) -> None:
    """Mark the cells from `low` to `high` that equal the one `step` cells on."""
    low, high = max(low, chunk), min(high, chunk + CHUNK)
    if high - low < CHUNK:
        vector.store(work, plane, vector.splat(0, np.uint64, WORDS))
    base = plane - (chunk >> 6)
    for word in range((low + 63) >> 6, high >> 6):
        here = _capped(vector.load(cells, 64 * word, 64), cells, ceiling)
        there = _capped(vector.load(cells, 64 * word + step, 64), cells, ceiling)
        work[unsigned(base + word)] = here == there
    # The words at the two ends, where a whole vector would leave the grid.
    cell = low
    while cell < high:
        if cell & 63 == 0 and cell + 64 <= high:
            cell = high & ~63
            continue
        here_one = _capped(vector.load(cells, cell, 1), cells, ceiling)
        equal = here_one == _capped(vector.load(cells, cell + step, 1), cells, ceiling)
        work[unsigned(base + (cell >> 6))] |= equal << unsigned(cell & 63)
        cell += 1
