"""Small maps and tables of distances, drawn as text."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from typing import Any, TextIO

import click
import numpy as np
from numpy.typing import NDArray

_MAX_ROWS = 100
_PLAIN_WIDTH = 100
_FARTHER = (229, 193, 157, 121, 86, 80, 74, 68, 104, 140)  # of the 256 colours, pale to deep

# A route's cell is drawn by the sides at which the route enters and leaves it.
_SIDES = {(-1, 0): "U", (1, 0): "D", (0, -1): "L", (0, 1): "R"}
_LINES = {"DU": "│", "LR": "─", "DR": "╭", "DL": "╮", "RU": "╰", "LU": "╯"}


@dataclass(frozen=True)
class Screen:
    """What the output can show. The default is plain text, as for a pipe."""

    width: int = _PLAIN_WIDTH
    is_terminal: bool = False
    has_colour: bool = False
    has_blocks: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> Screen:
        if not stream.isatty():
            return cls()
        has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        has_blocks = stream.encoding.lower().startswith("utf")
        return cls(shutil.get_terminal_size().columns, True, has_colour, has_blocks)

    def fits(self, shape: tuple[int, ...], cell_width: int = 1) -> bool:
        return len(shape) == 2 and shape[0] <= _MAX_ROWS and shape[1] * cell_width <= self.width

    def tinted(self, text: str, colour: str | int, bold: bool | None = None) -> str:
        return click.style(text, fg=colour, bold=bold) if self.has_colour else text


def route_text(passable: NDArray[np.bool_], cells: NDArray[Any], screen: Screen) -> str | None:
    """Draw a route over a map, or give None if the map does not fit.

    >>> passable = np.array([[1, 0, 1], [1, 1, 1]], bool)
    >>> print(route_text(passable, np.array([(0, 0), (1, 0), (1, 1), (1, 2)]), Screen()))
    S#.
    **G
    """
    if not screen.fits(passable.shape):
        return None
    # Two characters side by side make a square.
    width = 2 if screen.has_blocks and screen.fits(passable.shape, 2) else 1
    wall, ground = ("█" * width, " " * width) if screen.has_blocks else ("#", ".")
    canvas = np.where(passable, ground, screen.tinted(wall, "bright_black")).tolist()
    route = cells.tolist()
    for at, (row, column) in enumerate(route):
        beside = route[max(at - 1, 0) : at] + route[at + 1 : at + 2]
        sides = "".join(sorted(_SIDES.get((y - row, x - column), "") for y, x in beside))
        mark, colour = _LINES.get(sides, "•") if screen.has_blocks else "*", "yellow"
        if at in (0, len(route) - 1):
            mark, colour = ("G", "red") if at else ("S", "green")
        drawn = screen.tinted(mark, colour, bold=True)
        if width == 2:
            drawn += screen.tinted("─", "yellow", bold=True) if "R" in sides else " "
        canvas[row][column] = drawn
    return "\n".join(map("".join, canvas))


def distances_text(passable: NDArray[np.bool_], field: NDArray[Any], screen: Screen) -> str | None:
    """Line up distances among the walls, or give None if they do not fit.

    >>> print(distances_text(np.array([[1, 1, 0, 1]], bool), np.array([[0, 10, -1, -1]]), Screen()))
      0 10###  -
    """
    if not screen.fits(field.shape):
        return None
    reached = (field >= 0) & np.isfinite(field)
    farthest = float(field.max(where=reached, initial=0))
    decimals = 0 if (field[reached] % 1 == 0).all() else 2
    width = len(f"{farthest:.{decimals}f}") + 1
    if not screen.fits(field.shape, width) or (decimals and farthest < 1):
        return None
    wall = screen.tinted(("█" if screen.has_blocks else "#") * width, "bright_black")
    canvas = np.where(passable, "-".rjust(width), wall).tolist()
    for row, column in np.argwhere(reached).tolist():
        distance = field[row, column]
        colour = _FARTHER[int(distance / (farthest or 1) * (len(_FARTHER) - 1))]
        canvas[row][column] = screen.tinted(f"{distance:{width}.{decimals}f}", colour)
    return "\n".join(map("".join, canvas))
