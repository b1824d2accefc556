"""The kernels of `clew.backtrack`: one for each kind of call, with and without a memo."""

from typing import Any

from clew import backtrack


def warm() -> None:
    problem: tuple[Any, ...] = (3, lambda left: [left - 1], 0)
    for memo in (False, True):
        backtrack.count(*problem, memo=memo, compile=True)
        backtrack.first(*problem, memo=memo, compile=True)
        list(backtrack.solutions(*problem, memo=memo, compile=True))
        backtrack.minimize(*problem, cost=abs, memo=memo, compile=True)
