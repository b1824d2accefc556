"""Breadth-first search, for grids on which every step costs 1."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.jit import inline, kernel
from clew.grid.paths.padded_grid import NOWHERE, UNSEEN, WALL, Field, Geometry, Integers
from clew.grid.paths.terrain import Terrain

_LOOK_AHEAD = 16  # queue entries between the one being expanded and the one being prefetched
_SPENT = 4096  # queue entries that may pile up before the rest move to the front


def step_counts(terrain: Terrain, sources: Integers) -> NDArray[np.int32]:
    """Count the steps from the nearest source to each cell."""
    field = terrain.frame.field(terrain.passable, np.int32, UNSEEN)
    _search(terrain, field, sources, NOWHERE, record=False)
    return terrain.frame.cropped(field, UNSEEN)


def fewest_steps(
    terrain: Terrain, start: int, goal: int, record: list[Integers] | None = None
) -> NDArray[np.int32] | None:
    """Find the shortest route that is first in the order of the moves.

    `record` is given the places in the order that they were expanded.
    """
    field = terrain.frame.field(terrain.passable, terrain.frame.move_type, UNSEEN)
    order = _search(terrain, field, np.array([start], np.int64), goal, record is not None)
    if record is not None:
        record.append(order.astype(np.int64))
    return terrain.frame.route(field, start, goal) if field[goal] >= 0 else None


def _search(
    terrain: Terrain, field: Field, sources: Integers, goal: int, record: bool
) -> NDArray[np.uint32]:
    frame = terrain.frame
    queue = np.empty(terrain.passable.size + 1, np.uint32)  # only the part in use is touched
    guards = frame.guards if terrain.moves.guards_corners else None
    spent = len(queue) if record else _SPENT
    return queue[: _spread(field, frame.geometry, frame.steps, guards, sources, goal, queue, spent)]


@kernel
def _spread(
    field: Field,
    geometry: Geometry,
    steps: Integers,
    guards: Integers | None,
    sources: Integers,
    goal: int,
    queue: NDArray[np.uint32],
    spent: int,
) -> int:
    """Mark each place reached with its distance or, given a goal, the move that arrives there."""
    head = tail = 0
    for source in sources:
        if field[unsigned(source)] == UNSEEN:
            field[unsigned(source)] = 0
            queue[unsigned(tail)] = source
            tail += 1
    while head < tail:
        if head > spent and 2 * head > tail:
            tail -= head
            for at in range(tail):
                queue[unsigned(at)] = queue[unsigned(head + at)]
            head = 0
        place = signed(queue[unsigned(head)])
        _fetch_ahead(field, geometry, queue, head, tail)
        head += 1
        if place == goal:
            break
        mark = select(goal == NOWHERE, field[unsigned(place)] + 1, 0)
        walls, is_alone = 0, head == tail
        for move in range(len(steps)):
            near = unsigned(place + steps[unsigned(move)])
            old = field[near]
            is_new = old == UNSEEN
            if guards is not None:
                is_new &= walls & guards[unsigned(move)] == 0
                walls |= (old == WALL) << move
            if not is_alone:  # a branch on `is_new` would be a coin toss
                field[near] = select(is_new, mark, old)
                queue[unsigned(tail)] = near
                tail += is_new
            elif is_new:  # in a lone corridor, guessing lets the processor run ahead
                field[near], queue[unsigned(tail)] = mark, near
                tail += 1
            mark += goal != NOWHERE
    return head


@inline
def _fetch_ahead(
    field: Field, geometry: Geometry, queue: NDArray[np.uint32], head: int, tail: int
) -> None:
    layers, _, _, plane, pitch, _ = geometry
    if tail - head > _LOOK_AHEAD:
        place = signed(queue[unsigned(head + _LOOK_AHEAD)])
        reach, across = 1, plane if layers > 1 else 0
    else:  # a corridor: the queue is too short to tell, so fetch wherever it may lead
        place = signed(queue[unsigned(head)])
        reach, across = 6, 2 * plane if layers > 1 else 12
    prefetch(field, place - reach * pitch)
    prefetch(field, place + reach * pitch)
    prefetch(field, place - across)
    prefetch(field, place + across)
