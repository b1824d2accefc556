"""The user's functions joined into the one step function that gets compiled.

Each child becomes a record: the state and a verdict, then for an optimiser its cost and its bound.
These are negated for a maximum, so that the kernel always minimises. A key for `dominance` is last.

Given fuel, the step searches below the children itself, by recursion. It only counts what it
meets, until the fuel or the stack runs out or it meets a state that the kernel must see. Then every
frame emits its remaining children, which lists the rest of the subtree in depth-first order.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from clew._compile import (
    FIRST_FREE_REGISTER,
    Fixed,
    add_to_register,
    can_recurse,
    emit,
    real_register,
    recurse,
    recursive,
    register,
)
from clew._core.problem import State
from clew.backtrack import stack as at
from clew.backtrack.problem import Aim, Problem, hashable

Record = tuple[Any, ...]

# A verdict is INNER, GOAL, or the place of the counter for the pruning that cuts the state.
INNER, GOAL, DUPLICATE, PRUNED = map(Fixed, (0, 1, at.CUT_CANONICAL, at.CUT_PRUNE))

# The registers of a recursive step. It recurses while it has more FUEL than RESERVE, and UNSPENT is
# the fuel that was left when it stopped. With KEY_ONLY, it gives the record of its own state.
FUEL, RESERVE, UNSPENT, GOALS, DUPLICATES, PRUNES, BOUNDED, HAS_BEST, BEST, KEY_ONLY, REGISTERS = (
    map(Fixed, range(FIRST_FREE_REGISTER, FIRST_FREE_REGISTER + 11))
)


def as_key(number: Any, maximises: bool) -> float:
    """A cost as a float that compares as it does. Any other cost is left to the interpreter."""
    key = float(number)
    if not (abs(key) < 2.0**53 or abs(key) == inf):
        raise OverflowError
    return -key if maximises else key


def record_maker(problem: Problem) -> Callable[[State, bool], Record]:
    """Make the function that judges one state, given whether it duplicates a sibling."""
    prune, goal, cost, bound = problem.prune, problem.goal, problem.cost, problem.bound
    maximises, scores_inner = problem.aim is Aim.MOST, bool(goal is None or problem.dominance)

    def record(state: State, is_duplicate: bool) -> Record:
        verdict = INNER
        if is_duplicate:
            verdict = DUPLICATE
        elif prune is not None and prune(state):
            verdict = PRUNED
        elif goal is not None and goal(state):
            verdict = GOAL
        if cost is None:
            return state, verdict
        score, limit = 0.0, 0.0
        if verdict == GOAL or (scores_inner and verdict == INNER):
            score = as_key(cost(state), maximises)
        if bound is not None and verdict == INNER:
            limit = as_key(bound(state), maximises)
        return state, verdict, score, limit

    return record


def _visitor(problem: Problem, keeps_cuts: bool) -> Callable[[Record], None]:
    """Make the function that deals with one child, by recursion or else by emitting its record."""
    counts, optimises = problem.aim is Aim.COUNT, problem.cost is not None
    may_recurse = problem.may_recurse
    has_bound, scored = problem.bound is not None, INNER if problem.goal is None else GOAL

    def is_news(record: Record) -> bool:
        if not optimises:
            return not counts and record[1] == GOAL
        return record[1] == scored and (not register(HAS_BEST) or record[2] < real_register(BEST))

    def is_cut(record: Record) -> bool:
        return has_bound and register(HAS_BEST) != 0 and record[3] >= real_register(BEST)

    def stop_at(record: Record) -> None:
        fuel = register(FUEL)
        add_to_register(UNSPENT, fuel)
        add_to_register(FUEL, -fuel)
        emit(record)

    def visit(record: Record) -> None:
        verdict = record[1]
        if verdict > GOAL and not keeps_cuts:
            return
        if not may_recurse:
            emit(record)
        elif verdict > GOAL:
            if register(FUEL) > 0:
                add_to_register(DUPLICATES if verdict == DUPLICATE else PRUNES, 1)
            else:
                emit(record)
        # A state that cannot beat the best so far cannot beat a later best either.
        elif is_news(record):
            stop_at(record)
        elif verdict == GOAL:
            add_to_register(GOALS, 1)
        elif is_cut(record):
            add_to_register(BOUNDED, 1)
        elif register(FUEL) > register(RESERVE) and can_recurse():
            add_to_register(FUEL, -1)
            recurse(record)
        else:
            stop_at(record)

    return visit


def step_function(problem: Problem, keeps_cuts: bool) -> Callable[[State], Any]:
    """Make the function to compile. Cut children get a record only if `keeps_cuts`."""
    moves, order, canonical = problem.moves, problem.order, problem.canonical
    record, visit = record_maker(problem), _visitor(problem, keeps_cuts)
    cost, dominance, maximises = problem.cost, problem.dominance, problem.aim is Aim.MOST

    def judge(parent: State, child: State, is_duplicate: bool) -> None:
        judged = record(child, is_duplicate)
        if dominance is None:
            visit(judged)
        else:  # Python asks for no key of a state that is cut, so such a record gets the parent's
            key = dominance(child) if judged[1] == INNER else dominance(parent)
            visit((child, judged[1], judged[2], judged[3], key))

    @recursive
    def step(state: State) -> None:
        if dominance is not None and cost is not None and register(KEY_ONLY):
            emit((state, INNER, as_key(cost(state), maximises), 0.0, dominance(state)))
            return
        children = moves(state) if order is None else sorted(moves(state), key=order)
        if canonical is None:
            for child in children:
                judge(state, child, False)
        else:
            keys, sets = set(), []  # compiled code cannot hash a frozenset
            for child in children:
                key = hashable(canonical(child))
                if isinstance(key, frozenset):
                    is_duplicate = key in sets
                    sets.append(key)
                elif not (is_duplicate := key in keys):
                    keys.add(key)
                judge(state, child, is_duplicate)

    return step
