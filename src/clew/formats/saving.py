"""Saving a grid of numbers, in the format that the file's name asks for."""

import gzip
import os
import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import IO, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.files import write_whole
from clew._core.optional import require
from clew.formats import tiff
from clew.formats.printing import write_rows
from clew.formats.source import Source, is_gzipped, suffix_of

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " "}


def save_array(target: Source, array: ArrayLike) -> None:
    """Write a grid as `.npy`, `.csv`, `.tsv`, `.txt`, `.png` or `.tif`, with `.gz` if wanted.

    `-` is standard output, as text. A format that cannot hold the values exactly is refused:
    only `.npy` and `.tif` hold three dimensions, and `.png` holds whole numbers from 0 to 65,535.
    """
    write = _writer(target, array_checks.values(array, "array"))
    if target == "-":
        # Through the text stream, since a notebook's has no bytes beneath it.
        write(cast(IO[bytes], SimpleNamespace(write=lambda text: sys.stdout.write(text.decode()))))
        return
    with write_whole(target) as file:
        if is_gzipped(target):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                write(cast(IO[bytes], packed))
        else:
            write(file)


def _writer(target: Source, grid: NDArray[Any]) -> Callable[[IO[bytes]], object]:
    suffix = ".txt" if target == "-" else suffix_of(target)
    name = "standard output" if target == "-" else os.fspath(target)
    if suffix not in (".npy", *_SEPARATORS, ".png", ".tif", ".tiff"):
        raise InputError(f"{name}: the name must end in .npy, .csv, .tsv, .txt, .png or .tif")
    if grid.dtype.kind == "O":
        raise InputError(f"{name} cannot hold integers of over 64 bits")
    if suffix == ".npy":
        return partial(np.save, arr=grid)
    if array_checks.is_compiled(grid):
        if suffix.startswith(".tif") and grid.size:
            return partial(tiff.write, grid=grid)
        if suffix in _SEPARATORS and grid.ndim == 2:
            return partial(write_rows, table=grid, separator=_SEPARATORS[suffix])
        with np.errstate(all="ignore"):
            pixels = grid if grid.dtype in (np.bool_, np.uint8) else grid.astype(np.uint16)
        if suffix == ".png" and grid.ndim == 2 and grid.size and np.array_equal(pixels, grid):
            return partial(
                require("PIL.Image", extra="images").fromarray(pixels).save, format="PNG"
            )
    what = "three dimensions" if grid.ndim == 3 else "these values"
    raise InputError(f"{name} cannot hold {what}; save a .npy or .tif file")
