"""The shapes of Python data from outside a function. Whole columns are examined at a time."""

import dataclasses
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from math import isnan
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from clew._compile.status import Unsupported
from clew._compile.types import shapes
from clew._compile.types.shapes import (
    BOOL,
    CHAR,
    FLOAT,
    HIGHEST,
    HUGE,
    INT,
    OTHER_DTYPE,
    TEXT,
    Constant,
    Dtype,
    Either,
    Grid,
    Record,
    Ref,
    Scalar,
    Shape,
)

DICTS = (dict, defaultdict, OrderedDict, Counter)  # a missing key is left to Python
SETS = (set, frozenset)
_DEEPEST = 8
_LONGEST_RECORD = 4
_INDEX = Ref(list, INT)
_NAMED_TUPLE_METHODS = {"__new__", "__repr__", "__str__", "__getnewargs__", "__replace__"}


def shape_of_table(table: Any) -> Shape:
    """The shape of one value. A tuple's length is left out of it if its items are alike."""
    if type(table) is not tuple:
        return common_shape([table])
    item = common_shape(table)
    if len(shapes.options(item)) > 1 and len(table) <= 2 * _LONGEST_RECORD:
        return Record(tuple, tuple(common_shape([each]) for each in table))
    return Ref(tuple, item)


def common_shape(items: Collection[Any], depth: int = 0) -> Shape:
    """The shape that holds every one of `items`."""
    if depth > _DEEPEST:
        raise Unsupported(f"is nested more than {_DEEPEST} deep")
    kinds = set(map(type, items))
    if len(kinds) == 1:
        return _shape_of_kind(kinds.pop(), items, depth + 1)
    return shapes.join_all(
        _shape_of_kind(kind, [item for item in items if type(item) is kind], depth + 1)
        for kind in sorted(kinds, key=attrgetter("__name__"))
    )


def _shape_of_kind(kind: type, items: Collection[Any], depth: int) -> Shape:
    def inner(groups: Any) -> Shape:
        return common_shape(list(chain.from_iterable(groups)), depth)

    if kind is int:
        return shapes.of_integers(items)
    if kind in (np.uint64, np.ulonglong) and max(items) > HIGHEST:
        return Either((scalar_of(np.dtype(kind)), HUGE))
    if kind in (float, np.float64):
        if any(map(isnan, items)):
            raise Unsupported("holds a NaN")
        return FLOAT if kind is float else scalar_of(np.dtype(kind))
    if kind is bool:
        return BOOL
    if kind is type(None):
        return Constant(None)
    if kind is str:
        return CHAR if set(map(len, items)) == {1} else TEXT
    if kind is list:
        return Ref(list, inner(items))
    if kind in SETS:
        return Record(kind, (Ref(list, inner(items)), _INDEX, _INDEX))
    if kind in DICTS:
        values = inner(item.values() for item in items)
        return Record(dict, (Ref(list, inner(items)), _INDEX, _INDEX, Ref(list, values)))
    if kind is bytes or kind is bytearray:
        return Grid("bytes", 1)
    if kind in (np.ndarray, np.memmap):
        return shapes.join_all(_grid_of(*each) for each in sorted(set(map(grid_key, items))))
    if issubclass(kind, np.generic):
        return scalar_of(np.dtype(kind))
    if kind is tuple:
        lengths = set(map(len, items))
        if len(lengths) > 1 or lengths.pop() > _LONGEST_RECORD:
            return Ref(tuple, inner(items))
    parts = tuple(common_shape(column, depth) for column in columns(kind, items))
    if kind is range and parts != (INT, INT, INT):
        raise Unsupported("is a range beyond 64 bits")
    return Record(kind, parts)


def columns(kind: type, items: Collection[Any]) -> list[list[Any]]:
    """Each part of some tuples of one length, ranges or dataclass instances."""
    if kind is tuple or is_named_tuple(kind):
        return [list(map(itemgetter(i), items)) for i in range(len(next(iter(items))))]
    if not (names := field_names(kind)):
        raise Unsupported(f"holds a value of type {kind.__name__}")
    for name in set().union(*(getattr(item, "__dict__", ()) for item in items)).difference(names):
        if overrides(kind, name):
            raise Unsupported(f"holds a {kind.__name__} with a `{name}` of its own")
    try:
        return [list(map(attrgetter(name), items)) for name in names]
    except AttributeError as error:
        raise Unsupported(f"holds a {kind.__name__} that lacks `{error.name}`") from None


def field_names(kind: type) -> Sequence[str]:
    """The attributes that are the parts of a `Struct` or a named tuple."""
    if kind is range or kind is slice:
        return ("start", "stop", "step")
    if is_named_tuple(kind):
        return kind._fields  # type: ignore[attr-defined, no-any-return]
    if dataclasses.is_dataclass(kind) and not issubclass(kind, tuple):
        names = [field.name for field in dataclasses.fields(kind)]
        is_computed = any(isinstance(getattr(kind, name, None), property) for name in names)
        return () if is_computed or overrides(kind, "__getattribute__") else names
    return ()


def overrides(kind: type, method: str) -> bool:
    """Whether a class has a method of this name that is written in Python."""
    return hasattr(getattr(kind, method, None), "__code__")


def is_named_tuple(kind: type) -> bool:
    """Whether a class is a named tuple that leaves the behaviour of tuples and fields alone."""
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return False
    for ancestor in kind.__mro__[: kind.__mro__.index(tuple)]:
        for name, member in vars(ancestor).items():
            is_special = name.startswith("__") and (callable(member) or name == "__hash__")
            if is_special and name not in (*_NAMED_TUPLE_METHODS, "__annotate_func__"):
                return False
            if "_make" not in vars(ancestor) and name in ("__new__", "_replace", *kind._fields):
                return False
    return True


@lru_cache(maxsize=256)
def is_frozen(shape: Shape) -> bool:
    """Whether data of this shape can never change."""
    match shape:
        case Record() if issubclass(shape.family, tuple | range):
            return all(map(is_frozen, shape.items))
        case Ref():
            return shape.family is not list and is_frozen(shape.item)
        case Either():
            return all(map(is_frozen, shape.options))
    return isinstance(shape, Scalar | Constant)


def grid_key(array: Any) -> tuple[str, int]:
    return "U1" if array.dtype.name == "str32" else array.dtype.name, array.ndim


def _grid_of(dtype: str, ndim: int) -> Grid:
    if not ndim:
        raise Unsupported("is an array with no dimensions")
    if dtype not in ("bool", "U1") and not dtype.startswith(("int", "uint", "float64")):
        raise Unsupported(f"has the dtype {dtype}")
    return Grid(dtype, ndim)


@lru_cache(maxsize=64)
def scalar_of(dtype: np.dtype[Any]) -> Scalar:
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return Scalar("int", Dtype(int(limits.min), int(limits.max)))
    if dtype.name in ("bool", "float64"):
        return Scalar(dtype.name.removesuffix("64"), OTHER_DTYPE)
    raise Unsupported(f"has the dtype {dtype.name}")
