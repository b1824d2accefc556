"""Clearance against SciPy, and smoothing against exact geometry."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from clew import InputError, grid
from tests.grid.paths.oracle import Rules


def clear_cells(passable, radius, spacing, wrap):
    if passable.all():
        return passable
    tiled = np.tile(passable, [3 if wrap else 1] * passable.ndim)
    middle = tuple(slice(side * wrap, side * wrap + side) for side in passable.shape)
    return ndimage.distance_transform_edt(tiled, spacing)[middle] > radius + 1e-9


@given(
    st.integers(0, 2**32),
    st.sampled_from([(20, 24), (5, 7, 8), (1, 30)]),
    st.sampled_from([0, 1, math.sqrt(2), 2.5, math.sqrt(5), math.inf]),
    st.booleans(),
)
def test_a_radius_keeps_paths_clear_of_walls(seed, shape, radius, wrap):
    rng = np.random.default_rng(seed)
    passable = rng.random(shape) < rng.choice([0.97, 0.995])
    spacing = None if seed % 2 else rng.choice([0.5, 1, 2], len(shape))
    options = {"moves": "octile", "spacing": spacing, "wrap": wrap}
    rules = Rules(clear_cells(passable, radius, spacing, wrap), **options)
    start, goal = map(tuple, rng.integers(0, shape, (2, len(shape))).tolist())
    least = rules.distances([start])[goal]
    rules.check(
        grid.shortest_path(passable, start, goal, radius=radius, **options), start, goal, least
    )
    rules.check(grid.Map(passable, radius=radius, **options).path(start, goal), start, goal, least)


def test_a_radius_in_metres_is_not_rounded_down():
    row = np.arange(9)[np.newaxis] > 0
    assert grid.shortest_path(row, (0, 3), (0, 8), spacing=0.05, radius=0.15) is None
    assert grid.shortest_path(row, (0, 4), (0, 8), spacing=0.05, radius=0.15).cost == 0.2


def touches_wall(passable, here, there):
    """A segment meets a closed square in its box unless all four corners lie on one side of it."""
    walls, (tall, wide) = np.argwhere(~passable), np.subtract(there, here)
    is_in_box = ((walls >= np.minimum(here, there)) & (walls <= np.maximum(here, there))).all(1)
    sideways = abs((walls - here) @ (wide, -tall))
    return (is_in_box & (2 * sideways <= abs(tall) + abs(wide))).any()


@given(st.integers(0, 2**32), st.sampled_from(["sides", "octile"]), st.sampled_from([None, 1]))
@settings(max_examples=200)
def test_waypoints_see_their_neighbours_and_no_farther(seed, moves, radius):
    rng = np.random.default_rng(seed)
    passable = rng.random((30, 40)) < (0.98 if radius else rng.choice([0.7, 0.9, 0.99]))
    path = grid.shortest_path(passable, *rng.integers(0, 30, (2, 2)), moves, radius=radius)
    if path is None:
        return
    waypoints = grid.smooth(passable, path, radius=radius)
    cells, free = waypoints.cells.tolist(), clear_cells(passable, radius or 0, None, False)
    positions = list(map(path.cells.tolist().index, cells))
    assert positions == sorted({0, *positions, len(path.cells) - 1})
    assert not any(touches_wall(free, *leg) for leg in itertools.pairwise(cells))
    assert all(touches_wall(free, *leg) for leg in zip(cells, cells[2:], strict=False))
    length = sum(itertools.starmap(math.dist, itertools.pairwise(cells)))
    assert waypoints.cost == pytest.approx(length)
    assert waypoints.cost <= path.cost + 1e-9


def test_a_long_path_round_one_wall_keeps_close_to_its_end():
    passable = np.ones((1000, 2000), bool)
    passable[:800, 1000] = False
    waypoints = grid.smooth(passable, grid.shortest_path(passable, (0, 0), (0, 1999), "octile"))
    assert len(waypoints.cells) <= 4
    assert waypoints.cost < 1.002 * 2 * math.hypot(800, 1000)


def test_lengths_follow_the_spacing():
    assert grid.smooth(np.ones((2, 3)), [(0, 0), (1, 0), (1, 2)], spacing=(3, 2)).cost == 5
    assert grid.smooth(np.ones((2, 3)), [(1, 1)]).cells.tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("passable", "path", "message"),
    [
        (np.eye(2), [(0, 0), (1, 1)], r"touches a wall between \(0, 0\) and \(1, 1\)"),
        (np.eye(2), [(0, 1)], "touches a wall"),
        (np.ones((2, 2, 2)), [(0, 0, 0)], "2-D"),
        (np.eye(2), [], "no cells"),
        (np.eye(2), None, "path must be cells"),
    ],
)
def test_what_cannot_be_smoothed(passable, path, message):
    with pytest.raises(InputError, match=message):
        grid.smooth(passable, path)


def test_a_path_that_wraps_is_not_smoothed():
    with pytest.raises(InputError, match="wraps round"):
        grid.smooth(np.ones((1, 9)), grid.shortest_path(np.ones((1, 9)), (0, 0), (0, 8), wrap=True))
