"""Iterators over sequences and ranges. Every other iterator is a generator."""

from enum import EnumType

from clew._compile.frontend.context import Context
from clew._compile.frontend.environment import Read
from clew._compile.lowering import arithmetic, memory, objects, sequences
from clew._compile.lowering.library import PRELUDE
from clew._compile.prelude import protocols
from clew._compile.status import Raises, Unsupported
from clew._compile.types.values import (
    Array,
    Call,
    Choice,
    Frame,
    List,
    Outcome,
    SequenceIterator,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    integer,
    is_built_in,
    named,
)

_LONGEST_PREPAID = 1024


def iterator(code: Context, value: Value) -> Outcome:
    if isinstance(value, SequenceIterator | Frame):
        return value
    if method := objects.special(code, value, "__iter__"):
        return Call(protocols.iterate, [method, value])
    if isinstance(value, Static) and issubclass(value.family, EnumType):
        value = code.plain(Read(code.source_of_constant(value.value), "members", None))
    value = objects.underlying(code, value)
    if value.family in sequences.WRAPPERS and not isinstance(value, Array):
        return Call(PRELUDE[vars(value.family)["__iter__"]], [value])
    if not sequences.has_length(value):
        if is_built_in(value):
            raise Raises
        raise Unsupported(f"it loops over {named(value)}", "loop over a list or a generator")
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
        _count(code, value, turns)
    return SequenceIterator(value, first, prepaid)


def _count(code: Context, source: Value, turns: Word) -> None:
    """A built-in's loop over what is in memory ends soon, and so need not poll."""
    is_bounded = code.frames[-1].scope is None and source.family is not range
    (code.count if is_bounded else code.spend)(turns)


def _range_parts(code: Context, value: Value) -> list[Word]:
    is_range = isinstance(value, Struct) and value.family is range
    return [arithmetic.as_index(code, part) for part in value.items] if is_range else []  # type: ignore[attr-defined]


def turns_ahead(code: Context, cursor: Value) -> int:
    """How many items an iterator has, if it is yet to begin and they are known; otherwise 0."""
    if isinstance(cursor, SequenceIterator) and cursor.prepaid and isinstance(cursor.position, int):
        turns = sequences.length(code, cursor.source)
        return turns if isinstance(turns, int) else 0
    return 0


def has_next(code: Context, cursor: SequenceIterator) -> Word:
    if not (parts := _range_parts(code, cursor.source)):
        size = sequences.length(code, cursor.source)
        return size and code.test("slt", cursor.position, size)
    _, stop, step = parts
    rising, falling = (code.test(test, cursor.position, stop) for test in ("slt", "sgt"))
    return code.select(code.test("sgt", step, 0), "i1", rising, falling)


def take_next(code: Context, cursor: SequenceIterator) -> Value | Choice:
    if not cursor.prepaid:
        _count(code, cursor.source, 1)
    position, parts = cursor.position, _range_parts(code, cursor.source)
    step = parts[2] if parts else 1
    if step in (1, -1):
        cursor.position = code.value(f"add nsw i64 {position}, {step}")
    else:
        cursor.position = arithmetic.checked(code, "+", position, step)
    return integer(position) if parts else sequences.item(code, cursor.source, position)
