"""Printing arrays of millions of numbers: as JSON, side by side, and in aligned columns."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew.formats import format_rows

_BLOCK = 1 << 17  # numbers that are spelled at once


def print_json(fields: dict[str, Any], are_distances: bool = False) -> None:
    """Print an object that may hold arrays, in which `inf` and a distance of -1 become null."""
    write = sys.stdout.buffer.write
    for number, (name, value) in enumerate(fields.items()):
        write(f'{", " if number else "{"}"{name}": '.encode())
        if isinstance(value, np.ndarray):
            write_json(
                value, b"inf" if value.dtype.kind == "f" else b"-1" if are_distances else None
            )
        else:
            write(json.dumps(value).encode())
    write(b"}\n")


def write_json(array: NDArray[Any], null: bytes | None = None) -> None:
    """Write nested lists. The number that is spelled `null` is written as null."""
    write = sys.stdout.buffer.write
    write(b"[")
    if array.ndim == 3:
        for number, layer in enumerate(array):
            write(b"," if number else b"")
            write_json(layer, null)
    else:
        before, after = (b"[", b"]") if array.ndim == 2 else (b"", b"")
        rows = _BLOCK // (array[:1].size + 1) + 1
        for first in range(0, len(array), rows):
            text = format_rows(array[first : first + rows], ",")[:-1]
            text = text if null is None else text.replace(null, b"null")
            write(b"," * (first > 0) + before + text.replace(b"\n", after + b"," + before) + after)
    write(b"]")


def write_beside(left: NDArray[Any], right: NDArray[Any], separator: str) -> None:
    """Write the rows of two arrays side by side, each spelled as its own type."""
    for first in range(0, len(left), _BLOCK):
        halves = (format_rows(half[first : first + _BLOCK], separator) for half in (left, right))
        rows = map(separator.encode().join, zip(*map(bytes.splitlines, halves), strict=True))
        sys.stdout.buffer.write(b"\n".join(rows) + b"\n")


def aligned(columns: Sequence[NDArray[Any]], widths: Sequence[int]) -> bytes:
    """Spell columns of numbers from 0 up, two spaces apart and floats to two decimals.

    Each column must fit its width.
    """
    text = np.full((sum(widths) + 2 * len(widths) - 1, len(columns[0])), ord(" "), np.uint8)
    text[-1], stop = ord("\n"), 0
    for column, width in zip(columns, widths, strict=True):
        place, stop = stop + width - 1, stop + width + 2
        decimals = 2 * (column.dtype.kind == "f")
        rest = _hundredths(column) if decimals else column.copy()
        for digit in range(max(decimals + 1, len(str(rest.max())))):
            if digit == decimals > 0:
                text[place], place = ord("."), place - 1
            tens = rest // 10
            text[place] = rest - 10 * tens + ord("0")
            if digit > decimals:
                text[place] -= (rest == 0) * np.uint8(ord("0") - ord(" "))
            rest, place = tens, place - 1
    return text.T.tobytes()


def _hundredths(values: NDArray[Any]) -> NDArray[np.int64]:
    """Round as Python's formatting does. The product is inexact, except for eighths."""
    scaled = 100 * values
    rounded = np.rint(scaled)
    doubtful = (abs(scaled - rounded) == 0.5) & (8 * values != np.rint(8 * values))
    rounded[doubtful] = [round(100 * round(value, 2)) for value in values[doubtful].tolist()]
    return np.asarray(rounded, np.int64)
