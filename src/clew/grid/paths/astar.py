"""A* for side and king moves that all cost 1, which crosses open ground in a straight line.

A step raises the estimate of the whole path by 0, 1 or 2, so a ring of stacks serves as the queue.
Where walls mislead it, breadth-first search is quicker, so it gives up once it has seen a share of
the grid, or the path is sure to be about twice as long as on open ground.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew.grid.paths.padded_grid import UNSEEN, WALL, Field, Geometry, Integers, locate
from clew.grid.paths.terrain import Terrain

_CELLS_PER_PUSH = 8
_SHORT_DETOUR = 16
_PLACE = 2**32 - 1  # an entry's low half; the high half is the move that arrives there


def unit_astar(terrain: Terrain, start: int, goal: int) -> tuple[bool, NDArray[np.int32] | None]:
    """Tell whether the search came to an end, and give the shortest route if it found one."""
    frame = terrain.frame
    field = frame.field(terrain.passable, frame.move_type, UNSEEN)
    stacks = np.empty((4, frame.size // _CELLS_PER_PUSH + len(frame.steps) + 1), np.int64)
    has_ended = _home_in(
        field, frame.geometry, frame.steps, frame.offsets, frame.guards,
        terrain.moves.name == "king", start, goal, stacks, np.zeros(4, np.int64),
    )  # fmt: skip
    return has_ended, frame.route(field, start, goal) if field[goal] >= 0 else None


@inline
def _steps_across(deep: int, tall: int, wide: int, is_king: bool) -> int:
    deep, tall, wide = abs(deep), abs(tall), abs(wide)
    return int(select(is_king, max(deep, tall, wide), deep + tall + wide))


@kernel
def _home_in(
    field: Field, geometry: Geometry, steps: Integers, offsets: Integers, guards: Integers,
    is_king: bool, start: int, goal: int, stacks: Integers, heights: Integers,
) -> bool:  # fmt: skip
    """Mark each place expanded with the move that arrives there. False if it gives up."""
    aim, first = locate(goal, geometry), locate(start, geometry)
    direct = _steps_across(first[0] - aim[0], first[1] - aim[1], first[2] - aim[2], is_king)
    stacks[0, 0], heights[0] = start, 1
    detour, pushes = 0, 1
    while pushes + len(steps) <= stacks.shape[1] and detour < direct + _SHORT_DETOUR:
        if not heights[0] | heights[1] | heights[2] | heights[3]:
            return True
        now = unsigned(detour & 3)
        if not heights[now]:
            detour += 1
            continue
        heights[now] -= 1
        entry = stacks[now, unsigned(heights[now])]
        place = entry & _PLACE
        if field[unsigned(place)] != UNSEEN:
            continue
        field[unsigned(place)] = entry >> 32
        if place == goal:
            return True
        layer, row, column = locate(place, geometry)
        layer, row, column = layer - aim[0], row - aim[1], column - aim[2]
        left, walls = _steps_across(layer, row, column, is_king), 0
        nearest, favourite = 2**63 - 1, -1
        for move in range(len(steps)):
            near = place + steps[move]
            walls |= (field[unsigned(near)] == WALL) << move
            if field[unsigned(near)] != UNSEEN or walls & guards[move]:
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
