"""A kernel's stored machine code as a Python function, without Numba."""

import ctypes
import json
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from clew._core import linker
from clew._core.kernels.signature import Signature, classes_in
from clew._core.lazy import lazy_module

ENTRY_POINT = "clew_entry_point"
SCALARS = ("bool", "float32", "float64", *(f"{u}int{8 << n}" for u in ("", "u") for n in range(4)))

_compiling = lazy_module("clew._core.kernels.compiling")
_METH_FASTCALL = 0x80
_definitions: dict[int, ctypes.Structure] = {}  # Python's functions point to these, by address


class Header(NamedTuple):
    """What precedes the object file in a kernel's stored code, as one line of JSON."""

    kernel: str
    signature: Signature
    #: The functions and variables that the code expects to find in the process.
    symbols: list[str]

    def before(self, object_file: bytes) -> bytes:
        return json.dumps(self).encode() + b"\n" + object_file


def parts_of(code: bytes) -> tuple[Header, bytes]:
    """Undo `Header.before`."""
    line, _, object_file = code.partition(b"\n")
    return Header(*json.loads(line)), object_file


def known_objects(signature: Signature, fallback: Any = None) -> dict[str, Any]:
    """The Python objects that an entry point needs. It gets them as a tuple, in this order."""
    return {
        "fallback": fallback,
        "raise": _raise,
        "None": None,
        "True": True,
        "Python's bool": bool,
        "Python's int64": int,
        "Python's float64": float,
        "ndarray": np.ndarray,
        **{name: np.dtype(name).type for name in SCALARS},
        **classes_in(signature),
    }


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def python_function(
    code: bytes, signature: Signature, fallback: Callable[..., Any]
) -> Callable[..., Any]:
    """Link a kernel. Called with arguments of other types, it calls `fallback` with them."""
    header, object_file = parts_of(code)
    if not all(map(linker.is_defined, header.symbols)):
        _compiling.start_numba()  # a few operations call Numba's own library
    address = linker.link(object_file).get_function_address(ENTRY_POINT)
    objects = tuple(known_objects(signature, fallback).values())
    return builtin_function(header.kernel, address, objects)


def builtin_function(name: str, address: int, bound: object) -> Callable[..., Any]:
    """Machine code of the `METH_FASTCALL` convention as a function, which gets `bound` first."""
    if address not in _definitions:
        _definitions.setdefault(address, _MethodDefinition(name.encode(), address, _METH_FASTCALL))
    shape = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    new_function = shape(("PyCFunction_NewEx", ctypes.pythonapi))
    function: Callable[..., Any] = new_function(
        ctypes.addressof(_definitions[address]), bound, None
    )
    return function


def _raise(pickled: bytes) -> NoReturn:
    """Raise the exception that Numba stored in a kernel, as for an index out of bounds."""
    import pickle

    kind, arguments, *_ = pickle.loads(pickled)
    raise kind(*arguments or ())
