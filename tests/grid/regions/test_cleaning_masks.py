"""Filling holes and dropping regions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks import grids
from clew import InputError, grid
from tests.grid.regions.oracle import (
    assert_describes,
    images,
    in_reading_order,
    scipy_labels,
    structure,
)


@settings(max_examples=200)
@given(images())
def test_holes_agree_with_scipy(case):
    plain, image, connectivity = case
    filled = grid.fill_holes(image, connectivity)
    assert filled.dtype == bool
    assert np.array_equal(filled, ndimage.binary_fill_holes(plain, structure(plain, connectivity)))


def test_holes_of_a_large_mask_and_of_none():
    mask = grids.blobs((2100, 2101), 100)
    outside = ndimage.label(np.pad(~mask, 1, constant_values=True))[0][1:-1, 1:-1] == 1
    assert np.array_equal(grid.fill_holes(mask), ~outside)
    assert grid.fill_holes(np.zeros((0, 4))).shape == (0, 4)


@settings(max_examples=200)
@given(images(3000), st.none() | st.integers(0, 9), st.none() | st.integers(0, 5), st.booleans())
def test_keep_agrees_with_plain_python(case, min_size, largest, border):
    plain, image, connectivity = case
    labels = scipy_labels(plain, connectivity)
    sizes, edge = np.bincount(labels.ravel()), labels.copy()
    edge[(slice(1, -1),) * labels.ndim] = 0
    kept = [k for k in range(1, len(sizes)) if sizes[k] >= (min_size or 0)]
    kept = [k for k in kept if border or k not in edge]
    kept = sorted(kept, key=lambda k: -sizes[k])[:largest]
    regions = grid.label(image, connectivity)
    expected = in_reading_order(labels * np.isin(labels, kept))
    assert_describes(regions.keep(min_size, largest, border), expected)
    assert np.array_equal(regions.labels, labels)


def test_keep_on_several_threads():
    labels = scipy_labels(image := grids.noise((901, 903)), 4)
    large = np.bincount(labels.ravel())[labels] >= 10
    assert_describes(grid.label(image, threads=3).keep(10), in_reading_order(labels * large))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-1,), "min_size must"),
        (("3",), "min_size must"),
        ((2, False), "largest must be a number, not False"),
        ((2, 1.5), "largest must"),
        ((2, 1, 5), "border must be True or False"),
    ],
)
def test_bad_arguments_of_keep(arguments, message):
    with pytest.raises(InputError, match=message):
        grid.label([[1]]).keep(*arguments)
