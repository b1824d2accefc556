"""From exact sizes of any length to a stock of machine words, and back to the items' indices."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.garbage import collection_paused
from clew._run.limits import Budget
from clew.solvers.packing.bounds import MOST_SHARES
from clew.solvers.packing.solve import close_gap
from clew.solvers.packing.stock import Loads, Record, Stock

Bins = list[list[int]]
Sizes = NDArray[Any]


def fewest_bins(sizes: Sizes, capacity: int, most: int, budget: Budget) -> tuple[Bins | None, int]:
    """The best packing found that has at most `most` bins, and a lower bound."""
    if sum(sizes.tolist()) <= capacity:
        return ([list(range(len(sizes)))], 1) if len(sizes) else ([], 0)
    divisor = int(np.gcd.reduce(sizes))
    sizes, capacity = sizes // divisor, capacity // divisor
    widest = (1 << 62) // max(len(sizes), MOST_SHARES)
    if capacity > widest:
        sizes, capacity = _without_gaps(sizes.astype(object), capacity, widest)
    if capacity > widest:
        return _between_roundings(sizes, capacity, widest, most, budget)
    return _solved(sizes.astype(np.int64), capacity, 0, most, budget)


def _solved(
    sizes: Sizes, capacity: int, lower: int, most: int, budget: Budget
) -> tuple[Bins | None, int]:
    stock = Stock.of(sizes[sizes > 0], capacity)
    record = Record(max(lower, -(-stock.total // capacity)), most + 1)
    close_gap(stock, record, budget)
    return (None if record.best is None else _indices(sizes, record.best)), record.lower


def _without_gaps(sizes: Sizes, capacity: int, widest: int) -> tuple[Sizes, int]:
    """Shorten numbers like 30000000000000004, so that exactly the same sets fit in a bin.

    If all lie close to multiples of a power of ten, a smaller unit that still outweighs all the
    remainders together does as well.
    """
    numbers = np.concatenate((sizes, np.array([capacity], object)))
    unit = 10 ** (capacity.bit_length() * 3 // 10 + 1)
    while unit > 1 and capacity // unit < widest:
        # The first few rule out most units, without a pass over everything.
        if sum(min(number % unit, -number % unit) for number in numbers[:64]) < unit:
            multiples = (numbers + unit // 2) // unit
            remainders = numbers - multiples * unit
            remainders //= np.gcd.reduce(remainders) or 1
            shorter = multiples * (abs(remainders).sum() + 1) + remainders
            if abs(numbers - multiples * unit).sum() < unit and shorter[-1] <= widest:
                return shorter[:-1], shorter[-1]
        unit //= 10
    return sizes, capacity


def _between_roundings(
    sizes: Sizes, capacity: int, widest: int, most: int, budget: Budget
) -> tuple[Bins | None, int]:
    """Sizes rounded down give a bound, and rounded up a packing. Only a gap needs all digits."""
    down = (sizes * widest // capacity).astype(np.int64)
    bins, lower = _solved(down, widest, -(-sizes.sum() // capacity), most, budget)
    exact = sizes.tolist()
    if bins is None or all(sum(exact[item] for item in items) <= capacity for items in bins):
        return bins, lower
    up = (-(-sizes * widest // capacity)).astype(np.int64)
    bins, _ = _solved(up, widest, lower, most, budget)
    better, lower = _solved(sizes, capacity, lower, len(bins) - 1 if bins else most, budget)
    return better or bins, lower


def _indices(sizes: Sizes, loads: Loads) -> Bins:
    """Hand out the items' places among `sizes` to the bins. Weightless ones go in any bin."""
    bin_of = np.zeros(len(sizes), np.int64)
    by_size = np.argsort(-sizes, kind="stable")[: len(loads.sizes)]
    bin_of[by_size] = loads.bins[np.argsort(-loads.sizes, kind="stable")]
    first_of = np.full(loads.used, len(sizes))
    np.minimum.at(first_of, bin_of, np.arange(len(sizes)))
    items = np.argsort(first_of[bin_of], kind="stable").tolist()
    ends = np.cumsum(np.bincount(bin_of)[np.argsort(first_of)]).tolist()
    with collection_paused():
        return [items[begin:end] for begin, end in pairwise([0, *ends])]
