"""One shortest path."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.problem import AnyOf
from clew.grid.moves import checked
from clew.grid.paths import select
from clew.grid.paths.bfs import bfs_path
from clew.grid.paths.clearance import checked_clearance
from clew.grid.paths.path import MapReference, Path, reference_to
from clew.grid.paths.query import Cells, Query
from clew.grid.paths.terrain import OVERFLOW, Terrain

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def shortest_path(
    passable: ArrayLike,
    start: array_checks.Cell | AnyOf,
    goal: array_checks.Cell | AnyOf,
    moves: array_checks.MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    cut_corners: bool = False,
    lexicographic: bool = False,
    spacing: array_checks.Spacing = None,
    wrap: array_checks.Wrap = False,
    radius: float | None = None,
    method: str | None = None,
) -> Path | None:
    """Find a shortest path on a 2-D or 3-D grid, or None if there is no way.

    For many paths on one grid, `Map` is much faster, and for many from one cell or to one cell,
    `shortest_path_tree` is.

    >>> path = shortest_path([[1, 0, 1], [1, 1, 1]], (0, 0), (0, 2))
    >>> path.cost, path.directions, path.cells.tolist()
    (4, 'DRRU', [[0, 0], [1, 0], [1, 1], [1, 2], [0, 2]])
    >>> shortest_path([[1, 0, 1], [1, 1, 1]], (0, 0), AnyOf((0, 2), (1, 1)))
    Path((0, 0) to (1, 1), steps=2, cost=2)

    Args:
        passable: Zero or false at the walls.
        start: The first cell, or an `AnyOf` of several. A wall is no start.
        goal: The last cell, or an `AnyOf` for whichever is nearest. A wall is no goal.
        moves: "sides", "king" (diagonals too), "octile" (diagonals at their true length), "knight",
            a list of offsets, or a dict that gives each offset a length. Other steps have length 1.
            A knight or a listed offset jumps over whatever lies between.
        cost: What entering each cell costs, times the step's length. `inf` is a wall.
        cut_corners: Let a king or octile diagonal pass beside walls.
        lexicographic: Of the shortest paths by side moves from one start, give the one whose
            `directions` come first in the alphabet.
        spacing: The size of a cell along each axis. Every step then has its true length.
        wrap: Whether the two ends of each axis are joined, for all axes or for each.
        radius: Use only the cells whose centres are farther than this from those of all walls, in
            the units of `spacing`.
        method: "bfs", "dijkstra", "astar", "bidirectional" or "jump_points". By default, the
            quickest is picked. One that cannot answer this query is refused.
    """
    grid = array_checks.unchecked_grid(passable, "passable")
    kind = checked(moves, grid.ndim, cut_corners, spacing)
    terrain = Terrain(grid, kind, cost, array_checks.wrap(wrap, grid.ndim))
    starts, goals = checked_ends(start, grid.shape, "start"), checked_ends(goal, grid.shape, "goal")
    if lexicographic and kind.name != "sides":
        raise InputError("lexicographic=True needs moves='sides', since only those have letters")
    if lexicographic and len(starts) > 1:
        raise InputError("lexicographic=True needs one start")
    query = Query(terrain, starts, goals, bool(lexicographic), method)
    if method is not None:
        select.check_method(query)
    if radius is not None:
        clearance = checked_clearance(radius, spacing, terrain.layout.wrap)
        terrain.passable = clearance.clear_cells(terrain.passable)
    return answer(query, reference_to(grid))


def checked_ends(given: array_checks.Cell | AnyOf, shape: array_checks.Shape, name: str) -> Cells:
    """Check a start or a goal, and give the distinct cells that it stands for."""
    if not isinstance(given, AnyOf):
        return [checked_end(given, shape, name)]
    return list(dict.fromkeys(checked_end(cell, shape, name) for cell in given))


def checked_end(cell: array_checks.Cell, shape: array_checks.Shape, name: str) -> tuple[int, ...]:
    return array_checks.cell(cell, shape, name, "; for several cells, write clew.AnyOf(*cells)")


def check_unreachable(query: Query) -> None:
    """Refuse a query for which no path was found only because its cost overflows."""
    if query.terrain.may_overflow() and bfs_path(query) is not None:
        raise InputError(OVERFLOW)


def answer(query: Query, reference: MapReference) -> Path | None:
    """Find the path for a query whose ends may be walls."""
    terrain = query.terrain
    is_open = terrain.passable.item
    starts, goals = list(filter(is_open, query.starts)), list(filter(is_open, query.goals))
    if not (starts and goals):
        return None
    query = Query(terrain, starts, goals, query.lexicographic, query.method)
    if (path := select.find_path(query)) is None:
        check_unreachable(query)
    return path and Path(path.cells, path.cost, reference, terrain.layout.periods)
