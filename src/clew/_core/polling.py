"""Stopping a long kernel, on Ctrl-C or when its caller gives up.

Python hears a signal only between bytecodes, so a kernel that may run for long calls `poll` every
few milliseconds. An exception then ends the kernel at once, and leaves its arrays as they are.
"""

from typing import Any

from clew._core import cancellation, linker
from clew._core.jit import call_external, cgutils, inline, intrinsic, ir, types

#: Steps of a few nanoseconds between two polls. A poll takes the GIL, so it must be rare.
STEPS_PER_POLL = 1 << 20

linker.symbols["clew_check_cancelled"] = id(cancellation.check)


@intrinsic
def poll(_typing: Any) -> Any:
    """Run Python's signal handlers and `cancellation.check`, and leave if either raises."""

    def emit(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        byte, status, void = ir.IntType(8), ir.IntType(32), ir.VoidType()
        pointer, module = byte.as_pointer(), builder.module
        name = "clew_check_cancelled"
        check = module.globals.get(name) or ir.GlobalVariable(module, byte, name)
        state = call_external(builder, "PyGILState_Ensure", status)
        outcome = call_external(builder, "PyObject_CallNoArgs", pointer, check)
        call_external(builder, "Py_DecRef", void, outcome)
        call_external(builder, "PyGILState_Release", void, state)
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
