"""Backtracking on trees of other shapes, beside the loop that one would write in Python."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from benchmarks.harness import Bench, Race, row
from benchmarks.rows.backtrack import Problem, in_plain_python, queens, solve, tours
from clew import backtrack


def goals(start: Any, moves: Callable[[Any], Any], goal: Callable[[Any], bool]) -> Iterator[Any]:
    stack = [iter([start])]
    while stack:
        for state in stack[-1]:
            if goal(state):
                yield state
            else:
                stack.append(iter(moves(state)))
                break
        else:
            stack.pop()


def warmed(bench: Bench, ours: Callable[..., Any], peer: Callable[[], Any], threads: int) -> Race:
    with bench.setup("first call"):
        ours(compile=True)
    return Race(lambda: ours(threads=threads), {"Python": peer}, threads=(threads, 1))


@row("wide/backtrack/bitboard")
def bitboard(bench: Bench) -> Race:
    """The mask of a chessboard needs all 64 bits."""
    problem = tours(8, 8)._replace(goal=lambda state: state[1].bit_count() == 11)
    return warmed(bench, lambda **how: solve(problem, **how), lambda: in_plain_python(problem), 2)


@row("wide/backtrack/siblings")
def siblings(bench: Bench) -> Race:
    def moves(state):
        depth, code = state
        return [
            (depth + 1, (31 * code + 7919 * k) % 100_003) for k in range(20_000 if depth else 50)
        ]

    def order(state):
        return state[1]

    def canonical(state):
        return state[1] % 5000

    def kept(state):
        firsts = {}
        for child in sorted(moves(state), key=order):
            firsts.setdefault(canonical(child), child)
        return firsts.values()

    problem = Problem(
        (0, 0), moves, lambda s: s[0] == 2, {"order": order, "canonical": canonical}, []
    )
    by_hand = problem._replace(moves=kept)
    return warmed(bench, lambda **how: solve(problem, **how), lambda: in_plain_python(by_hand), 2)


@row("wide/backtrack/memo")
def memo(bench: Bench) -> Race:
    def moves(state):
        return [(state[0] + 1, (k * state[1] + 1) % 20_011) for k in (2, 3)]

    def cached():
        @cache
        def count(state):
            return 1 if state[0] == 30 else sum(map(count, moves(state)))

        return count((0, 0))

    problem = Problem((0, 0), moves, lambda state: state[0] == 30, {"memo": True}, [])
    return warmed(bench, lambda **how: solve(problem, **how), cached, 1)


@row("wide/backtrack/knapsack", cases=["100", "1000"])
def knapsack(bench: Bench, heaviest: str) -> Race:
    """Sixty items with no bound, beside the same recursion with a dict of best values."""
    chance = random.Random(1)
    items = [(chance.randint(1, int(heaviest)), chance.randint(1, 1000)) for _ in range(60)]
    start = 0, sum(weight for weight, _ in items) // 2, 0

    def moves(state):
        index, room, value = state
        if index < len(items):
            weight, worth = items[index]
            if weight <= room:
                yield index + 1, room - weight, value + worth
            yield index + 1, room, value

    def by_hand():
        best = {}

        def visit(state):
            if best.get(key := state[:2], -1) < state[2]:
                best[key] = state[2]
                for child in moves(state):
                    visit(child)

        visit(start)
        return max(best.values())

    def ours(**how):
        options = {"cost": lambda state: state[2], "dominance": lambda state: state[:2]}
        return backtrack.maximize(start, moves, **options, **how).cost

    return warmed(bench, ours, by_hand, 1)


@row("wide/backtrack/deep")
def deep(bench: Bench) -> Race:
    problem = (0, lambda x: [x + 1], lambda x: x == 10**6)
    return warmed(
        bench, lambda **how: backtrack.first(*problem, **how), lambda: next(goals(*problem)), 1
    )


@row("wide/backtrack/solutions", cases=["compiled", "interpreted"])
def solutions(bench: Bench, engine: str) -> Race:
    problem = ((), lambda s: [(*s, k) for k in range(8) if k not in s], lambda s: len(s) == 8)
    fixed = {"compile": False} if engine == "interpreted" else {}

    def listed(**how):
        return list(backtrack.solutions(*problem, **how | fixed))

    return warmed(bench, listed, lambda: list(goals(*problem)), 1)


@row("wide/backtrack/tiny")
def tiny(bench: Bench) -> Race:
    problem = queens(6)
    return warmed(bench, lambda **how: solve(problem, **how), lambda: in_plain_python(problem), 1)
