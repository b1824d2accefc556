"""Breadth-first search from sources."""

import math

import numpy as np

from clew._core.bits import prefetch, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import copied, filled
from clew._run.threads import in_parallel, share, thread_count
from clew.graph.csr import (
    CACHED_ARCS,
    Adjacency,
    Flags,
    Indices,
    Steps,
    poll_at,
    poll_for_row,
    prefetch_rows,
)
from clew.graph.search_tree import SearchTree

_ARCS_A_BOTTOM_UP_NODE = 3  # looking back from one node takes as long as following so many arcs
_LANES = 16
_SHORT_ROW = 4  # arcs, as at most junctions of roads
_BATCH = 1024  # nodes, whose list stays in the cache
_MOST_THREADS = 8  # each needs a byte a node, which must then be merged


def visiting_order(arcs: Adjacency, sources: Indices) -> Indices:
    """The nodes reached, in order of discovery."""
    n = len(arcs.offsets) - 1
    queue = np.empty(n + 1, np.uint32)
    return queue[: _search(*arcs[:2], sources, n, np.zeros(n, np.uint8), queue, None)]


def search_tree(
    arcs: Adjacency, sources: Indices, limit: float, workspaces: list[tuple[Flags, Indices, Steps]]
) -> SearchTree:
    """The tree down to the depth `limit`. Of equally near sources, a node hangs from the first."""
    n = len(arcs.offsets) - 1
    try:
        work = workspaces.pop()
    except IndexError:
        work = np.zeros(n, np.uint8), np.empty(n + 1, np.uint32), np.empty(n + 1, np.int32)
    seen, queue, parents = work
    count = _search(*arcs[:2], sources, math.floor(min(limit, n)), seen, queue, parents)
    tree = SearchTree(copied(queue[:count]), copied(parents[:count]))
    unmark(seen, queue[:count])
    workspaces.append(work)
    return tree


def levels(
    arcs: Adjacency,
    sources: Indices,
    back: Adjacency | None = None,
    limit: float = math.inf,
    threads: int | None = 1,
) -> tuple[Indices, Steps]:
    """Return the nodes reached, level by level, and every node's level or -1.

    A wide level is shared among threads. The arcs `back` let it be found bottom-up (Beamer's
    direction-optimising search).
    """
    n, m = len(arcs.offsets) - 1, len(arcs.heads)
    seen, steps = np.zeros(n, np.uint8), filled((n,), -1, np.int32)
    queue, last = np.empty(n + _LANES, np.uint32), math.floor(min(limit, n))
    batch = np.empty(_SHORT_ROW * min(n, _BATCH), np.uint32)
    wide = 0 if m <= max(4 * n, 2 * CACHED_ARCS) else max(n // 8, CACHED_ARCS)
    first, end, level, arcs_left = 0, 0, 0, m
    while True:
        first, end, level, arcs_out, passed = _narrow_levels(
            *arcs[:2], sources, seen, queue, steps, batch, first, end, level, last, wide
        )
        if not arcs_out:
            return queue[:end], steps
        arcs_left -= passed
        inward = back if arcs_out > arcs_left // 4 + _ARCS_A_BOTTOM_UP_NODE * (n - end) else None
        parts = thread_count(threads, min(arcs_out // CACHED_ARCS, _MOST_THREADS))
        found = _wide_level(arcs, inward, queue[first:end], seen, parts)
        first, end, level = end, _merge_level(found, seen, queue, end), level + 1


def _wide_level(
    arcs: Adjacency, back: Adjacency | None, frontier: Indices, seen: Flags, parts: int
) -> Flags:
    """Rows of flags, which between them mark each unseen node that the frontier leads to."""
    found = np.zeros((parts if back is None else 1, len(seen) + _LANES), np.uint8)

    def work(part: int) -> None:
        if back is None:
            _top_down(*arcs[:2], frontier[slice(*share(len(frontier), part, parts))], found[part])
        else:
            batch = np.empty(_BATCH, np.uint32)
            _bottom_up(*back[:2], seen, *share(len(seen), part, parts), batch, found[0])

    in_parallel(work, parts)
    return found


@kernel
def unmark(flags: Flags, nodes: Indices) -> None:
    """Clear flags that are set only for `nodes`."""
    if len(nodes) > len(flags) >> 5:
        for node in range(len(flags)):
            flags[node] = 0
    else:
        for place in range(len(nodes)):
            poll_at(place)
            flags[nodes[place]] = 0


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    limit: int,
    seen: Flags,
    queue: Indices,
    parents: Steps | None,
) -> int:
    place = depth = work = 0
    level_end = end = _enqueue_sources(sources, seen, queue, parents)
    while place < end < len(seen):
        if place == level_end:
            level_end, depth = end, depth + 1
        if depth == limit:
            break
        prefetch_rows(offsets, heads, queue, place, end)
        work = poll_for_row(work, offsets, queue[unsigned(place)])
        place, end = place + 1, _expand(offsets, heads, seen, queue, parents, place, end)
    return end


@kernel
def _narrow_levels(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    seen: Flags,
    queue: Indices,
    steps: Steps,
    batch: Indices,
    first: int,
    end: int,
    level: int,
    last: int,
    wide: int,
) -> tuple[int, int, int, int, int]:
    """Go on from the frontier `queue[first:end]` until more than `wide` arcs leave one, if not 0.

    Return that frontier, its level, its arcs (0 if the search is over), and all arcs counted.
    Short rows are first copied into one list, since the end of a loop over each is hard to predict.
    """
    if level == 0:
        end = _enqueue_sources(sources, seen, queue, None)
    passed = work = 0
    while first < end:
        arcs_out = 0
        for place in range(first, end):
            poll_at(place)
            node = queue[unsigned(place)]
            steps[node] = level
            if wide:
                arcs_out += signed(offsets[node + 1] - offsets[node])
        passed += arcs_out
        if end == len(seen) or level == last:
            break
        if arcs_out > wide:
            return first, end, level, arcs_out, passed
        grown = end
        while first < end:
            listed, stop = 0, min(first + _BATCH, end)
            for place in range(first, stop):
                prefetch_rows(offsets, heads, queue, place, end)
                node = queue[unsigned(place)]
                arc = signed(offsets[node])
                if signed(offsets[node + 1]) <= arc + _SHORT_ROW <= len(heads):
                    vector.store(batch, listed, vector.load(heads, arc, _SHORT_ROW))
                    listed += signed(offsets[node + 1]) - arc
                else:
                    work = poll_for_row(work, offsets, node)
                    grown = _expand(offsets, heads, seen, queue, None, place, grown)
            for index in range(listed):
                grown = _enqueue(batch[unsigned(index)], 0, seen, queue, None, grown)
            first, work = stop, poll_after(work + 2 * _SHORT_ROW * (stop - first))
        end, level = grown, level + 1
    return first, end, level, 0, passed


@inline
def _enqueue_sources(sources: Indices, seen: Flags, queue: Indices, parents: Steps | None) -> int:
    end = 0
    for index in range(len(sources)):
        poll_at(index)
        end = _enqueue(sources[index], -1 - index, seen, queue, parents, end)
    return end


@inline
def _expand(
    offsets: Indices,
    heads: Indices,
    seen: Flags,
    queue: Indices,
    parents: Steps | None,
    place: int,
    end: int,
) -> int:
    """Queue the new neighbours of `queue[place]`, and return the queue's new end."""
    node = queue[unsigned(place)]
    arc, stop = unsigned(offsets[node]), unsigned(offsets[node + 1])
    while arc < stop:
        end = _enqueue(heads[arc], place, seen, queue, parents, end)
        arc += unsigned(1)
    return end


@inline
def _enqueue(
    node: int, parent: int, seen: Flags, queue: Indices, parents: Steps | None, end: int
) -> int:
    """Write the node in any case, but keep it only if it is new: there is no branch to miss."""
    queue[unsigned(end)] = node
    if parents is not None:
        parents[unsigned(end)] = parent
    fresh: int = seen[node] ^ 1
    seen[node] = 1
    return end + fresh


@kernel
def _top_down(offsets: Indices, heads: Indices, frontier: Indices, found: Flags) -> None:
    work = 0
    for place in range(len(frontier)):
        prefetch_rows(offsets, heads, frontier, place, len(frontier))
        node = frontier[place]
        work = poll_for_row(work, offsets, node)
        for arc in range(offsets[node], offsets[node + 1]):
            found[heads[arc]] = 1


@kernel
def _bottom_up(
    offsets: Indices,
    tails: Indices,
    seen: Flags,
    first: int,
    stop: int,
    batch: Indices,
    found: Flags,
) -> None:
    """Find each unseen node that has an arc from a seen one, which can only be in the frontier.

    Each round tries two more arcs of every node in a batch, and keeps the nodes that are still
    undecided. That needs no branch, where leaving a loop at the first seen node would mispredict.
    """
    work = 0
    for start in range(first, stop, _BATCH):
        count = tried = 0
        for node in range(unsigned(start), unsigned(min(start + _BATCH, stop))):
            batch[unsigned(count)] = node
            count += (seen[node] == 0) & (offsets[node] < offsets[node + unsigned(1)])
        work = poll_after(work + _BATCH)
        while count:
            kept = 0
            for place in range(count):
                waiting = batch[unsigned(place)]
                arc, last = signed(offsets[waiting]) + tried, signed(offsets[waiting + 1]) - 1
                if not tried:
                    prefetch(tails, arc + 512)
                is_found = seen[tails[unsigned(arc)]] | seen[tails[unsigned(min(arc + 1, last))]]
                found[waiting], batch[unsigned(kept)] = is_found, waiting
                kept += (is_found == 0) & (arc + 1 < last)
            work, count, tried = poll_after(work + 4 * count), kept, tried + 2


@kernel
def _merge_level(found: Flags, seen: Flags, queue: Indices, end: int) -> int:
    """Queue the new nodes that any row of `found` marks, and return the queue's new end."""
    fresh = found[0]
    for part in range(1, len(found)):
        poll_after(len(seen))
        for node in range(len(seen)):
            fresh[node] |= found[part, node]
    for node in range(len(seen)):
        fresh[node], seen[node] = fresh[node] > seen[node], fresh[node] | seen[node]
    for first in range(0, len(seen), _LANES):
        poll_at(first + _LANES - 1)
        nodes = vector.lane_numbers(np.uint32, _LANES) + first
        end += vector.compress_store(queue, end, nodes, vector.load(fresh, first, _LANES) != 0)
    return end
