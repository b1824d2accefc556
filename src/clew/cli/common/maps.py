"""What the commands on grids share: a map, and how one may move on it."""

from __future__ import annotations

import math
from typing import Any

import click

from clew import formats
from clew._core.errors import InputError
from clew.cli.common.options import option_group
from clew.cli.common.progress import reading, say_read

#: The options that say what a grid's cells mean, which `read_grid` takes.
grid_options = option_group(
    click.option(
        "--wall", metavar="VALUES", help="The walls: characters, numbers or 0xRRGGBB colours."
    ),
    click.option("--open", metavar="VALUES", help="The open cells, in place of --wall."),
    click.option(
        "--header/--no-header", default=None, help="Whether a table's first row is labels."
    ),
    click.option(
        "--index/--no-index", default=None, help="Whether a table's first column is labels."
    ),
    click.option("--channel", metavar="N", help="A TIFF file's channel, from 1, or all."),
    click.option("--unknown-free", is_flag=True, help="Open a ROS map's unknown cells."),
)
#: The options that `read_map` takes.
movement_options = option_group(
    grid_options,
    click.option(
        "--moves",
        type=click.Choice(["sides", "king", "octile", "knight"], case_sensitive=False),
        help="[default: octile on a Moving AI map, otherwise sides]",
    ),
    click.option("--cost", metavar="FILE", help="A grid of what entering each cell costs."),
    click.option("--cut-corners", is_flag=True, help="Let diagonals pass beside walls."),
    click.option(
        "--metres",
        "--meters",
        is_flag=True,
        help="On a ROS map, take and print positions as X,Y in its frame, and lengths in metres.",
    ),
)
start_mark_option = click.option("--start-mark", metavar="VALUE", help="What marks the start.")
goal_mark_option = click.option("--goal-mark", metavar="VALUE", help="What marks the goal.")


def cell_typed(level: formats.GridFile, text: str, option: str, metres: bool) -> tuple[int, ...]:
    """Give the cell that an option names: by its row and column, or by a point in metres."""
    try:
        numbers = [(float if metres else int)(it) for it in text.strip("()[] ").split(",")]
    except ValueError:
        numbers = []
    if metres:
        if len(numbers) != 2 or not all(map(math.isfinite, numbers)):
            raise InputError(f"with --metres, {option} must be X,Y, as in 1.5,-2, not {text!r}")
        return tuple(level.to_cells(numbers).tolist())
    if not numbers:
        hint = "" if level.resolution is None else "; for a point X,Y, add --metres"
        raise InputError(f"{option} must be ROW,COL, as in 0,3, not {text!r}{hint}")
    return tuple(map(int, numbers))


def read_grid(file: str, channel: str | None = None, **keywords: Any) -> formats.GridFile:
    """Read a grid with the keywords of `formats.read_grid`, and say what was read."""
    with reading(file):
        number = int(channel) if channel and channel.isdecimal() else channel
        threads = click.get_current_context().params.get("threads")
        level = formats.read_grid(file, channel=number, threads=threads, **keywords)
    say_read(file, level.description)
    return level


def read_companion(file: str, keywords: dict[str, Any]) -> formats.GridFile:
    """Read a second grid. What `keywords` deny of a table's labels holds for it too."""
    denied: Any = {name: False for name in ("header", "index") if keywords[name] is False}
    return read_grid(file, entrances=False, **denied)


def read_map(
    file: str, moves: str | None, cost: str | None, cut_corners: bool, metres: bool, **keywords: Any
) -> tuple[formats.GridFile, dict[str, Any]]:
    """Read a map, and give the keyword arguments for searching it."""
    level = read_grid(file, **keywords)
    costs = None if cost is None else level.costs
    if cost not in (None, file):
        costs = read_companion(str(cost), keywords).costs
    options = {"moves": moves or level.moves, "cost": costs, "cut_corners": cut_corners}
    if metres and level.resolution is None:
        raise InputError("--metres needs a ROS map's YAML file, which gives its resolution")
    return level, options | ({"spacing": level.resolution} if metres else {})
