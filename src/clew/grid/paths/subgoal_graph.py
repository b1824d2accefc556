"""The graph of a map's corners, which holds the distance between any two of them.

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
from clew.grid.paths.bitmaps import (
    Bitmaps,
    can_step,
    corner_number,
    is_corner,
    is_wall,
    list_corners,
    look,
    most_stops,
)
from clew.grid.paths.segments import STEPS, Spots, length

Nodes: TypeAlias = NDArray[np.int32]
Lengths: TypeAlias = NDArray[np.int64]
#: Each corner's spot; where each node's edges begin; and the edges' far nodes and lengths.
Graph: TypeAlias = tuple[Spots, NDArray[np.int64], Nodes, Lengths]


def corner_graph(bitmaps: Bitmaps, corners: int, diagonal: int) -> Graph:
    """Join the corners, given bitmaps that stop at every corner. A node is a corner's number."""
    spots = np.empty(corners, np.int64)
    list_corners(bitmaps, spots)
    return linked(_link_corners, bitmaps, diagonal, spots, corners)


def linked(
    link: Callable[[Bitmaps, int, Graph, int, int], int],
    bitmaps: Bitmaps,
    diagonal: int,
    spots: Spots,
    nodes: int,
) -> Graph:
    """Build a graph with a kernel that adds the edges of node after node until room is short."""
    most = most_stops(bitmaps)
    firsts = np.zeros(nodes + 1, np.int64)
    targets, lengths = np.empty(0, np.int32), np.empty(0, np.int64)
    done = 0
    while done < nodes:
        room = 2 * len(targets) + 4 * len(spots) + most
        targets.resize(room, refcheck=False)
        lengths.resize(room, refcheck=False)
        done = link(bitmaps, diagonal, (spots, firsts, targets, lengths), done, room - most)
    targets.resize(firsts[-1], refcheck=False)
    lengths.resize(firsts[-1], refcheck=False)
    return spots, firsts, targets, lengths


@kernel
def _link_corners(bitmaps: Bitmaps, diagonal: int, graph: Graph, node: int, room: int) -> int:
    spots, firsts, targets, lengths = graph
    while node < len(spots) and firsts[node] <= room:
        firsts[node + 1] = neighbours(bitmaps, spots[node], targets, firsts[node])
        for edge in range(firsts[node], firsts[node + 1]):
            lengths[edge] = length(spots[node], spots[targets[edge]], diagonal)
        node += 1
    return node


@inline
def neighbours(bitmaps: Bitmaps, origin: int, found: Nodes, count: int) -> int:
    """Append the corners that a free spot is joined to, and give the new count."""
    for heading in range(4):
        step, other = STEPS[heading], STEPS[(heading + 1) & 3]
        reach, count = _note_corner(bitmaps, origin, step, 2**31, found, count)
        other_reach = look(bitmaps, origin, other)
        spot = origin
        while can_step(bitmaps, spot, step, other):
            spot += step + other
            if is_corner(bitmaps, spot):
                found[unsigned(count)] = corner_number(bitmaps, spot)
                count += 1
                break
            reach, count = _note_corner(bitmaps, spot, step, reach, found, count)
            other_reach, count = _note_corner(bitmaps, spot, other, other_reach, found, count)
    return count


@inline
def _note_corner(
    bitmaps: Bitmaps, spot: int, step: int, reach: int, found: Nodes, count: int
) -> tuple[int, int]:
    """Look along a line for a corner nearer than any earlier line's stop, which is `reach` away."""
    if reach == 1:
        return reach, count
    distance = look(bitmaps, spot, step, reach)
    if distance >= reach:
        return reach, count
    stop = spot + distance * step
    found[unsigned(count)] = corner_number(bitmaps, stop)
    return distance, count + (not is_wall(bitmaps, stop))
