"""Weighted distances by ρ-stepping, after Dong, Gu, Sun and Zhang.

Each round expands the nearest part of the frontier. That needs no heap and no bucket width, and it
knows far ahead which memory it will read, but it may expand a node again. When that happens too
often it gives up, and Dijkstra's algorithm takes over with the same distances, to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np

from clew._core.bits import prefetch, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Costs, Flags, Indices, poll_at, prefetch_rows

FEWEST_SAMPLES, _MOST_SAMPLES = 8, 128
#: So many better costs for nodes are collected before they are stored.
UPDATES = 128
_IN_FRONTIER, _EXPANDED = 1, 2  # bits
_CREDIT = 3  # a node's first expansion pays for so many


class Workspace(NamedTuple):
    """Before a search, `costs` are unreached and `flags` 0. After it, flags mark those reached."""

    costs: Costs
    flags: Flags
    frontier: Indices
    batch: Indices
    updated_nodes: Indices
    updated_costs: Costs


def new_workspace(arcs: Adjacency) -> Workspace:
    n, dtype = len(arcs.offsets) - 1, arcs.weights.dtype
    return Workspace(
        filled((n,), cost_type(arcs.weights).unreached, dtype),
        np.zeros(n, np.uint8),
        np.empty(n + 1, np.uint32),
        np.empty(n + 1, np.uint32),
        np.empty(UPDATES, np.uint32),
        np.empty(UPDATES, dtype),
    )


def work_budget(arcs: Adjacency) -> int:
    """How many nodes and arcs the rounds may visit before Dijkstra's algorithm would be quicker."""
    return 4 * (len(arcs.offsets) + len(arcs.heads))


def search(
    arcs: Adjacency, sources: Indices, starting_costs: Costs, limit: Any, work: Workspace
) -> bool:
    """Fill in the costs up to `limit`, or return False if that takes too long."""
    # The rounds earn most of their budget as they go, so that a hopeless case ends early.
    return _search(arcs, sources, starting_costs, limit, work, work_budget(arcs) // 32 + 64)


@inline
def take_nearest(
    costs: Costs, frontier: Indices, size: int, batch: Indices, samples: int
) -> tuple[int, int]:
    """Move the nearest `2 / samples` of the frontier, or so, to `batch`. Return both sizes."""
    if size == 1:
        batch[0] = frontier[0]
        return 0, 1
    stride = max(1, size // samples)
    least = second = max(costs[frontier[0]], costs[frontier[unsigned(size - 1)]])
    for place in range(stride // 2, size, stride):
        cost = costs[frontier[unsigned(place)]]
        least, second = min(least, cost), min(second, max(least, cost))
    threshold = least if stride == 1 else second
    kept = taken = 0
    for place in range(size):
        poll_at(place)
        node = frontier[unsigned(place)]
        near = costs[node] <= threshold
        frontier[unsigned(kept)] = batch[unsigned(taken)] = node
        taken += near
        kept += not near
    return kept, taken


@inline
def samples_for(added: int, taken: int) -> int:
    """Take less of a frontier that grows quickly, since nearer nodes are then still to come."""
    if added <= taken:
        return FEWEST_SAMPLES
    return min(FEWEST_SAMPLES * added // taken, _MOST_SAMPLES)


@inline
def prefetch_weighted_rows(
    offsets: Indices, heads: Indices, weights: Costs, batch: Indices, place: int, end: int
) -> None:
    arc = prefetch_rows(offsets, heads, batch, place, end)
    prefetch(weights, arc)
    prefetch(weights, arc + 8)


@kernel
def _search(
    arcs: Adjacency,
    sources: Indices,
    starting_costs: Costs,
    limit: Any,
    work: Workspace,
    budget: int,
) -> bool:
    """Most arcs improve nothing. They only read, and the others' updates are stored in bulk."""
    offsets, heads, weights = arcs
    costs, flags, frontier, batch, nodes, updates = work
    samples, steps = FEWEST_SAMPLES, 0
    size = _store(sources, starting_costs, len(sources), limit, work, 0)
    while size and budget >= 0:
        budget -= size >> 4
        steps += size
        kept, taken = take_nearest(costs, frontier, size, batch, samples)
        size, count = kept, 0
        for place in range(taken):
            prefetch_weighted_rows(offsets, heads, weights, batch, place, taken)
            node = batch[place]
            first_time, flags[node] = flags[node] == _IN_FRONTIER, _EXPANDED
            here = costs[node]
            visits = 1 + signed(offsets[node + 1]) - signed(offsets[node])
            budget += visits * (_CREDIT * first_time - 1)
            steps = poll_after(steps + 4 * visits)
            for arc in range(offsets[node], offsets[node + 1]):
                head, cost = heads[arc], here + weights[arc]
                nodes[unsigned(count)], updates[unsigned(count)] = head, cost
                count += cost < costs[head]
                if count == UPDATES:
                    size, count = _store(nodes, updates, count, limit, work, size), 0
        size = _store(nodes, updates, count, limit, work, size)
        samples = samples_for(size - kept, taken)
    return size == 0


@inline
def _store(
    nodes: Indices, updates: Costs, count: int, limit: Any, work: Workspace, size: int
) -> int:
    """Lower the costs of `count` nodes, and put them in the frontier. Return its size."""
    for place in range(count):
        if updates[place] <= limit:
            node = work.frontier[unsigned(size)] = nodes[place]
            work.costs[node] = min(work.costs[node], updates[place])
            size += work.flags[node] & _IN_FRONTIER == 0
            work.flags[node] |= _IN_FRONTIER
    return size
