"""Deep and endless recursion, Ctrl-C, threads, and the choice of what to compile."""

import signal
import sys
import threading
from unittest import mock

import pytest

import clew
from clew._compile.decorator import call_memory, calling, deep_recursion, running, wrapper
from clew._core.cancellation import checking

interpreted = pytest.mark.filterwarnings("ignore::clew.CompileWarning")


def not_compiled():
    return sys.getswitchinterval()


def test_a_million_levels_compiled():
    seen = [False] * 1_000_001

    @clew.compiled
    def depth(n):
        seen[n] = True
        return 1 + depth(n - 1) if n else 0

    assert depth(1_000_000) == 1_000_000
    assert all(seen)


@interpreted
@pytest.mark.parametrize("memo", [False, True])
def test_deep_recursion_interpreted_and_through_built_ins(memo):
    @clew.compiled(memo=memo)
    def depth(n):
        return sum(1 + depth(k) for k in [n - 1]) if n and not_compiled() else 0

    limit = sys.getrecursionlimit()
    assert depth(120_000) == 120_000
    assert sys.getrecursionlimit() == limit
    assert "clew stack" not in [thread.name for thread in threading.enumerate()]


@interpreted
@pytest.mark.parametrize("is_compiled", [True, False])
def test_an_endless_recursion_reaches_a_limit(monkeypatch, is_compiled):
    monkeypatch.setattr(deep_recursion, "_MOST_BYTES", 20 << 20)
    helper = abs if is_compiled else lambda n: not_compiled() and n

    @clew.compiled
    def endless(n):
        return endless(helper(n) + 1) + 1

    with pytest.raises(clew.LimitReached, match="may have no end"):
        endless(0)


@interpreted
def test_an_exception_comes_up_from_any_depth():
    @clew.compiled
    def fall(n):
        return fall(n - 1) if n and not_compiled() else {}[n]

    with pytest.raises(KeyError):
        fall(3000)


def pressing_ctrl_c():
    return checking(lambda: sys._getframe(2).f_code.co_name == "_run" and signal.raise_signal(2))


def test_ctrl_c_leaves_what_had_been_done():
    found, total = {}, 0

    @clew.compiled
    def count(most):
        nonlocal total
        while total < most:
            found[total % 100] = total
            total += 1

    count(1)
    with pytest.raises(KeyboardInterrupt), pressing_ctrl_c():
        count(10**18)
    assert 1000 < total < 10**7
    assert found == {k % 100: k for k in range(total - 100, total)}


def test_ctrl_c_never_skips_a_finally():
    trail = []

    @clew.compiled
    def spin(most):
        trail.append("begun")
        try:
            while most:
                most -= 1
        finally:
            trail.append("ended")

    spin(1)
    with pytest.raises(KeyboardInterrupt), pressing_ctrl_c():
        spin(10**18)
    assert trail == ["begun", "ended"]


@interpreted
def test_ctrl_c_reaches_a_deep_recursion():
    main, unwound = threading.main_thread().ident, []

    @clew.compiled
    def sink(n):
        try:
            if n:
                return sink(n - 1)
            signal.pthread_kill(main, signal.SIGINT)
            while not_compiled():
                pass
        finally:
            unwound.append(n)

    with pytest.raises(KeyboardInterrupt):
        sink(2000)
    assert unwound == list(range(2001))


def test_text_printed_by_a_long_call_is_not_repeated_when_python_takes_over(monkeypatch, capsys):
    monkeypatch.setattr(running, "BRIEF_SECONDS", 0)

    @clew.compiled
    def report(most):
        for k in range(most):
            if k % 500_000 == 0:
                print(k)
        return 1 // (most - most)

    with pytest.raises(ZeroDivisionError):
        report(1_600_000)
    assert capsys.readouterr().out == "0\n500000\n1000000\n1500000\n"


def test_a_flag_that_another_thread_sets_is_seen(monkeypatch):
    monkeypatch.setattr(running, "BRIEF_SECONDS", 0)
    is_over = False

    @clew.compiled
    def wait():
        turns = 0
        while not is_over:
            turns += 1
        return True

    def end():
        nonlocal is_over
        is_over = sys._getframe(2).f_code.co_name == "_run"

    with checking(end):
        assert wait()


def test_threads_lose_none_of_each_other_s_changes():
    found = []

    @clew.compiled
    def add(number):
        found.append(sum(k * number for k in range(3000)) // 4_498_500)

    add(0)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    threads = [
        threading.Thread(target=lambda first=first: list(map(add, range(first, 1001, 4))))
        for first in range(1, 5)
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    sys.setswitchinterval(interval)
    assert sorted(found) == list(range(1001))


def test_a_call_starts_again_with_more_memory(monkeypatch):
    monkeypatch.setattr(call_memory, "FIRST_WORDS", 1 << 12)
    monkeypatch.setattr(call_memory, "_spare", [])
    squares = []

    @clew.compiled(memo=True)
    def collect(n):
        squares.append(n * n)
        return n and collect(n - 1) + 1

    assert (collect(10), collect(20_000)) == (10, 20_000)
    assert squares == [n * n for n in (*range(10, -1, -1), *range(20_000, 10, -1))]
    assert collect.cache_info() == (1, 20_001, None, 20_001)
    assert len(collect.clew_memo.table) == 19_990


def test_a_call_that_returns_an_older_list_frees_what_it_allocated(monkeypatch):
    monkeypatch.setattr(call_memory, "FIRST_WORDS", 1 << 14)
    monkeypatch.setattr(call_memory, "_spare", [])
    monkeypatch.setattr(running, "_GROWTH", 1)  # a call that runs out would be interpreted

    def leaf(board, depth):
        scratch = [depth] * (50 + depth)
        if depth == 0:
            board[0] += len(scratch)
            return board if board[0] % 7 else None
        if depth == 11:
            return [*leaf(board, 10), *leaf(board, 1), sum(scratch)]
        leaf(board, depth - 1)
        return leaf(board, depth - 1) or board

    expected, leaf = leaf([0], 11), clew.compiled(leaf)
    assert calling.call(leaf, ([0], 11), {}).result == expected


def test_tiny_calls_are_seldom_tried_and_a_large_one_after_them_is_compiled(monkeypatch):
    monkeypatch.setattr(wrapper, "_MOST_CREDIT", 1e-3)

    @clew.compiled
    def leaves(depth):
        return leaves(depth - 1) + leaves(depth - 1) if depth else 1

    with mock.patch.object(calling, "call", wraps=calling.call) as attempts:
        assert sum(leaves(0) for _ in range(50_000)) == 50_000
        assert attempts.call_count < 10_000
        assert leaves(27) == 2**27  # which would take Python minutes


def test_what_does_not_compile_warns_once_and_is_explained():
    @clew.compiled
    def slow(cells):
        cells.append(not_compiled())
        print(len(cells))

    with pytest.warns(clew.CompileWarning, match="`slow` runs interpreted") as caught:
        slow([]), slow([1.5])
    assert len(caught) == 1
    assert ["getswitchinterval" in each.cause for each in clew.explain(slow, [])] == [True]
    assert clew.explain(clew.compiled(lambda cells: cells.append(print(1))), []) == []


def test_only_plain_functions_are_taken():
    with pytest.raises(clew.InputError, match="plain function"):
        clew.compiled(len)
