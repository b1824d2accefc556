"""The slice runner, on a job simple enough to check by eye: collecting a range of numbers."""

import os
import sys
import time

import pytest

from clew import InputError, LimitReached
from clew._run.job import Job
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.threads import in_parallel


class Collect(Job):
    nothing = ()
    first_effort = 1

    def __init__(self, failing=(), wanted=()):
        self.failing, self.wanted = failing, wanted

    def advance(self, unit, before, effort):
        low, high = unit
        time.sleep(0.0002)
        if low in self.failing:
            raise KeyError(low)
        return (low,), (low + 1, high) if low + 1 < high else None

    def split(self, unit):
        low, high = unit
        middle = (low + high) // 2
        return [(low, middle), (middle, high)] if middle > low else [unit]

    def merge(self, earlier, later):
        return earlier + later

    def settles(self, result):
        return any(number in self.wanted for number in result)

    def identity(self):
        return "collect"


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_come_in_order(threads):
    assert run_job(Collect(), [(0, 90), (90, 200)], Budget(), threads=threads) == tuple(range(200))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_the_earliest_exception_or_answer_wins(threads):
    with pytest.raises(KeyError, match=r"^70$"):
        run_job(Collect(failing=range(70, 200)), [(0, 200)], Budget(), threads=threads)
    job = Collect(failing=range(120, 200), wanted=range(70, 200))
    assert run_job(job, [(0, 200)], Budget(), threads=threads) == tuple(range(71))


def test_waiting_does_not_shrink_slices():
    """A slice waits so long for the GIL whenever another thread runs Python."""

    class Waiting(Collect):
        first_effort = 1000

        def advance(self, unit, before, effort):
            time.sleep(sys.getswitchinterval())
            return (effort,), unit - 1 or None

    assert run_job(Waiting(), [30], Budget(), threads=1)[-1] >= Waiting.first_effort


def test_a_limit_saves_and_any_thread_count_resumes(tmp_path):
    stops = 0
    while True:
        try:
            result = run_job(
                Collect(),
                [(0, 900)],
                Budget(0.03),
                threads=1 + stops % 3,
                checkpoint=tmp_path / "c",
            )
            break
        except LimitReached as limit:
            partial, stops = limit.partial, stops + 1
        assert list(partial) == sorted(set(partial))
    assert stops > 0
    assert result == tuple(range(900))


@pytest.mark.parametrize("limit", [-1, float("nan"), "soon"])
def test_bad_limits_are_refused(limit):
    with pytest.raises(InputError, match="time_limit"):
        Budget(time_limit=limit)
    with pytest.raises(InputError, match="memory_limit"):
        Budget(memory_limit=limit)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_pool_works_after_a_fork():
    in_parallel(abs, 3)
    child = os.fork()
    if child == 0:
        os._exit(sum(in_parallel(abs, 4)))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 6
