"""Smooth shapes and text, and the margin and legend round every picture."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clew._core.optional import require
from clew.draw.colours import FAINT, INK, PAPER, Colours, named
from clew.draw.documents import Picture
from clew.draw.text import figure

_MOST_ROUND_JOINTS = 5000  # Pillow rounds each one in Python
_NARROWEST = 420


def pillow(module: str = "Image") -> Any:
    return require(f"PIL.{module}", extra="images")


@cache
def font(size: int) -> Any:
    """Pillow's own typeface, which has little beyond ASCII."""
    return pillow("ImageFont").load_default(max(size, 1))


class Canvas:
    """A surface measured in pixels, x first. It is drawn larger and then shrunk, to be smooth."""

    def __init__(self, width: float, height: float, colour: str | int = PAPER) -> None:
        """A number for `colour` makes a stencil, which is drawn on with 255."""
        self._zoom = zoom = 3 if width * height < 2**20 else 2
        size = round(width) * zoom, round(height) * zoom
        self._image = pillow().new("RGB" if isinstance(colour, str) else "L", size, colour)
        self._pen = pillow("ImageDraw").Draw(self._image)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        left, top, right, bottom = (round(it * self._zoom) for it in (x, y, x + width, y + height))
        self._pen.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), colour)

    def disc(self, x: float, y: float, radius: float, colour: str | int) -> None:
        corners = self._zoomed([x - radius, y - radius, x + radius, y + radius])
        self._pen.ellipse(corners, colour)

    def line(self, points: ArrayLike, width: float, colour: str | int) -> None:
        """A line with round ends, through rows of x and y."""
        corners = np.asarray(points)
        joint = "curve" if len(corners) < _MOST_ROUND_JOINTS else None
        self._pen.line(self._zoomed(corners), colour, max(1, round(width * self._zoom)), joint)
        for x, y in corners[[0, -1]].tolist():
            self.disc(x, y, width / 2, colour)

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self._pen.polygon(self._zoomed(points), colour)

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = INK, anchor: str = "mm"
    ) -> None:
        place = self._zoomed([x, y])
        self._pen.text(place, text, colour, font(round(size * self._zoom)), anchor)

    def image(self) -> Any:
        return self._image.reduce(self._zoom)

    def _zoomed(self, numbers: ArrayLike) -> list[float]:
        zoomed: list[float] = (np.asarray(numbers, float).ravel() * self._zoom).tolist()
        return zoomed


class Scale(NamedTuple):
    """A bar of colours for the values from 0 to `top`."""

    colours: Colours
    top: float


class Pin(NamedTuple):
    """A dot on an image. At the edge it reaches into the margin."""

    x: float
    y: float
    radius: float
    colour: str


def captioned(
    image: Any,
    caption: str,
    keys: Sequence[tuple[str, str]] = (),
    scale: Scale | None = None,
    pins: Sequence[Pin] = (),
) -> Picture:
    """Put a margin round an image, and beneath it a caption, colours with their words, a scale."""
    unit = max(15, max(image.size) // 48)  # the size of the text
    caption_width = font(unit).getlength(caption)
    key_widths = [font(unit).getlength(words) + 2.3 * unit for _, words in keys]
    width = round(max(image.width, _NARROWEST, caption_width + sum(key_widths)))
    foot = Canvas(width, unit * (2 if scale is None else 4.6))
    top = 0.0
    if scale is not None:
        _draw_scale(foot, scale, width, unit)
        top = 2.6 * unit
    foot.text(0, top + 1.25 * unit, caption, unit, INK, "lm")
    x = width - sum(key_widths) + 1.2 * unit
    for (colour, words), key_width in zip(keys, key_widths, strict=True):
        foot.disc(x + 0.38 * unit, top + 1.25 * unit, 0.38 * unit, FAINT)
        foot.disc(x + 0.38 * unit, top + 1.25 * unit, 0.35 * unit, colour)
        foot.text(x + 1.05 * unit, top + 1.25 * unit, words, unit, FAINT, "lm")
        x += key_width
    below = foot.image()
    size = width + 2 * unit, image.height + below.height + 3 * unit // 2
    page = pillow().new("RGB", size, PAPER)
    left = unit + (width - image.width) // 2
    page.paste(image, (left, unit))
    page.paste(below, (unit, unit + image.height))
    for pin in pins:
        _draw_pin(page, pin._replace(x=pin.x + left, y=pin.y + unit))
    return Picture(page)


def ticks(top: float, is_whole: bool = False) -> list[float]:
    """A few round numbers from 0 up to `top`.

    >>> ticks(47), ticks(2, is_whole=True)
    ([0, 10, 20, 30, 40], [0, 1, 2])
    """
    if top < 1e-300:
        return [0]
    power = 10 ** int(np.floor(np.log10(top / 6)))
    step = next(power * times for times in (1, 2, 5, 10) if top / (power * times) <= 6)
    step = max(step, 1) if is_whole else step
    return [step * index for index in range(int(top / step) + 1)]


def _draw_pin(page: Any, pin: Pin) -> None:
    side = 2 * int(pin.radius) + 4
    left, top = int(pin.x) - side // 2, int(pin.y) - side // 2
    for share, colour in ((1, PAPER), (0.78, pin.colour)):
        stencil = Canvas(side, side, 0)
        stencil.disc(pin.x - left, pin.y - top, share * pin.radius, 255)
        page.paste(colour, (left, top), stencil.image())


def _draw_scale(canvas: Canvas, scale: Scale, width: int, unit: int) -> None:
    step = width / len(scale.colours)
    for index, colour in enumerate(scale.colours):
        canvas.box(index * step, 0.7 * unit, step, 0.7 * unit, named(colour))
    for value in ticks(scale.top, isinstance(scale.top, int)):
        x, words = value / (scale.top or 1) * (width - 1), figure(value)
        half = font(unit).getlength(words) * 0.45
        canvas.box(x, 1.4 * unit, 1, 0.3 * unit, FAINT)
        canvas.text(min(max(x, half), width - half), 2.3 * unit, words, 0.85 * unit, FAINT)
