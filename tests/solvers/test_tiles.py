"""Sliding tiles against plain breadth-first search."""

import pickle
import random
from itertools import permutations

import numpy as np
import pytest

from clew import InputError, LimitReached
from clew.solvers import tiles
from clew.solvers.tiles import heuristic

STEPS = {"D": (1, 0), "L": (0, -1), "R": (0, 1), "U": (-1, 0)}


def moved(state, move, shape):
    blank = state.index(0)
    row, column = blank // shape[1] + STEPS[move][0], blank % shape[1] + STEPS[move][1]
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        return None
    cells, other = list(state), row * shape[1] + column
    cells[blank], cells[other] = cells[other], 0
    return tuple(cells)


def distances_from(goal, shape, most_states):
    distances, layer = {goal: 0}, [goal]
    while layer and len(distances) < most_states:
        depth = distances[layer[0]] + 1
        near = (moved(state, move, shape) for state in layer for move in STEPS)
        layer = [state for state in dict.fromkeys(near) if state and state not in distances]
        distances |= dict.fromkeys(layer, depth)
    return distances


def first_shortest(state, distances, shape):
    if state not in distances:
        return None
    moves = ""
    while left := distances[state]:
        moves += next(m for m in STEPS if distances.get(moved(state, m, shape)) == left - 1)
        state = moved(state, moves[-1], shape)
    return moves


def solve(state, goal, shape, **options):
    found = tiles.solve(np.reshape(state, shape), np.reshape(goal, shape), **options)
    return found and found.moves


@pytest.fixture
def modest_tables(monkeypatch):
    """Large tables of a size that builds in a moment, used from the first round."""
    monkeypatch.setattr(heuristic, "_kept", {})
    monkeypatch.setattr(heuristic, "LARGE", 1 << 20)
    monkeypatch.setattr(heuristic, "_WORTH_LOADING", 0)
    monkeypatch.setattr(heuristic, "_WORTH_BUILDING", 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (2, 3), (3, 2)])
def test_every_position_of_small_boards(shape):
    states = list(permutations(range(shape[0] * shape[1])))
    for goal in random.Random(0).choices(states, k=3):
        distances = distances_from(goal, shape, 1000)
        for state in states:
            assert solve(state, goal, shape) == first_shortest(state, distances, shape)


@pytest.mark.parametrize(
    ("shape", "blank"),
    [
        ((3, 3), 4),
        ((3, 3), 3),
        ((2, 4), 1),
        ((4, 4), 3),
        ((4, 4), 8),
        ((4, 4), 5),
        ((5, 3), 7),
        ((8, 2), 0),
        ((5, 5), 24),
        ((6, 7), 9),
    ],
)
def test_any_shape_and_goal(shape, blank, modest_tables):
    rng = random.Random(blank)
    goal = rng.sample(range(1, shape[0] * shape[1]), shape[0] * shape[1] - 1)
    goal = (*goal[:blank], 0, *goal[blank:])
    distances = distances_from(goal, shape, 20_000)
    for state in rng.sample(list(distances), 150):
        assert solve(state, goal, shape) == first_shortest(state, distances, shape)


def scrambled(seed):
    rng, state = random.Random(seed), tuple(range(16))
    for move in rng.choices("DLRU", k=3000):
        state = moved(state, move, (4, 4)) or state
    return state


@pytest.mark.parametrize("seed", range(4))
def test_hard_boards_get_one_answer_whatever_the_tables_and_threads(seed, monkeypatch):
    state, goal = scrambled(seed), tuple(range(16))
    monkeypatch.setattr(heuristic, "_kept", {})
    moves = solve(state, goal, (4, 4), threads=1, memory_limit=10**7)
    assert not heuristic._kept
    monkeypatch.setattr(heuristic, "_WORTH_LOADING", 0)
    monkeypatch.setattr(heuristic, "_WORTH_BUILDING", 0)
    assert moves == solve(state, goal, (4, 4), threads=3)
    assert heuristic._kept
    assert len(moves) > 40
    for move in moves:
        state = moved(state, move, (4, 4))
    assert state == goal


def test_edge_cases():
    assert tiles.solve(np.reshape([*range(1, 14), 15, 14, 0], (4, 4))) is None
    assert tiles.solve([[1, 0, 2], [3, 4, 5], [6, 7, 8]], np.arange(9).reshape(3, 3)).moves == "L"
    assert tiles.solve([[8, 6, 7], [2, 5, 4], [3, 0, 1]]).cost == 31
    assert tiles.solve(np.array([[1, 0], [2, 3]], ">f8").T).moves == "R"


def test_damaged_tables_are_rebuilt(modest_tables, monkeypatch, tmp_path):
    board = [[8, 6, 7], [2, 5, 4], [3, 0, 1]]
    expected = tiles.solve(board)
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))
    heuristic._kept.clear()
    assert tiles.solve(board) == expected
    stored = max((f for f in tmp_path.rglob("*") if f.is_file()), key=lambda f: f.stat().st_size)
    whole = stored.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:100] + b"\x30" * (len(whole) - 100), b""):
        stored.write_bytes(damaged)
        heuristic._kept.clear()
        assert tiles.solve(board) == expected
        assert stored.read_bytes() == whole


def test_an_easy_board_waits_for_no_large_tables(monkeypatch):
    monkeypatch.setattr(heuristic, "_kept", {})
    assert tiles.solve(np.reshape([*range(1, 13), 0, 13, 14, 15], (4, 4))).moves == "RRR"
    assert not heuristic._kept


def test_a_time_limit_gives_a_lower_bound():
    with pytest.raises(LimitReached) as cut:
        tiles.solve(np.arange(49)[::-1].reshape(7, 7), np.arange(49).reshape(7, 7), time_limit=0.2)
    assert 0 <= cut.value.partial < 1000


@pytest.mark.parametrize(
    ("board", "goal", "message"),
    [
        ([1, 2, 3, 0], None, "rows of numbers"),
        ([[]], None, "rows of numbers"),
        ([[1, 2], [0]], None, "differ in length"),
        ([[1, 1], [2, 0]], None, r"\(0, 0\) and \(0, 1\) both hold 1"),
        ([[1, 2], [3, 4]], None, r"\(1, 1\) holds 4"),
        ([[1, np.nan], [3, 0]], None, "holds nan"),
        ([[1, 2], [3, 0]], [[0, 1, 2, 3]], "goal has shape"),
        (np.arange(289).reshape(17, 17), None, "limit is 256"),
    ],
)
def test_bad_boards_are_named(board, goal, message):
    with pytest.raises(InputError, match=message):
        tiles.solve(board, goal)


@pytest.mark.parametrize("shape", [(3, 3), (2, 4), (4, 1), (1, 4)])
def test_an_unproved_solution_is_offered_when_time_runs_out(shape, monkeypatch):
    def run_out(_board, _threads, budget):
        while budget.remaining >= 0:
            pass
        raise LimitReached("time", 1)

    goal = tuple(random.Random(1).sample(range(shape[0] * shape[1]), shape[0] * shape[1]))
    state = list(distances_from(goal, shape, 3000))[-1]
    shortest = solve(state, goal, shape)
    monkeypatch.setattr(tiles, "_ida_star", run_out)
    monkeypatch.setattr(tiles, "_time_for_beam", lambda *_: 1000)
    with pytest.raises(tiles.NotProved) as cut:
        solve(state, goal, shape, time_limit=0.001)
    offered = pickle.loads(pickle.dumps(cut.value)).solution
    assert (cut.value.partial, offered.cost, offered.optimal) == (1, len(shortest), False)
    assert tuple(tiles.play(np.reshape(state, shape), offered)[-1].ravel()) == goal
