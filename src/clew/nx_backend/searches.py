"""Searches that break every tie as NetworkX's do, and record the tree that they make."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.heap import heap_pop, heap_push
from clew._core.jit import kernel
from clew.graph.bfs import spread
from clew.graph.csr import Adjacency, Flags, Indices, Steps, look_ahead
from clew.graph.dijkstra import Costs

_SEEN, _SETTLED = 1, 2
_HEAP, _TIES, _PUSHED = range(3)


class SearchTree(NamedTuple):
    """Nodes in the order visited, and each node's parent. A root is its own."""

    order: Indices
    parents: Indices


class Settled(NamedTuple):
    """What Dijkstra's algorithm found. The arrays by node have a row for each side."""

    order: Indices
    costs: Costs
    parents: Indices
    #: The arc from the parent.
    arcs: Indices
    #: The target, or the node at which the sides met; -1 if there is no path.
    end: int


def levels(arcs: Adjacency, sources: Indices, limit: float | None) -> tuple[Indices, Steps]:
    """The nodes in breadth-first order, down to the level `limit`, and the level of each."""
    order, steps = spread(arcs, sources)
    depths = steps.take(order)
    if limit is None or limit >= len(order):
        return order, depths
    count = depths.searchsorted(math.ceil(max(limit, 0)), "right")
    return order[:count], depths[:count]


def breadth_first(arcs: Adjacency, source: Indices, limit: float | None) -> SearchTree:
    order, _ = levels(arcs, source, limit)
    parents = np.empty(len(arcs.offsets) - 1, np.uint32)
    _adopt(*arcs[:2], order, parents)
    return SearchTree(order, parents)


def depth_first(arcs: Adjacency, roots: Indices, limit: float | None) -> tuple[SearchTree, Indices]:
    """Also return the nodes as the search leaves them, but for those at the depth `limit`."""
    n = len(arcs.offsets) - 1
    entered, left, parents, cursors = (np.empty(n, np.uint32) for _ in range(4))
    deepest = math.inf if limit is None else float(limit)
    work: tuple[Any, ...] = (np.zeros(n, np.uint8), cursors, parents, entered, left)
    count, finished = _walk(*arcs[:2], roots, deepest, *work)
    return SearchTree(entered[:count], parents), left[:finished]


def dijkstra(sides: list[Adjacency], roots: Indices, target: int, cutoff: Any) -> Settled:
    """Search from `roots` until `target`; or with two sides, from a root each until they meet."""
    n, kind = len(sides[0].offsets) - 1, sides[0].weights.dtype
    shape, room = (len(sides), n), len(sides[0].heads) + len(roots)
    if kind == np.float64:
        ceiling = math.inf if cutoff is None else float(cutoff)
    else:
        ceiling = 2**62 if cutoff is None else math.floor(min(max(cutoff, -1), 2**62))
    costs, parents, arcs = (
        np.empty(shape, kind),
        np.empty(shape, np.uint32),
        np.empty(shape, np.uint32),
    )
    order = np.empty(n, np.uint32)
    queues = (np.empty((len(sides), room), kind), np.empty((len(sides), 4, room), np.uint32))
    states, sizes = np.zeros(shape, np.uint8), np.zeros((2, 3), np.int64)
    found: tuple[Any, ...] = (states, costs, parents, arcs, order, sizes)
    count, end = _settle(*sides[0], *sides[-1], roots, target, ceiling, *queues, *found)
    return Settled(order[:count], costs, parents, arcs, end)


@kernel
def _adopt(offsets: Indices, heads: Indices, order: Indices, parents: Indices) -> None:
    """Replay a breadth-first search: the next node of `order` is the child of who first has it."""
    parents[order[0]], adopted = order[0], 1
    for place in range(len(order)):
        look_ahead(offsets, heads, order, place, len(order))
        node = order[place]
        for arc in range(offsets[node], offsets[node + 1]):
            if adopted == len(order):
                return
            parents[order[adopted]] = node
            adopted += heads[arc] == order[adopted]


@kernel
def _walk(
    offsets: Indices,
    heads: Indices,
    roots: Indices,
    deepest: float,
    seen: Flags,
    cursors: Indices,
    parents: Indices,
    entered: Indices,
    left: Indices,
) -> tuple[int, int]:
    count = finished = 0
    for root in roots:
        if seen[root]:
            continue
        seen[root], cursors[root], parents[root], entered[count] = 1, offsets[root], root, root
        node, depth, count = root, 1, count + 1
        while depth:
            if cursors[node] == offsets[node + 1]:
                left[finished] = node
                node, depth, finished = parents[node], depth - 1, finished + 1
                continue
            head = heads[cursors[node]]
            cursors[node] += 1
            if not seen[head]:
                seen[head], parents[head], entered[count] = 1, node, head
                count += 1
                if depth < deepest:
                    node, depth, cursors[head] = head, depth + 1, offsets[head]
    return count, finished


@kernel
def _settle(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    back_offsets: Indices,
    tails: Indices,
    back_weights: Costs,
    roots: Indices,
    target: int,
    ceiling: Any,
    all_keys: Costs,
    queues: Indices,
    states: Flags,
    costs: Costs,
    parents: Indices,
    arcs: Indices,
    order: Indices,
    sizes: NDArray[np.int64],
) -> tuple[int, int]:
    """Of equal costs, the first to be pushed is the first to be settled.

    Each push draws a ticket. One heap orders tickets by cost; all those of the least cost move
    together to a second, which orders them by number.
    """
    last_side = len(states) - 1
    for place in range(len(roots)):
        side, root = place & last_side, roots[place]
        ticket = sizes[side, _PUSHED]
        all_keys[side, ticket], queues[side, 0, ticket], queues[side, 1, ticket] = 0, ticket, root
        sizes[side, _HEAP] = sizes[side, _PUSHED] = ticket + 1
        states[side, root], costs[side, root], parents[side, root] = _SEEN, 0, root
    side, count, best, middle = last_side, 0, ceiling, -1
    while sizes[side, _HEAP] + sizes[side, _TIES]:
        side ^= last_side
        keys, tickets, holders = all_keys[side], queues[side, 0], queues[side, 1]
        tied, tied_nodes, size = queues[side, 2], queues[side, 3], sizes[side]
        if not size[_TIES]:
            least = keys[0]
            while size[_HEAP] and keys[0] == least:
                size[_TIES] = heap_push(
                    tied, tied_nodes, size[_TIES], tickets[0], holders[tickets[0]]
                )
                size[_HEAP] = heap_pop(keys, tickets, size[_HEAP])
        node = tied_nodes[0]
        size[_TIES] = heap_pop(tied, tied_nodes, size[_TIES])
        if states[side, node] == _SETTLED:
            continue
        if last_side and states[1 - side, node] == _SETTLED:
            return count, middle
        states[side, node], order[count] = _SETTLED, node
        count += 1 - last_side
        if node == target:
            return count, target
        rows, ends = (back_offsets, tails) if side else (offsets, heads)
        lengths = back_weights if side else weights
        for arc in range(rows[node], rows[node + 1]):
            head, cost = ends[arc], costs[side, node] + lengths[arc]
            if cost <= ceiling and (not states[side, head] or cost < costs[side, head]):
                states[side, head], costs[side, head] = _SEEN, cost
                parents[side, head], arcs[side, head], holders[size[_PUSHED]] = node, arc, head
                size[_HEAP] = heap_push(keys, tickets, size[_HEAP], cost, size[_PUSHED])
                size[_PUSHED] += 1
                met = last_side and states[1 - side, head]
                if met and (middle < 0 or cost + costs[1 - side, head] < best):
                    best, middle = cost + costs[1 - side, head], head
    return count, -1
