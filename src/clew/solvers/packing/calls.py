"""The public calls, and the result of packing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, SupportsFloat

import numpy as np

from clew._core.cancellation import checking
from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._run.limits import Budget
from clew.solvers.packing.scaling import Bins, fewest_bins, fewest_bins_for_shares
from clew.solvers.packing.validate import listed, shares_of_long_floats, to_integers


@dataclass(frozen=True)
class Packing(Pictured):
    """The indices of the weights in each bin, and a number of bins that no packing can beat."""

    bins: Bins
    lower_bound: int
    #: For its picture: the weights and the capacity.
    _problem: tuple[Any, Any] | None = field(default=None, compare=False)

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no packing has fewer bins."""
        return len(self.bins) == self.lower_bound

    def __repr__(self) -> str:
        proof = "optimal" if self.optimal else f"at least {self.lower_bound} needed"
        return f"<Packing: {len(self.bins)} bin{'s' * (len(self.bins) != 1)}, {proof}>"

    def _subject(self) -> Subject:
        return "packing", self, self._problem


def pack(
    weights: Iterable[SupportsFloat],
    capacity: SupportsFloat,
    time_limit: float | None = None,
    *,
    progress: bool = False,
) -> Packing:
    """Put `weights` into the fewest bins that each hold at most `capacity`.

    Indices ascend within a bin, and bins are in order of their first. When `time_limit` seconds
    are up, the best packing so far is returned, and its `optimal` is false.

    >>> pack([5, 4, 3, 3, 3, 2], 10).bins
    [[0, 2, 5], [1, 3, 4]]
    >>> pack([0.1, 0.2], 0.3)
    <Packing: 1 bin, optimal>

    Raises:
        InputError: a weight is negative, not a finite number, or more than the capacity.
    """
    with Budget(time_limit, progress=progress) as budget:
        values = listed(weights)
        problem = values.copy(), capacity
        shares = shares_of_long_floats(values, capacity)
        if shares is not None and (packed := fewest_bins_for_shares(shares, budget)):
            return Packing(*packed, problem)
        sizes, room = to_integers(values, capacity)
        if len(sizes) and int(sizes.max()) > room:
            item = int(np.argmax(sizes > room))
            raise InputError(f"weights[{item}] is more than the capacity, {capacity}")
        bins, lower = fewest_bins(sizes, room, len(sizes), budget)
        assert bins is not None
        return Packing(bins, lower, problem)


def equal_parts(
    weights: Iterable[SupportsFloat],
    parts: int,
    *,
    time_limit: float | None = None,
    progress: bool = False,
) -> Bins | None:
    """Split all of `weights` into `parts` lists of indices with equal sums, or return None.

    >>> equal_parts([5, 5, 3, 3], 2)
    [[0, 2], [1, 3]]
    >>> equal_parts([5, 5, 4], 2) is None
    True

    Raises:
        LimitReached: `time_limit` seconds were not enough to tell.
    """
    with Budget(time_limit, progress=progress) as budget:
        with checking(budget.check_time):
            sizes, _ = to_integers(weights)
        parts = whole_number("parts", parts, 1)
        share, odd = divmod(sum(sizes.tolist()), parts)
        if odd or (len(sizes) and int(sizes.max()) > share):
            return None
        if share == 0:
            budget.check_memory(64 * parts)
            return [list(range(len(sizes))), *([] for _ in range(1, parts))]
        bins, lower = fewest_bins(sizes, share, parts, budget)
        if bins is None and lower <= parts:
            budget.check_time()
        return bins
