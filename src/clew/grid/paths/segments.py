"""Legs between spots on the bitmaps: what they cost, whether they are clear, and their cells."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew.grid.paths.bitmaps import LEFT, TOP, X_BITS, Bitmaps, can_step, look

Spots: TypeAlias = NDArray[np.int64]

DOWN, RIGHT = 1 << 32, 1
STEPS = np.array([RIGHT, DOWN, -RIGHT, -DOWN])

# Lengths are whole numbers, so that ties are exact. The octile ratio is a convergent of √2, which
# orders any two paths of under a billion steps as √2 does. The other two stay a hair inside the
# range from 1 to 2, where a diagonal is dearer than one straight step and cheaper than two.
STRAIGHT = 1_311_738_121
DIAGONALS = {"octile": 1_855_077_841, "king": STRAIGHT + 1, "sides": 2 * STRAIGHT - 1}
ENDLESS = 2**63 - 1


def spot_of(cell: array_checks.Cell) -> int:
    return int((cell[0] + TOP) << 32 | cell[1] + LEFT)


def spots_of(cells: NDArray[np.int64]) -> Spots:
    return np.asarray((cells[:, 0] + TOP) << 32 | cells[:, 1] + LEFT)


def path_size(moves: str, straights: int, diagonals: int) -> tuple[int, float]:
    """Give the number of cells and the cost of a path. The counts may be arrays."""
    steps = straights + diagonals * (2 if moves == "sides" else 1)
    return steps + 1, straights + diagonals * math.sqrt(2) if moves == "octile" else steps


@inline
def leg(spot: int, end: int) -> tuple[int, int, int, int, int]:
    """Give a leg's diagonal and straight counts, then its steps: down, right and straight."""
    tall, wide = (end >> 32) - (spot >> 32), (end & X_BITS) - (spot & X_BITS)
    down, right = select(tall < 0, -DOWN, DOWN), select(wide < 0, -RIGHT, RIGHT)
    tall, wide = abs(tall), abs(wide)
    return min(tall, wide), abs(tall - wide), down, right, select(tall > wide, down, right)


@inline
def length(spot: int, end: int, diagonal: int) -> int:
    diagonals, straights, _, _, _ = leg(spot, end)
    return diagonals * diagonal + straights * STRAIGHT


@inline
def is_clear(bitmaps: Bitmaps, spot: int, end: int) -> bool:
    """Tell whether the leg to a free spot meets no wall."""
    diagonals, straights, down, right, onward = leg(spot, end)
    if look(bitmaps, end, -onward, straights, False) <= straights:
        return False
    for _ in range(diagonals):
        if not can_step(bitmaps, spot, down, right):
            return False
        spot += down + right
    return True


@inline
def close_path(bends: Spots, first: int, end: int) -> tuple[int, int]:
    """Turn round `bends[first:end]`, listed goal first. Count its straight and diagonal steps."""
    for at in range((end - first) // 2):
        left, right = unsigned(first + at), unsigned(end - 1 - at)
        bends[left], bends[right] = bends[right], bends[left]
    straights = diagonals = 0
    for at in range(first + 1, end):
        slanting, straight, _, _, _ = leg(bends[unsigned(at - 1)], bends[unsigned(at)])
        straights, diagonals = straights + straight, diagonals + slanting
    return straights, diagonals


def cells_along(bends: Spots, count: int, moves: str) -> NDArray[np.int32]:
    """List the `count` cells of one path."""
    cells = np.empty((count, 2), np.int32)
    write_cells(bends, moves == "sides", cells)
    return cells


@kernel
def write_cells(bends: Spots, by_sides: bool, cells: NDArray[np.int32]) -> None:
    """Write out paths one after another, given their bends with a 0 between paths."""
    count = spot = 0
    for end in bends:
        if end and spot:
            diagonals, straights, down, right, onward = leg(spot, end)
            for _ in range(diagonals):
                if by_sides:
                    count = _write(cells, count, spot + down)
                spot += down + right
                count = _write(cells, count, spot)
            for step in range(1, straights + 1):
                count = _write(cells, count, spot + step * onward)
        elif end:
            count = _write(cells, count, end)
        spot = end


@inline
def _write(cells: NDArray[np.int32], count: int, spot: int) -> int:
    cells[unsigned(count), 0] = (spot >> 32) - TOP
    cells[unsigned(count), 1] = (spot & X_BITS) - LEFT
    return count + 1
