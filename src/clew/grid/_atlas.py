"""Queries on a prepared 2-D map: A* over its corners, guided by landmarks."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import signed, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.grid import _bitmaps, _landmarks, _legs
from clew.grid._bitmaps import Bitmaps, is_wall
from clew.grid._corners import Graph, Lengths, Nodes, corner_graph, neighbours
from clew.grid._landmarks import Landmarks, bearings, bound
from clew.grid._legs import ENDLESS, Spots, close_path, is_clear, length

#: What one search writes. For each corner, its distance and estimate, and the corner before it;
#: the corners reached; those joined to the start, then to the goal, and how far; and the heap.
Scratch: TypeAlias = tuple[Lengths, Nodes, Nodes, Nodes, Lengths, Lengths, Nodes]
#: For each query, its straight steps, or -1 if there is no way, and its diagonal steps.
Counts: TypeAlias = NDArray[np.int64]

_NO_WAY, _FULL = -1, -2


class Atlas:
    """A map that `_bitmaps.suits`, prepared. Any number of threads may search it at once."""

    def __init__(self, passable: NDArray[np.bool_], moves: str) -> None:
        self._diagonal = _legs.DIAGONALS[moves]
        self._bitmaps, self._corners = _bitmaps.drawn(passable, every_corner=True)
        self._graph = corner_graph(self._bitmaps, self._corners, self._diagonal)
        self._landmarks = _landmarks.placed(self._graph)
        self._idle: list[tuple[Scratch, Spots]] = []

    def search(self, queries: Spots, counts: Counts) -> Spots:
        """Answer rows of start and goal: fill `counts`, and give the bends for `write_cells`."""
        try:
            scratch, bends = self._idle.pop()
        except IndexError:
            scratch, bends = self._scratch(0), np.empty(self._corners + 4096, np.int64)
        done = used = 0
        while True:
            done, used, is_heap_full = _answer(
                self._bitmaps, self._graph, self._landmarks, self._diagonal,
                scratch, queries, counts, bends, done, used,
            )  # fmt: skip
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
        joined = 2 * _bitmaps.most_stops(self._bitmaps)
        heap += self._corners + joined
        parents, reached = np.empty((2, self._corners + 1), np.int32)
        keys, items = np.empty(heap, np.int64), np.empty(heap, np.int32)
        best = np.full((self._corners, 2), ENDLESS)
        ends, legs = np.empty(joined, np.int32), np.empty(joined, np.int64)
        return best, parents, reached, ends, legs, keys, items


@kernel
def _answer(
    bitmaps: Bitmaps,
    graph: Graph,
    landmarks: Landmarks,
    diagonal: int,
    scratch: Scratch,
    queries: Spots,
    counts: Counts,
    bends: Spots,
    done: int,
    used: int,
) -> tuple[int, int, bool]:
    """Go on until done or out of room. Count the queries and bends, and say if the heap is full."""
    spots, parents = graph[0], scratch[1]
    for query in range(done, len(queries)):
        if used + len(spots) + 3 > len(bends):
            return query, used, False
        start, goal = queries[query, 0], queries[query, 1]
        counts[query, 0], counts[query, 1] = _NO_WAY, 0
        if is_wall(bitmaps, start) or is_wall(bitmaps, goal):
            continue
        node = -1
        if not is_clear(bitmaps, start, goal):
            node = _last_corner(bitmaps, graph, landmarks, diagonal, scratch, start, goal)
            if node == _FULL:
                return query, used, True
            if node == _NO_WAY:
                continue
        bends[used], end = goal, used + 1
        while node >= 0:
            bends[end], end, node = spots[node], end + 1, parents[node]
        bends[end], bends[end + 1] = start, 0
        counts[query, 0], counts[query, 1] = close_path(bends, used, end + 1)
        used = end + 2
    return len(queries), used, False


@inline
def _last_corner(
    bitmaps: Bitmaps,
    graph: Graph,
    landmarks: Landmarks,
    diagonal: int,
    scratch: Scratch,
    start: int,
    goal: int,
) -> int:
    """Find the corner from which a shortest path reaches the goal. Parents lead back from it."""
    spots, firsts, targets, lengths = graph
    best, parents, reached, joined, first_legs, keys, items = scratch
    entries = neighbours(bitmaps, start, joined, 0)
    exits = neighbours(bitmaps, goal, joined, entries)
    if not 0 < entries < exits or landmarks[0][joined[0]] != landmarks[0][joined[entries]]:
        return _NO_WAY
    aim = bearings(landmarks, joined[entries], length(spots[joined[entries]], goal, diagonal))
    for node in joined[entries + 1 : exits]:
        aim = vector.minimum(aim, bearings(landmarks, node, length(spots[node], goal, diagonal)))
    for at in range(entries):
        first_legs[at] = length(start, spots[joined[at]], diagonal)
    # The start is expanded like any corner, from a list of edges of its own.
    node, distance, ends, legs = -1, 0, joined[:entries], first_legs[:entries]
    size = count = 0
    while size + len(ends) <= len(keys):
        for edge in range(len(ends)):
            near, new = unsigned(ends[edge]), distance + legs[edge]
            if new < best[near, 0]:
                if best[near, 0] == ENDLESS:
                    reached[unsigned(count)], count = near, count + 1
                    direct = length(spots[near], goal, diagonal)
                    best[near, 1] = max(direct, bound(landmarks, signed(near), aim))
                best[near, 0], parents[near] = new, node
                size = heap_push(keys, items, size, new + best[near, 1], near)
        while True:  # the goal is in this region, so the heap does not run out
            key, node = keys[0], signed(items[0])
            size = heap_pop(keys, items, size)
            distance, estimate = best[unsigned(node), 0], best[unsigned(node), 1]
            if key == distance + estimate:
                break
        spot = spots[unsigned(node)]
        if estimate == length(spot, goal, diagonal) and is_clear(bitmaps, spot, goal):
            break
        first, end = firsts[unsigned(node)], firsts[unsigned(node + 1)]
        ends, legs = targets[first:end], lengths[first:end]
    else:
        node = _FULL
    for at in range(count):
        best[unsigned(reached[at]), 0] = ENDLESS
    return node
