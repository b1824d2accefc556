import signal

import numpy as np
import pytest

from clew import LimitReached
from clew._core.cancellation import checking
from clew._core.jit import kernel
from clew._core.polling import STEPS_PER_POLL, poll_after
from clew._run.threads import in_parallel


@kernel
def count_for_ever(counter):
    steps = 0
    while True:
        counter[0] += 1
        steps = poll_after(steps + 1)


def test_a_check_ends_a_kernel_at_its_next_poll():
    def refuse():
        if counter[0]:  # checks are also made while the kernel compiles
            raise LimitReached("enough")

    counter = np.zeros(1, np.int64)
    with pytest.raises(LimitReached, match="enough"), checking(refuse):
        count_for_ever(counter)
    assert counter[0] == STEPS_PER_POLL


def test_ctrl_c_ends_the_kernels_of_all_threads():
    counters, ended = np.zeros((3, 1), np.int64), []

    def work(part):
        try:
            count_for_ever(counters[part])
        finally:
            ended.append(part)

    def press_once_all_run():
        if counters.all():
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), checking(press_once_all_run):
        in_parallel(work, 3)
    assert sorted(ended) == [0, 1, 2]
