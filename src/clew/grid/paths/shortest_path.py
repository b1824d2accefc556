"""One shortest path."""

from __future__ import annotations

import weakref
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew.grid.moves import LETTERS, MoveKind
from clew.grid.paths import bfs
from clew.grid.paths.terrain import Terrain

# Jumping from corner to corner pays on a grid of this many cells, if it has this many to a corner.
_WORTH_JUMPING = 2048
_CELLS_PER_CORNER = {"sides": 40, "king": 20, "octile": 5}
_WORTH_HOMING = 2**14
_WORTH_A_WINDOW = 2**18
_MOST_CELLS_KEPT = 4096

#: A path's map, for its picture in a notebook. It is never copied, nor kept alive unless small.
Ground: TypeAlias = "NDArray[Any] | weakref.ref[NDArray[Any]] | None"


class Path(Pictured):
    """A way across a grid.

    Attributes:
        cells: A `(k, ndim)` int32 array, from the start to the goal, both included.
        cost: An int for unit steps, otherwise a float.
    """

    __slots__ = ("_ground", "cells", "cost")

    def __init__(self, cells: NDArray[np.int32], cost: float, ground: Ground = None) -> None:
        self.cells = cells
        self.cost = cost
        self._ground = ground

    def __reduce__(self) -> tuple[Any, ...]:
        return Path, (self.cells, self.cost)

    def _remembered_ground(self) -> NDArray[Any] | None:
        return self._ground() if isinstance(self._ground, weakref.ref) else self._ground

    @property
    def directions(self) -> str | None:
        """A letter for each step, or None if some step is not a side move.

        U and D lower and raise the row, L and R the column and, in 3-D, B and F the layer.
        """
        steps = np.diff(self.cells, axis=0)
        if (np.abs(steps).sum(axis=1) != 1).any():
            return None
        codes = steps @ _AXIS_CODES[-steps.shape[1] :]
        return bytes(_LETTER_OF_CODE[codes]).decode()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Path):
            return NotImplemented
        return self.cost == other.cost and np.array_equal(self.cells, other.cells)

    def __repr__(self) -> str:
        start, goal = map(tuple, self.cells[[0, -1]].tolist())
        return f"Path({start} to {goal}, steps={len(self.cells) - 1}, cost={self.cost:.10g})"

    def _subject(self) -> Subject:
        return "grid path", self, self._remembered_ground()


_AXIS_CODES = np.array([3, 2, 1])
_LETTER_OF_CODE = np.zeros(7, np.uint8)
_LETTER_OF_CODE[list(LETTERS.values()) @ _AXIS_CODES] = list(map(ord, LETTERS))


def shortest_path(
    passable: ArrayLike,
    start: array_checks.Cell,
    goal: array_checks.Cell,
    moves: MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    cut_corners: bool = False,
    lexicographic: bool = False,
) -> Path | None:
    """Find a shortest path on a 2-D or 3-D grid, or None if there is no way.

    For many paths on one grid, `Map` is much faster.

    >>> path = shortest_path([[1, 0, 1], [1, 1, 1]], (0, 0), (0, 2))
    >>> path.cost, path.directions, path.cells.tolist()
    (4, 'DRRU', [[0, 0], [1, 0], [1, 1], [1, 2], [0, 2]])

    Args:
        passable: Zero or false at the walls.
        start: The first cell. On a wall, it gives None.
        goal: The last cell. On a wall, it gives None.
        moves: "sides", "king" (diagonals too), "octile" (diagonals at their true length), "knight"
            or a list of offsets. Only octile steps have a length other than 1. A knight or a
            listed offset jumps over whatever lies between.
        cost: What entering each cell costs, times the step's length. `inf` is a wall.
        cut_corners: Let a king or octile diagonal pass beside walls.
        lexicographic: Of the shortest paths by side moves, give the one whose `directions` come
            first in the alphabet.
    """
    terrain = Terrain(passable, moves, cost, cut_corners)
    if lexicographic and terrain.moves.name != "sides":
        raise InputError("lexicographic=True needs moves='sides', since only those have letters")
    start = array_checks.cell(start, terrain.passable.shape, "start")
    goal = array_checks.cell(goal, terrain.passable.shape, "goal")
    if not (terrain.passable[start] and terrain.passable[goal]):
        return None
    path = (
        _cell_by_cell(terrain, start, goal, True)
        if lexicographic
        else path_between(terrain, start, goal)
    )
    if path is not None:
        path._ground = ground_of(terrain, passable)
    return path


def ground_of(terrain: Terrain, given: ArrayLike) -> Ground:
    if terrain.passable.size <= _MOST_CELLS_KEPT:
        return terrain.passable
    return weakref.ref(given) if isinstance(given, np.ndarray) else None


def path_between(terrain: Terrain, start: tuple[int, ...], goal: tuple[int, ...]) -> Path | None:
    """Find a shortest path between two free cells, in the quickest way."""
    if terrain.passable.size >= _WORTH_A_WINDOW and terrain.moves.is_adjacent:
        from clew.grid.paths import windows

        for window in windows.around(terrain, start, goal):
            path = _across(window.terrain, window.inside(start), window.inside(goal))
            if path is None:
                return None
            if window.is_off_rim(path.cells):
                return Path(path.cells + np.array(window.corner, np.int32), path.cost)
    return _across(terrain, start, goal)


def _across(terrain: Terrain, start: array_checks.Cell, goal: array_checks.Cell) -> Path | None:
    """Search a whole terrain, from corner to corner if that pays."""
    if terrain.passable.size >= _WORTH_JUMPING:
        from clew.grid.paths import bitmaps as _bitmaps
        from clew.grid.paths import jump_points

        if _bitmaps.suits(terrain):
            bitmaps, corners = _bitmaps.drawn(terrain.passable, every_corner=False)
            if corners * _CELLS_PER_CORNER[terrain.moves.name] < terrain.passable.size:
                found = jump_points.jump_route(bitmaps, corners, terrain.moves.name, start, goal)
                return None if found is None else Path(*found)
            del bitmaps
    return _cell_by_cell(terrain, start, goal, lexicographic=False)


def _cell_by_cell(
    terrain: Terrain, start: array_checks.Cell, goal: array_checks.Cell, lexicographic: bool
) -> Path | None:
    ends = terrain.frame.place(start), terrain.frame.place(goal)
    if not terrain.is_unit:
        from clew.grid.paths.dijkstra import cheapest_route, first_cheapest_route

        found = (first_cheapest_route if lexicographic else cheapest_route)(terrain, *ends)
        return None if found is None else Path(*found)
    has_ended, cells = False, None
    if terrain.passable.size >= _WORTH_HOMING and terrain.moves.is_adjacent and not lexicographic:
        from clew.grid.paths.astar import unit_astar

        has_ended, cells = unit_astar(terrain, *ends)
    if not has_ended:
        cells = bfs.fewest_steps(terrain, *ends)
    return None if cells is None else Path(cells, len(cells) - 1)
