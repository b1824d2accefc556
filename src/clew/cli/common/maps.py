"""What the commands on grids share: a map, and how one may move on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from clew._core.errors import InputError
from clew.cli.common.options import Command, with_options
from clew.cli.common.progress import reading, say_read

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from clew.formats import GridFile


class _Cell(click.ParamType):  # type: ignore[type-arg]  # generic only in the newest Click
    name = "ROW,COL"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, ...]:
        try:
            return tuple(map(int, value.strip("()[] ").split(",")))
        except ValueError:
            raise InputError(f"{param.opts[0]} must be ROW,COL, as in 0,3, not {value!r}") from None


CELL = _Cell()


def grid_options(command: Command) -> Command:
    """Add the options that say what a grid's cells mean, which `read_grid` takes."""
    return with_options(
        command,
        click.option(
            "--wall", metavar="VALUES", help="The walls: characters, numbers or 0xRRGGBB colours."
        ),
        click.option("--open", metavar="VALUES", help="The open cells, in place of --wall."),
        click.option("--channel", metavar="N", help="A TIFF file's channel, from 1, or all."),
        click.option("--unknown-free", is_flag=True, help="Open a ROS map's unknown cells."),
    )


start_mark_option = click.option("--start-mark", metavar="VALUE", help="What marks the start.")
goal_mark_option = click.option("--goal-mark", metavar="VALUE", help="What marks the goal.")


def movement_options(command: Command) -> Command:
    """Add the options that `read_map` takes, those of `grid_options` among them."""
    return with_options(
        command,
        grid_options,
        click.option(
            "--moves",
            type=click.Choice(["sides", "king", "octile", "knight"], case_sensitive=False),
            help="[default: octile on a Moving AI map, otherwise sides]",
        ),
        click.option("--cost", metavar="FILE", help="A grid of what entering each cell costs."),
        click.option("--cut-corners", is_flag=True, help="Let diagonals pass beside walls."),
    )


def read_grid(file: str, channel: str | None = None, **keywords: Any) -> GridFile:
    """Read a grid with the keywords of `formats.read_grid`, and say what was read."""
    with reading(file):
        from clew import formats

        number = int(channel) if channel and channel.isdecimal() else channel
        threads = click.get_current_context().params.get("threads")
        level = formats.read_grid(file, channel=number, threads=threads, **keywords)
    say_read(file, level.description)
    return level


def read_map(
    file: str, moves: str | None, cost: str | None, cut_corners: bool, **keywords: Any
) -> tuple[GridFile, dict[str, Any]]:
    """Read a map, and give the keyword arguments for searching it."""
    level = read_grid(file, **keywords)
    costs = None if cost is None else level.costs
    if cost not in (None, file):
        with reading(cost):
            from clew import formats

            costs = formats.read_grid(str(cost), entrances=False).costs
    return level, {"moves": moves or level.moves, "cost": costs, "cut_corners": cut_corners}


def terrain_at(level: GridFile, cell: tuple[int, ...]) -> NDArray[Any]:
    """The cells that a path from this one may use: a Moving AI map's water, or else the ground."""
    water = level.water
    is_inside = len(cell) == 2 and all(
        map(range.__contains__, map(range, level.values.shape), cell)
    )
    return water if water is not None and is_inside and water[cell] else level.passable
