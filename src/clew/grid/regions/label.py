"""Connected regions of equal cells."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._run.threads import in_parallel, thread_count
from clew.grid.regions import runs
from clew.grid.regions.bit_planes import WORDS
from clew.grid.regions.connectivity import TWO_UP, linking, reach_of, solid_shape
from clew.grid.regions.result import LEAST_SHARE, Regions
from clew.grid.regions.union_find import number_runs

_WEST, _NORTH, _EAST, _SOUTH = 1, 2, 4, 8
_HUGE_PAGE = 2**21
_LARGE = 2**23
_WORTH_PAIRING = 2**16


def label(
    image: ArrayLike,
    connectivity: int | None = None,
    background: float | None = 0,
    *,
    threads: int | None = None,
) -> Regions:
    """Find the connected regions of a 2-D or 3-D image. Only equal neighbours join. O(cells).

    Args:
        connectivity: 4 or 8; in 3-D, 6, 18 or 26. By default, sides only.
        background: the value that belongs to no region, or None to label every cell.

    >>> regions = label([[1, 1, 0], [0, 2, 0], [1, 0, 2]], connectivity=8)
    >>> regions.labels.tolist()
    [[1, 1, 0], [0, 2, 0], [3, 0, 2]]
    >>> regions.count, regions.sizes.tolist()
    (3, [2, 2, 1])
    """
    grid = array_checks.values(image, "image")
    reach = reach_of(connectivity, grid.ndim)
    if type(background) is not int and background is not None:
        background = array_checks.number(background, "background")
    if grid.dtype.kind not in "biu":
        grid, background = _as_integers(grid, background)
    parts = thread_count(threads, grid.size // LEAST_SHARE)
    labels = np.empty(grid.shape, np.int32) if grid.size < _LARGE else _on_huge_pages(grid.shape)
    if not grid.size:
        return Regions(labels, 0, threads)
    job = _job(grid.shape, grid.dtype, reach, background)
    cells = array_checks.flat(grid, job.lane)
    if grid.size >= _WORTH_PAIRING and reach == 2 and background == 0:
        from clew.grid.regions.row_pairs import label_pairs

        if (count := label_pairs(grid, labels.ravel(), parts)) is not None:
            return Regions(labels, count, threads)
    if parts > 1:
        count = _label_stripes(cells, labels.ravel(), job, parts)
    else:
        count = runs.label_runs(cells, labels.ravel(), np.empty(job.words, np.uint64), job.plan)
    return Regions(labels, count, threads)


def label_rooms(wall_codes: ArrayLike, *, threads: int | None = None) -> Regions:
    """Find the rooms of a floor plan whose walls lie between its cells. O(cells).

    A cell's code is the sum of 1 for a wall to its west, 2 north, 4 east and 8 south. Two cells
    are parted if either of them has the wall.

    >>> label_rooms([[11, 14, 15]]).labels.tolist()
    [[1, 1, 2]]
    """
    grid = array_checks.values(wall_codes, "wall_codes")
    if grid.ndim != 2 or grid.dtype.kind == "c":
        raise InputError("wall_codes must be a 2-D grid of whole numbers")
    codes = grid.clip(0, 15).astype(np.uint8)
    if (wrong := codes != grid).any():
        cell = array_checks.first_cell(wrong)
        raise InputError(f"wall_codes is {grid[cell]} at {cell}, not a whole number from 0 to 15")
    # On a grid twice as fine, walls are cells. A room's first cell there is never a doorway.
    plan = np.zeros((2 * len(codes), 2 * codes.shape[1]), np.bool_)
    plan[::2, ::2] = True
    plan[::2, 1:-1:2] = (codes[:, :-1] & _EAST | codes[:, 1:] & _WEST) == 0
    plan[1:-1:2, ::2] = (codes[:-1] & _SOUTH | codes[1:] & _NORTH) == 0
    rooms = label(plan, threads=threads)
    return Regions(rooms.labels[::2, ::2].copy(), rooms.count, threads)


def _on_huge_pages(shape: array_checks.Shape) -> NDArray[np.int32]:
    """Allocate labels from the start of a huge page.

    Otherwise their head lies on hundreds of small pages, whose faults take a sixth of the time
    that a smooth image needs.
    """
    room = np.empty(4 * math.prod(shape) + _HUGE_PAGE, np.uint8)
    return np.ndarray(shape, np.int32, room, -room.ctypes.data % _HUGE_PAGE)


def _as_integers(grid: NDArray[Any], background: Any) -> tuple[NDArray[Any], int | None]:
    """Recode a grid and its background so that equal values, and only they, have equal bits."""
    if background is not None and array_checks.is_beyond(background, grid.dtype):
        background = None
    if not array_checks.is_compiled(grid):
        values, codes = np.unique(grid, return_inverse=True)
        matches = [] if background is None else np.flatnonzero(values == background).tolist()
        return codes.reshape(grid.shape), matches[0] if matches else None
    bits = grid.view(f"i{grid.itemsize}")
    if bits.min(initial=0) == np.iinfo(bits.dtype).min:  # that is -0.0, which equals 0.0
        bits = (grid + 0.0).view(bits.dtype)
    if background is None:
        return bits, None
    return bits, int(grid.dtype.type(background + 0.0).view(bits.dtype))


class _Job(NamedTuple):
    plan: NDArray[np.int64]
    #: The unsigned type of the image's size, so that one kernel serves every dtype of that size.
    lane: np.dtype[Any]
    #: The length of a work array.
    words: int
    #: How many cells back the furthest neighbour lies.
    lag: int


@lru_cache(maxsize=256)
def _job(shape: array_checks.Shape, dtype: np.dtype[Any], reach: int, background: Any) -> _Job:
    depth, height, width = solid_shape(shape)
    steps, links, rules = linking(1 + (height > 1) + (depth > 1), reach)
    offsets = [(layer * height + row) * width + column for layer, row, column in steps]
    lag = -min(offsets)
    ring = 1 << (lag // 64 + WORDS + 2).bit_length()
    low, high = array_checks.range_of(dtype)
    present = background is not None and low <= background <= high and background % 1 == 0
    bits = int(background) % 2 ** (8 * dtype.itemsize) if present else 0
    plan = [0] * runs.FIELDS
    plan[runs.WIDTH], plan[runs.AREA] = width, height * width
    plan[runs.BACKGROUND], plan[runs.HAS_BACKGROUND] = array_checks.as_int64(bits), present
    plan[runs.CEILING], plan[runs.RING] = 1 if dtype.kind == "b" else -1, ring - 1
    plan[runs.LINKS], plan[runs.DIRECTIONS] = links, len(steps)
    plan[runs.SPARE] = steps[-1] == TWO_UP
    for offset, (_, row, column) in zip(offsets, steps, strict=True):
        side = (runs.NOWHERE, runs.LAST_COLUMN, runs.FIRST_COLUMN)[column]
        end = (runs.NOWHERE, runs.LAST_ROW, runs.FIRST_ROW)[row if depth > 1 else 0]
        plan += [offset, side, end]
    plan += [runs.EQUAL + direction * WORDS for rule in rules for direction in rule]
    plan.append(runs.NOWHERE)
    lane = np.dtype(f"u{dtype.itemsize}")
    return _Job(np.array(plan, np.int64), lane, runs.RECENT + 2 * ring, lag)


def _label_stripes(cells: NDArray[Any], labels: NDArray[np.int32], job: _Job, parts: int) -> int:
    """Label one stripe of the grid on each thread, and return the number of regions."""
    # A stripe begins with a row and with a word, and its neighbours lie in the one before.
    unit = math.lcm(64, int(job.plan[runs.WIDTH]))
    parts = max(1, min(parts, len(cells) // (unit + 2 * job.lag)))
    cuts = [len(cells) * part // parts // unit * unit for part in range(parts)]
    stripes = list(pairwise([*cuts, len(cells)]))
    work = [np.empty(job.words, np.uint64) for _ in stripes]

    def join(part: int, first: int, stop: int, seam: bool = False) -> int:
        return runs.join_runs(cells, labels, work[part], job.plan, first, stop, seam)

    def paint(part: int) -> None:
        runs.paint_runs(cells, labels, work[part], job.plan, *stripes[part], ends[part])

    ends = in_parallel(lambda part: join(part, *stripes[part]), parts)
    for part, first in enumerate(cuts[1:]):
        join(part, first, first + job.lag, seam=True)
    count = 0
    for first, end in zip(cuts, ends, strict=True):
        count = number_runs(labels, first, end, count)
    in_parallel(paint, parts)
    return count
