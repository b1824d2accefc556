"""A hash that is the same for equal states in every process, as that of a string is not.

It goes by which `__eq__` a value has, and refuses any that it does not know. One such value spoils
the hash for all, since it might equal any other.
"""

import dataclasses
import zlib
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

_NUMBERS = (int, float, complex, Fraction, Decimal)


class NoStableHash(Exception):
    """A state has a part whose equality is not known."""


class ComparesByIdentity(NoStableHash):
    """A state has a part that no copy of it equals."""


def stable_hash(value: Any) -> int:
    """The hash of a state or a part of one. Raises `NoStableHash`."""
    return _hasher(type(value))(value)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _hasher(kind: type) -> Callable[[Any], int]:
    owner = next(ancestor for ancestor in kind.__mro__ if "__eq__" in vars(ancestor))
    is_numpys = owner.__module__ == "numpy"
    if owner in _NUMBERS or (is_numpys and np.dtype(kind).kind in "biufc"):
        return _of_number
    if owner in (str, np.str_):
        return lambda text: zlib.crc32(str.encode(text, errors="surrogatepass"))
    if owner in (bytes, np.bytes_):
        return zlib.crc32
    if owner in (tuple, frozenset):
        return lambda parts: hash(owner(map(stable_hash, owner.__iter__(parts))))
    if owner is object and issubclass(kind, Enum):
        return lambda member: stable_hash(member.name)
    if kind is type(None) or (owner is object and issubclass(kind, type)):
        return lambda _: 0  # these arrive in another process as themselves
    if _is_generated(vars(owner)["__eq__"]):
        names = [field.name for field in dataclasses.fields(owner) if field.compare]
        return lambda value: stable_hash(tuple(getattr(value, name) for name in names))
    raise (ComparesByIdentity if owner is object else NoStableHash)(kind.__name__)


def _of_number(number: Any) -> int:
    if number != number:
        raise ComparesByIdentity("NaN")
    return hash(number)


def _is_generated(method: Any) -> bool:
    """Whether `dataclass` wrote this `__eq__`."""
    return hasattr(method, "__code__") and method.__code__.co_qualname.startswith("__create_fn__")
