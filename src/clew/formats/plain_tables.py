"""The quick way through a large table of unsigned integers, as programs write them."""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import kernel
from clew.formats.numerals import NEWLINE, ZERO, Text

_MOST_DIGITS = 18


def plain_table(texts: list[str], separator: str) -> NDArray[np.int64] | None:
    """Read rows of equal length whose numbers lie one separator apart. Anything else gives None."""
    text = np.frombuffer("\n".join([*texts, ""]).encode("ascii", "replace"), np.uint8)
    shape = len(texts), texts[0].count(separator) + 1
    if 2 * shape[0] * shape[1] > len(text):
        return None
    table = np.empty(shape, np.int64)
    return table if _read(text, ord(separator), table.ravel(), shape[1]) else None


@kernel
def _read(text: Text, separator: int, cells: NDArray[np.int64], width: int) -> bool:
    """Fill `cells` from a text with a line for each row, and say whether it was plain."""
    cell = value = digits = 0
    left = width
    for byte in text:
        if ZERO <= byte <= ZERO + 9:
            value, digits = 10 * value + byte - ZERO, digits + 1
            if digits > _MOST_DIGITS:
                return False
            continue
        left -= 1
        if not digits or byte != (separator if left else NEWLINE):
            return False
        cells[unsigned(cell)] = value
        cell, value, digits, left = cell + 1, 0, 0, left or width
    return True
