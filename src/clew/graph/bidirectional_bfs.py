"""The search for the fewest edges from both ends of a path, which meets in the middle.

It leaves its arrays clean. The graph keeps them, so a later search costs only as much as it visits.
"""

from functools import partial
from typing import Any

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew.graph.csr import CACHED_ARCS, Flags, Indices, look_ahead
from clew.graph.model import Graph

NO_PATH = 0
_FORTH, _BACK = 1, 2


def fewest_edges(graph: Graph, source: int, target: int) -> list[Any]:
    """The names along a path; none if there is no path."""
    try:
        search = graph._spare_for_edges.pop()
    except IndexError:
        n = graph.node_count
        rows = np.empty((5, n + 1), np.uint32)
        arrays = (*graph._arcs[:2], *graph._back[:2], np.zeros(n, np.uint8), rows)
        search = bound(_meet, *arrays), rows[4].data
    meet, found = search
    path = found[: meet(source, target)]
    names = path.tolist() if graph._counted else graph.names._list(path)
    graph._spare_for_edges.append(search)
    return names


def bound(search: Any, *fixed: Any) -> Any:
    """A kernel as a function of two nodes. Its other arguments' types are looked up only once."""
    return partial(search, *fixed)


@inline
def reverse(path: Indices, length: int) -> int:
    for place in range(length // 2):
        path[place], path[length - 1 - place] = path[length - 1 - place], path[place]
    return length


@kernel
def _meet(
    offsets: Indices,
    heads: Indices,
    back_offsets: Indices,
    tails: Indices,
    owner: Flags,
    rows: Indices,
    source: int,
    target: int,
) -> int:
    """Grow the narrower frontier by a level until they touch. The path is left in `rows[4]`.

    Each side has a queue, and beside it the place in that queue of each node's parent.
    """
    forth, back, path = (rows[0], rows[1]), (rows[2], rows[3]), rows[4]
    rows[0, 0] = path[0] = source
    rows[2, 0] = target
    if source == target:
        return 1
    owner[source], owner[target] = _FORTH, _BACK
    first, end, back_first, back_end, middle = 0, 1, 0, 1, -1
    while middle < 0 and first < end and back_first < back_end:
        if end - first <= back_end - back_first:  # a tie goes forward, as in NetworkX
            first, (end, middle) = end, _widen(offsets, heads, owner, _FORTH, forth, first, end)
        else:
            grown = _widen(back_offsets, tails, owner, _BACK, back, back_first, back_end)
            back_first, (back_end, middle) = back_end, grown
    if end + back_end > len(owner) >> 6:
        for node in range(len(owner)):
            owner[node] = 0
    else:
        for place in range(end):
            owner[rows[0, place]] = 0
        for place in range(back_end):
            owner[rows[2, place]] = 0
    if middle < 0:
        return NO_PATH
    length = reverse(path, _retrace(forth, end, middle, path, 0))
    return _retrace(back, back_end, middle, path, length - 1)


@inline
def _widen(
    offsets: Indices,
    heads: Indices,
    owner: Flags,
    side: int,
    tree: tuple[Indices, Indices],
    first: int,
    end: int,
) -> tuple[int, int]:
    """Queue the next level. Return the new end, and the other side's node that was met, or -1."""
    queue, parents = tree
    for place in range(first, end):
        if len(heads) > CACHED_ARCS:
            look_ahead(offsets, heads, queue, place, end)
        node = queue[unsigned(place)]
        arc, stop = unsigned(offsets[node]), unsigned(offsets[node + 1])
        while arc < stop:
            head = heads[arc]
            arc += unsigned(1)
            # Written in any case, and kept if new: there is no branch to miss.
            queue[unsigned(end)], parents[unsigned(end)] = head, place
            if owner[head] == _FORTH + _BACK - side:
                return end + 1, signed(head)
            end += owner[head] == 0
            owner[head] = side
    return end, -1


@inline
def _retrace(tree: tuple[Indices, Indices], end: int, node: int, path: Indices, length: int) -> int:
    """Append the way from a node of the last level to the root. Return the new length."""
    queue, parents = tree
    place = end - 1
    while queue[unsigned(place)] != node:
        place -= 1
    path[length] = node
    while place:
        place = signed(parents[unsigned(place)])
        length += 1
        path[unsigned(length)] = queue[unsigned(place)]
    return length + 1
