"""Connected components by union-find, in which a parent never comes after its child.

Where nodes have many arcs, a few of each join most of the graph into one giant component, whose
other arcs then need only a glance (Afforest, by Sutton, Ben-Nun and Barak).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._run.threads import in_parallel, share, thread_count
from clew.graph.csr import CACHED_ARCS, Adjacency, Flags, Indices, poll_at, poll_for_row

_ARCS_TO_SAMPLE = 6  # for each node
_VOTERS = 1000
# Whether a node's arcs are joined, or still to be; and whether the giant has an arc to it too.
_JOINED, _OPEN, _REACHED = range(3)


def label(
    arcs: Adjacency, back: Adjacency | None, threads: int | None = 1
) -> tuple[NDArray[np.int32], int]:
    """Each node's component, numbered in order of first node, and how many there are.

    The arcs `back` spare a pass over all the others.
    """
    n, m = len(arcs.offsets) - 1, len(arcs.heads)
    parts = thread_count(threads, m // (4 * CACHED_ARCS))
    parents, states = np.arange(n, dtype=np.uint32), np.zeros(n, np.uint8)

    def on_ranges(step: Any, *arrays: Any) -> None:
        in_parallel(lambda part: step(*arrays, *share(n, part, parts)), parts)

    is_sparse = m <= max(_ARCS_TO_SAMPLE * n, 2 * CACHED_ARCS)
    giant = 0
    if is_sparse:
        parts = parts if parts > 1 and _stay_in_ranges(arcs, parts) else 1
        on_ranges(_join_within, *arcs[:2], parents, states)
    else:
        samples = np.empty(n, np.uint32)
        on_ranges(_sample, *arcs[:2], samples, parents)
        _link(samples, parents)
        giant = _find_giant(parents, states)
        if back is None:
            on_ranges(_find_reached, *arcs[:2], states)
        elif back is not arcs:
            _join_open(*back[:2], giant, states, parents)
    if parts > 1 or not is_sparse:
        _join_open(*arcs[:2], giant, states, parents)
    return parents.view(np.int32), _number(parents)


def _stay_in_ranges(arcs: Adjacency, parts: int) -> bool:
    """Whether nearly all of a sample of arcs stay in a thread's range of nodes, as on a map."""
    n, m = len(arcs.offsets) - 1, len(arcs.heads)
    sample = np.arange(0, m, m // _VOTERS + 1, dtype=np.uint32)
    ends = np.array((arcs.offsets.searchsorted(sample, "right") - 1, arcs.heads[sample]))
    tail_parts, head_parts = ends * parts // n
    return bool((tail_parts == head_parts).mean() > 0.95)


@kernel
def _join_within(
    offsets: Indices, heads: Indices, parents: Indices, states: Flags, first: int, stop: int
) -> None:
    """Join a range of nodes, which no other thread changes. Those with arcs out of it stay open."""
    steps = 0
    for node in range(first, stop):
        steps = poll_for_row(steps, offsets, node)
        if not _union_row(offsets, heads, node, parents, first, stop):
            states[node] = _OPEN


@kernel
def _sample(
    offsets: Indices, heads: Indices, samples: Indices, parents: Indices, first: int, stop: int
) -> None:
    """Copy the head of each node's first arc, and hang the node from the least of the next few."""
    last = unsigned(len(heads) - 1)
    for node in range(unsigned(first), unsigned(stop)):
        poll_at(node)
        arc, end = unsigned(offsets[node]), unsigned(offsets[node + unsigned(1)])
        samples[node], least = select(arc < end, unsigned(heads[min(arc, last)]), node), node
        for _ in range(3):
            arc += unsigned(1)
            least = min(least, select(arc < end, unsigned(heads[min(arc, last)]), node))
        parents[node] = least


@kernel
def _link(heads: Indices, parents: Indices) -> None:
    """Link along one arc of each node, then point every node at its root.

    Climbing just two steps leaves no branch to miss. It can undo a link, but never invents one.
    Threads would only slow each other here, by writing to the same cache lines.
    """
    _compress(parents)
    for node in range(len(parents)):
        poll_at(node)
        one, other = parents[parents[node]], parents[parents[heads[node]]]
        later = max(one, other)
        parents[later] = min(parents[later], one, other)
    _compress(parents)


@inline
def _compress(parents: Indices) -> None:
    for node in range(len(parents)):
        poll_at(node)
        parents[node] = parents[parents[node]]


@kernel
def _find_giant(roots: Indices, states: Flags) -> int:
    """Find the root of most nodes by Boyer and Moore's vote on a sample, and open the others."""
    leader = votes = 0
    for node in range(0, len(roots), len(roots) // _VOTERS + 1):
        leader = roots[node] if votes == 0 else leader
        votes += 1 if roots[node] == leader else -1
    for node in range(len(roots)):
        states[node] = _JOINED if roots[node] == leader else _OPEN
    return leader


@kernel
def _find_reached(offsets: Indices, heads: Indices, states: Flags, first: int, stop: int) -> None:
    """Follow the arcs that lead out of the giant, which one straight pass finds."""
    tail = first
    for arc in range(offsets[first], offsets[stop]):
        poll_at(arc)
        if states[heads[arc]] == _OPEN:
            while offsets[unsigned(tail + 1)] <= arc:
                tail += 1
            if states[tail] == _JOINED:
                states[heads[arc]] = _REACHED


@kernel
def _join_open(
    offsets: Indices, heads: Indices, giant: int, states: Flags, parents: Indices
) -> None:
    steps = 0
    for node in range(len(states)):
        if states[node] != _JOINED:
            steps = poll_for_row(steps, offsets, node)
            if states[node] == _REACHED:
                _union(parents, node, giant)
            _union_row(offsets, heads, node, parents, 0, len(states))


@kernel
def _number(parents: Indices) -> int:
    """Turn parents into labels, and count those."""
    count = 0
    for node in range(len(parents)):
        poll_at(node)
        parent = parents[unsigned(node)]
        parents[unsigned(node)] = count if parent == node else parents[parent]
        count += parent == node
    return count


@inline
def _union_row(
    offsets: Indices, heads: Indices, node: int, parents: Indices, first: int, stop: int
) -> bool:
    """Join a node to its neighbours from `first` to `stop`, and say whether those are all.

    Most are its siblings already, or still alone.
    """
    arc, end = unsigned(offsets[unsigned(node)]), unsigned(offsets[unsigned(node + 1)])
    parent, is_whole = parents[unsigned(node)], True
    while arc < end:
        head = heads[arc]
        arc += unsigned(1)
        if parents[head] == parent:  # never so for another thread's node
            continue
        if not first <= head < stop:
            is_whole = False
        elif parents[head] == head > parent:
            parents[head] = parent
        else:
            _union(parents, node, head)
            parent = parents[unsigned(node)]
    return is_whole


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
