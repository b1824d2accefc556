"""Labelled regions, and what can be measured about them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._run.threads import in_parallel, thread_count
from clew.grid import _gate
from clew.grid._tallies import SEGMENT, finish_tallies, tally_runs

#: Fewer cells than this are not worth a thread.
LEAST_SHARE = 1 << 18
_NO_LABELS = np.empty(0, np.int32)

_Measures = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]


class Regions:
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
        return f"<Regions: {self.count:,} in a {_gate.size_text(self.labels.shape)} grid>"

    def _measured(self) -> _Measures:
        if self._measures is None:
            self._measures = _measure(self.labels, self.count, self._threads)
        return self._measures


def _measure(labels: NDArray[np.int32], count: int, threads: int | None) -> _Measures:
    parts = thread_count(threads, min(labels.size // LEAST_SHARE, len(labels)))
    cuts = [len(labels) * part // parts for part in range(parts + 1)]
    # A region that a stripe shares with those above it passes through the stripe's first row.
    # The stripe tallies such regions in spare rows of its own, which are merged at the end.
    shared = [np.setdiff1d(labels[cut], 0) for cut in cuts[1:-1]]
    owners = np.concatenate(shared) if shared else _NO_LABELS
    rows = count + len(owners)
    sizes = np.zeros(rows, np.int64)
    boxes = np.empty((rows, 2 * labels.ndim), np.int32)
    sums = np.zeros((rows, labels.ndim), np.int64)
    cells, (height, width) = _gate.flat(labels), labels.shape[-2:]
    lines = height if labels.ndim == 3 else 1

    def tally(part: int) -> None:
        moves = np.zeros(count + 1, np.int32)
        if part:
            mine = shared[part - 1]
            spare = count + sum(map(len, shared[: part - 1])) + np.arange(len(mine))
            moves[mine] = spare - (mine - 1)
        first, stop = cuts[part] * lines, cuts[part + 1] * lines
        ends = np.empty(2 * SEGMENT + 64, np.uint16)
        tally_runs(cells, height, width, first, stop, moves, ends, sizes, boxes, sums)

    in_parallel(tally, parts)
    centroids: Any = sums.view(np.float64)
    finish_tallies(owners, sizes, boxes, sums, centroids)
    return sizes[:count], boxes[:count], centroids[:count]
