"""A grid's place among the pixels, and the marks that are drawn over it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import Shape
from clew.draw import colours
from clew.draw.canvas import Canvas, Pin, font, pillow
from clew.draw.sheet import Sheet
from clew.grid import Path

_MOST_PIXELS = 2048  # along a side
_USUAL_PIXELS = 1024
_MOST_PIXELS_A_CELL = 48
_THINNEST_PIXELS = 16
_BAND = 1 << 18  # cells coloured at a time, so that no temporary array is as large as the grid
_ARROWS = 40  # along the longer side, at most
_MOST_DOTS = 2000
_LEAST_TEXT = 7  # pixels


class View:
    """Each square of the sheet takes a whole number of pixels, to stay crisp."""

    def __init__(self, shape: Shape) -> None:
        pillow()
        self._shape = shape
        self.sheet = Sheet(shape, _MOST_PIXELS, has_labels=True)
        self.cells_per_arrow = max(1, -(-max(self.sheet.shape) // _ARROWS))
        rows, columns = (max(side, 1) for side in self.sheet.squares)
        self._pitch = min(max(_USUAL_PIXELS // max(rows, columns), 1), _MOST_PIXELS_A_CELL)
        wide, tall = (max(self._pitch, -(-_THINNEST_PIXELS // side)) for side in (columns, rows))
        self._zoom = np.array([wide, tall])
        self._size = columns * wide, rows * tall

    def painted(self, palette: colours.Colours, numbers: Callable[[slice], NDArray[Any]]) -> Any:
        """Colour each cell by its number in `palette`. Merged cells get their mean colour."""
        pil, (tall, wide), (rows, columns) = pillow(), self.sheet.block, self.sheet.shape
        if 0 in self._shape:
            return pil.new("RGB", self._size, colours.PAPER)
        words = np.pad(palette, [(0, 0), (0, 1)]).view(np.uint32).ravel()
        image = pil.new("RGB", self.sheet.squares[::-1])
        step = tall * max(1, _BAND // (tall * columns))
        for first in range(0, rows, step):
            pixels = words.take(numbers(slice(first, first + step)))
            band = pil.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "RGBX")
            image.paste(band.reduce((wide, tall)), (0, first // tall))
        image = image.resize(self._size, pil.Resampling.NEAREST)
        if len(self._shape) == 3:
            self._separate_layers(image)
        return image

    def _separate_layers(self, image: Any) -> None:
        """Blank the gaps, and put numbers under as many layers as there is room for."""
        sheet, (count, across) = self.sheet, self.sheet.layers
        scale = self._zoom[::-1] / sheet.block
        (tall, wide), (below, beside) = scale * sheet.pitch, scale * sheet.gap
        last_row, last_column = divmod(count - 1, across)
        blanks = [((last_column + 1) * wide, last_row * tall, *image.size)]
        blanks += [(x * wide - beside, 0, x * wide, image.height) for x in range(1, across + 1)]
        blanks += [(0, y * tall - below, image.width, y * tall) for y in range(1, last_row + 2)]
        for blank in blanks:
            image.paste(colours.PAPER, tuple(map(round, blank)))
        size = int(min(0.7 * below, max(15, max(image.size) / 60)))
        if size < _LEAST_TEXT:
            return
        pen, digits = pillow("ImageDraw").Draw(image), font(size)
        every = int(digits.getlength(f"{count}  ") // wide) + 1
        for row in range(last_row + 1):
            for layer in range(row * across, min((row + 1) * across, count), every):
                place = layer % across * wide, (row + 1) * tall - below
                pen.text(place, str(layer), colours.FAINT, digits, "la")

    def draw_paths(self, image: Any, paths: list[Path], colour: str) -> None:
        """Draw them wide enough to see, unless they are so long that they would hide the map."""
        strokes = [self._centres(stroke) for path in paths for stroke in self.sheet.strokes(path)]
        length = sum(np.abs(np.diff(stroke, axis=0)).sum() for stroke in strokes)
        room = 0.3 * image.width * image.height / (length + 1)
        thin = max(image.size) / (220 if len(paths) == 1 else 500)
        width = max(0.3 * self._pitch, min(thin, room), 1)
        stencil = Canvas(image.width, image.height, 0)
        for stroke in strokes:
            stencil.line(stroke, width, 255)
        for path in paths:
            if len(path.cells) <= _MOST_DOTS and abs(path.steps).max(initial=0) > 1:
                for x, y in self._centres(self.sheet.points(path.cells)).tolist():
                    stencil.disc(x, y, max(width, min(1.6 * width, 8)), 255)
        image.paste(colour, mask=stencil.image())

    def spread_cells(self) -> NDArray[np.int64]:
        """Cells of every layer, far enough apart for an arrow at each."""
        step, (*layers, rows, columns) = self.cells_per_arrow, self._shape
        if max(rows, columns) < step:
            return np.empty((0, len(self._shape)), np.int64)
        across = [np.arange(min(step, side) // 2, side, step) for side in (rows, columns)]
        axes = np.meshgrid(*map(np.arange, layers), *across, indexing="ij")
        return np.column_stack([axis.ravel() for axis in axes])

    def draw_arrows(self, image: Any, cells: NDArray[Any], directions: NDArray[Any]) -> None:
        """Draw an arrow at each cell, or a dot if it points straight into another layer."""
        half = 0.3 * self.cells_per_arrow * float(min(self._zoom / self.sheet.block[::-1]))
        stencil, width = Canvas(image.width, image.height, 0), max(1.0, half / 6)
        centres = self._centres(self.sheet.points(cells)) @ (1, 1j)
        for centre, direction in zip(centres, directions[:, -2:] @ (1j, 1), strict=True):
            ahead = half * direction / (abs(direction) or 1)
            tip = centre + ahead
            barbs = [tip - ahead * (0.7 + 0.5j), tip, tip - ahead * (0.7 - 0.5j)]
            for points in ([centre - ahead, tip], barbs):
                stencil.line([(point.real, point.imag) for point in points], width, 190)
        image.paste(colours.INK, mask=stencil.image())

    def pins(self, cells: NDArray[Any], colour: str) -> list[Pin]:
        radius = max(0.42 * self._pitch, max(self._size) / (90 if len(cells) <= 10 else 180))
        centres = self._centres(self.sheet.points(cells)).tolist()
        return [Pin(x, y, radius, colour) for x, y in centres]

    def _centres(self, squares: NDArray[Any]) -> NDArray[Any]:
        centres: NDArray[Any] = (squares[:, ::-1] + 0.5) * self._zoom
        return centres
