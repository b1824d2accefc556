"""Pictures of grids: a route, regions, distances."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew.draw import colours
from clew.draw.canvas import Canvas, Pin, Scale, captioned, pillow
from clew.draw.documents import Picture
from clew.draw.sheet import Sheet, ground_colours, ground_shades
from clew.draw.text import counted, figure
from clew.grid import Path, Regions
from clew.grid.paths.terrain import Terrain

_MOST_PIXELS = 2048  # along a side
_USUAL_PIXELS = 1024
_MOST_PIXELS_A_CELL = 48
_THINNEST_PIXELS = 16
_BAND = 1 << 18  # cells coloured at a time, so that no temporary array is as large as the grid
_LEVELS = 254  # of the scale of distances, which leaves two colours of a byte's 256
_UNREACHED = "#d8d5ce"


def path(
    passable: ArrayLike,
    path: Path | None = None,
    *,
    cost: ArrayLike | None = None,
    start: array_checks.Cell | None = None,
    goal: array_checks.Cell | None = None,
) -> Picture:
    """Draw a path over its map, with dearer ground darker if there is a `cost`.

    If there is no path, `start` and `goal` are marked.

    >>> from clew import grid
    >>> maze = [[1, 0, 1], [1, 1, 1]]
    >>> picture = path(maze, grid.shortest_path(maze, (0, 0), (0, 2)))
    >>> bytes(picture)[1:4]
    b'PNG'
    """
    terrain = Terrain(passable, "sides", cost, False)
    shape = terrain.passable.shape
    view = _View(shape)
    shades = view.sheet.flat(ground_shades(terrain.passable, terrain.cost))
    image = view.painted(ground_colours(), shades.__getitem__)
    caption = _size(shape) if start is None or goal is None else "no path"
    if path is not None:
        if not isinstance(path, Path):
            raise InputError(f"path must be a grid.Path or None, not {type(path).__name__}")
        cells = array_checks.cells(path.cells, shape, "path.cells")
        view.thread(image, cells)
        start, goal = cells[[0, -1]]
        caption = f"{counted(len(cells) - 1, 'step')}, cost {figure(path.cost)}"
    keys, pins = [], []
    for cell, colour, role in ((start, colours.START, "start"), (goal, colours.GOAL, "goal")):
        if cell is not None:
            pins.append(view.pin(array_checks.cell(cell, shape, role), colour))
            keys.append((colour, role))
    if cost is not None:
        keys.append((colours.DEAREST_GROUND, "dear ground"))
    return captioned(image, caption, keys, pins=pins)


def regions(regions: Regions | ArrayLike) -> Picture:
    """Draw each region in a colour of its own. It takes `Regions`, or an array of labels.

    The colours repeat after 4,093 regions.
    """
    if isinstance(regions, Regions):
        labels, caption = regions.labels, counted(regions.count, "region")
    else:
        labels = array_checks.values(regions, "regions")
        if labels.size and (labels.dtype.kind not in "biu" or labels.min() < 0):
            raise InputError("regions must be a Regions, or labels: whole numbers from 0 up")
        caption = f"labels up to {int(labels.max(initial=0)):,}"
    view, distinct = _View(labels.shape), colours.distinct()
    flat = view.sheet.flat(labels)

    def colour_numbers(rows: slice) -> NDArray[Any]:
        earlier = flat[rows].astype(np.int64) - 1
        return np.where(flat[rows], earlier - earlier // len(distinct) * len(distinct), -1)

    image = view.painted(np.concatenate([distinct, colours.rgb(colours.GROUND)]), colour_numbers)
    return captioned(image, f"{caption} in {_size(labels.shape)}")


def distances(field: ArrayLike, passable: ArrayLike | None = None) -> Picture:
    """Draw what `grid.distances` gives, on a perceptually even scale with a legend.

    With `passable`, walls are told from the open cells that were not reached.
    """
    values = array_checks.values(field, "field")
    if not array_checks.is_compiled(values):
        raise InputError(f"field must hold distances, not values of type {values.dtype}")
    reached = values >= 0
    if values.dtype.kind == "f":
        reached &= values < np.inf
    ground = reached if passable is None else array_checks.mask(passable, "passable")
    if ground.shape != values.shape:
        sizes = array_checks.size_text(ground.shape), array_checks.size_text(values.shape)
        raise InputError(f"passable is {sizes[0]}, but field is {sizes[1]}")
    view = _View(values.shape)
    values, reached, ground = map(view.sheet.flat, (values, reached, ground))
    # Only an infinity can be above the farthest, and a plain maximum is much quicker.
    farthest = values.max(initial=0).item()
    if farthest == np.inf:
        farthest = np.where(reached, values, 0).max().item()

    def colour_numbers(rows: slice) -> NDArray[Any]:
        share = values[rows].clip(0, farthest) / (farthest or 1)
        level = (share * (_LEVELS - 1) + 2.5).astype(np.uint8)
        return np.asarray(np.maximum(level * reached[rows], ground[rows]))

    scale = colours.scale(_LEVELS)
    palette = np.concatenate([colours.rgb(colours.WALL, _UNREACHED), scale])
    keys = [] if ground.all() else [(colours.WALL, "not reached" if passable is None else "wall")]
    if np.greater(ground, reached).any():
        keys.append((_UNREACHED, "not reached"))
    caption = f"distance, up to {figure(farthest)}" if reached.any() else "nothing was reached"
    return captioned(view.painted(palette, colour_numbers), caption, keys, Scale(scale, farthest))


def _size(shape: array_checks.Shape) -> str:
    flat = f"{shape[-2]:,} by {shape[-1]:,} cells"
    return flat if len(shape) == 2 else f"{counted(shape[0], 'layer')} of {flat}"


class _View:
    """A grid's place among the pixels: each square takes a whole number of them, to stay crisp."""

    def __init__(self, shape: array_checks.Shape) -> None:
        pillow()
        self.sheet = Sheet(shape, _MOST_PIXELS)
        self._is_empty = 0 in shape
        rows, columns = (max(side, 1) for side in self.sheet.squares)
        self._pitch = min(max(_USUAL_PIXELS // max(rows, columns), 1), _MOST_PIXELS_A_CELL)
        wide, tall = (max(self._pitch, -(-_THINNEST_PIXELS // side)) for side in (columns, rows))
        self._zoom = np.array([wide, tall])
        self._size = columns * wide, rows * tall

    def painted(self, palette: colours.Colours, numbers: Callable[[slice], NDArray[Any]]) -> Any:
        """Colour each cell by its number in `palette`. Merged cells get their mean colour."""
        pil, (tall, wide), (rows, columns) = pillow(), self.sheet.block, self.sheet.shape
        if self._is_empty:
            return pil.new("RGB", self._size, colours.PAPER)
        words = np.pad(palette, [(0, 0), (0, 1)]).view(np.uint32).ravel()
        image = pil.new("RGB", self.sheet.squares[::-1])
        step = tall * max(1, _BAND // (tall * columns))
        for first in range(0, rows, step):
            pixels = words.take(numbers(slice(first, first + step)))
            band = pil.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "RGBX")
            image.paste(band.reduce((wide, tall)), (0, first // tall))
        return image.resize(self._size, pil.Resampling.NEAREST)

    def thread(self, image: Any, cells: NDArray[Any]) -> None:
        """Draw a route wide enough to see, unless it is so long that it would hide the map."""
        strokes = [self._centres(stroke) for stroke in self.sheet.strokes(cells)]
        length = sum(np.abs(np.diff(stroke, axis=0)).sum() for stroke in strokes)
        room = 0.3 * image.width * image.height / (length + 1)
        width = max(0.3 * self._pitch, min(max(image.size) / 220, room), 1)
        stencil = Canvas(image.width, image.height, 0)
        for stroke in strokes:
            stencil.line(stroke, width, 255)
        image.paste(colours.THREAD, mask=stencil.image())

    def pin(self, cell: tuple[int, ...], colour: str) -> Pin:
        x, y = self._centres(self.sheet.points(np.array([cell])))[0].tolist()
        return Pin(x, y, max(0.42 * self._pitch, max(self._size) / 90), colour)

    def _centres(self, squares: NDArray[Any]) -> NDArray[Any]:
        centres: NDArray[Any] = (squares[:, ::-1] + 0.5) * self._zoom
        return centres
