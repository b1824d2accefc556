"""Python's operators, on values of any type. `bytecode` names these functions and those listed."""

from collections.abc import Sequence
from types import UnionType
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering import (
    arithmetic,
    comparisons,
    int128,
    lists,
    memory,
    sequences,
)
from clew._compile.lowering.attributes import attribute
from clew._compile.lowering.builtin import length, truth
from clew._compile.lowering.displays import (
    build_dict,
    build_keywords,
    build_list,
    build_pairs,
    build_set,
    build_slice,
    build_tuple,
    merge_keywords,
    tuple_of,
    unpack,
    unpack_starred,
)
from clew._compile.lowering.formatting import build_string, format_value, percent
from clew._compile.lowering.iteration import iterator
from clew._compile.lowering.objects import is_custom, set_attribute, special, underlying
from clew._compile.lowering.reflection import is_instance
from clew._compile.lowering.subscripts import (
    ANNOTATION,
    contains,
    delete_item,
    get_item,
    is_annotation,
    sequence_type,
    set_item,
    type_error,
)
from clew._compile.prelude import dicts, editing, protocols, sets
from clew._compile.status import Unsupported
from clew._compile.types.shapes import HIGHEST, SETS
from clew._compile.types.values import (
    NONE,
    Call,
    Internal,
    Label,
    Num,
    Outcome,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    boolean,
    contents_of,
    integer,
    is_huge,
    is_number,
    named,
)

__all__ = [
    "attribute",
    "build_dict",
    "build_keywords",
    "build_list",
    "build_pairs",
    "build_set",
    "build_slice",
    "build_string",
    "build_tuple",
    "contains",
    "delete_item",
    "format_value",
    "get_item",
    "is_instance",
    "iterator",
    "length",
    "merge_keywords",
    "set_attribute",
    "set_item",
    "truth",
    "tuple_of",
    "unpack",
    "unpack_starred",
]

_MOST_REPEATS_APART = 8
_SET_OPERATIONS = {
    "|": sets.union,
    "&": sets.intersection,
    "-": sets.difference,
    "^": sets.symmetric_difference,
}
_BINARY_NAMES = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
    "@": "matmul",
}
_UNARY_NAMES = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_VIEWS = (sequences.KEYS, sequences.ITEMS)


class _Summands(Internal):
    """The family of sequences that are yet to be joined."""


def negation(code: Context, value: Value) -> Value:
    return boolean(code.negate(comparisons.truth(code, value)))


def identical(code: Context, left: Value, right: Value) -> Value:
    return boolean(comparisons.identical(code, left, right))


def is_in_display(code: Context, wanted: Value, *items: Value) -> Outcome:
    """`wanted in {*items}`. Whole numbers and strings are just compared."""
    if all(each.family in (int, bool, str) for each in (wanted, *items)):
        return contains(code, wanted, Tup(items))
    return Call(sets.is_in_set_of, [Tup(items), wanted])


def unary(code: Context, value: Value, symbol: str) -> Outcome:
    if method := special(code, value, _UNARY_NAMES[symbol]):
        return Call(method, [value])
    if isinstance(value := contents_of(value), Num) and is_number(value):
        return arithmetic.unary(code, symbol, value)
    if isinstance(value, Static) and is_huge(value) and symbol == "-":
        return code.literal(-value.value)
    raise type_error(f"it applies `{symbol}` to {named(value)}", value)


def partial_sum(code: Context, left: Value, right: Value) -> Outcome:
    """A `+` whose result is only ever the left operand of another."""
    parts = _summands(code, left, right)
    if parts and any(isinstance(part, Span) for part in parts):
        return Struct(parts, _Summands)
    return binary(code, left, right, "+")


def _summands(code: Context, left: Value, right: Value) -> list[Value] | None:
    """The tuples, strings or bytes that a `+` joins, if it joins such."""
    values = [
        *(left.items if isinstance(left, Struct) and left.family is _Summands else [left]),
        right,
    ]
    families = {sequence_type(each) for each in values}
    if len(families) > 1 or families.pop() in (None, list):
        return None
    is_overloaded = special(code, left, "__add__") or special(code, right, "__radd__")
    return None if is_overloaded else [contents_of(each) for each in values]


def _joined(code: Context, values: Any) -> Value:
    parts = [memory.sequence(code, each) for each in values]
    return sequences.concatenated(code, sequence_type(values[0]) or tuple, parts)


def binary(code: Context, left: Value, right: Value, operator: str) -> Outcome:
    symbol = operator.removesuffix("=")
    in_place = symbol != operator
    if isinstance(left, Num) and isinstance(right, Num) and is_number(left) and is_number(right):
        if symbol in ("/", "//", "%") and not (left.dtype or right.dtype) and code.has_handler():
            code.require(comparisons.truth(code, right), cause=ZeroDivisionError)
        is_users = code.frames[-1].scope is not None
        return arithmetic.binary(code, symbol, left, right, may_grow=is_users)
    if symbol == "%" and left.family is str:
        return percent(code, left, right)
    if in_place and (method := special(code, left, f"__i{_BINARY_NAMES[symbol]}__")):
        return Call(protocols.operate, [method, NONE, left, right])
    if symbol == "+" and (summands := _summands(code, left, right)):
        return _joined(code, summands)
    if isinstance(left, Struct) and left.family is _Summands:
        left = _joined(code, left.items)
    if is_custom(left) or is_custom(right):
        name = _BINARY_NAMES[symbol]
        if call := _overloaded(code, protocols.operate, left, right, f"__{name}__", f"__r{name}__"):
            return call
        inner = underlying(code, left), underlying(code, right)
        if in_place and inner[0] is not left and inner[0].family in (list, set, dict):
            raise Unsupported(
                f"it applies `{operator}` to {named(left)}", "call its method instead"
            )
        if inner != (left, right):
            return binary(code, *inner, operator)
    return _on_containers(code, left, right, symbol, in_place)


def _overloaded(
    code: Context, dispatch: Any, left: Value, right: Value, name: str, reflected: str
) -> Call | None:
    """The call that tries the operands' own methods, a subclass's first, if either has one."""
    forward, backward = special(code, left, name), special(code, right, reflected)
    if left.family is right.family and reflected.startswith("__r"):
        backward = None
    elif backward and left.family is not right.family and issubclass(right.family, left.family):
        is_inherited = getattr(right.family, reflected) is getattr(left.family, reflected, None)
        if not (is_inherited and reflected.startswith("__r")):
            return Call(dispatch, [backward, forward or NONE, right, left])
    if not (forward or backward):
        return None
    return Call(dispatch, [forward or NONE, backward or NONE, left, right])


def _on_containers(
    code: Context, left: Value, right: Value, symbol: str, in_place: bool
) -> Outcome:
    if is_huge(left) or is_huge(right):
        return _with_huge(code, symbol, left, right)
    if left.family in (*SETS, *_VIEWS) and symbol in _SET_OPERATIONS:
        operation = Static(_SET_OPERATIONS[symbol])
        return Call(sets.combined, [operation, left, right, boolean(in_place)])
    if symbol == "+" and {left.family, right.family} in ({Label}, {Label, str}):
        return Struct((), Label)
    if symbol == "|" and (classes := _union_of_classes(left, right)):
        return classes
    if symbol == "|" and (is_annotation(left) or is_annotation(right)):
        return ANNOTATION
    if symbol == "|" and left.family is dict and (in_place or right.family is dict):
        return Call(dicts.merged, [left, right, boolean(in_place)])
    if left.family is list and in_place and symbol in "+*":
        return Call(editing.extended if symbol == "+" else editing.multiplied, [left, right])
    if symbol == "+" and left.family is right.family is list:
        return lists.made_of(code, [memory.sequence(code, left), memory.sequence(code, right)])
    if symbol == "*" and (sequence_type(left) or sequence_type(right)):
        return _repeated(code, *((left, right) if sequence_type(left) else (right, left)))
    if symbol == "%" and left.family is bytes:
        raise Unsupported("it formats bytes")
    raise type_error(f"it applies `{symbol}` to {named(left)} and {named(right)}", left, right)


def _union_of_classes(left: Value, right: Value) -> Value | None:
    """`int | str`, as far as `isinstance` is concerned."""
    items = [*(memory.parts_of(left) if left.family is UnionType else [left]), right]
    is_plain = all(isinstance(item, Static) and isinstance(item.value, type) for item in items)
    return Struct(items, UnionType) if is_plain else None


def _with_huge(code: Context, symbol: str, left: Value, right: Value) -> Value:
    """Constants fold, and a mask or modulus wider than 64 bits leaves a natural number alone."""
    first, second = (getattr(each, "value", getattr(each, "word", None)) for each in (left, right))
    if isinstance(first, int) and isinstance(second, int):
        return int128.lengthened(code, arithmetic.fold(symbol, first, second))
    if isinstance(left, Num) and (left.kind, left.dtype) == ("int", None) and symbol in "&%":
        assert isinstance(second, int)
        is_natural = code.both(code.test("sge", left.word, 0), int(second > 0))
        code.require(is_natural, int128.failure(code, right).status)
        return (
            left if symbol == "%" else arithmetic.binary(code, "&", left, integer(second & HIGHEST))
        )
    raise int128.failure(code, left, right)


def _repeated(code: Context, value: Value, count: Value) -> Value:
    items, times = memory.sequence(code, value), arithmetic.as_index(code, count)
    if value.family is list:
        return lists.repeated(code, items, times)
    if isinstance(value, Tup) and isinstance(times, int) and times <= _MOST_REPEATS_APART:
        return Tup(value.items * times)
    return sequences.repeated(code, items, times, memory.item_shape(items))


def compare(code: Context, left: Value, right: Value, symbol: str) -> Outcome:
    is_equality = symbol in ("==", "!=")
    if is_custom(left) or is_custom(right):
        names = comparisons.ORDERINGS.get(symbol) or ("__ne__", "__ne__")
        if symbol != "==" and (call := _overloaded(code, protocols.operate, left, right, *names)):
            return call
        if is_equality and not comparisons.are_alike(code, left, right):
            dispatch = protocols.equals if symbol == "==" else protocols.differs
            if call := _overloaded(code, dispatch, left, right, "__eq__", "__eq__"):
                return call
        if not is_equality or any(issubclass(v.family, (dict, *SETS)) for v in (left, right)):
            left, right = underlying(code, left), underlying(code, right)
    if left.family in (*SETS, *_VIEWS) and right.family in (*SETS, *_VIEWS):
        if symbol == "!=":
            return Call(sets.differ, [left, right])
        operands = [right, left] if ">" in symbol else [left, right]
        return Call(sets.compare, [*operands, boolean("=" in symbol), boolean(symbol != "==")])
    if is_equality and left.family is right.family is dict:
        return Call(dicts.compare, [left, right, boolean(symbol == "==")])
    flag = comparisons.relation(code, symbol, left, right)
    return Num("bool", flag, arithmetic.comparison_dtype(left, right))


def set_global(code: Context, *operands: Any) -> Value:
    """The operands are the value, unless the global is deleted, and its name."""
    *value, name = operands
    if not value:
        raise Unsupported(f"it deletes the global `{name}`", "assign None to it")
    read = Read(code.frames[-1].scope, "global", name)
    code.assign(read, value[0], f"it changes the global `{name}`, a side effect")
    return NONE


def super_attribute(
    code: Context, _super: Value, after: Value, instance: Value, name: str
) -> Outcome:
    return attribute(code, Struct([after, instance], super), name)


def import_module(code: Context, level: Value, names: Value, name: str) -> Value:
    if getattr(level, "word", None) != 0:
        raise Unsupported("it makes a relative import", "import it at the top")
    module = code.plain(Read(None, "module", name))
    return (
        module if isinstance(names, Tup) else code.plain(Read(None, "module", name.split(".")[0]))
    )


def is_sequence(code: Context, value: Value) -> Value:
    """Whether a sequence pattern may match."""
    if issubclass(value.family, Internal):
        raise Unsupported(f"it matches {named(value)}")
    is_text = issubclass(value.family, str | bytes | bytearray)
    return boolean(code.is_subclass(value.family, Sequence) and not is_text)
