"""A 2-D grid as bits, by rows and by columns, for scanning 64 cells ahead at a time.

A shortest path by side, king or octile moves that cuts no corners need only bend at a *corner*: a
free cell diagonally off a wall, with both cells between them free. Searches on these bitmaps go
from corner to corner in *segments*: first diagonally, then straight.

A *point* is a cell's position in the bitmaps, `y << 32 | x`, which have a border of walls.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import leading_zeros, popcount, select, signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import slabs
from clew.grid.paths.terrain import Terrain

Words: TypeAlias = NDArray[np.uint64]
#: The planes one after another, the corners before each word, and a plane's height and width.
Bitmaps: TypeAlias = tuple[Words, NDArray[np.int32], int, int]

TOP, LEFT = 1, 8  # the point of the first cell
X_BITS = 2**32 - 1

# Each pair holds a plane by rows, then one by columns.
_WALLS, _FORWARD_STOPS, _BACKWARD_STOPS, _CORNERS = 0, 2, 4, 6
_PLANES = 8
_MARGIN = 2  # words before the first plane and after the last, for reads that straddle an end
_BLOCK = 1 << 14  # words
_ONE = np.uint64(1)


def bends_only_at_corners(terrain: Terrain) -> bool:
    moves = terrain.moves
    if terrain.cost is not None or moves.ndim != 2 or terrain.layout.periods:
        return False
    return moves.metric == "taxicab" or (moves.metric is not None and moves.avoids_corners)


def is_compact(terrain: Terrain) -> bool:
    """Tell whether the border would take only a modest share of the bitmaps."""
    return min(terrain.layout.shape) >= 8


def bitmaps_of(passable: NDArray[np.bool_], every_corner: bool) -> tuple[Bitmaps, int]:
    """Make the bitmaps, and count the corners.

    A scan stops at a wall, and at `every_corner` or only at one whose wall it has just passed.
    """
    rows, columns = passable.shape
    height, width = (rows + TOP + 64) & -64, (columns + LEFT + 64) & -64
    size = height * width // 64
    words = np.empty(_PLANES * size + 2 * _MARGIN, np.uint64)
    words[: _MARGIN + size] = 0
    free = words[_MARGIN : _MARGIN + size].view(np.uint8).reshape(height, -1)
    for slab in slabs(passable.shape):  # where a slab is part of a row, it begins at a whole byte
        packed = np.packbits(passable[slab], axis=1, bitorder="little")
        row, column = (*(span.start for span in slab), 0, 0)[:2]
        free[TOP + row :, (LEFT + column) // 8 :][: len(packed), : packed.shape[1]] = packed
    bitmaps = words, np.empty(size, np.int32), height, width
    return bitmaps, _fill_planes(bitmaps, every_corner)


def most_stops(bitmaps: Bitmaps) -> int:
    """Bound the stops met from one point: two from each step of the four diagonals."""
    return 8 * min(bitmaps[2:])


@kernel
def _fill_planes(bitmaps: Bitmaps, every_corner: bool) -> int:
    words, ranks, height, width = bitmaps
    size, work = len(ranks), 0
    for at in range(_MARGIN, _MARGIN + size):
        words[unsigned(at)] = ~words[unsigned(at)]
    for block in range(size // 64):
        work = poll_after(work + 256)
        down, across = divmod(block, width // 64)
        source = _MARGIN + down * width + across
        _transpose(
            words, source, width // 64, _MARGIN + size + across * height + down, height // 64
        )
    for plane in range(2):
        line, end = (width, height)[plane] // 64, _MARGIN + (plane + 1) * size
        for first in range(end - size, end, _BLOCK):
            _mark_stops(words, first, min(first + _BLOCK, end), size, line, every_corner)
            work = poll_after(work + 2 * _BLOCK)
    corners = 0
    for at in range(size):
        ranks[unsigned(at)] = corners
        corners += popcount(words[unsigned(_MARGIN + _CORNERS * size + at)])
    return corners


@inline
def _transpose(words: Words, source: int, source_step: int, target: int, target_step: int) -> None:
    """Copy a block of 64 × 64 bits, and turn it over by swapping ever smaller quarters."""
    block = len(words) - 64  # the last plane is filled later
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
def _mark_stops(
    words: Words, first: int, end: int, size: int, line: int, every_corner: bool
) -> None:
    """From some words of a plane of walls, with `line` words a line, mark stops and corners."""
    for at in range(first, end):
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
def _is_set(bitmaps: Bitmaps, plane: int, point: int) -> bool:
    bit = _bit(bitmaps, plane, bitmaps[3], point >> 32, point & X_BITS)
    return bool(signed(bitmaps[0][unsigned(bit >> 6)]) >> (bit & 63) & 1)


@inline
def is_wall(bitmaps: Bitmaps, point: int) -> bool:
    return _is_set(bitmaps, _WALLS, point)


@inline
def is_corner(bitmaps: Bitmaps, point: int) -> bool:
    return _is_set(bitmaps, _CORNERS, point)


@inline
def corner_number(bitmaps: Bitmaps, point: int) -> int:
    """Count the corners before a point, row by row."""
    words, ranks, _, width = bitmaps
    bit = (point >> 32) * width + (point & X_BITS)
    word = words[unsigned(_MARGIN + _CORNERS * len(ranks) + (bit >> 6))]
    return int(ranks[unsigned(bit >> 6)] + popcount(word & ((_ONE << unsigned(bit & 63)) - _ONE)))


@kernel
def list_corners(bitmaps: Bitmaps, points: NDArray[np.int64]) -> None:
    words, ranks, _, width = bitmaps
    work = 0
    for at, number in enumerate(ranks):
        work = poll_after(work + 8)
        word = words[_MARGIN + _CORNERS * len(ranks) + at]
        for rank in range(number, number + popcount(word)):
            y, x = divmod(64 * at + trailing_zeros(word), width)
            points[rank] = y << 32 | x
            word &= word - _ONE


@inline
def can_step(bitmaps: Bitmaps, point: int, down: int, right: int) -> bool:
    """Tell whether the diagonal step made of these two straight ones is clear."""
    beside = is_wall(bitmaps, point + down) | is_wall(bitmaps, point + right)
    return not (beside | is_wall(bitmaps, point + down + right))


@inline
def scan(bitmaps: Bitmaps, point: int, step: int, limit: int = 2**31, stops: bool = True) -> int:
    """Count the straight steps to the next stop, or the next wall. May give up past `limit`."""
    words, _, height, width = bitmaps
    y, x = point >> 32, point & X_BITS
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
