"""A finished hierarchy, and the tables that are derived from its arcs.

Nodes are numbered by *rank*, the most important first, so every arc leads to a lower number.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.graph.routing.arcs import IN, ORIGINAL, OUT, Floats, Indices, Numbers, row

#: The columns of `Hierarchy.halves`.
FIRST, SECOND, MIDDLE, FIRST_HOPS = range(4)
_MAX_CORE = 1 << 12
_CORE_FACTOR = 4


class Upward(NamedTuple):
    """Each node's arcs to and from more important nodes, in rows as `Arcs` has them."""

    offsets: Indices
    ends: Indices
    weights: Floats


@dataclass(frozen=True, eq=False)
class Hierarchy:
    #: The graph's node for each rank, and the rank of each of the graph's nodes.
    nodes: Numbers
    ranks: Numbers
    arcs: Upward
    middles: Numbers
    #: For each arc, how many of the graph's edges it stands for.
    hops: Numbers
    #: For each shortcut: the two arcs that it joins, each ORIGINAL unless it is a shortcut too;
    #: the graph's node between them; and the hops of the first.
    halves: Numbers
    #: The distances among the most important nodes, at which a search can stop.
    core: Floats
    #: Clean working memory that finished queries left behind.
    spare: list[Any] = field(default_factory=list)

    @classmethod
    def of(cls, nodes: Numbers, arcs: Upward, middles: Numbers) -> "Hierarchy":
        """Derive the tables. Raise ValueError if the arrays are no hierarchy."""
        n, offsets = len(nodes), arcs.offsets
        ranks = np.full(n, -1, np.int32)
        if n and 0 <= nodes.min() <= nodes.max() < n:
            ranks[nodes] = np.arange(n)
        hops, halves = np.ones(len(middles), np.int32), np.empty((len(middles), 4), np.int32)
        if not (
            ranks.min(initial=0) == 0
            and len(offsets) == 2 * n + 1
            and (offsets[:-1] <= offsets[1:]).all()
            and offsets[0] == 0
            and offsets[-1] == len(arcs.ends) == len(arcs.weights) == len(middles)
            and _find_halves(arcs, middles, nodes, hops, halves)
        ):
            raise ValueError("not a hierarchy")
        core = np.empty((core_size(n),) * 2)
        _tabulate_core(arcs, core)
        return cls(nodes, ranks, arcs, middles, hops, halves, core)


def core_size(n: int) -> int:
    """The core's table then takes up to 128 bytes a node, about as much as the arcs do."""
    return min(n // 2, _CORE_FACTOR * math.isqrt(n), _MAX_CORE)


@inline
def _arc_to(arcs: Upward, node: int, side: int, end: int) -> int:
    for arc in row(arcs.offsets, node, side):
        if arcs.ends[arc] == end:
            return signed(arc)  # type: ignore[no-any-return]
    return -1


@kernel
def _find_halves(
    arcs: Upward, middles: Numbers, nodes: Numbers, hops: Numbers, halves: Numbers
) -> bool:
    """Fill in the last two, and say whether the arcs keep every rule that queries rely on."""
    n, steps = len(nodes), 0
    for own_row in range(2 * n - 1, -1, -1):
        node, side = own_row >> 1, own_row & 1
        for arc in row(arcs.offsets, node, side):
            end, middle = signed(arcs.ends[arc]), middles[arc]
            if end >= node or not 0 <= arcs.weights[arc] < np.inf:
                return False
            if middle == ORIGINAL:
                continue
            if not node < middle < n:
                return False
            first = _arc_to(arcs, middle, IN, node if side == OUT else end)
            second = _arc_to(arcs, middle, OUT, end if side == OUT else node)
            if min(first, second) < 0 or hops[first] + hops[second] > 2 * n:
                return False
            halves[arc, FIRST] = first if hops[first] > 1 else ORIGINAL
            halves[arc, SECOND] = second if hops[second] > 1 else ORIGINAL
            halves[arc, MIDDLE], halves[arc, FIRST_HOPS] = nodes[middle], hops[first]
            hops[arc] = hops[first] + hops[second]
            steps = poll_after(steps + 16)
    return True


@kernel
def _tabulate_core(arcs: Upward, core: Floats) -> None:
    """A path from a node to a more important one begins with an upward arc, and likewise back."""
    steps = 0
    for node in range(len(core)):
        away = core[node]
        for other in range(node):
            away[other] = np.inf
        away[node] = 0
        for arc in row(arcs.offsets, node, OUT):
            onward, weight = core[arcs.ends[arc]], arcs.weights[arc]
            for other in range(node):
                away[unsigned(other)] = min(away[unsigned(other)], weight + onward[unsigned(other)])
        for other in range(node):
            best, towards = np.inf, core[unsigned(other)]
            for arc in row(arcs.offsets, node, IN):
                best = min(best, towards[arcs.ends[arc]] + arcs.weights[arc])
            towards[node] = best
        steps = poll_after(steps + 16 * node)
