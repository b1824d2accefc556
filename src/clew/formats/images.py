"""Pictures as grids, read as they look on a white page. They need Pillow."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.optional import require
from clew.formats._image_repairs import NETPBM, is_negative, load_png, tidy_netpbm

MAX_PIXELS = 175_000_000  # a little below where Pillow itself refuses

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_SUFFIX = re.compile(r"\.(png|p[bgpn]m|bmp|gif|jpe?g|tiff?|webp)")
_SIGNATURE = re.compile(
    NETPBM + rb"|\x89PNG|BM.{4}\0|GIF8[79]a|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP", re.DOTALL
)


def is_image(content: bytes, suffix: str) -> bool:
    """Tell whether a file is meant as a picture."""
    return bool(_SIGNATURE.match(content) or _SUFFIX.fullmatch(suffix))


def parse_image(content: bytes, name: str) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return the pixels, as grey levels or else as 0xRRGGBB, and which of them are light.

    The pages of a TIFF file are the layers of a 3-D grid.
    """
    with opened(content, name) as image:
        pages = getattr(image, "n_frames", 1) if image.format != "MPO" else 1
        if pages == 1:
            return _as_seen(image, is_negative(image))
        if image.format != "TIFF":
            raise InputError(f"{name} is an animation; save the one frame that you mean")
        _check_size(image, pages, name)
        size, layers = image.size, []
        for page in range(pages):
            image.seek(page)
            if image.size != size:
                raise InputError(f"{name}: page {page + 1} differs in size from page 1")
            layers.append(_as_seen(image.copy(), is_negative(image)))
        values, light = map(list, zip(*layers, strict=True))
        kinds = {layer.dtype.name for layer in values}
        if kinds == {"uint8", "uint32"}:  # grey pages among coloured ones
            values = [page * np.uint32(0x010101) if page.itemsize == 1 else page for page in values]
        elif len(kinds) > 1:
            raise InputError(f"{name}: the pages differ in their number of bits")
        return np.stack(values), np.stack(light)


@contextmanager
def opened(content: bytes, name: str) -> Iterator[Any]:
    """Open a picture. A fault in it, met then or while decoding, is an `InputError`."""
    pillow = require("PIL.Image", extra="images")
    try:
        # Pillow warns of sizes that are checked here, and of damaged metadata.
        with (
            warnings.catch_warnings(action="ignore"),
            pillow.open(io.BytesIO(tidy_netpbm(content)), formats=_FORMATS) as image,
        ):
            _check_size(image, 1, name)
            if image.format == "PNG":
                load_png(image, content)
            yield image
    except (InputError, MemoryError):
        raise
    except pillow.DecompressionBombError:
        raise _too_large(name) from None
    except pillow.UnidentifiedImageError:
        raise InputError(f"{name} is damaged, or not one of {', '.join(_FORMATS)}") from None
    except Exception as error:  # decoders raise many kinds
        raise InputError(
            f"{name} is a damaged image: {str(error) or 'it cannot be decoded'}"
        ) from error


def channels(image: Any) -> tuple[NDArray[Any], NDArray[np.uint8] | None, float]:
    """Return the pixels (grey, or RGB along a third axis), their opacity, and white's level."""
    if image.mode[0] in "IF":
        pixels = np.array(image)
        if image.mode == "F":
            if np.isnan(pixels).any():
                raise ValueError("a pixel is NaN")
            return pixels, None, 1.0 if pixels.max() <= 1 else 255.0
        clear = image.info.get("transparency")
        return pixels, None if clear is None else (pixels != clear) * np.uint8(255), 65535
    if image.has_transparency_data:
        pixels = np.array(image.convert("RGBA"))
        pixels, opacity = pixels[..., :3], pixels[..., 3]
    elif image.mode in ("1", "L") or (image.mode == "P" and _has_grey_palette(image)):
        return np.array(image.convert("L")), None, 255
    else:
        pixels, opacity = np.array(image.convert("RGB")), None
    return pixels, opacity, 255


def _has_grey_palette(image: Any) -> bool:
    palette = image.getpalette()
    return bool(palette[0::3] == palette[1::3] == palette[2::3])


def _as_seen(image: Any, negative: bool) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    require("PIL.ImageOps", extra="images").exif_transpose(image, in_place=True)
    pixels, opacity, white = channels(image)
    if pixels.ndim == 2:
        grey = _on_white(white - pixels if negative else pixels, opacity, white)
    else:
        red, green, blue = (_on_white(pixels[..., band], opacity, white) for band in range(3))
        if not (np.array_equal(red, green) and np.array_equal(red, blue)):
            # Brightness by the weights of ITU-R BT.601, in 256ths.
            brightness = red * np.uint16(77) + green * np.uint16(150) + blue * np.uint16(29)
            colours = red * np.uint32(1 << 16) + green * np.uint32(1 << 8) + blue
            return colours, brightness > 255 * 128
        grey = np.ascontiguousarray(red)
    return grey, grey > (white / 2 if grey.dtype.kind == "f" else white // 2)


def _on_white(band: NDArray[Any], opacity: NDArray[np.uint8] | None, white: float) -> NDArray[Any]:
    if opacity is None or opacity.min() == 255:
        return band
    ink = ((white - band) * opacity.astype(np.uint32) + 127) // 255
    return np.asarray(white - ink, band.dtype)


def _check_size(image: Any, pages: int, name: str) -> None:
    if image.width * image.height * pages > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name} is over the limit of {MAX_PIXELS:,} pixels")
