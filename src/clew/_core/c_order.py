"""Copying a grid into C order, with a blocked transpose for masks in Fortran order."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import copied, copy_into
from clew._core.views import read_only

Bytes: TypeAlias = NDArray[np.uint8]

_CACHE_LINE = 64
_BLOCK = 64
_WORTH_A_KERNEL = 1 << 18


def in_c_order(grid: NDArray[Any]) -> NDArray[Any]:
    """Copy a grid of any layout into an aligned one in C order, unless it is one."""
    if grid.flags.c_contiguous and grid.flags.aligned:
        return grid
    *others, last = map(abs, grid.strides)
    if last > max(others) and grid.shape[-1] >= _BLOCK:  # as in Fortran order
        is_bytes = grid.itemsize == 1 and grid.flags.f_contiguous
        if is_bytes and len(grid) >= _BLOCK and grid.size >= _WORTH_A_KERNEL:
            return _transposed_bytes(grid)
        if last % (8 * _CACHE_LINE) == 0:
            grid = _with_odd_stride(grid)
    return copied(grid)


def _with_odd_stride(grid: NDArray[Any]) -> NDArray[Any]:
    """Move a row's cells an odd number of cache lines apart.

    With round sides they all compete for a few sets of the cache, which slows a copy fivefold.
    """
    length, line = grid.size // grid.shape[-1], _CACHE_LINE // grid.itemsize
    room = np.empty((grid.shape[-1], (length // line + 1 | 1) * line), grid.dtype)
    return copy_into(room[:, :length].reshape(grid.T.shape), grid.T).T


def _transposed_bytes(grid: NDArray[Any]) -> NDArray[Any]:
    """NumPy moves one item at a time, which for bytes takes longer than labelling them does."""
    source, result = read_only(grid.T.ravel().view(np.uint8)), np.empty(grid.size, np.uint8)
    _transpose(source, result, np.empty(_BLOCK * _BLOCK, np.uint8), len(grid), grid.shape[-1])
    return result.view(grid.dtype).reshape(grid.shape)


@kernel
def _transpose(source: Bytes, result: Bytes, block: Bytes, rows: int, columns: int) -> None:
    """Set `result[row, middle, column]` to `source[column, middle, row]`, both given flat.

    Where the sides are round numbers, a block's lines compete for one set of the cache. So each
    is read just once, into `block`.
    """
    middles, steps = len(source) // (rows * columns), 0
    for middle in range(middles):
        for first_row in range(0, rows, _BLOCK):
            for first_column in range(0, columns, _BLOCK):
                # The last blocks overlap their neighbours, so that none is partial.
                row, column = min(first_row, rows - _BLOCK), min(first_column, columns - _BLOCK)
                for line in range(_BLOCK):
                    start = ((column + line) * middles + middle) * rows + row
                    vector.store(block, line * _BLOCK, vector.load(source, start, _BLOCK))
                corner = (row * middles + middle) * columns + column
                _write_transposed(block, result, corner, middles * columns)
                steps = poll_after(steps + 8 * _BLOCK)


@inline
def _write_transposed(block: Bytes, result: Bytes, corner: int, stride: int) -> None:
    every_eighth = vector.lane_numbers(np.uint8, 8) * 8
    for row in range(0, _BLOCK, 8):
        for column in range(0, _BLOCK, 8):
            start = column * _BLOCK + row
            tile = vector.join(_four_lines(block, start), _four_lines(block, start + 4 * _BLOCK))
            for line in range(8):
                place = corner + (row + line) * stride + column
                vector.store(result, place, vector.shuffle(tile, every_eighth + line))


@inline
def _four_lines(block: Bytes, start: int) -> vector.Vector:
    upper = vector.join(vector.load(block, start, 8), vector.load(block, start + _BLOCK, 8))
    start += 2 * _BLOCK
    lower = vector.join(vector.load(block, start, 8), vector.load(block, start + _BLOCK, 8))
    return vector.join(upper, lower)
