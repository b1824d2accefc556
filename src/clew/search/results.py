"""What searches return."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._core.problem import State

_SHOWN = 8


def _abridged(items: Sequence[Any]) -> str:
    if len(items) <= _SHOWN:
        return repr(list(items))
    half = _SHOWN // 2
    return f"[{', '.join([*map(repr, items[:half]), '...', *map(repr, items[-half:])])}]"


@dataclass(frozen=True, repr=False)
class Path(Pictured):
    """A shortest path.

    Attributes:
        states: every state on it, from the start to the goal.
        cost: the number of moves, or the sum of their costs if they are weighted.
        moves: the label of each move if they are labelled, and otherwise None.
    """

    states: list[State]
    cost: Any
    moves: list[Any] | None = None

    def __repr__(self) -> str:
        moves = "" if self.moves is None else f", moves={_abridged(self.moves)}"
        return f"Path(cost={self.cost!r}, states={_abridged(self.states)}{moves})"

    def _subject(self) -> Subject:
        return "chain", self.states, self.moves, self.cost


@dataclass(frozen=True, repr=False)
class AnytimePath(Path):
    """The best path that `anytime_path` found, with the attributes of a `Path` and two more.

    Attributes:
        lower_bound: no path costs less than this.
        optimal: whether that is the path's own cost, so that it is proved to be a shortest one.
    """

    lower_bound: Any = 0
    optimal: bool = False

    def __repr__(self) -> str:
        proof = "optimal=True" if self.optimal else f"lower_bound={self.lower_bound!r}"
        return f"Anytime{super().__repr__()[:-1]}, {proof})"


@dataclass(frozen=True)
class Unfinished:
    """What a search for a path knew when it was cut off: the `partial` of its `LimitReached`.

    Attributes:
        lower_bound: no path costs less than this.
        visited: how many states had been reached.
    """

    lower_bound: Any
    visited: int


def layer_sizes(ends: Sequence[int]) -> list[int]:
    """Undo the running total of the layers' sizes."""
    return list(map(operator.sub, ends, chain([0], ends)))


class Exploration(Pictured):
    """The states that can be reached, counted by their distance from the start.

    Attributes:
        sizes: how many states lie at each distance, beginning with the starts.
        total: the sum of `sizes`.
        complete: whether the search ran out of states, so that no deeper layer exists.
    """

    def __init__(
        self, ends: Sequence[int], complete: bool, find_layer: Callable[[int], list[State]]
    ) -> None:
        self.sizes = layer_sizes(ends) if ends[-1] else []
        self.total = ends[-1]
        self.complete = complete
        self._find_layer = find_layer

    def layer(self, depth: int) -> list[State]:
        """List the states at distance `depth`, in the order in which plain BFS finds them."""
        depth = whole_number("depth", depth)
        if depth < len(self.sizes):
            return self._find_layer(depth)
        if not self.complete:
            raise InputError(f"the search stopped at depth {len(self.sizes) - 1}, not {depth}")
        return []

    def __repr__(self) -> str:
        cut_short = "" if self.complete else ", complete=False"
        return f"Exploration(total={self.total}, sizes={_abridged(self.sizes)}{cut_short})"

    def _subject(self) -> Subject:
        return "exploration", self
