"""Strong components by Pearce's one-array form of Tarjan's algorithm.

Depth-first search waits for memory at every step. So most of the component of one well-connected
node, usually the giant, is first found breadth-first, and Tarjan's algorithm starts with all
that as its root. A graph with few arcs seldom has a giant; there Kahn's algorithm first trims the
nodes that no cycle leads to, each a component of its own.
"""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew.graph import bfs, kahn
from clew.graph.csr import (
    CACHED_ARCS,
    Adjacency,
    Flags,
    Indices,
    poll_at,
    poll_for_row,
    prefetch_rows,
)
from clew.graph.interruptible import blocks

_NODE, _ARC, _STOP, _RANK = range(4)
_SWEEPS = 4


def label(arcs: Adjacency) -> tuple[NDArray[np.int32], int]:
    """Each node's component, numbered in order of first node, and how many there are."""
    n = len(arcs.offsets) - 1
    low = np.zeros(n, np.uint32)
    doubtful, closed = low[:0], 0
    if len(arcs.heads) <= CACHED_ARCS:
        closed = _trim_dead_ends(*arcs[:2], low)
    elif len(arcs.heads) < 3 * n // 2:
        singles = kahn.order(arcs)
        if (closed := len(singles)) == n:
            return np.arange(n, dtype=np.int32), n
        for block in blocks(closed):
            low[singles[block]] = 2 * n - np.arange(*block.indices(closed), dtype=np.uint32)
    else:
        samples = arcs.heads[:: len(arcs.heads) // 32 + 1]
        pivot = samples[np.argmax(arcs.offsets[samples + 1] - arcs.offsets[samples])]
        reached, _ = bfs.levels(arcs, np.array([pivot]))
        doubtful = reached[: _lead_back(*arcs[:2], reached, np.zeros(n, np.uint8), low)]
    bound = _search(arcs, doubtful, low, closed)
    return low.view(np.int32), _renumber(low, np.zeros(bound, np.uint32))


def label_as_finished(arcs: Adjacency) -> tuple[NDArray[np.int32], int]:
    """Like `label`, but numbered as a plain search from each node in turn finishes them."""
    low = np.zeros(len(arcs.offsets) - 1, np.uint32)
    count = _search(arcs, low[:0], low) - 1
    return (2 * len(low) - low).view(np.int32), count


def _search(arcs: Adjacency, doubtful: Indices, low: Indices, closed: int = 0) -> int:
    frames, pending = np.empty((len(low), 4), np.uint32), np.empty(len(low), np.uint32)
    return _tarjan(*arcs[:2], doubtful, closed, low, frames, pending)


@kernel
def _trim_dead_ends(offsets: Indices, heads: Indices, low: Indices) -> int:
    """Sweep while it pays, closing each node whose arcs all lead to closed ones. Count them.

    That is nearly every node where edges follow the order of time, as citations do.
    """
    n, closed = len(low), 0
    for node in range(n - 1, -1, -1):
        poll_at(node)
        arc, stop = unsigned(offsets[unsigned(node)]), unsigned(offsets[unsigned(node + 1)])
        while arc < stop and low[heads[arc]]:
            arc += unsigned(1)
        if arc == stop:
            low[unsigned(node)] = 2 * n - closed
            closed += 1
        elif n - node > 8 * closed + 64:
            break
    return closed


@kernel
def _lead_back(
    offsets: Indices, heads: Indices, reached: Indices, core: Flags, low: Indices
) -> int:
    """Set `low` to 1 for nodes that are quickly seen to lead back to the pivot, `reached[0]`.

    The others are moved to the front of `reached`; return how many they are.
    """
    core[reached[0]] = 1
    size, found, steps = len(reached), 0, 0
    for _ in range(_SWEEPS):
        kept = 0
        for place in range(size):
            prefetch_rows(offsets, heads, reached, place, size)
            node = reached[place]
            steps = poll_for_row(steps, offsets, node)
            leads = core[node]
            for arc in range(offsets[node], offsets[node + 1]):
                leads |= core[heads[arc]]
            core[node], reached[unsigned(kept)] = leads, node
            kept += 1 - leads
        size, found, before = kept, len(reached) - kept, found
        if found < 2 * before or found == 1:
            break
    for node in range(len(low)):
        low[node] = core[node]
    return size


@kernel
def _tarjan(
    offsets: Indices,
    heads: Indices,
    doubtful: Indices,
    closed: int,
    low: Indices,
    frames: Indices,
    pending: Indices,
) -> int:
    """Leave `2 * n + 1 - k` in `low` for the nodes of component k, and return a bound on k.

    Until then `low` is 0 for a new node, or else the least rank that the node is known to reach.
    The pivot has rank 1 and component 0, which closes once the `doubtful` nodes are searched.
    Components 1 to `closed` are in `low` already.
    """
    n = len(low)
    ranks, count = 1, closed + 1
    depth = waiting = steps = 0
    for turn in range(-len(doubtful), n):
        poll_at(turn + len(doubtful))
        if turn == 0:
            waiting = 0
            for other in range(n):
                low[other] = 2 * n + 1 if 0 < low[other] <= ranks else low[other]
        root = doubtful[turn] if turn < 0 else turn
        if low[root]:
            continue
        node = unsigned(root)
        low[node] = least = rank = ranks = ranks + 1
        arc, stop = unsigned(offsets[root]), unsigned(offsets[root + 1])
        while True:
            steps = poll_after(steps + 4 + min(signed(stop - arc), 64))
            while arc < stop:
                head = heads[arc]
                arc += unsigned(1)
                if low[head]:
                    least = min(least, low[head])
                    continue
                frame = frames[unsigned(depth)]
                frame[_NODE], frame[_ARC], frame[_STOP], frame[_RANK] = node, arc, stop, rank
                low[node], node, depth = least, unsigned(head), depth + 1
                low[node] = least = rank = ranks = ranks + 1
                arc, stop = unsigned(offsets[head]), unsigned(offsets[head + 1])
                steps = poll_for_row(steps, offsets, head)
            if least < rank:
                pending[unsigned(waiting)] = node
                waiting += 1
            else:
                least = 2 * n + 1 - count
                count += 1
                while waiting and low[pending[unsigned(waiting - 1)]] >= rank:
                    waiting -= 1
                    steps = poll_after(steps + 1)
                    low[pending[unsigned(waiting)]] = least
            low[node] = least
            if depth == 0:
                break
            depth -= 1
            frame = frames[unsigned(depth)]
            node, arc, stop = unsigned(frame[_NODE]), unsigned(frame[_ARC]), unsigned(frame[_STOP])
            least, rank = min(least, low[node]), frame[_RANK]
    return count


@kernel
def _renumber(low: Indices, ordinals: Indices) -> int:
    """Number the components in order of their first node, and count them."""
    count = 0
    for node in range(len(low)):
        poll_at(node)
        closed = unsigned(2 * len(low) + 1 - low[node])
        if not ordinals[closed]:
            ordinals[closed] = count = count + 1
        low[node] = ordinals[closed] - 1
    return count
