import runpy
from itertools import combinations
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("error::clew.CompileWarning")


def test_knapsack_agrees_with_dynamic_programming():
    example = runpy.run_path(str(EXAMPLES / "knapsack.py"))
    most = [0] * (example["CAPACITY"] + 1)
    for weight, value in example["ITEMS"]:
        most[weight:] = [max(a, b + value) for a, b in zip(most[weight:], most, strict=False)]
    assert example["best"].cost == most[-1]


def test_south_america_needs_four_colours():
    example = runpy.run_path(str(EXAMPLES / "map_colouring.py"))
    assert example["best"].cost == 4  # Argentina, Bolivia, Brazil and Paraguay all touch
    for members in example["best"].state[1]:
        names = [name for bit, name in enumerate(example["COUNTRIES"]) if members >> bit & 1]
        assert not {*combinations(names, 2), *combinations(names[::-1], 2)} & example["PAIRS"]
