"""Large grids in Fortran order, and numbers beyond a grid's type."""

import numpy as np
import pytest

from clew import grid
from clew._core.c_order import in_c_order


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16])
@pytest.mark.parametrize("shape", [(512, 512), (601, 443), (64, 4099), (70, 59, 65), (63, 9, 512)])
def test_fortran_order_is_copied_exactly(shape, dtype):
    image = np.asfortranarray(np.random.default_rng(0).integers(-2, 99, shape).astype(dtype))
    copy = in_c_order(image)
    assert copy.flags.c_contiguous
    np.testing.assert_array_equal(copy, image, strict=True)


@pytest.mark.parametrize("dtype", [complex, np.complex64, np.longdouble, np.float32, object, int])
@pytest.mark.parametrize("huge", [10**400, 10**5000], ids=["e400", "e5000"])
def test_a_huge_background_or_tolerance(dtype, huge):
    image = np.array([[1, 2]], dtype)
    assert grid.label(image, background=huge).count == 2
    assert grid.fill(image, (0, 0), tolerance=huge).all()
