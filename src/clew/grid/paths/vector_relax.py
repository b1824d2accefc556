"""Dijkstra's relaxation of all the cells round one cell, a row of three at a time.

Few of the 26 steps from a voxel improve anything. Where cells have no costs, nine comparisons of
vectors (three in 2-D) find those that do, which halves the time of a geodesic distance field.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import TypeAlias

import numpy as np

from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.jit import inline
from clew._core.simd import vector
from clew._core.simd.floats import add_as_floats
from clew.grid.paths.padded_grid import MAX_INDEX, Integers, PaddedGrid

#: The step to the first lane of each row; and for each lane, the bits of its length, its
#: `move << 32 | step`, and the lanes that must not be walls.
Rows: TypeAlias = tuple[Integers, Integers, Integers, Integers]

_LANES = 4  # the last holds no move
NO_ROWS: Rows = (np.empty(0, np.int64),) * 4


@functools.lru_cache(maxsize=64)
def rows_of(layout: PaddedGrid) -> Rows:
    """Arrange the moves in lanes, or give NO_ROWS if they do not suit that."""
    ndim = len(layout.shape)
    if len(layout.steps) != 3**ndim - 1 or max(layout.moves.reach) > 1 or layout.periods:
        return NO_ROWS
    rows = np.array(list(itertools.product((-1, 0, 1), repeat=ndim - 1)), np.int64)
    firsts = rows @ layout.strides[:-1] - 1
    lanes = ((layout.offsets[:, -ndim:] + 1) @ (3 * _LANES, _LANES, 1)[-ndim:]).tolist()
    lengths = np.full(len(rows) * _LANES, math.inf)
    arrivals, masks = np.zeros((2, len(rows) * _LANES), np.int64)
    lengths[lanes], arrivals[lanes] = layout.lengths, (np.arange(len(lanes)) << 32) + layout.steps
    masks[lanes] = [
        sum(1 << lane for move, lane in enumerate(lanes) if mask >> move & 1)
        for mask in layout.corner_masks.tolist()
    ]
    return firsts, lengths.view(np.int64), arrivals, masks


@inline
def relax_rows(
    bits: Integers, rows: Rows, here: int, distance: int, out: Integers, end: int
) -> int:
    """Improve a cell's neighbours in a field's bits, and list them in `out` from `end` on."""
    firsts, lengths, arrivals, masks = rows
    start = vector.splat(distance, np.int64, _LANES)
    better = walls = 0
    for row in range(len(firsts)):
        old = vector.load(bits, (here & MAX_INDEX) + firsts[unsigned(row)], _LANES)
        new = add_as_floats(start, vector.load(lengths, row * _LANES, _LANES))
        better |= signed(new < old) << row * _LANES
        walls |= signed(old < 0) << row * _LANES
    while better:
        lane = unsigned(trailing_zeros(better))
        better &= better - 1
        if not walls & masks[lane]:
            arrival = here + arrivals[lane]
            total = vector.lane(
                add_as_floats(start, vector.splat(lengths[lane], np.int64, _LANES)), 0
            )
            bits[unsigned(arrival & MAX_INDEX)] = total
            out[unsigned(end)], out[unsigned(end + 1)] = arrival, total
            end += 2
    return end
