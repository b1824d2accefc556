"""How a problem is stated: start states, a move function and a goal."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from clew._core.errors import InputError

State = Any
Moves = Callable[[State], Iterable[Any]]
Test = Callable[[State], object]

_MOST_GOALS_SCANNED = 16


class AnyOf:
    """Several states where one is expected: start from any of them, or stop at any of them.

    >>> 17 in AnyOf(16, 17, 18)
    True
    >>> AnyOf(*range(3))
    AnyOf(0, 1, 2)
    """

    __slots__ = ("states",)

    def __init__(self, *states: State) -> None:
        self.states = states

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"AnyOf({', '.join(map(repr, self.states))})"


def states_of(given: State, name: str) -> tuple[State, ...]:
    """Return the distinct states, in order, that a state or an `AnyOf` stands for."""
    states = given.states if isinstance(given, AnyOf) else (given,)
    if any(map(callable, states)) or AnyOf in map(type, states):
        raise InputError(f"{name} must be a state or an AnyOf of states, not {given!r}")
    try:
        return tuple(dict.fromkeys(states))
    except TypeError as error:
        raise InputError(f"{name} must be hashable, as tuples are: {error}") from None


def goal_test(goal: State | Test) -> Test:
    """Turn a state, an `AnyOf` or a predicate into a predicate that can be compiled."""
    if callable(goal):
        predicate: Test = goal
        return predicate
    if isinstance(goal, AnyOf):
        goals: Collection[State] = goal.states
        if len(goals) > _MOST_GOALS_SCANNED:
            with suppress(TypeError):  # in backtracking, states need no hash
                goals = frozenset(goals)
        return lambda state: state in goals
    return lambda state: state == goal


def checked_function(function: object, name: str) -> None:
    """Refuse an argument that should be a function of a state and is not."""
    if not callable(function):
        raise InputError(f"{name} must be a function of a state, not {type(function).__name__}")
