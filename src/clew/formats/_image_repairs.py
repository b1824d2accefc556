"""The cases in which Pillow would read a picture otherwise than its format says, without a word."""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

#: The start of a PBM, PGM or PPM file.
NETPBM = rb"(?:\xef\xbb\xbf)?P([1-6])(?=[\s#])"

_NETPBM_NUMBER = re.compile(rb"(?:\s|#[^\r\n]*+)++(\d{1,9})\b")
_NETPBM_COMMENT = re.compile(rb"#[^\r\n]*+")
_WORD_MARKS = bytes(ord(" " if bytes([byte]).isspace() else "x") for byte in range(256))
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_PNG_HEADER = struct.Struct(">16x2I2B")  # width, height, bits a sample, kind of colour
_PACKED_STEP = 1 << 12  # which unpacks to a few MiB at most


def tidy_netpbm(content: bytes) -> bytes:
    """Rewrite a Netpbm header plainly, having checked that no pixels are left over.

    Raises:
        ValueError: there are more pixels than the header promises, so it is wrong.
    """
    if not (magic := re.match(NETPBM, content)):
        return content
    kind, at, numbers = int(magic[1]), magic.end(), []
    is_bitmap, is_plain = kind in (1, 4), kind <= 3
    for _ in range(2 if is_bitmap else 3):
        if not (number := _NETPBM_NUMBER.match(content, at)):
            return content  # Pillow will refuse it
        numbers.append(int(number[1]))
        at = number.end()
    width, height = numbers[:2]
    promised = width * height * (3 if kind in (3, 6) else 1)
    if is_plain:
        raster = content[at:]
        marks = _NETPBM_COMMENT.sub(b"", raster).translate(_WORD_MARKS)
        is_too_long = marks.count(b"x" if is_bitmap else b" x") > promised
    else:
        promised = -(-width // 8) * height if is_bitmap else promised * (1 + (numbers[2] > 255))
        # One blank ends the header, but Windows programs write two.
        is_crlf = content.count(b"\r\n", 0, at + 2) > 1 and content[at : at + 2] == b"\r\n"
        raster = content[at + 1 + (is_crlf and len(content) - at - 1 > promised) :]
        is_too_long = bool(raster[promised:].strip())
    if is_too_long:
        raise ValueError(f"it holds more than the {width} × {height} pixels of its header")
    return b"P%d %s\n%s" % (kind, " ".join(map(str, numbers)).encode(), raster)


def load_png(image: Any, content: bytes) -> None:
    """Decode a PNG file, and put its transparent colour on the scale of its decoded pixels.

    Raises:
        ValueError: its rows end early. Pillow leaves the others black.
    """
    width, height, bits, kind = _PNG_HEADER.unpack_from(content)
    image.load()
    if (clear := image.info.get("transparency")) is not None:
        if image.mode == "L" and clear < 2**bits:
            image.info["transparency"] = clear * 255 // (2**bits - 1)
        elif image.mode == "RGB" and bits == 16:
            image.info["transparency"] = tuple(level >> 8 for level in clear)
    if not image.crop((0, height - 1, width, height)).tobytes().strip(b"\0"):
        missing = height * (1 + -(-width * bits * _PNG_CHANNELS[kind] // 8))
        unpacker = zlib.decompressobj()
        for piece in _packed_rows(content):
            missing -= len(unpacker.decompress(piece))
            if missing <= 0:
                return
        raise ValueError(f"it holds fewer than the {height} rows of its header")


def is_negative(image: Any) -> bool:
    """Whether this is a deep TIFF in which 0 is white. Pillow inverts only those of 8 bits."""
    photometric = 262
    return image.format == "TIFF" and image.mode[0] in "IF" and image.tag_v2.get(photometric) == 0


def _packed_rows(content: bytes) -> Iterator[bytes]:
    at = 8
    while at + 8 <= len(content):
        size, name = struct.unpack_from(">I4s", content, at)
        first, stop = at + 8, min(at + 8 + size, len(content))
        if name == b"IDAT":
            for start in range(first, stop, _PACKED_STEP):
                yield content[start : min(start + _PACKED_STEP, stop)]
        at = stop + 4
