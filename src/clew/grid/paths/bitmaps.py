"""A 2-D grid as bits, by rows and by columns, for looking 64 cells ahead at a time.

A shortest path by side, king or octile moves that cuts no corners need only bend at a *corner*: a
free cell diagonally off a wall, with both cells between them free. Searches on these bitmaps go
from corner to corner in *legs*: first diagonally, then straight.

A *spot* is a cell's position in the bitmaps, `y << 32 | x`, which have a border of walls.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew.grid.paths.terrain import Terrain

Words: TypeAlias = NDArray[np.uint64]
#: The planes one after another, the corners before each word, and a plane's height and width.
Bitmaps: TypeAlias = tuple[Words, NDArray[np.int32], int, int]

TOP, LEFT = 1, 8  # the spot of the first cell
X_BITS = 2**32 - 1

# Each pair holds a plane by rows, then one by columns.
_WALLS, _FORWARD_STOPS, _BACKWARD_STOPS, _CORNERS = 0, 2, 4, 6
_PLANES = 8
_MARGIN = 2  # words before the first plane and after the last, for reads that straddle an end
_ONE = np.uint64(1)


def suits(terrain: Terrain) -> bool:
    """Tell whether paths on a terrain bend only at corners, and its bitmaps would be compact."""
    shape, moves = terrain.passable.shape, terrain.moves
    if terrain.cost is not None or len(shape) != 2 or min(shape) < 8:
        return False
    return moves.guards_corners or moves.name == "sides"


def drawn(passable: NDArray[np.bool_], every_corner: bool) -> tuple[Bitmaps, int]:
    """Make the bitmaps, and count the corners.

    A look stops at a wall, and at `every_corner` or only at one whose wall it has just passed.
    """
    rows, columns = passable.shape
    height, width = (rows + TOP + 64) & -64, (columns + LEFT + 64) & -64
    size = height * width // 64
    words = np.empty(_PLANES * size + 2 * _MARGIN, np.uint64)
    words[: _MARGIN + size] = 0
    free = words[_MARGIN : _MARGIN + size].view(np.uint8).reshape(height, -1)
    packed = np.packbits(passable, axis=1, bitorder="little")
    free[TOP : TOP + rows, LEFT // 8 : LEFT // 8 + packed.shape[1]] = packed
    bitmaps = words, np.empty(size, np.int32), height, width
    return bitmaps, _draw(bitmaps, every_corner)


def most_stops(bitmaps: Bitmaps) -> int:
    """Bound the stops met from one spot: two from each step of the four diagonals."""
    return 8 * min(bitmaps[2:])


@kernel
def _draw(bitmaps: Bitmaps, every_corner: bool) -> int:
    words, ranks, height, width = bitmaps
    size = len(ranks)
    for at in range(_MARGIN, _MARGIN + size):
        words[unsigned(at)] = ~words[unsigned(at)]
    for block in range(size // 64):
        down, across = divmod(block, width // 64)
        source = _MARGIN + down * width + across
        _transpose(
            words, source, width // 64, _MARGIN + size + across * height + down, height // 64
        )
    for plane in range(2):
        _draw_stops(words, _MARGIN + plane * size, size, (width, height)[plane] // 64, every_corner)
    corners = 0
    for at in range(size):
        ranks[unsigned(at)] = corners
        corners += popcount(words[unsigned(_MARGIN + _CORNERS * size + at)])
    return corners


@inline
def _transpose(words: Words, source: int, source_step: int, target: int, target_step: int) -> None:
    """Copy a block of 64 × 64 bits, and turn it over by swapping ever smaller quarters."""
    block = len(words) - 64  # the last plane is drawn later
    for line in range(64):
        words[unsigned(block + line)] = words[unsigned(source + line * source_step)]
    mask = unsigned(X_BITS)
    for level in range(6):
        half = 32 >> level
        for pair in range(32):
            upper = block + pair + (pair & -half)
            low, high = words[unsigned(upper)], words[unsigned(upper + half)]
            change = (low >> unsigned(half) ^ high) & mask
            words[unsigned(upper)] = low ^ change << unsigned(half)
            words[unsigned(upper + half)] = high ^ change
        mask ^= mask << unsigned(half >> 1)
    for line in range(64):
        words[unsigned(target + line * target_step)] = words[unsigned(block + line)]


@inline
def _draw_stops(words: Words, walls: int, size: int, line: int, every_corner: bool) -> None:
    """From a plane of walls with `line` words a line, draw its planes of stops and corners."""
    for at in range(walls, walls + size):
        here = words[unsigned(at)]
        forward = backward = corners = unsigned(0)
        if ~here:
            for side in (at - line, at + line):
                forward |= ~words[unsigned(side)] & _window(words, 64 * side - 1)
                backward |= ~words[unsigned(side)] & _window(words, 64 * side + 1)
            corners = forward & ~_window(words, 64 * at - 1) | backward & ~_window(
                words, 64 * at + 1
            )
        words[unsigned(at + _FORWARD_STOPS * size)] = here | (corners if every_corner else forward)
        words[unsigned(at + _BACKWARD_STOPS * size)] = here | (
            corners if every_corner else backward
        )
        words[unsigned(at + _CORNERS * size)] = corners & ~here


@inline
def _window(words: Words, bit: int) -> np.uint64:
    """Read 64 bits from any bit on."""
    low, high, shift = words[unsigned(bit >> 6)], words[unsigned((bit >> 6) + 1)], bit & 63
    return np.uint64(low >> unsigned(shift) | high << _ONE << unsigned(63 - shift))


@inline
def _bit(bitmaps: Bitmaps, plane: int, line_length: int, line: int, along: int) -> int:
    return 64 * (_MARGIN + plane * len(bitmaps[1])) + line * line_length + along


@inline
def _is_set(bitmaps: Bitmaps, plane: int, spot: int) -> bool:
    bit = _bit(bitmaps, plane, bitmaps[3], spot >> 32, spot & X_BITS)
    return bool(signed(bitmaps[0][unsigned(bit >> 6)]) >> (bit & 63) & 1)


@inline
def is_wall(bitmaps: Bitmaps, spot: int) -> bool:
    return _is_set(bitmaps, _WALLS, spot)


@inline
def is_corner(bitmaps: Bitmaps, spot: int) -> bool:
    return _is_set(bitmaps, _CORNERS, spot)


@inline
def corner_number(bitmaps: Bitmaps, spot: int) -> int:
    """Count the corners before a spot, row by row."""
    words, ranks, _, width = bitmaps
    bit = (spot >> 32) * width + (spot & X_BITS)
    word = words[unsigned(_MARGIN + _CORNERS * len(ranks) + (bit >> 6))]
    return int(ranks[unsigned(bit >> 6)] + popcount(word & ((_ONE << unsigned(bit & 63)) - _ONE)))


@kernel
def list_corners(bitmaps: Bitmaps, spots: NDArray[np.int64]) -> None:
    words, ranks, _, width = bitmaps
    for at, number in enumerate(ranks):
        word = words[_MARGIN + _CORNERS * len(ranks) + at]
        for rank in range(number, number + popcount(word)):
            y, x = divmod(64 * at + trailing_zeros(word), width)
            spots[rank] = y << 32 | x
            word &= word - _ONE


@inline
def can_step(bitmaps: Bitmaps, spot: int, down: int, right: int) -> bool:
    """Tell whether the diagonal step made of these two straight ones is clear."""
    beside = is_wall(bitmaps, spot + down) | is_wall(bitmaps, spot + right)
    return not (beside | is_wall(bitmaps, spot + down + right))


@inline
def look(bitmaps: Bitmaps, spot: int, step: int, limit: int = 2**31, stops: bool = True) -> int:
    """Count the straight steps to the next stop, or the next wall. May give up past `limit`."""
    words, _, height, width = bitmaps
    y, x = spot >> 32, spot & X_BITS
    plane = select(step > 0, _FORWARD_STOPS, _BACKWARD_STOPS) if stops else _WALLS
    by_rows, by_columns = _bit(bitmaps, plane, width, y, x), _bit(bitmaps, plane + 1, height, x, y)
    bit = select(step & 1 != 0, by_rows, by_columns) + select(step > 0, 1, -64)
    count = 1
    while True:
        word = _window(words, bit)
        count += select(step > 0, trailing_zeros(word), leading_zeros(word))
        if word or count > limit:
            return int(count)
        bit += select(step > 0, 64, -64)
