"""The subcommands of `clew graph` that prepare a router, or search from many sources."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from clew import InputError, formats, graph
from clew._core.cancellation import checking
from clew._core.messages import counted
from clew._run.limits import Budget
from clew.cli.common.graph_questions import (
    READING,
    Weights,
    node_typed,
    print_column,
    print_facts,
    print_path,
    print_rows,
    print_table,
    question,
    read_graph,
    rows_text,
)
from clew.cli.common.options import time_limit_option
from clew.cli.common.progress import printing, reading, say_read, working

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_LIST_BYTES = 64 << 20
_NUMBERS_PER_BLOCK = 1 << 17
_TITLES = {"id", "name", "node", "source", "target", "origin", "destination", "from", "to", "osmid"}


def _graph_or_router(
    file: str, options: dict[str, Any], weights: Weights, threads: int | None
) -> graph.Graph | graph.Router:
    if not (os.path.isfile(file) and graph.Router.is_saved_in(file)):
        return read_graph(file, options, weights, threads)
    for name in (*READING, "unweighted"):
        given = options.pop(name)
        if given or (given is False and name in ("directed", "header")):
            raise click.UsageError(f"{file} is a saved router, so it takes no options for reading")
    with reading(file):
        return graph.Router.load(file)


def _limits(time_limit: float | None) -> dict[str, Any]:
    threads = click.get_current_context().params["threads"]
    return {"threads": threads, "time_limit": time_limit, "progress": True}


@question()
@click.option("--output", "-o", required=True, metavar="FILE", help="Where to save the router.")
@time_limit_option
def prepare(network: graph.Graph, style: str, output: str, time_limit: float | None) -> None:
    """Prepare a router, which route and matrix then take in place of the graph."""
    file = click.get_current_context().params["file"]
    if os.path.exists(output) and os.path.exists(file) and os.path.samefile(file, output):
        raise click.UsageError("--output would replace the graph's own file")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise InputError(f"--output {output}: there is no such folder")
    router = graph.Router(network, **_limits(time_limit))
    router.save(output)
    print_facts({"nodes": len(router.names), "hierarchy": router.has_hierarchy}, style)


@question(read=_graph_or_router)
@click.option("--from", "source", metavar="NODE", help="Where a path begins.")
@click.option("--to", "target", metavar="NODE", help="Where it ends.")
@click.option("--pairs", metavar="FILE", help="Instead, a start and a goal on each line.")
@time_limit_option
def route(
    network: graph.Graph | graph.Router,
    style: str,
    source: str | None,
    target: str | None,
    pairs: str | None,
    time_limit: float | None,
) -> None:
    """Find a path, or the distances of many pairs. FILE is a saved router or a graph."""
    if source is not None and target is not None and pairs is None:
        ends = node_typed(network, source, "--from"), node_typed(network, target, "--to")
        with working("searching"), checking(Budget(time_limit).check_time):
            if isinstance(network, graph.Router):
                found = network.path(*ends)
            else:
                found = graph.shortest_path(network, *ends)
        print_path(found, source, target, style)
        return
    if pairs is None or (source, target) != (None, None):
        raise click.UsageError("give --from and --to, or else --pairs")
    _read_once(pairs)
    starts, goals = _read_pairs(network, pairs)
    budget = Budget(time_limit)
    if not isinstance(network, graph.Router):
        network = graph.Router(network, **_limits(time_limit))
    costs = network.distances(starts, goals, **_limits(time_limit and max(0, budget.remaining)))
    if style == "json":
        known = [cost if 0 <= cost < math.inf else None for cost in costs.tolist()]
        print_facts({"starts": starts, "goals": goals, "distances": known}, style)
        return
    print_table(
        ["start", "goal", "distance"], zip(starts, goals, costs.tolist(), strict=True), style
    )


@question(read=_graph_or_router)
@click.option("--sources", metavar="FILE", help="The rows' nodes, one a line [default: all].")
@click.option("--targets", metavar="FILE", help="The columns' nodes, likewise.")
@click.option("--from", "starts", multiple=True, metavar="NODE", help="Or a source; may repeat.")
@click.option("--to", "goals", multiple=True, metavar="NODE", help="Or a target; may repeat.")
@time_limit_option
def matrix(
    network: graph.Graph | graph.Router,
    style: str,
    sources: str | None,
    targets: str | None,
    starts: Sequence[str],
    goals: Sequence[str],
    time_limit: float | None,
) -> None:
    """Tabulate the distance from each source to each target: -1, inf or null if there is none.

    FILE is a graph or a saved router.
    """
    _read_once(sources, targets)
    rows = _chosen(network, sources, "--sources", starts, "--from")
    columns = _chosen(network, targets, "--targets", goals, "--to")
    if isinstance(network, graph.Router):
        found = network.matrix(rows, columns, **_limits(time_limit))
    else:
        found = graph.distance_matrix(network, rows, columns, **_limits(time_limit))
    with printing():
        _print_matrix(rows, columns, found, style)


@question()
@time_limit_option
def closeness(network: graph.Graph, style: str, time_limit: float | None) -> None:
    """List each node's closeness centrality. Weights are lengths."""
    _print_scores(network, graph.closeness, style, time_limit)


@question()
@time_limit_option
def betweenness(network: graph.Graph, style: str, time_limit: float | None) -> None:
    """List each node's betweenness centrality. Weights are lengths."""
    _print_scores(network, graph.betweenness, style, time_limit)


def _read_once(*files: str | None) -> None:
    if [click.get_current_context().params["file"], *files].count("-") > 1:
        raise click.UsageError("only one file can be read from standard input")


def _chosen(
    network: graph.Graph | graph.Router,
    file: str | None,
    file_option: str,
    typed: Sequence[str],
    option: str,
) -> list[Any]:
    """The nodes that a file lists, or that were typed, or else all."""
    if file is not None and typed:
        raise click.UsageError(f"choose one of {file_option} and {option}")
    if file is not None:
        return _read_nodes(network, file)
    return [node_typed(network, it, option) for it in typed] or network.names.tolist()


def _read_nodes(network: graph.Graph | graph.Router, file: str) -> list[Any]:
    """Read a node a line. A line that names a node is never taken for a title or a comment."""
    nodes: list[Any] = []
    for number, line in enumerate(formats.read_text(file, _MAX_LIST_BYTES).split("\n"), 1):
        place, cell = f"{file}, line {number}:", line.strip().rstrip(",;\t ")
        if cell[:1] == cell[-1:] == '"':
            cell = cell[1:-1].replace('""', '"')
        if _is_numbered(network):
            cell = cell.removesuffix(".0")  # as pandas saves a column with gaps
        if not cell:
            continue
        try:
            nodes.append(node_typed(network, line if line in network.names else cell, place))
        except InputError as error:
            if cell.startswith("#"):
                continue
            if any(separator in cell for separator in ",;\t"):
                raise InputError(f"{error}; the file must have just one node a line") from None
            if nodes or not _is_title(cell, network):
                raise
    if not nodes:
        raise InputError(f"{file} lists no nodes")
    say_read(file, counted(len(nodes), "node"))
    return nodes


def _is_title(text: str, network: graph.Graph | graph.Router) -> bool:
    """Where nodes have names, most words could be a misspelt one."""
    if _is_numbered(network):
        return not any(map(str.isdigit, text))
    return text.lower().removesuffix("s") in _TITLES


def _is_numbered(network: graph.Graph | graph.Router) -> bool:
    return len(network.names) > 0 and isinstance(network.names[0], int)


def _read_pairs(network: graph.Graph | graph.Router, file: str) -> list[list[Any]]:
    with reading(file):
        ends, _, names, _ = formats.read_edges(
            file, format="edges", weighted=False, names=not _is_numbered(network)
        )
    say_read(file, counted(len(ends), "pair"))
    if names is None:
        return ends.T.tolist()  # type: ignore[no-any-return]
    nodes = [node_typed(network, str(name), f"{file}:") for name in names]
    return [[nodes[end] for end in column] for column in ends.T.tolist()]


def _print_matrix(rows: list[Any], columns: list[Any], found: NDArray[Any], style: str) -> None:
    from clew.cli.common.arrays import print_json

    if style == "json":
        print_json({"sources": rows, "targets": columns, "distances": found}, are_distances=True)
        return
    separator, step = "," if style == "csv" else "\t", 1 + _NUMBERS_PER_BLOCK // (1 + len(columns))
    print_rows([["source", *columns]], separator)
    for first in range(0, len(rows), step):
        some = slice(first, first + step)
        lines = formats.format_rows(found[some], separator).splitlines(keepends=True)
        for name, line in zip(rows[some], lines, strict=True):
            sys.stdout.buffer.write(rows_text([[name, ""]], separator)[:-1].encode() + line)


def _print_scores(
    network: graph.Graph, score: Callable[..., NDArray[Any]], style: str, time_limit: float | None
) -> None:
    scores, title = score(network, **_limits(time_limit)), score.__name__
    if style == "json":
        print_facts({"nodes": network.names.tolist(), title: scores.tolist()}, style)
    else:
        print_column(network, title, scores, style)
