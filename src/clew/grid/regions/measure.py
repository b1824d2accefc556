"""A table of the regions in any label image."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import select, trailing_zeros, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import copied, filled
from clew.grid.regions.label_images import cell_at, label_image
from clew.grid.regions.moments import Measures, moments_of
from clew.grid.regions.ranks import off_thread
from clew.grid.regions.result import Regions
from clew.grid.regions.union_find import Labels

Columns = dict[str, NDArray[Any]]

_BLOCK = 4096


def measure(
    labels: Regions | ArrayLike,
    intensity: ArrayLike | None = None,
    spacing: array_checks.Spacing = None,
) -> Columns:
    """Measure each region of a label image, as a dict of columns for pandas. O(cells).

    There is a row for each id but 0, in ascending order, and a region need not be connected. The
    columns are `label`, `size`, and for each axis (`layer`, `row`, `column`) `first_row`,
    `stop_row`, `centroid_row` and so on.

    Args:
        intensity: an image of the same shape. It adds `intensity_sum`, `intensity_mean`,
            `intensity_min` and `intensity_max`.
        spacing: the size of a cell along each axis. It scales the centroids, and adds `area`, or
            `volume` in 3-D. Sizes and boxes still count cells.

    >>> table = measure([[7, 7, 0], [0, 0, 3]], intensity=[[1, 2, 9], [9, 9, 5]])
    >>> table["label"].tolist(), table["size"].tolist(), table["intensity_mean"].tolist()
    ([3, 7], [1, 2], [5.0, 1.5])
    """
    if isinstance(labels, Regions) and intensity is None:  # these need not fit in memory
        ids = np.arange(labels.count + 1, dtype=np.int32)
    else:
        cells, ids = label_image(labels, "labels")
    if isinstance(labels, Regions):
        measures = labels.sizes, labels.boxes, labels.centroids
    else:
        measures = moments_of(cells, len(ids) - 1, threads=1).with_centroids()
    extra = {} if intensity is None else _intensities(cells, len(ids) - 1, intensity)
    return off_thread(lambda: _table(ids[1:], measures, spacing, extra), 8 * len(ids))


def _table(ids: NDArray[Any], measures: Measures, spacing: Any, intensities: Columns) -> Columns:
    sizes, boxes, centroids = measures
    axes, rows = ("layer", "row", "column")[-centroids.shape[1] :], np.flatnonzero(sizes)
    lengths = array_checks.spacing(spacing, len(axes))
    table = {"label": ids[rows], "size": sizes[rows]}
    if spacing is not None:
        table["area" if len(axes) == 2 else "volume"] = table["size"] * math.prod(lengths)
    edges = [f"{edge}_{axis}" for edge in ("first", "stop") for axis in axes]
    table |= {name: column[rows] for name, column in zip(edges, boxes.T, strict=True)}
    for axis, column, length in zip(axes, centroids.T, lengths, strict=True):
        table[f"centroid_{axis}"] = column[rows] * length
    if intensities:
        sums, least, greatest = (column[rows] for column in intensities.values())
        table["intensity_sum"], table["intensity_mean"] = sums, sums / table["size"]
        table["intensity_min"], table["intensity_max"] = least, greatest
    return table


def _intensities(labels: Labels, count: int, intensity: ArrayLike) -> Columns:
    """The sum, the least and the greatest intensity of each label from 1 on."""
    image = array_checks.values(intensity, "intensity", finds_nan=False)
    array_checks.same_shape(image, "intensity", labels, "labels")
    if image.dtype.kind == "c":
        raise InputError("intensity must be real numbers, not complex ones")
    if image.dtype.kind == "b" or not array_checks.is_compiled(image):
        image = copied(image, np.uint8 if image.dtype.kind == "b" else np.float64)
    low, high = (
        (-math.inf, math.inf) if image.dtype.kind == "f" else array_checks.range_of(image.dtype)
    )
    least, greatest = (filled((count,), bound, image.dtype) for bound in (high, low))
    sums = np.zeros(count)
    nan = _sum_runs(array_checks.flat(labels), array_checks.flat(image), sums, least, greatest)
    if nan >= 0:
        raise InputError(f"intensity is NaN at {cell_at(nan, labels.shape)}, inside a region")
    return {"sum": sums, "min": least, "max": greatest}


@kernel
def _sum_runs(
    labels: Labels, image: NDArray[Any], sums: NDArray[np.float64], least: NDArray[Any],
    greatest: NDArray[Any],
) -> int:  # fmt: skip
    """Add up the regions run by run. Return -1, or the first of their cells that is NaN."""
    first = steps = 0
    while first < len(labels):
        label, stop = labels[unsigned(first)], _run_end(labels, first)
        if label:
            row = unsigned(label - 1)
            total, low, high = 0.0, least[row], greatest[row]
            for cell in range(first, stop):
                value = image[unsigned(cell)]
                if value != value:
                    return cell
                total += value
                low, high = select(value < low, value, low), select(value > high, value, high)
            sums[row] += total
            least[row], greatest[row] = low, high
        first, steps = stop, poll_after(steps + 1 + (stop - first) // 4)
    return -1


@inline
def _run_end(labels: Labels, first: int) -> int:
    """Where the run from `first` ends, or about `_BLOCK` cells on if that is sooner."""
    label, cell = labels[unsigned(first)], first
    while cell + 16 <= len(labels):
        others = vector.load(labels, cell, 16) != label
        if others:
            return cell + int(trailing_zeros(others))
        cell += 16
        if cell - first == _BLOCK:
            return cell
    return max(cell, first + 1)
