"""The shapes of Python data from outside a function. Whole columns are examined at a time."""

import marshal
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from itertools import chain
from math import isnan
from operator import attrgetter, itemgetter
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.status import Unsupported
from clew._compile.types import classes, shapes
from clew._compile.types.shapes import (
    BOOL,
    CHAR,
    CONTENTS,
    FLOAT,
    HIGHEST,
    HUGE,
    INDEX,
    INT,
    NUMPY_CHAR,
    OTHER_DTYPE,
    SETS,
    Constant,
    Dtype,
    Either,
    Grid,
    Record,
    Ref,
    Scalar,
    Shape,
)

_DEEPEST = 10
_LONGEST_RECORD = 4
_MOST_CONSTANTS = 32
_FEWEST_MARSHALLED = 64
_PARTS = {
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    complex: ("real", "imag"),
}
_DTYPE_FIX = "convert it with .astype(float) or .tolist()"
_TABLE_FIX = "keep numbers, strings, plain objects and containers of those in it"


def shape_of_table(table: Any, base: type | None = None) -> Shape:
    """The shape of one value, or of what it holds as an instance of `base`.

    A tuple's length is left out of the shape if its items are alike.
    """
    if type(table) is np.str_:
        return shape_of_item(table)
    if (base or type(table)) is not tuple:
        return _shape_of_contents(base, [table], ()) if base else common_shape([table])
    item = common_shape(table, (tuple,))
    if len(shapes.options(item)) > 1 and len(table) <= 2 * _LONGEST_RECORD:
        return Record(tuple, tuple(map(shape_of_item, table)))
    return Ref(tuple, item)


def shape_of_item(item: Any) -> Shape:
    """The shape of one value within a table."""
    return common_shape([item], (tuple,))


def common_shape(items: Collection[Any], enclosing: tuple[type, ...] = ()) -> Shape:
    """The shape that holds every one of `items`, which lie within values of `enclosing` types."""
    if len(enclosing) > _DEEPEST:
        raise Unsupported(f"is nested more than {_DEEPEST} deep", "flatten it")
    if (numbers := integer_tuples(items)) is not None:
        return Record(tuple, (INT,) * numbers.shape[1])
    kinds = set(map(type, items))
    if len(kinds) == 1:
        return _shape_of_kind(kinds.pop(), items, enclosing)
    return shapes.join_all(
        _shape_of_kind(kind, [item for item in items if type(item) is kind], enclosing)
        for kind in sorted(kinds, key=attrgetter("__name__"))
    )


def integer_tuples(items: Collection[Any]) -> NDArray[np.int32] | None:
    """The rows of numbers in a long list of coordinates, or None for any other items.

    `marshal` gives such tuples records of one size, and so checks and converts them all at once.
    """
    if type(items) is not list or len(items) < _FEWEST_MARSHALLED or type(items[0]) is not tuple:
        return None
    size = len(items[0])
    if not 0 < size <= _LONGEST_RECORD or set(map(type, items[0])) != {int}:
        return None
    try:
        data = marshal.dumps(items, 2)  # later versions share equal objects
    except ValueError:
        return None
    if len(data) != 5 + 5 * len(items) * (1 + size):
        return None
    cells = np.frombuffer(data, "u1,<i4", offset=5).reshape(len(items), -1)
    tags, numbers = cells["f0"], cells["f1"]
    is_regular = (tags == list(b"(" + b"i" * size)).all() and (numbers[:, 0] == size).all()
    return numbers[:, 1:] if is_regular else None


def _shape_of_kind(kind: type, items: Collection[Any], enclosing: tuple[type, ...]) -> Shape:
    within = (*enclosing, kind)

    def inner(groups: Any) -> Shape:
        return common_shape(list(chain.from_iterable(groups)), within)

    if kind is int:
        return shapes.of_integers(items)
    if kind in (np.uint64, np.ulonglong) and max(items) > HIGHEST:
        return Either((scalar_of(np.dtype(kind)), HUGE))
    if kind in (float, np.float64):
        if any(map(isnan, items)):
            raise Unsupported("holds a NaN", "use None or math.inf for a missing number")
        return FLOAT if kind is float else scalar_of(np.dtype(kind))
    if kind is bool:
        return BOOL
    if kind is type(None):
        return Constant(None)
    if kind is str or (kind is np.str_ and enclosing):
        character = CHAR if kind is str else NUMPY_CHAR
        return character if set(map(len, items)) == {1} else Ref(str, character)
    if kind is list:
        return Ref(list, inner(items))
    if kind in SETS:
        return Record(kind, (Ref(list, inner(items)), INDEX, INDEX))
    if kind is dict:
        values = inner(item.values() for item in items)
        return Record(dict, (Ref(list, inner(items)), INDEX, INDEX, Ref(list, values)))
    if kind is bytes or kind is bytearray:
        return Grid(kind.__name__, 1)
    if kind in (np.ndarray, np.memmap):
        return shapes.join_all(_grid_of(*each) for each in sorted(set(map(grid_key, items))))
    if issubclass(kind, np.generic):
        return scalar_of(np.dtype(kind))
    if is_constant_kind(kind):
        distinct = {constant_key(item): item for item in items}.values()
        if len(distinct) > _MOST_CONSTANTS:
            raise Unsupported(f"holds more than {_MOST_CONSTANTS} functions", _TABLE_FIX)
        return shapes.join_all(Constant(each, "table") for each in distinct)
    if kind is tuple:
        lengths = set(map(len, items))
        if len(lengths) > 1 or lengths.pop() > _LONGEST_RECORD:
            return Ref(tuple, inner(items))
    elif not part_names(kind) and not classes.is_named_tuple(kind):
        return _shape_of_objects(kind, items, enclosing)
    parts = tuple(common_shape(column, within) for column in columns(kind, items))
    if kind is range and parts != (INT, INT, INT):
        raise Unsupported("is a range beyond 64 bits")
    return Record(kind, parts)


def _shape_of_objects(kind: type, items: Collection[Any], enclosing: tuple[type, ...]) -> Shape:
    """A field that has no shape is left out, which matters only to code that reads it."""
    base = classes.base_of(kind)
    check_objects(kind, enclosing)

    def shape_of_field(group: list[Any], name: str) -> Shape:
        if name == CONTENTS and base:
            return _shape_of_contents(base, group, enclosing)
        try:
            return common_shape(classes.column(group, name), (*enclosing, kind))
        except Unsupported as refusal:
            return Constant((f"`{name}` {refusal.reason}", refusal.fix), "refused")

    groups: dict[tuple[str, ...], list[Any]] = {}
    for item in items:
        groups.setdefault(classes.field_names(item), []).append(item)
    return shapes.join_all(
        Record(kind, tuple(shape_of_field(group, name) for name in names), names)
        for names, group in groups.items()
    )


def check_objects(kind: type, enclosing: tuple[type, ...]) -> None:
    if not (classes.is_enum(kind) or classes.is_plain_class(kind)):
        raise Unsupported(f"holds a value of type {kind.__name__}", _TABLE_FIX)
    if kind in enclosing and not classes.base_of(kind):
        raise Unsupported(f"links one {kind.__name__} to another", shapes.LINKS_FIX)


def _shape_of_contents(base: type, items: list[Any], enclosing: tuple[type, ...]) -> Shape:
    return _shape_of_kind(checked_base(type(items[0])), items, enclosing)


def checked_base(kind: type) -> type:
    """The built-in container that a class derives from, and must be read as."""
    base = classes.base_of(kind)
    assert base is not None
    for name in ("__iter__", "__len__", "__getitem__" if base in (tuple, str) else "values"):
        if classes.overrides(kind, name) and base is not int:
            raise Unsupported(
                f"is a {kind.__name__}, with its own `{name}`", f"use a plain {base.__name__}"
            )
    return base


def is_constant_kind(kind: type) -> bool:
    """Whether values of this type are compiled into the code, even from within a table."""
    functions = (FunctionType, BuiltinFunctionType, MethodType, MethodDescriptorType, partial)
    return issubclass(kind, (*functions, type))


def constant_key(value: Any) -> Any:
    """What equivalent functions share, such as the factories of nested defaultdicts."""
    if type(value) is FunctionType and not (
        value.__closure__ or value.__defaults__ or value.__kwdefaults__ or value.__dict__
    ):
        return id(value.__code__), id(value.__globals__)
    return id(value)


def columns(kind: type, items: Collection[Any]) -> list[list[Any]]:
    """Each part of some tuples of one length, ranges or complex numbers."""
    if issubclass(kind, tuple):
        return [list(map(itemgetter(i), items)) for i in range(len(next(iter(items))))]
    return [list(map(attrgetter(name), items)) for name in part_names(kind)]


def part_names(kind: type) -> Sequence[str]:
    """The attributes that are the parts of a `Struct` or a named tuple."""
    if issubclass(kind, tuple):
        return kind._fields if classes.is_named_tuple(kind) else ()  # type: ignore[attr-defined]
    return _PARTS.get(kind, ())


def grid_key(array: Any) -> tuple[str, int]:
    return "U1" if array.dtype.name == "str32" else array.dtype.name, array.ndim


def _grid_of(dtype: str, ndim: int) -> Grid:
    if not ndim:
        raise Unsupported("is an array with no dimensions")
    if dtype not in ("bool", "U1") and not dtype.startswith(("int", "uint", "float64")):
        raise Unsupported(f"has the dtype {dtype}", _DTYPE_FIX)
    return Grid(dtype, ndim)


@lru_cache(maxsize=64)
def scalar_of(dtype: np.dtype[Any]) -> Scalar:
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return Scalar("int", Dtype(int(limits.min), int(limits.max)))
    if dtype.name in ("bool", "float64"):
        return Scalar(dtype.name.removesuffix("64"), OTHER_DTYPE)
    raise Unsupported(f"has the dtype {dtype.name}", _DTYPE_FIX)
