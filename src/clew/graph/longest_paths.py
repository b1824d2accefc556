"""Longest paths in a directed acyclic graph, by one pass in topological order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, signed
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
from clew.graph import kahn
from clew.graph.arguments import Sources
from clew.graph.costs import cost_type
from clew.graph.csr import Costs, Indices, Steps, as_signed, poll_for_row
from clew.graph.model import Graph
from clew.graph.paths import Path, uses_weights
from clew.graph.rho_stepping import prefetch_weighted_rows
from clew.graph.single_source import weighted_arcs
from clew.graph.topological_sort import directed_arcs, whole_order


def longest_path(dag: Graph, *, weighted: bool = True) -> Path | None:
    """A heaviest path between any two nodes, or None if there are no nodes. O(n + m).

    Without weights it has the most edges. Weights may be negative. Of repeated edges it takes the
    heaviest, and it cannot cross one that weighs `inf`.

    >>> longest_path(Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")], weights=[2, 2, 3]))
    Path(nodes=['a', 'b', 'c'], cost=4)

    Raises:
        CycleError: the graph has a cycle.
    """
    lengths, parents = _longest(dag, weighted)
    if not len(lengths):
        return None
    end, path = int(lengths.argmax()), np.empty(len(lengths), np.uint32)
    return Path(dag.names._list(path[_trace(parents, end, path) :]), lengths.item(end))


def longest_distances(dag: Graph, *, weighted: bool = True) -> NDArray[Any]:
    """The weight of a heaviest path that ends at each node: a task's earliest start. O(n + m).

    It is int64 or float64, and at least 0, since a path may be one node.

    >>> longest_distances(Graph.from_edges([[0, 1], [1, 2], [0, 2]], [2, 2, 3])).tolist()
    [0, 2, 4]

    Raises:
        CycleError: the graph has a cycle.
    """
    return _longest(dag, weighted)[0]


def _longest(dag: Graph, weighted: bool) -> tuple[Costs, Steps]:
    order = kahn.order(directed_arcs(dag))
    arcs, _ = weighted_arcs(dag, Sources(whole_order(dag, order)[:0]), uses_weights(dag, weighted))
    weights, kind = as_signed(arcs.weights), cost_type(arcs.weights)
    lengths, parents = np.zeros(len(order), weights.dtype), filled(order.shape, -1, np.int32)
    too_far = _relax(*arcs[:2], weights, order, weights.dtype.type(kind.ceiling), lengths, parents)
    if too_far >= 0:
        raise kind.overflow(dag.names[too_far])
    return lengths, parents


@kernel
def _relax(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    order: Indices,
    ceiling: Any,
    lengths: Costs,
    parents: Steps,
) -> int:
    """Return a node whose length is too large for its type, or -1."""
    steps = 0
    for place in range(len(order)):
        prefetch_weighted_rows(offsets, heads, weights, order, place, len(order))
        node = order[place]
        steps = poll_for_row(steps, offsets, node)
        here = lengths[node]
        for arc in range(offsets[node], offsets[node + 1]):
            head, length = heads[arc], here + weights[arc]
            if weights[arc] > ceiling - here:
                if weights[arc] > ceiling:  # infinite
                    continue
                return signed(head)  # type: ignore[no-any-return]
            parents[head] = select(length > lengths[head], signed(node), parents[head])
            lengths[head] = max(lengths[head], length)
    return -1


@kernel
def _trace(parents: Steps, node: int, path: Indices) -> int:
    """Write the path to a node at the end of `path`, and return where it begins."""
    first, steps = len(path), 0
    while node >= 0:
        steps = poll_after(steps + 8)
        first -= 1
        path[first], node = node, parents[node]
    return first
