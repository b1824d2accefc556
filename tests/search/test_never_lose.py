"""Searches on which compiled code could lose to the interpreter. Work is counted, and not timed."""

from itertools import count

import pytest

import clew
from clew import backtrack, search
from clew._compile import Program
from clew._run.tiering import SLOWER, _history_of
from clew.search import race
from clew.search.engine.compiled import CompiledEngine
from clew.search.interpreted import InterpretedBFS


def tree_until(size, then):
    return lambda x: [2 * x, 2 * x + 1] if x < size else then(x)


@pytest.fixture(autouse=True)
def no_history():
    _history_of.cache_clear()


@pytest.fixture
def interpreted_states(monkeypatch):
    """A list of how many states the interpreter's BFS expanded in each slice."""
    counts, advance = [], InterpretedBFS.advance

    def counted(engine, effort):
        before, status = engine.expanded, advance(engine, effort)
        counts.append(engine.expanded - before)
        return status

    monkeypatch.setattr(InterpretedBFS, "advance", counted)
    return counts


@pytest.fixture
def no_race(monkeypatch):
    monkeypatch.setattr(race, "SECONDS_ON_TRIAL", 1e9)


def slow_down_compiled_code(monkeypatch):
    """Make the race's clock gain a second whenever compiled code does a slice."""
    seconds, ticks, advance = [0.0], count(), CompiledEngine.advance

    def slow(engine, effort):
        seconds[0] += 1
        return advance(engine, min(effort, 50))

    monkeypatch.setattr(CompiledEngine, "advance", slow)
    monkeypatch.setattr(race, "thread_time", lambda: seconds[0] + 1e-3 * next(ticks))


@pytest.mark.parametrize("key", [None, abs])
def test_the_interpreter_goes_on_from_a_late_overflow(interpreted_states, no_race, key):
    moves = tree_until(30_000, lambda x: [x**9] if x == 59_990 else [])
    found = search.explore(1, moves, key=key, stats=(stats := clew.Stats()))
    assert "gave up" in stats.reason
    assert sum(interpreted_states) < 3000
    plain = search.explore(1, moves, key=key, compile=False)
    assert found.sizes == plain.sizes
    assert list(map(found.layer, (3, 15, 16))) == list(map(plain.layer, (3, 15, 16)))


def test_a_path_leads_through_states_that_were_handed_over(interpreted_states, no_race):
    def moves(x):
        if x < 30_000:
            yield from (("even", 2 * x), ("odd", 2 * x + 1))
        elif x == 59_990:
            yield "power", x**9

    problem = 1, moves, lambda x: x > 10**6
    path = search.shortest_path(*problem, labelled=True)
    assert sum(interpreted_states) < 3000
    assert path == search.shortest_path(*problem, labelled=True, compile=False)


@pytest.mark.parametrize("goal", [10**6 + 5000, lambda x: x == 10**6 + 5000])
def test_moves_are_listed_little_further_than_the_goal(goal, monkeypatch):
    rooms, new_ring = [], CompiledEngine._new_ring
    monkeypatch.setattr(
        CompiledEngine, "_new_ring", lambda *given: (rooms.append(given[2]), new_ring(*given))
    )
    moves, stats = tree_until(3000, lambda _: range(10**6, 10**9)), clew.Stats()
    path = search.shortest_path(1, moves, goal, compile=True, stats=stats)
    assert path == search.shortest_path(1, moves, goal, compile=False)
    assert stats.compiled
    assert max(rooms) < 50_000


def divisors(_):
    return (d for d in range(10**6, 10**18) if 10**6 % d == 0)


def test_a_goal_among_the_first_of_moves_that_take_for_ever():
    moves = tree_until(4096, lambda x: divisors(x) if x == 8000 else iter(()))
    path = search.shortest_path(1, moves, 10**6, time_limit=60)
    assert path.states[-2:] == [8000, 10**6]


@pytest.mark.parametrize("memo", [False, True])
def test_backtracking_to_a_goal_among_the_first_of_moves_that_take_for_ever(memo):
    moves, stats = tree_until(4096, lambda x: divisors(x) if x == 8000 else iter(())), clew.Stats()
    assert backtrack.first(1, moves, 10**6, memo=memo, stats=stats, time_limit=60) == 10**6
    assert "more moves" in stats.reason
    assert next(backtrack.solutions(1, moves, 10**6, memo=memo, time_limit=60)) == 10**6


def test_a_growing_tuple_skips_the_layouts_that_it_has_outgrown(monkeypatch, no_race):
    widths, load = [], Program.load
    monkeypatch.setattr(Program, "load", lambda own: (widths.append(own.width), load(own))[1])
    assert search.explore((), lambda s: [(*s, 0)] * (len(s) < 2500)).total == 2501
    assert len(widths) <= 2


@pytest.mark.parametrize("method", ["bfs", "dijkstra"])
def test_slower_compiled_code_is_dropped_and_not_tried_again_at_once(method, monkeypatch):
    slow_down_compiled_code(monkeypatch)
    problem, first, second = (1, lambda x: [x + 1, 2 * x], 30_001), clew.Stats(), clew.Stats()
    path = search.shortest_path(*problem, method=method, stats=first)
    monkeypatch.setattr(Program, "load", None)
    assert path == search.shortest_path(*problem, method=method, stats=second)
    assert path == search.shortest_path(*problem, method=method, compile=False)
    assert first.reason == second.reason == SLOWER


def test_slower_compiled_backtracking_is_dropped(monkeypatch):
    for module, tick in (
        ("engines", 1),
        ("job", 1e-6),
        ("pace", 1e-6),
    ):  # the first times compiled code
        monkeypatch.setattr(f"clew.backtrack.{module}.thread_time", count(0, tick).__next__)
    moves, stats = tree_until(2**16, lambda _: []), clew.Stats()
    assert backtrack.count(1, moves, lambda x: x >= 2**16, memo=True, stats=stats) == 2**16
    assert stats.reason == SLOWER


def test_many_goals_are_not_converted_for_a_short_search():
    goals, stats = clew.AnyOf(*range(5000, 100_000)), clew.Stats()
    assert search.shortest_path(0, lambda x: [x + 1], goals, stats=stats).cost == 5000
    assert "too short" in stats.reason
