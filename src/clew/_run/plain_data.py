"""Plain data as JSON and a list of arrays. Reading it back runs no code.

docs/cluster.md specifies this encoding, which is part of the checkpoint format.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError

_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_LARGEST_JSON_INTEGER = 2**63


class PlainCodec:
    """Encodes and decodes plain data. It knows the named tuples that occur in `examples`."""

    def __init__(self, examples: Iterable[Any] = ()) -> None:
        #: The known classes of named tuples, by name.
        self.named: dict[str, Any] = {}
        waiting = list(examples)
        while waiting:
            value = waiting.pop()
            if isinstance(value, tuple) and hasattr(value, "_fields"):
                self.named[type(value).__name__] = type(value)
            if isinstance(value, tuple | list | set | frozenset):
                waiting += value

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
        is_named = self.named.get(kind.__name__) is kind
        if not (is_named or kind is list or kind in _COLLECTIONS.values()):
            raise InputError(
                "a checkpoint holds plain data only (numbers, strings, bytes, tuples, frozensets "
                f"and the start state's named tuples), not a {kind.__name__}"
            )
        items = [self.encode(item, arrays) for item in value]
        if is_named:
            return {"named": [kind.__name__, *items]}
        return items if kind is list else {kind.__name__: items}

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
        return _COLLECTIONS[tag](content)
