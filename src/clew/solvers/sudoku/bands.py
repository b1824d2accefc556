"""A 9 × 9 grid as bit masks, and the rules that concern one digit, for vectors of them.

A *band* is three rows. A *grid* is 27 words: word `3 * digit + band` marks the cells of that
band where the digit may still go, at bit `10 * row + column`. The spare bit after each row lets
one subtraction work on all three rows. Three more words mark each band's single cells, which
have one candidate. In an array, word w of a grid is at `first + w * stride`.

A *triad* is the three cells that a box shares with a row or a column. Deducing by triads comes
from the JCZSolve and tdoku solvers.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.jit import inline
from clew._core.simd import vector
from clew._core.simd.vector import Vector

Words: TypeAlias = NDArray[np.uint32]
Text: TypeAlias = NDArray[np.uint8]

SINGLES, GRID = 27, 30  # the first word of the single cells, and the words in all
STORED_GRID = 32  # words that a grid takes on a stack, where it is read as one vector
DEEPEST = 82  # grids on a stack, since each guess fills another cell

_ROW = 0x1FF
ROW_STARTS = 1 | 1 << 10 | 1 << 20
CELLS = _ROW * ROW_STARTS
_SPARE_BITS = ROW_STARTS << 9
_TRIAD_STARTS = 0b001001001 * ROW_STARTS

_BIT_OF_CELL = np.array([cell + cell // 9 for cell in range(27)], np.uint8)
_CELL_OF_BIT = np.array([min(bit - bit // 10, 26) for bit in range(32)], np.uint8)
_ONE = ord("1")


@inline
def _blend(mask: int, inside: Vector, outside: Vector) -> Vector:
    return outside ^ ((inside ^ outside) & mask)


@inline
def _rows_with(cells: Vector) -> Vector:
    """All cells of the rows that hold any of `cells`."""
    carries = (cells + CELLS) & _SPARE_BITS
    return carries - (carries >> 9)


@inline
def _rotate(bits: Vector, step: int, last: int) -> Vector:
    """Rotate each group of three bits that lie `step` apart; `last` marks every third."""
    return _blend(last, bits << 2 * step, bits >> step)


@inline
def _matchable(triads: Vector, step: int, last: int) -> Vector:
    """Keep the entries of 3 × 3 bit matrices that are part of some permutation.

    A matrix's rows lie 10 bits apart, and its columns `step` bits.
    """
    below, above = triads >> 10 | triads << 20, triads >> 20 | triads << 10
    minors = below & _rotate(above, step, last) | above & _rotate(below, step, last)
    return triads & _rotate(minors, step, last)


@inline
def _fold(top: Vector, middle: Vector, bottom: Vector, step: int, starts: int) -> Vector:
    """Give each triad, whose cells lie `step` bits apart, one bit; and interleave the bands."""
    top = top | top >> step | top >> 2 * step
    middle = middle << step | middle | middle >> step
    bottom = bottom << 2 * step | bottom << step | bottom
    return _blend(starts, top, _blend(starts << step, middle, bottom & starts << 2 * step))


@inline
def across(top: Vector, middle: Vector, bottom: Vector) -> tuple[Vector, Vector, Vector]:
    """In a band, a digit takes one triad in each row and one in each box."""
    kept = _matchable(_fold(top, middle, bottom, 1, _TRIAD_STARTS), 3, 7 * ROW_STARTS << 6)
    return (
        top & (kept & _TRIAD_STARTS) * 7,
        middle & (kept >> 1 & _TRIAD_STARTS) * 7,
        bottom & (kept >> 2 & _TRIAD_STARTS) * 7,
    )


@inline
def down(top: Vector, middle: Vector, bottom: Vector) -> tuple[Vector, Vector, Vector]:
    """In three boxes above each other, a digit takes one triad in each column and each box."""
    kept = _matchable(_fold(top, middle, bottom, 10, _ROW), 1, _TRIAD_STARTS << 2)
    return (
        top & (kept & _ROW) * ROW_STARTS,
        middle & (kept >> 10 & _ROW) * ROW_STARTS,
        bottom & (kept >> 20) * ROW_STARTS,
    )


@inline
def claim_rows(cells: Vector, singles: Vector) -> Vector:
    """A digit's cells, less the rest of each row where a cell has no other candidate."""
    claimed = cells & singles
    return cells & ~_rows_with(claimed) | claimed


@inline
def alone_in_rows(cells: Vector) -> Vector:
    """Those of a digit's cells that are its only place in their row."""
    return cells & ~_rows_with(cells & (cells - ROW_STARTS))


@inline
def contradictions(once: Vector, twice: Vector, placed: Vector, singles: Vector) -> Vector:
    """Cells that are empty, have two digits placed, or claim a row that another has claimed.

    `once` and `twice` have at least so many candidates; `singles` had one before this pass.
    """
    return once ^ CELLS | placed & twice | singles & ~placed


@inline
def read(text: Text, at: int, grids: Words, first: int, stride: int) -> bool:
    """Make a grid of the 81 characters at `text[at:]`. False if one is no digit or dot."""
    valid = True
    for band in range(3):
        cells = vector.load(text, at + 27 * band, 27)
        cells = vector.shuffle(cells, vector.load(_CELL_OF_BIT, 0, 32))
        blanks = signed(cells == ord(".")) | signed(cells == ord("0"))
        givens = signed(cells - _ONE < 9)
        valid &= (blanks | givens) & CELLS == CELLS
        for digit in range(9):
            places = (signed(cells == _ONE + digit) | blanks) & CELLS
            grids[unsigned(first + (3 * digit + band) * stride)] = places
        grids[unsigned(first + (SINGLES + band) * stride)] = givens & CELLS
    return valid


@inline
def write(grids: Words, first: int, stride: int, text: Text, at: int) -> None:
    """Write a solved grid's 81 digits at `text[at:]`."""
    for band in range(3):
        cells = vector.splat(_ONE, np.uint8, 32)
        for digit in range(1, 9):
            places = grids[unsigned(first + (3 * digit + band) * stride)]
            cells = vector.select(places, _ONE + digit, cells)
        vector.store(text, at + 27 * band, vector.shuffle(cells, vector.load(_BIT_OF_CELL, 0, 27)))
