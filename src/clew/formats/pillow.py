"""Pictures decoded by Pillow, mended where it would silently differ from their formats."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.optional import require

FORMATS = ("PNG", "BMP", "GIF", "JPEG", "TIFF", "WEBP")

_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_PNG_HEADER = struct.Struct(">16x2I2B")  # width, height, bits a sample, kind of colour
_PACKED_STEP = 1 << 12  # which unpacks to a few MiB at most
# TIFF's tags
_SUBFILE, _BITS, _PHOTOMETRIC, _PLANAR, _PALETTE, _SAMPLE_FORMAT = 254, 258, 262, 284, 320, 339
_COMPRESSION, _DESCRIPTION, _STRIP_SIZES, _METAMORPH_PLANES = 259, 270, 279, 33629
_IN_OWN_ORDER = {"I;16BS": "I;16NS", "I;32BS": "I;32NS", "F;32BF": "F;32NF"}
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if np.little_endian else "L"}


class Unsupported(Exception):
    """The picture is sound, but cannot be read exactly."""


class Layer(NamedTuple):
    """One picture, or one page of several."""

    pixels: NDArray[Any]
    """Grey levels, or red, green and blue along a third axis."""
    white: float
    opacity: NDArray[Any] | None = None
    """From 0 to `white`."""


def layers(content: bytes, most_pixels: int, upright: bool) -> Iterator[Layer]:
    """Decode each page, turned as its EXIF data says if `upright`.

    Raises:
        OverflowError: the pages have over `most_pixels` pixels in all.
    """
    pillow, operations = (require(f"PIL.{it}", extra="images") for it in ("Image", "ImageOps"))

    def decoded(image: Any) -> Any:
        # libtiff hands samples over in the processor's byte order, not the file's.
        if image.tile and (tile := image.tile[0])[0] == "libtiff":
            _set_layout(image, _IN_OWN_ORDER.get(tile.args[0], tile.args[0]))
        image.load()
        return operations.exif_transpose(image) if upright and image.getexif() else image

    try:
        image, twin = (pillow.open(io.BytesIO(content), formats=FORMATS) for _ in range(2))
        for page in _pages(image, len(content), most_pixels):
            image.seek(page)
            if not _is_cut_short(image, content):
                layer = _layer(decoded(image))
            else:
                twin.seek(page)
                layer = _deep_layer(*(np.asarray(decoded(it)) for it in _halves(image, twin)))
            yield _mended(layer, image, content)
    except pillow.DecompressionBombError:
        raise OverflowError from None
    except pillow.UnidentifiedImageError:
        raise Unsupported("is damaged, or is a kind of picture that cannot be read") from None


def _pages(image: Any, size: int, most_pixels: int) -> list[int]:
    if image.format not in ("TIFF", "MPO") and getattr(image, "is_animated", False):
        raise Unsupported("is an animation; save the one frame that you mean")
    if image.format == "TIFF" and image.n_frames == 1 and _has_hidden_planes(image.tag_v2, size):
        raise Unsupported("is a stack whose planes are not pages; save it as plain TIFF or .npy")
    pages = []
    for page in range(image.n_frames if image.format == "TIFF" else 1):
        image.seek(page)
        if not (page and image.tag_v2.get(_SUBFILE, 0) & 1):  # a thumbnail or an overview
            pages.append(page)
            most_pixels -= image.width * image.height
        if most_pixels < 0:
            raise OverflowError
    return pages


def _has_hidden_planes(tags: Any, size: int) -> bool:
    """Whether more planes follow the page's pixels, as ImageJ, tifffile and MetaMorph may write."""
    marks = r'\AImageJ=.*^images=(?![01]$)|\A{.*"truncated": true'
    described = re.search(marks, str(tags.get(_DESCRIPTION, "")), re.DOTALL | re.MULTILINE)
    # A page that was saved out of a stack may keep the stack's description.
    has_room = tags.get(_COMPRESSION, 1) == 1 and size > 2 * sum(tags.get(_STRIP_SIZES, ()))
    planes = tags.get(_METAMORPH_PLANES)
    return bool(described and has_room) or (isinstance(planes, tuple) and len(planes) > 1)


def _layer(image: Any) -> Layer:
    if image.mode == "F":
        pixels = np.array(image)
        if np.isnan(pixels).any():
            raise ValueError("a pixel is NaN")
        return Layer(pixels, 1.0 if pixels.max() <= 1 else 255.0)
    if image.mode[0] == "I":
        return Layer(np.array(image), 65535)
    if image.mode in ("1", "L", "RGB") and image.format == "PNG":
        image.info.pop("transparency", None)  # which `_mended` reads from the file itself
    if image.has_transparency_data:
        pixels = np.array(image.convert("RGBA"))
        return Layer(pixels[..., :3], 255, pixels[..., 3])
    is_grey = image.mode in ("1", "L") or (image.mode == "P" and _has_grey_palette(image))
    mode = "L" if is_grey else "RGB"
    return Layer(np.array(image if image.mode == mode else image.convert(mode)), 255)


def _has_grey_palette(image: Any) -> bool:
    palette = image.getpalette()
    return bool(palette[0::3] == palette[1::3] == palette[2::3])


def _is_cut_short(image: Any, content: bytes) -> bool:
    """Whether the samples have 16 bits, of which Pillow would keep the upper 8."""
    if image.mode[0] in "IF":
        return False
    if image.format == "PNG":
        return bool(_PNG_HEADER.unpack_from(content)[2] == 16)
    return bool(image.format == "TIFF" and max(image.tag_v2.get(_BITS, [1])) > 8)


def _halves(image: Any, twin: Any) -> tuple[Any, Any]:
    """Make `twin` decode the lower bytes, by telling it that they come in the other order."""
    if image.format == "PNG":
        layout = twin.tile[0].args
    else:
        layout = twin.tile[0].args[0] if twin.tag_v2.get(_PLANAR, 1) == 1 else "planes"
    if layout == "LA;16B":  # has no other order, but fits four plain bytes
        _set_layout(twin, "RGBA")
        lower, alpha = twin.getchannel(1), twin.getchannel(3)
        twin.paste(require("PIL.Image", extra="images").merge("RGBA", [lower] * 3 + [alpha]))
    elif re.fullmatch("RGB[AX]?;16[BLN]", layout):
        _set_layout(twin, layout[:-1] + _OTHER_ORDER[layout[-1]])
    else:
        raise Unsupported(
            "has 16-bit colour as CMYK, premultiplied or in separate planes; save it as plain RGB"
        )
    return image, twin


def _set_layout(image: Any, layout: str) -> None:
    """Change what Pillow calls the raw mode, before it decodes."""
    image.tile = [
        tile._replace(args=layout if image.format == "PNG" else (layout, *tile.args[1:]))
        for tile in image.tile
    ]


def _deep_layer(upper: NDArray[np.uint8], lower: NDArray[np.uint8]) -> Layer:
    samples = upper * np.uint16(256) + lower
    return Layer(samples[..., :3], 65535, samples[..., 3] if samples.shape[2] > 3 else None)


def _mended(layer: Layer, image: Any, content: bytes) -> Layer:
    if image.format == "PNG":
        _check_png_rows(image, content)
        return _with_clear_colour(layer, content)
    return _as_tagged(layer, image) if image.format == "TIFF" else layer


def _as_tagged(layer: Layer, image: Any) -> Layer:
    """Heed what a TIFF page says of its palette, its sign, its depth and which level is white."""
    pixels, white, tags = layer.pixels, layer.white, image.tag_v2
    is_unsigned = tags.get(_SAMPLE_FORMAT, [1])[0] == 1
    if image.mode == "P":
        palette = np.array(tags[_PALETTE], np.uint16).reshape(3, -1).T
        if len(np.unique(palette >> 8, axis=0)) < len(np.unique(palette, axis=0)):
            return Layer(palette[np.asarray(image)], 65535)
    if image.mode == "L" and not is_unsigned:
        return Layer(pixels.view(np.int8), 127)
    if image.mode[0] not in "IF":
        return layer
    if tags[_BITS][0] == 12:
        white = 4095
    if image.mode == "I" and is_unsigned:
        pixels = pixels.view(np.uint32)
    is_negative = tags.get(_PHOTOMETRIC) == 0  # Pillow inverts only those of up to 8 bits
    return Layer(white - pixels if is_negative else pixels, white)


def _with_clear_colour(layer: Layer, content: bytes) -> Layer:
    """Apply a PNG's one transparent colour, which Pillow compares on the wrong scale."""
    _, _, bits, kind = _PNG_HEADER.unpack_from(content)
    chunk = next(_png_chunks(content, b"tRNS"), None) if kind in (0, 2) else None
    if chunk is None:
        return layer
    top = 2**bits - 1
    clear = (np.frombuffer(chunk, ">u2", _PNG_CHANNELS[kind]) & top) * (int(layer.white) // top)
    is_shown = (np.atleast_3d(layer.pixels) != clear).any(axis=2)
    return layer._replace(opacity=is_shown * layer.pixels.dtype.type(layer.white))


def _check_png_rows(image: Any, content: bytes) -> None:
    """Refuse a PNG whose rows end early. Pillow leaves the others black."""
    width, height, bits, kind = _PNG_HEADER.unpack_from(content)
    if image.crop((0, height - 1, width, height)).tobytes().strip(b"\0"):
        return
    missing = height * (1 + -(-width * bits * _PNG_CHANNELS[kind] // 8))
    unpacker = zlib.decompressobj()
    for chunk in _png_chunks(content, b"IDAT"):
        for start in range(0, len(chunk), _PACKED_STEP):
            missing -= len(unpacker.decompress(chunk[start : start + _PACKED_STEP]))
            if missing <= 0:
                return
    raise ValueError(f"it holds fewer than the {height} rows of its header")


def _png_chunks(content: bytes, wanted: bytes) -> Iterator[memoryview]:
    at = 8
    while at + 8 <= len(content):
        size, name = struct.unpack_from(">I4s", content, at)
        if name == wanted:
            yield memoryview(content)[at + 8 : at + 8 + size]
        at += size + 12
