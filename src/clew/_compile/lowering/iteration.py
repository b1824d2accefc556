"""Iterators over sequences and ranges. Every other iterator is a generator."""

from clew._compile.lowering import arithmetic, memory, sequences
from clew._compile.lowering.emitter import Emitter
from clew._compile.lowering.library import PRELUDE
from clew._compile.status import Raises, Unsupported
from clew._compile.types.values import (
    Call,
    Choice,
    Frame,
    List,
    Outcome,
    SequenceIterator,
    Span,
    Struct,
    Tup,
    Value,
    Word,
    integer,
    named,
)

_LONGEST_PREPAID = 1024


def iterator(code: Emitter, value: Value) -> Outcome:
    if isinstance(value, SequenceIterator | Frame):
        return value
    if value.family in sequences.WRAPPERS:
        return Call(PRELUDE[vars(value.family)["__iter__"]], [value])
    if value.family is type(None):
        raise Raises
    if not sequences.has_length(value):
        raise Unsupported(f"it loops over {named(value)}")
    if isinstance(value, Tup) and sequences.is_better_in_memory(value):
        value = memory.in_memory(code, value)
    if parts := _range_parts(code, value):
        is_constant = all(isinstance(part, int) for part in parts)
        turns, first = sequences.length(code, value) if is_constant else None, parts[0]
    else:
        turns, first = None if isinstance(value, List) else sequences.length(code, value), 0
    turns = (isinstance(value, Span) and value.padded) or turns
    prepaid = isinstance(turns, int) and turns <= _LONGEST_PREPAID
    if prepaid and turns:
        code.spend(turns)
    return SequenceIterator(value, first, prepaid)


def _range_parts(code: Emitter, value: Value) -> list[Word]:
    is_range = isinstance(value, Struct) and value.family is range
    return [arithmetic.as_index(code, part) for part in value.items] if is_range else []  # type: ignore[attr-defined]


def has_next(code: Emitter, cursor: SequenceIterator) -> Word:
    if not (parts := _range_parts(code, cursor.source)):
        size = sequences.length(code, cursor.source)
        return size and code.test("slt", cursor.position, size)
    _, stop, step = parts
    rising, falling = (code.test(test, cursor.position, stop) for test in ("slt", "sgt"))
    return code.select(code.test("sgt", step, 0), "i1", rising, falling)


def take_next(code: Emitter, cursor: SequenceIterator) -> Value | Choice:
    if not cursor.prepaid:
        code.spend(1)
    position, parts = cursor.position, _range_parts(code, cursor.source)
    step = parts[2] if parts else 1
    if step in (1, -1):
        cursor.position = code.value(f"add nsw i64 {position}, {step}")
    else:
        cursor.position = arithmetic.checked(code, "+", position, step)
    return integer(position) if parts else sequences.item(code, cursor.source, position)
