"""Values read from memory and written to it, singly and in runs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from clew._compile.lowering import int128, vectors
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.emitter import Emitter
from clew._compile.status import Raises, Restart, Unsupported
from clew._compile.types import shapes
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
from clew._compile.types.values import (
    LLVM_TYPES,
    Array,
    Choice,
    List,
    Num,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    named,
)

_MOST_PADDED = 32  # slots that are quicker to copy whole than to count
_MOST_BLENDED = 3  # items held apart that join a run in registers


def shape_of(value: Value) -> Shape:
    match value:
        case Num():
            return Scalar(value.kind, value.dtype)
        case Struct():
            return Record(value.family, tuple(map(shape_of, value.items)))
        case Span():
            length = value.length if isinstance(value.length, int) else None
            return Ref(value.family, value.item, length)
        case Array():
            return Grid(value.dtype, len(value.sizes))
        case Static(source=None):
            return Constant(value.value)
        case List():
            if not value.site.boxed:
                value.site.boxed = True
                raise Restart
            return value.site
    raise Unsupported(f"it keeps {named(value)} in a list, or in a tuple of varying length")


def load(code: Emitter, shape: Shape, address: str) -> Value | Choice:
    match shape:
        case Scalar("bool"):
            return Num("bool", code.test("ne", code.load("i64", address), 0), shape.dtype)
        case Scalar("long"):
            return int128.joined(code, *(code.load("i64", code.offset(address, i)) for i in (0, 1)))
        case Scalar():
            return Num(shape.kind, code.load(LLVM_TYPES[shape.kind], address), shape.dtype)
        case Record():
            return _load_rest(code, shape, address, ())
        case Ref():
            length = shape.length or code.load("i64", code.offset(address, 1))
            return Span(shape.family, shape.item, code.load("ptr", address), length)
        case Growing():
            is_short = shapes.is_one_word(shape.item) and shape.capacity <= _MOST_PADDED
            start, length = code.offset(address, 1), code.load("i64", address)
            return Span(tuple, shape.item, start, length, padded=shape.capacity * is_short)
        case Grid():
            sizes = [code.load("i64", code.offset(address, 1 + i)) for i in range(shape.ndim)]
            family = bytes if shape.dtype == "bytes" else np.ndarray
            return Array(family, shape.dtype, code.load("ptr", address), sizes)
        case Either() if shape.options:
            payload = code.offset(address, 1)
            loaders = [partial(load, code, option, payload) for option in shape.options]
            return Choice(code.load("i64", address), loaders)
        case Constant() if shape != shapes.HUGE:
            return Static(shape.value)
        case Site():
            return List(shape, code.load("ptr", address))
    raise Raises


def _load_rest(
    code: Emitter, shape: Record, address: str, loaded: tuple[Value | Choice, ...]
) -> Value | Choice:
    """Load the items that follow those `loaded`, choosing as soon as one has several types."""
    items = list(loaded)
    while not (items and isinstance(items[-1], Choice)):
        if len(items) == len(shape.items):
            kind = Tup if issubclass(shape.family, tuple) else Struct
            return kind([item for item in items if isinstance(item, Value)], shape.family)
        offset = sum(map(width, shape.items[: len(items)]))
        items.append(load(code, shape.items[len(items)], code.offset(address, offset)))
    choice = items.pop()
    assert isinstance(choice, Choice)

    def resume(option: int) -> Value | Choice:
        return _load_rest(code, shape, address, (*items, choice.options[option]()))

    return Choice(choice.selector, [partial(resume, i) for i in range(len(choice.options))])


def store(code: Emitter, shape: Shape, address: str, value: Value) -> None:
    """Write a value in a shape that is its own, or was joined from its own."""
    match shape, value:
        case Scalar("long"), Num():
            for i, word in enumerate(int128.halves(code, int128.extended(code, value))):
                code.store("i64", word, code.offset(address, i))
        case Scalar(), Num(kind="bool"):
            code.store("i64", code.widen(value.word), address)
        case Scalar(), Num():
            code.store(LLVM_TYPES[value.kind], value.word, address)
        case Record(), Struct():
            for part, item in zip(shape.items, value.items, strict=True):
                store(code, part, address, item)
                address = code.offset(address, width(part))
        case Ref(), Span() | Tup() | Num():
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
            tag = fits.index(True)
            code.store("i64", tag, address)
            store(code, shape.options[tag], code.offset(address, 1), value)
        case Site(), List():
            code.store("ptr", value.start, address)
        case _:
            assert isinstance(shape, Constant), (shape, value)


def contents(code: Emitter, items: List) -> Span:
    """A list's items as they are now. The view is good only until the list changes."""
    items.site.relied_on = True
    start = code.load("ptr", items.start) if items.site.boxed else items.start
    return Span(list, items.site.item, start, list_length(code, items))


def list_length(code: Emitter, items: List) -> Word:
    return code.load("i64", code.offset(items.start, 1)) if items.site.boxed else items.length


def sequence(code: Emitter, value: Value) -> Span | Tup:
    """The items of a tuple, list or string."""
    match value:
        case Span() | Tup():
            return value
        case List():
            return contents(code, value)
        case Num(kind="char"):
            return Tup([value], str)
    raise Unsupported(f"it uses {named(value)} where only a tuple, list or string is compiled")


def length_of(items: Span | Tup) -> Word:
    return items.length if isinstance(items, Span) else len(items.items)


def item_shape(items: Span | Tup) -> Shape:
    """The shape for copies of these items."""
    if isinstance(items, Span):
        return shapes.unbounded(items.item)
    return shapes.join_all(map(shape_of, items.items))


def item_address(code: Emitter, run: Span, index: Word) -> str:
    return code.offset(run.start, code.multiply(index, run.stride * width(run.item)))


def element(code: Emitter, run: Span, index: Word) -> Value | Choice:
    """An item, by an index known to be in range."""
    return load(code, run.item, item_address(code, run, index))


def in_memory(code: Emitter, items: Span | Tup) -> Span:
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


def gather(code: Emitter, family: type, parts: Sequence[Span | Tup], item: Shape) -> Span:
    """A new run of the items of all the parts."""
    lengths: list[Word] = [0, *map(length_of, parts)]
    *offsets, total = accumulate(lengths, code.add)
    placed = list(zip(offsets, parts, strict=True))
    return overlay(code, family, placed, item, total)


def overlay(
    code: Emitter,
    family: type,
    placed: Sequence[tuple[Word, Span | Tup]],
    item: Shape,
    length: Word,
) -> Span:
    """A new run of parts at given positions, of which the later cover the earlier."""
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
        start = allocate(code, code.add(words, vectors.LANES * isinstance(words, str)))
        pieces = [piece for at, part in placed for piece in _pieces(code, at, part)]
        vectors.assemble(code, pieces, start, words)
        return Span(family, item, start, length)
    run = Span(family, item, allocate(code, words), length)
    for at, part in placed:
        copy(code, part, item, item_address(code, run, at))
    return run


def _is_flat(part: Span | Tup, item: Shape) -> bool:
    """Whether a part can be copied as vectors of its words."""
    if isinstance(part, Span):
        return shapes.same_words(part.item, item) and (part.stride == 1 or width(item) == 1)
    return shapes.is_one_word(item) and len(part.items) <= _MOST_BLENDED


def _pieces(code: Emitter, at: Word, part: Span | Tup) -> Iterator[vectors.Piece]:
    if isinstance(part, Span):
        offset, count = (code.multiply(each, width(part.item)) for each in (at, part.length))
        yield vectors.Piece(offset, count, part.start, part.stride)
        return
    for i, value in enumerate(part.items):
        assert isinstance(value, Num)
        word = code.widen(value.word) if value.kind == "bool" else value.word
        yield vectors.Piece(code.add(at, i), 1, word, 0)


def copy(code: Emitter, source: Span | Tup, item: Shape, start: str) -> None:
    """Write all of `source` from `start` on, in the shape `item`."""
    target = Span(tuple, item, start, length_of(source))
    if isinstance(source, Tup):
        for i, value in enumerate(source.items):
            store(code, item, item_address(code, target, i), value)
    elif source.stride == 1 and shapes.same_words(source.item, item):
        move_words(code, source.start, start, code.multiply(source.length, width(item)))
    else:
        with code.loop(source.length) as (index, _):
            address = item_address(code, target, index)
            code.each(element(code, source, index), partial(store, code, item, address))


def move_words(code: Emitter, source: str, target: str, words: Word) -> None:
    size = code.multiply(words, 8)
    arguments = ("ptr", target), ("ptr", source), ("i64", size), ("i1", 0)
    code.call("void", "llvm.memmove.p0.p0.i64", *arguments)
