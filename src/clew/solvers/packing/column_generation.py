"""A node of the branch-and-price tree, and column generation for its linear relaxation."""

from dataclasses import dataclass, field, replace

import numpy as np

from clew.solvers.packing.instance import (
    NOTHING_ASSIGNED,
    Assignment,
    Floats,
    Instance,
    Ints,
    Resumable,
)
from clew.solvers.packing.patterns import NO_PAIR, Conflicts, Patterns, carried, filled
from clew.solvers.packing.pricing import Pricer
from clew.solvers.packing.simplex import MasterProblem

#: An amount this close to a whole number counts as whole.
INTEGRALITY_TOLERANCE = 1e-3
_SPARE_PATTERNS_PER_KIND = 8
_WORK_PER_CALL = 30_000


@dataclass(frozen=True)
class LPSolution:
    """`amounts[i]` of column `basis[i]` cover the items. `spare` columns may help its children."""

    instance: Instance
    columns: Patterns
    basis: Ints
    amounts: Floats
    spare: Ints

    def used(self) -> tuple[Ints, Floats]:
        """The patterns in use and their amounts, largest first."""
        places = np.flatnonzero(
            (self.basis >= len(self.basis)) & (self.amounts > INTEGRALITY_TOLERANCE / 10)
        )
        places = places[np.argsort(-self.amounts[places], kind="stable")]
        return self.basis[places], self.amounts[places]


@dataclass(frozen=True)
class Node:
    """What is left to pack after some bins are `fixed` and some pairs of sizes are `joined`."""

    instance: Instance
    conflicts: Conflicts
    fixed: Assignment = field(default_factory=lambda: NOTHING_ASSIGNED)
    joined: tuple[tuple[int, int], ...] = ()
    #: The parent's solution, and the pair of its kinds that was joined since.
    hint: LPSolution | None = None
    pair: tuple[int, int, int] = NO_PAIR

    @classmethod
    def root(cls, instance: Instance) -> "Node":
        return cls(instance, np.zeros((len(instance.sizes),) * 2, np.bool_))

    def whole(self, rest: Assignment) -> Assignment:
        """Turn a packing of what is left into one of the original items."""
        assignment = self.fixed.beside(rest)
        if not self.joined:
            return assignment
        sizes, bins = assignment.sizes.tolist(), assignment.bins.tolist()
        for first, second in reversed(self.joined):
            item = sizes.index(first + second)
            sizes[item] = first
            sizes.append(second)
            bins.append(bins[item])
        return Assignment(np.array(sizes, np.int64), np.array(bins, np.int64), assignment.used)

    def fixing(self, solution: LPSolution, patterns: Ints, times: Ints) -> "Node":
        """Fill `times[i]` bins with `patterns[i]`, as far as the items last."""
        assignment, counts = filled(solution.columns, patterns, times, self.instance)
        fixed = self.fixed.beside(assignment)
        left = np.flatnonzero(counts)
        instance = Instance(self.instance.sizes[left], counts[left], self.instance.capacity)
        return Node(
            instance, self.conflicts.take(left, 0).take(left, 1), fixed, self.joined, solution
        )

    def joining(self, solution: LPSolution, first: int, second: int) -> "Node":
        """Replace an item of each of two kinds by one as large as both."""
        sizes, counts, capacity = self.instance
        pair = int(sizes[first]), int(sizes[second])
        # The joined item starts as one more kind, at the end, unless its size is there already.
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
        instance = Instance(sizes[order], counts[order], capacity)
        conflicts = conflicts.take(order, 0).take(order, 1)
        kinds = first, second, int(np.argmax(order == both))
        return Node(instance, conflicts, self.fixed, (*self.joined, pair), solution, kinds)

    def separating(self, solution: LPSolution, first: int, second: int) -> "Node":
        """Keep all items of two kinds apart."""
        conflicts = self.conflicts.copy()
        conflicts[first, second] = conflicts[second, first] = True
        return replace(self, conflicts=conflicts, hint=solution, pair=NO_PAIR)

    def relax(self, bins: int, exactly: bool) -> Resumable[tuple[int, LPSolution]]:
        """Generate columns until the items fit `bins` fractional bins, or no more can be learnt.

        Return a lower bound and the solution. With `exactly`, only patterns full enough for
        `bins` bins are used, and the bound tells only whether that many are too few.
        """
        waste = self.instance.waste(bins) if exactly else self.instance.capacity
        master = self._warm_start(waste)
        pricer = Pricer(self.instance, self.conflicts, waste)
        bound, stalls, before = 0, 0, np.inf
        while stalls < len(master.basis):
            yield from master.optimise()
            if master.bins <= max(bins, bound) + 1e-9:
                break
            stalls = 0 if master.bins < before else stalls + 1
            before = min(before, master.bins)
            priced = pricer.price(master.prices)
            yield priced.work + _WORK_PER_CALL
            bound = max(bound, priced.bound)
            if priced.patterns.size == 0 or (exactly and bound > bins):
                break
            master.columns = master.columns.then(priced.patterns)
        rows = len(master.basis)
        costs = master.reduced_costs()
        costs[master.basis[master.basis >= 0]] = costs[: 2 * rows] = np.inf
        spare = np.argsort(costs, kind="stable")[: _SPARE_PATTERNS_PER_KIND * rows]
        spare = spare[costs[spare] < np.inf]
        yield 10 * _WORK_PER_CALL
        return bound, LPSolution(self.instance, master.columns, master.basis, master.amounts, spare)

    def _warm_start(self, waste: int) -> MasterProblem:
        """Set up the programme with the parent's patterns, and as much of its basis as is left."""
        sizes, counts, _ = self.instance
        if self.hint is None:
            return MasterProblem(counts, Patterns.blank(0, 0))
        old_sizes, basis = self.hint.instance.sizes, self.hint.basis
        renamed = np.minimum(np.searchsorted(-sizes, -old_sizes), len(sizes) - 1)
        renamed[sizes[renamed] != old_sizes] = -1
        basic = basis[basis >= len(basis)]
        chosen = np.concatenate((basic, self.hint.spare))
        patterns, places = carried(
            self.hint.columns, chosen, renamed, self.pair, self.instance, self.conflicts, waste
        )
        master = MasterProblem(counts, patterns)
        surpluses = renamed[basis[(basis >= 0) & (basis < len(basis))]]
        still_basic = 2 * len(sizes) + np.flatnonzero(places < len(basic))
        master.start_from(np.concatenate((surpluses[surpluses >= 0], still_basic)))
        return master
