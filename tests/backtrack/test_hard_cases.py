"""Limits, threads, and the places where compiled code must hand over to Python."""

import itertools
import math
import time

import numpy as np
import pytest

import clew
from clew import backtrack
from clew._run.checkpoint import Checkpoint
from clew._run.limits import Budget
from clew.backtrack.interpreted import InterpretedDFS, TooManyWaiting
from clew.backtrack.job import BacktrackJob
from clew.backtrack.problem import Aim, checked_problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import NO_ENTRIES, Findings, Stack
from clew.search import AnyOf

# Most of these searches end interpreted on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:this search runs interpreted")
both_engines = pytest.mark.parametrize("compile", [False, True])
any_threads = pytest.mark.parametrize("threads", [1, 4])


def queens(n):
    full = (1 << n) - 1

    def moves(state):
        columns, left, right = state
        free = full & ~(columns | left | right)
        while free:
            bit = free & -free
            free ^= bit
            yield columns | bit, (left | bit) << 1, (right | bit) >> 1

    return (0, 0, 0), moves, lambda state: state[0] == full


def binary(node):
    """The complete binary tree, with its nodes numbered level by level from 1."""
    yield 2 * node
    yield 2 * node + 1


@any_threads
def test_a_search_moves_to_compiled_code_and_threads_midway(threads):
    stats = clew.Stats()
    assert backtrack.count(*queens(12), threads=threads, stats=stats) == 14200
    assert stats.compiled
    assert stats.visited == 856189


@any_threads
@pytest.mark.parametrize("max_depth", [None, 5])
def test_a_state_may_have_very_many_children(threads, max_depth):
    def moves(state):
        return range(200_000 if state == -1 else 0)

    options = {"threads": threads, "max_depth": max_depth, "compile": True, "time_limit": 60}
    best = backtrack.maximize(-1, moves, cost=lambda x: abs(x) % 1009, **options)
    assert (best.state, best.optimal) == (1008, True)


@any_threads
def test_ties_go_to_the_first_in_order(threads):
    leaf, options = 1 << 22, {"threads": threads, "compile": True}
    best = backtrack.minimize(1, binary, lambda x: x >= leaf, cost=lambda x: x % 3000017, **options)
    assert (best.state, best.cost, best.optimal) == (2 * 3000017, 0, True)
    route = backtrack.first(1, binary, lambda x: x > 6000000, max_depth=22, route=True, **options)
    assert route == [6000001 >> shift for shift in range(22, -1, -1)]


@any_threads
def test_the_first_exception_in_order_is_raised_as_itself(threads):
    def goal(node):
        if node > 6000000:
            raise KeyError(node)
        return False

    with pytest.raises(KeyError, match="6000001"):
        backtrack.count(1, binary, goal, max_depth=22, threads=threads, compile=True)


@both_engines
def test_an_exception_that_python_would_never_reach_is_not_raised(compile):
    def moves(x):
        yield x + 1
        yield 1 // (x - 2)

    assert backtrack.first(0, moves, 3, compile=compile) == 3


@any_threads
def test_integers_outgrow_64_bits(threads):
    found = backtrack.solutions(1, lambda x: [3 * x], lambda x: x > 2**62 * 1000, threads=threads)
    assert list(found) == [3**46]
    best = backtrack.maximize(1, lambda x: [x * 3], cost=lambda x: x, max_depth=50, compile=True)
    assert best.cost == 3**50


@both_engines
@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_numpy_scalars_in_states_wrap_round_as_they_do_in_python(compile):
    table = np.arange(40, dtype=np.uint8)
    problem = (-1, lambda x: [n for n in table if x < 0], lambda x: x >= 0 and x * x < 9)
    expected = [n for n in range(40) if n * n % 256 < 9]
    assert list(backtrack.solutions(*problem, compile=compile)) == expected
    assert backtrack.count(*problem, compile=compile) == len(expected)

    problem = (0, lambda x: [table[x + 1]] if x < 39 else [], lambda x: x > 3 and x * x < 9)
    assert backtrack.first(*problem, compile=compile) == 16


@both_engines
def test_a_memo_counts_past_64_bits(compile):
    def moves(cell):
        if cell[0] < 60:
            yield cell[0] + 1, cell[1]
        if cell[1] < 60:
            yield cell[0], cell[1] + 1

    assert backtrack.count((0, 0), moves, (60, 60), memo=True, compile=compile) == math.comb(
        120, 60
    )


@both_engines
def test_a_memo_on_a_cycle(compile):
    ring, options = (lambda x: [(x + 1) % 5000, (x - 1) % 5000]), {"memo": True, "compile": compile}
    assert backtrack.first(0, ring, -1, **options) is None
    assert backtrack.first(0, ring, 4998, deepening=True, route=True, **options) == [0, 4999, 4998]
    with pytest.raises(clew.InputError, match="max_depth"):
        backtrack.count(0, ring, -1, **options)


@both_engines
def test_a_depth_of_a_million(compile):
    route = backtrack.first(0, lambda x: [x + 1], 10**6, route=True, compile=compile)
    assert route == list(range(10**6 + 1))


@both_engines
def test_tuples_grow(compile):
    def moves(row):
        return [(*row, x) for x in range(1 if len(row) < 20 else 3)]

    found = backtrack.solutions((), moves, lambda row: len(row) == 24, compile=compile)
    assert list(found) == [(0,) * 20 + tail for tail in itertools.product(range(3), repeat=4)]


@both_engines
def test_a_generator_without_end_stays_lazy(compile):
    def moves(x):
        child = 1
        while True:
            yield child
            child += 1

    found = backtrack.solutions(0, moves, lambda x: x > 0, compile=compile)
    assert list(itertools.islice(found, 3)) == [1, 2, 3]


@both_engines
def test_limits(compile):
    with pytest.raises(clew.LimitReached) as stop:
        backtrack.count(*queens(20), time_limit=0.05, compile=compile)
    assert isinstance(stop.value.partial, int)
    with pytest.raises(clew.LimitReached, match="memory"):
        backtrack.first(0, lambda x: [x + 1], -1, memory_limit=2e7, compile=compile)
    endless = {"cost": lambda x: x % 7, "max_depth": 50, "compile": compile}
    backtrack.maximize(1, binary, **endless | {"max_depth": 1})  # compiles it
    best = backtrack.maximize(1, binary, time_limit=0.3, **endless)
    assert (best.cost, best.optimal) == (6, False)


@both_engines
@pytest.mark.parametrize("after", [1, 700])
def test_solutions_see_what_the_caller_changes_between_them(compile, after):
    least, seen = 0, []
    options = {"prune": lambda x: 4096 <= x < least, "compile": compile}
    for leaf in backtrack.solutions(1, binary, lambda x: x >= 4096, **options):
        seen.append(leaf)
        if len(seen) == after:
            least = 8000
    assert seen == [*range(4096, 4096 + after), *range(8000, 8192)]


def test_side_effects_happen_once_each_and_in_order():
    met = []

    def moves(node):
        met.append(node)
        return [2 * node, 2 * node + 1]

    with pytest.warns(clew.CompileWarning) as warned:
        assert backtrack.count(1, moves, lambda x: x >= 1 << 16, threads=4) == 1 << 16
    assert len(warned) == 1
    assert met == sorted(range(1, 1 << 16), key=bin)


def test_strings_lists_and_several_starts():
    words = backtrack.solutions(
        AnyOf("a", "b"), lambda s: [s + "x"], AnyOf("ax", "bxx"), compile=False
    )
    assert list(words) == ["ax", "bxx"]
    assert (
        backtrack.count([], lambda s: [[*s, 0], [*s, 1]], lambda s: len(s) == 3, compile=False) == 8
    )


@pytest.mark.parametrize(
    "bad", [{"prune": 3}, {"max_depth": -1}, {"threads": 0}, {"stats": {}}, {"compile": "yes"}]
)
def test_bad_options_are_refused_before_any_iteration(bad):
    with pytest.raises(clew.InputError, match=next(iter(bad))):
        backtrack.solutions(1, binary, 4, **bad)
    with pytest.raises(TypeError, match="bound"):
        backtrack.count(1, binary, 4, bound=abs)


def test_a_deep_and_wide_walk_is_not_listed_all_at_once(monkeypatch):
    monkeypatch.setattr("clew._run.tiering.STATES_BEFORE_LOADING", 20)

    def moves(state):
        if state[1] == 0 and state[0] < 300:
            for k in range(500):
                yield state[0] + 1, k

    assert backtrack.count((0, 0), moves, lambda s: s[1] % 100 == 1) == 300 * 5


def test_a_walk_goes_on_after_too_many_states_waited():
    tree = checked_problem(
        Aim.COUNT, (), lambda s: ((*s, k) for k in range(9)), lambda s: s[3:], {}
    )
    walk = InterpretedDFS(tree, Stack.of([()]), NO_ENTRIES, Siblings(tree, Budget()))
    early = walk.advance(Findings(), 5, math.inf)
    with pytest.raises(TooManyWaiting):
        walk.to_stack(most=2)
    rest = walk.advance(early, 10**5, math.inf)
    assert (early.solutions + rest.solutions, walk.is_over) == (9**4, True)


@both_engines
def test_a_long_route_that_improves_at_every_step(compile):
    options = {"cost": lambda x: x, "max_depth": 150_000, "route": True, "compile": compile}
    best = backtrack.maximize(0, lambda x: [x + 1], time_limit=60, **options)
    assert best.optimal
    assert best.state == list(range(150_001))


@both_engines
def test_many_goal_states(compile):
    assert backtrack.count(1, binary, AnyOf(*range(4096, 30_000)), compile=compile) == 4096
    lists = AnyOf(*([k] for k in range(40)))
    assert backtrack.count([], lambda s: [[3], [4]], lists, compile=False) == 2


def test_a_memo_forgets_nothing_as_it_grows():
    def moves(x):
        return [(2 * x + 1) % 20011, 3 * x % 20011]

    def layered(state):
        return [(state[0] + 1, x) for x in moves(state[1])]

    def both(call, *problem):
        for compile in (False, True):
            stats = clew.Stats()
            yield call(*problem, memo=True, stats=stats, compile=compile), stats.expanded
        assert stats.compiled

    for problem in (backtrack.first, 0, moves, -1), (backtrack.count, (0, 0), layered, is_deep):
        plain, compiled = both(*problem)
        assert plain == compiled


def is_deep(state):
    return state[0] == 15


@pytest.mark.parametrize("key", [int, lambda n: [n], lambda n: frozenset([n, -n]), divmod])
def test_thousands_of_siblings_are_ordered_and_merged(key):
    def kind(x):
        return divmod(x % 701, 9) if key is divmod else key(x % 701)

    problem = (-1, lambda x: range(3000), lambda x: x >= 0)
    options = {"order": lambda x: x * x % 97, "canonical": kind}
    expected = {x % 701: x for x in sorted(range(3000), key=options["order"])[::-1]}.values()
    found = backtrack.solutions(*problem, compile=True, **options)
    assert list(found) == sorted(expected, key=lambda x: (x * x % 97, x))


@pytest.mark.parametrize("after", [1, 700])
def test_solutions_with_a_memo_see_a_change_too(after):
    def listed(compile):
        least, seen = 0, []
        options = {"prune": lambda x: x % 64 < least, "memo": True, "compile": compile}
        for leaf in backtrack.solutions(1, lambda x: [x + 1, x + 2], lambda x: x > 18, **options):
            seen.append(leaf)
            least = 5 if len(seen) >= after else 0
        return seen

    assert listed(True) == listed(False)


def test_a_slow_caller_of_solutions_meets_the_time_limit():
    found = backtrack.solutions(1, binary, lambda x: x > 2**40, time_limit=0.2, compile=False)
    handed = len(list(itertools.islice(found, 100)))
    time.sleep(0.2)
    with pytest.raises(clew.LimitReached) as stop:
        next(found)
    assert stop.value.partial == handed


BYTES = np.arange(256, dtype=np.uint8)


def wrapping(state):
    """Only the last states of the tree leave the range of their dtype."""
    node, byte = state
    return [(2 * node, BYTES[1]), (2 * node + 1, byte + BYTES[14])]


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_saved_states_do_not_lose_their_dtypes(tmp_path):
    problem = ((1, 0), wrapping, lambda state: state[0] >> 19 and state[1] < 14)
    options = {"max_depth": 19, "checkpoint": tmp_path / "saved", "threads": 1}
    job = BacktrackJob(
        checked_problem(Aim.COUNT, *problem, {"max_depth": 19}), Budget(), None, False
    )
    saved = Findings(), [(Stack([(2**19 - 1, 253)], [0], [1], [0]), Findings())]
    Checkpoint(options["checkpoint"], job.identity(), saved).start(saved)
    assert backtrack.count(*problem, **options) == 2**18 + 1


def test_solutions_do_not_carry_on_from_states_that_lost_their_dtypes():
    last = 2**12
    found = backtrack.solutions((1, 0), wrapping, lambda state: state[0] >= last, compile=True)
    next(found)
    last += 1
    with pytest.raises(clew.InputError, match="NumPy"):
        next(found)


def test_many_short_searches_come_to_be_compiled():
    def moves(x):
        return [2 * x + 1, 2 * x, 0][:2]

    stats = clew.Stats()
    for _ in range(5000):
        assert backtrack.count(1, moves, lambda x: x >= 1 << 12, stats=stats) == 1 << 12
        if stats.compiled:
            break
    assert stats.compiled


@pytest.mark.parametrize("option", ["order", "canonical"])
def test_endless_moves_are_not_held_for_ever(option, monkeypatch):
    monkeypatch.setattr("clew.backtrack.siblings.MOST_SIBLINGS_HELD", 1000)
    options = {option: lambda x: x % 3, "max_depth": 1, "compile": False}
    assert backtrack.count(0, lambda _: range(1, 1001), 2, **options) == 1
    with pytest.raises(clew.InputError, match=f"{option} .* 1,000 moves"):
        backtrack.count(0, lambda _: itertools.count(1), 2, **options)


def test_a_checkpoint_saved_at_the_memory_limit_loses_no_solution(tmp_path, monkeypatch):
    def comb(x):
        return [-1, x + 1] if x < 30_000 else []

    options = {"checkpoint": tmp_path / "comb", "compile": False}
    with monkeypatch.context() as patch:
        patch.setattr("clew._core.memory.Growth.bytes", lambda _: 2000)
        with pytest.raises(clew.LimitReached, match="memory"):
            backtrack.count(0, comb, -1, memory_limit=1000, **options)
    assert backtrack.count(0, comb, -1, **options) == 30_000


def test_moves_that_are_never_tried_are_not_listed_over_and_over():
    def moves(x):
        return (x + k for k in range(1, 3000 if x > narrow else 2))

    for narrow in (0, 0, 200_000):  # the second call expects a long search, and the last compiles
        stats = clew.Stats()
        goal = narrow + 20_000
        assert backtrack.first(0, moves, goal, stats=stats, memory_limit=300e6) == goal
        assert not stats.compiled


@pytest.mark.parametrize("long_at", [2500, 99_999])
def test_one_long_state_does_not_widen_a_whole_memo(long_at):
    def moves(state):
        if len(state) == 1 and state[0] < 100_000:
            yield from [(0,) * 2000] * (state[0] == long_at)
            yield (state[0] + 1,)

    stats = clew.Stats()
    assert backtrack.count((0,), moves, (100_000,), memo=True, memory_limit=300e6, stats=stats) == 1
    assert "long states" in stats.reason


def test_solutions_do_not_go_on_from_moves_that_were_listed_before_a_change():
    def moves(x):
        for child in (2 * x, 2 * x + 1):
            if child != banned:
                yield child if child != 600 else 600 * 3**99 // 3**99  # which needs Python

    banned = 0
    found = backtrack.solutions(1, moves, lambda x: x >= 512, compile=True)
    assert list(itertools.islice(found, 200)) == list(range(512, 712))
    banned = 3
    with pytest.raises(clew.InputError, match="move generator"):
        list(found)


@pytest.mark.parametrize("number", [int, np.int64])
@pytest.mark.parametrize("stalls_at", [0, 30_000])
def test_a_generator_that_stalls_after_the_move_to_the_answer(stalls_at, number):
    def moves(x):
        yield x + 1
        while x == stalls_at:
            pass

    options = {"time_limit": 60, "stats": clew.Stats()}
    assert backtrack.first(number(0), moves, 60_000, **options) == 60_000
    assert "far more moves" in options["stats"].reason or number is np.int64
    assert next(backtrack.solutions(number(0), moves, 60_000, **options)) == 60_000
