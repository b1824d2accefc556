"""Deduction on sixteen 9 × 9 grids at once, one in each lane of a vector.

*Lanes* is an array with a grid in each column, and below it a few rows that sum the grid up.
"""

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline
from clew._core.simd import vector
from clew._core.simd.vector import Vector
from clew.solvers.sudoku import bands, branching
from clew.solvers.sudoku.bands import CELLS, GRID, SINGLES, Words

LANES = 16

# The rows after the grid: for each band the cells with two candidates, and for each word the
# cells that are the digit's only place in their row.
_PAIRS, _PLACED = GRID, GRID + 3
LANE_WORDS = (_PLACED + 27) * LANES


@inline
def _get(lanes: Words, word: int) -> Vector:
    return vector.load(lanes, word * LANES, LANES)


@inline
def _put(lanes: Words, word: int, value: Vector) -> None:
    vector.store(lanes, word * LANES, value)


@inline
def _claim_rows(lanes: Words, digit: int, band: int) -> Vector:
    return bands.claim_rows(_get(lanes, 3 * digit + band), _get(lanes, SINGLES + band))


@inline
def _narrow_digits(lanes: Words) -> None:
    """Apply the rules that concern one digit. Two short loops overlap better than one long."""
    for digit in range(9):
        top, middle, bottom = bands.down(
            _claim_rows(lanes, digit, 0), _claim_rows(lanes, digit, 1), _claim_rows(lanes, digit, 2)
        )
        _put(lanes, 3 * digit, top)
        _put(lanes, 3 * digit + 1, middle)
        _put(lanes, 3 * digit + 2, bottom)
    for digit in range(9):
        top, middle, bottom = bands.across(
            _get(lanes, 3 * digit), _get(lanes, 3 * digit + 1), _get(lanes, 3 * digit + 2)
        )
        _put(lanes, 3 * digit, top)
        _put(lanes, 3 * digit + 1, middle)
        _put(lanes, 3 * digit + 2, bottom)


@inline
def _narrow_cells(lanes: Words) -> tuple[int, int, int]:
    """Give each digit that has one place in a row that cell to itself, and sum the grid up."""
    nothing = vector.splat(0, np.uint32, LANES)
    wrong, new, unsolved, least = nothing, nothing, nothing, ~nothing
    for band in range(3):
        placed = nothing
        for digit in range(9):
            cells = _get(lanes, 3 * digit + band)
            alone = bands.alone_in_rows(cells)
            _put(lanes, _PLACED + 3 * digit + band, alone)
            placed |= alone
            least = vector.minimum(least, cells)  # a word with an empty row is all zero by now
        once, twice, thrice = nothing, nothing, nothing
        for digit in range(9):
            word = 3 * digit + band
            cells = _get(lanes, word) & ~placed | _get(lanes, _PLACED + word)
            _put(lanes, word, cells)
            thrice |= twice & cells
            twice |= once & cells
            once |= cells
        before, singles = _get(lanes, SINGLES + band), once & ~twice
        wrong |= bands.contradictions(once, twice, placed, before)
        new |= singles ^ before
        unsolved |= placed ^ CELLS
        _put(lanes, SINGLES + band, singles)
        _put(lanes, _PAIRS + band, twice & ~thrice)
    failed = signed(wrong != 0) | signed(least == 0)
    settled, full = signed(new == 0) & ~failed, signed(unsolved == 0)
    return failed, settled & full, settled & ~full


@inline
def propagate(lanes: Words) -> tuple[int, int, int]:
    """Apply each rule once. Return masks of the lanes that failed, are solved, and are stuck."""
    _narrow_digits(lanes)
    return _narrow_cells(lanes)


@inline
def save(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Copy a lane's grid to `stack[at:]`."""
    for word in range(GRID):
        stack[unsigned(at + word)] = lanes[unsigned(word * LANES + lane)]


@inline
def restore(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Undo `save`."""
    for word in range(GRID):
        lanes[unsigned(word * LANES + lane)] = stack[unsigned(at + word)]


@inline
def guess(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Place a digit in a stuck lane, and leave the grid without that choice at `stack[at:]`."""
    save(lanes, lane, stack, at)
    pairs = (
        signed(lanes[unsigned(_PAIRS * LANES + lane)]),
        signed(lanes[unsigned((_PAIRS + 1) * LANES + lane)]),
        signed(lanes[unsigned((_PAIRS + 2) * LANES + lane)]),
    )
    branching.guess(stack, at, pairs, lanes, lane, LANES)
