"""Connected components by union-find, in which a parent never comes after its child.

Where nodes have many arcs, a few of each join most of the graph into one giant component, whose
other arcs then need only a glance (Afforest, by Sutton, Ben-Nun and Barak).
"""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.jit import inline, kernel
from clew.graph.csr import CACHED_ARCS, Adjacency, Flags, Indices, poll_at, poll_for_row

_SAMPLED_ARCS = 2
_VOTERS = 1000
# Where the sampled arcs left a node: in the giant, outside, or outside with an arc from the giant.
_INSIDE, _OUTSIDE, _REACHED = range(3)


def label(arcs: Adjacency, symmetric: bool) -> tuple[NDArray[np.int32], int]:
    """Each node's component, numbered in order of first node, and how many there are."""
    n = len(arcs.offsets) - 1
    parents = np.empty(n, np.uint32)
    return parents.view(np.int32), _label(*arcs[:2], symmetric, np.empty(n, np.uint8), parents)


@kernel
def _label(
    offsets: Indices, heads: Indices, symmetric: bool, places: Flags, parents: Indices
) -> int:
    n, steps = len(parents), 0
    for node in range(n):
        parents[node] = node
    if len(heads) > max(3 * _SAMPLED_ARCS * n, 2 * CACHED_ARCS):
        for sample in range(_SAMPLED_ARCS):
            _link_sample(offsets, heads, sample, parents)
        giant = _commonest(parents)
        for node in range(n):
            places[node] = _INSIDE if parents[node] == giant else _OUTSIDE
        if not symmetric:  # otherwise an edge that leaves the giant is seen from its other end
            _find_reached(offsets, heads, places)
        for node in range(n):
            if places[node] == _REACHED:
                _union(parents, node, giant)
            if places[node] != _INSIDE:
                steps = poll_for_row(steps, offsets, node)
                _union_row(offsets, heads, node, parents)
    else:
        for node in range(n):
            steps = poll_for_row(steps, offsets, node)
            _union_row(offsets, heads, node, parents)
    count = 0
    for node in range(n):
        poll_at(node)
        parent = parents[unsigned(node)]
        parents[unsigned(node)] = count if parent == node else parents[parent]
        count += parent == node
    return count


@inline
def _link_sample(offsets: Indices, heads: Indices, sample: int, parents: Indices) -> None:
    """Link along one arc of each node, then point every node at its root.

    Climbing just two steps leaves no branch to miss. It can undo a link, but never invents one.
    """
    for node in range(len(parents)):
        poll_at(node)
        arc = offsets[node] + sample
        prefetch(heads, arc + 512)
        if arc < offsets[node + 1]:
            one, other = parents[parents[node]], parents[parents[heads[unsigned(arc)]]]
            later = max(one, other)
            parents[later] = min(parents[later], one, other)
    for node in range(len(parents)):
        poll_at(node)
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
        poll_at(arc)
        if places[heads[arc]] == _OUTSIDE:
            while offsets[unsigned(tail + 1)] <= arc:
                tail += 1
            if places[tail] == _INSIDE:
                places[heads[arc]] = _REACHED


@inline
def _union_row(offsets: Indices, heads: Indices, node: int, parents: Indices) -> None:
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
            _union(parents, node, head)
            parent = parents[unsigned(node)]


@inline
def _union(parents: Indices, one: int, other: int) -> None:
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
