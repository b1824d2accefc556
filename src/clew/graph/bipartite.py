"""Two-colouring, by the parity of breadth-first levels."""

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import kernel
from clew.graph import bfs, union_find
from clew.graph.arguments import checked
from clew.graph.csr import Flags, Indices, Steps, poll_at, poll_for_row
from clew.graph.model import Graph


def bipartition(graph: Graph) -> NDArray[np.bool_] | None:
    """A side for each node such that every edge joins the two sides, or None. O(n + m).

    The direction of edges is ignored. The first node of each component is on the side False.

    >>> bipartition(Graph.from_edges([[0, 1], [2, 1]], n=4)).tolist()
    [False, True, False, False]
    >>> bipartition(Graph.from_edges([[0, 1], [1, 2], [2, 0]])) is None
    True
    """
    labels, count = union_find.label(checked(graph)._arcs, graph._back_if_built)
    roots, arcs = np.empty(count, np.uint32), graph._undirected
    _first_nodes(labels, roots)
    _, levels = bfs.levels(arcs, roots, arcs)
    sides = np.empty(graph.node_count, np.uint8)
    return sides.view(np.bool_) if _colour(*graph._arcs[:2], levels, sides) else None


@kernel
def _first_nodes(labels: Steps, roots: Indices) -> None:
    count = 0
    for node in range(len(labels)):
        poll_at(node)
        if labels[node] == count:
            roots[count], count = node, count + 1


@kernel
def _colour(offsets: Indices, heads: Indices, levels: Steps, sides: Flags) -> bool:
    """Return False if an edge stays within a level, and so closes a cycle of odd length."""
    steps = 0
    for node in range(len(levels)):
        steps = poll_for_row(steps, offsets, node)
        sides[node] = levels[node] & 1
        for arc in range(offsets[node], offsets[node + 1]):
            if levels[heads[arc]] == levels[node]:
                return False
    return True
