"""Connected and strongly connected components."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.display import Pictured, Subject
from clew._core.jit import inline, kernel
from clew.graph.csr import CACHED_ARCS, Flags, Indices, build
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes, split
from clew.graph.tarjan import label_strong

_SAMPLED_ARCS = 2
_VOTERS = 1000
# Where the sampled arcs left a node: in the giant, outside, or outside with an arc from the giant.
_INSIDE, _OUTSIDE, _REACHED = range(3)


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

    def _subject(self) -> Subject:
        return "components", self


def components(graph: Graph) -> Components:
    """The pieces that the graph falls into, with the direction of edges ignored. About O(n + m).

    >>> components(Graph.from_edges([[0, 1], [2, 1]], n=4))
    Components(count=2, largest=3)
    """
    parents = np.empty(checked(graph).node_count, np.uint32)
    places = np.empty(graph.node_count, np.uint8)
    count = _join_all(*graph._arcs[:2], not graph.directed, places, parents)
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
    offsets: Indices, heads: Indices, symmetric: bool, places: Flags, parents: Indices
) -> int:
    """Union-find in which a parent never comes after its child. It leaves labels in `parents`.

    Where nodes have many arcs, a few of each make a giant of most of the graph (Sutton's Afforest).
    The arcs within the giant then need only a glance.
    """
    n = len(parents)
    for node in range(n):
        parents[node] = node
    if len(heads) > max(3 * _SAMPLED_ARCS * n, 2 * CACHED_ARCS):
        for sample in range(_SAMPLED_ARCS):
            _hook(offsets, heads, sample, parents)
        giant = _commonest(parents)
        for node in range(n):
            places[node] = _INSIDE if parents[node] == giant else _OUTSIDE
        if not symmetric:  # otherwise an edge that leaves the giant is seen from its other end
            _find_reached(offsets, heads, places)
        for node in range(n):
            if places[node] == _REACHED:
                _join(parents, node, giant)
            if places[node] != _INSIDE:
                _join_row(offsets, heads, node, parents)
    else:
        for node in range(n):
            _join_row(offsets, heads, node, parents)
    count = 0
    for node in range(n):
        parent = parents[unsigned(node)]
        parents[unsigned(node)] = count if parent == node else parents[parent]
        count += parent == node
    return count


@inline
def _hook(offsets: Indices, heads: Indices, sample: int, parents: Indices) -> None:
    """Link along one arc of each node, then point every node at its root.

    Climbing just two steps leaves no branch to miss. It can undo a link, but never invents one.
    """
    for node in range(len(parents)):
        arc = offsets[node] + sample
        prefetch(heads, arc + 512)
        if arc < offsets[node + 1]:
            one, other = parents[parents[node]], parents[parents[heads[unsigned(arc)]]]
            later = max(one, other)
            parents[later] = min(parents[later], one, other)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]


@inline
def _commonest(roots: Indices) -> int:
    """The root that most nodes have, if there is one, by Boyer and Moore's vote on a sample."""
    leader = votes = 0
    for node in range(0, len(roots), len(roots) // _VOTERS + 1):
        leader = roots[node] if votes == 0 else leader
        votes += 1 if roots[node] == leader else -1
    return leader


@inline
def _find_reached(offsets: Indices, heads: Indices, places: Flags) -> None:
    """Follow the arcs that lead out of the giant, which one straight pass finds."""
    tail = 0
    for arc in range(len(heads)):
        if places[heads[arc]] == _OUTSIDE:
            while offsets[unsigned(tail + 1)] <= arc:
                tail += 1
            if places[tail] == _INSIDE:
                places[heads[arc]] = _REACHED


@inline
def _join_row(offsets: Indices, heads: Indices, node: int, parents: Indices) -> None:
    """Join a node to its neighbours, most of which are its siblings already, or still alone."""
    arc, stop = unsigned(offsets[unsigned(node)]), unsigned(offsets[unsigned(node + 1)])
    parent = parents[unsigned(node)]
    while arc < stop:
        head = heads[arc]
        arc += unsigned(1)
        if parents[head] == parent:
            continue
        if parents[head] == head > parent:
            parents[head] = parent
        else:
            _join(parents, node, head)
            parent = parents[unsigned(node)]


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
