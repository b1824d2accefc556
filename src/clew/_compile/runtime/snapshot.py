"""Python data copied into words. A large table's copy is kept for as long as it stays true."""

import ctypes
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering import int128
from clew._compile.runtime import hash_index
from clew._compile.runtime.encoding import code_points
from clew._compile.types import classes, tables
from clew._compile.types.shapes import (
    HIGHEST,
    HUGE,
    LONG,
    LOWEST,
    SETS,
    Constant,
    Either,
    Grid,
    Record,
    Ref,
    Scalar,
    Shape,
    fits_long,
    merged,
    width,
)
from clew._core import cancellation

Words = NDArray[np.int64]

_MOST_KEPT = 64
_kept: dict[tuple[int, type | None], "Snapshot"] = {}  # replaced whole, so it needs no lock


class _Owner(np.ndarray[Any, Any]):
    """An array that keeps alive the arrays that its words point into."""

    owned: list[Any]


def data_array(header: Sequence[NDArray[Any]], snapshots: Sequence["Snapshot"]) -> Words:
    """The address of each array in `header`, then the words of each value."""
    words = np.concatenate([list(map(_address, header)), *(each.words for each in snapshots)])
    owner = _Owner(len(words), np.int64)
    owner[:] = words
    owner.owned = [*header, *(each.blocks for each in snapshots)]
    return owner.view(np.ndarray)


def _address(block: NDArray[Any]) -> int:
    return int(block.__array_interface__["data"][0])


def snapshot(value: Any, base: type | None = None) -> "Snapshot":
    """Copy a value, or what it holds as an instance of `base`. Raises `Unsupported`."""
    global _kept
    key = id(value), base
    found = _kept.get(key)
    if found is not None and found.is_current():
        return found
    made = Snapshot(value, base)
    if not isinstance(made.shape, Scalar):
        used = [(old, each) for old, each in _kept.items() if old != key and each.is_in_use()]
        _kept = dict([*used[1 - _MOST_KEPT :], (key, made)])
    return made


def is_kept(value: Any) -> bool:
    return any(address == id(value) for address, _ in _kept)


class Snapshot:
    """A value's shape and words, and the means to tell quickly whether the value has changed.

    Only lists, sets, dicts, arrays and attributes can change. The objects that they held are kept
    alive, so it is enough to compare addresses.
    """

    def __init__(self, value: Any, base: type | None) -> None:
        holders = sys.getrefcount(value)
        self._value = value
        self.shape = tables.shape_of_table(value, base)
        self.blocks: list[NDArray[Any]] = []
        #: All that was copied, without the addresses.
        self.content: list[NDArray[Any]] = []
        self._checks: list[Callable[[], bool]] = []
        self.words = self._rows(self.shape, [value])[0]
        self._holders = sys.getrefcount(value) - holders + 1

    @property
    def may_change(self) -> bool:
        return bool(self._checks)

    def is_current(self) -> bool:
        try:
            return all(check() for check in self._checks)
        except (AttributeError, KeyError):  # an attribute was deleted
            return False

    def is_in_use(self) -> bool:
        """Whether the program may still hold the value."""
        return sys.getrefcount(self._value) > self._holders

    def has_content_of(self, other: "Snapshot") -> bool:
        return other is self or (
            len(self.content) == len(other.content)
            and all(map(_is_same_array, self.content, other.content))
        )

    def _note(self, array: NDArray[Any]) -> NDArray[Any]:
        self.content.append(array)
        return array

    def _watch(self, read: Callable[[Sequence[Any]], Iterable[Any]], items: Sequence[Any]) -> None:
        self._checks.append(partial(_finds_same, read, items, tuple(read(items))))

    def _watch_containers(self, containers: Sequence[Any]) -> None:
        self._watch(_members, containers)
        if len(containers) > 1:
            self._checks.append(partial(_have_lengths, containers, list(map(len, containers))))

    def _rows(self, shape: Shape, items: Sequence[Any]) -> Words:
        """One row of words for each item."""
        cancellation.check()
        if not len(items) or isinstance(shape, Constant):
            return np.zeros((len(items), width(shape)), np.int64)
        match shape:
            case Scalar("long"):
                return self._note(int128.to_rows(items))
            case Scalar():
                return self._note(_scalars(shape.kind, items))[:, None]
            case Ref() if shape.family is str:
                return self._spans(self._note(_scalars("char", items)), items)
            case Ref():
                if shape.family is list:
                    self._watch_containers(items)
                return self._spans(self._rows(shape.item, list(_members(items))), items)
            case Grid():
                return np.array([self._grid(item) for item in items], np.int64)
            case Either():
                return self._tagged(shape, items)
        assert isinstance(shape, Record)
        if shape.family in (dict, *SETS):
            return self._hash_tables(shape, items)
        if shape.names:
            parts = [classes.column(items, name) for name in shape.names]
            if not classes.is_enum(shape.family):
                self._watch(partial(_attributes, classes.slots_of(shape.family)), items)
        elif (
            set(shape.items) == {Scalar("int")}
            and (found := tables.integer_tuples(items)) is not None
        ):
            return self._note(found.astype(np.int64))
        else:
            parts = tables.columns(shape.family, items)
        return np.hstack(
            [np.zeros((len(items), 0), np.int64), *map(self._rows, shape.items, parts)]
        )

    def _hash_tables(self, shape: Record, items: Sequence[Any]) -> Words:
        key_list, _, _, *value_list = shape.items
        assert isinstance(key_list, Ref)
        if shape.family is not frozenset:
            self._watch_containers(items)
        keys, counts = list(_members(items)), np.fromiter(map(len, items), np.int64, len(items))
        rows = self._rows(key_list.item, keys)
        heads, sizes, links = hash_index.chains(key_list.item, keys, rows, counts)
        links, counts = hash_index.with_boxes(key_list.item, rows, counts, links)
        parts = [self._spans(rows, items), self._placed(heads, sizes), self._placed(links, counts)]
        for each in value_list:
            assert isinstance(each, Ref)
            self._watch(_values, items)
            parts.append(self._spans(self._rows(each.item, list(_values(items))), items))
        return np.hstack(parts)

    def _spans(self, rows: Words, groups: Sequence[Any]) -> Words:
        return self._placed(rows, self._note(np.fromiter(map(len, groups), np.int64, len(groups))))

    def _placed(self, rows: Words, lengths: Words) -> Words:
        """The address and length of each of the groups that `rows` is divided into."""
        self.blocks.append(block := np.ascontiguousarray(rows))
        size = 8 * (block.shape[1] if block.ndim > 1 else 1)
        return np.column_stack([_address(block) + (lengths.cumsum() - lengths) * size, lengths])

    def _grid(self, item: Any) -> list[int]:
        self.blocks.append(block := self._note(np.array(_as_array(item), order="C")))
        if not isinstance(item, bytes):
            self._checks.append(partial(_equals_copy, item, block))
        return [_address(block), *block.shape]

    def _tagged(self, shape: Either, items: Sequence[Any]) -> Words:
        varieties = list(map(_variety, items))
        samples = dict(zip(varieties, items, strict=True))
        tag_of = {variety: _tag(shape, sample) for variety, sample in samples.items()}
        rows = np.zeros((len(items), width(shape)), np.int64)
        rows[:, 0] = self._note(np.array([tag_of[variety] for variety in varieties]))
        for tag, option in enumerate(shape.options):
            chosen = np.flatnonzero(rows[:, 0] == tag).tolist()
            rows[chosen, 1 : 1 + width(option)] = self._rows(option, [items[i] for i in chosen])
        return rows


def _members(containers: Sequence[Any]) -> Iterable[Any]:
    return containers[0] if len(containers) == 1 else chain.from_iterable(containers)


def _values(dicts: Sequence[Any]) -> Iterable[Any]:
    return _members(list(map(methodcaller("values"), dicts)))


def _attributes(slots: Sequence[str], objects: Sequence[Any]) -> Iterable[Any]:
    dicts = list(map(vars, objects)) if type(objects[0]).__dictoffset__ else []
    in_slots = (getattr(each, name, classes.MISSING) for name in slots for each in objects)
    return chain(map(type, objects), chain.from_iterable(dicts), _values(dicts), in_slots)


def _finds_same(read: Callable[..., Iterable[Any]], items: Any, before: tuple[Any, ...]) -> bool:
    now = tuple(read(items))
    return len(now) == len(before) and _addresses(now) == _addresses(before)


def _addresses(objects: tuple[Any, ...]) -> bytes:
    """The array of pointers that follows a tuple's header. It is five times quicker than `is`."""
    return ctypes.string_at(id(objects) + tuple.__basicsize__, tuple.__itemsize__ * len(objects))


def _have_lengths(containers: Sequence[Any], lengths: list[int]) -> bool:
    return list(map(len, containers)) == lengths


def _as_array(item: Any) -> NDArray[Any]:
    array = item if isinstance(item, np.ndarray) else np.frombuffer(item, np.uint8)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _equals_copy(item: Any, copy: NDArray[Any]) -> bool:
    return _is_same_array(_as_array(item), copy)


def _is_same_array(first: NDArray[Any], second: NDArray[Any]) -> bool:
    if (first.shape, first.dtype) != (second.shape, second.dtype):
        return False
    bits = f"u{first.itemsize}"
    return bool((first.view(bits) == second.view(bits)).all())


def _scalars(kind: str, items: Sequence[Any]) -> Words:
    if kind == "char":
        return code_points(items)
    numbers = np.fromiter(items, np.float64 if kind == "float" else np.int64, len(items))
    return numbers.view(np.int64)


def _variety(item: Any) -> Any:
    """Items of one variety take the same option of an `Either`."""
    kind = type(item)
    if kind is int or issubclass(kind, np.unsignedinteger):
        if LOWEST <= item <= HIGHEST:
            return kind
        return LONG if kind is int and fits_long(item) else HUGE
    if issubclass(kind, np.ndarray):
        return tables.grid_key(item)
    if tables.is_constant_kind(kind):
        return tables.constant_key(item)
    has_fields = classes.is_written_in_python(kind) and not tables.part_names(kind)
    return (kind, classes.field_names(item)) if has_fields else kind


def _tag(shape: Either, sample: Any) -> int:
    if tables.is_constant_kind(type(sample)):
        keys = [isinstance(o, Constant) and tables.constant_key(o.value) for o in shape.options]
        return keys.index(tables.constant_key(sample))
    own = HUGE if _variety(sample) == HUGE else tables.shape_of_item(sample)
    return [merged(option, own) is not None for option in shape.options].index(True)
