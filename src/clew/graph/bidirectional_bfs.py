"""Breadth-first search from both ends of a path, which meets in the middle."""

from typing import NamedTuple

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew.graph.bfs import unmark
from clew.graph.csr import CACHED_ARCS, Flags, Indices, poll_at, poll_for_row, prefetch_rows

_FORWARD, _BACKWARD = 1, 2


class Workspace(NamedTuple):
    """Which side owns each node, clean between searches; and the arrays that a search leaves."""

    owners: Flags
    #: Each side's queue, and beside it the place in that queue of each node's parent.
    forward: Indices
    forward_parents: Indices
    backward: Indices
    backward_parents: Indices
    path: Indices


def new_workspace(n: int) -> Workspace:
    return Workspace(np.zeros(n, np.uint8), *np.empty((5, n + 1), np.uint32))


@inline
def reverse(path: Indices, length: int) -> int:
    for place in range(length // 2):
        path[place], path[length - 1 - place] = path[length - 1 - place], path[place]
    return length


@kernel
def search(
    offsets: Indices,
    heads: Indices,
    back_offsets: Indices,
    tails: Indices,
    work: Workspace,
    sources: int,
    targets: int,
) -> tuple[int, int, int, int]:
    """Grow the narrower frontier by a level until they touch. The queues begin with the two ends.

    Return the number of nodes in the path, or 0; how many of them the forward side found; and how
    many nodes of each queue may have been expanded.
    """
    owners, path = work.owners, work.path
    forward, backward = (work.forward, work.forward_parents), (work.backward, work.backward_parents)
    first, end, back_first, back_end, middle, steps = 0, sources, 0, targets, -1, 0
    for place in range(sources):
        owners[work.forward[place]], work.forward_parents[place] = _FORWARD, place
    for place in range(targets):
        target = work.backward[place]
        middle = signed(target) if middle < 0 and owners[target] else middle
        owners[target], work.backward_parents[place] = _BACKWARD, place
    while middle < 0 and first < end and back_first < back_end:
        if end - first <= back_end - back_first:  # a tie goes forward, as in NetworkX
            grown = _next_level(offsets, heads, owners, _FORWARD, forward, first, end, steps)
            first, (end, middle, steps) = end, grown
        else:
            grown = _next_level(
                back_offsets, tails, owners, _BACKWARD, backward, back_first, back_end, steps
            )
            back_first, (back_end, middle, steps) = back_end, grown
    unmark(owners, work.forward[:end])
    unmark(owners, work.backward[:back_end])
    if middle < 0:
        return 0, 0, first, back_first
    half = reverse(path, _retrace(forward, end, middle, path, 0))
    return _retrace(backward, back_end, middle, path, half - 1), half, first, back_first


@inline
def _next_level(
    offsets: Indices,
    heads: Indices,
    owners: Flags,
    side: int,
    tree: tuple[Indices, Indices],
    first: int,
    end: int,
    steps: int,
) -> tuple[int, int, int]:
    """Return the queue's new end, the other side's node that was met or -1, and the `steps`."""
    queue, parents = tree
    for place in range(first, end):
        node = queue[unsigned(place)]
        if len(heads) > CACHED_ARCS:
            prefetch_rows(offsets, heads, queue, place, end)
            steps = poll_for_row(steps, offsets, node)
        arc, stop = unsigned(offsets[node]), unsigned(offsets[node + 1])
        while arc < stop:
            head = heads[arc]
            arc += unsigned(1)
            # Written in any case, and kept if new: there is no branch to miss.
            queue[unsigned(end)], parents[unsigned(end)] = head, place
            if owners[head] == _FORWARD + _BACKWARD - side:
                return end + 1, signed(head), steps
            end += owners[head] == 0
            owners[head] = side
    return end, -1, steps


@inline
def _retrace(tree: tuple[Indices, Indices], end: int, node: int, path: Indices, length: int) -> int:
    """Append the way from a node of the last level to a root, which is its own parent."""
    queue, parents = tree
    place = end - 1
    while queue[unsigned(place)] != node:
        place -= 1
    path[length] = node
    while parents[unsigned(place)] != place:
        poll_at(length)
        place = signed(parents[unsigned(place)])
        length += 1
        path[unsigned(length)] = queue[unsigned(place)]
    return length + 1
