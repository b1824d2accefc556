"""The one way that clew's own code is compiled.

Compiled code has no reference counting, so it cannot allocate or return arrays: the Python
caller checks and allocates, and the kernel only loops. That also lets a cached kernel run without
Numba, which is imported only to compile.
"""

import os
import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

from clew._core import cache, linker
from clew._core.background import interruptibly
from clew._core.kernels.loading import python_function
from clew._core.kernels.signature import Signature, classes_in, normalised, type_of
from clew._core.lazy import lazy_module
from clew._core.memory import Growth
from clew._core.source_stamps import source_stamp

Function = TypeVar("Function", bound=Callable[..., Any])

# What intrinsics are written with.
cgutils = lazy_module("numba.core.cgutils")
ir = lazy_module("llvmlite.ir")
types = lazy_module("numba.types")

_compiling = lazy_module("clew._core.kernels.compiling")
_NUMPY_ABI = np.__version__.partition(".")[0]
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO", "ENABLE_AVX", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")

#: Every kernel of the modules imported so far, by name.
kernels: "dict[str, Kernel]" = {}
#: What kernels may call and Numba has not been told of: each callable, and its Python function.
undeclared: list[tuple[Callable[..., Any], Callable[..., Any]]] = []


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, without the GIL, cached on disk.

    It takes arrays, numbers, None and tuples of those, by position. It returns nothing, a number
    or a tuple of numbers. A factory may make kernels that close over constants or `inline`
    functions, and must make them all on import, so that they can be compiled ahead of time.
    """
    _name_by_closure(function)
    made = Kernel(function)
    kernels[made.name] = made
    undeclared.append((made, function))
    return cast(Function, made)


def inline(function: Function) -> Function:
    """Let kernels call `function`, merged into them. From Python it stays plain Python."""
    _name_by_closure(function)
    undeclared.append((function, function))
    return function


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a primitive for kernels by the LLVM instructions that it stands for.

    The definition is as for `numba.extending.intrinsic`, and is not run until a kernel compiles.
    """
    made = Intrinsic(definition)
    undeclared.append((made, definition))
    return made


def call_external(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Within an intrinsic, call a function of the process, or one of LLVM's, by its name."""
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


class Intrinsic:
    """What kernels call a primitive by."""

    def __init__(self, definition: Callable[..., Any]) -> None:
        update_wrapper(self, definition)

    def __call__(self, *_: Any) -> Any:
        raise TypeError("only kernels can call an intrinsic")


class Kernel:
    """A function that runs as machine code, with one compiled form for each signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.name = f"{function.__module__}:{function.__qualname__}"
        self._loaded: dict[Signature, Callable[..., Any]] = {}
        # Each form passes arguments of other types on to the form loaded before it.
        self._newest: Callable[..., Any] = self._load_and_call

    def __call__(self, *arguments: Any) -> Any:
        return self._newest(*arguments)

    def cache_key(self, signature: Signature) -> str | None:
        """All that the machine code is built from, or None if that is not known."""
        if not self.name.startswith("clew."):  # stamps cover clew's sources only
            return None
        fields = [getattr(kind, "_fields", ()) for kind in classes_in(signature).values()]
        settings = [os.environ.get(f"NUMBA_{name}") for name in _SETTINGS]
        code = self.name, _stamps(self.py_func)
        return repr((code, signature, fields, settings, _NUMPY_ABI, linker.target()))

    def _load_and_call(self, *given: Any) -> Any:
        defaults = self.py_func.__defaults__ or ()
        missing = self.py_func.__code__.co_argcount - len(given)
        if not 0 <= missing <= len(defaults):
            raise TypeError(f"{self.name} cannot take {len(given)} arguments")
        arguments = normalised((*given, *defaults[len(defaults) - missing :]))
        signature = tuple(map(type_of, arguments))
        if signature not in self._loaded:
            with Growth.excused():
                self._load(signature)
        return self._loaded[signature](*arguments)

    def machine_code(self, signature: Signature) -> bytes | None:
        """Fetch or compile one form. Return None if Numba's internals are not as expected."""
        key = self.cache_key(signature)

        def compiled(abandoned: threading.Event) -> bytes | None:
            with linker.lock:  # so that no fork comes while Numba is half imported
                code: bytes | None = _compiling.machine_code(self, signature, abandoned)
            return code

        return (key and cache.load(key)) or interruptibly(compiled, "clew compiler")

    def _load(self, signature: Signature) -> None:
        code = self.machine_code(signature)
        with linker.lock:
            if signature not in self._loaded:
                if code is None:
                    function = _compiling.public_dispatcher(self)
                else:
                    function = self._newest = python_function(code, signature, self._newest)
                self._loaded[signature] = function


def _captured(function: Any) -> list[Any]:
    cells = getattr(function, "__closure__", None) or ()
    return [getattr(cell.cell_contents, "py_func", cell.cell_contents) for cell in cells]


def _name_by_closure(function: Any) -> None:
    """Give each product of a factory its own name, which keys its symbol and its cache entry."""
    if captured := _captured(function):
        names = (getattr(value, "__qualname__", None) or repr(value) for value in captured)
        function.__qualname__ += f"[{','.join(names)}]"


def _stamps(function: Any) -> list[str]:
    """Stamp the sources of a function and of the functions that it closes over."""
    inner = [stamp for value in _captured(function) if callable(value) for stamp in _stamps(value)]
    module = getattr(function, "__module__", None) or ""
    return [module, source_stamp(module), *inner]
