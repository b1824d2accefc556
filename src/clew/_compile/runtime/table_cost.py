"""A quick estimate of how much data some functions read, made without translating them."""

import functools
import sys
from collections.abc import Iterable
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_SAMPLES, _DEEPEST, _MOST_VISITED = 3, 4, 500
_ITEM, _TEXT, _HASHING = 0.5, 3, 1  # the cost of most values, of a string, and of indexing a key
_BYTES_PER_ITEM, _CHARACTERS_PER_ITEM = 128, 32  # of arrays and strings, which are copied whole
_CHECKING_OVER_COPYING = 0.05
_CONTAINERS = (list, tuple, set, frozenset, dict)
_ATOMS = (int, float, complex, type(None))


def table_cost(functions: Iterable[Any]) -> int:
    """About how many tenths of a microsecond it would take to convert the functions' tables.

    It follows globals, closures and defaults, and the attributes whose names the code mentions.
    """
    waiting = list(functions)
    seen: set[int] = set()
    names: set[str] = {"__call__", "__getitem__", "__missing__"}
    owners: list[tuple[Any, set[str]]] = []  # with the names that have not been tried on each
    total = 0.0
    while waiting and len(seen) < _MOST_VISITED:
        value = waiting.pop()
        if id(value) not in seen and not isinstance(value, _ATOMS):
            seen.add(id(value))
            total += _size(value, 0) * (_CHECKING_OVER_COPYING if _is_kept(value) else 1)
            waiting += _referents(value, names)
            if not isinstance(value, FunctionType) and type(value).__dictoffset__:
                owners.append((value, set()))
        if not waiting:
            for owner, tried in owners:
                waiting += _attributes(owner, names - tried)
                tried |= names
    return int(total)


def _is_kept(value: Any) -> bool:
    snapshots = sys.modules.get("clew._compile.runtime.snapshot")
    return snapshots is not None and snapshots.is_kept(value)


def _referents(value: Any, names: set[str]) -> list[Any]:
    """What a callable refers to. The names in its code are added to `names`."""
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, property):
        return [value.fget]
    if not isinstance(value, FunctionType):
        owner = getattr(value, "__self__", None) if type(value) is type(len) else None
        return [] if isinstance(owner, ModuleType) else [owner]
    own = _names_in(value.__code__)
    names |= own
    found = [value.__globals__[name] for name in own if name in value.__globals__]
    for cell in value.__closure__ or ():
        try:
            found.append(cell.cell_contents)
        except ValueError:
            continue
    return [*found, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]


@functools.lru_cache(maxsize=512)
def _names_in(code: CodeType) -> frozenset[str]:
    nested = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(code.co_names).union(*nested)


def _attributes(owner: Any, names: set[str]) -> list[Any]:
    classes = owner.__mro__ if isinstance(owner, type) else type(owner).__mro__
    spaces = [vars(owner), *map(vars, classes[:-1])]
    names = names | {"__wrapped__"} if names else names
    return [space[name] for space in spaces for name in names if name in space]


def _size(value: Any, depth: int) -> float:
    """The cost of a value, judged by a few of its items."""
    base: Any = next((each for each in _CONTAINERS if isinstance(value, each)), None)
    if base is None:
        if isinstance(value, str) and len(value) > 1:
            return _TEXT + len(value) / _CHARACTERS_PER_ITEM
        if isinstance(value, bytes | bytearray):
            return _ITEM + len(value) / _BYTES_PER_ITEM
        return _ITEM + (value.nbytes / _BYTES_PER_ITEM if type(value).__name__ == "ndarray" else 0)
    count: int = base.__len__(value)
    if not count or depth == _DEEPEST:
        return _ITEM * (1 + count)
    if base in (list, tuple):
        samples = base.__getitem__(value, slice(0, count, 1 + count // _SAMPLES))
    else:
        samples = list(islice(base.__iter__(value), _SAMPLES))
    inner = [*samples, *(islice(dict.values(value), _SAMPLES) if base is dict else ())]
    each = sum(_size(item, depth + 1) for item in inner) / len(samples)
    return _ITEM + count * (each + _HASHING * (base not in (list, tuple)))
