"""The search for the least weight from both ends of a path, in the rounds of `_weighted`.

It works in arrays with a row for each side, forward and backward, and leaves them clean for the
graph to keep.
"""

from typing import Any

import numpy as np

from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel
from clew.graph.bidirectional_bfs import NO_PATH, bound, reverse
from clew.graph.csr import CACHED_ARCS, Flags, Indices
from clew.graph.dijkstra import (
    FEWEST_SAMPLES,
    OFFERS,
    Costs,
    allowance,
    look_ahead_weighted,
    samples_for,
    scale_of,
    take_nearest,
)
from clew.graph.model import Graph

_GAVE_UP = -1


def least_weight(graph: Graph, source: int, target: int) -> tuple[list[Any], Any] | None:
    """The names along a path, if any, and its weight; None if the search takes too long."""
    try:
        search = graph._spare_for_weight.pop()
    except IndexError:
        n, allowed = graph.node_count, 2 * allowance(graph._arcs)
        costs = np.full((2, n), scale_of(graph._arcs.weights).unreached)
        batch = np.empty(2 * n + 1, np.uint32)
        work = (costs, np.zeros((2, n), np.uint8), np.empty((6, n + 1), np.uint32), batch)
        offers = np.empty(OFFERS, costs.dtype), np.empty((2, OFFERS), np.uint32)
        meet = bound(_meet_weighted, *graph._arcs, *graph._back, allowed, *work, *offers)
        search = meet, batch.data
    meet, found = search
    length, cost = meet(source, target)
    path = None if length == _GAVE_UP else (graph.names._list(found[:length]), cost)
    graph._spare_for_weight.append(search)
    return path


@inline
def _climb(parents: Indices, node: int, path: Indices, length: int) -> int:
    """Append the way from `node` to the root, which is its own parent. Return the new length."""
    while True:
        path[length] = node
        length += 1
        if parents[node] == node:
            return length
        node = parents[node]


@inline
def _descend(parents: Indices, node: int, path: Indices) -> int:
    """Write the way from the root to `node`, and return its length."""
    return reverse(path, _climb(parents, node, path, 0))


@kernel
def descend(parents: Indices, node: int, path: Indices) -> int:
    """Write the way from the root to `node`, and return its length."""
    return _descend(parents, node, path)


@kernel
def _meet_weighted(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    back_offsets: Indices,
    tails: Indices,
    back_weights: Costs,
    allowed: int,
    all_costs: Costs,
    all_piled: Flags,
    lists: Indices,
    batch: Indices,
    offers: Costs,
    offered: Indices,
    source: int,
    target: int,
) -> tuple[int, Any]:
    """Give the smaller pile a round until no better meeting is left.

    Return the length of the path, which is left in `batch`, and its weight. A side's `low` is a
    cost below which all its nodes have been expanded for good.
    """
    piles, all_parents, all_touched = lists[:2], lists[2:4], lists[4:]
    unreached = all_costs[0, source]
    for side in range(2):
        root = target if side else source
        piles[side, 0] = all_touched[side, 0] = all_parents[side, root] = root
        all_costs[side, root] = 0
    side, size, count, other_size, other_count = 0, 1, 1, 1, 1
    low = other_low = all_costs[0, source]
    best, middle = (low, source) if source == target else (unreached, -1)
    samples = FEWEST_SAMPLES
    while size and low + other_low < best and allowed >= 0:
        if size > other_size:
            side, size, other_size, low, other_low = 1 - side, other_size, size, other_low, low
            count, other_count = other_count, count
        rows, ends = (back_offsets, tails) if side else (offsets, heads)
        lengths = back_weights if side else weights
        costs, piled, pile = all_costs[side], all_piled[side], piles[side]
        own = (costs, piled, pile, all_parents[side], all_touched[side])
        other_costs = all_costs[1 - side]
        allowed -= size >> 4
        kept, taken = take_nearest(costs, pile, size, batch, samples)
        tally, waiting = (kept, count, best, middle), 0
        for place in range(taken):
            if len(heads) > CACHED_ARCS:
                look_ahead_weighted(rows, ends, lengths, batch, place, taken)
            node = batch[place]
            piled[node] = 0
            here = costs[node]
            if here + other_low >= best:  # a better path cannot go on from here
                continue
            allowed -= 1 + rows[node + 1] - rows[node]
            for arc in range(rows[node], rows[node + 1]):
                head, cost, slot = ends[arc], here + lengths[arc], unsigned(waiting)
                offers[slot], offered[0, slot], offered[1, slot] = cost, head, node
                waiting += (cost < costs[head]) & (cost + other_low < best)
                if waiting == OFFERS:
                    tally = _accept(offers, offered, own, other_costs, unreached, tally)
                    best, waiting = tally[2], 0
        tally = _accept(offers[:waiting], offered, own, other_costs, unreached, tally)
        size, count, best, middle = tally
        samples = samples_for(size - kept, taken)
        low = unreached
        for place in range(size):
            low = min(low, costs[pile[place]])
    for row, used in ((side, count), (1 - side, other_count)):
        for place in range(used):
            node = all_touched[row, place]
            all_costs[row, node], all_piled[row, node] = unreached, 0
    if allowed < 0 or middle < 0:
        return _GAVE_UP if allowed < 0 else NO_PATH, unreached
    length = _join_halves(all_parents, middle, all_piled[0], batch)
    return length, _weigh(offsets, heads, weights, batch[:length], unreached)


@inline
def _accept(
    offers: Costs,
    offered: Indices,
    own: tuple[Costs, Flags, Indices, Indices, Indices],
    other_costs: Costs,
    unreached: Any,
    tally: tuple[int, int, Any, int],
) -> tuple[int, int, Any, int]:
    """Lower the costs of the nodes `offered[0]`, which `offered[1]` lead to.

    The tally is how many nodes are piled and touched, and the best meeting's cost and node.
    """
    costs, piled, pile, parents, touched = own
    size, count, best, middle = tally
    for place in range(len(offers)):
        node, cost = offered[0, place], offers[place]
        touched[unsigned(count)] = pile[unsigned(size)] = node
        count += costs[node] == unreached
        size += 1 - piled[node]
        parents[node] = select(cost < costs[node], offered[1, place], parents[node])
        costs[node], piled[node] = min(cost, costs[node]), 1
        if other_costs[node] != unreached and cost + other_costs[node] < best:
            best, middle = cost + other_costs[node], signed(node)
    return size, count, best, middle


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
    return _climb(parents[1], middle, path, _descend(parents[0], middle, path) - 1)


@inline
def _weigh(offsets: Indices, heads: Indices, weights: Costs, path: Indices, unreached: Any) -> Any:
    """Add up the cheapest arc of each step, in the order that a search from the start would."""
    total = weights.dtype.type(0)
    for step in range(len(path) - 1):
        cheapest = unreached
        for arc in range(offsets[path[step]], offsets[path[step] + 1]):
            if heads[arc] == path[step + 1]:
                cheapest = min(cheapest, weights[arc])
        total += cheapest
    return total
