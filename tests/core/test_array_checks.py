import math

import numpy as np
import pytest
from PIL import Image

from clew import AnyOf, InputError
from clew._core import array_checks, slabs
from clew._core.cancellation import checking


@pytest.fixture
def small_slabs(monkeypatch):
    monkeypatch.setattr(slabs, "CELLS_PER_SLAB", 10)


@pytest.mark.parametrize("shape", [(7, 3), (2, 45), (3, 4, 23), (9, 2, 2), (0, 30)])
@pytest.mark.parametrize("dtype", [">i2", np.float16, np.float64])
def test_grids_are_converted_a_slab_at_a_time(small_slabs, shape, dtype):
    given = np.asfortranarray(np.random.default_rng(0).integers(0, 3, shape), dtype)
    assert all(given[slab].size <= 10 for slab in slabs.slabs(shape))
    checks = []
    with checking(lambda: checks.append(1)):
        np.testing.assert_array_equal(array_checks.values(given, "image"), given)
    assert len(checks) >= given.size // 10
    np.testing.assert_array_equal(array_checks.mask(given, "image"), given != 0, strict=True)


def test_a_bad_value_is_placed_in_the_whole_grid(small_slabs):
    image = np.ones((3, 4, 23))
    image[2, 1, 17] = math.nan
    with pytest.raises(InputError, match=r"NaN at \(2, 1, 17\)"):
        array_checks.values(image, "image")
    with pytest.raises(InputError, match=r"starts\[12\] \(0, 9\) is outside"):
        array_checks.cells([(0, 0)] * 12 + [(0, 9)], (2, 2), "starts")


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_what_nonzero_gives_is_not_taken_for_cells(count):
    with pytest.raises(InputError, match=r"write np\.argwhere"):
        array_checks.cells(np.nonzero(np.eye(count)), (3, 3), "sources")


@pytest.mark.parametrize("given", [(True, False), AnyOf(0, 1), {0, 1}, [(0, 0), (1, 1)], "01", 3])
def test_what_is_not_a_cell(given):
    with pytest.raises(InputError, match="start must be 2 integers"):
        array_checks.cell(given, (2, 2), "start")


def test_spacing_and_wrap_take_numpy_values():
    assert array_checks.spacing(np.float32([2, 0.5]), 2) == (2.0, 0.5)
    assert array_checks.spacing(np.int8(2), 3) == (2.0, 2.0, 2.0)
    assert array_checks.wrap(np.array([True, False]), 2) == (True, False)
    assert array_checks.wrap(np.True_, 2) == (True, True)


@pytest.mark.parametrize("given", [0, -1, math.nan, math.inf, (1,), (1, 0), "12", True, {1, 2}])
def test_bad_spacing(given):
    with pytest.raises(InputError, match="spacing must be"):
        array_checks.spacing(given, 2)


@pytest.mark.parametrize("given", [1, (0, 1), None, "no", (True,), {True, False}])
def test_bad_wrap(given):
    with pytest.raises(InputError, match="wrap must be"):
        array_checks.wrap(given, 2)


@pytest.mark.parametrize(("side", "message"), [(40_000, "MB to load"), (10**6, "the limit is")])
def test_a_lazy_array_that_would_not_fit_is_refused_unread(monkeypatch, side, message):
    class Lazy:
        shape, dtype = (side, side), np.dtype(float)

        def __array__(self, *_options):
            raise AssertionError("loaded")

    monkeypatch.setattr("clew._core.memory.free_memory", lambda: 10**9)
    with pytest.raises(InputError, match=f"{message}.*chunks="):
        array_checks.values(Lazy(), "image")


def test_a_colour_image_is_not_taken_for_a_volume():
    with pytest.raises(InputError, match="colour image"):
        array_checks.values(Image.new("RGB", (4, 5)), "image")
    assert array_checks.values(Image.new("L", (4, 5)), "image").shape == (5, 4)
