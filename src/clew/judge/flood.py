"""Flood fill: connected regions of a grid."""

import numpy as np

from clew import grid
from clew.judge.inputs.base import MultipleCases
from clew.judge.inputs.grids import Cell, Cells, CharacterGrid, GridWithEndpoints, Heights, Walls
from clew.judge.problem import Lines, problem


@problem(CharacterGrid("rows columns", 1000, ".W"))
def ponds(water: Cells) -> Lines:
    """Count the ponds in a field."""
    yield grid.label(water, connectivity=8).count


@problem(Walls("rows columns", 50), promise=lambda answer: int(answer[0]) >= 2)
def castle(wall_codes: Cells) -> Lines:
    """Count the rooms of a floor plan, and measure the largest."""
    rooms = grid.label_rooms(wall_codes)
    yield rooms.count
    yield rooms.sizes.max()


@problem(Heights(1000, highest=10**9))
def peaks_valleys(heights: Cells) -> Lines:
    """Count the peaks and the valleys of a height map."""
    extrema = grid.extrema(heights, connectivity=8)
    yield f"{extrema.peaks.count} {extrema.valleys.count}"


@problem(MultipleCases(GridWithEndpoints(CharacterGrid("side", 100, ".#")), limit=5))
def maze_reach(tests: list[tuple[Cells, Cell, Cell]]) -> Lines:
    """Decide whether two cells of a maze are joined."""
    for blocked, start, goal in tests:
        yield "YES" if not blocked[start] and grid.fill(blocked, start)[goal] else "NO"


@problem(MultipleCases(CharacterGrid("columns rows", 20, ".#@"), limit=5, ending="0 0"))
def red_black(floors: list[Cells]) -> Lines:
    """Count the black tiles that can be reached."""
    red, start = 1, 2
    for floor in floors:
        yield np.count_nonzero(grid.fill(floor == red, np.argwhere(floor == start)[0]))
