"""The SIMD type against NumPy, on this processor and on narrower ones."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from clew._core.jit import kernel
from clew._core.simd import vector


def check_operations(dtype, lanes):
    @kernel
    def apply(a, b, out, masks):
        x, y = vector.load(a, 1, lanes), vector.load(b, 0, lanes)
        vector.store(out, 0, (x + y) * 3 - (5 - y))
        vector.store(out, lanes, (x & y) | (~x ^ -y))
        vector.store(out, 2 * lanes, (x << 3) ^ (x >> y))
        vector.store(out, 3 * lanes, vector.select(x < y, x, 7))
        vector.store(out, 4 * lanes, vector.minimum(x, y) - vector.maximum(x, 9))
        numbers = vector.lane_numbers(dtype, lanes)
        vector.store(out, 5 * lanes, vector.shuffle(x, y & 127) + numbers)
        narrow = vector.convert(vector.convert(x, np.int8), dtype)
        vector.store(out, 6 * lanes, narrow + vector.splat(2, dtype, lanes))
        masks[0], masks[1], masks[2] = x == y, x != y, x < y
        masks[3], masks[4], masks[5] = x <= y, x > y, x >= y
        return vector.total(x), vector.lane(y, lanes - 1)

    rng = np.random.default_rng(lanes)
    limits = np.iinfo(dtype)
    for _ in range(20):
        a, y = (rng.integers(limits.min, limits.max, n, dtype, True) for n in (lanes + 1, lanes))
        x = a[1:]
        y[::3] = x[::3]
        out, masks = np.zeros((7, lanes), dtype), np.zeros(6, np.uint64)
        assert apply(a, y, out, masks) == (x.astype(np.int64).sum(), y[-1])
        expected = [
            (x + y) * 3 - (5 - y),
            (x & y) | (~x ^ -y),
            (x << 3) ^ (x >> (y & (limits.bits - 1))),
            np.where(x < y, x, 7),
            np.minimum(x, y) - np.maximum(x, 9),
            x[(y & 127) % lanes] + np.arange(lanes, dtype=dtype),
            x.astype(np.int8).astype(dtype) + 2,
        ]
        np.testing.assert_array_equal(out, expected)
        flags = [x == y, x != y, x < y, x <= y, x > y, x >= y]
        assert masks.tolist() == [sum(1 << int(i) for i in np.flatnonzero(f)) for f in flags]


def check_compression(dtype, lanes):
    @kernel
    def compress(values, out, mask):
        return vector.compress_store(out, 1, vector.load(values, 0, lanes), mask)

    values = np.arange(1, lanes + 1, dtype=dtype)
    for mask in [0, 2**64 - 1, *np.random.default_rng(0).integers(2**64, size=300, dtype="u8")]:
        out = np.zeros(lanes + 2, dtype)
        picked = [lane + 1 for lane in range(lanes) if int(mask) >> lane & 1]
        assert compress(values, out, np.uint64(mask)) == len(picked)
        assert out[1 : len(picked) + 1].tolist() == picked
        assert out[0] == out[-1] == 0


SHAPES = [(np.uint8, 64), (np.int16, 11), (np.uint32, 16), (np.int64, 8)]


@pytest.mark.parametrize(("dtype", "lanes"), SHAPES)
def test_lanes_behave_as_numpy_arrays(dtype, lanes):
    check_operations(dtype, lanes)
    check_compression(dtype, lanes)


def test_join_and_shuffle_shift_lanes_across_vectors():
    @kernel
    def shifted(values, out):
        both = vector.join(vector.load(values, 0, 4), vector.load(values, 8, 4))
        vector.store(out, 0, vector.shuffle(both, vector.lane_numbers(np.uint8, 4) + 3))

    out = np.zeros(4, np.int32)
    shifted(np.arange(12, dtype=np.int32), out)
    assert out.tolist() == [3, 8, 9, 10]


def test_bounds_checking_covers_the_whole_vector(monkeypatch):
    monkeypatch.setattr("numba.config.BOUNDSCHECK", 1)

    @kernel
    def add_up(values, index):
        return vector.total(vector.load(values, index, 4))

    assert add_up(np.arange(6), 2) == 14
    with pytest.raises(IndexError):
        add_up(np.arange(6), 3)


@pytest.mark.parametrize("features", ["", "+ssse3,+avx2,+popcnt"])
def test_narrower_processors_agree(features):
    if features and not np._core._multiarray_umath.__cpu_features__.get("AVX2"):
        pytest.skip(f"this {platform.machine()} processor has no AVX2")
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, __file__], env=os.environ | target, check=True)


if __name__ == "__main__":
    check_operations(np.uint32, 16)
    for shape in SHAPES:
        check_compression(*shape)
