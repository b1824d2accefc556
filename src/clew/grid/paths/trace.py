"""A record of how a search spread, for replays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.checks import one_of
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.slabs import copied
from clew.grid.moves import checked
from clew.grid.paths.astar import astar_path
from clew.grid.paths.bfs import bfs_path
from clew.grid.paths.dijkstra import dijkstra_path
from clew.grid.paths.padded_grid import NOWHERE, UNSEEN, WALL, Field, Integers
from clew.grid.paths.path import Path, reference_to
from clew.grid.paths.query import Query
from clew.grid.paths.shortest_path import check_unreachable
from clew.grid.paths.terrain import Terrain

_SEARCHES: dict[str, Any] = {"bfs": bfs_path, "dijkstra": dijkstra_path, "astar": astar_path}


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """What one search did.

    Attributes:
        method: "bfs", "dijkstra" or "astar".
        settled: A `(k, ndim)` int32 array of cells, each once, in the order that the search first
            expanded them. It begins with the start and, if there is a path, ends with the goal.
        path: The path found, or None.
        discovered: An int32 array of the grid's shape. For each cell, it holds how many cells had
            been settled when the cell joined the frontier, or -1 if it never did.
    """

    method: str
    settled: NDArray[np.int32]
    path: Path | None
    discovered: NDArray[np.int32]

    def __repr__(self) -> str:
        return f"Trace({self.method}, settled={len(self.settled)}, path={self.path})"


def trace(
    passable: ArrayLike,
    start: array_checks.Cell,
    goal: array_checks.Cell,
    moves: array_checks.MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    method: str = "astar",
    cut_corners: bool = False,
) -> Trace:
    """Search as `shortest_path` does cell by cell, and keep the order of the cells.

    "bfs" finds the fewest steps whatever they cost, so where steps differ in cost its path, though
    priced truly, need not be the cheapest.

    >>> trace([[1, 1, 1, 1]], (0, 1), (0, 3), method="bfs").settled.tolist()
    [[0, 1], [0, 0], [0, 2], [0, 3]]
    >>> trace([[1, 1, 1, 1]], (0, 1), (0, 3), method="astar")
    Trace(astar, settled=3, path=Path((0, 1) to (0, 3), steps=2, cost=2))
    """
    method = one_of("method", method, _SEARCHES)
    grid = array_checks.unchecked_grid(passable, "passable")
    terrain = Terrain(grid, checked(moves, grid.ndim, cut_corners), cost, (False,) * grid.ndim)
    layout = terrain.layout
    start = array_checks.cell(start, grid.shape, "start")
    goal = array_checks.cell(goal, grid.shape, "goal")
    record: list[NDArray[Any]] = [np.empty(0, np.int64)]
    path = None
    if terrain.passable[start] and terrain.passable[goal]:
        query = Query(terrain, [start], [goal])
        if (path := _SEARCHES[method](query, record)) is None:
            check_unreachable(query)
    if path is not None:
        path = Path(path.cells, terrain.cost_of(path.cells), reference_to(grid))
    discovered = layout.padded(terrain.passable, np.int32, UNSEEN)
    settled = np.empty(len(record[-1]) + 1, np.int64)
    count = _replay(
        copied(record[-1], np.int64), NOWHERE if path is None else layout.index(goal), layout.steps,
        layout.corner_masks, np.zeros(layout.size, np.bool_), discovered, settled,
    )  # fmt: skip
    discovered = layout.cropped(discovered, 2.0**31 - 1, -1.0, discovered)
    return Trace(method, layout.cells(settled[:count]), path, discovered)


@kernel
def _replay(
    expanded: Integers, goal: int, steps: Integers, corner_masks: Integers,
    is_settled: NDArray[np.bool_], discovered: Field, settled: Integers,
) -> int:  # fmt: skip
    """List each index at its first expansion and the goal last, and mark when each was found."""
    count = work = 0
    for index in expanded:
        work = poll_after(work + len(steps))
        if index == goal or is_settled[index]:
            continue
        if discovered[index] == UNSEEN:
            discovered[index] = count
        is_settled[index], settled[count] = True, index
        count, walls = count + 1, 0
        for move in range(len(steps)):
            near = index + steps[move]
            walls |= (discovered[near] == WALL) << (move & 63)
            if discovered[near] == UNSEEN and not walls & corner_masks[move]:
                discovered[near] = count
    if goal != NOWHERE:
        settled[count], discovered[goal] = goal, max(discovered[goal], 0)
    return count + (goal != NOWHERE)
