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
from clew._core.bits import select, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.grid import _gate
from clew.grid._frame import NOWHERE, WALL, Field, Geometry, Integers, locate
from clew.grid._terrain import Terrain

Floats: TypeAlias = NDArray[np.float64]
#: For each move: its step in the field and in the bare grid, and its length.
MoveTable: TypeAlias = tuple[Integers, Integers, Floats]
Weights: TypeAlias = tuple[float, float, float]

_BATCH = 128
# Where things lie in the scratch array. Each place in the batch has its index in the bare grid,
# its distance and the moves that meet walls; then come pairs of `move << 32 | place` and distance.
_INDICES, _DISTANCES, _WALLS, _IMPROVED = (_BATCH * part for part in range(1, 5))
_PLACE = 2**32 - 1  # an entry's low half; the high half is a stamp of the distance
_GAVE_UP = -1
_SAMPLE = 127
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
    guided: bool | None = None,
    record: list[Integers] | None = None,
) -> tuple[NDArray[np.int32], float] | None:
    """Find a cheapest route and its cost, by A* if `guided`, or by default where that pays.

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
    guided: bool | None = False,
    record: list[Integers] | None = None,
) -> tuple[Floats, Field]:
    frame = terrain.frame
    moves = frame.steps, frame.bare_steps, frame.lengths
    guards = frame.guards if terrain.moves.guards_corners and not terrain.passable.all() else None
    scratch = np.empty(_IMPROVED + 2 * _BATCH * len(frame.steps) + 2, np.int64)
    arrivals = np.empty(0 if goal == NOWHERE else frame.size, frame.move_type)
    modest = _modest_cost(terrain)
    # Bounds priced at the cheapest cell save less than they cost if most cells are far dearer.
    rate = terrain.cheapest * (2 * terrain.cheapest >= modest if guided is None else guided)
    longest, middle, shortest = terrain.moves.least_lengths
    weights = rate * longest, rate * middle, rate * shortest
    capacity = len(sources) + frame.size // 4 + len(scratch)
    scale, reach = _bucket_scale(terrain, modest)
    while True:
        field = frame.field(terrain.passable, np.float64, math.inf)
        queue = buckets.new(reach, capacity) if scale else np.empty(capacity, np.int64)
        keys = None if scale else np.empty(capacity)
        order = _NO_ORDER if record is None else np.empty(3 * frame.size, np.int64)
        expanded = _settle(
            field, _costs(terrain), frame.geometry, moves, guards, sources, goal, weights,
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


def _modest_cost(terrain: Terrain) -> float:
    """Estimate the cost that a quarter of the cells do not exceed."""
    if terrain.cost is None or terrain.dearest <= 2 * terrain.cheapest:
        return terrain.cheapest
    sample = terrain.cost.ravel()[:: terrain.cost.size // _SAMPLE | 1].copy()
    sample.sort()
    return min(float(sample[len(sample) // 4]), terrain.dearest)


def _bucket_scale(terrain: Terrain, modest: float) -> tuple[float, int]:
    """Choose the buckets per unit of cost, 0 for a heap, and count those that one step may span."""
    # With A*, a step may raise the estimate as well as the distance.
    span = (terrain.dearest + terrain.cheapest) * (1 if terrain.moves.is_unit else math.sqrt(3))
    is_whole = terrain.cost is None or terrain.cost.dtype.kind == "u"
    # No place is expanded twice in buckets as narrow as the cheapest step, but wider ones fill up.
    width = max(terrain.cheapest, is_whole, modest / 3, span / (buckets.MAX_COST - 3))
    return (1 / width, int(span / width) + 2) if 1e-290 < width < 1e290 else (0.0, 0)


@kernel
def _settle(
    field: Floats,
    cost: NDArray[Any],
    geometry: Geometry,
    moves: MoveTable,
    guards: Integers | None,
    sources: Integers,
    goal: int,
    weights: Weights,
    queue: Integers,
    keys: Floats | None,
    scale: float,
    scratch: Integers,
    arrivals: Field,
    order: Integers,
) -> int:
    """Lower the field to the least costs, as far as the goal needs, and count the expansions.

    `queue` is a bucket queue, or with `keys` the items of a heap.
    """
    aim = locate(goal, geometry)
    waiting = expanded = 0
    least = 0.0  # the estimate at the start, from which keys count
    for source in sources:
        if field[unsigned(source)] > 0:
            field[unsigned(source)] = 0
            least = _estimate(source, geometry, aim, weights)
            waiting = _push(queue, keys, waiting, 0.0, source)
    while waiting:
        if keys is None:
            taken = buckets.pop_many(queue, scratch[:_BATCH])
            key, room = float(buckets.key(queue)), buckets.room(queue)
            if expanded > 2 * len(field):
                return _GAVE_UP
        else:
            key, scratch[0], taken, room = keys[0], queue[0], 1, len(keys) - waiting
            heap_pop(keys, queue, waiting)
        waiting -= taken
        if goal != NOWHERE and key >= (field[unsigned(goal)] - least) * scale:
            break
        live = _drop_stale(field, geometry, scratch, taken)
        for at in range(min(live, len(order) - expanded)):
            order[unsigned(expanded + at)] = scratch[unsigned(at)]
        expanded += live
        end = _relax(field, cost, moves, guards, scratch, live)
        if 2 * room < end - _IMPROVED:
            return _GAVE_UP
        for at in range(_IMPROVED, end, 2):
            arrival, bits = scratch[unsigned(at)], scratch[unsigned(at + 1)]
            place, total = arrival & _PLACE, _float(bits)
            if goal != NOWHERE:
                arrivals[unsigned(place)] = arrival >> 32
            if weights[0]:
                total += _estimate(place, geometry, aim, weights) - least
            waiting = _push(queue, keys, waiting, max(key, total * scale), _stamp(bits) | place)
    return expanded


@inline
def _push(queue: Integers, keys: Floats | None, waiting: int, key: float, entry: int) -> int:
    if keys is None:
        buckets.push(queue, int(key), entry)
    else:
        heap_push(keys, queue, waiting, key, entry)
    return waiting + 1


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
def _bare_index(place: int, geometry: Geometry) -> int:
    layer, row, column = locate(place, geometry)
    return (layer * geometry[1] + row) * geometry[2] + column


@inline
def _drop_stale(field: Floats, geometry: Geometry, scratch: Integers, taken: int) -> int:
    """Keep the batch's places that have not improved since they were pushed, and count them."""
    live = 0
    for at in range(taken):
        entry = scratch[unsigned(at)]
        place = entry & _PLACE
        bits = _bits(field[unsigned(place)])
        scratch[unsigned(live)] = place
        scratch[unsigned(_INDICES + live)] = _bare_index(place, geometry)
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
        for at in range(live):
            arrival = scratch[unsigned(at)] + step
            old = _bits(field[unsigned(arrival & _PLACE)])
            # Off the grid, any cell's cost will do: nothing improves on a wall.
            entering = cost[min(unsigned(scratch[unsigned(_INDICES + at)] + bare_step), last)]
            new = _bits(_float(scratch[unsigned(_DISTANCES + at)]) + length * entering)
            if guards is not None:
                walls = scratch[unsigned(_WALLS + at)]
                new = select(walls & guards[unsigned(move)] != 0, old, new)
                scratch[unsigned(_WALLS + at)] = walls | (old < 0) << move
            field[unsigned(arrival & _PLACE)] = _float(select(new < old, new, old))
            scratch[unsigned(end)], scratch[unsigned(end + 1)] = arrival, new
            end += 2 * (new < old)
    return end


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
