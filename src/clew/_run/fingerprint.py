"""A hash of functions and of all that they can read, by which a checkpoint knows its problem."""

import hashlib
import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any

from clew._run.hashing import Hasher, Variable
from clew._run.name_usage import Usage, usage_of
from clew._run.packages import Origin, is_installed, module_of, origin, source_hash

#: With these, code can read a global variable, or else an attribute, without naming it.
_READS_GLOBALS = frozenset({"eval", "exec", "globals"})
_READS_ATTRIBUTES = _READS_GLOBALS | {"__dict__", "asdict", "astuple", "getattr", "vars"}
_CACHES = frozenset(
    {"cache_clear", "cache_info", "clew_memo", "dispatch", "register", "_clear_cache"}
)
_MISSING = "<not assigned>"
_LEAST_KEPT = 8


class Fingerprint(Hasher):
    """Follows some functions and values to all that they can read, and hashes it.

    A function counts by its code, defaults, attributes, closure and the globals that it names. A
    class or a module counts by the members that any of the code names. Comments, line numbers and
    variables that are only ever written do not count.

    >>> def scale(factor):
    ...     return lambda x: factor * x
    >>> Fingerprint(scale(2)).hex == Fingerprint(scale(2)).hex != Fingerprint(scale(3)).hex
    True
    """

    def __init__(self, *roots: Any, largest: int | None = None) -> None:
        super().__init__(largest)
        #: What all the code does with names, and the words of the user's own code.
        self.usage, self.own_words = Usage(), set[str]()
        #: The attributes of the objects that were found, each with its dot.
        self.attribute_names: set[str] = set()
        self._tables: dict[int, tuple[Any, bytes | None]] = {}
        known = -1
        # Each round may find code that names members of the classes and modules already passed.
        while known < (known := sum(map(len, vars(self.usage).values()))):
            #: What was found. Only the user's own functions are listed.
            self.functions: list[FunctionType] = []
            self.classes: list[type] = []
            self.modules: list[ModuleType] = []
            self.variables: list[Variable] = []
            self.unreadable, self.unread_items = [], 0
            whole = self.digest(roots)
        self.hex = self.digest((whole, self._environment())).hex()

    def is_write_only(self, name: str, value: Any) -> bool:
        """Whether a variable, or an attribute with its dot, is known to decide nothing."""
        if not self.usage.is_write_only(name):
            return False
        # The methods of the user's own classes may do anything. A progress bar's do not.
        module = module_of(type(value))
        return not (
            callable(value)
            or isinstance(value, ModuleType)
            or (origin(module) is Origin.OWN and not is_installed(module))
            or self.own_words & (_READS_ATTRIBUTES if name.startswith(".") else _READS_GLOBALS)
        )

    def plain(self, thing: Any) -> bytes | None:
        if isinstance(thing, set | frozenset):
            self.usage.words.add("set")
        if type(thing) not in (tuple, list, dict, set, frozenset) or len(thing) < _LEAST_KEPT:
            return super().plain(thing)
        if id(thing) not in self._tables:  # or each round would read it again
            content = super().plain(thing)
            self._tables[id(thing)] = thing, content and hashlib.sha256(content).digest()
        return self._tables[id(thing)][1]

    def parts(self, thing: Any) -> Iterable[Any]:
        if thing is os.environ:
            self.usage.words.add("environ")
        return super().parts(thing)

    def attributes(self, thing: Any) -> dict[str, Any]:
        found = super().attributes(thing).items()
        self.attribute_names.update(f".{name}" for name, _ in found)
        return {name: value for name, value in found if self._counts(f".{name}", value)}

    def code_parts(self, thing: Any) -> Iterator[Any]:
        source = origin(module := module_of(thing))
        if source is not Origin.OWN:  # private modules get renamed, so only the package counts
            yield from (module.partition(".")[0], *super().code_parts(thing))
        if source is Origin.LIBRARY:
            yield source_hash(module)
        if isinstance(thing, FunctionType):
            yield from self._function_parts(thing, module, source)
        elif isinstance(thing, ModuleType):
            self.modules.append(thing)
            if source is not Origin.CORE:
                names = self._names_in(vars(thing), source)
                self.usage.reads |= {name for name in names if f".{name}" in self.usage.reads}
                yield from self._members(vars(thing), names, module)
        else:
            self.classes.append(thing)
            if source is Origin.OWN:
                yield from self._class_parts(thing, module)

    def _function_parts(self, function: FunctionType, module: str, source: Origin) -> Iterator[Any]:
        if module.startswith(("clew.", "functools")) and source is Origin.CORE and vars(function):
            # The closures of `clew.compiled` and `singledispatch` hold only their caches.
            yield {name: value for name, value in vars(function).items() if name not in _CACHES}
            return
        if source is not Origin.CORE:
            self.usage.add(usage := usage_of(function.__code__))
            names = usage.globals
            if source is Origin.OWN:
                self.functions.append(function)
                self.own_words |= usage.words
                if names & _READS_GLOBALS:
                    names = self._names_in(function.__globals__, source)
                yield from (function.__code__, *map(_imported, sorted(usage.imports)))
                defaults = function.__defaults__, function.__kwdefaults__
                if any(defaults) or vars(function):
                    name = f"a default or an attribute of {function.__code__.co_name}"
                    yield self._found(name, module, lambda: (defaults, self.attributes(function)))
            yield from self._members(function.__globals__, names, module)
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if self._counts(name, _content(cell)):
                yield self._found(name, module, partial(_content, cell))

    def _class_parts(self, kind: type, module: str) -> Iterator[Any]:
        yield from (kind.__name__, kind.__bases__, type(kind))
        members = vars(kind)
        hooks = {name for name in members if isinstance(members[name], FunctionType | classmethod)}
        if {base.__module__ for base in kind.__mro__} <= {kind.__module__, "builtins", "abc"}:
            hooks = {name for name in hooks if name.endswith("__")}  # no base class calls the rest
        names = hooks - {"__annotate__", "__annotate_func__"} | self._names_in(members, Origin.OWN)
        names |= members.keys() & {"_fields", "_member_map_"}
        yield from self._members(members, names, module, ".")

    def _names_in(self, namespace: Any, source: Origin) -> set[str]:
        """The members of a class or a module that the code can get at."""
        takes_all = source is Origin.OWN and self.own_words & _READS_ATTRIBUTES
        names = set(namespace) if takes_all else self.usage.words.intersection(namespace)
        return {name for name in names if not name.endswith("__") and name != "_abc_impl"}

    def _members(self, space: Any, names: set[str], module: str, dot: str = "") -> Iterator[Any]:
        is_library = origin(module) is Origin.LIBRARY
        for name in sorted(names):
            read = partial(space.get, name, _MISSING)
            # A library's private variables are its caches.
            is_skipped = is_library and (self.largest or name.startswith("_"))
            if not is_skipped and self._counts(dot + name, read()):
                yield self._found(dot + name, module, read)

    def _found(self, name: str, module: str, read: Callable[[], Any]) -> Variable:
        self.variables.append(variable := Variable(name, module, read))
        if type(value := read()) is str:
            self.usage.words.add(value)
        return variable

    def _counts(self, name: str, value: Any) -> bool:
        """A counter or a log does not count. A cache does, since the user may have filled it."""
        return name in self.usage.caches or not self.is_write_only(name, value)

    def _environment(self) -> list[tuple[str, str]]:
        """The environment variables that the code names. The others differ from job to job."""
        if not self.usage.words & {"environ", "getenv"}:
            return []
        return sorted(item for item in os.environ.items() if item[0] in self.usage.words)


def _content(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


def _imported(name: str) -> ModuleType | None:
    """A module that a function imports when it runs."""
    if name.partition(".")[0] not in sys.stdlib_module_names:
        with suppress(Exception):
            return importlib.import_module(name)
    return None
