"""A hash of any Python value, the same in every process.

Nothing is taken on trust: a value is read in full, or it is reported as unreadable. Checkpoints
store such hashes, so a change to them needs a new version of their format.
"""

import copyreg
import functools
import gc
import hashlib
import io
import os
import pickle
import struct
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import islice
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from clew._run.packages import Origin, module_of, origin

_ATOMS = frozenset({type(None), bool, int, float, str, bytes})
_WRAPPERS: tuple[type, ...] = (
    *(MethodType, staticmethod, classmethod, property, MappingProxyType),
    *(type({}.keys()), type({}.values()), type({}.items())),
)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__")
_SEQUENCES = (tuple, list, set, frozenset)


class Variable(NamedTuple):
    """A place from which the functions can read a value."""

    name: str
    #: The name of the module whose code uses it.
    module: str
    read: Callable[[], Any]


class Hasher:
    """Hashes data of any kind. Functions, classes and modules count by name.

    With `largest`, a table of more items counts by its length, and so many objects are read.
    """

    def __init__(self, largest: int | None = None) -> None:
        self.largest = largest
        #: The values that could not be read, each as the name of its variable and its type.
        self.unreadable: list[tuple[str, type]] = []
        #: About how many items the tables hold that were too large to read, and can change.
        self.unread_items = 0
        self._variable: Variable | None = None
        self._unhashed: dict[int, Any] = {}

    def digest(self, root: Any) -> bytes:
        """Hash a value. The order within a set, which varies between processes, does not count."""
        whole, rest, done = self._digest(root, 2), [], dict[int, Any]()
        while waiting := [each for key, each in self._unhashed.items() if key not in done]:
            done |= self._unhashed
            rest += [self._digest(member, 1) for member in waiting]
        self._unhashed = {}
        return hashlib.sha256(b"".join([whole, *sorted(rest)])).digest()

    def code_parts(self, thing: Any) -> Iterable[Any]:
        """The values that make up a function, a class or a module."""
        return [getattr(thing, "__qualname__", thing.__name__)]

    def attributes(self, thing: Any) -> dict[str, Any]:
        """The attributes of an object that count."""
        return attributes_of(thing)

    def parts(self, thing: Any) -> Iterable[Any]:
        """The values that make up `thing`."""
        kind = type(thing)
        if kind in (tuple, list):
            return thing  # type: ignore[no-any-return]
        if kind is dict:
            return [list(thing), list(thing.values())]
        if isinstance(thing, FunctionType | type | ModuleType):
            return self.code_parts(thing)
        if isinstance(thing, CodeType):
            names = thing.co_names, thing.co_varnames, thing.co_argcount, thing.co_kwonlyargcount
            return [thing.co_code, thing.co_consts, thing.co_exceptiontable, *names]
        if kind in _WRAPPERS:
            return gc.get_referents(thing)
        if isinstance(thing, functools.partial):  # its pickle changes once its __dict__ is read
            return [kind, thing.func, thing.args, thing.keywords, self.attributes(thing)]
        if isinstance(thing, weakref.ref):
            return [thing()]
        if isinstance(thing, struct.Struct):
            return [thing.format]
        if thing is os.environ:
            return []  # a `Fingerprint` takes the variables that the code names
        if isinstance(thing, _LOCKS) or (isinstance(thing, io.IOBase) and _is_output(thing)):
            return []
        is_array = kind in (*numpy_classes("ndarray", "memmap"), memoryview)
        if is_array or isinstance(thing, numpy_classes("generic")):
            import numpy as np

            array = np.asarray(thing)
            flat = array.ravel()
            content = (
                flat.tolist()
                if array.dtype.hasobject
                else hashlib.sha256(flat.view("B").data).digest()
            )
            return [str(array.dtype), array.shape, content]
        return self._object_parts(thing)

    def _object_parts(self, thing: Any) -> Iterator[Any]:
        kind = type(thing)
        yield kind
        is_own = origin(module_of(kind)) is Origin.OWN
        if not is_own and callable(thing) and hasattr(thing, "__wrapped__"):  # such as a cache
            yield thing.__wrapped__
            return
        if isinstance(thing, Enum):
            yield thing.name, thing.value
        elif isinstance(thing, dict):
            yield dict(thing.items()), getattr(thing, "default_factory", None)
        elif base := next((b for b in _SEQUENCES if isinstance(thing, b)), None):
            yield base(base.__iter__(thing))
        elif kind is SimpleNamespace:
            pass
        elif bases := [b for b in kind.__mro__[:-1] if origin(module_of(b)) is not Origin.OWN]:
            try:
                reduce = copyreg.dispatch_table.get(kind)
                recipe = reduce(thing) if reduce else thing.__reduce_ex__(2)
            except Exception:
                if self._variable is None or origin(self._variable.module) is Origin.OWN:
                    self.unreadable.append((self._variable.name if self._variable else "", kind))
                return
            if isinstance(recipe, str):
                yield recipe
            elif reduce or any(name in vars(base) for base in bases for name in _PICKLING):
                yield from (
                    list(part) if isinstance(part, Iterator) else part for part in recipe[1:]
                )
                if not is_own:
                    return
            else:
                yield recipe[1]
        yield self.attributes(thing)

    def _digest(self, root: Any, sets_left: int) -> bytes:
        """Walk without recursion, except into sets."""
        digest = hashlib.sha256()
        seen: dict[int, tuple[int, Any]] = {}  # it keeps things alive, so their ids stay theirs
        pending = [(root, outer := self._variable)]
        while pending:
            thing, self._variable = pending.pop()
            if type(thing) is Variable:
                digest.update(f"{thing.name}=".encode())
                self._variable, thing = thing, thing.read()
            if id(thing) in seen:
                digest.update(b"again %d;" % seen[id(thing)][0])
            elif self.largest and len(seen) > self.largest:
                break
            elif self.largest and (size := _size(thing)) > self.largest:
                self.unread_items += 0 if isinstance(thing, tuple | frozenset) else size
                # Merely reading a defaultdict can lengthen it.
                digest.update(b"large %d;" % (len(thing) * (not hasattr(thing, "__missing__"))))
            elif plain := self.plain(thing):
                digest.update(plain)
            elif type(thing) in (set, frozenset):
                digest.update(b"set %d;%b" % (len(thing), self._set_digest(thing, sets_left)))
            else:
                shared_by_chance = tuple, CodeType, *numpy_classes("generic")
                if not isinstance(thing, shared_by_chance):
                    seen[id(thing)] = len(seen), thing
                parts = [(part, self._variable) for part in self.parts(thing)]
                digest.update(f"{type(thing).__qualname__}({len(parts)});".encode())
                pending += parts
        self._variable = outer
        return digest.digest()

    def plain(self, thing: Any) -> bytes | None:
        """The bytes of numbers and strings in built-in containers, at the speed of `pickle`."""
        if type(thing) in (set, frozenset) and self.plain(list(thing)):
            with suppress(TypeError):
                return self.plain(("set", sorted(thing)))
        if type(thing) not in _ATOMS and type(thing) not in (tuple, list, dict):
            return None
        pickler = _PlainPickler(buffer := io.BytesIO(), 3)  # later protocols would take sets
        pickler.fast = True  # equal values give equal bytes, whether or not they are one object
        try:
            pickler.dump(thing)
        except (pickle.PicklingError, ValueError, RecursionError, OverflowError):
            return None
        return buffer.getvalue()

    def _set_digest(self, members: Iterable[Any], sets_left: int) -> bytes:
        if not sets_left:  # a set may lead back to itself, so the deepest are hashed apart
            self._unhashed |= {id(member): member for member in members}
            return b""
        return b"".join(sorted(self._digest(member, sets_left - 1) for member in members))


def attributes_of(thing: Any) -> dict[str, Any]:
    """An object's attributes and slots, whatever its own `__getstate__` would leave out."""
    state: Any = object.__getstate__(thing) or {}
    found = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state
    return {
        name: value
        for name, value in found.items()
        if not isinstance(getattr(type(thing), name, None), functools.cached_property)
        and not (name.startswith("__") and name.endswith("__"))
    }


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, _: Any) -> Any:
        raise pickle.PicklingError


def numpy_classes(*names: str) -> tuple[Any, ...]:
    """Some of NumPy's classes, or none if nothing has imported it. A tiny search does not."""
    numpy = sys.modules.get("numpy")
    return tuple(getattr(numpy, name) for name in names if hasattr(numpy, name))


def _size(thing: Any, depth: int = 4) -> int:
    """About how many items a table has, if all its rows are like the first few."""
    if isinstance(thing, numpy_classes("ndarray")):
        return int(thing.size)
    if not depth or not isinstance(thing, (dict, *_SEQUENCES)) or not len(thing):
        return 1
    rows = [*islice(dict.values(thing) if isinstance(thing, dict) else thing, 3)]
    return len(thing) * sum(_size(row, depth - 1) for row in rows) // max(1, len(rows))


def _is_output(stream: io.IOBase) -> bool:
    return stream.closed or not stream.readable() or stream in (sys.stdout, sys.stderr)
