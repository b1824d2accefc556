"""Pictures of puzzle boards: sudoku, queens and knight's tours."""

import math

import numpy as np
from numpy.typing import ArrayLike

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.messages import counted
from clew.draw import colours
from clew.draw.canvas import Canvas, captioned
from clew.draw.documents import Picture
from clew.solvers.sudoku import parse

_USUAL_PIXELS = 900
_MAX_PIXELS_PER_SQUARE = 64
_MIN_PIXELS_FOR_DETAIL = 14
_MIN_PIXELS_FOR_NUMBERS = 36
_DARK_SQUARE = "#ddd3bd"
_SHADES_OF_PER_TOUR = 128
# A crown in a square of side 1: its five points, with the dips between them, then its base.
_CROWN = np.array(
    [
        [0.16, 0.3, 0.33, 0.42, 0.5, 0.58, 0.67, 0.7, 0.84, 0.72, 0.28],
        [0.34, 0.54, 0.26, 0.52, 0.21, 0.52, 0.26, 0.54, 0.34, 0.72, 0.72],
    ]
).T


def sudoku(puzzle: str | ArrayLike, solution: str | ArrayLike | None = None) -> Picture:
    """Draw a puzzle's givens in black, and the rest of its `solution` in blue."""
    given = parse(puzzle)
    shown = given if solution is None else parse(solution, "solution")
    if shown.side != given.side:
        raise InputError(f"solution has {shown.side} rows, but puzzle has {given.side}")
    differs = ((given.cells > 0) & (given.cells != shown.cells)).reshape(given.side, -1)
    if differs.any():
        raise InputError(f"solution differs from the given at {array_checks.first_cell(differs)}")
    side, box = given.side, math.isqrt(given.side)
    pitch = min(_USUAL_PIXELS // side, 56)
    canvas = Canvas(side * pitch + 3, side * pitch + 3)
    for cell, number in enumerate(shown.cells.tolist()):
        x, y = cell % side * pitch + 1.5, cell // side * pitch + 1.5
        if given.cells[cell]:
            canvas.box(x, y, pitch, pitch, colours.GROUND)
        if number:
            symbol = str(number) if shown.symbols is None else shown.symbols[number - 1]
            ink = colours.INK if given.cells[cell] else colours.BLUE
            canvas.text(x + pitch / 2, y + pitch / 2, symbol, 0.56 * pitch, ink)
    for every, width, ink in ((1, 1, colours.RULE), (box, 3, colours.WALL)):
        for at in range(0, side * pitch + 1, every * pitch):
            canvas.box(at + (3 - width) / 2, 0, width, side * pitch + 3, ink)
            canvas.box(0, at + (3 - width) / 2, side * pitch + 3, width, ink)
    keys = [] if solution is None else [(colours.INK, "given"), (colours.BLUE, "found")]
    return captioned(canvas.image(), counted(int(np.count_nonzero(given.cells)), "given"), keys)


def queens(placement: ArrayLike) -> Picture:
    """Draw a placement, which is each row's column. On a large board the queens are dots."""
    columns = array_checks.as_array(placement, "placement")
    n = columns.size
    is_whole = columns.dtype.kind in "iu"
    if columns.ndim != 1 or (n and not (is_whole and 0 <= columns.min() <= columns.max() < n)):
        raise InputError("placement must list each row's column, from 0 to one below their number")
    canvas, pitch = _chessboard(n, n)
    corners = np.column_stack([columns, np.arange(n)]) * pitch
    if pitch < _MIN_PIXELS_FOR_DETAIL:
        # Many queens share a pixel, and one dot serves them all.
        pixels = np.unique((corners + pitch / 2).astype(np.int64) @ [1 << 16, 1])
        for pixel in pixels.tolist():
            canvas.disc(pixel >> 16, pixel & 0xFFFF, max(0.45 * pitch, 1.5), colours.WALL)
    else:
        for corner in corners:
            crown = corner + _CROWN * pitch
            canvas.polygon(crown, colours.WALL)
            canvas.line(crown[-2:] + np.array([0, 0.08 * pitch]), 0.08 * pitch, colours.WALL)
            for x, y in crown[:9:2].tolist():
                canvas.disc(x, y, 0.05 * pitch, colours.THREAD)
    return captioned(canvas.image(), counted(n, "queen"))


def tour(cells: ArrayLike) -> Picture:
    """Draw a knight's tour, a `(k, 2)` array of cells, from pale to deep as it goes on."""
    squares = array_checks.cells(cells, (array_checks.MAX_CELLS,) * 2, "cells")
    if not len(squares):
        raise InputError("cells is empty")
    rows, columns = (squares.max(axis=0) + 1).tolist()
    canvas, pitch = _chessboard(rows, columns)
    centres = (squares[:, ::-1] + 0.5) * pitch
    shades = colours.scale(_SHADES_OF_PER_TOUR)[_SHADES_OF_PER_TOUR // 4 :]
    bounds = np.linspace(0, len(squares) - 1, len(shades) + 1).round().astype(int)
    for shade, first, last in zip(shades, bounds, bounds[1:], strict=False):
        canvas.line(centres[first : last + 1], max(0.08 * pitch, 1), colours.named(shade))
    radius = max(0.26 * pitch, 6)
    ends = {0: colours.START, len(squares) - 1: colours.GOAL}
    is_numbered = pitch >= _MIN_PIXELS_FOR_NUMBERS
    for step in range(len(squares)) if is_numbered else ends:
        x, y = centres[step].tolist()
        canvas.disc(x, y, radius, ends.get(step, colours.PAPER))
        if is_numbered:
            ink = colours.PAPER if step in ends else colours.INK
            canvas.text(x, y, str(step + 1), 0.25 * pitch, ink)
    caption = f"{counted(len(squares), 'square')}, {rows:,} by {columns:,}"
    return captioned(canvas.image(), caption, [(colours.START, "start"), (colours.GOAL, "end")])


def _chessboard(rows: int, columns: int) -> tuple[Canvas, float]:
    """An empty board, and the pixels to a square."""
    pitch = min(_USUAL_PIXELS / max(rows, columns, 1), _MAX_PIXELS_PER_SQUARE)
    pitch = int(pitch) if pitch >= _MIN_PIXELS_FOR_DETAIL else pitch
    canvas = Canvas(max(columns * pitch, 1), max(rows * pitch, 1), colours.GROUND)
    if pitch >= _MIN_PIXELS_FOR_DETAIL:
        for row in range(rows):
            for column in range(1 - row % 2, columns, 2):
                canvas.box(column * pitch, row * pitch, pitch, pitch, _DARK_SQUARE)
    return canvas, pitch
