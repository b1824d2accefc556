"""The kernel of Dijkstra's search and A* on a grid.

Places wait in buckets of like distance and are expanded a batch at a time, without branches. One
whose distance improves is simply expanded again, so the result is exact for buckets of any width.
A place too far ahead for the buckets waits in a heap until they come near.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import bucket_queue
from clew._core.bits import prefetch, select, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.grid.paths.bidirectional import FROM_START, OWNER, Crossing, note_contact
from clew.grid.paths.padded_grid import NOWHERE, Field, Geometry, Integers, bare_index, locate

Floats: TypeAlias = NDArray[np.float64]
#: For each move: its step in the field and in the bare grid, and its length.
MoveTable: TypeAlias = tuple[Integers, Integers, Floats]
#: The buckets, and the heap's keys and items.
Waiting: TypeAlias = tuple[bucket_queue.Queue, Floats, Integers]
Weights: TypeAlias = tuple[float, float, float]

_BATCH = 128
# Where things lie in the scratch array. Each place in the batch has its index in the bare grid,
# its distance and the moves that meet walls; then come pairs of `move << 32 | place` and distance.
_INDICES, _DISTANCES, _WALLS, _IMPROVED = (_BATCH * part for part in range(1, 5))
_PLACE = 2**32 - 1  # an entry's low half; the high half is a stamp of the distance
GAVE_UP = -1


def scratch_size(moves: int) -> int:
    return _IMPROVED + 2 * _BATCH * moves + 2


@kernel
def settle(
    field: Floats,
    cost: NDArray[Any],
    geometry: Geometry,
    moves: MoveTable,
    guards: Integers | None,
    sources: Integers,
    goal: int,
    weights: Weights,
    waiting: Waiting,
    scale: float,
    reach: int,
    scratch: Integers,
    arrivals: Field,
    order: Integers,
    crossing: Crossing | None,
) -> int:
    """Lower the field to the least costs, as far as the goal needs, and count the expansions.

    There are `scale` buckets to a unit of cost, and `reach` of them in use. Give up if the queues
    are full, or if places are expanded so often that the heap alone, a `reach` of 0, is quicker.

    With `crossing`, the two sources are the ends of a path: see `_contacts`.
    """
    queue, keys, items = waiting
    aim = locate(goal, geometry)
    far = expanded = key = 0
    floor = 0.0  # the total at which bucket 0 begins
    best, start_radius, goal_radius = math.inf, 0, 0
    for source in sources:
        if field[unsigned(source)] > 0:
            field[unsigned(source)] = 0
            floor = _estimate(source, geometry, aim, weights)
            bucket_queue.push(queue, 0, source)
    while bucket_queue.size(queue) or far:
        if not bucket_queue.size(queue):
            bucket_queue.restart(queue)
            key, floor = 0, keys[0]
        while far and (keys[0] - floor) * scale <= key + reach:
            bucket_queue.push(queue, max(key, int((keys[0] - floor) * scale)), items[0])
            far = heap_pop(keys, items, far)
        taken = bucket_queue.pop_many(queue, scratch[:_BATCH])
        key = bucket_queue.key(queue)
        if goal != NOWHERE and key >= (field[unsigned(goal)] - floor) * scale:
            break
        if crossing is not None:
            # Until they meet, go on only while both sides have places left to expand.
            radius = best / 2 if best < math.inf else _float(min(start_radius, goal_radius))
            if key > (radius - floor) * scale:
                break
        live = _drop_stale(field, geometry, scratch, taken)
        if crossing is not None:
            for at in range(live):  # the owner travels with the move
                scratch[unsigned(at)] |= (arrivals[unsigned(scratch[unsigned(at)])] & OWNER) << 32
        for at in range(min(live, len(order) - expanded)):
            order[unsigned(expanded + at)] = scratch[unsigned(at)]
        expanded += live
        end = _relax(field, cost, moves, guards, scratch, live)
        is_full = 2 * (bucket_queue.room(queue) - far) < end - _IMPROVED
        if is_full or (reach and expanded > 2 * len(field)):
            return GAVE_UP
        for at in range(_IMPROVED, end, 2):
            arrival, bits = scratch[unsigned(at)], scratch[unsigned(at + 1)]
            place, total = arrival & _PLACE, _float(bits)
            if len(arrivals):
                arrivals[unsigned(place)] = arrival >> 32
            if weights[0]:
                total += _estimate(place, geometry, aim, weights)
            bucket, entry = (total - floor) * scale, _stamp(bits) | place
            if bucket <= key + reach:
                bucket_queue.push(queue, int(max(bucket, key)), entry)
            else:
                far = heap_push(keys, items, far, total, entry)
        if crossing is not None:
            for at in range(_IMPROVED, end, 2):
                arrival, bits = scratch[unsigned(at)], scratch[unsigned(at + 1)]
                is_forward = arrival >> 32 & FROM_START != 0
                start_radius = max(start_radius, select(is_forward, bits, 0))
                goal_radius = max(goal_radius, select(is_forward, 0, bits))
                across = note_contact(field, arrivals, moves[0], crossing, arrival & _PLACE)
                best = min(best, across)
    return expanded


@inline
def _bits(distance: float) -> int:
    """A float's bits. Those of distances and of WALL compare as the floats do, but quicker."""
    return int(np.float64(distance).view(np.int64))


@inline
def _float(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


@inline
def _stamp(bits: int) -> int:
    """Digest a distance into an entry's high half. A clash only expands a place needlessly."""
    return (bits ^ bits << 32) & ~_PLACE


@inline
def _estimate(place: int, geometry: Geometry, aim: tuple[int, int, int], weights: Weights) -> float:
    """Bound the cost from a place to the goal."""
    layer, row, column = locate(place, geometry)
    deep, tall, wide = abs(layer - aim[0]), abs(row - aim[1]), abs(column - aim[2])
    longest, shortest = max(deep, tall, wide), min(deep, tall, wide)
    middle = deep + tall + wide - longest - shortest
    return weights[0] * longest + weights[1] * middle + weights[2] * shortest


@inline
def _drop_stale(field: Floats, geometry: Geometry, scratch: Integers, taken: int) -> int:
    """Keep the batch's places that have not improved since they were pushed, and count them."""
    live = 0
    for at in range(taken):
        entry = scratch[unsigned(at)]
        place = entry & _PLACE
        bits = _bits(field[unsigned(place)])
        scratch[unsigned(live)] = place
        scratch[unsigned(_INDICES + live)] = bare_index(place, geometry)
        scratch[unsigned(_DISTANCES + live)], scratch[unsigned(_WALLS + live)] = bits, 0
        live += _stamp(bits) | place == entry
    return live


@inline
def _relax(
    field: Floats,
    cost: NDArray[Any],
    moves: MoveTable,
    guards: Integers | None,
    scratch: Integers,
    live: int,
) -> int:
    """Try every move from the batch. List the improvements, and give the end of the list."""
    steps, bare_steps, lengths = moves
    last, end = unsigned(len(cost) - 1), _IMPROVED
    for move in range(len(steps)):
        step, bare_step, length = (move << 32) + steps[move], bare_steps[move], lengths[move]
        ahead = unsigned(min(move + 1, len(steps) - 1))
        next_step, next_bare_step = steps[ahead], bare_steps[ahead]
        for at in range(live):
            arrival, index = scratch[unsigned(at)] + step, scratch[unsigned(_INDICES + at)]
            if guards is None:  # with them, this loop waits on arithmetic rather than memory
                prefetch(field, (scratch[unsigned(at)] & _PLACE) + next_step)
                prefetch(cost, index + next_bare_step)
            old = _bits(field[unsigned(arrival & _PLACE)])
            # Off the grid, any cell's cost will do: nothing improves on a wall.
            entering = cost[min(unsigned(index + bare_step), last)]
            new = _bits(_float(scratch[unsigned(_DISTANCES + at)]) + length * entering)
            if guards is not None:
                walls = scratch[unsigned(_WALLS + at)]
                new = select(walls & guards[unsigned(move)] != 0, old, new)
                scratch[unsigned(_WALLS + at)] = walls | (old < 0) << move
            field[unsigned(arrival & _PLACE)] = _float(select(new < old, new, old))
            scratch[unsigned(end)], scratch[unsigned(end + 1)] = arrival, new
            end += 2 * (new < old)
    return end
