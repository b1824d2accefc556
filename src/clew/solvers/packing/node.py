"""A packing problem part of the way down a search, and its fractional solution."""

from dataclasses import dataclass, field, replace

import numpy as np

from clew.solvers.packing.patterns import NO_PAIR, Conflicts, Patterns, carried, filled
from clew.solvers.packing.pricing import Pricer
from clew.solvers.packing.simplex import Cover
from clew.solvers.packing.stock import NO_LOADS, Floats, Ints, Loads, Stock, Working

#: An amount this close to a whole number counts as whole.
FUZZ = 1e-3
_SPARE_PATTERNS_A_KIND = 8
_WORK_A_CALL = 30_000


@dataclass(frozen=True)
class Fractional:
    """`amounts[i]` of column `basis[i]` cover a stock. `spare` columns may help its children."""

    stock: Stock
    columns: Patterns
    basis: Ints
    amounts: Floats
    spare: Ints

    def used(self) -> tuple[Ints, Floats]:
        """The patterns in use and their amounts, largest first."""
        places = np.flatnonzero((self.basis >= len(self.basis)) & (self.amounts > FUZZ / 10))
        places = places[np.argsort(-self.amounts[places], kind="stable")]
        return self.basis[places], self.amounts[places]


@dataclass(frozen=True)
class Node:
    """What is left to pack after some bins are `fixed` and some pairs of sizes are `joined`."""

    stock: Stock
    conflicts: Conflicts
    fixed: Loads = field(default_factory=lambda: NO_LOADS)
    joined: tuple[tuple[int, int], ...] = ()
    #: The parent's solution, and the pair of its kinds that was joined since.
    hint: Fractional | None = None
    pair: tuple[int, int, int] = NO_PAIR

    @classmethod
    def root(cls, stock: Stock) -> "Node":
        return cls(stock, np.zeros((len(stock.sizes),) * 2, np.bool_))

    def whole(self, rest: Loads) -> Loads:
        """Turn a packing of what is left into one of the original items."""
        loads = self.fixed.beside(rest)
        if not self.joined:
            return loads
        sizes, bins = loads.sizes.tolist(), loads.bins.tolist()
        for first, second in reversed(self.joined):
            item = sizes.index(first + second)
            sizes[item] = first
            sizes.append(second)
            bins.append(bins[item])
        return Loads(np.array(sizes, np.int64), np.array(bins, np.int64), loads.used)

    def fixing(self, solution: Fractional, patterns: Ints, times: Ints) -> "Node":
        """Fill `times[i]` bins with `patterns[i]`, as far as the items last."""
        loads, counts = filled(solution.columns, patterns, times, self.stock)
        fixed = self.fixed.beside(loads)
        left = np.flatnonzero(counts)
        stock = Stock(self.stock.sizes[left], counts[left], self.stock.capacity)
        return Node(stock, self.conflicts.take(left, 0).take(left, 1), fixed, self.joined, solution)

    def joining(self, solution: Fractional, first: int, second: int) -> "Node":
        """Replace an item of each of two kinds by one as large as both."""
        sizes, counts, capacity = self.stock
        pair = int(sizes[first]), int(sizes[second])
        # The joined item starts as one more kind, at the end, unless its size is in stock.
        sizes, counts = np.append(sizes, sum(pair)), np.append(counts, 0)
        conflicts = np.zeros((len(sizes),) * 2, np.bool_)
        conflicts[:-1, :-1] = self.conflicts
        both = int(np.argmax(sizes == sum(pair)))
        counts[first] -= 1
        counts[second] -= 1
        counts[both] += 1
        conflicts[both] |= conflicts[first] | conflicts[second]
        conflicts[:, both] = conflicts[both]
        order = np.argsort(-sizes, kind="stable")
        order = order[counts[order] > 0]
        stock = Stock(sizes[order], counts[order], capacity)
        conflicts = conflicts.take(order, 0).take(order, 1)
        kinds = first, second, int(np.argmax(order == both))
        return Node(stock, conflicts, self.fixed, (*self.joined, pair), solution, kinds)

    def parting(self, solution: Fractional, first: int, second: int) -> "Node":
        """Keep all items of two kinds apart."""
        conflicts = self.conflicts.copy()
        conflicts[first, second] = conflicts[second, first] = True
        return replace(self, conflicts=conflicts, hint=solution, pair=NO_PAIR)

    def relax(self, bins: int, exactly: bool) -> Working[tuple[int, Fractional]]:
        """Generate columns until the stock fits `bins` fractional bins, or no more can be learnt.

        Return a lower bound and the solution. With `exactly`, only patterns full enough for
        `bins` bins are used, and the bound tells only whether that many are too few.
        """
        waste = self.stock.waste(bins) if exactly else self.stock.capacity
        cover = self._warm_cover(waste)
        pricer = Pricer(self.stock, self.conflicts, waste)
        bound, stalls, before = 0, 0, np.inf
        while stalls < len(cover.basis):
            yield from cover.optimise()
            if cover.bins <= max(bins, bound) + 1e-9:
                break
            stalls = 0 if cover.bins < before else stalls + 1
            before = min(before, cover.bins)
            offer = pricer.offer(cover.prices)
            yield offer.work + _WORK_A_CALL
            bound = max(bound, offer.bound)
            if offer.patterns.size == 0 or (exactly and bound > bins):
                break
            cover.columns = cover.columns.then(offer.patterns)
        rows = len(cover.basis)
        costs = cover.reduced_costs()
        costs[cover.basis[cover.basis >= 0]] = costs[: 2 * rows] = np.inf
        spare = np.argsort(costs, kind="stable")[: _SPARE_PATTERNS_A_KIND * rows]
        spare = spare[costs[spare] < np.inf]
        yield 10 * _WORK_A_CALL
        return bound, Fractional(self.stock, cover.columns, cover.basis, cover.amounts, spare)

    def _warm_cover(self, waste: int) -> Cover:
        """Set up the programme with the parent's patterns, and as much of its basis as is left."""
        sizes, counts, _ = self.stock
        if self.hint is None:
            return Cover(counts, Patterns.blank(0, 0))
        old_sizes, basis = self.hint.stock.sizes, self.hint.basis
        renamed = np.minimum(np.searchsorted(-sizes, -old_sizes), len(sizes) - 1)
        renamed[sizes[renamed] != old_sizes] = -1
        basic = basis[basis >= len(basis)]
        chosen = np.concatenate((basic, self.hint.spare))
        patterns, places = carried(
            self.hint.columns, chosen, renamed, self.pair, self.stock, self.conflicts, waste
        )
        cover = Cover(counts, patterns)
        surpluses = renamed[basis[(basis >= 0) & (basis < len(basis))]]
        still_basic = 2 * len(sizes) + np.flatnonzero(places < len(basic))
        cover.start_from(np.concatenate((surpluses[surpluses >= 0], still_basic)))
        return cover
