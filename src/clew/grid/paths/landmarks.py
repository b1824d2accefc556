"""Lower bounds on the distance between corners, by Goldberg and Harrelson's landmarks.

Two cells are at least as far apart as their distances to any third cell differ. With a few
far-flung landmarks in each region, that bound knows about walls, as a straight line does not.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import bucket_queue
from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import filled, slabs
from clew.grid.paths.segments import INFINITY, STRAIGHT
from clew.grid.paths.subgoal_graph import Graph, Lengths, Nodes

#: Each corner's region; its distances to the region's landmarks; the bits dropped from those.
Landmarks: TypeAlias = tuple[Nodes, NDArray[np.int32], int]

_COUNT = 16  # a corner's distances fill one cache line
_BITS = 29
_BUCKET_BITS = STRAIGHT.bit_length() - 1
_NODE = 2**32 - 1  # a queue entry's low half; the high half holds the distance's low bits


def place_landmarks(graph: Graph) -> Landmarks:
    """Put each landmark as far as can be from those before it."""
    corners, edges = len(graph[0]), len(graph[2])
    queue = bucket_queue.new(bucket_queue.MAX_COST, corners + edges)
    regions, picks = np.full(corners, -1, np.int32), np.empty(corners, np.int32)
    picks = picks[: _find_regions(graph, regions, picks, np.empty_like(picks))]
    nearest = filled((corners,), INFINITY, np.int64)
    _dijkstra(graph, picks, nearest, queue)
    shift = max(0, (2 * int(nearest.max(initial=0))).bit_length() - _BITS)
    lines = np.empty((corners + 1) * _COUNT, np.int32)
    table = lines[-lines.ctypes.data // 4 % _COUNT :][: corners * _COUNT]
    for landmark in range(_COUNT):
        _move_to_farthest(picks, regions, nearest)
        distances = filled((corners,), INFINITY, np.int64)
        _dijkstra(graph, picks, distances, queue)
        for slab in slabs((corners,)):
            table[landmark::_COUNT][slab] = distances[slab] >> shift
            before = nearest if landmark else distances
            np.minimum(before[slab], distances[slab], out=nearest[slab])
    return regions, table, shift


@inline
def landmark_distances(landmarks: Landmarks, node: int, beyond: int) -> vector.Vector:
    """Give the distances to the landmarks from a cell that reaches them by way of a corner."""
    _, table, shift = landmarks
    return vector.load(table, node * _COUNT, _COUNT) + (beyond >> shift)


@inline
def lower_bound(landmarks: Landmarks, node: int, aim: vector.Vector) -> int:
    """Bound the distance from a corner to the cell with these distances to the landmarks."""
    gaps = landmark_distances(landmarks, node, 0) - aim
    gaps = vector.maximum(gaps, -gaps)
    for doubling in range(4):
        partners = vector.lane_numbers(np.uint32, _COUNT) ^ (1 << doubling)
        gaps = vector.maximum(gaps, vector.shuffle(gaps, partners))
    return int(vector.lane(gaps, 0) - 2 << landmarks[2])  # less what the dropped bits may hide


@kernel
def _find_regions(graph: Graph, regions: Nodes, roots: Nodes, stack: Nodes) -> int:
    _, firsts, targets, _ = graph
    count = work = 0
    for root in range(len(regions)):
        if regions[root] >= 0:
            continue
        regions[root], roots[count], stack[0], size = count, root, root, 1
        while size:
            size, work = size - 1, poll_after(work + 8)
            node = stack[size]
            for edge in range(firsts[node], firsts[node + 1]):
                if regions[targets[edge]] < 0:
                    regions[targets[edge]], stack[size] = count, targets[edge]
                    size += 1
        count += 1
    return count


@kernel
def _move_to_farthest(picks: Nodes, regions: Nodes, distances: Lengths) -> None:
    work = 0
    for node, region in enumerate(regions):
        work = poll_after(work + 1)
        if distances[node] > distances[picks[region]]:
            picks[region] = node


@kernel
def _dijkstra(graph: Graph, picks: Nodes, distances: Lengths, queue: bucket_queue.Queue) -> None:
    """Run Dijkstra's search through each region from its pick.

    No edge is shorter than a bucket is wide, so the order within a bucket does not matter.
    """
    _, firsts, targets, lengths = graph
    bucket_queue.restart(queue)
    work = 0
    for pick in picks:
        work = poll_after(work + 1)
        distances[pick] = 0
        bucket_queue.push(queue, 0, pick)
    while bucket_queue.size(queue):
        entry, work = bucket_queue.pop(queue), poll_after(work + 8)
        node = entry & _NODE
        distance = distances[unsigned(node)]
        if entry != distance << 32 | node:  # stale
            continue
        if distance >> _BUCKET_BITS > bucket_queue.key(queue):
            _enqueue(queue, node, distance)
            continue
        for edge in range(firsts[unsigned(node)], firsts[unsigned(node + 1)]):
            near, new = targets[unsigned(edge)], distance + lengths[unsigned(edge)]
            if new < distances[unsigned(near)]:
                distances[unsigned(near)] = new
                _enqueue(queue, near, new)


@inline
def _enqueue(queue: bucket_queue.Queue, node: int, distance: int) -> None:
    """Queue a corner. One beyond the last bucket waits there, and is queued again."""
    key = min(distance >> _BUCKET_BITS, bucket_queue.key(queue) + bucket_queue.MAX_COST)
    bucket_queue.push(queue, key, distance << 32 | node)
