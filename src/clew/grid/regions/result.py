"""Labelled regions, and what can be measured about them."""

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.checks import not_negative, whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew.grid.regions.moments import Measures, moments_of
from clew.grid.regions.ranks import off_thread
from clew.grid.regions.renumber import renumber, table_keeping


class Regions(Pictured):
    """The connected regions of a grid, as `label` returns them.

    Entry i of `sizes`, `boxes` and `centroids` describes label i + 1. All three are worked out
    from `labels` when one is first used, so `labels` is read-only: copy it to change it.

    Attributes:
        labels: int32, in the grid's shape. 0 is the background, and the regions are 1 to `count`
            in the order of their first cells, row by row. After labelling in chunks, a Dask array.
        count: the number of regions.
    """

    __slots__ = ("_measures", "_threads", "_wrap", "count", "labels")

    def __init__(
        self,
        labels: NDArray[np.int32],
        count: int,
        threads: int | None = None,
        wrap: tuple[bool, ...] = (),
    ) -> None:
        labels.setflags(False)  # type: ignore[call-arg]
        self.labels = labels
        self.count = count
        self._threads = threads
        self._wrap = wrap or (False,) * labels.ndim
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

    def keep(
        self, min_size: int | None = None, largest: int | None = None, border: bool = True
    ) -> "Regions":
        """Drop some regions, and number the rest from 1 in the same order. O(cells).

        Args:
            min_size: keep only regions of at least this many cells.
            largest: of those that pass the other two tests, keep only this many. Of equally large
                regions, the earlier are kept.
            border: False drops the regions that touch the grid's edge. A wrapped axis has none.

        >>> from clew.grid import label
        >>> label([[1, 0, 2, 2, 0, 3, 3]]).keep(min_size=2).labels.tolist()
        [[0, 0, 1, 1, 0, 2, 2]]
        """
        for name, value in ("min_size", min_size), ("largest", largest):
            if isinstance(value, bool | np.bool_):
                raise InputError(f"{name} must be a number, not {value}")
        least = 0 if min_size is None else not_negative("min_size", min_size)
        most = self.count if largest is None else whole_number("largest", largest)
        if not isinstance(border, bool | np.bool_):
            raise InputError(f"border must be True or False, not {border!r}")
        sizes, boxes, _ = self._measured()

        def choose() -> NDArray[np.bool_]:
            kept, shape = sizes >= least, self.labels.shape
            for axis, length in enumerate(shape):
                if not border and not self._wrap[axis]:
                    kept &= (boxes[:, axis] > 0) & (boxes[:, len(shape) + axis] < length)
            if np.count_nonzero(kept) > most:
                rows = np.flatnonzero(kept)
                cutoff = np.partition(sizes[rows], len(rows) - most - 1)[len(rows) - most - 1]
                kept &= sizes > cutoff
                kept[rows[sizes[rows] == cutoff][: most - np.count_nonzero(kept)]] = True
            return kept

        return self._renumbered(*table_keeping(off_thread(choose, self.count)))

    def __repr__(self) -> str:
        return f"<Regions: {self.count:,} in a {array_checks.size_text(self.labels.shape)} grid>"

    def _measured(self) -> Measures:
        if self._measures is None:
            self._measures = self._measure()
        return self._measures

    def _measure(self) -> Measures:
        # A region that wraps round the first axis may skip some threads' stripes.
        threads = 1 if self._wrap[0] else self._threads
        return moments_of(self.labels, self.count, threads).with_centroids()

    def _renumbered(self, table: NDArray[np.int32], count: int) -> "Regions":
        labels = renumber(self.labels, table, np.empty(self.labels.shape, np.int32), self._threads)
        return Regions(labels, count, self._threads, self._wrap)

    def _subject(self) -> Subject:
        return "regions", self
