"""Compiling a kernel that the cache lacks. Only this module and those below it import Numba."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache as once
from inspect import signature as parameters_of
from typing import Any

import numba
from numba import extending, types
from numba.core import event

from clew._core import cache, jit, linker
from clew._core.garbage import collection_paused
from clew._core.kernels.loading import Header
from clew._core.kernels.signature import Signature
from clew._core.lazy import lazy_module
from clew._core.simd import vector_type  # noqa: F401 (teaches Numba the operators on vectors)

_OPTIONS = {"error_model": "numpy"}
_numba_compat = lazy_module("clew._core.kernels.numba_compat")


def machine_code(
    kernel: jit.Kernel, signature: Signature, abandoned: threading.Event
) -> bytes | None:
    """Compile and store one form of a kernel. Return None if this Numba cannot give the code."""
    key = kernel.cache_key(signature)
    with _compiling(), event.install_listener("numba:run_pass", _Abandonment(abandoned)):
        if key and cache.holds(key) and (code := cache.load(key)):
            return code  # another thread or process was quicker
        if not _has_internals():
            return None
        object_file, symbols, is_portable = _numba_compat.object_file(
            kernel.py_func, signature, _OPTIONS
        )
    code = Header(kernel.name, signature, symbols).before(object_file)
    if key and is_portable:
        cache.store(key, code)
    return code


def public_dispatcher(kernel: jit.Kernel) -> Callable[..., Any]:
    """The kernel through Numba's public API, which compiles it again in every process."""
    with _compiling():
        dispatcher: Callable[..., Any] = numba.njit(nogil=True, **_OPTIONS)(kernel.py_func)
    return dispatcher


def start_numba() -> None:
    """Make the functions of Numba's own library known to the linker."""
    numba.njit(lambda: None)()


@once
def _has_internals() -> bool:
    """Whether Numba's internals are as `numba_compat` expects, judged by using them."""
    try:
        _numba_compat.object_file(lambda pair: pair[0], (("tuple", "int64", "bool[1C]"),), _OPTIONS)
    except (ImportError, AttributeError, KeyError, TypeError):
        message = f"clew does not know Numba {numba.__version__}, so it cannot cache its kernels"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
        return False
    return True


@contextmanager
def _compiling() -> Iterator[None]:
    """Hold the lock, with Numba told of all that kernels may call."""
    with linker.lock, collection_paused():
        # That setting is for debugging one's own code. Intrinsics have no form in plain Python.
        was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            options = _OPTIONS | (_numba_compat.OPTIONS if _has_internals() else {})
            linker.define_symbols()
            while jit.undeclared:
                _declare(*jit.undeclared.pop(), options)
            yield
        finally:
            numba.config.DISABLE_JIT = was_disabled


def _declare(callee: Any, function: Callable[..., Any], options: dict[str, Any]) -> None:
    if isinstance(callee, jit.Intrinsic):
        _declare_intrinsic(callee, function)
    else:
        options = options | {"forceinline": callee is function}
        extending.overload(callee, options, strict=False)(lambda *_, **__: function)


def _declare_intrinsic(callee: jit.Intrinsic, definition: Callable[..., Any]) -> None:
    emitters: dict[Any, Any] = {}

    def typer_for(typing_context: Any) -> Callable[..., Any]:
        def typer(*kinds: Any) -> Any:
            signature, emit = definition(typing_context, *kinds) or (None, None)
            if signature is not None:
                emitters[signature.args] = emit
            return signature

        _, *parameters = parameters_of(definition).parameters.values()
        typer.pysig = parameters_of(typer).replace(parameters=parameters)  # type: ignore[attr-defined]
        return typer

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emitters[signature.args](context, builder, signature, values)

    extending.type_callable(callee)(typer_for)
    extending.lower_builtin(callee, types.VarArg(types.Any))(lower)


class _Abandonment(event.Listener):  # type: ignore[misc]
    """Ends a thread's compilation between two of Numba's passes, once nobody waits for it."""

    def __init__(self, abandoned: threading.Event) -> None:
        self._abandoned, self._thread = abandoned, threading.current_thread()

    def on_start(self, _event: Any) -> None:
        if self._abandoned.is_set() and threading.current_thread() is self._thread:
            raise KeyboardInterrupt

    def on_end(self, _event: Any) -> None:
        pass
