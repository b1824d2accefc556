"""The orders in which searches visit nodes."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, signed, unsigned
from clew._core.jit import inline, kernel
from clew.graph.bfs import discover
from clew.graph.csr import Flags, Indices
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes

_GROUP_BITS = 4
_GROUP = 1 << _GROUP_BITS
_WORTH_GUESSING = 1 << 18  # arcs


def bfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as breadth-first search finds them. O(n + m).

    Neighbours are tried in the order in which their edges were given.

    >>> bfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 1, 3])
    """
    start = np.array([checked(graph)._position(source, "source")], np.uint32)
    return graph.names._pick(discover(graph._arcs, start))


def dfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as depth-first search enters them. O(n + m).

    Neighbours are tried in the order in which their edges were given.

    >>> dfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 3, 1])
    """
    start, n = checked(graph)._position(source, "source"), graph.node_count
    offsets, heads, _ = graph._arcs
    order, stack = np.empty(n, np.uint32), np.empty(n, np.uint64)
    marks = np.append(offsets[::_GROUP], offsets[-1]) if len(heads) > _WORTH_GUESSING else None
    seen = np.zeros(n if marks is None else n // 8 + 1, np.uint8)
    return graph.names._pick(order[: _dive(offsets, heads, marks, start, seen, stack, order)])


@kernel
def _dive(
    offsets: Indices,
    heads: Indices,
    marks: Indices | None,
    source: int,
    seen: Flags,
    stack: NDArray[np.uint64],
    order: Indices,
) -> int:
    """The stack holds, for each node on the way down, the range of arcs that it has yet to try.

    `seen` has a byte for each node or, in a graph large enough to have `marks`, a bit.
    """
    shift, bits = (0, 0) if marks is None else (3, 7)
    seen[source >> shift], order[0] = 1 << (source & bits), source
    arc, stop = unsigned(offsets[source]), unsigned(offsets[source + 1])
    count, depth, half = 1, 0, unsigned(32)
    while True:
        while arc < stop:
            node = heads[arc]
            arc += unsigned(1)
            byte, bit = unsigned(node >> shift), 1 << (node & bits)
            if not seen[byte] & bit:
                if marks is not None:
                    _guess_arcs(heads, marks, node)
                seen[byte] = bit if marks is None else seen[byte] | bit
                order[unsigned(count)] = node
                count += 1
                stack[unsigned(depth)] = arc << half | stop
                depth += arc < stop
                arc, stop = unsigned(offsets[node]), unsigned(offsets[unsigned(node + 1)])
        if depth == 0 or count == len(order):
            return count
        depth -= 1
        if marks is not None:
            prefetch(heads, stack[unsigned(max(depth - 16, 0))] >> half)
        arc, stop = stack[unsigned(depth)] >> half, stack[unsigned(depth)] << half >> half


@inline
def _guess_arcs(heads: Indices, marks: Indices, node: int) -> None:
    """Start loading a node's arcs while its offset is still on its way from memory.

    `marks`, the offset of each group of nodes, is small enough to stay in the cache.
    """
    group = unsigned(node >> _GROUP_BITS)
    low, high = signed(marks[group]), signed(marks[group + unsigned(1)])
    guess = low + ((high - low) * (node & _GROUP - 1) >> _GROUP_BITS)
    prefetch(heads, guess - 6)
    prefetch(heads, guess + 10)
