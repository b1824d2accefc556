"""Records, outside values that change, and machine code that is kept but never stale."""

import ctypes
import itertools
import json
import os
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew._compile.runtime import encoding, native
from clew._compile.runtime.program import prepare
from clew._compile.status import DEOPT
from clew._core import cache, linker
from clew._run.tiering import TooLong
from tests.compile.stepping import check, rows_of, run, successors

Place = namedtuple("Place", "row lit")
WORDS = st.integers(-(2**63), 2**63 - 1)


def same(state):
    yield (state,)


@given(
    st.lists(
        st.tuples(WORDS, st.lists(st.builds(Place, WORDS, st.booleans())).map(tuple)), min_size=1
    )
)
def test_states_survive_their_rows(states):
    program = prepare(same, states)
    rows = program.encode(states)
    assert repr(program.decode(rows)) == repr(states)
    stored = json.loads(json.dumps(program.shape))
    assert repr(encoding.decode_stored(stored, rows, {"Place": Place})) == repr(states)


@pytest.mark.parametrize("state", [(1, 2, 3), (2**63, True), (1, 2), (1.5, True), "ab", 7])
def test_a_state_of_another_shape_has_no_row(state):
    with pytest.raises(OverflowError):
        prepare(same, [(1, True)]).encode([state])


def test_a_tuple_that_keeps_its_length_stays_fixed():
    def step(state):
        for k in range(len(state)):
            yield (state[:k][::-1] + state[k:],)

    assert prepare(step, [tuple(range(10))]).width == 10


def test_tuples_grow_up_to_the_limit():
    found = successors(lambda s: [s[:1] * s[0]], [(1, 1), (20, 1), (4096, 1), (4097, 1), (0, 1)])
    assert found == [[(1,)], [(20,) * 20], [(4096,) * 4096], DEOPT, [()]]


def test_extras_take_the_kind_that_holds_all_their_values():
    def step(x):
        yield x, x > 0, 0, 0, x
        yield x, False, x > 0, (x, 1), 0.5
        yield x, True, x, 0, 0

    kinds = [field.kind for field in prepare(step, [3]).fields]
    assert kinds == ["state", "bool", "int", "key", "float"]
    assert run(step, [3]) == [
        [(3, True, 0, [0, 0], 3.0), (3, False, 1, [3, 1], 0.5), (3, True, 3, [0, 0], 0.0)]
    ]


def test_the_words_of_keys_order_as_python_does():
    reals = [-2.5, -0.0, 0.0, 1, 1.5]
    tails = [(), (-(2**63),), (0,), (0, -1), (0, 0), (1,)]
    states = list(itertools.product(range(len(reals)), tails))

    def key(state):
        return state[1], reals[state[0]]

    words = [records[0][1] for records in run(lambda state: [(state, key(state))], states)]
    for (one, first), (other, second) in itertools.combinations(zip(states, words, strict=True), 2):
        assert (first < second, first == second) == (key(one) < key(other), key(one) == key(other))


def test_further_steps_share_the_layout():
    program = prepare(lambda s: [(s,)], [()], also=[lambda s: [((*s, 4),)]])
    loaded = program.load()
    assert program.decode(rows_of(program, loaded, (1,), loaded.also[0])) == [(1, 4)]


def test_new_numbers_and_tables_need_no_new_code():
    def stepper(size, table):
        return lambda x: [((x + each) % size,) for each in table]

    first = prepare(stepper(5, [1]), [0]).load()
    program = prepare(stepper(7, [3, 9, 20]), [0])
    assert program.is_loaded
    assert program.load().address == first.address
    assert rows_of(program, program.load(), 1).tolist() == [[4], [3], [0]]


def test_every_kind_of_change_between_calls_is_seen():
    names = {}
    exec(
        "STEP, FLAG, TABLE = 1, True, [[1]]\n"
        "def helper(x, by=1): return x + by\n"
        "def moves(x): return [int(helper(x) * STEP + abs(TABLE[0][-1])) if FLAG else 0]",
        names,
    )
    for change in [
        "STEP = 2",
        "STEP = 2.5",
        "TABLE[0].append(-7)",
        "TABLE[0][1] = -0.5",
        "helper.__defaults__ = (5,)",
        "helper.__code__ = (lambda x, by: x - by).__code__",
        "def helper(x): return 3 * x",
        "abs = lambda x: 100",
        "FLAG = False",
        "del FLAG",
    ]:
        check(names["moves"], [4])
        exec(change, names)
        check(names["moves"], [4])


def test_a_snapshot_knows_when_it_is_out_of_date():
    size, array, links = 3, np.arange(4), {1: [2]}

    def step(x):
        yield (size + int(array[x]) + links[1][0],)

    program = prepare(step, [0])

    def resize():
        nonlocal size
        size += 1

    for change in (
        resize,
        lambda: array.fill(9),
        lambda: links[1].append(0),
        lambda: links.update(x=[]),
    ):
        loaded = prepare(step, [0]).load()
        assert [loaded.unchanged(), loaded.unchanged()] == [True, True]  # the second is quick
        before = rows_of(program, loaded, 1)
        change()
        assert not loaded.unchanged()
        assert rows_of(program, loaded, 1) == before
    assert rows_of(program, program.load(), 1) == DEOPT  # the keys are no longer all integers


def test_large_sets_and_dicts_of_every_kind_of_key():
    keys = [*range(-500, 500, 3), 2.5, 1e300, None, "", "a", "key", (), (1, (2, 3)), (1.0, 2)]
    table = {key: i for i, key in enumerate(keys)}
    probes = [-500, -499, 1.0, True, 2.5, 1e300, None, "", "a", "b", "key"]
    pairs = [(), (1, 2), (2, 1), (1, (2, 3))]
    check(lambda _: [table.get(key, -1) for key in probes] + [table.get(k, -1) for k in pairs], [0])


SCRIPT = """
import sys
from clew._compile.runtime import native
from clew._compile.runtime.program import prepare
WORDS = {"one", "two", "three"}
def step(x):
    yield (x + len(WORDS) + %d,)
program = prepare(step, [0])
had_llvm, compiled, original = "llvmlite.binding" in sys.modules, [], native._compile
native._compile = lambda text, **how: compiled.append(text) or original(text, **how)
program.load()
print(not compiled, had_llvm)
assert "numba" not in sys.modules
"""


def test_code_typed_at_a_prompt_is_cached_between_processes(tmp_path):
    def output(constant, hash_seed):
        settings = {**os.environ, "CLEW_CACHE_DIR": str(tmp_path), "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", SCRIPT % constant]
        return subprocess.check_output(command, env=settings, text=True).split()

    cold, warm, edited = output(1, "1"), output(1, "2"), output(2, "1")
    assert [cold[:2], warm[:2], edited[:2]] == [["False", "False"], ["True", "False"], cold[:2]]


@pytest.fixture
def uncached(monkeypatch):
    monkeypatch.setattr(cache, "holds", lambda _: False)
    monkeypatch.setattr(cache, "load", lambda _: None)
    monkeypatch.setattr(native, "_modules", {})


def _module_after_its_timer():
    [module] = native._modules.values()
    module._timer.join()
    return module


@pytest.mark.usefixtures("uncached")
def test_code_in_use_is_optimised_at_the_same_address():
    program = prepare(lambda x: [(12 // x,)], [1])
    loaded = program.load()
    assert rows_of(program, loaded, 0) == DEOPT
    reason = program.why(DEOPT)
    module = _module_after_its_timer()
    assert module.is_optimised
    assert program.load().address == loaded.address
    assert program.why(DEOPT) == reason
    assert rows_of(program, loaded, 5).tolist() == [[2]]
    assert rows_of(program, loaded, 0) == DEOPT
    assert ctypes.CFUNCTYPE(ctypes.c_int64)(module._exit_readers[0])() >= 0


@pytest.mark.usefixtures("uncached")
def test_code_that_ran_once_and_briefly_is_not_optimised():
    program = prepare(lambda x: [(13 // x,)], [1])
    with linker.lock:  # which the timer must wait for
        native._load(program._translation.text, program._translation.digest, True, None)
        program.load()
    assert not _module_after_its_timer().is_optimised
    program.load()
    assert _module_after_its_timer().is_optimised


def test_a_layout_that_an_earlier_search_widened_is_used_again():
    def step(state):
        yield ((*state, 1),)

    wide = prepare(step, [(1,), (1,) * 20])
    assert prepare(step, [(1, 2)], most_lines=0).shape == wide.shape
    assert prepare(step, [(1, 2)]).width < wide.width
    with pytest.raises(TooLong):
        prepare(step, [(1.5, "a")], most_lines=0)


def test_a_layout_of_complex_numbers_is_not_used_again_for_integers():
    def step(state):
        yield ((state[0] + 1, state[1]),)

    prepare(step, [(1j, 1j)])
    program = prepare(step, [(1j, 2)], most_lines=10**6)
    assert repr(program.decode(program.encode([(1j, 2)]))) == "[(1j, 2)]"
