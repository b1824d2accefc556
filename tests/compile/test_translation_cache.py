"""A translation serves a later process exactly when nothing that it depends on has changed."""

import os
import subprocess
import sys

import pytest

from clew._compile.frontend import translation
from clew._compile.runtime import program
from clew._core import cache
from tests.compile.programs import random_moves
from tests.compile.stepping import check, rows_of, successors

SOURCE = """
import abc, collections, dataclasses, enum, functools, math, operator, typing

class Turn(enum.Enum):
    LEFT, RIGHT = 1, 2

class Point(typing.NamedTuple):
    x: int
    y: int

@dataclasses.dataclass(frozen=True)
class Cart:
    at: Point
    turn: Turn

class Vehicle(abc.ABC):
    pass

class Base:
    scale = 3
    def cost(self, n):
        return n * self.scale

class Other:
    def cost(self, n):
        return -n

class Rules(Base, Other):
    pass

class Empty:
    pass

@functools.cache
def double(n, times=2):
    return n * times

def triple(n):
    return 3 * n

RULES, IS_ON, rounded = Rules(), True, math.floor
TABLE, ACTIONS = {"a": 1, "b": 2}, {1: triple, 2: operator.neg}
START = Cart(Point(1, 2), Turn.LEFT)

def moves(cart):
    x, y = cart.at
    for turn in Turn:
        found = (
            RULES.cost(x) + double(y) + TABLE["b"] + ACTIONS[turn.value % 2 + 1](x) + rounded(y / 4)
            + 10 * IS_ON + 20 * isinstance(cart, Vehicle) + 40 * callable(Empty()) + len(Turn)
            + (y in {2, 5, 7}) + cart.at.y
        )
        yield dataclasses.replace(cart, at=Point(int(found), y), turn=turn)
"""
NEW_CODE = {
    "helper": ("n * times", "n + times"),
    "constant": ("y / 4", "y / 1"),
    "set of constants": ("{2, 5, 7}", "{3, 5, 7}"),
    "flag": ("Rules(), True", "Rules(), False"),
    "built-in": ("math.floor", "math.ceil"),
    "type in a table": ('"b": 2', '"b": 2.5'),
    "function in a table": ("3 * n", "5 * n"),
    "built-in in a table": ("operator.neg", "abs"),
    "method": ("n * self.scale", "n - self.scale"),
    "order of bases": ("(Base, Other)", "(Other, Base)"),
    "member of an enum": ("RIGHT = 1, 2", "RIGHT, BACK = 1, 2, 3"),
    "order of fields": ("x: int\n    y: int", "y: int\n    x: int"),
    "special method": ("class Empty:\n    pass", "class Empty:\n    __call__ = len"),
    "registration": ("\nSTART =", "; Vehicle.register(Cart)\nSTART ="),
    "shadowed built-in": ("\nSTART =", "; len = lambda _: 9\nSTART ="),
}
NEW_DATA = {
    "nothing": ("", ""),
    "number in a table": ('"b": 2', '"b": 7, "c": 8'),
    "default": ("times=2", "times=6"),
    "start": ("Point(1, 2)", "Point(4, 5)"),
}


@pytest.fixture
def translated(tmp_path, monkeypatch):
    """A function that runs some source as a new process would, and says if it was translated."""
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))
    calls, settle = [], translation.until_settled
    monkeypatch.setattr(translation, "until_settled", lambda *a: calls.append(a) or settle(*a))

    def run(source=SOURCE, action=lambda names: check(names["moves"], [names["START"]])):
        monkeypatch.setattr(program, "_kept", [])
        calls.clear()
        names = {"__name__": __name__}
        exec(source, names)
        action(names)
        return bool(calls)

    return run


def test_only_a_change_of_code_or_types_is_translated_again(translated):
    for name, (old, new) in (NEW_CODE | NEW_DATA).items():
        translated()
        assert old in SOURCE
        assert translated(SOURCE.replace(old, new)) == (name in NEW_CODE), name


def test_states_come_back_in_the_classes_of_this_process(translated):
    def compare(names):
        moves, start = names["moves"], names["START"]
        assert successors(moves, [start]) == [list(moves(start))]

    assert [translated(action=compare) for _ in range(2)] == [True, False]


def test_a_stored_translation_says_why_it_stopped(translated):
    source = "START = 'a'\ndef moves(s):\n    yield (s + 'b') * (2 // (3 - len(s)))"

    def grow(names):
        moves = names["moves"]
        assert successors(moves, ["a", "ab"]) == [["ab"], ["abbabb"]]
        made = program.prepare(lambda s: [(each,) for each in moves(s)], ["abc"])
        assert made.why(rows_of(made, made.load(), "abc")).startswith("<string>, line 3")

    assert [translated(source, grow) for _ in range(2)] == [True, False]


def test_a_stored_translation_of_a_random_program_is_the_one_that_would_be_made(translated):
    for seed in range(8):
        texts = []

        def note(_, seed=seed, texts=texts):
            moves, _ = random_moves(seed)
            made = program.prepare(lambda s: [(each,) for each in moves(s)], [(1, (2, 0))])
            texts.append((made._translation.text, made.shape, made._translation.exits))

        assert [translated("", note) for _ in range(2)] == [True, False]
        assert texts[0] == texts[1]


def test_a_class_too_large_to_hash_is_translated_each_time(translated):
    source = SOURCE.replace("scale = 3", "scale, spare = 3, [0] * 100_000")
    assert [translated(source) for _ in range(2)] == [True, True]


def test_a_damaged_or_shared_entry_is_not_used(translated):
    translated()
    for damage in (lambda f: f.write_bytes(f.read_bytes()[:-9]), lambda f: f.chmod(0o666)):
        for file in cache.folder().iterdir():
            damage(file)
        assert translated()
        assert not translated()


def test_another_process_needs_no_translation(tmp_path):
    script = f"""{SOURCE}
from clew._compile import prepare
from clew._compile.frontend import translation
import sys
if sys.argv[1] == "2":
    translation.until_settled = None
print(prepare(lambda cart: [(each,) for each in moves(cart)], [START]).width)
"""
    for seed in "12":
        settings = {**os.environ, "CLEW_CACHE_DIR": str(tmp_path), "PYTHONHASHSEED": seed}
        assert subprocess.check_output([sys.executable, "-c", script, seed], env=settings) == b"3\n"
