"""A grid prepared once for many shortest paths."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._run.threads import in_parallel, thread_count
from clew.grid.moves import MoveKind
from clew.grid.paths import bitmaps, segments
from clew.grid.paths.jump_point_table import JumpPointTable
from clew.grid.paths.shortest_path import Ground, Path, ground_of, path_between
from clew.grid.paths.terrain import Terrain

Result = TypeVar("Result")

_SHARE = 64  # queries on an atlas that a thread takes at a time
_CELLS_PER_THREAD = 2**17


class Map(Pictured):
    """A grid that is prepared once, and then asked for shortest paths often, from any thread.

    It keeps what it needs, so later changes to the arrays do not reach it. The arguments are those
    of `shortest_path`, except that the moves are octile unless given.

    A 2-D grid without costs, with side moves or with king or octile moves that cut no corners, is
    reduced to a graph of its corners, and answers in microseconds. Any other is searched cell by
    cell, after a check that the two ends lie in one region.

    >>> level = Map([[1, 1, 1], [1, 0, 1]], moves="sides")
    >>> level.path((1, 0), (1, 2)).directions
    'URRD'
    >>> level.paths([(0, 0), (0, 0)], [(0, 2), (1, 1)])
    [Path((0, 0) to (0, 2), steps=2, cost=2), None]
    """

    def __init__(
        self,
        passable: ArrayLike,
        moves: MoveKind = "octile",
        cost: ArrayLike | None = None,
        *,
        cut_corners: bool = False,
    ) -> None:
        self._terrain = terrain = Terrain(passable, moves, cost, cut_corners)
        self.shape: tuple[int, ...] = terrain.passable.shape
        terrain.passable = terrain.passable.copy()
        terrain.cost = None if terrain.cost is None else terrain.cost.copy()
        suited = bitmaps.suits(terrain)
        self._atlas = JumpPointTable(terrain.passable, terrain.moves.name) if suited else None
        self._regions = terrain.passable if suited else _regions(terrain)

    def __repr__(self) -> str:
        return f"Map({array_checks.size_text(self.shape)}, {self._terrain.moves.name} moves)"

    @property
    def _ground(self) -> Ground:
        return ground_of(self._terrain, self._terrain.passable)

    def path(self, start: array_checks.Cell, goal: array_checks.Cell) -> Path | None:
        """Find a shortest path, or None if there is no way."""
        start, goal = (
            array_checks.cell(start, self.shape, "start"),
            array_checks.cell(goal, self.shape, "goal"),
        )
        if self._atlas is None:
            is_possible = self._regions[start] and self._regions[start] == self._regions[goal]
            found = path_between(self._terrain, start, goal) if is_possible else None
            return found and Path(found.cells, found.cost, self._ground)
        query = np.array([(segments.spot_of(start), segments.spot_of(goal))], np.int64)
        counts = np.empty((1, 2), np.int64)
        bends = self._atlas.search(query, counts)
        if not len(bends):
            return None
        moves = self._terrain.moves.name
        count, cost = segments.path_size(moves, counts.item(0), counts.item(1))
        return Path(segments.cells_along(bends, count, moves), cost, self._ground)

    def paths(
        self, starts: ArrayLike, goals: ArrayLike, *, threads: int | None = None
    ) -> list[Path | None]:
        """Find a shortest path, or None, from each start to the goal of the same index.

        The paths' `cells` may be slices of one array, which lives as long as any of them does.
        """
        starts = array_checks.cells(starts, self.shape, "starts")
        goals = array_checks.cells(goals, self.shape, "goals")
        if len(starts) != len(goals):
            raise InputError(f"starts has {len(starts)} cells, but goals has {len(goals)}")
        if self._atlas is not None:
            moves = self._terrain.moves.name
            return _paths_on(self._atlas, moves, starts, goals, threads, self._ground)
        # On a small grid the time goes to Python, which runs on one thread.
        parts = thread_count(threads, len(starts) if self._regions.size >= 2**14 else 1)
        return _shared_out(lambda at: self.path(starts[at], goals[at]), len(starts), parts)

    def _subject(self) -> Subject:
        return "map", self._terrain.passable, self._terrain.cost


def _regions(terrain: Terrain) -> NDArray[np.generic]:
    """Give walls 0, and any two cells that a path joins the same value."""
    from clew.grid.regions.label import label

    moves, passable = terrain.moves, terrain.passable
    if moves.guards_corners or moves.name == "sides":
        return label(passable).labels
    if moves.is_adjacent:
        return label(passable, connectivity=3**passable.ndim - 1).labels
    return passable


def _paths_on(
    atlas: JumpPointTable,
    moves: str,
    starts: NDArray[np.int64],
    goals: NDArray[np.int64],
    threads: int | None,
    ground: Ground,
) -> list[Path | None]:
    """Search first, so that all the cells can then be written to one array of the right size."""
    queries = np.stack([segments.spots_of(starts), segments.spots_of(goals)], axis=1)
    counts = np.empty_like(queries)
    shares = [slice(first, first + _SHARE) for first in range(0, len(queries), _SHARE)]
    parts = thread_count(threads, len(shares))
    bends = _shared_out(
        lambda at: atlas.search(queries[shares[at]], counts[shares[at]]), len(shares), parts
    )
    sizes, costs = segments.path_size(moves, *counts.T)
    bounds = [0, *np.cumsum(sizes).tolist()]
    cells = np.empty((bounds[-1], 2), np.int32)

    def write(at: int) -> None:
        segments.write_cells(bends[at], moves == "sides", cells[bounds[shares[at].start] :])

    _shared_out(write, len(shares), thread_count(parts, len(cells) // _CELLS_PER_THREAD))
    return [
        Path(cells[first:end], cost, ground) if first < end else None
        for (first, end), cost in zip(
            itertools.pairwise(bounds), np.asarray(costs).tolist(), strict=True
        )
    ]


def _shared_out(work: Callable[[int], Result], count: int, parts: int) -> list[Result]:
    """Return `[work(0), ..., work(count - 1)]`, each thread taking the next as it comes free."""
    results: dict[int, Result] = {}
    waiting = list(reversed(range(count)))

    def serve(_part: int) -> None:
        while True:
            try:
                at = waiting.pop()
            except IndexError:
                return
            results[at] = work(at)

    in_parallel(serve, parts, stop=waiting.clear)
    return [results[at] for at in range(count)]
