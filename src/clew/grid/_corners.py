"""The graph of a map's corners.

This is Uras, Koenig and Hernández's simple subgoal graph. Two corners are joined when every
shortest path that open ground would allow between them is clear and passes no other corner.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew.grid._bitmaps import (
    Bitmaps,
    can_step,
    corner_number,
    is_corner,
    is_wall,
    list_corners,
    look,
    most_stops,
)
from clew.grid._legs import STEPS, Spots, length

Nodes: TypeAlias = NDArray[np.int32]
Lengths: TypeAlias = NDArray[np.int64]
#: Each corner's spot, where its edges begin, and the edges' far ends and lengths.
Graph: TypeAlias = tuple[Spots, NDArray[np.int64], Nodes, Lengths]


def corner_graph(bitmaps: Bitmaps, corners: int, diagonal: int) -> Graph:
    spots = np.empty(corners, np.int64)
    list_corners(bitmaps, spots)
    firsts = np.zeros(corners + 1, np.int64)
    targets = np.empty(8 * corners + most_stops(bitmaps), np.int32)
    done = 0
    while (done := _link(bitmaps, spots, firsts, targets, done, most_stops(bitmaps))) < corners:
        targets = np.concatenate([targets, np.empty_like(targets)])
    graph = spots, firsts, targets[: firsts[-1]].copy(), np.empty(firsts[-1], np.int64)
    _measure(graph, diagonal)
    return graph


@kernel
def _link(
    bitmaps: Bitmaps, spots: Spots, firsts: NDArray[np.int64], targets: Nodes, first: int, most: int
) -> int:
    for node in range(first, len(spots)):
        if firsts[node] + most > len(targets):
            return node
        firsts[node + 1] = neighbours(bitmaps, spots[node], targets, firsts[node])
    return len(spots)


@kernel
def _measure(graph: Graph, diagonal: int) -> None:
    spots, firsts, targets, lengths = graph
    for node, spot in enumerate(spots):
        for edge in range(firsts[node], firsts[node + 1]):
            lengths[edge] = length(spot, spots[targets[edge]], diagonal)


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
