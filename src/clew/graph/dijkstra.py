"""Dijkstra's algorithm with a binary heap, from sources or from both ends of a path.

Of nodes at equal costs, the first to be queued is the first to be settled, as in NetworkX. Where
that order does not matter, `rho_stepping` is quicker.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Costs, Flags, Indices, Steps, as_signed, poll_at
from clew.graph.interruptible import taken
from clew.graph.search_tree import SearchTree

#: The states of a node after 0, which is unseen. One that is `BEYOND` was seen only past the limit.
BEYOND, QUEUED, SETTLED = 1, 2, 3
_HEAP, _TIES, _TICKETS, _SETTLED = range(4)
_STEPS_A_PUSH = 16


class Search(NamedTuple):
    """The state of a search in one direction.

    Each push draws a ticket. One heap orders the tickets by cost; all those of the least cost move
    together to a second, which orders them by number.
    """

    states: Flags
    #: By node: its cost so far, and the place in `order` of its parent.
    costs: Costs
    parents: Steps
    order: Indices
    keys: Costs
    tickets: Indices
    #: The node of each ticket.
    holders: Indices
    tied_tickets: Indices
    tied_nodes: Indices
    sizes: NDArray[np.int64]

    def tree(self) -> SearchTree:
        """The nodes settled."""
        order = self.order[: self.sizes[_SETTLED]]
        return SearchTree(order, taken(self.parents, order), as_signed(taken(self.costs, order)))

    def path(self, node: int) -> Indices:
        """The best way found to a node that was queued."""
        parent = self.parents[node]
        before = self.tree().path(parent) if parent >= 0 else self.order[:0]
        return np.append(before, np.uint32(node))

    def beyond(self) -> Indices:
        """The nodes that the limit cut off."""
        return np.flatnonzero(self.states == BEYOND).astype(np.uint32)


def search(
    arcs: Adjacency,
    sources: Indices,
    starting_costs: Costs,
    limit: Any,
    target: int = -1,
    states: Flags | None = None,
) -> Search:
    """Settle nodes until `target`. Those that `states` marks as `SETTLED` are never entered."""
    state = _new_search(arcs, len(sources), states)
    _search(arcs, state, sources, starting_costs, limit, cost_type(arcs.weights).unreached, target)
    return state


def bidirectional_search(
    arcs: Adjacency, back: Adjacency, source: int, target: int
) -> tuple[int, Search, Search]:
    """Return the node where the searches from both ends met, or -1, and those searches."""
    sides = _new_search(arcs, 1), _new_search(back, 1)
    unreached, limit = cost_type(arcs.weights)
    return _bidirectional(arcs, back, *sides, source, target, limit, unreached), *sides


def _new_search(arcs: Adjacency, sources: int, states: Flags | None = None) -> Search:
    n, pushes, dtype = len(arcs.offsets) - 1, len(arcs.heads) + sources, arcs.weights.dtype
    tickets, holders, tied_tickets, tied_nodes = np.empty((4, pushes), np.uint32)
    return Search(
        np.zeros(n, np.uint8) if states is None else states,
        np.empty(n, dtype),
        np.empty(n, np.int32),
        np.empty(n, np.uint32),
        np.empty(pushes, dtype),
        tickets,
        holders,
        tied_tickets,
        tied_nodes,
        np.zeros(4, np.int64),
    )


@kernel
def _search(
    arcs: Adjacency,
    state: Search,
    sources: Indices,
    starting_costs: Costs,
    limit: Any,
    unreached: Any,
    target: int,
) -> None:
    work = 0
    for index in range(len(sources)):
        work = poll_after(work + _STEPS_A_PUSH)
        _relax(state, sources[index], starting_costs[index], -1 - index, limit)
    while state.sizes[_HEAP] + state.sizes[_TIES]:
        work = poll_after(work + _STEPS_A_PUSH)
        node = _pop(state)
        if state.states[node] == SETTLED:
            continue
        place = _settle(state, node)
        if node == target:
            return
        for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
            work = poll_after(work + 2)
            if arcs.weights[arc] != unreached:
                _relax(state, arcs.heads[arc], state.costs[node] + arcs.weights[arc], place, limit)


@kernel
def _bidirectional(
    arcs: Adjacency,
    back: Adjacency,
    state: Search,
    other: Search,
    source: int,
    target: int,
    limit: Any,
    unreached: Any,
) -> int:
    """The sides take turns until one settles a node that the other has."""
    zero = limit - limit
    _relax(state, source, zero, -1, limit)
    _relax(other, target, zero, -1, limit)
    best, middle = (zero, source) if source == target else (unreached, -1)
    work = 0
    while state.sizes[_HEAP] + state.sizes[_TIES] and other.sizes[_HEAP] + other.sizes[_TIES]:
        work = poll_after(work + _STEPS_A_PUSH)
        node = _pop(state)
        if other.states[node] == SETTLED:
            return middle
        if state.states[node] != SETTLED:
            place = _settle(state, node)
            for arc in range(arcs.offsets[node], arcs.offsets[node + 1]):
                work = poll_after(work + 2)
                head, cost = arcs.heads[arc], state.costs[node] + arcs.weights[arc]
                if arcs.weights[arc] == unreached or not _relax(state, head, cost, place, limit):
                    continue
                if other.states[head] >= QUEUED and cost + other.costs[head] < best:
                    best, middle = cost + other.costs[head], head + 0
        arcs, back, state, other = back, arcs, other, state
    return middle


@inline
def _relax(state: Search, node: int, cost: Any, parent: int, limit: Any) -> bool:
    """Queue a node if this cost is its best so far, and say whether it is."""
    known = state.states[node]
    if known == SETTLED or (known == QUEUED and cost >= state.costs[node]):
        return False
    if cost > limit:
        state.states[node] = BEYOND
        return False
    state.states[node], state.costs[node], state.parents[node] = QUEUED, cost, parent
    ticket = state.sizes[_TICKETS]
    state.holders[ticket], state.sizes[_TICKETS] = node, ticket + 1
    state.sizes[_HEAP] = heap_push(state.keys, state.tickets, state.sizes[_HEAP], cost, ticket)
    return True


@inline
def _pop(state: Search) -> int:
    sizes, tied, nodes = state.sizes, state.tied_tickets, state.tied_nodes
    if not sizes[_TIES]:
        least = state.keys[0]
        while sizes[_HEAP] and state.keys[0] == least:
            ticket = state.tickets[0]
            poll_at(sizes[_TIES])
            sizes[_TIES] = heap_push(tied, nodes, sizes[_TIES], ticket, state.holders[ticket])
            sizes[_HEAP] = heap_pop(state.keys, state.tickets, sizes[_HEAP])
    node: int = nodes[0]
    sizes[_TIES] = heap_pop(tied, nodes, sizes[_TIES])
    return node


@inline
def _settle(state: Search, node: int) -> int:
    """Return the node's place in the order."""
    place: int = state.sizes[_SETTLED]
    state.states[node], state.order[place], state.sizes[_SETTLED] = SETTLED, node, place + 1
    return place
