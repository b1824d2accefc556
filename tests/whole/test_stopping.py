"""Searches too large to finish, stopped as a user would stop them."""

import signal
import subprocess
import sys

import pytest

import clew
from clew import search

INTERRUPTED_COUNT = """
from clew.solvers import queens

queens.count(12)
try:
    print("counting", flush=True)
    queens.count(22)
except KeyboardInterrupt:
    print(queens.count(12))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_count_of_22_queens_and_leaves_the_solver_usable():
    # A shell starts background jobs with the signal ignored, and children inherit that.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", heed + INTERRUPTED_COUNT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "counting\n"
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0] == "14200\n"
        finally:
            process.kill()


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
