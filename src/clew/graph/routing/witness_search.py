"""Which shortcuts the contraction of a node needs.

A path u → v → w needs a shortcut unless a *witness*, a path from u to w that avoids v, is no
longer. The search for one is Dijkstra's, cut off after some arcs. Missing a witness only adds a
needless shortcut, so no answer depends on where it is cut off.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.graph.routing.arcs import IN, OUT, ArcList, Arcs, Floats, Indices, Numbers, row

#: The most arcs that one search may be allowed to scan.
MAX_SCANS = 1 << 16
#: A node with more pairs of neighbours is rated as if none had a witness.
_MAX_RATED_PAIRS = 1 << 16


class Scratch(NamedTuple):
    """One thread's working memory. Between searches, distances are `inf` and wanted ones -1."""

    distances: Floats
    #: For each target with no witness yet, the length that one may have.
    wanted: Floats
    touched: Indices
    keys: Floats
    items: Indices

    @classmethod
    def for_nodes(cls, n: int) -> "Scratch":
        room = MAX_SCANS + 2
        queue = np.empty(room, np.uint32), np.empty(room), np.empty(room, np.uint32)
        return cls(np.full(n, np.inf), np.full(n, -1.0), *queue)


@kernel
def rate(
    arcs: Arcs,
    nodes: NDArray[np.int64],
    chosen: NDArray[np.bool_],
    scans: int,
    scratch: Scratch,
    ratings: Floats,
) -> int:
    """Rate what contracting each node would add against what it removes. Return the work done."""
    work = steps = 0
    for node in nodes:
        outs, ins = row(arcs.offsets, node, OUT), row(arcs.offsets, node, IN)
        pairs = signed(len(outs)) * signed(len(ins))
        added, added_hops, hops = 0, 0.0, 1.0
        if pairs > _MAX_RATED_PAIRS:
            ratings[node] = pairs
            continue
        for into in ins:
            scanned = _search(arcs, node, into, chosen, scans, scratch)
            for out in outs:
                is_needed = scratch.wanted[arcs.ends[out]] >= 0
                scratch.wanted[arcs.ends[out]] = -1
                added += is_needed
                added_hops += is_needed * (arcs.hops[into] + arcs.hops[out])
            work, steps = work + scanned, poll_after(steps + scanned)
        for arc in range(outs.start, ins.stop):
            hops += arcs.hops[arc]
        ratings[node] = (added + 1) / (len(outs) + len(ins) + 1) + (added_hops + 1) / hops
    return work


@kernel
def list_shortcuts(
    arcs: Arcs,
    nodes: NDArray[np.int64],
    names: Numbers,
    chosen: NDArray[np.bool_],
    scans: int,
    scratch: Scratch,
    found: ArcList,
) -> tuple[int, int]:
    """Write the shortcuts that some of the chosen nodes need. Return how many, and the work."""
    count = work = steps = 0
    for node in nodes:
        for into in row(arcs.offsets, node, IN):
            scanned = _search(arcs, node, into, chosen, scans, scratch)
            for out in row(arcs.offsets, node, OUT):
                head = arcs.ends[out]
                if scratch.wanted[head] >= 0:
                    found.tails[count], found.heads[count] = arcs.ends[into], head
                    found.weights[count], found.middles[count] = scratch.wanted[head], names[node]
                    found.hops[count] = arcs.hops[into] + arcs.hops[out]
                    scratch.wanted[head] = -1
                    count += 1
            work, steps = work + scanned, poll_after(steps + scanned)
    return count, work


@inline
def _search(
    arcs: Arcs, node: int, into: int, chosen: NDArray[np.bool_], scans: int, scratch: Scratch
) -> int:
    """Leave `wanted` set for the ends of the paths through an arc into `node` with no witness.

    Chosen nodes with lower numbers are avoided too, as if they had been contracted already.
    Otherwise two of them could each serve as the other's witness. Return the arcs scanned.
    """
    distances, wanted, touched, keys, items = scratch
    source, farthest = arcs.ends[into], -1.0
    outs = row(arcs.offsets, node, OUT)
    for out in outs:
        target, through = arcs.ends[out], arcs.weights[into] + arcs.weights[out]
        if target != source:
            wanted[target], farthest = through, max(farthest, through)
    distances[source], distances[unsigned(node)] = 0, -1
    touched[0], touched[1], keys[0], items[0] = source, node, 0, source
    reached, size, scanned = 2, 1, 0
    while size and keys[0] <= farthest and scanned < scans:
        here, tail = keys[0], items[0]
        size = heap_pop(keys, items, size)
        if here > distances[tail]:
            continue
        onward = row(arcs.offsets, tail, OUT)
        count = min(signed(len(onward)), scans - scanned)
        scanned += count
        for arc in range(onward.start, onward.start + unsigned(count)):
            head, length = arcs.ends[arc], here + arcs.weights[arc]
            if (length > farthest) | (length >= distances[head]) or (chosen[head] and head < node):
                continue
            if length <= wanted[head]:
                was_farthest, wanted[head] = wanted[head] == farthest, -1
                if was_farthest:
                    farthest = -1.0
                    for out in outs:
                        farthest = max(farthest, wanted[arcs.ends[out]])
            distances[head], touched[unsigned(reached)] = length, head
            reached += 1
            size = heap_push(keys, items, size, length, head)
    for place in range(reached):
        distances[touched[place]] = np.inf
    return scanned + signed(len(outs))  # type: ignore[no-any-return]
