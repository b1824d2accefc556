"""The walk in plain Python. It is the meaning that the compiled walk must keep."""

import operator
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice, repeat
from math import inf
from time import perf_counter
from typing import Any

from clew._core.errors import InputError, LimitReached
from clew._core.problem import State
from clew.backtrack import stack as at
from clew.backtrack.problem import Aim, Key, Problem, hashable
from clew.backtrack.stack import RAISES, UNDER_WAY, Findings, Stack, cycle_error

#: The waiting children, their parent, the solutions found before them, and the level above.
Level = tuple[Iterator[State], State, int, Any]

_MOST_CHILDREN_LISTED = 1 << 20  # a generator may never end
MOST_SIBLINGS_HELD = 1 << 24  # by `order` and `canonical`, with no pause to check a limit
_FEW_CHILDREN = 4
_NO_LEVEL: Level = (iter(()), None, 0, None)
NO_MORE = object()


class TooManyWaiting(Exception):
    """A walk's waiting states were not all listed."""


class Walk:
    """A depth-first walk that can pause. Generators are run lazily, as a recursion would."""

    def __init__(self, tree: Problem, stack: Stack, memo: dict[Any, int] | None = None) -> None:
        self.tree = tree
        self.memo = {} if memo is None else memo
        self.depth = len(stack.cursors) - 1
        #: The state of the latest step (or NO_MORE), and what `canonical` cut on the way.
        self.latest: State = None
        self.duplicates: list[State] = []
        self._new_duplicates: list[State] = []
        self._is_amid_slice = False
        self._level, parent = _NO_LEVEL, None
        for cursor, end, entered in zip(stack.cursors, stack.ends, stack.entered, strict=True):
            self._push(self._resumed(stack.states[cursor:end], parent), parent, entered)
            parent = stack.states[cursor - 1] if cursor else None

    def advance(self, before: Findings, effort: int) -> Findings:
        """Take `effort` steps, or fewer to stop at a solution that is to be handed out."""
        self._is_amid_slice = True  # for good, if one of the user's functions raises
        try:
            next(self.steps(before, effort))
        except StopIteration as end:
            findings: Findings = end.value
        self._is_amid_slice = False
        return findings

    def steps(
        self, before: Findings, effort: int, yields: bool = False, deadline: float | None = None
    ) -> Generator[Any, None, Findings]:
        """Take about `effort` steps, each to a state or up a level; exactly one if that is 1.

        If it `yields` each solution, it stops early after one that is kept past the `deadline`.
        """
        tree, level, depth, memo = self.tree, self._level, self.depth, self.memo
        prune, goal, cost, bound, route = tree.prune, tree.goal, tree.cost, tree.bound, tree.route
        expand = tree.moves if tree.order is None and tree.canonical is None else self._siblings
        counts, uses_memo, max_depth = tree.aim is Aim.COUNT, tree.memo, tree.max_depth
        tallies, by_depth = uses_memo and tree.tallies, tree.memo_by_depth
        expands_all = goal is not None and bound is None and max_depth is None and not uses_memo
        better = operator.gt if tree.aim is Aim.MOST else operator.lt
        total, has_best, best = before.solutions, bool(before.found), before.cost
        winner = state = None
        counters = [0] * at.COUNTERS
        expanded = pruned = recalled = 0
        most, stops = total + effort, False
        for _ in repeat(None, effort):  # each turn ends a level up or down, or at a limit
            for state in level[0]:
                if prune is not None and prune(state):
                    if (pruned := pruned + 1) < effort:
                        continue
                    break
                if goal is not None and goal(state):
                    total += 1
                    if yields:
                        yield self._route(state, level) if route else state
                        stops = deadline is not None and perf_counter() > deadline
                    elif cost is not None:
                        score = cost(state)
                        if not has_best or better(score, best):
                            has_best, best, winner = True, score, (state, level)
                    elif not counts:
                        winner, stops = (state, level), True
                    if total < most and not stops:
                        continue
                    break
                if not expands_all:
                    if goal is None and cost is not None:
                        score = cost(state)
                        if not has_best or better(score, best):
                            has_best, best, winner = True, score, (state, level)
                    cut = 0
                    if depth == max_depth:
                        cut = at.CUT_DEPTH
                    elif has_best and bound is not None and not better(bound(state), best):
                        cut = at.CUT_BOUND
                    elif uses_memo and (known := self._recall(state, depth)) is not None:
                        cut, total, recalled = at.CUT_MEMO, total + known, recalled + known
                    if cut:
                        counters[cut] += 1
                        if counters[cut] < effort:
                            continue
                        break
                level = (iter(expand(state)), state, total, level)
                expanded += 1
                depth += 1
                break
            else:
                depth, state = depth - 1, NO_MORE
                if depth < 0:
                    break
                if tallies:
                    memo[(level[1], depth) if by_depth else level[1]] = total - level[2]
                level = level[3]
            if stops:
                break
        solutions = total - before.solutions
        self._level, self.depth, self.latest = level, depth, state
        self.duplicates, self._new_duplicates = self._new_duplicates, []
        counters[at.VISITED] = sum(counters) + expanded + solutions - recalled
        counters[at.EXPANDED], counters[at.CUT_PRUNE] = expanded, pruned
        counters[at.CUT_CANONICAL] = len(self.duplicates)
        found = () if winner is None else (self._route(*winner) if route else winner[0],)
        return Findings(solutions, found, best if found else None, (*counters,))

    @property
    def is_over(self) -> bool:
        return self.depth < 0

    def frozen(self, most: float = inf) -> Stack:
        """List all the waiting states. The walk can go on afterwards.

        Raises:
            LimitReached: some state has too many moves to list, or a slice was cut short.
            TooManyWaiting: over `most` states wait, beyond a few for each level.
        """
        if self._is_amid_slice:
            raise LimitReached("one of the search's functions raised an exception")
        stack = Stack([], [], [], [])
        levels = _from_the_top(self._level)
        self._level, is_whole = _NO_LEVEL, True
        for depth, (children, parent, entered, _) in enumerate(levels):
            if len(stack.states) > most + _FEW_CHILDREN * depth:
                for unlisted in levels[depth:]:
                    self._push(*unlisted[:3])
                raise TooManyWaiting
            waiting: list[State] = []
            try:
                waiting.extend(islice(children, _MOST_CHILDREN_LISTED))
            except Exception:  # it is not due until the states before it have been searched
                waiting.append(RAISES)
            rest = self._resumed(waiting, parent)
            if len(waiting) == _MOST_CHILDREN_LISTED:
                is_whole, rest = False, chain(rest, children)
            self._push(rest, parent, entered)
            if depth + 1 < len(levels):
                stack.states.append(levels[depth + 1][1])
            stack.cursors.append(len(stack.states))
            stack.states.extend(waiting)
            stack.ends.append(len(stack.states))
            stack.entered.append(entered)
        if not is_whole:
            raise LimitReached("a state has over a million moves, too many to save or to share")
        return stack

    def _push(self, children: Iterator[State], parent: State, entered: int) -> None:
        self._level = (children, parent, entered, self._level)

    def _resumed(self, waiting: list[State], parent: State) -> Iterator[State]:
        for state in waiting:
            if state is RAISES:
                list(self._siblings(parent))
                raise RuntimeError(f"the moves from {parent!r} raised an exception only once")
            yield state

    def _siblings(self, parent: State) -> Iterable[State]:
        children = self.tree.moves(parent)
        if self.tree.order is not None:
            children = list(islice(children, MOST_SIBLINGS_HELD + 1))
            if len(children) > MOST_SIBLINGS_HELD:
                raise InputError(f"order sorts at most {MOST_SIBLINGS_HELD:,} moves of a state")
            children.sort(key=self.tree.order)
        return (
            children
            if self.tree.canonical is None
            else self._distinct(children, self.tree.canonical)
        )

    def _distinct(self, children: Iterable[State], canonical: Key) -> Iterator[State]:
        keys, in_a_row = set(), 0
        for child in children:
            key = hashable(canonical(child))
            if key in keys:
                self._new_duplicates.append(child)
                if (in_a_row := in_a_row + 1) > MOST_SIBLINGS_HELD:
                    raise InputError(f"canonical cut over {MOST_SIBLINGS_HELD:,} moves in a row")
            else:
                keys.add(key)
                in_a_row = 0
                yield child

    def _recall(self, state: State, depth: int) -> int | None:
        """The solutions to add for a state that needs no search. Otherwise, note its entry."""
        tree, memo = self.tree, self.memo
        key = (state, depth) if tree.memo_by_depth else state
        known = memo.get(key)
        if tree.tallies:
            if known == UNDER_WAY:
                raise cycle_error(state)
            # Solutions that are handed out must be found again; only dead ends are spared.
            if known is not None and (known == 0 or tree.aim is Aim.COUNT):
                return known
            memo[key] = UNDER_WAY
            return None
        rank = depth if tree.deepening else 0
        if known is not None and known <= rank:
            return 0
        memo[key] = rank
        return None

    def _route(self, state: State, level: Level) -> list[State]:
        route = [state]
        while level[3] is not _NO_LEVEL:
            route.append(level[1])
            level = level[3]
        return route[::-1]


def _from_the_top(level: Level) -> list[Level]:
    levels = []
    while level is not _NO_LEVEL:
        levels.append(level)
        level = level[3]
    return levels[::-1]
