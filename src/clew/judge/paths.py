"""Shortest paths on grids."""

from __future__ import annotations

import numpy as np

from clew import InputError, graph, grid
from clew.judge.checks import any_shortest_route
from clew.judge.inputs.base import MultipleCases
from clew.judge.inputs.grids import Cells, CharacterGrid, CharacterMaze, Maze
from clew.judge.problem import Lines, problem


def _corner_to_corner(walls: Cells, lexicographic: bool = False) -> grid.Path:
    goal = len(walls) - 1, walls.shape[1] - 1
    path = grid.shortest_path(walls == 0, (0, 0), goal, lexicographic=lexicographic)
    if path is None:
        raise InputError(f"the grid has no route from (0, 0) to {goal}, but one is promised")
    return path


@problem(Maze("rows columns", 100))
def maze_distance(walls: Cells) -> Lines:
    """Count the steps from corner to corner of a maze."""
    yield _corner_to_corner(walls).cost


@problem(Maze("side", 1000), check=any_shortest_route)
def maze_path(walls: Cells) -> Lines:
    """List the cells of a shortest route through a maze."""
    yield _corner_to_corner(walls).cells


@problem(CharacterMaze("rows columns", 100, "01"))
def maze_directions(walls: Cells) -> Lines:
    """Spell the alphabetically first shortest route through a maze."""
    path = _corner_to_corner(walls, lexicographic=True)
    yield path.directions
    yield path.cost


@problem(CharacterGrid("columns rows", 150, ".*KH"))
def knight_jumps(field: Cells) -> Lines:
    """Count the knight moves from K to H."""
    obstacle, knight, hay = 1, 2, 3
    start, goal = np.argwhere(field == knight)[0], np.argwhere(field == hay)[0]
    path = grid.shortest_path(field != obstacle, start, goal, moves="knight")
    if path is None:
        raise InputError("the grid has no route from K to H, but one is promised")
    yield path.cost


@problem(CharacterGrid("rows columns", 1000, "01"))
def matrix_distance(matrix: Cells) -> Lines:
    """Measure the distance from each cell to the nearest 1."""
    if not matrix.any():
        raise InputError("the grid has no 1 to measure from")
    yield grid.distances(np.ones(matrix.shape, np.bool_), sources=matrix == 1)


@problem(MultipleCases(CharacterGrid("rows columns", 500, "\\/"), limit=5))
def circuit(boards: list[Cells]) -> Lines:
    """Turn the fewest diagonal wires to join two corners."""
    for rising in boards:
        # A wire keeps row + column even, so only half of the points, and one diagonal of each
        # cell, can be of use.
        rows, columns = rising.shape
        if (rows + columns) % 2:
            yield "NO SOLUTION"
            continue
        width = (columns + 1) | 1  # odd, so that those points are every other one
        corners = np.add.outer(np.arange(rows) * width, np.arange(columns))
        wires = np.empty((rows, columns, 2), np.int64)
        wires[..., 0], wires[..., 1] = (corners + 1) >> 1, (corners + width + 1) >> 1
        turns = ((corners & 1) ^ rising).ravel()  # from an odd corner, the wire must rise
        network = graph.Graph.from_edges(wires.reshape(-1, 2), turns, directed=False)
        yield graph.distances(network, [0])[-1]
