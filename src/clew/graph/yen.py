"""The k shortest paths without loops, by Yen's algorithm with Lawler's partition.

The paths are grown from the target back to the source, whose distances are found first. An arc's
*reduced* weight is what it adds to a shortest path, so Dijkstra's algorithm on reduced weights is
A* with a perfect heuristic, and negative weights vanish. A branch is searched only once the
cheapest arc that begins it could make it the next path.
"""

import heapq
import math
from collections.abc import Hashable, Iterator
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from clew._core.checks import whole_number
from clew._core.jit import kernel
from clew._core.slabs import filled
from clew.graph import dijkstra
from clew.graph.arguments import Sources, checked, position_of
from clew.graph.bidirectional_rho_stepping import path_weight
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Costs, Flags, Indices, as_signed, as_stored, poll_for_row
from clew.graph.interruptible import blocks, listed
from clew.graph.model import Graph
from clew.graph.paths import Path, uses_weights
from clew.graph.single_source import tree_from, weighted_arcs

_OFF_PATH = 2**32 - 1


def k_shortest_paths(
    graph: Graph, source: Hashable, target: Hashable, k: int, *, weighted: bool = True
) -> list[Path]:
    """The `k` cheapest paths that repeat no node, cheapest first; all if there are fewer.

    Paths differ if their nodes do. Weights may be negative.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")], weights=[1, 1, 5])
    >>> k_shortest_paths(g, "a", "c", 3)
    [Path(nodes=['a', 'b', 'c'], cost=2), Path(nodes=['a', 'c'], cost=5)]

    Raises:
        CycleError: the source leads to a negative cycle.
    """
    start = position_of(checked(graph), source, "source")
    goal = position_of(graph, target, "target")
    k, weighted = whole_number("k", k), uses_weights(graph, weighted)
    sources = Sources(np.array([start], np.uint32))
    tree = tree_from(graph, sources, math.inf, False, weighted)
    if not len(places := np.flatnonzero(tree.order == goal)):
        return []
    back, _ = weighted_arcs(graph, sources, weighted, reverse=True)
    kind, dtype = cost_type(back.weights), back.weights.dtype
    distances = np.empty(graph.node_count, dtype)
    states = filled(distances.shape, dijkstra.SETTLED, np.uint8)
    for block in blocks(len(tree.order)):
        costs = tree.depths[block] if tree.costs is None else as_stored(tree.costs[block])
        distances[tree.order[block]], states[tree.order[block]] = costs, 0
    reduced = back._replace(weights=np.empty_like(back.weights))
    _reduce(*back, distances, states, *kind, reduced.weights)
    shortest, paths = as_signed(distances).item(goal), []
    found = _cheapest_first(reduced, states, tree.path(places[0])[::-1].copy())
    for nodes, extra in islice(found, min(k, 2**62)):
        if nodes is None:
            raise kind.overflow(target)
        nodes, cost = nodes[::-1].copy(), shortest + extra
        if dtype.kind == "f":  # added up as for any other path
            cost = path_weight(graph._arcs, nodes, kind.unreached)
        if cost > kind.ceiling.item():
            raise kind.overflow(target)
        paths.append(Path(graph.names._list(nodes), cost))
    return sorted(paths, key=lambda path: path.cost)


class _Branch(NamedTuple):
    """The paths that follow `nodes` up to the index `fork`, and go next to no `banned` node."""

    nodes: Indices
    #: The reduced cost of `nodes` as far as each of them.
    costs: list[Any]
    fork: int
    banned: tuple[int, ...]


def _cheapest_first(arcs: Adjacency, states: Flags, first: Indices) -> Iterator[tuple[Any, Any]]:
    """Yield each path with its reduced cost; or None for a path whose cost overflows."""
    kind, ranks = cost_type(arcs.weights), filled(states.shape, _OFF_PATH, np.uint32)
    # A branch waits with a lower bound until it is searched, and then with its best path's cost.
    tickets = count(1)
    heap: list[tuple[Any, bool, int, _Branch]] = [
        (0, False, 0, _Branch(first, [0] * len(first), 0, ()))
    ]
    overflowed = False
    while heap:
        cost, is_bound, _, branch = heapq.heappop(heap)
        if is_bound:
            best, too_far = _best_of(arcs, states, branch)
            overflowed |= too_far
            if best is not None:
                heapq.heappush(heap, (best.costs[-1], False, next(tickets), best))
            continue
        nodes, costs, fork, banned = branch
        yield nodes, cost
        detours = filled((len(nodes) - 1,), kind.unreached, arcs.weights.dtype)
        _cheapest_detours(*arcs, nodes, fork, ranks, detours)
        for index in listed(np.flatnonzero(detours != kind.unreached)):
            avoided = (*banned * (index == fork), nodes.item(index + 1))
            bound = costs[index] + detours.item(index)
            heapq.heappush(
                heap, (bound, True, next(tickets), _Branch(nodes, costs, index, avoided))
            )
    if overflowed:
        yield None, None


def _best_of(arcs: Adjacency, states: Flags, branch: _Branch) -> tuple[_Branch | None, bool]:
    """The branch with its best path as its nodes, if it has one; else whether a cost overflowed."""
    nodes, costs, fork, banned = branch
    states, row = states.copy(), slice(*arcs.offsets[nodes[fork] : nodes[fork] + 2])
    states[nodes[: fork + 1]] = dijkstra.SETTLED
    kind, heads, weights = cost_type(arcs.weights), arcs.heads[row], arcs.weights[row]
    allowed = (heads[:, None] != banned).all(axis=1) & (weights != kind.unreached)
    end = nodes.item(-1)
    found = dijkstra.search(arcs, heads[allowed], weights[allowed], kind.ceiling, end, states)
    if found.states[end] != dijkstra.SETTLED:
        return None, len(found.beyond()) > 0
    rest = found.tree().path(-1)
    rest_costs = [costs[fork] + cost for cost in listed(found.costs[rest])]
    path = np.concatenate((nodes[: fork + 1], rest))
    return _Branch(path, costs[: fork + 1] + rest_costs, fork, banned), False


@kernel
def _reduce(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    distances: Costs,
    excluded: Flags,
    unreached: Any,
    ceiling: Any,
    reduced: Costs,
) -> None:
    """A weight that overflows is kept at the ceiling or just past it, where it is still an arc."""
    one, steps = reduced.dtype.type(1), 0
    for node in range(len(distances)):
        steps = poll_for_row(steps, offsets, node)
        for arc in range(offsets[node], offsets[node + 1]):
            extra = max(distances[heads[arc]] + weights[arc] - distances[node], one - one)
            is_infinite = extra == weights[arc] == unreached
            is_no_way = excluded[node] or excluded[heads[arc]] or is_infinite
            reduced[arc] = unreached if is_no_way else min(extra, ceiling + one)


@kernel
def _cheapest_detours(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    path: Indices,
    first: int,
    ranks: Indices,
    detours: Costs,
) -> None:
    """From `path[first]` on, find each node's cheapest arc that leaves the path or skips ahead."""
    for index in range(len(path)):
        ranks[path[index]] = index
    steps = 0
    for index in range(first, len(path) - 1):
        steps = poll_for_row(steps, offsets, path[index])
        for arc in range(offsets[path[index]], offsets[path[index] + 1]):
            if ranks[heads[arc]] > index + 1:
                detours[index] = min(detours[index], weights[arc])
    for node in path:
        ranks[node] = _OFF_PATH
