"""Arrays of numbers as rows of text, spelled as Python spells them but many times sooner."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.errors import InputError

# Python spells this many numbers in about the time that loading a kernel takes.
_FEW = 40_000
# Numbers in one piece of text, which then stays in the processor's cache until it is written.
_BLOCK = 1 << 16


def format_rows(table: ArrayLike, separator: str = " ") -> bytes:
    r"""Spell a 2-D array one row a line, or a 1-D array one number a line.

    Booleans print as 0 and 1. A float prints as `repr` would print it, so that it reads back
    exactly; round the array first for fewer digits. `separator` is one ASCII character.

    >>> format_rows([[1, -20], [300, 4]], ",")
    b'1,-20\n300,4\n'
    >>> format_rows([0.1, 2.0, float("inf")])
    b'0.1\n2.0\ninf\n'
    """
    return b"".join(_pieces(table, separator))


def write_rows(stream: IO[bytes], table: ArrayLike, separator: str = " ") -> None:
    """Write what `format_rows` gives to a binary stream, a small piece at a time."""
    for piece in _pieces(table, separator):
        stream.write(piece)


def _pieces(table: ArrayLike, separator: str) -> Iterator[bytes]:
    rows = _checked(table, separator)
    height, width = rows.shape
    if width == 0:
        yield b"\n" * height
        return
    spell = _spell_in_python
    if rows.size > _FEW:
        from clew.formats.digits import spell
    step = max(1, _BLOCK // width)
    for top in range(0, height, step):
        for left in range(0, width, _BLOCK):
            block = _widened(rows[top : top + step, left : left + _BLOCK])
            text = (_spell_in_python if block.dtype == np.uint64 else spell)(block, separator)
            yield text if left + _BLOCK >= width else text[:-1] + separator.encode()


def _checked(table: ArrayLike, separator: str) -> NDArray[Any]:
    rows = np.asarray(table)
    if rows.dtype.kind not in "biuf" or rows.ndim not in (1, 2):
        raise InputError(f"table must be 1-D or 2-D numbers, not {rows.ndim}-D {rows.dtype}")
    if len(separator) != 1 or not separator.isascii():
        raise InputError(f"separator must be one ASCII character, not {separator!r}")
    return rows[:, None] if rows.ndim == 1 else rows


def _widened(block: NDArray[Any]) -> NDArray[Any]:
    """A fresh copy as int64 or float64, or as uint64 if the values need it."""
    if block.dtype.kind == "f":
        return block.astype(np.float64, order="C")
    if block.dtype.kind == "u" and block.itemsize == 8 and int(block.max()) >= 2**63:
        return block.astype(np.uint64)
    return block.astype(np.int64, order="C")


def _spell_in_python(block: NDArray[Any], separator: str) -> bytes:
    line = separator.replace("%", "%%").join(["%r"] * block.shape[1]) + "\n"
    return (line * len(block) % tuple(block.ravel().tolist())).encode()
