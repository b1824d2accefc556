"""The orders in which searches visit nodes."""

from collections.abc import Hashable

import numpy as np

from clew._core.bits import prefetch, unsigned
from clew._core.jit import kernel
from clew.graph._adjacency import Flags, Indices
from clew.graph._breadth import spread
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes


def bfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as breadth-first search finds them. O(n + m).

    Neighbours are tried in the order in which their edges were given.

    >>> bfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 1, 3])
    """
    start = np.array([checked(graph)._position(source, "source")], np.uint32)
    return graph.names._pick(spread(graph._arcs, start)[0])


def dfs_order(graph: Graph, source: Hashable) -> Nodes:
    """The nodes that `source` reaches, as depth-first search enters them. O(n + m).

    Neighbours are tried in the order in which their edges were given.

    >>> dfs_order(Graph.from_edges([[0, 2], [0, 1], [2, 3]]), 0)
    Nodes([0, 2, 3, 1])
    """
    start, n = checked(graph)._position(source, "source"), graph.node_count
    order, stack = np.empty(n, np.uint32), np.empty((n, 2), np.uint32)
    count = _dive(*graph._arcs[:2], start, np.zeros(n, np.uint8), stack, order)
    return graph.names._pick(order[:count])


@kernel
def _dive(
    offsets: Indices, heads: Indices, source: int, seen: Flags, stack: Indices, order: Indices
) -> int:
    """The stack holds, for each node on the way down, the range of arcs that it has yet to try."""
    seen[source], order[0] = 1, source
    arc, stop = unsigned(offsets[source]), unsigned(offsets[source + 1])
    count, depth = 1, 0
    while True:
        while arc < stop:
            node = heads[arc]
            arc += unsigned(1)
            if not seen[node]:
                seen[node], order[unsigned(count)] = 1, node
                count += 1
                stack[unsigned(depth), 0], stack[unsigned(depth), 1] = arc, stop
                depth += arc < stop
                arc, stop = unsigned(offsets[node]), unsigned(offsets[node + 1])
        if depth == 0:
            return count
        depth -= 1
        prefetch(heads, stack[unsigned(max(depth - 16, 0)), 0])
        arc, stop = unsigned(stack[unsigned(depth), 0]), unsigned(stack[unsigned(depth), 1])
