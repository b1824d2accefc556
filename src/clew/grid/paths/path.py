"""A path on a grid."""

from __future__ import annotations

import weakref
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.display import Pictured, Subject
from clew.grid.moves import LETTERS

_MOST_CELLS_KEPT = 4096

#: A result's map, for its picture in a notebook. It is never copied, nor kept alive unless small.
MapReference: TypeAlias = "NDArray[Any] | weakref.ref[NDArray[Any]] | None"


def reference_to(passable: NDArray[Any]) -> MapReference:
    return passable if passable.size <= _MOST_CELLS_KEPT else weakref.ref(passable)


def map_at(reference: MapReference) -> NDArray[Any] | None:
    return reference() if isinstance(reference, weakref.ref) else reference


class Path(Pictured):
    """A way across a grid.

    Attributes:
        cells: A `(k, ndim)` int32 array, from the start to the goal, both included.
        cost: An int for unit steps, otherwise a float.
    """

    __slots__ = ("_map", "_periods", "cells", "cost")

    def __init__(
        self,
        cells: NDArray[np.int32],
        cost: float,
        _map: MapReference = None,
        _periods: tuple[int, ...] | None = None,
    ) -> None:
        self.cells = cells
        self.cost = cost
        self._map = _map
        self._periods = _periods  # the length of each axis that wraps, and 0 for the others

    def __reduce__(self) -> tuple[Any, ...]:
        return Path, (self.cells, self.cost, None, self._periods)

    @property
    def steps(self) -> NDArray[np.int32]:
        """The offset from each cell to the next. Along an axis that wraps, it is the shorter way.

        >>> from clew import grid
        >>> grid.shortest_path([[1, 1, 1, 1]], (0, 0), (0, 3), wrap=True).steps.tolist()
        [[0, -1]]
        """
        steps = np.diff(self.cells, axis=0)
        for along, period in zip(steps.T, self._periods or (), strict=False):
            along -= (abs(along) > period // 2) * np.sign(along) * period
        return steps

    @property
    def directions(self) -> str | None:
        """A letter for each step, or None if some step is not a side move.

        U and D lower and raise the row, L and R the column and, in 3-D, B and F the layer.
        """
        steps = self.steps
        if (np.abs(steps).sum(axis=1) != 1).any():
            return None
        codes = steps @ _AXIS_CODES[-steps.shape[1] :]
        return bytes(_LETTER_OF_CODE[codes]).decode()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Path):
            return NotImplemented
        return self.cost == other.cost and np.array_equal(self.cells, other.cells)

    def __repr__(self) -> str:
        start, goal = map(tuple, self.cells[[0, -1]].tolist())
        return f"Path({start} to {goal}, steps={len(self.cells) - 1}, cost={self.cost:.10g})"

    def _subject(self) -> Subject:
        return "grid path", self, map_at(self._map)


_AXIS_CODES = np.array([3, 2, 1])
_LETTER_OF_CODE = np.zeros(7, np.uint8)
_LETTER_OF_CODE[list(LETTERS.values()) @ _AXIS_CODES] = list(map(ord, LETTERS))
