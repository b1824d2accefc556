"""The shortest path over costs whose directions come first in the alphabet."""

from __future__ import annotations

import math

from clew._core.slabs import filled
from clew.grid.paths import tight_steps
from clew.grid.paths.dijkstra import dijkstra_field
from clew.grid.paths.path import Path
from clew.grid.paths.query import Query


def lexicographic_path(query: Query) -> Path | None:
    """Of the cheapest paths that visit no cell twice, find the first in the order of the moves."""
    terrain, layout = query.terrain, query.terrain.layout
    starts, goals = query.indices()
    field, _ = dijkstra_field(terrain, starts)
    least = float(field[goals].min())
    if least == math.inf:
        return None
    search = tight_steps.solved(terrain, field, math.inf)
    nearest = goals[field[goals] <= least * search[-1]]
    parent_moves = filled((layout.size,), tight_steps.UNCLAIMED, layout.move_type)
    goal = tight_steps.first_in_order(search, layout.wrapping, starts[0], nearest, parent_moves)
    return Path(layout.path_to(parent_moves, goal), int(least) if terrain.is_unit else least)
