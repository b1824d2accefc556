"""One call's problem, checked, and what every engine needs to know about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from clew._core.errors import InputError
from clew._core.problem import Moves, State, Test
from clew.search.results import Path

#: The most states that a best-first search takes from its queue at once.
BATCH = 4096
#: A* takes one more state at once for every this many expansions per move of a path. A wide batch
#: is quick, but it multiplies the work of a dive to the goal, so it must be earned.
CAUTION = 16
#: Of nodes whose cost plus estimate is one whole number below this, the least estimate goes first.
TIES = 1 << 30


@dataclass(frozen=True)
class Task:
    """A problem. Its goal is either `predicate`, or else any of `goals`."""

    starts: tuple[State, ...]
    moves: Moves
    labelled: bool = False
    weighted: bool = False
    goals: tuple[State, ...] = ()
    predicate: Test | None = None
    heuristic: Callable[[State], Any] | None = None
    #: States of a resumed search, which compiled code must be able to hold.
    samples: tuple[State, ...] = ()

    @property
    def form(self) -> str:
        """What `moves` should yield, in words."""
        parts = ["label"] * self.labelled + ["state"] + ["cost"] * self.weighted
        return f"({', '.join(parts)}) with a hashable state" if parts[1:] else "hashable states"

    def goal_test(self) -> Test:
        """The quickest goal test for plain Python."""
        return self.predicate or frozenset(self.goals).__contains__

    def estimate(self, state: State) -> Any:
        """What the heuristic, if there is one, says is left to pay from `state`."""
        return 0 if self.heuristic is None else checked_estimate(self.heuristic(state), state)

    def steps(self, state: State) -> Iterator[tuple[Any, State, Any]]:
        """Yield each move as a label, a state and a cost, whichever of them the user gives."""
        if self.labelled and self.weighted:
            for label, following, cost in self.moves(state):
                yield label, following, checked_cost(cost, state)
        elif self.labelled:
            for label, following in self.moves(state):
                yield label, following, 1
        elif self.weighted:
            for following, cost in self.moves(state):
                yield None, following, checked_cost(cost, state)
        else:
            for following in self.moves(state):
                yield None, following, 1

    def replayed(self, states: list[State], total: Any = 0) -> tuple[Any, list[Any]]:
        """Find the cost and the labels of a path by asking for its moves again."""
        labels = []
        for state, following in pairwise(states):
            cheapest = None
            for label, reached, cost in self.steps(state):
                if reached == following and (cheapest is None or total + cost < cheapest[0]):
                    cheapest = total + cost, label
                    if not self.weighted:
                        break
            if cheapest is None:
                raise InputError(
                    f"back leads from {following!r} to {state!r}, but moves does not lead back"
                )
            total = cheapest[0]
            labels.append(cheapest[1])
        return total, labels

    def path(self, states: list[State]) -> Path:
        """Complete a path of which a compiled engine kept only the states."""
        if not self.labelled and not self.weighted:
            return Path(states, len(states) - 1)
        cost, labels = self.replayed(states)
        return Path(states, cost, labels if self.labelled else None)


def checked_cost(cost: Any, state: State) -> Any:
    """Return the cost of a move from `state` as a Python number, which cannot wrap round."""
    try:
        if cost >= 0:
            return cost.item() if hasattr(cost, "dtype") else cost
    except TypeError:
        pass
    raise InputError(f"a move from {state!r} costs {cost!r}, but a cost is a number from 0 up")


def checked_estimate(estimate: Any, state: State) -> Any:
    """Return what the heuristic said of `state` as a Python number from 0 up."""
    try:
        if estimate < 0:
            return 0
        if estimate >= 0:
            return estimate.item() if hasattr(estimate, "dtype") else estimate
    except TypeError:
        pass
    raise InputError(f"heuristic gives {estimate!r} for {state!r}, which is not a number")
