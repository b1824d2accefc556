"""A tour of any board in linear time, spliced together from small blocks.

The block that holds the start gets an open tour, and every other is covered by loops. Where a
move of one piece runs beside a move of another, exchanging them for the two moves across joins
the pieces. The blocks for boards three and four wide follow Schwenk's constructions.
"""

from random import Random

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.solvers.tours.board import KNIGHT_MOVES, Board
from clew.solvers.tours.warnsdorff import warnsdorff_tour

Squares = NDArray[np.int32]

_MOVES = np.array(KNIGHT_MOVES, np.int64)
#: From this length on, only its colouring can deny a board three wide a tour.
SURE_LENGTH_OF_THREE = 9
# By width: the length of a filling block, and the least length of the start's block, no less.
# Blocks of 6 × 5 are avoided, since their few closed tours take long to find.
_BLOCK_LENGTHS = {3: (4, SURE_LENGTH_OF_THREE), 4: (3, 5), 5: (8, 8)}
_WIDE_BLOCK_SIDES = (6, 6)
_SQUARES_PER_FILL = 1 << 20  # Ctrl-C is not heard during one NumPy call
# The loops of a narrow filling block that lies after the start. The step from 1 back to 0 in the
# first is no move, but it is the only one there that a splice can take out.
_NARROW_LOOPS = {
    3: [[0, 7, 2, 3, 10, 5, 6, 11, 4, 9, 8, 1]],
    4: [[0, 6, 8, 1, 7, 9], [3, 5, 11, 2, 4, 10]],
}


def build_tour(board: Board, transposed: bool) -> Squares:
    """The (row, column) of each square of a tour, or the reverse pair. The board must have one."""
    random = Random(0)
    cells = np.empty((board.squares, 2), np.int32)
    while True:  # now and then, the blocks' tours offer no place for a splice
        cover, pieces = _cover(board, random)
        _splice(cover, board.length, board.width, np.arange(pieces, dtype=np.int32))
        if _follow(cover, board.width, board.start, int(transposed), cells):
            return cells


def _cover(board: Board, random: Random) -> tuple[Squares, int]:
    """For each square, the offsets to its two partners (0 for none) and its piece's number."""
    length, width, row, column = board
    cover = np.empty((length, width, 3), np.int32)
    pieces = 0
    for top, downs, tall in _runs(length, row, *_BLOCK_LENGTHS.get(width, _WIDE_BLOCK_SIDES)):
        for left, acrosses, wide in _runs(width, column, *_WIDE_BLOCK_SIDES):
            bottom, right = top + downs * tall, left + acrosses * wide
            opened = top <= row < bottom and left <= column < right
            if opened or width not in _NARROW_LOOPS:
                start = (row - top) * wide + column - left if opened else 0
                loops = np.array([warnsdorff_tour(tall, wide, start, not opened, random)])
            else:
                loops = np.array(_NARROW_LOOPS[width])
                loops = loops if top > row else tall * wide - 1 - loops
            block = _block(loops, opened, wide, width).reshape(tall, 1, wide, 3)
            blocks = cover[top:bottom, left:right].reshape(downs, tall, acrosses, wide, 3)
            numbers = np.arange(downs * acrosses, dtype=np.int32).reshape(downs, 1, acrosses, 1)
            step = 1 + _SQUARES_PER_FILL // (tall * width)
            for first in range(0, downs, step):
                blocks[first : first + step] = block
                firsts = pieces + len(loops) * numbers[first : first + step]
                blocks[first : first + step, ..., 2] += firsts
            pieces += len(loops) * numbers.size
    return cover.reshape(-1, 3), pieces


def _runs(size: int, place: int, filler: int, least: int) -> list[tuple[int, int, int]]:
    """Cut a side into fillers, the block that holds `place`, and fillers: (first, blocks, size)."""
    fillers = max(0, (size - least) // filler)
    before = min(fillers, place // filler)
    after = fillers - before
    runs = [
        (0, before, filler),
        (before * filler, 1, size - fillers * filler),
        (size - after * filler, after, filler),
    ]
    return [run for run in runs if run[1]]


def _block(loops: NDArray[np.int64], opened: bool, wide: int, width: int) -> Squares:
    """The cover of one block that is `wide` squares across, on a board `width` across."""
    on_board = loops // wide * width + loops % wide
    block = np.empty((loops.size, 3), np.int32)
    block[loops, 0] = np.roll(on_board, 1, axis=1) - on_board
    block[loops, 1] = np.roll(on_board, -1, axis=1) - on_board
    block[loops, 2] = np.arange(len(loops))[:, None]
    if opened:
        block[loops[0, 0], 0] = block[loops[0, -1], 1] = 0
    return block


@inline
def _find(parents: Squares, piece: int) -> int:
    while parents[piece] != piece:
        parents[piece] = parents[parents[piece]]
        piece = parents[piece]
    return piece


@inline
def _is_move(square: int, other: int, width: int) -> bool:
    return abs((square // width - other // width) * (square % width - other % width)) == 2


@inline
def _repartner(cover: Squares, square: int, old: int, new: int) -> None:
    cover[square, int(cover[square, 1] == old - square)] = new - square


@inline
def _exchange(cover: Squares, square: int, other: int, width: int) -> bool:
    """Join two squares a move apart, if a partner of each can be joined as well."""
    for sides in range(4):
        partner, others = square + cover[square, sides & 1], other + cover[other, sides >> 1]
        if partner != square and others != other and _is_move(partner, others, width):
            _repartner(cover, square, partner, other)
            _repartner(cover, other, others, square)
            _repartner(cover, partner, square, others)
            _repartner(cover, others, other, partner)
            return True
    return False


@kernel
def _splice(cover: Squares, length: int, width: int, parents: Squares) -> None:
    steps = 0
    for row in range(length):
        steps = poll_after(steps + width)
        for column in range(width):
            square = row * width + column
            for move in range(4):
                down, across = row + _MOVES[move, 0], column + _MOVES[move, 1]
                other = down * width + across
                if down < length and 0 <= across < width and cover[other, 2] != cover[square, 2]:
                    ours = _find(parents, cover[square, 2])
                    theirs = _find(parents, cover[other, 2])
                    if ours != theirs and _exchange(cover, square, other, width):
                        parents[theirs] = ours


@kernel
def _follow(cover: Squares, width: int, start: int, row_place: int, cells: Squares) -> bool:
    """Walk from the start, and say whether knight's moves lead through the whole board."""
    previous = square = start
    steps = 0
    for step in range(len(cells)):
        steps = poll_after(steps + 1)
        if step > 0 and not _is_move(previous, square, width):
            return False
        cells[step, row_place], cells[step, 1 - row_place] = square // width, square % width
        # The two offsets are the way back and the way on.
        previous, square = square, 2 * square + cover[square, 0] + cover[square, 1] - previous
    return True
