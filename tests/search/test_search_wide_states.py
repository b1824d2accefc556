"""Limits that fall amid the moves of a single state."""

import itertools

import pytest

import clew
from clew import search


@pytest.mark.parametrize(
    "options",
    [{}, {"heuristic": abs}, {"heuristic": abs, "method": "ida"}, {"back": itertools.count}],
)
def test_a_limit_ends_moves_that_never_do(options):
    with pytest.raises(clew.LimitReached, match="time limit"):
        search.shortest_path(0, itertools.count, -1, time_limit=0.05, compile=False, **options)


def test_a_state_cut_short_is_expanded_again(tmp_path):
    def moves(x):
        return range(50_000 if x == 0 else 0)

    options = {"checkpoint": tmp_path / "wide.clew", "compile": False}
    with pytest.raises(clew.LimitReached):
        search.explore(0, moves, time_limit=0, **options)
    assert list(search.explore(0, moves, **options).sizes) == [1, 49_999]
