"""distances, shortest_path and trace against a naive Dijkstra."""

import math
import pickle
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from clew import AnyOf, InputError, grid
from clew.grid.paths import select
from clew.grid.paths.query import GaveUp
from tests.grid.paths.oracle import COSTS, Rules, problems


@given(problems(), st.integers(0, 3), st.booleans())
@settings(max_examples=300)
def test_distances_match_dijkstra(problem, count, as_mask):
    passable, options, cells = problem
    rules = Rules(passable, **options)
    expected = rules.distances(cells[:count])
    mask = np.zeros(expected.shape, bool)
    for cell in cells[:count]:
        mask[cell] = True
    found = grid.distances(passable, mask if as_mask else cells[:count], **options)
    if rules.is_unit:
        assert found.dtype == np.int32
        expected[expected == math.inf] = -1
    else:
        assert found.dtype == np.float64
    assert found.flags.c_contiguous
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@given(problems())
@settings(max_examples=300)
def test_paths_are_legal_and_shortest(problem):
    passable, options, (start, goal, _) = problem
    rules = Rules(passable, **options)
    least = rules.distances([start])[goal]
    rules.check(grid.shortest_path(passable, start, goal, **options), start, goal, least)
    rules.check(grid.Map(passable, **options).path(start, goal), start, goal, least)


@given(problems((), plain=True), st.sampled_from([None, "astar", "dijkstra"]))
@settings(max_examples=200)
def test_a_cost_that_overflows_is_not_taken_for_no_path(problem, method):
    passable, options, (start, goal, _) = problem
    is_reachable = Rules(passable, **options).distances([start]) < math.inf
    options["cost"] = COSTS["huge"](np.random.default_rng(0), is_reachable.shape) * 1e5
    rules = Rules(passable, **options)
    expected = rules.distances([start])
    overflows = is_reachable & (expected == math.inf)
    refusal = pytest.raises(InputError, match="more than any float")
    with refusal if overflows.any() else nullcontext():
        np.testing.assert_allclose(grid.distances(passable, start, **options), expected, rtol=1e-12)
    for find in (
        lambda: grid.shortest_path(passable, start, goal, method=method, **options),
        lambda: grid.trace(passable, start, goal, method=method or "dijkstra", **options).path,
    ):
        with refusal if overflows[goal] else nullcontext():
            rules.check(find(), start, goal, expected[goal])


def supports(method, rules, options):
    """What the manual says of each method, for one start and one goal."""
    moves, lengths, wraps = options["moves"], rules.lengths, any(rules.wrap)
    if method == "bidirectional" and isinstance(moves, str) and not wraps:
        if options["cost"] is None:
            return True
        return len(set(lengths.values())) == 1 and np.nanmax(rules.cost) < 1e290
    if method == "jump_points" and rules.cost.ndim == 2 and options["cost"] is None:
        is_square = np.ndim(options.get("spacing")) == 0
        return is_square and not wraps and (moves == "sides" or rules.guarded)
    return {"bfs": rules.is_unit, "dijkstra": True, "astar": True}.get(method, False)


@given(problems())
@settings(max_examples=600)
def test_every_method_on_every_case_that_it_supports(problem):
    passable, options, (start, goal, _) = problem
    rules = Rules(passable, **options)
    least = rules.distances([start])[goal]
    for method in ("bfs", "dijkstra", "astar", "bidirectional", "jump_points"):
        try:
            path = grid.shortest_path(passable, start, goal, method=method, **options)
        except InputError as error:
            refusal = str(error)
        else:
            rules.check(path, start, goal, least)
            assert path is None or isinstance(path.cost, int) == rules.is_unit
            continue
        assert refusal.startswith(f"method={method!r} needs")
        assert not supports(method, rules, options)


@given(problems(), st.sampled_from([None, "dijkstra", "astar"]), st.integers(0, 3), st.booleans())
@settings(max_examples=300)
def test_the_nearest_of_several_goals(problem, method, count, from_two):
    passable, options, cells = problem
    rules = Rules(passable, **options)
    corner = tuple(side - 1 for side in rules.cost.shape)
    starts = [corner, (0,) * len(corner)][: 1 + from_two]
    field = rules.distances(starts)
    least = min((field[goal] for goal in cells[:count]), default=math.inf)
    ends = AnyOf(*starts), AnyOf(*cells[:count])
    paths = [grid.shortest_path(passable, *ends, method=method, **options)]
    for path in [*paths, grid.Map(passable, **options).path(*ends)]:
        assert (path is None) == (least == math.inf)
        if path is not None:
            start, goal = map(tuple, path.cells[[0, -1]].tolist())
            assert (start in starts, goal in cells[:count]) == (True, True)
            rules.check(path, start, goal, least)


@given(problems(plain=True), st.sampled_from(["sides", "king"]), st.sampled_from([1, 8]))
@settings(max_examples=200)
def test_unit_astar_may_give_way_to_bfs(problem, moves, cells_per_push):
    passable, options, (start, goal, _) = problem
    options.update(moves=moves, cost=None)
    rules = Rules(passable, **options)
    with (
        mock.patch.object(
            select, "SEARCHES", [it._replace(min_cells=0) for it in select.SEARCHES[1:]]
        ),
        mock.patch("clew.grid.paths.astar._CELLS_PER_PUSH", cells_per_push),
    ):
        path = grid.shortest_path(passable, start, goal, **options)
    rules.check(path, start, goal, rules.distances([start])[goal])


def test_a_king_crosses_open_ground_without_wandering():
    path = grid.shortest_path(np.ones((200, 200)), (99, 0), (99, 199), "king", cut_corners=True)
    assert set(path.cells[:, 0].tolist()) == {99}


@given(
    st.integers(0, 2**32),
    st.sampled_from([(150, 150), (5, 900), (40, 36, 36)]),
    st.sampled_from(["sides", "king", "octile"]),
    st.sampled_from(["none", "zero-one", "small", "real", "walls"]),
    st.booleans(),
)
@settings(max_examples=60)
def test_short_paths_in_windows(seed, shape, moves, kind, cut_corners):
    rng = np.random.default_rng(seed)
    passable = rng.random(shape) < rng.choice([0.45, 0.62, 0.9])
    options = {"moves": moves, "cost": COSTS[kind](rng, shape), "cut_corners": cut_corners}
    start = rng.integers(0, shape)
    field = grid.distances(passable, start, **options)
    with (
        mock.patch("clew.grid.paths.select._WORTH_A_WINDOW", 0),
        mock.patch.dict("clew.grid.paths.windows._LEAST_SIDE", {2: 1, 3: 1}),
    ):
        for goal in (start + rng.integers(-3, 4, (8, len(shape)))).clip(0, np.subtract(shape, 1)):
            path, least = grid.shortest_path(passable, start, goal, **options), field[tuple(goal)]
            assert (path is not None) == (0 <= least < math.inf)
            if path is not None:
                assert path.cost == pytest.approx(least, rel=1e-12)
                assert np.array_equal(path.cells[[0, -1]], [start, goal])
                assert passable[tuple(path.cells.T)].all()


@pytest.mark.parametrize("gap", [230, 150, 0])
def test_a_short_gap_may_need_a_long_way_round(gap):
    passable = np.ones((800, 800), bool)
    passable[:, 400] = np.arange(800) == gap
    for path in (
        grid.shortest_path(passable, (250, 399), (250, 401)),
        grid.Map(passable, "sides", passable).path((250, 399), (250, 401)),
    ):
        assert path.directions == "U" * (250 - gap) + "RR" + "D" * (250 - gap)
        assert path.cells.dtype == np.int32


@given(problems(plain=True), st.sampled_from(["bfs", "dijkstra", "astar"]))
def test_a_trace_runs_from_start_to_goal(problem, method):
    passable, options, (start, goal, _) = problem
    rules = Rules(passable, **options)
    least = rules.distances([start])[goal]
    found = grid.trace(passable, start, goal, method=method, **options)
    settled = list(map(tuple, found.settled.tolist()))
    assert len(set(settled)) == len(settled)
    assert set(settled) <= rules.free
    if least < math.inf:
        assert (settled[0], settled[-1]) == (start, goal)
        assert set(map(tuple, found.path.cells.tolist())) <= set(settled)
        least = max(least, found.path.cost) if method == "bfs" else least
    rules.check(found.path, start, goal, least)


def test_astar_settles_fewer_cells_than_dijkstra():
    counts = {
        method: len(grid.trace(np.ones((31, 31)), (15, 15), (15, 30), method=method).settled)
        for method in ("astar", "dijkstra")
    }
    assert counts["astar"] == 16
    assert counts["dijkstra"] > 400


@pytest.mark.parametrize("moves", ["sides", "king", "octile", "knight", {(0, 1): 3, (1, 0): 2}])
@pytest.mark.parametrize("cost", [None, np.full((20, 30), 0.1)])
def test_a_trace_of_astar_heads_for_the_goal(moves, cost):
    found = grid.trace(np.ones((20, 30)), (0, 0), (19, 29), moves, cost)
    assert len(found.settled) <= len(found.path.cells) * (3 if moves == "knight" else 1)


def simple_paths(rules, cells, goal, letters="", cost=0.0):
    if cells[-1] == goal:
        yield cost, letters
        return
    for letter, (down, right) in zip("DLRU", [(1, 0), (0, -1), (0, 1), (-1, 0)], strict=True):
        near = rules.moved(cells[-1], (down, right))
        if near in rules.free and near not in cells:
            price = cost + rules.price(cells[-1], near)
            yield from simple_paths(rules, [*cells, near], goal, letters + letter, price)


@given(
    st.integers(0, 2**32),
    st.sampled_from(["none", "zero-one", "small", "walls", "free"]),
    st.sampled_from([{}, {"wrap": (False, True)}, {"spacing": (2, 1)}]),
    st.integers(1, 2),
)
def test_lexicographic_is_the_first_of_all_shortest(seed, kind, options, count):
    rng = np.random.default_rng(seed)
    passable, cost = rng.random((4, 4)) < 0.9, COSTS[kind](rng, (4, 4))
    start, *goals = map(tuple, rng.integers(0, 4, (1 + count, 2)).tolist())
    rules = Rules(passable, cost=cost, **options)
    every = [
        it for goal in goals if start in rules.free for it in simple_paths(rules, [start], goal)
    ]
    goal = AnyOf(*goals)
    path = grid.shortest_path(passable, start, goal, cost=cost, lexicographic=True, **options)
    assert (path and (path.cost, path.directions)) == min(every, default=None)


@pytest.mark.parametrize("shape", [(70, 64), (1100, 1001), (3000, 1), (1, 3001), (9, 20, 37)])
@pytest.mark.parametrize("density", [0, 0.001, 0.5])
def test_open_ground_matches_scipy(shape, density):
    sources = np.random.default_rng(0).random(shape) < density
    sources.flat[sources.size // 3] = True
    expected = ndimage.distance_transform_cdt(~sources, "taxicab")
    for form, threads in (sources, 2), (np.argwhere(sources), 1):
        found = grid.distances(np.ones(shape), form, threads=threads)
        np.testing.assert_array_equal(found, expected)
    assert (grid.distances(np.ones(shape), []) == -1).all()


@pytest.mark.parametrize("shape", [(70, 37), (2100, 1), (2, 1100), (9, 20, 13), (50, 1, 50)])
@pytest.mark.parametrize("moves", ["king", "octile"])
def test_open_ground_with_diagonals(shape, moves):
    sources = np.random.default_rng(0).integers(0, shape, (5, len(shape)))
    gaps = np.sort(abs(np.moveaxis(np.indices(shape), 0, -1)[..., None, :] - sources))[..., ::-1]
    lengths = np.diff(np.sqrt([0, 1, 2, 3])) if moves == "octile" else np.array([1, 0, 0])
    found = grid.distances(np.ones(shape), sources, moves)
    assert found.dtype == (np.float64 if moves == "octile" else np.int32)
    np.testing.assert_allclose(found, (gaps @ lengths[: len(shape)]).min(axis=-1), rtol=1e-12)


@pytest.mark.parametrize("shape", [(512, 70), (32, 16, 64)])
@pytest.mark.parametrize("dtype", [bool, ">i2", np.float64, np.longdouble, object])
def test_fortran_order_with_round_sides(shape, dtype):
    passable = np.random.default_rng(0).random(shape) < 0.8
    turned, sources = np.asfortranarray(passable, dtype), np.argwhere(passable)[:1]
    np.testing.assert_array_equal(
        grid.distances(turned, sources), grid.distances(passable, sources)
    )


@pytest.mark.parametrize("kind", ["none", "small", "real", "wild"])
def test_grids_wide_enough_to_be_staggered(kind):
    rng = np.random.default_rng(1)
    passable, cost = rng.random((2, 16, 300)) < 0.8, COSTS[kind](rng, (2, 16, 300))
    passable[0, 0, 0] = passable[-1, -1, -1] = True
    rules = Rules(passable, cost=cost)
    expected = rules.distances([(0, 0, 0)])
    found = grid.distances(passable, (0, 0, 0), cost=cost)
    np.testing.assert_allclose(np.where(found < 0, math.inf, found), expected, rtol=1e-12)
    path = grid.shortest_path(passable, (0, 0, 0), (1, 15, 299), cost=cost)
    rules.check(path, (0, 0, 0), (1, 15, 299), expected[-1, -1, -1])


def test_costs_that_defeat_the_buckets():
    # Most cells are dear, so buckets are wide, and all the cheap ones share the first.
    cost = np.ones((200, 60))
    cost[:40] = 10 ** np.random.default_rng(0).uniform(-14, -3, (40, 60))
    cost = np.tile(cost[:, ::-1], 3)
    expected = Rules(cost, cost=cost).distances([(0, 0)])
    np.testing.assert_allclose(grid.distances(cost, (0, 0), cost=cost), expected, rtol=1e-12)


def test_more_moves_than_a_byte_can_number():
    moves = [(0, right) for right in range(1, 200)] + [(10**30, 0)]
    assert grid.shortest_path(np.ones((1, 399)), (0, 0), (0, 398), moves).cost == 2


def test_a_long_corridor():
    path = grid.shortest_path(np.ones((1, 300_000)), (0, 0), (0, 299_999), lexicographic=True)
    assert path.directions == "R" * 299_999


def test_rows_come_before_columns():
    path = grid.shortest_path(np.ones((2, 5)), (0, 0), (0, 4))
    assert repr(path) == "Path((0, 0) to (0, 4), steps=4, cost=4)"
    assert isinstance(path.cost, int)


def test_corners_are_cut_only_on_request():
    assert grid.shortest_path(np.eye(2), (0, 0), (1, 1), "octile") is None
    path = grid.shortest_path(np.eye(2), (0, 0), (1, 1), "octile", cut_corners=True)
    assert (path.cost, path.directions) == (math.sqrt(2), None)


def test_directions_in_three_dimensions():
    cube = np.ones((2, 2, 2))
    assert grid.shortest_path(cube, (0, 0, 0), (1, 1, 1), lexicographic=True).directions == "DFR"
    assert grid.shortest_path(cube, (1, 1, 1), (0, 0, 0), lexicographic=True).directions == "BLU"


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (2, 0, 2)])
def test_empty_grids(shape):
    assert grid.distances(np.ones(shape), []).shape == shape
    assert grid.distances(np.ones(shape), np.ones(shape, bool), cost=np.ones(shape)).shape == shape
    assert grid.Map(np.ones(shape)).paths([], []) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": (-1, 0)}, r"start \(-1, 0\) is outside"),
        ({"goal": (0, 3)}, r"goal \(0, 3\) is outside"),
        ({"moves": "queen"}, "moves must be .* not 'queen'"),
        ({"moves": 8}, "moves must be"),
        ({"moves": [(0.5, 1)]}, "moves must be"),
        ({"moves": [(1, 1, 1)]}, r"holds \(1, 1, 1\)"),
        ({"goal": [(0, 1), (1, 1)]}, r"write clew\.AnyOf\(\*cells\)"),
        ({"goal": {(0, 1), (1, 1)}}, "AnyOf"),
        ({"goal": iter([(0, 1), (1, 1)])}, "AnyOf"),
        ({"goal": AnyOf([(0, 1), (1, 1)])}, "AnyOf"),
        ({"goal": AnyOf(0, 1)}, "goal must be 2 integers"),
        ({"moves": {(0, 1): -1}}, r"cost of the move \(0, 1\) must be"),
        ({"moves": {(0, 1): math.inf}}, "leave that move out"),
        ({"moves": {(0, 1): 1}, "spacing": 2}, "leave out spacing"),
        ({"method": "quick"}, "method must be one of"),
        ({"method": "astar", "lexicographic": True}, "needs lexicographic=False"),
        ({"method": "jump_points", "goal": AnyOf((0, 1), (1, 1))}, "one start and one goal"),
        ({"start": AnyOf((0, 0), (0, 1)), "lexicographic": True}, "needs one start"),
        ({"radius": -1}, "radius must be"),
        ({"moves": "king", "lexicographic": True}, "needs moves='sides'"),
        ({"cost": np.ones((3, 2))}, "cost is 3 × 2, but passable is 2 × 3"),
        ({"cost": [[1, 1, 1], [1, -1, 1]]}, r"cost is negative at \(1, 1\)"),
        ({"cost": [[1, math.nan, 1], [1, 1, 1]]}, r"cost is NaN at \(0, 1\)"),
        ({"cost": np.ones((2, 3), complex)}, "real numbers"),
        ({"cost": [[10**400] * 3] * 2}, "too large"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(InputError, match=message):
        grid.shortest_path(np.ones((2, 3)), **{"start": (0, 0), "goal": (1, 1), **change})


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([(0, 0), (2, 0)], r"sources\[1\] \(2, 0\) is outside"),
        (np.ones((3, 2), bool), "mask is 3 × 2"),
        (np.ones((2, 3), int), "must be boolean"),
        ([(0, 0), (1,)], "rectangular"),
        (np.nonzero(np.eye(2, 3)), r"write np\.argwhere"),
        ({0, 1}, "sources must be 2 integers"),
        (AnyOf(0, 1), "sources must be 2 integers"),
        ({(0, 0): -1}, r"starting cost of \(0, 0\) must be"),
        ({(0, 0): 2**31}, "write them as floats"),
    ],
)
def test_bad_sources(sources, message):
    with pytest.raises(InputError, match=message):
        grid.distances(np.ones((2, 3)), sources)


@pytest.mark.parametrize("form", [list, tuple, set, iter, np.array, lambda cells: AnyOf(*cells)])
def test_sources_in_any_collection(form):
    assert grid.distances(np.ones((1, 4)), form([(0, 0), (0, 3)])).tolist() == [[0, 1, 1, 0]]


def test_a_cost_for_each_move():
    found = grid.distances(np.ones((2, 2)), (0, 0), {(0, 1): 2, (1, 0): 2})
    assert (found.tolist(), found.dtype) == ([[0, 2], [2, 4]], np.float64)


def test_a_path_that_wraps_keeps_its_directions():
    path = grid.shortest_path(np.ones((5, 9)), (0, 1), (4, 8), wrap=True, lexicographic=True)
    assert path.directions == pickle.loads(pickle.dumps(path)).directions == "LLU"


def test_a_mask_of_two_columns_is_not_taken_for_cells():
    passable = np.ones((6, 2))
    with pytest.raises(InputError, match="must be boolean"):
        grid.distances(passable, np.eye(6, 2, -4, int))
    assert grid.distances(passable, [(row, 0) for row in range(6)]).tolist() == [[0, 1]] * 6


def test_a_doubtful_meeting_is_searched_again_from_one_end():
    cost = np.random.default_rng(0).random((64, 64))
    with mock.patch("clew.grid.paths.bidirectional.best_crossing", side_effect=GaveUp) as meeting:
        path = grid.shortest_path(cost, (3, 4), (60, 50), cost=cost)
    assert meeting.called
    assert path == grid.shortest_path(cost, (3, 4), (60, 50), cost=cost)
