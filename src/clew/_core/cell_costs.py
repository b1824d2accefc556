"""Checking what it costs to enter each cell of a grid. What a wall costs is never looked at."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.slabs import copied, slabs

_BLOCK = 1 << 16


class CellCosts(NamedTuple):
    """The open cells, less those of infinite cost; the costs; and their range over those cells."""

    passable: NDArray[np.bool_]
    #: These are uint8, float32 or float64, and may hold anything at a wall.
    values: NDArray[Any]
    least: float
    greatest: float


def checked_costs(cost: ArrayLike, passable: NDArray[np.bool_]) -> CellCosts:
    """Check a `cost=` argument against a checked mask.

    >>> costs = checked_costs([[2, -1, math.inf, 0.5]], np.array([[True, False, True, True]]))
    >>> costs.passable.tolist(), costs.least, costs.greatest
    ([[True, False, False, True]], 0.5, 2.0)
    """
    values = array_checks.values(cost, "cost", finds_nan=False)
    array_checks.same_shape(values, "cost", passable, "passable")
    if not array_checks.is_compiled(values):
        values = _as_float64(values)
    least, greatest = _range(passable, values)
    if not 0 <= greatest < math.inf:
        passable = _finite_cells(passable, values)
        least, greatest = _range(passable, values)
    if values.dtype.kind != "f" and values.dtype != np.uint8:
        wider = np.float32 if greatest < 2**24 else np.float64
        values = copied(values, np.uint8 if greatest < 256 else wider)
    return CellCosts(passable, values, least, greatest)


def _range(passable: NDArray[np.bool_], values: NDArray[Any]) -> tuple[float, float]:
    """Find the least and greatest cost of the open cells. NaN and negatives count as greatest."""
    bits, minus_zero = _bits_of(values.dtype)
    ends = np.empty(2, bits)
    is_open = array_checks.flat(passable, _BYTES)
    _bit_range(is_open, array_checks.flat(values, bits), minus_zero, ends)
    least, greatest = ends.view(values.dtype).tolist()
    return float(least), float(greatest)


_BYTES = np.dtype(np.uint8)


@functools.cache
def _bits_of(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], int]:
    """Give the unsigned type of the same width, and the bits of -0.0 or 0."""
    bits = np.dtype(f"u{dtype.itemsize}")
    return bits, array_checks.as_int64(np.array(-0.0).astype(dtype).view(bits).item())


@kernel
def _bit_range(
    is_open: NDArray[np.uint8], bits: NDArray[Any], minus_zero: int, ends: NDArray[Any]
) -> None:
    """Costs are ordered as their bits are, and a loop over integers becomes vector code."""
    kind = bits.dtype.type
    least, greatest, work = kind(-1), kind(0), 0
    for first in range(0, len(bits), _BLOCK):
        for at in range(first, min(first + _BLOCK, len(bits))):
            value, counts = bits[unsigned(at)], is_open[unsigned(at)] != 0
            value = select(value == kind(minus_zero), kind(0), value)
            least = min(least, select(counts, value, kind(-1)))
            greatest = max(greatest, select(counts, value, kind(0)))
        work = poll_after(work + _BLOCK // 16)
    ends[0], ends[1] = min(least, greatest), greatest


def _finite_cells(passable: NDArray[np.bool_], values: NDArray[Any]) -> NDArray[np.bool_]:
    finite = np.empty(passable.shape, np.bool_)
    for slab in slabs(passable.shape):
        wrong = np.logical_and(passable[slab], ~(values[slab] >= 0))
        if wrong.any():
            cell = array_checks.first_cell(wrong, slab)
            raise InputError(f"cost is {'negative' if values[cell] < 0 else 'NaN'} at {cell}")
        np.logical_and(passable[slab], values[slab] != math.inf, out=finite[slab])
    return finite


def _as_float64(cost: NDArray[Any]) -> NDArray[np.float64]:
    if cost.dtype.kind == "c":
        raise InputError("cost must hold real numbers, not complex ones")
    try:
        with np.errstate(over="raise"):
            return copied(cost, np.float64)
    except (OverflowError, FloatingPointError):
        raise InputError("cost holds a number too large for float64") from None
