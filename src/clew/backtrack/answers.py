"""The calls that search a tree for one answer: `count`, `first`, `minimize` and `maximize`."""

import reprlib
from dataclasses import dataclass, replace
from itertools import count as count_up
from typing import Any, Unpack

from clew._core.errors import LimitReached
from clew._core.problem import Moves, State
from clew._run.side_effects import SideEffects
from clew.backtrack.call import Call, FilePath
from clew.backtrack.problem import Aim, Key, Problem, Running, checked_problem
from clew.backtrack.stack import CUT_DEPTH, Findings

_SHORT = reprlib.Repr()
_SHORT.maxtuple, _SHORT.maxother, _SHORT.maxstring = 32, 120, 120


@dataclass(frozen=True)
class Best:
    """An optimiser's answer.

    Attributes:
        state: the best state, or with `route=True` the list of states from the start to it. Of
            equally good ones, it is the first in the order of the search.
        cost: its cost.
        optimal: False if a limit stopped the search, so that a better state may exist.
    """

    state: Any
    cost: Any
    optimal: bool

    def __repr__(self) -> str:
        return f"Best(state={_SHORT.repr(self.state)}, cost={self.cost!r}, optimal={self.optimal})"


def count(
    start: State,
    moves: Moves,
    goal: Any,
    *,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Unpack[Running],
) -> int:
    """Count the routes from `start` to a goal.

    >>> count(10, lambda left: [left - 1, left - 2], 0, prune=lambda left: left < 0)
    89

    Raises:
        LimitReached: its `partial` is the count so far.
    """
    problem = checked_problem(Aim.COUNT, start, moves, goal, options)
    with Call(problem, options) as call:
        try:
            return call.run(client, checkpoint).solutions
        except LimitReached as limit:
            raise LimitReached(str(limit), limit.partial.solutions) from None


def first(
    start: State,
    moves: Moves,
    goal: Any,
    *,
    route: bool = False,
    deepening: bool = False,
    **options: Unpack[Running],
) -> Any:
    """Return the first goal state in the order of the search, or None if there is none.

    `route=True` returns the list of states from the start to it. `deepening=True` searches to
    depth 0, 1, 2 and so on, and so finds a shallowest goal even if the tree has no end.

    >>> first(5, lambda x: [x - 1, x + 1, 2 * x], 17, deepening=True, route=True)
    [5, 4, 8, 16, 17]

    Raises:
        LimitReached: with `deepening`, its `partial` is a depth that no goal is above.
    """
    problem = checked_problem(
        Aim.FIRST, start, moves, goal, options, route=route, deepening=deepening
    )
    with Call(problem, options) as call:
        findings = _deepen(call) if deepening else _search_to(None, call)
    return findings.found[0] if findings.found else None


def _deepen(call: Call) -> Findings:
    """Iterative deepening. Each round must find the functions as the first one did."""
    problem = call.job.problem
    effects = SideEffects(problem.starts, *problem.parts, option="deepening=True", quick=True)
    for depth in count_up():
        call.job.limit_depth(replace(problem, max_depth=depth))
        findings = _search_to(depth, call)
        if findings.found or findings.counters[CUT_DEPTH] == 0 or depth == problem.max_depth:
            break
        if not call.job.is_compiled:
            effects.check_values()
    return findings


def _search_to(depth: int | None, call: Call) -> Findings:
    try:
        return call.run()
    except LimitReached as limit:
        raise LimitReached(str(limit), depth) from None


def minimize(
    start: State,
    moves: Moves,
    goal: Any = None,
    *,
    cost: Key,
    bound: Key | None = None,
    dominance: Key | None = None,
    route: bool = False,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Unpack[Running],
) -> Best | None:
    """Find the goal state of least `cost(state)`, or None if there is no goal state.

    `bound(state)` is a cost that no solution at or below the state can beat. With no goal, every
    state is scored, and still expanded. A limit returns the best so far, not `optimal`.

    `dominance(state)` is a key, such as all of the state but its running total. A state is cut if
    one with its key and no worse a `cost` has been expanded, so `cost` is then asked of them all.

    >>> def pay(state):
    ...     owed, coins = state
    ...     return [(owed - coin, coins + 1) for coin in (4, 3, 1) if coin <= owed]
    >>> minimize((6, 0), pay, lambda s: s[0] == 0, cost=lambda s: s[1], bound=lambda s: s[1] + 1)
    Best(state=(0, 2), cost=2, optimal=True)

    Raises:
        LimitReached: a limit came before any solution.
    """
    problem = checked_problem(
        Aim.LEAST,
        start,
        moves,
        goal,
        options,
        cost=cost,
        bound=bound,
        dominance=dominance,
        route=route,
    )
    return _optimise(problem, options, client, checkpoint)


def maximize(
    start: State,
    moves: Moves,
    goal: Any = None,
    *,
    cost: Key,
    bound: Key | None = None,
    dominance: Key | None = None,
    route: bool = False,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Unpack[Running],
) -> Best | None:
    """Like `minimize`, for the greatest cost. `bound(state)` is then one that none can exceed.

    >>> maximize(0, lambda x: [x + 3, x + 5], cost=lambda x: x, prune=lambda x: x > 7).state
    6
    >>> items = [(3, 4), (4, 5), (2, 3), (5, 8)]  # weight, value
    >>> def pack(state):
    ...     index, room, value = state
    ...     if index < len(items):
    ...         weight, worth = items[index]
    ...         yield index + 1, room - weight, value + worth
    ...         yield index + 1, room, value
    >>> options = {"prune": lambda s: s[1] < 0, "dominance": lambda s: s[:2]}
    >>> maximize((0, 9, 0), pack, cost=lambda s: s[2], **options).cost
    13
    """
    problem = checked_problem(
        Aim.MOST,
        start,
        moves,
        goal,
        options,
        cost=cost,
        bound=bound,
        dominance=dominance,
        route=route,
    )
    return _optimise(problem, options, client, checkpoint)


def _optimise(
    problem: Problem, options: Running, client: Any, checkpoint: FilePath | None
) -> Best | None:
    with Call(problem, options) as call:
        try:
            findings, optimal = call.run(client, checkpoint), True
        except LimitReached as limit:
            partial: Findings = limit.partial
            if not partial.found:
                raise LimitReached(f"{limit} before any solution was found") from None
            findings, optimal = partial, False
    return Best(findings.found[0], findings.cost, optimal) if findings.found else None
