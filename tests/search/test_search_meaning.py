"""The answer is plain Python's, and bad input, limits and Ctrl-C end a search cleanly."""

import _thread
import math
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import clew
from clew import search
from clew.search.engine.store import StoreGroup

both_ways = pytest.mark.parametrize("compile", [False, True])
every_method = pytest.mark.parametrize("method", ["bfs", "astar", "ida"])


def branches(x):
    yield 2 * x
    yield 2 * x + 1


@every_method
@pytest.mark.parametrize("steps", [51, 100])
def test_an_integer_may_outgrow_64_bits_and_128(method, steps):
    path = search.shortest_path(
        1, lambda x: [3 * x], lambda x: x.bit_length() > 1.58 * steps, method=method, compile=True
    )
    assert path.states == [3**n for n in range(steps + 1)]


@pytest.mark.parametrize("bits", [55, 120])
def test_exploring_past_64_bits_and_128(bits):
    found = search.explore(2**bits, branches, 12, compile=True)
    assert found.layer(12) == list(range(2 ** (bits + 12), 2 ** (bits + 12) + 2**12))


def test_a_goal_that_no_compiled_state_can_be():
    with pytest.warns(clew.CompileWarning):
        assert search.shortest_path(0, lambda x: [x + 1], 50_000.0 + 10**6).cost == 1_050_000


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", ["bfs", "astar", "ida"])
def test_the_first_exception_is_the_one_raised(method, threads):
    def moves(x):
        if x > 20_000 and x % 7 == 3:
            raise KeyError(x)
        return [2 * x, 2 * x + 1]

    raised = []
    for compile in (False, True):
        with pytest.raises(KeyError) as caught:
            search.shortest_path(1, moves, 0, method=method, threads=threads, compile=compile)
        raised.append(caught.value.args)
    assert raised[0] == raised[1]


@both_ways
def test_a_goal_found_before_an_exception_stands(compile):
    def moves(x):
        yield x + 1
        yield x // (9 - x) * 0

    assert search.shortest_path(0, moves, 10, compile=compile).cost == 10
    with pytest.raises(ZeroDivisionError):
        search.shortest_path(0, moves, 11, compile=compile)


def test_endless_moves_are_taken_lazily():
    def moves(x):
        while True:
            x += 1
            yield x

    assert search.shortest_path(0, moves, 500).cost == 1


def test_changed_outside_values_are_seen():
    limits = [50]

    def moves(x):
        return [(x + 1) % limits[0]]

    assert search.explore(0, moves, compile=True).total == 50
    limits[0] = 70
    assert search.explore(0, moves, compile=True).total == 70


@pytest.mark.parametrize("options", [{}, {"method": "astar"}, {"back": None}])
def test_side_effects_happen_once_a_state_after_one_warning(options):
    calls = Counter()

    def moves(x):
        calls[x] += 1
        yield "on", x + 1

    def back(x):
        calls[-x] += 1
        yield "off", x - 1

    options = {"back": back} if "back" in options else options
    with pytest.warns(clew.CompileWarning) as warnings:
        path = search.shortest_path(0, moves, 100_000, labelled=True, **options)
    assert len(warnings) == 1
    assert path.moves == ["on"] * 100_000
    assert set(calls.values()) == {1}


def test_compile_true_refuses_a_state_that_does_not_compile():
    with pytest.raises(clew.InputError, match="cannot compile"):
        search.explore(range(2), lambda word: [word[::-1]], compile=True)


def test_a_tiny_search_does_not_import_numba():
    script = (
        "import sys; from clew import search;"
        "assert search.explore(0, lambda x: [(x + 1) % 500]).total == 500;"
        "assert search.shortest_path(0, lambda x: [(x + 1, 2)], 500, weighted=True).cost == 1000;"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@both_ways
@pytest.mark.parametrize("method", ["astar", "ida"])
@pytest.mark.parametrize("bad", [-1.0, math.nan])
def test_bad_costs_and_estimates(compile, method, bad):
    costs = np.array([1.0, 1.0, 1.0, bad])
    options = {"weighted": True, "method": method, "compile": compile}
    with pytest.raises(clew.InputError, match=f"a move from 3 costs .*{bad}"):
        search.shortest_path(0, lambda x: [(x + 1, costs[x])], 9, **options)
    estimates = np.array([-1.0, 0.0, math.nan])
    with pytest.raises(clew.InputError, match=r"heuristic gives .*nan.* for 2"):
        search.shortest_path(
            0, lambda x: [(x + 1, 1)], 9, heuristic=lambda x: estimates[x], **options
        )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": [1]}, "start must be hashable"),
        ({"goal": ["a"]}, "goal must be hashable"),
        ({"goal": frozenset({3, 4})}, r"pass AnyOf\(\*goals\)"),
        ({"goal": search.AnyOf(range(3, 5))}, r"pass AnyOf\(\*goals\)"),
        ({"start": iter([1, 2])}, r"pass AnyOf\(\*starts\)"),
        ({"key": 0}, "key must be a function"),
        ({"key": lambda x: {x}}, "key must give a hashable value"),
        ({"moves": [1]}, "moves must be a function"),
        ({"moves": lambda x: None}, "moves must take a state and yield hashable states"),
        ({"moves": lambda x: [[x]]}, "hashable states"),
        ({"weighted": True}, r"yield \(state, cost\)"),
        ({"labelled": True}, r"yield \(label, state\)"),
        ({"heuristic": 0}, "heuristic must be a function"),
        ({"heuristic": lambda x: None}, "heuristic gives None"),
        ({"method": "dfs"}, "method must be one of"),
        ({"method": "bidirectional"}, "needs back="),
        ({"back": branches, "goal": bool}, "goal is a predicate"),
        ({"back": lambda x: [1]}, "moves does not lead back"),
        ({"threads": 0}, "threads"),
        ({"compile": "yes"}, "compile"),
        ({"time_limit": -1}, "time_limit"),
        ({"stats": {}}, "stats"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(clew.InputError, match=message):
        search.shortest_path(**{"start": 1, "moves": branches, "goal": 9, **changes})


@both_ways
@every_method
def test_a_time_limit_leaves_a_lower_bound(compile, method):
    search.shortest_path(1, branches, 2, method=method, compile=compile)
    with pytest.raises(clew.LimitReached, match="time limit") as caught:
        search.shortest_path(1, branches, 0, method=method, time_limit=0.1, compile=compile)
    assert caught.value.partial.lower_bound >= 1


@both_ways
def test_a_memory_limit_leaves_the_finished_layers(compile):
    with pytest.raises(clew.LimitReached, match="memory limit") as caught:
        search.explore(1, branches, memory_limit=10e6, compile=compile)
    found = caught.value.partial
    assert found.sizes == [2**depth for depth in range(len(found.sizes))]
    assert found.layer(2) == [4, 5, 6, 7]
    assert not found.complete


def test_ctrl_c_stops_all_threads_and_leaves_the_library_usable():
    search.explore(1, branches, 3, compile=True)
    timer = threading.Timer(0.1, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        search.explore(1, branches, compile=True, threads=2)
    assert search.explore(1, branches, 15, compile=True, threads=2).total == 2**16 - 1


def test_calls_from_many_threads():
    with ThreadPoolExecutor(6) as pool:
        paths = pool.map(lambda n: search.shortest_path(1, branches, 2**n + 5), range(10, 18))
    assert [path.cost for path in paths] == list(range(10, 18))


def test_many_short_searches_come_to_be_compiled():
    def moves(x):
        return [(x + 1) % 900, 7 * x % 900]

    search.explore(0, branches, 1, compile=True)
    stats = clew.Stats()
    for _ in range(30):
        assert search.explore(0, moves, stats=stats).total == 900
        if stats.compiled:
            break
    assert stats.compiled


@every_method
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_numpy_scalar_in_a_state_wraps_round_and_raises_nothing(method):
    steps, table = np.array([100], np.uint8), list(range(256))

    def moves(x):
        following = x + x // 2 + 7 if x else steps[0]
        return [following] if table[following] >= 0 else []

    plain, compiled = (
        search.shortest_path(0, moves, 114, method=method, compile=how) for how in (False, True)
    )
    assert compiled.states == plain.states == [0, 100, 157, 242, 114]


@every_method
@pytest.mark.parametrize(("start", "goal"), [(0, 200), (190, 200), (200, 190)])
def test_a_start_or_goal_beyond_128_bits(method, start, goal):
    def moves(x):
        return [x << 1 if start < goal else x >> 1]

    path = search.shortest_path(2**start, moves, 2**goal, method=method, compile=True)
    assert path.cost == abs(goal - start)


def test_exploring_from_beyond_128_bits():
    found = search.explore(search.AnyOf(1, -(2**127) - 1), branches, 1, compile=True)
    assert found.layer(1) == [2, 3, -(2**128) - 2, -(2**128) - 1]


@pytest.mark.parametrize("large", [2**40, -(2**62), 2**100])
def test_keys_lengthen_before_the_second_side_has_moved(large):
    first = [(1, large, large), (1, large, 7), (1, 7, large)]
    ahead = {(0, 0, 0): first, **{state: [(2, *state[1:])] for state in first}}
    ahead |= {(2, *state[1:]): [(3, 0, 0)] for state in first} | {(3, 0, 0): []}
    behind = {state: [each for each in ahead if state in ahead[each]] for state in ahead}
    moves, back = (lambda state: ahead[state]), (lambda state: behind[state])
    path = search.shortest_path((0, 0, 0), moves, (3, 0, 0), back=back, compile=True)
    assert path.states == [(0, 0, 0), first[0], (2, large, large), (3, 0, 0)]


def test_dead_ends_that_outgrow_the_packing_in_turn(monkeypatch):
    def moves(state):
        x, turn = state[0], (state[0] >> 8) % 3
        if x < 2**13:
            yield from (((y, 0, 0, 0), 1) for y in branches(x))
        yield (x, (turn == 0) << 40, (turn == 1) << 40, (turn == 2) << 40), math.inf

    packings, widen = [], StoreGroup.widen
    monkeypatch.setattr(StoreGroup, "widen", lambda *given: packings.append(widen(*given)))
    start, goal = (1, 0, 0, 0), (0, 0, 0, 0)
    assert search.shortest_path(start, moves, goal, weighted=True, compile=True) is None
    assert len(packings) < 10
