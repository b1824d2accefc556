"""Deduction and guessing on 9 × 9 grids, one grid in each vector lane.

A *band* is three rows. A *grid* is 27 words: word `3 * digit + band` marks the cells of that
band where the digit may still go, at bit `10 * row + column`. The spare bit after each row lets
one subtraction work on all three rows. *Lanes* is an array with one grid in each column, and
below it a few rows that sum the grid up.

A *triad* is the three cells that a box shares with a row or a column. Deducing by triads comes
from the JCZSolve and tdoku solvers.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline
from clew._core.vector import Vector

Words: TypeAlias = NDArray[np.uint32]
Text: TypeAlias = NDArray[np.uint8]

LANES = 16
_GRID = 27
STORED_GRID = 32  # words that a grid takes on a stack, where it is read as one vector

# The rows of lanes after the grid: for each band the cells with one candidate and those with two,
# and for each word the cells that are the digit's only place in their row.
_SINGLES, _PAIRS, _PLACED = 27, 30, 33
LANE_WORDS = (_PLACED + _GRID) * LANES

_ROW = 0x1FF
_ROW_STARTS = 1 | 1 << 10 | 1 << 20
_CELLS = _ROW * _ROW_STARTS
_SPARE_BITS = _ROW_STARTS << 9
_TRIAD_STARTS = 0b001001001 * _ROW_STARTS

_BIT_OF_CELL = np.array([cell + cell // 9 for cell in range(27)], np.uint8)
_CELL_OF_BIT = np.array([min(bit - bit // 10, 26) for bit in range(32)], np.uint8)
_ONE = ord("1")


def _peer_table() -> Words:
    """For `32 * band + bit`, the cells of each band that share a row, column or box with it."""
    table = np.zeros((3, 32, 4), np.uint32)
    for bit in _BIT_OF_CELL.tolist():
        row, column = divmod(bit, 10)
        table[:, bit, :3] = _ROW_STARTS << column
        inside = _ROW << 10 * row | 7 * _ROW_STARTS << column // 3 * 3
        table[range(3), bit, range(3)] = inside ^ 1 << bit
    return table.reshape(96, 4)


_PEERS = _peer_table()


@inline
def _get(lanes: Words, word: int) -> Vector:
    return vector.load(lanes, word * LANES, LANES)


@inline
def _put(lanes: Words, word: int, value: Vector) -> None:
    vector.store(lanes, word * LANES, value)


@inline
def _blend(mask: int, inside: Vector, outside: Vector) -> Vector:
    return outside ^ ((inside ^ outside) & mask)


@inline
def _rows_with(cells: Vector) -> Vector:
    """All cells of the rows that hold any of `cells`."""
    carries = (cells + _CELLS) & _SPARE_BITS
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
def _across(top: Vector, middle: Vector, bottom: Vector) -> tuple[Vector, Vector, Vector]:
    """In a band, a digit takes one triad in each row and one in each box."""
    kept = _matchable(_fold(top, middle, bottom, 1, _TRIAD_STARTS), 3, 7 * _ROW_STARTS << 6)
    return (
        top & (kept & _TRIAD_STARTS) * 7,
        middle & (kept >> 1 & _TRIAD_STARTS) * 7,
        bottom & (kept >> 2 & _TRIAD_STARTS) * 7,
    )


@inline
def _down(top: Vector, middle: Vector, bottom: Vector) -> tuple[Vector, Vector, Vector]:
    """In three boxes above each other, a digit takes one triad in each column and each box."""
    kept = _matchable(_fold(top, middle, bottom, 10, _ROW), 1, _TRIAD_STARTS << 2)
    return (
        top & (kept & _ROW) * _ROW_STARTS,
        middle & (kept >> 10 & _ROW) * _ROW_STARTS,
        bottom & (kept >> 20) * _ROW_STARTS,
    )


@inline
def _claim_rows(lanes: Words, digit: int, band: int) -> Vector:
    """A digit's cells, less the rest of each row where a cell has no other candidate."""
    cells = _get(lanes, 3 * digit + band)
    claimed = cells & _get(lanes, _SINGLES + band)
    return cells & ~_rows_with(claimed) | claimed


@inline
def _narrow_digits(lanes: Words) -> None:
    """Apply the rules that concern one digit. Two short loops overlap better than one long."""
    for digit in range(9):
        top, middle, bottom = _down(
            _claim_rows(lanes, digit, 0), _claim_rows(lanes, digit, 1), _claim_rows(lanes, digit, 2)
        )
        _put(lanes, 3 * digit, top)
        _put(lanes, 3 * digit + 1, middle)
        _put(lanes, 3 * digit + 2, bottom)
    for digit in range(9):
        top, middle, bottom = _across(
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
            alone = cells & ~_rows_with(cells & (cells - _ROW_STARTS))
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
        before, singles = _get(lanes, _SINGLES + band), once & ~twice
        # An empty cell, two digits placed in one cell, or one digit claiming a row twice.
        wrong |= once ^ _CELLS | placed & twice | before & ~placed
        new |= singles ^ before
        unsolved |= placed ^ _CELLS
        _put(lanes, _SINGLES + band, singles)
        _put(lanes, _PAIRS + band, twice & ~thrice)
    failed = signed(wrong != 0) | signed(least == 0)
    settled, full = signed(new == 0) & ~failed, signed(unsolved == 0)
    return failed, settled & full, settled & ~full


@inline
def deduce(lanes: Words) -> tuple[int, int, int]:
    """Apply each rule once. Return masks of the lanes that failed, are solved, and are stuck."""
    _narrow_digits(lanes)
    return _narrow_cells(lanes)


@inline
def save(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Copy a lane's grid, and its single cells, to `stack[at:]`."""
    for word in range(_PAIRS):
        stack[unsigned(at + word)] = lanes[unsigned(word * LANES + lane)]


@inline
def restore(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Undo `save`."""
    for word in range(_PAIRS):
        lanes[unsigned(word * LANES + lane)] = stack[unsigned(at + word)]


@inline
def _impact(stack: Words, at: int, place: int, pairs: tuple[int, int, int]) -> int:
    """How much placing the digit whose words are `stack[at:]` would settle."""
    impact = 0
    for band in range(3):
        removed = signed(stack[unsigned(at + band)] & _PEERS[unsigned(place), band])
        impact += popcount(removed) + 2 * popcount(removed & pairs[band])
    return impact


@inline
def _choose(stack: Words, at: int, pairs: tuple[int, int, int]) -> tuple[int, int]:
    """The word and the bit to branch on: a cell with few candidates, each of much impact."""
    grid = vector.load(stack, at, STORED_GRID)
    best = 0
    for band in range(3):
        cells = pairs[band]
        if pairs[0] | pairs[1] | pairs[2] == 0:
            cells = _CELLS & ~signed(stack[unsigned(at + _SINGLES + band)])
        while cells:
            bit = trailing_zeros(cells)
            for _ in range(3):  # weighing every cell costs more than the better guess saves
                cells &= cells - 1
            words = signed(grid & 1 << bit != 0) >> band & 0o111111111
            first, second = trailing_zeros(words), trailing_zeros(words & words - 1)
            one = _impact(stack, at + first, 32 * band + bit, pairs)
            other = _impact(stack, at + second, 32 * band + bit, pairs)
            score = (9 - popcount(words) << 12) + (one + 1) * (other + 1)
            word = select(one > other, first, second) + band
            best = max(best, score << 10 | word << 5 | bit)
    return best >> 5 & 31, best & 31


@inline
def guess(lanes: Words, lane: int, stack: Words, at: int) -> None:
    """Place a digit in a stuck lane, and leave the grid without that choice at `stack[at:]`."""
    save(lanes, lane, stack, at)
    pairs = (
        signed(lanes[unsigned(_PAIRS * LANES + lane)]),
        signed(lanes[unsigned((_PAIRS + 1) * LANES + lane)]),
        signed(lanes[unsigned((_PAIRS + 2) * LANES + lane)]),
    )
    word, bit = _choose(stack, at, pairs)
    band, cell = word % 3, 1 << bit
    for digit in range(9):
        lanes[unsigned((3 * digit + band) * LANES + lane)] &= ~cell
    lanes[unsigned(word * LANES + lane)] |= cell
    lanes[unsigned((_SINGLES + band) * LANES + lane)] |= cell
    stack[unsigned(at + word)] &= ~cell
    stack[unsigned(at + _SINGLES + band)] |= pairs[band] & cell


@inline
def read(text: Text, at: int, lanes: Words, lane: int) -> bool:
    """Put the 81 characters at `text[at:]` in a lane. False if one is no digit or dot."""
    valid = True
    for band in range(3):
        cells = vector.load(text, at + 27 * band, 27)
        cells = vector.shuffle(cells, vector.load(_CELL_OF_BIT, 0, 32))
        blanks = signed(cells == ord(".")) | signed(cells == ord("0"))
        givens = signed(cells - _ONE < 9)
        valid &= (blanks | givens) & _CELLS == _CELLS
        for digit in range(9):
            places = (signed(cells == _ONE + digit) | blanks) & _CELLS
            lanes[unsigned((3 * digit + band) * LANES + lane)] = places
        lanes[unsigned((_SINGLES + band) * LANES + lane)] = givens & _CELLS
    return valid


@inline
def write(lanes: Words, lane: int, text: Text, at: int) -> None:
    """Write a solved lane's 81 digits at `text[at:]`."""
    for band in range(3):
        cells = vector.splat(_ONE, np.uint8, 32)
        for digit in range(1, 9):
            places = lanes[unsigned((3 * digit + band) * LANES + lane)]
            cells = vector.select(places, _ONE + digit, cells)
        vector.store(text, at + 27 * band, vector.shuffle(cells, vector.load(_BIT_OF_CELL, 0, 27)))
