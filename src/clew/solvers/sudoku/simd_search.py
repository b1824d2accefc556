"""The two searches in lanes: many puzzles side by side, and one puzzle's many branches."""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, signed, trailing_zeros
from clew._core.jit import kernel
from clew.solvers.sudoku import bands, simd_propagation
from clew.solvers.sudoku.bands import DEEPEST, STORED_GRID, Text, Words
from clew.solvers.sudoku.simd_propagation import LANE_WORDS, LANES

LINE = 82  # bytes: a puzzle and a line end
MALFORMED, UNFINISHED = 254, 255  # in place of a count

_ALL_LANES = (1 << LANES) - 1
_LANE_STACK = DEEPEST * STORED_GRID
_MAX_GUESSES = 1 << 14  # a puzzle that needs more would hold up its slice


def new_scratch() -> Words:
    """Room for the lanes, a stack for each, and three numbers for each."""
    return np.empty(LANE_WORDS + LANES * (_LANE_STACK + 3), np.uint32)


@kernel
def solve_lines(
    text: Text, limit: int, passes: int, out: Text, counts: NDArray[np.uint8], lanes: Words
) -> int:
    """Solve puzzles from the start of `text`, taking new ones for `passes`; say how many.

    Each gets its number of solutions, up to `limit`, in `counts`, and the first in `out`.
    """
    puzzles, tops = lanes[LANE_WORDS:], lanes[LANE_WORDS + LANES :]
    guesses, stack = lanes[LANE_WORDS + 2 * LANES :], lanes[LANE_WORDS + 3 * LANES :]
    taken, busy = 0, 0
    while True:
        while busy != _ALL_LANES and taken < len(counts) and passes > 0:
            lane = trailing_zeros(~busy)
            counts[taken] = MALFORMED
            at = taken * LINE
            if bands.read(text, at, lanes, lane, LANES) and text[at + 81] == ord("\n"):
                puzzles[lane], tops[lane], guesses[lane] = taken, lane * _LANE_STACK, 0
                counts[taken] = 0
                busy |= 1 << lane
            taken += 1
        if not busy:
            return taken
        passes -= 1
        failed, solved, stuck = simd_propagation.propagate(lanes)
        solved, stuck, ended = solved & busy, stuck & busy, (failed | solved) & busy
        while solved:
            lane = trailing_zeros(solved)
            solved &= solved - 1
            puzzle = signed(puzzles[lane])
            if counts[puzzle] == 0:
                bands.write(lanes, lane, LANES, out, puzzle * LINE)
            counts[puzzle] += 1
            if counts[puzzle] == limit:
                tops[lane] = lane * _LANE_STACK
        while stuck:
            lane = trailing_zeros(stuck)
            stuck &= stuck - 1
            simd_propagation.guess(lanes, lane, stack, signed(tops[lane]))
            tops[lane] += STORED_GRID
            guesses[lane] += 1
            if guesses[lane] == _MAX_GUESSES:
                counts[puzzles[lane]] = UNFINISHED
                busy ^= 1 << lane
        while ended:
            lane = trailing_zeros(ended)
            ended &= ended - 1
            if tops[lane] == lane * _LANE_STACK:
                busy ^= 1 << lane
            else:
                tops[lane] -= STORED_GRID
                simd_propagation.restore(lanes, lane, stack, signed(tops[lane]))


@kernel
def count_grids(stack: Words, size: int, passes: int, lanes: Words) -> tuple[int, int]:
    """Search the `size` grids on a stack that all lanes share, for a number of passes.

    Returns the solutions met, and the size of the stack, which holds all that is left.
    """
    top, busy, found = size * STORED_GRID, 0, 0
    while passes > 0 and (busy or top) and top + 2 * LANES * STORED_GRID <= len(stack):
        while busy != _ALL_LANES and top:
            lane = trailing_zeros(~busy)
            busy |= 1 << lane
            top -= STORED_GRID
            simd_propagation.restore(lanes, lane, stack, top)
        passes -= 1
        failed, solved, stuck = simd_propagation.propagate(lanes)
        found += popcount(solved & busy)
        busy &= ~(failed | solved)
        stuck &= busy
        while stuck:
            simd_propagation.guess(lanes, trailing_zeros(stuck), stack, top)
            stuck &= stuck - 1
            top += STORED_GRID
    while busy:
        simd_propagation.save(lanes, trailing_zeros(busy), stack, top)
        busy &= busy - 1
        top += STORED_GRID
    return found, top // STORED_GRID
