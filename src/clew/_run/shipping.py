"""Sending a user's functions to workers, with the values that they read as they are now."""

import io
import pickle
import sys
import threading
from collections.abc import Iterable
from types import ModuleType
from typing import Any, Generic, TypeVar

from clew._core.errors import InputError
from clew._core.optional import require
from clew._run.fingerprint import Fingerprint
from clew._run.hashing import Hasher
from clew._run.packages import Origin, is_installed, module_of, origin

Problem = TypeVar("Problem")

_pickling = threading.Lock()


def pack(value: Any) -> bytes:
    """Pickle `value` for `unpack`, with what it uses of the user's own modules sent by value.

    A worker that imported such a module itself would miss the globals set since, if it could
    import it at all. Libraries are imported there, and the worker checks what is read of them.
    """
    reach = Fingerprint(value)
    found: list[Any] = [*reach.functions, *reach.classes, *reach.modules]
    used = {module_of(each).partition(".")[0] for each in found}
    own = [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and str(vars(module).get("__file__")).endswith(".py")
        and (package := name.partition(".")[0]) != "cloudpickle"
        and (package in used or not is_installed(name))
        and origin(name) is Origin.OWN
    ]
    # A small installed package may hold what cannot be pickled, and workers have it anyway.
    for modules in (own, [module for module in own if not is_installed(module.__name__)]):
        sent = {"__main__", *(module.__name__ for module in modules)}
        try:
            return pickle.dumps((_by_value(value, modules), _settings(reach, sent)))
        except (pickle.PicklingError, TypeError, ValueError) as error:
            cause = error
    raise InputError(f"the problem cannot be sent to workers: {cause}")


def unpack(packed: bytes) -> Any:
    """Undo `pack`, or raise `InputError` if an imported module differs from the caller's."""
    content, settings = pickle.loads(packed)
    value = pickle.loads(content)
    for (module, name), digest in settings.items():
        if module in sys.modules and _setting(module, name) != digest:
            raise InputError(
                f"{module}.{name} has another value on the workers, which import that package "
                "themselves; set it there too, as with client.run, or pass it as an argument"
            )
    return value


class Shipper(Generic[Problem]):
    """A problem to `pack`, and a way to send states between its two copies.

    Cloudpickle would send a state's class along, and overwrite the methods of the receiver's class
    with copies that no longer see its globals. So each class goes by its place in a list.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        classes = Fingerprint(problem).classes
        self._classes = [kind for kind in classes if origin(module_of(kind)) is Origin.OWN]

    def dumps(self, value: Any) -> bytes:
        places = {id(kind): place for place, kind in enumerate(self._classes)}

        class Pickler(require("cloudpickle", extra="cluster").Pickler):  # type: ignore[misc]
            if places:  # it is asked about every object, which takes time

                def persistent_id(self, thing: Any) -> int | None:
                    return places.get(id(thing))

        try:
            Pickler(buffer := io.BytesIO()).dump(value)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"a state cannot be sent to or from workers: {error}") from None
        return buffer.getvalue()

    def loads(self, content: bytes) -> Any:
        classes = self._classes

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, place: int) -> type:
                return classes[place]

        return Unpickler(io.BytesIO(content)).load()


def _by_value(value: Any, modules: Iterable[ModuleType]) -> bytes:
    cloudpickle = require("cloudpickle", extra="cluster")
    with _pickling:
        registered = cloudpickle.list_registry_pickle_by_value()
        added = [module for module in modules if module.__name__ not in registered]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(value))
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


def _settings(reach: Fingerprint, sent: set[str]) -> dict[tuple[str, str], bytes | None]:
    """A hash of each global that is read from a module which workers import."""
    names = {(each.module, each.name) for each in reach.variables if each.module not in sent}
    found = {key: _setting(*key) for key in sorted(names) if key[0] in sys.modules}
    return {key: digest for key, digest in found.items() if digest}


def _setting(module: str, name: str) -> bytes | None:
    value = vars(sys.modules[module]).get(name, module)
    return None if value is module or callable(value) else Hasher().digest(value)
