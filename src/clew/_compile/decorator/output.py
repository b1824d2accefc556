"""`print`, which adds to a list of characters that Python then writes out."""

from typing import Any

from clew._compile.decorator.context import CallContext
from clew._compile.decorator.copy_in import copy_in
from clew._compile.decorator.copy_out import copy_out
from clew._compile.decorator.object_layout import LIST_ITEMS, integer_in
from clew._compile.lowering import memory
from clew._compile.lowering.library import primitive
from clew._compile.lowering.primitives import is_plain, refuse
from clew._compile.types.shapes import CHAR, TEXT
from clew._compile.types.values import Num, Outcome


def printed(
    *values: Any, sep: Any = " ", end: Any = "\n", flush: Any = False, file: Any = None
) -> None:
    if file is not None:
        refuse("it prints to a file", "print to standard output, or return the text")
    if not (isinstance(sep, str) or sep is None) or not (isinstance(end, str) or end is None):
        raise TypeError
    text = _printed_text()
    is_first = True
    for value in values:
        if not is_first:
            text.extend(" " if sep is None else sep)
        text.extend(_float_text(value) if is_plain(value, float) else str(value))
        is_first = False
    text.extend("\n" if end is None else end)


@primitive
def _printed_text(code: CallContext) -> Outcome:
    inferred = code.inferred
    if inferred.output is None:
        inferred.output, inferred.current.is_stale = inferred.observer.new_site(CHAR), True
    return memory.load(code, inferred.output, code.offset("%data", inferred.slot("output")))


def give_text(code: CallContext) -> None:
    """The argument is a list of a position. Add the text that has been printed from there on."""
    first, _ = integer_in(code, code.load("ptr", code.field("ptr", "%argument", LIST_ITEMS)))
    header, rest = code.field("ptr", "%data", code.inferred.slot("output")), code.stack_words(2)
    code.store("ptr", code.offset(code.load("ptr", header), first), rest)
    length = code.most(code.subtract(code.field("i64", header, 1), first), 0)
    code.store("i64", length, code.offset(rest, 1))
    code.perform("PyList_Append", "%argument", text := copy_out(code, TEXT, rest))
    code.release(text)


@primitive
def _float_text(code: CallContext, number: Num) -> Outcome:
    real = code.new("PyFloat_FromDouble", ("double", number.word))
    text = code.new("PyObject_Str", ("ptr", real))
    code.release(real)
    copy_in(code, TEXT, text, words := code.stack_words(2))
    code.release(text)
    return memory.load(code, TEXT, words)
