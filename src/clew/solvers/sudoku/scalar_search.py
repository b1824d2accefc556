"""Depth-first search on a grid of any size, held as a mask of candidates for each cell."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, signed, unsigned
from clew._core.jit import inline, kernel

Masks: TypeAlias = NDArray[np.uint32]
Houses: TypeAlias = NDArray[np.uint32]

_FAILED, _STUCK, _CHANGED = -1, 0, 1


@inline
def _singles(grid: Masks, houses: Houses, house: int) -> int:
    """Apply naked and hidden singles to one row, column or box."""
    side = houses.shape[1]
    once, twice, taken, clash = 0, 0, 0, 0
    for place in range(side):
        digits = signed(grid[houses[unsigned(house), unsigned(place)]])
        single = digits if digits & (digits - 1) == 0 else 0
        clash |= taken & single
        taken |= single
        twice |= once & digits
        once |= digits
    if clash or once != (1 << side) - 1:
        return _FAILED
    if twice == once & ~taken:
        return _STUCK
    for place in range(side):
        cell = houses[unsigned(house), unsigned(place)]
        digits = signed(grid[cell])
        if digits & (digits - 1):
            hidden = digits & ~twice
            if hidden & (hidden - 1) or digits & ~taken == 0:
                return _FAILED
            grid[cell] = hidden if hidden else digits & ~taken
    return _CHANGED


@inline
def _locked_candidates(grid: Masks, houses: Houses, first: int, box: int, segments: Masks) -> int:
    """Apply locked candidates to the `box` rows, or columns, from house `first` on.

    A segment is what a line shares with a box. A digit that a line has in one segment only
    leaves the rest of that box, and likewise with line and box exchanged.
    """
    for line in range(box):
        for part in range(box):
            digits = 0
            for place in range(part * box, (part + 1) * box):
                digits |= signed(grid[houses[unsigned(first + line), unsigned(place)]])
            segments[unsigned(line * box + part)] = digits
    line_only, box_only = segments[box * box :], segments[box * box + box :]
    for index in range(box):
        line_once, line_twice, box_once, box_twice = 0, 0, 0, 0
        for other in range(box):
            along = signed(segments[unsigned(index * box + other)])
            across = signed(segments[unsigned(other * box + index)])
            line_once, line_twice = line_once | along, line_twice | line_once & along
            box_once, box_twice = box_once | across, box_twice | box_once & across
        line_only[index], box_only[index] = line_once & ~line_twice, box_once & ~box_twice
    outcome = _STUCK
    for line in range(box):
        for part in range(box):
            barred = 0
            for other in range(box):
                if other != line:
                    barred |= signed(segments[unsigned(other * box + part)] & line_only[other])
                if other != part:
                    barred |= signed(segments[unsigned(line * box + other)] & box_only[other])
            if barred & signed(segments[unsigned(line * box + part)]):
                outcome = _CHANGED
                for place in range(part * box, (part + 1) * box):
                    cell = houses[first + line, place]
                    grid[cell] &= ~barred
                    if grid[cell] == 0:
                        return _FAILED
    return outcome


@inline
def _propagate(grid: Masks, houses: Houses, box: int, scratch: Masks) -> bool:
    """Apply the rules until none helps. False if the grid has no solution."""
    outcome = _CHANGED
    while outcome == _CHANGED:
        outcome = _STUCK
        for house in range(len(houses)):
            outcome |= _singles(grid, houses, house)
            if outcome == _FAILED:
                return False
        if outcome == _STUCK:
            for band in range(2 * box):
                outcome |= _locked_candidates(grid, houses, band * box, box, scratch)
    return outcome == _STUCK


@inline
def _choose(grid: Masks, houses: Houses, box: int) -> int:
    """The open cell with the fewest candidates and then the most effect on its houses, or -1."""
    side = box * box
    best, best_score = -1, 0
    for cell in range(len(grid)):
        digits = signed(grid[cell])
        score = side + 1 - popcount(digits) << 16
        if digits & (digits - 1) == 0 or score >> 16 < best_score >> 16:
            continue
        row, column = divmod(cell, side)
        for house in (row, side + column, 2 * side + row // box * box + column // box):
            for place in range(side):
                near = signed(grid[houses[unsigned(house), unsigned(place)]])
                score += popcount(near & digits) * (256 >> min(popcount(near), 8)) >> 2
        if score > best_score:
            best, best_score = cell, score
    return best


@kernel
def dfs(
    stack: Masks, size: int, steps: int, wanted: int, houses: Houses, box: int, scratch: Masks
) -> tuple[int, int]:
    """Search the `size` grids on a stack, last first, for `steps` or until `wanted` are solved.

    Returns the solutions met and the size of the stack. The first goes to the stack's last row.
    """
    found = 0
    while size and steps > 0 and found < wanted:
        steps -= 1
        grid = stack[size - 1]
        if not _propagate(grid, houses, box, scratch):
            size -= 1
            continue
        cell = _choose(grid, houses, box)
        if cell >= 0 or found == 0:
            copy = stack[size if cell >= 0 else -1]
            for other in range(len(grid)):
                copy[unsigned(other)] = grid[unsigned(other)]
        if cell < 0:
            found, size = found + 1, size - 1
        else:
            digit = signed(grid[cell]) & -signed(grid[cell])
            grid[cell] ^= digit
            stack[size, cell] = digit
            size += 1
    return found, size
