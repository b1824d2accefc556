"""Single machine instructions on integers and addresses, for kernels."""

from typing import Any

from clew._core.jit import call_external, cgutils, intrinsic, ir, types


def _counter(instruction: str) -> Any:
    """Make the primitive that counts bits of an integer, in its own width, into an int64."""

    def definition(_typing: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            zero_is_undefined = [] if instruction == "ctpop" else [cgutils.false_bit]
            count = getattr(builder, instruction)(arguments[0], *zero_is_undefined)
            return context.cast(builder, count, types.unliteral(value), types.int64)

        return (types.int64(value), build) if isinstance(value, types.Integer) else None

    return intrinsic(definition)


popcount = _counter("ctpop")
trailing_zeros = _counter("cttz")  # of zero: the width in bits
leading_zeros = _counter("ctlz")


@intrinsic
def unsigned(_typing: Any, value: Any) -> Any:
    """An integer as uint64. As an index, it spares Numba's test for counting from the end."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], value, types.uint64)

    return types.uint64(value), build


@intrinsic
def signed(_typing: Any, value: Any) -> Any:
    """An integer as int64, since mixing uint64 with int64 gives a float."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], value, types.int64)

    return types.int64(value), build


@intrinsic
def multiply_high(_typing: Any, _left: Any, _right: Any) -> Any:
    """The upper 64 bits of an unsigned product, as int64. It scales a hash to any range."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.uint64), build


@intrinsic
def select(typing: Any, _condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose between two numbers without a branch, where the choice is hard to predict."""
    kind = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), build


def item_pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """Within an intrinsic, the address of a contiguous array's item, by its flat index."""
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@intrinsic
def prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    """Start loading a contiguous array's item, by its flat index. Any index is safe."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(
            item_pointer(context, builder, array, *arguments), cgutils.voidptr_t
        )
        flag = ir.IntType(32)
        hints = flag(0), flag(3), flag(1)  # read, keep, data
        call_external(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)
        return context.get_dummy_value()

    return types.none(array, types.int64), build
