"""What the pages hold, read back without a browser."""

import base64
import json
import re
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, backtrack, draw, grid
from clew.draw.replay.page import packed


def unpacked(text):
    planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(4, -1)
    steps = planes.T.astype(np.int64) @ 256 ** np.arange(4)
    return np.cumsum(np.where(steps % 2, -(steps + 1) // 2, steps // 2))


def record_of(replay):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', replay.html)[1])


@given(st.lists(st.integers(-(2**29), 2**29)))
def test_numbers_survive_packing(numbers):
    assert unpacked(packed(numbers)).tolist() == numbers


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 7), st.sampled_from(["sides", "octile", "knight"]))
def test_the_record_is_the_engines_order_and_the_true_frontier(seed, rows, moves):
    passable = np.random.default_rng(seed).random((rows, 6)) < 0.75
    ends = (0, 0), (rows - 1, 5)
    searches = record_of(draw.replay_path(passable, *ends, moves))["searches"]
    for search, method in zip(searches, ["bfs", "dijkstra", "astar"], strict=True):
        settled = list(map(tuple, grid.trace(passable, *ends, moves, method=method).settled))
        joined = dict.fromkeys(settled[:1], 0)
        for step, cell in enumerate(settled, 1):
            if cell != ends[1]:
                away = grid.distances(passable, cell, moves)
                for near in np.argwhere((away > 0) & (away < 1.5)).tolist():
                    joined.setdefault(tuple(near), step)
        found, wait = (unpacked(search[it]).reshape(passable.shape) for it in ("found", "wait"))
        assert {tuple(it): found[tuple(it)] for it in np.argwhere(found >= 0)} == joined
        assert [found[cell] + wait[cell] for cell in settled] == list(range(1, len(settled) + 1))
        assert (wait >= 0).sum() == search["count"] == len(settled)


def test_the_least_orderly_512_map_stays_under_two_megabytes():
    random = np.random.default_rng(0)
    leaps = random.integers(-200, 200, (12, 2)).tolist()
    cost = random.random((512, 512))
    passable = np.ones((512, 512), bool)
    replay = draw.replay_path(passable, (256, 256), (0, 0), leaps, cost)
    assert record_of(replay)["searches"][1]["count"] > 150_000
    assert len(bytes(replay)) < 2_000_000
    assert "Thinned" in replay.html


def test_a_tree_cut_short_says_so_and_every_kept_state_has_its_parent():
    replay = draw.replay_tree(
        backtrack.trace(1, lambda x: [2 * x, 2 * x + 1], 0, max_depth=20, limit=9000)
    )
    record = record_of(replay)
    states = np.array(record["states"], int)
    assert "stops after 9,000 states" in replay.html
    assert (states[unpacked(record["parents"])[1:]] == states[1:] // 2).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw.replay_tiles([[1, 0]], "R"), "move 1, R, takes the blank off"),
        (lambda: draw.replay_tiles([[1, 0]], 7), "must be a Solution"),
        (lambda: draw.replay_tiles([[1, 1]], ""), "both hold 1"),
        (lambda: draw.replay_tree([]), "what backtrack.trace returns"),
        (lambda: draw.replay_path([[1]], (0, 0), (0, 1)), "outside"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_large_tree_keeps_its_optimum_and_marks_hidden_goals_on_their_ancestors():
    def moves(x):
        return [3 * x + 1, 3 * x + 2, 3 * x + 3] if x < 9841 else []

    walk = backtrack.trace(0, moves, lambda x: x >= 9841, cost=lambda x: abs(x - 20_000))
    record = record_of(draw.replay_tree(walk))
    states = np.array(record["states"], int)
    assert len(states) == 3000
    assert states[unpacked(record["isBest"]) == 1][-1] == 20_000
    kept, hiding = set(states.tolist()), set()
    for state in set(range(9841, 29524)) - kept:
        while state not in kept:
            state = (state - 1) // 3
        hiding.add(state)
    assert set(states[unpacked(record["hidesGoal"]) == 1].tolist()) == hiding


def test_boards_must_have_one_shape():
    walk = backtrack.trace(1, lambda x: [x + 1], 3)
    with pytest.raises(InputError, match="one shape"):
        draw.replay_tree(walk, board=lambda x: ["#" * x])


@pytest.mark.parametrize(
    ("start", "goal", "verdict"),
    [
        ((0, 1), (0, 2), "There is no path: the start (0, 1) is a wall."),
        ((0, 0), (0, 1), "There is no path: the goal (0, 1) is a wall."),
        ((0, 0), (0, 2), "There is no path from (0, 0) to (0, 2)."),
    ],
)
def test_a_replay_says_why_there_is_no_path(start, goal, verdict):
    assert verdict in draw.replay_path([[1, 0, 1]], start, goal).html
