"""The children of a state as the interpreter takes them, after `order=` and `canonical=`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from time import perf_counter
from typing import Any

from clew._core.errors import InputError
from clew._core.problem import Moves, State
from clew._run.limits import Budget
from clew._run.side_effects import SideEffects, ever_rarer
from clew.backtrack.problem import Aim, Key, Problem, hashable

MOST_SIBLINGS_HELD, _FEW_SIBLINGS = 1 << 24, 32
_SECONDS_UNCHECKED = 0.1  # a limit that strikes within a slice costs a checkpoint its last work


class Siblings:
    """Calls `moves` for one search. The `budget` is checked where moves may never end.

    `order=` runs a generator to its end before any child is searched, and a table skips calls. So
    they are right only if the functions leave no marks, which is checked on a sample of the calls.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        #: What `canonical` has cut since `take_count`, and what it had cut before that call.
        self._cut: list[State] = []
        self.duplicates: list[State] = []
        self._effects: SideEffects | None = None
        self._sample = ever_rarer()
        if problem.has_table:
            option = "dominance=" if problem.dominance else "memo=True"
            self._effects = SideEffects(problem.starts, *problem.parts, option=option, quick=True)
            self._effects.check_code()

    def function(self) -> Moves:
        """The quickest function from a state to its children."""
        problem = self._problem
        is_plain = problem.order is None and problem.canonical is None and not problem.has_table
        return problem.moves if is_plain else self._children

    def take_count(self) -> int:
        """How many children `canonical` has cut since the last call, which are now `duplicates`."""
        self.duplicates, self._cut = self._cut, []
        return len(self.duplicates)

    def _children(self, parent: State) -> Iterable[State]:
        problem = self._problem
        children = problem.moves(parent)
        if problem.has_table and self._effects and self._is_watched(self._effects):
            # Between lazy solutions, the caller is free to change things.
            watch = (
                self._effects.watched_for_undoing
                if problem.aim is Aim.ALL
                else self._effects.watched
            )
            children = watch(children)
        if problem.order is not None:
            children = self._sorted(self._listed(children), problem.order)
        return (
            children if problem.canonical is None else self._distinct(children, problem.canonical)
        )

    def _is_watched(self, effects: SideEffects) -> bool:
        return next(self._sample) or effects.is_suspect

    def _listed(self, children: Iterable[State]) -> Sequence[State]:
        if isinstance(children, list | tuple):
            return children
        problem = self._problem
        if not problem.has_table:
            if self._effects is None:
                self._effects = SideEffects(
                    problem.starts, problem.moves, option="order=", quick=True
                )
            if self._is_watched(self._effects):
                children = self._effects.watched_for_undoing(children)
        listed = list(self.on_time(islice(children, MOST_SIBLINGS_HELD + 1)))
        if len(listed) > MOST_SIBLINGS_HELD:
            raise InputError(f"order sorts at most {MOST_SIBLINGS_HELD:,} moves of a state")
        return listed

    def _sorted(self, children: Sequence[State], order: Key) -> list[State]:
        if len(children) <= _FEW_SIBLINGS:
            return sorted(children, key=order)
        keys = self.on_time(map(order, children))
        return sorted(children, key=lambda _: next(keys))  # which is asked once of each, in turn

    def on_time(self, items: Iterable[Any], began: float = 0.0) -> Iterator[Any]:
        """Pass on items, and check the limits once that has taken a while."""
        due = (began or perf_counter()) + _SECONDS_UNCHECKED
        for item in items:
            yield item
            if perf_counter() > due:
                self._check_limits()

    def _check_limits(self) -> None:
        self._budget.check_time()
        self._budget.check_growth()

    def _distinct(self, children: Iterable[State], canonical: Key) -> Iterator[State]:
        keys, in_a_row, due = set(), 0, 0.0
        for child in children:
            key = hashable(canonical(child))
            if key not in keys:
                keys.add(key)
                in_a_row = 0
                yield child
                continue
            self._cut.append(child)
            if (in_a_row := in_a_row + 1) == 1:
                due = perf_counter() + _SECONDS_UNCHECKED
            elif in_a_row > MOST_SIBLINGS_HELD:
                raise InputError(f"canonical cut over {MOST_SIBLINGS_HELD:,} moves in a row")
            elif perf_counter() > due:
                self._check_limits()
