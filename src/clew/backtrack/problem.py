"""A backtracking problem as the user states it, checked."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, TypedDict

from clew._core.checks import whole_number
from clew._core.problem import (
    AnyOf,
    Moves,
    State,
    Test,
    check_goal,
    checked_function,
    goal_test,
    states_of,
)
from clew._core.stats import Stats
from clew.backtrack import stack as at

Key = Callable[[State], Any]


class Pruning(TypedDict, total=False):
    """The options that shape the tree. They apply to a state in this order.

    Attributes:
        order: siblings are tried by ascending `order(state)`, otherwise as yielded.
        canonical: of siblings with equal `canonical(state)`, only the first tried is kept.
        prune: a state for which `prune(state)` is true is cut, with all below it.
        max_depth: states this many moves from the start are not expanded.
        memo: a state met again is not searched again. No answer changes. It uses one thread.
    """

    order: Key | None
    canonical: Key | None
    prune: Test | None
    max_depth: int | None
    memo: bool


class Running(Pruning, total=False):
    """The options of every call: `Pruning`, and how the search is run.

    Attributes:
        threads: by default, every core that the process may use.
        time_limit: seconds, after which `LimitReached` is raised.
        memory_limit: bytes for the stack and the memo; by default most of the free memory.
        compile: False runs interpreted; True raises if the functions cannot be compiled.
        stats: a `clew.Stats` to fill in.
        progress: show a progress line on a terminal, once a second has passed.
    """

    threads: int | None
    time_limit: float | None
    memory_limit: int | None
    compile: bool | None
    stats: Stats | None
    progress: bool


class Aim(Enum):
    """What a search wants of the goal states."""

    COUNT = "count"
    FIRST = "first"
    ALL = "solutions"
    LEAST = "minimize"
    MOST = "maximize"


@dataclass(frozen=True)
class Problem:
    """The tree to search, and what is wanted from it."""

    aim: Aim
    starts: tuple[State, ...]
    moves: Moves
    #: Only an optimiser may have no goal. It then scores every state.
    goal: Test | None
    #: The goal as it was given, which may be a state.
    given_goal: Any
    order: Key | None = None
    canonical: Key | None = None
    prune: Test | None = None
    cost: Key | None = None
    bound: Key | None = None
    dominance: Key | None = None
    max_depth: int | None = None
    memo: bool = False
    route: bool = False
    #: `max_depth` is one round of iterative deepening.
    deepening: bool = False

    @cached_property
    def memo_counts(self) -> bool:
        """Whether the memo holds each subtree's solutions, and not just that it was entered."""
        return self.memo and self.aim in (Aim.COUNT, Aim.ALL)

    @cached_property
    def is_lazy(self) -> bool:
        """Whether the answer may come before the later moves of a state are tried."""
        return self.aim in (Aim.FIRST, Aim.ALL)

    @cached_property
    def has_table(self) -> bool:
        """Whether states are looked up. A state dominates itself, so `dominance` needs no memo."""
        return self.memo or self.dominance is not None

    @cached_property
    def table_by_depth(self) -> bool:
        """Whether one state at two depths has two subtrees, as the depth limit cuts them apart.

        In deepening, a state met before at no greater depth cannot lead to a shallowest goal.
        """
        return self.max_depth is not None and not self.deepening

    @property
    def may_recurse(self) -> bool:
        """Whether a state can be searched with no knowledge of its depth or its ancestors."""
        return not (self.has_table or self.route or self.deepening) and self.max_depth is None

    @property
    def parts(self) -> tuple[Any, ...]:
        """The user's functions and goal, in the order that checkpoints know."""
        pruning = (self.order, self.canonical, self.prune, self.cost, self.bound)
        return (self.moves, self.given_goal, *pruning, *filter(None, [self.dominance]))

    @property
    def cut_names(self) -> dict[int, str]:
        """The option behind each counter of cuts."""
        table = "memo" if self.dominance is None else "dominance"
        places = at.CUT_CANONICAL, at.CUT_PRUNE, at.CUT_BOUND, at.CUT_TABLE
        return dict(zip(places, ("canonical", "prune", "bound", table), strict=True))

    def judged_moves(self, state: State) -> Iterator[tuple[State, Any]]:
        """Each child of a state that is expanded, and what the other functions say of it."""
        if any(self._tests(state)):
            return
        for child in self.moves(state):
            is_cut, is_goal = self._tests(child)
            asked = [self.order, self.canonical]
            if not is_cut:
                asked += [] if is_goal else [self.bound, self.dominance]
                asked += [self.cost] if is_goal or self.goal is None or self.dominance else []
            yield child, (is_cut, is_goal, [function(child) for function in asked if function])

    def _tests(self, state: State) -> tuple[bool, bool]:
        is_cut = bool(self.prune and self.prune(state))
        return is_cut, not is_cut and bool(self.goal and self.goal(state))


def hashable(key: Any) -> Any:
    """A key for `canonical`, which may be a list, as `sorted` returns."""
    return (..., tuple(key)) if isinstance(key, list) else key


def checked_problem(
    aim: Aim, start: State, moves: Moves, goal: Any, options: Mapping[str, Any], **own: Any
) -> Problem:
    """Check the arguments of a call. `own` are the fields of `Problem` that only some have."""
    for name in options.keys() - Running.__optional_keys__:
        raise TypeError(f"{aim.value}() got an unexpected keyword argument {name!r}")
    fields = {name: options[name] for name in options.keys() & Pruning.__optional_keys__} | own
    optimises = aim in (Aim.LEAST, Aim.MOST)
    checked_function(moves, "moves")
    for name in ("order", "canonical", "prune", "bound", "dominance", "cost"):
        if fields.get(name) is not None or (optimises and name == "cost"):
            checked_function(fields[name], name)
    if fields.get("max_depth") is not None:
        fields["max_depth"] = whole_number("max_depth", fields["max_depth"])
    fields |= {name: bool(fields.get(name)) for name in ("memo", "route", "deepening")}
    # Only the memo hashes states, so a list serves as one too. Each start has its own routes.
    starts = states_of(start, "start", distinct=False)
    if fields["memo"] or (isinstance(start, AnyOf) and optimises):
        distinct = states_of(start, "start")
        starts = distinct if optimises else starts
    test = None
    if goal is not None or not optimises:
        check_goal(goal, starts)
        test = goal_test(goal)
    return Problem(aim, starts, moves, test, goal, **fields)
