"""Breadth-first search from sources."""

import numpy as np

from clew._core.bits import prefetch, signed, unsigned
from clew._core.jit import inline, kernel
from clew.graph._adjacency import Adjacency, Flags, Indices, Steps, look_ahead

_NOTHING = np.empty(0, np.uint32)


def spread(
    arcs: Adjacency, sources: Indices, back: Adjacency | None = None
) -> tuple[Indices, Steps]:
    """Return the nodes reached, level by level, and every node's level or -1.

    With the arcs `back`, wide levels are found from the other side (Beamer's direction-optimising
    search), and the order within a level is no longer that of discovery.
    """
    n = len(arcs.offsets) - 1
    queue, steps = np.empty(n + 1, np.uint32), np.empty(n, np.int32)
    inward = (_NOTHING, _NOTHING) if back is None else back[:2]
    count = _spread(*arcs[:2], *inward, sources, np.empty(n, np.uint8), queue, steps)
    return queue[:count], steps


@kernel
def _spread(
    offsets: Indices,
    heads: Indices,
    back_offsets: Indices,
    tails: Indices,
    sources: Indices,
    unseen: Flags,
    queue: Indices,
    steps: Steps,
) -> int:
    n = len(steps)
    for node in range(n):
        unseen[node], steps[node] = 1, -1
    end = 0
    for source in sources:
        end = _enqueue(source, unseen, queue, end)
    may_pull = len(back_offsets) > 0 and len(heads) > 4 * n
    first, level, arcs_left = 0, 0, len(heads)
    while first < end:  # queue[first:end] is the frontier
        arcs_out = 0
        for place in range(first, end):
            node = queue[unsigned(place)]
            steps[node] = level
            if may_pull:
                arcs_out += signed(offsets[node + 1] - offsets[node])
        arcs_left -= arcs_out
        if end == n:
            break
        if 4 * arcs_out > arcs_left + n:
            grown = _pull(back_offsets, tails, unseen, queue, end)
        else:
            grown = end
            for place in range(first, end):
                look_ahead(offsets, heads, queue, place, grown)
                node = queue[unsigned(place)]
                for arc in range(offsets[node], offsets[node + 1]):
                    grown = _enqueue(heads[arc], unseen, queue, grown)
        first, end, level = end, grown, level + 1
    return end


@inline
def _enqueue(node: int, unseen: Flags, queue: Indices, end: int) -> int:
    """Write the node in any case, but keep it only if it is new: there is no branch to miss."""
    queue[unsigned(end)] = node
    fresh: int = unseen[node]
    unseen[node] = 0
    return end + fresh


@inline
def _pull(offsets: Indices, tails: Indices, unseen: Flags, queue: Indices, end: int) -> int:
    """Add each unseen node that has an arc from a seen one, which can only be in the frontier."""
    grown = end
    for node in range(len(unseen)):
        if unseen[node]:
            prefetch(tails, offsets[node] + 256)
            for arc in range(offsets[node], offsets[node + 1]):
                if not unseen[tails[arc]]:
                    queue[unsigned(grown)] = node
                    grown += 1
                    break
    for place in range(end, grown):
        unseen[queue[unsigned(place)]] = 0
    return grown
