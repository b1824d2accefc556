"""The distance from the nearest source to every cell."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.path_tree import checked_limit
from clew._run.threads import thread_count
from clew.grid.moves import checked
from clew.grid.paths import chamfer
from clew.grid.paths.distance_field import search_within
from clew.grid.paths.sources import Sources, SourcesLike, checked_sources


def distances(
    passable: ArrayLike,
    sources: SourcesLike,
    moves: array_checks.MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    limit: float | None = None,
    reverse: bool = False,
    cut_corners: bool = False,
    spacing: array_checks.Spacing = None,
    wrap: array_checks.Wrap = False,
    threads: int | None = None,
) -> NDArray[Any]:
    """Measure the shortest way from the nearest source to each cell of a 2-D or 3-D grid.

    Unit steps give int32, with -1 for the cells not reached. With `cost`, `spacing`, octile moves,
    a dict of moves or starting costs that are floats, the result is float64, with `inf`. Walls are
    never reached, and a source on a wall reaches nothing.

    >>> distances([[1, 1, 1], [0, 0, 1]], (0, 0)).tolist()
    [[0, 1, 2], [-1, -1, 3]]
    >>> distances([[1, 1, 1]], [(0, 0)], cost=[[9, 0, 2.5]]).tolist()
    [[0.0, 0.0, 2.5]]
    >>> distances([[1, 1, 1, 1, 1, 1]], (0, 0), limit=1, wrap=True).tolist()
    [[0, 1, -1, -1, -1, 1]]

    Args:
        passable: Zero or false at the walls.
        sources: One cell, any number of cells, a boolean mask of the grid's shape, or a dict that
            gives each cell a starting cost.
        moves: As in `shortest_path`.
        cost: What entering each cell costs, times the step's length. `inf` is a wall.
        limit: The greatest distance to search to. Cells beyond it are not reached.
        reverse: Measure the way from each cell to the nearest source instead.
        cut_corners: Let a king or octile diagonal pass beside walls.
        spacing: The size of a cell along each axis. Every step then has its true length.
        wrap: Whether the two ends of each axis are joined, for all axes or for each.
        threads: The most threads to use. Only a large grid without walls or costs uses several.
    """
    grid = array_checks.unchecked_grid(passable, "passable")
    kind = checked(moves, grid.ndim, cut_corners, spacing)
    wraps, limit = array_checks.wrap(wrap, grid.ndim), checked_limit(limit)
    seeds = checked_sources(sources, grid.shape)
    thread_count(threads, 1)
    is_plain = cost is None and seeds.starting_costs is None and limit == math.inf
    if is_plain and not any(wraps) and chamfer.suits(grid.shape, kind):
        grid = array_checks.mask(grid, "passable")
        if grid.all() and (marks := _as_mask(seeds, grid.shape)).any():
            return chamfer.chamfer_distances(marks, kind, threads)
    field = search_within(grid, seeds, kind.reversed if reverse else kind, cost, wraps, limit)
    return field.distances(is_last_use=True)


def _as_mask(sources: Sources, shape: array_checks.Shape) -> NDArray[np.bool_]:
    if sources.is_mask:
        return sources.cells
    marks = np.zeros(shape, np.bool_)
    marks[tuple(sources.cells.T)] = True
    return marks
