"""Starts and goals that could be taken for something else."""

import numpy as np
import pytest

from clew import AnyOf, InputError
from clew._core.problem import check_goal, states_of


def test_repeated_starts_are_kept_on_request():
    assert states_of(AnyOf(3, 4, 3), "start") == (3, 4)
    assert states_of(AnyOf(3, [4], 3), "start", distinct=False) == (3, [4], 3)


@pytest.mark.parametrize("wrap", [lambda goal: goal, AnyOf])
@pytest.mark.parametrize(
    ("start", "goal"),
    [
        (0, range(3, 5)),
        (0, frozenset({3, 4})),
        (0, (3, 4)),
        (0, [3, 4]),
        (0, np.array([3, 4])),
        (0, {3: 1}.keys()),
        (0, iter([3, 4])),
        ("a", {"b", "c"}),
        ((0, 0), ((1, 1), (2, 2))),
        ((), frozenset({(1,), (2,)})),
        (frozenset({0}), frozenset({frozenset({1})})),
    ],
)
def test_a_collection_of_goals_is_refused(wrap, start, goal):
    with pytest.raises(InputError, match=r"AnyOf\(\*goals\)"):
        check_goal(wrap(goal), [start])


@pytest.mark.parametrize(
    ("start", "goal"),
    [
        (frozenset(), frozenset({3, 4})),
        (range(9), range(3, 4)),
        ((), ((1, 1), (2, 2))),
        ((None, 1), ((1, 2), 3)),
        ("source", (3, 4)),
        ([0, 0], [1, 1]),
        ("a", "abc"),
    ],
)
def test_a_state_that_is_a_collection_is_accepted(start, goal):
    assert check_goal(goal, [start]) is None
