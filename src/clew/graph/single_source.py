"""The choice of a search by the weights: BFS, ρ-stepping, Dijkstra or Bellman-Ford."""

from typing import Any

import numpy as np

from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.slabs import copied
from clew.graph import bfs, rho_stepping
from clew.graph.arguments import Sources
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Costs, Flags, Indices, Steps, as_signed, poll_at, poll_for_row
from clew.graph.errors import CycleError
from clew.graph.model import Graph
from clew.graph.rho_stepping import Workspace, prefetch_weighted_rows
from clew.graph.search_tree import SearchTree


def weighted_arcs(
    graph: Graph, sources: Sources, weighted: bool, reverse: bool = False
) -> tuple[Adjacency, Costs]:
    """The arcs to search and the starting costs, in one type: floats if either is of floats."""
    has_floats = sources.costs is not None and sources.costs.dtype.kind == "f"
    dtype = np.float64 if has_floats or (weighted and graph.weight_type is float) else np.uint64
    costs = np.zeros(len(sources.positions)) if sources.costs is None else sources.costs
    return graph._weighted_arcs(dtype, weighted, reverse), costs.astype(dtype)


def sums_fit(graph: Graph, arcs: Adjacency, start: float = 0) -> bool:
    """Whether even two paths through every node weigh less than a distance may."""
    longest = start + graph._weight_range[1] * graph.node_count
    return 4 * longest < float(cost_type(arcs.weights).ceiling)


def fill_costs(
    graph: Graph, arcs: Adjacency, sources: Indices, starts: Costs, limit: float, work: Workspace
) -> None:
    """Leave the distances up to `limit` in a clean workspace. No weight may be negative."""
    kind = cost_type(arcs.weights)
    bound = kind.limit(limit)
    if sums_fit(graph, arcs, starts.item(starts.argmax()) if len(starts) else 0):
        if rho_stepping.search(arcs, sources, starts, bound, work):
            return
        work.costs.fill(kind.unreached)
    from clew.graph import dijkstra

    found = dijkstra.search(arcs, sources, starts, bound)
    if limit > bound.item() and bound == kind.ceiling and len(too_far := found.beyond()):
        raise kind.overflow(graph.names[too_far[0]])
    np.equal(found.states, dijkstra.SETTLED, out=work.flags.view(np.bool_))
    np.copyto(work.costs, found.costs, where=work.flags.view(np.bool_))


def tree_from(
    graph: Graph, sources: Sources, limit: float, reverse: bool, weighted: bool
) -> SearchTree:
    """A shortest-path tree, in which a node hangs from the first of its nearest sources.

    It does not depend on the algorithm that found the distances.
    """
    if not weighted and sources.costs is None:
        arcs = graph._back if reverse else graph._arcs
        return bfs.search_tree(arcs, sources.positions, limit, graph._workspaces["bfs"])
    arcs, starts = weighted_arcs(graph, sources, weighted, reverse)
    workspaces = graph._workspaces["rho-stepping", arcs.weights.dtype]
    try:
        work, found = workspaces.pop()
    except IndexError:
        work, found = rho_stepping.new_workspace(arcs), np.empty(graph.node_count, starts.dtype)
    if weighted and graph.has_negative_weights:
        costs, flags = _bellman_ford(graph, arcs, sources.positions, starts, limit, reverse)
    else:
        fill_costs(graph, arcs, sources.positions, starts, limit, work)
        costs, flags = work.costs, work.flags
    order, parents = work.frontier, work.batch.view(np.int32)
    unreached = cost_type(arcs.weights).unreached
    count = _tight_tree(
        *arcs, sources.positions, starts, unreached, costs, flags, order, parents, found
    )
    tree = SearchTree(*(copied(array[:count]) for array in (order, parents, as_signed(found))))
    workspaces.append((work, found))
    return tree


def _bellman_ford(
    graph: Graph, arcs: Adjacency, sources: Indices, starts: Costs, limit: float, reverse: bool
) -> tuple[Costs, Flags]:
    from clew.graph import bellman_ford

    if limit < np.inf:
        raise InputError(
            "limit cannot go with negative weights, since a path may pass it and come back"
        )
    try:
        return bellman_ford.search(arcs, graph.names, sources, starts)
    except CycleError as error:
        if reverse:
            error.cycle[1:] = error.cycle[:0:-1]
        raise


@kernel
def _tight_tree(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    sources: Indices,
    starting_costs: Costs,
    unreached: Any,
    costs: Costs,
    flags: Flags,
    order: Indices,
    parents: Steps,
    found: Costs,
) -> int:
    """From each source in turn, take the flagged nodes to which tight arcs lead. Count them.

    An arc is tight if it lies on a shortest path. Costs move to `found`, and flags are cleared.
    """
    place = end = steps = 0
    for index in range(len(sources)):
        poll_at(index)
        source = sources[index]
        if flags[source] and costs[source] == starting_costs[index]:
            order[end], parents[end], flags[source] = source, -1 - index, 0
            end += 1
        while place < end:
            prefetch_weighted_rows(offsets, heads, weights, order, place, end)
            node = order[unsigned(place)]
            steps = poll_for_row(steps, offsets, node)
            found[unsigned(place)] = here = costs[node]
            costs[node] = unreached
            for arc in range(offsets[node], offsets[node + 1]):
                head = heads[arc]
                is_child = (here + weights[arc] == costs[head]) & (flags[head] != 0)
                order[unsigned(end)], parents[unsigned(end)] = head, place
                flags[head] *= not is_child
                end += is_child
            place += 1
    return end
