"""Branch and price: Gilmore and Gomory's bound, rounding, and Ryan and Foster's branching.

Branching on pairs of sizes, with joined items treated as any other of their size, follows
da Silva and Schouery.
"""

from collections import defaultdict

import numpy as np

from clew.solvers.packing.completion import Completion
from clew.solvers.packing.greedy import fill_bins
from clew.solvers.packing.node import FUZZ, Fractional, Node
from clew.solvers.packing.stock import NO_LOADS, Method, Record, Stock, Working

_FINISHING_TRIES = 50
_FINISHING_STEPS = 1 << 14


def branch_and_price(stock: Stock, record: Record) -> Method:
    """Bound, round, and then search for a packing at the lower bound until there is one."""
    root = Node.root(stock)
    bound, solution = yield from root.relax(record.lower, exactly=False)
    record.prove(bound)
    yield from _dive(root, solution, record)
    while record.open:
        bins = record.lower
        yield from _search(Node(stock, root.conflicts, hint=solution), bins, record)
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


def _dive(node: Node, solution: Fractional, record: Record) -> Working[None]:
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


def _search(root: Node, bins: int, record: Record) -> Working[None]:
    """Find a packing into `bins` bins, if there is one."""
    stack = [root]
    while stack and record.lower == bins < record.upper:
        node = stack.pop()
        bound, solution = yield from node.relax(bins, exactly=True)
        if bound > bins:
            continue
        _finish(_rounded(node, solution), record)
        pair = _branching_pair(node, solution)
        if pair is not None:
            stack += node.parting(solution, *pair), node.joining(solution, *pair)
        else:  # every item needs a bin of its own
            _finish(node, record)


def _branching_pair(node: Node, solution: Fractional) -> tuple[int, int] | None:
    """Two kinds that may share a bin, if possible ones that do so a fractional number of times."""
    sizes, counts, capacity = node.stock
    together: dict[tuple[int, int], float] = defaultdict(float)
    starts, kinds, copies = solution.columns
    for pattern, amount in zip(*(part.tolist() for part in solution.used()), strict=True):
        entries = slice(starts[pattern], starts[pattern + 1])
        held = sorted(zip(kinds[entries].tolist(), copies[entries].tolist(), strict=True))
        for place, (kind, many) in enumerate(held):
            if many > 1:
                together[kind, kind] += amount * many * (many - 1) / 2
            for other, more in held[place + 1 :]:
                together[kind, other] += amount * many * more

    def merit(pair: tuple[int, int]) -> tuple[bool, int]:
        return FUZZ < together[pair] % 1 < 1 - FUZZ, sizes[pair[0]] + sizes[pair[1]]

    if together:
        return max(together, key=merit)
    allowed = ~node.conflicts & (sizes[:, None] + sizes <= capacity)
    allowed[np.diag_indices(len(sizes))] &= counts > 1
    first, second = divmod(int(allowed.argmax()), len(sizes))
    return (first, second) if allowed.any() else None
