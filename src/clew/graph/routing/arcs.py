"""Arcs and shortcuts in compressed rows, and the one way that they are rebuilt."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after

Indices: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]

OUT, IN = 0, 1
#: The middle of an arc that is no shortcut.
ORIGINAL = -1


class Arcs(NamedTuple):
    """Row `2 * node + OUT` lists the arcs out of a node, and row `2 * node + IN` those into it."""

    offsets: Indices
    #: The node at the other end.
    ends: Indices
    weights: Floats
    #: The contracted node that a shortcut passes, or ORIGINAL.
    middles: Numbers
    #: How many of the graph's edges an arc stands for.
    hops: Floats

    @classmethod
    def empty(cls, nodes: int, arcs: int) -> "Arcs":
        return cls(np.zeros(2 * nodes + 1, np.uint32), *ArcList.empty(arcs)[1:])


class ArcList(NamedTuple):
    """Arcs in no order."""

    tails: Indices
    heads: Indices
    weights: Floats
    middles: Numbers
    hops: Floats

    @classmethod
    def empty(cls, arcs: int) -> "ArcList":
        ends = np.empty(arcs, np.uint32), np.empty(arcs, np.uint32)
        return cls(*ends, np.empty(arcs), np.empty(arcs, np.int32), np.empty(arcs))


@inline
def row(offsets: Indices, node: int, side: int) -> range:
    """A node's arcs on one side."""
    number = unsigned(2 * signed(node) + side)
    return range(unsigned(offsets[number]), unsigned(offsets[number + unsigned(1)]))


def tails_of(offsets: Indices) -> Indices:
    """The row of each arc."""
    return np.arange(len(offsets) - 1, dtype=np.uint32).repeat(np.diff(offsets))


def arcs_of(n: int, listed: ArcList) -> Arcs:
    return rebuilt(Arcs.empty(n, 0), np.ones(n, np.bool_), listed)


def rebuilt(arcs: Arcs, kept: NDArray[np.bool_], added: ArcList) -> Arcs:
    """The `kept` nodes, renumbered in order, with their arcs to one another and `added` ones.

    Self-loops and infinite weights are dropped. Of parallel arcs, the first lightest stays.
    """
    numbers = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    new = Arcs.empty(int(np.count_nonzero(kept)), len(arcs.ends) + 2 * len(added.tails))
    firsts, nexts = np.full(2 * len(kept), -1), np.empty(2 * len(added.tails), np.int64)
    size = _rebuild(arcs, numbers, added, firsts, nexts, np.full(len(kept), -1), new)
    return Arcs(new.offsets, *(column[:size] for column in new[1:]))  # type: ignore[arg-type]


@kernel
def _rebuild(
    arcs: Arcs,
    numbers: Numbers,
    added: ArcList,
    firsts: NDArray[np.int64],
    nexts: NDArray[np.int64],
    places: NDArray[np.int64],
    new: Arcs,
) -> int:
    """`firsts` and `nexts` link each row's added arcs. `places` is where an end was last put."""
    size = steps = 0
    for link in range(len(nexts) - 1, -1, -1):
        owner = 2 * (added.heads[link >> 1] if link & 1 else added.tails[link >> 1]) + (link & 1)
        nexts[link] = firsts[owner]
        firsts[owner] = link
        steps = poll_after(steps + 1)
    for old_row in range(len(firsts)):
        node, side = old_row >> 1, old_row & 1
        if numbers[node] < 0:
            continue
        begin = size
        for arc in row(arcs.offsets, node, side):
            end = numbers[arcs.ends[arc]]
            if end >= 0:
                _put(new, size, end, arcs.weights[arc], arcs.middles[arc], arcs.hops[arc])
                places[unsigned(end)] = size
                size += 1
        entry = firsts[old_row]
        while entry >= 0:
            item = entry >> 1
            entry = nexts[entry]
            end = numbers[added.tails[item] if side == IN else added.heads[item]]
            place, weight = places[unsigned(end)], added.weights[item]
            if end == numbers[node] or weight >= (new.weights[place] if place >= begin else np.inf):
                continue
            if place < begin:
                place = places[unsigned(end)] = size
                size += 1
            _put(new, place, end, weight, added.middles[item], added.hops[item])
        new.offsets[unsigned(2 * numbers[node] + side + 1)] = size
        steps = poll_after(steps + 1 + size - begin)
    return size


@inline
def _put(arcs: Arcs, place: int, end: int, weight: float, middle: int, hops: float) -> None:
    at = unsigned(place)
    arcs.ends[at], arcs.weights[at], arcs.middles[at], arcs.hops[at] = end, weight, middle, hops
