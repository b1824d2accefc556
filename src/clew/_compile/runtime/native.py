"""An LLVM module's text to machine code in this process, by way of the disk cache.

Full optimisation takes more than twice as long as a few passes, and gains little but in small,
tight loops. So a module is compiled quickly at first, and again on another thread once it has been
in use for a while. Both come from one text, so no result depends on which ran.
"""

import atexit
import ctypes
import re
import threading
import weakref
from contextlib import suppress
from functools import partial
from typing import Any

import llvmlite

from clew._core import cache, cancellation, linker
from clew._core.background import interruptibly
from clew._core.source_stamps import source_stamp

#: How long quick code runs, for each line of its text: six times what optimising that line takes.
_SECONDS_PER_LINE = 250e-6
_QUICK_PASSES = ("simplify_cfg", "sroa", "instruction_combine", "simplify_cfg")
_EXPORT = re.compile(r"^define (i64|ptr) @(\w+)\((.+?)\) nounwind \{", re.MULTILINE)

_modules: dict[str, "Module"] = {}  # by digest
_exiting = threading.Event()


class Module:
    """The machine code of a text. Its functions keep their addresses when it is optimised."""

    def __init__(self, text: str, digest: str, *, is_hot: bool) -> None:
        self._text, self._digest, self._is_hot = text, digest, is_hot
        self.is_optimised = cache.holds(_key(digest, quickly=False))
        self._engine = self._linked(quickly=not self.is_optimised)
        self._addresses: dict[str, int] = {}
        self._exit_readers = [self.address_of("read_last_exit")]
        self._uses = 0
        self._timer: threading.Timer | None = None

    def address_of(self, name: str) -> int:
        """Where a function begins."""
        if name not in self._addresses:
            with linker.lock:
                self._addresses[name] = self._engine.get_function_address(name)
        return self._addresses[name]

    def note_use(self, owner: object) -> None:
        """Optimise the code after a while, if by then it is used again or `owner` still lives."""
        self._uses += 1
        if self.is_optimised or (self._timer and self._timer.is_alive()):
            return
        seconds = _SECONDS_PER_LINE * self._text.count("\n")
        self._timer = timer = threading.Timer(seconds, self._when_due, [weakref.ref(owner)])
        timer.name, timer.daemon = "clew-optimise", True
        with suppress(RuntimeError):  # no thread can be started
            timer.start()

    def _when_due(self, owner: weakref.ref[object]) -> None:
        with linker.lock:
            if (self._uses > 1 or owner() is not None) and not _exiting.is_set():
                self.optimise()

    def optimise(self) -> None:
        """Lead all calls from now on to fully optimised code."""
        with linker.lock:
            if self.is_optimised:
                return
            engine = self._linked(quickly=False)
            self._exit_readers.insert(0, engine.get_function_address("read_last_exit"))
            for _, name, _ in _EXPORT.findall(self._text):
                target = self._engine.get_global_value_address(f"{name}.target")
                ctypes.c_void_p.from_address(target).value = engine.get_function_address(name)
            self.is_optimised = True

    def last_exit(self) -> int:
        """The number of the latest way in which the code deoptimised, or -1."""
        exits = (ctypes.CFUNCTYPE(ctypes.c_int64)(each)() for each in self._exit_readers)
        return next((each for each in exits if each >= 0), -1)

    def _linked(self, *, quickly: bool) -> Any:
        key = _key(self._digest, quickly=quickly)
        if (machine_code := cache.load(key)) is None:
            machine_code = _compile(self._text, quickly=quickly, is_hot=self._is_hot)
            cache.store(key, machine_code)
        return linker.link(machine_code)


@atexit.register
def _wait_for_llvm() -> None:
    """LLVM may crash if the process ends under it."""
    _exiting.set()
    with linker.lock:
        pass


def loaded(digest: str) -> Module | None:
    """The module whose text has this hash, if this process holds it."""
    return _modules.get(digest)


def load(text: str, digest: str, *, is_hot: bool = True) -> Module:
    """The module with this text, and this hash of it. `note_use` of it, to have it optimised.

    Code that is not hot may at first run at half the speed, and is compiled in two thirds the time.
    """
    if digest not in _modules:
        interruptibly(partial(_load, text, digest, is_hot), "clew-compile")
    return _modules[digest]


def _load(text: str, digest: str, is_hot: bool, _abandoned: object) -> None:
    linker.symbols["clew_check_cancelled"] = id(cancellation.check)
    with linker.lock:
        if digest not in _modules:
            _modules[digest] = Module(text, digest, is_hot=is_hot)


def _key(digest: str, *, quickly: bool) -> str:
    # The stamp stands for the optimiser's options, which are in this file.
    return repr((digest, quickly, llvmlite.__version__, linker.target(), source_stamp(__name__)))


def _redirected(export: re.Match[str]) -> str:
    """The head of a function, after a stub that takes its name and jumps through a pointer."""
    result, name, parameters = export.groups()
    return f"""@{name}.target = global ptr @{name}.quick, align 8
{export[0]}
  %target = load atomic ptr, ptr @{name}.target acquire, align 8
  %result = tail call {result} %target({parameters})
  ret {result} %result
}}
define internal {result} @{name}.quick({parameters}) nounwind {{"""


def _compile(text: str, *, quickly: bool, is_hot: bool) -> bytes:
    llvm, machine = linker.llvm(), linker.target_machine()
    text = _EXPORT.sub(_redirected, text) if quickly else text
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        if quickly:
            _optimise_quickly(module, builder, is_hot=is_hot)
        else:
            builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))


def _optimise_quickly(module: Any, builder: Any, *, is_hot: bool) -> None:
    passes = linker.llvm().create_new_module_pass_manager()
    for name in _QUICK_PASSES:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, builder)
    for function in () if is_hot else module.functions:
        # This picks the fast instruction selector. A machine without optimisation would too, but
        # with a register allocator whose code takes twice as long.
        if not function.is_declaration:
            function.add_function_attribute("noinline")
            function.add_function_attribute("optnone")
