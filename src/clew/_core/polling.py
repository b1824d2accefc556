"""Stopping a long kernel, on Ctrl-C or when its caller gives up.

Python hears a signal only between bytecodes, so a kernel that may run for long calls `poll` every
few milliseconds. An exception then ends the kernel at once, and leaves its arrays as they are.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from clew._core import cancellation
from clew._core.jit import inline, intrinsic

#: Steps of a few nanoseconds between two polls. A poll takes the GIL, so it must be rare.
STEPS_PER_POLL = 1 << 20

binding.add_symbol("clew_check_cancelled", id(cancellation.check))


@intrinsic
def poll(_typing: Any) -> Any:
    """Run Python's signal handlers and `cancellation.check`, and leave if either raises."""

    def emit(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        byte, status, void = ir.IntType(8), ir.IntType(32), ir.VoidType()
        pointer, module = byte.as_pointer(), builder.module

        def call(name: str, result: Any, *arguments: Any) -> Any:
            kind = ir.FunctionType(result, [argument.type for argument in arguments])
            return builder.call(cgutils.get_or_insert_function(module, kind, name), arguments)

        name = "clew_check_cancelled"
        check = module.globals.get(name) or ir.GlobalVariable(module, byte, name)
        state = call("PyGILState_Ensure", status)
        outcome = call("PyObject_CallNoArgs", pointer, check)
        call("Py_DecRef", void, outcome)
        call("PyGILState_Release", void, state)
        with builder.if_then(cgutils.is_null(builder, outcome), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.void(), emit


@inline
def poll_after(steps: int) -> int:
    """Poll if `steps` are enough since the last time, and return the count to go on with.

    A loop does `steps = poll_after(steps + work)`.
    """
    if steps < STEPS_PER_POLL:
        return steps
    poll()
    return 0
