"""One decoded picture, and how it looks on a white page."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 175_000_000  # a little below where Pillow refuses


class Unsupported(Exception):
    """The picture is sound, but cannot be read as it is."""


class Layer(NamedTuple):
    """One picture, or one page of several."""

    #: Grey levels, or red, green and blue along a third axis.
    pixels: NDArray[Any]
    white: float
    #: From 0 to `white`.
    opacity: NDArray[Any] | None = None
    #: The file's own numbers, if the pixels are scaled from those.
    levels: NDArray[Any] | None = None

    @classmethod
    def of(cls, samples: NDArray[Any], white: float) -> "Layer":
        """From grey or RGB samples, either perhaps followed by the opacity."""
        if samples.ndim == 2:
            return cls(samples, white)
        bands = samples.shape[2]
        opacity = samples[..., -1] if bands % 2 == 0 else None
        return cls(samples[..., :3] if bands > 2 else samples[..., 0], white, opacity)

    def as_seen(self) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The pixels as grey levels, or else as 0xRRGGBB, and which of them are light."""
        pixels, white = self.pixels, self.white
        if pixels.ndim == 2:
            grey = self._on_white(pixels)
        else:
            red, green, blue = (self._on_white(pixels[..., band]) for band in range(3))
            if not (np.array_equal(red, green) and np.array_equal(red, blue)):
                # Brightness by the weights of ITU-R BT.601, in 256ths.
                wide = np.uint16 if white == 255 else np.uint32
                brightness = red * wide(77) + green * wide(150) + blue * wide(29)
                return joined(red, green, blue), brightness > white * 128
            grey = red
        grey = np.ascontiguousarray(grey)
        return grey, grey > (white / 2 if grey.dtype.kind == "f" else white // 2)

    def _on_white(self, band: NDArray[Any]) -> NDArray[Any]:
        opacity, white = self.opacity, self.white
        if opacity is None or opacity.min() == white:
            return band
        ink = ((white - band) * opacity.astype(np.uint32) + white // 2) // white
        return np.asarray(white - ink, band.dtype)


def joined(red: NDArray[Any], green: NDArray[Any], blue: NDArray[Any]) -> NDArray[Any]:
    base = np.uint32(1 << 8) if red.itemsize == 1 else np.uint64(1 << 16)
    return np.asarray((red * base + green) * base + blue)


def oriented(samples: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Turn a picture as its EXIF or TIFF orientation, from 1 to 8, says."""
    samples = samples.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else samples
    return samples[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]
