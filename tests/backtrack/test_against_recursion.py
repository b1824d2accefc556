"""Every call and option, on random finite trees, against a plain recursion."""

import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clew
from clew import backtrack

ENGINES = [{"compile": False}, {"compile": True}]


@st.composite
def problems(draw):
    """A random graph whose edges point forward, with tables that stand for the user's functions."""
    size = draw(st.integers(2, 11))
    edges = [draw(st.lists(st.integers(at + 1, size - 1), max_size=3)) for at in range(size - 1)]
    edges[0].append(1)
    edges.append([])

    def table(high):
        return draw(st.lists(st.integers(0, high), min_size=size, max_size=size))

    goals, cuts, ranks, classes, costs = table(2), table(5), table(3), table(4), table(6)
    goals[0] = cuts[0] = 1
    pruning = {
        "prune": lambda node: cuts[node] == 0,
        "order": lambda node: ranks[node],
        "canonical": lambda node: classes[node],
    }
    options = pruning if draw(st.booleans()) else {}
    options |= {"max_depth": draw(st.none() | st.integers(0, 4)), "memo": draw(st.booleans())}
    return (lambda node: edges[node]), (lambda node: goals[node] == 0), costs, options


def routes(route, moves, goal, prune=None, order=None, canonical=None, max_depth=None, memo=None):
    state = route[-1]
    if prune and prune(state):
        return
    if goal is None or goal(state):
        yield route
        if goal:
            return
    if len(route) - 1 == max_depth:
        return
    children = sorted(moves(state), key=order) if order else moves(state)
    for place, child in enumerate(children):
        if not canonical or canonical(child) not in map(canonical, children[:place]):
            yield from routes([*route, child], moves, goal, prune, order, canonical, max_depth)


@pytest.mark.parametrize("engine", ENGINES)
@given(problems())
def test_count_first_and_solutions(engine, problem):
    moves, goal, _, options = problem
    expected = list(routes([0], moves, goal, **options))
    ends = [route[-1] for route in expected]
    options = options | engine
    assert backtrack.count(0, moves, goal, **options) == len(expected)
    assert list(backtrack.solutions(0, moves, goal, **options)) == ends
    assert list(backtrack.solutions(0, moves, goal, route=True, **options)) == expected
    assert backtrack.first(0, moves, goal, **options) == next(iter(ends), None)
    shallowest = backtrack.first(0, moves, goal, route=True, deepening=True, **options)
    assert shallowest == min(expected, key=len, default=None)


@pytest.mark.parametrize("engine", ENGINES)
@given(problems(), st.booleans(), st.booleans())
def test_optimisers(engine, problem, has_goal, maximises):
    moves, goal, costs, options = problem
    goal = goal if has_goal else None
    call, pick = (backtrack.maximize, max) if maximises else (backtrack.minimize, min)
    hopes = [pick(costs[node:]) for node in range(len(costs))]
    expected = pick(routes([0], moves, goal, **options), key=lambda r: costs[r[-1]], default=None)
    scores = {"cost": lambda node: costs[node], "bound": lambda node: hopes[node]}
    best = call(0, moves, goal, route=True, **options, **engine, **scores)
    assert best == (expected and backtrack.Best(expected, costs[expected[-1]], True))


@given(problems())
def test_both_engines_and_the_trace_count_the_same_cuts(problem):
    moves, goal, costs, options = problem
    hopes = [min(costs[node:]) for node in range(len(costs))]
    options = options | {"cost": lambda node: costs[node], "bound": lambda node: hopes[node]}
    plain, compiled = clew.Stats(), clew.Stats()
    backtrack.minimize(0, moves, goal, stats=plain, compile=False, **options)
    backtrack.minimize(0, moves, goal, stats=compiled, compile=True, threads=1, **options)
    assert (plain.compiled, compiled.compiled) == (False, True)
    assert (plain.visited, plain.expanded) == (compiled.visited, compiled.expanded)
    outcomes = [visit.outcome for visit in backtrack.trace(0, moves, goal, **options).visits]
    assert plain.cuts == compiled.cuts == {name: outcomes.count(name) for name in plain.cuts}
    assert outcomes.count("expanded") == plain.expanded


def undominated(route, moves, goal, cost, key, better, table, max_depth=None, **options):
    """The routes that are scored when each key keeps the best cost that it was expanded with."""
    state = route[-1]
    if options.get("prune", lambda _: False)(state):
        return
    if goal(state):
        yield route
        return
    place = key(state), None if max_depth is None else len(route)
    if len(route) - 1 == max_depth or (place in table and not better(cost(state), table[place])):
        return
    table[place] = cost(state)
    children = sorted(moves(state), key=options.get("order", lambda _: 0))
    kinds = [*map(options.get("canonical", lambda _: object()), children)]
    for number, child in enumerate(children):
        if kinds[number] not in kinds[:number]:
            known = moves, goal, cost, key, better, table, max_depth
            yield from undominated([*route, child], *known, **options)


@pytest.mark.parametrize("engine", ENGINES)
@given(problems(), st.booleans(), st.integers(1, 5))
def test_dominance_cuts_by_any_key(engine, problem, maximises, classes):
    moves, goal, costs, options = problem
    call, pick = (backtrack.maximize, max) if maximises else (backtrack.minimize, min)
    cost, key = (lambda node: costs[node]), (lambda node: (node % classes, 7))
    better = operator.gt if maximises else operator.lt
    scored = undominated([0], moves, goal, cost, key, better, {}, **options)
    expected = pick(scored, key=lambda route: costs[route[-1]], default=None)
    best = call(0, moves, goal, cost=cost, dominance=key, route=True, **options, **engine)
    assert best == (expected and backtrack.Best(expected, costs[expected[-1]], True))
