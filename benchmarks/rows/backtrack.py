"""Backtracking over plain functions, beside the same recursion in C++ and in Python."""

import random
from collections.abc import Callable
from itertools import accumulate, combinations, product
from math import inf
from typing import Any, NamedTuple

import clew
from benchmarks.harness import Bench, Race, row, self_timed
from clew import backtrack


class Problem(NamedTuple):
    start: Any
    moves: Callable[[Any], Any]
    goal: Callable[[Any], bool]
    options: dict[str, Any]
    numbers: list[int]  # what the C++ program reads: a size, a target and a table


def queens(n: int = 14) -> Problem:
    full = (1 << n) - 1

    def moves(state):
        columns, left, right = state
        free = full & ~(columns | left | right)
        while free:
            bit = free & -free
            free ^= bit
            yield columns | bit, (left | bit) << 1, (right | bit) >> 1

    return Problem((0, 0, 0), moves, lambda state: state[0] == full, {}, [n, 0])


def tours(rows: int = 5, columns: int = 6) -> Problem:
    squares = list(product(range(rows), range(columns)))
    jumps = [
        [place for place, (r, c) in enumerate(squares) if abs((r - row) * (c - column)) == 2]
        for row, column in squares
    ]
    full = (1 << len(squares)) - 1

    def moves(state):
        square, seen = state
        for near in jumps[square]:
            if not seen >> near & 1:
                yield near, seen | 1 << near

    pairs = [end for square, ends in enumerate(jumps) for near in ends for end in (square, near)]
    return Problem((0, 1), moves, lambda state: state[1] == full, {}, [len(squares), 0, *pairs])


def subsets(n: int = 30) -> Problem:
    weights = sorted(random.Random(1).sample(range(1, 10**6), n), reverse=True)
    target = sum(weights) // 2
    rest = [*accumulate(reversed(weights), initial=0)][::-1]

    def moves(state):
        index, total = state
        yield index + 1, total + weights[index]
        yield index + 1, total

    def hopeless(state):
        index, total = state
        return total > target or total + rest[index] < target

    options = {"prune": hopeless}
    return Problem((0, 0), moves, lambda s: s[1] == target, options, [n, target, *weights])


def colouring(n: int = 37) -> Problem:
    chance, neighbours = random.Random(1), [0] * n
    for a, b in combinations(range(n), 2):
        if chance.random() < 0.5:
            neighbours[a] |= 1 << b
            neighbours[b] |= 1 << a

    def moves(state):
        vertex, classes = state
        for colour, members in enumerate(classes):
            if not members & neighbours[vertex]:
                yield vertex + 1, clew.replace(classes, colour, members | 1 << vertex)
        yield vertex + 1, (*classes, 1 << vertex)

    def colours(state):
        return len(state[1])

    options = {"cost": colours, "bound": colours}
    return Problem((0, ()), moves, lambda state: state[0] == n, options, [n, 0, *neighbours])


PROBLEMS = {make.__name__: make for make in (queens, tours, subsets, colouring)}


def solve(problem: Problem, **running: Any) -> int:
    start, moves, goal, options, _ = problem
    if "cost" in options:
        return backtrack.minimize(start, moves, goal, **options, **running).cost
    return backtrack.count(start, moves, goal, **options, **running)


def in_plain_python(problem: Problem) -> int:
    start, moves, goal, options, _ = problem
    prune, cost, bound = map(options.get, ("prune", "cost", "bound"))

    def count(state):
        if prune and prune(state):
            return 0
        if goal(state):
            return 1
        total = 0
        for child in moves(state):
            total += count(child)
        return total

    def least(state, best):
        if goal(state):
            return min(best, cost(state))
        if bound(state) < best:
            for child in moves(state):
                best = least(child, best)
        return best

    return least(start, inf) if cost else count(start)


def race(bench: Bench, problem: Problem, peers: dict[str, Callable[[], Any]]) -> Race:
    with bench.setup("first call"):
        solve(problem, threads=2)
    return Race(lambda: solve(problem, threads=2), peers, warm_up=False)


@row("backtrack/cpp", goal=1.3, cases=PROBLEMS)
def beside_cpp(bench: Bench, name: str) -> Race:
    problem, program = PROBLEMS[name](), bench.cpp("backtrack")

    def baseline():
        timed = self_timed(program, name, stdin=" ".join(map(str, problem.numbers)))
        return timed._replace(answer=timed.answer[0])

    return race(bench, problem, {"C++": baseline})


@row("backtrack/python", goal=50, cases=PROBLEMS)
def beside_python(bench: Bench, name: str) -> Race:
    problem = PROBLEMS[name]()
    return race(bench, problem, {"Python": lambda: in_plain_python(problem)})


@row("backtrack/interpreted", goal=1)
def interpreted(bench: Bench) -> Race:
    problem = queens(11)
    peers = {"Python": lambda: in_plain_python(problem)}
    return Race(lambda: solve(problem, compile=False), peers, threads=(1, 1))
