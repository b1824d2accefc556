"""How a problem is stated: start states, a move function and a goal."""

from collections.abc import Callable, Collection, Iterable, Iterator, MappingView, Sequence, Set
from contextlib import suppress
from itertools import islice
from numbers import Number
from typing import Any

from clew._core.errors import InputError

State = Any
Moves = Callable[[State], Iterable[Any]]
Test = Callable[[State], object]

_MOST_GOALS_SCANNED = 16
_SAMPLES = 4
_COLLECTIONS = (tuple, list, set, frozenset, range, dict)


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


def states_of(given: State, name: str, *, distinct: bool = True) -> tuple[State, ...]:
    """Return the states, in order, that a state or an `AnyOf` stands for.

    Unless they are to be `distinct`, repeats are kept, and the states need not be hashable.
    """
    states = given.states if isinstance(given, AnyOf) else (given,)
    if any(map(callable, states)) or AnyOf in map(type, states):
        raise InputError(f"{name} must be a state or an AnyOf of states, not {given!r}")
    if len(states) == 1 and isinstance(states[0], Iterator | MappingView):
        raise InputError(f"{name} is a {type(states[0]).__name__}; {_how_to_list(name)}")
    if not distinct:
        return states
    try:
        return tuple(dict.fromkeys(states))
    except TypeError as error:
        raise InputError(
            f"{name} must be hashable, as tuples are ({error}); {_how_to_list(name)}"
        ) from None


def check_goal(goal: State | Test, starts: Sequence[State]) -> None:
    """Refuse a goal that looks like a collection of states, which no state would ever equal."""
    if callable(goal):
        return
    for state in states_of(goal, "goal", distinct=False)[:_SAMPLES]:
        items, like = _first_items(state), starts[:_SAMPLES]
        if (
            items
            and not any(_are_alike(state, start) for start in like)
            and all(any(_are_alike(item, start) for start in like) for item in items)
        ):
            raise InputError(
                f"goal is a {type(state).__name__} of values like the start; {_how_to_list('goal')}"
                ", or if it is one state, pass lambda state: state == goal"
            )


def _how_to_list(name: str) -> str:
    return f"for several states, pass AnyOf(*{name}s)"


def _first_items(value: Any) -> list[Any] | None:
    """A few items of a collection, or None for any other value."""
    if isinstance(value, _COLLECTIONS) or getattr(value, "ndim", 0) != 0:
        return list(islice(value, _SAMPLES))
    return None


def _are_alike(one: Any, other: Any) -> bool:
    """Whether two values are nested equally deep, around values of one kind."""
    ours, theirs = _first_items(one), _first_items(other)
    if ours is None or theirs is None:
        return type(one) is type(other) or (isinstance(one, Number) and isinstance(other, Number))
    if isinstance(one, Set) != isinstance(other, Set):
        return False
    return not ours or not theirs or _are_alike(ours[0], theirs[0])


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
