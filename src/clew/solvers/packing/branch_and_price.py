"""Branch and price: Gilmore and Gomory's bound, rounding, and Ryan and Foster's branching.

Branching on pairs of sizes, with joined items treated as any other of their size, follows
da Silva and Schouery.
"""

import numpy as np

from clew.solvers.packing.bin_completion import BinCompletion
from clew.solvers.packing.column_generation import INTEGRALITY_TOLERANCE, LPSolution, Node
from clew.solvers.packing.first_fit import first_fit
from clew.solvers.packing.instance import NOTHING_ASSIGNED, Bounds, Instance, Method, Resumable
from clew.solvers.packing.ryan_foster import Pair, PairChooser

_FINISHING_TRIES = 50
_FINISHING_STEPS = 1 << 14


def branch_and_price(instance: Instance, bounds: Bounds) -> Method:
    """Bound, round, and then search for a packing at the lower bound until there is one."""
    root = Node.root(instance)
    bound, solution = yield from root.relax(bounds.lower, exactly=False)
    bounds.prove(bound)
    yield from dive(root, solution, bounds)
    while bounds.open:
        bins = bounds.lower
        residual = _search_residual(_rounded(root, solution), bins, bounds)
        for work in _search(Node(instance, root.conflicts, hint=solution), bins, bounds):
            yield work + next(residual, 0)
        if bounds.upper > bins:
            bounds.prove(bins + 1)


def _finish(node: Node, bounds: Bounds) -> None:
    """Offer a quick packing of what is left."""
    if len(node.instance.sizes) == 0:
        bounds.offer(node.whole(NOTHING_ASSIGNED))
        return
    rest = first_fit(node.instance, _FINISHING_TRIES)
    if node.fixed.used + rest.used < bounds.upper:
        bounds.offer(node.whole(rest))
    bins = bounds.lower - node.fixed.used
    if bounds.open and node.instance.waste(bins) >= 0:
        search = BinCompletion(node.instance, bins)
        search.advance(_FINISHING_STEPS)
        if search.assignment is not None:
            bounds.offer(node.whole(search.assignment))


def _rounded(node: Node, solution: LPSolution) -> Node:
    """Fix the whole part of each amount, or else one bin of the pattern most used."""
    patterns, amounts = solution.used()
    times = (amounts + INTEGRALITY_TOLERANCE).astype(np.int64)
    times[:1] = np.maximum(times[:1], 1)
    return node.fixing(solution, patterns[times > 0], times[times > 0])


def dive(node: Node, solution: LPSolution, bounds: Bounds) -> Resumable[None]:
    """Round and solve again, for as long as that could beat the best packing."""
    goal = bounds.lower
    while bounds.open:
        parent, node = node, _rounded(node, solution)
        _finish(node, bounds)
        if not bounds.open or len(node.instance.sizes) == 0 or node.fixed.used == parent.fixed.used:
            return
        bound, solution = yield from node.relax(goal - node.fixed.used, exactly=False)
        goal = max(goal, node.fixed.used + bound)
        if goal >= bounds.upper:
            return


def _search_residual(rest: Node, bins: int, bounds: Bounds) -> Resumable[None]:
    """With many copies of each size, search the few items that rounding leaves.

    That is far quicker than searching them all, but a failure proves nothing.
    """
    if 2 * rest.fixed.used > bins and rest.instance.waste(bins - rest.fixed.used) >= 0:
        yield from _search(rest, bins, bounds)


def _search(root: Node, bins: int, bounds: Bounds) -> Resumable[None]:
    """Find a packing into `bins` bins, counting the fixed ones, if there is one."""
    chooser = PairChooser()
    stack: list[tuple[Node, Pair | None]] = [(root, None)]
    while stack and bounds.lower == bins < bounds.upper:
        node, last_pair = stack.pop()
        bound, solution = yield from node.relax(bins - node.fixed.used, exactly=True)
        if bound > bins - node.fixed.used:
            if last_pair is not None and chooser.learn(last_pair) and stack:
                stack = [(root, None)]
            continue
        _finish(_rounded(node, solution), bounds)
        kinds = chooser.choose(node, solution)
        if kinds is None:  # every item needs a bin of its own
            _finish(node, bounds)
            continue
        pair = int(node.instance.sizes[kinds[0]]), int(node.instance.sizes[kinds[1]])
        stack += (node.separating(solution, *kinds), pair), (node.joining(solution, *kinds), pair)
