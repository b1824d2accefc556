"""What `clew path` and `clew distances` share: a map, and how one may move on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from clew._core.errors import InputError
from clew.cli.common.progress import reading

if TYPE_CHECKING:
    from clew.formats import GridFile


class _Cell(click.ParamType):  # type: ignore[type-arg]  # generic only in the newest Click
    name = "ROW,COL"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, ...]:
        try:
            return tuple(map(int, value.strip("()[] ").split(",")))
        except ValueError:
            raise InputError(f"{param.opts[0]} must be ROW,COL, as in 0,3, not {value!r}") from None


CELL = _Cell()


def movement_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `read_map` takes."""
    for option in (
        click.option("--unknown-free", is_flag=True, help="Open a ROS map's unknown cells."),
        click.option("--cut-corners", is_flag=True, help="Let diagonals pass beside walls."),
        click.option("--cost", metavar="FILE", help="A grid of what entering each cell costs."),
        click.option(
            "--moves",
            type=click.Choice(["sides", "king", "octile", "knight"], case_sensitive=False),
            help="[default: octile on a Moving AI map, otherwise sides]",
        ),
    ):
        command = option(command)
    return command


def read_map(
    file: str, moves: str | None, cost: str | None, cut_corners: bool, unknown_free: bool
) -> tuple[GridFile, dict[str, Any]]:
    """Read a map, and give the keyword arguments for searching it."""
    with reading(file, cost):
        from clew.formats import read_grid

        level = read_grid(file, unknown_free=unknown_free)
        costs = None if cost is None else level.values if cost == file else read_grid(cost).values
    return level, {"moves": moves or level.moves, "cost": costs, "cut_corners": cut_corners}
