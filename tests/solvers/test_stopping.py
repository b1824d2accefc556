"""Long solver calls stop at their next poll, and arguments are not taken for something else."""

from itertools import repeat

import numpy as np
import pytest

from clew import InputError, LimitReached, judge
from clew._core.cancellation import checking
from clew._run.limits import Budget
from clew.solvers import packing, queens, sudoku, tiles, tours
from clew.solvers.tiles import heuristic, pattern_database

WEIGHTS = np.random.default_rng(0).integers(2 * 10**8, 5 * 10**8, 3000)


def build_tables():
    partition = heuristic.mapping_for(4, 4, 15, heuristic.LARGE).partition
    pattern_database.build(partition, 1, Budget())


@pytest.mark.parametrize(
    "call",
    [
        build_tables,
        lambda: packing.pack(WEIGHTS, 10**9),
        lambda: packing.equal_parts(np.random.default_rng(0).random(50_000), 2),
        lambda: next(queens.solutions(32)),
        lambda: tours.first(1500, 1500, (0, 0)),
    ],
)
def test_long_stretches_poll(call):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), checking(interrupt):
        call()


def test_an_outer_limit_is_not_taken_for_an_answer():
    def refuse():
        raise LimitReached("outer")

    weights = np.append(WEIGHTS, 1000 - WEIGHTS.sum() % 1000)
    with pytest.raises(LimitReached, match="outer"), checking(refuse):
        packing.equal_parts(weights, 1000)


@pytest.mark.parametrize("puzzle", ["." * 81, "." * 16, [[0] * 9] * 9])
def test_endless_puzzles_meet_the_time_limit(puzzle):
    with pytest.raises(LimitReached) as cut:
        sudoku.solve_many(repeat(puzzle), time_limit=0)
    assert cut.value.partial == {}


@pytest.mark.parametrize(
    ("name", "text"), [("queens", "32"), ("knight-tours", "2 7 7 0 0 7 7 0 0")]
)
def test_a_judge_problem_has_one_time_limit(name, text):
    with pytest.raises(LimitReached, match=r"limit of 0\.05 s"):
        judge.solve(name, text, time_limit=0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: tours.count(5, 5, {2, 0}),
        lambda: tours.first(5, 5, {0: 2, 2: 0}),
        lambda: tiles.solve(np.ma.masked_equal([[1, 2], [3, 0]], 3)),
        lambda: sudoku.solve(np.ma.masked_equal(np.eye(9) * np.arange(9), 3)),
        lambda: sudoku.solve_many(np.ma.masked_equal([np.eye(9) * np.arange(9)], 3)),
    ],
)
def test_ambiguous_arguments_are_refused(call):
    with pytest.raises(InputError, match=r"start must be|masked"):
        call()
