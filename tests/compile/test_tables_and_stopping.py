"""Tables are converted once while they stay unchanged; steps and compilations can be stopped."""

import dataclasses
import gc
import threading
import weakref
from collections import defaultdict

import numpy as np
import pytest

from clew import Stats, backtrack, search
from clew._compile import prepare, table_cost
from clew._compile.runtime import native
from clew._compile.runtime.snapshot import snapshot
from clew._core import cancellation
from tests.compile.stepping import check, rows_of


@dataclasses.dataclass
class Room:
    doors: list


@dataclasses.dataclass(slots=True)
class Door:
    width: int


@pytest.mark.parametrize(
    "edit",
    [
        "table[0][0] = True",
        "table[0][0] = 1.0",
        "table[0].append(table[1].pop(0))",
        "table[2][0] = table[2].pop(0)",
        "table[2][1].add(6)",
        "table[3].doors[0].width = 4",
        "table[3].doors = []",
        "table[3].name = 'hall'",
        "table[4][1] = 5",
        "table[4].shape = (2, 1)",
        "table[5][0] = 9",
    ],
)
def test_any_change_to_a_table_is_seen(edit):
    table = ([1, 2], [3], {0: {4}, 1: {5}}, Room([Door(3)]), np.zeros(2, int), bytearray(b"ab"))
    first = snapshot(table)
    assert snapshot(table) is first
    exec(edit, {"table": table})
    assert snapshot(table) is not first


def test_a_table_is_not_kept_once_the_program_drops_it():
    table = [Room([1])]
    room = weakref.ref(table[0])
    snapshot(table)
    del table
    snapshot([2])
    gc.collect()
    assert room() is None


@pytest.mark.parametrize("odd", [(True, 2), (1, 2**40), (1, 2, 3), [1, 2], (1.0, 2), None])
def test_one_odd_item_among_many_coordinates_keeps_its_type(odd):
    cells = [(i, -i) for i in range(99)] + [odd]

    def moves(i):
        cell = cells[i] or ()
        kinds = [isinstance(each, bool) + 2 * isinstance(each, float) for each in cell]
        return [int(isinstance(cell, list)), *kinds, *map(int, cell)]

    check(moves, [0, 98, 99])


def test_a_new_long_constant_needs_no_new_code():
    def step_for(walls):
        return lambda x: [(x + (walls >> x & 1),)]

    first, second = (prepare(step_for(1 << 100 | n), [0]) for n in (1, 2))
    first.load()
    assert second.is_loaded


def test_the_cost_of_tables_is_estimated_through_methods_and_closures():
    class Problem:
        def __init__(self, size):
            self.cells = defaultdict(int, {(i, i): i for i in range(size)})
            self.unused = list(range(10**5))

        def value(self, cell):
            return self.cells[cell]

    def moves_for(problem):
        return lambda cell: [problem.value(cell)]

    assert table_cost([moves_for(Problem(3)), None]) < 100
    assert 10**4 < table_cost([moves_for(Problem(10**4))]) < 10**5


class StopError(Exception):
    pass


def stop_at_poll(count):
    polls = iter(range(count))

    def stop():
        if next(polls, None) is None:
            raise StopError

    return stop


def endless(x):
    while x:
        x ^= 2
    return [x]


def endless_in_a_built_in(x):
    return [sum(i & 1 for i in range(x << 62))]


def endless_recursion(x):
    def calls(n):
        return n and calls(n - 1) ^ calls(n - 1) + 1

    return [calls(200 * x) % 1]


@pytest.mark.parametrize("moves", [endless, endless_in_a_built_in, endless_recursion])
@pytest.mark.parametrize(
    "run",
    [
        lambda start, moves, **options: search.explore(start, moves, **options),
        lambda start, moves, **options: backtrack.count(
            (start, 0), lambda s: [(x, 1) for x in moves(s[0])], lambda s: s[1], **options
        ),
    ],
    ids=["search", "backtrack"],
)
def test_a_step_that_never_ends_polls(run, moves):
    run(0, moves, compile=True, threads=1)
    with cancellation.checking(stop_at_poll(100)), pytest.raises(StopError):
        run(1, moves, compile=True, threads=1)


def test_a_slow_step_stays_compiled():
    stats = Stats()
    found = search.explore(
        1, lambda x: [sum(i % 3 for i in range(10**8)) * x % 2], compile=True, stats=stats
    )
    assert (found.total, stats.compiled) == (1, True)


def test_translating_and_compiling_poll(monkeypatch, tmp_path):
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))  # which holds no earlier translation

    def step(x):
        for y in sorted({x, x + 1}):
            yield (y,)

    with cancellation.checking(stop_at_poll(3)), pytest.raises(StopError):
        prepare(step, [0])
    program, may_end = prepare(step, [0]), threading.Event()
    monkeypatch.setattr(native, "_load", lambda *_: may_end.wait(60))
    with cancellation.checking(stop_at_poll(0)), pytest.raises(StopError):
        program.load()
    may_end.set()


def test_the_reason_for_leaving_compiled_code_names_the_line():
    names = {}
    exec(
        compile("def step(x):\n    yield (x + 1,)\n    yield ((1, 2)[x],)", "puzzle.py", "exec"),
        names,
    )
    step = names["step"]
    program = prepare(lambda x: step(x), [0])
    loaded = program.load()
    assert program.why(rows_of(program, loaded, 5)) == "puzzle.py, line 3: it raised IndexError"
    assert "line 2: an integer outgrew" in program.why(rows_of(program, loaded, 2**63 - 1))


@pytest.mark.parametrize("spread", [1, 50])
def test_coordinates_are_found_in_dense_and_in_sparse_tables(spread):
    cells = [(x * spread, y) for x in range(-3, 4) for y in range(2, 9) if (x + y) % 4]
    values = {cell: i for i, cell in enumerate(cells)}
    numbers, plane = {x * 9 + y for x, y in cells}, {complex(*cell) for cell in cells}

    def moves(cell):
        x, y = cell
        keys = (cell, tuple([x, y]), (x, y, 0)[: 2 + x % 2], (x / 2, y), (x > 0, y), [x, y][0])  # noqa: C409
        for key in keys:
            yield values.get(key, -1), int(key in numbers)
        yield (
            int(x + y * 1j in plane),
            int(x / 2 + y * 1j in plane) + 2 * (cell in {*values, (0, 0)}),
        )

    check(moves, [(x * spread, y) for x in range(-5, 6) for y in range(11)])
