"""One hash of keys, computed by NumPy to index outside sets and dicts, and by compiled code.

An index is two lists: `heads`, a power of two long, holds the last key of each bucket, and
`links` holds for each key the one before it in its bucket. Both use -1 for none.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering import int128, memory
from clew._compile.lowering.emitter import Emitter
from clew._compile.status import Unsupported
from clew._compile.types.shapes import HIGHEST, LOWEST, fits_long
from clew._compile.types.values import Num, Span, Static, Tup, Value, Word, is_huge, named

_MULTIPLIER = 0x5851F42D4C957F2D
_FOLD, _DROPPED = 29, 33


def emit_hash(code: Emitter, key: Value) -> Word:
    """A number below 2**31 that is the same for equal keys."""
    mixed = code.value(f"mul i64 {_emit_folded(code, key)}, {_MULTIPLIER}")
    return code.value(f"lshr i64 {mixed}, {_DROPPED}")


def _emit_folded(code: Emitter, key: Value) -> Word:
    match key:
        case Num(kind="long"):
            low, high = int128.halves(code, key.word)
            return code.value(f"add i64 {low}, {code.value(f'mul i64 {high}, {_MULTIPLIER}')}")
        case Num(kind="float"):  # it must agree with any equal integer
            size = code.call("double", "llvm.fabs.f64", ("double", key.word))
            is_small = code.value(f"fcmp olt double {size}, {2**63}.0")
            code.require(code.either(is_small, code.value(f"fcmp ogt double {size}, {2**127}.0")))
            return code.call("i64", "llvm.fptosi.sat.i64.f64", ("double", key.word))
        case Num():
            return code.widen(key.word) if key.kind == "bool" else key.word
        case Static() if key.value in (None, ...):
            return 0
        case Tup() | Span() if key.family is not list:
            total = code.variable("i64", 0)

            def absorb(item: Value) -> None:
                word, before = _emit_folded(code, item), code.load("i64", total)
                high = code.value(f"lshr i64 {before}, {_FOLD}")
                mixed = code.multiply(code.value(f"xor i64 {before}, {high}"), _MULTIPLIER)
                code.store("i64", code.add(mixed, word), total)

            if isinstance(key, Tup):
                for item in key.items:
                    absorb(item)
            else:
                code.spend(key.length)
                with code.loop(key.length) as (index, _):
                    code.each(memory.element(code, key, index), absorb)
            return code.load("i64", total)
    if is_huge(key):
        raise int128.failure(code, key)
    raise Unsupported(f"it uses {named(key)} as the key of a set or dict")


def chains(groups: Sequence[Sequence[Any]]) -> tuple[list[Any], list[Any]]:
    """The heads and the links for each group of keys."""
    counts = np.array([len(group) for group in groups])
    sizes = np.array([1 << (2 * len(group)).bit_length() for group in groups])
    first_keys, first_heads = counts.cumsum() - counts, sizes.cumsum() - sizes
    hashes = _folded(list(chain.from_iterable(groups))) * np.uint64(_MULTIPLIER) >> _DROPPED
    buckets = (hashes.astype(np.int64) & (sizes - 1).repeat(counts)) + first_heads.repeat(counts)
    order = buckets.argsort(kind="stable")
    numbers = (np.arange(len(buckets)) - first_keys.repeat(counts))[order]
    is_last = np.diff(buckets[order], append=-1) != 0
    heads, links = np.full(sizes.sum(), -1, np.int64), np.full(len(buckets), -1, np.int64)
    heads[buckets[order[is_last]]] = numbers[is_last]
    links[order[1:][~is_last[:-1]]] = numbers[~is_last]
    return np.split(heads, first_heads[1:]), np.split(links, first_keys[1:])


def _folded(keys: list[Any]) -> NDArray[np.uint64]:
    kinds = set(map(type, keys))
    if len(kinds) != 1:
        words = np.zeros(len(keys), np.uint64)
        for kind in kinds:
            chosen = [i for i, key in enumerate(keys) if type(key) is kind]
            words[chosen] = _folded([keys[i] for i in chosen])
        return words
    if isinstance(keys[0], tuple | str):
        items = list(chain.from_iterable(keys))
        inner = _folded(list(map(ord, items)) if isinstance(keys[0], str) else items)
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        starts, words = lengths.cumsum() - lengths, np.zeros(len(keys), np.uint64)
        longer = np.arange(len(keys))
        for position in range(lengths.max()):
            longer = longer[lengths[longer] > position]
            mixed = (words[longer] ^ words[longer] >> _FOLD) * np.uint64(_MULTIPLIER)
            words[longer] = mixed + inner[starts[longer] + position]
        return words
    if not isinstance(keys[0], int | float | np.number | np.bool_):
        return np.zeros(len(keys), np.uint64)
    if kinds != {int} or min(keys) < LOWEST or max(keys) > HIGHEST:
        plain = (key.item() if isinstance(key, np.generic) else key for key in keys)
        return np.array(list(map(_folded_number, plain)), np.uint64)
    return np.array(keys, np.int64).view(np.uint64)


def _folded_number(key: float) -> int:
    whole = int(key if fits_long(key) else max(LOWEST, min(key, HIGHEST)))
    return (whole + (whole - LOWEST >> 64) * _MULTIPLIER) % 2**64
