"""The kernel of Dijkstra's search and A* on a grid, in the form called delta-stepping.

Cells wait in buckets of like distance and are expanded a batch at a time, without branches. One
whose distance improves is simply expanded again, so the result is exact for buckets of any width.
A cell too far ahead for the buckets waits in a heap until they come near.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import bucket_queue
from clew._core.bits import prefetch, select, unsigned
from clew._core.float_bits import as_float, as_word
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.grid.paths.bidirectional import FROM_START, OWNER, Border, note_contact
from clew.grid.paths.heuristic import Heuristic, estimate
from clew.grid.paths.padded_grid import (
    MAX_INDEX,
    Field,
    Floats,
    Geometry,
    Integers,
    MoveTable,
    Wrapping,
    flat_index,
    is_among,
    wrap_shifts,
)
from clew.grid.paths.vector_relax import Rows, relax_rows

#: The buckets, and the heap's keys and items. An item is an index under a stamp of its distance.
Queues: TypeAlias = tuple[bucket_queue.Queue, Floats, Integers]

GAVE_UP = -1
#: As a number of buckets, this has cells expanded one at a time, in the order of the heap.
HEAP_ONLY = -(2**62)

_BATCH = 128
# Where things lie in the scratch array. Each index in the batch has its flat index, its distance
# and the moves that meet walls; then come pairs of `move << 32 | index` and an improved distance.
_FLAT_INDICES, _DISTANCES, _WALLS, _IMPROVED = (_BATCH * part for part in range(1, 5))
_NO_SIGN = 2**63 - 1


def scratch_size(moves: int) -> int:
    return _IMPROVED + 2 * _BATCH * moves + 2


@kernel
def dijkstra(
    field: Floats,
    cost: NDArray[Any],
    geometry: Geometry,
    moves: MoveTable,
    corner_masks: Integers,
    has_corners: bool,
    wrapping: Wrapping,
    rows: Rows,
    sources: Integers,
    starting_costs: Floats,
    goals: Integers,
    heuristic: Heuristic,
    queues: Queues,
    scale: float,
    buckets: int,
    scratch: Integers,
    parent_moves: Field,
    order: Integers,
    border: Border,
) -> int:
    """Lower the field to the least costs, as far as the goals need, and count the expansions.

    There are `scale` buckets to a unit of cost, and `buckets` of them in use. Give up if the queues
    are full, or if cells are expanded so often that the heap alone is quicker.

    With a `border`, the two sources are the ends of a path: see `bidirectional`. What a search does
    not use is empty rather than None, so that one compiled form serves each type of cost.
    """
    queue, keys, items = queues
    is_two_ended = len(border[0]) > 0
    far = expanded = key = work = start_radius = goal_radius = 0
    floor = math.inf  # the total at which bucket 0 begins
    best = math.inf  # the cost of the best path so far
    for at, source in enumerate(sources):
        work = poll_after(work + 4)
        if starting_costs[at] < field[unsigned(source)]:
            field[unsigned(source)] = starting_costs[at]
            floor = min(floor, starting_costs[at] + estimate(heuristic, source, geometry))
            if not is_two_ended and len(parent_moves):
                parent_moves[unsigned(source)] = len(moves[0])
            if len(goals) and is_among(source, goals):
                best = min(best, starting_costs[at])
    for at, source in enumerate(sources):
        work = poll_after(work + 4)
        if starting_costs[at] == field[unsigned(source)] and floor < math.inf:
            total = starting_costs[at] + estimate(heuristic, source, geometry)
            item = _stamp(as_word(starting_costs[at])) | source
            far = _push(queues, far, item, total, (total - floor) * scale, 0, buckets)
    while bucket_queue.size(queue) or far:
        if not bucket_queue.size(queue):
            bucket_queue.restart(queue)
            bucket_queue.push(queue, 0, items[0])
            key, floor = 0, keys[0]
            far = heap_pop(keys, items, far)
        while far and (keys[0] - floor) * scale <= key + buckets:
            bucket_queue.push(queue, max(key, int((keys[0] - floor) * scale)), items[0])
            far, work = heap_pop(keys, items, far), poll_after(work + 16)
        taken = bucket_queue.pop_many(queue, scratch[:_BATCH])
        key, work = bucket_queue.key(queue), poll_after(work + 16 + taken * len(moves[0]))
        if not is_two_ended:
            if key >= (best - floor) * scale:
                break
        else:
            # Until they meet, go on only while both sides have cells left to expand.
            radius = best / 2 if best < math.inf else as_float(min(start_radius, goal_radius))
            if key > (radius - floor) * scale:
                break
        live = _drop_stale(field, cost, geometry, scratch, taken)
        for at in range(min(live, len(order) - expanded)):
            order[unsigned(expanded + at)] = scratch[unsigned(at)]
        expanded += live
        if is_two_ended:
            for at in range(live):  # the owner travels with the move
                index = scratch[unsigned(at)]
                scratch[unsigned(at)] = (parent_moves[unsigned(index)] & OWNER) << 32 | index
        if len(rows[0]):
            end, field_bits = _IMPROVED, field.view(np.int64)
            for at in range(live):
                here, bits = scratch[unsigned(at)], scratch[unsigned(_DISTANCES + at)]
                end = relax_rows(field_bits, rows, here, bits, scratch, end)
        elif wrapping[1] | wrapping[2] | wrapping[3]:  # each call is compiled for just its case
            end = _relax(field, cost, geometry, moves, corner_masks, wrapping, scratch, live)
        elif has_corners:
            end = _relax(field, cost, geometry, moves, corner_masks, None, scratch, live)
        else:
            end = _relax(field, cost, geometry, moves, None, None, scratch, live)
        is_full = 2 * (bucket_queue.room(queue) - far) < end - _IMPROVED
        if is_full or (buckets > 0 and expanded > 2 * len(field)):
            return GAVE_UP
        for at in range(_IMPROVED, end, 2):
            arrival, bits = scratch[unsigned(at)], scratch[unsigned(at + 1)]
            index = arrival & MAX_INDEX
            if len(parent_moves):
                parent_moves[unsigned(index)] = arrival >> 32
            total = as_float(bits)
            if heuristic[0]:
                total += estimate(heuristic, index, geometry)
            bucket = (total - floor) * scale
            far = _push(queues, far, _stamp(bits) | index, total, bucket, key, buckets)
        if len(goals):
            best = min(best, _best_goal(field, goals, scratch, end))
        if is_two_ended:
            for at in range(_IMPROVED, end, 2):
                arrival, bits = scratch[unsigned(at)], scratch[unsigned(at + 1)]
                is_forward = arrival >> 32 & FROM_START != 0
                start_radius = max(start_radius, select(is_forward, bits, 0))
                goal_radius = max(goal_radius, select(is_forward, 0, bits))
                across = note_contact(field, parent_moves, moves[0], border, arrival & MAX_INDEX)
                best = min(best, across)
    return expanded


@inline
def _best_goal(field: Floats, goals: Integers, scratch: Integers, end: int) -> float:
    """Give the least distance of any goal that may have just improved."""
    if len(goals) == 1:
        return float(field[unsigned(goals[0])])
    least = math.inf
    for at in range(_IMPROVED, end, 2):
        if is_among(scratch[unsigned(at)] & MAX_INDEX, goals):
            least = min(least, as_float(scratch[unsigned(at + 1)]))
    return least


@inline
def _push(
    queues: Queues, far: int, item: int, total: float, bucket: float, key: int, buckets: int
) -> int:
    """Put an item in its bucket or else in the heap, and give the heap's size."""
    queue, keys, items = queues
    if bucket <= key + buckets:
        bucket_queue.push(queue, int(max(bucket, key)), item)
        return far
    return heap_push(keys, items, far, total, item)


@inline
def _stamp(bits: int) -> int:
    """Digest a distance into an item's high half. A clash only expands a cell needlessly."""
    return (bits ^ bits << 32) & ~MAX_INDEX


@inline
def _drop_stale(
    field: Floats, cost: NDArray[Any], geometry: Geometry, scratch: Integers, taken: int
) -> int:
    """Keep the batch's cells that have not improved since they were pushed, and count them."""
    live = 0
    for at in range(taken):
        item = scratch[unsigned(at)]
        index = item & MAX_INDEX
        bits = as_word(field[unsigned(index)])
        scratch[unsigned(live)] = index
        scratch[unsigned(_FLAT_INDICES + live)] = flat = flat_index(index, geometry)
        _prefetch_neighbours(field, cost, geometry, index, flat)
        scratch[unsigned(_DISTANCES + live)], scratch[unsigned(_WALLS + live)] = bits, 0
        live += _stamp(bits) | index == item
    return live


@inline
def _prefetch_neighbours(
    field: Floats, cost: NDArray[Any], geometry: Geometry, index: int, flat: int
) -> None:
    layers, rows, columns, plane, pitch, _ = geometry
    for side in (-1, 1):
        prefetch(field, index + side * pitch)
        prefetch(cost, flat + side * columns)
        if layers > 1:
            prefetch(field, index + side * plane)
            prefetch(cost, flat + side * rows * columns)


@inline
def _relax(
    field: Floats, cost: NDArray[Any], geometry: Geometry, moves: MoveTable,
    corner_masks: Integers | None, wrapping: Wrapping | None, scratch: Integers, live: int,
) -> int:  # fmt: skip
    """Try every move from the batch. List the improvements, and give the end of the list."""
    steps, cost_steps, lengths = moves
    last, end = unsigned(len(cost) - 1), _IMPROVED
    for move in range(len(steps)):
        step, cost_step, length = (move << 32) + steps[move], cost_steps[move], lengths[move]
        for at in range(live):
            here, flat = scratch[unsigned(at)], scratch[unsigned(_FLAT_INDICES + at)]
            shift = cost_shift = 0
            if wrapping is not None:
                shift, cost_shift = wrap_shifts(here & MAX_INDEX, move, 1, geometry, wrapping)
            arrival = here + step + shift
            # The bits of distances and of WALL compare as the floats do, but quicker.
            old = as_word(field[unsigned(arrival & MAX_INDEX)])
            # At a wall or off the grid any cost will do, since nothing without a sign beats WALL.
            price = length * cost[min(unsigned(flat + cost_step + cost_shift), last)]
            new = as_word(as_float(scratch[unsigned(_DISTANCES + at)]) + price) & _NO_SIGN
            if corner_masks is not None:
                walls = scratch[unsigned(_WALLS + at)]
                new = select(walls & corner_masks[unsigned(move)] != 0, old, new)
                scratch[unsigned(_WALLS + at)] = walls | (old < 0) << move
            field[unsigned(arrival & MAX_INDEX)] = as_float(select(new < old, new, old))
            scratch[unsigned(end)], scratch[unsigned(end + 1)] = arrival, new
            end += 2 * (new < old)
    return end
