"""An LLVM module's text to machine code in this process, by way of the disk cache."""

from functools import partial
from typing import Any

import llvmlite

from clew._core import cache, cancellation, linker
from clew._core.background import interruptibly
from clew._core.source_stamps import source_stamp

_modules: dict[str, Any] = {}  # by digest


def is_loaded(digest: str) -> bool:
    return digest in _modules


def address_of(text: str, digest: str, name: str) -> int:
    """Where a function of the module with this text, and this hash of it, begins."""
    if digest not in _modules:
        interruptibly(partial(_load, text, digest), "clew-compile")
    with linker.lock:
        return int(_modules[digest].get_function_address(name))


def _load(text: str, digest: str, _abandoned: object) -> None:
    linker.symbols["clew_check_cancelled"] = id(cancellation.check)
    with linker.lock:
        if digest not in _modules:
            _modules[digest] = linker.link(_machine_code(text, digest))


def _machine_code(text: str, digest: str) -> bytes:
    # The stamp stands for the optimiser's options, which are in this file.
    key = repr((digest, llvmlite.__version__, linker.target(), source_stamp(__name__)))
    if (machine_code := cache.load(key)) is None:
        cache.store(key, machine_code := _compile(text))
    return machine_code


def _compile(text: str) -> bytes:
    llvm, machine = linker.llvm(), linker.target_machine()
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))
