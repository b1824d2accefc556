"""Running the packing methods, cheapest first and then by turns, until the bounds meet."""

import math
from dataclasses import dataclass

from clew._core.cancellation import checking
from clew._core.errors import LimitReached
from clew._run.limits import Budget
from clew.solvers.packing.bin_completion import bin_completion
from clew.solvers.packing.bounds import quick_bound
from clew.solvers.packing.exact_cover import MAX_COVERED_ITEMS, exact_cover
from clew.solvers.packing.first_fit import first_fit
from clew.solvers.packing.instance import Bounds, Instance, Method
from clew.solvers.packing.rebalancing import rebalance

#: The linear programme keeps a square matrix of this many kinds.
MAX_PRICED_KINDS = 2000
_FIRST_GROUPS = 150
_FEW_ITEMS = 20
_CROWDED = 7  # items in a bin
_GREEDY_TRIES = 1 << 21
_HEAD_START = 1_000_000


@dataclass
class _Contender:
    """A method, its share of the work, and the work that it has had for each share."""

    method: Method
    share: int
    spent: float = 0


def run_portfolio(instance: Instance, bounds: Bounds, budget: Budget) -> None:
    """Improve `bounds` until they meet or time is up. First fit runs even with no time left."""
    if instance.sizes.dtype != object:
        bounds.offer(first_fit(instance, 1))
        if bounds.open:
            bounds.prove(quick_bound(instance))
    try:
        with checking(budget.check_time):
            if bounds.open:
                _take_turns(instance, bounds, budget)
    except LimitReached:
        if budget.remaining >= 0:  # it was the limit of an outer call
            raise


def _take_turns(instance: Instance, bounds: Bounds, budget: Budget) -> None:
    budget.check_time()
    contenders = _contenders(instance, bounds)
    while bounds.open:
        budget.check_time()
        turn = min(contenders, key=lambda contender: contender.spent)
        turn.spent += next(turn.method, math.inf) / turn.share
        budget.show(lambda: f"at least {bounds.lower:,} bins, trying for under {bounds.upper:,}")


def _contenders(instance: Instance, bounds: Bounds) -> list[_Contender]:
    """The methods that suit an instance. Only bin completion takes Python integers."""
    contenders = [_Contender(bin_completion(instance, bounds), 1)]
    if instance.sizes.dtype == object:
        return contenders
    bounds.offer(first_fit(instance, min(1000, 1 + _GREEDY_TRIES // bounds.upper)))
    items = instance.counts.sum()
    if items > _FEW_ITEMS:
        contenders.append(_Contender(_column_generation(instance, bounds), 16, _HEAD_START))
        if items <= MAX_COVERED_ITEMS:
            contenders.append(_Contender(exact_cover(instance, bounds), 16, _HEAD_START))
        if items >= _CROWDED * bounds.lower:
            contenders.append(_Contender(rebalance(instance, bounds), 8, _HEAD_START))
    return contenders


def _column_generation(instance: Instance, bounds: Bounds) -> Method:
    # Most problems never get here.
    from clew.solvers.packing.branch_and_price import branch_and_price
    from clew.solvers.packing.linear_grouping import linear_grouping

    groups = _FIRST_GROUPS
    while 2 * groups < len(instance.sizes) and groups <= MAX_PRICED_KINDS:
        yield from linear_grouping(instance, groups, bounds)
        groups *= 3
    if len(instance.sizes) <= MAX_PRICED_KINDS:
        yield from branch_and_price(instance, bounds)
