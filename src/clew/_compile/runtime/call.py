"""How a kernel calls a compiled step function."""

from typing import Any

from clew._compile.status import INTERRUPTED
from clew._core.bits import item_pointer
from clew._core.jit import intrinsic, ir, types


def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, data, states, state_at, out, out_at, room, *registers = arguments
    word = ir.IntType(64)

    def pointer(place: int, array: Any, index: Any) -> Any:
        return item_pointer(context, builder, signature.args[place], array, index)

    passed = [
        pointer(1, data, word(0)),
        pointer(2, states, state_at),
        pointer(4, out, out_at),
        room,
    ]
    passed += [pointer(7, array, word(0)) for array in registers]
    shape = ir.FunctionType(word, [value.type for value in passed])
    return builder.call(builder.inttoptr(address, shape.as_pointer()), passed)


def _passed_on(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    [count] = arguments
    with builder.if_then(builder.icmp_signed("==", count, count.type(INTERRUPTED)), likely=False):
        context.call_conv.return_exc(builder)
    return count


def _call_and_pass_on(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _passed_on(context, builder, signature, [_call(context, builder, signature, arguments)])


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
    Returns the number of records, or a negative status, after which the room holds rubbish; but
    after FULL it holds the first records. Slow steps poll, and an exception from that leaves the
    kernel at once, as one from `poll` does.
    """

    word = types.int64
    return word(word, data, states, word, out, word, word), _call_and_pass_on


@intrinsic
def call_recursive_step(
    _typing: Any,
    _address: Any,
    data: Any,
    states: Any,
    _state_at: Any,
    out: Any,
    _out_at: Any,
    _room: Any,
    registers: Any,
) -> Any:
    """Like `call_step`, for a recursive step, with its int64 `registers`.

    The kernel can save its place first, but must then give any negative status to `passed_on`.
    """
    word = types.int64
    return word(word, data, states, word, out, word, word, registers), _call


@intrinsic
def passed_on(_typing: Any, _status: Any) -> Any:
    """The status itself. If it says that a poll has raised, that exception leaves the kernel."""
    return types.int64(types.int64), _passed_on
