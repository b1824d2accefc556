"""`anytime_path`: true paths, true bounds, and the shortest path in the end."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings

import clew
from clew import search
from clew.search import AnyOf, anytime
from tests.search.test_search_paths import (
    check,
    distances_to,
    graphs,
    manhattan,
    priced_edges_of,
    slides,
)

both_ways = pytest.mark.parametrize("compile", [False, True])


@pytest.fixture
def rounds(monkeypatch):
    """The bound, the lower bound and the expansions after each round."""
    ends, end_round = [], anytime.Beam.end_round

    def watched(beam, least_dropped):
        end_round(beam, least_dropped)
        ends.append((beam.bound, beam.lower_bound(), beam.expanded))

    monkeypatch.setattr(anytime.Beam, "end_round", watched)
    return ends


@settings(max_examples=120)
@given(problem=graphs(40, (0.0, 0.5, 1.0, 1.0, 3.5)))
def test_it_ends_with_a_shortest_path_and_never_overstates_the_bound(rounds, problem):
    matrix, starts, goals = problem
    truth = distances_to(matrix, goals, "cost")
    guesses = truth * np.random.default_rng(0).uniform(0.01, 0.99, len(truth))
    rounds.clear()
    plain, compiled = (
        search.anytime_path(
            AnyOf(*starts),
            priced_edges_of(matrix),
            AnyOf(*goals),
            heuristic=lambda node: guesses[node],
            weighted=True,
            labelled=True,
            compile=compile,
        )
        for compile in (False, True)
    )
    assert plain == compiled
    check(plain, matrix, starts, goals, truth[starts].min())
    assert plain is None or (plain.optimal and plain.lower_bound == plain.cost)
    assert all(lower <= truth[starts].min() <= bound for bound, lower, _ in rounds)


def test_every_engine_takes_the_same_rounds(rounds):
    problem, courses = ((8, 0, 6, 5, 4, 7, 2, 3, 1), slides, tuple(range(9))), []
    for options in ({"compile": False}, {"compile": True, "threads": 1}, {"compile": True}):
        found = search.anytime_path(*problem, heuristic=manhattan, **options)
        courses.append((found, rounds[:]))
        rounds.clear()
    assert courses[0] == courses[1] == courses[2]
    assert (found.cost, found.optimal) == (31, True)


def test_a_space_too_large_to_finish():
    def flips(stack):
        return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]

    def half_the_gaps(stack):
        return sum(abs(a - b) != 1 for a, b in itertools.pairwise((*stack, len(stack)))) / 2

    start = tuple(np.random.default_rng(0).permutation(30).tolist())
    found = search.anytime_path(
        start, flips, tuple(range(30)), heuristic=half_the_gaps, memory_limit=20e6, compile=True
    )
    assert (found.states[0], found.states[-1]) == (start, tuple(range(30)))
    assert all(b in flips(a) for a, b in itertools.pairwise(found.states))
    assert half_the_gaps(start) <= found.lower_bound < found.cost <= 2 * half_the_gaps(start) + 3
    assert not found.optimal


@both_ways
def test_a_narrow_beam_that_would_wander_for_ever(compile):
    def moves(x):
        return [x + 1, -5] if x == 0 else [x + 1, x + 2] if x > 0 else [x - 1]

    estimate = lambda x: 1 if x >= 0 else x + 9  # noqa: E731
    found = search.anytime_path(0, moves, lambda x: x == -9, heuristic=estimate, compile=compile)
    assert (found.cost, found.optimal) == (5, True)


@both_ways
def test_a_beam_that_takes_the_wrong_way_along_a_line(compile):
    found = search.anytime_path(0, lambda x: [x - 1, x + 1], 9, compile=compile, time_limit=60)
    assert (found.cost, found.optimal) == (9, True)


@both_ways
def test_a_limit_before_any_path(compile):
    with pytest.raises(clew.LimitReached) as caught:
        search.anytime_path(1, lambda x: [x + 1, x + 2], 0, time_limit=0.05, compile=compile)
    assert isinstance(caught.value.partial, search.Unfinished)


@both_ways
def test_trivial_problems(compile):
    found = search.anytime_path(3, lambda x: [x + 1], 3, compile=compile)
    assert repr(found) == "AnytimePath(cost=0, states=[3], optimal=True)"
    assert search.anytime_path(3, lambda x: [x + 1], AnyOf(), compile=compile) is None
    hopeless = {"heuristic": lambda x: math.inf, "compile": compile}
    assert search.anytime_path(3, lambda x: [x + 1], 9, **hopeless) is None
