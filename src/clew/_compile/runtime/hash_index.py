"""The index of a set or dict from outside, by the hash that `lowering.hashing` emits.

An index is two lists: `heads`, a power of two long, holds the first key of each bucket, and
`links` holds for each key the next in its bucket. Both use -1 for none. Without heads, the keys
are scanned. No key falls in the first bucket, which is for `dicts` to count its gaps in.
"""

import math
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.runtime.encoding import code_points
from clew._compile.types import classes
from clew._compile.types.shapes import (
    CONTENTS,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    ORDINAL,
    SETS,
    Record,
    Ref,
    Shape,
    fits_long,
)

Words = NDArray[np.int64]
Hashes = NDArray[np.uint64]

MULTIPLIER = 0x5851F42D4C957F2D
FOLD, DROPPED = 29, 33
_FEWEST_IN_A_BOX, _MOST_CELLS_PER_KEY, _FARTHEST = 8, 8, 2**31
_MOST_SCANNED = 6  # of keys that take a loop to hash


def chains(shape: Shape, keys: list[Any], rows: Words, counts: Words) -> tuple[Words, Words, Words]:
    """For groups of `counts` keys each: all the heads, how many each group has, and the links."""
    sizes = np.int64(1) << np.frexp(2 * counts)[1]
    sizes[counts <= (_MOST_SCANNED if isinstance(shape, Ref) else 1)] = 0
    heads, links = np.full(sizes.sum(), -1, np.int64), np.full(len(keys), -1, np.int64)
    hashes = (_of_rows(shape, keys, rows) * np.uint64(MULTIPLIER) >> DROPPED).view(np.int64)
    masks = (sizes - 1).repeat(counts)
    buckets = np.maximum(hashes & masks, 1) + (sizes.cumsum() - sizes).repeat(counts)
    numbers = np.arange(len(keys)) - (counts.cumsum() - counts).repeat(counts)
    waiting = np.flatnonzero(masks >= 0)
    waiting = waiting[np.sort(buckets[waiting] << 31 | np.arange(len(waiting))) & (1 << 31) - 1]
    is_first = np.diff(buckets[waiting], prepend=-1) != 0
    heads[buckets[waiting[is_first]]] = numbers[waiting[is_first]]
    links[waiting[:-1][~is_first[1:]]] = numbers[waiting[~is_first]]
    return heads, sizes, links


def axes_of(shape: Shape) -> int:
    """How many coordinates keys of this shape have, or 0 if they are not coordinates."""
    if shape == Record(complex, (FLOAT, FLOAT)):
        return 2
    if isinstance(shape, Record) and issubclass(shape.family, tuple) and not shape.names:
        return len(shape.items) if set(shape.items) == {INT} else 0
    return int(shape == INT)


def with_boxes(shape: Shape, rows: Words, counts: Words, links: Words) -> tuple[Words, Words]:
    """Follow each group's links by the array that `coordinates` describes, where that is small.

    Returns all the words, and how many each group has.
    """
    if not axes_of(shape) or counts.mean() < _FEWEST_IN_A_BOX:
        return links, counts
    if isinstance(shape, Record) and shape.family is complex:
        parts = rows.view(np.float64)
        if (abs(parts) > _FARTHEST).any() or (parts % 1).any():
            return links, counts
        rows = parts.astype(np.int64)
    ends = counts.cumsum()[:-1]
    groups = [
        np.concatenate([own, _box(cells)])
        for cells, own in zip(np.split(rows, ends), np.split(links, ends), strict=True)
    ]
    return np.concatenate(groups), np.array(list(map(len, groups)))


def _box(cells: Words) -> Words:
    if len(cells) < _FEWEST_IN_A_BOX:
        return cells[:0, 0]
    columns = list(cells.T)
    corner = [int(column.min()) for column in columns]
    sizes = [int(column.max()) - least + 1 for column, least in zip(columns, corner, strict=True)]
    if math.prod(sizes) > _MOST_CELLS_PER_KEY * len(cells):
        return cells[:0, 0]
    positions = np.full(sizes, -1, np.int64)
    positions[tuple(map(np.subtract, columns, corner))] = np.arange(len(cells))
    return np.concatenate([np.array([corner, sizes]).T.ravel(), positions.ravel()])


def _of_rows(shape: Shape, keys: list[Any], rows: Words) -> Hashes:
    if isinstance(shape, Record) and shape.family is complex and axes_of(shape):
        if (abs(parts := rows.view(np.float64)) < _FARTHEST).all():
            return _absorbed(list(parts.astype(np.int64).view(np.uint64).T[::-1]), len(keys))
    elif axes_of(shape):
        return _absorbed(list(rows.view(np.uint64).T), len(keys))
    return _folded(keys)


def _mixed(words: Hashes) -> Hashes:
    return (words ^ words >> FOLD) * np.uint64(MULTIPLIER)


def _absorbed(columns: list[Hashes], count: int) -> Hashes:
    words = np.zeros(count, np.uint64)
    for column in columns:
        words = _mixed(words) + column
    return words


def _folded(keys: list[Any]) -> Hashes:
    kinds = set(map(type, keys))
    if len(kinds) != 1:
        words = np.zeros(len(keys), np.uint64)
        for kind in kinds:
            chosen = [i for i, key in enumerate(keys) if type(key) is kind]
            words[chosen] = _folded([keys[i] for i in chosen])
        return words
    kind = kinds.pop()
    if classes.is_plain_class(kind) and not classes.is_named_tuple(kind):
        if classes.overrides(kind, "__eq__") or not classes.base_of(kind):
            return _of_objects(keys)
    elif issubclass(kind, Enum) and not classes.base_of(kind):
        return _folded(classes.column(keys, ORDINAL))
    if issubclass(kind, (tuple, str, bytes, list, *SETS)):
        return _of_collections(kind, keys)
    if kind is complex:
        return _absorbed(
            [_folded([k.imag for k in keys]), _folded([k.real for k in keys])], len(keys)
        )
    if not issubclass(kind, int | float | np.number | np.bool_):
        return np.zeros(len(keys), np.uint64)
    if kind in (int, float) and min(keys) > LOWEST and max(keys) < HIGHEST:
        return np.array(keys).astype(np.int64).view(np.uint64)
    plain = (key.item() if isinstance(key, np.generic) else key for key in keys)
    return np.array(list(map(_folded_number, plain)), np.uint64)


def _of_objects(keys: list[Any]) -> Hashes:
    if classes.has_identity(type(keys[0])):
        return _folded(list(map(id, keys)))

    def fields(key: Any) -> tuple[Any, ...]:
        return tuple(
            (classes.plain_contents([key]) if name == CONTENTS else classes.column([key], name))[0]
            for name in classes.field_names(key)
        )

    return _folded(list(map(fields, keys)))


def _of_collections(kind: type, keys: list[Any]) -> Hashes:
    if issubclass(kind, str):
        inner = code_points(keys).view(np.uint64)
    else:
        inner = _folded(list(chain.from_iterable(keys)))
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    starts, words = lengths.cumsum() - lengths, np.zeros(len(keys), np.uint64)
    longer = np.arange(len(keys))
    for position in range(lengths.max()):
        longer = longer[lengths[longer] > position]
        item = inner[starts[longer] + position]
        is_set = issubclass(kind, SETS)
        words[longer] = (
            words[longer] + _mixed(_mixed(item)) if is_set else _mixed(words[longer]) + item
        )
    return words


def _folded_number(key: float) -> int:
    whole = int(key if fits_long(key) else max(LOWEST, min(key, HIGHEST)))
    return (whole + (whole - LOWEST >> 64) * MULTIPLIER) % 2**64
