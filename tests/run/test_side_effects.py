"""Functions that change what they read are run in Python's order, or refused at the start."""

import itertools
import textwrap

import pytest

import clew
from clew import backtrack, search

pytestmark = pytest.mark.filterwarnings("ignore::clew.CompileWarning")

# Each counts the 24 orders of four items, with the items used so far marked outside the state.
MARKING = {
    "a global set": """
        used = set()
        def moves(row):
            for item in range(4):
                if item not in used:
                    used.add(item); yield row + 1; used.remove(item)""",
    "a global number": """
        used = 0
        def moves(row):
            global used
            for item in range(4):
                if not used >> item & 1:
                    used ^= 1 << item; yield row + 1; used ^= 1 << item""",
    "a closure": """
        def make():
            free = [True] * 4
            def moves(row):
                for item in range(4):
                    if free[item]:
                        free[item] = False; yield row + 1; free[item] = True
            return moves
        moves = make()""",
    "an attribute": """
        class Board:
            def __init__(self): self._used = 0
            def moves(self, row):
                for item in range(4):
                    if not self._used >> item & 1:
                        self._used += 1 << item; yield row + 1; self._used -= 1 << item
        moves = Board().moves""",
    "an array, through a helper": """
        import numpy as np
        used = np.zeros(4, bool)
        def flip(marks, item): marks[item] = not marks[item]
        def moves(row):
            for item in np.flatnonzero(~used):
                flip(used, item); yield row + 1; flip(used, item)""",
    "a large array, through a helper": """
        import numpy as np
        used = np.zeros(5000, bool)
        def flip(marks, item): marks[item] = not marks[item]
        def moves(row):
            for item in np.flatnonzero(~used[:4]):
                flip(used, item); yield row + 1; flip(used, item)""",
    "a large list in an attribute": """
        class Board:
            def __init__(self): self.used = [False] * 5000
            def moves(self, row):
                for item in range(4):
                    if not self.used[item]:
                        self.used[item] = True; yield row + 1; self.used[item] = False
        moves = Board().moves""",
    "a set in a large list": """
        used = [set() for _ in range(5000)]
        def moves(row):
            for item in range(4):
                if item not in used[-1]:
                    used[-1].add(item); yield row + 1; used[-1].remove(item)""",
    "a default argument": """
        def moves(row, used=[]):
            for item in range(4):
                if item not in used:
                    used.append(item); yield row + 1; used.pop()""",
    "a class attribute": """
        class Marks: used = frozenset()
        def moves(row):
            for item in range(4):
                if item not in (before := Marks.used):
                    Marks.used = before | {item}; yield row + 1; Marks.used = before""",
}

# Each counts the same with the items in the state, and has a side effect that decides nothing.
HARMLESS = {
    "a counter": "def note(used):\n global calls\n calls += 1",
    "a counter in a list": "def note(used): box[0] += 1",
    "a log": "def note(used): log.append(used)",
    "a progress line": (
        "def note(used):\n global calls\n calls = calls + 1\n if calls % 1000 == 0:\n"
        "  print(f'{calls} states')\n return used"
    ),
    "a guard": "def note(used):\n box[0] += 1\n if box[0] > 10**6:\n  raise RuntimeError(box)",
    "an attribute": "tally = types.SimpleNamespace(n=0)\ndef note(used): tally.n += 1",
    "functools.cache": "@functools.cache\ndef note(used): return used",
    "clew.compiled": "import clew\n@clew.compiled(memo=True)\ndef note(used): return used",
    "singledispatch": "@functools.singledispatch\ndef note(used): return used",
    "a cache by hand": (
        "def note(used):\n if used not in table:\n  table[used] = -used\n return table[used]"
    ),
    "a cache with get": (
        "def note(used):\n value = table.get(used)\n if value is None:\n"
        "  value = table[used] = -used\n return value"
    ),
    "a cache with a key": (
        "def note(used, by=2):\n key = used, by\n if key in table:\n  return table[key]\n"
        " value = used * by\n table[key] = value\n return value"
    ),
    "a cache with try": (
        "def note(*key):\n try:\n  return table[key]\n except KeyError:\n"
        "  table[key] = value = len(key)\n  return value"
    ),
    "a record": (
        "def note(used):\n global calls\n if used > calls:\n  calls = used\n  log.append(used)\n"
        "  box[0] = used\n return used"
    ),
    "a defaultdict": "cells = collections.defaultdict(lambda: '#')\ndef note(used): cells[used]",
    "a local list": "def note(used):\n log = [used]\n log.append(1)\n log[0] = log.pop()",
}
PURE = """
import collections, functools, types
calls, box, log, table = 0, [0], [], {}
def moves(used):
    note(used)
    for item in range(4):
        if not used >> item & 1:
            yield used | 1 << item
"""


def program(*sources):
    names = {"__name__": "puzzle"}
    for source in sources:
        exec(textwrap.dedent(source), names)
    return names


@pytest.fixture(params=["checkpoint", "memo", "order"])
def reordering(request, tmp_path):
    values = {"checkpoint": tmp_path / "saved", "memo": True, "order": abs}
    return {request.param: values[request.param]}


@pytest.mark.parametrize("source", MARKING.values(), ids=MARKING)
def test_marks_are_refused_at_the_start_and_left_clean(source, reordering, tmp_path):
    moves = program(source)["moves"]
    with pytest.raises(clew.InputError, match=f"change .* {next(iter(reordering))}="):
        backtrack.count(0, moves, 4, **reordering)
    assert not list(tmp_path.iterdir())
    assert backtrack.count(0, moves, 4, threads=4) == 24


@pytest.mark.parametrize("source", MARKING.values(), ids=MARKING)
def test_marks_serve_wherever_the_order_is_pythons(source):
    moves = program(source)["moves"]
    assert len(list(backtrack.solutions(0, moves, 4))) == 24
    assert backtrack.first(0, moves, 5, deepening=True) is None
    assert backtrack.maximize(0, moves, cost=abs).cost == 4
    with pytest.raises(clew.InputError, match="memo"):
        list(backtrack.solutions(0, moves, 4, memo=True))


@pytest.mark.parametrize("source", HARMLESS.values(), ids=HARMLESS)
def test_effects_that_decide_nothing_are_allowed(source, reordering):
    moves = program(PURE, source)["moves"]
    assert backtrack.count(0, moves, 15, compile=False, **reordering) == 24
    assert backtrack.first(0, moves, 15, compile=False, deepening=True) == 15


@pytest.mark.parametrize(
    "source",
    [
        "def note(x):\n if x in table:\n  return table[x]\n table[x] = False\n return True",
        "def note(x):\n if x not in table:\n  table[x] = len(table)\n return table[x]",
        "def note(x, y=1):\n if x not in table:\n  table[x] = y\n return table[x]",
        "def note(x):\n n = table.get(x)\n n = table[x] = n + 1 if n else 1\n return n",
        "def note(x):\n global calls\n calls += 1\n if calls > 9:\n  x = 0\n return x",
        "def note(x):\n global calls\n if x > calls:\n  calls = x\n  box[0] = 1\n return box[0]",
    ],
)
def test_what_only_looks_like_a_cache_or_a_counter_is_refused(source):
    with pytest.raises(clew.InputError, match=r"change (table|calls|box)"):
        backtrack.count(0, program(PURE, source)["moves"], 15, memo=True, compile=False)


def test_a_log_sees_each_state_once_and_in_order_with_a_checkpoint(tmp_path):
    plain, saved = program(PURE, HARMLESS["a log"]), program(PURE, HARMLESS["a log"])
    backtrack.count(0, plain["moves"], 15)
    backtrack.count(0, saved["moves"], 15, checkpoint=tmp_path / "saved")
    assert saved["log"] == plain["log"]


def test_a_state_that_is_edited_in_place_is_refused(tmp_path):
    def moves(row):
        for item in range(4):
            if item not in row:
                row.append(item)
                yield row
                row.pop()

    problem = [], moves, lambda row: len(row) == 4
    assert backtrack.count(*problem) == 24
    for options in ({"checkpoint": tmp_path / "saved"}, {"order": len}):
        with pytest.raises(clew.InputError, match="start state"):
            backtrack.count(*problem, **options)


def test_a_set_of_seen_states_is_refused_by_whatever_repeats_calls(tmp_path):
    def fresh():
        seen = set()

        def moves(x):
            new = {x + 1, x + 2} - seen
            seen.update(new)
            return sorted(new)

        return moves

    assert backtrack.first(0, fresh(), 9, order=abs, max_depth=9) == 9
    with pytest.raises(clew.InputError, match=r"seen.*deepening"):
        backtrack.first(0, fresh(), 9, deepening=True)
    with pytest.raises(clew.InputError, match=r"seen.*checkpoint"):
        search.explore(0, fresh(), 5, checkpoint=tmp_path / "saved")


def test_random_numbers_may_shuffle_a_search_but_not_one_that_is_saved(tmp_path):
    source = "import random\ndef moves(x): return random.sample([x + 1, x + 2], 2)"
    problem = 0, program(source)["moves"], lambda x: x > 8
    assert backtrack.count(*problem, memo=True) == backtrack.count(*problem) == 89
    with pytest.raises(clew.InputError, match="random"):
        backtrack.count(*problem, checkpoint=tmp_path / "saved")


LATE_MARKS = """
    class Board:
        def __init__(self): self.used = set()
        def moves(self, row):
            if row < 300:
                yield row + 1
                return
            for item in range(7):
                if item not in self.used:
                    self.used.add(item); yield row + 1; self.used.remove(item)
    moves = Board().moves"""


@pytest.mark.parametrize("period", [1, 2, 3])
def test_marks_that_begin_late_never_give_a_wrong_count(tmp_path, monkeypatch, period):
    turns = itertools.cycle([True] + [False] * (period - 1))
    monkeypatch.setattr(
        "clew._run.checkpoint.Checkpoint.save_if_due",
        lambda self, content: next(turns) and self.save(content),
    )
    monkeypatch.setattr("clew._run.job.paced", lambda effort, *_, **__: effort)
    moves = program(LATE_MARKS)["moves"]
    with pytest.warns(RuntimeWarning, match="not saved.*change"):
        assert backtrack.count(0, moves, 307, checkpoint=tmp_path / "saved") == 5040


@pytest.mark.parametrize("options", [{"memo": True}, {"order": abs}])
def test_marks_that_are_made_only_once_are_seen(options):
    source = LATE_MARKS.replace("if row < 300", "if row != 300")
    with pytest.raises(clew.InputError, match="attribute"):
        backtrack.count(0, program(source)["moves"], 307, **options)
