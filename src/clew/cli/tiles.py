"""`clew tiles`."""

import json
import os
import re
import sys

import click
import numpy as np
from numpy.typing import NDArray

from clew import draw, formats
from clew._core.errors import InputError
from clew._core.messages import counted
from clew.cli import LIMIT_REACHED, NO_SOLUTION
from clew.cli.common import options
from clew.cli.common.boards import framed
from clew.cli.common.drawing import replay_option
from clew.cli.common.progress import say_read
from clew.solvers import tiles


def _shape(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if match := re.fullmatch(r"(\d{1,6})[xX×,](\d{1,6})", text):
        return int(match[1]), int(match[2])
    raise click.BadParameter("expected rows and columns, such as 3x4")


@click.command("tiles")
@options.file_argument
@click.option(
    "--goal",
    default="blank-last",
    show_default=True,
    metavar="GOAL",
    help='blank-last, blank-first, a file, or a board such as "1 2 3 / 8 0 4 / 7 6 5".',
)
@click.option(
    "--shape", callback=_shape, metavar="ROWSxCOLUMNS", help="Of boards written on one line."
)
@replay_option("the solution of a single board")
@options.json_option
@options.threads_option
@options.time_limit_option
def command(
    file: str,
    goal: str,
    shape: tuple[int, int] | None,
    replay: str | None,
    as_json: bool,
    threads: int | None,
    time_limit: float | None,
) -> None:
    """Solve each sliding-tile board in FILE in the fewest moves.

    Boards are grids, or lines such as "1 2 3 / 4 0 6 / 7 5 8"; the blank is 0 or x. Each gets a
    line with the number of moves and the blank's moves, U, D, L and R. The time limit is for
    each board; when it is up, the best solution found is printed as unproved.
    """
    boards = formats.read_tile_boards(file, shape)
    say_read(file, boards.description)
    if replay is not None and len(boards) > 1:
        raise InputError(f"--replay plays one board, but there are {len(boards):,}")
    target = None if goal in ("blank-last", "blank-first") else _read_goal(goal, shape)
    status, is_default = 0, goal == "blank-last"
    for board in boards:
        if goal == "blank-first":
            target = np.arange(board.size).reshape(board.shape)
        if sys.stdout.isatty() and not as_json:
            print(framed([[str(tile or "") for tile in row] for row in board.tolist()]))
        found: tiles.Solution | tiles.NotProved | None
        try:
            found = tiles.solve(
                board, target, threads=threads, time_limit=time_limit, progress=True
            )
        except tiles.NotProved as limit:
            found, status = limit, LIMIT_REACHED
            click.echo(f"clew: {limit}", err=True)
        if found is None:
            status = max(status, NO_SOLUTION)
            if is_default and tiles.is_solvable(board, np.arange(board.size).reshape(board.shape)):
                click.echo("clew: with --goal blank-first this board has a solution", err=True)
        print(json.dumps(_answer(found)) if as_json else _line(found), flush=True)
        if replay is not None:
            draw.replay_tiles(board, found, goal=target).save(replay)
    raise click.exceptions.Exit(status)


def _answer(found: tiles.Solution | tiles.NotProved | None) -> dict[str, object]:
    """`cost` and `moves` are only ever those of a shortest solution."""
    if isinstance(found, tiles.NotProved):
        unproved = found.solution and _answer(found.solution)
        return _answer(None) | {"at_least": found.partial, "unproved": unproved}
    return {"cost": found and found.cost, "moves": found and found.moves}


def _line(found: tiles.Solution | tiles.NotProved | None) -> str:
    if found is None:
        return "no solution"
    if isinstance(found, tiles.NotProved):
        unproved = f"; unproved: {_line(found.solution)}" if found.solution else ""
        return f"unfinished: at least {found.partial} moves{unproved}"
    cost = counted(found.cost, "move") if sys.stdout.isatty() else found.cost
    return f"{cost} {found.moves}".rstrip()


def _read_goal(goal: str, shape: tuple[int, int] | None) -> NDArray[np.int64]:
    is_board = not os.path.exists(goal) and re.fullmatch(r"[\W\d_xX]{2,}", goal)
    goals = (
        formats.parse_tile_boards(goal, shape, "--goal")
        if is_board
        else formats.read_tile_boards(goal, shape)
    )
    if not is_board:
        say_read(goal, goals.description)
    if len(goals) > 1:
        raise InputError(f"--goal holds {len(goals)} boards, not one")
    return goals[0]
