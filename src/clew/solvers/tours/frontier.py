"""One step of a sweep that counts tours by what they look like at its frontier.

The sweep settles one square after another, choosing its moves to later squares. Choices that
leave the unsettled squares in the same state have the same completions, so they are counted
together. A row holds such a state and its count: see `state_counts`.

A state has a byte for each square within a move of the settled ones, at the square's number
modulo `window(width)`. It says that the square is UNTOUCHED, FULL, joined by a path to an end of
the tour (TAIL), or joined by a path to the square at byte b (MATED + b).
"""

import numpy as np

from clew._core.bits import popcount, trailing_zeros, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew.solvers.tours.board import KNIGHT_MOVES, Board
from clew.solvers.tours.state_counts import copy_row

UNTOUCHED, FULL, TAIL, MATED = range(4)
MAX_WIDTH = 61  # so that a mate fits in seven bits
_ENDED = 128  # the spare bit of the first byte: the tour's last square is chosen
_MAX_SUCCESSORS = 12
_MOVES = np.array(KNIGHT_MOVES, np.int64)


@inline
def window(width: int) -> int:
    return 2 * width + 2


def state_words(width: int) -> int:
    return -(-window(width) // 8)


def successors(rows: Words, board: Board, step: int, end_weight: int, last_end: bool) -> Words:
    """Bring square `step` into the frontier, and settle the square that reaches just as far.

    The tour may end on the new square if `end_weight`, the tours that each then stands for, is
    not 0. It must end there if it is the `last_end` and none was chosen.
    """
    plan = board.length, board.width, board.start, step, end_weight, last_end
    reach = np.empty((2, 4), np.int64)
    # Pages that are never written cost nothing.
    out = np.empty((_MAX_SUCCESSORS * len(rows), rows.shape[1]), np.int64)
    words, stride = state_words(board.width), rows.shape[1]
    return out[: _expand(rows.ravel(), words, stride, *plan, reach, out.ravel())]


@inline
def _get(rows: Words, state: int, place: int) -> int:
    return int(rows[unsigned(state + (place >> 3))] >> (8 * (place & 7)) & 127)


@inline
def _set(rows: Words, state: int, place: int, mark: int) -> None:
    rows[unsigned(state + (place >> 3))] ^= (_get(rows, state, place) ^ mark) << (8 * (place & 7))


@inline
def _moves_needed(mark: int) -> int:
    return int(mark != FULL) + int(mark == UNTOUCHED)


@inline
def _link(rows: Words, state: int, here: int, there: int, may_finish: bool) -> bool:
    """Add a move between two squares, unless it closes a loop or finishes the tour too soon."""
    near, far = _get(rows, state, here), _get(rows, state, there)
    if near == MATED + there or (near == TAIL and far == TAIL and not may_finish):
        return False
    _set(rows, state, here, FULL)
    _set(rows, state, there, FULL)
    near = MATED + here if near == UNTOUCHED else near
    far = MATED + there if far == UNTOUCHED else far
    if near != TAIL:
        _set(rows, state, near - MATED, far)
    if far != TAIL:
        _set(rows, state, far - MATED, near)
    return True


@inline
def _later_neighbours(length: int, width: int, square: int, reach: Words) -> int:
    """List the later squares a move away: their bytes, and the moves open to them afterwards."""
    count = 0
    for move in range(4 if square >= 0 else 0):
        row, column = square // width + _MOVES[move, 0], square % width + _MOVES[move, 1]
        if row < length and 0 <= column < width:
            reach[0, count], reach[1, count] = (row * width + column) % window(width), 0
            for other in range(8):
                down, across = row + _MOVES[other, 0], column + _MOVES[other, 1]
                if down < length and 0 <= across < width and down * width + across > square:
                    reach[1, count] += 1
            count += 1
    return count


@kernel
def _expand(
    layer: Words,
    words: int,
    stride: int,
    length: int,
    width: int,
    start: int,
    step: int,
    end_weight: int,
    last_end: bool,
    reach: Words,
    out: Words,
) -> int:
    square = step + 1 - window(width)
    entering, here = step % window(width), square % window(width)
    neighbours = _later_neighbours(length, width, square, reach)
    may_finish = step >= length * width - 1
    state = 0
    for parent in range(0, len(layer), stride):
        needed = _moves_needed(_get(layer, parent, here)) if square >= 0 else 0
        ended = layer[parent] & _ENDED != 0
        for ends in range(int(last_end and not ended), 1 + int(end_weight > 0 and not ended)):
            tail = ends == 1 or step == start
            free = forced = 0
            for move in range(neighbours):
                place = reach[0, move]
                wanted = _moves_needed(_get(layer, parent, place)) - (tail and place == entering)
                free |= (wanted > 0) << move
                forced |= (wanted > reach[1, move]) << move
            optional = free & ~forced
            extra = optional + 1
            while extra:
                extra = (extra - 1) & optional
                moves = forced | extra
                if popcount(moves) != needed:
                    continue
                copy_row(layer, parent, out, state, stride)
                if tail:
                    _set(out, state, entering, TAIL)
                while moves and _link(
                    out, state, here, reach[0, trailing_zeros(moves)], may_finish
                ):
                    moves &= moves - 1
                if moves:
                    continue
                _set(out, state, here, UNTOUCHED)
                if ends:  # this happens once in a tour, so one limb's spare bits can take it
                    out[state] |= _ENDED
                    for limb in range(words, stride):
                        out[state + limb] *= end_weight
                state += stride
    return state // stride
