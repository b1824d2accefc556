"""A record of how a search spread, for replays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.checks import one_of
from clew.grid.moves import MoveKind
from clew.grid.paths import bfs, dijkstra
from clew.grid.paths.padded_grid import Integers
from clew.grid.paths.shortest_path import Path, ground_of
from clew.grid.paths.terrain import Terrain

METHODS = ("bfs", "dijkstra", "astar")


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """What one search did.

    Attributes:
        method: "bfs", "dijkstra" or "astar".
        settled: A `(k, ndim)` int32 array of cells, each once, in the order that the search first
            expanded them. It begins with the start and, if there is a path, ends with the goal.
        path: The path found, or None.
    """

    method: str
    settled: NDArray[np.int32]
    path: Path | None

    def __repr__(self) -> str:
        return f"Trace({self.method}, settled={len(self.settled)}, path={self.path})"


def trace(
    passable: ArrayLike,
    start: array_checks.Cell,
    goal: array_checks.Cell,
    moves: MoveKind = "sides",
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
    method = one_of("method", method, METHODS)
    terrain = Terrain(passable, moves, cost, cut_corners)
    frame = terrain.frame
    start, goal = (
        array_checks.cell(start, frame.shape, "start"),
        array_checks.cell(goal, frame.shape, "goal"),
    )
    if not (terrain.passable[start] and terrain.passable[goal]):
        return Trace(method, np.empty((0, len(frame.shape)), np.int32), None)
    first, last = frame.place(start), frame.place(goal)
    record: list[Integers] = []
    if method == "bfs":
        cells = bfs.fewest_steps(terrain, first, last, record)
    else:
        found = dijkstra.cheapest_route(terrain, first, last, method == "astar", record)
        cells = None if found is None else found[0]
    (places,) = record
    places = _first_visits(places)
    if cells is None:
        return Trace(method, frame.cells(places), None)
    places = np.append(places[places != last], last)
    path = Path(cells, terrain.price(cells), ground_of(terrain, passable))
    return Trace(method, frame.cells(places), path)


def _first_visits(places: Integers) -> Integers:
    """Drop the repeats, in linear time."""
    turns = np.arange(len(places), dtype=np.uint32)
    first_turn = np.full(places.max(initial=0) + 1, len(places), np.uint32)
    np.minimum.at(first_turn, places, turns)
    firsts: Integers = places[first_turn[places] == turns]
    return firsts
