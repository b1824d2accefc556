"""Betweenness centrality, by Brandes's algorithm.

From each source, list the arcs that lie on shortest paths, tails before heads. One pass along that
list counts the paths to each node, and one pass back shares out the credit for them.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.bits import signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Indices, poll_at
from clew.graph.many_sources import threads_for, with_weights_if
from clew.graph.model import Graph
from clew.graph.rho_stepping import Workspace, new_workspace
from clew.graph.single_source import fill_costs

Floats = NDArray[np.float64]

#: Sources are summed in fixed groups, and the groups in order, so threads change no rounding.
_MAX_GROUPS, _MIN_GROUP = 256, 32
_GROUPS_PER_THREAD = 4  # that are held at a time
_UNSEEN = 2**31 - 1
_MAX_PATHS = 1e300
_LANES = 8  # arcs that are copied at once; arrays of arcs have so many spare places


def betweenness(
    graph: Graph,
    *,
    weighted: bool = True,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
) -> Floats:
    """Each node's share of the shortest paths between other nodes, averaged over all such pairs.

    That is NetworkX's scale. A path is a sequence of nodes, so repeated edges count once.
    Weights are lengths; `weighted=False` counts edges. O(n m) without weights.

    >>> betweenness(Graph.from_edges([[0, 1], [1, 2], [1, 3], [2, 3]], directed=False)).round(2)
    array([0.  , 0.67, 0.  , 0.  ])

    Raises:
        InputError: a weight is negative, or a cycle weighs nothing, so that paths have no end.
    """
    given = with_weights_if(weighted, graph, "betweenness")
    n = given.node_count
    threads, groups = threads_for(given, n, threads), min(_MAX_GROUPS, -(-n // _MIN_GROUP))

    def bytes_for(count: int) -> int:
        sums = 8 * n * min(groups, _GROUPS_PER_THREAD * count)
        return sums + (count + 2) * (48 * n + 24 * given.edge_count)

    with Budget(time_limit, memory_limit, progress) as budget:
        threads = budget.affordable_threads(threads, bytes_for)
        held = min(groups, _GROUPS_PER_THREAD * threads)
        simple, total, sums = _simplified(given), np.zeros(n), np.empty((held, n))
        for first in range(0, groups, max(held, 1)):

            def work(place: int, thread: int, first: int = first) -> None:
                if thread == 0:
                    budget.show(lambda: "betweenness", (first + place) / groups)
                sources = np.arange(first + place, n, groups, dtype=np.uint32)
                sums[place] = _dependencies(simple, sources)

            count = min(held, groups - first)
            for_each_block(work, count, threads, budget)
            for group in sums[:count]:
                total += group
    return total / max((n - 1) * (n - 2), 1)


def _simplified(graph: Graph) -> Graph:
    """The graph without self-loops or infinite weights, and with the lightest of repeated arcs."""
    offsets, heads, weights = graph._arcs
    costs = np.zeros(len(heads), np.uint64) if weights is None else weights.view(np.uint64).copy()
    if graph.weight_type is float:
        costs &= np.uint64(2**63 - 1)  # without the sign of -0.0, floats are in order of their bits
    endless = np.float64(np.inf).view(np.uint64) if graph.weight_type is float else ~np.uint64(0)
    offsets, heads = offsets.copy(), heads.copy()
    size = _simplify(offsets, heads, costs, endless, np.full(graph.node_count, -1))
    kept = None if weights is None else costs[:size].view(weights.dtype)
    return Graph(Adjacency(offsets, heads[:size], kept), graph.names, True)


@kernel
def _simplify(
    offsets: Indices, heads: Indices, costs: NDArray[Any], endless: Any, places: NDArray[np.int64]
) -> int:
    size = 0
    for tail in range(len(places)):
        poll_at(tail)
        first, offsets[tail] = offsets[tail], size
        for arc in range(first, offsets[tail + 1]):
            head, cost = heads[arc], costs[arc]
            if places[head] >= offsets[tail]:
                costs[places[head]] = min(costs[places[head]], cost)
            elif head != tail and cost != endless:
                heads[size], costs[size], places[head] = head, cost, size
                size += 1
    offsets[len(places)] = size
    return size


def _dependencies(graph: Graph, sources: Indices) -> Floats:
    """For each node, its shares of the shortest paths from `sources`, added up."""
    (offsets, heads, weights), n = graph._arcs, graph.node_count
    dag, order = np.empty((2, len(heads) + _LANES), np.uint32), np.empty(n + 1, np.uint32)
    values, total = np.zeros((2, n)), np.zeros(n)
    if weights is None:
        levels = np.full(n, _UNSEEN, np.int32)
        _by_bfs(offsets, np.pad(heads, (0, _LANES)), sources, levels, order, dag, values, total)
        return total
    tight = np.empty(n + 1, np.uint32), np.empty(len(heads) + 1, np.uint32)
    work, waiting = new_workspace(graph._arcs), np.zeros_like(order)
    zero, unreached = np.zeros(1, weights.dtype), cost_type(weights).unreached
    for source in sources[:, None]:
        cancellation.check()
        fill_costs(graph, graph._arcs, source, zero, np.inf, work)
        lists = tight, waiting, order, dag
        if not _by_costs(graph._arcs, source, work, unreached, *lists, values, total):
            raise InputError(
                f"a cycle that weighs nothing leads to node {graph.names[int(waiting.argmax())]!r},"
                " so it has endless shortest paths; give such edges a weight, or use weighted=False"
            )
    return total


@kernel
def _by_bfs(
    offsets: Indices,
    heads: Indices,
    sources: Indices,
    levels: NDArray[np.int32],
    order: Indices,
    dag: Indices,
    values: Floats,
    total: Floats,
) -> None:
    """Each level's arcs are first copied into one list, and then sifted with no branch.

    A loop over each node's few arcs would end at a moment that the processor cannot predict.
    """
    dag_tails, dag_heads, steps = dag[0], dag[1], 0
    for source in sources:
        order[0], levels[source] = source, 0
        taken, reached, size, level = 0, 1, 0, 0
        while taken < reached:
            listed, level = size, level + 1
            for tail in order[taken:reached]:
                first, last = signed(offsets[tail]), signed(offsets[tail + 1])
                for arc in range(first, max(last, first + 1), _LANES):
                    vector.store(dag_heads, listed + arc - first, vector.load(heads, arc, _LANES))
                    vector.store(
                        dag_tails, listed + arc - first, vector.splat(tail, np.uint32, _LANES)
                    )
                listed += last - first
            taken, steps = reached, poll_after(steps + 1 + listed - size)
            for place in range(unsigned(size), unsigned(listed)):
                poll_at(signed(place))
                head = dag_heads[place]
                known = levels[head]
                order[unsigned(reached)] = dag_heads[unsigned(size)] = head
                dag_tails[unsigned(size)], levels[head] = dag_tails[place], min(known, level)
                reached += known == _UNSEEN
                size += known >= level
        for node in order[:reached]:
            levels[node] = _UNSEEN
        _accumulate(order[:reached], dag_tails[:size], dag_heads[:size], values, total)


@inline
def _list_tight(
    arcs: Adjacency,
    work: Workspace,
    unreached: Any,
    tight: tuple[Indices, Indices],
    waiting: Indices,
) -> None:
    """Keep the arcs that lie on shortest paths, count those into each node, and clean `work`."""
    (offsets, heads, weights), costs, (tight_offsets, tight_heads) = arcs, work.costs, tight
    size = 0
    for tail in range(len(costs)):
        poll_at(tail)
        tight_offsets[tail], here = size, costs[tail]
        for arc in range(offsets[tail], offsets[tail + (here != unreached)]):
            tight_heads[unsigned(size)] = heads[arc]
            size += here + weights[arc] == costs[heads[arc]]
    tight_offsets[len(costs)] = size
    for head in tight_heads[:size]:
        waiting[head] += 1
    for node in range(len(costs)):
        costs[node], work.flags[node] = unreached, 0


@kernel
def _by_costs(
    arcs: Adjacency,
    sources: Indices,
    work: Workspace,
    unreached: Any,
    tight: tuple[Indices, Indices],
    waiting: Indices,
    order: Indices,
    dag: Indices,
    values: Floats,
    total: Floats,
) -> bool:
    """Kahn's order, since zero weights spoil the order of distance. Return false on a cycle."""
    _list_tight(arcs, work, unreached, tight, waiting)
    (offsets, heads), dag_tails, dag_heads = tight, dag[0], dag[1]
    source = order[0] = sources[0]
    taken, reached, size = 0, int(waiting[source] == 0), 0
    while taken < reached:
        poll_at(taken)
        tail = order[unsigned(taken)]
        taken += 1
        for arc in range(offsets[tail], offsets[tail + 1]):
            head = order[unsigned(reached)] = heads[arc]
            dag_tails[unsigned(size)], dag_heads[unsigned(size)] = tail, head
            size += 1
            waiting[head] -= 1
            reached += waiting[head] == 0
    if size < offsets[-1]:
        return False
    _accumulate(order[:reached], dag_tails[:size], dag_heads[:size], values, total)
    return True


@inline
def _accumulate(
    order: Indices, tails: Indices, heads: Indices, values: Floats, total: Floats
) -> None:
    """Add one source's dependencies to `total`. `values` is all zero, before and after.

    A node's `credit` is its dependency over its number of paths.
    """
    paths, credit = values[0], values[1]
    paths[order[0]], most = 1, 1.0
    for arc in range(len(tails)):
        poll_at(arc)
        paths[heads[arc]] += paths[tails[arc]]
    for node in order:
        most = max(most, paths[node])
    if most < _MAX_PATHS:
        for arc in range(len(tails) - 1, -1, -1):
            poll_at(arc)
            head = heads[unsigned(arc)]
            credit[tails[unsigned(arc)]] += credit[head] + 1 / paths[head]
        for node in order[1:]:
            total[node] += credit[node] * paths[node]
    else:
        _accumulate_logarithms(order, tails, heads, paths, credit, total)
    for node in order:
        paths[node] = credit[node] = 0


@inline
def _accumulate_logarithms(
    order: Indices,
    tails: Indices,
    heads: Indices,
    logs: Floats,
    dependencies: Floats,
    total: Floats,
) -> None:
    """The same where paths are too many for a float, as across a large lattice."""
    for node in order:
        logs[node] = -np.inf
    logs[order[0]] = 0
    for arc in range(len(tails)):
        one, other = logs[heads[arc]], logs[tails[arc]]
        logs[heads[arc]] = max(one, other) + math.log1p(math.exp(-abs(one - other)))
    for arc in range(len(tails) - 1, -1, -1):
        tail, head = tails[arc], heads[arc]
        dependencies[tail] += math.exp(logs[tail] - logs[head]) * (1 + dependencies[head])
    for node in order[1:]:
        total[node] += dependencies[node]
