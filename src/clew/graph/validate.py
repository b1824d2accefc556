"""The checks and conversions that every graph passes on its way in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.errors import InputError

LARGEST_INTEGER = 2**63 - 1


def edge_array(edges: ArrayLike) -> NDArray[np.integer[Any]]:
    """Return `edges` as a contiguous (m, 2) array of int32 or int64."""
    array = _numbers(edges, "edges")
    if array.size == 0 and array.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"edges must have shape (m, 2), not {array.shape}")
    if array.dtype.kind == "f":
        # Past this, a float may stand for a neighbouring integer.
        exact = 2.0 ** (np.finfo(array.dtype).nmant + 1)
        whole = (array == np.floor(array)) & (np.abs(array) <= min(exact, 2.0**62))
        if not whole.all():
            row = int(np.argmin(whole.all(axis=1)))
            raise InputError(f"edges[{row}] is {array[row].tolist()}, not two whole numbers")
    return np.require(
        array, np.int32 if np.can_cast(array.dtype, np.int32) else np.int64, ["C", "A"]
    )


def weight_array(weights: ArrayLike, count: int) -> NDArray[Any]:
    """Return `count` weights as a contiguous array of int64 or float64."""
    array = _numbers(weights, "weights")
    if array.shape != (count,):
        raise InputError(f"weights must have shape ({count},), one an edge, not {array.shape}")
    if count and not array.min() >= 0:
        place = int(np.argmin(array >= 0))
        raise InputError(f"weights[{place}] is {array[place]}; a weight must be from 0 up")
    return np.require(array, np.float64 if array.dtype.kind == "f" else np.int64, ["C", "A"])


def fits_int64(array: NDArray[Any]) -> bool:
    """Whether an array is of integers, none of which is too large for int64."""
    if np.can_cast(array.dtype, np.int64):
        return True
    return array.dtype.kind == "u" and bool(array.max(initial=0) <= LARGEST_INTEGER)


def _numbers(given: ArrayLike, name: str) -> NDArray[Any]:
    if hasattr(given, "filled") and np.ma.is_masked(given):
        raise InputError(f"{name} has masked entries; drop or fill them")
    try:
        array = np.asarray(given)
        if array.dtype == object:
            array = np.array(array.tolist())
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    # NumPy makes floats of a list of integers if one of them needs all 64 bits.
    suspect = isinstance(given, list | tuple) and array.dtype == float and (array >= 2**63).any()
    if suspect and all(isinstance(item, int | np.integer) for item in np.array(given, object).flat):
        raise InputError(f"{name} holds an integer that is over the limit of 2**63 - 1")
    if array.dtype.kind not in "biuf":
        advice = "; for names, use Graph.from_pairs" if name == "edges" else ""
        raise InputError(f"{name} must be an array of integers of 64 bits, or of floats{advice}")
    if array.dtype.kind == "u" and not fits_int64(array):
        raise InputError(f"{name} holds {array.max()}, which is over the limit of 2**63 - 1")
    return array
