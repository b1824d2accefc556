"""Breadth-first search, for grids on which every step costs 1."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.grid.paths.padded_grid import (
    NOWHERE,
    UNSEEN,
    WALL,
    Field,
    Geometry,
    Integers,
    Wrapping,
    is_among,
    wrap_shifts,
)
from clew.grid.paths.path import Path
from clew.grid.paths.query import Query
from clew.grid.paths.terrain import Terrain

#: More steps than any path takes.
NO_LIMIT = 2**31 - 2

_SHORT_QUEUE = 16  # entries, as in a maze
_CHORES_EVERY = 2**14  # moves tried, between chances to poll and to shift the queue to the front
_NO_GOALS = np.empty(0, np.int64)


def bfs_field(terrain: Terrain, sources: Integers, limit: int) -> Field:
    """Count the steps from the nearest source to each cell that is at most `limit` away."""
    field = terrain.layout.padded(terrain.passable, np.int32, UNSEEN)
    _search(terrain, field, sources, _NO_GOALS, limit, None)
    return field


def bfs_path(query: Query, record: list[NDArray[np.uint32]] | None = None) -> Path | None:
    """Find the path of fewest steps that is first in the order of the moves.

    `record` is given the indices in the order that they were expanded.
    """
    terrain, layout = query.terrain, query.terrain.layout
    field = layout.padded(terrain.passable, layout.move_type, UNSEEN)
    goal = _search(terrain, field, *query.indices(), NO_LIMIT, record)
    if goal == NOWHERE:
        return None
    cells = layout.path_to(field, goal)
    return Path(cells, len(cells) - 1)


def _search(
    terrain: Terrain, field: Field, sources: Integers, goals: Integers, limit: int,
    record: list[NDArray[np.uint32]] | None,
) -> int:  # fmt: skip
    layout = terrain.layout
    queue = np.empty(terrain.passable.size + 1, np.uint32)  # only the part in use is touched
    goal, expanded = _bfs(
        field, layout.geometry, layout.steps,
        layout.corner_masks if terrain.moves.avoids_corners else None,
        layout.wrapping if layout.periods else None,
        sources, goals, limit, queue, record is not None,
    )  # fmt: skip
    if record is not None:
        record.append(queue[:expanded])
    return goal


@kernel
def _bfs(
    field: Field,
    geometry: Geometry,
    steps: Integers,
    corner_masks: Integers | None,
    wrapping: Wrapping | None,
    sources: Integers,
    goals: Integers,
    limit: int,
    queue: NDArray[np.uint32],
    keeps_order: bool,
) -> tuple[int, int]:
    """Mark each index reached with its distance or, given goals, with its parent move.

    Give the goal that was reached or NOWHERE, and the head of the queue.
    """
    has_goals = len(goals) > 0
    first_goal, last_goal = (goals[0], goals[-1]) if has_goals else (NOWHERE, NOWHERE)
    head = tail = work = due = 0
    for source in sources:
        work = poll_after(work + 1)
        if field[unsigned(source)] == UNSEEN:
            field[unsigned(source)] = len(steps) if has_goals else 0
            queue[unsigned(tail)] = source
            tail += 1
    while head < tail:
        if head == due:
            work = poll_after(work + _CHORES_EVERY)
            if 2 * head > tail and not keeps_order:
                tail -= head
                for at in range(tail):
                    queue[unsigned(at)] = queue[unsigned(head + at)]
                head = 0
            due = head + 1 + _CHORES_EVERY // max(len(steps), 1)
        index = signed(queue[unsigned(head)])
        if tail - head <= _SHORT_QUEUE:
            _prefetch_around(field, geometry, index)
        head += 1
        is_in_range = unsigned(index - first_goal) <= unsigned(last_goal - first_goal)
        if is_in_range and is_among(index, goals):
            return index, head
        mark = select(has_goals, 0, field[unsigned(index)] + 1)
        if mark > limit:
            break
        walls, is_alone = 0, head == tail
        for move in range(len(steps)):
            shift = 0 if wrapping is None else wrap_shifts(index, move, 1, geometry, wrapping)[0]
            near = unsigned(index + steps[unsigned(move)] + shift)
            old = field[near]
            is_new = old == UNSEEN
            if corner_masks is not None:
                is_new &= walls & corner_masks[unsigned(move)] == 0
                walls |= (old == WALL) << move
            if not is_alone:  # a branch on `is_new` would be a coin toss
                field[near] = select(is_new, mark, old)
                queue[unsigned(tail)] = near
                tail += is_new
            elif is_new:  # in a lone corridor, a predicted branch lets the processor run ahead
                field[near], queue[unsigned(tail)] = mark, near
                tail += 1
            mark += has_goals
    return NOWHERE, head


@inline
def _prefetch_around(field: Field, geometry: Geometry, index: int) -> None:
    """In a corridor each step waits on the last, so fetch wherever it may lead a few steps on."""
    layers, _, _, plane, pitch, _ = geometry
    across = 2 * plane if layers > 1 else 12
    prefetch(field, index - 6 * pitch)
    prefetch(field, index + 6 * pitch)
    prefetch(field, index - across)
    prefetch(field, index + across)
