"""What the subcommands of `clew graph` share: their frame, nodes as typed, and printing."""

import csv
import functools
import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NoReturn

import click

from clew import InputError, formats, graph
from clew.cli import NO_SOLUTION
from clew.cli.common.graphs import Weights, graph_options, read_graph
from clew.cli.common.options import Command, file_argument, json_option, threads_option
from clew.cli.common.progress import printing

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ROWS_AT_ONCE = 4096


def question(
    weights: Weights = "needed", read: Callable[..., Any] = read_graph
) -> Callable[[Command], click.Command]:
    """Make a subcommand of a function of a graph and a style of output: text, csv or json.

    A file whose weights are unclear is refused only if the answer needs them.
    """

    def add(answer: Command) -> click.Command:
        @click.command()
        @file_argument
        @graph_options
        @click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV.")
        @json_option
        @threads_option
        @functools.wraps(answer)
        def ask(
            file: str, as_csv: bool, as_json: bool, threads: int | None, **options: Any
        ) -> None:
            if as_csv and as_json:
                raise click.UsageError("choose one of --csv and --json")
            network = read(file, options, weights, threads)
            answer(network, "json" if as_json else "csv" if as_csv else "text", **options)

        return ask

    return add


def print_path(found: "graph.Path | None", source: str, target: str, style: str) -> None:
    if found is None:
        if style == "json":
            print_facts({"cost": None, "nodes": None}, style)
        exit_without_path(source, target)
    if style == "csv":
        print_rows([("step", "node"), *enumerate(found.nodes)], ",")
    else:
        print_facts({"cost": found.cost, "nodes": found.nodes}, style)


def exit_without_path(source: str, target: str | None) -> NoReturn:
    click.echo(f"clew: there is no path from {source} to {target}", err=True)
    sys.exit(NO_SOLUTION)


def node_typed(network: "graph.Graph | graph.Router", typed: str, option: str) -> Any:
    """The node that was typed, whether the file names its nodes or numbers them."""
    number = typed.removeprefix("-")
    is_id = number.isdecimal() and len(number) < 20
    for name in (formats.normalize_name(typed), int(typed) if is_id else None):
        if name in network.names:
            return name
    raise InputError(f"{option} {typed}: the graph has no such node")


def print_facts(facts: dict[str, Any], style: str) -> None:
    if style == "json":
        click.echo(json.dumps(facts))
    elif style == "csv":
        print_rows([list(facts), list(facts.values())], ",")
    else:
        for name, value in facts.items():
            shown = ["no", "yes"][value] if isinstance(value, bool) else value
            print_rows([shown if isinstance(shown, list) else [shown]], " ", name)


def print_column(network: "graph.Graph", title: str, values: "NDArray[Any]", style: str) -> None:
    """Print a value for each node, after the node's name."""
    import numpy as np

    from clew.cli.common.arrays import write_beside
    from clew.formats import write_rows

    separator, names = "," if style == "csv" else "\t", np.asarray(network.names)
    if style == "csv":
        print_rows([("node", title)], separator)
    with printing():
        if names.dtype.kind == values.dtype.kind:
            write_rows(sys.stdout.buffer, np.column_stack((names, values)), separator)
        elif names.dtype.kind == "i":
            write_beside(names, values, separator)
        else:
            print_rows(zip(names.tolist(), values.tolist(), strict=True), separator)


def print_table(titles: Sequence[str], rows: Iterable[Iterable[Any]], style: str) -> None:
    """Print rows as they come: as CSV under the titles, or else with tabs."""
    rows = chain([titles] * (style == "csv"), rows)
    with printing():
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            print_rows(some, "," if style == "csv" else "\t")


def print_rows(rows: Iterable[Iterable[Any]], separator: str, label: str = "") -> None:
    """Print UTF-8, like the files read."""
    heading = label and f"{label.replace('_', ' ')}: "
    sys.stdout.buffer.write((heading + rows_text(rows, separator)).encode())


def rows_text(rows: Iterable[Iterable[Any]], separator: str) -> str:
    """Lines of fields, with quotes round a name that holds the separator."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()
