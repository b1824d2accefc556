"""Flood fill, from a seed or from outside the grid."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.slabs import copied, slabs
from clew.grid.regions.bitboard_fill import BORDER, Ranges, flood_tiles, memory_layout, unpack_tiles
from clew.grid.regions.connectivity import hops_of, squeezed_3d


def fill(
    image: ArrayLike,
    seed: array_checks.Cell,
    connectivity: int | None = None,
    tolerance: float = 0,
    *,
    wrap: array_checks.Wrap = False,
) -> NDArray[np.bool_]:
    """Mark the cells joined to `seed` whose values are within `tolerance` of the seed's.

    `connectivity` is 4 or 8, or in 3-D 6, 18 or 26; by default, sides only. `wrap` makes the two
    ends of an axis neighbours: one flag, or one for each axis. O(cells).

    >>> fill([[5, 6, 7], [9, 9, 5]], (0, 0), tolerance=1).astype(int).tolist()
    [[1, 1, 0], [0, 0, 0]]
    """
    grid = array_checks.values(image, "image")
    hops, wrap = hops_of(connectivity, grid.ndim), array_checks.wrap(wrap, grid.ndim)
    seed = array_checks.cell(seed, grid.shape, "seed")
    tolerance = array_checks.number(tolerance, "tolerance")
    if tolerance < 0:
        raise InputError(f"tolerance must not be negative; it is {tolerance}")
    if not array_checks.is_compiled(grid):
        grid, tolerance = _near(grid, grid.item(seed), tolerance), 0
    lane, ranges = _bit_ranges(grid.dtype, grid.item(seed), tolerance)
    mask = _flood(grid, int(np.ravel_multi_index(seed, grid.shape)), hops, lane, ranges)
    if any(wraps and _reaches_an_end(mask, axis) for axis, wraps in enumerate(wrap)):
        from clew.grid.regions.label import label

        # A flood could cross the seam again and again, so label all that it might fill instead.
        low, extent, other_low, other_extent = np.array(ranges).astype(lane)
        for slab in slabs(grid.shape):
            bits = grid[slab].view(lane)
            mask[slab] = (bits - low <= extent) | (bits - other_low <= other_extent)
        labels = label(mask, connectivity, wrap=wrap, threads=1).labels
        for slab in slabs(grid.shape):
            mask[slab] = labels[slab] == labels[seed]
    return mask


def fill_holes(mask: ArrayLike, connectivity: int | None = None) -> NDArray[np.bool_]:
    """Make true the false cells that no way through false cells joins to the edge. O(cells).

    `connectivity` is that of the false cells: 4 or 8, or in 3-D 6, 18 or 26. By default it is
    sides only, so a diagonal line of true cells encloses a hole.

    >>> fill_holes([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).astype(int).tolist()
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    """
    grid = array_checks.mask(mask, "mask")
    hops = hops_of(connectivity, grid.ndim)
    if min(grid.shape) <= 2:  # every cell is on the edge
        return copied(grid)
    outside = _flood(grid, BORDER, hops, *_bit_ranges(grid.dtype, False, 0))
    for slab in slabs(grid.shape):
        np.logical_not(outside[slab], out=outside[slab])
    return outside


def _reaches_an_end(mask: NDArray[np.bool_], axis: int) -> bool:
    ends = np.moveaxis(mask, axis, 0)[:: max(1, mask.shape[axis] - 1)]
    return any(ends[slab].any() for slab in slabs(ends.shape))


def _flood(
    grid: NDArray[Any], seed: int, hops: int, lane: np.dtype[Any], ranges: Ranges
) -> NDArray[np.bool_]:
    shape, cells = squeezed_3d(grid.shape), array_checks.flat(grid, lane)
    filled_at, length = memory_layout(shape)
    memory = np.zeros(length, np.uint8)
    extent = flood_tiles(cells, shape, ranges, hops, seed, memory, filled_at)
    unpack_tiles(memory, shape, filled_at, extent)
    mask = np.ndarray(grid.shape, np.bool_, memory)
    return mask if length < 2 * grid.size + 4096 else copied(mask)  # thin grids need far more


def _near(grid: NDArray[Any], value: Any, tolerance: float) -> NDArray[np.bool_]:
    """Mark the cells within `tolerance` of a value, in a grid that no kernel can read."""
    tolerance = math.inf if array_checks.is_beyond(tolerance, grid.dtype) else tolerance
    near = np.empty(grid.shape, np.bool_)
    with np.errstate(all="ignore"):
        for slab in slabs(grid.shape):
            near[slab] = (grid[slab] == value) | (abs(grid[slab] - value) <= tolerance)
    return near


@lru_cache(maxsize=256)
def _bit_ranges(dtype: np.dtype[Any], seed: Any, tolerance: float) -> tuple[np.dtype[Any], Ranges]:
    """Describe the values near the seed's by their bits, so that a kernel serves each size."""
    if dtype.kind == "f":
        spans = _float_spans(dtype, seed, tolerance)
    else:
        least, greatest = array_checks.range_of(dtype)
        slack = math.floor(min(tolerance, greatest - least))
        low, high = max(least, seed - slack), min(greatest, seed + slack)
        spans = [(low, 255 if dtype.kind == "b" and high else high)]  # any byte but 0 is true
    (low, high), (other_low, other_high) = spans[0], spans[-1]
    a, b, c, d = map(array_checks.as_int64, (low, high - low, other_low, other_high - other_low))
    return np.dtype(f"u{dtype.itemsize}"), (a, b, c, d)


def _float_spans(dtype: np.dtype[Any], seed: float, tolerance: float) -> list[tuple[int, int]]:
    """The bit patterns of the floats with `abs(value - seed) <= tolerance`, in their own precision.

    They rise with the magnitude, so there is one span for each sign.
    """
    low, high = -_greatest_near(dtype, -seed, tolerance), _greatest_near(dtype, seed, tolerance)
    ends = [[abs(max(low, 0.0)), abs(high)]] if high >= 0 else []
    if low <= 0:
        ends.append([-abs(min(high, 0.0)), -abs(low)])
    return [
        (first, last) for first, last in np.array(ends, dtype).view(f"u{dtype.itemsize}").tolist()
    ]


def _greatest_near(dtype: np.dtype[Any], seed: float, tolerance: float) -> float:
    """The greatest float whose rounded distance above `seed` is within `tolerance`."""
    largest = np.finfo(dtype).max
    if tolerance > float(largest):
        return math.inf
    if math.isinf(seed):
        return seed
    centre, slack, up = dtype.type(seed), dtype.type(tolerance), dtype.type(math.inf)
    with np.errstate(over="ignore"):
        # A distance rounds to the slack until half way to the next float, so this is nearly right.
        value = centre + slack + np.spacing(min(slack, np.nextafter(largest, -up))) / 2
        while value - centre <= slack:
            value = np.nextafter(value, up)
        while value - centre > slack:
            value = np.nextafter(value, -up)
    return float(value)
