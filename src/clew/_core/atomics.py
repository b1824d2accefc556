"""Atomic operations on items of contiguous integer arrays, for kernels that run together."""

import ctypes
import sys
from typing import Any

from clew._core import linker
from clew._core.bits import item_pointer
from clew._core.jit import call_external, intrinsic, ir, types

if sys.platform == "win32":
    _yield_function = ctypes.windll.kernel32.SwitchToThread
else:
    _yield_function = ctypes.CDLL(None).sched_yield
linker.symbols["clew_yield"] = ctypes.cast(_yield_function, ctypes.c_void_p).value or 0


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
def publish(_typing: Any, array: Any, _index: Any, _value: Any) -> Any:
    """Write an item, so that a thread that reads it sees all that this one wrote before."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = item_pointer(context, builder, array, *arguments[:2])
        builder.store_atomic(arguments[2], address, "release", 8)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), build


@intrinsic
def yield_core(_typing: Any) -> Any:
    """Let another thread have this core."""

    def build(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        call_external(builder, "clew_yield", ir.IntType(32))
        return context.get_dummy_value()

    return types.none(), build
