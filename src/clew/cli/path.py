"""`clew path`."""

from __future__ import annotations

import json
import math
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from clew import draw, grid
from clew._core.errors import InputError
from clew.cli import NO_SOLUTION
from clew.cli.common.drawing import plot_option, replay_option
from clew.cli.common.maps import (
    CELL,
    goal_mark_option,
    movement_options,
    read_map,
    start_mark_option,
    terrain_at,
)
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import working

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from clew.formats import GridFile, Scenario
    from clew.grid import Path

_QUERIES_AT_ONCE = 1024  # only the lengths are kept, so the paths need not all be in memory


@click.command("path")
@file_argument
@click.option("--from", "start", type=CELL, help="The start [default: the map's own].")
@click.option("--to", "goal", type=CELL, help="The goal [default: the map's own].")
@start_mark_option
@goal_mark_option
@click.option("--scenario", metavar="FILE", help="Print the length of each Moving AI query.")
@movement_options
@click.option("--lexicographic", is_flag=True, help="Break ties by alphabetical directions.")
@plot_option("the path on its map")
@replay_option("three searches side by side")
@threads_option
@json_option
def command(
    file: str,
    start: tuple[int, ...] | None,
    goal: tuple[int, ...] | None,
    scenario: str | None,
    lexicographic: bool,
    plot: str | None,
    replay: str | None,
    threads: int | None,
    as_json: bool,
    **movement: Any,
) -> None:
    """Find a shortest path on a map, and draw it if the map is small.

    FILE is a text maze, a Moving AI map, a ROS map's YAML file, an image, a table of numbers or a
    .npy file. Dark pixels and zeros are walls, unless --wall or --open says otherwise.
    Rows and columns count from 0.
    """
    if scenario is not None and (start or goal or lexicographic):
        raise InputError("--scenario cannot be combined with --from, --to or --lexicographic")
    if scenario is not None and (plot or replay):
        raise InputError("--plot and --replay show one path, so they cannot go with --scenario")
    if scenario == file == "-":
        raise InputError("the map and the scenario cannot both be standard input")
    level, options = read_map(file, entrances=not (scenario or (start and goal)), **movement)
    if scenario is not None:
        is_solved = _print_lengths(level, options, scenario, threads, as_json)
    else:
        passable = level.passable  # any doubt about the walls comes before one about the ends
        start, goal = start or level.start, goal or level.goal
        if start is None or goal is None:
            role, option = ("start", "--from") if start is None else ("goal", "--to")
            raise InputError(f"the map marks no {role}; give {option} ROW,COL, or --{role}-mark")
        passable = passable if level.water is None else terrain_at(level, start)
        with working("searching") as work:
            path = grid.shortest_path(passable, start, goal, lexicographic=lexicographic, **options)
            if plot is not None:
                work.text = "drawing"
                picture = draw.path(passable, path, cost=options["cost"], start=start, goal=goal)
                picture.save(plot)
            if replay is not None:
                work.text = "recording three searches"
                title = "Three searches" + ("" if file == "-" else f" on {os.path.basename(file)}")
                draw.replay_path(passable, start, goal, title=title, **options).save(replay)
        is_solved = path is not None
        if as_json:
            _print_json(path)
        elif path is not None:
            _print_path(passable, path)
        else:
            ends = [f"{end}" if passable[end] else f"{end}, a wall," for end in (start, goal)]
            print("no path from", " to ".join(ends).rstrip(","))
    if not is_solved:
        raise click.exceptions.Exit(NO_SOLUTION)


def _print_json(path: Path | None) -> None:
    from clew.cli.common.arrays import write_json

    if path is None:
        print(json.dumps(dict.fromkeys(("cost", "cells", "directions"))))
        return
    sys.stdout.buffer.write(f'{{"cost": {json.dumps(path.cost)}, "cells": '.encode())
    write_json(path.cells)
    sys.stdout.buffer.write(f', "directions": {json.dumps(path.directions)}}}\n'.encode())


def _print_path(passable: NDArray[Any], path: Path) -> None:
    from clew.cli.common.terminal import Screen, route_text
    from clew.formats import format_rows

    screen = Screen.of(sys.stdout)
    picture = route_text(passable, path.cells, screen)
    if picture is not None:
        click.echo(picture)
    print(f"cost: {path.cost:.12g}\nsteps: {len(path.cells) - 1}")
    if picture is not None and screen.is_terminal:
        return
    if directions := path.directions:
        print("directions:", directions)
    else:
        print("cells:", format_rows(path.cells, ",").decode().strip().replace("\n", " "))


def _print_lengths(
    level: GridFile, options: dict[str, Any], scenario: str, threads: int | None, as_json: bool
) -> bool:
    """Answer a scenario's queries, and tell whether each has a path."""
    import numpy as np

    from clew.formats import read_scenario

    queries = read_scenario(scenario, level.passable.shape)
    lengths: list[float | None] = [None] * len(queries)
    with working("preparing the map") as work:
        for terrain in [level.passable] if level.water is None else [level.passable, level.water]:
            own = np.flatnonzero(terrain[tuple(queries.starts.T)])
            if not len(own):
                continue
            prepared = grid.Map(terrain, **options)
            for first in range(0, len(own), _QUERIES_AT_ONCE):
                work.text, work.fraction = f"{first:,} of {len(own):,} paths", first / len(own)
                share = own[first : first + _QUERIES_AT_ONCE]
                paths = prepared.paths(queries.starts[share], queries.goals[share], threads=threads)
                for index, path in zip(share.tolist(), paths, strict=True):
                    lengths[index] = None if path is None else path.cost
    _report_differences(queries, lengths)
    if as_json:
        print(json.dumps({"lengths": lengths}))
    else:
        sys.stdout.write("".join(f"{math.inf if it is None else it:.12g}\n" for it in lengths))
    return None not in lengths


def _report_differences(queries: Scenario, lengths: list[float | None]) -> None:
    """Say if lengths differ from the file's own by more than its rounding, to two decimals."""
    pairs = zip((math.inf if it is None else it for it in lengths), queries.lengths, strict=True)
    differences = [
        f"query {number} has {found:.12g}, not {stated:.12g}"
        for number, (found, stated) in enumerate(pairs, 1)
        if not math.isclose(found, stated, rel_tol=1e-5, abs_tol=0.0075)
    ]
    if differences:
        share = f"{len(differences):,} of {len(lengths):,} lengths differ from the scenario's own"
        click.echo(f"clew: {share}: {differences[0]}", err=True)
