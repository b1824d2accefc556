"""The watershed, against a flood on `heapq` and against scikit-image."""

import heapq
import math
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.segmentation import watershed

from benchmarks import grids
from clew import InputError, grid
from tests.grid.regions.oracle import HOPS, label_images, neighbours


def flooded(heights, markers, mask, connectivity):
    near = [[] for _ in range(heights.size)]
    for cell, other in neighbours(heights.shape, connectivity).T.tolist():
        near[cell].append(other)
    levels, labels, ages = heights.ravel().tolist(), (markers * mask).ravel().tolist(), count()
    queue = sorted((levels[cell], next(ages), cell) for cell in np.flatnonzero(labels).tolist())
    while queue:
        level, _, cell = heapq.heappop(queue)
        for other in near[cell]:
            if mask.flat[other] and not labels[other]:
                labels[other] = labels[cell]
                heapq.heappush(queue, (max(level, levels[other]), next(ages), other))
    return labels


HEIGHTS = [
    lambda rng, shape: rng.random(shape) < 0.5,
    lambda rng, shape: rng.integers(0, 5, shape, np.uint8),
    lambda rng, shape: rng.integers(-300, 300, shape, np.int16),
    lambda rng, shape: rng.integers(2**31 - 50, 2**31, shape, np.int32),
    lambda rng, shape: rng.integers(2**64 - 50, 2**64, shape, np.uint64),
    lambda rng, shape: rng.standard_normal(shape, np.float32),
    lambda rng, shape: rng.standard_normal(shape) * 10.0 ** rng.integers(-300, 300, shape),
    lambda rng, shape: 1 + rng.integers(0, 999, shape) * 2.0**-52,
    lambda rng, shape: rng.choice(np.float32([-np.inf, -0.0, 0.0, 1e-45, np.inf]), shape),
    lambda rng, shape: rng.choice([-np.inf, -0.0, 0.0, 5e-324, np.inf], shape),
    lambda rng, shape: grids.terrain(shape, 8).round(2),
]


@settings(max_examples=250)
@given(label_images(), st.sampled_from(HEIGHTS), st.sampled_from([0.005, 0.05, 1]), st.data())
def test_labels_agree_with_a_plain_flood(case, make, marked, data):
    (markers, connectivity), rng = case, np.random.default_rng(data.draw(st.integers(0, 2**32)))
    markers, heights = markers * (rng.random(markers.shape) < marked), make(rng, markers.shape)
    mask = rng.random(markers.shape) < data.draw(st.sampled_from([0.7, 1]))
    labels = grid.watershed(heights, markers, None if mask.all() else mask, connectivity)
    assert labels.dtype == markers.dtype.newbyteorder("=") or markers.dtype == object
    assert labels.ravel().tolist() == flooded(heights, markers, mask, connectivity)


@pytest.mark.parametrize(
    ("shape", "connectivity"), [((60, 2100), 4), ((300, 301), 8), ((40, 41, 42), 26)]
)
@pytest.mark.parametrize("levels", [20, 10**4, 10**9])
def test_labels_agree_with_scikit_image(shape, connectivity, levels):
    heights = (grids.terrain(shape, 16).astype(float) * levels).round()
    places, markers = np.random.default_rng(0).choice(heights.size, 30), np.zeros(shape, np.int32)
    markers.flat[places] = np.arange(1, 31)
    heights.flat[places] += np.arange(1, 31) / 64  # it breaks ties among markers in its own way
    expected = watershed(heights, markers, HOPS[connectivity])
    assert np.array_equal(grid.watershed(heights, markers, None, connectivity), expected)


def test_a_long_slope_beside_a_high_marker():
    """Every cell of the slope is due before the high marker, so one batch goes on and on."""
    heights, markers = np.arange(9000.0)[None], np.zeros((1, 9000), int)
    markers[0, [0, -1]] = 1, 2
    assert grid.watershed(heights, markers).tolist() == [[1] * 8999 + [2]]


def test_more_markers_than_fit_beside_float32_keys():
    markers = np.arange(1, 2900**2 + 1, dtype=np.int32).reshape(2900, 2900)
    mask = markers > 2900**2 - 9
    labels = grid.watershed(np.zeros(mask.shape, np.float32), grid.Regions(markers, 2900**2), mask)
    assert np.array_equal(labels, markers * mask)


def test_regions_as_markers_and_nan_outside_the_mask():
    heights = [[0, 1, math.nan, 1, 0]]
    labels = grid.watershed(heights, grid.label([[1, 0, 1, 0, 1]]), ~np.isnan(heights))
    assert labels.tolist() == [[1, 1, 0, 3, 3]]


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (1, 1), (2, 3, 4)])
def test_without_markers_nothing_is_labelled(shape):
    assert np.array_equal(grid.watershed(np.ones(shape), np.zeros(shape, int)), np.zeros(shape))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, math.nan]], [[1, 0]]), r"heights is NaN at \(0, 1\)"),
        ((np.float32([[-math.nan, 0]]), [[1, 0]]), r"heights is NaN at \(0, 0\)"),
        (([[1j]], [[1]]), "real numbers"),
        (([[0, 1]], [[True, False]]), "markers is a mask"),
        (([[0, 1, 2]], [(0, 1)]), "markers is 1 × 2, but heights is 1 × 3"),
        (([[0, 1]], [[1, 0]], [[1]]), "mask is 1 × 1, but heights is 1 × 2"),
        (([[0, 1]], [[1, 0]], 8), "mask must have 2 or 3 dimensions"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        grid.watershed(*arguments)
