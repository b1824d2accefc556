"""The SIMD type for kernels: 1 to 64 integers of one type, worked on at once.

LLVM maps a vector to whatever registers the processor has, so code written with it is right
everywhere; 512 bits is a good width to ask for. Everything here is callable from kernels only.

    pixels = vector.load(row, column, 64)       # the lane type is the array's
    lit = pixels != 0                           # a uint64 with bit i set for lane i
    count += vector.compress_store(out, count, pixels + 1, lit)

- `+ - * & | ^ ~ << >>` work lane by lane and wrap round. One side may be an integer, which is
  cast to the lane type. Shift distances count modulo the lane's width.
- `== != < <= > >=` give a bit mask. They and `>>` follow the lane type's signedness.
- Lane counts are constants: literals or module-level integers.
- Arrays are C-contiguous and indexed as if flat. Nothing wraps round or checks bounds, except
  under `NUMBA_BOUNDSCHECK=1`: leave room for a whole vector after the last index used.
"""

from typing import Any, TypeAlias

from clew._core.jit import cgutils, intrinsic, ir, types
from clew._core.lazy import lazy_module

_errors = lazy_module("numba.core.errors")
_shuffle = lazy_module("clew._core.simd.shuffle")
_type = lazy_module("clew._core.simd.vector_type")

Vector: TypeAlias = Any
"""For annotations. Vectors exist only inside compiled code."""


def _constant(count: Any) -> int:
    if not isinstance(count, types.IntegerLiteral):
        raise _errors.TypingError("a lane count must be a constant")
    return int(count.literal_value)


def _lane_of(array: Any) -> Any:
    if not isinstance(array, types.Array) or array.layout != "C":
        raise _errors.TypingError("vectors need a C-contiguous array")
    return array.dtype


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """Point at `array[index]`, a call's first two arguments, where `count` items must lie."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


@intrinsic
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`load(array, index, count)`: the `count` items from `index` on."""
    kind = _type.VectorType(_lane_of(array), _constant(count))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, signature, values, kind.count)
        pointer = builder.bitcast(pointer, kind.llvm.as_pointer())
        return builder.load(pointer, align=1, typ=kind.llvm)

    return kind(array, index, count), emit


def _check_storable(array: Any, value: Any) -> None:
    if _lane_of(array) != value.lane or not array.mutable:
        raise _errors.TypingError(f"cannot store {value} in {array}")


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`store(array, index, vector)`: write every lane, from `index` on."""
    _check_storable(array, value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _address(context, builder, signature, values, value.count)
        _shuffle.emit_store(builder, values[2], pointer)

    return types.void(array, index, value), emit


@intrinsic
def compress_store(typing: Any, array: Any, index: Any, value: Any, mask: Any) -> Any:
    """`compress_store(array, index, vector, mask)`: write the picked lanes side by side.

    Returns how many there were. What follows them, up to a whole vector from `index`, may be
    overwritten with junk.
    """
    _check_storable(array, value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, signature, values, value.count)
        return _shuffle.emit_compress_store(context, builder, values[2], values[3], pointer)

    return types.int64(array, index, value, _type.MASK), emit


@intrinsic
def splat(typing: Any, value: Any, dtype: Any, count: Any) -> Any:
    """`splat(value, np.uint8, count)`: one integer in every lane."""
    kind = _type.VectorType(dtype.instance_type, _constant(count))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _type.as_vector(context, builder, values[0], value, kind)

    return kind(value, dtype, count), emit


@intrinsic
def lane_numbers(typing: Any, dtype: Any, count: Any) -> Any:
    """`lane_numbers(np.int32, count)`: the vector 0, 1, 2 and so on."""
    kind = _type.VectorType(dtype.instance_type, _constant(count))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.Constant(kind.llvm, list(range(kind.count)))

    return kind(dtype, count), emit


@intrinsic
def lane(typing: Any, value: Any, index: Any) -> Any:
    """`lane(vector, index)`: the integer in one lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(values[0], builder.urem(values[1], _long(value.count)))

    return value.lane(value, types.uint64), emit


def _long(number: int) -> Any:
    return ir.IntType(64)(number)


@intrinsic
def select(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`select(mask, a, b)`: lanes of `a` where the mask is set, else of `b`.

    One of the two may be an integer.
    """
    kind = _type.common_type(chosen, otherwise)
    if kind is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(
            _type.to_flags(builder, values[0], kind.count),
            _type.as_vector(context, builder, values[1], chosen, kind),
            _type.as_vector(context, builder, values[2], otherwise, kind),
        )

    return kind(_type.MASK, chosen, otherwise), emit


def _extreme(name: str, left: Any, right: Any) -> Any:
    kind = _type.common_type(left, right)
    if kind is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _type.call_llvm(
            builder,
            f"llvm.{'s' if kind.lane.signed else 'u'}{name}",
            kind.llvm,
            _type.as_vector(context, builder, values[0], left, kind),
            _type.as_vector(context, builder, values[1], right, kind),
        )

    return kind(left, right), emit


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    """`minimum(a, b)`, lane by lane. One of the two may be an integer."""
    return _extreme("min", left, right)


@intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    """`maximum(a, b)`, lane by lane. One of the two may be an integer."""
    return _extreme("max", left, right)


def _resize(builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if wanted.lane.bitwidth < given.lane.bitwidth:
        return builder.trunc(value, wanted.llvm)
    return (builder.sext if given.lane.signed else builder.zext)(value, wanted.llvm)


@intrinsic
def convert(typing: Any, value: Any, dtype: Any) -> Any:
    """`convert(vector, np.int32)`: widen or narrow each lane, as `astype` does."""
    kind = _type.VectorType(dtype.instance_type, value.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _resize(builder, values[0], value, kind)

    return kind(value, dtype), emit


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """`total(vector)`: the sum of the lanes, as an int64."""
    wide = _type.VectorType(types.int64, value.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _resize(builder, values[0], value, wide)
        return _type.call_llvm(builder, "llvm.vector.reduce.add", ir.IntType(64), lanes)

    return types.int64(value), emit


@intrinsic
def shuffle(typing: Any, source: Any, order: Any) -> Any:
    """`shuffle(source, order)`: lane i is `source[order[i] % lanes]`, with `order` unsigned.

    The result has as many lanes as `order`. Fastest when `order` is known at compile time, such
    as `lane_numbers(...) - 1` or a load from a global array, or has the source's own type.
    """
    kind = _type.VectorType(source.lane, order.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = ir.Constant(order.llvm, [source.count] * order.count)
        return _shuffle.emit_shuffle(builder, values[0], builder.urem(values[1], lanes))

    return kind(source, order), emit


@intrinsic
def join(typing: Any, low: Any, high: Any) -> Any:
    """`join(a, b)`: the lanes of `a`, then those of the like vector `b`."""
    if low != high:
        return None
    kind = _type.VectorType(low.lane, 2 * low.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(*values, _type.lane_list(range(kind.count)))

    return kind(low, high), emit
