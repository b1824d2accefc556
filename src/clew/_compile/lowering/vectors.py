"""Short spans of words handled as LLVM vectors, with no call and no branch on their length."""

import os
import platform
from collections.abc import Sequence
from typing import NamedTuple

from clew._compile.lowering.emitter import Emitter
from clew._compile.types.values import Word

# Elsewhere LLVM spells a masked load out lane by lane, and plain copies are faster.
HAS_MASKS = (
    platform.machine().lower() in ("x86_64", "amd64")
    and os.environ.get("NUMBA_CPU_NAME") != "generic"
)
LANES = 8
LONGEST = 64  # words that may be compared at once
_VECTOR, _FLAGS = f"<{LANES} x i64>", f"<{LANES} x i1>"


class Piece(NamedTuple):
    """`size` words, to stand from `offset` on."""

    offset: Word
    size: Word
    source: Word  # an address; or with a stride of 0, the word itself
    stride: int


def rounded_up(code: Emitter, words: Word) -> Word:
    """Whole vectors, so that the next is aligned. One across two cache lines is slow to reread."""
    more = code.add(words, LANES - 1)
    return more & -LANES if isinstance(more, int) else code.value(f"and i64 {more}, {-LANES}")


def _splat(code: Emitter, word: Word, lanes: int = LANES) -> str:
    vector = f"<{lanes} x i64>"
    one = code.value(f"insertelement {vector} poison, i64 {word}, i64 0")
    order = f"<{lanes} x i32> zeroinitializer"
    return code.value(f"shufflevector {vector} {one}, {vector} poison, {order}")


def _listed(llvm_type: str, numbers: range) -> str:
    return f"<{', '.join(f'{llvm_type} {number}' for number in numbers)}>"


def _covered(code: Emitter, skipped: Word, size: Word, order: range) -> str:
    """Which lanes fall within a piece, of which `skipped` words lie before the first lane."""
    lanes, vector = len(order), f"<{len(order)} x i64>"
    numbers = code.value(f"add {vector} {_splat(code, skipped, lanes)}, {_listed('i64', order)}")
    return code.value(f"icmp ult {vector} {numbers}, {_splat(code, size, lanes)}")


def chunk(code: Emitter, pieces: Sequence[Piece], first: Word) -> str:
    """Words `first` onward of what the pieces make up. Later pieces cover earlier ones."""
    words = "zeroinitializer"
    for offset, size, source, stride in pieces:
        skipped = code.subtract(first, offset)
        if stride == 0:
            own = _splat(code, source)
        else:
            order = range(LANES)[::stride]
            lowest = skipped if stride == 1 else code.subtract(1 - LANES, skipped)
            address = ("ptr", code.offset(str(source), lowest))
            rest = ("i32", 8), (_FLAGS, _covered(code, skipped, size, order)), (_VECTOR, "poison")
            own = code.call(_VECTOR, f"llvm.masked.load.v{LANES}i64.p0", address, *rest)
            own = own if stride == 1 else _shuffled(code, own, order)
        mask = _covered(code, skipped, size, range(LANES))
        words = code.value(f"select {_FLAGS} {mask}, {_VECTOR} {own}, {_VECTOR} {words}")
    return words


def _shuffled(code: Emitter, words: str, order: range) -> str:
    vector, lanes = f"<{LANES} x i64>", f"<{len(order)} x i32> {_listed('i32', order)}"
    return code.value(f"shufflevector {vector} {words}, {vector} poison, {lanes}")


def assemble(code: Emitter, pieces: Sequence[Piece], target: str, size: Word) -> None:
    """Write `size` words made of pieces, with zeros where there is none.

    Each is stored once, so that it can be read back at once. If `size` is not a constant, it is
    rounded up to whole vectors.
    """
    is_constant = isinstance(size, int)
    spare = int(size) % LANES if is_constant else 0
    whole = code.subtract(size, spare)
    with code.loop(whole, step=LANES) as (first, _):
        code.store(_VECTOR, chunk(code, pieces, first), code.offset(target, first))
    if spare:
        words = _shuffled(code, chunk(code, pieces, whole), range(spare))
        code.store(f"<{spare} x i64>", words, code.offset(target, whole))


def copy(code: Emitter, source: str, target: str, count: int, *, by_word: bool = False) -> None:
    """Copy a few words in the chunks that `assemble` stores, so that LLVM can skip the loads.

    A vector load must wait until any narrower store into it has reached the cache. So words that
    were just assigned one at a time are read `by_word`: atomically, or LLVM would merge the loads.
    """
    for first in range(0, count, LANES):
        lanes = min(LANES, count - first)
        vector = f"<{lanes} x i64>"
        words = "poison" if by_word else code.load(vector, code.offset(source, first))
        for lane in range(lanes if by_word else 0):
            address = code.offset(source, first + lane)
            word = code.value(f"load atomic i64, ptr {address} unordered, align 8")
            words = code.value(f"insertelement {vector} {words}, i64 {word}, i64 {lane}")
        code.store(vector, words, code.offset(target, first))


def are_equal(code: Emitter, first: str, second: str, count: int) -> Word:
    mask = _equal_lanes(code, first, code.load(f"<{count} x i64>", second), count)
    return code.value(f"icmp eq i{count} {mask}, -1")


def is_above(code: Emitter, first: str, second: str, count: int) -> Word:
    """Whether, of `count` words at each address, the first that differs is greater in `first`."""
    if count == 1:
        return code.test("sgt", code.load("i64", first), code.load("i64", second))
    result, lanes = code.variable("i1", 0), min(count, LANES)
    vector, mask = f"<{lanes} x i64>", f"i{lanes}"
    with code.loop(count, step=lanes) as (at, done):
        start = code.least(at, count - lanes)
        one, other = (code.load(vector, code.offset(each, start)) for each in (first, second))
        places = []
        for predicate in ("sgt", "slt"):
            flags = code.value(f"icmp {predicate} {vector} {one}, {other}")
            bits = mask, code.value(f"bitcast <{lanes} x i1> {flags} to {mask}")
            places.append(code.call(mask, f"llvm.cttz.{mask}", bits, ("i1", 0)))
        code.store("i1", code.value(f"icmp ult {mask} {places[0]}, {places[1]}"), result)
        code.leave_if(code.value(f"icmp ne {mask} {places[0]}, {places[1]}"), done)
    return code.load("i1", result)


def matches(code: Emitter, start: str, count: int, wanted: Word) -> Word:
    """A bit for each of `count` words that equals `wanted`."""
    mask = _equal_lanes(code, start, _splat(code, wanted, count), count)
    return mask if count == LONGEST else code.value(f"zext i{count} {mask} to i64")


def position(code: Emitter, start: str, count: Word, wanted: Word) -> Word:
    """Where the first of `count` words that equals `wanted` is, or -1.

    A short search takes one turn, and so has no branch for the processor to guess wrongly.
    """
    found, lanes = code.variable("i64", -1), 2 * LANES
    vector, flags = f"<{lanes} x i64>", f"<{lanes} x i1>"
    with code.loop(code.most(count, 1), step=lanes) as (first, done):
        is_within = _covered(code, first, count, range(lanes))
        arguments = ("ptr", code.offset(start, first)), ("i32", 8), (flags, is_within)
        absent = vector, _splat(code, code.value(f"xor i64 {wanted}, 1"), lanes)
        words = code.call(vector, f"llvm.masked.load.v{lanes}i64.p0", *arguments, absent)
        are_equal = code.value(f"icmp eq {vector} {words}, {_splat(code, wanted, lanes)}")
        bits = code.value(f"bitcast {flags} {are_equal} to i{lanes}")
        mask = code.value(f"zext i{lanes} {bits} to i64")
        with code.when(code.test("ne", mask, 0)):
            lane = code.call("i64", "llvm.cttz.i64", ("i64", mask), ("i1", 1))
            code.store("i64", code.add(first, lane), found)
        code.leave_if(code.test("ne", mask, 0), done)
    return code.load("i64", found)


def _equal_lanes(code: Emitter, start: str, other: str, count: int) -> str:
    vector = f"<{count} x i64>"
    flags = code.value(f"icmp eq {vector} {code.load(vector, start)}, {other}")
    return code.value(f"bitcast <{count} x i1> {flags} to i{count}")
