"""A*, for any moves and costs, and a quicker form for unit steps.

A* is Dijkstra's search ordered by distance plus a heuristic, so in general it runs that kernel.
With unit side or king moves, a step raises that total by 0, 1 or 2, so a ring of stacks serves as
the queue, and the search crosses open ground in a straight line.
"""

from __future__ import annotations

import numpy as np

from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.grid.paths.dijkstra import dijkstra_path
from clew.grid.paths.heuristic import heuristic_for
from clew.grid.paths.padded_grid import MAX_INDEX, UNSEEN, WALL, Field, Geometry, Integers, locate
from clew.grid.paths.path import Path
from clew.grid.paths.query import GaveUp, Query

_CELLS_PER_PUSH = 8
_SHORT_DETOUR = 16


def astar_path(query: Query, record: list[Integers] | None = None) -> Path | None:
    """In a `record`, ties go to the cell nearer the goal, by a heuristic that is a hair greater."""
    return dijkstra_path(query, record, heuristic_for(query, 1 if record is None else 1 + 2**-40))


def unit_astar_path(query: Query) -> Path | None:
    """Where walls mislead the heuristic, breadth-first search is quicker.

    So this gives up once it has seen a share of the grid, or once the path is sure to be about
    twice as long as on open ground.
    """
    terrain, layout = query.terrain, query.terrain.layout
    start, goal = layout.index(query.starts[0]), layout.index(query.goals[0])
    field = layout.padded(terrain.passable, layout.move_type, UNSEEN)
    stacks = np.empty((4, layout.size // _CELLS_PER_PUSH + len(layout.steps) + 1), np.int64)
    has_ended = _unit_astar(
        field, layout.geometry, layout.steps, layout.offsets, layout.corner_masks,
        terrain.moves.metric == "chessboard", start, goal, stacks, np.zeros(4, np.int64),
    )  # fmt: skip
    if not has_ended:
        raise GaveUp
    if field[goal] < 0:
        return None
    cells = layout.path_to(field, goal)
    return Path(cells, len(cells) - 1)


@inline
def _steps_across(deep: int, tall: int, wide: int, is_king: bool) -> int:
    deep, tall, wide = abs(deep), abs(tall), abs(wide)
    return int(select(is_king, max(deep, tall, wide), deep + tall + wide))


@kernel
def _unit_astar(
    field: Field, geometry: Geometry, steps: Integers, offsets: Integers, corner_masks: Integers,
    is_king: bool, start: int, goal: int, stacks: Integers, heights: Integers,
) -> bool:  # fmt: skip
    """Mark each index expanded with its parent move. False if it gives up.

    An entry of a stack is `move << 32 | index`.
    """
    aim, first = locate(goal, geometry), locate(start, geometry)
    direct = _steps_across(first[0] - aim[0], first[1] - aim[1], first[2] - aim[2], is_king)
    stacks[0, 0], heights[0] = len(steps) << 32 | start, 1
    detour, pushes, work = 0, 1, 0
    while pushes + len(steps) <= stacks.shape[1] and detour < direct + _SHORT_DETOUR:
        work = poll_after(work + len(steps))
        if not heights[0] | heights[1] | heights[2] | heights[3]:
            return True
        now = unsigned(detour & 3)
        if not heights[now]:
            detour += 1
            continue
        heights[now] -= 1
        entry = stacks[now, unsigned(heights[now])]
        index = entry & MAX_INDEX
        if field[unsigned(index)] != UNSEEN:
            continue
        field[unsigned(index)] = entry >> 32
        if index == goal:
            return True
        layer, row, column = locate(index, geometry)
        layer, row, column = layer - aim[0], row - aim[1], column - aim[2]
        left, walls = _steps_across(layer, row, column, is_king), 0
        nearest, favourite = 2**63 - 1, -1
        for move in range(len(steps)):
            near = index + steps[move]
            walls |= (field[unsigned(near)] == WALL) << move
            if field[unsigned(near)] != UNSEEN or walls & corner_masks[move]:
                continue
            z, y, x = layer + offsets[move, 0], row + offsets[move, 1], column + offsets[move, 2]
            stack = unsigned((detour + 1 + _steps_across(z, y, x, is_king) - left) & 3)
            if stack == now and z * z + y * y + x * x < nearest:
                nearest, favourite = z * z + y * y + x * x, heights[now]
            stacks[stack, unsigned(heights[stack])] = move << 32 | near
            heights[stack] += 1
            pushes += 1
        if favourite >= 0:  # of equal steps, the one nearest the goal goes first
            top = heights[now] - 1
            stacks[now, favourite], stacks[now, top] = stacks[now, top], stacks[now, favourite]
    return False
