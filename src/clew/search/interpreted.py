"""The interpreted engines. The compiled ones expand the same states in the same order."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain, islice
from math import inf
from sys import getsizeof
from time import monotonic_ns
from typing import Any

from clew._core.problem import Moves, State
from clew.search.engine.base import (
    EXHAUSTED,
    FOUND,
    OVERDUE_NANOSECONDS,
    PAUSED,
    RUNNING,
    STATES_BETWEEN_CLOCKS,
    BFSEngine,
    PathEngine,
)
from clew.search.results import Path
from clew.search.task import BATCH, CAUTION, TIES, Task, checked_cost, checked_estimate

#: Three numbers by which a node is ranked, and then these: a state, the cost of reaching it, the
#: node before it, and the label of the move between.
Node = tuple[Any, Any, int, State, Any, Any, Any]
_AGE, _STATE, _COST, _PARENT, _LABEL = range(2, 7)
_UNSEEN: Node = inf, 0, 0, None, inf, None, None
_START = object()
_STATES_BETWEEN_CHECKS = 1 << 14


def _turns(done: int, effort: int) -> Iterable[int]:
    """Count on from `done` for the length of a slice."""
    numbers = range(done + 1, done + 1 + effort)
    if effort <= STATES_BETWEEN_CLOCKS:
        return numbers

    def runs() -> Iterator[range]:
        deadline = monotonic_ns() + OVERDUE_NANOSECONDS
        for first in range(0, effort, STATES_BETWEEN_CLOCKS):
            yield numbers[first : first + STATES_BETWEEN_CLOCKS]
            if monotonic_ns() > deadline:
                return

    return chain.from_iterable(runs())


class InterpretedBFS(BFSEngine):
    """BFS. Given `ends`, the starts are all that an earlier search found, some `expanded`."""

    def __init__(self, task: Task, ends: list[int] | None = None, expanded: int = 0) -> None:
        self.order = list(task.starts)
        self.ends = ends or [len(self.order)]
        self.visited, self.expanded = len(self.order), expanded
        self._waiting = islice(self.order, self.expanded, None)  # it sees later appends too
        self._parents = dict.fromkeys(self.order, _START)
        self._labels: dict[State, Any] = {}
        self._task = task
        self._is_goal = task.goal_test() if task.goals or task.predicate else None

    def aim_at(self, other: "InterpretedBFS") -> None:
        self._is_goal = other._parents.__contains__

    def advance(self, effort: int) -> int:
        order, parents, is_goal, ends = self.order, self._parents, self._is_goal, self.ends
        moves, expanded, end = self._bare_moves(), self.expanded, ends[-1]
        until_check = _STATES_BETWEEN_CHECKS
        try:
            for expanded, state in zip(_turns(self.expanded, effort), self._waiting, strict=False):
                for following in moves(state):
                    if following not in parents:
                        parents[following] = state
                        order.append(following)
                        if is_goal and is_goal(following):
                            self.found = following
                            return FOUND
                        if not (until_check := until_check - 1):
                            until_check, self.visited = _STATES_BETWEEN_CHECKS, len(order)
                            self._check_limits()
                if expanded == end:
                    if len(order) == end:
                        return EXHAUSTED
                    ends.append(end := len(order))
                    if expanded >= self.pause_at or len(ends) > self.max_depth:
                        return PAUSED
            return RUNNING if order else EXHAUSTED
        except Exception:
            expanded -= 1  # a checkpoint must expand this state again
            raise
        finally:
            self.visited, self.expanded = len(order), expanded

    def bytes_to_grow(self) -> int:
        return 2 * getsizeof(self._parents)

    def _bare_moves(self) -> Moves:
        task = self._task
        if task.weighted:
            return lambda state: (move[1] for move in task.steps(state) if move[2] < inf)
        return self._noting_labels if task.labelled else task.moves

    def _noting_labels(self, state: State) -> Iterator[State]:
        parents = self._parents
        for label, following in self._task.moves(state):
            if following not in parents:
                self._labels[following] = label
                yield following

    def path_to(self, state: State) -> Path:
        states = []
        while state is not _START:
            states.append(state)
            state = self._parents[state]
        states.reverse()
        labels = [self._labels[state] for state in states[1:]] if self._task.labelled else None
        return Path(states, len(states) - 1, labels)


class _Informed(PathEngine):
    """A search that ranks a node by its cost so far plus the estimate of what remains."""

    _found: Node

    def __init__(self, task: Task) -> None:
        self._task, self._is_goal = task, task.goal_test()

    def path(self) -> Path:
        nodes: list[Any] = [self._found]
        while nodes[-1][_PARENT] is not None:
            nodes.append(nodes[-1][_PARENT])
        nodes.reverse()
        labels = [node[_LABEL] for node in nodes[1:]] if self._task.labelled else None
        return Path([node[_STATE] for node in nodes], self._found[_COST], labels)


class InterpretedAStar(_Informed):
    """Dijkstra's algorithm, or A*. It takes batches of nodes with the least total.

    Nodes rank by their total, then by their estimate if the total is whole, then newest first.
    """

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._best: dict[State, Node] = {}
        for age, start in enumerate(task.starts):
            total = task.estimate(start)
            tie = total if total < TIES and not total % 1 else 0
            self._best[start] = total, tie, -age, start, 0, None, None
        self._heap = sorted(node for node in self._best.values() if node[0] < inf)
        self._age = -len(task.starts)
        self._outdone: set[int] = set()  # the ages of nodes to whose state a cheaper way is known
        self._batch: list[Node] = []
        self._total, self._least_step = 0, inf

    def advance(self, effort: int) -> int:
        best, heap, batch, task = self._best, self._heap, self._batch, self._task
        outdone = self._outdone
        moves, heuristic, is_goal = task.moves, task.heuristic, self._is_goal
        labelled, weighted = task.labelled, task.weighted
        label, step, tie, age, total = None, 1, 0, self._age, self._total
        expanded, least_step, until_check = self.expanded, self._least_step, _STATES_BETWEEN_CHECKS
        usual: type = int  # a type of cost that needs no conversion
        zero: float = 0  # of that type, which compares fastest
        try:
            for turn in _turns(expanded, effort):
                if batch:
                    _, _, _, state, so_far, _, _ = node = batch.pop()
                else:
                    while True:
                        if not heap:
                            return EXHAUSTED
                        total, _, born, state, so_far, _, _ = node = heappop(heap)
                        if born not in outdone:
                            break
                    if (
                        (not heuristic or turn * least_step >= CAUTION * total)
                        and heap
                        and heap[0][0] == total
                    ):
                        self._fill_batch(total, least_step, expanded)
                expanded = turn
                if is_goal(state):
                    self._found = node
                    return FOUND
                for following in moves(state):
                    if weighted:
                        if labelled:
                            label, following, step = following
                        else:
                            following, step = following
                        if type(step) is not usual or not step >= zero:
                            step = checked_cost(step, state)
                            usual, zero = (float, 0.0) if type(step) is float else (int, 0)
                    elif labelled:
                        label, following = following
                    rank = cost = so_far + step
                    if cost < (rival := best.get(following, _UNSEEN))[_COST]:
                        if heuristic:
                            estimate = heuristic(following)
                            if type(estimate) is not int or estimate < 0:
                                estimate = checked_estimate(estimate, following)
                                if estimate == inf:
                                    continue
                            rank += estimate
                            tie = estimate // 1 if not rank % 1 and rank < TIES else 0
                            if step < least_step and step:
                                least_step = step
                        if rival is not _UNSEEN:
                            outdone.add(rival[_AGE])
                        age -= 1
                        best[following] = child = rank, tie, age, following, cost, node, label
                        heappush(heap, child)
                        if not (until_check := until_check - 1):
                            until_check, self.visited = _STATES_BETWEEN_CHECKS, len(best)
                            self._check_limits()
            return RUNNING
        finally:
            self.visited, self.expanded = len(best), expanded
            self._age, self._total, self._least_step = age, total, least_step

    def bytes_to_grow(self) -> int:
        return 2 * getsizeof(self._best)

    def _fill_batch(self, total: Any, least_step: Any, expanded: int) -> None:
        """Take the nodes that go with one which has just left the heap."""
        heap, outdone, batch, room = self._heap, self._outdone, self._batch, BATCH - 1
        if self._task.heuristic:
            share = float(least_step / total) if least_step <= total else 0.0
            room = min(room, int(expanded * share / CAUTION))
        while room and heap and heap[0][0] == total:
            node = heappop(heap)
            if node[_AGE] not in outdone:
                batch.append(node)
                room -= 1
        batch.reverse()

    def lower_bound(self) -> Any:
        return self._total


class InterpretedIDAStar(_Informed):
    """IDA*: depth-first searches under a rising limit, which keep only the current path."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._roots = [(self._task.estimate(start), start) for start in reversed(task.starts)]
        self._limit, self._next_limit = 0, min(rank for rank, _ in self._roots)
        self._waiting: list[Node] = []  # each begins with its depth, and needs no rank
        self._on_path: dict[State, None] = {}

    def advance(self, effort: int) -> int:
        waiting, on_path = self._waiting, self._on_path
        for _ in _turns(0, effort):
            if not waiting:
                if self._next_limit == inf:
                    return EXHAUSTED
                self._limit, self._next_limit = self._next_limit, inf
                roots = (start for rank, start in self._roots if self._admits(rank))
                waiting.extend((0, 0, 0, start, 0, None, None) for start in roots)
            depth, _, _, state, so_far, _, _ = node = waiting.pop()
            while len(on_path) > depth:
                on_path.popitem()
            on_path[state] = None
            self.visited = self.expanded = self.expanded + 1
            if self._is_goal(state):
                self._found = node
                return FOUND
            children = [
                (depth + 1, 0, 0, following, so_far + step, node, label)
                for label, following, step in self._checked(self._task.steps(state))
                if following not in on_path
                and step < inf
                and self._admits(so_far + step + self._task.estimate(following))
            ]
            waiting.extend(reversed(children))
        return RUNNING

    def _checked(self, steps: Iterable[Any]) -> Iterator[Any]:
        """One state's moves may never end."""
        for count, step in enumerate(steps, start=1):
            if not count % _STATES_BETWEEN_CHECKS:
                self._check_limits()
            yield step

    def _admits(self, rank: Any) -> bool:
        if rank <= self._limit:
            return True
        self._next_limit = min(self._next_limit, rank)
        return False

    def lower_bound(self) -> Any:
        return self._limit
