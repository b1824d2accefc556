"""Arithmetic on vectors whose int64 lanes hold the bits of float64 numbers."""

from typing import Any

from clew._core.jit import intrinsic, ir


@intrinsic
def add_as_floats(_typing: Any, left: Any, right: Any) -> Any:
    """`add_as_floats(a, b)`: the bits of each lane's sum."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        floats = ir.VectorType(ir.DoubleType(), left.count)
        total = builder.fadd(*(builder.bitcast(value, floats) for value in values))
        return builder.bitcast(total, left.llvm)

    return left(left, right), emit
