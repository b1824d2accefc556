"""Depth-first search in plain Python. It is the meaning that the compiled search must keep."""

import operator
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from math import inf
from time import perf_counter
from typing import Any

from clew._core.errors import LimitReached
from clew._core.problem import State
from clew._run.job import Unsaveable
from clew._run.padding import spread
from clew._run.side_effects import SideEffectError
from clew.backtrack import stack as at
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import RAISES, UNDER_WAY, Entries, Findings, Stack, cycle_error

#: A state, and the node of its parent or None.
Node = tuple[State, Any]
#: The waiting children, their parent, and the solutions found before them.
Level = tuple[Iterator[State], Node | None, int]

_MOST_CHILDREN_LISTED = 1 << 20  # a generator may never end
_FEW_CHILDREN = 4
_STEPS_PER_CHECK = 8  # reading the clock costs a fifth of a quick step
NO_MORE = object()


class TooManyWaiting(Exception):
    """A search's waiting states were not all listed."""


class InterpretedDFS:
    """A depth-first search that can pause. Generators are run lazily, as a recursion would."""

    def __init__(
        self, problem: Problem, stack: Stack, entries: Entries, siblings: Siblings
    ) -> None:
        self.problem, self.siblings = problem, siblings
        self._better = operator.gt if problem.aim is Aim.MOST else operator.lt
        #: The table of `memo`, with a number for each state; or of `dominance`, with a best cost
        #: and its state for each key.
        self.table: dict[Any, Any] = {}
        for state, depth, value in zip(entries.states, entries.depths, entries.values, strict=True):
            value = (problem.cost(state), state) if problem.cost and problem.dominance else value
            self.table[self._key(state, depth)] = value
        #: The state of the latest step, or NO_MORE if that left a level.
        self.latest: State = None
        self._is_mid_slice = False
        self.levels: list[Level] = []
        node: Node | None = None
        for cursor, end, entered in zip(stack.cursors, stack.ends, stack.entered, strict=True):
            self.levels.append((self._resumed(stack.states[cursor:end], node), node, entered))
            node = (stack.states[cursor - 1], node) if cursor else None

    def ancestors(self) -> list[State]:
        """A few of the states on the way to the present one, the deepest first."""
        route = _route(self.levels[-1][1])[::-1] if self.levels else []
        return route[spread(len(route))]

    def mid_generator(self) -> list[State]:
        """The states on the way to the present one whose moves have not all been made yet."""
        return [
            node[0] for rest, node, _ in self.levels if node and operator.length_hint(rest, -1) < 0
        ]

    def advance(self, before: Findings, effort: int, seconds: float) -> Findings:
        """Like `steps`, for a search that hands out no solutions on the way."""
        self._is_mid_slice = True  # for good, if one of the user's functions raises
        try:
            next(self.steps(before, effort, seconds))
        except StopIteration as end:
            findings: Findings = end.value
        self._is_mid_slice = False
        return findings

    def steps(
        self, before: Findings, effort: int, seconds: float
    ) -> Generator[Any, None, Findings]:
        """Expand about `effort` states, or stop after `seconds`. `Aim.ALL` yields each solution."""
        problem, levels, better = self.problem, self.levels, self._better
        prune, goal, cost, bound = problem.prune, problem.goal, problem.cost, problem.bound
        expand, max_depth = self.siblings.function(), problem.max_depth
        hands_out, takes_first = problem.aim is Aim.ALL, problem.aim is Aim.FIRST
        has_table, memo_counts = problem.has_table, problem.memo_counts
        solutions, has_best, best = before.solutions, bool(before.found), before.cost
        counters, goals, expanded = [0] * at.COUNTERS, 0, 0
        winner: Node | None = None
        state, deadline = None, perf_counter() + seconds
        until_check = between_checks = min(effort, _STEPS_PER_CHECK)
        while levels:
            children, parent, entered = levels[-1]
            for state in children:
                if prune is not None and prune(state):
                    counters[at.CUT_PRUNE] += 1
                else:
                    is_goal = goal is not None and goal(state)
                    if cost is not None and (is_goal or goal is None):
                        score = cost(state)
                        if not has_best or better(score, best):
                            has_best, best, winner = True, score, (state, parent)
                    if is_goal:
                        solutions, goals = solutions + 1, goals + 1
                        if hands_out:
                            yield _route((state, parent)) if problem.route else state
                            until_check = 1  # the caller may have been slow
                        elif takes_first:
                            winner, until_check, deadline = (state, parent), 1, -inf
                    elif max_depth is not None and len(levels) > max_depth:
                        counters[at.CUT_DEPTH] += 1
                    elif has_best and bound is not None and not better(bound(state), best):
                        counters[at.CUT_BOUND] += 1
                    elif has_table and (known := self._look_up(state)) is not None:
                        counters[at.CUT_TABLE] += 1
                        solutions += known
                    else:
                        levels.append((iter(expand(state)), (state, parent), solutions))
                        expanded += 1
                        break
                if until_check == 1:
                    break
                until_check -= 1
            else:
                state = NO_MORE
                levels.pop()
                if memo_counts and parent is not None:
                    self.table[self._key(parent[0], len(levels) - 1)] = solutions - entered
            if not (until_check := until_check - 1):
                if expanded >= effort or perf_counter() > deadline:
                    break
                until_check = between_checks
        self.latest = state
        counters[at.VISITED] = sum(counters) - counters[at.CUT_PRUNE] + expanded + goals
        counters[at.EXPANDED], counters[at.CUT_CANONICAL] = expanded, self.siblings.take_count()
        found = () if winner is None else (_route(winner) if problem.route else winner[0],)
        return Findings(solutions - before.solutions, found, best if found else None, (*counters,))

    def _key(self, state: State, depth: int) -> Any:
        key = state if self.problem.dominance is None else self.problem.dominance(state)
        return (key, depth) if self.problem.table_by_depth else key

    def _look_up(self, state: State) -> int | None:
        """The solutions to add for a state that needs no search. Otherwise, enter it."""
        problem, depth = self.problem, len(self.levels) - 1
        known = self.table.get(key := self._key(state, depth))
        if problem.dominance and problem.cost:
            cost = problem.cost(state)
            if known is not None and not self._better(cost, known[0]):
                return 0
            self.table[key] = cost, state
        elif problem.memo_counts:
            if known == UNDER_WAY:
                raise cycle_error(state)
            # Solutions that are handed out must be found again; only dead ends are spared.
            if known is not None and (known == 0 or problem.aim is Aim.COUNT):
                return int(known)
            self.table[key] = UNDER_WAY
        else:
            rank = depth if problem.deepening else 0
            if known is not None and known <= rank:
                return 0
            self.table[key] = rank
        return None

    @property
    def is_over(self) -> bool:
        return not self.levels

    def entries(self) -> Entries:
        """The table, in the form that both engines take."""
        keys, values = list(self.table), list(self.table.values())
        depths = [0] * len(keys)
        if self.problem.table_by_depth:
            keys, depths = [key for key, _ in keys], [depth for _, depth in keys]
        if self.problem.dominance:
            keys, values = [state for _, state in values], [0] * len(keys)
        return Entries(keys, depths, values)

    def to_stack(
        self, watch: Callable[[Iterator[State]], Iterable[State]] = iter, most: float = inf
    ) -> Stack:
        """List all the waiting states, through `watch`. The search can go on afterwards.

        Raises:
            Unsaveable: some state has too many moves to list, or a slice was cut short.
            TooManyWaiting: over `most` states wait, beyond a few for each level.
        """
        if self._is_mid_slice:
            raise Unsaveable("one of the search's functions did not return")
        stack = Stack([], [], [], [])
        for depth, (children, parent, entered) in enumerate(self.levels):
            room = most + _FEW_CHILDREN * (depth + 1) - len(stack.states)
            longest = int(min(max(room, 1), _MOST_CHILDREN_LISTED))
            waiting: list[State] = []
            self._is_mid_slice = True
            try:
                waiting.extend(islice(watch(children), longest))
            except (LimitReached, MemoryError, SideEffectError):
                raise  # the generator is broken, though not by a fault of its own
            except Exception:  # it is not due until the states before it have been searched
                waiting.append(RAISES)
            self._is_mid_slice = False
            self.levels[depth] = self._resumed(waiting, parent), parent, entered
            if len(waiting) == longest and waiting[-1] is not RAISES:
                self.levels[depth] = chain(waiting, children), parent, entered
                if most < inf:
                    raise TooManyWaiting
                raise Unsaveable("a state has over a million moves, too many to save or to share")
            if depth + 1 < len(self.levels):
                stack.states.append(self.levels[depth + 1][1][0])  # type: ignore[index]
            stack.cursors.append(len(stack.states))
            stack.states.extend(waiting)
            stack.ends.append(len(stack.states))
            stack.entered.append(entered)
        return stack

    def _resumed(self, waiting: list[State], parent: Node | None) -> Iterator[State]:
        if not waiting or waiting[-1] is not RAISES or parent is None:
            return iter(waiting)
        return chain(waiting[:-1], self._raise_again(parent[0]))

    def _raise_again(self, parent: State) -> Iterator[State]:
        list(self.siblings.function()(parent))
        raise RuntimeError(f"the moves from {parent!r} raised an exception only once")
        yield


def _route(node: Node | None) -> list[State]:
    route = []
    while node is not None:
        state, node = node
        route.append(state)
    return route[::-1]
