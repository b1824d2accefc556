"""Each call looks for Ctrl-C at least once for every so many cells, and leaves nothing broken."""

import signal
import threading

import numpy as np
import pytest

from benchmarks import grids
from clew import grid
from clew._core.cancellation import checking
from clew.grid.regions.ranks import off_thread

SIDE = 3000  # a little over the eight million cells that may pass between two polls


def measured(image):
    labels = grid.label(image).labels
    return lambda: grid.Regions(labels, int(labels.max()), threads=1).sizes


# Each call, and how many passes over the cells it makes.
CALLS = {
    "label": (lambda image: lambda: grid.label(image, threads=1).labels, 2),
    "row pairs": (lambda image: lambda: grid.label(image, 8, threads=1).labels, 2),
    "rooms": (lambda image: lambda: grid.label_rooms(image * np.uint8(3), threads=1).labels, 5),
    "fill": (lambda image: lambda: grid.fill(image, np.argwhere(image[:9])[0], 8), 2),
    "extrema": (lambda image: lambda: grid.extrema(image, threads=1).peaks.labels, 7),
    "measures": (measured, 1),
    "holes": (lambda image: lambda: grid.fill_holes(image), 2),
    "keep": (lambda image: lambda: grid.label(image, wrap=True, threads=1).keep(3).labels, 5),
    "table": (lambda image: lambda: grid.measure(image.view("u1"), image)["intensity_sum"], 2),
    "contacts": (lambda image: lambda: grid.contacts(image + np.uint8(1), threads=1).counts, 2),
    "watershed": (lambda image: lambda: grid.watershed(image, np.eye(SIDE, dtype="i4")), 12),
    "euclidean": (lambda image: lambda: grid.euclidean_distances(image, threads=1), 3),
}


@pytest.fixture(scope="module")
def image():
    return grids.noise((SIDE, SIDE), 0.6)


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_is_heard_in_every_pass(name, image):
    prepare, passes = CALLS[name]
    call, polls = prepare(image), []
    expected = call()
    with checking(lambda: polls.append(None)):
        call()
    assert len(polls) >= passes

    def press():
        polls.append(None)
        signal.raise_signal(signal.SIGINT)

    polls.clear()
    with pytest.raises(KeyboardInterrupt), checking(press):
        call()
    assert len(polls) == 1
    assert np.array_equal(call(), expected)


def test_ctrl_c_does_not_wait_for_a_long_sort():
    may_end, ended = threading.Event(), []

    def sort():
        may_end.wait(0.1)  # for the caller to begin waiting
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        ended.append(may_end.wait(60))

    with pytest.raises(KeyboardInterrupt):
        off_thread(sort, 10**9)
    assert not ended
    may_end.set()
