"""Run a program with and without `clew.compiled`, and compare all that it leaves behind."""

import contextlib
import enum
import functools
import io
import textwrap
import types
import warnings
from collections import deque
from unittest import mock

import numpy as np

import clew
from clew._compile.decorator import calling, wrapper

PRELUDE = """
import heapq, math, sys
import numpy as np
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
"""


def undecorated(function=None, *, memo=False):
    return function or (functools.cache if memo else lambda function: function)


def outline(value, seen):
    """A value as nested tuples, with its types, and with a number for each mutable object."""
    kind = type(value).__name__
    if isinstance(value, tuple | frozenset) and not isinstance(value, enum.Enum):
        items = [outline(item, seen) for item in value]
        return kind, sorted(items, key=repr) if isinstance(value, frozenset) else items
    if callable(value) or isinstance(value, types.ModuleType):
        return "callable"
    is_object = hasattr(value, "__dict__") or hasattr(value, "__slots__")
    is_container = isinstance(value, list | set | dict | deque | bytearray | np.ndarray)
    if isinstance(value, enum.Enum) or not (is_object or is_container):
        return kind, repr(value)
    if id(value) in seen:
        return "again", seen[id(value)][0]
    seen[id(value)] = len(seen), value
    if isinstance(value, np.ndarray):
        return kind, str(value.dtype), value.tolist()
    members = value.items() if isinstance(value, dict) else value if is_container else ()
    members = sorted(members, key=repr) if isinstance(value, set) else members
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    fields = {name: outline(getattr(value, name, None), seen) for name in sorted(names)}
    return kind, [outline(member, seen) for member in members], fields


def left_behind(source, decorator):
    """What a program prints, the exception that ends it, and its globals."""
    names, error = {"compiled": decorator, "__name__": "program"}, None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(compile(PRELUDE + textwrap.dedent(source), "program.py", "exec"), names)
        except Exception as raised:
            error = repr(raised)
    seen = {}
    kept = {name: outline(value, seen) for name, value in names.items() if name[:2] != "__"}
    return printed.getvalue(), error, kept


def check(source, *, compiles=True):
    """`compiles` says whether every attempt should run in machine code. None allows either."""
    outcomes, attempt = [], calling.call

    def spy(*arguments):
        outcomes.append(attempt(*arguments))
        return outcomes[-1]

    with mock.patch.object(calling, "call", spy), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = left_behind(source, clew.compiled)
    expected = left_behind(source, undecorated)
    assert found == expected, source
    ran_compiled = [outcome.result is not wrapper.ABSENT for outcome in outcomes]
    if compiles is not None:
        assert expected[1] is None or not compiles, expected[1]
        assert ran_compiled
        assert all(ran_compiled) == compiles, [str(each.message) for each in caught]
    return all(ran_compiled)
