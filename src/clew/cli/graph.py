"""`clew graph`."""

import csv
import functools
import io
import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import click

from clew import InputError, draw, formats, graph
from clew.cli import NO_SOLUTION
from clew.cli.common.graphs import Weights, graph_options, read_graph
from clew.cli.common.options import Command, file_argument, json_option, threads_option
from clew.cli.common.progress import printing, working

if TYPE_CHECKING:
    from numpy.typing import NDArray


class _SummaryByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["summary", *args]
        return super().parse_args(ctx, args)


@click.group("graph", cls=_SummaryByDefault, subcommand_metavar="[COMMAND] [FILE]")
def command() -> None:
    """Summarise the graph in FILE, or find its paths, distances, components or centroid.

    FILE is an edge list (blanks, tabs or CSV; names or numbers), an adjacency list or matrix,
    GraphML, DIMACS or Matrix Market. Results use the file's own node ids.
    """


def _question(weights: Weights = "needed") -> Callable[[Command], click.Command]:
    """Make a subcommand of a function of a graph and a style of output: text, csv or json.

    A file whose weights are unclear is refused only if the answer needs them.
    """

    def add(answer: Command) -> click.Command:
        @command.command()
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
            network = read_graph(file, options, weights, threads)
            answer(network, "json" if as_json else "csv" if as_csv else "text", **options)

        return ask

    return add


@_question(weights="if clear")
def summary(network: "formats.GraphFile", style: str) -> None:
    """Count the nodes, edges and components. This is the default."""
    facts: dict[str, Any] = {
        "nodes": network.node_count,
        "edges": network.edge_count,
        "directed": network.directed,
        "weights": {None: "none", int: "integer", float: "float"}[network.weight_type],
    }
    if network.weight_doubt:
        facts["weights"] = "unclear"
    kinds = {"component": graph.components, "strong_component": graph.strong_components}
    for kind, find in list(kinds.items())[: 1 + network.directed]:
        with working("searching"):
            parts = find(network)
        facts |= {f"{kind}s": parts.count, f"largest_{kind}": int(parts.sizes.max(initial=0))}
    _print_facts(facts, style)


@_question()
@click.option("--from", "source", required=True, metavar="NODE", help="Where the path begins.")
@click.option("--to", "target", required=True, metavar="NODE", help="Where it ends.")
def path(network: "graph.Graph", style: str, source: str, target: str) -> None:
    """Find a shortest path. If there is none, the exit status is 1."""
    found = _path(network, source, target)
    if found is None:
        if style == "json":
            _print_facts({"cost": None, "nodes": None}, style)
        _exit_without_path(source, target)
    if style == "csv":
        _print_rows([("step", "node"), *enumerate(found.nodes)], ",")
    else:
        _print_facts({"cost": found.cost, "nodes": found.nodes}, style)


@_question()
@click.option(
    "--from", "sources", required=True, multiple=True, metavar="NODE", help="A source; may repeat."
)
def distances(network: "graph.Graph", style: str, sources: Sequence[str]) -> None:
    """List each node's distance from the nearest source: -1, inf or null if it has none."""
    with working("searching"):
        starts = [_node(network, source, "--from") for source in sources]
        threads = click.get_current_context().params["threads"]
        found = graph.distances(network, starts, threads=threads)
    if style == "json":
        known = [cost if 0 <= cost < math.inf else None for cost in found.tolist()]
        _print_facts({"nodes": network.names.tolist(), "distances": known}, style)
    else:
        _print_column(network, "distance", found, style)


@_question(weights="unused")
@click.option("--strong", is_flag=True, help="Join only nodes that can reach each other.")
def components(network: "graph.Graph", style: str, strong: bool) -> None:
    """List each node's component, numbered from 0."""
    with working("searching"):
        parts = (graph.strong_components if strong else graph.components)(network)
    if style == "json":
        _print_facts({"count": parts.count, "components": parts.groups()}, style)
    else:
        _print_column(network, "component", parts.labels, style)


@_question(weights="unused")
def centroid(network: "graph.Graph", style: str) -> None:
    """Find the node of a tree whose removal leaves the smallest largest piece."""
    with working("searching"):
        found = graph.centroid(network)
    if style == "csv":
        rows = [(node, found.largest_piece) for node in found.nodes]
        _print_rows([("node", "largest_piece"), *rows], ",")
    else:
        _print_facts({"nodes": found.nodes, "largest_piece": found.largest_piece}, style)


@_question()
@click.option("--from", "source", metavar="NODE", help="Mark a shortest path from this node.")
@click.option("--to", "target", metavar="NODE", help="Where that path ends.")
def dot(network: "graph.Graph", style: str, source: str | None, target: str | None) -> None:
    """Print the graph in Graphviz's DOT language. With no path to mark, the exit status is 1."""
    if style != "text":
        raise click.UsageError(f"dot has no --{style} form")
    if (source is None) != (target is None):
        raise click.UsageError("give both --from and --to, or neither")
    found = None if source is None or target is None else _path(network, source, target)
    with working("writing"):
        text = bytes(draw.dot(network, found))
    sys.stdout.buffer.write(text)
    if source is not None and found is None:
        _exit_without_path(source, target)


def _path(network: "graph.Graph", source: str, target: str) -> "graph.Path | None":
    with working("searching"):
        ends = _node(network, source, "--from"), _node(network, target, "--to")
        return graph.shortest_path(network, *ends)


def _exit_without_path(source: str, target: str | None) -> NoReturn:
    click.echo(f"clew: there is no path from {source} to {target}", err=True)
    sys.exit(NO_SOLUTION)


def _node(network: "graph.Graph", typed: str, option: str) -> Any:
    """The node that was typed, whether the file names its nodes or numbers them."""
    number = typed.removeprefix("-")
    is_id = number.isdecimal() and len(number) < 20
    for name in (formats.normalize_name(typed), int(typed) if is_id else None):
        if name in network.names:
            return name
    raise InputError(f"{option} {typed}: the graph has no such node")


def _print_facts(facts: dict[str, Any], style: str) -> None:
    if style == "json":
        click.echo(json.dumps(facts))
    elif style == "csv":
        _print_rows([list(facts), list(facts.values())], ",")
    else:
        for name, value in facts.items():
            shown = ["no", "yes"][value] if isinstance(value, bool) else value
            _print_rows([shown if isinstance(shown, list) else [shown]], " ", name)


def _print_column(network: "graph.Graph", title: str, values: "NDArray[Any]", style: str) -> None:
    """Print a value for each node, after the node's name."""
    import numpy as np

    from clew.cli.common.arrays import write_beside
    from clew.formats import write_rows

    separator, names = "," if style == "csv" else "\t", np.asarray(network.names)
    if style == "csv":
        _print_rows([("node", title)], separator)
    with printing():
        if names.dtype.kind == values.dtype.kind:
            write_rows(sys.stdout.buffer, np.column_stack((names, values)), separator)
        elif names.dtype.kind == "i":
            write_beside(names, values, separator)
        else:
            _print_rows(zip(names.tolist(), values.tolist(), strict=True), separator)


def _print_rows(rows: Iterable[Iterable[Any]], separator: str, label: str = "") -> None:
    """Print UTF-8, like the files read, with quotes round a name that holds the separator."""
    text = io.StringIO()
    text.write(label and f"{label.replace('_', ' ')}: ")
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    sys.stdout.buffer.write(text.getvalue().encode())
