"""`clew queens`."""

import json
import sys
from collections.abc import Iterable

import click

from clew._core.errors import LimitReached
from clew.cli import NO_SOLUTION, _options
from clew.cli._boards import framed
from clew.solvers import queens

_LARGEST_DRAWN = 38  # the widest board that fits in 80 columns


@click.command("queens")
@click.argument("n", type=click.IntRange(min=0))
@click.option("--first", is_flag=True, help="Print one placement; N may be in the millions.")
@click.option("--all", "every", is_flag=True, help="Print every placement, in ascending order.")
@_options.json_option
@_options.threads_option
@_options.time_limit_option
@_options.checkpoint_option
@_options.scheduler_option
def command(
    n: int,
    first: bool,
    every: bool,
    as_json: bool,
    threads: int | None,
    time_limit: float | None,
    checkpoint: str | None,
    scheduler: str | None,
) -> None:
    """Count the ways to place N queens so that none attacks another.

    A placement is printed as each row's column, counted from 0, or drawn on a terminal.
    """
    if first and every:
        raise click.UsageError("choose --first or --all")
    if (first or every) and (time_limit, checkpoint, scheduler) != (None, None, None):
        raise click.UsageError("--time-limit, --checkpoint and --scheduler are for counting")
    if first:
        placement = queens.first(n)
        if as_json:
            print(json.dumps({"n": n, "placement": placement}))
        elif placement is not None:
            print(_written(placement))
        _require(placement is not None, n)
    elif every:
        _require(_print_all(n, queens.solutions(n), as_json), n)
    else:
        with _options.connected(scheduler) as client:
            try:
                count = queens.count(
                    n,
                    threads=threads,
                    time_limit=time_limit,
                    progress=True,
                    client=client,
                    checkpoint=checkpoint,
                )
            except LimitReached as limit:
                raise LimitReached(f"{limit}, with {limit.partial:,} counted") from None
        print(json.dumps({"n": n, "count": count}) if as_json else count)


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
    return " ".join(map(str, placement))


def _require(found: bool, n: int) -> None:
    if not found:
        click.echo(f"clew: {n} queens cannot be placed", err=True)
        raise click.exceptions.Exit(NO_SOLUTION)
