"""PBM, PGM and PPM pictures, plain and raw, as Netpbm's manual pages define them.

Pillow is not used: it cuts 16-bit colour to 8 bits, passes over pixels that contradict the header,
and decodes all but the commonest kinds a sample at a time in Python.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew.formats.layers import MAX_PIXELS, Layer
from clew.formats.source import Content

MAGIC = re.compile(rb"(?:\xef\xbb\xbf)?P([1-6])(?=[\s#])")

_NUMBER = re.compile(rb"(?:\s|#[^\r\n]*+)++(\d{1,18})\b")
_COMMENT = re.compile(rb"#[^\r\n]*+")
_LEAST_CHARGE = 2000  # pixels for a picture, or millions of tiny ones would take minutes
_END = re.compile(rb"\s*+\Z")


def pictures(content: Content) -> Iterator[Layer]:
    """Each picture of a file, with white at 255 or at 65,535.

    Raises:
        OverflowError: the pictures have too many pixels in all.
        ValueError: the file is damaged.
    """
    at = pixels = 0
    while magic := MAGIC.match(content, at):
        kind, at, numbers = int(magic[1]), magic.end(), []
        is_bitmap, is_colour = kind in (1, 4), kind in (3, 6)
        for what in ("width", "height", "maximum")[: 3 - is_bitmap]:
            if not (number := _NUMBER.match(content, at)) or not int(number[1]):
                raise ValueError(f"its {what} must be a whole number from 1 up")
            numbers.append(int(number[1]))
            at = number.end()
        width, height, maximum = [*numbers, 1][:3]
        if maximum > 65535:
            raise ValueError("its maximum is over 65,535")
        if (pixels := pixels + max(width * height, _LEAST_CHARGE)) > MAX_PIXELS:
            raise OverflowError
        shape = (height, width, 3)[: 2 + is_colour]
        count = height * -(-width // 8) if kind == 4 else math.prod(shape)
        if kind <= 3:
            samples, at = _plain(content[at:], is_bitmap), len(content)
        else:
            samples, at = _raw(content, magic.end(), at, count, ">u2" if maximum > 255 else "u1")
        if len(samples) != count or not (MAGIC.match(content, at) or _END.match(content, at)):
            how = "fewer" if len(samples) < count else "more"
            raise ValueError(f"it holds {how} than the {width} × {height} pixels of its header")
        if kind == 4:
            samples = np.unpackbits(samples.reshape(height, -1), 1, width)
        yield _scaled(samples.reshape(shape), maximum, is_bitmap)


def _plain(raster: bytes, is_bitmap: bool) -> NDArray[Any]:
    text = _COMMENT.sub(b" ", raster).strip()
    digits = text.translate(None, b" \t\n\v\f\r")
    if digits and not digits.isdigit():
        raise ValueError("a pixel is not a whole number")
    if is_bitmap:  # needs no blanks between its pixels
        return np.frombuffer(digits, np.uint8) - ord("0")
    return np.fromstring(text, np.int64, sep=" ")


def _raw(content: Content, first: int, at: int, count: int, kind: str) -> tuple[NDArray[Any], int]:
    """Up to `count` samples below a header that runs from `first` to `at`, and where they end."""
    dtype, has_crlf = np.dtype(kind), content[first : at + 2].count(b"\r\n") > 1
    at = remark.end() if (remark := _COMMENT.match(content, at)) else at
    size = count * dtype.itemsize
    # One blank ends the header, but Windows programs write two.
    at += 1 + (has_crlf and content[at : at + 2] == b"\r\n" and len(content) - at - 1 > size)
    raster = memoryview(content)[at : at + size]
    return np.frombuffer(raster, dtype, len(raster) // dtype.itemsize), at + size


def _scaled(samples: NDArray[Any], maximum: int, is_bitmap: bool) -> Layer:
    if maximum < np.iinfo(samples.dtype).max and samples.max() > maximum:
        raise ValueError(f"a pixel is above the maximum of {maximum}")
    if is_bitmap:  # in which 1 is black
        return Layer(samples - np.uint8(1), 255)
    dtype, white = (np.uint16, 65535) if maximum > 255 else (np.uint8, 255)
    own: NDArray[Any] = samples.astype(dtype)
    if maximum == white:
        return Layer(own, white)
    scale = np.rint(np.arange(maximum + 1) / maximum * white).astype(dtype)
    return Layer(scale[own], white, levels=own if own.ndim == 2 else None)
