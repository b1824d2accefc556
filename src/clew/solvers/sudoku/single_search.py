"""The search of one 9 × 9 grid, with a digit in each lane of a vector.

It deduces and guesses exactly as a lane of `simd_search` does, so both find the same solution.
"""

from typing import TypeAlias

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._core.simd.vector import Vector
from clew.solvers.sudoku import bands, branching
from clew.solvers.sudoku.bands import CELLS, SINGLES, STORED_GRID, Text, Words
from clew.solvers.sudoku.branching import Pairs

Band: TypeAlias = tuple[Vector, Vector]  # each digit's cells, and in every lane the single cells

_SOLVED, _STUCK, _CHANGED, _FAILED = 0, 1, 2, 4
_LANES = 16
_DIGITS = 0x1FF  # the lanes in use; the others hold 0

# Where each word of a grid lies, when the vectors of its three bands are joined.
_LANE_OF_WORD = np.array([word % 3 * _LANES + word // 3 for word in range(STORED_GRID)], np.uint32)


@inline
def _load(stack: Words, at: int, band: int) -> Band:
    words = vector.lane_numbers(np.uint32, _LANES) * 3 + band
    cells = vector.shuffle(vector.load(stack, at, STORED_GRID), words)
    singles = vector.splat(stack[unsigned(at + SINGLES + band)], np.uint32, _LANES)
    return vector.select(_DIGITS, cells, 0), singles


@inline
def _store(stack: Words, at: int, top: Band, middle: Band, bottom: Band) -> None:
    joined = vector.join(vector.join(top[0], middle[0]), vector.join(bottom[0], bottom[0]))
    vector.store(stack, at, vector.shuffle(joined, vector.load(_LANE_OF_WORD, 0, STORED_GRID)))
    stack[unsigned(at + SINGLES)] = vector.lane(top[1], 0)
    stack[unsigned(at + SINGLES + 1)] = vector.lane(middle[1], 0)
    stack[unsigned(at + SINGLES + 2)] = vector.lane(bottom[1], 0)


@inline
def _overlaps(once: Vector) -> tuple[Vector, Vector, Vector]:
    """In every lane, the cells that at least one, two and three of the lanes have."""
    twice = thrice = vector.splat(0, np.uint32, _LANES)
    for distance in (1, 2, 4, 8):
        partners = vector.lane_numbers(np.uint32, _LANES) ^ distance
        other_once, other_twice = vector.shuffle(once, partners), vector.shuffle(twice, partners)
        thrice |= vector.shuffle(thrice, partners) | once & other_twice | twice & other_once
        twice |= other_twice | once & other_once
        once |= other_once
    return once, twice, thrice


@inline
def _narrow_cells(cells: Vector, before: Vector) -> tuple[Band, int]:
    """Give each digit that has one place in a row that cell to itself. Say how the band stands."""
    alone = bands.alone_in_rows(cells)
    placed, homeless = _overlaps(alone)[0], signed(cells == 0) & _DIGITS
    cells = cells & ~placed | alone
    once, twice, _ = _overlaps(cells)
    singles = once & ~twice
    wrong = homeless | signed(bands.contradictions(once, twice, placed, before) != 0)
    changed, unsolved = signed(singles != before), signed(placed != CELLS)
    return (cells, singles), _FAILED * (wrong != 0) | changed & _CHANGED | unsolved & _STUCK


@inline
def _pairs(band: Band) -> int:
    _, twice, thrice = _overlaps(band[0])
    return int(signed(vector.lane(twice & ~thrice, 0)))


@inline
def _propagate(stack: Words, at: int) -> tuple[int, Pairs]:
    """Apply the rules to the grid at `stack[at:]` until no more cells become single."""
    top, middle, bottom = _load(stack, at, 0), _load(stack, at, 1), _load(stack, at, 2)
    outcome = _CHANGED
    while outcome & _CHANGED:
        cells = bands.down(
            bands.claim_rows(top[0], top[1]),
            bands.claim_rows(middle[0], middle[1]),
            bands.claim_rows(bottom[0], bottom[1]),
        )
        cells = bands.across(cells[0], cells[1], cells[2])
        top, first = _narrow_cells(cells[0], top[1])
        middle, second = _narrow_cells(cells[1], middle[1])
        bottom, third = _narrow_cells(cells[2], bottom[1])
        outcome = first | second | third
        if outcome & _FAILED:
            return _FAILED, (0, 0, 0)
    _store(stack, at, top, middle, bottom)
    return outcome, (_pairs(top), _pairs(middle), _pairs(bottom))


@kernel
def first_grid(text: Text, stack: Words) -> bool:
    """Put a puzzle at the bottom of a stack. False if a character is no digit or dot."""
    return bands.read(text, 0, stack, 0, 1)


@kernel
def dfs(stack: Words, size: int, steps: int, wanted: int, text: Text) -> tuple[int, int]:
    """Search the `size` grids on a stack, last first, for `steps` or until `wanted` are solved.

    Returns the solutions met and the size of the stack. The first is written to `text`.
    """
    found = 0
    while size and steps > 0 and found < wanted:
        steps -= 1
        at = (size - 1) * STORED_GRID
        outcome, pairs = _propagate(stack, at)
        if outcome == _STUCK:
            vector.store(stack, at + STORED_GRID, vector.load(stack, at, STORED_GRID))
            branching.guess(stack, at, pairs, stack, at + STORED_GRID, 1)
            size += 1
            continue
        size -= 1
        if outcome == _SOLVED:
            if found == 0:
                bands.write(stack, at, 1, text, 0)
            found += 1
    return found, size
