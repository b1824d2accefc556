"""Compiled code's side of records: reading the state, and writing what the step yields."""

from collections.abc import Callable
from functools import partial
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import (
    arithmetic,
    int128,
    lists,
    memory,
    narrow_text,
    operators,
    sequences,
    value_classes,
    vectors,
)
from clew._compile.lowering.library import Function, primitive
from clew._compile.prelude import instances
from clew._compile.prelude.dicts import GAP
from clew._compile.status import FULL, WIDER, Raises, Unsupported
from clew._compile.types import state_layout
from clew._compile.types.shapes import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    NOTHING,
    SEQUENCES,
    SETS,
    Either,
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
from clew._compile.types.state_layout import (
    Fitter,
    LayoutError,
    category,
    category_of,
    family_of,
    unhashable_types,
)
from clew._compile.types.values import (
    NONE,
    AlreadyReported,
    Call,
    List,
    Num,
    Object,
    Outcome,
    Span,
    Static,
    Struct,
    Tup,
    Unknown,
    Value,
    Word,
    is_huge,
    named,
)

_OTHER_TYPE = "a place in a state was given another type than it had in the start"
_WHOLE = ("bool", "long")  # kinds that a key holds as 64-bit integers


def keyed(step: Function) -> Function:
    """Mark a step whose states are pairs, of which only the first parts tell them apart."""
    vars(step)["keyed"] = True
    return step


@primitive
def read_state(code: Context) -> Outcome:
    layout = code.inferred.fields[0]
    row, layout = narrow_text.expand(code, layout, "%state"), narrow_text.expanded(layout)
    code.state = row, width(layout)
    return memory.load(code, layout, row, in_state=True)


@primitive
def as_cost(code: Context, cost: Value) -> Outcome:
    """A move's cost as a float. `Program.has_float_costs` tells whether it may have been one."""
    code.inferred.has_float_costs |= cost.family is not int
    return operators.binary(code, code.literal(1.0), cost, "*")


@primitive
def emit(code: Context, record: Value) -> Outcome:
    """Append a record to the step's results."""
    if not isinstance(record, Tup):
        raise Unsupported(f"a step yields {named(record)} in place of a record")
    return handed_on(code, _append, record)


def handed_on(code: Context, action: Callable[..., Outcome], record: Tup) -> Outcome:
    """Apply a primitive to a record, once it is sure that `deepcopy` could copy its state."""
    if code.inferred.deep_copies_states:
        return Call(instances.after_checking_state, [Static(action), record])
    return action(code, record)


@primitive
def _append(code: Context, record: Tup) -> Value:
    fields = learn_fields(code, record)
    count = code.load("i64", "%count")
    out, room = code.output()
    code.require(code.test("slt", count, room), FULL)
    address = code.offset(out, code.multiply(count, sum(map(width, fields))))
    for i, (shape, value) in enumerate(zip(fields, record.items, strict=True)):
        if i and isinstance(value, Num) and value.word == 0 and len(options(shape)) < 2:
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
    for i, value in enumerate(record.items):
        if not (i and isinstance(value, Num) and (value.kind, value.word) == ("int", 0)):
            old, new = inferred.fields[i], _fitted(code, inferred.fields[i], value, is_key=i > 0)
            inferred.fields[i] = new
            is_alike = isinstance(new, Scalar) and (old == NOTHING or (old, new) == (BOOL, INT))
            if new != old and (i == 0 or (inferred.has_written and not is_alike)):
                inferred.current.is_stale = True
    if sum(map(width, inferred.fields)) > state_layout.MOST_WORDS:
        raise Unsupported(
            f"a state takes more than {state_layout.MOST_WORDS} words",
            "keep what never changes outside the state, and pack flags into integers",
        )
    inferred.has_written = True
    return inferred.fields


def _fitted(code: Context, old: Shape, value: Value, *, is_key: bool) -> Shape:
    offered = memory.shape_of(value)
    if any(getattr(part, "family", None) is Unknown for part in within(offered)):
        raise AlreadyReported("")
    try:
        new = Fitter(is_key=is_key, is_eager=False).fit(old, offered)
    except LayoutError as error:
        if is_key:
            raise Unsupported(f"a cost or key {error.what}", error.fix) from None
        if _has_float(offered) and _reads_mixed_numbers(code):
            raise Raises from None  # most likely an infinity for "no way", which a test keeps out
        raise
    for kind in set(unhashable_types(new)).difference(unhashable_types(old)):
        raise LayoutError(f"holds a {kind.__name__}, which is unhashable, unlike the start")
    if is_key:
        _check_fieldwise(code, new)
    else:
        check_equality(code, new)
    return new


def check_equality(code: Context, layout: Shape) -> None:
    """Refuse a layout in which equal states could have different words, if that would matter."""
    if hasattr(code.inferred.steps[0], "keyed") and isinstance(layout, Record):
        layout = layout.items[0]
    elif any(unhashable_types(layout)):
        return
    _check_fieldwise(code, layout)


def _check_fieldwise(code: Context, layout: Shape) -> None:
    for part in within(layout):
        if isinstance(part, Record) and part.family is dict:
            raise Unsupported(
                "a state holds a dict, and equal dicts may differ in their order",
                "pass `key=`, such as `lambda state: frozenset(state.items())`, or hold a tuple",
            )
        if isinstance(part, Record) and part.names:
            value_classes.require_fieldwise(code, part.family, part.names)


def _has_float(shape: Shape) -> bool:
    return any(isinstance(part, Scalar) and part.kind == "float" for part in within(shape))


def _reads_mixed_numbers(code: Context) -> bool:
    tables = (detail for kind, detail in code.inferred.environment.descriptions if kind == "data")
    return any({INT, FLOAT} <= set(options(part)) for table in tables for part in within(table))


def write(code: Context, shape: Shape, address: str, path: tuple[int, ...], value: Value) -> None:
    """Write part of the field `path[0]`. Only the first field is a state; the rest are keys."""
    if is_huge(value):
        raise int128.failure(code, value)
    categories = [category_of(option) for option in options(shape)]
    if category(value.family) not in categories:
        _check(code, 0, path, memory.shape_of(value))
    if isinstance(value, Num) and family_of(shape) is complex and not value.dtype:
        value = Struct([Num("float", _exact_float(code, value)), code.literal(0.0)], complex)
    if isinstance(shape, Either):
        tag = categories.index(category(value.family))
        _fill(code, address, width(shape), 0)
        code.store("i64", tag, address)
        write(code, shape.options[tag], code.offset(address, 1), (*path, tag), value)
    elif isinstance(shape, Scalar) and isinstance(value, Num):
        _write_number(code, shape, address, value, is_key=path[0] > 0)
    elif family_of(shape) is not value.family:
        raise Raises(_OTHER_TYPE)
    elif value.family in (*SEQUENCES, *SETS):
        keys = value.items[0] if isinstance(value, Struct) and value.family in SETS else value
        if isinstance(keys, List):
            lists.publish(code, keys)
        writer = _write_growing if isinstance(shape, Growing) else _write_fixed
        writer(code, shape, address, path, memory.sequence(code, keys))
    elif isinstance(shape, Record) and value.family is dict:
        for i, items in enumerate(_keys_and_values(code, value)):
            write(code, shape.items[i], address, (*path, i), items)
            address = code.offset(address, width(shape.items[i]))
    elif isinstance(shape, Record):
        if isinstance(value, Object) and tuple(sorted(value.fields)) != shape.names:
            raise Raises(_OTHER_TYPE)
        for i, (part, item) in enumerate(zip(shape.items, memory.parts_of(value), strict=True)):
            write(code, part, address, (*path, i), item)
            address = code.offset(address, width(part))


def _keys_and_values(code: Context, table: Value) -> list[Span]:
    """The two lists of a dict, without the gaps that `prelude.dicts` describes."""
    keys, heads, links, values = memory.parts_of(table)
    for each in (keys, values):
        if isinstance(each, List):
            lists.publish(code, each)
    *spans, index, chains = (
        memory.in_memory(code, memory.sequence(code, each)) for each in (keys, values, heads, links)
    )
    if not code.inferred.dicts_have_gaps:
        return spans
    copies = [memory.gather(code, list, [each], each.item) for each in spans]
    count = code.variable("i64", 0)
    with code.loop(spans[0].length) as (i, _):
        kept = code.load("i64", count)
        for span, copy in zip(spans, copies, strict=True):
            target = memory.item_address(code, copy, kept)
            memory.move_words(code, memory.item_address(code, span, i), target, width(span.item))
        code.store("i64", code.add(kept, 1), count)
        with code.when(code.test("ne", index.length, 0)):
            is_gap = code.test("eq", code.load("i64", code.offset(chains.start, i)), GAP)
            code.store("i64", code.add(kept, code.widen(code.negate(is_gap))), count)
    return [Span(list, each.item, each.start, code.load("i64", count)) for each in copies]


def _write_number(code: Context, shape: Scalar, address: str, value: Num, *, is_key: bool) -> None:
    if shape.kind == "float":
        code.store("i64", _ordered_bits(code, _exact_float(code, value)), address)
    elif shape.kind == "packed" and value.kind == "float":
        one_zero = code.value(f"fadd double {value.word}, 0.0")
        bits = code.value(f"bitcast double {one_zero} to i64")
        code.store("i64", code.call("i64", "llvm.bswap.i64", ("i64", bits)), address)
    elif shape.kind == "long" and value.family is int:
        memory.store(code, shape, address, value)
    elif value.kind == shape.kind or (is_key and value.kind in _WHOLE):
        code.store("i64", arithmetic.whole(code, value), address)
    else:
        raise Raises(_OTHER_TYPE)


def _write_fixed(
    code: Context, shape: Any, address: str, path: tuple[int, ...], value: Tup | Span
) -> None:
    parts = shape.items if isinstance(shape, Record) else [shape]
    has_length = code.test("eq", memory.length_of(value), len(parts))
    _check(code, has_length, path, Growing(NOTHING, 0, family_of(shape), is_narrow=True))
    if isinstance(value, Span) and all(_is_verbatim(value, part) for part in parts):
        whole = Span(tuple, value.item, value.start, len(parts), value.stride)
        memory.copy(code, whole, value.item, address)
    elif isinstance(value, Span) and len(set(parts)) == 1:
        _write_each(code, Span(tuple, parts[0], address, len(parts)), (*path, ~0), value)
    else:
        for i, part in enumerate(parts):
            step = ~i if isinstance(value, Span) or value.family is not tuple else i
            code.each(
                sequences.item(code, value, i), partial(write, code, part, address, (*path, step))
            )
            address = code.offset(address, width(part))


def _write_each(code: Context, slots: Span, path: tuple[int, ...], value: Span) -> None:
    if value.item == slots.item and not path[0] and value.stride == 1 and _is_canonical(value.item):
        memory.move_words(
            code, value.start, slots.start, code.multiply(slots.length, width(slots.item))
        )
        return
    with code.loop(slots.length) as (index, _):
        write_item = partial(write, code, slots.item, memory.item_address(code, slots, index), path)
        code.each(memory.element(code, value, index), write_item)


def _is_canonical(layout: Shape) -> bool:
    """Whether equal values of this shape have equal words wherever they are stored."""
    return not any(isinstance(part, Either) for part in within(layout))


def _write_growing(
    code: Context, shape: Any, address: str, path: tuple[int, ...], value: Tup | Span
) -> None:
    """In a key the length comes last and empty slots are lowest, so words order like tuples."""
    is_key, length, size = path[0] > 0, memory.length_of(value), width(shape) - 1
    longer = shape._replace(item=NOTHING, capacity=shape.capacity + 1)
    _check(code, code.test("sle", length, shape.capacity), path, longer)
    slots = Span(tuple, shape.item, code.offset(address, 0 if is_key else 1), length)
    code.store("i64", length, code.offset(address, size if is_key else 0))
    is_vector = not is_key and isinstance(value, Span) and _is_verbatim(value, shape.item)
    if shape.is_narrow:
        is_short = shape.capacity <= memory.MOST_PADDED
        _fill(code, slots.start, 0 if is_short else size, 0)
        text, count = memory.in_memory(code, value), shape.capacity if is_short else length
        fits = narrow_text.write(code, text, slots.start, count)
        _check(code, fits, path, shape._replace(is_narrow=False))
    elif is_vector and isinstance(value, Span) and value.padded >= size:
        vectors.assemble(code, [vectors.Piece(0, size, value.start, 1)], slots.start, size)
    elif (
        is_vector
        and isinstance(value, Span)
        and value.stride == 1
        and vectors.HAS_MASKS
        and size <= vectors.LONGEST
    ):
        vectors.assemble(code, [vectors.Piece(0, length, value.start, 1)], slots.start, size)
    else:
        _fill(code, slots.start, size, LOWEST if is_key else 0)
        if isinstance(value, Tup):
            for i, item in enumerate(value.items):
                write(code, shape.item, memory.item_address(code, slots, i), (*path, 0), item)
        elif _is_verbatim(value, shape.item):
            memory.copy(code, value, value.item, slots.start)
        else:
            _write_each(code, slots, (*path, 0), value)
    if shape.family in SETS and width(shape.item):
        _sort_rows(code, slots)


def _sort_rows(code: Context, rows: Span) -> None:
    """Sort by signed words. Most sets are a sorted one with a member or two changed.

    So it begins as insertion sort, and turns into Shell sort if that has much to move.
    """
    gap = code.variable("i64", 1)
    moves_left = code.variable("i64", code.add(code.multiply(rows.length, 4), 512))
    code.count(rows.length)
    with code.loop("64") as (_, is_sorted):
        step = code.value(f"or i64 {code.load('i64', gap)}, 1")
        code.store("i64", code.value(f"udiv i64 {step}, 3"), gap)
        with code.loop(str(code.subtract(rows.length, step))) as (first, is_cut_short):
            left = code.subtract(code.load("i64", moves_left), _sink_row(code, rows, first, step))
            code.store("i64", left, moves_left)
            code.leave_if(code.test("slt", left, 0), is_cut_short)
        has_moves = code.test("sge", code.load("i64", moves_left), 0)
        code.leave_if(code.both(has_moves, code.test("eq", step, 1)), is_sorted)
        with code.when(code.negate(has_moves)):
            code.store("i64", code.value(f"lshr i64 {rows.length}, 4"), gap)
            code.store("i64", HIGHEST, moves_left)


def _sink_row(code: Context, rows: Span, first: Word, step: Word) -> Word:
    """Move the row that is a `step` after `first` down past all above it, and say how far."""
    size, place = width(rows.item), code.variable("i64", first)
    held = code.stack_words(size)
    memory.move_words(code, memory.item_address(code, rows, code.add(first, step)), held, size)
    with code.loop(str(rows.length)) as (_, is_placed):
        low = code.load("i64", place)
        one, other = (memory.item_address(code, rows, i) for i in (low, code.add(low, step)))
        code.leave_if(code.negate(vectors.is_above(code, one, held, size)), is_placed)
        memory.move_words(code, one, other, size)
        memory.move_words(code, held, one, size)
        code.store("i64", code.subtract(low, step), place)
        code.leave_if(code.test("slt", low, step), is_placed)
    return code.subtract(first, code.load("i64", place))


def _is_verbatim(span: Span, shape: Shape) -> bool:
    return is_one_word(shape) and same_words(span.item, shape)


def _check(code: Context, fits: Word, path: tuple[int, ...], wanted: Shape) -> None:
    """Unless the value fits, ask for a layout with room at `path` for the shape `wanted`."""
    if fits == 1:
        return
    requests = code.inferred.requests
    if not isinstance(wanted, Growing):
        wanted = Fitter(is_key=path[0] > 0, is_eager=True).fit(NOTHING, wanted)
        if set(unhashable_types(wanted)).difference(unhashable_types(code.inferred.fields[0])):
            raise Raises("a state is unhashable, unlike the start")
    if (path, wanted) not in requests:
        requests.append((path, wanted))
    code.require(fits, WIDER - requests.index((path, wanted)))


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
