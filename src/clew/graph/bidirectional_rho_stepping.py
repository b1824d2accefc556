"""The search for the least weight from both ends of a path, in the rounds of ρ-stepping."""

from typing import Any, NamedTuple

import numpy as np

from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.slabs import filled
from clew.graph.bidirectional_bfs import reverse
from clew.graph.costs import cost_type
from clew.graph.csr import CACHED_ARCS, Adjacency, Costs, Flags, Indices, poll_at, poll_for_row
from clew.graph.rho_stepping import (
    FEWEST_SAMPLES,
    UPDATES,
    prefetch_weighted_rows,
    samples_for,
    take_nearest,
)

GAVE_UP = -1


class Workspace(NamedTuple):
    """Arrays with a row for each side, forward and backward. The first two are kept clean."""

    costs: Costs
    in_frontier: Flags
    frontiers: Indices
    parents: Indices
    touched: Indices
    #: The nodes of a round, and at the end the path.
    batch: Indices
    #: Better costs that wait to be stored; their nodes, and below those their parents.
    updated_costs: Costs
    updated_nodes: Indices


def new_workspace(arcs: Adjacency) -> Workspace:
    n, dtype = len(arcs.offsets) - 1, arcs.weights.dtype
    frontiers, parents, touched = np.empty((3, 2, n + 1), np.uint32)
    return Workspace(
        filled((2, n), cost_type(arcs.weights).unreached, dtype),
        np.zeros((2, n), np.uint8),
        frontiers,
        parents,
        touched,
        np.empty(2 * n + 1, np.uint32),
        np.empty(UPDATES, dtype),
        np.empty((2, UPDATES), np.uint32),
    )


@kernel
def search(
    arcs: Adjacency, back: Adjacency, work: Workspace, sources: int, targets: int, budget: int
) -> tuple[int, Any]:
    """Give the smaller frontier a round until no better meeting is left.

    The frontiers begin with the two ends. Return the number of nodes in the path, 0 or `GAVE_UP`,
    and its weight. A side's `low` is a cost below which all its nodes have been expanded for good.
    """
    batch, updates, updated = work.batch, work.updated_costs, work.updated_nodes
    unreached = best = work.costs[0, 0]
    low = other_low = work.costs.dtype.type(0)
    middle = -1
    for side in range(2):
        for place in range(targets if side else sources):
            root = work.touched[side, place] = work.frontiers[side, place]
            work.costs[side, root], work.parents[side, root] = low, root
            work.in_frontier[side, root] = 1
            if middle < 0 and work.in_frontier[1 - side, root]:
                best, middle = low, signed(root)
    side, size, count, other_size, other_count = 0, sources, sources, targets, targets
    samples, steps = FEWEST_SAMPLES, 0
    while size and other_size and low + other_low < best and budget >= 0:
        if size > other_size:
            side, size, other_size, low, other_low = 1 - side, other_size, size, other_low, low
            count, other_count = other_count, count
        offsets, heads, weights = back if side else arcs
        costs, flags, frontier = work.costs[side], work.in_frontier[side], work.frontiers[side]
        own = (costs, flags, frontier, work.parents[side], work.touched[side])
        other_costs = work.costs[1 - side]
        budget -= size >> 4
        steps += size
        kept, taken = take_nearest(costs, frontier, size, batch, samples)
        tally, waiting = (kept, count, best, middle), 0
        for place in range(taken):
            node = batch[place]
            if len(heads) > CACHED_ARCS:
                prefetch_weighted_rows(offsets, heads, weights, batch, place, taken)
                steps = poll_for_row(steps, offsets, node)
            flags[node] = 0
            here = costs[node]
            if here + other_low >= best:  # a better path cannot go on from here
                continue
            budget -= 1 + offsets[node + 1] - offsets[node]
            for arc in range(offsets[node], offsets[node + 1]):
                head, cost, slot = heads[arc], here + weights[arc], unsigned(waiting)
                updates[slot], updated[0, slot], updated[1, slot] = cost, head, node
                waiting += (cost < costs[head]) & (cost + other_low < best)
                if waiting == UPDATES:
                    tally = _store(updates, updated, own, other_costs, unreached, tally)
                    best, waiting = tally[2], 0
        tally = _store(updates[:waiting], updated, own, other_costs, unreached, tally)
        size, count, best, middle = tally
        samples = samples_for(size - kept, taken)
        low = unreached
        for place in range(size):
            low = min(low, costs[frontier[place]])
    for row, used in ((side, count), (1 - side, other_count)):
        for place in range(used):
            poll_at(place)
            node = work.touched[row, place]
            work.costs[row, node], work.in_frontier[row, node] = unreached, 0
    if budget < 0 or middle < 0:
        return GAVE_UP if budget < 0 else 0, unreached
    length = _join_halves(work.parents, middle, work.in_frontier[0], batch)
    return length, path_weight(arcs, batch[:length], unreached)


@kernel
def path_weight(arcs: Adjacency, path: Indices, unreached: Any) -> Any:
    """Add up the cheapest arc of each step, in the order that a search from the start would."""
    total, steps = arcs.weights.dtype.type(0), 0
    for step in range(len(path) - 1):
        steps = poll_for_row(steps, arcs.offsets, path[step])
        cheapest = unreached
        for arc in range(arcs.offsets[path[step]], arcs.offsets[path[step] + 1]):
            if arcs.heads[arc] == path[step + 1]:
                cheapest = min(cheapest, arcs.weights[arc])
        total += cheapest
    return total


@inline
def _store(
    updates: Costs,
    updated: Indices,
    own: tuple[Costs, Flags, Indices, Indices, Indices],
    other_costs: Costs,
    unreached: Any,
    tally: tuple[int, int, Any, int],
) -> tuple[int, int, Any, int]:
    """Lower the costs of the nodes `updated[0]`, which `updated[1]` lead to.

    The tally is the frontier's size, the nodes touched, and the best meeting's cost and node.
    """
    costs, flags, frontier, parents, touched = own
    size, count, best, middle = tally
    for place in range(len(updates)):
        node, cost = updated[0, place], updates[place]
        touched[unsigned(count)] = frontier[unsigned(size)] = node
        count += costs[node] == unreached
        size += 1 - flags[node]
        parents[node] = select(cost < costs[node], updated[1, place], parents[node])
        costs[node], flags[node] = min(cost, costs[node]), 1
        if other_costs[node] != unreached and cost + other_costs[node] < best:
            best, middle = cost + other_costs[node], signed(node)
    return size, count, best, middle


@inline
def _climb(parents: Indices, node: int, path: Indices, length: int) -> int:
    """Append the way from `node` to a root, which is its own parent. Return the new length."""
    while True:
        poll_at(length)
        path[length] = node
        length += 1
        if parents[node] == node:
            return length
        node = parents[node]


@inline
def _join_halves(parents: Indices, middle: int, marks: Flags, path: Indices) -> int:
    """Write the path through `middle`, less any weightless loop that rounding has left there."""
    first_half = _climb(parents[0], middle, path, 0)
    both = _climb(parents[1], middle, path, first_half)
    for place in range(first_half):
        marks[path[place]] = 1
    for place in range(first_half, both):
        middle = path[place] if marks[path[place]] else middle
    for place in range(first_half):
        marks[path[place]] = 0
    first_half = reverse(path, _climb(parents[0], middle, path, 0))
    return _climb(parents[1], middle, path, first_half - 1)
