"""What does not compile is refused with the user's own line, and the policy passes that on."""

import dataclasses
import functools
import math
import random
import warnings

import numpy as np
import pytest

import clew
from clew._compile.policy import choose_program
from clew._compile.status import Uncompilable
from tests.compile.stepping import successors


@dataclasses.dataclass
class Piece:
    cells: int

    def __post_init__(self):
        self.size = lambda: 0

    def size(self):
        return self.cells


NAMES = {
    "math": math,
    "PATCHED": [Piece(4)],
    "DICTS": [{1: 5, 0: 6}],
    "clew": clew,
    "random": random,
    "LOG": [],
    "SEEN": set(),
    "MEMO": {},
    "ARRAY": np.zeros(3, int),
    "SINGLES": np.zeros(3, np.float32),
    "THINGS": [object()],
    "cached": functools.cache(abs),
}


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("LOG.append(x)", "side effect"),
        ("alias = LOG; alias += [x]", "side effect"),
        ("SEEN.add(x)", "side effect"),
        ("MEMO[x] = 1", "side effect"),
        ("ARRAY[0] = x", "side effect"),
        ("global calls; calls = x", "`calls`, a side effect"),
        ("clew.calls = x", "`calls`, a side effect"),
        ("print(x)", "calls `print`"),
        ("x = random.randrange(3)", "."),
        ("x = cached(x)", "calls `abs`"),
        ("yield from moves(x - 1)", "`moves` is recursive"),
        ("yield x / 2", "a state has a float"),
        ("yield x > 2", "a state has a boolean where another has an integer"),
        ("yield str(x)", "type str"),
        ("yield [x]", "type list"),
        ("yield from {x, x + 8}", "order"),
        ("x = int(SINGLES[x])", "`SINGLES` has the dtype float32"),
        ("x = len(THINGS)", "`THINGS` holds a value of type object"),
        ("x = int((ARRAY[0] > x) + (ARRAY[1] > x))", "two NumPy booleans"),
        ("x = math.trunc(ARRAY[0])", "calls `trunc`"),
        ("x = PATCHED[0].size()", "a `size` of its own"),
        ("x = sum(map(sum, zip(*DICTS)))", "to dicts"),
        ("x = int((x,) is (x,))", "`is`"),
    ],
)
def test_the_reason_and_the_line_are_given(statement, reason):
    namespace = dict(NAMES)
    source = f"def moves(x):\n    yield x + 1\n    {statement}\n    yield x\n"
    exec(compile(source, "puzzle.py", "exec"), namespace)
    for _ in range(2):  # the second refusal is remembered
        with pytest.raises(Uncompilable, match=reason) as refusal:
            successors(namespace["moves"], [0])
        assert (refusal.value.filename, refusal.value.line) == ("puzzle.py", 3)
    assert not any((NAMES["LOG"], NAMES["SEEN"], NAMES["MEMO"]))


def test_a_counter_in_an_enclosing_function_is_a_side_effect():
    calls = 0

    def moves(x):
        nonlocal calls
        calls += 1
        return [x]

    with pytest.raises(Uncompilable, match="`calls` outside itself"):
        successors(moves, [0])
    assert calls == 0


def test_a_handler_is_not_ignored():
    def moves(x):
        try:
            yield 1 // x
        except ZeroDivisionError:
            yield 0

    with pytest.raises(Uncompilable, match="`try`"):
        successors(moves, [0])


def test_types_that_never_settle_are_refused():
    def moves(x):
        chain = ()
        for i in range(x):
            chain = (chain, i)
        return [len(chain)]

    with pytest.raises(Uncompilable):
        successors(moves, [3])


def same(state):
    yield (state,)


@pytest.mark.parametrize("start", ["abc", 1.5, frozenset(), (1, None), [1]])
def test_other_states_get_one_warning_at_the_call(start):
    with pytest.warns(clew.CompileWarning, match="runs interpreted") as caught:
        assert choose_program(same, [start], None) is None
    assert [warning.filename for warning in caught] == [__file__]


def test_the_compile_option():
    with warnings.catch_warnings(action="error"):
        assert choose_program(same, ["abc"], False) is None
        assert choose_program(same, [1], False) is None
        assert choose_program(same, [1], None).width == 1
    with pytest.raises(clew.InputError, match="cannot compile: a state holds"):
        choose_program(same, ["abc"], True)
    with pytest.raises(clew.InputError, match="compile must be"):
        choose_program(same, [1], "yes")


@pytest.mark.parametrize("statement", ["print(x)", "yield x / 2"])
def test_both_engines_blame_the_users_line(statement):
    namespace = {}
    exec(compile(f"def moves(x):\n    yield x\n    {statement}\n", "puzzle.py", "exec"), namespace)
    for engine in (clew.backtrack.first, clew.search.shortest_path):
        with pytest.raises(clew.InputError, match=r"puzzle\.py, line 3"):
            engine(0, namespace["moves"], lambda x: x > 5, compile=True)


def test_a_newer_python_is_not_guessed_at(monkeypatch):
    monkeypatch.setattr("clew._compile.frontend.bytecode._NEWEST", (3, 10))
    with pytest.raises(Uncompilable, match="bytecode"):
        successors(lambda x: [x], [0])
