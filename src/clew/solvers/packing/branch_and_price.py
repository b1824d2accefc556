"""Branch and price: Gilmore and Gomory's bound, rounding, and Ryan and Foster's branching.

Branching on pairs of sizes, with joined items treated as any other of their size, follows
da Silva and Schouery.
"""

import numpy as np

from clew.solvers.packing.bin_completion import Completion
from clew.solvers.packing.greedy import fill_bins
from clew.solvers.packing.node import FUZZ, Fractional, Node
from clew.solvers.packing.pairs import Pair, PairChooser
from clew.solvers.packing.stock import NO_LOADS, Method, Record, Stock, Working

_FINISHING_TRIES = 50
_FINISHING_STEPS = 1 << 14


def branch_and_price(stock: Stock, record: Record) -> Method:
    """Bound, round, and then search for a packing at the lower bound until there is one."""
    root = Node.root(stock)
    bound, solution = yield from root.relax(record.lower, exactly=False)
    record.prove(bound)
    yield from dive(root, solution, record)
    while record.open:
        bins = record.lower
        hopeful = _search_rest(_rounded(root, solution), bins, record)
        for work in _search(Node(stock, root.conflicts, hint=solution), bins, record):
            yield work + next(hopeful, 0)
        if record.upper > bins:
            record.prove(bins + 1)


def _finish(node: Node, record: Record) -> None:
    """Offer a quick packing of what is left."""
    if len(node.stock.sizes) == 0:
        record.offer(node.whole(NO_LOADS))
        return
    rest = fill_bins(node.stock, _FINISHING_TRIES)
    if node.fixed.used + rest.used < record.upper:
        record.offer(node.whole(rest))
    bins = record.lower - node.fixed.used
    if record.open and node.stock.waste(bins) >= 0:
        search = Completion(node.stock, bins)
        search.advance(_FINISHING_STEPS)
        if search.loads is not None:
            record.offer(node.whole(search.loads))


def _rounded(node: Node, solution: Fractional) -> Node:
    """Fix the whole part of each amount, or else one bin of the pattern most used."""
    patterns, amounts = solution.used()
    times = (amounts + FUZZ).astype(np.int64)
    times[:1] = np.maximum(times[:1], 1)
    return node.fixing(solution, patterns[times > 0], times[times > 0])


def dive(node: Node, solution: Fractional, record: Record) -> Working[None]:
    """Round and solve again, for as long as that could beat the best packing."""
    goal = record.lower
    while record.open:
        parent, node = node, _rounded(node, solution)
        _finish(node, record)
        if not record.open or len(node.stock.sizes) == 0 or node.fixed.used == parent.fixed.used:
            return
        bound, solution = yield from node.relax(goal - node.fixed.used, exactly=False)
        goal = max(goal, node.fixed.used + bound)
        if goal >= record.upper:
            return


def _search_rest(rest: Node, bins: int, record: Record) -> Working[None]:
    """With many copies of each size, search the few items that rounding leaves.

    That is far quicker than searching them all, but a failure proves nothing.
    """
    if 2 * rest.fixed.used > bins and rest.stock.waste(bins - rest.fixed.used) >= 0:
        yield from _search(rest, bins, record)


def _search(root: Node, bins: int, record: Record) -> Working[None]:
    """Find a packing into `bins` bins, counting the fixed ones, if there is one."""
    chooser = PairChooser()
    stack: list[tuple[Node, Pair | None]] = [(root, None)]
    while stack and record.lower == bins < record.upper:
        node, last_pair = stack.pop()
        bound, solution = yield from node.relax(bins - node.fixed.used, exactly=True)
        if bound > bins - node.fixed.used:
            if last_pair is not None and chooser.learn(last_pair) and stack:
                stack = [(root, None)]
            continue
        _finish(_rounded(node, solution), record)
        kinds = chooser.choose(node, solution)
        if kinds is None:  # every item needs a bin of its own
            _finish(node, record)
            continue
        pair = int(node.stock.sizes[kinds[0]]), int(node.stock.sizes[kinds[1]])
        stack += (node.parting(solution, *kinds), pair), (node.joining(solution, *kinds), pair)
