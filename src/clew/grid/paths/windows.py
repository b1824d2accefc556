"""Windows round the two ends of a path, so that a short path needs no pass over a large grid.

A window's rim stands for all that lies outside: it is open, and as cheap as any cell. No way round
is then shorter than the way along the rim, so a shortest path that keeps off it is shortest on the
whole grid, and if the window has no path then neither has the grid.
"""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clew._core.slabs import copied
from clew.grid.paths.padded_grid import padded_grid
from clew.grid.paths.path import Path
from clew.grid.paths.query import Query

_LEAST_SIDE = {2: 64, 3: 16}
_LARGEST_SHARE = 1 / 8


class Window:
    """A query on the part of its terrain with this shape whose first cell is `corner`."""

    def __init__(self, query: Query, corner: list[int], shape: tuple[int, ...]) -> None:
        self._corner = corner
        whole, part = query.terrain, copy.copy(query.terrain)
        box = tuple(slice(low, low + side) for low, side in zip(corner, shape, strict=True))
        part.layout = padded_grid(shape, whole.moves, whole.layout.wrap)
        part.passable = copied(whole.passable[box])
        part.cost = None if whole.cost is None else copied(whole.cost[box])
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
                part.cost.swapaxes(0, axis)[index] = whole.min_cost
        start, goal = (tuple(map(operator.sub, end, corner)) for end in query.starts + query.goals)
        self.query = Query(part, [start], [goal])

    def is_off_rim(self, cells: NDArray[np.int32]) -> bool:
        lines = cells.T.tolist()
        return not any(index in lines[axis] for axis, index in self._rims)

    def placed(self, path: Path) -> Path:
        """Count a path's cells from the corner of the whole grid."""
        return Path(path.cells + np.array(self._corner, np.int32), path.cost)


def around(query: Query) -> Iterator[Window]:
    """Yield ever larger windows, while they are a small share of the grid."""
    whole, (start,), (goal,) = query.terrain.passable.shape, query.starts, query.goals
    gap = max(abs(a - b) for a, b in zip(start, goal, strict=True))
    side = max(_LEAST_SIDE[len(whole)], 1 << (2 * gap + 8).bit_length())
    while True:
        shape = tuple(min(side, length) for length in whole)
        if math.prod(shape) > _LARGEST_SHARE * math.prod(whole):
            return
        corner = [
            max(0, min((a + b - side) // 2, length - side))
            for a, b, length in zip(start, goal, whole, strict=True)
        ]
        yield Window(query, corner, shape)
        side *= 2
