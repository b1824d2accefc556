"""The union-find forest of runs, which lives in the label array itself.

Runs are numbered in reading order, and a parent comes before its children. A stripe of cells keeps
its runs from its own first index on, and is painted backwards, so an entry is overwritten only
after its last use.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.grid.regions.bit_planes import ALL

Labels: TypeAlias = NDArray[np.int32]

# For 8 cells with these run starts, how many start after the first cell and up to each.
_STARTS = np.arange(256)[:, None] >> np.arange(8) & 1
_RUNS_ON = (np.cumsum(_STARTS, axis=1) - _STARTS[:, :1]).astype(np.uint32)


@inline
def unite(parents: Labels, one: Any, other: Any) -> None:
    """Join two trees under the earlier root. The usual case, shallow trees, takes no branch."""
    a = unsigned(parents[unsigned(parents[one])])
    b = unsigned(parents[unsigned(parents[other])])
    while (unsigned(parents[a]) ^ a) | (unsigned(parents[b]) ^ b):
        parents[a] = above_a = parents[unsigned(parents[a])]
        parents[b] = above_b = parents[unsigned(parents[b])]
        a, b = unsigned(above_a), unsigned(above_b)
    root = select(a < b, a, b)
    parents[a ^ b ^ root] = root
    parents[one] = root


@kernel
def number_runs(parents: Labels, first: int, stop: int, count: int) -> int:
    """Replace each run's parent by its label, going on from `count` labels; return the last."""
    lanes = vector.lane_numbers(np.int32, 64)
    for block in range(first, stop, 64):
        # A short block is given parents that suit none of the short cuts.
        theirs = vector.load(parents, block, 64) if block + 64 <= stop else lanes + stop
        if (theirs == lanes + block) == ALL:  # all are roots
            vector.store(parents, block, lanes + (count + 1))
            count += 64
        elif (theirs < block) != ALL:
            for run in range(block, min(block + 64, stop)):
                parent = parents[unsigned(run)]
                count += parent == run
                inherited = signed(parents[unsigned(parent)])
                parents[unsigned(run)] = select(parent == run, count, inherited)
        elif (theirs == parents[block]) == ALL:
            vector.store(parents, block, vector.splat(parents[parents[block]], np.int32, 64))
        else:  # every parent has its label already
            for lane in range(64):
                own = unsigned(block + lane)
                parents[own] = parents[unsigned(parents[own])]
    return count


@inline
def labels_of(labels: Labels, run: int, starts: Any, lane: int) -> vector.Vector:
    """The labels of 8 of a word's cells from `lane` on, given the first run that starts in it.

    Eight is as many as AVX2 can shuffle at once.
    """
    runs = vector.load(labels, run - 1 + popcount(starts << unsigned(63 - lane)), 8)
    return vector.shuffle(runs, vector.load(_RUNS_ON, 8 * (signed(starts) >> lane & 255), 8))


@inline
def paint_eight(labels: Labels, cell: int, lane: int, eight: vector.Vector, inside: Any) -> None:
    """Write what `labels_of` gave for the word at `cell`, with 0 for cells not `inside`."""
    vector.store(labels, cell + lane, vector.select(inside >> unsigned(lane), eight, 0))
