"""The interpreted engines. The compiled ones expand the same states in the same order."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import islice
from math import inf
from sys import getsizeof
from typing import Any

from clew.search._engine import EXHAUSTED, FOUND, PAUSED, RUNNING, Breadth, Finder
from clew.search._task import BATCH, CAUTION, TIES, Task, checked_cost, checked_estimate
from clew.search.problem import Moves, State
from clew.search.results import Path

#: A state, the cost of reaching it, the node before it, and the label of the move between.
Node = tuple[State, Any, Any, Any]
_START = object()
_STATES_BETWEEN_CHECKS = 1 << 14


class PlainBreadth(Breadth):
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

    def aim_at(self, other: "PlainBreadth") -> None:
        self._is_goal = other._parents.__contains__

    def advance(self, effort: int) -> int:
        order, parents, is_goal, ends = self.order, self._parents, self._is_goal, self.ends
        moves, expanded, end = self._bare_moves(), self.expanded, ends[-1]
        until_check = _STATES_BETWEEN_CHECKS
        try:
            for state in islice(self._waiting, effort):
                expanded += 1
                for following in moves(state):
                    if following not in parents:
                        parents[following] = state
                        order.append(following)
                        if is_goal and is_goal(following):
                            self.found = following
                            return FOUND
                        if not (until_check := until_check - 1):
                            until_check = _STATES_BETWEEN_CHECKS
                            expanded -= 1  # a checkpoint must expand this state again
                            self._check_limits()
                            expanded += 1
                if expanded == end:
                    if len(order) == end:
                        return EXHAUSTED
                    ends.append(end := len(order))
                    if expanded >= self.pause_at or len(ends) > self.max_depth:
                        return PAUSED
            return RUNNING if order else EXHAUSTED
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


class _Informed(Finder):
    """A search that ranks a node by its cost so far plus the estimate of what remains."""

    _found: Node

    def __init__(self, task: Task) -> None:
        self._task, self._is_goal = task, task.goal_test()

    def path(self) -> Path:
        nodes = [self._found]
        while nodes[-1][2] is not None:
            nodes.append(nodes[-1][2])
        nodes.reverse()
        labels = [node[3] for node in nodes[1:]] if self._task.labelled else None
        return Path([node[0] for node in nodes], self._found[1], labels)


class PlainBest(_Informed):
    """Dijkstra's algorithm, or A*. It takes batches of nodes with the least total, newest first."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._costs: dict[State, Any] = dict.fromkeys(task.starts, 0)
        self._stacks: dict[Any, list[Node]] = {}
        for start in task.starts:
            if (total := task.estimate(start)) < inf:
                tie = total if total < TIES and not total % 1 else 0
                rank = (total, tie) if task.heuristic else 0
                self._stacks.setdefault(rank, []).append((start, 0, None, None))
        self._ranks = sorted(self._stacks)
        self._batch: list[Node] = []
        self._total, self._least_step = 0, inf

    def advance(self, effort: int) -> int:
        costs, stacks, ranks, batch = self._costs, self._stacks, self._ranks, self._batch
        moves, heuristic, is_goal = self._task.moves, self._task.heuristic, self._is_goal
        labelled, weighted = self._task.labelled, self._task.weighted
        label, step, expanded = None, 1, self.expanded
        last, until_check = expanded + effort, _STATES_BETWEEN_CHECKS
        try:
            while expanded < last:
                if not batch and not ranks:
                    return EXHAUSTED
                if batch:
                    state, so_far, _, _ = node = batch.pop()
                elif len(stacks[ranks[0]]) == 1 and (not heuristic or ranks[0][0] % 1):
                    # A batch of one, as nearly all are if costs are not whole.
                    state, so_far, _, _ = node = stacks.pop(heappop(ranks))[0]
                    if costs[state] is not so_far:
                        continue
                else:
                    self._take_batch(expanded)
                    continue
                expanded += 1
                if is_goal(state):
                    self._found = node
                    return FOUND
                for following in moves(state):
                    if weighted:
                        if labelled:
                            label, following, step = following
                        else:
                            following, step = following
                        if (type(step) is not int and type(step) is not float) or not step >= 0:
                            step = checked_cost(step, state)
                    elif labelled:
                        label, following = following
                    rank = cost = so_far + step
                    if cost < costs.get(following, inf):
                        if heuristic:
                            estimate = heuristic(following)
                            if type(estimate) is not int or estimate < 0:
                                estimate = checked_estimate(estimate, following)
                                if estimate == inf:
                                    continue
                            rank += estimate
                            rank = rank, estimate // 1 if rank < TIES and not rank % 1 else 0
                            if 0 < step < self._least_step:
                                self._least_step = step
                        costs[following] = cost
                        if not (until_check := until_check - 1):
                            until_check = _STATES_BETWEEN_CHECKS
                            self._check_limits()
                        if rank in stacks:
                            stacks[rank].append((following, cost, node, label))
                        else:
                            stacks[rank] = [(following, cost, node, label)]
                            heappush(ranks, rank)
            return RUNNING
        finally:
            self.visited, self.expanded = len(costs), expanded

    def bytes_to_grow(self) -> int:
        return 2 * getsizeof(self._costs)

    def _take_batch(self, expanded: int) -> None:
        ranks, costs, batch, size = self._ranks, self._costs, self._batch, BATCH
        while ranks and len(batch) < size:
            total = ranks[0][0] if self._task.heuristic else ranks[0]
            if batch and total != self._total:
                break
            self._total, stack = total, self._stacks[ranks[0]]
            if self._task.heuristic:
                share = float(self._least_step / total) if self._least_step <= total else 0.0
                size = min(BATCH, 1 + int(expanded * share / CAUTION))
            while stack and len(batch) < size:
                node = stack.pop()
                if costs[node[0]] is node[1]:  # otherwise a cheaper way there was found since
                    batch.append(node)
            if not stack:
                del self._stacks[heappop(ranks)]
        batch.reverse()

    def lower_bound(self) -> Any:
        if self._batch:
            return self._total
        rank = self._ranks[0] if self._ranks else inf
        return rank[0] if isinstance(rank, tuple) else rank


class PlainDeepening(_Informed):
    """IDA*: depth-first searches under a rising limit, which keep only the current path."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._roots = [(self._task.estimate(start), start) for start in reversed(task.starts)]
        self._limit, self._next_limit = 0, min(rank for rank, _ in self._roots)
        self._waiting: list[tuple[int, Node]] = []
        self._on_path: dict[State, None] = {}

    def advance(self, effort: int) -> int:
        waiting, on_path = self._waiting, self._on_path
        for _ in range(effort):
            if not waiting:
                if self._next_limit == inf:
                    return EXHAUSTED
                self._limit, self._next_limit = self._next_limit, inf
                roots = (start for rank, start in self._roots if self._admits(rank))
                waiting.extend((0, (start, 0, None, None)) for start in roots)
            depth, node = waiting.pop()
            state, so_far, _, _ = node
            while len(on_path) > depth:
                on_path.popitem()
            on_path[state] = None
            self.visited = self.expanded = self.expanded + 1
            if self._is_goal(state):
                self._found = node
                return FOUND
            children = [
                (depth + 1, (following, so_far + step, node, label))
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
