"""`clew path`."""

from __future__ import annotations

import functools
import json
import math
import os
import sys
from operator import contains
from typing import TYPE_CHECKING, Any

import click

from clew import draw, formats, grid
from clew._core.errors import InputError
from clew.cli import NO_SOLUTION
from clew.cli.common.drawing import plot_option, replay_option
from clew.cli.common.maps import (
    cell_typed,
    goal_mark_option,
    movement_options,
    read_map,
    start_mark_option,
)
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import say_read, working

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from clew.formats import GridFile, Scenario
    from clew.grid import Path

_QUERIES_AT_ONCE = 1024  # only the lengths are kept, so the paths need not all be in memory


@click.command("path")
@file_argument
@click.option("--from", "start", metavar="ROW,COL", help="The start [default: the map's own].")
@click.option("--to", "goal", metavar="ROW,COL", help="The goal [default: the map's own].")
@start_mark_option
@goal_mark_option
@click.option("--scenario", metavar="FILE", help="Print the length of each Moving AI query.")
@movement_options
@click.option(
    "--radius",
    type=click.FloatRange(min=0),
    metavar="R",
    help="Keep farther than this from every wall: in cells, or with --metres in metres.",
)
@click.option("--smooth", is_flag=True, help="Give a few waypoints, joined by straight legs.")
@click.option("--lexicographic", is_flag=True, help="Break ties by alphabetical directions.")
@plot_option("the path on its map")
@replay_option("three searches side by side")
@threads_option
@json_option
def command(
    file: str,
    start: str | None,
    goal: str | None,
    scenario: str | None,
    radius: float | None,
    smooth: bool,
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
    metres = movement["metres"]
    if scenario is not None and (start or goal or lexicographic):
        raise InputError("--scenario cannot be combined with --from, --to or --lexicographic")
    if scenario is not None and (metres or smooth or radius is not None):
        raise InputError("--scenario cannot be combined with --metres, --radius or --smooth")
    if scenario is not None and (plot or replay):
        raise InputError("--plot and --replay show one path, so they cannot go with --scenario")
    if scenario == file == "-":
        raise InputError("the map and the scenario cannot both be standard input")
    level, options = read_map(file, entrances=not (scenario or (start and goal)), **movement)
    if scenario is not None:
        if not _print_lengths(level, options, scenario, threads, as_json):
            raise click.exceptions.Exit(NO_SOLUTION)
        return
    trip = _Trip(level, start, goal, options, radius)
    with working("searching") as work:
        path = shown = trip.shortest_path(lexicographic)
        if smooth and path is not None:
            shown = trip.smoothed(path)
        if plot is not None:
            work.text = "drawing"
            trip.picture([path, shown] if smooth else [path]).save(plot)
        if replay is not None:
            work.text = "recording three searches"
            title = "Three searches" + ("" if file == "-" else f" on {os.path.basename(file)}")
            trip.replay(title).save(replay)
    if as_json:
        _print_json(shown, trip)
    if path is None or shown is None:
        click.echo(trip.why_no_path(), err=as_json)
        raise click.exceptions.Exit(NO_SOLUTION)
    if not as_json:
        _print_path(trip, path, shown)


class _Trip:
    """One query on a map: its two ends, and the rules for moving between them."""

    def __init__(
        self, level: GridFile, start: str | None, goal: str | None, options: dict[str, Any],
        radius: float | None,
    ) -> None:  # fmt: skip
        self._level, self._options, self._radius = level, options, radius
        self._spacing = options.get("spacing")
        self.is_in_metres = self._spacing is not None
        self.passable = level.passable  # any doubt about the walls comes before one about the ends
        self._ends = self._end("start", "--from", start), self._end("goal", "--to", goal)
        water, first = level.water, self._ends[0]
        is_inside = len(first) == 2 and all(map(contains, map(range, self.passable.shape), first))
        if water is not None and is_inside and water[first]:  # a path that starts there stays there
            self.passable = water

    def _end(self, role: str, option: str, text: str | None) -> tuple[int, ...]:
        cell: tuple[int, ...] | None = getattr(self._level, role)
        if text is not None:
            cell = cell_typed(self._level, text, option, self.is_in_metres)
        if cell is None:
            form = "X,Y" if self.is_in_metres else "ROW,COL"
            raise InputError(f"the map marks no {role}; give {option} {form}, or --{role}-mark")
        return cell

    def shortest_path(self, lexicographic: bool) -> Path | None:
        (start, goal), radius = self._ends, self._radius
        return grid.shortest_path(
            self.passable, start, goal, lexicographic=lexicographic, radius=radius, **self._options
        )

    def smoothed(self, path: Path) -> Path:
        return grid.smooth(self._open_cells(), path, spacing=self._spacing, radius=self._radius)

    def picture(self, paths: list[Path | None]) -> draw.Picture:
        (start, goal), cost, unknown = self._ends, self._options["cost"], self._level.unknown
        return draw.path(self.passable, paths, cost=cost, start=start, goal=goal, unknown=unknown)

    def replay(self, title: str) -> draw.Replay:
        """It counts in cells, and shows those too near a wall as walls."""
        options = {name: value for name, value in self._options.items() if name != "spacing"}
        passable = self.passable if self._radius is None else self._clear_cells()
        return draw.replay_path(passable, *self._ends, title=title, **options)

    def points(self, cells: ArrayLike) -> NDArray[Any]:
        """The centres of cells in the map's frame, without the noise of rounding."""
        return self._level.to_metres(cells).round(9) + 0.0

    def why_no_path(self) -> str:
        is_open, unknown = self._open_cells(), self._level.unknown
        ends = []
        for cell in self._ends:
            end = "({:g}, {:g})".format(*self.points(cell)) if self.is_in_metres else f"{cell}"
            if not is_open[cell]:
                is_unknown = unknown is not None and unknown[cell]
                end += ", unknown space (see --unknown-free)," if is_unknown else ", a wall,"
            elif self._radius is not None and not self._clear_cells()[cell]:
                end += f", too near a wall ({self._clearance[cell]:.4g} from it),"
            ends.append(end)
        within = "" if self._radius is None else f" for a radius of {self._radius:g}"
        return f"no path{within} from {' to '.join(ends).rstrip(',')}"

    def _open_cells(self) -> NDArray[Any]:
        cost = self._options["cost"]
        return self.passable if cost is None else self.passable & (cost != math.inf)

    def _clear_cells(self) -> NDArray[Any]:
        clear: NDArray[Any] = self._clearance > self._clearance.dtype.type(self._radius)
        return clear

    @functools.cached_property
    def _clearance(self) -> NDArray[Any]:
        return grid.euclidean_distances(self._open_cells(), self._spacing)


def _print_json(path: Path | None, trip: _Trip) -> None:
    from clew.cli.common.arrays import print_json

    fields = {name: path and getattr(path, name) for name in ("cost", "cells", "directions")}
    if trip.is_in_metres:
        fields["points"] = path and trip.points(path.cells)
    print_json(fields)


def _print_path(trip: _Trip, path: Path, shown: Path) -> None:
    """Draw the path if the map is small, and describe `shown`: the path itself or its waypoints."""
    from clew.cli.common.terminal import Screen, route_text

    screen = Screen.of(sys.stdout)
    picture = route_text(trip.passable, path.cells, screen)
    if picture is not None:
        click.echo(picture)
    print(
        f"cost: {shown.cost:.12g}\n{'steps' if shown is path else 'legs'}: {len(shown.cells) - 1}"
    )
    if shown is not path:
        label = "waypoints"
    elif trip.is_in_metres:
        label = "points"
    elif picture is not None and screen.is_terminal:
        return
    elif directions := path.directions:
        print("directions:", directions)
        return
    else:
        label = "cells"
    rows = trip.points(shown.cells) if trip.is_in_metres else shown.cells
    print(f"{label}:", formats.format_rows(rows, ",").decode().strip().replace("\n", " "))


def _print_lengths(
    level: GridFile, options: dict[str, Any], scenario: str, threads: int | None, as_json: bool
) -> bool:
    """Answer a scenario's queries, and tell whether each has a path."""
    import numpy as np

    queries = formats.read_scenario(scenario, level.passable.shape)
    say_read(scenario, queries.description)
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
