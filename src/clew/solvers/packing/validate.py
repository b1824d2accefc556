"""Checking weights of any numeric type, and turning them into exact integers."""

import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks, cancellation
from clew._core.errors import InputError

_MAX_DIGITS = 400  # either side of the point, which covers every float
_VALUES_PER_CHECK = 1 << 14
_MANY_FLOATS = 1 << 14


class Integers(NamedTuple):
    """Numbers as whole multiples of one unit. Any too large for int64 makes them Python ints."""

    weights: NDArray[Any]
    capacity: int


def to_integers(weights: Any, capacity: Any = 0) -> Integers:
    """Express weights and a capacity exactly as whole multiples of one unit, as `pack` does.

    >>> to_integers([0.1, 0.25], 1)
    Integers(weights=array([10, 25]), capacity=100)
    """
    values = listed(weights)
    room, parts = _ratio(capacity, "capacity")
    places: Any = slice(None)
    if isinstance(values, np.ndarray):
        if plain := _short_decimals(values):
            counts, below = plain
            unit = math.lcm(parts, below)
            if max(int(counts.max()), 1) * (unit // below) < 1 << 63:
                return Integers(counts * (unit // below), room * (unit // parts))
        if values.min() >= 0 and values.max() < np.inf:  # so no error needs an item's place
            values, places = np.unique(values, return_inverse=True)
        values = values.tolist()
    ratios = []
    for place, value in enumerate(values):
        ratios.append(_ratio(value, "weights", place))
        if len(ratios) % _VALUES_PER_CHECK == 0:
            cancellation.check()
    unit = math.lcm(parts, *{below for _, below in ratios})
    whole = [above * (unit // below) for above, below in ratios]
    kind = np.int64 if max(whole, default=0) < 1 << 63 else object
    return Integers(np.array(whole, kind)[places], room * (unit // parts))


def shares_of_long_floats(values: list[Any] | NDArray[Any], capacity: Any) -> NDArray[Any] | None:
    """Each weight's share of a bin, if they are valid floats that would take long to convert."""
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f" or len(values) < _MANY_FLOATS:
        return None
    room = Fraction(*_ratio(capacity, "capacity"))
    if not (1e-200 < room < 1e200 and values.min() >= 0 and values.max() < float(room)):
        return None
    if _short_decimals(values) or len(np.unique(values)) < _MANY_FLOATS:
        return None
    return np.asarray(values / float(room))


def _short_decimals(values: NDArray[Any]) -> tuple[NDArray[np.int64], int] | None:
    """Numerators over a power of ten, if all are integers or floats of up to 15 digits.

    No two such decimals read as one float, so a decimal that reads as it is the one it prints as.
    """
    if not values.min() >= 0:
        return None
    if values.dtype.kind != "f":
        return (values.astype(np.int64), 1) if int(values.max()) < 1 << 63 else None
    for below in (10**places for places in range(16)):
        if float(values.max()) * below >= 1e15:
            break
        above = (values * below).round()
        if (above / below == values).all():
            return above.astype(np.int64), below
    return None


def listed(weights: Any) -> list[Any] | NDArray[Any]:
    """The weights as an array if that keeps each one exactly, and otherwise as a list."""
    if isinstance(weights, str | bytes | Mapping | Set):
        raise InputError(f"weights must be a sequence of numbers, not {type(weights).__name__}")
    if hasattr(weights, "__array__"):
        values: Any = array_checks.as_array(weights, "weights")
        if values.ndim != 1:
            raise InputError(f"weights must have 1 dimension, not {values.ndim}")
        is_plain = values.dtype.kind in "biu" or values.dtype == np.float64
        return values if is_plain and len(values) else list(values)
    try:
        values = list(weights)
    except TypeError:
        raise InputError(f"weights must be a sequence of numbers, not {weights!r}") from None
    if values and set(map(type, values)) <= {int, float}:
        array = np.asarray(values)
        if array.dtype.kind in "iu" or (array.dtype.kind == "f" and abs(array).max() < 1 << 53):
            return array
    return list(values)


def _ratio(value: Any, name: str, place: int | None = None) -> tuple[int, int]:
    """A number as a fraction. A float stands for the shortest decimal that reads back as it."""
    number = Decimal(str(value)) if isinstance(value, float | np.floating) else value
    fault = "must be a finite number from 0 up"
    if isinstance(number, Decimal):
        if number.is_finite() and number >= 0:
            if abs(number.adjusted()) <= _MAX_DIGITS or not number:
                return number.as_integer_ratio()
            fault = f"must be 0 or lie between 1e-{_MAX_DIGITS} and 1e{_MAX_DIGITS}"
    elif isinstance(number, numbers.Rational) and int(number.numerator) >= 0:
        return int(number.numerator), int(number.denominator)
    shown = value if isinstance(value, numbers.Number) else repr(value)
    raise InputError(f"{name if place is None else f'{name}[{place}]'} {fault}, not {shown}")
