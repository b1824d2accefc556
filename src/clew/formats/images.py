"""Pictures as grids, read as they look on a white page."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError, MissingExtra
from clew.formats import netpbm, pillow
from clew.formats.pillow import Layer

MAX_PIXELS = 175_000_000  # a little below where Pillow itself refuses

_SUFFIX = re.compile(r"\.(png|p[bgpn]m|bmp|gif|jpe?g|tiff?|webp)")
_SIGNATURE = re.compile(
    rb"\x89PNG|BM.{4}\0|GIF8[79]a|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP", re.DOTALL
)


def is_image(content: bytes, suffix: str) -> bool:
    """Tell whether a file is meant as a picture."""
    return any([netpbm.MAGIC.match(content), _SIGNATURE.match(content), _SUFFIX.fullmatch(suffix)])


def parse_image(content: bytes, name: str) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return the pixels, as grey levels or else as 0xRRGGBB, and which of them are light.

    The pages of a TIFF or Netpbm file are the layers of a 3-D grid.
    """
    pages = [(*_as_seen(layer), layer.pixels.dtype.name) for layer in layers(content, name)]
    values, light, kinds = map(list, zip(*pages, strict=True))
    if len(pages) == 1:
        return values[0], light[0]
    for number, page in enumerate(values, 1):
        if page.shape != values[0].shape:
            raise InputError(f"{name}: page {number} differs in size from page 1")
    if len(set(kinds)) > 1:
        raise InputError(f"{name}: the pages differ in their number of bits")
    if len({page.itemsize for page in values}) > 1:  # grey pages among coloured ones
        values = [_joined(it, it, it) if it.dtype.name == kinds[0] else it for it in values]
    return np.stack(values), np.stack(light)


def layers(content: bytes, name: str, upright: bool = True) -> Iterator[Layer]:
    """Decode a file's pictures. Any fault in it is an `InputError`."""
    try:
        if netpbm.MAGIC.match(content):
            for pixels in netpbm.pictures(content, MAX_PIXELS):
                yield Layer(pixels, np.iinfo(pixels.dtype).max)
        else:
            yield from pillow.layers(content, MAX_PIXELS, upright)
    except (MissingExtra, MemoryError):
        raise
    except OverflowError:
        raise InputError(f"{name} is over the limit of {MAX_PIXELS:,} pixels") from None
    except pillow.Unsupported as error:
        raise InputError(f"{name} {error}") from None
    except Exception as error:  # decoders raise many kinds
        cause = str(error) or "it cannot be decoded"
        raise InputError(f"{name} is a damaged image: {cause}") from error


def _as_seen(layer: Layer) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    pixels, white, opacity = layer
    if pixels.ndim == 2:
        grey = _on_white(pixels, opacity, white)
    else:
        red, green, blue = (_on_white(pixels[..., band], opacity, white) for band in range(3))
        if not (np.array_equal(red, green) and np.array_equal(red, blue)):
            # Brightness by the weights of ITU-R BT.601, in 256ths.
            wide = np.uint16 if white == 255 else np.uint32
            brightness = red * wide(77) + green * wide(150) + blue * wide(29)
            return _joined(red, green, blue), brightness > white * 128
        grey = np.ascontiguousarray(red)
    return grey, grey > (white / 2 if grey.dtype.kind == "f" else white // 2)


def _joined(red: NDArray[Any], green: NDArray[Any], blue: NDArray[Any]) -> NDArray[Any]:
    base = np.uint32(1 << 8) if red.itemsize == 1 else np.uint64(1 << 16)
    return np.asarray((red * base + green) * base + blue)


def _on_white(band: NDArray[Any], opacity: NDArray[Any] | None, white: float) -> NDArray[Any]:
    if opacity is None or opacity.min() == white:
        return band
    ink = ((white - band) * opacity.astype(np.uint32) + white // 2) // white
    return np.asarray(white - ink, band.dtype)
