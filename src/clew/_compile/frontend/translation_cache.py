"""Translations kept on disk, so that a later process need not follow the same code again.

A translation depends on nothing but its reads: see `environment`. An entry lists them, each with a
`StructureHash` of all that has been found so far, and serves only if making them again gives the
same hashes. So its name is no more than a hint, and a few entries may have one name. They are
pickles, in the folder that is trusted with machine code, and name the user's objects by their
places in the hash.
"""

import io
import os
import pickle
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType, GeneratorType, MethodType
from typing import Any

import numpy as np

from clew._compile.frontend.environment import Description, Environment, Reading
from clew._compile.frontend.structure_hash import StructureHash, TooManyParts
from clew._compile.lowering import vectors
from clew._core import cache
from clew._core.source_stamps import source_stamp

_ENTRIES_PER_NAME = 8
# Hashed first, so that entries can name them by their places.
_UNPICKLABLE_CLASSES = (GeneratorType, MethodType, *map(type, ({}.keys(), {}.values(), {}.items())))
_MISMATCHES = (TooManyParts, pickle.PickleError, AttributeError, LookupError, TypeError, ValueError)


class StoredTranslation:
    """The place in the cache for what the module `translator` makes of some steps.

    `given` is all else that it is told, such as the layout of a state.
    """

    def __init__(self, translator: str, steps: Sequence[Any], given: Any) -> None:
        self._steps, self._given = steps, (given, _UNPICKLABLE_CLASSES)
        versions = source_stamp(translator), sys.version, sys.flags.optimize, np.__version__
        self._keys: list[str] = []
        with suppress(TooManyParts):
            hint = StructureHash().add((given, *_hints(steps)))
            name = hint, versions, platform.machine(), vectors.HAS_MASKS
            self._keys = [repr((name, i)) for i in range(_ENTRIES_PER_NAME)]

    def load(self) -> Iterator[tuple[Any, Any]]:
        """Each environment and result that was stored, and that holds for these steps."""
        for key in filter(cache.holds, self._keys):
            found = None
            with suppress(*_MISMATCHES):
                found = (entry := cache.load(key)) and self._replayed(entry)
            if found:
                yield found

    def store(self, environment: Environment, reading: Reading, result: Any) -> None:
        """Keep the result of a translation, unless a later process could not check it."""
        if self._keys:
            free = (key for key in self._keys if not cache.holds(key))
            key = next(free, self._keys[os.urandom(1)[0] % _ENTRIES_PER_NAME])
            with suppress(*_MISMATCHES):
                cache.store(key, self._entry(environment, reading, result))

    def _entry(self, environment: Environment, reading: Reading, result: Any) -> bytes:
        seen = StructureHash()
        pickler = _Pickler(buffer := io.BytesIO(), seen)
        pickler.dump(seen.add(self._given))
        pickler.dump((len(environment.reads), environment.emptied()))
        for read, source in environment.reads.items():
            constants = [environment.constants[read.name]] if read.how == "constant" else []
            pickler.dump((read, constants))
            found = _found(environment.descriptions[source], reading.objects[source])
            pickler.dump(seen.add((read, found)))
        pickler.dump(result)
        pickler.dump(seen.add(result))
        return buffer.getvalue()

    def _replayed(self, entry: bytes) -> tuple[Environment, Any] | None:
        """Stop at the first difference, after which a read might run the user's code."""
        seen = StructureHash()
        load = _Unpickler(io.BytesIO(entry), seen).load
        if load() != seen.add(self._given):
            return None
        count, environment = load()
        reading = environment.new_reading(self._steps)
        for source in range(count):
            read, constants = load()
            environment.constants += constants
            environment.source(read, reading)
            found = _found(environment.descriptions[source], reading.objects[source])
            if load() != seen.add((read, found)):
                return None
        result = load()
        return (environment, result) if load() == seen.add(result) else None


def _found(description: Description, value: Any) -> tuple[Any, ...]:
    if description.kind == "function":  # its detail begins with an address
        return value, *description.detail[1:]
    return type(value), *description


def _hints(steps: Sequence[Any]) -> Iterator[Any]:
    """The names of the functions that the steps enclose, and the options among them."""
    waiting, met = list(steps), set()
    while waiting:
        kind = type(thing := waiting.pop())
        if kind is FunctionType and thing not in met:
            met.add(thing)
            yield thing.__code__.co_filename, thing.__code__.co_qualname
            for cell in thing.__closure__ or ():
                with suppress(ValueError):
                    waiting.append(cell.cell_contents)
        elif kind in (MethodType, partial):
            waiting += (thing.func,) if kind is partial else (thing.__func__, thing.__self__)
        else:
            yield thing if kind is bool else kind.__qualname__


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, seen: StructureHash) -> None:
        super().__init__(file)
        self._numbers = seen.numbers

    def persistent_id(self, thing: Any) -> int | None:
        return self._numbers.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        """Beyond what has been hashed, it names classes, and copies only clew's own objects."""
        if not isinstance(thing, type) and not type(thing).__module__.startswith("clew."):
            raise pickle.PicklingError
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, seen: StructureHash) -> None:
        super().__init__(file)
        self._objects = seen.objects

    def persistent_load(self, number: int) -> Any:
        return self._objects[number]

    def find_class(self, module: str, name: str) -> Any:
        """It imports nothing."""
        return getattr(sys.modules[module], name)
