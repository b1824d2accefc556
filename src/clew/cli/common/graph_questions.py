"""What the subcommands of `clew graph` share: their group, reading, typed nodes and printing."""

import csv
import functools
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal

import click

from clew import InputError, formats, graph
from clew.cli import NO_SOLUTION, fail
from clew.cli.common.options import Command, file_argument, json_option, threads_option
from clew.cli.common.progress import printing, reading, say_read

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: What an answer needs of the weights.
Weights = Literal["needed", "if clear", "unused"]

#: The options that go to `formats.read_graph` as they are.
READING = (
    "format",
    "source_column",
    "target_column",
    "weight_column",
    "directed",
    "header",
    "names",
)

_FORMATS = click.Choice(
    ["edges", "adjacency", "matrix", "graphml", "dimacs", "mtx"], case_sensitive=False
)
_ROWS_AT_ONCE = 1024


class _SummaryByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["summary", *args]
        return super().parse_args(ctx, args)


@click.group("graph", cls=_SummaryByDefault, subcommand_metavar="[COMMAND] [FILE]")
def group() -> None:
    """Summarise the graph in FILE, or find its paths, distances, components and more.

    FILE is an edge list (blanks, tabs or CSV; names or numbers), an adjacency list or matrix,
    GraphML, DIMACS or Matrix Market. Results use the file's own node ids.
    """


def read_graph(
    file: str, options: dict[str, Any], weights: Weights, threads: int | None
) -> "formats.GraphFile":
    """Read a graph, taking the options that say how out of a command's `options`."""
    keywords = {name: options.pop(name) for name in READING}
    weighted = {"needed": True, "if clear": None, "unused": False}[weights]
    if keywords["weight_column"] is not None:
        weighted = True
    if options.pop("unweighted"):
        weighted = False
    with reading(file):
        network = formats.read_graph(file, weighted=weighted, threads=threads, **keywords)
    say_read(file, network.description)
    return network


def question(
    weights: Weights = "needed", read: Callable[..., Any] = read_graph
) -> Callable[[Command], click.Command]:
    """Make a subcommand of a function of a graph and a style of output: text, csv or json.

    A file whose weights are unclear is refused only if the answer needs them.
    """

    def add(answer: Command) -> click.Command:
        @group.command()
        @file_argument
        @click.option("--format", type=_FORMATS, help="[default: as the content shows]")
        @click.option("--source-column", metavar="COLUMN", help="A title, or a number from 1.")
        @click.option("--target-column", metavar="COLUMN", help="Likewise.")
        @click.option("--weight-column", metavar="COLUMN", help="Likewise, or an attribute.")
        @click.option("--unweighted", is_flag=True, help="Ignore the weights.")
        @click.option(
            "--directed/--undirected",
            default=None,
            help="[default: directed, unless FILE says not]",
        )
        @click.option(
            "--header/--no-header", default=None, help="Whether the first row names the columns."
        )
        @click.option(
            "--names", is_flag=True, help="Take nodes as names, even if most are numbers."
        )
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
        fail(f"there is no path from {source} to {target}", NO_SOLUTION)
    if style == "csv":
        print_rows([("step", "node"), *enumerate(found.nodes)], ",")
    else:
        print_facts({"cost": found.cost, "nodes": found.nodes}, style)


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

    separator, names = "," if style == "csv" else "\t", np.asarray(network.names)
    if style == "csv":
        print_rows([("node", title)], separator)
    with printing():
        if names.dtype.kind == values.dtype.kind:
            formats.write_rows(sys.stdout.buffer, np.column_stack((names, values)), separator)
        elif names.dtype.kind == "i":
            write_beside(names, values, separator)
        else:
            print_rows(zip(names.tolist(), values.tolist(), strict=True), separator)


def print_table(titles: Sequence[str], rows: Iterable[Iterable[Any]], style: str) -> None:
    """Print rows as they come: as CSV under the titles, or else with tabs."""
    with printing():
        for some in batches(chain([titles] * (style == "csv"), rows)):
            print_rows(some, "," if style == "csv" else "\t")


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, _ROWS_AT_ONCE)), [])


def print_rows(rows: Iterable[Iterable[Any]], separator: str, label: str = "") -> None:
    """Print UTF-8, like the files read."""
    heading = label and f"{label.replace('_', ' ')}: "
    sys.stdout.buffer.write((heading + rows_text(rows, separator)).encode())


def rows_text(rows: Iterable[Iterable[Any]], separator: str) -> str:
    """Lines of fields, with quotes round a name that holds the separator."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()
