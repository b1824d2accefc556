"""A grid laid out in one flat array within a border of walls, so that a move is a fixed step.

An *index* is a position in such an array, and a *flat index* one in the caller's flattened grid.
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
from clew._core.polling import poll_after
from clew._core.slabs import slabs
from clew.grid.moves import Moves, is_beside

#: A value for each index, such as a distance or the number of a move.
Field: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
#: Layers, rows and columns; the steps between layers and between rows; the first cell's index.
Geometry: TypeAlias = tuple[int, int, int, int, int, int]
#: For each move: its step in indices, the step in flat indices to the cell that it pays for, and
#: its length.
MoveTable: TypeAlias = tuple[Integers, Integers, Floats]
#: The moves' offsets; each axis's length if it wraps, or else 0; whether the moves are reversed.
Wrapping: TypeAlias = tuple[Integers, int, int, int, bool]
#: The layer, row and column at which a window begins in the whole grid.
Corner: TypeAlias = tuple[int, int, int]

WALL = -2
UNSEEN = -1
NOWHERE = -1
MAX_INDEX = 2**32 - 1

_BLOCK = 1 << 20  # cells of one row that are copied between polls


class PaddedGrid:
    """The layout for one shape, one kind of move and one choice of axes that wrap."""

    def __init__(self, shape: array_checks.Shape, moves: Moves, wrap: tuple[bool, ...]) -> None:
        self.shape, self.moves, self.wrap = shape, moves, wrap
        layers, rows, columns = sides = (1, *shape)[-3:]
        periods = tuple(map(operator.mul, sides, (False, *wrap)[-3:]))
        usable = {
            offset: short
            for offset in moves.offsets
            for short in [tuple(map(_within_period, offset, periods))]
            if all(map(operator.lt, map(abs, short), sides))
        }
        self.offsets = table = np.array(list(usable.values()), np.int64).reshape(-1, 3)
        _, tall, wide = np.abs(table).max(axis=0, initial=0).tolist()
        pitch = _staggered(columns + wide, 24, 32)
        plane = _staggered((rows + tall) * pitch, 104, 256)
        self.steps: Integers = table @ (plane, pitch, 1)
        self.lengths = np.array([moves.length_of[offset] for offset in usable], np.float64)
        cost_steps = table @ (rows * columns, columns, 1) * (not moves.is_reversed)
        self.move_table: MoveTable = self.steps, cost_steps, self.lengths
        #: For each move, a bit for each earlier move that must not meet a wall.
        self.corner_masks = np.zeros(len(usable), np.int64)
        if moves.avoids_corners:
            self.corner_masks[:] = [
                sum(is_beside(near, offset) << bit for bit, near in enumerate(usable))
                for offset in usable
            ]
        self.wrapping: Wrapping = table, periods[0], periods[1], periods[2], moves.is_reversed
        self.periods = periods[-len(shape) :] if any(periods) else None
        self.origin = int(np.abs(table * (plane, pitch, 1)).sum(axis=1).max(initial=0))
        self.strides = (plane, pitch, 1)[-len(shape) :]
        self.geometry: Geometry = (layers, rows, columns, plane, pitch, self.origin)
        self.size = 2 * self.origin + layers * plane + 1  # the last is for the end of a vector
        if self.size > MAX_INDEX:
            raise InputError(
                f"a {array_checks.size_text(shape)} grid with room for these moves has"
                f" {self.size:,} cells; the limit is {MAX_INDEX:,}"
            )
        #: The parent move of a source, and a type that holds it and the number of any move.
        self.no_move = len(usable)
        self.move_type = np.int8 if self.no_move <= 127 else np.int32

    def index(self, cell: array_checks.Cell) -> int:
        return self.origin + sum(map(operator.mul, cell, self.strides))

    def indices(self, cells: Integers, corner: Corner = (0, 0, 0)) -> Integers:
        """Find the indices of a `(k, ndim)` array of cells."""
        found = np.empty(len(cells), np.int64)
        _index_cells(cells, corner, self.geometry, found)
        return found

    def indices_of_mask(self, mask: NDArray[np.bool_]) -> Integers:
        """Find the indices of a mask's true cells, in C order."""
        marks = mask.ravel()
        found, count = np.empty(np.count_nonzero(marks), np.int64), 0
        for slab in slabs(marks.shape):
            flat_indices = np.flatnonzero(marks[slab]) + (slab[0].start if slab else 0)
            _index_flat(flat_indices, self.geometry, found[count:])
            count += len(flat_indices)
        return found

    def cells(self, indices: Integers) -> NDArray[np.int32]:
        cells = np.empty((len(indices), len(self.shape)), np.int32)
        _locate_all(indices, self.geometry, cells)
        return cells

    def padded(self, passable: NDArray[np.bool_], dtype: DTypeLike, unseen: float) -> Field:
        """Make a field that holds `unseen` at the passable cells and WALL everywhere else."""
        field = np.empty(self.size, dtype)
        _pad(array_checks.flat(passable).view(np.uint8), self.geometry, unseen, field)
        return field

    def cropped(self, field: Field, beyond: float, unreached: float, out: Field) -> NDArray[Any]:
        """Give a field the grid's shape, with `unreached` where it is negative or from `beyond` up.

        The result lies in `out`, which may be the field itself.
        """
        return out[: _crop(field, self.geometry, beyond, unreached, out)].reshape(self.shape)

    def reached(self, field: Field, beyond: float) -> NDArray[np.bool_]:
        """Tell, in the grid's shape, where a field is from 0 to below `beyond`."""
        reached = np.empty(self.shape, np.bool_)
        _mark_reached(field, self.geometry, beyond, reached.ravel())
        return reached

    def reached_cells(self, field: Field, beyond: float, corner: Corner) -> NDArray[np.int32]:
        """List those cells, in C order."""
        cells = np.empty((self.size, len(self.shape)), np.int32)  # only the part in use is touched
        count = _list_reached(field, self.geometry, beyond, corner, cells)
        cells.resize((count, len(self.shape)), refcheck=False)
        return cells

    def path_to(
        self, parent_moves: Field, end: int, corner: Corner = (0, 0, 0)
    ) -> NDArray[np.int32]:
        """List the cells between a source and `end`, in the direction that a path takes them."""
        room, is_reversed = 512, self.moves.is_reversed
        while True:
            cells = np.empty((room, len(self.shape)), np.int32)
            count = _walk_back(
                parent_moves, self.steps, self.offsets, self.geometry, corner, end, is_reversed,
                cells,
            )  # fmt: skip
            if count:
                cells.resize((count, len(self.shape)), refcheck=False)
                return cells
            room = min(64 * room, self.size)


padded_grid = functools.lru_cache(maxsize=64)(PaddedGrid)


def _within_period(step: int, period: int) -> int:
    """Take whole turns off a step along an axis that wraps."""
    return step % (period if step > 0 else -period) if period else step


def _staggered(stride: int, remainder: int, modulus: int) -> int:
    """Lengthen a long stride so that a straight or slanting frontier spreads over the cache.

    Near a power of two, a whole frontier would compete for a few sets of the cache.
    """
    return stride if stride < 8 * modulus else stride + (remainder - stride) % modulus


@inline
def locate(index: int, geometry: Geometry) -> tuple[int, int, int]:
    """Give the layer, row and column of an index."""
    layers, _, _, plane, pitch, origin = geometry
    rest, layer = index - origin, 0
    if layers > 1:
        layer = _quotient(rest, plane)
        rest -= layer * plane
    row = _quotient(rest, pitch)
    return layer, row, rest - row * pitch


@inline
def index_at(layer: int, row: int, column: int, geometry: Geometry) -> int:
    _, _, _, plane, pitch, origin = geometry
    return origin + layer * plane + row * pitch + column


@inline
def flat_index(index: int, geometry: Geometry) -> int:
    layer, row, column = locate(index, geometry)
    return (layer * geometry[1] + row) * geometry[2] + column


@inline
def wrap_shifts(
    index: int, move: int, sign: int, geometry: Geometry, wrapping: Wrapping
) -> tuple[int, int]:
    """Give what wrapping adds to the two steps in a `MoveTable`. A `sign` of -1 undoes the move."""
    offsets, layers, rows, columns, is_reversed = wrapping
    if not layers | rows | columns:
        return 0, 0
    layer, row, column = locate(index, geometry)
    deep = wrap_shift(layer + sign * offsets[move, 0], layers)
    tall = wrap_shift(row + sign * offsets[move, 1], rows)
    wide = wrap_shift(column + sign * offsets[move, 2], columns)
    flat = 0 if is_reversed else (deep * geometry[1] + tall) * geometry[2] + wide
    return deep * geometry[3] + tall * geometry[4] + wide, flat


@inline
def wrap_shift(coordinate: int, period: int) -> int:
    """Give what brings a coordinate back onto an axis that it has just left."""
    return period if coordinate < 0 else -period if coordinate >= period else 0


@inline
def is_among(index: int, ordered: Integers) -> bool:
    """Search an ascending array, which must not be empty, by bisection."""
    low, high = 0, len(ordered) - 1
    while low < high:
        middle = (low + high) >> 1
        if ordered[unsigned(middle)] < index:
            low = middle + 1
        else:
            high = middle
    return bool(ordered[unsigned(low)] == index)


@inline
def _quotient(dividend: int, divisor: int) -> int:
    return int(signed(np.uint32(dividend) // np.uint32(divisor)))  # much faster than 64 bits


@kernel
def _pad(passable: NDArray[np.uint8], geometry: Geometry, unseen: float, field: Field) -> None:
    layers, rows, columns, _, _, _ = geometry
    done = source = work = 0
    for layer in range(layers):
        for row in range(rows):
            first = index_at(layer, row, 0, geometry)
            for index in range(done, first):
                field[unsigned(index)] = WALL
            done = first
            while done < first + columns:
                count = min(first + columns - done, _BLOCK)
                for at in range(count):
                    is_free = passable[unsigned(source + at)] != 0
                    field[unsigned(done + at)] = select(is_free, unseen, WALL)
                done, source = done + count, source + count
                work = poll_after(work + 1 + count // 8)
    for index in range(done, len(field)):
        field[unsigned(index)] = WALL


@kernel
def _crop(field: Field, geometry: Geometry, beyond: float, unreached: float, out: Field) -> int:
    layers, rows, columns, _, _, _ = geometry
    beyond, unreached = field.dtype.type(beyond), field.dtype.type(unreached)
    done = work = 0
    for layer in range(layers):
        for row in range(rows):
            source, end = index_at(layer, row, 0, geometry), done + columns
            while done < end:
                count = min(end - done, _BLOCK)
                for at in range(count):
                    value = field[unsigned(source + at)]
                    is_reached = (value >= 0) & (value < beyond)
                    out[unsigned(done + at)] = select(is_reached, value, unreached)
                done, source = done + count, source + count
                work = poll_after(work + 1 + count // 8)
    return done


@kernel
def _mark_reached(field: Field, geometry: Geometry, beyond: float, out: NDArray[np.bool_]) -> None:
    layers, rows, columns, _, _, _ = geometry
    beyond, done, work = field.dtype.type(beyond), 0, 0
    for layer in range(layers):
        for row in range(rows):
            source, end = index_at(layer, row, 0, geometry), done + columns
            while done < end:
                count = min(end - done, _BLOCK)
                for at in range(count):
                    value = field[unsigned(source + at)]
                    out[unsigned(done + at)] = (value >= 0) & (value < beyond)
                done, source = done + count, source + count
                work = poll_after(work + 1 + count // 8)


@kernel
def _list_reached(
    field: Field, geometry: Geometry, beyond: float, corner: Corner, cells: NDArray[np.int32]
) -> int:
    layers, rows, columns, _, _, _ = geometry
    count = work = 0
    for layer in range(layers):
        for row in range(rows):
            first = index_at(layer, row, 0, geometry)
            for column in range(columns):
                at, value = unsigned(count), field[unsigned(first + column)]
                cells[at, 0] = layer + corner[0]  # in 2-D, the row overwrites it
                cells[at, -2], cells[at, -1] = row + corner[1], column + corner[2]
                count, work = count + ((value >= 0) & (value < beyond)), poll_after(work + 1)
    return count


@kernel
def _index_cells(cells: Integers, corner: Corner, geometry: Geometry, indices: Integers) -> None:
    work = 0
    for at in range(len(cells)):
        layer = cells[at, 0] - corner[0] if cells.shape[1] == 3 else 0
        row, column = cells[at, -2] - corner[1], cells[at, -1] - corner[2]
        indices[at] = index_at(layer, row, column, geometry)
        work = poll_after(work + 1)


@kernel
def _index_flat(flat_indices: Integers, geometry: Geometry, indices: Integers) -> None:
    _, rows, columns, _, _, _ = geometry
    for at, flat in enumerate(flat_indices):
        line = _quotient(flat, columns)
        layer = _quotient(line, rows)
        row, column = line - layer * rows, flat - line * columns
        indices[unsigned(at)] = index_at(layer, row, column, geometry)


@kernel
def _locate_all(indices: Integers, geometry: Geometry, cells: NDArray[np.int32]) -> None:
    work = 0
    for at, index in enumerate(indices):
        # In 2-D, the row overwrites the layer.
        cells[at, 0], cells[at, -2], cells[at, -1] = locate(index, geometry)
        work = poll_after(work + 1)


@kernel
def _walk_back(
    parent_moves: Field, steps: Integers, offsets: Integers, geometry: Geometry, corner: Corner,
    index: int, is_reversed: bool, cells: NDArray[np.int32],
) -> int:  # fmt: skip
    """List the cells between an index and its source, and count them: 0 if they do not fit."""
    layers, rows, columns, _, _, _ = geometry
    layer, row, column = locate(index, geometry)
    count = work = 0
    while True:
        if count == len(cells):
            return 0
        at = unsigned(count)
        cells[at, 0] = layer + corner[0]  # in 2-D, the row overwrites it
        cells[at, -2], cells[at, -1] = row + corner[1], column + corner[2]
        count, work = count + 1, poll_after(work + 1)
        move = unsigned(parent_moves[unsigned(index)])
        if move >= unsigned(len(steps)):
            break
        index -= steps[move]
        layer -= offsets[move, 0]
        row -= offsets[move, 1]
        column -= offsets[move, 2]
        if not (0 <= layer < layers and 0 <= row < rows and 0 <= column < columns):  # it wrapped
            layer, row, column = layer % layers, row % rows, column % columns
            index = index_at(layer, row, column, geometry)
    if not is_reversed:
        for low in range(count // 2):
            left, right = unsigned(low), unsigned(count - 1 - low)
            for axis in range(cells.shape[1]):
                cells[left, axis], cells[right, axis] = cells[right, axis], cells[left, axis]
            work = poll_after(work + 1)
    return count
