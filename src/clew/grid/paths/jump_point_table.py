"""Jump point search on a prepared 2-D map: the jumps are looked up, and landmarks guide it.

A node of the graph of jumps is an *arrival*: four times a corner's number, plus the heading on
which the corner is reached. The heading decides which jumps may follow.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, signed, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.grid.paths import bitmaps as _bitmaps
from clew.grid.paths import landmarks as _landmarks
from clew.grid.paths import segments
from clew.grid.paths.bitmaps import Bitmaps, corner_number, is_wall
from clew.grid.paths.jump_points import EVERY_RAY, follow, heading_of, rays_after
from clew.grid.paths.landmarks import Landmarks, bearings, bound
from clew.grid.paths.segments import ENDLESS, STEPS, Spots, close_path, is_clear, length
from clew.grid.paths.subgoal_graph import Graph, Lengths, Nodes, corner_graph, linked, neighbours

#: Bitmaps for jumping, and ones that stop at every corner; the graph of jumps; the landmarks; and
#: the length of a diagonal.
Chart: TypeAlias = tuple[Bitmaps, Bitmaps, Graph, Landmarks, int]
#: What one search writes: a row for each corner; the corners reached; the edges of the start or
#: the goal, as nodes and lengths; and the heap.
Scratch: TypeAlias = tuple[NDArray[np.int64], Nodes, Nodes, Lengths, Lengths, Nodes]
#: For each query, its straight steps, or -1 if there is no way, and its diagonal steps.
Counts: TypeAlias = NDArray[np.int64]

_DISTANCE, _ESTIMATE, _PARENT, _HEADINGS = range(4)
_START = -1
_NO_WAY, _FULL = -1, -2


class JumpPointTable:
    """A map that `_bitmaps.suits`, prepared. Any number of threads may search it at once."""

    def __init__(self, passable: NDArray[np.bool_], moves: str) -> None:
        diagonal = segments.DIAGONALS[moves]
        stopping, self._corners = _bitmaps.drawn(passable, every_corner=True)
        graph = corner_graph(stopping, self._corners, diagonal)
        landmarks = _landmarks.placed(graph)
        jumping, _ = _bitmaps.drawn(passable, every_corner=False)
        graph = linked(_link_arrivals, jumping, diagonal, graph[0], 4 * self._corners)
        self._chart: Chart = jumping, stopping, graph, landmarks, diagonal
        self._idle: list[tuple[Scratch, Spots]] = []

    def search(self, queries: Spots, counts: Counts) -> Spots:
        """Answer rows of start and goal: fill `counts`, and give the bends for `write_cells`."""
        try:
            scratch, bends = self._idle.pop()
        except IndexError:
            scratch, bends = self._scratch(self._corners), np.empty(self._corners + 4096, np.int64)
        done = used = 0
        while True:
            done, used, is_heap_full = _answer(
                self._chart, scratch, queries, counts, bends, done, used
            )
            if done == len(queries):
                break
            if is_heap_full:
                scratch = self._scratch(2 * len(scratch[-1]))
            else:
                bends = np.concatenate([bends, bends])
        found = bends[:used].copy()
        self._idle.append((scratch, bends))
        return found

    def _scratch(self, heap: int) -> Scratch:
        rows, reached = np.full((self._corners, 4), ENDLESS), np.empty(self._corners, np.int32)
        most = _bitmaps.most_stops(self._chart[0])
        ends, legs = np.empty(most, np.int32), np.empty(most, np.int64)
        return rows, reached, ends, legs, np.empty(heap, np.int64), np.empty(heap, np.int32)


@kernel
def _link_arrivals(bitmaps: Bitmaps, diagonal: int, graph: Graph, node: int, room: int) -> int:
    spots, firsts, targets, lengths = graph
    while node < 4 * len(spots) and firsts[node] <= room:
        spot, heading = spots[node >> 2], node & 3
        rays = rays_after(bitmaps, spot, heading)
        if rays & (rays - 1) == 0 or is_wall(bitmaps, spot - STEPS[heading]):
            rays = 0  # no jump on this heading stops here
        firsts[node + 1] = _list_jumps(
            bitmaps, spot, rays, diagonal, targets, lengths, firsts[node]
        )
        node += 1
    return node


@inline
def _list_jumps(
    bitmaps: Bitmaps, spot: int, rays: int, diagonal: int, ends: Nodes, legs: Lengths, first: int
) -> int:
    """Append the arrivals along these rays, with their lengths, and give the new count."""
    count = first + follow(bitmaps, spot, rays, legs[first:])
    for at in range(first, count):
        end = legs[unsigned(at)]
        ends[unsigned(at)] = 4 * corner_number(bitmaps, end) + heading_of(spot, end)
        legs[unsigned(at)] = length(spot, end, diagonal)
    return count


@kernel
def _answer(
    chart: Chart,
    scratch: Scratch,
    queries: Spots,
    counts: Counts,
    bends: Spots,
    done: int,
    used: int,
) -> tuple[int, int, bool]:
    """Go on until done or out of room. Count the queries and bends, and say if the heap is full."""
    bitmaps, spots, rows = chart[0], chart[2][0], scratch[0]
    for query in range(done, len(queries)):
        if used + len(spots) + 3 > len(bends):
            return query, used, False
        start, goal = queries[query, 0], queries[query, 1]
        counts[query, 0], counts[query, 1] = _NO_WAY, 0
        if is_wall(bitmaps, start) or is_wall(bitmaps, goal):
            continue
        corner = _START
        if not is_clear(bitmaps, start, goal):
            corner = _last_corner(chart, scratch, start, goal)
            if corner == _FULL:
                return query, used, True
            if corner == _NO_WAY:
                continue
        bends[used], end = goal, used + 1
        while corner != _START:
            bends[end], end, corner = spots[corner], end + 1, rows[corner, _PARENT]
        bends[end], bends[end + 1] = start, 0
        counts[query, 0], counts[query, 1] = close_path(bends, used, end + 1)
        used = end + 2
    return len(queries), used, False


@inline
def _last_corner(chart: Chart, scratch: Scratch, start: int, goal: int) -> int:
    """Find the corner from which a shortest path reaches the goal. Parents lead back from it."""
    jumping, stopping, (spots, _, _, _), landmarks, diagonal = chart
    rows, reached, ends, legs, _, _ = scratch
    exits = neighbours(stopping, goal, ends, 0)
    if exits == 0:
        return _NO_WAY
    region = landmarks[0][ends[0]]
    aim = bearings(landmarks, ends[0], length(spots[ends[0]], goal, diagonal))
    for near in ends[1:exits]:
        aim = vector.minimum(aim, bearings(landmarks, near, length(spots[near], goal, diagonal)))
    entries = _list_jumps(jumping, start, EVERY_RAY, diagonal, ends, legs, 0)
    if entries == 0 or landmarks[0][ends[0] >> 2] != region:
        return _NO_WAY
    corner, count = _search(chart, scratch, entries, goal, aim)
    for at in range(count):
        rows[unsigned(reached[at]), _DISTANCE] = ENDLESS
    return corner


@inline
def _search(
    chart: Chart, scratch: Scratch, entries: int, goal: int, aim: vector.Vector
) -> tuple[int, int]:
    """Run A* from the start's edges to a corner in sight of the goal. Count the corners reached."""
    bitmaps, _, (spots, firsts, targets, lengths), landmarks, diagonal = chart
    rows, reached, ends, legs, keys, items = scratch
    corner, distance, ends = _START, 0, ends[:entries]
    size = count = 0
    while size + len(ends) <= len(keys):
        for edge, arrival in enumerate(ends):
            near, new = arrival >> 2, distance + legs[unsigned(edge)]
            row = rows[unsigned(near)]
            if new > row[_DISTANCE]:
                continue
            if row[_DISTANCE] == ENDLESS:
                reached[unsigned(count)], count = near, count + 1
                direct = length(spots[unsigned(near)], goal, diagonal)
                row[_ESTIMATE] = max(direct, bound(landmarks, near, aim))
            if new < row[_DISTANCE]:
                row[_DISTANCE], row[_PARENT], row[_HEADINGS] = new, corner, 0
            if not row[_HEADINGS] & 1 << (arrival & 3):
                row[_HEADINGS] |= 1 << (arrival & 3)
                size = heap_push(keys, items, size, new + row[_ESTIMATE], arrival)
                first = firsts[unsigned(arrival)]
                prefetch(targets, first)
                prefetch(lengths, first)
        while True:  # the goal is in this region, so the heap does not run out
            key, node = keys[0], signed(items[0])
            size = heap_pop(keys, items, size)
            corner = node >> 2
            distance, estimate = (
                rows[unsigned(corner), _DISTANCE],
                rows[unsigned(corner), _ESTIMATE],
            )
            if key == distance + estimate:
                break
        spot = spots[unsigned(corner)]
        if estimate == length(spot, goal, diagonal) and is_clear(bitmaps, spot, goal):
            return corner, count
        first, end = firsts[unsigned(node)], firsts[unsigned(node + 1)]
        ends, legs = targets[first:end], lengths[first:end]
    return _FULL, count
