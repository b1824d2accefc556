"""The walk in plain Python. It is the meaning that the compiled walk must keep."""

import operator
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import inf
from typing import Any

from clew._core.errors import LimitReached
from clew.backtrack import stack as at
from clew.backtrack.stack import RAISES, UNDER_WAY, Findings, Stack, cycle_error
from clew.backtrack.tree import Aim, Key, Tree
from clew.search.problem import State

#: The waiting children, their parent, the solutions found before them, and the level above.
Level = tuple[Iterator[State], State, int, Any]

_MOST_CHILDREN_LISTED = 1 << 20  # a generator may never end
_FEW_CHILDREN = 4
_NO_LEVEL: Level = (iter(()), None, 0, None)
NO_MORE = object()


class TooManyWaiting(Exception):
    """A walk's waiting states were not all listed."""


class Walk:
    """A depth-first walk that can pause. Generators are run lazily, as a recursion would."""

    def __init__(self, tree: Tree, stack: Stack, memo: dict[Any, int] | None = None) -> None:
        self.tree = tree
        self.memo = {} if memo is None else memo
        self.depth = len(stack.cursors) - 1
        #: The state of the latest step (or NO_MORE), and what `canonical` cut on the way.
        self.latest: State = None
        self.duplicates: list[State] = []
        self._new_duplicates: list[State] = []
        self._level, parent = _NO_LEVEL, None
        for cursor, end, entered in zip(stack.cursors, stack.ends, stack.entered, strict=True):
            self._push(self._resumed(stack.states[cursor:end], parent), parent, entered)
            parent = stack.states[cursor - 1] if cursor else None

    def advance(self, before: Findings, effort: int) -> tuple[Findings, bool]:
        """Take `effort` steps, or fewer to hand out a solution. Say too if the walk is over."""
        tree, level, depth, memo = self.tree, self._level, self.depth, self.memo
        prune, goal, cost, bound = tree.prune, tree.goal, tree.cost, tree.bound
        expand = tree.moves if tree.order is None and tree.canonical is None else self._siblings
        counts, uses_memo, max_depth = tree.aim is Aim.COUNT, tree.memo, tree.max_depth
        better = operator.gt if tree.aim is Aim.MOST else operator.lt
        total, has_best, best = before.solutions, bool(before.found), before.cost
        winner = state = None
        counters = [0] * at.COUNTERS
        visited = expanded = 0
        for _ in range(effort):
            state = next(level[0], NO_MORE)
            if state is NO_MORE:
                depth -= 1
                if depth < 0:
                    break
                if uses_memo and tree.tallies:
                    memo[self._key(level[1], depth)] = total - level[2]
                level = level[3]
                continue
            if prune is not None and prune(state):
                counters[at.CUT_PRUNE] += 1
                continue
            visited += 1
            if goal is None or goal(state):
                total += 1
                if cost is not None:
                    score = cost(state)
                    if not has_best or better(score, best):
                        has_best, best, winner = True, score, (state, level)
                elif not counts:
                    winner = (state, level)
                    break
                if goal is not None:
                    continue
            if depth == max_depth:
                counters[at.CUT_DEPTH] += 1
                continue
            if has_best and bound is not None and not better(bound(state), best):
                counters[at.CUT_BOUND] += 1
                continue
            if uses_memo and (known := self._recall(state, depth)) is not None:
                total += known
                counters[at.CUT_MEMO] += 1
                continue
            expanded += 1
            level = (iter(expand(state)), state, total, level)
            depth += 1
        self._level, self.depth, self.latest = level, depth, state
        counters[at.VISITED], counters[at.EXPANDED] = visited, expanded
        self.duplicates, self._new_duplicates = self._new_duplicates, []
        counters[at.CUT_CANONICAL] = len(self.duplicates)
        found = () if winner is None else (self._answer(*winner),)
        findings = Findings(total - before.solutions, found, best if found else None, (*counters,))
        return findings, depth < 0

    def frozen(self, most: float = inf) -> Stack:
        """List all the waiting states. The walk can go on afterwards.

        Raises:
            LimitReached: some state has too many moves to list.
            TooManyWaiting: over `most` states wait, beyond a few for each level.
        """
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
            children = sorted(children, key=self.tree.order)
        return (
            children
            if self.tree.canonical is None
            else self._distinct(children, self.tree.canonical)
        )

    def _distinct(self, children: Iterable[State], canonical: Key) -> Iterator[State]:
        keys = set()
        for child in children:
            key = canonical(child)
            if type(key) is list:  # as `sorted` returns
                key = (list, *key)
            if key in keys:
                self._new_duplicates.append(child)
            else:
                keys.add(key)
                yield child

    def _key(self, state: State, depth: int) -> Any:
        return (state, depth) if self.tree.memo_by_depth else state

    def _recall(self, state: State, depth: int) -> int | None:
        """The solutions to add for a state that needs no search. Otherwise, note its entry."""
        key = self._key(state, depth)
        known = self.memo.get(key)
        if self.tree.tallies:
            if known == UNDER_WAY:
                raise cycle_error(state)
            # Solutions that are handed out must be found again; only dead ends are spared.
            if known == 0 or (known is not None and self.tree.aim is Aim.COUNT):
                return known
            self.memo[key] = UNDER_WAY
            return None
        rank = depth if self.tree.deepening else 0
        if known is not None and known <= rank:
            return 0
        self.memo[key] = rank
        return None

    def _answer(self, state: State, level: Level) -> Any:
        if not self.tree.route:
            return state
        return [*(above[1] for above in _from_the_top(level)[1:]), state]


def _from_the_top(level: Level) -> list[Level]:
    levels = []
    while level is not _NO_LEVEL:
        levels.append(level)
        level = level[3]
    return levels[::-1]
