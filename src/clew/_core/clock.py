"""Python's monotonic clock, for kernels whose steps may take any time."""

import sys
from typing import Any

from clew._core.jit import call_external, cgutils, intrinsic, ir, types


@intrinsic
def nanoseconds(_typing: Any) -> Any:
    """What `time.monotonic_ns` gives. It costs about as much as a few dozen instructions."""

    def build(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        # Neither function needs the GIL.
        if sys.version_info < (3, 13):
            return call_external(builder, "_PyTime_GetMonotonicClock", ir.IntType(64))
        reading = cgutils.alloca_once(builder, ir.IntType(64))
        call_external(builder, "PyTime_MonotonicRaw", ir.IntType(32), reading)
        return builder.load(reading)

    return types.int64(), build
