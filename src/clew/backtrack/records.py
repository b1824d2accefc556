"""The user's functions joined into the one step function that gets compiled.

Each child becomes a record: the state and a verdict, then for an optimiser its cost and its bound.
These are negated for a maximum, so that the kernel always minimises.
"""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

from clew.backtrack.stack import CUT_CANONICAL, CUT_PRUNE
from clew.backtrack.tree import Aim, Tree
from clew.search.problem import State

Record = tuple[Any, ...]

# A verdict is one of these, or the place of the counter for the pruning that cuts the state.
INNER, GOAL = 0, 1
_EXACT_FLOATS = 9007199254740992.0


def as_key(number: Any, sign: float) -> float:
    """A cost as a float that compares as it does. Any other cost is left to the interpreter."""
    key = float(number)
    if not (-_EXACT_FLOATS < key < _EXACT_FLOATS or abs(key) == inf):
        raise OverflowError
    return sign * key


def sign_of(tree: Tree) -> float:
    return -1.0 if tree.aim is Aim.MOST else 1.0


def record_maker(tree: Tree) -> Callable[[State, bool], Record]:
    """Make the function that judges one state, given whether it duplicates a sibling."""
    prune, goal, cost, bound, sign = tree.prune, tree.goal, tree.cost, tree.bound, sign_of(tree)

    def record(state: State, is_duplicate: bool) -> Record:
        verdict = INNER
        if is_duplicate:
            verdict = CUT_CANONICAL
        elif prune is not None and prune(state):
            verdict = CUT_PRUNE
        elif goal is not None and goal(state):
            verdict = GOAL
        if cost is None:
            return state, verdict
        score, hope = 0.0, 0.0
        if verdict == (INNER if goal is None else GOAL):
            score = as_key(cost(state), sign)
        if bound is not None and verdict == INNER:
            hope = as_key(bound(state), sign)
        return state, verdict, score, hope

    return record


def step_function(tree: Tree, keeps_cuts: bool) -> Callable[[State], Iterator[Record]]:
    """Make the function to compile. Cut children get a record only if `keeps_cuts`."""
    moves, order, canonical, record = tree.moves, tree.order, tree.canonical, record_maker(tree)
    keeps_all = keeps_cuts or (canonical is None and tree.prune is None)

    def siblings(state: State) -> Any:
        if order is None:
            return moves(state)
        return sorted(moves(state), key=order)

    def step(state: State) -> Iterator[Record]:
        for child in siblings(state):
            judged = record(child, False)
            if keeps_all or judged[1] <= GOAL:
                yield judged

    def distinct_step(state: State) -> Iterator[Record]:
        keys = []
        for child in siblings(state):
            key = canonical(child)  # type: ignore[misc]
            judged = record(child, key in keys)
            keys.append(key)
            if keeps_all or judged[1] <= GOAL:
                yield judged

    return step if canonical is None else distinct_step
