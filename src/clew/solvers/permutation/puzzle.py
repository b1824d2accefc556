"""The public class, and the checking of its moves and states."""

import math
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, Generic, TypeVar

import numpy as np

from clew._core import array_checks
from clew._core.checks import whole_number
from clew._core.errors import InputError, LimitReached
from clew._core.garbage import collection_paused
from clew._core.hash_table import Words
from clew._core.problem import AnyOf
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.search import Exploration
from clew.solvers.permutation.bidirectional import shortest_moves
from clew.solvers.permutation.exploring import count_layers, list_layer

Name = TypeVar("Name", bound=Hashable)


class Puzzle(Generic[Name]):
    """Named moves, each a permutation `p` that turns a state `s` into `[s[i] for i in p]`.

    A state is a sequence of any hashable symbols, which may repeat. A move's inverse is allowed
    only if it is listed too.

    >>> ring = Puzzle({"turn": [1, 2, 3, 0], "swap": [1, 0, 2, 3]})
    >>> ring.solve("post", "stop")
    ['swap', 'turn', 'turn']
    >>> ring.explore("toot").sizes
    [1, 2, 2, 1]
    """

    def __init__(self, moves: Mapping[Name, Iterable[int]]) -> None:
        if not isinstance(moves, Mapping) or not moves:
            raise InputError("moves must map at least one name to a permutation")
        self._names = list(moves)
        rows = [_permutation(f"move {name!r}", move) for name, move in moves.items()]
        for name, row in zip(self._names, rows, strict=True):
            if len(row) != len(rows[0]):
                other = f"move {self._names[0]!r} has {len(rows[0])}"
                raise InputError(f"move {name!r} has {len(row)} places, but {other}")
        self._moves = np.array(rows, np.int64)

    def __repr__(self) -> str:
        moves, places = self._moves.shape
        return f"<Puzzle: {moves} move{'s' * (moves != 1)} on {places} place{'s' * (places != 1)}>"

    def solve(
        self,
        start: Iterable[Hashable],
        goal: Iterable[Hashable],
        *,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: bool = False,
    ) -> list[Name] | None:
        """The names of the fewest moves that turn `start` into `goal`, or None if none do.

        Ties go to the moves listed first, compared from the first move on.

        Raises:
            LimitReached: its `partial.lower_bound` is a length that no solution is below.
        """
        numbers: dict[Hashable, int] = {}
        source, target = self._state("start", start, numbers), self._state("goal", goal, numbers)
        if target.min() > source.max():  # as with a list of goals, or "123" beside [1, 2, 3]
            first = list(numbers)[target[0]]
            raise InputError(
                f"goal must be one arrangement of start's symbols, but it has none of them;"
                f" its first is {first!r}"
            )
        with Budget(time_limit, memory_limit, progress) as budget:
            path = shortest_moves(source, target, self._moves, budget)
        return None if path is None else [self._names[move] for move in path]

    def explore(
        self,
        start: Iterable[Hashable],
        max_depth: int | None = None,
        *,
        threads: int | None = None,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: bool = False,
    ) -> Exploration:
        """Count the states at each distance from `start`, as `clew.search.explore` does.

        The result's `layer(d)` searches again, and lists states as tuples.

        Raises:
            LimitReached: its `partial` is an exploration of the finished layers.
        """
        numbers: dict[Hashable, int] = {}
        source = self._state("start", start, numbers)
        deepest = math.inf if max_depth is None else whole_number("max_depth", max_depth)
        threads = thread_count(threads)

        def layer(depth: int) -> list[Any]:
            batches = list_layer(source, self._moves, depth, Budget(memory_limit=memory_limit))
            symbols = np.fromiter(numbers, object, len(numbers))
            with collection_paused():
                return [tuple(state) for batch in batches for state in symbols[batch].tolist()]

        ends = [1]
        with Budget(time_limit, memory_limit, progress) as budget:
            try:
                complete = count_layers(source, self._moves, deepest, threads, budget, ends)
            except LimitReached as limit:
                raise LimitReached(str(limit), Exploration(ends, False, layer)) from None
        return Exploration(ends, complete, layer)

    def _state(self, name: str, state: Any, numbers: dict[Hashable, int]) -> Words:
        """Number a state's symbols, adding those that are new to `numbers`."""
        symbols, places = _listed(name, state), self._moves.shape[1]
        if len(symbols) != places:
            raise InputError(
                f"{name} has {len(symbols)} symbols, but the moves have {places} places"
            )
        try:
            return np.array([numbers.setdefault(item, len(numbers)) for item in symbols], np.int64)
        except TypeError as error:
            raise InputError(
                f"{name} must be a flat sequence of hashable symbols: {error}"
            ) from None


def _listed(name: str, items: Any) -> list[Any]:
    items = array_checks.as_array(items, name).tolist() if isinstance(items, np.ndarray) else items
    if not isinstance(items, Iterable) or isinstance(items, Set | Mapping | AnyOf):
        raise InputError(f"{name} must be a sequence, not {type(items).__name__}")
    return list(items)


def _permutation(name: str, move: Any) -> list[int]:
    items = _listed(name, move)
    places = [whole_number(f"each entry of {name}", item, 0, len(items) - 1) for item in items]
    if not places:
        raise InputError(f"{name} is empty")
    if missing := set(range(len(places))).difference(places):
        raise InputError(f"{name} is not a permutation: it lacks {min(missing)}")
    return places
