"""Connected and strongly connected components."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.display import Pictured
from clew._core.jit import inline, kernel
from clew.graph._adjacency import Flags, Indices, build
from clew.graph._strong import label_strong
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes, split

_SAMPLED_ARCS = 2
# A node that the sampled arcs left outside the giant, before and after another arc joins it.
_OUTSIDE, _JOINED = 1, 2


class Components(Pictured):
    """A graph's components, numbered from 0 in order of their first node.

    >>> parts = components(Graph.from_pairs([("a", "b"), ("c", "d"), ("e", "a")]))
    >>> parts.count, parts.labels.tolist(), parts.sizes.tolist(), parts.groups()
    (2, [0, 0, 1, 1, 0], [3, 2], [['a', 'b', 'e'], ['c', 'd']])
    """

    def __init__(self, labels: NDArray[np.int32], count: int, names: Nodes) -> None:
        #: Each node's component, in line with `Graph.names`.
        self.labels = labels
        self.count = count
        self._names = names

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """The number of nodes in each component."""
        return np.bincount(self.labels, minlength=self.count)

    def groups(self) -> list[list[Any]]:
        """The nodes of each component."""
        positions = np.arange(len(self.labels), dtype=np.int32)
        members = build(np.column_stack((self.labels, positions)), None, len(positions), False)
        return split(self._names._pick(members.heads), members.offsets[: self.count + 1])

    def __repr__(self) -> str:
        return f"Components(count={self.count}, largest={self.sizes.max(initial=0)})"


def components(graph: Graph) -> Components:
    """The pieces that the graph falls into, with the direction of edges ignored. About O(n + m).

    >>> components(Graph.from_edges([[0, 1], [2, 1]], n=4))
    Components(count=2, largest=3)
    """
    parents = np.arange(checked(graph).node_count, dtype=np.uint32)
    outside = np.empty(graph.node_count, np.uint8)
    count = _join_all(*graph._arcs[:2], not graph.directed, outside, parents)
    return Components(parents.view(np.int32), count, graph.names)


def strong_components(graph: Graph) -> Components:
    """The largest sets of nodes that can all reach each other. O(n + m).

    >>> strong_components(Graph.from_edges([[0, 1], [1, 0], [1, 2]])).labels.tolist()
    [0, 0, 1]
    """
    if not checked(graph).directed:
        return components(graph)
    return Components(*label_strong(graph), graph.names)


@kernel
def _join_all(
    offsets: Indices, heads: Indices, symmetric: bool, outside: Flags, parents: Indices
) -> int:
    """Union-find in which a parent never comes after its child. It leaves labels in `parents`.

    Where nodes have many arcs, a few of each are joined first (Sutton's Afforest). That settles
    most of the graph, and the other arcs need only a glance.
    """
    n = len(parents)
    skipped, giant = 0, -1
    if len(heads) > 3 * _SAMPLED_ARCS * n:
        skipped = _SAMPLED_ARCS
        for node in range(n):
            prefetch(heads, offsets[min(node + 64, n)])
            soon = min(offsets[min(node + 16, n)], len(heads) - skipped)
            for arc in range(soon, soon + skipped):
                prefetch(parents, heads[unsigned(arc)])
            for arc in range(offsets[node], min(offsets[node] + skipped, offsets[node + 1])):
                _join(parents, node, heads[unsigned(arc)])
        votes = 0
        for node in range(n):
            parents[node] = parents[parents[node]]
            giant = parents[node] if votes == 0 else giant  # Boyer and Moore's majority vote
            votes += 1 if parents[node] == giant else -1
        for node in range(n):
            outside[node] = parents[node] != giant
        if not symmetric:  # otherwise an edge that leaves the giant is seen from its other end
            _join_leaving(offsets, heads, outside, parents)
    for node in range(n):
        if not skipped or outside[node]:
            for arc in range(offsets[node] + skipped, offsets[node + 1]):
                _join(parents, node, heads[unsigned(arc)])
    count = 0
    for node in range(n):
        is_root = parents[node] == node
        parents[node] = count if is_root else parents[parents[node]]
        count += is_root
    return count


@inline
def _join_leaving(offsets: Indices, heads: Indices, outside: Flags, parents: Indices) -> None:
    """Join along the arcs that lead out of the giant, which one straight pass finds."""
    tail = 0
    for arc in range(len(heads)):
        if outside[heads[arc]] == _OUTSIDE:
            while offsets[unsigned(tail + 1)] <= arc:
                tail += 1
            if outside[tail] != _OUTSIDE:
                _join(parents, tail, heads[arc])
                outside[heads[arc]] = _JOINED


@inline
def _join(parents: Indices, one: int, other: int) -> None:
    """Rem's algorithm: climb both trees at once, splicing the later under the earlier."""
    one, other = unsigned(one), unsigned(other)
    above, other_above = parents[one], parents[other]
    while above != other_above:
        if above < other_above:
            one, other, above, other_above = other, one, other_above, above
        parents[one] = other_above
        if above == one:
            return
        one, above = unsigned(above), parents[above]
