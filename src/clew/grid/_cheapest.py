"""Dijkstra's search and A*, for steps of differing cost.

Places wait in buckets of like distance and are expanded a batch at a time, without branches.
A place whose distance improves is simply expanded again, so the result is exact for buckets of any
width. Where that happens too often, the search starts afresh on a heap.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import buckets
from clew._core.bits import prefetch, select, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.grid import _gate
from clew.grid._frame import NOWHERE, WALL, Field, Geometry, Integers, locate
from clew.grid._terrain import Terrain

Floats: TypeAlias = NDArray[np.float64]
#: For each move: its step in the field and in the bare grid, its guards and its length.
MoveTable: TypeAlias = tuple[Integers, Integers, Integers, Floats]
#: A batch's entries and their indices in the bare grid; then what it improved, as
#: `move << 32 | place`, and to what distance.
Scratch: TypeAlias = tuple[Integers, Integers, Integers, Floats]
Weights: TypeAlias = tuple[float, float, float]

_BATCH = 64
_PLACE = 2**32 - 1  # an entry's low half; the high half is a stamp of the distance
_GAVE_UP = -1
_SPARE = 1000  # expansions allowed beyond two for each place reached
_SAMPLE = 255
_NO_COST = _gate.flat(np.ones(1, np.uint8))
_NO_ORDER = np.empty(0, np.int64)


def least_costs(terrain: Terrain, sources: Integers) -> Floats:
    """Find the cost from the nearest source to each cell."""
    field, _ = _search(terrain, sources, NOWHERE)
    return terrain.frame.cropped(field, math.inf)


def cheapest_route(
    terrain: Terrain,
    start: int,
    goal: int,
    guided: bool = True,
    record: list[Integers] | None = None,
) -> tuple[NDArray[np.int32], float] | None:
    """Find a cheapest route and its cost, by A* if `guided`.

    `record` is given the places in the order that they were expanded, some perhaps twice.
    """
    field, arrivals = _search(terrain, np.array([start], np.int64), goal, guided, record)
    if not 0 <= field[goal] < math.inf:
        return None
    return terrain.frame.route(arrivals, start, goal), float(field[goal])


def first_cheapest_route(
    terrain: Terrain, start: int, goal: int
) -> tuple[NDArray[np.int32], float] | None:
    """Of the cheapest routes that visit no cell twice, find the first in the order of the moves."""
    frame = terrain.frame
    field, _ = _search(terrain, np.array([start], np.int64), NOWHERE)
    if field[goal] == math.inf:
        return None
    arrivals = np.full(frame.size, -1, np.int8)
    _follow_cheapest(field, _costs(terrain), frame.geometry, frame.steps, start, goal, arrivals)
    return frame.route(arrivals, start, goal), float(field[goal])


def _search(
    terrain: Terrain,
    sources: Integers,
    goal: int,
    guided: bool = False,
    record: list[Integers] | None = None,
) -> tuple[Floats, Field]:
    frame = terrain.frame
    moves = frame.steps, frame.bare_steps, frame.guards, frame.lengths
    most = _BATCH * len(frame.steps) + 1
    scratch = (*np.empty((2, _BATCH), np.int64), np.empty(most, np.int64), np.empty(most))
    arrivals = np.empty(0 if goal == NOWHERE else frame.size, frame.move_type)
    weights = tuple(guided * terrain.cheapest * length for length in terrain.moves.least_lengths)
    capacity = len(sources) + frame.size // 4 + 2 * most
    scale, reach = _bucket_scale(terrain)
    while True:
        field = frame.field(terrain.passable, np.float64, math.inf)
        queue = buckets.new(reach, capacity) if scale else np.empty(capacity, np.int64)
        keys = None if scale else np.empty(capacity)
        order = _NO_ORDER if record is None else np.empty(3 * frame.size + _SPARE, np.int64)
        expanded = _settle(
            field, _costs(terrain), frame.geometry, moves, sources, goal, weights,
            queue, keys, scale or 1.0, scratch, arrivals, order,
        )  # fmt: skip
        if expanded != _GAVE_UP:
            if record is not None:
                record.append(order[:expanded])
            return field, arrivals
        del field
        scale, capacity = 0.0, 2 * capacity


def _costs(terrain: Terrain) -> NDArray[Any]:
    return _NO_COST if terrain.cost is None else _gate.flat(terrain.cost)


def _bucket_scale(terrain: Terrain) -> tuple[float, int]:
    """Choose the buckets per unit of cost, 0 for a heap, and count those that one step may span."""
    # With A*, a step may add its own cost to the estimate as well as to the distance.
    span = 2 * terrain.dearest * (1 if terrain.moves.is_unit else math.sqrt(3))
    width = terrain.cheapest
    if terrain.cost is not None and terrain.cost.dtype == np.uint8:
        width = max(width, 1)
    elif terrain.cost is not None and 8 * width < terrain.dearest:
        # Buckets as narrow as the cheapest cell might hold a place or two each.
        sample = np.sort(terrain.cost.ravel()[:: terrain.cost.size // _SAMPLE | 1])
        width = max(width, min(float(sample[len(sample) // 4]), terrain.dearest) / 4)
    width = max(width, span / (buckets.MAX_COST - 3))
    return (1 / width, int(span / width) + 2) if 1e-290 < width < 1e290 else (0.0, 0)


@kernel
def _settle(
    field: Floats,
    cost: NDArray[Any],
    geometry: Geometry,
    moves: MoveTable,
    sources: Integers,
    goal: int,
    weights: Weights,
    queue: Integers,
    keys: Floats | None,
    scale: float,
    scratch: Scratch,
    arrivals: Field,
    order: Integers,
) -> int:
    """Lower the field to the least costs, as far as the goal needs, and count the expansions.

    `queue` is a bucket queue, or with `keys` the items of a heap.
    """
    batch, _, improved, distances = scratch
    aim = locate(goal, geometry)
    waiting = expanded = reached = 0
    least = 0.0  # the estimate at the start, from which keys count
    for source in sources:
        if field[unsigned(source)] > 0:
            field[unsigned(source)] = 0
            least = _estimate(source, geometry, aim, weights)
            waiting = _push(queue, keys, waiting, 0.0, source)
            reached += 1
    while waiting:
        if keys is None:
            taken = buckets.pop_many(queue, batch)
            key, room = float(buckets.key(queue)), buckets.room(queue)
            if expanded > 2 * reached + _SPARE:
                return _GAVE_UP
        else:
            key, batch[0], taken, room = keys[0], queue[0], 1, len(keys) - waiting
            heap_pop(keys, queue, waiting)
        waiting -= taken
        if goal != NOWHERE and key >= (field[unsigned(goal)] - least) * scale:
            break
        if room < len(improved):
            return _GAVE_UP
        live = _drop_stale(field, cost, geometry, scratch, taken)
        for at in range(min(live, len(order) - expanded)):
            order[unsigned(expanded + at)] = batch[unsigned(at)]
        count, fresh = _relax(field, cost, moves, scratch, live)
        expanded, reached = expanded + live, reached + fresh
        for at in range(count):
            place, distance = improved[unsigned(at)] & _PLACE, distances[unsigned(at)]
            if goal != NOWHERE:
                arrivals[unsigned(place)] = improved[unsigned(at)] >> 32
            total = distance + _estimate(place, geometry, aim, weights) - least
            entry = _stamp(distance) << 32 | place
            waiting = _push(queue, keys, waiting, max(key, total * scale), entry)
    return expanded


@inline
def _push(queue: Integers, keys: Floats | None, waiting: int, key: float, entry: int) -> int:
    if keys is None:
        buckets.push(queue, int(key), entry)
    else:
        heap_push(keys, queue, waiting, key, entry)
    return waiting + 1


@inline
def _stamp(distance: float) -> int:
    """Digest a distance into 31 bits. A clash only expands a place once more than it needs."""
    bits = np.float64(distance).view(np.int64)
    return int((bits ^ bits >> 32) & 0x7FFFFFFF)


@inline
def _estimate(place: int, geometry: Geometry, aim: tuple[int, int, int], weights: Weights) -> float:
    """Bound the cost from a place to the goal."""
    if weights[0] == 0:
        return 0.0
    layer, row, column = locate(place, geometry)
    deep, tall, wide = abs(layer - aim[0]), abs(row - aim[1]), abs(column - aim[2])
    longest, shortest = max(deep, tall, wide), min(deep, tall, wide)
    middle = deep + tall + wide - longest - shortest
    return weights[0] * longest + weights[1] * middle + weights[2] * shortest


@inline
def _bare_index(place: int, geometry: Geometry) -> int:
    layer, row, column = locate(place, geometry)
    return (layer * geometry[1] + row) * geometry[2] + column


@inline
def _drop_stale(
    field: Floats, cost: NDArray[Any], geometry: Geometry, scratch: Scratch, taken: int
) -> int:
    """Keep the batch's places that have not improved since they were pushed, and count them."""
    batch, indices, _, _ = scratch
    layers, _, columns, plane, pitch, _ = geometry
    live = 0
    for at in range(taken):
        entry = batch[unsigned(at)]
        place = entry & _PLACE
        index = _bare_index(place, geometry)
        for sign in (-1, 1):
            prefetch(field, place + sign * pitch)
            prefetch(cost, min(index + sign * columns, len(cost)))
            if layers > 1:
                prefetch(field, place + sign * plane)
        batch[unsigned(live)], indices[unsigned(live)] = place, index
        live += _stamp(field[unsigned(place)]) == entry >> 32
    return live


@inline
def _relax(
    field: Floats, cost: NDArray[Any], moves: MoveTable, scratch: Scratch, live: int
) -> tuple[int, int]:
    """Try every move from the batch. Count the improvements, and the places newly reached."""
    steps, bare_steps, guards, lengths = moves
    batch, indices, improved, distances = scratch
    last = unsigned(len(cost) - 1)
    count = fresh = 0
    for at in range(live):
        place, index = batch[unsigned(at)], indices[unsigned(at)]
        here = field[unsigned(place)]
        walls = 0
        for move in range(len(steps)):
            near = place + steps[unsigned(move)]
            old = field[unsigned(near)]
            # Off the grid, any cell's cost will do: nothing improves on a wall.
            entering = cost[min(unsigned(index + bare_steps[unsigned(move)]), last)]
            new = here + lengths[unsigned(move)] * entering
            is_better = (new < old) & (walls & guards[unsigned(move)] == 0)
            walls |= (old == WALL) << (move & 63)
            field[unsigned(near)] = select(is_better, new, old)
            improved[unsigned(count)], distances[unsigned(count)] = move << 32 | near, new
            count += is_better
            fresh += is_better & (old == np.inf)
    return count, fresh


@kernel
def _follow_cheapest(
    field: Floats,
    cost: NDArray[Any],
    geometry: Geometry,
    steps: Integers,
    start: int,
    goal: int,
    arrivals: Field,
) -> None:
    """Search depth first, along the unit-length moves that keep a route cheapest."""
    place, move = start, 0
    arrivals[start] = 0
    while place != goal:
        if move == len(steps):
            move = arrivals[place]
            place -= steps[move]
        else:
            near = place + steps[move]
            is_open = field[near] != WALL and arrivals[near] < 0
            if is_open and field[near] == field[place] + cost[_bare_index(near, geometry)]:
                arrivals[near] = move
                place, move = near, -1
        move += 1
