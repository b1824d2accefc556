"""Operators in the form of functions, as they are passed to `sorted`, `map` and `reduce`."""

import operator
from collections.abc import Callable
from typing import Any

from clew._compile.lowering.library import PRELUDE, implements

PRELUDE.update(
    {
        operator.add: lambda a, b, /: a + b,
        operator.sub: lambda a, b, /: a - b,
        operator.mul: lambda a, b, /: a * b,
        operator.and_: lambda a, b, /: a & b,
        operator.or_: lambda a, b, /: a | b,
        operator.xor: lambda a, b, /: a ^ b,
        operator.eq: lambda a, b, /: a == b,
        operator.ne: lambda a, b, /: a != b,
        operator.neg: lambda a, /: -a,
    }
)


@implements(operator.getitem, tuple.__getitem__, list.__getitem__)
def item_of(items: Any, key: Any, /) -> Any:
    return items[key]


@implements(operator.contains, tuple.__contains__, list.__contains__)
def has_item(items: Any, wanted: Any, /) -> bool:
    return wanted in items


@implements(operator.itemgetter)
def item_getter(key: Any, /) -> Callable[[Any], Any]:
    return lambda items: items[key]
