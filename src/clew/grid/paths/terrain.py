"""Walls, moves and costs, checked once for every search on a grid."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.cell_costs import checked_costs
from clew._core.slabs import slabs
from clew.grid.moves import Moves
from clew.grid.paths.padded_grid import padded_grid

#: What is wrong if a search by cost misses a cell that a search by steps reaches.
OVERFLOW = "the costs along a path add up to more than any float; give a wall the cost inf"

_UNIT_COST = array_checks.flat(np.ones(1, np.uint8))


class Terrain:
    """The cells of infinite cost are walls here, and the range of costs is that of the others."""

    __slots__ = ("cost", "layout", "max_cost", "min_cost", "moves", "passable")

    def __init__(
        self, passable: ArrayLike, moves: Moves, cost: ArrayLike | None, wrap: tuple[bool, ...]
    ) -> None:
        self.passable = array_checks.mask(passable, "passable")
        self.moves = moves
        self.layout = padded_grid(self.passable.shape, moves, wrap)
        self.cost: NDArray[Any] | None = None
        self.min_cost = self.max_cost = 1.0
        if cost is not None:
            costs = checked_costs(cost, self.passable)
            self.passable, self.cost, self.min_cost, self.max_cost = costs

    @property
    def is_unit(self) -> bool:
        """Whether every step costs 1."""
        return self.cost is None and self.moves.is_unit

    @property
    def flat_costs(self) -> NDArray[Any]:
        """The costs for kernels, which read the last item for any flat index past the end."""
        return _UNIT_COST if self.cost is None else array_checks.flat(self.cost)

    def may_overflow(self, starting_cost: float = 0) -> bool:
        """Whether a path could cost so much that a search would take its end for unreachable."""
        step = float(self.max_cost) * max(self.moves.lengths, default=0)
        return starting_cost + 2 * step * self.passable.size == math.inf

    def cost_of(self, cells: NDArray[np.int32]) -> float:
        """Add up what a path that does not wrap costs, in the order that a search would."""
        if self.is_unit:
            return len(cells) - 1
        layout, total = self.layout, 0.0
        order = layout.steps.argsort()
        for slab in slabs((len(cells) - 1,)):
            entered = cells[1:][slab]
            steps = (entered - cells[:-1][slab]) @ np.array(layout.strides)
            prices = layout.lengths[order[layout.steps.searchsorted(steps, sorter=order)]]
            with np.errstate(over="ignore"):
                if self.cost is not None:
                    prices *= self.cost[tuple(entered.T)]
                total = float(np.append(total, prices).cumsum()[-1])
        return total
