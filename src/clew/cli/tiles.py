"""`clew tiles`."""

import json
import os
import re
import sys

import click
import numpy as np
from numpy.typing import NDArray

from clew import draw, formats
from clew._core.array_checks import size_text
from clew._core.errors import InputError, LimitReached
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
    each board.
    """
    boards = formats.read_tile_boards(file, shape)
    shapes = dict.fromkeys(size_text(board.shape) for board in boards)
    say_read(file, f"{counted(len(boards), 'board')}, {' or '.join(shapes)}")
    if replay is not None and len(boards) > 1:
        raise InputError(f"--replay plays one board, but there are {len(boards):,}")
    target = None if goal in ("blank-last", "blank-first") else _read_goal(goal, shape)
    status, is_default = 0, goal == "blank-last"
    for board in boards:
        if goal == "blank-first":
            target = np.arange(board.size).reshape(board.shape)
        if sys.stdout.isatty() and not as_json:
            print(framed([[str(tile or "") for tile in row] for row in board.tolist()]))
        answer: dict[str, object] = {"cost": None, "moves": None}
        try:
            found = tiles.solve(
                board, target, threads=threads, time_limit=time_limit, progress=True
            )
        except LimitReached as limit:
            answer["at_least"] = limit.partial
            line, status = f"unfinished: at least {limit.partial} moves", LIMIT_REACHED
            click.echo(f"clew: {limit}", err=True)
        else:
            if found is None:
                line, status = "no solution", max(status, NO_SOLUTION)
                if is_default and _is_solvable_blank_first(board):
                    click.echo("clew: with --goal blank-first this board has a solution", err=True)
            else:
                if replay is not None:
                    draw.replay_tiles(board, found).save(replay)
                answer = {"cost": found.cost, "moves": found.moves}
                unit = f" move{'s' * (found.cost != 1)}" if sys.stdout.isatty() else ""
                line = f"{found.cost}{unit} {found.moves}".rstrip()
        print(json.dumps(answer) if as_json else line, flush=True)
    raise click.exceptions.Exit(status)


def _is_solvable_blank_first(board: NDArray[np.int64]) -> bool:
    """An unsolvable board is known at once, so the search needs no time."""
    try:
        return (
            tiles.solve(board, np.arange(board.size).reshape(board.shape), time_limit=0) is not None
        )
    except LimitReached:
        return True


def _read_goal(goal: str, shape: tuple[int, int] | None) -> NDArray[np.int64]:
    is_board = not os.path.exists(goal) and re.fullmatch(r"[\W\d_xX]{2,}", goal)
    goals: list[NDArray[np.int64]] = (
        formats.parse_tile_boards(goal, shape, "--goal")
        if is_board
        else formats.read_tile_boards(goal, shape)
    )
    if len(goals) > 1:
        raise InputError(f"--goal holds {len(goals)} boards, not one")
    return goals[0]
