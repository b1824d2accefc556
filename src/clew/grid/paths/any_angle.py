"""Any-angle paths: smoothing a path of cells into a few waypoints in sight of one another."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.views import read_only
from clew.grid.paths.clearance import checked_clearance
from clew.grid.paths.padded_grid import Integers
from clew.grid.paths.path import Path, reference_to

#: The open cells, and the cells of the path.
Course: TypeAlias = tuple[NDArray[np.bool_], Integers]

_ROUNDS = 4


def smooth(
    passable: ArrayLike,
    path: Path | ArrayLike,
    *,
    spacing: array_checks.Spacing = None,
    radius: float | None = None,
) -> Path:
    """Reduce a path on a 2-D grid to a few of its cells, joined by straight legs.

    A leg runs between the centres of two cells and touches no wall, not even at a corner. No
    waypoint can be left out. The result is no longer than the path, but need not be the shortest
    way at any angle. Its `cost` is its length: the costs of cells play no part.

    >>> from clew import grid
    >>> room = [[1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [0, 0, 1, 1, 1]]
    >>> waypoints = smooth(room, grid.shortest_path(room, (0, 0), (3, 4)))
    >>> waypoints.cells.tolist(), waypoints.cost
    ([[0, 0], [3, 4]], 5.0)

    Args:
        passable: Zero or false at the walls.
        path: A `Path`, or a `(k, 2)` array of cells.
        spacing: The size of a cell along each axis.
        radius: As in `shortest_path`: the legs cross only cells farther than this from all walls.
    """
    grid = array_checks.unchecked_grid(passable, "passable")
    if grid.ndim != 2:
        raise InputError("smooth needs a 2-D grid")
    sizes = array_checks.spacing(spacing, 2)
    cells = array_checks.cells(path.cells if isinstance(path, Path) else path, grid.shape, "path")
    if not len(cells):
        raise InputError("path has no cells")
    if isinstance(path, Path) and not np.array_equal(path.steps, np.diff(cells, axis=0)):
        raise InputError("the path wraps round an edge of the grid, which a straight leg cannot")
    free = array_checks.mask(grid, "passable")
    if radius is not None:
        free = checked_clearance(radius, spacing, (False, False)).clear_cells(free)
    chosen = np.empty(len(cells), np.int64)
    count = _pull_taut((read_only(free), cells), sizes[0], sizes[1], chosen)
    if count < 0:
        here, there = (tuple(cells[min(at, len(cells) - 1)].tolist()) for at in (~count, -count))
        fault = "touches a wall" if radius is None else "comes too near a wall"
        raise InputError(f"the path {fault} between {here} and {there}, so it cannot be smoothed")
    waypoints = cells[chosen[:count]]
    length = float(np.hypot(*(np.diff(waypoints, axis=0) * sizes).T).sum())
    return Path(waypoints.astype(np.int32), length, reference_to(grid))


@kernel
def _pull_taut(course: Course, height: float, width: float, chosen: Integers) -> int:
    """Choose positions in the path and count them, or give `~position` where it is blocked."""
    last = len(course[1]) - 1
    chosen[0], count, work = 0, 1, 0
    if not _in_sight(course, 0, 0):
        return ~0
    while chosen[count - 1] < last:
        here = chosen[count - 1]
        chosen[count] = there = _far_in_sight(course, here)
        if there == here:
            return int(~here)
        count, work = count + 1, poll_after(work + 32 * (there - here))
    # Going as far as can be seen overshoots each corner, so let the waypoints slide back.
    for _ in range(_ROUNDS):
        for at in range(1, count - 1):
            before, after = chosen[at - 1], chosen[at + 1]
            chosen[at] = _slid(course, height, width, before, chosen[at], after)
            work = poll_after(work + 32 * (after - before))
        kept = 1
        for at in range(1, count):
            while kept > 1 and _in_sight(course, chosen[kept - 2], chosen[at]):
                kept -= 1
            work = poll_after(work + chosen[at] - chosen[max(kept - 2, 0)])
            chosen[kept], kept = chosen[at], kept + 1
        count = kept
    return count


@inline
def _far_in_sight(course: Course, here: int) -> int:
    """Find a far cell of the path in sight of this one, by doubling and then halving the stride."""
    last, there, stride = len(course[1]) - 1, here, 1
    while there < last and _in_sight(course, here, min(there + stride, last)):
        there, stride = min(there + stride, last), 2 * stride
    while stride > 1:
        stride //= 2
        if there + stride <= last and _in_sight(course, here, there + stride):
            there += stride
    return there


@inline
def _slid(course: Course, height: float, width: float, before: int, at: int, after: int) -> int:
    """Move a waypoint along the path, by ever smaller strides, while that shortens its legs."""
    least, stride = math.inf, after - before
    while stride:
        for there in (at, at - stride, at + stride):
            if before < there < after:
                length = _length(course, height, width, before, there)
                length += _length(course, height, width, there, after)
                if (
                    length < least
                    and _in_sight(course, before, there)
                    and _in_sight(course, there, after)
                ):
                    least, at = length, there
        stride = stride * 2 // 3
    return at


@inline
def _length(course: Course, height: float, width: float, first: int, second: int) -> float:
    cells = course[1]
    tall = (cells[first, 0] - cells[second, 0]) * height
    wide = (cells[first, 1] - cells[second, 1]) * width
    return math.sqrt(tall * tall + wide * wide)


@inline
def _in_sight(course: Course, first: int, second: int) -> bool:
    """Tell whether all the cells that a leg touches, its supercover, are open."""
    free, cells = course
    row, column = cells[first, 0], cells[first, 1]
    tall, wide = cells[second, 0] - row, cells[second, 1] - column
    down, right = 1 if tall > 0 else -1, 1 if wide > 0 else -1
    tall, wide = abs(tall), abs(wide)
    # This is positive if the leg leaves the cell sideways, and 0 if it leaves through a corner.
    lead, work = wide - tall, 0
    while free[row, column]:
        work = poll_after(work + 1)
        if row == cells[second, 0] and column == cells[second, 1]:
            return True
        if lead == 0 and not (free[row + down, column] and free[row, column + right]):
            return False
        goes_across, goes_down = lead >= 0, lead <= 0
        row, column = row + down * goes_down, column + right * goes_across
        lead += 2 * (wide * goes_down - tall * goes_across)
    return False
