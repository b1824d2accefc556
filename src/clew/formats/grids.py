"""Any file that holds a grid, read through one call."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew.formats import arrays, images, mazes, movingai, npy, occupancy
from clew.formats.lines import MAX_BYTES, Lines
from clew.formats.mazes import Cells
from clew.formats.source import (
    Source,
    decoded,
    is_gzipped,
    map_bytes,
    name_of,
    read_bytes,
    suffix_of,
)

_ROS_KEY = re.compile(rb"^image *:", re.MULTILINE)


@dataclass(frozen=True, eq=False, repr=False)
class GridFile(Pictured):
    """What a file says about a grid.

    Attributes:
        kind: "maze", "movingai", "ros", "image", "numbers" or "npy".
        values: the numbers or pixels. For the first three kinds, the same as `passable`.
        passable: true for open ground: light pixels, numbers other than 0, free cells.
        starts: the cells that the file marks as a start.
        goals: the cells that the file marks as a goal.
    """

    kind: str
    values: NDArray[Any]
    passable: NDArray[np.bool_]
    starts: Cells = ()
    goals: Cells = ()

    @property
    def moves(self) -> str:
        """The moves that the format implies: "octile" for Moving AI maps, otherwise "sides"."""
        return "octile" if self.kind == "movingai" else "sides"

    @property
    def start(self) -> tuple[int, ...] | None:
        """The marked start, if there is one. Several are an `InputError`."""
        return _only(self.starts, "start")

    @property
    def goal(self) -> tuple[int, ...] | None:
        """The marked goal, if there is one. Several are an `InputError`."""
        return _only(self.goals, "goal")

    def __repr__(self) -> str:
        return f"<GridFile: {self.kind}, {array_checks.size_text(self.values.shape)}>"

    def _subject(self) -> Subject:
        return "map", self.passable, None


def read_grid(source: Source, *, unknown_free: bool = False) -> GridFile:
    """Read a text maze, Moving AI map, ROS map (its YAML file), image, table of numbers or `.npy`.

    The format is told from the content, so standard input may hold any of them. A ROS map's
    unknown cells are walls unless `unknown_free` is true.
    """
    name, suffix = name_of(source), suffix_of(source)
    if suffix == ".npy":
        limit = npy.MAX_PACKED_BYTES if is_gzipped(source) else npy.MAX_BYTES
        return _of_numbers("npy", npy.parse_npy(map_bytes(source, limit), name), name)
    content = read_bytes(source, MAX_BYTES)
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return _of_numbers("npy", npy.parse_npy(content, name), name)
    if images.is_image(content, suffix):
        values, light = images.parse_image(content, name)
        return GridFile("image", values, light, *_entrance_and_exit(light))
    if suffix in (".yaml", ".yml") or _ROS_KEY.search(content[:4096].removeprefix(BOM_UTF8)):
        free = occupancy.parse_map(content, source, unknown_free)
        return GridFile("ros", free, free)
    lines = Lines.of(decoded(content, name), name)
    del content
    if movingai.is_map(lines):
        ground = movingai.parse_map(lines)
        return GridFile("movingai", ground, ground)
    if arrays.is_table(lines):
        return _of_numbers("numbers", arrays.parse_table(lines, suffix), name)
    ground, starts, goals = mazes.parse_maze(lines)
    return GridFile("maze", ground, ground, starts, goals)


def _of_numbers(kind: str, numbers: NDArray[Any], name: str) -> GridFile:
    values = array_checks.values(numbers, name)
    return GridFile(kind, values, values.astype(np.bool_, copy=False))


def _entrance_and_exit(passable: NDArray[np.bool_]) -> tuple[Cells, Cells]:
    """A picture of a maze marks its ends by one gap in the top wall and one in the bottom wall."""
    if passable.ndim == 2 and passable[0].sum() == passable[-1].sum() == 1:
        bottom = len(passable) - 1
        return ((0, int(passable[0].argmax())),), ((bottom, int(passable[bottom].argmax())),)
    return (), ()


def _only(cells: Cells, role: str) -> tuple[int, ...] | None:
    if len(cells) > 1:
        raise InputError(f"the map marks more than one {role}: {cells[0]} and {cells[1]}")
    return cells[0] if cells else None
