"""Near-optimal packings and bounds for very many sizes, by treating close sizes as one.

This is the linear grouping of Fernandez de la Vega and Lueker.
"""

import numpy as np

from clew.solvers.packing.branch_and_price import dive
from clew.solvers.packing.column_generation import Node
from clew.solvers.packing.instance import Assignment, Bounds, Instance, Method


def linear_grouping(instance: Instance, groups: int, bounds: Bounds) -> Method:
    """Pack with each item as large as its group's largest, and bound with it as its smallest."""
    items = instance.items()
    firsts = np.unique(np.arange(groups) * len(items) // groups)
    members = np.diff(firsts, append=len(items))

    larger = Node.root(Instance.of(np.repeat(items[firsts], members), instance.capacity))
    bound, solution = yield from larger.relax(bounds.lower, exactly=False)
    rough = Bounds(max(bound, bounds.lower), bounds.upper)
    yield from dive(larger, solution, rough)
    if rough.best is not None:
        by_size = np.argsort(-rough.best.sizes, kind="stable")
        bounds.offer(Assignment(items, rough.best.bins[by_size], rough.best.used))

    smaller = Node.root(
        Instance.of(np.repeat(items[firsts + members - 1], members), instance.capacity)
    )
    bound, _ = yield from smaller.relax(bounds.lower, exactly=False)
    bounds.prove(bound)
