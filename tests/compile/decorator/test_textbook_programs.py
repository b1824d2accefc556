"""The judge problems in `examples/textbook` run compiled, and agree with `clew.judge`."""

import pytest

from benchmarks.rows.judge import is_right, legal_inputs
from benchmarks.scripts import run_textbook
from clew import judge


@pytest.mark.parametrize("name", judge.NAMES)
def test_small_inputs(name):
    for text in legal_inputs(name, 0, 4):
        assert is_right(name, text, judge.solve(name, text), run_textbook(name, text).answer), text
