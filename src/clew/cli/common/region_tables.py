"""Printing what `clew regions` finds: as a table, as CSV or as JSON."""

import sys
from collections.abc import Iterator
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from clew import formats, grid
from clew.cli.common.arrays import aligned, print_json, write_beside

Columns = dict[str, NDArray[Any]]

_BLOCK = 30_000  # rows; turning a table of a power of two would thrash the cache
_WHOLE = ("label", "size", "first_", "stop_")


def print_regions(table: Columns, shape: tuple[int, ...], form: str) -> None:
    """Print what `grid.measure` gives, with the columns that options add at the end."""
    whole = {name: column for name, column in table.items() if name.startswith(_WHOLE)}
    centroids = {name: column for name, column in table.items() if name.startswith("centroid_")}
    added = {name: column for name, column in table.items() if name not in whole | centroids}
    count, table = len(table["label"]), whole | centroids | added
    if form == "json":
        _, sizes, *edges = whole.values()
        lists = {"sizes": sizes, "boxes": np.column_stack(edges)}
        lists["centroids"] = np.column_stack(list(centroids.values()))
        for name, column in (lists | added).items():
            is_finite = np.isfinite(column)
            lists[name] = column if is_finite.all() else np.where(is_finite, column, np.inf)
        print_json({"count": count, "shape": shape, **lists})
    elif form == "csv":
        click.echo(",".join(table).encode())
        for block in _blocks(table):
            integers, reals = block[: len(whole)], block[len(whole) :]
            write_beside(np.column_stack(integers), np.column_stack(reals), ",")
    else:
        click.echo(f"{count} region{'' if count == 1 else 's'}")
        if added:  # these may be of any size and sign
            table |= {name: _six_digits(table[name]) for name in centroids | added}
        _print_aligned(table)


def print_contacts(found: grid.Contacts, form: str) -> None:
    """Print each two labels that touch, and how many pairs of their cells do."""
    table = {"label": found.pairs[:, 0], "neighbour": found.pairs[:, 1], "count": found.counts}
    if form == "json":
        print_json({"count": len(found.pairs), **found._asdict()})
    elif form == "csv":
        click.echo(",".join(table).encode())
        for block in _blocks(table):
            sys.stdout.buffer.write(formats.format_rows(np.column_stack(block), ","))
    else:
        click.echo(f"{len(found.pairs)} contact{'' if len(found.pairs) == 1 else 's'}")
        _print_aligned(table)


def _blocks(table: Columns) -> Iterator[list[NDArray[Any]]]:
    for first in range(0, len(table["label"]), _BLOCK):
        yield [column[first : first + _BLOCK] for column in table.values()]


def _six_digits(column: NDArray[Any]) -> NDArray[np.str_]:
    spec = ".6g" if column.dtype.kind == "f" else "d"
    return np.array([format(value, spec) for value in column.tolist()], str)


def _print_aligned(table: Columns) -> None:
    """Print columns under their names. Any that are not text hold numbers from 0 up."""
    if not len(table["label"]):
        return
    has_text = any(column.dtype.kind == "U" for column in table.values())
    widths = [max(len(name), _width(column)) for name, column in table.items()]
    click.echo("  ".join(map(str.rjust, table, widths)))
    line = "  ".join(f"%{width}s" for width in widths) + "\n"
    for block in _blocks(table):
        if has_text:
            rows = zip(*(column.tolist() for column in block), strict=True)
            click.echo("".join(line % row for row in rows), nl=False)
        else:
            sys.stdout.buffer.write(aligned(block, widths))


def _width(column: NDArray[Any]) -> int:
    if column.dtype.kind == "U":
        return column.itemsize // 4
    return len(format(column.max(), ".2f" if column.dtype.kind == "f" else "d"))
