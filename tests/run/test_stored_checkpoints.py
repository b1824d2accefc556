"""Checkpoints of format versions 1 and 2, saved midway, which every release must resume.

Never save these files again, and never edit the functions below: their code is fingerprinted.
"""

import errno
import math
import os
import shutil
import sys
from pathlib import Path

import pytest

import clew
from clew import backtrack, search
from clew.solvers import queens, tours
from tests.run import version1_problems, version2_problems

SAMPLES = Path(__file__).parent / "version1"


def arrange(state):
    placed, row = state
    for other in range(placed, 8):
        yield placed + 1, clew.swap(row, placed, other)


def is_arranged(state):
    return state[0] == 8


def disorder(state):
    return sum(abs(place - item) for place, item in enumerate(state[1]))


def flips(stack):
    for size in range(2, 8):
        yield clew.reverse(stack, 0, size)


ROW = (0, tuple(range(8)))
CALLS = {
    "queens": (lambda **options: queens.count(15, **options), 2279184),
    "tours": (lambda **options: tours.count(6, 6, (0, 0), **options), 524486),
    "count": (
        lambda **options: backtrack.count(ROW, arrange, is_arranged, **options),
        math.factorial(8),
    ),
    "maximize": (
        lambda **options: (
            backtrack.maximize(ROW, arrange, is_arranged, cost=disorder, **options).cost
        ),
        32,
    ),
    "explore": (
        lambda **options: list(search.explore(tuple(range(7)), flips, **options).sizes),
        [1, 6, 30, 149, 543, 1357, 1903, 1016, 35],
    ),
}


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
@pytest.mark.parametrize(
    "sample",
    sorted(SAMPLES.parent.glob("version[12]/*.clew")),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_stored_checkpoint_resumes(sample, tmp_path):
    name = sample.stem.partition("-")[0]
    if name not in ("queens", "tours") and sys.version_info[:2] != (3, 11):
        pytest.skip("the sample's fingerprint is of Python 3.11's bytecode")
    call = (version1_problems.CALLS | version2_problems.CALLS).get(name)
    call, answer = (call, call(compile=False)) if call else CALLS[name]
    path = Path(shutil.copy(sample, tmp_path))
    assert call(checkpoint=path) == answer
    assert path.read_bytes().startswith(b"clew checkpoint 2")
    assert call(checkpoint=path) == answer


def test_a_version_1_checkpoint_of_another_problem_is_refused(tmp_path):
    with pytest.raises(clew.InputError, match="another problem"):
        CALLS["count"][0](checkpoint=shutil.copy(SAMPLES / "maximize.clew", tmp_path))


def test_a_full_disk_keeps_the_last_checkpoint_and_the_answer(tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    saved = Path(shutil.copy(SAMPLES / "queens.clew", tmp_path))
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.warns(RuntimeWarning, match="No space"), pytest.raises(clew.LimitReached):
        queens.count(15, checkpoint=saved, time_limit=0)
    with pytest.warns(RuntimeWarning, match="not saved"):
        assert queens.count(15, checkpoint=saved) == 2279184
    assert saved.read_bytes() == (SAMPLES / "queens.clew").read_bytes()
    assert list(tmp_path.iterdir()) == [saved]


def test_a_version_1_checkpoint_that_read_a_map_is_converted_on_request(tmp_path, monkeypatch):
    from tests.run.map_problem import count

    path = Path(shutil.copy(SAMPLES.with_name("version1_with_map") / "count.clew", tmp_path))
    stored = path.read_bytes()
    with pytest.raises(clew.InputError, match="CLEW_ADOPT_CHECKPOINT=1"):
        count(checkpoint=path)
    assert path.read_bytes() == stored
    with monkeypatch.context() as patch:
        patch.setenv("CLEW_ADOPT_CHECKPOINT", "1")
        assert count(checkpoint=path) == count()
    assert count(checkpoint=path) == count()
