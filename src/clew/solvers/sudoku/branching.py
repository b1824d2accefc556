"""Branching on a 9 × 9 grid where deduction is stuck."""

from typing import TypeAlias

import numpy as np

from clew._core.bits import popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline
from clew._core.simd import vector
from clew.solvers.sudoku.bands import CELLS, ROW_STARTS, SINGLES, STORED_GRID, Words

Pairs: TypeAlias = tuple[int, int, int]  # for each band, the cells with two candidates


def _peer_table() -> Words:
    """For `32 * band + bit`, the cells of each band that share a row, column or box with it."""
    table = np.zeros((3, 32, 4), np.uint32)
    for row, column in np.ndindex(3, 9):
        bit = 10 * row + column
        table[:, bit, :3] = ROW_STARTS << column
        inside = 0x1FF << 10 * row | 7 * ROW_STARTS << column // 3 * 3
        table[range(3), bit, range(3)] = inside ^ 1 << bit
    return table.reshape(96, 4)


_PEERS = _peer_table()


@inline
def _impact(stack: Words, at: int, place: int, pairs: Pairs) -> int:
    """How much placing the digit whose words are `stack[at:]` would settle."""
    impact = 0
    for band in range(3):
        removed = signed(stack[unsigned(at + band)] & _PEERS[unsigned(place), band])
        impact += popcount(removed) + 2 * popcount(removed & pairs[band])
    return impact


@inline
def _choose(stack: Words, at: int, pairs: Pairs) -> tuple[int, int]:
    """The word and the bit to branch on: a cell with few candidates, each of much impact."""
    grid = vector.load(stack, at, STORED_GRID)
    best = 0
    for band in range(3):
        cells = pairs[band]
        if pairs[0] | pairs[1] | pairs[2] == 0:
            cells = CELLS & ~signed(stack[unsigned(at + SINGLES + band)])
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
def guess(stack: Words, at: int, pairs: Pairs, grids: Words, first: int, stride: int) -> None:
    """Part two copies of a stuck grid: `stack[at:]` loses a candidate, and the other takes it."""
    word, bit = _choose(stack, at, pairs)
    band, cell = word % 3, 1 << bit
    for digit in range(9):
        grids[unsigned(first + (3 * digit + band) * stride)] &= ~cell
    grids[unsigned(first + word * stride)] |= cell
    grids[unsigned(first + (SINGLES + band) * stride)] |= cell
    stack[unsigned(at + word)] &= ~cell
    stack[unsigned(at + SINGLES + band)] |= pairs[band] & cell
