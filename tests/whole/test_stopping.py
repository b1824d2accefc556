"""Searches too large to finish, stopped as a user would stop them."""

import gc
import itertools
import signal
import subprocess
import sys
import threading
import time

import pytest

import clew
from clew import backtrack, search
from clew.solvers import queens

pytestmark = pytest.mark.filterwarnings("ignore::clew.CompileWarning")


def churn(x):
    """About a millisecond of compiled work."""
    for i in range(300_000):
        x = (x * 31 + i) % 1000003
    return x


def halves(state):
    is_dear, low, high = state
    if high - low > 1 and (not is_dear or churn(low) != 7):
        yield is_dear, low, (low + high) // 2
        yield is_dear, (low + high) // 2, high


def cheap_then_dear(cheap, **options):
    starts = clew.AnyOf((0, 0, cheap), (1, 0, 10**7))
    return lambda **how: backtrack.count(starts, halves, lambda _: False, **options | how)


def endless(**options):
    problem = 0, lambda _: itertools.count(1), lambda x: x > 0
    return lambda **how: backtrack.count(*problem, compile=False, **options | how)


ENDLESS = {
    "22 queens": lambda **how: queens.count(22, **how),
    "dear states in a recursive step": cheap_then_dear(10**7, compile=True),
    "dear states one by one": cheap_then_dear(10**7, compile=True, max_depth=99),
    "dear states in the interpreter": cheap_then_dear(10**4, compile=False),
    "endless goals": endless(),
    "endless moves to sort": endless(order=abs),
    "endless duplicates": endless(canonical=bool),
}
# The tests read processor time, which measures the work done however busy the machine is.
SECONDS_BEFORE, MOST_SECONDS_AFTER, THREADS = 0.3, 0.5, 2


@pytest.fixture(scope="module")
def warm_kernels():
    queens.count(12, threads=THREADS)
    for options in ({}, {"max_depth": 99}):
        backtrack.count((0, 0, 9), halves, lambda _: False, compile=True, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("saves", [False, True])
@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
@pytest.mark.filterwarnings("ignore:the checkpoint was not saved")
def test_little_work_follows_ctrl_c(call, saves, warm_kernels, tmp_path):
    pressed_at = []

    def press():
        pressed_at.append(time.process_time())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    gc.collect()  # Python ignores Ctrl-C within a finaliser, as of an earlier test's garbage
    # A shell starts background jobs with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(SECONDS_BEFORE, press)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call(threads=THREADS, checkpoint=tmp_path / "saved" if saves else None, time_limit=60)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, earlier)
    assert time.process_time() - pressed_at[0] < THREADS * MOST_SECONDS_AFTER
    assert queens.count(12) == 14200


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_little_work_follows_a_time_limit(call, warm_kernels):
    began = time.process_time()
    with pytest.raises(clew.LimitReached, match="time limit"):
        call(threads=THREADS, time_limit=SECONDS_BEFORE)
    assert time.process_time() - began < THREADS * (SECONDS_BEFORE + MOST_SECONDS_AFTER)


GROWING = """
import psutil, clew
from clew import backtrack
problem = [
    ((), lambda s: [s + (0,), s + (1,)], lambda s: False),
    (0, lambda x: [x + k for k in range(1, 5000)], -1),
][%d]
backtrack.first(*problem, max_depth=1, compile=True)
before = psutil.Process().memory_info().rss
try:
    backtrack.first(*problem, memory_limit=100e6, compile=%s)
except clew.LimitReached:
    peak = open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
    print(1024 * int(peak) - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize("case", [(0, None), (0, False), (1, None)], ids=str)
def test_backtracking_keeps_near_its_memory_limit(case):
    assert int(subprocess.check_output([sys.executable, "-c", GROWING % case])) < 150e6


STARTING = """
from clew import backtrack
def moves(x):
    return [2 * x, 2 * x + 1] if x < 1 << 20 else []
print(backtrack.count(1, moves, lambda x: x >= 1 << 20, memo=False, memory_limit=10e6))
"""


def test_loading_the_compiler_does_not_count_against_the_memory_limit():
    assert int(subprocess.check_output([sys.executable, "-c", STARTING])) == 1 << 20


COMPILING_KERNELS = """
from clew import backtrack
from clew.backtrack import job
job._SECONDS_UNMEASURED = 0  # so that growth is measured from before the compiler loads
def moves(x):
    return [2 * x, 2 * x + 1] if x < 1 << 16 else []
print(backtrack.count(1, moves, lambda x: x >= 1 << 16, memo=True, memory_limit=30e6))
"""


def test_compiling_kernels_does_not_count_against_the_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))
    assert int(subprocess.check_output([sys.executable, "-c", COMPILING_KERNELS])) == 1 << 16


@pytest.mark.parametrize("call", [backtrack.count, lambda *p: list(backtrack.solutions(*p))])
def test_memory_that_runs_out_is_a_limit(call):
    def moves(x):
        return [-1, x + 1] if x < 5000 else bytearray(1 << 60)

    with pytest.raises(clew.LimitReached, match="memory ran out") as caught:
        call(0, moves, -1)
    assert 0 < caught.value.partial <= 5000


def test_13_pancakes_in_200_megabytes_leave_the_finished_layers():
    def flips(stack):
        for size in range(2, 14):
            yield clew.reverse(stack, 0, size)

    with pytest.raises(clew.LimitReached, match="memory limit") as caught:
        search.explore(tuple(range(13)), flips, memory_limit=200e6)
    found, n = caught.value.partial, 13
    # The known polynomials for the stacks that need up to three flips.
    assert found.sizes[:4] == [1, n - 1, (n - 1) * (n - 2), (n - 1) * (n - 2) ** 2 - 1]
    assert found.sizes == search.explore(tuple(range(13)), flips, len(found.sizes) - 1).sizes
    assert len(found.sizes) > 6
    assert not found.complete
