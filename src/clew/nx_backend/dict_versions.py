"""Telling which of many dictionaries have changed, without looking into them.

Up to 3.13, CPython keeps a number in each dictionary that changes with every edit (PEP 509).
Gathering those numbers is many times quicker than reading the dictionaries. Python does not offer
them, so they are read from memory, and only where a trial shows that they behave as expected.
"""

import sys
from collections.abc import Iterable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORD = 8
_OFFSET = object.__basicsize__ + _WORD  # after the header and the number of items


class Versions:
    """The versions of some dictionaries as they are now. It keeps the dictionaries alive."""

    def __init__(self, dictionaries: Iterable[Any]) -> None:
        self._dictionaries = list(dictionaries)
        self._addresses = np.fromiter(
            map(id, self._dictionaries), np.int64, len(self._dictionaries)
        )
        is_known = are_kept() and set(map(type, self._dictionaries)) <= {dict}
        self._versions = _read(self._addresses) if is_known else None

    def may_differ(self, indices: NDArray[Any]) -> NDArray[np.bool_]:
        """For the dictionaries at `indices`, False if one is sure not to have been edited since."""
        if self._versions is None:
            return np.ones(len(indices), np.bool_)
        edited: NDArray[np.bool_] = _read(self._addresses.take(indices)) != self._versions.take(
            indices
        )
        return edited


@cache
def are_kept() -> bool:
    """Whether this Python gives a dictionary a new version on each kind of edit."""
    if sys.implementation.name != "cpython" or sys.version_info >= (3, 14) or sys.maxsize < 2**32:
        return False
    trial = {0: 0}
    address = np.array([id(trial)], np.int64)
    edits: list[Any] = [
        lambda: trial.__setitem__(0, 1),
        lambda: trial.update({0: 2}),
        lambda: trial.setdefault(1, 0),
        lambda: trial.pop(0),
        trial.popitem,
        lambda: trial.__setitem__(2, 0),
        trial.clear,
    ]
    versions = {_read(address).item()}
    for edit in edits:
        edit()
        versions.add(_read(address).item())
    return len(versions) == len(edits) + 1


def _read(addresses: NDArray[np.int64]) -> NDArray[np.uint64]:
    """The versions of live dictionaries. No other word of the span of memory is touched."""
    if not len(addresses):
        return np.empty(0, np.uint64)
    lowest = int(addresses.min())
    words = (addresses - lowest) // _WORD
    span = {
        "version": 3,
        "data": (lowest + _OFFSET, True),
        "shape": (int(words.max()) + 1,),
        "typestr": np.dtype(np.uint64).str,
    }
    return np.asarray(SimpleNamespace(__array_interface__=span), np.uint64)[words]
