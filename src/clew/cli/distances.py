"""`clew distances`."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from clew import draw, formats, grid
from clew._core.errors import InputError
from clew.cli.common.drawing import plot_option
from clew.cli.common.maps import (
    cell_typed,
    movement_options,
    read_companion,
    read_map,
    start_mark_option,
)
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import printing, working

if TYPE_CHECKING:
    from numpy.typing import NDArray


@click.command("distances")
@file_argument
@click.option(
    "--from",
    "cells",
    metavar="ROW,COL",
    multiple=True,
    help="A source; may be repeated [default: the map's own starts].",
)
@start_mark_option
@click.option("--sources", metavar="FILE", help="A grid whose open cells are the sources.")
@movement_options
@click.option("--limit", type=click.FloatRange(min=0), metavar="D", help="Search only this far.")
@click.option("--nearest", is_flag=True, help="Give the number of the nearest source, from 0.")
@click.option("--output", metavar="FILE", help="Save the distances (.npy, .csv, .txt or .tif).")
@plot_option("the distances, or with --nearest of the territories")
@threads_option
@json_option
def command(
    file: str,
    cells: tuple[str, ...],
    sources: str | None,
    limit: float | None,
    nearest: bool,
    output: str | None,
    plot: str | None,
    threads: int | None,
    as_json: bool,
    **movement: Any,
) -> None:
    """Measure the distance from the nearest source to every cell of a map.

    FILE is any map that `clew path` reads. The distances are printed a row a line, with -1 or inf
    for the cells not reached. With --output they are saved, and a summary is printed.
    With --nearest, each cell's source takes the place of its distance; --json gives both.
    """
    from clew.cli.common.arrays import print_json

    if cells and sources is not None:
        raise InputError("give either --from or --sources, not both")
    level, options = read_map(file, entrances=not cells and sources is None, **movement)
    passable = level.passable
    typed = [cell_typed(level, cell, "--from", movement["metres"]) for cell in cells]
    seeds: Any = typed or level.starts
    if sources is not None:
        seeds = read_companion(sources, movement).passable
    if sources is None and not len(seeds):
        raise InputError("the map marks no start; give --from ROW,COL, --start-mark or --sources")
    if any(len(cell) != passable.ndim for cell in typed):
        raise InputError(f"--from must be {passable.ndim} integers on this map")

    def search(terrain: NDArray[Any]) -> tuple[Any, dict[str, NDArray[Any]]]:
        if not nearest:
            field = grid.distances(terrain, seeds, limit=limit, threads=threads, **options)
            return None, {"distances": field}
        tree = grid.shortest_path_tree(terrain, seeds, limit=limit, **options)
        return tree, {"distances": tree.distances, "nearest": tree.nearest}

    with working("searching") as work:
        tree, results = search(passable)
        if level.water is not None:  # which is reached only from sources in it
            for name, afloat in search(level.water)[1].items():
                results[name][level.water] = afloat[level.water]
        shown = results["nearest" if nearest else "distances"]
        work.text = "saving"
        if output not in (None, "-"):
            formats.save_array(str(output), shown)
        if plot is not None:
            picture = (
                draw.territories(tree, passable) if nearest else draw.distances(shown, passable)
            )
            picture.save(plot)
    with printing():
        if output not in (None, "-"):
            _print_summary(results["distances"], as_json)
        elif as_json:
            print_json(results, are_distances=True)
        else:
            _print_table(passable, shown)


def _print_summary(field: NDArray[Any], as_json: bool) -> None:
    reached = field[(field >= 0) & (field < float("inf"))]
    farthest = reached.max().item() if reached.size else None
    if as_json:
        print(json.dumps({"reached": reached.size, "farthest": farthest}))
    else:
        print(f"reached: {reached.size}" + (f"\nfarthest: {farthest:.12g}" if reached.size else ""))


def _print_table(passable: NDArray[Any], field: NDArray[Any]) -> None:
    from clew.cli.common.terminal import Screen, distances_text

    screen = Screen.of(sys.stdout)
    if screen.is_terminal and (picture := distances_text(passable, field, screen)):
        click.echo(picture)
        return
    for number, layer in enumerate(field if field.ndim == 3 else [field]):
        sys.stdout.buffer.write(b"\n" if number else b"")
        formats.write_rows(sys.stdout.buffer, layer)
