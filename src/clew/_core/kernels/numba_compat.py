"""Every use of Numba's internals. If they have moved, `compiling` makes do with its public API.

They give a kernel's object file, which the public API does not.
"""

from collections.abc import Callable
from typing import Any

import numba  # noqa: F401 (waits for another thread that is importing it)
from llvmlite import ir
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from clew._core import linker
from clew._core.kernels.entry_point import EntryPoint, numba_type
from clew._core.kernels.loading import ENTRY_POINT
from clew._core.kernels.signature import Signature

#: Options that the documentation does not list: no reference counting, and no C wrapper.
OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}

# A child forked while another thread uses Numba would inherit a lock that nobody releases.
linker.inner_locks.append(global_compiler_lock)


def object_file(
    function: Callable[..., Any], signature: Signature, options: dict[str, Any]
) -> tuple[bytes, list[str], bool]:
    """Compile a kernel with its entry point.

    Returns the code, the symbols that it needs, and whether it is valid in other processes.
    """
    with global_compiler_lock:
        library = _KernelLibrary(cpu_target.target_context.codegen(), function.__name__)
        compiled = _lowered(function, tuple(map(numba_type, signature)), options, library)
        library.add_ir_module(_entry_module(compiled, signature))
        library.finalize()
        module = library._final_module
        declared = (*module.functions, *module.global_variables)
        symbols = [each.name for each in declared if each.is_declaration]
        code = bytes(library.codegen._tm.emit_object(module))
    needed = [name for name in symbols if not name.startswith("llvm.")]
    return code, needed, not library.has_dynamic_globals


def _lowered(
    function: Callable[..., Any], kinds: tuple[Any, ...], options: dict[str, Any], library: Any
) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, **options, **OPTIONS})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A module that offers only its entry point, and that Numba does not load."""

    def _optimize_final_module(self) -> None:
        for value in (*self._final_module.functions, *self._final_module.global_variables):
            is_llvms = value.name.startswith("llvm.")
            if not value.is_declaration and not is_llvms and value.name != ENTRY_POINT:
                value.linkage = "internal"
        super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._verify_declare_only_symbols()
        self._finalized = True


def _entry_module(compiled: Any, signature: Signature) -> Any:
    context, description = compiled.target_context, compiled.fndesc
    module = compiled.library.create_ir_module(ENTRY_POINT)
    entry = EntryPoint(context, module, signature)
    builder, callee = entry.builder, context.declare_function(module, description)
    arguments = entry.arguments()
    status, result = entry.without_gil(
        lambda: context.call_conv.call_function(
            builder, callee, description.restype, description.argtypes, arguments, ("noinline",)
        )
    )
    with builder.if_then(status.is_user_exc, likely=False):
        exception = builder.load(status.excinfoptr)
        data, size = (builder.extract_value(exception, place) for place in range(2))
        entry.raise_pickled(data, builder.sext(size, ir.IntType(64)))
    with builder.if_then(status.is_error, likely=False):
        entry.return_raised()
    entry.return_value(description.restype, result)
    return module
