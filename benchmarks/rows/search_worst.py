"""Searches on which compiled code could lose, with default options and with `compile=False`."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import clew
from benchmarks.harness import Bench, Race, row
from clew import backtrack, search

TEXT = "ab" * 2000


def tree_until(size: int, then: Callable[[int], Any]) -> Callable[[int], Any]:
    return lambda x: [2 * x, 2 * x + 1] if x < size else then(x)


def growing_tuple(**options: Any) -> int:
    return search.explore((), lambda s: [(*s, len(s))] * (len(s) < 4000), **options).total


def late_overflow(**options: Any) -> int:
    moves = tree_until(500_000, lambda x: [x**8] * (x == 999_999))
    return search.explore(1, moves, **options).total


def lazy_moves(**options: Any) -> Any:
    moves = tree_until(200_000, lambda _: range(10**6, 10**9))
    return search.shortest_path(1, moves, 10**6 + 5, **options)


def slow_generator(**options: Any) -> Any:
    def moves(x: int) -> Any:
        if x < 200_000:
            yield from (2 * x, 2 * x + 1)
        elif x == 390_000:
            yield from (d for d in range(10**6, 10**12) if 10**6 % d == 0)

    return backtrack.first(1, moves, 10**6, **options)


def _carrying_text(state: tuple[int, str]) -> list[tuple[int, str]]:
    number, text = state
    return [(x, text) for x in (2 * number + 1, 2 * number + 2) if x < 400_000]


def shared_string(**options: Any) -> int:
    return search.explore((0, TEXT), _carrying_text, **options).total


def shared_string_memo(**options: Any) -> int:
    return backtrack.count(
        (0, TEXT), _carrying_text, lambda s: s[0] > 200_000, memo=True, **options
    )


def wide_string(**options: Any) -> int:
    def moves(text: str) -> list[str]:
        return [text[:i] + "#" + text[i + 1 :] for i in range(14)]

    return search.explore(TEXT, moves, **options).total


def many_goals(**options: Any) -> Any:
    return search.shortest_path(0, lambda x: [x + 1], clew.AnyOf(*range(5000, 10**6)), **options)


@cache
def _cells() -> dict[tuple[int, int], int]:
    return {(r, c): 1 for r in range(1000) for c in range(1000)}


def _corner_of_table(side: int, **options: Any) -> int:
    cells = _cells()

    def moves(cell: tuple[int, int]) -> list[tuple[int, int]]:
        r, c = cell
        near = (r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)
        return [each for each in near if each in cells and max(each) < side]

    return search.explore((0, 0), moves, **options).total


def huge_table(**options: Any) -> int:
    return _corner_of_table(400, **options)


def changing_table(**options: Any) -> int:
    total = 0
    for turn in range(100):
        _cells()[0, 0] += turn
        total += _corner_of_table(50, **options)
    return total


CASES = {
    case.__name__.replace("_", "-"): case
    for case in (
        *(growing_tuple, late_overflow, lazy_moves, slow_generator, shared_string),
        *(shared_string_memo, wide_string, many_goals, huge_table, changing_table),
    )
}


@row("worst/search", goal=0.83, cases=list(CASES))
def against_the_interpreter(_bench: Bench, name: str) -> Race:
    plain = partial(CASES[name], compile=False)
    return Race(CASES[name], {"`compile=False`": plain})
