"""The items of NumPy arrays and of bytes, which keep their own width in memory."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clew._compile.lowering import arithmetic
from clew._compile.lowering.emitter import Emitter
from clew._compile.status import Unsupported
from clew._compile.types import shapes, tables
from clew._compile.types.values import Array, Num, Value, Word, named

if TYPE_CHECKING:
    from clew._compile.frontend.context import Context


def _types(array: Array) -> tuple[np.dtype[Any], str]:
    dtype = np.dtype("uint8" if array.family is not np.ndarray else array.dtype)
    return dtype, "double" if dtype.kind == "f" else f"i{8 * dtype.itemsize}"


def _address(code: Emitter, array: Array, index: Word) -> str:
    for size in array.sizes[1:]:
        index = code.multiply(index, size)
    return code.value(f"getelementptr {_types(array)[1]}, ptr {array.start}, i64 {index}")


def rows(code: Emitter, array: Array, first: Word, count: Word) -> Array:
    """A slice along the first axis."""
    return Array(array.family, array.dtype, _address(code, array, first), [count, *array.sizes[1:]])


def item(code: "Context", array: Array, index: Word) -> Value:
    """A number, or a row, by an index that is in range."""
    dtype, llvm_type = _types(array)
    address = _address(code, array, index)
    if len(array.sizes) > 1:
        return Array(array.family, array.dtype, address, array.sizes[1:])
    word: Word = code.value(f"load {llvm_type}, ptr {address}")
    if dtype.kind == "U":
        code.require(code.value(f"icmp ne i32 {word}, 0"))  # which is the empty string
        code.inferred.note_numpy_strings()
        character = Num("char", code.value(f"zext i32 {word} to i64"))
        character.is_from_array = True
        return character
    scalar = shapes.INT if array.family is not np.ndarray else tables.scalar_of(dtype)
    if dtype.kind == "b":
        word = code.value(f"icmp ne i8 {word}, 0")
    elif dtype.kind == "f":
        arithmetic.not_nan(code, word)
    elif dtype.itemsize < 8:
        word = code.value(f"{'sext' if dtype.kind == 'i' else 'zext'} {llvm_type} {word} to i64")
    elif dtype.kind == "u":
        code.require(code.test("sge", word, 0))
    return Num(scalar.kind, word, scalar.dtype)


def assign(code: Emitter, array: Array, index: Word, value: Value) -> None:
    """Write a number at an index that is in range. One that does not fit is left to Python."""
    dtype, llvm_type = _types(array)
    kinds = {"b": ("bool", "int"), "f": ("bool", "int", "float"), "U": ("char",)}
    if not isinstance(value, Num) or value.kind not in kinds.get(dtype.kind, ("bool", "int")):
        raise Unsupported(f"it stores {named(value)} in an array of {dtype}", "convert it first")
    if dtype.kind == "f":
        word = arithmetic.real(code, value)
    else:
        word = code.widen(value.word) if value.kind == "bool" else value.word
        if dtype.kind == "b":
            word = code.widen(code.test("ne", word, 0))
        elif dtype.kind != "U":
            limits = np.iinfo(dtype)
            code.require(code.test("sge", word, int(limits.min)))
            code.require(code.test("sle", word, min(int(limits.max), shapes.HIGHEST)))
        if dtype.itemsize < 8:
            word = code.value(f"trunc i64 {word} to {llvm_type}")
    code.lines.append(f"store {llvm_type} {word}, ptr {_address(code, array, index)}")
