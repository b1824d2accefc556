"""Python's side of copying. Compiled code converts numbers, strings, tuples and lists itself.

For all else it calls a `Converter`, to have a value taken apart into a tuple of those, or made from
one. Each is given the `Copies` of the call.
"""

from collections import deque
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from clew._compile.decorator import write_back
from clew._compile.types import classes, tables
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import IDENTITY, LOWEST, Grid, Record, Scalar, fits_long

Parts = tuple[Any, ...]

_NUMPY_INTEGERS = {tables.scalar_of(np.dtype(code)): np.dtype(code).type for code in "bBhHiIqQlL"}


class Copies:
    """What a call has copied in and out."""

    def __init__(self) -> None:
        #: If other threads may change the originals meanwhile, the checks for that.
        self.checks: list[write_back.Operation] = []
        #: Where in compiled code's memory each container lies that may be met again, by its `id`.
        self.seen: dict[int, int] = {}
        #: Keeps alive all that compiled code points to.
        self.kept: list[Any] = []
        #: Each container or object that compiled code may have changed, and its new parts.
        self.changed: list[tuple[Any, ...]] = []
        self.objects: dict[int, Any] = {}  # by their IDENTITY
        self.named_objects: Collection[int] = ()
        self.changes_arrays = False
        self.arrays: dict[int, tuple[Any, np.ndarray[Any, Any]]] = {}

    def clear(self) -> None:
        """Get ready for the next call."""
        for each in (self.checks, self.seen, self.kept, self.changed, self.objects, self.arrays):
            if each:
                each.clear()

    def watch(self, container: Any) -> None:
        self.checks.append(write_back.check_of(container))

    def fill(self, pair: tuple[Any, Parts]) -> None:
        """Give a container that compiled code has made its members."""
        write_back.apply([], list(write_back.changes_of(*pair)))

    def array(self, original: Any) -> Parts:
        """The address and dimensions of an array, or of bytes, as compiled code reads them."""
        if id(original) not in self.arrays:
            is_bytes = isinstance(original, bytes)
            array = np.frombuffer(original, np.uint8) if is_bytes else original
            is_copied = (self.changes_arrays and not is_bytes) or not array.flags.aligned
            dtype = array.dtype.newbyteorder("=")
            self.arrays[id(original)] = (
                original,
                np.array(array, dtype, copy=is_copied or None, order="C"),
            )
        return _placement(self.arrays[id(original)][1])

    def original_array(self, placement: Parts) -> Any:
        """The array that lies there, or MISSING if it is a view that compiled code has made."""
        found = (given for given, used in self.arrays.values() if _placement(used) == placement)
        return next(found, MISSING)


def _placement(array: np.ndarray[Any, Any]) -> Parts:
    return (array.__array_interface__["data"][0], *array.shape)


class Converter(NamedTuple):
    """Each function takes the `Copies` first, and gives MISSING for what it cannot handle."""

    take_apart: Callable[[Copies, Any], Any]
    make: Callable[[Copies, Parts], Any]


class Conversion(NamedTuple):
    """Names a function of a `Converter`, among the objects that stored code refers to."""

    shape: Scalar | Grid | Record
    name: str

    @classmethod
    def of(cls, shape: Scalar | Grid | Record, name: str) -> "Conversion":
        return cls(shape._replace(items=()) if isinstance(shape, Record) else shape, name)

    def function(self) -> Any:
        return getattr(_converter_for(self.shape), self.name)


def _converter_for(shape: Scalar | Grid | Record) -> Converter:
    match shape:
        case Scalar("long"):
            return Converter(_halves, lambda _, parts: _wrapped(parts[0] + (parts[1] << 64), 128))
        case Scalar():
            kind = numpy_type(shape)
            return Converter(_plain_number, lambda _, parts: kind(*parts))
        case Grid():
            return Converter(
                lambda copies, array: _array_parts(copies, array, shape), Copies.original_array
            )
        case Record() if shape.family in (range, slice, complex):
            names = tables.part_names(shape.family)
            return Converter(
                lambda _, value: tuple(getattr(value, name) for name in names),
                lambda _, parts: shape.family(*parts),
            )
        case Record() if shape.family in (dict, set, frozenset, deque, bytearray):
            return Converter(
                lambda _, container: members_of(container), lambda _, _parts: shape.family()
            )
        case Record() if not shape.names and classes.is_named_tuple(shape.family):
            return Converter(
                lambda _, value: value, lambda _, parts: tuple.__new__(shape.family, parts)
            )
    return Converter(
        lambda copies, value: _fields(copies, value, shape),
        lambda copies, parts: _instance(copies, parts, shape),
    )


def numpy_type(shape: Scalar) -> Any:
    return {"bool": np.bool_, "float": np.float64}.get(shape.kind) or _NUMPY_INTEGERS[shape]


def _plain_number(_copies: Copies, number: Any) -> Parts:
    return (number.item(),)


def _wrapped(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def _halves(_copies: Copies, number: int) -> Any:
    return (
        (_wrapped(number, 64), _wrapped(number - LOWEST >> 64, 64))
        if fits_long(number)
        else MISSING
    )


def _array_parts(copies: Copies, array: Any, shape: Grid) -> Any:
    is_alike = isinstance(array, bytes) or tables.grid_key(array) == shape
    return copies.array(array) if is_alike else MISSING


def members_of(container: Any) -> Any:
    """A list of the members or keys, and for a dict one of the values."""
    if isinstance(container, dict):
        return list(container), list(container.values())
    return MISSING if getattr(container, "maxlen", None) is not None else (list(container),)


def _fields(copies: Copies, instance: Any, shape: Record) -> Any:
    if classes.field_names(instance) != shape.names or id(instance) in copies.named_objects:
        return MISSING
    copies.objects[id(instance)] = instance
    return tuple(classes.column([instance], name)[0] for name in shape.names)


def _instance(copies: Copies, parts: Parts, shape: Record) -> Any:
    identity = dict(zip(shape.names, parts, strict=True)).get(IDENTITY)
    if identity in copies.objects:
        return copies.objects[identity]
    kept = [pair for pair in zip(shape.names, parts, strict=True) if pair[0] != IDENTITY]
    names, values = (tuple(pair[i] for pair in kept if pair[1] is not MISSING) for i in range(2))
    instance = classes.rebuilt(shape.family, names, values)
    if identity is not None:
        copies.objects[identity] = instance
    return instance
