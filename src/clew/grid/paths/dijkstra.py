"""Dijkstra's search and A*, for steps of differing cost.

This module sizes the search to the costs; `_settling` runs it.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks, bucket_queue
from clew._core.jit import kernel
from clew.grid.paths import bidirectional
from clew.grid.paths.dijkstra_kernel import GAVE_UP, Floats, scratch_size, settle
from clew.grid.paths.padded_grid import NOWHERE, WALL, Field, Geometry, Integers, bare_index
from clew.grid.paths.terrain import Terrain

_SAMPLE = 127
_STRETCH = 64  # cells
_WORTH_MEETING = 4096  # cells
_HUGE = 1e290  # still finite when multiplied by any count of steps
_NO_COST = array_checks.flat(np.ones(1, np.uint8))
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
    """Find a cheapest route and its cost: by A* if `guided`, and by default in the quickest way.

    `record` is given the places in the order that they were expanded, some perhaps twice.
    """
    if guided is None:
        # Bounds priced at the cheapest cell save less than they cost if most cells are far dearer.
        guided = terrain.cheapest > 0 and 2 * terrain.cheapest >= _modest_cost(terrain)
        if not guided and start != goal and _can_meet(terrain):
            field, arrivals = _search(terrain, np.array([start, goal]), NOWHERE, meet=True)
            crossing = bidirectional.best_crossing(terrain.frame, field, arrivals)
            del field
            if crossing is not None:
                return _joined(terrain, arrivals, start, *crossing, goal)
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


def _can_meet(terrain: Terrain) -> bool:
    is_reversible = terrain.moves.name in ("sides", "king", "knight")
    return is_reversible and terrain.passable.size >= _WORTH_MEETING and terrain.dearest < _HUGE


def _joined(
    terrain: Terrain, arrivals: Field, start: int, near: int, far: int, goal: int
) -> tuple[NDArray[np.int32], float] | None:
    """Join the routes from the start to `near` and from `far` to the goal."""
    if near == NOWHERE:
        return None
    route = terrain.frame.route
    cells = np.concatenate((route(arrivals, start, near), route(arrivals, goal, far)[::-1]))
    return cells, terrain.price(cells)


def _search(
    terrain: Terrain,
    sources: Integers,
    goal: int,
    guided: bool = False,
    record: list[Integers] | None = None,
    meet: bool = False,
) -> tuple[Floats, Field]:
    frame = terrain.frame
    moves = frame.steps, frame.bare_steps, frame.lengths
    guards = frame.guards if terrain.moves.guards_corners and not terrain.passable.all() else None
    scratch = np.empty(scratch_size(len(frame.steps)), np.int64)
    arrivals = np.empty(0 if goal == NOWHERE else frame.size, frame.move_type)
    rate = min(terrain.cheapest, _HUGE) if guided else 0.0
    longest, middle, shortest = terrain.moves.least_lengths
    weights = rate * longest, rate * middle, rate * shortest
    scales = _bucket_scales(terrain)
    capacity = len(sources) + frame.size // 4 + len(scratch)
    crossing = bidirectional.crossing_of(frame) if meet else None
    while True:
        scale, reach = next(scales)
        # Dear cells may wait in the heap to the very end.
        room = capacity * (3 if reach == bucket_queue.MAX_COST else 1)
        field = frame.field(terrain.passable, np.float64, math.inf)
        if meet:
            arrivals = bidirectional.first_arrivals(frame, *sources)
        waiting = bucket_queue.new(reach, room), np.empty(room), np.empty(room, np.int64)
        order = _NO_ORDER if record is None else np.empty(3 * frame.size, np.int64)
        expanded = settle(
            field, _costs(terrain), frame.geometry, moves, guards, sources, goal, weights,
            waiting, scale, reach, scratch, arrivals, order, crossing,
        )  # fmt: skip
        if expanded != GAVE_UP:
            if record is not None:
                record.append(order[:expanded])
            return field, arrivals
        del field, waiting
        capacity *= 2


def _costs(terrain: Terrain) -> NDArray[Any]:
    return _NO_COST if terrain.cost is None else array_checks.flat(terrain.cost)


def _modest_cost(terrain: Terrain, one_in: int = 4) -> float:
    """Estimate the cost that only `one_in` so many cells do not exceed."""
    if terrain.cost is None or terrain.dearest <= 2 * terrain.cheapest:
        return terrain.cheapest
    sample = terrain.cost.ravel()[:: terrain.cost.size // _SAMPLE | 1].copy()
    sample.sort()
    return min(float(sample[len(sample) // one_in]), terrain.dearest)


def _cost_of_pockets(terrain: Terrain) -> float:
    """Estimate a cost below which cells form only small pockets, nearly everywhere.

    Buckets may be that wide, since what is expanded again lies within a pocket. Scattered cells
    begin to join up when they are a little more than this share of all.
    """
    share = 2.2 / max(4, len(terrain.frame.steps) * (terrain.passable.ndim - 1))
    costs = _costs(terrain)
    stretches = costs[: len(costs) // _SAMPLE * _SAMPLE].reshape(_SAMPLE, -1)[:, :_STRETCH]
    locally = np.sort(np.sort(stretches)[:, int(share * _STRETCH)])
    return min(float(locally[_SAMPLE // 4]), terrain.dearest)


def _bucket_scales(terrain: Terrain) -> Iterator[tuple[float, int]]:
    """Buckets to suit most cells; should they fail, narrower ones; and then none."""
    scale, reach = _bucket_scale(terrain, _modest_cost(terrain))
    if reach == bucket_queue.MAX_COST and terrain.passable.size >= _SAMPLE * _STRETCH:
        wider = _bucket_scale(terrain, 3 * _cost_of_pockets(terrain))
        if 4 * wider[0] < scale:
            yield wider
    yield scale, reach
    finer = _bucket_scale(terrain, _modest_cost(terrain, 32))
    if finer[0] > 4 * scale:
        yield finer
    yield from itertools.repeat((scale, 0))


def _bucket_scale(terrain: Terrain, modest: float) -> tuple[float, int]:
    """Choose the buckets per unit of cost, and how many of them to keep ahead of the search."""
    # With A*, a step may raise the estimate as well as the distance.
    span = (terrain.dearest + terrain.cheapest) * (1 if terrain.moves.is_unit else math.sqrt(3))
    is_whole = terrain.cost is None or terrain.cost.dtype.kind == "u"
    # No place is expanded twice in buckets as narrow as the cheapest step, but wider ones fill up.
    width = max(terrain.cheapest, is_whole, modest / 3) or span / 64 or 1
    if not 1 / _HUGE < width < _HUGE:
        return 1.0, 0
    return 1 / width, int(min(span / width + 2, bucket_queue.MAX_COST))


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
            if is_open and field[near] == field[place] + cost[bare_index(near, geometry)]:
                arrivals[near] = move
                place, move = near, -1
        move += 1
