"""Pictures as grids: decoding them, and finding the two ends of a maze."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from clew._core import array_checks
from clew._core.errors import InputError, MissingExtra
from clew._core.optional import require
from clew.formats import netpbm, tiff
from clew.formats.grid_file import GridFile, Mask
from clew.formats.layers import MAX_PIXELS, Layer, Unsupported, joined, oriented
from clew.formats.source import Content

MAX_BYTES = 256 * 2**20

_ORIENTATION = 274  # EXIF's tag


def read_image(content: Content, name: str, channel: int | str | None) -> GridFile:
    """The pages of a TIFF or Netpbm file are the layers of a 3-D grid."""
    layers = decode(content, name, channel)
    values, light = map(list, zip(*map(Layer.as_seen, layers), strict=True))
    if len({(it.pixels.shape[:2], it.pixels.dtype) for it in layers}) > 1:
        raise InputError(f"{name} has pages that differ in size or in their number of bits")
    if len({page.itemsize for page in values}) > 1:  # grey pages among coloured ones
        values = [joined(it, it, it) if it.dtype == layers[0].pixels.dtype else it for it in values]
    levels = [
        page if it.levels is None else it.levels for it, page in zip(layers, values, strict=True)
    ]
    stack: Any = np.stack if len(layers) > 1 else lambda pages: pages[0]
    costs = None if all(it.levels is None for it in layers) else stack(levels)
    pixels = array_checks.values(stack(values), name)
    return GridFile("image", pixels, stack(light), _costs=costs, _notes=("dark pixels are walls",))


def decode(
    content: Content, name: str, channel: int | str | None = None, upright: bool = True
) -> list[Layer]:
    """Decode a file's pictures, turned as they say if `upright`. Any fault is an `InputError`."""
    try:
        if netpbm.MAGIC.match(content):
            return list(netpbm.pictures(content))
        content = content[:]
        with _raising_logged_errors():
            is_tiff = content[:2] in (b"II", b"MM")
            return tiff.read(content, channel, upright) if is_tiff else [_flat(content, upright)]
    except (MissingExtra, MemoryError):
        raise
    except OverflowError:
        raise InputError(f"{name} is over the limit of {MAX_PIXELS:,} pixels") from None
    except Unsupported as error:
        raise InputError(f"{name} {error}") from None
    except Exception as error:  # decoders raise many kinds
        cause = " ".join(str(error).split())[:200] or "it cannot be decoded"
        raise InputError(f"{name} is a damaged image: {cause}") from error


@contextmanager
def _raising_logged_errors() -> Iterator[None]:
    """tifffile logs that pages are missing, and goes on without them; libpng logs mere remarks."""
    thread, errors = threading.get_ident(), []

    def hold(record: logging.LogRecord) -> bool:
        is_serious = record.levelno >= logging.ERROR or "missing" in record.getMessage()
        # A page that was saved out of a stack may keep metadata that no longer fit.
        is_serious = is_serious and "metadata" not in record.getMessage()
        if record.thread == thread and record.name == "tifffile" and is_serious:
            errors.append(record.getMessage())
        return record.thread != thread

    loggers = [logging.getLogger(name) for name in ("tifffile", "imagecodecs")]
    for logger in loggers:
        logger.addFilter(hold)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(hold)
    if errors:
        raise ValueError(errors[0])


def _flat(content: bytes, upright: bool) -> Layer:
    """A picture in a format that has no pages."""
    pillow = require("PIL.Image", extra="images")
    try:
        image = pillow.open(io.BytesIO(content), formats=("PNG", "BMP", "GIF", "JPEG", "WEBP"))
    except pillow.DecompressionBombError:
        raise OverflowError from None
    except pillow.UnidentifiedImageError:
        raise Unsupported("is damaged, or is a kind of picture that cannot be read") from None
    if image.width * image.height > MAX_PIXELS:
        raise OverflowError
    if image.format != "MPO" and getattr(image, "is_animated", False):
        raise Unsupported("is an animation; save the one frame that you mean")
    if image.format == "PNG":  # Pillow cuts 16-bit colour to 8 bits, and fills missing rows
        samples = require("imagecodecs", extra="images").png_decode(content)
        upright = upright and b"eXIf" in content  # else Pillow would decode it to look
    else:
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in "1L" else "RGB"
        samples = np.array(image.convert(mode))
    samples = oriented(samples, image.getexif().get(_ORIENTATION, 1) if upright else 1)
    return Layer.of(samples, np.iinfo(samples.dtype).max)


def with_entrances(grid: GridFile) -> GridFile:
    """Take the two gaps in a maze's outer wall as its ends, and close any margin round it."""
    ground = grid.passable
    if ground.ndim != 2 or len(ground) < 2 or ground.all():
        return grid
    if np.count_nonzero(ground[0]) == np.count_nonzero(ground[-1]) == 1:
        ends = [(row, int(ground[row].argmax())) for row in (0, len(ground) - 1)]
        return replace(grid, starts=(ends[0],), goals=(ends[1],))
    rows, columns = _outer_walls(ground), _outer_walls(ground.T)
    if not (ends := _gaps(ground, *rows, *columns)):
        return grid
    inside, box = np.zeros_like(ground), np.s_[rows[0] : rows[1] + 1, columns[0] : columns[1] + 1]
    inside[box] = ground[box]
    notes = grid._notes + ("the margin is closed",) * (inside[box].size < ground.size)
    return replace(grid, _ground=inside, starts=(min(ends),), goals=(max(ends),), _notes=notes)


def _outer_walls(ground: Mask) -> tuple[int, int]:
    """The first and the last row that have a wall."""
    rows = range(len(ground))
    first, last = (next(k for k in order if not ground[k].all()) for order in (rows, rows[::-1]))
    return first, last


def _gaps(ground: Mask, top: int, bottom: int, left: int, right: int) -> list[tuple[int, int]]:
    """The middle of each gap in the rim of a box, if it has two and is mostly wall."""
    if min(bottom - top, right - left) < 2:
        return []
    across, down = np.arange(left, right), np.arange(top, bottom)
    rows = np.r_[0 * across + top, down, 0 * across + bottom, down[::-1] + 1]
    columns = np.r_[across, 0 * down + right, across[::-1] + 1, 0 * down + left]
    rim = ground[rows, columns]
    order = np.roll(np.arange(len(rim)), -rim.argmin())  # from a wall, so that no gap is cut in two
    edges = np.flatnonzero(np.diff(rim[order], append=False))
    if len(edges) != 4 or rim.mean() >= 0.5:
        return []
    middles = order[(edges[::2] + edges[1::2] + 1) // 2]
    return list(zip(rows[middles].tolist(), columns[middles].tolist(), strict=True))
