"""A sum of costs that overflows is an error, and is never taken for a missing move."""

import math
from decimal import Decimal
from functools import partial

import pytest

import clew
from clew import search

both_ways = pytest.mark.parametrize("compile", [False, True])
every_search = pytest.mark.parametrize(
    "find",
    [
        partial(search.shortest_path, method="dijkstra"),
        partial(search.shortest_path, method="ida"),
        search.anytime_path,
    ],
    ids=["dijkstra", "ida", "anytime"],
)
pytestmark = pytest.mark.filterwarnings("ignore::clew.CompileWarning")
HUGE = 1e308


def line(x):
    if x < 3:
        yield x + 1, HUGE


def detour(x):
    """The first way to 3 overflows, and the second does not."""
    if x == 0:
        yield 1, HUGE
        yield 2, 1.5 * HUGE
    elif x == 1:
        yield 0, HUGE
        yield 3, HUGE
        yield 4, math.inf
    elif x == 2:
        yield 3, 0.25 * HUGE


@both_ways
@every_search
def test_a_goal_beyond_the_largest_float(find, compile):
    assert find(0, line, 1, weighted=True, compile=compile).cost == HUGE
    with pytest.raises(clew.InputError, match="through 2 add up to more than any float"):
        find(0, line, 3, weighted=True, compile=compile)


@both_ways
@every_search
def test_an_overflow_that_hides_nothing(find, compile):
    path = find(0, detour, 3, weighted=True, compile=compile)
    assert (path.states, path.cost) == ([0, 2, 3], 1.75 * HUGE)


@both_ways
@pytest.mark.parametrize("find", [search.shortest_path, search.anytime_path])
def test_no_path_is_still_an_answer(find, compile):
    assert find(0, detour, 4, weighted=True, compile=compile) is None


@both_ways
@pytest.mark.parametrize(
    "find",
    [search.shortest_path, partial(search.shortest_path, method="ida"), search.anytime_path],
    ids=["astar", "ida", "anytime"],
)
def test_a_cost_and_an_estimate_that_overflow_together(find, compile):
    ask = partial(find, 0, line, 2, weighted=True, compile=compile)
    with pytest.raises(clew.InputError, match="more than any float"):
        ask(heuristic=lambda x: HUGE if x == 1 else 0.0)
    assert ask(heuristic=lambda x: math.inf if x == 2 else 0.0) is None


@pytest.mark.parametrize("cost", [10**400, Decimal("1e400")], ids=["int", "Decimal"])
@pytest.mark.parametrize("find", [search.shortest_path, search.anytime_path])
def test_exact_costs_beyond_any_float(find, cost):
    def moves(x):
        return [(x + step, cost) for step in (10, 20, 1) if x < 3]

    path = find(0, moves, 3, weighted=True, heuristic=lambda x: cost * (x == 0))
    assert (path.states, path.cost) == ([0, 1, 2, 3], 3 * cost)


@both_ways
def test_a_tree_has_every_state_within_its_limit_or_is_refused(compile):
    tree = partial(search.shortest_path_tree, weighted=True, compile=compile)
    assert tree(0, detour).distances == {0: 0, 1: HUGE, 2: 1.5 * HUGE, 3: 1.75 * HUGE}
    assert tree(0, line, limit=1.5 * HUGE).distances == {0: 0, 1: HUGE}
    for start in (0, {2: HUGE}):
        with pytest.raises(clew.InputError, match="more than any float"):
            tree(start, line)


@both_ways
def test_an_optimiser_keeps_a_solution_whose_own_cost_overflowed(compile):
    def moves(state):
        yield state[0] + 1, state[1] + HUGE

    for optimise in (clew.backtrack.minimize, clew.backtrack.maximize):
        best = optimise(
            (0, 0.0), moves, goal=lambda s: s[0] == 2, cost=lambda s: s[1], compile=compile
        )
        assert (best.state, best.cost) == ((2, math.inf), math.inf)
