"""An LLVM module's text to machine code in this process, by way of the disk cache."""

import os
import platform
import sys
import threading
from functools import cache as once
from typing import Any

import llvmlite

from clew._core import cache

_engines: dict[str, Any] = {}  # by digest; an engine owns its code, which kernels may be running
_lock = threading.Lock()

if hasattr(os, "register_at_fork"):  # a child forked during a compilation would inherit LLVM's lock
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def is_loaded(digest: str) -> bool:
    return digest in _engines


def address_of(text: str, digest: str, name: str) -> int:
    """Where a function of the module with this text, and this hash of it, begins."""
    with _lock:
        if digest not in _engines:
            _engines[digest] = _link(_machine_code(text, digest))
        return int(_engines[digest].get_function_address(name))


def _machine_code(text: str, digest: str) -> bytes:
    # The stamp stands for the optimiser's options, which are in this file.
    parts = digest, llvmlite.__version__, sys.platform, platform.machine(), _processor()
    key = repr((*parts, cache.source_stamp(__name__)))
    if (machine_code := cache.load(key)) is None:
        cache.store(key, machine_code := _compile(text))
    return machine_code


@once
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@once
def _processor() -> tuple[str, str]:
    """The name and features of the processor, or those that Numba has been told to use."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and name is None:
        try:
            features = _llvm().get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot tell on this system
            name = "generic"
    return name or _llvm().get_host_cpu_name(), features or ""


def _target_machine() -> Any:
    name, features = _processor()
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        name, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True
    )


def _compile(text: str) -> bytes:
    llvm, machine = _llvm(), _target_machine()
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))


def _link(machine_code: bytes) -> Any:
    llvm = _llvm()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
    engine.finalize_object()
    return engine
