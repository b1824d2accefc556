"""What each search for one path is asked, and how it may decline."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clew.grid.paths.padded_grid import Integers
from clew.grid.paths.terrain import Terrain

Cells = list[tuple[int, ...]]


class Query(NamedTuple):
    """A shortest path is wanted from any of the starts to any of the goals, all of them open."""

    terrain: Terrain
    starts: Cells
    goals: Cells
    lexicographic: bool = False
    #: The method that the caller insists on, even if it is slow here.
    method: str | None = None

    def indices(self) -> tuple[Integers, Integers]:
        """The indices of the starts, and those of the goals in ascending order."""
        index = self.terrain.layout.index
        starts, goals = list(map(index, self.starts)), sorted(map(index, self.goals))
        return np.array(starts, np.int64), np.array(goals, np.int64)


class GaveUp(Exception):
    """A search has found that it does not suit the query, so the next one should take over."""
