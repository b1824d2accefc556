"""Labelled regions, and what can be measured about them."""

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._run.threads import in_parallel, thread_count
from clew.grid.regions.measure import ENDS, finish_tallies, tally_runs

#: Fewer cells than this are not worth a thread.
LEAST_SHARE = 1 << 18
_PAGE = 512  # items, at least
_NO_LABELS = np.empty(0, np.int32)
_GAP = np.zeros(16, np.int32)  # unused rows, so that two threads never write one cache line

_Measures = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]


class Regions(Pictured):
    """The connected regions of a grid, as `label` returns them.

    Entry i of `sizes`, `boxes` and `centroids` describes label i + 1. All three are worked out
    from `labels` when one is first used, so `labels` is read-only: copy it to change it.

    Attributes:
        labels: int32, in the grid's shape. 0 is the background, and the regions are 1 to `count`
            in the order of their first cells, row by row.
        count: the number of regions.
    """

    __slots__ = ("_measures", "_threads", "count", "labels")

    def __init__(self, labels: NDArray[np.int32], count: int, threads: int | None = None) -> None:
        labels.setflags(False)  # type: ignore[call-arg]
        self.labels = labels
        self.count = count
        self._threads = threads
        self._measures: _Measures | None = None

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of cells in each region."""
        return self._measured()[0]

    @property
    def boxes(self) -> NDArray[np.int32]:
        """A row for each region: its first index on each axis, then one past its last on each."""
        return self._measured()[1]

    @property
    def centroids(self) -> NDArray[np.float64]:
        """A row for each region: the mean of its cells' indices."""
        return self._measured()[2]

    def __repr__(self) -> str:
        return f"<Regions: {self.count:,} in a {array_checks.size_text(self.labels.shape)} grid>"

    def _measured(self) -> _Measures:
        if self._measures is None:
            self._measures = _measure(self.labels, self.count, self._threads)
        return self._measures

    def _subject(self) -> Subject:
        return "regions", self


def _measure(labels: NDArray[np.int32], count: int, threads: int | None) -> _Measures:
    """Tally one stripe of the grid on each thread.

    A region that a stripe shares with those above it passes through the stripe's first row or
    layer. The stripe tallies such regions in spare rows of its own, which are merged at the end.
    """
    if labels.shape[-1] == 1 < labels.size:  # turn the short axis to the front, and back again
        sizes, edges, means = _measure(labels.reshape(1, *labels.shape[:-1]), count, threads)
        edges = np.roll(edges.reshape(count, 2, labels.ndim), -1, 2).reshape(edges.shape)
        return sizes, edges, np.roll(means, -1, 1)
    ndim, (height, width), cells = labels.ndim, labels.shape[-2:], array_checks.flat(labels)
    parts = thread_count(threads, min(labels.size // LEAST_SHARE, len(labels) // 2))
    owners, spares = _NO_LABELS, [0, 0]
    for part in range(1, parts):
        owners = np.concatenate([owners, _GAP, _distinct(labels[len(labels) * part // parts])])
        spares.append(len(owners))
    rows = count + len(owners)
    sizes, sums = np.zeros(rows, np.int64), np.zeros(rows * ndim, np.int64)
    boxes = np.empty(rows * 2 * ndim, np.int32)
    if parts > 1:
        # A fresh page that is read before it is written faults twice, and stalls other threads.
        sizes[::_PAGE] = sums[::_PAGE] = boxes[::_PAGE] = 0
    lines = height if ndim == 3 else 1

    def tally(part: int) -> None:
        moves, ends = np.zeros(count + 1, np.int32), np.empty(ENDS, np.uint16)
        if part:
            spare = np.arange(spares[part], spares[part + 1])
            moves[owners[spare]] = count + spare - (owners[spare] - 1)
        first, stop = len(labels) * part // parts * lines, len(labels) * (part + 1) // parts * lines
        tally_runs(cells, ndim, height, width, first, stop, moves, ends, sizes, boxes, sums)

    if labels.size:
        in_parallel(tally, parts)
    finish_tallies(owners, ndim, sizes, boxes, sums)
    table = np.ndarray((count, 2 * ndim), np.int32, boxes)
    return sizes[:count], table, np.ndarray((count, ndim), np.float64, sums)


def _distinct(labels: NDArray[np.int32]) -> NDArray[np.int32]:
    row = labels.ravel()
    return np.unique(row[np.append(True, row[1:] != row[:-1])])
