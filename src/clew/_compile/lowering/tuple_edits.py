"""`swap`, `replace` and `reverse` in one pass. Where these decline, their source is compiled."""

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, memory, sequences
from clew._compile.lowering.library import emits
from clew._compile.types import shapes
from clew._compile.types.values import NONE, Span, Struct, Tup, Value, Word
from clew._core import tuples


def _changed(code: Context, state: Span, changes: list[tuple[Word, Span | Tup]]) -> Span:
    placed = [(0, state), *changes]
    item = shapes.join_all(memory.item_shape(part) for _, part in placed)
    return memory.overlay(code, tuple, placed, item, state.length)


def _position(code: Context, state: Span, index: Value) -> Word:
    return sequences.position(code, arithmetic.as_index(code, index), state.length)


def _part(code: Context, state: Span, first: Word, count: Word, stride: int) -> Span:
    start = memory.item_address(code, state, first)
    return Span(tuple, state.item, start, count, stride * state.stride)


@emits(tuples.swap.__code__)
def _swap(code: Context, state: Value, first: Value, second: Value) -> Value | None:
    if not (isinstance(state, Span) and isinstance(state.item, shapes.Scalar)):
        return None
    i, j = _position(code, state, first), _position(code, state, second)
    one, other = (memory.element(code, state, index) for index in (i, j))
    assert isinstance(one, Value)
    assert isinstance(other, Value)
    return _changed(code, state, [(i, Tup([other])), (j, Tup([one]))])


@emits(tuples.replace.__code__)
def _replace(code: Context, state: Value, index: Value, value: Value) -> Value | None:
    if not isinstance(state, Span) or index.family is slice:
        return None
    return _changed(code, state, [(_position(code, state, index), Tup([value]))])


@emits(tuples.reverse.__code__)
def _reverse(code: Context, state: Value, start: Value, stop: Value) -> Value | None:
    if not isinstance(state, Span):
        return None
    first, count, _ = sequences.bounds(code, Struct([start, stop, NONE], slice), state.length)
    last = code.subtract(code.add(first, count), 1)
    return _changed(code, state, [(first, _part(code, state, last, count, -1))])
