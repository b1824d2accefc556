"""Jump point search: A* that leaps from corner to corner, with nothing prepared but bitmaps.

The method is Harabor and Grastien's. Of the many shortest paths that differ only in the order of
their steps, it follows the one that goes diagonally as early as it can, so a search that arrives
at a corner goes on in three directions at most, or five between two walls.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.grid.paths import segments
from clew.grid.paths.bitmaps import Bitmaps, can_step, corner_number, is_wall, look, most_stops
from clew.grid.paths.segments import ENDLESS, STEPS, Spots, close_path, is_clear, leg, length

# Ray 2i goes along STEPS[i], and ray 2i + 1 diagonally between that and the next.
EVERY_RAY = 0xFF
_NO_WAY, _FULL = 0, -1


def jump_route(
    bitmaps: Bitmaps, corners: int, moves: str, start: array_checks.Cell, goal: array_checks.Cell
) -> tuple[NDArray[np.int32], float] | None:
    """Find a shortest route between two free cells, and its cost."""
    ends = segments.spot_of(start), segments.spot_of(goal)
    found = np.empty(most_stops(bitmaps), np.int64)
    capacity = corners + 2
    while True:
        best = np.full(corners + 1, ENDLESS)
        parents, keys, spots = np.empty((3, capacity), np.int64)
        rays = np.empty((corners + 1, 2), np.uint8)
        bends, straights, diagonals = _search(
            bitmaps, *ends, segments.DIAGONALS[moves], best, parents, rays, keys, spots, found
        )
        if bends == _NO_WAY:
            return None
        if bends != _FULL:
            count, cost = segments.path_size(moves, straights, diagonals)
            return segments.cells_along(spots[:bends], count, moves), cost
        capacity *= 2


@kernel
def _search(
    bitmaps: Bitmaps,
    start: int,
    goal: int,
    diagonal: int,
    best: NDArray[np.int64],
    parents: Spots,
    rays: NDArray[np.uint8],
    keys: NDArray[np.int64],
    spots: Spots,
    found: Spots,
) -> tuple[int, int, int]:
    """Leave the bends in `spots`. Count them, and the straight and diagonal steps.

    `rays[corner]` holds the rays that its shortest arrivals call for, and those already followed.
    """
    best[-1], rays[-1, 0], rays[-1, 1] = 0, EVERY_RAY, 0  # the start, which may be no corner
    size = heap_push(keys, spots, 0, 0, start)
    while size:
        spot = spots[0]
        size = heap_pop(keys, spots, size)
        node = unsigned(len(best) - 1 if spot == start else corner_number(bitmaps, spot))
        due = signed(rays[node, 0] & ~rays[node, 1])
        if not due:
            continue
        rays[node, 1] = rays[node, 0]
        if is_clear(bitmaps, spot, goal):  # its estimate was exact, and no other is lower
            return _gather(bitmaps, parents, start, spot, goal, spots)
        for at in range(follow(bitmaps, spot, due, found)):
            end = found[unsigned(at)]
            near = unsigned(corner_number(bitmaps, end))
            distance = best[node] + length(spot, end, diagonal)
            if distance > best[near] or end == start:
                continue
            if distance < best[near]:
                best[near], parents[near], rays[near, 0], rays[near, 1] = distance, spot, 0, 0
            wanted = rays_after(bitmaps, end, heading_of(spot, end))
            if wanted & ~rays[near, 0]:
                if size == len(keys):
                    return _FULL, 0, 0
                rays[near, 0] |= wanted
                size = heap_push(keys, spots, size, distance + length(end, goal, diagonal), end)
    return _NO_WAY, 0, 0


@inline
def heading_of(spot: int, end: int) -> int:
    """Give the index in STEPS of a leg's straight step."""
    step = leg(spot, end)[4]
    return int(step & 1 == 0) + 2 * (step < 0)


@inline
def rays_after(bitmaps: Bitmaps, spot: int, heading: int) -> int:
    """Straight on, and round each wall that has just ended."""
    step, side = STEPS[heading], STEPS[(heading + 1) & 3]
    rays = 0b00100
    rays |= 0b11000 * (is_wall(bitmaps, spot + side - step) & ~is_wall(bitmaps, spot + side))
    rays |= 0b00011 * (is_wall(bitmaps, spot - side - step) & ~is_wall(bitmaps, spot - side))
    rays <<= (2 * heading - 2) & 7
    return int((rays | rays >> 8) & EVERY_RAY)


@inline
def follow(bitmaps: Bitmaps, origin: int, rays: int, found: Spots) -> int:
    """List the corners at which these rays stop, with the straight branches of the diagonals."""
    count = 0
    while rays:
        ray = trailing_zeros(rays)
        rays &= rays - 1
        step, other = STEPS[ray >> 1], STEPS[((ray >> 1) + 1) & 3]
        if ray & 1 == 0:
            count = _note_stop(bitmaps, origin, step, found, count)
            continue
        spot = origin
        while can_step(bitmaps, spot, step, other):
            spot += step + other
            count = _note_stop(bitmaps, spot, step, found, count)
            count = _note_stop(bitmaps, spot, other, found, count)
    return count


@inline
def _note_stop(bitmaps: Bitmaps, spot: int, step: int, found: Spots, count: int) -> int:
    found[unsigned(count)] = stop = spot + step * look(bitmaps, spot, step)
    return count + (not is_wall(bitmaps, stop))


@inline
def _gather(
    bitmaps: Bitmaps, parents: Spots, start: int, spot: int, goal: int, bends: Spots
) -> tuple[int, int, int]:
    bends[0], bends[1], count = goal, spot, 2
    while spot != start:
        bends[count] = spot = parents[corner_number(bitmaps, spot)]
        count += 1
    straights, diagonals = close_path(bends, 0, count)
    return count, straights, diagonals
