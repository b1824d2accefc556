"""Operators in the form of functions, as they are passed to `sorted`, `map` and `reduce`."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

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
        operator.lt: lambda a, b, /: a < b,
        operator.le: lambda a, b, /: a <= b,
        operator.gt: lambda a, b, /: a > b,
        operator.ge: lambda a, b, /: a >= b,
        operator.floordiv: lambda a, b, /: a // b,
        operator.truediv: lambda a, b, /: a / b,
        operator.mod: lambda a, b, /: a % b,
        operator.pow: lambda a, b, /: a**b,
        operator.lshift: lambda a, b, /: a << b,
        operator.rshift: lambda a, b, /: a >> b,
        operator.concat: lambda a, b, /: a[:] + b,
        operator.neg: lambda a, /: -a,
        operator.pos: lambda a, /: +a,
        operator.truth: lambda a, /: bool(a),
        operator.is_: lambda a, b, /: a is b,
        operator.is_not: lambda a, b, /: a is not b,
        operator.not_: lambda a, /: not a,
        operator.invert: lambda a, /: ~a,
        operator.abs: lambda a, /: abs(a),
    }
)


@implements(operator.getitem, tuple.__getitem__, list.__getitem__, str.__getitem__)
def item_of(items: Any, key: Any, /) -> Any:
    return items[key]


@implements(operator.contains, tuple.__contains__, list.__contains__, str.__contains__)
def has_item(items: Any, wanted: Any, /) -> bool:
    return wanted in items


@implements(operator.itemgetter)
def item_getter(key: Any, /, *others: Any) -> Callable[[Any], Any]:
    def several(items: Any) -> Any:
        return (items[key], *[items[other] for other in others])

    return lambda items: several(items) if others else items[key]


@implements(operator.attrgetter)
def attribute_getter(name: str, /) -> Callable[[Any], Any]:
    if "." in name:
        raise AttributeError
    return lambda owner: getattr(owner, name)


@implements(np.ndarray.tolist)
def array_as_list(array: Any, /) -> Any:
    if array.ndim > 1:
        return [array_as_list(row) for row in array]
    return [item if isinstance(item, str) else item.item() for item in array]
