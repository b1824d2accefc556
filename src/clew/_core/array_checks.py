"""The one place where the arrays and cells that callers pass are checked and converted.

Every array that leaves here is C-contiguous, aligned and in native byte order. It may share memory
with the caller's, so nothing may write to it; `flat` gives the view that kernels take.
"""

from __future__ import annotations

import math
import numbers
import operator
import reprlib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.errors import InputError
from clew._core.problem import AnyOf
from clew._core.slabs import copied, slabs

Cell: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Shape: TypeAlias = tuple[int, ...]
#: A name, a list of offsets, or a dict that gives each offset the cost of its step.
MoveKind: TypeAlias = str | Sequence[Sequence[int]] | NDArray[Any] | Mapping[Any, float]
Spacing: TypeAlias = float | Sequence[float] | NDArray[Any] | None
Wrap: TypeAlias = bool | Sequence[bool] | NDArray[np.bool_]

#: Cells are numbered with 32 bits, and a grid may be given a border.
MAX_CELLS = 2_000_000_000
_SURELY_FITS = 2**26  # bytes
_BY_CHUNKS = '; only grid.label(array, chunks="auto") works a chunk at a time'

_COMPILED = frozenset(np.dtype(code) for code in "?bBhHiIlLqQfd")
# These can be iterated, but what they give is not the coordinates of a cell in order.
_NOT_CELLS = (set, frozenset, dict, bytes, AnyOf)


def values(array: ArrayLike, name: str, finds_nan: bool = True) -> NDArray[Any]:
    """Check a 2-D or 3-D grid of real numbers without NaN, keeping its values exactly.

    The dtype is bool, an integer, float32 or float64, unless the values need a wider one
    (long double, complex, or objects holding huge integers): `is_compiled` tells. A caller that
    reads every value anyway may spare the pass that `finds_nan`, and look for NaN itself.

    >>> values([[1, 2], [3, 4]], "image").shape
    (2, 2)
    """
    grid = unchecked_grid(array, name)
    dtype = grid.dtype
    if dtype not in _COMPILED:
        grid = _converted(grid, name)
    if not (grid.flags.c_contiguous and grid.flags.aligned):
        from clew._core.c_order import in_c_order

        grid = in_c_order(grid)
    if dtype.kind in "fcO" and finds_nan and grid.size:
        refuse_nan(grid, name)
    return grid


def unchecked_grid(array: ArrayLike, name: str) -> NDArray[Any]:
    """Check only a grid's shape, for a caller that may need `values` of just a part of it."""
    grid = array if type(array) is np.ndarray else _exactly(array, name)
    if not 2 <= grid.ndim <= 3:
        if grid.shape != (0,):
            hint = "; write one row as [row]" if grid.ndim == 1 else ""
            raise InputError(f"{name} must have 2 or 3 dimensions, not {grid.ndim}{hint}")
        grid = grid.reshape(0, 0)
    if grid.size > MAX_CELLS:
        raise InputError(f"{name} has {grid.size:,} cells; the limit is {MAX_CELLS:,}{_BY_CHUNKS}")
    return grid


def same_shape(grid: NDArray[Any], name: str, other: NDArray[Any], other_name: str) -> None:
    """Refuse a grid whose shape is not that of another."""
    if grid.shape != other.shape:
        sizes = size_text(grid.shape), size_text(other.shape)
        raise InputError(f"{name} is {sizes[0]}, but {other_name} is {sizes[1]}")


def is_compiled(grid: NDArray[Any]) -> bool:
    """Tell whether kernels can read a result of `values` as it is."""
    return grid.dtype in _COMPILED


def mask(array: ArrayLike, name: str) -> NDArray[np.bool_]:
    """Check a grid as `values` does, and tell where it is not zero.

    >>> mask([[0, 7]], "passable").tolist()
    [[False, True]]
    """
    grid = values(array, name)
    return grid if grid.dtype.kind == "b" else copied(grid, np.bool_)


def flat(grid: NDArray[Any], dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    """View a checked grid as one read-only row, so that one compiled kernel serves every caller.

    With `dtype`, the same bits are read as that type.
    """
    row = grid.ravel() if dtype is None or dtype is grid.dtype else grid.ravel().view(dtype)
    row.setflags(False)  # type: ignore[call-arg]  # `write=` would take twice as long
    return row


def cell(position: Cell, shape: Shape, name: str, hint: str = "") -> tuple[int, ...]:
    """Check that `position` is a cell of a grid of this shape. The `hint` is for what is no cell.

    >>> cell([1, 4], (2, 5), "start")
    (1, 4)
    """
    try:
        found = tuple(map(operator.index, position))
    except TypeError:
        found = ()
    if len(found) != len(shape) or isinstance(position, _NOT_CELLS) or bool in map(type, position):
        form = f"{len(shape)} integers, {_axes(shape)}"
        raise InputError(f"{name} must be {form}, not {reprlib.repr(position)}{hint}")
    for index, length in zip(found, shape, strict=False):
        if not 0 <= index < length:
            raise InputError(f"{name} {found} is outside the {size_text(shape)} grid")
    return found


def cells(positions: ArrayLike, shape: Shape, name: str) -> NDArray[np.int64]:
    """Check one cell, or any number of them, and give a new `(k, ndim)` array.

    >>> cells((0, 1), (2, 2), "sources").tolist(), cells([], (2, 2), "sources").shape
    ([[0, 1]], (0, 2))
    """
    if _is_like_nonzero(positions, len(shape)):
        raise InputError(
            f"{name} is a tuple of {len(shape)} arrays, which may be cells or, as np.nonzero gives"
            " them, an array for each axis; write np.argwhere(mask), or a list of cells"
        )
    found = as_array(positions, name)
    if found.shape in ((0,), (0, len(shape))):
        return np.empty((0, len(shape)), np.int64)
    if found.ndim == 1:
        found = found[np.newaxis]
    if found.ndim != 2 or found.shape[1] != len(shape) or found.dtype.kind not in "iu":
        form = f"{len(shape)} integers each, {_axes(shape)}, as np.argwhere gives them"
        raise InputError(f"{name} must be cells of {form}")
    for slab in slabs(found.shape):
        outside = (found[slab] < 0) | (found[slab] >= np.array(shape))
        if outside.any():
            first = first_cell(outside, slab)[0]
            cell(found[first], shape, f"{name}[{first}]")
    return copied(found, np.int64)


def _is_like_nonzero(positions: Any, ndim: int) -> bool:
    if not isinstance(positions, tuple) or len(positions) != ndim:
        return False
    return all(getattr(item, "ndim", 0) == 1 for item in positions)


def spacing(value: Any, ndim: int) -> tuple[float, ...]:
    """Check the size of a cell along each axis. One number serves every axis, and None means 1.

    >>> spacing(None, 2), spacing(0.5, 2), spacing((3, 1, 1), 3)
    ((1.0, 1.0), (0.5, 0.5), (3.0, 1.0, 1.0))
    """
    sizes = _per_axis(1 if value is None else value, ndim)
    if not sizes or not all(_is_real(size) and 1e-100 <= size <= 1e100 for size in sizes):
        raise InputError(
            f"spacing must be a positive number (from 1e-100 to 1e100), or one for each of the"
            f" {ndim} axes, not {reprlib.repr(value)}"
        )
    return tuple(map(float, sizes))


def wrap(value: Any, ndim: int) -> tuple[bool, ...]:
    """Check which axes join their two ends. Integers are refused, since they could number axes.

    >>> wrap(True, 2), wrap([False, True], 2)
    ((True, True), (False, True))
    """
    if isinstance(value, bool):
        return (value,) * ndim
    flags = _per_axis(value, ndim)
    if not flags or not all(isinstance(flag, bool) for flag in flags):
        raise InputError(
            f"wrap must be True or False, or one of them for each of the {ndim} axes,"
            f" not {reprlib.repr(value)}"
        )
    return flags


def _per_axis(value: Any, ndim: int) -> tuple[Any, ...]:
    """Give a plain Python value for each axis, or none if there are too many or too few."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    items = value if isinstance(value, Sequence) else [value] * ndim
    if len(items) != ndim:
        return ()
    return tuple(item.item() if isinstance(item, np.generic) else item for item in items)


def _is_real(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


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


def first_cell(where: NDArray[np.bool_], slab: tuple[slice, ...] = ()) -> tuple[int, ...]:
    """Find the first true cell of an array or of its `slab`, to name the place of a bad value."""
    found = list(map(int, np.unravel_index(where.argmax(), where.shape)))
    for axis, span in enumerate(slab):
        found[axis] += span.start
    return tuple(found)


def _axes(shape: Shape) -> str:
    return "(row, column)" if len(shape) == 2 else "(layer, row, column)"


def as_array(array: Any, name: str) -> NDArray[Any]:
    """Make an array of any shape and dtype, for an argument that may take several forms."""
    if isinstance(array, np.ndarray) and np.any(getattr(array, "mask", False)):
        raise InputError(f"{name} has masked cells; give them a value with .filled()")
    if not isinstance(array, np.ndarray | list | tuple):
        _refuse_too_large_to_load(array, name)
        if hasattr(array, "getbands") and len(array.getbands()) > 1:  # it would pass for a volume
            raise InputError(f'{name} is a colour image; make it grey with .convert("L")')
    try:
        return np.asarray(array)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a rectangular array: its rows differ in length") from error


def _refuse_too_large_to_load(array: Any, name: str) -> None:
    """Dask, Zarr and HDF5 arrays state their shape and dtype, and are loaded when converted."""
    cells = math.prod(getattr(array, "shape", ()))
    needed = 2 * cells * getattr(getattr(array, "dtype", None), "itemsize", 1)  # chunks, then whole
    if cells > MAX_CELLS:
        raise InputError(f"{name} has {cells:,} cells; the limit is {MAX_CELLS:,}{_BY_CHUNKS}")
    if needed > _SURELY_FITS:
        from clew._core.memory import free_memory

        if needed > (free := free_memory()):
            sizes = f"{needed / 1e6:,.0f} MB to load, and {free / 1e6:,.0f} MB are free"
            raise InputError(f"{name} would take {sizes}{_BY_CHUNKS}")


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
    native = grid.dtype.newbyteorder("=")
    dtype = np.float32 if native == np.float16 else native
    return grid if grid.dtype == dtype else copied(grid, dtype)


def refuse_nan(grid: NDArray[Any], name: str) -> None:
    for slab in slabs(grid.shape):
        part = grid[slab]
        # A minimum carries NaN along, so clean input needs no temporary array.
        if (part.dtype.kind != "f" or np.isnan(part.min())) and (undefined := part != part).any():
            raise InputError(f"{name} is NaN at {first_cell(undefined, slab)}")
