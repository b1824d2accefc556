"""Functions under `functools.cache` or `lru_cache`, whose results all steps and threads share.

The store is a chained hash table: a count of the words used, the buckets, then the entries. An
entry is the address of the next, the function's number, its arguments and its result, with copies
of all that they point to. Entries never change and are published last, so no lock is needed. Two
threads may lose each other's entry, and a full store takes no more, which costs only time.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from clew._compile.frontend.context import Context
from clew._compile.frontend.control_flow import Routine
from clew._compile.lowering import comparisons, hashing, memory, subroutines
from clew._compile.lowering.library import primitive
from clew._compile.lowering.primitives import read_only
from clew._compile.lowering.subroutines import enter, give_result, take_parameters
from clew._compile.status import Unsupported
from clew._compile.types import shapes
from clew._compile.types.shapes import IDENTITY, Either, Record, Ref, Scalar, Shape, width
from clew._compile.types.values import NONE, Choice, Outcome, Static, Tup, Value, Word, integer

_BUCKETS, _WORDS = 1 << 19, 1 << 25
_FIRST_BUCKET = 8  # on another cache line than the count
_ENTRIES = _FIRST_BUCKET + _BUCKETS
_ABSENT = object()


def new_store() -> NDArray[np.int64]:
    """The system gives memory only to the pages that are used."""
    return np.zeros(_ENTRIES + _WORDS, np.int64)


def call_cached(
    code: Context,
    routine: Routine,
    scope: int | None,
    slots: Sequence[Value],
    body: Callable[[], None] | None = None,
) -> Outcome:
    if routine.is_generator:
        raise Unsupported("it caches a generator, which can be read only once", "return a tuple")
    code.inferred.uses_cache |= body is None
    return subroutines.call_function(code, routine, scope, slots, body or _run)


def _run() -> None:
    slots = take_parameters()
    bucket = _bucket(slots)
    result = _recall(bucket, slots)
    if result is _ABSENT:
        result = read_only(enter(slots))
        _remember(bucket, slots, result)
    give_result(result)


def arguments(code: Context, slots: Tup) -> Tup:
    assert code.subroutine is not None
    return Tup(slots.items[: len(slots.items) - len(code.subroutine.routine.code.co_freevars)])


def layout(code: Context) -> tuple[int, Record, Shape]:
    """The function's number, and the shapes of its arguments and of its result."""
    callee = code.subroutine
    assert callee is not None
    slots = shapes.immutable(callee.parameters.item)
    assert isinstance(slots, Record)
    count = len(slots.items) - len(callee.routine.code.co_freevars)
    callee.result.relied_on = True
    key = Record(tuple, slots.items[:count])
    for part in (*shapes.within(key), *shapes.within(callee.result.item)):
        if isinstance(part, Record) and IDENTITY in part.names:
            raise Unsupported(f"it caches a {part.family.__name__}, which is equal only to itself")
    for part in shapes.within(key):
        if (
            sum(isinstance(each, Scalar) and each.kind != "char" for each in shapes.options(part))
            > 1
        ):
            raise Unsupported(
                "it passes a cached function numbers of several types", "pass one type"
            )
    return callee.number, key, callee.result.item


def _store(code: Context) -> str:
    return code.load("ptr", "%data")


def _head(code: Context, bucket: Value) -> str:
    return code.offset(_store(code), code.add(getattr(bucket, "word", 0), _FIRST_BUCKET))


@primitive
def _bucket(code: Context, slots: Tup) -> Value:
    mixed = code.add(hashing.emit_hash(code, arguments(code, slots)), layout(code)[0])
    return integer(code.value(f"and i64 {mixed}, {_BUCKETS - 1}"))


@primitive
def _recall(code: Context, bucket: Value, slots: Tup) -> Outcome:
    number, key, result = layout(code)
    entry = code.variable(
        "ptr", code.value(f"load atomic ptr, ptr {_head(code, bucket)} acquire, align 8")
    )

    def compare(found: Value) -> None:
        code.leave_if(comparisons.same_key(code, found, arguments(code, slots)), done)

    with code.loop(str(_WORDS)) as (_, done):
        address = code.load("ptr", entry)
        code.leave_if(code.value(f"icmp eq ptr {address}, null"), done)
        with code.when(code.test("eq", code.load("i64", code.offset(address, 1)), number)):
            code.each(memory.load(code, key, code.offset(address, 2)), compare)
        code.store("ptr", code.load("ptr", address), entry)
    address = code.load("ptr", entry)
    return Choice(
        code.widen(code.value(f"icmp eq ptr {address}, null")),
        [
            lambda: memory.load(code, result, code.offset(address, 2 + width(key))),
            lambda: Static(_ABSENT),
        ],
    )


@primitive
def _remember(code: Context, bucket: Value, slots: Tup, result: Value) -> Value:
    assert code.subroutine is not None
    code.subroutine.result.admit(memory.shape_of(result))
    number, *parts = layout(code)
    shape, done = Record(tuple, tuple(parts)), code.label()
    with code.ending_at(done):
        entry = _reserve(code, 2 + width(shape), done)
        memory.store(code, shape, code.offset(entry, 2), Tup([arguments(code, slots), result]))
        move_in(code, shape, code.offset(entry, 2), lambda words: _reserve(code, words, done))
        code.store("i64", number, code.offset(entry, 1))
        head = _head(code, bucket)
        code.store("ptr", code.value(f"load atomic ptr, ptr {head} acquire, align 8"), entry)
        code.lines.append(f"store atomic ptr {entry}, ptr {head} release, align 8")
    code.enter(done)
    return NONE


def _reserve(code: Context, words: Word, if_full: str) -> str:
    used = code.value(f"atomicrmw add ptr {_store(code)}, i64 {words} monotonic")
    code.leave_if(code.test("sgt", code.add(used, words), _WORDS), if_full)
    return code.offset(_store(code), code.add(used, _ENTRIES))


def move_in(
    code: Context,
    shape: Shape,
    address: str,
    reserve: Callable[[Word], str],
    is_within: Callable[[str], Word] = lambda _start: 0,
) -> None:
    """Copy all that a value points to into the store, unless it `is_within`, and point there."""
    if not any(isinstance(part, Ref) for part in shapes.within(shape)):
        return
    match shape:
        case Record():
            offsets = accumulate(map(width, shape.items), initial=0)
            for part, offset in zip(shape.items, offsets, strict=False):
                move_in(code, part, code.offset(address, offset), reserve, is_within)
        case Either():
            for tag, option in enumerate(shape.options):
                with code.when(code.test("eq", code.load("i64", address), tag)):
                    move_in(code, option, code.offset(address, 1), reserve, is_within)
        case Ref():
            old, length = code.load("ptr", address), code.load("i64", code.offset(address, 1))
            with code.when(code.negate(is_within(old))):
                start = reserve(words := code.multiply(length, width(shape.item)))
                memory.move_words(code, old, start, words)
                code.store("ptr", start, address)
                with code.loop(length) as (index, _):
                    item = code.offset(start, code.multiply(index, width(shape.item)))
                    move_in(code, shape.item, item, reserve, is_within)
