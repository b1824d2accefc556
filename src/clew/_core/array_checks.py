"""The one place where the arrays and cells that callers pass are checked and converted.

Every array that leaves here is C-contiguous, aligned and in native byte order. It may share memory
with the caller's, so nothing may write to it; `flat` gives the view that kernels take.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.errors import InputError

Cell: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Shape: TypeAlias = tuple[int, ...]

#: Cells are numbered with 32 bits, and a grid may be given a border.
MAX_CELLS = 2_000_000_000

_COMPILED = frozenset(np.dtype(code) for code in "?bBhHiIlLqQfd")


def values(array: ArrayLike, name: str, finds_nan: bool = True) -> NDArray[Any]:
    """Check a 2-D or 3-D grid of real numbers without NaN, keeping its values exactly.

    The dtype is bool, an integer, float32 or float64, unless the values need a wider one
    (long double, complex, or objects holding huge integers): `is_compiled` tells. A caller that
    takes the minimum anyway may spare the pass that `finds_nan`, and call `refuse_nan` itself.

    >>> values([[1, 2], [3, 4]], "image").shape
    (2, 2)
    """
    grid = array if type(array) is np.ndarray else _exactly(array, name)
    if not 2 <= grid.ndim <= 3:
        if grid.shape != (0,):
            hint = "; write one row as [row]" if grid.ndim == 1 else ""
            raise InputError(f"{name} must have 2 or 3 dimensions, not {grid.ndim}{hint}")
        grid = grid.reshape(0, 0)
    if grid.size > MAX_CELLS:
        raise InputError(f"{name} has {grid.size:,} cells; the limit is {MAX_CELLS:,}")
    dtype = grid.dtype
    if dtype not in _COMPILED:
        grid = _converted(grid, name)
    if not grid.flags.carray:
        from clew._core.c_order import in_c_order

        grid = in_c_order(grid)
    if dtype.kind in "fcO" and finds_nan and grid.size:
        refuse_nan(grid, name)
    return grid


def is_compiled(grid: NDArray[Any]) -> bool:
    """Tell whether kernels can read a result of `values` as it is."""
    return grid.dtype in _COMPILED


def mask(array: ArrayLike, name: str) -> NDArray[np.bool_]:
    """Check a grid as `values` does, and tell where it is not zero.

    >>> mask([[0, 7]], "passable").tolist()
    [[False, True]]
    """
    grid = values(array, name)
    return grid if grid.dtype.kind == "b" else grid.astype(np.bool_)


def flat(grid: NDArray[Any], dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    """View a checked grid as one read-only row, so that one compiled kernel serves every caller.

    With `dtype`, the same bits are read as that type.
    """
    row = grid.ravel() if dtype is None or dtype is grid.dtype else grid.ravel().view(dtype)
    row.setflags(False)  # type: ignore[call-arg]  # `write=` would take twice as long
    return row


def cell(position: Cell, shape: Shape, name: str) -> tuple[int, ...]:
    """Check that `position` is a cell of a grid of this shape.

    >>> cell([1, 4], (2, 5), "start")
    (1, 4)
    """
    try:
        found = tuple(map(operator.index, position))
    except TypeError:
        found = ()
    if len(found) != len(shape) or isinstance(position, (set, frozenset, dict, bytes)):
        raise InputError(f"{name} must be {len(shape)} integers, {_axes(shape)}, not {position!r}")
    for index, length in zip(found, shape, strict=False):
        if not 0 <= index < length:
            raise InputError(f"{name} {found} is outside the {size_text(shape)} grid")
    return found


def cells(positions: ArrayLike, shape: Shape, name: str) -> NDArray[np.int64]:
    """Check one cell, or any number of them, and give a new `(k, ndim)` array.

    >>> cells((0, 1), (2, 2), "sources").tolist(), cells([], (2, 2), "sources").shape
    ([[0, 1]], (0, 2))
    """
    found = as_array(positions, name)
    if found.shape in ((0,), (0, len(shape))):
        return np.empty((0, len(shape)), np.int64)
    if found.ndim == 1:
        found = found[np.newaxis]
    if found.ndim != 2 or found.shape[1] != len(shape) or found.dtype.kind not in "iu":
        form = f"{len(shape)} integers each, {_axes(shape)}, as np.argwhere gives them"
        raise InputError(f"{name} must be cells of {form}")
    outside = (found < 0) | (found >= np.array(shape))
    if outside.any():
        first = int(outside.any(axis=1).argmax())
        cell(found[first], shape, f"{name}[{first}]")
    return found.astype(np.int64, order="C")


def number(value: Any, name: str) -> int | float:
    """Check a value that cells are compared with, and give it as a Python number."""
    plain = (
        value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    )
    if not isinstance(plain, int | float) or plain != plain:
        raise InputError(f"{name} must be a number, not {value!r}")
    return plain


@cache
def range_of(dtype: np.dtype[Any]) -> tuple[int, int]:
    """The least and the greatest value of a boolean or integer dtype."""
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def is_beyond(value: float, dtype: np.dtype[Any]) -> bool:
    """Whether a finite number is too large for a float or complex dtype."""
    return dtype.kind in "fc" and int(np.finfo(dtype).max) < abs(value) < math.inf


def as_int64(bits: int) -> int:
    """The int64 with the same low 64 bits, so that kernels always get one type of integer."""
    return (bits + 2**63) % 2**64 - 2**63


def size_text(shape: Shape) -> str:
    """Write a shape for a message.

    >>> size_text((2, 5))
    '2 × 5'
    """
    return " × ".join(map(str, shape))


def first_cell(where: NDArray[np.bool_]) -> tuple[int, ...]:
    """Find the first true cell, for a message that names the place of a bad value."""
    return tuple(map(int, np.unravel_index(where.argmax(), where.shape)))


def _axes(shape: Shape) -> str:
    return "(row, column)" if len(shape) == 2 else "(layer, row, column)"


def as_array(array: Any, name: str) -> NDArray[Any]:
    """Make an array of any shape and dtype, for an argument that may take several forms."""
    if isinstance(array, np.ndarray) and np.any(getattr(array, "mask", False)):
        raise InputError(f"{name} has masked cells; give them a value with .filled()")
    try:
        return np.asarray(array)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a rectangular array: its rows differ in length") from error


def _exactly(array: Any, name: str) -> NDArray[Any]:
    """NumPy makes floats of a list that mixes kinds of number, which rounds its huge integers."""
    grid = as_array(array, name)
    guessed = isinstance(array, list | tuple) and grid.dtype == np.float64
    if guessed and (np.isfinite(grid) & (abs(grid) >= 2**53)).any():
        return np.array(array, object)
    return grid


def _converted(grid: NDArray[Any], name: str) -> NDArray[Any]:
    if grid.dtype.kind == "O":
        items = grid.ravel().tolist()
        if all(isinstance(item, (int, float, np.number, np.bool_)) for item in items):
            exact, packed = np.ascontiguousarray(grid), np.array(items).reshape(grid.shape)
            return packed if (packed == exact).all() else exact
    if grid.dtype.kind not in "biufc":
        hint = "; compare them to get numbers, as in grid == '.'" if grid.dtype.kind in "SU" else ""
        raise InputError(f"{name} must hold numbers, not values of type {grid.dtype}{hint}")
    dtype = grid.dtype.newbyteorder("=")
    return grid.astype(np.float32 if dtype == np.float16 else dtype, copy=False)


def refuse_nan(grid: NDArray[Any], name: str) -> None:
    # A minimum carries NaN along, so clean input needs no temporary array.
    if grid.dtype.kind == "f" and not np.isnan(grid.min()):
        return
    undefined = grid != grid
    if undefined.any():
        raise InputError(f"{name} is NaN at {first_cell(undefined)}")
