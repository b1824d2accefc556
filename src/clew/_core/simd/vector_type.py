"""Teach Numba the vector type and its operators. Kernels import `clew._core.simd.vector`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

MASK = types.uint64
MOST_LANES = 64  # a comparison's result must fit in MASK


class VectorType(types.Type):  # type: ignore[misc]
    """`count` integers of type `lane`, held as one LLVM vector."""

    def __init__(self, lane: Any, count: int) -> None:
        if not isinstance(lane, types.Integer) or not 1 <= count <= MOST_LANES:
            raise TypeError(f"a vector is 1 to {MOST_LANES} integers, not {count} of {lane}")
        self.lane = types.unliteral(lane)
        self.count = count
        super().__init__(name=f"Vector({self.lane}, {count})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.lane.bitwidth), self.count)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.llvm)


def lane_list(numbers: Any) -> Any:
    """The constant that tells `shufflevector` which lanes to take."""
    numbers = list(numbers)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(numbers)), numbers)


def as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: VectorType) -> Any:
    """Leave a vector as it is, and copy an integer to every lane."""
    if isinstance(given, VectorType):
        return value
    empty = ir.Constant(wanted.llvm, ir.Undefined)
    lane = context.cast(builder, value, given, wanted.lane)
    first = builder.insert_element(empty, lane, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, lane_list([0] * wanted.count))


def common_type(left: Any, right: Any) -> VectorType | None:
    """The type of an operation on two like vectors, or on a vector and an integer."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one, VectorType) and (other == one or isinstance(other, types.Integer)):
            return one
    return None


def to_mask(builder: Any, flags: Any) -> Any:
    """Pack a vector of one-bit flags into an integer, lane 0 lowest."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


def to_flags(builder: Any, mask: Any, count: int) -> Any:
    """Undo `to_mask`. LLVM drops a pair of these, so masks stay in vector registers."""
    bits = builder.trunc(mask, ir.IntType(count))
    return builder.bitcast(bits, ir.VectorType(ir.IntType(1), count))


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call an LLVM intrinsic whose name ends with the vector type of its first argument."""
    first = values[0].type
    signature = ir.FunctionType(result, [value.type for value in values])
    full_name = f"{name}.v{first.count}i{first.element.width}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), values
    )


Emitter = Callable[[Any, VectorType, Any, Any], Any]


def _binary(functions: tuple[Any, ...], emit: Emitter, *, compares: bool = False) -> None:
    def typer(left: Any, right: Any) -> Any:
        kind = common_type(left, right)
        return MASK if compares and kind else kind

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = common_type(*signature.args)
        assert kind is not None
        left, right = (
            as_vector(context, builder, value, given, kind)
            for value, given in zip(values, signature.args, strict=True)
        )
        return emit(builder, kind, left, right)

    for function in functions:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, VectorType, VectorType)(lower)
        lower_builtin(function, VectorType, types.Integer)(lower)
        lower_builtin(function, types.Integer, VectorType)(lower)


def _instruction(name: str) -> Emitter:
    return lambda builder, kind, left, right: getattr(builder, name)(left, right)


def _shift(leftwards: bool) -> Emitter:
    def emit(builder: Any, kind: VectorType, value: Any, distance: Any) -> Any:
        # LLVM leaves a shift by the lane's width or more undefined.
        limit = ir.Constant(kind.llvm, [kind.lane.bitwidth - 1] * kind.count)
        rightwards = builder.ashr if kind.lane.signed else builder.lshr
        return (builder.shl if leftwards else rightwards)(value, builder.and_(distance, limit))

    return emit


def _comparison(symbol: str) -> Emitter:
    def emit(builder: Any, kind: VectorType, left: Any, right: Any) -> Any:
        compare = builder.icmp_signed if kind.lane.signed else builder.icmp_unsigned
        return to_mask(builder, compare(symbol, left, right))

    return emit


def _unary(function: Any, instruction: str) -> None:
    def typer(value: Any) -> Any:
        return value if isinstance(value, VectorType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0])

    type_callable(function)(lambda context: typer)
    lower_builtin(function, VectorType)(lower)


_binary((operator.add, operator.iadd), _instruction("add"))
_binary((operator.sub, operator.isub), _instruction("sub"))
_binary((operator.mul, operator.imul), _instruction("mul"))
_binary((operator.and_, operator.iand), _instruction("and_"))
_binary((operator.or_, operator.ior), _instruction("or_"))
_binary((operator.xor, operator.ixor), _instruction("xor"))
_binary((operator.lshift, operator.ilshift), _shift(leftwards=True))
_binary((operator.rshift, operator.irshift), _shift(leftwards=False))
_binary((operator.eq,), _comparison("=="), compares=True)
_binary((operator.ne,), _comparison("!="), compares=True)
_binary((operator.lt,), _comparison("<"), compares=True)
_binary((operator.le,), _comparison("<="), compares=True)
_binary((operator.gt,), _comparison(">"), compares=True)
_binary((operator.ge,), _comparison(">="), compares=True)
_unary(operator.invert, "not_")
_unary(operator.neg, "neg")
