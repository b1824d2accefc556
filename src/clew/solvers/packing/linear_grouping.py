"""Near-optimal packings and bounds for very many sizes, by treating close sizes as one.

This is the linear grouping of Fernandez de la Vega and Lueker.
"""

import numpy as np

from clew.solvers.packing.branch_and_price import dive
from clew.solvers.packing.node import Node
from clew.solvers.packing.stock import Loads, Method, Record, Stock


def bracket(stock: Stock, groups: int, record: Record) -> Method:
    """Pack with each item as large as its group's largest, and bound with it as its smallest."""
    items = stock.items()
    firsts = np.unique(np.arange(groups) * len(items) // groups)
    members = np.diff(firsts, append=len(items))

    larger = Node.root(Stock.of(np.repeat(items[firsts], members), stock.capacity))
    bound, solution = yield from larger.relax(record.lower, exactly=False)
    rough = Record(max(bound, record.lower), record.upper)
    yield from dive(larger, solution, rough)
    if rough.best is not None:
        by_size = np.argsort(-rough.best.sizes, kind="stable")
        record.offer(Loads(items, rough.best.bins[by_size], rough.best.used))

    smaller = Node.root(Stock.of(np.repeat(items[firsts + members - 1], members), stock.capacity))
    bound, _ = yield from smaller.relax(record.lower, exactly=False)
    record.prove(bound)
