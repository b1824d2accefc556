"""How a kernel calls a compiled step function."""

from typing import Any

from llvmlite import ir
from numba import types

from clew._core.bits import WORD, item_pointer
from clew._core.jit import intrinsic


@intrinsic
def call_step(
    _typing: Any,
    _address: Any,
    data: Any,
    states: Any,
    _state_at: Any,
    out: Any,
    _out_at: Any,
    _room: Any,
) -> Any:
    """Expand the state at flat index `state_at` into at most `room` records, from `out_at` on.

    The arrays are contiguous int64. They may be one array, if the state lies outside the room.
    Returns the number of records, or a negative status, after which the room holds rubbish.
    """

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address, data_array, state_array, state_at, out_array, out_at, room = arguments
        pointers = [
            item_pointer(context, builder, data, data_array, WORD(0)),
            item_pointer(context, builder, states, state_array, state_at),
            item_pointer(context, builder, out, out_array, out_at),
        ]
        shape = ir.FunctionType(WORD, [*(pointer.type for pointer in pointers), WORD])
        return builder.call(builder.inttoptr(address, shape.as_pointer()), [*pointers, room])

    word = types.int64
    return word(word, data, states, word, out, word, word), build
