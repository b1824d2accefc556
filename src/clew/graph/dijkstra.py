"""Weighted distances from sources.

The usual route expands the nearest part of the frontier in each round (ρ-stepping, after Dong,
Gu, Sun and Zhang). It needs no heap and no bucket width, and it knows far ahead which memory it
will read, but it may expand a node again. When that happens too often, or sums could overflow,
Dijkstra's algorithm takes over. Both give the same distances, to the last bit.
"""

import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.graph.csr import Adjacency, Flags, Indices, look_ahead

Costs: TypeAlias = NDArray[Any]

FEWEST_SAMPLES, _MOST_SAMPLES = 8, 128
_PILED, _EXPANDED = 1, 2  # bits
#: So many better costs for nodes are collected before they are stored.
OFFERS = 128
_CREDIT = 3  # a node's first expansion pays for so many


class Scale(NamedTuple):
    """The cost that marks a node unreached, and the largest that a distance may be."""

    unreached: Any
    ceiling: Any


_INTEGERS = Scale(np.uint64(2**64 - 1), np.uint64(2**63 - 1))
_FLOATS = Scale(np.float64(np.inf), np.float64(sys.float_info.max))


def scale_of(weights: Costs) -> Scale:
    return _FLOATS if weights.dtype.kind == "f" else _INTEGERS


def allowance(arcs: Adjacency) -> int:
    """How many nodes and arcs the rounds may visit before Dijkstra's algorithm would be quicker."""
    return 4 * (len(arcs.offsets) + len(arcs.heads))


def in_rounds(arcs: Adjacency, weights: Costs, sources: Indices) -> Costs | None:
    """Every node's distance, or None if finding them this way takes too long."""
    n = len(arcs.offsets) - 1
    costs = np.full(n, scale_of(weights).unreached)
    pile, batch = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    piled = np.zeros(n, np.uint8)
    # The rounds earn most of their allowance as they go, so that a hopeless case ends early.
    allowed = allowance(arcs) // 32 + 64
    offers = np.empty(OFFERS, np.uint32), np.empty(OFFERS, costs.dtype)
    finished = _rounds(*arcs[:2], weights, sources, costs, piled, pile, batch, *offers, allowed)
    return costs if finished else None


def dijkstra(arcs: Adjacency, weights: Costs, sources: Indices) -> tuple[Costs, Indices, Flags]:
    """Every node's distance and parent, and which nodes are too far for their distance to fit."""
    n, room = len(arcs.offsets) - 1, len(arcs.heads) + len(sources)
    scale = scale_of(weights)
    costs, parents = np.full(n, scale.unreached), np.empty(n, np.uint32)
    spilled = np.zeros(n, np.uint8)
    heap = (np.empty(room, costs.dtype), np.empty(room, np.uint32))
    _dijkstra(*arcs[:2], weights, np.unique(sources), costs, parents, spilled, *heap, *scale)
    return costs, parents, spilled & (costs == scale.unreached)


@inline
def take_nearest(
    costs: Costs, pile: Indices, size: int, batch: Indices, samples: int
) -> tuple[int, int]:
    """Move the nearest `2 / samples` of the pile, or so, to `batch`. Return the sizes of both."""
    if size == 1:
        batch[0] = pile[0]
        return 0, 1
    stride = max(1, size // samples)
    least = second = max(costs[pile[0]], costs[pile[unsigned(size - 1)]])
    for place in range(stride // 2, size, stride):
        cost = costs[pile[unsigned(place)]]
        least, second = min(least, cost), min(second, max(least, cost))
    limit = least if stride == 1 else second
    kept = taken = 0
    for place in range(size):
        node = pile[unsigned(place)]
        near = costs[node] <= limit
        pile[unsigned(kept)] = batch[unsigned(taken)] = node
        taken += near
        kept += not near
    return kept, taken


@inline
def samples_for(added: int, taken: int) -> int:
    """Take less of a pile that grows quickly, since nearer nodes are then still to come."""
    if added <= taken:
        return FEWEST_SAMPLES
    return min(FEWEST_SAMPLES * added // taken, _MOST_SAMPLES)


@inline
def look_ahead_weighted(
    offsets: Indices, heads: Indices, weights: Costs, batch: Indices, place: int, end: int
) -> None:
    arc = look_ahead(offsets, heads, batch, place, end)
    prefetch(weights, arc)
    prefetch(weights, arc + 8)


@kernel
def _rounds(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    sources: Indices,
    costs: Costs,
    piled: Flags,
    pile: Indices,
    batch: Indices,
    offered: Indices,
    offers: Costs,
    allowed: int,
) -> bool:
    """Most arcs improve nothing. They only read; the others' offers are accepted in bulk."""
    size, samples = 0, FEWEST_SAMPLES
    for source in sources:
        pile[size] = source
        size += piled[source] != _PILED
        costs[source], piled[source] = 0, _PILED
    while size and allowed >= 0:
        allowed -= size >> 4
        kept, taken = take_nearest(costs, pile, size, batch, samples)
        size, count = kept, 0
        for place in range(taken):
            look_ahead_weighted(offsets, heads, weights, batch, place, taken)
            node = batch[place]
            first_time, piled[node] = piled[node] == _PILED, _EXPANDED
            here = costs[node]
            work = 1 + offsets[node + 1] - offsets[node]
            allowed += work * (_CREDIT * first_time - 1)
            for arc in range(offsets[node], offsets[node + 1]):
                head, cost = heads[arc], here + weights[arc]
                offered[unsigned(count)], offers[unsigned(count)] = head, cost
                count += cost < costs[head]
                if count == OFFERS:
                    size, count = _accept(offered, offers, count, costs, piled, pile, size), 0
        size = _accept(offered, offers, count, costs, piled, pile, size)
        samples = samples_for(size - kept, taken)
    return size == 0


@inline
def _accept(
    nodes: Indices, offers: Costs, count: int, costs: Costs, piled: Flags, pile: Indices, size: int
) -> int:
    """Lower the costs of `count` nodes, and pile those not yet piled. Return the pile's size."""
    for place in range(count):
        node = pile[unsigned(size)] = nodes[place]
        costs[node] = min(costs[node], offers[place])
        size += piled[node] & _PILED == 0
        piled[node] |= _PILED
    return size


@kernel
def _dijkstra(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    sources: Indices,
    costs: Costs,
    parents: Indices,
    spilled: Flags,
    keys: Costs,
    items: Indices,
    unreached: Any,
    ceiling: Any,
) -> None:
    size = 0
    for source in sources:
        costs[source], parents[source] = 0, source
        size = heap_push(keys, items, size, costs[source], source)
    while size:
        here, node = keys[0], items[0]
        size = heap_pop(keys, items, size)
        if here > costs[node]:
            continue
        for arc in range(offsets[node], offsets[node + 1]):
            head, cost = heads[arc], here + weights[arc]
            if cost > ceiling:
                spilled[head] |= weights[arc] != unreached
            elif cost < costs[head]:
                costs[head], parents[head] = cost, node
                size = heap_push(keys, items, size, cost, head)
