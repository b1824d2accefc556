"""Distance fields."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._run.threads import thread_count
from clew.grid.moves import MoveKind
from clew.grid.paths import bfs
from clew.grid.paths.terrain import Terrain

# Below this many cells, the plain search is done before the sweeps have been set up.
_WORTH_SWEEPING = 2048


def distances(
    passable: ArrayLike,
    sources: ArrayLike,
    moves: MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    cut_corners: bool = False,
    threads: int | None = None,
) -> NDArray[Any]:
    """Measure the shortest way from the nearest source to each cell of a 2-D or 3-D grid.

    Unit steps give int32, with -1 for the cells not reached. With `cost` or octile moves the result
    is float64, with `inf`. Walls are never reached, and a source on a wall reaches nothing.

    >>> distances([[1, 1, 1], [0, 0, 1]], (0, 0)).tolist()
    [[0, 1, 2], [-1, -1, 3]]
    >>> distances([[1, 1, 1]], [(0, 0)], cost=[[9, 0, 2.5]]).tolist()
    [[0.0, 0.0, 2.5]]

    Args:
        passable: Zero or false at the walls.
        sources: One cell, any number of cells, or a boolean mask of the grid's shape.
        moves: "sides", "king", "octile", "knight" or a list of offsets, as in `shortest_path`.
        cost: What entering each cell costs, times the step's length. `inf` is a wall.
        cut_corners: Let a king or octile diagonal pass beside walls.
        threads: The most threads to use. Only a large grid without walls or costs uses several.
    """
    terrain = Terrain(passable, moves, cost, cut_corners)
    thread_count(threads, 1)
    shape = terrain.passable.shape
    seeds = _checked_sources(sources, shape)
    if terrain.passable.size >= _WORTH_SWEEPING and _is_open_ground(terrain):
        from clew.grid.paths.distance_transform import FAR, swept_distances

        if sum(shape) < FAR and (marks := _as_mask(seeds, shape)).any():
            return swept_distances(marks, terrain.moves.name, threads)
    if not terrain.is_unit:
        from clew.grid.paths.dijkstra import least_costs

        return least_costs(terrain, terrain.frame.places(seeds))
    return bfs.step_counts(terrain, terrain.frame.places(seeds))


def _is_open_ground(terrain: Terrain) -> bool:
    return terrain.moves.is_adjacent and terrain.cost is None and bool(terrain.passable.all())


def _checked_sources(sources: ArrayLike, shape: array_checks.Shape) -> NDArray[Any]:
    """Give a boolean mask or a `(k, ndim)` array of cells."""
    if isinstance(sources, (set, frozenset)):
        sources = list(sources)
    given = array_checks.as_array(sources, "sources")
    if given.dtype.kind == "b":
        if given.shape != shape:
            sizes = array_checks.size_text(given.shape), array_checks.size_text(shape)
            raise InputError(f"the sources mask is {sizes[0]}, but passable is {sizes[1]}")
        return array_checks.mask(given, "sources")
    if given.shape == shape and given.size and not _may_list_cells(given):
        raise InputError("a sources mask must be boolean; write sources != 0")
    if given.ndim == 1 and given.size:
        return np.array([array_checks.cell(given.tolist(), shape, "sources")], np.int64)
    return array_checks.cells(given, shape, "sources")


def _may_list_cells(given: NDArray[Any]) -> bool:
    """On a grid of two columns, a list of cells can have its shape. Only four hold just 0 and 1."""
    return given.shape[1:] == (2,) and (len(given) <= 4 or not np.isin(given, (0, 1)).all())


def _as_mask(seeds: NDArray[Any], shape: array_checks.Shape) -> NDArray[np.bool_]:
    if seeds.dtype.kind == "b":
        return seeds
    marks = np.zeros(shape, np.bool_)
    marks[tuple(seeds.T)] = True
    return marks
