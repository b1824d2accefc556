"""Atomic operations on items of contiguous integer arrays, for kernels that run together."""

import ctypes
import sys
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from clew._core.bits import item_pointer
from clew._core.jit import inline, intrinsic

_SPINS_BEFORE_YIELDING = 2000
_ARRIVED, _ROUND = 0, 16  # on different cache lines

if sys.platform == "win32":
    _yield_function = ctypes.windll.kernel32.SwitchToThread
else:
    _yield_function = ctypes.CDLL(None).sched_yield
binding.add_symbol("clew_yield", ctypes.cast(_yield_function, ctypes.c_void_p).value)


def _update(operation: str) -> Any:
    """Make the primitive `f(array, index, value)`: change an item, return its old value."""

    def definition(_typing: Any, array: Any, _index: Any, _value: Any) -> Any:
        name = "umin" if operation == "min" and not array.dtype.signed else operation

        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address = item_pointer(context, builder, array, *arguments[:2])
            return builder.atomic_rmw(name, address, arguments[2], "acq_rel")

        return array.dtype(array, types.int64, array.dtype), build

    return intrinsic(definition)


fetch_add = _update("add")
fetch_or = _update("or")
fetch_min = _update("min")
exchange = _update("xchg")


@intrinsic
def compare_exchange(_typing: Any, array: Any, _index: Any, _expected: Any, _value: Any) -> Any:
    """Store `value` if the item equals `expected`. Return what the item was."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = item_pointer(context, builder, array, *arguments[:2])
        outcome = builder.cmpxchg(address, *arguments[2:], "acq_rel", "acquire")
        return builder.extract_value(outcome, 0)

    return array.dtype(array, types.int64, array.dtype, array.dtype), build


@intrinsic
def load(_typing: Any, array: Any, _index: Any) -> Any:
    """Read an item that another thread may change, and see what it wrote before that."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = item_pointer(context, builder, array, *arguments)
        return builder.load_atomic(address, "acquire", array.dtype.bitwidth // 8)

    return array.dtype(array, types.int64), build


@intrinsic
def yield_core(_typing: Any) -> Any:
    """Let another thread have this core."""

    def build(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        shape = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, shape, "clew_yield"), [])
        return context.get_dummy_value()

    return types.none(), build


def new_barrier() -> NDArray[np.int64]:
    """The memory of a barrier, for `wait_for_all`."""
    return np.zeros(2 * _ROUND, np.int64)


@inline
def wait_for_all(barrier: NDArray[np.int64], threads: int) -> None:
    """Wait until all `threads` parts of one `in_parallel` call are here. It can be reused."""
    this_round = load(barrier, _ROUND)
    if fetch_add(barrier, _ARRIVED, 1) == threads - 1:
        exchange(barrier, _ARRIVED, 0)
        fetch_add(barrier, _ROUND, 1)
        return
    spins = 0
    while load(barrier, _ROUND) == this_round:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            yield_core()
