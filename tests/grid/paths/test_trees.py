"""Shortest-path trees against a naive Dijkstra from each source."""

import functools
import math
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, grid
from tests.grid.paths.oracle import COSTS, Rules, problems

EXACT_COSTS = ("zero-one", "small", "single", "walls", "free")
STARTS = st.sampled_from([None, (0, 2, 1), (1.5, 0.0, 40.0)])
LIMITS = st.sampled_from([None, 0, 1, 2.5, 4, 11])


def as_sources(cells, starts):
    return cells if starts is None else dict(zip(cells, starts, strict=False))


def is_tie(first, second):
    return math.isclose(first, second, rel_tol=1e-11)


@given(problems(EXACT_COSTS), st.integers(0, 3), STARTS, LIMITS, st.booleans())
@settings(max_examples=400)
def test_every_field(problem, count, starts, limit, reverse):
    passable, options, cells = problem
    rules, sources = Rules(passable, **options), as_sources(cells[:count], starts)
    listed = [(cell, sources[cell] if starts else 0) for cell in sources]
    each = [rules.distances(dict([source]), reverse) for source in listed]
    least = functools.reduce(np.minimum, each, np.full(rules.cost.shape, math.inf))
    least[least > (math.inf if limit is None else limit)] = math.inf
    tree = grid.shortest_path_tree(passable, sources, limit=limit, reverse=reverse, **options)
    field = grid.distances(passable, sources, limit=limit, reverse=reverse, **options)
    is_whole = rules.is_unit and all(isinstance(start, int) for _, start in listed)
    np.testing.assert_array_equal(tree.distances, field, strict=True)
    assert field.dtype == (np.int32 if is_whole else np.float64)
    np.testing.assert_allclose(np.where(field < 0, math.inf, field), least, rtol=1e-12)
    np.testing.assert_array_equal(tree.reached, least < math.inf, strict=True)
    np.testing.assert_array_equal(tree.cells, np.argwhere(tree.reached))
    for cell in np.ndindex(least.shape):
        path, parent = tree.path(cell), tree.parents[cell].tolist()
        if least[cell] == math.inf:
            assert (tree.distance(cell), tree.source(cell), path) == (None, None, None)
            assert (tree.nearest[cell], set(parent), tree.count_paths(cell)) == (-1, {-1}, 0)
            continue
        first = next(at for at, alone in enumerate(each) if is_tie(alone[cell], least[cell]))
        source, start = listed[first]
        assert (tree.nearest[cell], tree.source(cell)) == (first, source)
        assert tree.distance(cell) == field[cell] == path.cost
        assert isinstance(path.cost, int) == is_whole
        rules.check(path, *((cell, source) if reverse else (source, cell)), least[cell], start)
        outwards = path.cells[::-1] if reverse else path.cells
        assert parent == (outwards[-2].tolist() if len(outwards) > 1 else [-1] * len(cell))


class Endless(Exception):
    pass


@given(problems(EXACT_COSTS), STARTS, st.booleans())
@settings(max_examples=300)
def test_paths_are_counted_and_listed(problem, starts, reverse):
    passable, options, (*cells, end) = problem
    rules, sources = Rules(passable, **options), as_sources(cells, starts)
    field, backwards = rules.distances(sources, reverse), rules.onward(not reverse)
    unfinished = set()

    @functools.cache
    def count(cell):
        if cell in unfinished:
            raise Endless
        unfinished.add(cell)
        is_root = cell in sources and is_tie(sources[cell] if starts else 0, field[cell])
        edges = backwards(cell).items()
        return is_root + sum(
            count(it) for it, price in edges if is_tie(field[it] + price, field[cell])
        )

    tree = grid.shortest_path_tree(passable, sources, reverse=reverse, **options)
    try:
        expected = count(end) if field[end] < math.inf else 0
    except Endless:
        with pytest.raises(InputError, match="costs nothing"):
            tree.count_paths(end)
        return
    assert tree.count_paths(end) == expected
    paths = [path for path, _ in zip(tree.all_paths(end), range(50), strict=False)]
    assert len({path.cells.tobytes() for path in paths}) == len(paths) == min(expected, 50)
    for path in paths:
        source = tuple(path.cells[-1 if reverse else 0].tolist())
        ends = (end, source) if reverse else (source, end)
        rules.check(path, *ends, field[end], sources[source] if starts else 0)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, math.comb(130, 40)),
        ({"moves": "octile"}, math.comb(90, 40)),
        ({"spacing": (0.1, 0.7)}, math.comb(130, 40)),
    ],
)
def test_counts_on_open_ground_are_binomials(options, expected):
    tree = grid.shortest_path_tree(np.ones((41, 91)), (0, 0), **options)
    assert tree.count_paths((40, 90)) == expected


@given(
    st.integers(0, 2**32),
    st.sampled_from([(90, 110), (3, 400), (20, 24, 28)]),
    st.sampled_from(["sides", "octile", "knight"]),
    st.sampled_from(["none", "zero-one", "small", "real", "walls"]),
    st.sampled_from([0, 1, 3, 7.5]),
)
@settings(max_examples=200)
def test_a_limit_only_cuts_off_the_whole_tree(seed, shape, moves, kind, limit):
    rng = np.random.default_rng(seed)
    passable, flags = rng.random(shape) < 0.85, (rng.random(4) < 0.5).tolist()
    options = {"moves": moves, "cost": COSTS[kind](rng, shape), "reverse": flags[3]}
    options.update(wrap=flags[: len(shape)], spacing=rng.choice([None, 0.7]))
    sources = (rng.integers(0, shape) + rng.integers(0, 4, (seed % 2 + 1, len(shape)))) % shape
    whole = grid.shortest_path_tree(passable, sources, **options)
    with mock.patch("clew.grid.paths.distance_field._FIRST_STEPS", rng.choice([1, 32])):
        tree = grid.shortest_path_tree(passable, sources, limit=limit, **options)
    within = whole.reached & (whole.distances <= limit)
    np.testing.assert_array_equal(tree.reached, within)
    np.testing.assert_array_equal(tree.cells, np.argwhere(within))
    np.testing.assert_array_equal(tree.distances[within], whole.distances[within])
    np.testing.assert_array_equal(tree.nearest, np.where(within, whole.nearest, -1))
    assert not any(map(tree.path, np.argwhere(~within)[::97]))
    for cell in map(tuple, tree.cells[::17].tolist()):
        cells = tree.path(cell).cells[:: 1 if flags[3] else -1].tolist()
        assert (tuple(cells[0]), tuple(cells[-1])) == (cell, whole.source(cell))
        assert tree.parents[cell].tolist() == [*cells, [-1] * len(shape)][1]


def test_a_limit_reads_only_a_window():
    passable, cost = np.broadcast_to(1.0, (40_000, 40_000)), np.broadcast_to(2, (40_000, 40_000))
    tree = grid.shortest_path_tree(passable, (20_000, 7), cost=cost, limit=6)
    assert (len(tree.cells), tree.distance((20_001, 9)), tree.distance((0, 0))) == (25, 6, None)
    assert tree.count_paths((20_001, 9)) == 3
    assert [len(path.cells) for path in tree.all_paths((20_000, 9))] == [3]


def test_a_bad_cost_in_a_window_is_named_by_its_place_in_the_grid():
    cost = np.ones((99, 99))
    cost[50, 51] = -1
    with pytest.raises(InputError, match=r"negative at \(50, 51\)"):
        grid.shortest_path_tree(np.ones((99, 99)), (50, 50), cost=cost, limit=3)


def test_a_mask_lists_its_sources_in_c_order():
    tree = grid.shortest_path_tree(np.ones((3, 3)), np.eye(3, dtype=bool)[::-1])
    assert tree.nearest.tolist() == [[0, 0, 0], [1, 1, 0], [2, 1, 0]]


def test_a_tree_outlives_changes_to_its_input_and_can_be_pickled():
    passable, cost = np.ones((70, 70), bool), np.ones((70, 70))
    tree = grid.shortest_path_tree(passable, [(0, 0), (69, 69)], cost=cost)
    passable[:], cost[:] = False, 5
    for kept in tree, pickle.loads(pickle.dumps(tree)):
        assert (kept.count_paths((2, 2)), kept.source((60, 60))) == (6, (69, 69))
    assert repr(tree) == "ShortestPathTree(70 × 70, sources=2, reached=4900)"
    with pytest.raises(InputError, match=r"cell \(-1, 0\) is outside"):
        tree.path((-1, 0))


@pytest.mark.parametrize("shape", [(0, 0), (2, 0, 2)])
def test_an_empty_grid(shape):
    tree = grid.shortest_path_tree(np.ones(shape), [], limit=3)
    assert tree.distances.shape == tree.nearest.shape == tree.parents.shape[:-1] == shape
