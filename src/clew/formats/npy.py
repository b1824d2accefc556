"""NumPy's `.npy` files."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.source import Content

MAX_BYTES, MAX_PACKED_BYTES = 4 * 2**30, 2**30

_LONGEST_HEADER = 1 << 16


def parse_npy(content: Content, name: str) -> NDArray[Any]:
    """Read a `.npy` file, comparing its header with its length before anything is allocated."""
    stream, npy = io.BytesIO(content[:_LONGEST_HEADER]), np.lib.format
    try:
        # Version 3 differs from 2 only in the names of a record's fields.
        old, new = npy.read_array_header_1_0, npy.read_array_header_2_0
        read_header = {(1, 0): old, (2, 0): new, (3, 0): new}[npy.read_magic(stream)]
        shape, fortran, dtype = read_header(stream)
    except Exception as error:  # the header is Python source, which can fail in many ways
        raise InputError(f"{name} is not a .npy file, or its header is damaged") from error
    if dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, not values of type {dtype}")
    promised, present = math.prod(shape) * dtype.itemsize, len(content) - stream.tell()
    if promised != present or not all(0 <= length < 2**31 for length in shape):
        raise InputError(f"{name}: the header gives shape {shape}, but {present:,} bytes follow")
    if not 2 <= len(shape) <= 3:
        raise InputError(f"{name} must have 2 or 3 dimensions, not {len(shape)}")
    items = np.frombuffer(content, dtype, offset=stream.tell())
    # A copy, since the grid must outlast any change to a mapped file.
    return items.copy().reshape(shape, order="F" if fortran else "C")
