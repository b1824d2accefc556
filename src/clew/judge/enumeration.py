"""Enumeration and backtracking."""

from collections.abc import Iterator
from math import gcd

import numpy as np

from clew import InputError, backtrack, search, solvers
from clew.judge.checks import boards_in_any_order
from clew.judge.problem import Lines, problem, proved
from clew.judge.shapes.base import Several
from clew.judge.shapes.lists import Board, Number, Numbers, Products, Words

State = tuple[int, int, int]


@problem(Numbers(Number("n", 1, 7, ceiling=20)))
def permutations(case: list[int]) -> Lines:
    """List every ordering of 1 to n."""
    (n,) = case

    def moves(order: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        for number in range(1, n + 1):
            if number not in order:
                yield (*order, number)

    def complete(order: tuple[int, ...]) -> bool:
        return len(order) == n

    for order in backtrack.solutions((), moves, complete):
        yield " ".join(map(str, order))


@problem(Numbers(Number("n", 1, 9, ceiling=32)), check=boards_in_any_order)
def queens(case: list[int]) -> Lines:
    """List every way to place n queens."""
    (n,) = case
    rows = ["." * column + "Q" + "." * (n - 1 - column) + "\n" for column in range(n)]
    for columns in solvers.queens.solutions(n):
        yield "".join([rows[column] for column in columns])


@problem(Several(Board(limit=9, area=30), limit=9), open_ended=True)
def knight_tours(tests: list[list[int]], time_limit: float | None) -> Lines:
    """Count the knight's tours from a square."""
    for rows, columns, row, column in tests:
        yield solvers.tours.count(rows, columns, (row, column), time_limit=time_limit)


def _gain(before: str, after: str) -> int:
    """The letters that `after` adds to a chain ending in `before`, or 0 if it cannot follow."""
    overlaps = range(1, min(len(before), len(after)))
    return next((len(after) - size for size in overlaps if before.endswith(after[:size])), 0)


@problem(Words(limit=20, longest=20), open_ended=True)
def word_chain(case: tuple[list[str], str], time_limit: float | None) -> Lines:
    """Find the longest string of overlapping words."""
    words, letter = case
    n = len(words)
    gains = np.array([[_gain(before, after) for after in words] for before in words])
    best_gains = gains.max(axis=0)

    # A state is the last word, each word's uses left in two bits, and the length so far.
    twice = int("2" * n, 4)
    starts = [(i, twice - 4**i, len(word)) for i, word in enumerate(words) if word[0] == letter]
    if not starts:
        raise InputError(f"no word begins with the starting letter {letter}, but one is promised")

    def moves(state: State) -> Iterator[State]:
        last, uses, length = state
        for word in range(n):
            if gains[last, word] and uses >> 2 * word & 3:
                yield word, uses - (1 << 2 * word), length + int(gains[last, word])

    def longest_possible(state: State) -> int:
        _, uses, length = state
        for word in range(n):
            length += (uses >> 2 * word & 3) * int(best_gains[word])
        return length

    best = backtrack.maximize(
        search.AnyOf(*starts),
        moves,
        cost=lambda state: state[2],
        bound=longest_possible,
        memo=True,
        time_limit=time_limit,
    )
    yield proved(best).cost


@problem(Products("number", limit=10, largest=10_000), open_ended=True)
def coprime_groups(numbers: list[int], time_limit: float | None) -> Lines:
    """Divide numbers into the fewest groups without common factors."""
    n = len(numbers)
    later_friends = [
        sum(1 << j for j in range(i + 1, n) if gcd(numbers[i], numbers[j]) == 1) for i in range(n)
    ]

    # A state is two sets as bits, the numbers left and those of them that the newest group can
    # take, and the count of groups. A group takes numbers in order, until no more fit.
    def moves(state: State) -> Iterator[State]:
        left, fitting, groups = state
        for i in range(n):
            if fitting >> i & 1:
                yield left ^ 1 << i, fitting & later_friends[i], groups
                if (fitting & ~later_friends[i]) >> i == 1:
                    return  # it is in no later number's way, so leaving it out cannot help
            elif not fitting and left >> i & 1:
                yield left ^ 1 << i, left & later_friends[i], groups + 1
                return  # this number must be in some group, so no other need open the next

    best = backtrack.minimize(
        ((1 << n) - 1, 0, 0),
        moves,
        lambda state: state[0] == 0,
        cost=lambda state: state[2],
        bound=lambda state: state[2] + (1 if state[0] != state[1] else 0),
        memo=True,
        time_limit=time_limit,
    )
    yield proved(best).cost
