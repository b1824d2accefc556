"""`clew regions` on files."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from clew import grid
from clew.cli import main


def regions(*arguments, text="1 0 2\n1 2 0\n"):
    return CliRunner().invoke(main, ["regions", *map(str, arguments)], input=text)


def test_the_command_prints_each_form():
    table = regions().stdout.splitlines()
    assert table[0] == "3 regions"
    assert table[2].split() == ["1", "2", "0", "0", "2", "1", "0.50", "0.00"]
    assert regions("--csv").stdout.splitlines()[3] == "3,1,1,1,2,2,1.0,1.0"
    assert json.loads(regions("--json", "--connectivity", 8).stdout) == {
        "count": 2,
        "shape": [2, 3],
        "sizes": [2, 2],
        "boxes": [[0, 0, 2, 1], [0, 1, 2, 3]],
        "centroids": [[0.5, 0], [0.5, 1.5]],
    }
    assert json.loads(regions("--json", text="0 0").stdout)["boxes"] == []
    assert regions("--count", "--background", "none").stdout == "5\n"
    assert regions("--count", "--binary").stdout == "2\n"
    assert regions("--output", "-").stdout == "1 0 2\n1 3 0\n"


def test_the_command_on_many_regions(tmp_path):
    image = np.arange(1, 70_001).reshape(7, 100, 100)
    np.save(file := tmp_path / "image.npy", image)
    printed = json.loads(regions(file, "--json", "--output", tmp_path / "a.npy").stdout)
    assert printed["boxes"] == grid.label(image).boxes.tolist()
    assert np.array_equal(np.load(tmp_path / "a.npy"), image)


@pytest.mark.parametrize(
    "arguments", [("--connectivity", 5), ("--background", "xy"), ("--csv", "--json"), ("absent",)]
)
def test_the_command_refuses_bad_input(arguments):
    assert regions(*arguments).exit_code == 2
