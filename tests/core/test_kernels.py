"""Calling kernels: their entry points read Python's objects directly."""

import enum
import os
import pickle
import signal
import subprocess
import sys
import threading
from typing import Any, NamedTuple

import numpy as np
import pytest

from clew._core.cancellation import checking
from clew._core.jit import kernel


class Pair(NamedTuple):
    first: Any
    second: Any


class Swapped(NamedTuple):
    second: Any
    first: Any


@kernel
def same(value):
    return value


@kernel
def corners(grid):
    return grid[0, -1], grid[-1, 0], grid.size


@kernel
def first_of(pair, more=0):
    if pair.first < 0:
        raise ValueError("negative")
    return pair.first + more


def test_each_scalar_keeps_its_value_whatever_was_compiled_before():
    big = enum.IntEnum("Big", {"ONE": 2**40}).ONE
    values = [1, True, 1.5, None, 2**63 - 1, 2**63, 2**64 - 1, -(2**63), big, (1, (2.5, False))]
    values += [np.int8(-3), np.uint32(2**32 - 1), np.float32(0.25), np.True_, np.longlong(-7)]
    for value in values * 2:
        assert same(value) == value
    assert [type(same(value)) for value in (1, True, 1.0)] == [int, bool, float]
    for value in (2**64, -(2**63) - 1):
        with pytest.raises(OverflowError):
            same(value)


def test_arrays_of_every_layout_are_read_as_numpy_reads_them():
    grid = np.arange(24).reshape(4, 6)
    unaligned = np.frombuffer(b"\0" + grid.tobytes(), grid.dtype, offset=1).reshape(4, 6)
    grids = [grid, grid.T, grid[::-2, 1::2], unaligned, np.broadcast_to(grid[0], (3, 6))]
    grids += [grid.astype("q"), grid.astype(np.float64), pickle.loads(pickle.dumps(grid))]
    for each in [*grids, grid.view(np.recarray)] * 2:
        assert corners(each) == (each[0, -1], each[-1, 0], each.size)
    for refused in (grid.astype(grid.dtype.newbyteorder()), grid.astype(object), grid.tolist()):
        with pytest.raises(TypeError, match="cannot take"):
            corners(refused)


def test_named_tuples_defaults_and_exceptions():
    assert [first_of(Pair(1, 2)), first_of(Swapped(1, 2)), first_of(Pair(1, 2), 5)] == [1, 2, 6]
    with pytest.raises(ValueError, match="negative"):
        first_of(Pair(-1, 2))
    with pytest.raises(TypeError, match="3 arguments"):
        first_of(1, 2, 3)


def test_arrays_of_records_are_told_apart_by_their_fields():
    cost_of = kernel(lambda records: records[1].cost)
    for fields in ([("size", "i8"), ("cost", "f8")], [("cost", "f8"), ("size", "i4")]) * 2:
        records = np.zeros(2, fields)
        records["cost"] = 1.5, 2.5
        assert cost_of(records) == 2.5


def test_a_call_keeps_no_reference():
    grid = np.ones((2, 2), np.int64)
    corners(grid)
    before = sys.getrefcount(grid), sys.getrefcount(None)
    for _ in range(10_000):
        corners(grid), same(None)
    assert sys.getrefcount(grid) == before[0]
    assert abs(sys.getrefcount(None) - before[1]) < 1000


def test_ctrl_c_does_not_wait_for_the_compiler():
    from numba.core import event

    is_compiling, may_go_on, passes = threading.Event(), threading.Event(), []

    class Stall(event.Listener):
        def on_start(self, _):
            passes.append(None)
            is_compiling.set()
            may_go_on.wait(60)

        def on_end(self, _):
            pass

    def press():
        if is_compiling.is_set():
            signal.raise_signal(signal.SIGINT)

    same(1)
    add = kernel(lambda number: number + 1)
    with event.install_listener("numba:run_pass", Stall()):
        with pytest.raises(KeyboardInterrupt), checking(press):
            add(1)
        may_go_on.set()
        for thread in threading.enumerate():
            if thread.name == "clew compiler":
                thread.join()
    assert len(passes) <= 2
    assert add(1) == 2


@pytest.mark.parametrize(
    "hide", ["del numba.core.codegen.JITCodeLibrary", "numba.core.codegen.JITCodeLibrary = object"]
)
def test_answers_stay_right_if_numba_moves_its_internals(tmp_path, hide):
    script = f"""
import numba, numba.core.registry, numpy as np
numba.njit(lambda: 0)()
{hide}
from clew import grid
print(grid.distances([[1, 1, 1], [0, 0, 1]], (0, 0)).tolist())
"""
    settings = os.environ | {"CLEW_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True)
    assert run.stdout.strip() == b"[[0, 1, 2], [-1, -1, 3]]"
    assert b"cannot cache" in run.stderr
