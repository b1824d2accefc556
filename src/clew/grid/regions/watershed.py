"""The seeded watershed, by Meyer's flooding from a priority queue.

One padded array holds all that the flood knows. A cell not yet reached holds its height, as an
unsigned key that sorts as the heights do. A cell that has been reached holds its label, and a wall
holds 0. Labels are below every key, among the bit patterns that floats spend on NaN.

Cells leave the queue in sorted batches, so that their neighbours can be prefetched. A neighbour
joins the batch if it is due before the batch ends, and otherwise waits to be pushed with the rest.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import copied, slabs
from clew.grid.regions import radix_heap, segments
from clew.grid.regions.connectivity import hops_of
from clew.grid.regions.label_images import cell_at, label_image, with_ids
from clew.grid.regions.radix_heap import LANES, Entries, Heap
from clew.grid.regions.ranks import ranked
from clew.grid.regions.result import Regions
from clew.grid.regions.union_find import Labels

#: The key of -inf, the least of all, by the size of a float.
_LEAST_KEY = {4: 2**23 - 1, 8: 2**52 - 1}
#: A batch ends early once this many cells have been expanded, or are waiting to be pushed.
_MOST = 2048


def watershed(
    heights: ArrayLike,
    markers: Regions | ArrayLike,
    mask: ArrayLike | None = None,
    connectivity: int | None = None,
) -> NDArray[Any]:
    """Flood a height map from its markers, and label each cell as the first flood to reach it.

    Heights are ordered exactly. Cells at one level are flooded in the order reached, and markers
    in reading order, so a plateau is shared by distance. O(cells).

    Args:
        markers: `Regions`, or a label image with 0 for no marker. The result has its ids and dtype.
        mask: where floods may go. All else gets 0, as do the cells that no marker can reach.
        connectivity: 4 or 8; in 3-D, 6, 18 or 26. By default, sides only.

    >>> watershed([[0, 1, 2, 9, 1, 0]], [[5, 0, 0, 0, 0, 7]]).tolist()
    [[5, 5, 5, 7, 7, 7]]
    """
    grid = array_checks.values(heights, "heights", finds_nan=False)
    if grid.dtype.kind == "c":
        raise InputError("heights must be real numbers, not complex ones")
    seeds, ids = label_image(markers, "markers")
    array_checks.same_shape(seeds, "markers", grid, "heights")
    inside = None if mask is None else array_checks.mask(mask, "mask")
    if inside is not None:
        array_checks.same_shape(inside, "mask", grid, "heights")
    shape, steps = segments.layout(grid.shape, hops_of(connectivity, grid.ndim))
    # One wall parts each row from the next, and one row of walls each layer.
    depth, height, width = shape
    strides = (height + 1) * (width + 1), width + 1
    offsets = -steps @ (*strides, 1)
    margin = int(offsets.max())
    length = depth * strides[0] + 2 * margin
    floats = _as_floats(grid, len(ids) <= _LEAST_KEY[4] and length < 2**30)
    state, least_key = np.zeros(length, f"u{floats.itemsize}"), _LEAST_KEY[floats.itemsize]
    heap, padding = radix_heap.new(state.dtype, grid.size), (margin, *strides)
    allowed = array_checks.flat(np.empty(0, np.uint8) if inside is None else inside.view(np.uint8))
    bits, seeds = array_checks.flat(floats, state.dtype), array_checks.flat(seeds)
    nan = _start(bits, seeds, allowed, shape, padding, least_key, state, heap)
    if nan >= 0:
        raise InputError(f"heights is NaN at {cell_at(nan, grid.shape)}")
    across = offsets[steps[:, -1] == 0]
    rows = np.concatenate([across, -across, [0]])
    batch, waiting = map(tuple, np.empty((2, 2, _MOST + 3 * LANES), state.dtype))
    _flood(state, heap, offsets, rows, least_key, batch, waiting)
    labels = np.empty(grid.shape, np.int32)
    _read_labels(state, shape, padding, least_key, labels.ravel())
    return with_ids(labels, ids)


def _as_floats(grid: NDArray[Any], may_be_narrow: bool) -> NDArray[Any]:
    """Convert heights to float32 or float64 without making any two of them equal."""
    is_exact = array_checks.is_compiled(grid)
    if grid.dtype.kind in "iu" and grid.itemsize == 8:
        parts = (grid[slab] for slab in slabs(grid.shape))
        is_exact = all(abs(part.astype(np.float64)).max(initial=0) < 2**53 for part in parts)
    if not is_exact:
        array_checks.refuse_nan(grid, "heights")
        grid = ranked(grid)[1]
    dtype = np.float32 if may_be_narrow and np.can_cast(grid.dtype, np.float32) else np.float64
    return grid if grid.dtype == dtype else copied(grid, dtype)


@inline
def _padded_index(padding: tuple[int, int, int], segment: segments.Segment) -> int:
    return padding[0] + segment[0] * padding[1] + segment[1] * padding[2] + segment[2]


@kernel
def _start(
    heights: NDArray[Any], seeds: Labels, inside: NDArray[np.uint8], shape: segments.Shape,
    padding: tuple[int, int, int], least_key: int, state: NDArray[Any], heap: Heap,
) -> int:  # fmt: skip
    """Write the keys, and queue the markers. Return -1, or the first cell that is NaN.

    `heights` has the bits of floats, and an empty `inside` means no mask.
    """
    steps = 0
    for number in range(segments.count(shape)):
        segment = segments.locate(shape, number)
        (start, end), first = segments.cells(shape, segment), _padded_index(padding, segment)
        nan = _write_keys(heights[start:end], inside[start:end], least_key, state[first:])
        if nan >= 0:
            return start + nan
        _queue_markers(seeds[start:end], first, state, heap)
        steps = poll_after(steps + 4 + end - start)
    return -1


@inline
def _write_keys(
    heights: NDArray[Any], inside: NDArray[np.uint8], least_key: int, keys: NDArray[Any]
) -> int:
    """Flip the sign bit of a positive float, and all the bits of a negative one. Find any NaN."""
    word, nans = keys.dtype.type, 0
    everything = word(np.iinfo(keys.dtype).max)
    sign, low = word(everything ^ everything >> word(1)), word(least_key)
    for at in range(len(heights)):
        bits = heights[at]
        key = word(select(bits > sign, word(~bits), word(bits | sign)))  # -0.0 is as 0.0
        is_inside = len(inside) == 0 or inside[at] != 0
        nans += is_inside & ((key < low) | (key > word(~low)))
        keys[at] = select(is_inside, key, word(0))
    for at in range(len(heights) if nans else 0):  # apart, so that the loop above is vectorised
        if (len(inside) == 0 or inside[at]) and not low <= keys[at] <= word(~low):
            return at
    return -1


@inline
def _queue_markers(seeds: Labels, first: int, state: NDArray[Any], heap: Heap) -> None:
    """Queue and label a segment's markers. Its first cell is `state[first]`."""
    for at in range(len(seeds)):
        cell = unsigned(first + at)
        if seeds[unsigned(at)] and state[cell]:
            radix_heap.push(heap, state[cell], cell)
            state[cell] = seeds[unsigned(at)]


@kernel
def _flood(
    state: NDArray[Any], heap: Heap, offsets: NDArray[np.int64], rows: NDArray[np.int64],
    least_key: int, batch: Entries, waiting: Entries,
) -> None:  # fmt: skip
    """Empty the queue. `batch` and `waiting` are scratch.

    A cell's neighbours lie at `offsets` before and after it, and in the rows at `rows`.
    """
    (levels, cells), (keys, nears), steps = batch, waiting, 0
    unreached = unsigned(least_key)
    while True:
        stop, all_equal = radix_heap.pop_batch(heap, waiting)
        if not stop:
            return
        for row in rows:
            for entry in range(stop):
                prefetch(state, signed(nears[unsigned(entry)]) + row)
        if all_equal:
            vector.store(levels, 0, vector.load(keys, 0, LANES))
            vector.store(cells, 0, vector.load(nears, 0, LANES))
        else:
            radix_heap.sort(waiting, stop, batch)
        first, waits, level, last_level = 0, 0, levels[0], levels[stop - 1]
        while first < min(stop, _MOST) and waits < _MOST:
            level, cell = levels[unsigned(first)], signed(cells[unsigned(first)])
            label, before, due = state[unsigned(cell)], waits, False
            # In unsigned arithmetic, one comparison finds the keys that are below the last level.
            soon = select(level < last_level, unsigned(last_level) - unreached, unsigned(0))
            first += 1
            # Every neighbour is written down, but only a new one is counted, which needs no branch.
            for step in range(len(offsets)):
                for near in unsigned(cell + offsets[step]), unsigned(cell - offsets[step]):
                    keys[unsigned(waits)] = found = state[near]
                    nears[unsigned(waits)] = near
                    state[near] = select(found >= unreached, label, found)
                    due |= unsigned(found) - unreached < soon
                    waits += found >= unreached
            if due:
                if stop - first + waits - before >= LANES:
                    break
                for entry in range(before, waits):
                    key, near = max(keys[unsigned(entry)], level), nears[unsigned(entry)]
                    if key < last_level:
                        for row in rows:
                            prefetch(state, signed(near) + row)
                        radix_heap.insert(batch, first, stop, key, near)
                        stop += 1
                    else:
                        keys[unsigned(before)], nears[unsigned(before)] = key, near
                        before += 1
                waits = before
        for entry in range(first, stop):  # what is left of a batch that ended early
            radix_heap.push(heap, levels[unsigned(entry)], cells[unsigned(entry)])
        for entry in range(waits):
            radix_heap.push(heap, max(keys[unsigned(entry)], level), nears[unsigned(entry)])
        steps = poll_after(steps + 2 * first)


@kernel
def _read_labels(
    state: NDArray[Any], shape: segments.Shape, padding: tuple[int, int, int],
    least_key: int, labels: Labels,
) -> None:  # fmt: skip
    unreached, steps = state.dtype.type(least_key), 0
    for number in range(segments.count(shape)):
        segment = segments.locate(shape, number)
        start, end = segments.cells(shape, segment)
        found, out = state[_padded_index(padding, segment) :], labels[start:]
        for at in range(end - start):
            out[at] = found[at] * (found[at] < unreached)
        steps = poll_after(steps + 4 + (end - start) // 8)
