import io

import numpy as np
import pytest

from clew import InputError
from clew.formats import format_rows, write_rows

MANY = 70_000
rng = np.random.default_rng(1)


def spelled(rows, separator=" "):
    return "".join(separator.join(map(repr, row)) + "\n" for row in rows.tolist()).encode()


@pytest.mark.parametrize("count", [60, MANY])
@pytest.mark.parametrize("dtype", ["i1", "u1", ">i4", "i8", "u8"])
def test_integers_of_every_length(dtype, count):
    span = np.iinfo(dtype)
    native = np.dtype(dtype).newbyteorder("=")
    values = rng.integers(span.min, span.max, count, native, endpoint=True)
    values >>= rng.integers(0, span.bits, count).astype(native)
    values[:3] = span.min, span.max, 0
    rows = values.astype(dtype).reshape(-1, 10).T
    assert format_rows(rows, "%") == spelled(rows, "%")


def test_numbers_around_powers_of_ten():
    edges = [sign * 10**power + d for sign in (1, -1) for power in range(19) for d in (-1, 0)]
    rows = np.tile(edges, (600, 1))
    assert format_rows(rows) == spelled(rows)


@pytest.mark.parametrize(
    "values",
    [
        rng.integers(-(2**63), 2**63, MANY).view(np.float64),
        rng.normal(size=MANY) * 2.0 ** rng.integers(-9, 56, MANY),
        rng.integers(-(10**7), 10**7, MANY) / 10.0 ** rng.integers(0, 8, MANY),
        rng.integers(0, 2**53, MANY) / 2.0 ** rng.integers(0, 8, MANY),
        np.resize([np.nextafter(2.0**k, to) for k in range(-9, 56) for to in (0, 1e99)], MANY),
        np.resize([0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 2.0**-6, 2.0**53, 1], MANY),
        rng.random(MANY, np.float32),
    ],
)
def test_floats_print_as_repr_does(values):
    rows = values.reshape(-1, 7)
    assert format_rows(rows, ",").split() == spelled(rows, ",").split()


def test_a_row_longer_than_a_block_stays_one_line():
    rows = np.arange(2 * MANY).reshape(2, -1)
    stream = io.BytesIO()
    write_rows(stream, rows, "\t")
    assert stream.getvalue() == spelled(rows, "\t")


def test_booleans_and_empty_tables():
    assert format_rows([True, False]) == b"1\n0\n"
    assert format_rows(np.empty((0, 3))) == b""
    assert format_rows(np.empty((2, 0))) == b"\n\n"


@pytest.mark.parametrize(("table", "separator"), [(["a"], " "), ([[[1]]], " "), ([1], ", ")])
def test_bad_input(table, separator):
    with pytest.raises(InputError):
        format_rows(table, separator)
