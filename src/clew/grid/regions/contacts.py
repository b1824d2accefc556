"""The region adjacency graph of a label image: which labels touch, and how much."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import popcount, signed, trailing_zeros, unsigned
from clew._core.hash_table import EMPTY, find_slot
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import filled, slabs
from clew._run.threads import in_parallel, share, thread_count
from clew.grid.regions import segments
from clew.grid.regions.bit_planes import CELLS_PER_THREAD, ONE
from clew.grid.regions.connectivity import hops_of
from clew.grid.regions.label_images import label_image
from clew.grid.regions.ranks import off_thread, run_starts
from clew.grid.regions.result import Regions
from clew.grid.regions.union_find import Labels

Longs: TypeAlias = NDArray[np.int64]

_LANES = 32


class Contacts(NamedTuple):
    """The labels that touch.

    Attributes:
        pairs: a row for each two labels that touch, the lesser first, in ascending order.
        counts: for each row, how many pairs of neighbouring cells have those labels.
    """

    pairs: NDArray[Any]
    counts: NDArray[np.int64]


def contacts(
    labels: Regions | ArrayLike, connectivity: int | None = None, *, threads: int | None = None
) -> Contacts:
    """Find which regions of a label image touch. The background, 0, touches nothing. O(cells).

    `connectivity` is 4 or 8, or in 3-D 6, 18 or 26; by default, sides only.

    >>> found = contacts([[1, 2, 0], [1, 2, 7]])
    >>> found.pairs.tolist(), found.counts.tolist()
    ([[1, 2], [2, 7]], [2, 1])
    """
    grid, ids = label_image(labels, "labels", threads)
    shape, steps = segments.layout(grid.shape, hops_of(connectivity, grid.ndim))
    parts = thread_count(threads, grid.size // CELLS_PER_THREAD)
    pairs, counts = count_pairs(grid, None, shape, steps, parts)
    return Contacts(off_thread(lambda: ids[pairs], len(pairs)), counts)


def count_pairs(
    grid: Labels, other: Labels | None, shape: segments.Shape, steps: segments.Steps, parts: int
) -> Contacts:
    """Count the pairs of a label in `grid` and one that lies any of `steps` on in `other`.

    With no other grid, they are two different labels of this one, the lesser first.
    """
    grids = array_checks.flat(grid), array_checks.flat(grid if other is None else other)
    count, is_one_grid = segments.count(shape), other is None
    most_per_segment = min(shape[-1], segments.LENGTH) * len(steps)
    found = [(np.empty(0, np.int64), np.empty(0, np.int64))]

    def count_stripe(part: int) -> None:
        """Count in a hash table until it is half full, and go on in a new one twice as large."""
        (first, stop), room = share(count, part, parts), 2 * most_per_segment
        while first < stop:
            keys, counts = (filled((2 * room,), value, np.int64) for value in (EMPTY, 0))
            new_keys = room - most_per_segment
            first = _count(*grids, is_one_grid, shape, steps, first, stop, keys, counts, new_keys)
            for slab in slabs(keys.shape):
                used = np.flatnonzero(keys[slab] != EMPTY)
                found.append((keys[slab][used], counts[slab][used]))
            room *= 2

    def merge() -> Contacts:
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        order = keys.argsort()
        starts = run_starts(keys := keys[order])
        pairs = np.column_stack([keys[starts] >> 32, keys[starts] & 2**32 - 1])
        return Contacts(pairs, np.add.reduceat(counts[order], starts))

    in_parallel(count_stripe, parts)
    return off_thread(merge, sum(len(keys) for keys, _ in found))


@kernel
def _count(
    labels: Labels, others: Labels, is_one_grid: bool, shape: segments.Shape, steps: segments.Steps,
    first: int, stop: int, keys: Longs, counts: Longs, room: int,
) -> int:  # fmt: skip
    """Count the contacts of segments until over `room` keys are new. Return the next segment."""
    work = 0
    for number in range(first, stop):
        if room < 0:
            return number
        segment = segments.locate(shape, number)
        for step in range(len(steps)):
            low, high, offset = segments.with_neighbour(shape, segment, steps, step)
            work = poll_after(work + 2 + (high - low) // 4)
            while low < high and low + max(offset, 0) + _LANES <= len(labels):
                here = vector.load(labels, low, _LANES)
                there = vector.load(others, low + offset, _LANES)
                lanes = vector.minimum(here, there) != 0
                if is_one_grid:
                    lanes &= here != there
                lanes &= (ONE << unsigned(min(high - low, _LANES))) - ONE
                while lanes:  # one look-up serves all the lanes with the same two labels
                    cell = low + trailing_zeros(lanes)
                    one, other = labels[unsigned(cell)], others[unsigned(cell + offset)]
                    alike = lanes & (here == one) & (there == other)
                    room -= _add(keys, counts, one, other, is_one_grid, popcount(alike))
                    lanes ^= alike
                low += _LANES
            for cell in range(low, high):
                one, other = labels[cell], others[cell + offset]
                if one and other and not (is_one_grid and one == other):
                    room -= _add(keys, counts, one, other, is_one_grid, 1)
    return stop


@inline
def _add(keys: Longs, counts: Longs, one: int, other: int, in_order: bool, count: int) -> bool:
    """Count some contacts of two labels, and say whether they are their first."""
    if in_order:
        one, other = min(one, other), max(one, other)
    key = signed(one) << 32 | other
    slot = unsigned(find_slot(keys, key))
    keys[slot] = key
    counts[slot] += count
    return bool(counts[slot] == count)
