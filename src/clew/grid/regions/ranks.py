"""Replacing values that no kernel can read, or index a table by, with small integers."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from clew._core.slabs import CELLS_PER_SLAB, slabs
from clew._run.threads import abandonable

Result = TypeVar("Result")


def off_thread(call: Callable[[], Result], items: int) -> Result:
    """Do NumPy work that cannot be cut into slabs, such as a sort, without missing Ctrl-C.

    If there are many items, another thread does it, and after Ctrl-C is left to finish alone.
    """
    return call() if items <= CELLS_PER_SLAB // 4 else abandonable(call)


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """The indices at which a row's runs of equal values begin."""
    return np.flatnonzero(np.append(len(values) > 0, values[1:] != values[:-1]))


def distinct(grid: NDArray[Any]) -> NDArray[Any]:
    """Return what `np.unique` does. Only one value of each run is sorted."""
    cells = grid.ravel()
    firsts = [cells[slab][run_starts(cells[slab])] for slab in slabs(cells.shape)]

    def sort() -> NDArray[Any]:
        values = np.sort(np.concatenate(firsts))
        return values[run_starts(values)]

    return off_thread(sort, sum(map(len, firsts)))


def ranked(grid: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the distinct values in order, and each cell's index among them."""
    values, cells, ranks = distinct(grid), grid.ravel(), np.empty(grid.size, np.int32)

    def look_up() -> None:
        for slab in slabs(cells.shape):
            starts = run_starts(part := cells[slab])
            lengths = np.diff(starts, append=len(part))
            ranks[slab] = values.searchsorted(part[starts]).astype(np.int32).repeat(lengths)

    off_thread(look_up, grid.size)  # among many values, even one slab takes long
    return values, ranks.reshape(grid.shape)
