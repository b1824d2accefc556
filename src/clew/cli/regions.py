"""`clew regions`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from clew import draw, formats, grid
from clew.cli.common.arrays import aligned, write_beside, write_json
from clew.cli.common.drawing import plot_option
from clew.cli.common.maps import grid_options, read_grid
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import printing, working

_BLOCK = 30_000  # rows; turning a table of a power of two would thrash the cache


def _background(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None or text.lower() == "none":
        return text and "none"
    if len(text) == 1 and text.isalpha():
        return ord(text)
    try:
        return int(text, 16) if text.lower().startswith("0x") else _number(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number, a letter or 'none'") from None


def _number(text: str) -> float:
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def _read(file: str, background: Any, binary: bool, **reading: Any) -> tuple[NDArray[Any], Any]:
    """The image to label, and its background."""
    loaded = read_grid(file, entrances=False, **reading)
    has_walls = reading["wall"] is not None or reading["open"] is not None
    if background not in (None, "none"):
        if has_walls:
            raise click.UsageError("the walls are the background, so --background can only be none")
        return (loaded.values != background, 0) if binary else (loaded.values, background)
    image = loaded.passable if has_walls else loaded.values
    if binary and not has_walls:
        image = loaded.values != 0 if loaded.kind == "numbers" else loaded.passable
    return image, None if background == "none" else 0


@click.command("regions")
@file_argument
@click.option(
    "--connectivity", type=int, metavar="N", help="4 or 8; in 3-D 6, 18 or 26 [default: sides]."
)
@click.option(
    "--background",
    callback=_background,
    metavar="VALUE",
    help="The value that is in no region: a number, a letter, 0xRRGGBB or none [default: 0].",
)
@click.option(
    "--binary", is_flag=True, help="Take all but the background, or light pixels, as one value."
)
@grid_options
@click.option("--count", "only_count", is_flag=True, help="Print only the number of regions.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV.")
@json_option
@click.option("--output", metavar="FILE", help="Save the labels: .npy, .csv, .txt, .png or .tif.")
@plot_option("the regions, each in its own colour")
@threads_option
def command(
    file: str,
    connectivity: int | None,
    background: Any,
    binary: bool,
    only_count: bool,
    as_csv: bool,
    as_json: bool,
    output: str | None,
    plot: str | None,
    threads: int | None,
    **reading: Any,
) -> None:
    """Label and measure the connected regions of an image, a table of numbers, letters or a map.

    Neighbours join when their values are equal. On a map, or with --wall or --open, the regions
    are the open ground. Each region gets its size, its box (first row and column, then one past
    the last) and its centroid.
    """
    if only_count + as_csv + as_json > 1:
        raise click.UsageError("choose one of --count, --csv and --json")
    image, background = _read(file, background, binary, **reading)
    with working("labelling") as work:
        regions = grid.label(image, connectivity, background, threads=threads)
        work.text = "saving"
        if output is not None and output != "-":
            formats.save_array(output, regions.labels)
        if plot is not None:
            draw.regions(regions).save(plot)
    with printing():
        if output == "-":
            formats.save_array(output, regions.labels)
        if only_count:
            click.echo(regions.count)
        elif as_json:
            _print_json(regions)
        elif as_csv:
            _print_csv(regions)
        elif output != "-":
            _print_table(regions)


def _columns(ndim: int) -> list[str]:
    axes = ("layer", "row", "column")[-ndim:]
    parts = ("first", "stop", "centroid")
    return ["label", "size", *(f"{part}_{axis}" for part in parts for axis in axes)]


def _blocks(regions: grid.Regions) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """The whole-number columns and the centroids, a block of rows at a time."""
    for first in range(0, regions.count, _BLOCK):
        rows = slice(first, first + _BLOCK)
        labels = np.arange(first, min(first + _BLOCK, regions.count)) + 1
        yield np.c_[labels, regions.sizes[rows], regions.boxes[rows]], regions.centroids[rows]


def _print_table(regions: grid.Regions) -> None:
    ndim = regions.labels.ndim
    names = _columns(ndim)
    digits = [len(str(length)) for length in regions.labels.shape]
    widths = [len(str(regions.count)), len(str(regions.sizes.max(initial=0))), *digits, *digits]
    widths += [width + len(".00") for width in digits]
    widths = [max(width, len(name)) for width, name in zip(widths, names, strict=True)]
    click.echo(f"{regions.count} region{'' if regions.count == 1 else 's'}")
    if regions.count:
        click.echo("  ".join(map(str.rjust, names, widths)))
    for whole, centroids in _blocks(regions):
        sys.stdout.buffer.write(aligned([*whole.T, *centroids.T], widths))


def _print_csv(regions: grid.Regions) -> None:
    click.echo(",".join(_columns(regions.labels.ndim)).encode())
    for block in _blocks(regions):
        write_beside(*block, ",")


def _print_json(regions: grid.Regions) -> None:
    write = sys.stdout.buffer.write
    write(f'{{"count": {regions.count}, "shape": {list(regions.labels.shape)}'.encode())
    for name in ("sizes", "boxes", "centroids"):
        write(f', "{name}": '.encode())
        write_json(getattr(regions, name))
    write(b"}\n")
