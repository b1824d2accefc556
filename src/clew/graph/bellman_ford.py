"""Distances with negative weights: Bellman-Ford with a queue, and Tarjan's subtree disassembly.

When a node's cost falls, the costs of its descendants are out of date, so they leave the tree and
are not expanded until they are reached again. A node that would hang from its own descendant
closes a negative cycle, which is so found as soon as it forms.
"""

from typing import Any

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
from clew.graph.costs import cost_type
from clew.graph.csr import Adjacency, Costs, Flags, Indices, as_signed, as_stored, poll_for_row
from clew.graph.errors import cycle_error
from clew.graph.nodes import Nodes

# The columns of the tree. It is a ring in preorder through an extra root, whose depth is 0, as is
# that of a node outside the tree.
_DEPTH, _NEXT, _PREVIOUS, _PARENT = range(4)
_DONE, _CYCLE, _OVERFLOW = range(3)


def search(
    arcs: Adjacency, names: Nodes, sources: Indices, starting_costs: Costs
) -> tuple[Costs, Flags]:
    """Return each node's cost, and flags for the nodes reached."""
    n, weights, kind = len(names), as_signed(arcs.weights), cost_type(arcs.weights)
    is_exact = weights.dtype.kind == "i"
    ceiling = weights.dtype.type(kind.ceiling)
    costs = filled((n,), ceiling if is_exact else np.inf, weights.dtype)
    tree, queued = np.zeros((n + 1, 4), np.uint32), np.zeros(n, np.uint8)
    parent_arcs, queue = np.empty(n, np.uint32), np.empty(n + 1, np.uint32)
    given = *arcs[:2], weights, sources, as_signed(starting_costs), ceiling, is_exact
    outcome, node = _search(*given, costs, tree, parent_arcs, queued, queue)
    if outcome == _OVERFLOW:
        raise kind.overflow(names[node])
    if outcome == _CYCLE:
        cycle = [node]
        while (parent := tree.item(cycle[-1], _PARENT)) != node:
            cycle.append(parent)
        raise cycle_error(names, np.array(cycle[::-1], np.uint32), negative=True)
    return as_stored(costs), (tree[:n, _DEPTH] > 0).view(np.uint8)


@kernel
def _search(
    offsets: Indices,
    heads: Indices,
    weights: Costs,
    sources: Indices,
    starting_costs: Costs,
    ceiling: Any,
    is_exact: bool,
    costs: Costs,
    tree: Indices,
    parent_arcs: Indices,
    queued: Flags,
    queue: Indices,
) -> tuple[int, int]:
    """Return the outcome, and the node that is on a cycle or too far."""
    root = len(costs)
    tree[root, _NEXT] = tree[root, _PREVIOUS] = root
    front = end = steps = 0
    for index in range(len(sources)):
        steps = poll_after(steps + 8)
        source = sources[index]
        costs[source] = min(costs[source], starting_costs[index])
        if not queued[source]:
            _attach(tree, source, root)
            queue[end], queued[source], end = source, 1, end + 1
    while front != end:
        node = queue[unsigned(front)]
        front, queued[node] = front + 1 if front < root else 0, 0
        if not tree[node, _DEPTH]:
            continue
        steps = poll_for_row(steps, offsets, node)
        here = costs[node]
        for arc in range(offsets[node], offsets[node + 1]):
            head, weight = heads[arc], weights[arc]
            if abs(weight) > ceiling - abs(here):
                if weight > ceiling:  # infinite
                    continue
                if (weight > 0) == (here > 0):
                    return _OVERFLOW, signed(head)
            cost = here + weight
            # Rounding can hide a fall in cost from a descendant, which must still come back.
            if cost > costs[head] or (cost == costs[head] and tree[head, _DEPTH]):
                continue
            if tree[head, _DEPTH]:
                last, size = _subtree_end(tree, head, node)
                steps = poll_after(steps + 4 * size)
                if last == node:
                    if is_exact or _is_negative(tree, parent_arcs, weights, head, node, arc):
                        tree[head, _PARENT] = node
                        return _CYCLE, signed(head)
                    continue
                _detach(tree, head, last)
            costs[head], parent_arcs[head] = cost, arc
            _attach(tree, head, node)
            if not queued[head]:
                queue[unsigned(end)], queued[head] = head, 1
                end = end + 1 if end < root else 0
    return _DONE, 0


@inline
def _attach(tree: Indices, node: int, parent: int) -> None:
    after = tree[parent, _NEXT]
    tree[node, _DEPTH], tree[node, _PARENT] = tree[parent, _DEPTH] + 1, parent
    tree[node, _NEXT], tree[node, _PREVIOUS] = after, parent
    tree[parent, _NEXT] = tree[after, _PREVIOUS] = node


@inline
def _subtree_end(tree: Indices, top: int, wanted: int) -> tuple[int, int]:
    """Walk the subtree of `top` to its last node, or to `wanted`. Also count the steps."""
    last, size = top, 1
    while last != wanted and tree[tree[last, _NEXT], _DEPTH] > tree[top, _DEPTH]:
        last, size = tree[last, _NEXT], size + 1
    return last, size


@inline
def _detach(tree: Indices, top: int, last: int) -> None:
    before, after = tree[top, _PREVIOUS], tree[last, _NEXT]
    tree[before, _NEXT], tree[after, _PREVIOUS] = after, before
    while top != after:
        tree[top, _DEPTH] = 0
        top = tree[top, _NEXT]


@inline
def _is_negative(
    tree: Indices, parent_arcs: Indices, weights: Costs, top: int, node: int, arc: int
) -> bool:
    """Add up the way from `top` down to `node` and back by `arc`, keeping each rounding error.

    A cost can fall round a cycle such as 0.1, -0.1 by rounding alone. If this sum overflows, the
    fall is taken to be real.
    """
    total, error = float(weights[arc]), 0.0
    while node != top:
        weight = float(weights[parent_arcs[node]])
        rounded = total + weight
        part = rounded - total
        error += (total - (rounded - part)) + (weight - part)
        total, node = rounded, tree[node, _PARENT]
    return not total + error >= 0
