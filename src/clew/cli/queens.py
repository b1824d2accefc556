"""`clew queens`."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import click

from clew import backtrack, draw
from clew._core.errors import LimitReached
from clew.cli import NO_SOLUTION, fail
from clew.cli.common import options
from clew.cli.common.boards import framed
from clew.cli.common.drawing import plot_option, replay_option
from clew.cli.common.progress import printing, working
from clew.solvers import queens

_LARGEST_DRAWN = 38  # the widest board that fits in 80 columns
_LARGEST_REPLAYED = 32


@click.command("queens")
@click.argument("n", type=click.IntRange(min=0))
@click.option("--first", is_flag=True, help="Print one placement; N may be in the millions.")
@click.option("--all", "every", is_flag=True, help="Print every placement, in ascending order.")
@plot_option("the placement that --first finds")
@replay_option("a plain backtracking search for the placements")
@options.json_option
@options.threads_option
@options.time_limit_option
@options.checkpoint_option
@options.scheduler_option
def command(
    n: int,
    first: bool,
    every: bool,
    plot: str | None,
    replay: str | None,
    as_json: bool,
    scheduler: str | None,
    **running: Any,
) -> None:
    """Count the ways to place N queens so that none attacks another.

    A placement is printed as each row's column, counted from 0, or drawn on a terminal.
    """
    if first and every:
        raise click.UsageError("choose --first or --all")
    if (first or every) and {scheduler, *running.values()} != {None}:
        raise click.UsageError(
            "--threads, --time-limit, --checkpoint and --scheduler are for counting"
        )
    if plot is not None and not first:
        raise click.UsageError("--plot draws one placement, so give --first too")
    if replay is not None:
        _save_replay(n, replay)
    if first:
        with working("placing"):
            placement = queens.first(n)
            if plot is not None and placement is not None:
                draw.queens(placement).save(plot)
        if as_json:
            print(json.dumps({"n": n, "placement": placement}))
        elif placement is not None:
            print(_written(placement))
        any_found = placement is not None
    elif every:
        with printing():
            any_found = _print_all(n, queens.solutions(n), as_json)
    else:
        with options.connected(scheduler) as client:
            try:
                count = queens.count(n, progress=True, client=client, **running)
            except LimitReached as limit:
                raise LimitReached(f"{limit}, with {limit.partial:,} counted") from None
        print(json.dumps({"n": n, "count": count}) if as_json else count)
        return
    if not any_found:
        fail(f"{n} queens cannot be placed", NO_SOLUTION)


def _save_replay(n: int, file: str) -> None:
    """Record the general engine: the counter works on many boards at once, and has no one tree."""
    if n > _LARGEST_REPLAYED:
        raise click.UsageError(f"--replay takes up to {_LARGEST_REPLAYED} queens")

    def is_attacked(placed: tuple[int, ...]) -> bool:
        earlier = enumerate(reversed(placed[:-1]), 1)
        return any(abs(column - placed[-1]) == rows_up for rows_up, column in earlier)

    def board(placed: tuple[int, ...]) -> list[str]:
        rows = [" " * column + "♛" for column in placed] + [""] * (n - len(placed))
        return [row.ljust(n) for row in rows]

    with working("recording"):
        walk = backtrack.trace(
            (),
            lambda placed: [(*placed, column) for column in range(n) if column not in placed],
            lambda placed: len(placed) == n,
            prune=is_attacked,
        )
        draw.replay_tree(walk, title=f"{n} queens, by plain backtracking", board=board).save(file)


def _print_all(n: int, placements: Iterable[tuple[int, ...]], as_json: bool) -> bool:
    """Print placements as they are found, and say whether there were any."""
    any_found, write = False, sys.stdout.write
    if as_json:
        write(f'{{"n": {n}, "placements": [')
        for placement in placements:
            write(", " * any_found + str(list(placement)))
            any_found = True
        write("]}\n")
        return any_found
    written = _written if sys.stdout.isatty() else " ".join(["%d"] * n).__mod__
    for placement in placements:
        write(written(placement) + "\n")
        any_found = True
    return any_found


def _written(placement: tuple[int, ...]) -> str:
    n = len(placement)
    if sys.stdout.isatty() and 0 < n <= _LARGEST_DRAWN:
        return framed(["·" * column + "Q" + "·" * (n - 1 - column) for column in placement])
    return " ".join(["%d"] * n) % placement  # no string for each of millions of queens
