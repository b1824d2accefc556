"""Tables and contacts of any label image, against plain NumPy and scikit-image."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import regionprops_table

from benchmarks import grids
from clew import InputError, grid
from tests.grid.regions.oracle import label_images, neighbours


@settings(max_examples=150)
@given(label_images(), st.sampled_from(["?", "u1", ">i2", "u2", "i8", "f2", "f4", "f8"]))
def test_the_table_agrees_with_numpy(case, dtype):
    labels, _ = case
    intensity = (np.random.default_rng(0).integers(0, 500, labels.shape) / 4).astype(dtype)
    axes, spacing = ("layer", "row", "column")[-labels.ndim :], (3, 0.5, 2)[-labels.ndim :]
    table = grid.measure(labels, intensity, spacing)
    assert table["label"].tolist() == sorted(set(labels.ravel().tolist()) - {0})
    assert table["label"].dtype == labels.dtype.newbyteorder("=") or labels.dtype == object
    for row, label in enumerate(table["label"]):
        cells, values = np.argwhere(labels == label), intensity[labels == label].astype(float)
        expected = {"label": label, "size": len(cells)}
        expected["area" if labels.ndim == 2 else "volume"] = len(cells) * math.prod(spacing)
        for axis, indices, length in zip(axes, cells.T, spacing, strict=True):
            expected[f"first_{axis}"], expected[f"stop_{axis}"] = indices.min(), indices.max() + 1
            expected[f"centroid_{axis}"] = indices.mean() * length
        for name in ("sum", "mean", "min", "max"):
            expected[f"intensity_{name}"] = getattr(values, name)()
        assert {name: column[row] for name, column in table.items()} == expected


def test_the_table_agrees_with_scikit_image():
    heights = grids.terrain((130, 9000), 100)
    regions = grid.label(heights > 0.3)
    names = ["label", "area", "bbox", "centroid", "intensity_mean", "intensity_min"]
    theirs = regionprops_table(regions.labels, heights, [*names, "intensity_max"], spacing=(2, 3))
    for labels in regions, regions.labels:
        ours = grid.measure(labels, heights, (2, 3))
        del ours["size"], ours["intensity_sum"]
        np.testing.assert_allclose(list(ours.values()), list(theirs.values()), rtol=1e-6)


def test_columns_without_intensity_or_spacing_and_without_regions():
    edges = ["first_row", "first_column", "stop_row", "stop_column"]
    for labels in np.zeros((2, 2), int), np.zeros((0, 2), int), grid.label([[0]]):
        table = grid.measure(labels)
        assert list(table) == ["label", "size", *edges, "centroid_row", "centroid_column"]
        assert not any(map(len, table.values()))


def test_nan_outside_the_regions_does_not_matter():
    assert grid.measure([[1, 0]], [[2, math.nan]])["intensity_max"].tolist() == [2]


def assert_contacts_are_right(labels, connectivity, **options):
    ones, others = labels.ravel()[neighbours(labels.shape, connectivity)]
    touching = (ones < others) & (ones != 0) & (others != 0)
    expected = Counter(zip(ones[touching].tolist(), others[touching].tolist(), strict=True))
    pairs, counts = grid.contacts(labels, connectivity, **options)
    assert pairs.shape == (len(expected), 2)
    found = zip(map(tuple, pairs.tolist()), counts.tolist(), strict=True)
    assert list(found) == sorted(expected.items())


@settings(max_examples=150)
@given(label_images())
def test_contacts_agree_with_a_list_of_neighbours(case):
    assert_contacts_are_right(*case)


def test_contacts_that_outgrow_their_table_on_several_threads():
    labels = np.random.default_rng(0).integers(0, 300, (130, 4099))
    assert_contacts_are_right(labels, 4, threads=2)


def test_contacts_of_regions_and_of_nothing():
    assert grid.contacts(grid.label([[5, 9, 5]])).pairs.tolist() == [[1, 2], [2, 3]]
    assert grid.contacts(np.zeros((0, 3), int)).pairs.shape == (0, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: grid.measure([[True]]), r"labels is a mask.*grid\.label\(mask\)"),
        (lambda: grid.contacts([[True]]), "labels is a mask"),
        (lambda: grid.measure([[0.5]], [[1]]), "labels must hold whole numbers"),
        (lambda: grid.measure([[math.inf]]), "labels must hold whole numbers"),
        (lambda: grid.measure([[1, 1]], [[1], [1]]), "intensity is 2 × 1, but labels is 1 × 2"),
        (lambda: grid.measure([[1]], [[1j]]), "real numbers"),
        (lambda: grid.measure([[1, 2]], [[0, math.nan]]), r"intensity is NaN at \(0, 1\)"),
        (lambda: grid.measure([[1]], (1, 1)), "intensity must have 2 or 3 dimensions"),
        (lambda: grid.measure([[1]], spacing=(1, 1, 1)), "spacing must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
