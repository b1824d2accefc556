"""The search from sources to every cell, or to those within a limit.

With a limit it runs in a window round the sources, which grows until it holds all that is reached.
Nothing outside the window is read, or even checked.
"""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.slabs import copied, copy_into, filled
from clew.grid.moves import Moves
from clew.grid.paths import bfs
from clew.grid.paths.dijkstra import dijkstra_field
from clew.grid.paths.padded_grid import Corner, Field
from clew.grid.paths.sources import Sources
from clew.grid.paths.terrain import OVERFLOW, Terrain

Box = tuple[slice, ...]

_FIRST_STEPS = 32  # from the sources to the edge of the first window, where cells have costs
_GROWTH = 4
_MAX_STEPS = 2**31 - 1


class DistanceField:
    """A finished search of a terrain, which is the part `box` of a grid of this `shape`.

    Attributes:
        sources: The sources' indices.
        values: The distances, padded. A cell is reached if its value is from 0 to below `beyond`.
        parent_moves: Each reached cell's parent move, if the search kept them, or else None.
    """

    def __init__(
        self, terrain: Terrain, sources: Sources, limit: float, shape: array_checks.Shape,
        box: Box = (), keeps_parents: bool = False,
    ) -> None:  # fmt: skip
        self.terrain, self.shape, self.box = terrain, shape, box
        self.corner: Corner = (0, 0, 0)
        if box:
            self.corner = box[0].start if len(box) == 3 else 0, box[-2].start, box[-1].start
        self.is_whole = terrain.is_unit and sources.are_whole
        self.starting_costs = sources.starting_costs
        self.parent_moves: Field | None = None
        if sources.is_mask:
            self.sources = terrain.layout.indices_of_mask(sources.cells)
        else:
            self.sources = terrain.layout.indices(sources.cells, self.corner)
        if terrain.is_unit and self.starting_costs is None:
            self.beyond: float = _MAX_STEPS
            self.values = bfs.bfs_field(terrain, self.sources, int(min(limit, bfs.NO_LIMIT)))
            return
        if self.is_whole and self.starting_costs is not None:
            _check_fits_int32(self.starting_costs.max(initial=0) + math.prod(shape), limit)
        self.beyond = math.nextafter(limit, math.inf)
        self.values, parent_moves = dijkstra_field(
            terrain, self.sources, self.starting_costs, beyond=self.beyond,
            keeps_parents=keeps_parents,
        )  # fmt: skip
        if keeps_parents:
            self.parent_moves = parent_moves
        if limit == math.inf:
            self._check_no_overflow()

    def _check_no_overflow(self) -> None:
        terrain, costs = self.terrain, self.starting_costs
        if terrain.may_overflow(0 if costs is None else float(costs.max(initial=0))):
            steps = bfs.bfs_field(terrain, self.sources, bfs.NO_LIMIT)
            if (terrain.layout.reached(steps, float(_MAX_STEPS)) > self.reached_in_window()).any():
                raise InputError(OVERFLOW)

    def distances(self, is_last_use: bool = False) -> NDArray[Any]:
        """The distances over the whole grid. On its last use, the field's own memory holds them."""
        dtype, unreached = (np.int32, -1.0) if self.is_whole else (np.float64, math.inf)
        out = self.values
        if not is_last_use or out.dtype != dtype:
            out = np.empty(self.terrain.passable.size, dtype)
        window = self.terrain.layout.cropped(self.values, float(self.beyond), unreached, out)
        return self.placed(window, unreached)

    def placed(self, window: NDArray[Any], outside: float) -> NDArray[Any]:
        """Extend an array over the window to the whole grid."""
        if not self.box:
            return window
        shape = self.shape + window.shape[len(self.shape) :]
        # The system hands out zeros without writing them.
        whole = filled(shape, outside, window.dtype) if outside else np.zeros(shape, window.dtype)
        copy_into(whole[self.box], window)
        return whole

    def reached_in_window(self) -> NDArray[np.bool_]:
        return self.terrain.layout.reached(self.values, float(self.beyond))

    def could_leave_window(self) -> bool:
        """Tell whether some reached cell is within a move of a part of the grid left out."""
        reached = self.reached_in_window()
        for axis, (span, side) in enumerate(zip(self.box, self.shape, strict=True)):
            lines, reach = reached.swapaxes(0, axis), self.terrain.moves.reach[axis]
            if span.start > 0 and lines[:reach].any():
                return True
            if span.stop < side and lines[::-1][:reach].any():
                return True
        return False


def search_within(
    grid: NDArray[Any], sources: Sources, moves: Moves, cost: ArrayLike | None,
    wrap: tuple[bool, ...], limit: float, keeps_parents: bool = False,
) -> DistanceField:  # fmt: skip
    """Search a grid whose values are not yet checked."""
    shape = grid.shape
    limit = _at_most(limit)
    if cost is not None:
        cost = array_checks.unchecked_grid(cost, "cost")
        array_checks.same_shape(cost, "cost", grid, "passable")
    if limit < math.inf and not sources.is_mask and len(sources.cells) and all(moves.lengths):
        # A path can leave the window only if the lengths of its steps add up to more than this.
        length = limit if cost is None else min(limit, _FIRST_STEPS * moves.shortest)
        while box := _box_round(sources.cells, shape, moves, wrap, length):
            part, part_cost = copied(grid[box]), None if cost is None else copied(cost[box])
            part_wrap = _uncut(wrap, part.shape, shape) if any(wrap) else wrap
            try:
                terrain = Terrain(part, moves, part_cost, part_wrap)
            except InputError:
                break  # the check of the whole grid will name the cell
            field = DistanceField(terrain, sources, limit, shape, box, keeps_parents)
            is_too_far = terrain.min_cost > 0 and length * terrain.min_cost >= limit
            if is_too_far or not field.could_leave_window():
                return field
            length = _GROWTH * max(length, moves.shortest)
    return DistanceField(Terrain(grid, moves, cost, wrap), sources, limit, shape, (), keeps_parents)


def _uncut(
    wrap: tuple[bool, ...], part: array_checks.Shape, whole: array_checks.Shape
) -> tuple[bool, ...]:
    """A window wraps only along the axes that it spans."""
    return tuple(map(operator.and_, wrap, map(operator.eq, part, whole)))


def _box_round(
    cells: NDArray[np.int64], shape: array_checks.Shape, moves: Moves, wrap: tuple[bool, ...],
    length: float,
) -> Box:  # fmt: skip
    """Find all that lies within a length and one move of the cells, unless that is most cells."""
    lows = highs = cells[0].tolist()
    if len(cells) > 1:
        lows, highs = cells.min(axis=0).tolist(), cells.max(axis=0).tolist()
    box, share = [], 1.0
    for low, high, margin, side, wraps in zip(
        lows, highs, _margins(moves, length), shape, wrap, strict=True
    ):
        low, high = low - margin, high + margin + 1
        if low <= 0 or high >= side:
            low, high = (0, side) if wraps else (max(low, 0), min(high, side))
        box.append(slice(low, high))
        share *= (high - low) / side
    return tuple(box) if share <= 0.5 else ()


@functools.lru_cache(maxsize=64)
def _margins(moves: Moves, length: float) -> list[int]:
    """Count the cells along each axis that steps of this total length, and one more, can cover."""
    margins = []
    for axis, reach in enumerate(moves.reach, start=3 - moves.ndim):
        steps = moves.length_of.items()
        speed = max(
            (min(abs(offset[axis]), _MAX_STEPS) / step for offset, step in steps), default=0
        )
        margins.append(int(min(_MAX_STEPS, length * speed * (1 + 1e-9))) + reach)
    return margins


def _at_most(limit: float) -> float:
    """Give the greatest float within a limit, which may be a large integer."""
    return float(limit) if float(limit) <= limit else math.nextafter(limit, 0)


def _check_fits_int32(farthest: float, limit: float) -> None:
    if min(farthest, limit) > _MAX_STEPS:
        raise InputError(
            "whole starting costs give int32 distances, which these could overflow;"
            " write them as floats"
        )
