"""What the caller says that a grid's cells mean: walls, ground, and the marks of the two ends."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.fields import parse_number
from clew.formats.grid_file import Cells, GridFile, Mask

Values: TypeAlias = str | float | Iterable[str | float] | None

MAX_MARKS = 1_000_000
SAY_WALLS = "say which cells are walls with --wall or --open (wall=, open=)"

_COLOUR = re.compile(r"(?:0x|#)([0-9a-f]{1,12})", re.IGNORECASE)


@dataclass(frozen=True)
class Legend:
    """The options of `read_grid`, each as the text that the command line would give."""

    wall: str | None = None
    open: str | None = None
    start_mark: str | None = None
    goal_mark: str | None = None

    @classmethod
    def of(cls, *options: Values) -> "Legend":
        legend = cls(*map(_spelled, options))
        if legend.wall is not None and legend.open is not None:
            raise InputError("give --wall or --open (wall=, open=), not both")
        if legend.start_mark is not None and legend.start_mark == legend.goal_mark:
            raise InputError("the start and the goal need different marks")
        return legend

    @property
    def listed(self) -> str | None:
        """The walls or the open cells, whichever are given."""
        return self.open if self.wall is None else self.wall

    @property
    def characters(self) -> str:
        """What is listed, as characters, which may have commas between them."""
        listed = self.listed or ""
        return listed[::2] if len(listed) > 2 and not listed[1::2].strip(",") else listed

    @property
    def marks(self) -> tuple[str | None, str | None]:
        return self.start_mark, self.goal_mark

    @property
    def notes(self) -> tuple[str, ...]:
        rule = "open ground is" if self.wall is None else "walls are"
        return () if self.listed is None else (f"{rule} {self.listed}",)

    def applied(self, grid: GridFile, marked: dict[str, Mask] | None = None) -> GridFile:
        """A grid of numbers or pixels as this legend reads it. Some marks may be found already."""
        if self.listed is not None:
            option = "--open" if self.wall is None else "--wall"
            ground = _matching(grid, self.listed, option) == (self.wall is None)
            grid = replace(grid, _ground=ground, _notes=(*grid._notes[:-1], *self.notes))
        for role, mark in zip(("start", "goal"), self.marks, strict=True):
            if mark is not None:
                where = (marked or {}).get(mark)
                where = _matching(grid, mark, f"--{role}-mark") if where is None else where
                cells = _middle(where) if grid.kind == "image" else cells_of(where)
                ground = grid._ground if isinstance(grid._ground, str) else grid._ground | where
                grid = replace(grid, _ground=ground, **{f"{role}s": cells})  # type: ignore[arg-type]
        return grid


def cells_of(where: Mask) -> Cells:
    if np.count_nonzero(where) > MAX_MARKS:
        raise InputError(f"the grid is over the limit of {MAX_MARKS:,} starts or goals")
    cells = np.unravel_index(np.flatnonzero(where), where.shape)
    return tuple(zip(*(axis.tolist() for axis in cells), strict=True))


def _middle(where: Mask) -> Cells:
    """The pixel that stands for a patch of colour."""
    cells = np.argwhere(where)
    if not len(cells):
        return ()
    return (tuple(cells[((cells - cells.mean(0)) ** 2).sum(1).argmin()].tolist()),)


def _spelled(values: Values) -> str | None:
    if values is None or isinstance(values, str):
        return values
    items = values if isinstance(values, Iterable) else [values]
    return ",".join(str(int(it) if isinstance(it, bool | np.bool_) else it) for it in items)


def _matching(grid: GridFile, listed: str, option: str) -> Mask:
    """The cells that hold any of some numbers, ranges such as 1..5, or colours."""
    found = np.zeros(grid.values.shape, np.bool_)
    for word in listed.replace(",", " ").split():
        if colour := _COLOUR.fullmatch(word):
            found |= _coloured(grid, colour[1])
            continue
        bounds: list[Any] = [parse_number(it) for it in word.split("..", 1)]
        if None in bounds:
            kinds = "numbers, ranges such as 1..5, or colours such as 0xRRGGBB"
            raise InputError(f"{option} takes {kinds} for this file, not {shown(word)}")
        found |= (grid.costs >= bounds[0]) & (grid.costs <= bounds[-1])
    return found


def _coloured(grid: GridFile, digits: str) -> NDArray[Any]:
    value, dtype = int(digits, 16), grid.values.dtype
    if grid.kind == "image" and dtype in (np.uint8, np.uint16) and len(digits) == 6:
        level, tint = divmod(value, 0x010101)  # the picture is grey
        value = -1 if tint else level * (np.iinfo(dtype).max // 255)
    return np.asarray(grid.values == value)
