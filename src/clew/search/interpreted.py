"""BFS, A* and IDA* in plain Python. The compiled engines expand the same states in the same order.

Each loop is a generator that yields at the end of a slice, which may come amid one state's moves.
"""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, islice
from math import inf
from sys import getsizeof
from time import monotonic
from typing import Any

from clew._core.errors import InputError
from clew._core.problem import Moves, State
from clew._run.job import SLICE_SECONDS
from clew._run.padding import spread
from clew.search.engine.base import (
    BATCH,
    EXHAUSTED,
    EXPANSIONS_PER_BATCH_NODE,
    FOUND,
    NO_NODE,
    PAUSED,
    RUNNING,
    TIE_BREAK_BELOW,
    AStarEngine,
    BFSEngine,
    Block,
    Engine,
    PathEngine,
)
from clew.search.problem import Problem
from clew.search.results import Path

Statuses = Generator[int, None, None]

#: A node is a state, the cost of reaching it, the number of the node before it, the label of the
#: move between, and the number of the start from which it was reached.
Node = tuple[State, Any, int, Any, int]
STATE, COST, PARENT, LABEL, SOURCE = range(5)
_START = object()


class Interpreted(Engine):
    """Runs a loop until it has expanded `_stop` states in all, or until `_deadline`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        #: The states met so far, by their keys.
        self._seen: dict[Any, Any] = {}
        #: The states to which a finite move led at a cost that overflowed, by their keys.
        self._too_far: dict[Any, State] = {}
        self._loop: Statuses | None = None

    @abstractmethod
    def _search(self) -> Statuses: ...

    def advance(self, effort: int) -> int:
        self._stop, self._deadline = self.expanded + effort, monotonic() + SLICE_SECONDS
        self._loop = self._loop or self._search()
        try:
            return next(self._loop)
        except RuntimeError as error:
            if error.__traceback__ and error.__traceback__.tb_next is None and error.__cause__:
                raise error.__cause__ from None  # the user's StopIteration, which our loop wrapped
            raise
        finally:
            self.visited = self._count()

    def _check_no_overflow(self) -> None:
        """Refuse to say that there is no more to find, if an overflow hid a state."""
        for key, state in self._too_far.items():
            if key not in self._seen and self.problem.estimate(state) < inf:
                raise InputError(
                    f"the costs of a path through {state!r} add up to more than any float;"
                    " give a move that cannot be made the cost inf"
                )

    def _count(self) -> int:
        return len(self._seen)

    def bytes_to_grow(self) -> int:
        return 2 * getsizeof(self._seen)

    def close(self) -> None:
        self._loop = None  # it refers to this engine, and a cycle would hold the memory too long


class InterpretedBFS(Interpreted, BFSEngine):
    """BFS from the starts, or from the `blocks` of an earlier search, some already `expanded`.

    To go on with a search for a path, it needs the number of each state's parent.
    """

    def __init__(
        self,
        problem: Problem,
        blocks: Sequence[Block] | None = None,
        ends: list[int] | None = None,
        expanded: int = 0,
        parents: Iterable[int] | None = None,
    ) -> None:
        super().__init__(problem)
        self.order = list(problem.starts if blocks is None else chain.from_iterable(blocks))
        self.ends = ends or [len(self.order)]
        self.visited, self.expanded = len(self.order), expanded
        keys = problem.keys(self.order)
        if parents is None:
            self._seen = dict.fromkeys(keys, _START)  # each state's parent
        else:
            earlier = (_START if node == NO_NODE else self.order[node] for node in parents)
            self._seen = dict(zip(keys, earlier, strict=True))
        self._lacks_labels = parents is not None
        self._labels: dict[Any, Any] = {}
        self._label = None  # of the last move
        self._is_goal = None if problem.is_trivial else problem.goal_test()

    def _search(self) -> Statuses:
        order, parents, is_goal = self.order, self._seen, self._is_goal
        moves, key_of = self._bare_moves(), self.problem.key_of
        keeps_labels = self.problem.labelled and is_goal is not None
        for state in islice(order, self.expanded, None):  # this sees later appends too
            for following in moves(state):
                key = following if key_of is None else key_of(following)
                if key not in parents:
                    parents[key] = state
                    order.append(following)
                    if keeps_labels:
                        self._labels[key] = self._label
                    if is_goal is not None and is_goal(following):
                        self.found, self.expanded = following, self.expanded + 1
                        yield FOUND
                if monotonic() > self._deadline:
                    yield RUNNING
            self.expanded = expanded = self.expanded + 1
            if expanded == self.ends[-1] and expanded < len(order):
                self.ends.append(len(order))
                if expanded >= self.pause_at or len(self.ends) > self.max_depth:
                    yield PAUSED
            if (expanded >= self._stop or monotonic() > self._deadline) and expanded < len(order):
                yield RUNNING
        yield EXHAUSTED

    def _bare_moves(self) -> Moves:
        """The move function, without labels or costs."""
        problem = self.problem

        def unwrapped(state: State) -> Iterator[State]:
            for self._label, following, cost in problem.steps(state):
                yield following if cost < inf else state

        return unwrapped if problem.labelled or problem.weighted else problem.moves

    def aim_at(self, other: "InterpretedBFS") -> None:
        self._is_goal = self.problem.test_for(other._seen)

    def path_to(self, state: State) -> Path:
        states, keys, key_of = [], [], self.problem.key_of
        while state is not _START:
            states.append(state)
            keys.append(state if key_of is None else key_of(state))
            state = self._seen[keys[-1]]
        if self._lacks_labels:
            return self.problem.path(states[::-1])
        labels = [self._labels[key] for key in keys[-2::-1]] if self.problem.labelled else None
        return Path(states[::-1], len(states) - 1, labels)

    def block(self, first: int, last: int) -> list[State]:
        return self.order[first:last]

    def lister(self) -> Callable[[slice], list[State]]:
        return self.order.__getitem__

    def sample(self) -> list[State]:
        return self.order[spread(len(self.order))]


class InterpretedAStar(Interpreted, AStarEngine):
    """A*, which is Dijkstra's algorithm if there is no heuristic.

    The heap orders nodes by their cost plus estimate, then by their estimate if that total is
    whole, and then newest first.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._nodes: list[Node] = []
        self._heap: list[tuple[Any, Any, int]] = []
        self._replacements: dict[int, int] = {}  # of the stale nodes
        self._ties: dict[int, list[int]] = {}  # in a tree, a node's other parents
        self._total, self._least_step = 0, inf

    def _search(self) -> Statuses:
        problem, nodes, best = self.problem, self._nodes, self._seen
        key_of, is_goal, limit = problem.key_of, problem.goal_test(), problem.limit
        is_tree, shortest_step = problem.start_costs is not None, int(not problem.weighted)
        for source, key in enumerate(problem.keys(problem.starts)):
            cost = problem.start_costs[source] if problem.start_costs else 0
            self._push(key, (problem.starts[source], cost, NO_NODE, None, source), None)
            if monotonic() > self._deadline:
                yield RUNNING
        while (batch := self._next_batch()) and self._total + shortest_step <= limit:
            for node in batch:
                state, so_far, _, _, source = nodes[node]
                self.expanded += 1
                if is_goal(state):
                    self._found = node
                    yield FOUND
                for label, following, step in problem.steps(state):
                    key = following if key_of is None else key_of(following)
                    cost, rival = so_far + step, best.get(key)
                    if cost < (inf if rival is None else nodes[rival][COST]) and cost <= limit:
                        is_open = self._push(key, (following, cost, node, label, source), rival)
                        if step < self._least_step and step and is_open:
                            self._least_step = step
                    elif rival is None:
                        if step < cost == limit:  # the sum overflowed, and there is no limit
                            self._too_far[key] = following
                    elif is_tree and cost == nodes[rival][COST]:
                        self._tie(key, (following, cost, node, label, source), rival)
                    if monotonic() > self._deadline:
                        yield RUNNING
                if self.expanded >= self._stop or monotonic() > self._deadline:
                    yield RUNNING
        self._check_no_overflow()
        yield EXHAUSTED

    def _push(self, key: Any, node: Node, rival: int | None) -> bool:
        """Add a node in place of its rival, unless the heuristic says that it is a dead end."""
        total, tie_break, number = node[COST], 0, len(self._nodes)
        if self.problem.heuristic is not None:
            if (estimate := self.problem.estimate(node[STATE])) == inf:
                return False
            total += estimate
            tie_break = estimate // 1 if total < TIE_BREAK_BELOW and not total % 1 else 0
        if rival is not None:
            self._replacements[rival] = number
        self._seen[key] = number
        self._nodes.append(node)
        heappush(self._heap, (total, tie_break, -number))
        return True

    def _tie(self, key: Any, node: Node, rival: int) -> None:
        """Note a second way to a state at the same cost. The way from the earlier start leads."""
        ties, loser = self._ties.pop(rival, []), node
        if node[SOURCE] < self._nodes[rival][SOURCE]:
            loser = self._nodes[rival]
            self._push(key, node, rival)
        ties.append(loser[PARENT])
        self._ties[self._seen[key]] = ties

    def _next_batch(self) -> list[int]:
        """Take the best node from the heap, and some more with the same total for threads."""
        heap, stale, size = self._heap, self._replacements, BATCH
        while heap:
            total, _, number = heappop(heap)
            if -number not in stale:
                break
        else:
            return []
        self._total, batch = total, [-number]
        if self.problem.heuristic is not None:
            share = self._least_step / total if self._least_step <= total else 0
            size = min(size, 1 + int(self.expanded * share / EXPANSIONS_PER_BATCH_NODE))
        while heap and heap[0][0] == total and len(batch) < size:
            if (node := -heappop(heap)[2]) not in stale:
                batch.append(node)
        return batch

    def lower_bound(self) -> Any:
        return self._total

    def path(self) -> Path:
        return self.path_to(self._found)

    def path_to(self, node: int) -> Path:
        return path_through(self._nodes, self._nodes[node], self.problem.labelled)

    def sample(self) -> list[State]:
        return [node[STATE] for node in self._nodes[spread(len(self._nodes))]]

    def settled(self, below: Any) -> list[int]:
        return sorted(node for node in self._seen.values() if self._nodes[node][COST] < below)

    def find(self, state: State) -> int | None:
        node: int | None = self._seen.get(*self.problem.keys([state]))
        return node

    def states(self, nodes: Sequence[int]) -> list[State]:
        return [self._nodes[node][STATE] for node in nodes]

    def costs(self, nodes: Sequence[int]) -> list[Any]:
        return [self._nodes[node][COST] for node in nodes]

    def parents(self, nodes: Sequence[int]) -> list[int]:
        return [self._nodes[node][PARENT] for node in nodes]

    def source(self, node: int) -> int:
        return self._nodes[node][SOURCE]

    def predecessors(self, node: int) -> list[int]:
        parents = [self._nodes[node][PARENT], *self._ties.get(node, ())]
        for place in range(len(parents)):
            while parents[place] in self._replacements:
                parents[place] = self._replacements[parents[place]]
        return parents


def path_through(nodes: list[Node], last: Node, labelled: bool) -> Path:
    """The path from a start to a node."""
    chain = [last]
    while chain[-1][PARENT] != NO_NODE:
        chain.append(nodes[chain[-1][PARENT]])
    chain.reverse()
    labels = [node[LABEL] for node in chain[1:]] if labelled else None
    return Path([node[STATE] for node in chain], chain[-1][COST], labels)


class InterpretedIDAStar(Interpreted, PathEngine):
    """IDA*: depth-first searches under a rising limit, which keep only the current path."""

    _limit = 0

    def _search(self) -> Statuses:
        problem, is_goal, key_of = self.problem, self.problem.goal_test(), self.problem.key_of
        on_path = self._seen  # the label, state and cost of each step of the path, in order
        next_limit = min(map(problem.estimate, problem.starts))
        effects = problem.side_effects('method="ida"')
        while next_limit < inf:
            if self.expanded:
                effects.check_values()  # each round must meet the moves that the last did
            self._limit, next_limit = next_limit, inf
            stack: list[tuple[Any, Iterator[Any]]] = [
                (0, ((None, start, 0) for start in problem.starts))
            ]
            while stack:
                so_far, steps = stack[-1]
                for label, state, step in steps:
                    if self.expanded >= self._stop or monotonic() > self._deadline:
                        yield RUNNING
                    key = state if key_of is None else key_of(state)
                    if key in on_path or step == inf:
                        continue
                    if (total := so_far + step + problem.estimate(state)) > self._limit:
                        next_limit = min(next_limit, total)
                        if total == inf and problem.estimate(state) < inf:
                            self._too_far = {key: state}
                        continue
                    on_path[key] = label, state, so_far + step
                    self.expanded += 1
                    if is_goal(state):
                        yield FOUND
                    stack.append((so_far + step, problem.steps(state)))
                    break
                else:
                    stack.pop()
                    if stack:
                        on_path.popitem()
        self._check_no_overflow()
        yield EXHAUSTED

    def _count(self) -> int:
        return self.expanded

    def lower_bound(self) -> Any:
        return self._limit

    def path(self) -> Path:
        labels, states, costs = map(list, zip(*self._seen.values(), strict=True))
        return Path(states, costs[-1], labels[1:] if self.problem.labelled else None)

    def sample(self) -> list[State]:
        return [state for _, state, _ in [*self._seen.values()][spread(len(self._seen))]]
