"""The gate of the package: weights of any numeric type to exact integers."""

import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError

_MOST_DIGITS = 400  # either side of the point, which covers every float


class Scaled(NamedTuple):
    """Numbers as whole multiples of one unit. Any too large for int64 makes them Python ints."""

    weights: NDArray[Any]
    capacity: int


def scaled(weights: Any, capacity: Any = 0) -> Scaled:
    """Check the weights and the capacity, and express them in a common unit."""
    values = _listed(weights)
    room, parts = _ratio(capacity, "capacity")
    if isinstance(values, np.ndarray):
        if plain := _short_decimals(values):
            counts, below = plain
            unit = math.lcm(parts, below)
            if max(int(counts.max()), 1) * (unit // below) < 1 << 63:
                return Scaled(counts * (unit // below), room * (unit // parts))
        values = values.tolist()
    ratios = [_ratio(value, "weights", place) for place, value in enumerate(values)]
    unit = math.lcm(parts, *{below for _, below in ratios})
    whole = [above * (unit // below) for above, below in ratios]
    kind = np.int64 if max(whole, default=0) < 1 << 63 else object
    return Scaled(np.array(whole, kind), room * (unit // parts))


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


def _listed(weights: Any) -> list[Any] | NDArray[Any]:
    """The weights as an array if that keeps each one exactly, and otherwise as a list."""
    if isinstance(weights, str | bytes | Mapping | Set):
        raise InputError(f"weights must be a sequence of numbers, not {type(weights).__name__}")
    if hasattr(weights, "__array__"):
        values: Any = np.asarray(weights)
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
            if abs(number.adjusted()) <= _MOST_DIGITS or not number:
                return number.as_integer_ratio()
            fault = f"must be 0 or lie between 1e-{_MOST_DIGITS} and 1e{_MOST_DIGITS}"
    elif isinstance(number, numbers.Rational) and int(number.numerator) >= 0:
        return int(number.numerator), int(number.denominator)
    shown = value if isinstance(value, numbers.Number) else repr(value)
    raise InputError(f"{name if place is None else f'{name}[{place}]'} {fault}, not {shown}")
