"""Ryan and Foster's branching: choose two kinds, which either share a bin or never do."""

from collections import Counter

import numpy as np

from clew._core.jit import kernel
from clew.solvers.packing.column_generation import INTEGRALITY_TOLERANCE, LPSolution, Node
from clew.solvers.packing.instance import Floats, Ints
from clew.solvers.packing.patterns import Patterns

Pair = tuple[int, int]

_DEAD_ENDS_BEFORE_RESTART = 80
_CREDIT_PER_DEAD_END = 0.1
_BALANCE = 0.4
_FRACTIONAL = 1e9


class PairChooser:
    """Large pairs lead soonest to a packing, and balanced ones soonest to a proof of none.

    It hopes for a packing at first, and then aims at a proof.
    """

    def __init__(self) -> None:
        self._dead_ends: Counter[Pair] = Counter()
        self._proving = False

    def learn(self, sizes: Pair) -> bool:
        """Note that branching on two sizes led to a dead end. Say if the search should restart."""
        self._dead_ends[sizes] += 1
        giving_up = self._dead_ends.total() == _DEAD_ENDS_BEFORE_RESTART
        self._proving |= giving_up
        return giving_up

    def choose(self, node: Node, solution: LPSolution) -> Pair | None:
        """Two kinds that may share a bin, if possible ones that do so a fraction of the time."""
        sizes, counts, capacity = node.instance
        together, credits = np.zeros((2, len(sizes), len(sizes)))
        if self._proving:
            kind_of = {size: kind for kind, size in enumerate(sizes.tolist())}
            for (one, other), times in self._dead_ends.items():
                if one in kind_of and other in kind_of:
                    credits[kind_of[one], kind_of[other]] = _CREDIT_PER_DEAD_END * times
        used, amounts = solution.used()
        balance = _BALANCE * self._proving
        pair = _best_pair(solution.columns, used, amounts, sizes, credits, balance, together)
        if pair[0] >= 0:
            return pair
        allowed = ~node.conflicts & (sizes[:, None] + sizes <= capacity)
        allowed[np.diag_indices(len(sizes))] &= counts > 1
        return divmod(int(allowed.argmax()), len(sizes)) if allowed.any() else None


@kernel
def _best_pair(
    patterns: Patterns,
    used: Ints,
    amounts: Floats,
    sizes: Ints,
    credits: Floats,
    balance: float,
    together: Floats,
) -> Pair:
    """Go through the pairs in use twice: to add up how often each is together, then to compare."""
    starts, kinds, copies = patterns
    best, first, second = -np.inf, -1, -1
    for adding in (True, False):
        for place in range(len(used)):
            end = starts[used[place] + 1]
            for one in range(starts[used[place]], end):
                for other in range(one + (copies[one] == 1), end):
                    large, small = min(kinds[one], kinds[other]), max(kinds[one], kinds[other])
                    if adding:
                        pairs = copies[one] * (copies[other] - (one == other))
                        together[large, small] += amounts[place] * pairs / (1 + (one == other))
                        continue
                    part = together[large, small] % 1
                    merit = (sizes[large] + sizes[small] * (1 + balance)) / sizes[0]
                    merit += credits[large, small] - balance * abs(part - 0.5)
                    merit += _FRACTIONAL * (
                        INTEGRALITY_TOLERANCE < part < 1 - INTEGRALITY_TOLERANCE
                    )
                    if merit > best:
                        best, first, second = merit, large, small
    return first, second
