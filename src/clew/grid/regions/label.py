"""Connected-component labelling: the regions of equal cells."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.slabs import copied, slabs
from clew._run.threads import thread_count
from clew.grid.regions.bit_planes import CELLS_PER_THREAD
from clew.grid.regions.connectivity import hops_of
from clew.grid.regions.ranks import ranked
from clew.grid.regions.renumber import renumber
from clew.grid.regions.result import Regions
from clew.grid.regions.row_pairs import label_row_pairs
from clew.grid.regions.runs import label_runs
from clew.grid.regions.union_find import Labels

_WEST, _NORTH, _EAST, _SOUTH = 1, 2, 4, 8
#: Smaller masks gain too little from row pairs to repay loading their kernels.
_WORTH_PAIRING = 2**16


def label(
    image: ArrayLike,
    connectivity: int | None = None,
    background: float | None = 0,
    *,
    wrap: array_checks.Wrap = False,
    chunks: str | int | tuple[Any, ...] | None = None,
    threads: int | None = None,
) -> Regions:
    """Find the connected regions of a 2-D or 3-D image. Only equal neighbours join. O(cells).

    Args:
        connectivity: 4 or 8; in 3-D, 6, 18 or 26. By default, sides only.
        background: the value that belongs to no region, or None to label every cell.
        wrap: whether the two ends of an axis are neighbours: one flag, or one for each axis.
        chunks: "auto" or a shape, to read the image a chunk at a time, as a memory map or a Zarr
            array may need. A Dask array is always read so. The labels are then a Dask array.

    >>> regions = label([[1, 1, 0], [0, 2, 0], [1, 0, 2]], connectivity=8)
    >>> regions.labels.tolist()
    [[1, 1, 0], [0, 2, 0], [3, 0, 2]]
    >>> regions.count, regions.sizes.tolist()
    (3, [2, 2, 1])
    """
    if background is not None:
        background = array_checks.number(background, "background")
    if chunks is not None or isinstance(image, getattr(sys.modules.get("dask.array"), "Array", ())):
        from clew.grid.regions.chunked import label_in_chunks

        return label_in_chunks(image, chunks, connectivity, background, wrap, threads)
    grid = array_checks.values(image, "image")
    hops, wrap = hops_of(connectivity, grid.ndim), array_checks.wrap(wrap, grid.ndim)
    parts = thread_count(threads, grid.size // CELLS_PER_THREAD)
    labels, count = label_cells(grid, hops, background, parts)
    if any(wrap):
        from clew.grid.regions.seams import join_ends

        table, count = join_ends(grid, labels, count, hops, wrap)
        renumber(labels, table, labels, threads)
    return Regions(labels, count, threads, wrap)


def label_cells(
    grid: NDArray[Any], hops: int, background: float | None, parts: int
) -> tuple[Labels, int]:
    """Label a checked grid on `parts` threads, and count its regions."""
    labels = np.empty(grid.shape, np.int32)
    if not grid.size:
        return labels, 0
    if background is not None and array_checks.is_beyond(background, grid.dtype):
        background = None
    if not array_checks.is_compiled(grid):
        values, grid = ranked(grid)
        background = next(iter(np.flatnonzero(values == background).tolist()), None)
    count = None
    if grid.size >= _WORTH_PAIRING and hops == 2 and background == 0:
        count = label_row_pairs(grid, labels.ravel(), parts)
    if count is None:
        count = label_runs(grid, labels.ravel(), hops, background, parts)
    return labels, count


def label_rooms(wall_codes: ArrayLike, *, threads: int | None = None) -> Regions:
    """Find the rooms of a floor plan whose walls lie between its cells. O(cells).

    A cell's code is the sum of 1 for a wall to its west, 2 north, 4 east and 8 south. Two cells
    are parted if either of them has the wall.

    >>> label_rooms([[11, 14, 15]]).labels.tolist()
    [[1, 1, 2]]
    """
    grid = array_checks.values(wall_codes, "wall_codes")
    if grid.dtype.kind == "b":
        raise InputError("wall_codes is a mask; where walls are cells, use label(~walls)")
    if grid.ndim != 2 or grid.dtype.kind == "c":
        raise InputError("wall_codes must be a 2-D grid of whole numbers")
    codes = np.empty(grid.shape, np.uint8)
    # On a grid twice as fine, walls are cells. A room's first cell there is never a doorway.
    plan = np.zeros([2 * length for length in grid.shape], np.bool_)
    for slab in slabs(grid.shape):
        codes[slab] = grid[slab].clip(0, 15)
        plan[::2, ::2][slab] = True
        if (wrong := codes[slab] != grid[slab]).any():
            cell = array_checks.first_cell(wrong, slab)
            raise InputError(
                f"wall_codes is {grid[cell]} at {cell}, not a whole number from 0 to 15"
            )
    for doorways, before, after, far_wall, near_wall in (
        (plan[::2, 1:-1:2], codes[:, :-1], codes[:, 1:], _EAST, _WEST),
        (plan[1:-1:2, ::2], codes[:-1], codes[1:], _SOUTH, _NORTH),
    ):
        for slab in slabs(doorways.shape):
            doorways[slab] = (before[slab] & far_wall | after[slab] & near_wall) == 0
    rooms = label(plan, threads=threads)
    return Regions(copied(rooms.labels[::2, ::2]), rooms.count, threads)
