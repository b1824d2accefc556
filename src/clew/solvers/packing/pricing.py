"""The knapsack problem that finds the patterns worth most at given prices.

It works in integers throughout, so the bound that it gives is exact whatever rounding went
into the prices.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.solvers.packing.instance import Floats, Instance, Ints, first_fitting
from clew.solvers.packing.patterns import Conflicts, Patterns, clashes

Table = NDArray[np.int32]
#: For each kind its size, most copies and value; the capacity and waste; the table's shift, and it.
Knapsack = tuple[Ints, Ints, Ints, int, int, int, Table]

_MAX_WORTH = 1 << 29
_UNFILLED = -(1 << 30)  # stays negative whatever is added
_FIRST_CELLS = 1 << 11
_MAX_TABLE_ENTRIES = 1 << 24
_STEPS_PER_KIND = 1 << 13


class PricingResult(NamedTuple):
    """Patterns worth over one bin, the bins proved necessary, and the work that it took."""

    patterns: Patterns
    bound: int
    work: int


class Pricer:
    """Prices the patterns that respect `conflicts` and leave at most `waste` of a bin empty.

    A table bounds what each room can still gain, and a search guided by it finds the patterns.
    For a large capacity the table counts room in coarse cells, made finer if the search is slow.
    """

    def __init__(self, instance: Instance, conflicts: Conflicts, waste: int) -> None:
        self._stock, self._conflicts = instance, conflicts
        self._most = np.minimum(instance.counts, instance.capacity // instance.sizes)
        self._waste = waste
        self._set_shift((instance.capacity // _FIRST_CELLS).bit_length())
        kinds = len(instance.sizes)
        width = int(np.searchsorted(np.cumsum(instance.sizes[::-1]), instance.capacity, "right"))
        self._found = Patterns.blank(kinds, kinds * width)
        self._stack = np.empty(width, np.int64), np.empty(width, np.int64)

    def _set_shift(self, shift: int) -> None:
        self._shift = shift
        shape = len(self._stock.sizes) + 2, (self._stock.capacity >> shift) + 1
        self._table = np.empty(shape, np.int32)

    def price(self, prices: Floats) -> PricingResult:
        """For each kind, find the best pattern in which it is the largest."""
        sizes, counts, capacity = self._stock
        prices = np.fmin(np.fmax(prices, 0), 1)
        richest = min(prices @ self._most, capacity * (prices / sizes).max())
        one_bin = int(_MAX_WORTH / max(1.0, richest))
        values = (prices * one_bin).astype(np.int64)
        work = 0
        while True:
            # Coarse cells cannot tell how full a bin is. Allowing any waste is a relaxation.
            waste = capacity if self._shift else self._waste
            knapsack = sizes, self._most, values, capacity, waste, self._shift, self._table
            _tabulate(knapsack)
            found, ceiling, steps, cut_short = _best_patterns(
                knapsack, self._conflicts, one_bin + 1, *self._stack, self._found
            )
            work += self._table.size // 8 + 4 * steps
            refinable = self._shift > 0 and 4 * self._table.size <= _MAX_TABLE_ENTRIES
            if not (cut_short and refinable):
                break
            self._set_shift(max(0, self._shift - 2))
            if found:
                break
        # No bin holds more than `ceiling`, and the bins together hold everything.
        return PricingResult(self._found.first(found), -(-int(values @ counts) // ceiling), work)


@inline
def _add_item(without: Table, within: Table, size: int, value: int) -> None:
    for cell in range(size):
        within[unsigned(cell)] = without[unsigned(cell)]
    for cell in range(len(within) - size):
        taken = np.int32(without[unsigned(cell)] + value)
        within[unsigned(cell + size)] = max(without[unsigned(cell + size)], taken)


@kernel
def _tabulate(knapsack: Knapsack) -> None:
    """Make `table[k, room >> shift]` at least what kinds from k on can gain in that room."""
    sizes, most, values, _, waste, shift, table = knapsack
    kinds, steps = len(sizes), 0
    for cell in range(table.shape[1]):
        table[kinds, cell] = 0 if cell <= waste else _UNFILLED
    for kind in range(kinds - 1, -1, -1):
        # Lots of 1, 2, 4... items make up any number. They alternate between this kind's row
        # and a spare one, so as to end in the former.
        lots = 0
        while most[kind] >> lots:
            lots += 1
        source, left = kind + 1, most[kind]
        for lot in range(lots):
            many = min(1 << lot, left)
            left -= many
            target = kind if (lots - lot) & 1 else kinds + 1
            size = (many * sizes[kind]) >> shift
            _add_item(table[source], table[target], size, many * values[kind])
            source = target
        steps = poll_after(steps + lots * table.shape[1])


@kernel
def _best_patterns(
    knapsack: Knapsack, conflicts: Conflicts, threshold: int, path: Ints, taken: Ints, out: Patterns
) -> tuple[int, int, int, bool]:
    """Return the number of patterns, a bound on any one's worth, the steps, and if any ran out."""
    (sizes, most, values, capacity, waste, shift, table), (starts, kinds, copies) = knapsack, out
    found = steps = unpolled = 0
    ceiling, cut_short = threshold, False
    for largest in range(len(sizes)):
        if table[largest, capacity >> shift] <= threshold:
            break
        best, room, worth, depth = threshold, capacity, 0, 0
        kind, many = largest, most[largest]
        last_step = steps + _STEPS_PER_KIND
        while (depth > 0 or many > 0) and steps < last_step:
            steps, unpolled = steps + 1, poll_after(unpolled + 1 + depth)
            if many > 0:
                left, gained = room - many * sizes[kind], worth + many * values[kind]
                promising = gained + table[kind + 1, unsigned(left >> shift)] > best
                if not promising or clashes(conflicts, path, 0, depth, kind, many):
                    many -= 1
                    continue
                path[depth], taken[depth] = kind, many
                depth += 1
                room, worth = left, gained
                if worth > best and room <= waste:
                    best = worth
                    starts[found + 1] = starts[found] + depth
                    for step in range(depth):
                        kinds[starts[found] + step] = path[step]
                        copies[starts[found] + step] = taken[step]
                kind, many = first_fitting(sizes, kind + 1, room) - 1, 0
                continue
            kind += 1
            if kind < len(sizes) and worth + table[kind, unsigned(room >> shift)] > best:
                if values[kind] > 0 or waste < capacity:
                    many = 1 if most[kind] == 1 else min(most[kind], room // sizes[kind])
            else:
                depth -= 1
                kind, many = path[depth], taken[depth]
                room += many * sizes[kind]
                worth -= many * values[kind]
                many -= 1
        found += best > threshold
        if depth > 0 or many > 0:
            best, cut_short = table[largest, capacity >> shift], True
        ceiling = max(ceiling, best)
    return found, ceiling, steps, cut_short
