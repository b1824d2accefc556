"""Wherever a search is stopped, what it saves and what it reports are true."""

import contextlib
import itertools

import numpy as np
import pytest

import clew
from clew import backtrack, search
from clew._run.limits import Budget
from clew.backtrack.job import BacktrackJob
from clew.backtrack.problem import Aim, checked_problem
from clew.backtrack.stack import Findings, Stack

BYTES = np.array([3, 77, 201], np.uint8)


@contextlib.contextmanager
def time_for(checks):
    """Time is up after it has been checked so many times."""
    made = itertools.count()

    def check_time(self, partial=None):
        if next(made) >= checks:
            raise clew.LimitReached("time is up", partial)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Budget, "check_time", check_time)
        patch.setattr("clew._run.job.paced", lambda effort, *_, **__: effort)
        yield


def late_wrap(state):
    depth, byte = state
    if depth < 9:
        for i in range(3):
            yield depth + 1, BYTES[i] if depth == 0 else byte * 3 + i if depth == 8 else byte


def is_low_leaf(state):
    return state[0] == 9 and state[1] < 100


WRAPPING = (0, 0), late_wrap, is_low_leaf
LOW_LEAVES = 3**7 * sum((3 * byte + i) % 256 < 100 for byte in (3, 77, 201) for i in range(3))


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_the_interpreter_does_not_resume_from_states_without_their_dtypes(tmp_path):
    options = {"checkpoint": tmp_path / "saved", "threads": 1}
    with time_for(3), pytest.raises(clew.LimitReached):
        backtrack.count(*WRAPPING, compile=True, **options)
    assert backtrack.count(*WRAPPING, compile=False, **options) == LOW_LEAVES


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_a_search_that_had_to_start_again_does_so_only_once(tmp_path):
    counts = []
    for _ in range(40):
        try:
            with time_for(100):
                found = backtrack.count(
                    *WRAPPING, compile=True, threads=1, checkpoint=tmp_path / "saved"
                )
            break
        except clew.LimitReached as limit:
            counts.append(limit.partial)
    else:
        raise AssertionError(f"it never ends: {counts}")
    assert counts
    assert found == LOW_LEAVES


def halves(node):
    """Ask another search, as a move function may."""
    if node == 700:
        Budget().check_time()
    return [2 * node, 2 * node + 1] if node < 1024 else []


@contextlib.contextmanager
def inner_limit():
    """Only the budget within `halves` runs out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Budget, "remaining", property(lambda self: self._seconds < 1e9 or -1))
        with pytest.raises(clew.LimitReached):
            yield {"time_limit": 1e6}


def test_a_limit_within_a_function_costs_a_count_nothing(tmp_path):
    problem = 1, halves, lambda node: node >= 1024
    options = {"checkpoint": tmp_path / "saved", "compile": False}
    with pytest.warns(RuntimeWarning, match="not saved"), inner_limit() as limit:
        backtrack.count(*problem, **options, **limit)
    assert backtrack.count(*problem, **options) == 1024


def test_a_limit_within_a_function_costs_an_exploration_nothing(tmp_path):
    options = {"checkpoint": tmp_path / "saved", "compile": False}
    with inner_limit() as limit:
        search.explore(1, halves, **options, **limit)
    assert search.explore(1, halves, **options).sizes == [2**depth for depth in range(11)]


def test_an_optimiser_that_cannot_be_saved_still_gives_its_best(tmp_path, monkeypatch):
    monkeypatch.setattr("clew.backtrack.interpreted._MOST_CHILDREN_LISTED", 100)
    options = {"checkpoint": tmp_path / "saved", "compile": False, "max_depth": 1}
    with time_for(2), pytest.warns(RuntimeWarning, match="too many to save"):
        best = backtrack.maximize(0, lambda _: itertools.count(1), cost=abs, **options)
    assert best.cost == best.state > 0
    assert not best.optimal


def test_a_walk_that_changes_in_place_is_never_offered_to_other_threads():
    def chain(state):
        return [(state[0] + 1, state[1] << 40 if state[0] > 4100 else state[1])]

    tree = checked_problem(Aim.COUNT, (0, 1), chain, (-1, 0), {"max_depth": 5000})
    job = BacktrackJob(tree, Budget(), True, False)
    _, unit = job.advance(Stack.of(tree.starts), Findings(), 10)
    assert job.parallel
    while not isinstance(unit, Stack):
        _, unit = job.advance(unit, Findings(), 1000)
    assert not job.parallel


def test_a_limit_met_while_setting_up_has_its_partial():
    options = {"compile": True, "memory_limit": 1}
    with pytest.raises(clew.LimitReached) as explored:
        search.explore(1, lambda x: [x + 1], **options)
    assert (explored.value.partial.sizes, explored.value.partial.complete) == ([1], False)
    assert explored.value.partial.layer(0) == [1]
    with pytest.raises(clew.LimitReached) as sought:
        search.shortest_path(1, lambda x: [x + 1], 9, **options)
    assert sought.value.partial.lower_bound == 0
