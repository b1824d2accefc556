"""The types of a kernel's arguments, found without Numba.

A type is a string or a tuple. The strings are `"None"`, a scalar's dtype such as `"int64"`, and
for an array such as `"const uint8[2C]"`: read-only, in two dimensions, in C order. The order may
also be F for Fortran's, A for any other, or U for unaligned. The dtype of an array of records
is a list such as `"size:int64,cost:float64"`. A tuple's type is the name of its class followed by
the types of its items.
"""

import re
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Type: TypeAlias = "str | tuple[Any, ...]"
Signature: TypeAlias = tuple[Type, ...]

_PYTHON_SCALARS = {bool: "bool", int: "int64", float: "float64", type(None): "None"}
_tuple_classes: dict[str, type] = {"tuple": tuple}


class ArrayType(NamedTuple):
    dtype: str
    dimensions: int
    order: str
    is_writable: bool


def type_of(value: Any) -> Type:
    """The type of an argument that has been `normalised`."""
    if isinstance(value, tuple):
        kind = type(value)
        name = "tuple" if kind is tuple else f"{kind.__module__}:{kind.__qualname__}"
        _tuple_classes[name] = kind
        return (name, *map(type_of, value))
    if type(value) in _PYTHON_SCALARS:
        return _PYTHON_SCALARS[type(value)]
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a kernel cannot take a {type(value).__name__}")
    dtype: Any = value.dtype
    if isinstance(value, np.generic):
        return _dtype_name(dtype)
    name = ",".join(f"{field}:{_dtype_name(dtype[field])}" for field in dtype.names or ())
    if not name or dtype_of(name) != dtype:
        name = _dtype_name(dtype)
    flags = value.flags
    order = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
    const = "" if flags.writeable else "const "
    return f"{const}{name}[{value.ndim}{order if flags.aligned else 'U'}]"


def _dtype_name(dtype: np.dtype[Any]) -> str:
    if dtype.kind not in "biuf" or dtype.char in "eg" or not dtype.isnative:
        raise TypeError(f"a kernel cannot take values of type {dtype}")
    return dtype.name


def dtype_of(name: str) -> np.dtype[Any]:
    """The dtype that is part of an array's type."""
    fields = [tuple(field.split(":")) for field in name.split(",")]
    return np.dtype(fields if ":" in name else name)


def normalised(value: Any) -> Any:
    """An argument with each scalar in it as the one class that entry points expect for its type."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(normalised, value))
    if isinstance(value, np.number):
        return np.dtype(value.dtype.name).type(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return np.int64(value) if value < 1 << 63 else np.uint64(value)
    return float(value) if isinstance(value, float) else value


def array_type(kind: str) -> ArrayType | None:
    """The parts of an array's type, or None if this is another type."""
    if match := re.fullmatch(r"(const )?([\w:,]+)\[(\d+)(\w)\]", kind):
        return ArrayType(match[2], int(match[3]), match[4], not match[1])
    return None


def tuple_class(name: str) -> Any:
    """The class that a tuple's type names."""
    if name not in _tuple_classes:
        from pkgutil import resolve_name

        _tuple_classes[name] = resolve_name(name)
    return _tuple_classes[name]


def classes_in(signature: Signature) -> dict[str, Any]:
    """The class of each tuple in a signature, and the dtype of each array of records, by name."""
    found: dict[str, Any] = {}
    for kind in signature:
        if isinstance(kind, tuple):
            found |= {kind[0]: tuple_class(kind[0]), **classes_in(kind[1:])}
        elif ":" in kind and (array := array_type(kind)):
            found[array.dtype] = dtype_of(array.dtype)
    return found
