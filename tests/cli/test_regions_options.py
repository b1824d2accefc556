"""The options of `clew regions` that clean, split and measure."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from clew.cli import main

RING = "1 0 0 0 0 0 1\n0 0 1 1 1 0 0\n0 0 1 0 1 0 0\n0 0 1 1 1 0 0\n0 0 0 0 0 0 0\n1 1 0 0 0 0 0\n"


def regions(*arguments, text=RING):
    return CliRunner().invoke(main, ["regions", *map(str, arguments)], input=text)


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ("", [1, 1, 8, 2]),
        ("--fill-holes", [1, 1, 9, 2]),
        ("--min-size 2", [8, 2]),
        ("--largest 3", [1, 8, 2]),
        ("--no-border --fill-holes", [9]),
        ("--wrap columns", [2, 8, 2]),
        ("--wrap rows", [3, 1, 8]),
        ("--wrap rows --wrap columns", [4, 8]),
        ("--wrap all --no-border", [4, 8]),
        ("--background 1 --fill-holes", [38]),
    ],
)
def test_sizes(options, sizes):
    assert json.loads(regions("--json", *options.split()).stdout)["sizes"] == sizes


def test_splitting_keeps_objects_that_have_no_core(tmp_path):
    rows, columns = np.indices((21, 40))
    discs = (np.hypot(rows - 10, columns - 10) < 8) | (np.hypot(rows - 10, columns - 23) < 8)
    discs[0, -1] = discs[-1, -1] = True
    np.save(file := tmp_path / "discs.npy", discs)
    half = (int(discs.sum()) - 2) // 2
    assert json.loads(regions(file, "--split", 6, "--json").stdout)["sizes"] == [1, half, half, 1]
    assert regions(file, "--split", 6, "--spacing", 0.5, "--count").stdout == "3\n"
    assert regions(file, "--split", 6, "--contacts", "--csv").stdout.splitlines()[1] == "2,3,11"


def test_intensity_and_spacing_in_each_form(tmp_path):
    np.save(file := tmp_path / "light.npy", [[-1, -2, 9, np.inf]])
    options = "--intensity", file, "--spacing", "0.001,2"
    count, names, first, _ = regions(*options, text="1 1 0 1").stdout.splitlines()
    assert count == "2 regions"
    assert len(names) == len(first)
    assert first.split()[6:] == ["0", "1", "0.004", "-3", "-1.5", "-2", "-1"]
    lines = regions(*options, "--csv", text="1 1 0 1").stdout.splitlines()
    assert lines[0].split(",") == names.split()
    assert lines[1] == "1,2,0,0,1,2,0.0,1.0,0.004,-3.0,-1.5,-2.0,-1.0"
    printed = json.loads(regions(*options, "--json", text="1 1 0 1").stdout)
    assert (printed["area"], printed["intensity_mean"]) == ([0.004, 0.002], [-1.5, None])
    assert regions(*options, text="0 0 0 0").stdout == "0 regions\n"


def test_contacts_in_each_form():
    text = "1 2 0\n1 2 7\n"
    lines = regions("--contacts", text=text).stdout.splitlines()
    assert lines[:3] == ["2 contacts", "label  neighbour  count", "    1          2      2"]
    printed = json.loads(regions("--contacts", "--json", "--connectivity", 8, text=text).stdout)
    assert printed == {"count": 2, "pairs": [[1, 2], [2, 3]], "counts": [4, 2]}
    assert regions("--contacts", "--csv").stdout == "label,neighbour,count\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--wrap layers", "needs a 3-D grid"),
        ("--wrap all --fill-holes", "do not work with --wrap"),
        ("--split 2 --background none", "need a background"),
        ("--split nan", "must be a number"),
        ("--contacts --count", "leave out --count"),
        ("--spacing 2 --count", "need the table"),
        ("--spacing 1,2,3", "spacing must be"),
        ("--spacing 0", "spacing must be"),
        ("--spacing wide", "not a list of numbers"),
    ],
)
def test_options_that_would_be_ignored_or_misread(options, message):
    result = regions(*options.split())
    assert result.exit_code == 2
    assert message in result.stderr
