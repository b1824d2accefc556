"""Limits that fall amid the moves of a single state, or amid a slice that has turned slow."""

import _thread
import itertools
import time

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


def test_the_lower_bound_holds_amid_one_states_moves():
    def moves(x):
        yield from ((n, 5) for n in range(2, 50_000))
        yield 1, 1

    with pytest.raises(clew.LimitReached) as caught:
        search.shortest_path(0, moves, 1, weighted=True, time_limit=0, compile=False)
    assert caught.value.partial.lower_bound <= 1


@pytest.mark.parametrize("method", ["bfs", "dijkstra", "ida"])
@pytest.mark.parametrize("compile", [False, True])
def test_a_limit_is_seen_after_moves_turn_slow(method, compile):
    quick, stats = 300_000 if compile else 10_000, clew.Stats()

    def laborious(x):
        noise = x
        for _ in range(300_000 if x > quick else 0):
            noise = (noise * noise + 1) % 1_000_003
        return [x + 1 + (noise < 0)]

    def sleepy(x):
        if x > quick:
            time.sleep(0.002)
        return [x + 1]

    moves, options = laborious if compile else sleepy, {"method": method, "compile": compile}
    options["heuristic"] = lambda x: 10**9 - x
    search.shortest_path(0, moves, 1, **options)
    with pytest.raises(clew.LimitReached):
        search.shortest_path(0, moves, 10**9, time_limit=0.1, stats=stats, **options)
    assert stats.expanded < quick + 700


@pytest.mark.parametrize("method", ["bfs", "dijkstra", "ida"])
def test_a_limit_ends_endless_moves_that_compiled_code_gives_up_on(method):
    def moves(x):
        while True:
            x += 2**61
            yield x

    with pytest.raises(clew.LimitReached, match="time limit"):
        search.shortest_path(0, moves, -1, method=method, time_limit=0.2, compile=True)


CALLS = {
    "bfs": lambda moves, **options: search.shortest_path(0, moves, -1, **options),
    "dijkstra": lambda moves, **options: search.shortest_path(
        0, moves, -1, method="dijkstra", **options
    ),
    "ida": lambda moves, **options: search.shortest_path(0, moves, -1, method="ida", **options),
    "explore": lambda moves, **options: search.explore(0, moves, **options),
    "tree": lambda moves, **options: search.shortest_path_tree(0, moves, **options),
    "anytime": lambda moves, **options: search.anytime_path(0, moves, -1, **options),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("compile", [False, None])
def test_a_limit_ends_endless_moves_to_known_states(call, compile):
    def moves(x):
        while True:
            yield 0

    with pytest.raises(clew.LimitReached, match="time limit"):
        CALLS[call](moves, time_limit=0.1, compile=compile)


@pytest.mark.parametrize("call", CALLS)
def test_one_slow_move_is_the_most_that_follows_a_limit(call):
    made = []

    def moves(x):
        for following in itertools.count(1):
            made.append(following)
            time.sleep(0.03)
            yield following

    with pytest.raises(clew.LimitReached):
        CALLS[call](moves, time_limit=0.05, compile=False)
    assert len(made) <= 3


@pytest.mark.parametrize("method", ["astar", "ida"])
def test_a_limit_ends_slow_estimates_of_one_states_children(method):
    def estimate(x):
        for _ in range(300_000 if x else 0):
            x = (x * x + 1) % 1_000_003
        return x >> 30

    options = {"heuristic": estimate, "method": method, "compile": True}
    search.shortest_path(0, lambda x: range(10**6), 0, **options)
    began = time.process_time()
    with pytest.raises(clew.LimitReached):
        search.shortest_path(0, lambda x: range(10**6), -1, time_limit=0.5, **options)
    assert time.process_time() - began < 30  # all the estimates would take a quarter of an hour


def test_ctrl_c_ends_endless_moves_with_a_checkpoint(tmp_path):
    made = []

    def moves(x):
        for turn in itertools.count():
            made.append(turn)
            if turn == 1000:
                _thread.interrupt_main()
            yield 0

    with pytest.raises(KeyboardInterrupt):
        search.explore(0, moves, checkpoint=tmp_path / "endless", compile=False)
    assert len(made) < 10**6
