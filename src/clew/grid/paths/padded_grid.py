"""A grid laid out in one flat array, the field, within a border of walls.

A move is then a fixed step between places in the field, and needs no test for the grid's edge.
"""

from __future__ import annotations

import functools
import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clew._core import array_checks
from clew._core.bits import select, signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew.grid.moves import Moves, is_beside

Field: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[np.int64]
#: Layers, rows and columns; the steps between layers and between rows; the first cell's place.
Geometry: TypeAlias = tuple[int, int, int, int, int, int]

WALL = -2
UNSEEN = -1
NOWHERE = -1

_MAX_PLACES = 2**32 - 1


class Frame:
    """The layout for one shape and one kind of move."""

    def __init__(self, shape: array_checks.Shape, moves: Moves) -> None:
        self.shape = shape
        layers, rows, columns = sides = (1, *shape)[-3:]
        offsets = [
            offset for offset in moves.offsets if all(map(operator.lt, map(abs, offset), sides))
        ]
        self.offsets = table = np.array(offsets, np.int64).reshape(-1, 3)
        _, tall, wide = np.abs(table).max(axis=0, initial=0).tolist()
        pitch = _staggered(columns + wide, 24, 32)
        plane = _staggered((rows + tall) * pitch, 104, 256)
        #: For each move, the step in the field, the step in the bare grid, and the length.
        self.steps: Integers = table @ (plane, pitch, 1)
        self.bare_steps: Integers = table @ (rows * columns, columns, 1)
        self.lengths = np.array([moves.length(offset) for offset in offsets])
        #: For each move, a bit for each earlier move that must not meet a wall.
        self.guards = np.zeros(len(offsets), np.int64)
        if moves.guards_corners:
            self.guards[:] = [
                sum(is_beside(near, offset) << bit for bit, near in enumerate(offsets))
                for offset in offsets
            ]
        self.origin = int(np.abs(self.steps).max(initial=0))
        self.strides = (plane, pitch, 1)[-len(shape) :]
        self.geometry: Geometry = (layers, rows, columns, plane, pitch, self.origin)
        self.size = 2 * self.origin + layers * plane
        if self.size > _MAX_PLACES:
            raise InputError(
                f"a {array_checks.size_text(shape)} grid with room for these moves has"
                f" {self.size:,} cells; the limit is {_MAX_PLACES:,}"
            )
        #: A type that holds the number of any move.
        self.move_type = np.int8 if len(offsets) <= 127 else np.int32

    def place(self, cell: array_checks.Cell) -> int:
        return self.origin + sum(map(operator.mul, cell, self.strides))

    def places(self, cells: NDArray[Any]) -> Integers:
        """Find the places of a `(k, ndim)` array of cells, or of a boolean mask's true cells."""
        if cells.dtype.kind != "b":
            return np.asarray(cells.dot(self.strides) + self.origin)
        found = np.flatnonzero(cells).astype(np.int64, copy=False)
        _place_all(found, self.geometry)
        return found

    def cells(self, places: Integers) -> NDArray[np.int32]:
        cells = np.empty((len(places), len(self.shape)), np.int32)
        _locate_all(places, self.geometry, cells)
        return cells

    def field(self, passable: NDArray[np.bool_], dtype: DTypeLike, unseen: float) -> Field:
        """Make a field that holds `unseen` at the passable cells and WALL everywhere else."""
        field = np.empty(self.size, dtype)
        _lay(array_checks.flat(passable).view(np.uint8), self.geometry, unseen, field)
        return field

    def cropped(self, field: Field, at_walls: float) -> Field:
        """Turn a field into an array of the grid's shape, in the same memory."""
        return field[: _crop(field, self.geometry, at_walls)].reshape(self.shape)

    def route(self, arrivals: Field, start: int, goal: int) -> NDArray[np.int32]:
        """List the cells from `start` to `goal`, given the move that arrives at each place."""
        places = np.empty(min(self.size, 4096), np.int64)
        while (count := _walk_back(arrivals, self.steps, start, goal, places)) < 0:
            places = np.empty(min(self.size, 64 * len(places)), np.int64)
        return self.cells(places[-count:])


framed = functools.lru_cache(maxsize=64)(Frame)


def _staggered(stride: int, remainder: int, modulus: int) -> int:
    """Lengthen a long stride so that a straight or slanting frontier spreads over the cache.

    Near a power of two, a whole frontier would compete for a few sets, at eight times the cost.
    """
    return stride if stride < 8 * modulus else stride + (remainder - stride) % modulus


@inline
def locate(place: int, geometry: Geometry) -> tuple[int, int, int]:
    """Give the layer, row and column of a place."""
    layers, _, _, plane, pitch, origin = geometry
    rest, layer = place - origin, 0
    if layers > 1:
        layer = _quotient(rest, plane)
        rest -= layer * plane
    row = _quotient(rest, pitch)
    return layer, row, rest - row * pitch


@inline
def bare_index(place: int, geometry: Geometry) -> int:
    """Give a place's index in the flattened grid without its border."""
    layer, row, column = locate(place, geometry)
    return (layer * geometry[1] + row) * geometry[2] + column


@inline
def _quotient(dividend: int, divisor: int) -> int:
    return int(signed(np.uint32(dividend) // np.uint32(divisor)))  # much faster than 64 bits


@kernel
def _lay(passable: NDArray[np.uint8], geometry: Geometry, unseen: float, field: Field) -> None:
    layers, rows, columns, plane, pitch, origin = geometry
    laid = source = 0
    for layer in range(layers):
        for row in range(rows):
            first = origin + layer * plane + row * pitch
            for place in range(laid, first):
                field[unsigned(place)] = WALL
            for column in range(columns):
                is_free = passable[unsigned(source + column)] != 0
                field[unsigned(first + column)] = select(is_free, unseen, WALL)
            laid, source = first + columns, source + columns
    for place in range(laid, len(field)):
        field[unsigned(place)] = WALL


@kernel
def _crop(field: Field, geometry: Geometry, at_walls: float) -> int:
    layers, rows, columns, plane, pitch, origin = geometry
    kept = 0
    for layer in range(layers):
        for row in range(rows):
            first = origin + layer * plane + row * pitch
            for column in range(columns):
                value = field[unsigned(first + column)]
                field[unsigned(kept + column)] = select(value == WALL, at_walls, value)
            kept += columns
    return kept


@kernel
def _place_all(indices: Integers, geometry: Geometry) -> None:
    """Change indices into the bare grid to places."""
    _, rows, columns, plane, pitch, origin = geometry
    for at, index in enumerate(indices):
        line = _quotient(index, columns)
        layer = _quotient(line, rows)
        row, column = line - layer * rows, index - line * columns
        indices[unsigned(at)] = origin + layer * plane + row * pitch + column


@kernel
def _locate_all(places: Integers, geometry: Geometry, cells: NDArray[np.int32]) -> None:
    for at, place in enumerate(places):
        # In 2-D, the row overwrites the layer.
        cells[at, 0], cells[at, -2], cells[at, -1] = locate(place, geometry)


@kernel
def _walk_back(arrivals: Field, steps: Integers, start: int, goal: int, places: Integers) -> int:
    """Fill the end of `places` with the route and give its length, or -1 if it does not fit."""
    place = goal
    for count in range(1, len(places) + 1):
        places[unsigned(len(places) - count)] = place
        if place == start:
            return count
        place -= steps[unsigned(arrivals[unsigned(place)])]
    return -1
