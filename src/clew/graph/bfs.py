"""Breadth-first search from sources."""

import numpy as np

from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.threads import in_parallel, thread_count
from clew.graph.csr import CACHED_ARCS, Adjacency, Flags, Indices, Steps, look_ahead

_ARCS_A_PULL = 12  # looking back from one node takes as long as following so many arcs
_LANES = 16
_MOST_THREADS = 8  # each needs a byte a node, which must then be merged


def discover(arcs: Adjacency, sources: Indices) -> Indices:
    """The nodes reached, in order of discovery."""
    n = len(arcs.offsets) - 1
    queue = np.empty(n + 1, np.uint32)
    return queue[: _discover(*arcs[:2], sources, np.zeros(n, np.uint8), queue)]


def spread(
    arcs: Adjacency,
    sources: Indices,
    back: Adjacency | None = None,
    *,
    ordered: bool = True,
    threads: int | None = 1,
) -> tuple[Indices, Steps]:
    """Return the nodes reached, level by level, and every node's level or -1.

    Unless a level must be `ordered` by discovery, a wide one is shared among threads and comes out
    by position. The arcs `back` let it be found from the other side (Beamer's
    direction-optimising search).
    """
    n, m = len(arcs.offsets) - 1, len(arcs.heads)
    seen, steps = np.zeros(n, np.uint8), np.empty(n, np.int32)
    queue = np.empty(n + _LANES, np.uint32)
    wide = 0 if ordered or m <= max(4 * n, 2 * CACHED_ARCS) else max(n // 8, CACHED_ARCS)
    first, end, level, arcs_left = 0, 0, 0, m
    while True:
        first, end, level, arcs_out, passed = _narrow_levels(
            *arcs[:2], sources, seen, queue, steps, first, end, level, wide
        )
        if not arcs_out:
            return queue[:end], steps
        arcs_left -= passed
        inward = back if arcs_out > arcs_left // 4 + _ARCS_A_PULL * (n - end) else None
        parts = thread_count(threads, min(arcs_out // CACHED_ARCS, _MOST_THREADS))
        found = _wide_level(arcs, inward, queue[first:end], seen, parts)
        first, end, level = end, _gather(found, seen, queue, end), level + 1


def _wide_level(
    arcs: Adjacency, back: Adjacency | None, frontier: Indices, seen: Flags, parts: int
) -> Flags:
    """Rows of flags, which between them mark each unseen node that the frontier leads to."""
    found = np.zeros((parts if back is None else 1, len(seen) + _LANES), np.uint8)
    if back is None:
        shares = np.array_split(frontier, parts)
        in_parallel(lambda part: _push(*arcs[:2], shares[part], found[part]), parts)
    else:
        cuts = [len(seen) * part // parts for part in range(parts + 1)]
        in_parallel(
            lambda part: _pull(
                back.offsets, back.heads, seen, cuts[part], cuts[part + 1], found[0]
            ),
            parts,
        )
    return found


@kernel
def _discover(
    offsets: Indices, heads: Indices, sources: Indices, seen: Flags, queue: Indices
) -> int:
    place, end = 0, _begin(sources, seen, queue)
    while place < end < len(seen):
        place, end = place + 1, _expand(offsets, heads, seen, queue, place, end)
    return end


@kernel
def _narrow_levels(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    seen: Flags,
    queue: Indices,
    steps: Steps,
    first: int,
    end: int,
    level: int,
    wide: int,
) -> tuple[int, int, int, int, int]:
    """Go on from the frontier `queue[first:end]` until more than `wide` arcs leave one, if not 0.

    Return that frontier, its level, its arcs (0 if the search is over), and all arcs counted.
    """
    if level == 0:
        for node in range(len(steps)):
            steps[node] = -1
        end = _begin(sources, seen, queue)
    passed = 0
    while first < end:
        arcs_out = 0
        for place in range(first, end):
            node = queue[unsigned(place)]
            steps[node] = level
            if wide:
                arcs_out += signed(offsets[node + 1] - offsets[node])
        passed += arcs_out
        if end == len(seen):
            break
        if arcs_out > wide:
            return first, end, level, arcs_out, passed
        grown = end
        for place in range(first, end):
            grown = _expand(offsets, heads, seen, queue, place, grown)
        first, end, level = end, grown, level + 1
    return first, end, level, 0, passed


@inline
def _begin(sources: Indices, seen: Flags, queue: Indices) -> int:
    end = 0
    for source in sources:
        end = _enqueue(source, seen, queue, end)
    return end


@inline
def _expand(
    offsets: Indices, heads: Indices, seen: Flags, queue: Indices, place: int, end: int
) -> int:
    """Queue the new neighbours of `queue[place]`, and return the queue's new end."""
    look_ahead(offsets, heads, queue, place, end)
    node = queue[unsigned(place)]
    first, stop = signed(offsets[node]), signed(offsets[node + 1])
    if len(offsets) * 2 > len(heads) > CACHED_ARCS:
        # In a tree, say, how many arcs a node has is hard to predict: take two in any case.
        for arc in range(2):
            head = heads[unsigned(min(first + arc, len(heads) - 1))]
            end = _enqueue(select(first + arc < stop, head, node), seen, queue, end)
        first += 2
    while first < stop:
        end = _enqueue(heads[unsigned(first)], seen, queue, end)
        first += 1
    return end


@inline
def _enqueue(node: int, seen: Flags, queue: Indices, end: int) -> int:
    """Write the node in any case, but keep it only if it is new: there is no branch to miss."""
    queue[unsigned(end)] = node
    fresh: int = seen[node] ^ 1
    seen[node] = 1
    return end + fresh


@kernel
def _push(offsets: Indices, heads: Indices, frontier: Indices, found: Flags) -> None:
    for place in range(len(frontier)):
        look_ahead(offsets, heads, frontier, place, len(frontier))
        for arc in range(offsets[frontier[place]], offsets[frontier[place] + 1]):
            found[heads[arc]] = 1


@kernel
def _pull(
    offsets: Indices, tails: Indices, seen: Flags, first: int, stop: int, found: Flags
) -> None:
    """Find each unseen node that has an arc from a seen one, which can only be in the frontier."""
    for node in range(unsigned(first), unsigned(stop)):
        if not seen[node]:
            prefetch(tails, offsets[node] + 256)
            for arc in range(offsets[node], offsets[node + unsigned(1)]):
                if seen[tails[arc]]:
                    found[node] = 1
                    break


@kernel
def _gather(found: Flags, seen: Flags, queue: Indices, end: int) -> int:
    """Queue the new nodes that any row of `found` marks, and return the queue's new end."""
    fresh = found[0]
    for part in range(1, len(found)):
        for node in range(len(seen)):
            fresh[node] |= found[part, node]
    for node in range(len(seen)):
        fresh[node], seen[node] = fresh[node] > seen[node], fresh[node] | seen[node]
    for first in range(0, len(seen), _LANES):
        nodes = vector.lane_numbers(np.uint32, _LANES) + first
        end += vector.compress_store(queue, end, nodes, vector.load(fresh, first, _LANES) != 0)
    return end
