"""The commands' quick printers against Python's own formatting."""

import json

import numpy as np
import pytest

from clew.cli.common.arrays import aligned, write_beside, write_json


@pytest.mark.parametrize("divisor", [1, 7, 8, 200, 1000])
def test_aligned_columns_round_as_python_does(divisor):
    whole = np.arange(30_000)
    lines = aligned([whole, whole / divisor], [5, 9]).decode().splitlines()
    assert lines == [f"{number:5d}  {number / divisor:9.2f}" for number in range(30_000)]


@pytest.mark.parametrize("shape", [(0,), (0, 2), (3,), (70_000, 2), (2, 3, 4)])
def test_json_reads_back(shape, capsys):
    array = np.random.default_rng(0).integers(-1, 20, shape)
    write_json(array, null=b"-1")
    assert json.loads(capsys.readouterr().out) == np.where(array < 0, None, array).tolist()


def test_columns_side_by_side_keep_their_types(capsys):
    write_beside(np.array([2**62, -3]), np.array([1.0, np.inf]), "\t")
    assert capsys.readouterr().out == f"{2**62}\t1.0\n-3\tinf\n"
