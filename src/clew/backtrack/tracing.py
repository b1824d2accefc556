"""A record of a search, state by state, for pictures and replays."""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, Unpack

from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._core.problem import Moves, State
from clew._run.limits import Budget
from clew.backtrack import stack as at
from clew.backtrack.interpreted import NO_MORE, InterpretedDFS
from clew.backtrack.problem import Aim, Key, Pruning, checked_problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import NO_ENTRIES, Findings, Stack


class Visit(NamedTuple):
    """One state that a search met.

    Attributes:
        parent: its parent's place in the trace, or -1 for a start.
        outcome: "expanded", "goal", or the option that cut it: "canonical", "prune", "bound",
            "memo", "dominance" or "max_depth".
        is_best: an optimiser took it as its best so far.
    """

    state: State
    parent: int
    outcome: str
    is_best: bool = False


@dataclass(frozen=True, repr=False)
class Trace(Pictured):
    """The states that a search met, in order. It is not `complete` if it stopped at its limit."""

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
    dominance: Key | None = None,
    maximize: bool = False,
    limit: int = 100_000,
    **options: Unpack[Pruning],
) -> Trace:
    """Record the first `limit` states of the search of `count`, or with a `cost`, of an optimiser.

    It steps the interpreted engine, which visits the same states as the compiled one.

    >>> traced = trace(2, lambda x: [x - 2, x - 3], 0, prune=lambda x: x < 0)
    >>> [visit.outcome for visit in traced.visits]
    ['expanded', 'goal', 'prune']
    """
    limit = whole_number("limit", limit, 1)
    aim = Aim.COUNT if cost is None else Aim.MOST if maximize else Aim.LEAST
    if cost is None and dominance is not None:
        raise InputError("dominance compares costs, so it needs cost")
    own = {"cost": cost, "bound": bound, "dominance": dominance}
    problem = checked_problem(aim, start, moves, goal, options, **own)
    outcomes = problem.cut_names | {at.CUT_DEPTH: "max_depth", at.EXPANDED: "expanded"}
    del outcomes[at.CUT_CANONICAL]
    siblings, best = Siblings(problem, Budget()), Findings()
    search = InterpretedDFS(problem, Stack.of(problem.starts), NO_ENTRIES, siblings)
    visits: list[Visit] = []
    parents = [-1]
    while not search.is_over and len(visits) < limit:
        step = search.advance(best, 1, -inf)  # with no time, it takes one step
        visits += (Visit(state, parents[-1], "canonical") for state in siblings.duplicates)
        best = (step if step.found else best)._replace(solutions=best.solutions + step.solutions)
        if search.latest is NO_MORE:
            parents.pop()
            continue
        outcome = next((name for place, name in outcomes.items() if step.counters[place]), "goal")
        visits.append(Visit(search.latest, parents[-1], outcome, bool(step.found)))
        if outcome == "expanded":
            parents.append(len(visits) - 1)
    return Trace(visits, search.is_over)
