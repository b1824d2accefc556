"""`clew distances`."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from clew._core.errors import InputError
from clew.cli.common.drawing import plot_option
from clew.cli.common.maps import CELL, movement_options, read_map, start_mark_option
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import printing, working

if TYPE_CHECKING:
    from numpy.typing import NDArray


@click.command("distances")
@file_argument
@click.option(
    "--from",
    "cells",
    type=CELL,
    multiple=True,
    help="A source; may be repeated [default: the map's own starts].",
)
@start_mark_option
@click.option("--sources", metavar="FILE", help="A grid whose open cells are the sources.")
@movement_options
@click.option("--output", metavar="FILE", help="Save the distances (.npy, .csv, .txt or .tif).")
@plot_option("the distances")
@threads_option
@json_option
def command(
    file: str,
    cells: tuple[tuple[int, ...], ...],
    sources: str | None,
    output: str | None,
    plot: str | None,
    threads: int | None,
    as_json: bool,
    **movement: Any,
) -> None:
    """Measure the distance from the nearest source to every cell of a map.

    FILE is any map that `clew path` reads. The distances are printed a row a line, with -1 or inf
    for the cells not reached. With --output they are saved, and a summary is printed.
    """
    from clew import draw, formats, grid
    from clew.cli.common.arrays import write_json

    if cells and sources is not None:
        raise InputError("give either --from or --sources, not both")
    level, options = read_map(file, entrances=not cells and sources is None, **movement)
    passable = level.passable
    seeds: Any = cells or level.starts
    if sources is not None:
        seeds = formats.read_grid(sources, entrances=False).passable
    if sources is None and not len(seeds):
        raise InputError("the map marks no start; give --from ROW,COL, --start-mark or --sources")
    if any(len(cell) != passable.ndim for cell in cells):
        raise InputError(f"--from must be {passable.ndim} integers on this map")
    with working("searching") as work:
        field = grid.distances(passable, seeds, threads=threads, **options)
        if level.water is not None:  # which is reached only from sources in it
            afloat = grid.distances(level.water, seeds, threads=threads, **options)
            field[level.water] = afloat[level.water]
        work.text = "saving"
        if output not in (None, "-"):
            formats.save_array(str(output), field)
        if plot is not None:
            draw.distances(field, passable).save(plot)
    with printing():
        if output not in (None, "-"):
            _print_summary(field, as_json)
        elif as_json:
            sys.stdout.buffer.write(b'{"distances": ')
            write_json(field, null=b"inf" if field.dtype.kind == "f" else b"-1")
            sys.stdout.buffer.write(b"}\n")
        else:
            _print_table(passable, field)


def _print_summary(field: NDArray[Any], as_json: bool) -> None:
    reached = field[(field >= 0) & (field < float("inf"))]
    farthest = reached.max().item() if reached.size else None
    if as_json:
        print(json.dumps({"reached": reached.size, "farthest": farthest}))
    else:
        print(f"reached: {reached.size}" + (f"\nfarthest: {farthest:.12g}" if reached.size else ""))


def _print_table(passable: NDArray[Any], field: NDArray[Any]) -> None:
    from clew.cli.common.terminal import Screen, distances_text
    from clew.formats import write_rows

    screen = Screen.of(sys.stdout)
    if screen.is_terminal and (picture := distances_text(passable, field, screen)):
        click.echo(picture)
        return
    for number, layer in enumerate(field if field.ndim == 3 else [field]):
        sys.stdout.buffer.write(b"\n" if number else b"")
        write_rows(sys.stdout.buffer, layer)
