"""Jump point search: A* that leaps from corner to corner, with nothing prepared but bitmaps.

The method is Harabor and Grastien's. Of the many shortest paths that differ only in the order of
their steps, it follows the one that goes diagonally as early as it can, so a search that arrives
at a corner goes on in three directions at most, or five between two walls.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
from clew.grid.paths import segments
from clew.grid.paths.bitmaps import (
    Bitmaps,
    bitmaps_of,
    can_step,
    corner_number,
    is_compact,
    is_wall,
    most_stops,
    scan,
)
from clew.grid.paths.path import Path
from clew.grid.paths.query import GaveUp, Query
from clew.grid.paths.segments import INFINITY, STEPS, Points, close_path, is_clear, length, segment

# Ray 2i goes along STEPS[i], and ray 2i + 1 diagonally between that and the next.
EVERY_RAY = 0xFF
_NO_WAY, _FULL = 0, -1
# Jumping pays on a grid with more cells than this to a corner.
_CELLS_PER_CORNER = {"taxicab": 40, "chessboard": 20, "octile": 5}


def jump_point_path(query: Query) -> Path | None:
    """Unless it is forced, this gives up where a search cell by cell is quicker."""
    terrain, moves = query.terrain, query.terrain.moves
    if query.method is None and not is_compact(terrain):
        raise GaveUp
    bitmaps, corners = bitmaps_of(terrain.passable, every_corner=False)
    is_crowded = corners * _CELLS_PER_CORNER[str(moves.metric)] >= terrain.passable.size
    if query.method is None and is_crowded:
        raise GaveUp
    ends = segments.point_of(query.starts[0]), segments.point_of(query.goals[0])
    found = np.empty(most_stops(bitmaps), np.int64)
    capacity = corners + 2
    while True:
        best = filled((corners + 1,), INFINITY, np.int64)
        parents, keys, points = np.empty((3, capacity), np.int64)
        rays = np.empty((corners + 1, 2), np.uint8)
        waypoints, straights, diagonals = _search(
            bitmaps, *ends, segments.diagonal_of(moves), best, parents, rays, keys, points, found
        )
        if waypoints == _NO_WAY:
            return None
        if waypoints != _FULL:
            count, cost = segments.path_size(moves, straights, diagonals)
            return Path(segments.cells_along(points[:waypoints], count, moves), cost)
        capacity *= 2


@kernel
def _search(
    bitmaps: Bitmaps,
    start: int,
    goal: int,
    diagonal: int,
    best: NDArray[np.int64],
    parents: Points,
    rays: NDArray[np.uint8],
    keys: NDArray[np.int64],
    points: Points,
    found: Points,
) -> tuple[int, int, int]:
    """Leave the waypoints in `points`. Count them, and the straight and diagonal steps.

    `rays[corner]` holds the rays that its shortest arrivals call for, and those already followed.
    """
    best[-1], rays[-1, 0], rays[-1, 1] = 0, EVERY_RAY, 0  # the start, which may be no corner
    size, work = heap_push(keys, points, 0, 0, start), 0
    while size:
        point = points[0]
        size = heap_pop(keys, points, size)
        node = unsigned(len(best) - 1 if point == start else corner_number(bitmaps, point))
        due = signed(rays[node, 0] & ~rays[node, 1])
        if not due:
            continue
        rays[node, 1] = rays[node, 0]
        if is_clear(bitmaps, point, goal):  # its estimate was exact, and no other is lower
            return _gather(bitmaps, parents, start, point, goal, points)
        count, work = jump(bitmaps, point, due, found, work)
        for at in range(count):
            end = found[unsigned(at)]
            near = unsigned(corner_number(bitmaps, end))
            distance = best[node] + length(point, end, diagonal)
            if distance > best[near] or end == start:
                continue
            if distance < best[near]:
                best[near], parents[near], rays[near, 0], rays[near, 1] = distance, point, 0, 0
            wanted = rays_after(bitmaps, end, heading_of(point, end))
            if wanted & ~rays[near, 0]:
                if size == len(keys):
                    return _FULL, 0, 0
                rays[near, 0] |= wanted
                size = heap_push(keys, points, size, distance + length(end, goal, diagonal), end)
    return _NO_WAY, 0, 0


@inline
def heading_of(point: int, end: int) -> int:
    """Give the index in STEPS of a segment's straight step."""
    step = segment(point, end)[4]
    return int(step & 1 == 0) + 2 * (step < 0)


@inline
def rays_after(bitmaps: Bitmaps, point: int, heading: int) -> int:
    """Straight on, and round each wall that has just ended."""
    step, side = STEPS[heading], STEPS[(heading + 1) & 3]
    rays = 0b00100
    rays |= 0b11000 * (is_wall(bitmaps, point + side - step) & ~is_wall(bitmaps, point + side))
    rays |= 0b00011 * (is_wall(bitmaps, point - side - step) & ~is_wall(bitmaps, point - side))
    rays <<= (2 * heading - 2) & 7
    return int((rays | rays >> 8) & EVERY_RAY)


@inline
def jump(bitmaps: Bitmaps, origin: int, rays: int, found: Points, work: int) -> tuple[int, int]:
    """List the corners at which these rays stop, with the straight branches of the diagonals.

    Give their count, and the count of work for `poll_after`, as if each scan crossed the map.
    """
    scan_work = 4 + (max(bitmaps[2], bitmaps[3]) >> 8)
    count, work = 0, poll_after(work + 8 * scan_work)
    while rays:
        ray = trailing_zeros(rays)
        rays &= rays - 1
        step, other = STEPS[ray >> 1], STEPS[((ray >> 1) + 1) & 3]
        if ray & 1 == 0:
            count = _note_stop(bitmaps, origin, step, found, count)
            continue
        point = origin
        while can_step(bitmaps, point, step, other):
            point, work = point + step + other, work + scan_work
            count = _note_stop(bitmaps, point, step, found, count)
            count = _note_stop(bitmaps, point, other, found, count)
    return count, work


@inline
def _note_stop(bitmaps: Bitmaps, point: int, step: int, found: Points, count: int) -> int:
    found[unsigned(count)] = stop = point + step * scan(bitmaps, point, step)
    return count + (not is_wall(bitmaps, stop))


@inline
def _gather(
    bitmaps: Bitmaps, parents: Points, start: int, point: int, goal: int, waypoints: Points
) -> tuple[int, int, int]:
    waypoints[0], waypoints[1], count = goal, point, 2
    while point != start:
        waypoints[count] = point = parents[corner_number(bitmaps, point)]
        count += 1
    straights, diagonals = close_path(waypoints, 0, count)
    return count, straights, diagonals
