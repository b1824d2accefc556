"""Keeping a round robot clear of walls, by inflating the walls by its radius."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.checks import not_negative
from clew._core.slabs import copied, slabs

_CELLS_PER_PATCH = 4096  # that take as long as the calls for one patch do


class Clearance(NamedTuple):
    radius: float
    spacing: tuple[float, ...]
    wrap: tuple[bool, ...]

    def clear_cells(self, passable: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Tell which cells are farther than the radius from every wall. The edge is no wall."""
        from clew.grid import euclidean_distances

        shape, walls = passable.shape, passable
        # Along an axis that wraps, no cell is more than half the way round.
        margins = [
            min(reach, side // 2) * wraps
            for reach, side, wraps in zip(self._reach(), shape, self.wrap, strict=True)
        ]
        if any(margins) and passable.size:
            walls = np.pad(passable, [(margin, margin) for margin in margins], "wrap")
        inside = tuple(slice(low, low + side) for low, side in zip(margins, shape, strict=True))
        distances = euclidean_distances(walls, self.spacing)[inside]
        # Both are rounded alike, so that 0.15 is exactly three cells of 0.05.
        radius = np.float32(min(self.radius, 1e38))
        clear = np.empty(shape, np.bool_)
        for slab in slabs(shape):
            np.greater(distances[slab], radius, out=clear[slab])
        return clear

    def updated(
        self, clear: NDArray[np.bool_], passable: NDArray[np.bool_], changed: NDArray[Any]
    ) -> NDArray[np.bool_]:
        """Give the clear cells once a few cells of the grid have changed."""
        reach = self._reach()
        patch = math.prod(4 * cells + 1 for cells in reach) + _CELLS_PER_PATCH
        if any(self.wrap) or len(changed) * patch > passable.size:
            return self.clear_cells(passable)
        clear, scratch = copied(clear), np.empty_like(clear)
        for cell in changed.tolist():
            near, around = (_box(cell, reach, times) for times in (1, 2))
            scratch[around] = self.clear_cells(passable[around])
            clear[near] = scratch[near]
        return clear

    def _reach(self) -> list[int]:
        """The most cells along each axis between a wall and a cell that it blocks."""
        return [int(min(self.radius / size, 2**31)) + 1 for size in self.spacing]


def checked_clearance(
    radius: float, spacing: array_checks.Spacing, wrap: tuple[bool, ...]
) -> Clearance:
    return Clearance(not_negative("radius", radius), array_checks.spacing(spacing, len(wrap)), wrap)


def _box(cell: list[int], reach: list[int], times: int) -> tuple[slice, ...]:
    return tuple(
        slice(max(0, centre - times * cells), centre + times * cells + 1)
        for centre, cells in zip(cell, reach, strict=True)
    )
