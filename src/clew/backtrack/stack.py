"""What both engines speak: a piece of the tree still to search, and what searching it has found.

The named tuples here are stored in checkpoints, under these names and in this order of fields.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from clew import _compile
from clew._core.errors import InputError

# Places in `Findings.counters`.
VISITED, EXPANDED, CUT_CANONICAL, CUT_PRUNE, CUT_BOUND, CUT_TABLE, CUT_DEPTH = range(7)
COUNTERS = 7

#: In a memo that counts, the entry of a state whose subtree is being searched.
UNDER_WAY = -1
#: A waiting "state" which says that the parent's moves raise an exception at this point.
RAISES = ...

_PIECES_AT_ONCE = 6


class Findings(NamedTuple):
    """The result of some of the search."""

    solutions: int = 0
    #: Goal states, or routes to them. An optimiser keeps its best alone.
    found: tuple[Any, ...] = ()
    cost: Any = None
    counters: tuple[int, ...] = (0,) * COUNTERS


class Stack(NamedTuple):
    """The levels of a depth-first search, from the start states down.

    The states waiting at level `d` are `states[cursors[d] : ends[d]]`, and the parent of level
    `d + 1` is the one just before them. `entered[d]` is how many solutions had been found when
    level `d` began, which the memo needs.
    """

    states: Any
    cursors: list[int]
    ends: list[int]
    entered: list[int]

    @classmethod
    def of(cls, starts: Sequence[Any]) -> "Stack":
        return cls(list(starts), [0], [len(starts)], [0])

    def split(self) -> list["Stack"]:
        """Give the waiting states of the shallowest levels stacks of their own, in order.

        Several levels go at once, since in a lopsided tree most subtrees are tiny.
        """
        later: list[Stack] = []
        ends = self.ends.copy()
        for level, (cursor, end) in enumerate(zip(self.cursors, self.ends, strict=True)):
            # The first piece must keep some work, or splitting would never end.
            kept = cursor if level < len(ends) - 1 else (cursor + end + 1) // 2
            # Pieces double in length from the end, where recursion leaves the largest subtrees.
            high = end
            while high > kept:
                low = max(kept, high - max(1, end - high))
                bounds = [*self.cursors[:level], low], [*ends[:level], high]
                later.append(Stack(self.states, *bounds, self.entered[: level + 1]))
                high = low
            ends[level] = kept
            if len(later) >= _PIECES_AT_ONCE:
                break
        return [self._replace(ends=ends), *reversed(later)]


class Entries(NamedTuple):
    """The table of `memo` or `dominance`: for each entry a state, its depth or 0, and a number.

    With a `shape`, these are arrays, and the states are rows in that layout. The keys and the costs
    of `dominance` are found again from the states.
    """

    states: Any
    depths: Any
    values: Any
    shape: Any = None

    def decoded(self, classes: Mapping[str, type]) -> "Entries":
        """The same in lists of plain states and numbers."""
        if self.shape is None:
            return self
        states = _compile.decode_stored(self.shape, self.states, classes)
        return Entries(states, self.depths.tolist(), self.values.tolist())


NO_ENTRIES = Entries([], [], [])


class StackAndTable(NamedTuple):
    """A whole search that has a table."""

    stack: Stack
    entries: Entries


def cycle_error(state: Any) -> InputError:
    """The error for a memo that meets a state below itself."""
    return InputError(
        f"moves lead from {state!r} back to it, so the tree has no end; give max_depth, "
        "or use clew.search to visit each state once"
    )
