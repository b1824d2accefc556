"""A backtracking problem as the user states it, checked."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, TypedDict

from clew._core.checks import whole_number
from clew._core.problem import AnyOf, Moves, State, Test, checked_function, goal_test, states_of
from clew._core.stats import Stats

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
    """The tree to walk, and what is wanted from it."""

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
    max_depth: int | None = None
    memo: bool = False
    route: bool = False
    #: `max_depth` is one round of iterative deepening.
    deepening: bool = False

    @cached_property
    def tallies(self) -> bool:
        """Whether the memo holds each subtree's solutions, and not just that it was entered."""
        return self.aim in (Aim.COUNT, Aim.ALL)

    @cached_property
    def memo_by_depth(self) -> bool:
        """Whether one state at two depths has two subtrees, as the depth limit cuts them apart.

        In deepening, a state met before at no greater depth cannot lead to a shallowest goal.
        """
        return self.max_depth is not None and not self.deepening

    @property
    def may_dive(self) -> bool:
        """Whether a state can be searched with no knowledge of its depth or its ancestors."""
        return not (self.memo or self.route or self.deepening) and self.max_depth is None

    def memo_states(self, keys: Iterable[Any]) -> list[State]:
        """The states in the keys of the interpreter's memo."""
        return [state for state, _ in keys] if self.memo_by_depth else list(keys)

    @property
    def parts(self) -> tuple[Any, ...]:
        """The user's functions and goal."""
        pruning = (self.order, self.canonical, self.prune, self.cost, self.bound)
        return (self.moves, self.given_goal, *pruning)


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
    for name in ("order", "canonical", "prune", "bound", "cost"):
        if fields.get(name) is not None or (optimises and name == "cost"):
            checked_function(fields[name], name)
    if fields.get("max_depth") is not None:
        fields["max_depth"] = whole_number("max_depth", fields["max_depth"])
    fields |= {name: bool(fields.get(name)) for name in ("memo", "route", "deepening")}
    test = None if optimises and goal is None else goal_test(goal)
    # Only the memo hashes states, so a list serves as one too.
    needs_hash = fields["memo"] or isinstance(start, AnyOf)
    starts = states_of(start, "start") if needs_hash else (start,)
    return Problem(aim, starts, moves, test, goal, **fields)
