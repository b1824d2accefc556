"""What every reader of a grid's file returns."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.array_checks import size_text
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError

Cells: TypeAlias = tuple[tuple[int, ...], ...]
Mask: TypeAlias = NDArray[np.bool_]

_KINDS = {"movingai": "Moving AI map", "ros": "ROS map", "npy": "array", "numbers": "table"}


@dataclass(frozen=True, eq=False, repr=False)
class GridFile(Pictured):
    """What a file says about a grid.

    Attributes:
        kind: "maze", "letters", "movingai", "ros", "image", "numbers" or "npy".
        values: the numbers, pixels or letters' code points. For a maze or a map, `passable`.
        starts: the cells that the file marks as a start.
        goals: the cells that the file marks as a goal.
        water: a Moving AI map's water, if it has any. A path that starts there stays there.
        unknown: a ROS map's unknown cells.
        resolution: the side of a ROS map's cells, in metres.
        origin: the (x, y, yaw) of a ROS map's lower left corner, in metres and radians.
    """

    kind: str
    values: NDArray[Any]
    #: The open ground, or why the file does not show it.
    _ground: Mask | str
    starts: Cells = ()
    goals: Cells = ()
    water: Mask | None = None
    unknown: Mask | None = None
    resolution: float | None = None
    origin: tuple[float, float, float] | None = None
    _costs: NDArray[Any] | None = None
    _notes: tuple[str, ...] = ()

    @property
    def passable(self) -> Mask:
        """True for open ground. If the file leaves that in doubt, an `InputError` says why."""
        if isinstance(self._ground, str):
            raise InputError(self._ground)
        return self._ground

    @property
    def costs(self) -> NDArray[Any]:
        """The file as costs: `values`, but a PGM's own numbers, or a ROS map's shades from 1 up."""
        return self.values if self._costs is None else self._costs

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

    @property
    def description(self) -> str:
        """What was read, such as "3 × 5 table, 0 is a wall"."""
        kind = _KINDS.get(self.kind, self.kind)
        return ", ".join([f"{size_text(self.values.shape)} {kind}", *self._notes])

    def to_metres(self, cells: ArrayLike) -> NDArray[np.float64]:
        """The (x, y) in a ROS map's frame of each (row, column): the centre of a whole cell."""
        corner, axes = self._frame()
        return corner + (_pairs(cells, "cells") + 0.5) @ axes

    def to_cells(self, points: ArrayLike) -> NDArray[np.int64]:
        """The (row, column) that holds each (x, y) of a ROS map's frame."""
        corner, axes = self._frame()
        points = _pairs(points, "points")
        # Rounded first, so that a point on a line between cells is not moved across it.
        row, column = np.moveaxis(((points - corner) @ np.linalg.inv(axes)).round(6), -1, 0)
        cells = np.stack((np.ceil(row) - 1, np.floor(column)), axis=-1)
        for x, y in points[~((cells >= 0) & (cells < self.values.shape)).all(axis=-1)][:1]:
            raise InputError(f"the point ({x:g}, {y:g}) is outside the map")
        return cells.astype(np.int64)

    def _frame(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The top left corner, and the steps of one row and of one column, all in metres."""
        if self.resolution is None or self.origin is None:
            raise InputError("only a ROS map with a resolution and an origin has metres")
        x, y, yaw = self.origin
        cos, sin = math.cos(yaw), math.sin(yaw)
        axes = self.resolution * np.array([[sin, -cos], [cos, sin]])
        return np.array([x, y]) - len(self.values) * axes[0], axes

    def __repr__(self) -> str:
        return f"<GridFile: {self.kind}, {size_text(self.values.shape)}>"

    def _subject(self) -> Subject:
        return "map", self.values != 0 if isinstance(self._ground, str) else self._ground, None


def of_numbers(kind: str, values: NDArray[Any], *notes: str) -> GridFile:
    ground = values.astype(np.bool_, copy=False)
    return GridFile(kind, values, ground, _notes=(*notes, "0 is a wall"))


def _only(cells: Cells, role: str) -> tuple[int, ...] | None:
    if len(cells) > 1:
        raise InputError(f"the map marks more than one {role}: {cells[0]} and {cells[1]}")
    return cells[0] if cells else None


def _pairs(given: ArrayLike, name: str) -> NDArray[np.float64]:
    with suppress(TypeError, ValueError):
        if (pairs := np.asarray(given, np.float64)).shape[-1:] == (2,):
            return pairs
    raise InputError(f"{name} must be a pair of numbers, or an array of pairs")
