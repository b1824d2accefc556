"""LLVM code that moves lanes about: shuffles, and compression on each kind of processor."""

from typing import Any

import numba  # noqa: F401 (waits for another thread that is importing it)
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from clew._core.simd.vector_type import call_llvm, lane_list, to_flags

_BYTE, _WORD, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_GROUP = 8  # lanes compressed by one look-up in a table of 2**_GROUP orders


def emit_shuffle(builder: Any, source: Any, order: Any) -> Any:
    """Pick lanes one by one, a pattern that LLVM turns into the processor's own shuffle."""
    result = ir.Constant(ir.VectorType(source.type.element, order.type.count), ir.Undefined)
    for lane in map(_WORD, range(order.type.count)):
        picked = builder.extract_element(source, builder.extract_element(order, lane))
        result = builder.insert_element(result, picked, lane)
    return result


def emit_store(builder: Any, value: Any, pointer: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


def emit_compress_store(context: Any, builder: Any, value: Any, mask: Any, pointer: Any) -> Any:
    """Store the lanes that `mask` picks, then junk up to the full width; give their number."""
    count, width = value.type.count, value.type.element.width
    features = context.codegen().magic_tuple()[2].split(",")
    needed = "+avx512vl" if width >= 32 else "+avx512vbmi2"
    if needed in features and count * width in (128, 256, 512):
        # Compressing in a register and storing it all beats the compress-to-memory instruction.
        flags = to_flags(builder, mask, count)
        packed = call_llvm(
            builder, "llvm.experimental.vector.compress", value.type, value, flags, value
        )
        emit_store(builder, packed, pointer)
        return builder.ctpop(builder.and_(mask, _LONG(2**count - 1)))

    stored = _LONG(0)
    group = min(_GROUP, 256 // width)
    for first in range(0, count, group):
        lanes = range(first, min(first + group, count))
        part = builder.shuffle_vector(value, value, lane_list(lanes))
        picked = builder.and_(builder.lshr(mask, _LONG(first)), _LONG(2 ** len(lanes) - 1))
        shuffle = _shuffle_few_bytes if width == 8 and "+ssse3" in features else emit_shuffle
        packed = shuffle(builder, part, _packing_order(builder, picked, part.type))
        emit_store(builder, packed, builder.gep(pointer, [stored]))
        stored = builder.add(stored, builder.ctpop(picked))
    return stored


def _shuffle_few_bytes(builder: Any, source: Any, order: Any) -> Any:
    """Name x86's byte shuffle outright: LLVM does not find it for less than a whole register."""
    count = source.type.count
    padding = lane_list(lane % count for lane in range(16))
    padded = [builder.shuffle_vector(part, part, padding) for part in (source, order)]
    signature = ir.FunctionType(padded[0].type, [part.type for part in padded])
    shuffle = cgutils.get_or_insert_function(
        builder.module, signature, "llvm.x86.ssse3.pshuf.b.128"
    )
    whole = builder.call(shuffle, padded)
    return builder.shuffle_vector(whole, whole, lane_list(range(count)))


def _packing_order(builder: Any, mask: Any, kind: Any) -> Any:
    """Look up the numbers of the set bits of an 8-bit mask, as a vector of type `kind`."""
    name = "clew.packing_orders"
    table = builder.module.globals.get(name)
    if table is None:
        bits = np.arange(2**_GROUP)[:, None] >> np.arange(_GROUP) & 1
        orders = np.argsort(-bits, axis=1, kind="stable").astype(np.uint8)
        table = cgutils.global_constant(
            builder.module, name, cgutils.make_bytearray(orders.tobytes())
        )
    row = builder.gep(table, [_LONG(0), builder.mul(mask, _LONG(_GROUP))])
    narrow = ir.VectorType(_BYTE, kind.count)
    order = builder.load(builder.bitcast(row, narrow.as_pointer()), align=1, typ=narrow)
    return builder.zext(order, kind)
