"""Dijkstra's search, from one end or from both, for steps of differing cost.

This module sizes the bucket queue to the costs, and `dijkstra_kernel` runs the search.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from clew._core import bucket_queue
from clew.grid.paths import bidirectional
from clew.grid.paths.dijkstra_kernel import GAVE_UP, HEAP_ONLY, dijkstra, scratch_size
from clew.grid.paths.heuristic import HUGE, NO_HEURISTIC, Heuristic
from clew.grid.paths.padded_grid import NOWHERE, Field, Floats, Integers
from clew.grid.paths.path import Path
from clew.grid.paths.query import Query
from clew.grid.paths.terrain import Terrain
from clew.grid.paths.vector_relax import NO_ROWS, rows_of

_FEW_BUCKETS = 16
_SAMPLE = 127
_STRETCH = 64  # cells
_NO_INDICES = np.empty(0, np.int64)


def dijkstra_path(
    query: Query, record: list[Integers] | None = None, heuristic: Heuristic = NO_HEURISTIC
) -> Path | None:
    """Find a cheapest path. `record` is given the indices as they were expanded, some twice."""
    terrain = query.terrain
    starts, goals = query.indices()
    field, parent_moves = dijkstra_field(
        terrain, starts, goals=goals, heuristic=heuristic, keeps_parents=True, record=record
    )
    goal = min(map(terrain.layout.index, query.goals), key=field.item)
    if field[goal] == math.inf:
        return None
    cost = field.item(goal)
    return Path(terrain.layout.path_to(parent_moves, goal), int(cost) if terrain.is_unit else cost)


def bidirectional_path(query: Query) -> Path | None:
    """Find a cheapest path by searching from both its ends, as `bidirectional` describes."""
    terrain, layout = query.terrain, query.terrain.layout
    if query.starts == query.goals or not len(layout.steps):
        return dijkstra_path(query)
    ends = np.concatenate(query.indices())
    border = bidirectional.border_of(terrain)
    field, parent_moves = dijkstra_field(terrain, ends, border=border)
    near, far = bidirectional.best_crossing(field, parent_moves, layout.steps, border)
    if near == NOWHERE:
        return None
    halves = layout.path_to(parent_moves, near), layout.path_to(parent_moves, far)[::-1]
    cells = np.concatenate(halves)
    return Path(cells, terrain.cost_of(cells))


def dijkstra_field(
    terrain: Terrain,
    sources: Integers,
    starting_costs: Floats | None = None,
    *,
    beyond: float = math.inf,
    goals: Integers = _NO_INDICES,
    heuristic: Heuristic = NO_HEURISTIC,
    keeps_parents: bool = False,
    record: list[Integers] | None = None,
    border: bidirectional.Border = bidirectional.NO_BORDER,
) -> tuple[Floats, Field]:
    """Give the field of least costs, as far as the goals need it, and the parent moves.

    A cell that is not reached for less than `beyond` holds that value.
    """
    layout = terrain.layout
    has_corners = terrain.moves.avoids_corners and not terrain.passable.all()
    scratch = np.empty(scratch_size(len(layout.steps)), np.int64)
    parent_moves = np.empty(layout.size if keeps_parents else 0, layout.move_type)
    if starting_costs is None:
        starting_costs = np.zeros(len(sources))
    capacity = len(sources) + layout.size // 4 + len(scratch)
    # In a record of A*, each cell is to be seen to follow from the one before.
    is_strict = record is not None and heuristic is not NO_HEURISTIC
    scales = itertools.repeat((1.0, HEAP_ONLY)) if is_strict else _bucket_scales(terrain)
    while True:
        scale, buckets = next(scales)
        # Dear cells may wait in the heap to the very end.
        room = capacity * (3 if buckets == bucket_queue.MAX_COST else 1)
        field = layout.padded(terrain.passable, np.float64, beyond)
        if border is not bidirectional.NO_BORDER:
            parent_moves = bidirectional.first_marks(layout, *sources)
        queues = bucket_queue.new(max(buckets, 0), room), np.empty(room), np.empty(room, np.int64)
        order = _NO_INDICES if record is None else np.empty(3 * layout.size, np.int64)
        expanded = dijkstra(
            field, terrain.flat_costs, layout.geometry, layout.move_table,
            layout.corner_masks, has_corners, layout.wrapping,
            rows_of(layout) if terrain.cost is None else NO_ROWS,
            sources, starting_costs, goals, heuristic,
            queues, scale, buckets, scratch, parent_moves, order, border,
        )  # fmt: skip
        if expanded != GAVE_UP:
            if record is not None:
                record.append(order[:expanded])
            return field, parent_moves
        del field, queues
        capacity *= 2


def lower_quartile(terrain: Terrain) -> float:
    """Estimate, from a sample, the cost that only a quarter of the open cells do not exceed."""
    if terrain.cost is None or terrain.max_cost <= 2 * terrain.min_cost:
        return terrain.min_cost
    spread = slice(None, None, terrain.cost.size // _SAMPLE | 1)
    sample = terrain.cost.ravel()[spread][terrain.passable.ravel()[spread]]
    sample.sort()
    return float(sample[len(sample) // 4]) if len(sample) else terrain.min_cost


def _percolation_cost(terrain: Terrain) -> float:
    """Estimate a cost below which cells form only small pockets, nearly everywhere.

    Buckets may be that wide, since what is expanded again lies within a pocket. Scattered cells
    begin to join up when they are a little more than this share of all.
    """
    share = 2.2 / max(4, len(terrain.layout.steps) * (terrain.passable.ndim - 1))
    is_open, costs = (
        cells[: len(cells) // _SAMPLE * _SAMPLE].reshape(_SAMPLE, -1)[:, :_STRETCH]
        for cells in (terrain.passable.ravel(), terrain.flat_costs)
    )
    stretches = np.sort(np.where(is_open, costs, terrain.max_cost))
    return float(np.sort(stretches[:, int(share * _STRETCH)])[_SAMPLE // 4])


def _bucket_scales(terrain: Terrain) -> Iterator[tuple[float, int]]:
    """Buckets to suit most cells, after wider ones if costs span many decades; and then none."""
    scale, buckets = _bucket_scale(terrain, 0)
    if not 0 < buckets <= _FEW_BUCKETS:
        scale, buckets = _bucket_scale(terrain, lower_quartile(terrain))
    if buckets == bucket_queue.MAX_COST and terrain.flat_costs.size >= _SAMPLE * _STRETCH:
        wider = _bucket_scale(terrain, 3 * _percolation_cost(terrain))
        if 4 * wider[0] < scale:
            yield wider
    yield scale, buckets
    yield from itertools.repeat((scale, HEAP_ONLY))


def _bucket_scale(terrain: Terrain, typical: float) -> tuple[float, int]:
    """Choose the buckets per unit of cost, and how many of them to keep ahead of the search."""
    moves = terrain.moves
    # With A*, a step may raise the estimate as well as the distance.
    span = (terrain.max_cost + terrain.min_cost) * max(moves.lengths, default=1)
    is_whole = terrain.cost is None or terrain.cost.dtype.kind == "u"
    # No cell is expanded twice in buckets as narrow as the cheapest step, but wider ones fill up.
    width = max(terrain.min_cost, is_whole, typical / 3) * moves.shortest or span / 64 or 1
    if not 1 / HUGE < width < HUGE:
        return 1.0, HEAP_ONLY
    return 1 / width, int(min(span / width + 2, bucket_queue.MAX_COST))
