"""Segments between points on the bitmaps: their lengths, whether they are clear, their cells."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.grid.moves import Moves
from clew.grid.paths.bitmaps import LEFT, TOP, X_BITS, Bitmaps, can_step, scan

Points: TypeAlias = NDArray[np.int64]

DOWN, RIGHT = 1 << 32, 1
STEPS = np.array([RIGHT, DOWN, -RIGHT, -DOWN])

# Lengths are whole numbers, so that ties are exact. The octile ratio is a convergent of √2, which
# orders any two paths of under a billion steps as √2 does. The other two stay a hair inside the
# range from 1 to 2, where a diagonal is dearer than one straight step and cheaper than two.
STRAIGHT = 1_311_738_121
_DIAGONALS = {"octile": 1_855_077_841, "chessboard": STRAIGHT + 1, "taxicab": 2 * STRAIGHT - 1}
INFINITY = 2**63 - 1


def diagonal_of(moves: Moves) -> int:
    return _DIAGONALS[str(moves.metric)]


def point_of(cell: array_checks.Cell) -> int:
    return int((cell[0] + TOP) << 32 | cell[1] + LEFT)


def points_of(cells: NDArray[np.int64]) -> Points:
    return np.asarray((cells[:, 0] + TOP) << 32 | cells[:, 1] + LEFT)


def path_size(moves: Moves, straights: int, diagonals: int) -> tuple[int, float]:
    """Give the number of cells and the cost of a path. The counts may be arrays."""
    steps = straights + diagonals * (2 if moves.metric == "taxicab" else 1)
    cost = straights + diagonals * math.sqrt(2) if moves.metric == "octile" else steps
    return steps + 1, cost if moves.is_unit else cost * moves.shortest


@inline
def segment(point: int, end: int) -> tuple[int, int, int, int, int]:
    """Give a segment's diagonal and straight counts, then its steps: down, right and straight."""
    tall, wide = (end >> 32) - (point >> 32), (end & X_BITS) - (point & X_BITS)
    down, right = select(tall < 0, -DOWN, DOWN), select(wide < 0, -RIGHT, RIGHT)
    tall, wide = abs(tall), abs(wide)
    return min(tall, wide), abs(tall - wide), down, right, select(tall > wide, down, right)


@inline
def length(point: int, end: int, diagonal: int) -> int:
    diagonals, straights, _, _, _ = segment(point, end)
    return diagonals * diagonal + straights * STRAIGHT


@inline
def is_clear(bitmaps: Bitmaps, point: int, end: int) -> bool:
    """Tell whether the segment to a free point meets no wall."""
    diagonals, straights, down, right, onward = segment(point, end)
    if scan(bitmaps, end, -onward, straights, False) <= straights:
        return False
    for _ in range(diagonals):
        if not can_step(bitmaps, point, down, right):
            return False
        point += down + right
    return True


@inline
def close_path(waypoints: Points, first: int, end: int) -> tuple[int, int]:
    """Turn round `waypoints[first:end]`, listed goal first. Count straight and diagonal steps."""
    for at in range((end - first) // 2):
        left, right = unsigned(first + at), unsigned(end - 1 - at)
        waypoints[left], waypoints[right] = waypoints[right], waypoints[left]
    straights = diagonals = 0
    for at in range(first + 1, end):
        slanting, straight, _, _, _ = segment(waypoints[unsigned(at - 1)], waypoints[unsigned(at)])
        straights, diagonals = straights + straight, diagonals + slanting
    return straights, diagonals


def cells_along(waypoints: Points, count: int, moves: Moves) -> NDArray[np.int32]:
    """List the `count` cells of one path."""
    cells = np.empty((count, 2), np.int32)
    write_cells(waypoints, moves.metric == "taxicab", cells)
    return cells


@kernel
def write_cells(waypoints: Points, by_sides: bool, cells: NDArray[np.int32]) -> None:
    """Write out paths one after another, given their waypoints with a 0 between paths."""
    count = point = work = 0
    for end in waypoints:
        if end and point:
            diagonals, straights, down, right, onward = segment(point, end)
            work = poll_after(work + diagonals + straights)
            for _ in range(diagonals):
                if by_sides:
                    count = _write(cells, count, point + down)
                point += down + right
                count = _write(cells, count, point)
            for step in range(1, straights + 1):
                count = _write(cells, count, point + step * onward)
        elif end:
            count = _write(cells, count, end)
        point = end


@inline
def _write(cells: NDArray[np.int32], count: int, point: int) -> int:
    cells[unsigned(count), 0] = (point >> 32) - TOP
    cells[unsigned(count), 1] = (point & X_BITS) - LEFT
    return count + 1
