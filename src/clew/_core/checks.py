"""Checks on the scalar arguments that many calls share."""

import operator
from collections.abc import Collection
from typing import Any, TypeVar

from clew._core.errors import InputError

Choice = TypeVar("Choice")


def whole_number(name: str, value: Any, low: int | None = 0, high: int | None = None) -> int:
    """Return `value` as an int from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if low is not None and number < low:
        raise InputError(f"{name} must be at least {low}, not {number}")
    if high is not None and number > high:
        raise InputError(f"{name} must be at most {high}, not {number}")
    return number


def not_negative(name: str, value: Any) -> float:
    """Return `value` as a float that is neither negative nor NaN."""
    try:
        if value >= 0:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a number from 0 up, not {value!r}")


def one_of(name: str, value: Any, choices: Collection[Choice]) -> Choice:
    """Return the member of `choices` that equals `value`."""
    if not getattr(value, "shape", ()):  # an array has no single truth value
        for choice in choices:
            if choice == value:
                return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
