"""The LLVM code through which Python calls a kernel.

An entry point is a `METH_FASTCALL` function of Python's C API. It checks the arguments' types,
reads their values straight from the objects, and runs the kernel without the GIL. It relies on
CPython's and NumPy's binary interfaces, and on nothing of Numba's at run time.
"""

import sys
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types

from clew._core.jit import call_external, cgutils
from clew._core.kernels.loading import ENTRY_POINT, known_objects
from clew._core.kernels.signature import (
    ArrayType,
    Signature,
    Type,
    array_type,
    dtype_of,
    tuple_class,
)

_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_OBJECT = _BYTE.as_pointer()
_PY_EQ = 2

# Offsets within Python's objects, and within NumPy's PyArrayObject and PyArray_Descr.
_BODY = object.__basicsize__
_CLASS, _LENGTH, _ITEMS = _BODY - 8, _BODY, tuple.__basicsize__
_DATA, _DIMENSIONS, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_BODY, _BODY + 56, 8)
_BYTE_ORDER, _TYPE_NUMBER = _BODY + 10, _BODY + 12
_C_ORDER, _F_ORDER, _ALIGNED, _WRITABLE = 0x1, 0x2, 0x100, 0x400
#: For each order, the flags that decide it and the values that they must have.
_ORDER_FLAGS = {
    "C": (_ALIGNED | _C_ORDER, _ALIGNED | _C_ORDER),
    "F": (_ALIGNED | _C_ORDER | _F_ORDER, _ALIGNED | _F_ORDER),
    "A": (_ALIGNED | _C_ORDER | _F_ORDER, _ALIGNED),
    "U": (_ALIGNED, 0),
}


def numba_type(kind: Type) -> Any:
    """Numba's name for an argument's type."""
    if isinstance(kind, tuple):
        return types.BaseTuple.from_types(list(map(numba_type, kind[1:])), tuple_class(kind[0]))
    if array := array_type(kind):
        dtype, order = from_dtype(dtype_of(array.dtype)), array.order
        layout, is_aligned = order.replace("U", "A"), order != "U"
        return types.Array(
            dtype, array.dimensions, layout, readonly=not array.is_writable, aligned=is_aligned
        )
    return {"None": types.none, "bool": types.boolean}.get(kind) or getattr(types, kind)


class EntryPoint:
    """Writes the entry point for one signature into a module."""

    def __init__(self, context: Any, module: Any, signature: Signature) -> None:
        shape = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT, _WORD])
        function = ir.Function(module, shape, ENTRY_POINT)
        self._context, self._signature = context, signature
        self._objects, self._arguments, self._count = function.args
        self._places = {name: place for place, name in enumerate(known_objects(signature))}
        self.builder = builder = ir.IRBuilder(function.append_basic_block())
        self._overflow = builder.alloca(_INT)
        self._mismatch = function.append_basic_block("mismatch")
        with builder.goto_block(self._mismatch):
            passed = self._known("fallback"), self._arguments, self._count, _OBJECT(None)
            builder.ret(self._call("PyObject_Vectorcall", _OBJECT, *passed))

    def arguments(self) -> list[Any]:
        """The arguments' values. If their types are others, the fallback gets them."""
        self._require(self._equal(self._count, _WORD(len(self._signature))))
        return self._items(self._signature, self._arguments, 0)

    def without_gil(self, call: Callable[[], Any]) -> Any:
        """Surround the code that `call` writes, and return what it returns."""
        thread = self._call("PyEval_SaveThread", _OBJECT)
        outcome = call()
        self._call("PyEval_RestoreThread", ir.VoidType(), thread)
        return outcome

    def return_value(self, kind: Any, value: Any) -> None:
        self.builder.ret(self._boxed(kind, value))

    def return_raised(self) -> None:
        """Leave, with the exception that Python has set already."""
        self.builder.ret(_OBJECT(None))

    def raise_pickled(self, data: Any, size: Any) -> None:
        pickled = self._call("PyBytes_FromStringAndSize", _OBJECT, data, size)
        self._call("PyObject_CallOneArg", _OBJECT, self._known("raise"), pickled)
        self._call("Py_DecRef", ir.VoidType(), pickled)
        self.return_raised()

    def _items(self, kinds: Sequence[Type], base: Any, start: int) -> list[Any]:
        return [
            self._unboxed(kind, self._read(base, start + 8 * place))
            for place, kind in enumerate(kinds)
        ]

    def _unboxed(self, kind: Type, thing: Any) -> Any:
        if isinstance(kind, tuple):
            self._require(self._is_a(thing, kind[0]))
            self._require(self._equal(self._read(thing, _LENGTH, _WORD), _WORD(len(kind) - 1)))
            items = self._items(kind[1:], thing, _ITEMS)
            return self._context.make_tuple(self.builder, numba_type(kind), items)
        if kind == "None":
            self._require(self._equal(thing, self._known("None")))
            return self._context.get_dummy_value()
        if array := array_type(kind):
            self._check_array(array, thing)
            return self._array(numba_type(kind), dtype_of(array.dtype).itemsize, thing)
        return self._scalar(kind, thing)

    def _scalar(self, name: str, thing: Any) -> Any:
        builder, kind = self.builder, numba_type(name)
        value = self._context.get_value_type(kind)
        with builder.goto_entry_block():
            slot = builder.alloca(value)
        with builder.if_else(self._is_a(thing, name)) as (numpy_scalar, python_scalar):
            with numpy_scalar:
                stored = self._read(thing, _BODY, _BYTE if name == "bool" else value)
                builder.store(builder.trunc(stored, value) if name == "bool" else stored, slot)
            with python_scalar:
                if f"Python's {name}" in self._places:
                    builder.store(self._python_scalar(name, thing), slot)
                else:
                    builder.branch(self._mismatch)
        return builder.load(slot)

    def _python_scalar(self, name: str, thing: Any) -> Any:
        self._require(self._is_a(thing, f"Python's {name}"))
        if name == "bool":
            return self._equal(thing, self._known("True"))
        if name == "float64":
            return self._read(thing, _BODY, ir.DoubleType())
        value = self._call("PyLong_AsLongLongAndOverflow", _WORD, thing, self._overflow)
        self._require(self._equal(self.builder.load(self._overflow), _INT(0)))
        return value

    def _check_array(self, array: ArrayType, thing: Any) -> None:
        builder = self.builder
        with builder.if_then(builder.not_(self._is_a(thing, "ndarray")), likely=False):
            classes = self._read(thing, _CLASS), self._known("ndarray")
            self._require(self._equal(self._call("PyType_IsSubtype", _INT, *classes), _INT(1)))
        mask, wanted = _ORDER_FLAGS[array.order]
        flags = builder.and_(self._read(thing, _FLAGS, _INT), _INT(mask | _WRITABLE))
        self._require(self._equal(flags, _INT(wanted | _WRITABLE * array.is_writable)))
        self._require(self._equal(self._read(thing, _DIMENSIONS, _INT), _INT(array.dimensions)))
        self._check_dtype(array.dtype, self._read(thing, _DTYPE))

    def _check_dtype(self, name: str, dtype: Any) -> None:
        builder = self.builder
        if dtype_of(name).names:
            compared = dtype, self._known(name), _INT(_PY_EQ)
            is_equal = self._call("PyObject_RichCompareBool", _INT, *compared)
            self._require(self._equal(is_equal, _INT(1)))
            return
        number, order = self._read(dtype, _TYPE_NUMBER, _INT), self._read(dtype, _BYTE_ORDER, _BYTE)
        # C's long is the same type as int or as long long, under another number.
        alike = [np.dtype(code).num for code in "?bBhHiIlLqQfd" if np.dtype(code) == name]
        self._require(reduce(builder.or_, [self._equal(number, _INT(each)) for each in alike]))
        swapped = _BYTE(ord(">" if sys.byteorder == "little" else "<"))
        self._require(builder.not_(self._equal(order, swapped)))

    def _array(self, kind: Any, itemsize: int, thing: Any) -> Any:
        array = self._context.make_array(kind)(self._context, self.builder)
        shape, strides = (
            [self._read(self._read(thing, field), 8 * axis, _WORD) for axis in range(kind.ndim)]
            for field in (_SHAPE, _STRIDES)
        )
        data = self._read(thing, _DATA, array.data.type)
        self._context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
        )
        return array._getvalue()

    def _boxed(self, kind: Any, value: Any) -> Any:
        builder, kind = self.builder, types.unliteral(kind)

        def made(function: str, wanted: Any) -> Any:
            widened = self._context.cast(builder, value, kind, wanted)
            return self._call(function, _OBJECT, widened)

        if isinstance(kind, types.Boolean):
            return made("PyBool_FromLong", types.long_)
        if isinstance(kind, types.Float):
            return made("PyFloat_FromDouble", types.float64)
        if isinstance(kind, types.Integer):
            if kind.signed:
                return made("PyLong_FromLongLong", types.int64)
            return made("PyLong_FromUnsignedLongLong", types.uint64)
        if kind == types.none:
            self._call("Py_IncRef", ir.VoidType(), none := self._known("None"))
            return none
        if not isinstance(kind, types.BaseAnonymousTuple):
            raise TypeError(f"a kernel cannot return {kind}")
        items = list(map(self._boxed, kind, cgutils.unpack_tuple(builder, value)))
        result = self._call("PyTuple_New", _OBJECT, _WORD(len(items)))
        for made_object in (result, *items):
            with builder.if_then(self._equal(made_object, _OBJECT(None)), likely=False):
                self.return_raised()  # memory ran out
        for place, item in enumerate(items):
            self._call("PyTuple_SetItem", _INT, result, _WORD(place), item)
        return result

    def _require(self, condition: Any) -> None:
        following = self.builder.append_basic_block()
        self.builder.cbranch(condition, following, self._mismatch)
        self.builder.position_at_end(following)

    def _is_a(self, thing: Any, name: str) -> Any:
        return self._equal(self._read(thing, _CLASS), self._known(name))

    def _equal(self, left: Any, right: Any) -> Any:
        return self.builder.icmp_unsigned("==", left, right)

    def _known(self, name: str) -> Any:
        return self._read(self._objects, _ITEMS + 8 * self._places[name])

    def _read(self, base: Any, offset: int, kind: Any = _OBJECT) -> Any:
        address = self.builder.gep(base, [_WORD(offset)])
        return self.builder.load(self.builder.bitcast(address, kind.as_pointer()))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        return call_external(self.builder, name, result, *arguments)
