"""Giving regions new numbers, and finding the first cells that order them."""

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import trailing_zeros, unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._run.threads import in_parallel, share, thread_count
from clew.grid.regions.bit_planes import CELLS_PER_THREAD
from clew.grid.regions.union_find import Labels


def renumber(labels: Labels, table: Labels, out: Labels, threads: int | None) -> Labels:
    """Write `table[labels]` to `out`, which may be `labels`, and return it."""
    cells, table = array_checks.flat(labels), array_checks.flat(table)
    parts = thread_count(threads, labels.size // CELLS_PER_THREAD)
    in_parallel(
        lambda part: _look_up(cells, table, out.ravel(), *share(labels.size, part, parts)), parts
    )
    return out


def table_keeping(kept: NDArray[np.bool_]) -> tuple[Labels, int]:
    """Make the table that keeps label i + 1 if `kept[i]`, leaving no gaps, and count those kept."""
    table = np.zeros(len(kept) + 1, np.int32)
    return table, _number_kept(kept, table)


def first_cells(labels: Labels, count: int) -> NDArray[np.int64]:
    """The flat index of the first cell of each region, as `label` numbers them."""
    firsts = np.empty(count, np.int64)
    _find_firsts(array_checks.flat(labels), firsts)
    return firsts


@kernel
def _number_kept(kept: NDArray[np.bool_], table: Labels) -> int:
    count = work = 0
    for region in range(len(kept)):
        count += kept[region]
        table[region + 1] = count * kept[region]
        work = poll_after(work + 1)
    return count


@kernel
def _look_up(labels: Labels, table: Labels, out: Labels, first: int, stop: int) -> None:
    work, whole = 0, stop - (stop - first) % 16
    for block in range(first, whole, 16):
        label = labels[unsigned(block)]
        if vector.load(labels, block, 16) != label:
            for lane in range(16):
                out[unsigned(block + lane)] = table[unsigned(labels[unsigned(block + lane)])]
        else:
            vector.store(out, block, vector.splat(table[unsigned(label)], np.int32, 16))
        work = poll_after(work + 2)
    for cell in range(whole, stop):
        out[cell] = table[labels[cell]]


@kernel
def _find_firsts(labels: Labels, firsts: NDArray[np.int64]) -> None:
    """Labels are numbered by their first cells, so each search goes on from the last."""
    cell = steps = 0
    for label in range(1, len(firsts) + 1):
        while cell + 64 <= len(labels) and (vector.load(labels, cell, 64) == label) == 0:
            cell, steps = cell + 64, poll_after(steps + 4)
        if cell + 64 <= len(labels):
            cell += trailing_zeros(vector.load(labels, cell, 64) == label)
        while labels[cell] != label:
            cell += 1
        firsts[label - 1], steps = cell, poll_after(steps + 1)
