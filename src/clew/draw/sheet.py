"""A grid of any size, in two or three dimensions, laid out flat at a size that can be seen."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import Shape
from clew.draw.colours import DEAREST_GROUND, GROUND, WALL, Colours, blend, rgb

_SHADES = 16
_THINNEST = 24  # a thin grid keeps this many squares across, if it has the cells


class Sheet:
    """The layers of a 3-D grid lie side by side, in reading order, with a cell between them.

    Attributes:
        shape: the rows and columns of cells, once flat.
        block: the rows and columns of cells that merge into a square, so that no side is longer
            than `most_squares`.
        squares: the rows and columns of squares.
    """

    def __init__(self, shape: Shape, most_squares: int) -> None:
        layers, rows, columns = (1, *shape)[-3:]
        self._pitch = rows + 1, columns + 1
        self._across = max(1, min(layers, round(math.sqrt(layers * (rows + 1) / (columns + 1)))))
        self._down = -(-layers // self._across)
        self.shape = max(0, self._down * (rows + 1) - 1), self._across * (columns + 1) - 1
        widest = -(-max(self.shape) // most_squares)
        tall, wide = (max(1, min(widest, side // _THINNEST)) for side in self.shape)
        self.block = tall, wide
        self.squares = -(-self.shape[0] // tall), -(-self.shape[1] // wide)

    def flat(self, grid: NDArray[Any], gap: float = 0) -> NDArray[Any]:
        """The grid in two dimensions, with `gap` between its layers."""
        if grid.ndim == 2:
            return grid
        padded = np.full((self._down * self._across, *self._pitch), gap, grid.dtype)
        padded[: len(grid), :-1, :-1] = grid
        tiled = padded.reshape(self._down, self._across, *self._pitch).swapaxes(1, 2)
        return tiled.reshape(self._down * self._pitch[0], self.shape[1] + 1)[:-1, :-1]

    def merged(self, flat: NDArray[Any], merge: np.ufunc, dtype: Any = None) -> NDArray[Any]:
        """Reduce the cells of each square to one value."""
        for step in self.block:
            result = flat[::step].astype(dtype or flat.dtype)
            for offset in range(1, step):
                rows = flat[offset::step]
                merge(result[: len(rows)], rows, out=result[: len(rows)])
            flat = result.T
        return np.ascontiguousarray(flat)

    def points(self, cells: NDArray[Any]) -> NDArray[np.int64]:
        """The row and column of each cell's square."""
        places = cells[:, -2:].astype(np.int64)
        if cells.shape[1] == 3:
            places += np.column_stack(np.divmod(cells[:, 0], self._across)) * self._pitch
        return places // self.block

    def strokes(self, cells: NDArray[Any]) -> list[NDArray[np.int64]]:
        """A route as the squares at which it bends. A change of layer begins a new stroke."""
        layers = cells[:, :-2]
        breaks = np.flatnonzero((layers[1:] != layers[:-1]).any(axis=1)) + 1
        return [_bends(stroke) for stroke in np.split(self.points(cells), breaks)]


def _bends(points: NDArray[np.int64]) -> NDArray[np.int64]:
    places = points[:, 0] << 32 | points[:, 1]
    moved = np.flatnonzero(np.diff(places, prepend=-1))
    steps = np.diff(places[moved])
    is_bend = np.ones(len(moved), np.bool_)
    is_bend[1:-1] = steps[1:] != steps[:-1]
    return points[moved[is_bend]]


def ground_colours() -> Colours:
    """The colour of each of `ground_shades`."""
    return np.concatenate([rgb(WALL), blend(GROUND, DEAREST_GROUND, _SHADES)])


def ground_shades(passable: NDArray[np.bool_], cost: NDArray[Any] | None) -> NDArray[np.uint8]:
    """0 for a wall, and from 1 for the cheapest ground up to the dearest."""
    shades = np.not_equal(passable.view(np.uint8), 0).view(np.uint8)
    if cost is not None and passable.any():
        dearest = float(cost.max(where=passable, initial=0))
        cheapest = float(cost.min(where=passable, initial=dearest))
        if dearest > cheapest:
            share = (cost.clip(cheapest, dearest) - cheapest) / (dearest - cheapest)
            shades *= (share * (_SHADES - 1) + 1.5).astype(np.uint8)
    return shades
