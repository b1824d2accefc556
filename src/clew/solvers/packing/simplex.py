"""The linear programme of packing: cover every item with the fewest fractional patterns.

This is a revised primal simplex method with a dense inverse. The search solves thousands of
small programmes, each close to the last, where a general solver's set-up would cost more than
the pivots. Nothing is proved from its floating point: see `pricing`.
"""

from typing import TypeAlias

import numpy as np

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.solvers.packing.instance import Floats, Ints, Resumable
from clew.solvers.packing.patterns import Patterns

#: The basis, its amounts, the prices, the inverse, and room for a direction.
State: TypeAlias = tuple[Ints, Floats, Floats, Floats, Floats]

_TOLERANCE = 1e-9
_MIN_PIVOT = 1e-7
_MIN_CRASH_PIVOT = 1e-2
_NUDGE = 1e-6
_NEGATED = -1
_WORK_PER_SLICE = 1 << 22
_COLUMNS_PER_SCAN = 256


class MasterProblem:
    """With m kinds, the first m columns are surpluses and the next m are bins of one item."""

    def __init__(self, counts: Ints, patterns: Patterns) -> None:
        rows = len(counts)
        units = np.arange(2 * rows + 1, dtype=np.int64)
        signs = np.where(units[:-1] < rows, -1, 1).astype(np.int64)
        self.columns = Patterns(units, units[:-1] % rows, signs).then(patterns)
        self.basis = units[rows:-1].copy()
        # Slightly uneven demands break the ties on which the method would stall.
        self.amounts = counts - _NUDGE * (1 + units[:rows] * 0.6180339887 % 1)
        self.prices = np.ones(rows)
        self._inverse = np.eye(rows)  # transposed, so that each update runs along rows
        self._direction = np.empty(rows)

    @property
    def bins(self) -> float:
        return float(self.amounts @ (self.basis >= len(self.basis)))

    def start_from(self, wanted: Ints) -> None:
        """Bring as many as possible of the `wanted` columns into the first basis."""
        _crash(self.columns, self._state(), wanted)

    def optimise(self) -> Resumable[None]:
        rows = len(self.basis)
        work_a_pivot = rows * rows // 8 + 8 * _COLUMNS_PER_SCAN
        allowed = 1 + _WORK_PER_SLICE // work_a_pivot
        # The search is exact without an optimum, so a programme that stalls is given up.
        for _ in range(1 + 100 * rows // allowed):
            pivots = _improve(self.columns, self._state(), allowed)
            yield pivots * work_a_pivot
            if pivots < allowed:
                return

    def reduced_costs(self) -> Floats:
        """For each column, how much of its bin the prices leave unpaid."""
        starts, kinds, copies = self.columns
        costs: Floats = 1 - np.add.reduceat(self.prices[kinds] * copies, starts[:-1])
        return costs

    def _state(self) -> State:
        return self.basis, self.amounts, self.prices, self._inverse, self._direction


@inline
def _add_multiple(target: Floats, factor: float, source: Floats) -> None:
    for place in range(len(target)):
        target[unsigned(place)] += factor * source[unsigned(place)]


@inline
def _express(patterns: Patterns, column: int, inverse: Floats, direction: Floats) -> None:
    """Write a column in terms of the basis."""
    starts, kinds, copies = patterns
    for place in range(len(direction)):
        direction[place] = 0.0
    for entry in range(starts[column], starts[column + 1]):
        _add_multiple(direction, float(copies[entry]), inverse[kinds[entry]])


@inline
def _pivot(leaving: int, amounts: Floats, inverse: Floats, direction: Floats) -> None:
    scale = 1.0 / direction[leaving]
    direction[leaving] -= 1.0
    _add_multiple(amounts, -amounts[leaving] * scale, direction)
    for row in range(len(amounts)):
        factor = inverse[row, leaving] * scale
        if abs(factor) > 1e-13:
            _add_multiple(inverse[row], -factor, direction)


@kernel
def _crash(patterns: Patterns, state: State, wanted: Ints) -> None:
    basis, amounts, prices, inverse, direction = state
    rows, steps = len(basis), 0
    for column in wanted:
        steps = poll_after(steps + rows * rows // 8)
        _express(patterns, column, inverse, direction)
        leaving, largest = -1, _MIN_CRASH_PIVOT
        for place in range(rows):
            if basis[place] == rows + place and abs(direction[place]) > largest:
                leaving, largest = place, abs(direction[place])
        if leaving >= 0:
            _pivot(leaving, amounts, inverse, direction)
            basis[leaving] = column
    # A column with a negative amount gives way to its negation, which is a valid column too:
    # a surplus becomes a bin of one item, and a pattern becomes a free sum of surpluses.
    for place in range(rows):
        if amounts[place] < 0:
            basis[place] = basis[place] + rows if basis[place] < rows else _NEGATED
            amounts[place] = -amounts[place]
            for row in range(rows):
                inverse[row, place] = -inverse[row, place]
    for row in range(rows):
        price = 0.0
        for place in range(rows):
            price += inverse[row, place] * (basis[place] >= rows)
        prices[row] = price


@kernel
def _improve(patterns: Patterns, state: State, allowed: int) -> int:
    """Pivot until no column helps, or `allowed` times. Return the number of pivots."""
    (starts, kinds, copies), (basis, amounts, prices, inverse, direction) = patterns, state
    rows, columns = len(basis), len(starts) - 1
    column = 0
    for pivots in range(allowed):
        entering, gain = -1, _TOLERANCE
        for scanned in range(columns):
            if scanned >= _COLUMNS_PER_SCAN and entering >= 0:
                break
            column = (column if column > 0 else columns) - 1
            worth = -1.0 if column >= rows else 0.0
            for entry in range(starts[unsigned(column)], starts[unsigned(column + 1)]):
                worth += prices[unsigned(kinds[unsigned(entry)])] * copies[unsigned(entry)]
            if worth > gain:
                entering, gain = column, worth
        if entering < 0:
            return pivots

        _express(patterns, entering, inverse, direction)
        leaving, step = -1, np.inf
        for place in range(rows):
            if direction[place] > _MIN_PIVOT:
                # The slack favours a large pivot among near ties.
                ratio = (max(amounts[place], 0.0) + 1e-11) / direction[place]
                if ratio < step:
                    leaving, step = place, ratio
        if leaving < 0:
            return pivots
        amounts[leaving] = max(amounts[leaving], 0.0)
        _pivot(leaving, amounts, inverse, direction)
        basis[leaving] = entering
        for row in range(rows):
            prices[row] -= gain * inverse[row, leaving]
    return allowed
