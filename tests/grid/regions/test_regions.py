"""Labels, measures, fills, rooms and extrema, against SciPy and plain Python."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks import grids
from clew import InputError, grid
from clew.grid.regions.row_pairs import label_row_pairs
from tests.grid.regions.oracle import (
    assert_describes,
    images,
    in_reading_order,
    scipy_labels,
    structure,
)


@settings(max_examples=400)
@given(images(), st.sampled_from([0, 0, 1, None, -1, 0.5, 2**70]))
def test_labels_and_measures_agree_with_scipy(case, background):
    plain, image, connectivity = case
    regions = grid.label(image, connectivity, background)
    assert_describes(regions, scipy_labels(plain, connectivity, background))
    assert np.array_equal(image, plain)


@settings(max_examples=400)
@given(images(), st.integers(0, 2**32), st.sampled_from([0, 0, 0.5, 1, 300, math.inf]))
def test_fill_agrees_with_scipy(case, place, tolerance):
    plain, image, connectivity = case
    seed = np.unravel_index(place % plain.size, plain.shape)
    labels, _ = ndimage.label(abs(plain - plain[seed]) <= tolerance, structure(plain, connectivity))
    mask = grid.fill(image, seed, connectivity, tolerance)
    assert mask.dtype == bool
    assert np.array_equal(mask, labels == labels[seed])


@given(images())
def test_extrema_agree_with_scipy(case):
    plain, image, connectivity = case
    image = image.real if image.dtype.kind == "c" else image
    plateaus = scipy_labels(plain, connectivity, None)
    for regions, heights in zip(grid.extrema(image, connectivity), (plain, -plain), strict=True):
        near = ndimage.maximum_filter(heights, None, structure(plain, connectivity), mode="nearest")
        beaten = np.isin(plateaus, plateaus[near > heights])
        assert_describes(regions, in_reading_order(np.where(beaten, 0, plateaus)))


@pytest.mark.parametrize(
    ("make", "shape", "connectivity"),
    [
        (grids.noise, (1031, 1021), 4),
        (grids.noise, (1024, 1024), 8),
        (grids.noise, (400_000, 2), 8),
        (grids.noise, (3, 300_000), 8),
        (grids.blobs, (130, 8256), 4),
        (grids.spiral, (900, 901), 4),
        (grids.patches, (97, 101, 103), 6),
        (grids.speckles, (200, 64, 64), 18),
        (grids.speckles, (301, 3, 1001), 26),
    ],
)
def test_threads_change_nothing(make, shape, connectivity):
    image = make(shape)
    labels = scipy_labels(image, connectivity)
    assert_describes(grid.label(image, connectivity, threads=3), labels)
    assert np.array_equal(grid.label(image, connectivity, threads=1).labels, labels)
    seed = np.unravel_index(np.argmax(labels > 0), shape)
    assert np.array_equal(grid.fill(image, seed, connectivity), labels == 1)


def test_extrema_of_a_large_grid_on_two_threads():
    heights = grids.patches((800, 800))
    for one, two in zip(*(grid.extrema(heights, threads=n) for n in (1, 2)), strict=True):
        assert_describes(two, one.labels)


def test_calls_from_many_threads_at_once():
    inputs = [grids.noise((800, 800), seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        counts = list(pool.map(lambda image: grid.label(image).count, inputs))
    assert counts == [ndimage.label(image)[1] for image in inputs]


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 2**32))
def test_rooms_agree_with_a_plain_search(height, width, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 16, (height, width)) & rng.integers(0, 16, (height, width))
    labels = np.zeros_like(codes)
    for first in np.ndindex(height, width):
        stack, room = [first], labels.max() + 1
        while stack:
            y, x = stack.pop()
            if not labels[y, x]:
                labels[y, x] = room
                for v, u, wall, facing in (
                    (y, x - 1, 1, 4), (y - 1, x, 2, 8), (y, x + 1, 4, 1), (y + 1, x, 8, 2)
                ):  # fmt: skip
                    inside = 0 <= v < height and 0 <= u < width
                    if inside and not codes[y, x] & wall and not codes[v, u] & facing:
                        stack.append((v, u))
    assert_describes(grid.label_rooms(codes), labels)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_largest_tolerance_does_not_reach_infinity(dtype):
    most = np.finfo(dtype).max
    row = np.array([[-most, 0, most, np.inf]], dtype)
    assert grid.fill(row, (0, 0), tolerance=most).tolist() == [[True, True, False, False]]
    assert grid.fill(row, (0, 1), tolerance=most).tolist() == [[True, True, True, False]]
    assert grid.fill(row, (0, 3), tolerance=most).tolist() == [[False, False, False, True]]


@settings(max_examples=300)
@given(st.sampled_from([32, 64]), st.data())
def test_float_tolerance_rounds_as_numpy_does(width, data):
    dtype = np.dtype(f"f{width // 8}").type
    floats = st.floats(allow_nan=False, width=width) | st.integers(-20, 20).map(lambda n: n / 10)
    seed, tolerance = dtype(data.draw(floats)), abs(dtype(data.draw(floats)))
    with np.errstate(all="ignore"):
        half = np.spacing(tolerance) / 2
        edges = np.array(
            [seed + sign * tolerance + k * half for sign in (1, -1) for k in (-1, 0, 1)]
        )
        values = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf), 0.0, -0.0]
        image = np.array([[seed, value] for value in values if value == value], dtype)
        expected = (image[:, 1] == seed) | (abs(image[:, 1] - seed) <= tolerance)
    assert np.array_equal(grid.fill(image, (0, 0), tolerance=tolerance)[:, 1], expected)


def test_labels_do_not_overflow():
    assert grid.label(grids.checkerboard((2900, 2900))).labels[-1, -1] == 2900**2 // 2
    assert grid.label(grids.checkerboard((400, 400)), connectivity=4).count == 80_000


@pytest.mark.parametrize("value", [2**40, -(2**63), 2**64 - 1, 10**30, 1e-300, math.inf])
def test_huge_and_tiny_values(value):
    dtype = np.uint64 if value == 2**64 - 1 else None
    image = np.array([[0, value], [0, 0]], dtype)
    assert grid.label(image).sizes.tolist() == [1]
    assert grid.label(image, background=value).sizes.tolist() == [3]
    assert grid.fill(image, (0, 1)).sum() == 1


def test_neighbours_that_floats_cannot_tell_apart():
    image = [[2**62, 2**62 + 1, 2**62 + 2]]
    assert grid.label(image).count == 3
    assert grid.fill(image, (0, 0), tolerance=1.0).tolist() == [[True, True, False]]
    assert grid.label([[2**63, 2**63 + 1, -1]]).count == 3


def test_tolerance_does_not_wrap_round():
    assert grid.fill(np.array([[0, 255]], np.uint8), (0, 0), tolerance=5).sum() == 1
    assert grid.fill(np.array([[-1, 1, 127, -128]], np.int8), (0, 0), tolerance=2).sum() == 2


def test_values_with_several_spellings_are_equal():
    assert grid.label([[0.0, -0.0]], background=None).count == 1
    assert grid.label([[0.0, -0.0]], background=-0.0).count == 0
    assert grid.label(np.float32([[0.0, -0.0] * 99]), background=-1e-60).count == 0
    assert grid.extrema([[0.0, -0.0, 1.0]]).valleys.sizes.tolist() == [2]
    truths = np.tile(np.array([1, 255, 2], np.uint8), (3, 50)).view(bool)
    assert grid.label(truths).count == 1
    assert grid.fill(truths, (0, 1)).all()
    assert grid.extrema(truths).peaks.labels.all()


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0), (2, 0, 3)])
def test_empty_grids(shape):
    for regions in grid.label(np.zeros(shape)), *grid.extrema(np.zeros(shape)):
        assert_describes(regions, np.zeros(shape, int))
    assert grid.label([]).count == grid.label_rooms([]).count == 0


def test_results_keep_their_types_and_survive_pickling():
    regions = pickle.loads(pickle.dumps(grid.label([[1, 2]])))
    arrays = regions.labels, regions.sizes, regions.boxes, regions.centroids
    assert [array.dtype for array in arrays] == [np.int32, np.int64, np.int32, np.float64]
    assert repr(regions) == "<Regions: 2 in a 1 × 2 grid>"


def test_labels_cannot_change_before_they_are_measured():
    with pytest.raises(ValueError, match="read-only"):
        grid.label([[1]]).labels[0, 0] = 7


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: grid.fill([[1]], (-1, 0)), r"seed \(-1, 0\) is outside the 1 × 1 grid"),
        (lambda: grid.fill([[1]], (0.0, 0)), "seed must be 2 integers"),
        (lambda: grid.fill([[1]], (0, 0, 0)), "seed must be 2 integers"),
        (lambda: grid.fill([[1]], (0, 0), tolerance=-1), "tolerance must not be negative"),
        (lambda: grid.fill([[1]], (0, 0), tolerance=math.nan), "tolerance must be"),
        (lambda: grid.label([[1]], connectivity=6), "one of 4, 8, not 6"),
        (lambda: grid.label([[[1]]], connectivity=8), "one of 6, 18, 26, not 8"),
        (lambda: grid.label([[1]], background="0"), "background must be a number"),
        (lambda: grid.label([[1]], threads=0), "threads must be"),
        (lambda: grid.label([1, 2]), "2 or 3 dimensions, not 1"),
        (lambda: grid.label([[1, 2], [3]]), "rows differ"),
        (lambda: grid.label([["#"]]), "must hold numbers"),
        (lambda: grid.label([[None]]), "must hold numbers"),
        (lambda: grid.label([[1, math.nan]]), r"image is NaN at \(0, 1\)"),
        (lambda: grid.label(np.ma.masked_equal([[1, 2]], 2)), "masked cells"),
        (lambda: grid.label(np.broadcast_to(1, (10**5, 10**5))), "the limit is"),
        (lambda: grid.label_rooms([[3, 16]]), r"16 at \(0, 1\)"),
        (lambda: grid.label_rooms([[0.5]]), "not a whole number"),
        (lambda: grid.label_rooms([[True, False]]), r"is a mask; .* use label"),
        (lambda: grid.label([[1]], connectivity=2), "the 2 of SciPy and scikit-image, write 8"),
        (lambda: grid.fill([[1, 1]], (False, True)), "seed must be 2 integers"),
        (lambda: grid.fill([[1, 1]], np.nonzero([[1, 1]])), "seed must be 2 integers"),
        (lambda: grid.extrema([[1j]]), "real numbers"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("shape", [(40, 1), (9, 7, 1), (40, 1, 1), (1, 40, 1)])
def test_measures_when_the_last_axis_has_one_cell(shape):
    regions = grid.label(np.random.default_rng(0).random(shape) < 0.6)
    for index in range(regions.count):
        cells = np.argwhere(regions.labels == index + 1)
        assert regions.sizes[index] == len(cells)
        assert regions.boxes[index].tolist() == [*cells.min(axis=0), *cells.max(axis=0) + 1]
        np.testing.assert_allclose(regions.centroids[index], cells.mean(axis=0))


@pytest.mark.parametrize("connectivity", [4, 8, 6, 18, 26])
@pytest.mark.parametrize("flaws", [0, 0.002])
def test_fine_repeating_patterns(connectivity, flaws):
    rng = np.random.default_rng(connectivity)
    shape = (70, 333) if connectivity in (4, 8) else (5, 14, 333)
    places = np.indices(shape)
    for period in (2, 3, 5):
        for slant in range(period):
            hatched = (places[-1] + slant * places[:-1].sum(axis=0)) % period == 0
            image = hatched ^ (rng.random(shape) < flaws)
            assert_describes(grid.label(image, connectivity), scipy_labels(image, connectivity))


@settings(max_examples=200)
@given(st.integers(2, 12), st.sampled_from([136, 191, 192, 193, 300]), st.data())
def test_masks_two_rows_at_a_time(height, width, data):
    density, seed = data.draw(st.floats(0, 1)), data.draw(st.integers(0, 2**32))
    stretch, parts = data.draw(st.sampled_from([1, 1, 3, 32, 70])), data.draw(st.integers(1, 4))
    image = grids.noise((height, width), density, seed).repeat(stretch, axis=1)[:, :width].copy()
    labels = np.empty(image.shape, np.int32)
    count = label_row_pairs(image, labels.ravel(), parts)
    assert_describes(grid.Regions(labels, count), scipy_labels(image, 8))


@pytest.mark.parametrize("odd", [np.s_[0, 0], np.s_[-1, -1], np.s_[400:], np.s_[:0]])
def test_bytes_that_are_nearly_a_mask(odd):
    image = np.full((801, 801), 255, np.uint8)
    image[odd] = 7
    assert_describes(grid.label(image, 8, threads=2), scipy_labels(image, 8))
