"""Strings of varying length within a state, which are stored with a byte for each character.

Compiled code works on a word for each character, so a step first expands its state.
"""

from itertools import accumulate

from clew._compile.frontend.context import Context
from clew._compile.lowering import memory, vectors
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.vectors import LANES
from clew._compile.types.shapes import Either, Growing, Record, Shape, width
from clew._compile.types.values import Span, Word

_BYTES, _WORDS = f"<{LANES} x i8>", f"<{LANES} x i64>"


def expanded(shape: Shape) -> Shape:
    """The same layout with a word for each character."""
    match shape:
        case Growing():
            return shape._replace(item=expanded(shape.item), is_narrow=False)
        case Record():
            return shape._replace(items=tuple(map(expanded, shape.items)))
        case Either():
            return Either(tuple(map(expanded, shape.options)))
    return shape


def expand(code: Context, shape: Shape, row: str) -> str:
    """The address of a row's words in the `expanded` layout."""
    if expanded(shape) == shape:
        return row
    target = allocate(code, width(expanded(shape)))
    _expand_into(code, shape, row, target)
    return target


def _expand_into(code: Context, shape: Shape, row: str, target: str) -> None:
    wide = expanded(shape)
    if wide == shape:
        memory.move_words(code, row, target, width(shape))
    elif isinstance(shape, Record) and isinstance(wide, Record):
        starts = (accumulate(map(width, each.items), initial=0) for each in (shape, wide))
        for part, start, wide_start in zip(shape.items, *starts, strict=False):
            _expand_into(code, part, code.offset(row, start), code.offset(target, wide_start))
    else:
        code.store("i64", first := code.load("i64", row), target)  # a tag or a length
        _expand_rest(code, shape, first, code.offset(row, 1), code.offset(target, 1))


def _expand_rest(code: Context, shape: Shape, first: str, row: str, target: str) -> None:
    if isinstance(shape, Either):
        for tag, option in enumerate(shape.options):
            with code.when(code.test("eq", first, tag)):
                _expand_into(code, option, row, target)
        return
    assert isinstance(shape, Growing)
    if shape.is_narrow:
        count = shape.capacity if shape.capacity <= memory.MOST_PADDED else first
        with code.loop(count, step=LANES) as (at, _):
            narrow = code.load(_BYTES, code.value(f"getelementptr i8, ptr {row}, i64 {at}"))
            words = code.value(f"zext {_BYTES} {narrow} to {_WORDS}")
            code.store(_WORDS, words, code.offset(target, at))
        return
    sizes = width(shape.item), width(expanded(shape.item))
    with code.loop(first) as (index, _):
        starts = [code.multiply(index, size) for size in sizes]
        _expand_into(code, shape.item, code.offset(row, starts[0]), code.offset(target, starts[1]))


def write(code: Context, text: Span, target: str, count: Word) -> Word:
    """Write `count` bytes, of a string and then of zeros. Say whether all its characters fit."""
    piece = vectors.Piece(0, text.length, text.start, text.stride)
    every = code.variable(_WORDS, "zeroinitializer")
    with code.loop(count, step=LANES) as (at, _):
        words = vectors.chunk(code, [piece], at)
        code.store(_WORDS, code.value(f"or {_WORDS} {code.load(_WORDS, every)}, {words}"), every)
        narrow = code.value(f"trunc {_WORDS} {words} to {_BYTES}")
        code.store(_BYTES, narrow, code.value(f"getelementptr i8, ptr {target}, i64 {at}"))
    bits = code.call(
        "i64", f"llvm.vector.reduce.or.v{LANES}i64", (_WORDS, code.load(_WORDS, every))
    )
    return code.test("ult", bits, 256)
