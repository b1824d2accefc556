"""Depth-first search, with its stack in an array."""

import math

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew.graph.csr import Adjacency, Flags, Indices, Steps, poll_at
from clew.graph.search_tree import SearchTree


def visiting_order(arcs: Adjacency, roots: Indices) -> Indices:
    """The nodes reached, in preorder."""
    return _run(arcs, roots, math.inf, None)


def search_tree(arcs: Adjacency, roots: Indices | None, limit: float = math.inf) -> SearchTree:
    """The forest down to the depth `limit`, from each root in turn, or from every node."""
    n = len(arcs.offsets) - 1
    parents = np.empty(n, np.int32)
    order = _run(arcs, np.arange(n, dtype=np.uint32) if roots is None else roots, limit, parents)
    return SearchTree(order, parents[: len(order)])


def _run(arcs: Adjacency, roots: Indices, limit: float, parents: Steps | None) -> Indices:
    n = len(arcs.offsets) - 1
    seen, stack, order = np.zeros(n, np.uint8), np.empty(n, np.uint64), np.empty(n, np.uint32)
    return order[
        : _search(*arcs[:2], roots, math.floor(min(limit, n)), seen, stack, order, parents)
    ]


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    roots: Indices,
    limit: int,
    seen: Flags,
    stack: NDArray[np.uint64],
    order: Indices,
    parents: Steps | None,
) -> int:
    """The stack holds, for each node on the way down, the range of arcs that it has yet to try.

    Without `parents` the depth does not matter, so a node with no arcs left is not stacked.
    """
    count, work, half = 0, 0, unsigned(32)
    for index in range(len(roots)):
        poll_at(index)
        root = roots[index]
        if seen[root]:
            continue
        seen[root], order[count] = 1, root
        if parents is not None:
            parents[count] = -1 - index
        place, count, depth = count, count + 1, 0
        arc, stop = unsigned(offsets[root]), unsigned(offsets[root + (limit > 0)])
        while True:
            work = poll_after(work + 1 + min(signed(stop - arc), 64))
            while arc < stop:
                node = heads[arc]
                arc += unsigned(1)
                if seen[node]:
                    continue
                seen[node], order[unsigned(count)] = 1, node
                stack[unsigned(depth)] = arc << half | stop
                depth += parents is not None or arc < stop
                arc, stop = unsigned(offsets[node]), unsigned(offsets[unsigned(node + 1)])
                if parents is not None:
                    parents[unsigned(count)], place = place, count
                    stop = stop if depth < limit else arc
                count += 1
                work = poll_after(work + 8 + signed(stop - arc))
            if depth == 0 or count == len(order):
                break
            depth -= 1
            if parents is not None:
                place = parents[unsigned(place)]
            arc, stop = stack[unsigned(depth)] >> half, stack[unsigned(depth)] << half >> half
    return count
