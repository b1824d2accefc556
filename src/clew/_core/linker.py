"""Object files, of kernels and of users' functions alike, linked into this process."""

import os
import sys
import threading
from functools import cache
from typing import Any

#: Held while anything is compiled or linked. A child forked meanwhile would inherit LLVM's lock.
lock = threading.RLock()
#: Other locks that compiling takes while it holds that one.
inner_locks: list[Any] = []
#: Addresses that machine code may refer to by name, beyond the process's own symbols.
symbols: dict[str, int] = {}

_engines: list[Any] = []  # an engine owns its code, which a thread may be running


def _before_fork() -> None:
    lock.acquire()
    for each in inner_locks:
        each.acquire()


def _after_fork() -> None:
    for each in (*inner_locks, lock):
        each.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )


@cache
def llvm() -> Any:
    """llvmlite's binding, ready for this processor."""
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def processor() -> tuple[str, str]:
    """The name and features of the processor, or those that Numba has been told to use."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and name is None:
        return _host()
    return name or _host()[0], features or ""


@cache
def _host() -> tuple[str, str]:
    try:
        return llvm().get_host_cpu_name(), llvm().get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on this system
        return "generic", ""


@cache
def target() -> str:
    """All about this machine that decides whether some machine code may run on it."""
    python = sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    return repr((llvm().get_process_triple(), _host(), processor(), python))


def target_machine() -> Any:
    """A new one, since an engine takes over the one that it is given."""
    kind = llvm().Target.from_triple(llvm().get_process_triple())
    relocation = "static" if kind.name.startswith("x86") else "default"
    return kind.create_target_machine(
        *processor(), opt=2, reloc=relocation, codemodel="jitdefault", jit=True
    )


def is_defined(symbol: str) -> bool:
    """Whether code that needs `symbol` can be linked. LLVM aborts the process if it cannot."""
    if not _engines:  # the first engine makes LLVM search the process itself
        _new_engine()
    return symbol in symbols or llvm().address_of_symbol(symbol) is not None


def define_symbols() -> None:
    """Make `symbols` known to every engine in the process, Numba's too."""
    for name, address in symbols.items():
        llvm().add_symbol(name, address)


def link(machine_code: bytes) -> Any:
    """Load an object file. The result has `get_function_address(name)`."""
    with lock:
        define_symbols()
        engine = _new_engine()
        engine.add_object_file(llvm().ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        return engine


def _new_engine() -> Any:
    engine = llvm().create_mcjit_compiler(llvm().parse_assembly(""), target_machine())
    _engines.append(engine)
    return engine
