"""A record of a walk, state by state, for pictures and replays."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.problem import Moves, State
from clew.backtrack import stack as at
from clew.backtrack.interpreted import NO_MORE, Walk
from clew.backtrack.problem import Aim, Key, Pruning, checked_problem
from clew.backtrack.stack import Findings, Stack

_OUTCOMES = {
    at.CUT_PRUNE: "prune",
    at.CUT_DEPTH: "max_depth",
    at.CUT_BOUND: "bound",
    at.CUT_MEMO: "memo",
    at.EXPANDED: "expanded",
}


class Visit(NamedTuple):
    """One state that a walk met.

    Attributes:
        parent: its parent's place in the trace, or -1 for a start.
        outcome: "expanded", "goal", or the option that cut it: "canonical", "prune", "bound",
            "memo" or "max_depth".
        is_best: an optimiser took it as its best so far.
    """

    state: State
    parent: int
    outcome: str
    is_best: bool = False


@dataclass(frozen=True, repr=False)
class Trace(Pictured):
    """The states that a walk met, in order. It is not `complete` if it stopped at its limit."""

    visits: list[Visit]
    complete: bool

    def __repr__(self) -> str:
        return f"Trace({len(self.visits):,} visits{'' if self.complete else ', cut short'})"

    def _subject(self) -> Subject:
        return "backtracking trace", self


def trace(
    start: State,
    moves: Moves,
    goal: Any = None,
    *,
    cost: Key | None = None,
    bound: Key | None = None,
    maximize: bool = False,
    limit: int = 100_000,
    **options: Unpack[Pruning],
) -> Trace:
    """Record the first `limit` states of the walk of `count`, or with a `cost`, of an optimiser.

    It steps the interpreted engine, which visits the same states as the compiled one.

    >>> walked = trace(2, lambda x: [x - 2, x - 3], 0, prune=lambda x: x < 0)
    >>> [visit.outcome for visit in walked.visits]
    ['expanded', 'goal', 'prune']
    """
    limit = whole_number("limit", limit, 1)
    aim = Aim.COUNT if cost is None else Aim.MOST if maximize else Aim.LEAST
    tree = checked_problem(aim, start, moves, goal, options, cost=cost, bound=bound)
    walk, best = Walk(tree, Stack.of(tree.starts)), Findings()
    visits: list[Visit] = []
    parents = [-1]
    while not walk.is_over and len(visits) < limit:
        step = walk.advance(best, 1)
        visits += (Visit(state, parents[-1], "canonical") for state in walk.duplicates)
        best = (step if step.found else best)._replace(solutions=best.solutions + step.solutions)
        if walk.latest is NO_MORE:
            parents.pop()
            continue
        outcome = next((name for place, name in _OUTCOMES.items() if step.counters[place]), "goal")
        visits.append(Visit(walk.latest, parents[-1], outcome, bool(step.found)))
        if outcome == "expanded":
            parents.append(len(visits) - 1)
    return Trace(visits, walk.is_over)
