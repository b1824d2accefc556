"""Distances and paths between two nodes of a hierarchy.

Some shortest path goes up the hierarchy and then down. So both ends search upward only, and stop
at the core, whose table joins the nodes that they reach there, as in transit node routing.
"""

from typing import NamedTuple

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.graph.routing.arcs import IN, ORIGINAL, OUT, Floats, Indices, Numbers, row
from clew.graph.routing.hierarchy import FIRST, FIRST_HOPS, MIDDLE, SECOND, Hierarchy, Upward

#: The rows of `Scratch.lists`. The first three are there for each side.
REACHED, _PARENT_ARC, _PARENT, _KEYS, _ITEMS, _PLACES = 0, 2, 4, 6, 7, 8


class Scratch(NamedTuple):
    """One thread's working memory. Between searches, all distances are `inf`."""

    distances: Floats
    lists: Numbers
    #: A path, and the queue of its shortcuts with their places in it.
    unpacking: Numbers


def take_scratch(hierarchy: Hierarchy) -> Scratch:
    """Give it back to `hierarchy.spare` afterwards, unless an exception has left it dirty."""
    try:
        return hierarchy.spare.pop()  # type: ignore[no-any-return]
    except IndexError:
        n = len(hierarchy.nodes)
        lists = np.zeros((_PLACES + 1, n + 1), np.int32)
        return Scratch(np.full((2, n), np.inf), lists, np.empty((3, n), np.int32))


def distances(hierarchy: Hierarchy, sources: Indices, targets: Indices) -> Floats:
    """The distance between each pair of the graph's nodes."""
    scratch, out, ranks = take_scratch(hierarchy), np.empty(len(sources)), hierarchy.ranks
    _distances(hierarchy.arcs, hierarchy.core, ranks[sources], ranks[targets], scratch, out)
    hierarchy.spare.append(scratch)
    return out


def path(hierarchy: Hierarchy, source: int, target: int) -> tuple[float, Numbers]:
    """The cost and the nodes of a shortest path between two of the graph's nodes, if any."""
    scratch = take_scratch(hierarchy)
    shortcuts = hierarchy.hops, hierarchy.halves
    tables = hierarchy.arcs, hierarchy.core, shortcuts, hierarchy.nodes, hierarchy.ranks
    cost, count = _path(*tables, source, target, scratch)
    if count > scratch.unpacking.shape[1]:  # before its loops are erased
        scratch = scratch._replace(unpacking=np.empty((3, count), np.int32))
        cost, count = _path(*tables, source, target, scratch)
    nodes = scratch.unpacking[0, :count].copy()
    hierarchy.spare.append(scratch)
    return cost, nodes


@inline
def search_upward(
    arcs: Upward, start: int, side: int, core: int, scratch: Scratch, keeps_parents: bool
) -> tuple[int, int]:
    """Find the distances along upward arcs, without going on from the first `core` nodes.

    The arcs have no cycle, so nodes are taken in order of rank and each is final when taken.
    Return how many nodes are listed as REACHED, and how many, which come first, are in the core.
    """
    distances, listed = scratch.distances[side], scratch.lists[REACHED + side]
    keys, items = scratch.lists[_KEYS], scratch.lists[_ITEMS]
    distances[unsigned(start)] = 0
    keys[0], items[0], listed[0] = -start, start, start
    size, entries, below = int(start >= core), int(start < core), len(listed)
    while size:
        node = items[0]
        size = heap_pop(keys, items, size)
        below -= 1
        listed[unsigned(below)], here = node, distances[unsigned(node)]
        from_above = np.inf
        for arc in row(arcs.offsets, node, 1 - side):
            from_above = min(from_above, distances[arcs.ends[arc]] + arcs.weights[arc])
        if from_above < here:  # stall-on-demand: no shortest path climbs through this node
            continue
        for arc in row(arcs.offsets, node, side):
            end, length = arcs.ends[arc], here + arcs.weights[arc]
            known = distances[end]
            if known == np.inf and end >= core:
                size = heap_push(keys, items, size, -signed(end), signed(end))
            listed[unsigned(entries)] = end
            entries += (known == np.inf) & (end < core)
            distances[end] = min(known, length)
            if keeps_parents and length < known:
                scratch.lists[_PARENT_ARC + side, end] = arc
                scratch.lists[_PARENT + side, end] = node
    count = entries + len(listed) - below
    for place in range(entries, count):
        listed[unsigned(place)] = listed[unsigned(below + place - entries)]
    return count, entries


@inline
def _meet(
    arcs: Upward, core: Floats, start: int, goal: int, scratch: Scratch, keeps_parents: bool
) -> tuple[float, int, int, int]:
    """The distance, the nodes at which the two upward paths end, and the nodes reached."""
    ups, entries = search_upward(arcs, start, OUT, len(core), scratch, keeps_parents)
    downs, exits = search_upward(arcs, goal, IN, len(core), scratch, keeps_parents)
    forward, backward = scratch.distances[OUT], scratch.distances[IN]
    best, top, other_top = np.inf, 0, 0
    for node in scratch.lists[REACHED + OUT][entries:ups]:
        length = forward[unsigned(node)] + backward[unsigned(node)]
        if length < best:
            best, top, other_top = length, node, node
    for entry in scratch.lists[REACHED + OUT][:entries]:
        across, here = core[unsigned(entry)], forward[unsigned(entry)]
        for exit_ in scratch.lists[REACHED + IN][:exits]:
            length = here + across[unsigned(exit_)] + backward[unsigned(exit_)]
            if length < best:
                best, top, other_top = length, entry, exit_
    for node in scratch.lists[REACHED + OUT][:ups]:
        forward[unsigned(node)] = np.inf
    for node in scratch.lists[REACHED + IN][:downs]:
        backward[unsigned(node)] = np.inf
    return best, top, other_top, ups + downs


@kernel
def _distances(
    arcs: Upward, core: Floats, starts: Numbers, goals: Numbers, scratch: Scratch, out: Floats
) -> None:
    steps = 0
    for pair in range(len(out)):
        out[pair], _, _, work = _meet(arcs, core, starts[pair], goals[pair], scratch, False)
        steps = poll_after(steps + 8 * work)


@kernel
def _path(
    arcs: Upward,
    core: Floats,
    shortcuts: tuple[Numbers, Numbers],
    nodes: Numbers,
    ranks: Numbers,
    source: int,
    target: int,
    scratch: Scratch,
) -> tuple[float, int]:
    """Return a path's cost and its number of nodes, and write those if there is room."""
    (offsets, ends, weights), (_, lists, work) = arcs, scratch
    start, goal = ranks[source], ranks[target]
    cost, top, other_top, _ = _meet(arcs, core, start, goal, scratch, True)
    if cost == np.inf:
        return cost, 0
    # Through the core, the less important end climbs until the two are one.
    while top != other_top:
        side = OUT if top > other_top else IN
        low, high = max(top, other_top), min(top, other_top)
        best, chosen = np.inf, unsigned(0)
        for arc in row(offsets, low, side):
            rest = core[ends[arc], high] if side == OUT else core[high, ends[arc]]
            if weights[arc] + rest < best:
                best, chosen = weights[arc] + rest, arc
        low, child = signed(ends[chosen]), low
        lists[_PARENT_ARC + side, low], lists[_PARENT + side, low] = chosen, child
        top, other_top = (low, high) if side == OUT else (high, low)
    count = _unpack(shortcuts, nodes, start, top, goal, lists, work)
    return cost, count if count > work.shape[1] else _erase_loops(work[0], count, lists[_PLACES])


@inline
def _unpack(
    shortcuts: tuple[Numbers, Numbers],
    nodes: Numbers,
    start: int,
    top: int,
    goal: int,
    lists: Numbers,
    work: Numbers,
) -> int:
    """Replace the shortcuts from `start` up to `top` and down to `goal` by the nodes they pass.

    Each arc's number of edges says where its middle belongs. So shortcuts can be taken from a
    queue in any order, and the processor need not wait for one before it loads the next.
    """
    hops, halves = shortcuts
    climb = descent = 0
    for side, foot in ((OUT, start), (IN, goal)):
        node, climb, descent = top, descent, 0
        while node != foot:
            descent += hops[lists[_PARENT_ARC + side, node]]
            node = lists[_PARENT + side, node]
    count = climb + descent + 1
    if count > work.shape[1]:
        return count
    path, queue, places, size = work[0], work[1], work[2], 0
    path[climb] = nodes[top]
    for side, foot in ((OUT, start), (IN, goal)):
        node, place = top, climb
        while node != foot:
            arc, node = lists[_PARENT_ARC + side, node], lists[_PARENT + side, node]
            before, place = place, place + hops[arc] * (-1 if side == OUT else 1)
            path[place], queue[size], places[size] = nodes[node], arc, min(before, place)
            size += hops[arc] > 1
    taken = 0
    while taken < size:
        shortcut, place = halves[unsigned(queue[unsigned(taken)])], places[unsigned(taken)]
        taken += 1
        middle = place + shortcut[FIRST_HOPS]
        path[unsigned(middle)] = shortcut[MIDDLE]
        for half, begin in ((shortcut[FIRST], signed(place)), (shortcut[SECOND], middle)):
            queue[unsigned(size)], places[unsigned(size)] = half, begin
            size += half != ORIGINAL
    return count


@inline
def _erase_loops(path: Numbers, count: int, places: Numbers) -> int:
    """Cut out the cycles that zero weights allow. `places` may hold anything beforehand."""
    size = 0
    for node in path[:count]:
        place = places[unsigned(node)]
        if (place < size) & (path[unsigned(min(place, count - 1))] == node):
            size = place
        path[unsigned(size)], places[unsigned(node)] = node, size
        size += 1
    return size
