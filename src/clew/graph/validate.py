"""The checks and conversions that edges and weights pass on their way in."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clew._core.errors import InputError
from clew._core.slabs import copied, slabs
from clew.graph.interruptible import BLOCK, blocks, in_blocks, listed

LARGEST_INTEGER = 2**63 - 1


def edge_array(edges: ArrayLike) -> NDArray[np.integer[Any]]:
    """Return `edges` as a contiguous (m, 2) array of int32 or int64."""
    array = _numbers(edges, "edges")
    if array.size == 0 and array.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"edges must have shape (m, 2), not {array.shape}")
    if array.dtype.kind == "b":
        raise InputError("edges must be numbers of nodes; for a matrix, use Graph.from_scipy")
    if array.dtype.kind == "f":
        row = _first_row(array, lambda ends: (ends != np.floor(ends)) | _may_be_rounded(ends))
        if row is not None:
            raise InputError(f"edges[{row}] is {array[row].tolist()}, not two whole numbers")
    return _contiguous(array, np.int32 if np.can_cast(array.dtype, np.int32) else np.int64)


def weight_array(weights: ArrayLike, count: int) -> NDArray[Any]:
    """Return `count` weights as a contiguous array of int64 or float64."""
    array = _numbers(weights, "weights")
    if array.shape != (count,):
        raise InputError(f"weights must have shape ({count},), one an edge, not {array.shape}")
    array = _contiguous(array, np.float64 if array.dtype.kind == "f" else np.int64)
    floor = -np.inf if array.dtype.kind == "f" else -LARGEST_INTEGER - 1
    if (place := _first_row(array, lambda part: ~(part > floor))) is not None:
        raise InputError(f"weights[{place}] is {array[place]}, which cannot be a weight")
    return array


def name_table(pairs: Any) -> NDArray[Any]:
    """An array or a data frame of names as an array, with no name rounded on the way."""
    _refuse_masked(pairs, "pairs")
    columns = [np.asarray(pairs)]
    if columns[0].dtype.kind == "f" and columns[0].ndim == 2 and hasattr(pairs, "items"):
        # A data frame makes floats of integers that stand beside uint64 or floats.
        columns = [np.asarray(column) for _, column in pairs.items()]
    for column in columns:
        if column.dtype.kind == "f" and (row := _first_row(column, _may_be_rounded)) is not None:
            raise InputError(
                f"pairs[{row}] holds a float so large that it may be a rounded id; "
                "give both columns one integer type"
            )
    if len(columns) == 1:
        return columns[0]
    kind = np.int64 if all(map(fits_int64, columns)) else object
    return np.column_stack([copied(column, kind) for column in columns])


def flag(name: str, value: Any) -> bool:
    """Refuse a value such as "no", which Python would take as true."""
    if not isinstance(value, int | np.bool_ | np.integer):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def fits_int64(array: NDArray[Any]) -> bool:
    """Whether an array is of integers, none of which is too large for int64."""
    if array.dtype.kind == "u" and array.itemsize == 8:
        return all(array[slab].max(initial=0) <= LARGEST_INTEGER for slab in slabs(array.shape))
    return array.dtype.kind in "iu"


def _may_be_rounded(floats: NDArray[Any]) -> Any:
    """Which floats are so large that they also stand for a neighbouring integer."""
    return np.abs(floats) >= 2.0 ** min(np.finfo(floats.dtype).nmant + 1, 62)


def _first_row(array: NDArray[Any], is_bad: Callable[[NDArray[Any]], Any]) -> int | None:
    for slab in slabs(array.shape[:1]):
        if (bad := is_bad(array[slab])).any():
            return int(np.argwhere(bad)[0, 0]) + (slab[0].start if slab else 0)
    return None


def _contiguous(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    is_plain = array.flags.c_contiguous and array.flags.aligned
    return array if array.dtype == dtype and is_plain else copied(array, dtype)


def _refuse_masked(given: Any, name: str) -> None:
    if hasattr(given, "filled") and np.ma.is_masked(given):
        raise InputError(f"{name} has masked entries; drop or fill them")


def _numbers(given: Any, name: str) -> NDArray[Any]:
    _refuse_masked(given, name)
    try:
        array = _from_list(given, name) if isinstance(given, list | tuple) else np.asarray(given)
        if array.dtype == object and array.ndim:
            array = _from_list(listed(array), name)
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        advice = "; for names, use Graph.from_pairs" if name == "edges" else ""
        raise InputError(f"{name} must be an array of integers of 64 bits, or of floats{advice}")
    if array.dtype.kind == "u" and not fits_int64(array):
        raise InputError(f"{name} holds {array.max()}, which is over the limit of 2**63 - 1")
    return array


def _from_list(items: Any, name: str) -> NDArray[Any]:
    if len(items) <= BLOCK:
        array = np.array(items)
    else:
        array = np.concatenate([np.array(items[block]) for block in blocks(len(items))])
    # NumPy makes floats of integers if some are signed and others are uint64, or need 64 bits.
    if array.dtype != float or array.ndim != 1 or not len(items):
        return array
    if not all(isinstance(item, int | np.integer) for item in items):
        return array
    try:
        return np.fromiter(map(int, in_blocks(items)), np.int64)
    except OverflowError:
        raise InputError(f"{name} holds an integer that is over the limit of 2**63 - 1") from None
