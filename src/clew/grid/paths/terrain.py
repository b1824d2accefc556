"""Walls, moves and costs, checked once for every search on a grid."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew.grid.moves import MoveKind, checked
from clew.grid.paths.padded_grid import framed


class Terrain:
    """`cost` is None, or uint8, float32 or float64; the cells of infinite cost are walls."""

    __slots__ = ("cheapest", "cost", "dearest", "frame", "moves", "passable")

    def __init__(
        self, passable: ArrayLike, moves: MoveKind, cost: ArrayLike | None, cut_corners: bool
    ) -> None:
        self.passable = array_checks.mask(passable, "passable")
        self.moves = checked(moves, self.passable.ndim, cut_corners)
        self.frame = framed(self.passable.shape, self.moves)
        self.cost: NDArray[Any] | None = None
        self.cheapest = self.dearest = 1.0
        if cost is not None:
            self._take_cost(array_checks.values(cost, "cost", finds_nan=False))

    @property
    def is_unit(self) -> bool:
        """Whether every step costs 1."""
        return self.cost is None and self.moves.is_unit

    def price(self, cells: NDArray[np.int32]) -> float:
        """Add up what a route costs, in the order that a search from its start would."""
        if self.is_unit:
            return len(cells) - 1
        prices = np.zeros(len(cells))
        prices[1:] = 1 if self.moves.is_unit else np.linalg.norm(np.diff(cells, axis=0), axis=1)
        if self.cost is not None:
            prices *= self.cost[tuple(cells.T)]
        return float(prices.cumsum()[-1])

    def _take_cost(self, cost: NDArray[Any]) -> None:
        if cost.shape != self.passable.shape:
            sizes = array_checks.size_text(cost.shape), array_checks.size_text(self.passable.shape)
            raise InputError(f"cost is {sizes[0]}, but passable is {sizes[1]}")
        if not array_checks.is_compiled(cost):
            cost = _as_float64(cost)
        if cost.size:
            self.cheapest, self.dearest = float(cost.min()), float(cost.max())
        if math.isnan(self.cheapest):
            array_checks.refuse_nan(cost, "cost")
        if self.cheapest < 0:
            raise InputError(f"cost is negative at {array_checks.first_cell(cost < 0)}")
        if self.dearest == math.inf:
            finite = cost != math.inf
            self.dearest = float(np.where(finite, cost, 0).max())
            self.cheapest = min(self.cheapest, self.dearest)
            self.passable = np.logical_and(finite, self.passable, out=finite)
        if cost.dtype.kind != "f":
            narrowest = np.float32 if self.dearest < 2**24 else np.float64
            cost = cost.astype(np.uint8 if self.dearest < 256 else narrowest, copy=False)
        self.cost = cost


def _as_float64(cost: NDArray[Any]) -> NDArray[np.float64]:
    if cost.dtype.kind == "c":
        raise InputError("cost must hold real numbers, not complex ones")
    try:
        with np.errstate(over="raise"):
            return cost.astype(np.float64)
    except (OverflowError, FloatingPointError):
        raise InputError("cost holds a number too large for float64") from None
