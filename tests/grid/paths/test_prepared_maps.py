"""Searches from corner to corner, prepared or not, against the searches that go cell by cell."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import grids
from clew import InputError, grid
from tests.grid.paths.oracle import Rules


def boxes(shape, seed):
    rng = np.random.default_rng(seed)
    passable = np.ones(shape, bool)
    for row, column in rng.integers(0, shape, (12, 2)):
        passable[row : row + rng.integers(1, 30), column : column + rng.integers(1, 30)] = False
    return passable


KINDS = [
    boxes,
    lambda shape, seed: grids.noise(shape, 0.6, seed),
    lambda shape, seed: grids.noise(shape, 0.8, seed),
    lambda shape, seed: grids.noise(shape, 0.995, seed),
    lambda shape, seed: grids.terrain(shape, 8, seed) > 0.35,
    lambda shape, seed: grids.maze(shape, seed) | grids.noise(shape, 0.1, seed),
    lambda shape, seed: grids.spiral(shape),
    lambda shape, seed: grids.open_ground(shape),
]
# Around the lengths at which a line and its border fill whole words of a bitmap.
SIDES = st.sampled_from([8, 23, 55, 56, 57, 62, 63, 64, 120, 150])


@given(
    st.sampled_from(KINDS),
    st.tuples(SIDES, SIDES),
    st.sampled_from(["sides", "king", "octile"]),
    st.integers(0, 2**31),
)
@settings(max_examples=150)
def test_paths_are_legal_and_shortest(kind, shape, moves, seed):
    passable = kind(shape, seed)
    rules, level = Rules(passable, moves), grid.Map(passable, moves)
    start, *goals = map(tuple, np.random.default_rng(seed).integers(0, shape, (40, 2)).tolist())
    goals.append(start)
    field = grid.distances(passable, start, moves)
    least = [math.inf if field[goal] < 0 else field[goal] for goal in goals]
    prepared = level.paths([start] * len(goals), goals)
    unprepared = [grid.shortest_path(passable, start, goal, moves) for goal in goals]
    for paths in prepared, unprepared:
        assert [path.cost if path else math.inf for path in paths] == pytest.approx(least)
        for at in (0, 1, -1):
            rules.check(paths[at], start, goals[at], least[at])
    assert [level.path(start, goal) for goal in goals] == prepared


@pytest.mark.parametrize(("moves", "cut_corners"), [("octile", False), ("king", True)])
def test_threads_and_repeats_change_nothing(moves, cut_corners):
    passable = grids.noise((130, 130), 0.7)
    level = grid.Map(passable, moves, cut_corners=cut_corners)
    starts, goals = np.random.default_rng(0).integers(0, 130, (2, 300, 2))
    expected = level.paths(starts, goals, threads=1)
    assert 0 < expected.count(None) < 300
    assert level.paths(starts, goals, threads=3) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(level.path, starts, goals)) == expected
    assert pickle.loads(pickle.dumps(level)).paths(starts, goals) == expected


def test_paths_with_many_bends():
    passable = grids.maze((201, 201))
    paths = grid.Map(passable, "sides").paths([(0, 0)] * 200, [(200, 200)] * 200)
    assert paths == [grid.shortest_path(passable, (0, 0), (200, 200), lexicographic=True)] * 200


@pytest.mark.parametrize("cost", [None, np.ones((9, 9))])
def test_a_map_keeps_its_own_copy(cost):
    passable = np.ones((9, 9), bool)
    level = grid.Map(passable, "sides", cost)
    passable[4] = False
    if cost is not None:
        cost *= 5
    assert level.path((0, 0), (8, 8)).cost == 16


@pytest.mark.parametrize("side", [2, 50])
def test_no_corner_is_cut(side):
    assert grid.Map(np.eye(side)).path((0, 0), (1, 1)) is None
    assert grid.shortest_path(np.eye(side), (0, 0), (1, 1), "octile") is None


def test_bad_queries():
    level = grid.Map(np.ones((8, 9)))
    assert repr(level) == "Map(8 × 9, octile moves)"
    assert level.paths([], []) == []
    with pytest.raises(InputError, match=r"goal \(8, 0\) is outside"):
        level.path((0, 0), (8, 0))
    with pytest.raises(InputError, match=r"starts\[1\] \(0, -1\) is outside"):
        level.paths([(0, 0), (0, -1)], [(0, 0), (0, 0)])
    with pytest.raises(InputError, match="starts has 2 cells, but goals has 1"):
        level.paths([(0, 0), (0, 1)], [(0, 0)])


@given(
    st.integers(0, 2**31),
    st.sampled_from(
        [
            {},
            {"moves": "sides"},
            {"cut_corners": True},
            {"radius": 1.5},
            {"radius": 1, "wrap": True},
            {"radius": 0.6, "spacing": 0.25},
            {"moves": "king", "cost": np.arange(150 * 160).reshape(150, 160) % 7},
        ]
    ),
)
@settings(max_examples=30)
def test_an_updated_map_answers_as_a_new_one(seed, options):
    rng, passable = np.random.default_rng(seed), boxes((150, 160), seed)
    level = grid.Map(passable, **options)
    for count in (3, 1, 300):
        cells = np.unique(rng.integers(60, 90, (count, 2)), axis=0)
        passable[tuple(cells.T)] = flags = rng.random(len(cells)) < 0.4
        level.update(cells, flags)
        starts, goals = rng.integers(55, 95, (2, 130, 2))
        expected = [it and it.cost for it in grid.Map(passable, **options).paths(starts, goals)]
        singly = list(map(level.path, starts[:20], goals[:20]))
        assert [it and it.cost for it in singly] == pytest.approx(expected[:20])
        assert [it and it.cost for it in level.paths(starts, goals)] == pytest.approx(expected)
        assert list(map(level.path, starts[:20], goals[:20])) == singly
        if count == 1:
            level.prepare()
            again = map(level.path, starts, goals)
            assert [it and it.cost for it in again] == pytest.approx(expected)


def test_a_door_costs_what_was_given_for_it():
    level = grid.Map([[1, 0, 1, 0]], cost=[[1, 1000, 1, -1]])
    assert level.path((0, 0), (0, 2)) is None
    level.update((0, 1), True)
    with pytest.raises(InputError, match=r"cost is negative at \(0, 3\)"):
        level.update([(0, 1), (0, 3)], [False, True])
    with pytest.raises(InputError, match="one for each of 1 cells"):
        level.update([(0, 1)], [True, False])
    assert level.path((0, 0), (0, 2)).cost == 1001


def test_updates_from_several_threads_are_all_kept():
    level = grid.Map(np.zeros((300, 300)), cost=np.ones((300, 300)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(level.update, [(0, column) for column in range(300)], [True] * 300))
    assert level.path((0, 0), (0, 299)).cost == 299
