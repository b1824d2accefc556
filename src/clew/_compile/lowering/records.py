"""Compiled code's side of records: reading the state, and writing what the step yields."""

from functools import partial

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, int128, memory, sequences, vectors
from clew._compile.lowering.library import primitive
from clew._compile.status import FULL, WIDER, Raises, Restart, Unsupported
from clew._compile.types import state_layout
from clew._compile.types.shapes import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    NOTHING,
    Growing,
    Record,
    Scalar,
    Shape,
    is_one_word,
    options,
    same_words,
    width,
    within,
)
from clew._compile.types.values import NONE, Num, Span, Tup, Value, Word, named

_LONGEST_APART = 4
_WHOLE = ("bool", "long")  # kinds that a key holds as 64-bit integers


def read_state(code: Context, shape: Shape, address: str) -> Value:
    """The state. Its long tuples stay where they are."""
    if not isinstance(shape, Record):
        value = memory.load(code, shape, address)
        assert isinstance(value, Value)
        return value
    if shape.family is tuple and len(shape.items) > _LONGEST_APART and len(set(shape.items)) == 1:
        return Span(tuple, shape.items[0], address, len(shape.items))
    items = []
    for part in shape.items:
        items.append(read_state(code, part, address))
        address = code.offset(address, width(part))
    return Tup(items, shape.family)


@primitive
def emit(code: Context, record: Value) -> Value:
    """Append a record to the step's results."""
    if not isinstance(record, Tup):
        raise Unsupported(f"a step yields {named(record)} in place of a record")
    fields = learn_fields(code, record)
    count = code.load("i64", "%count")
    out, room = code.output()
    code.require(code.test("slt", count, room), FULL)
    address = code.offset(out, code.multiply(count, sum(map(width, fields))))
    for i, (shape, value) in enumerate(zip(fields, record.items, strict=True)):
        if i and isinstance(value, Num) and value.word == 0:
            _fill(code, address, width(shape), 0)
        elif i and isinstance(shape, Scalar) and shape.kind == "float":
            code.store("double", _exact_float(code, value), address)
        else:
            write(code, shape, address, (i,), value)
        address = code.offset(address, width(shape))
    code.store("i64", code.add(count, 1), "%count")
    return NONE


def learn_fields(code: Context, record: Tup) -> list[Shape]:
    """Widen the fields to hold this record. A constant 0 holds the place of any extra."""
    inferred = code.inferred
    if len(inferred.fields) == 1 and not inferred.has_written:
        inferred.fields += [NOTHING] * (len(record.items) - 1)
    if len(inferred.fields) != len(record.items):
        raise Unsupported("a step yields records of different lengths")
    is_stale = False
    for i, value in enumerate(record.items):
        if not (i and isinstance(value, Num) and (value.kind, value.word) == ("int", 0)):
            old = inferred.fields[i]
            offered = memory.shape_of(value)
            if i == 0 and _has_float(offered) and _reads_mixed_numbers(code):
                raise Raises  # most likely an infinity for "no way", which a test keeps out
            new = inferred.fields[i] = state_layout.fitted(old, offered, is_key=i > 0)
            is_alike = isinstance(new, Scalar) and (old == NOTHING or (old, new) == (BOOL, INT))
            is_stale |= new != old and (i == 0 or (inferred.has_written and not is_alike))
    if sum(map(width, inferred.fields)) > state_layout.MOST_WORDS:
        raise Unsupported(f"a state takes more than {state_layout.MOST_WORDS} words")
    if is_stale:
        raise Restart
    inferred.has_written = True
    return inferred.fields


def _has_float(shape: Shape) -> bool:
    return any(isinstance(part, Scalar) and part.kind == "float" for part in within(shape))


def _reads_mixed_numbers(code: Context) -> bool:
    tables = (detail for kind, detail in code.inferred.environment.descriptions if kind == "data")
    return any({INT, FLOAT} <= set(options(part)) for table in tables for part in within(table))


def write(code: Context, shape: Shape, address: str, path: tuple[int, ...], value: Value) -> None:
    """Write part of the field `path[0]`. Only the first field is a state; the rest are keys."""
    is_key = path[0] > 0
    match shape, value:
        case Scalar("float"), _:
            code.store("i64", _ordered_bits(code, _exact_float(code, value)), address)
        case Scalar("long"), Num() if value.family is int:
            memory.store(code, shape, address, value)
        case Scalar(), Num() if value.kind == shape.kind or (is_key and value.kind in _WHOLE):
            code.store("i64", arithmetic.whole(code, value), address)
        case Record(), Tup() | Span() if value.family is shape.family:
            count = len(shape.items)
            _check(code, code.test("eq", memory.length_of(value), count), path)
            if isinstance(value, Span) and all(_is_verbatim(value, part) for part in shape.items):
                known = Span(tuple, value.item, value.start, count, value.stride)
                memory.copy(code, known, value.item, address)
                return
            for i, part in enumerate(shape.items):
                code.each(
                    sequences.item(code, value, i), partial(write, code, part, address, (*path, i))
                )
                address = code.offset(address, width(part))
        case Growing(), Tup() | Span() if value.family is tuple:
            _write_growing(code, shape, address, path, value)
        case _:
            raise int128.failure(code, value)


def _write_growing(
    code: Context, shape: Growing, address: str, path: tuple[int, ...], value: Tup | Span
) -> None:
    """In a key the length comes last and empty slots are lowest, so words order like tuples."""
    is_key, length, size = path[0] > 0, memory.length_of(value), width(shape) - 1
    _check(code, code.test("sle", length, shape.capacity), path)
    slots = Span(tuple, shape.item, code.offset(address, 0 if is_key else 1), length)
    code.store("i64", length, code.offset(address, size if is_key else 0))
    if (
        not is_key
        and isinstance(value, Span)
        and value.padded >= size
        and _is_verbatim(value, shape.item)
    ):
        vectors.assemble(code, [vectors.Piece(0, size, value.start, 1)], slots.start, size)
        return
    is_short = vectors.HAS_MASKS and not is_key and size <= vectors.LONGEST
    if (
        is_short
        and isinstance(value, Span)
        and value.stride == 1
        and _is_verbatim(value, shape.item)
    ):
        vectors.assemble(code, [vectors.Piece(0, length, value.start, 1)], slots.start, size)
        return
    _fill(code, slots.start, size, LOWEST if is_key else 0)
    if isinstance(value, Tup):
        for i, item in enumerate(value.items):
            write(code, shape.item, memory.item_address(code, slots, i), (*path, 0), item)
    elif _is_verbatim(value, shape.item):
        memory.copy(code, value, value.item, slots.start)
    else:
        with code.loop(length) as (index, _):
            write_item = partial(
                write, code, shape.item, memory.item_address(code, slots, index), (*path, 0)
            )
            code.each(memory.element(code, value, index), write_item)


def _is_verbatim(run: Span, shape: Shape) -> bool:
    return is_one_word(shape) and same_words(run.item, shape)


def _check(code: Context, fits: Word, path: tuple[int, ...]) -> None:
    checked = code.inferred.checked
    if path not in checked:
        checked.append(path)
    code.require(fits, WIDER - checked.index(path))


def _fill(code: Context, address: str, count: int, word: int) -> None:
    if word == 0:
        arguments = ("ptr", address), ("i8", 0), ("i64", 8 * count), ("i1", 0)
        code.call("void", "llvm.memset.p0.i64", *arguments)
    else:
        with code.loop(count) as (index, _):
            code.store("i64", word, code.offset(address, index))


def _exact_float(code: Context, value: Value) -> Word:
    if not isinstance(value, Num):
        raise Raises
    if value.family is int:
        code.require(arithmetic.is_exact(code, arithmetic.whole(code, value)))
    return arithmetic.real(code, value)


def _ordered_bits(code: Context, real: Word) -> Word:
    """An integer that orders as the float does, and is 0 for both zeros."""
    bits = code.value(f"bitcast double {real} to i64")
    negated = code.subtract(0, code.value(f"and i64 {bits}, {HIGHEST}"))
    return code.select(code.test("slt", bits, 0), "i64", negated, bits)
