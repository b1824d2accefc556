"""`key=`: states with equal keys count as one, and paths are still made of true moves."""

import itertools

import pytest

import clew
from clew import search

both_ways = pytest.mark.parametrize("compile", [False, True])
START, GOAL = (0, 0, 0, 0, 0), (11, 2, 0, 2, 10)


def turns(wheels):
    """Equal wheels, so their order does not matter."""
    for place, digit in enumerate(wheels):
        for step in (1, -1):
            yield (place, step), clew.replace(wheels, place, (digit + step) % 12)


def naive_layers(start, key):
    layers, seen = [[start]], {key(start)}
    while layers[-1]:
        layers.append([])
        for _, state in itertools.chain.from_iterable(map(turns, layers[-2])):
            if key(state) not in seen:
                seen.add(key(state))
                layers[-1].append(state)
    return layers[:-1]


def in_order(wheels):
    return tuple(sorted(wheels))


def is_true(path):
    steps = zip(path.states, path.moves, path.states[1:], strict=False)
    return path.states[0] == START and all((move, b) in turns(a) for a, move, b in steps)


@both_ways
@pytest.mark.parametrize("key", [in_order, sum, lambda wheels: (wheels[0] << 50, wheels[1] << 50)])
def test_the_first_state_with_each_key_is_kept(compile, key):
    found = search.explore(START, turns, labelled=True, key=key, compile=compile, threads=3)
    assert [found.layer(depth) for depth in range(len(found.sizes))] == naive_layers(START, key)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"back": turns},
        {"method": "dijkstra"},
        {"heuristic": lambda wheels: 7 - sum(min(each, 12 - each) for each in wheels)},
        {"heuristic": lambda w: abs(7 - sum(min(each, 12 - each) for each in w)), "method": "ida"},
    ],
)
def test_a_path_ends_at_any_state_with_the_goals_key(options):
    plain, compiled = (
        search.shortest_path(START, turns, GOAL, labelled=True, key=sorted, compile=how, **options)
        for how in (False, True)
    )
    assert plain == compiled
    assert (plain.cost, sorted(plain.states[-1]), is_true(plain)) == (7, sorted(GOAL), True)


@both_ways
def test_a_tree_and_an_anytime_path(compile):
    options = {"labelled": True, "key": sorted, "compile": compile}
    tree = search.shortest_path_tree(START, turns, **options)
    assert (len(tree.distances), tree.distance(GOAL), tree.distance(GOAL[::-1])) == (4368, 7, 7)
    paths = list(tree.all_paths((0, 2, 0, 1, 0)))
    assert len(paths) == 2  # (1, 1) or (0, 2) comes before (1, 2)
    assert all(map(is_true, [*paths, tree.path(GOAL)]))
    found = search.anytime_path(START, turns, GOAL, **options)
    assert (found.cost, found.optimal, is_true(found)) == (7, True, True)


@both_ways
def test_the_cheapest_way_decides_what_the_rest_of_a_state_holds(compile):
    def moves(state):
        place, trail = state
        return [((place + 2, (*trail, 2)), 5), ((place + 1, (*trail, 1)), 1)]

    path = search.shortest_path(
        (0, ()), moves, lambda s: s[0] == 4, weighted=True, key=lambda s: s[0], compile=compile
    )
    assert path.states[-1] == (4, (1, 1, 1, 1))


def test_states_need_no_hash():
    found = search.explore([1, 2, 3], lambda row: [row[1:] + row[:1]], key=tuple)
    assert found.layer(2) == [[3, 1, 2]]


@both_ways
def test_one_key_for_all(compile, recwarn):
    assert search.explore(0, lambda x: [x + 1], key=lambda x: (), compile=compile).total == 1


@both_ways
@pytest.mark.parametrize("resume_compiled", [False, True])
def test_a_checkpoint(tmp_path, compile, resume_compiled):
    problem, options = ((*START, 0), turns), {"labelled": True, "checkpoint": tmp_path / "wheels"}
    with pytest.raises(clew.LimitReached):
        search.explore(*problem, key=sorted, time_limit=0, compile=compile, **options)
    with pytest.raises(clew.InputError, match="another problem"):
        search.explore(*problem, key=sum, **options)
    found = search.explore(*problem, key=sorted, compile=resume_compiled, **options)
    assert (found.total, found.layer(1)) == (12_376, [(1, 0, 0, 0, 0, 0), (11, 0, 0, 0, 0, 0)])


def test_a_goal_that_loses_its_key_to_an_earlier_child():
    def moves(state):
        return [(state[0] + 1, 0), (state[0] + 1, 1)] if state[0] < 5 else [(9, 1)]

    for compile in (False, True):
        path = search.shortest_path(
            (0, 0), moves, lambda s: s[1] == 1, key=lambda s: s[0], compile=compile
        )
        assert path.states[-2:] == [(5, 0), (9, 1)]
