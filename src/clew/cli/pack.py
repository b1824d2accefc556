"""`clew pack`: the fewest bins for a file of weights, or parts of equal sum."""

import json
from decimal import MAX_PREC, Decimal, localcontext

import click

from clew import draw
from clew._core.errors import InputError, LimitReached
from clew.cli import NO_SOLUTION
from clew.cli.common.drawing import plot_option
from clew.cli.common.options import file_argument, json_option, time_limit_option
from clew.cli.common.progress import reading, say_read
from clew.formats import Weights, parse_weight, read_weights


@click.command("pack")
@file_argument
@click.option("--capacity", metavar="NUMBER", help="What one bin holds.")
@click.option("--parts", type=click.IntRange(min=1), metavar="N", help="Make N equal sums instead.")
@click.option("--column", metavar="NAME", help="A table's column of weights: title or number.")
@click.option(
    "--quantity-column", metavar="NAME", help="Its column of quantities: title, number or none."
)
@click.option("--kerf", metavar="WIDTH", help="What the saw takes between two pieces.")
@click.option(
    "--layout", type=click.Choice(["bpplib", "list"]), help="How to read a file of bare numbers."
)
@plot_option("the bins")
@time_limit_option
@json_option
def command(
    file: str,
    capacity: str | None,
    parts: int | None,
    column: str | None,
    quantity_column: str | None,
    kerf: str | None,
    layout: str | None,
    plot: str | None,
    time_limit: float | None,
    as_json: bool,
) -> None:
    """Pack the weights in FILE into the fewest bins, and print one bin a line.

    With --capacity or --parts, FILE is a list of numbers or a table. With neither, it is a BPPLIB
    instance: the number of items, the capacity, then the weights. If the time limit comes first,
    the best packing so far is printed, and the exit status is 3.
    """
    if capacity is not None and parts is not None:
        raise click.UsageError("give --capacity or --parts, not both")
    if plot is not None and parts is not None:
        raise click.UsageError("--plot draws bins, so it cannot go with --parts")
    room = None if capacity is None else parse_weight(capacity, "--capacity")
    if kerf is not None and parts is not None:
        raise click.UsageError("--kerf goes with --capacity, not with --parts")
    cut = parse_weight(kerf or "0", "--kerf")
    if {room, parts, layout, column, quantity_column} == {None}:
        layout = "bpplib"
    with reading(file):
        items = read_weights(file, layout, column, quantity_column=quantity_column)
    say_read(file, items.description)
    if parts is not None:
        _split(items, parts, time_limit, as_json)
    elif (room := items.capacity if room is None else room) is not None:
        _pack(items, room, cut, time_limit, plot, as_json)
    else:
        raise click.UsageError("give --capacity or --parts")


def _pack(
    items: Weights,
    capacity: int | Decimal,
    kerf: int | Decimal,
    time_limit: float | None,
    plot: str | None,
    as_json: bool,
) -> None:
    from clew.solvers.packing import pack

    for item, weight in enumerate(items.weights):
        if weight > capacity:
            name = items.names[item] if items.names else f"item {item + 1}"
            raise InputError(f"{name} weighs {weight}, which is more than the capacity, {capacity}")
    # Each piece takes a cut with it, except for the last, whose cut lies beyond the end.
    with localcontext(prec=MAX_PREC):
        *widths, room = [size + kerf for size in (*items.weights, capacity)]
    packing = pack(widths, room, time_limit, progress=True)
    if plot is not None:
        draw.packing(packing, items.weights, capacity).save(plot)
    bins, lower = packing.bins, packing.lower_bound
    if as_json:
        found = {"count": len(bins), "lower_bound": lower, "optimal": packing.optimal, "bins": bins}
        click.echo(json.dumps(found))
    else:
        proof = "optimal" if packing.optimal else f"at least {lower} needed"
        click.echo(f"{len(bins)} bin{'s' * (len(bins) != 1)}, {proof}")
        _print(items, bins)
    if not packing.optimal:
        raise LimitReached(f"the time limit of {time_limit:g} s was reached before a proof")


def _split(items: Weights, count: int, time_limit: float | None, as_json: bool) -> None:
    from clew.solvers.packing import equal_parts

    parts = equal_parts(items.weights, count, time_limit=time_limit, progress=True)
    if as_json:
        click.echo(json.dumps({"parts": parts}))
    elif parts is None:
        click.echo(f"no {count} parts have equal sums")
    else:
        _print(items, parts)
    if parts is None:
        raise click.exceptions.Exit(NO_SOLUTION)


def _print(items: Weights, groups: list[list[int]]) -> None:
    labels, separator = list(map(str, items.weights)), " "
    if items.names is not None:
        labels = [f"{name} ({label})" for name, label in zip(items.names, labels, strict=True)]
        separator = ", "
    lines = (separator.join([labels[item] for item in group]) + "\n" for group in groups)
    click.echo("".join(lines), nl=False)
