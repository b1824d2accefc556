"""The subgoal graph: a graph of a map's corners, which holds the distances between them.

This is Uras, Koenig and Hernández's simple subgoal graph. Two corners are joined when every
shortest path that open ground would allow between them is clear and passes no other corner.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import with_room
from clew.grid.paths.bitmaps import (
    Bitmaps,
    can_step,
    corner_number,
    is_corner,
    is_wall,
    list_corners,
    most_stops,
    scan,
)
from clew.grid.paths.segments import STEPS, Points, length

Nodes: TypeAlias = NDArray[np.int32]
Lengths: TypeAlias = NDArray[np.int64]
#: Each corner's point; where each node's edges begin; and the edges' far nodes and lengths.
Graph: TypeAlias = tuple[Points, NDArray[np.int64], Nodes, Lengths]


def subgoal_graph(bitmaps: Bitmaps, corners: int, diagonal: int) -> Graph:
    """Join the corners, given bitmaps that stop at every corner. A node is a corner's number."""
    points = np.empty(corners, np.int64)
    list_corners(bitmaps, points)
    return build_graph(_link_corners, bitmaps, diagonal, points, corners)


def build_graph(
    link: Callable[[Bitmaps, int, Graph, int, int], int],
    bitmaps: Bitmaps,
    diagonal: int,
    points: Points,
    nodes: int,
) -> Graph:
    """Build a graph with a kernel that adds the edges of node after node until room is short."""
    most = most_stops(bitmaps)
    firsts = np.zeros(nodes + 1, np.int64)
    targets, lengths = np.empty(0, np.int32), np.empty(0, np.int64)
    done = 0
    while done < nodes:
        room = 2 * len(targets) + 4 * len(points) + most
        targets = with_room(targets[: firsts[done]], room - int(firsts[done]))
        lengths = with_room(lengths[: firsts[done]], room - int(firsts[done]))
        done = link(bitmaps, diagonal, (points, firsts, targets, lengths), done, room - most)
    targets.resize(firsts[-1], refcheck=False)
    lengths.resize(firsts[-1], refcheck=False)
    return points, firsts, targets, lengths


@kernel
def _link_corners(bitmaps: Bitmaps, diagonal: int, graph: Graph, node: int, room: int) -> int:
    points, firsts, targets, lengths = graph
    work = 0
    while node < len(points) and firsts[node] <= room:
        firsts[node + 1], work = neighbours(bitmaps, points[node], targets, firsts[node], work)
        for edge in range(firsts[node], firsts[node + 1]):
            lengths[edge] = length(points[node], points[targets[edge]], diagonal)
        node += 1
    return node


@inline
def neighbours(
    bitmaps: Bitmaps, origin: int, found: Nodes, count: int, work: int
) -> tuple[int, int]:
    """Append the corners that a free point is joined to. Give the new count and the work."""
    scan_work = 4 + (max(bitmaps[2], bitmaps[3]) >> 8)
    work = poll_after(work + 8 * scan_work)
    for heading in range(4):
        step, other = STEPS[heading], STEPS[(heading + 1) & 3]
        reach, count = _note_corner(bitmaps, origin, step, 2**31, found, count)
        other_reach = scan(bitmaps, origin, other)
        point = origin
        while can_step(bitmaps, point, step, other):
            point, work = point + step + other, work + scan_work
            if is_corner(bitmaps, point):
                found[unsigned(count)] = corner_number(bitmaps, point)
                count += 1
                break
            reach, count = _note_corner(bitmaps, point, step, reach, found, count)
            other_reach, count = _note_corner(bitmaps, point, other, other_reach, found, count)
    return count, work


@inline
def _note_corner(
    bitmaps: Bitmaps, point: int, step: int, reach: int, found: Nodes, count: int
) -> tuple[int, int]:
    """Scan along a line for a corner nearer than any earlier line's stop, which is `reach` away."""
    if reach == 1:
        return reach, count
    distance = scan(bitmaps, point, step, reach)
    if distance >= reach:
        return reach, count
    stop = point + distance * step
    found[unsigned(count)] = corner_number(bitmaps, stop)
    return distance, count + (not is_wall(bitmaps, stop))
