import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import AnyOf, InputError, LimitReached
from clew._core.jit import kernel
from clew._core.ranking import arrangements, rank, unrank
from clew._run.limits import Budget
from clew.solvers.permutation import Puzzle
from clew.solvers.permutation.coset_bfs import CosetBFS


def naive(moves, start):
    """The first shortest solution of every state, in the order found."""
    paths, queue = {tuple(start): []}, [tuple(start)]
    for state in queue:
        for name, move in moves.items():
            after = tuple(state[place] for place in move)
            if after not in paths:
                paths[after] = [*paths[state], name]
                queue.append(after)
    return paths


def sizes_of(paths):
    return np.bincount([len(path) for path in paths.values()]).tolist()


def pancakes(count):
    return Puzzle({k: [*reversed(range(k)), *range(k, count)] for k in range(2, count + 1)})


@st.composite
def puzzles(draw, longest=7):
    length = draw(st.integers(1, longest))
    moves = draw(st.lists(st.permutations(range(length)), min_size=1, max_size=3))
    repeating = st.lists(st.integers(0, 4), min_size=length, max_size=length)
    start = draw(st.permutations(range(length)) | repeating)
    return dict(zip("CAB", moves, strict=False)), start, draw(st.permutations(start))


@settings(max_examples=200)
@given(puzzles())
def test_matches_plain_search(case):
    moves, start, goal = case
    paths, puzzle = naive(moves, start), Puzzle(moves)
    assert puzzle.solve(start, goal) == paths.get(tuple(goal))
    last = next(reversed(paths))
    assert puzzle.solve(start, last) == paths[last]
    found = puzzle.explore(start)
    assert (found.sizes, found.total, found.complete) == (sizes_of(paths), len(paths), True)
    assert found.layer(2) == [state for state, path in paths.items() if len(path) == 2]


@given(puzzles(longest=8))
def test_bitmaps_match_plain_search(case):
    moves, start, _ = case
    cosets = CosetBFS(np.unique(start, return_inverse=True)[1], np.array(list(moves.values())))
    if cosets.usable:
        assert [1, *cosets.layer_sizes(1, Budget())] == sizes_of(naive(moves, start))


@pytest.mark.parametrize("symbols", [2, 5, 300])
def test_states_of_many_words(symbols):
    """A small group acts on many places at once."""
    draw = random.Random(symbols)
    places = draw.sample(range(300), 300)
    moves = {}
    for name, small in {"turn": [1, 2, 3, 4, 0], "swap": [1, 0, 2, 3, 4]}.items():
        moves[name] = [0] * 300
        for place in range(300):
            moves[name][places[place]] = places[place - place % 5 + small[place % 5]]
    start = [place % symbols for place in range(300)]
    paths, puzzle = naive(moves, start), Puzzle(moves)
    assert puzzle.explore(start).sizes == sizes_of(paths)
    assert all(puzzle.solve(start, goal) == path for goal, path in paths.items())


@pytest.mark.parametrize("threads", [1, 3])
def test_published_pancake_layers(threads):
    layers = [1, 9, 72, 575, 3963, 22825, 106461, 377863, 919365, 1309756, 814678, 73232]
    assert pancakes(10).explore(range(10), threads=threads).sizes == layers
    cut = pancakes(10).explore(range(10), 7, threads=threads)
    assert (cut.sizes, cut.complete) == (layers[:8], False)


def test_repeated_symbols():
    assert pancakes(10).explore("aabbccddee").total == math.factorial(10) // 32
    assert pancakes(18).explore([0, 1] * 9).total == math.comb(18, 9)


def test_plainly_unreachable_goals_need_no_search():
    cycles = {k: [*range(k), k + 1, k + 2, k, *range(k + 3, 30)] for k in range(28)}
    assert Puzzle(cycles).solve(range(30), [1, 0, *range(2, 30)], memory_limit=10**6) is None
    assert pancakes(3).solve("abc", "abd") is None
    assert pancakes(3).solve("aab", "abb") is None


def test_limits_keep_what_is_known():
    with pytest.raises(LimitReached, match="memory") as caught:
        pancakes(13).explore(range(13), memory_limit=20e6)
    assert caught.value.partial.sizes[:5] == [1, 12, 132, 1451, 14556]
    assert not caught.value.partial.complete
    with pytest.raises(LimitReached, match="memory") as caught:
        pancakes(30).solve([*range(0, 30, 2), *range(1, 30, 2)], range(30), memory_limit=5e6)
    assert 3 <= caught.value.partial.lower_bound <= 29
    with pytest.raises(LimitReached, match="time"):
        pancakes(12).explore(range(12), time_limit=0.05)


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ({}, "at least one"),
        ([[1, 0]], "must map"),
        ({"A": [0, 0]}, "'A' is not a permutation: it lacks 1"),
        ({"A": [1, 2]}, "at most 1"),
        ({"A": [0, -1]}, "at least 0"),
        ({"A": [0.5, 1]}, "whole number"),
        ({"A": []}, "empty"),
        ({"A": 3}, "sequence"),
        ({"A": [1, 0], "B": [0]}, "'B' has 1 places"),
    ],
)
def test_bad_moves(moves, message):
    with pytest.raises(InputError, match=message):
        Puzzle(moves)


@pytest.mark.parametrize("state", ["ab", None, {1, 2, 3}, [[1], [2], [3]]])
def test_bad_states(state):
    with pytest.raises(InputError, match="goal"):
        pancakes(3).solve("abc", state)


@kernel
def round_trip(number, total, counts, tally, symbols):
    unrank(number, total, counts, tally, symbols)
    return rank(symbols, tally)


@pytest.mark.parametrize("counts", [[1], [1] * 5, [2, 1, 3], [4, 3]])
def test_ranking_is_alphabetical(counts):
    symbols = np.repeat(np.arange(len(counts)), counts)
    expected = sorted(set(itertools.permutations(symbols.tolist())))
    assert arrangements(counts) == len(expected)
    for number, arrangement in enumerate(expected):
        assert (
            round_trip(number, len(expected), np.array(counts), np.array(counts), symbols) == number
        )
        assert tuple(symbols) == arrangement


@pytest.mark.parametrize(
    "goal", [[(1, 2, 3), (3, 2, 1), (2, 1, 3)], AnyOf((1, 2, 3), (3, 2, 1), (2, 1, 3)), "123"]
)
def test_a_goal_that_is_no_arrangement_of_the_start_is_refused(goal):
    with pytest.raises(InputError, match="goal must be"):
        pancakes(3).solve((2, 3, 1), goal)
