"""Labelled regions, and what can be measured about them."""

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew.grid.regions.moments import Measures, moments_of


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
        self._measures: Measures | None = None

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

    def _measured(self) -> Measures:
        if self._measures is None:
            self._measures = moments_of(self.labels, self.count, self._threads).with_centroids()
        return self._measures

    def _subject(self) -> Subject:
        return "regions", self
