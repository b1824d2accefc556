"""What the prelude needs that Python has no way to say."""

from types import GeneratorType

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, hashing, lists, memory, sequences
from clew._compile.lowering.library import primitive
from clew._compile.status import Unsupported
from clew._compile.types import shapes
from clew._compile.types.values import (
    NONE,
    List,
    Num,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    boolean,
    integer,
)


@primitive
def struct(_code: Context, family: Static, *items: Value) -> Value:
    return Struct(items, family.value)


@primitive
def parts(_code: Context, whole: Struct) -> Value:
    return Tup(whole.items)


@primitive
def refuse(_code: Context, reason: Static) -> Value:
    """Stop compiling. The reason is one of the prelude's global strings."""
    raise Unsupported(reason.value)


@primitive
def hashed(code: Context, key: Value) -> Value:
    return integer(hashing.emit_hash(code, key))


@primitive
def is_own(_code: Context, items: Value) -> Value:
    """Whether compiled code made this list."""
    return boolean(isinstance(items, List))


@primitive
def is_iterator(_code: Context, value: Value) -> Value:
    return boolean(value.family is GeneratorType)


@primitive
def is_constant(_code: Context, value: Value) -> Value:
    return boolean(isinstance(value, Num) and isinstance(value.word, int))


@primitive
def is_plain(_code: Context, value: Value, family: Static) -> Value:
    """Whether a value is an instance of int or float, and not one of NumPy's."""
    if isinstance(value, Num) and value.dtype:
        if value.kind == "float" and not value.dtype.sure:
            raise Unsupported("it sums a mixture of NumPy's floats and Python's")
        return boolean(False)
    return boolean(issubclass(value.family, family.value))


@primitive
def splice(code: Context, items: Value, start: Value, count: Value, new: Value) -> Value:
    first, size = (arithmetic.as_index(code, each) for each in (start, count))
    lists.splice(code, lists.own(items), first, size, new)
    return NONE


@primitive
def shorten(code: Context, items: Value, front: Num, back: Num) -> Value:
    lists.shorten(code, lists.own(items), int(front.word), back.word)
    return NONE


@primitive
def selected(code: Context, key: Struct, size: Num) -> Value:
    """The first index, the number of items and the step that a slice selects."""
    return Tup(map(integer, sequences.bounds(code, key, size.word)))


@primitive
def as_text(code: Context, characters: List) -> Value:
    """A list of characters as a string."""
    lists.admit(characters.site, shapes.CHAR)
    return lists.frozen(code, characters, str)


@primitive
def as_character(code: Context, text: Num | Span) -> Value:
    """A string that must be one character long."""
    if isinstance(text, Num):
        return text
    code.require(code.test("eq", memory.length_of(text), 1))
    return Num("char", code.load("i64", text.start))
