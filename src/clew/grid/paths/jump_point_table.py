"""Jump point search on a prepared 2-D map: the jumps are looked up, and landmarks guide it.

A node of the graph of jumps is an *arrival*: four times a corner's number, plus the heading on
which the corner is reached. The heading decides which jumps may follow.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import filled
from clew.grid.moves import Moves
from clew.grid.paths import segments
from clew.grid.paths.bitmaps import Bitmaps, bitmaps_of, corner_number, is_wall, most_stops
from clew.grid.paths.jump_points import EVERY_RAY, heading_of, jump, rays_after
from clew.grid.paths.landmarks import Landmarks, landmark_distances, lower_bound, place_landmarks
from clew.grid.paths.segments import INFINITY, STEPS, Points, close_path, is_clear, length
from clew.grid.paths.subgoal_graph import (
    Graph,
    Lengths,
    Nodes,
    build_graph,
    neighbours,
    subgoal_graph,
)

#: Bitmaps for jumping, and ones that stop at every corner; the graph of jumps; the landmarks; and
#: the length of a diagonal.
Tables: TypeAlias = tuple[Bitmaps, Bitmaps, Graph, Landmarks, int]
#: What one search writes: a row for each corner; the corners reached; the edges of the start or
#: the goal, as nodes and lengths; and the heap.
Scratch: TypeAlias = tuple[NDArray[np.int64], Nodes, Nodes, Lengths, Lengths, Nodes]
#: For each query, its straight steps, or -1 if there is no way, and its diagonal steps.
Counts: TypeAlias = NDArray[np.int64]

_DISTANCE, _ESTIMATE, _PARENT, _HEADINGS = range(4)
_START = -1
_NO_WAY, _FULL = -1, -2


class JumpPointTable:
    """A prepared map on which paths bend only at corners. Many threads may search it at once."""

    def __init__(self, passable: NDArray[np.bool_], moves: Moves) -> None:
        diagonal = segments.diagonal_of(moves)
        stopping, self._corners = bitmaps_of(passable, every_corner=True)
        graph = subgoal_graph(stopping, self._corners, diagonal)
        landmarks = place_landmarks(graph)
        jumping, _ = bitmaps_of(passable, every_corner=False)
        graph = build_graph(_link_arrivals, jumping, diagonal, graph[0], 4 * self._corners)
        self._tables: Tables = jumping, stopping, graph, landmarks, diagonal
        self._idle: list[tuple[Scratch, Points]] = []

    def search(self, queries: Points, counts: Counts) -> Points:
        """Answer rows of start and goal: fill `counts`, and give waypoints for `write_cells`."""
        try:
            scratch, waypoints = self._idle.pop()
        except IndexError:
            scratch = self._scratch(self._corners)
            waypoints = np.empty(self._corners + 4096, np.int64)
        done = used = 0
        while True:
            done, used, is_heap_full = _answer(
                self._tables, scratch, queries, counts, waypoints, done, used
            )
            if done == len(queries):
                break
            if is_heap_full:
                scratch = self._scratch(2 * len(scratch[-1]))
            else:
                waypoints = np.concatenate([waypoints, waypoints])
        found = waypoints[:used].copy()
        self._idle.append((scratch, waypoints))
        return found

    def _scratch(self, heap: int) -> Scratch:
        rows = filled((self._corners, 4), INFINITY, np.int64)
        reached = np.empty(self._corners, np.int32)
        most = most_stops(self._tables[0])
        ends, edge_lengths = np.empty(most, np.int32), np.empty(most, np.int64)
        return rows, reached, ends, edge_lengths, np.empty(heap, np.int64), np.empty(heap, np.int32)


@kernel
def _link_arrivals(bitmaps: Bitmaps, diagonal: int, graph: Graph, node: int, room: int) -> int:
    points, firsts, targets, lengths = graph
    work = 0
    while node < 4 * len(points) and firsts[node] <= room:
        point, heading = points[node >> 2], node & 3
        rays = rays_after(bitmaps, point, heading)
        if rays & (rays - 1) == 0 or is_wall(bitmaps, point - STEPS[heading]):
            rays = 0  # no jump on this heading stops here
        firsts[node + 1], work = _list_jumps(
            bitmaps, point, rays, diagonal, targets, lengths, firsts[node], work
        )
        node += 1
    return node


@inline
def _list_jumps(
    bitmaps: Bitmaps,
    point: int,
    rays: int,
    diagonal: int,
    ends: Nodes,
    edge_lengths: Lengths,
    first: int,
    work: int,
) -> tuple[int, int]:
    """Append the arrivals along these rays, with their lengths. Give the new count and the work."""
    count, work = jump(bitmaps, point, rays, edge_lengths[first:], work)
    for at in range(first, first + count):
        end = edge_lengths[unsigned(at)]
        ends[unsigned(at)] = 4 * corner_number(bitmaps, end) + heading_of(point, end)
        edge_lengths[unsigned(at)] = length(point, end, diagonal)
    return first + count, work


@kernel
def _answer(
    tables: Tables,
    scratch: Scratch,
    queries: Points,
    counts: Counts,
    waypoints: Points,
    done: int,
    used: int,
) -> tuple[int, int, bool]:
    """Go on until out of room. Count the queries and waypoints, and say if the heap is full."""
    bitmaps, points, rows = tables[0], tables[2][0], scratch[0]
    work = 0
    for query in range(done, len(queries)):
        if used + len(points) + 3 > len(waypoints):
            return query, used, False
        start, goal = queries[query, 0], queries[query, 1]
        counts[query, 0], counts[query, 1] = _NO_WAY, 0
        if is_wall(bitmaps, start) or is_wall(bitmaps, goal):
            continue
        corner = _START
        if not is_clear(bitmaps, start, goal):
            corner, work = _last_corner(tables, scratch, start, goal, work)
            if corner == _FULL:
                return query, used, True
            if corner == _NO_WAY:
                continue
        waypoints[used], end = goal, used + 1
        while corner != _START:
            waypoints[end], end, corner = points[corner], end + 1, rows[corner, _PARENT]
        waypoints[end], waypoints[end + 1] = start, 0
        counts[query, 0], counts[query, 1] = close_path(waypoints, used, end + 1)
        used = end + 2
    return len(queries), used, False


@inline
def _last_corner(
    tables: Tables, scratch: Scratch, start: int, goal: int, work: int
) -> tuple[int, int]:
    """Find the corner from which a shortest path reaches the goal. Parents lead back from it."""
    jumping, stopping, (points, _, _, _), landmarks, diagonal = tables
    rows, reached, ends, edge_lengths, _, _ = scratch
    exits, work = neighbours(stopping, goal, ends, 0, work)
    if exits == 0:
        return _NO_WAY, work
    region = landmarks[0][ends[0]]
    aim = landmark_distances(landmarks, ends[0], length(points[ends[0]], goal, diagonal))
    for near in ends[1:exits]:
        aim = vector.minimum(
            aim, landmark_distances(landmarks, near, length(points[near], goal, diagonal))
        )
    entries, work = _list_jumps(jumping, start, EVERY_RAY, diagonal, ends, edge_lengths, 0, work)
    if entries == 0 or landmarks[0][ends[0] >> 2] != region:
        return _NO_WAY, work
    corner, count = _search(tables, scratch, entries, goal, aim)
    for at in range(count):
        rows[unsigned(reached[at]), _DISTANCE] = INFINITY
    return corner, work + 16 * count


@inline
def _search(
    tables: Tables, scratch: Scratch, entries: int, goal: int, aim: vector.Vector
) -> tuple[int, int]:
    """Run A* from the start's edges to a corner in sight of the goal. Count the corners reached."""
    bitmaps, _, (points, firsts, targets, lengths), landmarks, diagonal = tables
    rows, reached, ends, edge_lengths, keys, items = scratch
    corner, distance, ends = _START, 0, ends[:entries]
    size = count = work = 0
    while size + len(ends) <= len(keys):
        work = poll_after(work + 16 + len(ends))
        for edge, arrival in enumerate(ends):
            near, new = arrival >> 2, distance + edge_lengths[unsigned(edge)]
            row = rows[unsigned(near)]
            if new > row[_DISTANCE]:
                continue
            if row[_DISTANCE] == INFINITY:
                reached[unsigned(count)], count = near, count + 1
                direct = length(points[unsigned(near)], goal, diagonal)
                row[_ESTIMATE] = max(direct, lower_bound(landmarks, near, aim))
            if new < row[_DISTANCE]:
                row[_DISTANCE], row[_PARENT], row[_HEADINGS] = new, corner, 0
            if not row[_HEADINGS] & 1 << (arrival & 3):
                row[_HEADINGS] |= 1 << (arrival & 3)
                size = heap_push(keys, items, size, new + row[_ESTIMATE], arrival)
        while True:  # the goal is in this region, so the heap does not run out
            key, node = keys[0], signed(items[0])
            size = heap_pop(keys, items, size)
            corner = node >> 2
            distance = rows[unsigned(corner), _DISTANCE]
            estimate = rows[unsigned(corner), _ESTIMATE]
            if key == distance + estimate:
                break
        point = points[unsigned(corner)]
        if estimate == length(point, goal, diagonal) and is_clear(bitmaps, point, goal):
            return corner, count
        first, end = firsts[unsigned(node)], firsts[unsigned(node + 1)]
        ends, edge_lengths = targets[first:end], lengths[first:end]
    return _FULL, count
