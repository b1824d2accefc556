"""Shortest-path trees, keys and anytime paths, for move functions."""

import random
from collections.abc import Iterator
from itertools import combinations, pairwise
from statistics import mean
from typing import Any

import clew
from benchmarks import textbook
from benchmarks.harness import Bench, Race, row, self_timed
from benchmarks.rows.search import Board, slides
from clew import search

_HEADINGS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_BOARDS, _SECONDS_A_BOARD, _BEAM_WIDTH = 4, 5, 64_000


@row("search/tree", goal=20, cases=[141, 501])
def tree(_bench: Bench, side: int) -> Race:
    """A vehicle among scattered walls, for which a turn costs as much as twenty steps."""
    dice = random.Random(side)
    maze = ["".join(dice.choice("...#") for _ in range(side - 2)) for _ in range(side - 2)]
    maze[0] = maze[-1] = "." * (side - 2)
    maze = ["#" * side, *(f"#{line}#" for line in maze), "#" * side]
    start, end = (1, 1, 0), (side - 2, side - 2, 0)

    def moves(state: Board) -> Iterator[tuple[Board, int]]:
        row, column, heading = state
        down, right = _HEADINGS[heading]
        if maze[row + down][column + right] != "#":
            yield (row + down, column + right, heading), 1
        yield (row, column, (heading + 1) % 4), 20
        yield (row, column, (heading - 1) % 4), 20

    def ours() -> tuple[Any, set[Board]]:
        found = search.shortest_path_tree(start, moves, weighted=True)
        return found.distances, found.states_on_paths(end)

    def theirs() -> tuple[Any, set[Board]]:
        distances, parents = textbook.distances_and_parents(start, moves)
        return distances, textbook.ancestors(parents, end)

    return Race(ours, {"Python": theirs}, figures=lambda found: {"states": f"{len(found[0]):,}"})


@row("search/key")
def key(_bench: Bench) -> Race:
    """Seven equal wheels of 14 places each, whose order does not matter."""

    def turns(wheels: Board) -> Iterator[Board]:
        for place, digit in enumerate(wheels):
            for step in (1, -1):
                yield clew.replace(wheels, place, (digit + step) % 14)

    def in_order(wheels: Board) -> Board:
        return tuple(sorted(wheels))

    return Race(
        lambda: search.explore((0,) * 7, turns, key=in_order).total,
        {"Python": lambda: textbook.count_by_key((0,) * 7, turns, in_order)},
    )


def _manhattan(board: Board) -> int:
    return sum(
        abs(tile // 5 - cell // 5) + abs(tile % 5 - cell % 5)
        for cell, tile in enumerate(board)
        if tile
    )


def _shuffled(seed: int) -> Board:
    """A random 24-puzzle that can be solved: on an odd side, its inversions are even."""
    dice = random.Random(seed)
    while True:
        board = tuple(dice.sample(range(25), 25))
        if sum(a > b > 0 for a, b in combinations(board, 2)) % 2 == 0:
            return board


@row("search/anytime")
def anytime(bench: Bench) -> Race:
    """What counts is the paths' lengths, as multiples of the boards' Manhattan distances."""
    boards, program = list(map(_shuffled, range(_BOARDS))), bench.cpp("state_search")
    runs = [
        self_timed(program, "tiles-beam", stdin=" ".join(map(str, (_BEAM_WIDTH, *board))))
        for board in boards
    ]

    def solve(board: Board, seconds: float) -> Any:
        problem = board, slides(5), tuple(range(25))
        return search.anytime_path(*problem, heuristic=_manhattan, time_limit=seconds)

    def excess(costs: list[int]) -> str:
        shares = (cost / _manhattan(board) for cost, board in zip(costs, boards, strict=True))
        return f"{mean(shares):.3f}"

    def figures(paths: list[Any]) -> dict[str, str]:
        return {
            "length": excess([path.cost for path in paths]),
            "length in a tenth": excess(
                [solve(each, _SECONDS_A_BOARD / 10).cost for each in boards]
            ),
            "peer's length": excess([run.answer[0] for run in runs]),
            "peer's time": f"{mean(run.seconds for run in runs):.1f} s",
        }

    def are_true(paths: list[Any], _: None) -> bool:
        return all(
            (path.states[0], _manhattan(path.states[-1])) == (board, 0)
            and all(b in slides(5)(a) for a, b in pairwise(path.states))
            and path.lower_bound <= run.answer[0]
            for path, board, run in zip(paths, boards, runs, strict=True)
        )

    search.anytime_path(boards[0], slides(5), boards[0], heuristic=_manhattan, compile=True)
    return Race(
        lambda: [solve(board, _SECONDS_A_BOARD) for board in boards],
        {},
        agree=are_true,
        figures=figures,
        warm_up=False,
    )
