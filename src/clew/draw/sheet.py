"""A grid of any size, in two or three dimensions, laid out flat at a size that can be seen."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.array_checks import Shape
from clew._core.cell_costs import checked_costs
from clew.draw.colours import DEAREST_GROUND, GROUND, WALL, Colours, blend, rgb
from clew.grid import Path

_SHADES = 16
_THINNEST = 24  # a thin grid keeps this many squares across, if it has the cells


class Sheet:
    """The layers of a 3-D grid lie side by side, in reading order, with gaps between them.

    Attributes:
        shape: the rows and columns of cells, once flat.
        layers: how many layers there are, and how many lie in each row of them.
        gap: the rows and columns of cells after each layer. With `has_labels` there is room for a
            number under each one.
        pitch: the rows and columns from one layer to the next.
        block: the rows and columns of cells that merge into a square, so that no side is longer
            than `most_squares`.
        squares: the rows and columns of squares.
    """

    def __init__(self, shape: Shape, most_squares: int, has_labels: bool = False) -> None:
        layers, rows, columns = (1, *shape)[-3:]
        across = max(1, min(layers, round(math.sqrt(layers * (rows + 1) / (columns + 1)))))
        self.layers = layers, across
        self._down = -(-layers // across)
        has_labels = has_labels and len(shape) == 3
        side = max(across * columns, self._down * rows)
        below = max(1, min(rows // 3, side // 40)) if has_labels else 1
        self.gap = below, -(-below // 3)
        self.pitch = rows + self.gap[0], columns + self.gap[1]
        self.shape = (
            max(0, self._down * self.pitch[0] - (not has_labels)),
            across * self.pitch[1] - self.gap[1],
        )
        widest = -(-max(self.shape) // most_squares)
        tall, wide = (max(1, min(widest, side // _THINNEST)) for side in self.shape)
        self.block = tall, wide
        self.squares = -(-self.shape[0] // tall), -(-self.shape[1] // wide)

    def flat(self, grid: NDArray[Any], gap: float = 0) -> NDArray[Any]:
        """The grid in two dimensions, with `gap` between its layers."""
        if grid.ndim == 2:
            return grid
        padded = np.full((self._down * self.layers[1], *self.pitch), gap, grid.dtype)
        padded[: len(grid), : grid.shape[1], : grid.shape[2]] = grid
        tiled = padded.reshape(self._down, self.layers[1], *self.pitch).swapaxes(1, 2)
        whole = tiled.reshape(self._down * self.pitch[0], self.shape[1] + self.gap[1])
        return whole[: self.shape[0], : self.shape[1]]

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
            places += np.column_stack(np.divmod(cells[:, 0], self.layers[1])) * self.pitch
        return places // self.block

    def strokes(self, path: Path) -> list[NDArray[np.int64]]:
        """A path as the squares at which it bends. It breaks where it wraps or changes layer."""
        steps = np.diff(path.cells, axis=0)
        breaks = np.flatnonzero(steps[:, :-2].any(axis=1) | (steps != path.steps).any(axis=1)) + 1
        return [_bends(stroke) for stroke in np.split(self.points(path.cells), breaks)]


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


def ground_shades(passable: ArrayLike, cost: ArrayLike | None) -> NDArray[np.uint8]:
    """Check a map, and give 0 for a wall, and from 1 for the cheapest ground up to the dearest."""
    is_open = array_checks.mask(passable, "passable")
    if cost is None:
        return np.not_equal(is_open.view(np.uint8), 0).view(np.uint8)
    is_open, values, least, greatest = checked_costs(cost, is_open)
    share = (np.where(is_open, values, least) - least) / (greatest - least or 1)
    return np.asarray((share * (_SHADES - 1) + 1.5).astype(np.uint8) * is_open, np.uint8)
