"""A grid prepared once for many shortest paths."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._core.problem import AnyOf
from clew._core.slabs import copied
from clew._run.blocks import for_each_block
from clew._run.threads import thread_count
from clew.grid.moves import Moves, checked
from clew.grid.paths import bitmaps, segments
from clew.grid.paths.clearance import checked_clearance
from clew.grid.paths.jump_point_table import JumpPointTable
from clew.grid.paths.path import MapReference, Path, reference_to
from clew.grid.paths.query import Cells, Query
from clew.grid.paths.shortest_path import answer, checked_end, checked_ends
from clew.grid.paths.terrain import Terrain

_BATCH = 64  # queries on a table that a thread takes at a time
_WORTH_A_TABLE = 128  # queries in one call, after an update
_CELLS_PER_THREAD = 2**17


class Map(Pictured):
    """A grid that is prepared once, and then asked for shortest paths often, from any thread.

    It keeps what it needs, so later changes to the arrays do not reach it: see `update`. The
    arguments are those of `shortest_path`, except that the moves are octile unless given.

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
        moves: array_checks.MoveKind = "octile",
        cost: ArrayLike | None = None,
        *,
        cut_corners: bool = False,
        spacing: array_checks.Spacing = None,
        wrap: array_checks.Wrap = False,
        radius: float | None = None,
    ) -> None:
        given = copied(array_checks.mask(passable, "passable"))
        self.shape: tuple[int, ...] = given.shape
        self._moves = checked(moves, given.ndim, cut_corners, spacing)
        self._wrap = array_checks.wrap(wrap, given.ndim)
        # These are kept as given, since a wall's cost matters once it is opened.
        self._cost = None if cost is None else copied(array_checks.unchecked_grid(cost, "cost"))
        self._clearance = None if radius is None else checked_clearance(radius, spacing, self._wrap)
        terrain = Terrain(given, self._moves, self._cost, self._wrap)
        if self._clearance is not None:
            terrain.passable = self._clearance.clear_cells(terrain.passable)
        self._state = _State(given, terrain)
        self.prepare()

    def __repr__(self) -> str:
        return f"Map({array_checks.size_text(self.shape)}, {self._moves.name} moves)"

    def path(
        self, start: array_checks.Cell | AnyOf, goal: array_checks.Cell | AnyOf
    ) -> Path | None:
        """Find a shortest path, or None if there is no way."""
        state = self._state
        if not state.uses_table or isinstance(start, AnyOf) or isinstance(goal, AnyOf):
            ends = checked_ends(start, self.shape, "start"), checked_ends(goal, self.shape, "goal")
            return state.search(*ends)
        start, goal = checked_end(start, self.shape, "start"), checked_end(goal, self.shape, "goal")
        query = np.array([(segments.point_of(start), segments.point_of(goal))], np.int64)
        counts = np.empty((1, 2), np.int64)
        waypoints = state.table().search(query, counts)
        if not len(waypoints):
            return None
        count, cost = segments.path_size(self._moves, counts.item(0), counts.item(1))
        cells = segments.cells_along(waypoints, count, self._moves)
        return Path(cells, cost, reference_to(state.given))

    def paths(
        self, starts: ArrayLike, goals: ArrayLike, *, threads: int | None = None
    ) -> list[Path | None]:
        """Find a shortest path, or None, from each start to the goal of the same index.

        The paths' `cells` may be slices of one array, which lives as long as any of them does.
        """
        state = self._state
        starts = array_checks.cells(starts, self.shape, "starts")
        goals = array_checks.cells(goals, self.shape, "goals")
        if len(starts) != len(goals):
            raise InputError(f"starts has {len(starts)} cells, but goals has {len(goals)}")
        if state.uses_table or (state.suits_table and len(starts) >= _WORTH_A_TABLE):
            reference = reference_to(state.given)
            return _paths_on(state.table(), self._moves, starts, goals, threads, reference)

        def search(at: int, _thread: int) -> Path | None:
            return state.search([tuple(starts[at].tolist())], [tuple(goals[at].tolist())])

        # On a small grid the time goes to Python, which runs on one thread.
        parts = thread_count(threads, len(starts) if state.given.size >= 2**14 else 1)
        return for_each_block(search, len(starts), parts)

    def update(self, cells: ArrayLike, passable: ArrayLike) -> None:
        """Open or close cells, as for a door or a building. It takes about as long as a copy.

        The stored jumps no longer hold, so until `prepare` is called, `path` is as quick as
        `shortest_path`. A query that another thread has begun ends on the map as it was.

        >>> level = Map([[1, 1, 1], [1, 1, 1]], moves="sides")
        >>> level.update([(0, 1)], False)
        >>> level.path((0, 0), (0, 2)).directions
        'DRRU'

        Args:
            cells: One cell, or any number of them.
            passable: True to open them and false to close them, for all or for each.
        """
        changed = array_checks.cells(cells, self.shape, "cells")
        flags = array_checks.as_array(passable, "passable")
        if flags.shape not in ((), (len(changed),)):
            raise InputError(f"passable must be one value, or one for each of {len(changed)} cells")
        flags = array_checks.mask(flags.reshape(1, -1), "passable")[0]
        while True:
            old = self._state
            given = copied(old.given)
            given[tuple(changed.T)] = flags
            terrain = Terrain(given, self._moves, self._cost, self._wrap)
            if self._clearance is not None:
                clear = old.terrain.passable
                terrain.passable = self._clearance.updated(clear, terrain.passable, changed)
            new = _State(given, terrain)
            if self._state is old:  # or else another thread's update came first
                self._state = new
                return

    def prepare(self) -> None:
        """Store the jumps again after updates, which pays if a hundred or more paths will follow.

        >>> level = Map([[1, 1, 1]])
        >>> level.update((0, 1), False)
        >>> level.prepare()
        >>> print(level.path((0, 0), (0, 2)))
        None
        """
        self._state.prepare()

    def _subject(self) -> Subject:
        return "map", self._state.given, self._cost


class _State:
    """A map between two updates: its cells as they were given, and what has been made of them."""

    def __init__(self, given: NDArray[np.bool_], terrain: Terrain) -> None:
        self.given, self.terrain = given, terrain
        self.suits_table = bitmaps.bends_only_at_corners(terrain) and bitmaps.is_compact(terrain)
        #: Whether single paths use the table. They never begin to unasked, since it may pick
        #: another of several shortest paths.
        self.uses_table = False
        self._table: JumpPointTable | None = None
        self._regions: NDArray[Any] | None = None

    def prepare(self) -> None:
        if self.suits_table:
            self.table()
            self.uses_table = True
        elif self._regions is None:
            self._regions = _regions(self.terrain)

    def table(self) -> JumpPointTable:
        if self._table is None:
            self._table = JumpPointTable(self.terrain.passable, self.terrain.moves)
        return self._table

    def search(self, starts: Cells, goals: Cells) -> Path | None:
        """Search without the table. The first query that has no path labels the regions."""
        regions = self._regions
        if regions is not None and set(map(regions.item, starts)).isdisjoint(
            map(regions.item, goals)
        ):
            return None
        path = answer(Query(self.terrain, starts, goals), reference_to(self.given))
        if path is None and regions is None:
            self._regions = _regions(self.terrain)
        return path


def _regions(terrain: Terrain) -> NDArray[Any]:
    """Give any two cells that a path joins the same value."""
    from clew.grid.regions.label import label

    moves, passable = terrain.moves, terrain.passable
    if max(moves.reach) > 1:
        return passable
    by_sides = moves.avoids_corners or all(sum(map(abs, it)) == 1 for it in moves.offsets)
    connectivity = None if by_sides else 3**passable.ndim - 1
    return label(passable, connectivity=connectivity, wrap=terrain.layout.wrap).labels


def _paths_on(
    table: JumpPointTable,
    moves: Moves,
    starts: NDArray[np.int64],
    goals: NDArray[np.int64],
    threads: int | None,
    reference: MapReference,
) -> list[Path | None]:
    """Search first, so that all the cells can then be written to one array of the right size."""
    queries = np.stack([segments.points_of(starts), segments.points_of(goals)], axis=1)
    counts = np.empty_like(queries)
    batches = [slice(first, first + _BATCH) for first in range(0, len(queries), _BATCH)]
    parts = thread_count(threads, len(batches))
    waypoints = for_each_block(
        lambda at, _: table.search(queries[batches[at]], counts[batches[at]]), len(batches), parts
    )
    sizes, costs = segments.path_size(moves, *counts.T)
    bounds = [0, *np.cumsum(sizes).tolist()]
    cells = np.empty((bounds[-1], 2), np.int32)

    def write(at: int, _thread: int) -> None:
        first = bounds[batches[at].start]
        segments.write_cells(waypoints[at], moves.metric == "taxicab", cells[first:])

    for_each_block(write, len(batches), thread_count(parts, len(cells) // _CELLS_PER_THREAD))
    return [
        Path(cells[first:end], cost, reference) if first < end else None
        for (first, end), cost in zip(
            itertools.pairwise(bounds), np.asarray(costs).tolist(), strict=True
        )
    ]
