"""Pictures that Pillow alone would misread."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from clew import InputError
from clew.formats import read_grid


def png(width, height, bits, kind, rows, clear=None):
    header = struct.pack(">2I5B", width, height, bits, kind, 0, 0, 0)
    chunks = [b"IHDR" + header, clear and b"tRNS" + clear, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in filter(None, chunks)
    )


def tiff(*pages, **options):
    first, *others = map(Image.fromarray, pages)
    first.save(stream := io.BytesIO(), "TIFF", save_all=True, append_images=others, **options)
    return stream.getvalue()


def read(tmp_path, content):
    (tmp_path / "picture").write_bytes(content)
    return read_grid(tmp_path / "picture").values.tolist()


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (png(4, 1, 2, 0, b"\0\x1b", clear=b"\0\1"), [[0, 255, 170, 255]]),
        (png(2, 1, 16, 2, b"\0" + b"\1\2" * 3 + b"\2\1" * 3, clear=b"\1\2" * 3), [[255, 2]]),
        (png(2, 2, 1, 0, b"\0\x80\0\0"), [[255, 0], [0, 0]]),
        (tiff(np.uint16([[0, 60_000]]), tiffinfo={262: 0}), [[65_535, 5535]]),
        (tiff(np.uint8([[255]]), np.uint8([[[0, 0, 255]]])), [[[0xFFFFFF]], [[0xFF]]]),
        (b"P5\r\n2 1\r\n255\r\n\1\2", [[1, 2]]),
        (b"P5\n2 1\n255\n\n\2\n", [[10, 2]]),
        (b"P5\r2 1\r255\r\n\2", [[10, 2]]),
        (b"\xef\xbb\xbfP2# by hand\n2 1 15\n0 15 # the end\n", [[0, 255]]),
        (b"P1 2 2 01\n10", [[255, 0], [0, 255]]),
    ],
    ids=range(10),
)
def test_pictures_read_as_they_look(tmp_path, content, values):
    assert read(tmp_path, content) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png(2, 3, 8, 0, b"\0\xff\xff"), "fewer than the 3 rows"),
        (png(100_000, 100_000, 8, 0, b""), "over the limit"),
        (b"P2 2 1 255 0 1 2 3", "more than the 2 × 1 pixels"),
        (b"P5 2 1 255\n\0\1\2\3", "more than the 2 × 1 pixels"),
        (b"P5 2 2 255\n\0", "truncated"),
        (tiff(np.float32([[np.nan]])), "NaN"),
        (tiff(np.uint8([[1]]), np.uint16([[1]])), "differ in their number of bits"),
    ],
    ids=range(7),
)
def test_a_header_that_does_not_fit_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
