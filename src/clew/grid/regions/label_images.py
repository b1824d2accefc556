"""Label images from elsewhere, whose ids may be of any type and far apart."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.slabs import copied, slabs
from clew._run.threads import thread_count
from clew.grid.regions.bit_planes import CELLS_PER_THREAD
from clew.grid.regions.label import label_cells
from clew.grid.regions.ranks import off_thread, ranked
from clew.grid.regions.renumber import first_cells, renumber
from clew.grid.regions.result import Regions
from clew.grid.regions.union_find import Labels


class LabelImage(NamedTuple):
    """Labels from 0 up, which can index a table, and the id that each stands for.

    Label 0 is id 0, and the other ids ascend. Some may have no cell.
    """

    labels: Labels
    ids: NDArray[Any]


def label_image(labels: Regions | ArrayLike, name: str, threads: int | None = 1) -> LabelImage:
    """Check an argument that is `Regions`, or a grid of whole numbers with 0 for no region."""
    if isinstance(labels, Regions):
        ids = np.arange(labels.count + 1, dtype=np.int32)
        return LabelImage(array_checks.values(labels.labels, name), ids)
    grid = array_checks.values(labels, name)
    if grid.dtype.kind == "b":
        raise InputError(
            f"{name} is a mask, which may be one region or many; write grid.label(mask) for"
            " many, or mask.astype(int) for one"
        )
    if grid.dtype.kind in "iu":
        bits = grid.view(f"u{grid.itemsize}")  # so that negative ids are too large
        top, limit = 0, min(grid.size // 16 + 1024, np.iinfo(grid.dtype).max)
        for slab in slabs(grid.shape):
            if (top := max(top, int(bits[slab].max(initial=0)))) > limit:
                break
        else:
            narrow = grid.view(np.int32) if grid.itemsize == 4 else copied(grid, np.int32)
            return LabelImage(narrow, np.arange(top + 1).astype(grid.dtype))
    # Each connected piece has one id, so only the pieces' ids need sorting.
    pieces, count = label_cells(grid, 1, 0, thread_count(threads, grid.size // CELLS_PER_THREAD))

    def sort_ids() -> tuple[Labels, NDArray[Any]]:
        ids, ranks = ranked(grid.ravel()[first_cells(pieces, count)])
        with np.errstate(invalid="ignore"):
            if grid.dtype.kind == "c" or (ids % 1 != 0).any():
                raise InputError(f"{name} must hold whole numbers, the ids of regions")
        return np.insert(ranks + 1, 0, 0), np.insert(ids, 0, 0)

    table, ids = off_thread(sort_ids, count)
    return LabelImage(renumber(pieces, table, pieces, threads), ids)


def with_ids(labels: Labels, ids: NDArray[Any]) -> NDArray[Any]:
    """Turn labels back into the ids that they stand for, in place if the sizes allow."""
    if ids.itemsize == 4:
        return renumber(labels, ids.view(np.int32), labels, 1).view(ids.dtype)
    result = np.empty(labels.shape, ids.dtype)
    for slab in slabs(labels.shape):
        result[slab] = ids.take(labels[slab])
    return result


def cell_at(index: int, shape: array_checks.Shape) -> tuple[int, ...]:
    """Name a cell by its flat index, for a message."""
    return tuple(map(int, np.unravel_index(index, shape)))
