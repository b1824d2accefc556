"""Formatted strings, which name moves. They are never built, so they cannot be looked into.

Formatting must not hide an exception, so each template is tried on samples of its values' types.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering.library import emits
from clew._compile.status import Unsupported
from clew._compile.types.values import Label, Struct, Tup, Value, named

_SAMPLES = {int: 1, bool: True, float: float("inf"), str: "ab", Label: "ab", type(None): None}
_DEPENDS_ON_VALUE = re.compile(r"%[^a-zA-Z%]*[c*]|\{[^}]*(c\}|[\[{])")


def _sample(value: Value) -> Any:
    if isinstance(value, Tup) and value.family is tuple:
        return tuple(map(_sample, value.items))
    if value.family in (tuple, list):
        return value.family()
    if value.family not in _SAMPLES:
        raise Unsupported(f"it formats {named(value)}")
    return _SAMPLES[value.family]


def _tried(template: str | None, fill: Callable[..., str], values: Sequence[Value]) -> Value:
    if template is None or _DEPENDS_ON_VALUE.search(template):
        raise Unsupported("it formats a string by a template that is not compiled")
    try:
        fill(template, *map(_sample, values))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Unsupported(f"the template {template!r} may not suit its values") from None
    return Struct((), Label)


def build_label(_code: Context, *pieces: Value) -> Value:
    return _tried("", str.format, pieces)


def format_label(code: Context, value: Value, specification: Value) -> Value:
    text = code.text_of(specification)
    return _tried(text and f"{{:{text}}}", str.format, [value])


def percent_label(code: Context, template: Value, values: Value) -> Value:
    is_counted = isinstance(values, Tup) or values.family is not tuple
    return _tried(code.text_of(template) if is_counted else None, str.__mod__, [values])


@emits(str.format)
def _format(code: Context, template: Value, *values: Value) -> Value:
    return _tried(code.text_of(template), str.format, values)
