"""Bidirectional BFS: two breadth-first searches, interpreted or compiled, that take turns."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from clew._core.problem import Moves, State
from clew.search.engine.base import PAUSED, RUNNING, BFSEngine, PathEngine
from clew.search.problem import Problem
from clew.search.results import Path

_TURNS_PER_DOUBLING = 8


class BidirectionalBFS(PathEngine):
    """Turns end with a layer, so the first state that both sides know lies on a best path."""

    def __init__(self, problem: Problem, forward: BFSEngine, backward: BFSEngine) -> None:
        self._problem, self._forward, self._backward = problem, forward, backward
        self.program = forward.program
        forward.aim_at(backward)
        backward.aim_at(forward)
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

    def _take_turn(self) -> None:
        sides = self._forward, self._backward
        self._side = min(sides, key=lambda side: (side.visited - side.expanded, side.visited))
        # A turn spans many layers if they are thin, so a deep search takes few turns.
        self._side.pause_at = self._side.expanded + self._side.expanded // _TURNS_PER_DOUBLING

    def path(self) -> Path:
        first = self._forward.path_to(self._side.found)
        rest = self._backward.path_to(self._side.found).states[::-1]
        if self._problem.key is not None:  # the two halves meet only in a key
            return self._problem.replayed(first.states + rest[1:], by_key=True)
        second = self._problem.replayed(rest, first.cost)
        moves = None if first.moves is None else first.moves + (second.moves or [])
        return Path(first.states + rest[1:], second.cost, moves)

    def lower_bound(self) -> int:
        return len(self._forward.ends) + len(self._backward.ends) - 1

    def sample(self) -> list[State]:
        return self._forward.sample()

    def bytes_to_grow(self) -> int:
        return self._side.bytes_to_grow()

    def close(self) -> None:
        self._forward.close()
        self._backward.close()


def reversed_problem(problem: Problem, back: Moves) -> tuple[Problem, Problem]:
    """State the search from the goals. Return it for the compiler, and for the interpreter.

    Where moves are labelled, those of `back` may be or not, and only its first move can tell. The
    interpreter goes on from that move, so that `back` never runs twice on a state.
    """
    backward = Problem(problem.goals, back, key=problem.key)
    begun: deque[Iterable[Any]] = deque()  # BFS expands the goals first, and in this order
    for goal in problem.goals if problem.labelled else ():
        first = list(islice(rest := iter(back(goal)), 1))
        begun.append(chain(first, rest))
        if first:
            is_pair = isinstance(first[0], tuple | list) and len(first[0]) == 2
            backward.labelled = is_pair and _nesting(first[0]) > _nesting(goal)
            break

    def going_on(state: State) -> Iterable[Any]:
        return begun.popleft() if begun else back(state)

    return backward, replace(backward, moves=going_on) if begun else backward


def _nesting(value: Any) -> int:
    """How many tuples deep the last item lies. A label in front of a state adds one."""
    depth = 0
    while isinstance(value, tuple | list):
        depth += 1
        value = value[-1] if value else None
    return depth
