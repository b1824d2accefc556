"""Enumeration and backtracking."""

from collections.abc import Iterator
from math import gcd

from clew import backtrack, solvers
from clew.judge.checks import boards_in_any_order
from clew.judge.inputs.base import MultipleCases
from clew.judge.inputs.lists import Board, Number, Numbers, Products
from clew.judge.problem import Lines, TimeLeft, problem, proved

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

    line = " ".join(["%d"] * n)
    for order in backtrack.solutions((), moves, complete):
        yield line % order


@problem(Numbers(Number("n", 1, 9, ceiling=32)), check=boards_in_any_order)
def queens(case: list[int]) -> Lines:
    """List every way to place n queens."""
    (n,) = case
    rows = ["." * column + "Q" + "." * (n - 1 - column) + "\n" for column in range(n)]
    for columns in solvers.queens.solutions(n):
        yield "".join([rows[column] for column in columns])


@problem(MultipleCases(Board(limit=9, area=30), limit=9), open_ended=True)
def knight_tours(tests: list[list[int]], time_left: TimeLeft) -> Lines:
    """Count the knight's tours from a square."""
    for rows, columns, row, column in tests:
        yield solvers.tours.count(rows, columns, (row, column), time_limit=time_left())


@problem(Products("number", limit=10, largest=10_000), open_ended=True)
def coprime_groups(numbers: list[int], time_left: TimeLeft) -> Lines:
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
        time_limit=time_left(),
    )
    yield proved(best).cost
