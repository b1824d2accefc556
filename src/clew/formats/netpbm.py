"""PBM, PGM and PPM pictures, plain and raw, as Netpbm's manual pages define them.

Pillow is not used: it cuts 16-bit colour to 8 bits, passes over pixels that contradict the header,
and decodes all but the commonest kinds a sample at a time in Python.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew.formats.source import Content

MAGIC = re.compile(rb"(?:\xef\xbb\xbf)?P([1-6])(?=[\s#])")

_NUMBER = re.compile(rb"(?:\s|#[^\r\n]*+)++(\d{1,18})\b")
_COMMENT = re.compile(rb"#[^\r\n]*+")
_LEAST_CHARGE = 2000  # pixels for a picture, or millions of tiny ones would take minutes
_WHITESPACE = b" \t\n\v\f\r"


class Header:
    """What stands before one picture's pixels."""

    def __init__(self, content: Content, magic: re.Match[bytes]) -> None:
        kind, self.end, numbers = int(magic[1]), magic.end(), []
        self.is_bitmap, self.is_plain = kind in (1, 4), kind <= 3
        for what in ("width", "height", "maximum")[: 3 - self.is_bitmap]:
            if not (number := _NUMBER.match(content, self.end)) or not int(number[1]):
                raise ValueError(f"its {what} must be a whole number from 1 up")
            numbers.append(int(number[1]))
            self.end = number.end()
        self.width, self.height, self.maximum = [*numbers, 1][:3]
        if self.maximum > 65535:
            raise ValueError("its maximum is over 65,535")
        self.bands = 3 if kind in (3, 6) else 1
        self.has_crlf = content[magic.end() : self.end + 2].count(b"\r\n") > 1

    def size_error(self, how: str) -> ValueError:
        return ValueError(f"it holds {how} the {self.width} × {self.height} pixels of its header")


def pictures(
    content: Content, most_pixels: int
) -> Iterator[tuple[NDArray[Any], NDArray[Any] | None]]:
    """Each picture of a file, with white at 255 or at 65,535, and its own levels if those differ.

    Raises:
        OverflowError: the pictures have over `most_pixels` pixels in all.
        ValueError: the file is damaged.
    """
    at = 0
    while magic := MAGIC.match(content, at):
        header = Header(content, magic)
        most_pixels -= max(header.width * header.height, _LEAST_CHARGE)
        if most_pixels < 0:
            raise OverflowError
        samples, at = (_plain if header.is_plain else _raw)(content, header)
        shape = (header.height, header.width, 3)[: 2 + (header.bands > 1)]
        pixels = _scaled(samples, header).reshape(shape)
        is_scaled = (
            header.maximum not in (255, 65535) and not header.is_bitmap and header.bands == 1
        )
        yield pixels, samples.astype(pixels.dtype).reshape(shape) if is_scaled else None
    if content[at:].strip():
        raise header.size_error("more than")


def _plain(content: Content, header: Header) -> tuple[NDArray[Any], int]:
    text = _COMMENT.sub(b" ", content[header.end :]).strip()
    digits = text.translate(None, _WHITESPACE)
    if digits and not digits.isdigit():
        raise ValueError("a pixel is not a whole number")
    if header.is_bitmap:  # needs no blanks between its pixels
        samples = np.frombuffer(digits, np.uint8) - ord("0")
    else:
        samples = np.fromstring(text, np.int64, sep=" ")
    if extra := len(samples) - header.width * header.height * header.bands:
        raise header.size_error("more than" if extra > 0 else "fewer than")
    return samples, len(content)


def _raw(content: Content, header: Header) -> tuple[NDArray[Any], int]:
    dtype = np.dtype(">u2" if header.maximum > 255 else "u1")
    across = -(-header.width // 8) if header.is_bitmap else header.width * header.bands
    size = header.height * across * dtype.itemsize
    at = remark.end() if (remark := _COMMENT.match(content, header.end)) else header.end
    # One blank ends the header, but Windows programs write two.
    is_doubled = header.has_crlf and content[at : at + 2] == b"\r\n"
    at += 1 + (is_doubled and len(content) - at - 1 > size)
    if at + size > len(content):
        raise header.size_error("fewer than")
    rows = np.frombuffer(content, dtype, header.height * across, at).reshape(-1, across)
    return np.unpackbits(rows, 1, header.width) if header.is_bitmap else rows, at + size


def _scaled(samples: NDArray[Any], header: Header) -> NDArray[Any]:
    if header.maximum < np.iinfo(samples.dtype).max and samples.max() > header.maximum:
        raise ValueError(f"a pixel is above the maximum of {header.maximum}")
    if header.is_bitmap:  # in which 1 is black
        return np.asarray(samples - np.uint8(1))
    dtype = np.uint16 if header.maximum > 255 else np.uint8
    white = np.iinfo(dtype).max
    if header.maximum == white:
        return samples.astype(dtype)
    levels = np.rint(np.arange(header.maximum + 1) / header.maximum * white).astype(dtype)
    return np.asarray(levels[samples])
