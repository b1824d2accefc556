"""When a search is compiled, on a processor clock that the tests set."""

import warnings

import pytest

import clew
from clew._compile import Uncompilable
from clew._run import tiering
from clew._run.tiering import STATES_BEFORE_LOADING, STATES_BEFORE_STARTING, Tiering, TooLong


class Program:
    def __init__(self, most_lines):
        if most_lines is not None and most_lines < self.lines:
            raise TooLong

    lines = 100

    def widened(self, status):
        return None

    def why(self, status):
        return "it overflowed"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    seconds = [0.0]
    monkeypatch.setattr(tiering, "thread_time", lambda: seconds[0])
    tiering._history_of.cache_clear()
    return seconds


def interpreted(states, table_items=0):
    """Run a search of so many states, and count those that are interpreted."""
    tiers, done = Tiering(None, [abs], Program, lambda: table_items), 0
    while done < states and not tiers.is_due(done):
        done = min(states, done + tiers.states_left(done))
    tiers.finish(states, is_compiled=done < states)
    return done


def test_counted_work_decides():
    assert interpreted(10**6) == STATES_BEFORE_LOADING
    assert interpreted(10**6) == 32
    assert interpreted(15) == 15
    assert interpreted(10**6) == 32
    assert [interpreted(15) for _ in range(12)] == [15] * 12
    assert interpreted(10**6) == STATES_BEFORE_STARTING


def test_short_searches_add_up():
    assert [interpreted(1000) for _ in range(22)] == [1000] * 21 + [32]


def test_large_tables_wait_for_a_long_search():
    assert interpreted(10**5, table_items=10**6) == 10**5
    assert interpreted(10**8, table_items=10**6) > 10**6
    assert interpreted(10**4, table_items=10**6) == 10**4


def test_a_search_that_is_repeated_converts_its_tables_sooner():
    assert interpreted(500_000, table_items=10**6) == 500_000
    assert interpreted(500_000, table_items=10**6) < 500_000 / 16


def test_slow_states_count_as_many(clock):
    tiers = Tiering(None, [abs], Program)
    assert not tiers.is_due(3)
    clock[0] = 1.0
    assert tiers.is_due(3)


def refuse(most_lines):
    raise Uncompilable("it prints")


def test_a_refusal_warns_once_at_the_call():
    tiers = Tiering(None, [], refuse)
    with pytest.warns(clew.CompileWarning, match="interpreted, because it prints") as caught:
        assert [tiers.program(), tiers.program()] == [None, None]
    assert [warning.filename for warning in caught] == [__file__]
    assert tiers.reason(is_compiled=False) == "it prints"


def test_the_compile_option():
    with warnings.catch_warnings(action="error"):
        assert Tiering(False, [], refuse).program() is None
    with pytest.raises(clew.InputError, match="cannot compile: it prints"):
        Tiering(True, [], refuse).program()
    with pytest.raises(clew.InputError, match="compile must be"):
        Tiering("yes", [], Program)


def test_compile_true_says_that_it_ended_interpreted():
    tiers = Tiering(True, [], Program)
    assert tiers.is_due(0)
    assert tiers.program()
    assert tiers.widen(-2) is None
    with pytest.warns(clew.CompileWarning, match="runs interpreted"):
        tiers.finish(10, is_compiled=False)


def test_long_code_waits_until_the_interpreter_has_taken_as_long(clock, monkeypatch):
    monkeypatch.setattr(Program, "lines", 3 * tiering.LINES_AT_ONCE)
    attempts = []
    for second in range(30):
        tiers = Tiering(None, [abs], Program)
        clock[0] += 1
        if tiers.is_due(10**6):
            attempts.append(second)
            if tiers.program(may_wait=True):
                break
        assert tiers.may_compile
        tiers.finish(10**6, is_compiled=False)
    assert attempts == [0, 5, 15]
    assert Tiering(True, [len], Program).program(may_wait=True)
