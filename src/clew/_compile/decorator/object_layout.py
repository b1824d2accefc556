"""Code that reads and fills CPython's objects in place, without a call of the C API for each item.

The layouts of integers and strings differ between releases. So they are first tried on some known
objects, and if one is not as expected the C API is used after all.
"""

import ctypes
import sys

from clew._compile.lowering.emitter import Emitter
from clew._compile.types.values import Word

# Offsets within objects, in words. A list's items are behind a pointer.
CLASS, LENGTH = object.__basicsize__ // 8 - 1, object.__basicsize__ // 8
FLOAT_VALUE, LIST_ITEMS, TUPLE_ITEMS = LENGTH, LENGTH + 1, tuple.__basicsize__ // 8
_FIRST_DIGIT, _TEXT_FLAGS = LENGTH + 1, LENGTH + 2

_COMPACT_ASCII = 0x60  # among a string's flags
_ASCII_START = "".__sizeof__() - 1  # in bytes
_ONE_DIGIT_TAGS = 16  # since Python 3.12 the length is a tag, with the sign in its lowest two bits


def _low_half(thing: object, word: int) -> int:
    return ctypes.c_int32.from_address(id(thing) + 8 * word).value


def _has_lengths(*lengths: int) -> bool:
    found = [(_low_half(n, LENGTH), _low_half(n, _FIRST_DIGIT)) for n in (999, -999, 2**30 + 999)]
    return found == [(length, 999) for length in lengths]


def _is_ascii(text: str) -> bool:
    return _low_half(text, _TEXT_FLAGS) & _COMPACT_ASCII == _COMPACT_ASCII


_HAS_SIGNED_LENGTH = _has_lengths(1, -1, 2)
_HAS_TAG = _has_lengths(8, 10, _ONE_DIGIT_TAGS) and _low_half(0, LENGTH) & 3 == 1
_HAS_PLAIN_ASCII = [_is_ascii(text) for text in ("a", "ab", "é", "€", "😀")] == [
    1,
    1,
    0,
    0,
    0,
] and (ctypes.string_at(id("maze") + _ASCII_START, 4) == b"maze")


def integer_in(code: Emitter, thing: str) -> tuple[str, str]:
    """The value of an `int`, and whether it fits in a word."""
    length = code.load("i64", code.offset(thing, LENGTH))
    sign: Word = length
    has_one_digit = _HAS_SIGNED_LENGTH and code.test("ult", code.add(length, 1), 3)
    if _HAS_TAG:
        sign = code.subtract(1, code.value(f"and i64 {length}, 3"))
        has_one_digit = code.test("ult", length, _ONE_DIGIT_TAGS)
    digit = code.value(f"zext i32 {code.load('i32', code.offset(thing, _FIRST_DIGIT))} to i64")
    word, fits = code.variable("i64", code.multiply(sign, digit)), code.variable("i1", 1)
    with code.when(code.negate(has_one_digit), rarely=True):
        overflow = code.variable("i32", 0)
        arguments = ("ptr", thing), ("ptr", overflow)
        code.store("i64", code.call("i64", "PyLong_AsLongLongAndOverflow", *arguments), word)
        code.store("i1", code.value(f"icmp eq i32 {code.load('i32', overflow)}, 0"), fits)
    return code.load("i64", word), code.load("i1", fits)


def read_characters(code: Emitter, text: str, count: Word, target: str) -> None:
    """Write the first characters of a `str` at an address, one in each word."""
    flags = code.value(f"zext i32 {code.load('i32', code.offset(text, _TEXT_FLAGS))} to i64")
    kind = code.value(f"and i64 {flags}, {_COMPACT_ASCII}")
    is_ascii = int(_HAS_PLAIN_ASCII) and code.test("eq", kind, _COMPACT_ASCII)
    with code.when(is_ascii), code.loop(count, is_long=True) as (index, _):
        byte = code.value(f"load i8, ptr {_ascii_address(code, text, index)}")
        code.store("i64", code.value(f"zext i8 {byte} to i64"), code.offset(target, index))
    with code.when(code.negate(is_ascii), rarely=True), code.loop(count) as (index, _):
        point = code.call("i32", "PyUnicode_ReadChar", ("ptr", text), ("i64", index))
        code.store("i64", code.value(f"zext i32 {point} to i64"), code.offset(target, index))


def new_text(code: Emitter, start: str, count: str) -> str:
    """A new `str` of the characters at an address, or null."""
    bits = code.variable("i64", 0)
    with code.loop(count, is_long=True) as (index, _):
        point = code.load("i64", code.offset(start, index))
        code.store("i64", code.value(f"or i64 {code.load('i64', bits)}, {point}"), bits)
    # Python's kinds of string end at powers of two, so the bits tell which is needed.
    highest = code.least(code.load("i64", bits), sys.maxunicode)
    narrow = code.value(f"trunc i64 {highest} to i32")
    text = code.call("ptr", "PyUnicode_New", ("i64", count), ("i32", narrow))
    is_ascii = int(_HAS_PLAIN_ASCII) and code.test("ult", highest, 128)
    with code.when(code.value(f"icmp ne ptr {text}, null")):
        with code.when(is_ascii), code.loop(count, is_long=True) as (index, _):
            byte = code.value(f"trunc i64 {code.load('i64', code.offset(start, index))} to i8")
            code.lines.append(f"store i8 {byte}, ptr {_ascii_address(code, text, index)}")
        with code.when(code.negate(is_ascii), rarely=True), code.loop(count) as (index, _):
            point = code.value(f"trunc i64 {code.load('i64', code.offset(start, index))} to i32")
            code.call("i32", "PyUnicode_WriteChar", ("ptr", text), ("i64", index), ("i32", point))
    return text


def _ascii_address(code: Emitter, text: str, index: str) -> str:
    return code.value(f"getelementptr i8, ptr {text}, i64 {code.add(index, _ASCII_START)}")


def prefetch(code: Emitter, address: str) -> None:
    code.call("void", "llvm.prefetch.p0", ("ptr", address), ("i32", 0), ("i32", 3), ("i32", 1))
