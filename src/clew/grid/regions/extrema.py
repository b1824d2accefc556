"""Peaks and valleys of a height map."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._run.threads import in_parallel, thread_count
from clew.grid.regions.connectivity import earlier_steps, reach_of
from clew.grid.regions.label import label
from clew.grid.regions.result import LEAST_SHARE, Regions


class Extrema(NamedTuple):
    """The plateaus that no neighbour rises above, and those that none falls below."""

    peaks: Regions
    valleys: Regions


def extrema(
    heights: ArrayLike, connectivity: int | None = None, *, threads: int | None = None
) -> Extrema:
    """Find the peaks and valleys among the plateaus, the regions of one height. O(cells).

    By default diagonal neighbours count: `connectivity` is 8, or 26 in 3-D. The grid's edge is
    neither higher nor lower, so flat ground is both a peak and a valley.

    >>> found = extrema([[3, 3, 1, 2, 4]])
    >>> found.peaks.labels.tolist(), found.valleys.labels.tolist()
    ([[1, 1, 0, 0, 2]], [[0, 0, 1, 0, 0]])
    """
    grid = array_checks.values(heights, "heights")
    if grid.dtype.kind == "c":
        raise InputError("heights must be real numbers, not complex ones")
    if connectivity is None:
        connectivity = 3**grid.ndim - 1
    steps = earlier_steps(grid.ndim, reach_of(connectivity, grid.ndim))
    plateaus = label(grid, connectivity, None, threads=threads)

    def unbeaten(beats: np.ufunc) -> Regions:
        beaten, labels = _beaten(grid, steps, beats), np.empty(grid.shape, np.int32)
        renumbered = np.ones(plateaus.count + 1, np.int32)
        count = _keep(
            array_checks.flat(plateaus.labels), beaten.ravel(), renumbered, labels.ravel()
        )
        return Regions(labels, count, threads)

    if thread_count(threads, grid.size // LEAST_SHARE) == 1:
        return Extrema(unbeaten(np.greater), unbeaten(np.less))
    return Extrema(*in_parallel(lambda part: unbeaten((np.greater, np.less)[part]), 2))


def _beaten(grid: NDArray[Any], steps: list[tuple[int, ...]], beats: np.ufunc) -> NDArray[np.bool_]:
    """Mark the cells that one of their neighbours beats."""
    beaten = np.zeros(grid.shape, np.bool_)
    sides = (slice(None), slice(None, -1), slice(1, None))  # the cells that can step 0, 1 and -1
    for step in steps:
        here, there = (tuple(sides[sign * axis] for axis in step) for sign in (1, -1))
        beaten[here] |= beats(grid[there], grid[here])
        beaten[there] |= beats(grid[here], grid[there])
    return beaten


@kernel
def _keep(
    plateaus: NDArray[np.int32],
    beaten: NDArray[np.bool_],
    renumbered: NDArray[np.int32],
    labels: NDArray[np.int32],
) -> int:
    """Label the plateaus with no beaten cell, and count them. `renumbered` arrives full of ones."""
    for cell in range(len(plateaus)):
        renumbered[unsigned(plateaus[cell])] &= not beaten[cell]
    count = 0
    for plateau in range(1, len(renumbered)):
        count += renumbered[plateau]
        renumbered[plateau] *= count
    for cell in range(len(plateaus)):
        labels[cell] = renumbered[unsigned(plateaus[cell])]
    return count
