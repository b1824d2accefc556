"""Running the packing methods, cheapest first and then by turns, until the bounds meet."""

import math
from dataclasses import dataclass

from clew._run.limits import Budget
from clew.solvers.packing.bin_completion import complete_bins
from clew.solvers.packing.bounds import quick_bound
from clew.solvers.packing.exact_cover import MOST_COVERED_ITEMS, cover
from clew.solvers.packing.greedy import fill_bins
from clew.solvers.packing.rebalancing import even_out
from clew.solvers.packing.stock import Method, Record, Stock

#: The linear programme keeps a square matrix of this many kinds.
MOST_PRICED_KINDS = 2000
_FIRST_GROUPS = 150
_FEW_ITEMS = 20
_CROWDED = 7  # items in a bin
_GREEDY_TRIES = 1 << 21
_HEAD_START = 1_000_000


@dataclass
class _Runner:
    """A method, its share of the work, and the work that it has had for each share."""

    method: Method
    share: int
    spent: float = 0


def close_gap(stock: Stock, record: Record, budget: Budget) -> None:
    """Improve `record` until its bounds meet or time is up."""
    runners = [_Runner(complete_bins(stock, record), 1)]
    if stock.sizes.dtype != object:
        _start(stock, record)
        items = stock.counts.sum()
        if items > _FEW_ITEMS:
            runners.append(_Runner(_priced(stock, record), 16, _HEAD_START))
            if items <= MOST_COVERED_ITEMS:
                runners.append(_Runner(cover(stock, record), 16, _HEAD_START))
            if items >= _CROWDED * record.lower:
                runners.append(_Runner(even_out(stock, record), 8, _HEAD_START))
    while record.open and budget.remaining >= 0:
        runner = min(runners, key=lambda runner: runner.spent)
        runner.spent += next(runner.method, math.inf) / runner.share
        budget.show(lambda: f"at least {record.lower:,} bins, trying for under {record.upper:,}")


def _start(stock: Stock, record: Record) -> None:
    record.offer(fill_bins(stock, 1))
    if record.open:
        record.prove(quick_bound(stock))
    if record.open:
        record.offer(fill_bins(stock, min(1000, 1 + _GREEDY_TRIES // record.upper)))


def _priced(stock: Stock, record: Record) -> Method:
    # Most problems never get here.
    from clew.solvers.packing.branch_and_price import branch_and_price
    from clew.solvers.packing.linear_grouping import bracket

    groups = _FIRST_GROUPS
    while 2 * groups < len(stock.sizes) and groups <= MOST_PRICED_KINDS:
        yield from bracket(stock, groups, record)
        groups *= 3
    if len(stock.sizes) <= MOST_PRICED_KINDS:
        yield from branch_and_price(stock, record)
