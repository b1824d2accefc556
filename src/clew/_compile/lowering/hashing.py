"""The hash of a key. `runtime.hash_index` computes the same for the keys of outside tables."""

from collections.abc import Iterable
from types import FunctionType

from clew._compile.frontend.context import Context
from clew._compile.lowering import int128, memory, objects, value_classes
from clew._compile.runtime.hash_index import DROPPED, FOLD, MULTIPLIER
from clew._compile.status import Raises, Unsupported
from clew._compile.types import classes
from clew._compile.types.shapes import CONTENTS, ORDINAL, SETS
from clew._compile.types.values import (
    Array,
    Box,
    List,
    Num,
    Object,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    Word,
    is_huge,
    named,
)


def emit_hash(code: Context, key: Value) -> Word:
    """A number below 2**31 that is the same for equal keys."""
    check_hashable(code, key)
    mixed = code.value(f"mul i64 {_folded(code, key)}, {MULTIPLIER}")
    return code.value(f"lshr i64 {mixed}, {DROPPED}")


def check_hashable(code: Context, key: Value) -> None:
    """End the path if Python would find a key unhashable."""
    if key.family.__hash__ is None:
        raise Raises
    if isinstance(key, Tup):
        for item in key.items:
            check_hashable(code, item)
    elif isinstance(key, Span) and not memory.is_hashable(key.item):
        with code.loop(key.length) as (index, _):
            code.each(memory.element(code, key, index), lambda item: check_hashable(code, item))


def _mixed(code: Context, word: Word) -> Word:
    high = code.value(f"lshr i64 {word}, {FOLD}")
    return code.multiply(code.value(f"xor i64 {word}, {high}"), MULTIPLIER)


def _folded(code: Context, key: Value) -> Word:
    match key:
        case Num(kind="long"):
            low, high = int128.halves(code, key.word)
            return code.value(f"add i64 {low}, {code.value(f'mul i64 {high}, {MULTIPLIER}')}")
        case Num(kind="float"):  # it must agree with any equal integer
            size = code.call("double", "llvm.fabs.f64", ("double", key.word))
            is_small = code.value(f"fcmp olt double {size}, {2**63}.0")
            code.require(code.either(is_small, code.value(f"fcmp ogt double {size}, {2**127}.0")))
            return code.call("i64", "llvm.fptosi.sat.i64.f64", ("double", key.word))
        case Num():
            return code.widen(key.word) if key.kind == "bool" else key.word
        case Static() if is_huge(key):
            raise int128.failure(code, key)
        case Static() if key.source is None or key.family is FunctionType:
            return 0
        case Object() if classes.has_identity(key.family) and not classes.is_enum(key.family):
            return objects.identity(code, key)
        case Object():
            return _of_object(code, key)
        case Tup():
            return _absorbed(code, key.items)
        case Struct() if key.family is complex:
            return _absorbed(code, key.items[::-1])
        case Struct() if key.family in SETS:
            return _of_items(code, key.items[0], is_set=True)
        case Span() | List() | Array() if not isinstance(key, Array) or key.family is bytes:
            return _of_items(code, key, is_set=False)
    raise Unsupported(f"it uses {named(key)} as the key of a set or dict", "use a tuple as the key")


def _absorbed(code: Context, items: Iterable[Value]) -> Word:
    total: Word = 0
    for i, item in enumerate(items):
        total = code.add(_mixed(code, total) if i else 0, _folded(code, item))
    return total


def _of_items(code: Context, value: Value, *, is_set: bool) -> Word:
    total, items = code.variable("i64", 0), memory.in_memory(code, memory.sequence(code, value))

    def absorb(item: Value) -> None:
        word, before = _folded(code, item), code.load("i64", total)
        terms = (
            (before, _mixed(code, _mixed(code, word))) if is_set else (_mixed(code, before), word)
        )
        code.store("i64", code.add(*terms), total)

    code.count(items.length)
    with code.loop(items.length) as (index, _):
        code.each(memory.element(code, items, index), absorb)
    return code.load("i64", total)


def _of_object(code: Context, key: Object) -> Word:
    if not classes.overrides(key.family, "__eq__"):
        return _folded(code, key.fields[CONTENTS if CONTENTS in key.fields else ORDINAL])
    names = tuple(sorted(key.fields))
    value_classes.require_fieldwise(code, key.family, names)
    if key.source is not None or any(isinstance(each, Box) for each in key.fields.values()):
        raise Unsupported(
            f"it uses {named(key)} that may change as a key", "use a tuple as the key"
        )
    return _absorbed(code, map(key.fields.__getitem__, names))
