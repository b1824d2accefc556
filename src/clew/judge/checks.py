"""Checks for the three problems that have more than one right output."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from clew._core.messages import shown
from clew.judge.inputs.graphs import EdgeList
from clew.judge.inputs.grids import Cells
from clew.judge.problem import same_tokens


def any_shortest_route(maze: Cells, expected: list[str], actual: list[str]) -> str | None:
    if len(actual) != len(expected):
        return f"a shortest route has {len(expected)} numbers, not {len(actual)}"
    route = _indices(actual, range(len(maze))).reshape(-1, 2)
    if (route < 0).any():
        return f"{shown(actual[int(route.argmin())])} is not a row or a column"
    if actual[:2] + actual[-2:] != expected[:2] + expected[-2:]:
        return "the route does not run from the first corner to the last"
    if (walls := maze[tuple(route.T)]).any():
        return f"the route enters the wall at {route[walls.argmax()].tolist()}"
    if (jumps := np.abs(np.diff(route, axis=0)).sum(axis=1) != 1).any():
        return f"the step from {route[jumps.argmax()].tolist()} is not to a side neighbour"
    return None


def boards_in_any_order(case: list[int], expected: list[str], actual: list[str]) -> str | None:
    (n,) = case
    wanted, given = (
        Counter(" ".join(rows[top : top + n]) for top in range(0, len(rows), n))
        for rows in (expected, actual)
    )
    for boards, cause in (given - wanted, "wrong or repeated"), (wanted - given, "missing"):
        if boards:
            return f"the board {shown(next(iter(boards)), limit=100)} is {cause}"
    return None


def any_valid_order(case: EdgeList, expected: list[str], actual: list[str]) -> str | None:
    if ["-1"] in (expected, actual):
        return same_tokens(case, expected, actual)
    n, edges = case
    order = _indices(actual, range(1, n + 1))
    if not np.array_equal(np.sort(order), np.arange(n)):
        return f"the order does not list each vertex from 1 to {n} once"
    before, after = np.argsort(order)[edges.T]
    if (backward := before >= after).any():
        return f"the edge {(edges[backward.argmax()] + 1).tolist()} points backward"
    return None


def _indices(tokens: list[str], allowed: range) -> NDArray[np.int64]:
    """Where each token stands in `allowed`, or -1 if it is no plain spelling of a member."""
    index = {str(value): i for i, value in enumerate(allowed)}
    return np.array([index.get(token, -1) for token in tokens], np.int64)
