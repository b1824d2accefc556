"""The Euclidean distance transform, against SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks import grids
from clew import InputError, grid

SIDES = st.sampled_from([1, 2, 3, 15, 17, 64, 65, 130, 700])
SHAPES = st.lists(SIDES, min_size=2, max_size=3).filter(lambda shape: math.prod(shape) < 50_000)


@settings(max_examples=200)
@given(SHAPES, st.sampled_from([0.5, 0.02, 0.001, 0]), st.integers(0, 2**32), st.booleans())
def test_distances_agree_with_scipy(shape, false_share, seed, is_spaced):
    rng = np.random.default_rng(seed)
    mask = rng.random(shape) >= false_share
    mask.flat[rng.integers(mask.size)] = False
    spacing = 10 ** rng.uniform(-2, 2, len(shape)) if is_spaced else None
    distances = grid.euclidean_distances(mask, spacing)
    assert distances.dtype == np.float32
    expected = ndimage.distance_transform_edt(mask, spacing).astype(np.float32)
    assert np.array_equal(distances, expected)


@pytest.mark.parametrize(("shape", "scale"), [((500, 901), 400), ((2, 300, 401), 50)])
def test_threads_change_nothing(shape, scale):
    mask = grids.blobs(shape, scale)
    expected = ndimage.distance_transform_edt(mask).astype(np.float32)
    for threads in (1, 3):
        assert np.array_equal(grid.euclidean_distances(mask, threads=threads), expected)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_distances_whose_squares_outgrow_32_bits(order):
    mask = np.ones((2, 100_000), bool)
    mask[0, 0] = False
    expected = np.hypot(*np.indices(mask.shape)).astype(np.float32).transpose(order)
    assert np.array_equal(grid.euclidean_distances(mask.transpose(order)), expected)


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (4, 5, 6), (0, 3)])
def test_with_no_false_cell_every_distance_is_infinite(shape):
    assert np.array_equal(grid.euclidean_distances(np.ones(shape)), np.full(shape, np.inf))


def test_any_value_but_zero_is_true():
    assert grid.euclidean_distances([[0.0, -2.5, 7]], 0.5).tolist() == [[0, 0.5, 1]]


@pytest.mark.parametrize("spacing", [0, (1, -1), (1, 1, 1), math.nan])
def test_bad_spacing(spacing):
    with pytest.raises(InputError, match="spacing must be"):
        grid.euclidean_distances([[0, 1]], spacing)
