"""TIFF pictures and stacks, through tifffile."""

import io
import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from clew._core.optional import require
from clew.formats.layers import MAX_PIXELS, Layer, Unsupported, oriented

_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _YCBCR = 0, 1, 2, 3, 6
_PREMULTIPLIED, _ALPHA = 1, 2


def read(content: bytes, channel: int | str | None, upright: bool) -> list[Layer]:
    """The planes of a file, without its thumbnails and masks."""
    with require("tifffile", extra="images").TiffFile(io.BytesIO(content)) as file:
        if file.pages.first.compression != 1 and not file.pages.is_multipage:
            file.is_imagej = False  # it was saved out of a stack, whose description it may keep
        series = [it for it in file.series if not (it.keyframe.is_mask or it.keyframe.is_reduced)]
        series = series or file.series[:1]
        first = series[0]
        if any((it.shape, it.dtype) != (first.shape, first.dtype) for it in series):
            raise Unsupported("has pages that differ in size or in their number of bits")
        if len(series) > 1 and len(first.pages) > 1:
            raise Unsupported("holds several stacks; save the one that you mean")
        if sum(it.size // it.keyframe.samplesperpixel for it in series) > MAX_PIXELS:
            raise OverflowError
        return [layer for it in series for layer in _layers(it, channel, upright)]


def _layers(series: Any, channel: int | str | None, upright: bool) -> list[Layer]:
    page, samples, axes = series.keyframe, series.asarray(), str(series.axes)
    alpha = set(page.extrasamples) & {_PREMULTIPLIED, _ALPHA}
    if page.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO) and not alpha:
        axes = axes.replace("S", "C")
    for axis in "YXS":  # to the end, in this order
        samples = np.moveaxis(samples, axes.index(axis), -1) if axis in axes else samples[..., None]
        axes = axes.replace(axis, "") + axis
    channels = samples.shape[axes.index("C")] if "C" in axes else 1
    if channel is None and channels > 1:
        advice = "choose one with --channel N, or take them as layers with --channel all (channel=)"
        raise Unsupported(f"has {channels} channels; {advice}")
    if isinstance(channel, int) and channel > channels:
        raise Unsupported(f"has no channel {channel}, only {channels}")
    if isinstance(channel, int) and "C" in axes:
        samples = samples.take([channel - 1], axes.index("C"))
    if math.prod(samples.shape[:-3]) != max(samples.shape[:-3], default=1):
        raise Unsupported(f"has the axes {series.axes}, which are more than three; save one stack")
    orientation = page.tags.valueof("Orientation", 1) if upright else 1
    planes = samples.reshape(-1, *samples.shape[-3:])
    return [_layer(oriented(plane, orientation), page, _PREMULTIPLIED in alpha) for plane in planes]


def _layer(samples: NDArray[Any], page: Any, is_premultiplied: bool) -> Layer:
    """Heed what a page says of its palette, its depth and which level is white."""
    kind, bits = page.photometric, page.bitspersample
    if kind == _PALETTE:
        palette = page.colormap.T
        if len(np.unique(palette >> 8, axis=0)) == len(np.unique(palette, axis=0)):
            palette = (palette >> 8).astype(np.uint8)
        return Layer(palette[samples[..., 0].astype(np.uint16)], np.iinfo(palette.dtype).max)
    is_colour = kind == _RGB or (kind == _YCBCR and page.compression == 7)  # JPEG decodes to RGB
    has_depth = samples.dtype in (np.uint8, np.uint16) and samples.shape[2] <= 4
    if not (is_colour or kind <= _BLACK_IS_ZERO) or (samples.shape[2] > 1 and not has_depth):
        raise Unsupported("has colours that are not RGB of 8 or 16 bits; save it as such")
    white: float = min(2**bits - 1, 65535) if samples.dtype != np.int8 else 127
    if samples.dtype.kind == "f":
        white = 1.0 if samples.max() <= 1 else 255.0
    elif bits < 8:
        samples, white = samples * np.uint8(255 // white), 255
    if is_premultiplied:
        alpha = samples[..., -1:]
        return Layer.of(np.minimum(samples[..., :-1], alpha) + (white - alpha), white)
    pixels, _, opacity, _ = Layer.of(samples, white)
    return Layer(white - pixels if kind == _WHITE_IS_ZERO else pixels, white, opacity)


def write(file: IO[bytes], grid: NDArray[Any]) -> None:
    """Write grey pages, in 32 bits if those hold the values, since few programs read 64."""
    if grid.itemsize == 8:
        with np.errstate(all="ignore"):
            narrow = grid.astype(np.float32 if grid.dtype.kind == "f" else np.int32)
        grid = narrow if np.array_equal(narrow, grid) else grid
    # tifffile goes back over what it has written, which a gzipped file or a pipe does not allow.
    require("tifffile", extra="images").imwrite(
        stream := io.BytesIO(),
        grid,
        photometric="minisblack",
        imagej=grid.ndim == 3 and grid.dtype in (np.uint8, np.uint16, np.float32),
        metadata={"axes": "ZYX"[-grid.ndim :]},
    )
    file.write(stream.getbuffer())
