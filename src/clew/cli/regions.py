"""`clew regions`."""

from __future__ import annotations

from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from clew import draw, formats, grid
from clew.cli.common.drawing import plot_option
from clew.cli.common.maps import grid_options, read_companion, read_grid
from clew.cli.common.options import file_argument, json_option, threads_option
from clew.cli.common.progress import printing, working
from clew.cli.common.region_tables import print_contacts, print_regions

_AXES = ("layers", "rows", "columns")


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


def _spacing(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    try:
        sizes = None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of numbers, such as 3,1,1") from None
    return sizes[0] if sizes and len(sizes) == 1 else sizes


def _wrap_flags(axes: tuple[str, ...], ndim: int) -> list[bool]:
    if "layers" in axes and ndim == 2:
        raise click.UsageError("--wrap layers needs a 3-D grid")
    return ["all" in axes or axis in axes for axis in _AXES[-ndim:]]


def _split(
    mask: NDArray[np.bool_],
    depth: float,
    spacing: Any,
    connectivity: int | None,
    threads: int | None,
) -> NDArray[np.int32]:
    """Give each cell of a mask the value of its core, or one other value if it has none."""
    distances = grid.euclidean_distances(mask, spacing, threads=threads)
    cores = grid.label(distances > np.float64(depth), connectivity, threads=threads)
    parts = grid.watershed(-distances, cores, mask, connectivity)
    parts += mask
    return parts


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
@click.option(
    "--wrap",
    type=click.Choice([*_AXES, "all"], case_sensitive=False),
    multiple=True,
    help="Make the first and the last of these neighbours.",
)
@click.option("--fill-holes", is_flag=True, help="Fill the holes first. Implies --binary.")
@click.option(
    "--split",
    type=click.FloatRange(0),
    metavar="DEPTH",
    help="Part touching objects, one for each core further than this from the background."
    " Implies --binary.",
)
@click.option("--min-size", type=click.IntRange(0), metavar="CELLS", help="Drop smaller regions.")
@click.option("--no-border", is_flag=True, help="Drop the regions that touch the edge.")
@click.option("--largest", type=click.IntRange(0), metavar="N", help="Keep only the N largest.")
@click.option("--intensity", metavar="FILE", help="Measure this image within each region.")
@click.option(
    "--spacing", callback=_spacing, metavar="SIZES", help="A cell's size, or one for each axis."
)
@click.option("--contacts", is_flag=True, help="Print which regions touch, not their measures.")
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
    wrap: tuple[str, ...],
    fill_holes: bool,
    split: float | None,
    min_size: int | None,
    no_border: bool,
    largest: int | None,
    intensity: str | None,
    spacing: Any,
    contacts: bool,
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
    the last) and its centroid. Holes are filled first, then objects split, then regions dropped.
    """
    if only_count + as_csv + as_json > 1:
        raise click.UsageError("choose one of --count, --csv and --json")
    needs_mask = fill_holes or split is not None
    form = (
        "json" if as_json else "csv" if as_csv else None if only_count or output == "-" else "text"
    )
    if wrap and (needs_mask or contacts):
        raise click.UsageError("--fill-holes, --split and --contacts do not work with --wrap")
    if needs_mask and background == "none":
        raise click.UsageError("--fill-holes and --split need a background")
    if contacts and form is None:
        raise click.UsageError("--contacts prints a table, so leave out --count and --output -")
    if (contacts or form is None) and (intensity is not None or (spacing and split is None)):
        raise click.UsageError("--intensity and --spacing need the table of regions to be printed")
    if split != split:
        raise click.UsageError("--split must be a number")
    image, background = _read(file, background, binary or needs_mask, **reading)
    values = None if intensity is None else read_companion(intensity, reading).costs
    with working("labelling") as work:
        if fill_holes:
            image = grid.fill_holes(image)
        if split is not None:
            image = _split(image, split, spacing, connectivity, threads)
        flags = _wrap_flags(wrap, image.ndim)
        regions = grid.label(image, connectivity, background, wrap=flags, threads=threads)
        if no_border or min_size is not None or largest is not None:
            regions = regions.keep(min_size, largest, not no_border)
        work.text = "measuring"
        touching = grid.contacts(regions, connectivity, threads=threads) if contacts else None
        table = grid.measure(regions, values, spacing) if form and not contacts else {}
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
        elif form and touching:
            print_contacts(touching, form)
        elif form:
            print_regions(table, regions.labels.shape, form)
