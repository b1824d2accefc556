"""What does not compile is refused with the user's own line."""

import dataclasses
import hashlib
import heapq
import math
import random

import numpy as np
import pytest

import clew
from clew._compile.status import Uncompilable
from tests.compile.stepping import successors


@dataclasses.dataclass
class Piece:
    cells: int


NAMES = {
    "math": math,
    "PATCHED": [Piece(4)],
    "Plain": type("Plain", (), {}),
    "clew": clew,
    "random": random,
    "LOG": [],
    "SEEN": set(),
    "MEMO": {},
    "ARRAY": np.zeros(3, int),
    "SINGLES": np.zeros(3, np.float32),
    "np": np,
    "LETTERS": np.array(["a", "b"]),
    "DOORS": {np.str_("a"): 1},
    "hashlib": hashlib,
    "heapq": heapq,
    "THINGS": [object()],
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
        ("clew.calls = x", "`calls` of a module"),
        ("print(x)", "calls `print`"),
        ("x = random.random()", "side effect"),
        ("with open(x): pass", "`open`, a side effect"),
        ("yield x / 2", "a state is a float in one state and an integer in another"),
        ("yield x > 2", "a state is a boolean in one state and an integer in another"),
        ("yield Plain()", "equal only to itself"),
        ("PATCHED[0].cells = x", "`cells` of a Piece that it did not make, a side effect"),
        ("x = int(SINGLES[x])", "`SINGLES` has the dtype float32"),
        ("x = len(THINGS)", "`THINGS` holds a value of type object"),
        ("x = int((ARRAY[0] > x) + (ARRAY[1] > x))", "two NumPy booleans"),
        ("x = math.trunc(ARRAY[0])", "calls `math.trunc`"),
        ("x = len(hashlib.md5(b'').digest())", "calls `hashlib.md5`"),
        ("x = max(heapq.merge([x], [1]))", "calls `heapq.merge`"),
        ("x = len(repr(LETTERS[x]))", "`repr` of a string that may be one of NumPy's"),
        ("x = sum(type(door) is str for door in DOORS)", "may be one of NumPy's"),
        ("x = sum(hasattr(door, 'item') for door in DOORS)", "may be one of NumPy's"),
        ("x = int(isinstance(LETTERS[x], np.str_))", "may be one of NumPy's"),
        ("x = len(repr(chr(x))) + ord(LETTERS[x])", "may be one of NumPy's"),
        ("x = len(vars(Plain()))", "an object's `__dict__`"),
        ("it = iter((x, x)); x = len([*zip(*(it for _ in range(x)))])", "it keeps"),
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


def test_types_that_never_settle_are_refused():
    def moves(x):
        chain = ()
        for i in range(x):
            chain = (chain, i)
        return [len(chain)]

    with pytest.raises(Uncompilable):
        successors(moves, [3])


@pytest.mark.parametrize("end", [None, ()])
@pytest.mark.parametrize(("branches", "length"), [(2, 13), (5, 7)])
def test_a_path_kept_as_a_linked_list_is_left_to_python(end, branches, length):
    def moves(state):
        depth, path = state
        return [(depth + 1, (i, path)) for i in range(branches)]

    stats = clew.Stats()
    with pytest.warns(clew.CompileWarning, match="a state is nested"):
        count = clew.backtrack.count((0, end), moves, lambda s: s[0] == length, stats=stats)
    assert (count, stats.compiled) == (branches**length, False)


@dataclasses.dataclass(frozen=True)
class Term:
    parts: tuple


def test_a_tree_of_objects_is_named_as_the_obstacle():
    tree = Term((Term(()), Term(())))
    (obstacle,) = clew.explain(lambda term: [Term((term,))], tree)
    assert obstacle.cause == "a state links one Term to another"


def test_layouts_stop_following_states_that_deepen():
    stats = clew.Stats()
    with pytest.warns(
        clew.CompileWarning, match="nested to any depth|deeper as the search goes on"
    ):
        found = clew.search.explore((0, None), lambda s: [(1, s)], 30, compile=True, stats=stats)
    assert (found.total, stats.compiled) == (31, False)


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
