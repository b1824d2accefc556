"""Values read from memory and written to it, singly and in spans."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from clew._compile.lowering import arrays, int128, vectors
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.emitter import HEADERS
from clew._compile.status import OVERFLOW, Raises, Restart, Unsupported
from clew._compile.types import shapes
from clew._compile.types.classes import is_plain_class
from clew._compile.types.shapes import (
    Constant,
    Either,
    Grid,
    Growing,
    Record,
    Ref,
    Scalar,
    Shape,
    Site,
    width,
)
from clew._compile.types.state_layout import family_of
from clew._compile.types.values import (
    LLVM_TYPES,
    Array,
    Box,
    Cell,
    Choice,
    Closure,
    Internal,
    List,
    Num,
    Object,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    contents_of,
    is_built_in,
    named,
)

if TYPE_CHECKING:
    from clew._compile.frontend.context import Context

#: Either half of the hash index of a set or dict that is always scanned.
NO_INDEX = Tup((), list)
_LONGEST_APART = 4
MOST_PADDED = 32  # slots that are quicker to copy whole than to count
_MOST_BLENDED = 3  # items held apart that join a span in registers


def shape_of(value: Value) -> Shape:
    """The shape in which a value would be stored. Asking commits it to being stored."""
    match value:
        case Num():
            return Scalar(value.kind, value.dtype)
        case Tup() if value.family is list:
            return Ref(list, item_shape(value), len(value.items))
        case Struct():
            return Record(value.family, tuple(map(shape_of, value.items)))
        case Span():
            length = value.length if isinstance(value.length, int) else None
            return Ref(value.family, shapes.unbounded(value.item), length)
        case Array():
            return Grid(value.dtype, len(value.sizes))
        case Static(source=None):
            return Constant(value.value)
        case Static() | Object() if value.source is not None:
            return Constant(value.source, "read")
        case Object():
            value.is_stored, names = True, tuple(sorted(value.fields))
            return Record(
                value.family, tuple(shape_of(value.fields[name]) for name in names), names
            )
        case Closure():
            parts = shape_of(value.cells), shape_of(value.defaults)
            return Record(FunctionType, parts, (value.routine, value.scope))
        case List() | Box():
            value.site.set_flag("boxed")
            return value.site
        case Cell():
            value.site.set_flag("boxed")
            raise Restart
    raise Unsupported(
        f"it keeps {named(value)} in a container, or passes one to a recursive function",
        "turn it into a list first",
    )


def is_hashable(shape: Shape) -> bool:
    families = (getattr(part, "family", int) for part in shapes.within(shape))
    return all(family.__hash__ is not None for family in families)


def load(code: Context, shape: Shape, address: str, *, in_state: bool = False) -> Value | Choice:
    """Read a value. The long tuples of a state never change, so they stay where they are."""
    match shape:
        case Scalar("bool"):
            return Num("bool", code.test("ne", code.load("i64", address), 0), shape.dtype)
        case Scalar("long"):
            return int128.joined(code, *(code.load("i64", code.offset(address, i)) for i in (0, 1)))
        case Scalar("packed"):
            bits = code.call("i64", "llvm.bswap.i64", ("i64", code.load("i64", address)))
            return Num("float", code.value(f"bitcast i64 {bits} to double"), shape.dtype)
        case Scalar():
            return Num(shape.kind, code.load(LLVM_TYPES[shape.kind], address), shape.dtype)
        case Record() if shape.family in (list, str, bytes) or (in_state and _is_long(shape)):
            return Span(shape.family, shape.items[0], address, len(shape.items))
        case Record(items=(Growing() as keys, Growing() as values)) if shape.family is dict:
            after = code.offset(address, width(keys))
            held = _load_growing(code, keys, address), _load_growing(code, values, after)
            return Struct([held[0], NO_INDEX, NO_INDEX, held[1]], dict)
        case Record():
            return _load_rest(code, shape, address, (), in_state)
        case Ref():
            length = shape.length or code.load("i64", code.offset(address, 1))
            return Span(shape.family, shape.item, code.load("ptr", address), length)
        case Growing():
            return _load_growing(code, shape, address)
        case Grid():
            sizes = [code.load("i64", code.offset(address, 1 + i)) for i in range(shape.ndim)]
            return Array(family_of(shape), shape.dtype, code.load("ptr", address), sizes)
        case Either() if shape.options:
            payload = code.offset(address, 1)
            loaders = [
                partial(load, code, each, payload, in_state=in_state) for each in shape.options
            ]
            return Choice(code.load("i64", address), loaders)
        case Constant(origin="read" | "table"):
            return code.constant_of(shape)
        case Constant(origin="refused"):
            return Static(Unsupported(*shape.value))
        case Constant() if shape != shapes.HUGE:
            return Static(shape.value)
        case Site():
            pointer = code.load("ptr", address)
            return List(shape, pointer) if shape.family is list else Box(shape, pointer)
    raise Raises(OVERFLOW if shape == shapes.HUGE else None)


def _is_long(shape: Record) -> bool:
    if shape.family is not tuple or len(set(shape.items)) != 1:
        return False
    has_choices = any(isinstance(part, Either) for part in shapes.within(shape.items[0]))
    return len(shape.items) > (1 if has_choices else _LONGEST_APART)


def _load_growing(code: Context, shape: Growing, address: str) -> Value:
    is_short = shapes.is_one_word(shape.item) and shape.capacity <= MOST_PADDED
    start, length = code.offset(address, 1), code.load("i64", address)
    family = list if shape.family in shapes.SETS else shape.family
    items = Span(family, shape.item, start, length, padded=shape.capacity * is_short)
    if shape.family not in shapes.SETS:
        return items
    code.inferred.makes_sets = True
    return Struct([items, NO_INDEX, NO_INDEX], shape.family)


def _load_rest(
    code: Context, shape: Record, address: str, loaded: tuple[Value | Choice, ...], in_state: bool
) -> Value | Choice:
    """Load the items that follow those `loaded`, choosing as soon as one has several types."""
    items = list(loaded)
    while not (items and isinstance(items[-1], Choice)):
        if len(items) == len(shape.items):
            return _assembled(shape, [item for item in items if isinstance(item, Value)])
        at = code.offset(address, sum(map(width, shape.items[: len(items)])))
        items.append(load(code, shape.items[len(items)], at, in_state=in_state))
    choice = items.pop()
    assert isinstance(choice, Choice)

    def resume(option: int) -> Value | Choice:
        return _load_rest(code, shape, address, (*items, choice.options[option]()), in_state)

    return Choice(choice.selector, [partial(resume, i) for i in range(len(choice.options))])


def _assembled(shape: Record, items: list[Any]) -> Value:
    if shape.family is FunctionType:
        return Closure(shape.names[0], shape.names[1], *items)
    if shape.names or (
        is_plain_class(shape.family) and not issubclass(shape.family, tuple | Internal)
    ):
        return Object(shape.family, dict(zip(shape.names, items, strict=True)), is_stored=True)
    return (Tup if issubclass(shape.family, tuple) else Struct)(items, shape.family)


def parts_of(value: Value) -> Sequence[Value]:
    """The values of the items of a `Record`."""
    if isinstance(value, Object):
        return [value.fields[name] for name in sorted(value.fields)]
    if isinstance(value, Closure):
        return value.cells, value.defaults
    assert isinstance(value, Struct)
    return value.items


def read_only(code: Context, value: Value) -> Value | Choice:
    """A deep copy in which no list, set or dict can be changed."""
    shape = shapes.immutable(shape_of(value))
    store(code, shape, address := allocate(code, width(shape)), value)
    return load(code, shape, address)


def store(code: Context, shape: Shape, address: str, value: Value) -> None:
    """Write a value in a shape that is its own, or was joined from its own."""
    match shape, value:
        case Scalar("long"), Num():
            for i, word in enumerate(int128.halves(code, int128.extended(code, value))):
                code.store("i64", word, code.offset(address, i))
        case Scalar(), Num(kind="bool"):
            code.store("i64", code.widen(value.word), address)
        case Scalar(), Num():
            code.store(LLVM_TYPES[value.kind], value.word, address)
        case Record(), Struct() | Object() | Closure():
            for part, item in zip(shape.items, parts_of(value), strict=True):
                store(code, part, address, item)
                address = code.offset(address, width(part))
        case Ref(), Span() | Tup() | Num() | List():
            if not (
                isinstance(value, Span)
                and value.stride == 1
                and shapes.same_words(value.item, shape.item)
            ):
                value = gather(code, shape.family, [sequence(code, value)], shape.item)
            code.store("ptr", value.start, address)
            code.store("i64", value.length, code.offset(address, 1))
        case Grid(), Array():
            code.store("ptr", value.start, address)
            for i, size in enumerate(value.sizes):
                code.store("i64", size, code.offset(address, 1 + i))
        case Either(), _:
            own = shape_of(value)
            fits = [shapes.merged(option, own) is not None for option in shape.options]
            if not any(fits):  # it is being copied to be read-only
                own = shapes.immutable(own)
                fits = [shapes.merged(option, own) is not None for option in shape.options]
            tag = fits.index(True)
            code.store("i64", tag, address)
            store(code, shape.options[tag], code.offset(address, 1), value)
        case Site(), List():
            code.store("ptr", value.start, address)
        case Site(), Box():
            code.store("ptr", value.address, address)
        case _:
            assert isinstance(shape, Constant), (shape, value)


def header(code: Context, items: List, llvm_type: str, index: int) -> str:
    """The start, the length or the room of a boxed list."""
    with code.region(HEADERS):
        return code.load(llvm_type, code.offset(items.start, index))


def contents(code: Context, items: List) -> Span:
    """A list's items as they are now. The view is good only until the list changes."""
    items.site.relied_on = True
    start = header(code, items, "ptr", 0) if items.site.boxed else items.start
    span = Span(list, items.site.item, start, list_length(code, items))
    span.is_edited = items.site.is_written
    return span


def is_few_words(span: Span) -> bool:
    """Whether a span is known to be about a vector or two long."""
    return str(span.length).isdigit() and _LONGEST_APART < int(span.length) * width(span.item) <= 16


def list_length(code: Context, items: List) -> Word:
    return header(code, items, "i64", 1) if items.site.boxed else items.length


def sequence(code: Context, value: Value) -> Span | Tup:
    """The items of a tuple, list, string or bytes."""
    match value := contents_of(value):
        case Span() | Tup():
            return value
        case List():
            return contents(code, value)
        case Num(kind="char"):
            return Tup([value], str)
        case Array() if value.family is not np.ndarray:
            widened = Span(value.family, shapes.INT, allocate(code, value.sizes[0]), value.sizes[0])
            with code.loop(widened.length) as (i, _):
                store(code, shapes.INT, item_address(code, widened, i), arrays.item(code, value, i))
            return widened
    if is_built_in(value):
        raise Raises
    raise Unsupported(f"it needs a sequence and is given {named(value)}", "pass it to list() first")


def length_of(items: Span | Tup) -> Word:
    return items.length if isinstance(items, Span) else len(items.items)


def item_shape(items: Span | Tup) -> Shape:
    """The shape for copies of these items."""
    if isinstance(items, Span):
        return shapes.unbounded(items.item)
    return shapes.join_all(map(shape_of, items.items))


def item_address(code: Context, span: Span, index: Word) -> str:
    return code.offset(span.start, code.multiply(index, span.stride * width(span.item)))


def element(code: Context, span: Span, index: Word) -> Value | Choice:
    """An item, by an index known to be in range."""
    return load(code, span.item, item_address(code, span, index))


def in_memory(code: Context, items: Span | Tup) -> Span:
    if isinstance(items, Span):
        return items
    family = tuple if issubclass(items.family, tuple) else items.family
    item, words = item_shape(items), constant_words(items)
    if words and all(shape_of(each) == item for each in items.items):
        return Span(family, item, code.constants(words), len(items.items))
    return gather(code, family, [items], item)


def constant_words(value: Value) -> list[int] | None:
    """The words of a constant integer or of nested tuples of them."""
    if isinstance(value, Num):
        return [value.word] if isinstance(value.word, int) and value.kind != "long" else None
    if not isinstance(value, Tup):
        return None
    words: list[int] = []
    for item in value.items:
        if (more := constant_words(item)) is None:
            return None
        words += more
    return words


def gather(code: Context, family: type, parts: Sequence[Span | Tup], item: Shape) -> Span:
    """A new span of the items of all the parts."""
    lengths: list[Word] = [0, *map(length_of, parts)]
    *offsets, total = accumulate(lengths, code.add)
    placed = list(zip(offsets, parts, strict=True))
    return overlay(code, family, placed, item, total)


def overlay(
    code: Context,
    family: type,
    placed: Sequence[tuple[Word, Span | Tup]],
    item: Shape,
    length: Word,
) -> Span:
    """A new span of parts at given positions, of which the later cover the earlier."""
    words = code.multiply(length, width(item))
    (_, base), *others = placed or [(0, Tup(()))]
    is_edit = all(isinstance(part, Tup) and _is_flat(part, item) for _, part in others)
    if isinstance(base, Span) and base.padded and is_edit and _is_flat(base, item):
        size = base.padded + (length != base.length) * vectors.LANES * len(others)
        pieces = [piece for at, part in others for piece in _pieces(code, at, part)]
        start = allocate(code, size)
        vectors.assemble(code, [vectors.Piece(0, base.padded, base.start, 1), *pieces], start, size)
        return Span(family, item, start, length, padded=size)
    is_varying = any(isinstance(w, str) for at, part in placed for w in (at, length_of(part)))
    if vectors.HAS_MASKS and is_varying and all(_is_flat(part, item) for _, part in placed):
        start = allocate(code, vectors.rounded_up(code, words))
        pieces = [piece for at, part in placed for piece in _pieces(code, at, part)]
        vectors.assemble(code, pieces, start, words)
        return Span(family, item, start, length)
    span = Span(family, item, "", length)
    span.start = allocate(code, vectors.rounded_up(code, words) if is_few_words(span) else words)
    for at, part in placed:
        copy(code, part, item, item_address(code, span, at))
    return span


def _is_flat(part: Span | Tup, item: Shape) -> bool:
    """Whether a part can be copied as vectors of its words."""
    if isinstance(part, Span):
        return shapes.same_words(part.item, item) and (part.stride == 1 or width(item) == 1)
    return shapes.is_one_word(item) and len(part.items) <= _MOST_BLENDED


def _pieces(code: Context, at: Word, part: Span | Tup) -> Iterator[vectors.Piece]:
    if isinstance(part, Span):
        offset, count = (code.multiply(each, width(part.item)) for each in (at, part.length))
        yield vectors.Piece(offset, count, part.start, part.stride)
        return
    for i, value in enumerate(part.items):
        assert isinstance(value, Num)
        word = code.widen(value.word) if value.kind == "bool" else value.word
        yield vectors.Piece(code.add(at, i), 1, word, 0)


def copy(code: Context, source: Span | Tup, item: Shape, start: str) -> None:
    """Write all of `source` from `start` on, in the shape `item`."""
    target = Span(tuple, item, start, length_of(source))
    if isinstance(source, Tup):
        for i, value in enumerate(source.items):
            store(code, item, item_address(code, target, i), value)
    elif source.stride == 1 and shapes.same_words(source.item, item):
        if is_few_words(source):
            words = int(source.length) * width(item)
            vectors.copy(code, source.start, start, words, by_word=source.is_edited)
        else:
            move_words(code, source.start, start, code.multiply(source.length, width(item)))
    else:
        with code.loop(source.length) as (index, _):
            address = item_address(code, target, index)
            code.each(element(code, source, index), partial(store, code, item, address))


def move_words(code: Context, source: str, target: str, words: Word) -> None:
    size = code.multiply(words, 8)
    arguments = ("ptr", target), ("ptr", source), ("i64", size), ("i1", 0)
    code.call("void", "llvm.memmove.p0.p0.i64", *arguments)
