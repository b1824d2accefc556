"""Windows round the two ends of a path, so that a short path needs no pass over a large grid.

A window's rim stands for all that lies outside: it is open, and as cheap as any cell. No way round
is then shorter than the way along the rim, so a shortest path that keeps off it is shortest on the
whole grid, and if the window has no path then neither has the grid.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clew.grid.paths.padded_grid import framed
from clew.grid.paths.terrain import Terrain

_LEAST_SIDE = {2: 64, 3: 16}
_LARGEST_SHARE = 1 / 8


class Window:
    """The part of a terrain with this shape whose first cell is `corner`."""

    def __init__(self, whole: Terrain, corner: list[int], shape: tuple[int, ...]) -> None:
        self.corner = corner
        box = tuple(slice(low, low + side) for low, side in zip(corner, shape, strict=True))
        self.terrain = part = copy.copy(whole)
        part.frame, part.passable = framed(shape, whole.moves), whole.passable[box].copy()
        part.cost = None if whole.cost is None else whole.cost[box].copy()
        # Where the grid itself ends, there is no rim.
        self._rims = [
            (axis, index)
            for axis, span in enumerate(box)
            for index in (0, shape[axis] - 1)
            if (span.stop < whole.passable.shape[axis] if index else span.start > 0)
        ]
        for axis, index in self._rims:
            part.passable.swapaxes(0, axis)[index] = True
            if part.cost is not None:
                part.cost.swapaxes(0, axis)[index] = whole.cheapest

    def inside(self, cell: tuple[int, ...]) -> tuple[int, ...]:
        """Count a cell of the grid from the window's corner."""
        return tuple(index - low for index, low in zip(cell, self.corner, strict=True))

    def is_off_rim(self, cells: NDArray[np.int32]) -> bool:
        lines = cells.T.tolist()
        return not any(index in lines[axis] for axis, index in self._rims)


def around(terrain: Terrain, start: tuple[int, ...], goal: tuple[int, ...]) -> Iterator[Window]:
    """Yield ever larger windows, while they are a small share of the grid. Moves must not jump."""
    whole = terrain.passable.shape
    gap = max(abs(a - b) for a, b in zip(start, goal, strict=True))
    side = max(_LEAST_SIDE[len(whole)], 1 << (2 * gap + 8).bit_length())
    while True:
        shape = tuple(min(side, length) for length in whole)
        if math.prod(shape) > _LARGEST_SHARE * terrain.passable.size:
            return
        corner = [
            max(0, min((a + b - side) // 2, length - side))
            for a, b, length in zip(start, goal, whole, strict=True)
        ]
        yield Window(terrain, corner, shape)
        side *= 2
