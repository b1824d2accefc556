"""Bidirectional search: two breadth-first searches, of either kind, that take turns."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from clew._core.problem import Moves, State
from clew.search.engine.base import PAUSED, RUNNING, BFSEngine, PathEngine
from clew.search.results import Path
from clew.search.task import Task

_TURNS_PER_DOUBLING = 8


class BidirectionalBFS(PathEngine):
    """Turns end with a layer, so the first state that both sides know lies on a best path."""

    def __init__(self, task: Task, forward: BFSEngine, backward: BFSEngine) -> None:
        self._task, self._forward, self._backward = task, forward, backward
        forward.aim_at(backward)
        backward.aim_at(forward)
        self.first_effort = forward.first_effort
        self._take_turn()

    def advance(self, effort: int) -> int:
        try:
            status = self._side.advance(effort)
        finally:
            self.visited = self._forward.visited + self._backward.visited
            self.expanded = self._forward.expanded + self._backward.expanded
        if status != PAUSED:
            return status
        self._take_turn()
        return RUNNING

    def obey(self, check_limits: Callable[[], None]) -> None:
        self._forward.obey(check_limits)
        self._backward.obey(check_limits)

    def bytes_to_grow(self) -> int:
        return self._side.bytes_to_grow()

    def _take_turn(self) -> None:
        sides = self._forward, self._backward
        self._side = min(sides, key=lambda side: (side.visited - side.expanded, side.visited))
        # A turn spans many layers if they are thin, so a deep search takes few turns.
        self._side.pause_at = self._side.expanded + self._side.expanded // _TURNS_PER_DOUBLING

    def path(self) -> Path:
        first = self._forward.path_to(self._side.found)
        rest = self._backward.path_to(self._side.found).states[::-1]
        cost, labels = self._task.replayed(rest, first.cost)
        moves = None if first.moves is None else first.moves + labels
        return Path(first.states + rest[1:], cost, moves)

    def lower_bound(self) -> int:
        return len(self._forward.ends) + len(self._backward.ends) - 1


def reversed_task(task: Task, back: Moves) -> tuple[Task, Task]:
    """State the search from the goals. Return it for the compiler, and for the interpreter.

    Where moves are labelled, those of `back` may be or not, and only a sample can tell. The
    interpreter is handed that sample, so that `back` never runs twice on a state.
    """
    backward = Task(starts=task.goals, moves=back)
    samples: dict[State, list[Any]] = {}
    for goal in task.goals if task.labelled else ():
        samples[goal] = sample = list(back(goal))
        if sample:
            paired = isinstance(sample[0], tuple | list) and len(sample[0]) == 2
            backward = replace(backward, labelled=paired and _nesting(sample[0]) > _nesting(goal))
            break

    def remembering(state: State) -> Iterable[Any]:
        return samples[state] if state in samples else back(state)

    return backward, replace(backward, moves=remembering) if samples else backward


def _nesting(value: Any) -> int:
    """How many tuples deep the last item lies. A label in front of a state adds one."""
    depth = 0
    while isinstance(value, tuple | list):
        depth += 1
        value = value[-1] if value else None
    return depth
