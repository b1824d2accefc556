"""Plain data as JSON and a list of arrays. Reading it back runs no code from the file.

docs/stored-formats.md specifies this encoding, which is part of the checkpoint format.
"""

from abc import ABC
from collections.abc import Iterable
from enum import Enum
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._run.hashing import attributes_of
from clew._run.packages import Origin, module_of, origin

_ATOMS = frozenset({type(None), bool, int, float, str, bytes})
_HASHES = frozenset({"hash", "_hash", "_hash_value", "_cached_hash"})
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_LARGEST_JSON_INTEGER = 2**63


class PlainCodec:
    """Encodes and decodes plain data, with the `classes` given and those that occur in `examples`.

    Such a class is a named tuple, an enum, or a class of the user's that compares by value.
    """

    def __init__(self, examples: Iterable[Any] = (), classes: Iterable[type] = ()) -> None:
        #: The known classes, by name.
        self.named: dict[str, Any] = {kind.__name__: kind for kind in classes}
        waiting, seen = list(examples), set()
        while waiting:
            value = waiting.pop()
            if id(value) in seen or type(value) in _ATOMS:
                continue
            seen.add(id(value))
            self.named[type(value).__name__] = type(value)
            if isinstance(value, tuple | list | set | frozenset):
                waiting += value
            elif _is_record(type(value)):
                waiting += attributes_of(value).values()

    def encode(self, value: Any, arrays: list[NDArray[Any]]) -> Any:
        """Return `value` in a form that JSON holds exactly, adding its arrays to `arrays`."""
        kind = type(value)
        if value is None or kind in (bool, str):
            return value
        if kind is int:
            return value if abs(value) < _LARGEST_JSON_INTEGER else {"int": hex(value)}
        if kind in (float, bytes):
            return {kind.__name__: value.hex()}
        if value is ...:
            return {"ellipsis": None}
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            arrays.append(np.asarray(value, value.dtype.newbyteorder("<"), order="C"))
            return {"array" if isinstance(value, np.ndarray) else "scalar": len(arrays) - 1}
        if kind is dict:
            return {"dict": self.encode([list(pair) for pair in value.items()], arrays)}
        if kind is complex:
            return {"complex": self.encode([value.real, value.imag], arrays)}
        if kind is list or kind in _COLLECTIONS.values():
            is_small = {*map(type, value)} == {int} and max(map(abs, value)) < _LARGEST_JSON_INTEGER
            items = list(value) if is_small else [self.encode(item, arrays) for item in value]
            return items if kind is list else {kind.__name__: items}
        if self.named.get(name := kind.__name__) is kind:
            if isinstance(value, Enum):
                return {"enum": [name, self.encode(value.value, arrays)]}
            if isinstance(value, tuple) and hasattr(value, "_fields"):
                return {"named": [name, *(self.encode(item, arrays) for item in value)]}
            # A stored hash of a string would be wrong in the next process.
            if _is_record(kind) and not (fields := attributes_of(value)).keys() & _HASHES:
                return {"object": [name, self.encode(fields, arrays)]}
        raise InputError(
            "a checkpoint holds plain data only (numbers, strings, bytes, tuples, frozensets, and "
            "named tuples, enums and objects with __eq__ whose classes the start state or the "
            f"functions mention), not a {kind.__name__}"
        )

    def decode(self, data: Any, arrays: list[NDArray[Any]]) -> Any:
        """Undo `encode`."""
        if isinstance(data, list):
            return [self.decode(item, arrays) for item in data]
        if not isinstance(data, dict):
            return data
        [(tag, content)] = data.items()
        content = self.decode(content, arrays)
        match tag:
            case "int":
                return int(content, 16)
            case "float":
                return float.fromhex(content)
            case "bytes":
                return bytes.fromhex(content)
            case "ellipsis":
                return ...
            case "array":
                return arrays[content]
            case "scalar":
                return arrays[content][()]
            case "dict":
                return dict(content)
            case "named":
                return self.named[content[0]]._make(content[1:])
            case "complex":
                return complex(*content)
            case "enum":
                return self.named[content[0]](content[1])
            case "object" if _is_record(kind := self.named[content[0]]):
                value = object.__new__(kind)
                for name, field in content[1].items():
                    object.__setattr__(value, name, field)
                return value
        return _COLLECTIONS[tag](content)


def _is_record(kind: type) -> bool:
    """Whether objects are only their attributes, so that a copy serves as well as the original."""
    bases = (base for base in kind.__mro__[:-1] if base not in (ABC, Generic))
    is_own = all(origin(module_of(base)) is Origin.OWN for base in bases)
    return is_own and kind.__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
