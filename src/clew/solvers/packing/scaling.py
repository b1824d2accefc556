"""Scaling exact sizes of any length to 64-bit integers, and bins back to the items' indices."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.garbage import collection_paused
from clew._run.limits import Budget
from clew.solvers.packing.bounds import MAX_SHARES
from clew.solvers.packing.instance import Assignment, Bounds, Instance
from clew.solvers.packing.portfolio import run_portfolio

Bins = list[list[int]]
Sizes = NDArray[Any]


def fewest_bins(sizes: Sizes, capacity: int, most: int, budget: Budget) -> tuple[Bins | None, int]:
    """The best packing found that has at most `most` bins, and a lower bound."""
    exact = sizes.tolist()
    if (total := sum(exact)) <= capacity:
        return ([list(range(len(sizes)))], 1) if len(sizes) else ([], 0)
    # The total brings the divisor down at once. NumPy's gcd of Python integers swallows Ctrl-C.
    divisor = math.gcd(total, *exact)
    sizes, capacity = sizes // divisor, capacity // divisor
    widest = _widest_capacity(len(sizes))
    if capacity > widest:
        sizes, capacity = _shortened(sizes.astype(object), capacity, widest)
    if capacity > widest:
        return _between_roundings(sizes, capacity, widest, most, budget)
    return _solved(sizes.astype(np.int64), capacity, 0, most, budget)


def fewest_bins_for_shares(shares: Sizes, budget: Budget) -> tuple[Bins, int] | None:
    """Pack float shares of a bin, which may be off by a few roundings, with no exact arithmetic.

    Return None if only the exact sizes can tell whether the packing fits, and there is time to ask.
    """
    if shares.sum() < 0.5:
        return [list(range(len(shares)))], 1
    capacity = min(_widest_capacity(len(shares)), 1 << 48)  # a unit outweighs the roundings
    nearest = (shares * capacity).astype(np.int64)
    down, up = np.maximum(nearest - 1, 0), np.minimum(nearest + 2, capacity)
    bins, lower = _solved(down, capacity, 1, len(shares), budget)
    assert bins is not None
    sizes = up.tolist()
    if not all(sum(map(sizes.__getitem__, items)) <= capacity for items in bins):
        if budget.remaining >= 0:
            return None
        bins, _ = _solved(up, capacity, lower, len(shares), budget)
    assert bins is not None
    return bins, lower


def _widest_capacity(items: int) -> int:
    """The largest capacity for which no sum that the methods take overflows."""
    return (1 << 62) // max(items, MAX_SHARES)


def _solved(
    sizes: Sizes, capacity: int, lower: int, most: int, budget: Budget
) -> tuple[Bins | None, int]:
    instance = Instance.of(sizes[sizes > 0], capacity)
    bounds = Bounds(max(lower, -(-instance.total // capacity)), most + 1)
    run_portfolio(instance, bounds, budget)
    return (None if bounds.best is None else _indices(sizes, bounds.best)), bounds.lower


def _shortened(sizes: Sizes, capacity: int, widest: int) -> tuple[Sizes, int]:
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
            remainders //= math.gcd(*remainders) or 1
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
    if budget.remaining < 0:
        return bins, lower
    better, lower = _solved(sizes, capacity, lower, len(bins) - 1 if bins else most, budget)
    return better or bins, lower


def _indices(sizes: Sizes, assignment: Assignment) -> Bins:
    """Hand out the items' places among `sizes` to the bins. Weightless ones go in any bin."""
    bin_of = np.zeros(len(sizes), np.int64)
    by_size = np.argsort(-sizes, kind="stable")[: len(assignment.sizes)]
    bin_of[by_size] = assignment.bins[np.argsort(-assignment.sizes, kind="stable")]
    first_of = np.full(assignment.used, len(sizes))
    np.minimum.at(first_of, bin_of, np.arange(len(sizes)))
    items = np.argsort(first_of[bin_of], kind="stable").tolist()
    ends = np.cumsum(np.bincount(bin_of)[np.argsort(first_of)]).tolist()
    with collection_paused():
        return [items[begin:end] for begin, end in pairwise([0, *ends])]
