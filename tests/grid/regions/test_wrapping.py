"""Regions and fills on grids whose ends are joined."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, grid
from tests.grid.regions.oracle import assert_describes, images, wrapped_labels, wraps


@settings(max_examples=200)
@given(images(5000), st.sampled_from([0, 1, None]), st.data())
def test_labels_agree_with_a_graph_of_cells(case, background, data):
    plain, image, connectivity = case
    wrap = data.draw(wraps(plain.ndim))
    regions = grid.label(image, connectivity, background, wrap=wrap)
    assert_describes(regions, wrapped_labels(plain, connectivity, background, wrap))


@settings(max_examples=200)
@given(images(5000), st.integers(0, 2**32), st.sampled_from([0, 1]), st.data())
def test_fill_agrees_with_a_graph_of_cells(case, place, tolerance, data):
    plain, image, connectivity = case
    wrap, seed = data.draw(wraps(plain.ndim)), np.unravel_index(place % plain.size, plain.shape)
    labels = wrapped_labels(abs(plain - plain[seed]) <= tolerance, connectivity, 0, wrap)
    mask = grid.fill(image, seed, connectivity, tolerance, wrap=wrap)
    assert np.array_equal(mask, labels == labels[seed])


def test_a_region_that_skips_the_stripes_of_threads():
    image = np.zeros((1200, 700), bool)
    image[:20] = image[-20:] = image[600, 5] = True
    regions = grid.label(image, wrap=True, threads=3)
    assert regions.sizes.tolist() == [28_000, 1]
    assert regions.keep(largest=1).boxes.tolist() == [[0, 0, 1200, 700]]


def test_a_wrapped_axis_has_no_border():
    image = [[0, 0, 2, 0], [1, 0, 0, 1], [0, 0, 0, 0]]
    assert grid.label(image, wrap=(False, True)).keep(border=False).sizes.tolist() == [2]


@pytest.mark.parametrize("wrap", [1, (0, 1), (True,), "yes"])
def test_axis_numbers_are_not_taken_for_flags(wrap):
    with pytest.raises(InputError, match="wrap must be"):
        grid.label([[1]], wrap=wrap)
    with pytest.raises(InputError, match="wrap must be"):
        grid.fill([[1]], (0, 0), wrap=wrap)
