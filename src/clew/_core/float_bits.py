"""A float from its bits and back, so that kernels can keep floats in rows of integers.

The bits of floats that are not negative are in the same order as the floats.
"""

from typing import Any

from clew._core.jit import intrinsic, types


def _reinterpret(source: str, target: str) -> Any:
    def definition(_typing: Any, _value: Any) -> Any:
        given, wanted = getattr(types, source), getattr(types, target)

        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(wanted))

        return wanted(given), build

    return intrinsic(definition)


as_float = _reinterpret("int64", "float64")
as_word = _reinterpret("float64", "int64")
