"""`clew graph`."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import click

import clew
from clew import draw, formats, graph
from clew.cli import NO_SOLUTION, fail, graph_routing, graph_structure  # noqa: F401
from clew.cli.common.graph_questions import (
    group,
    node_typed,
    print_column,
    print_facts,
    print_path,
    print_table,
    question,
)
from clew.cli.common.progress import working

command = group  # importing `graph_routing` and `graph_structure` adds their subcommands to it


def _distance(typed: str) -> float:
    """A number from 0 up. A whole one stays exact."""
    number = int(typed) if typed.isdecimal() else float(typed)
    if not number >= 0:
        raise click.BadParameter(f"{typed} is not a number from 0 up")
    return number


@question(weights="if clear")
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
    for kind in ["component", "strong_component"][: 1 + network.directed]:
        with working("searching"):
            parts = _components(network, strong=kind == "strong_component")
        facts |= {f"{kind}s": parts.count, f"largest_{kind}": int(parts.sizes.max(initial=0))}
    print_facts(facts, style)


@question()
@click.option("--from", "source", required=True, metavar="NODE", help="Where the path begins.")
@click.option(
    "--to",
    "targets",
    required=True,
    multiple=True,
    metavar="NODE",
    help="Where it ends; if repeated, at whichever is nearest.",
)
def path(network: "graph.Graph", style: str, source: str, targets: Sequence[str]) -> None:
    """Find a shortest path. If there is none, the exit status is 1."""
    print_path(_path(network, source, targets), source, " or ".join(targets), style)


@question()
@click.option(
    "--from", "sources", required=True, multiple=True, metavar="NODE", help="A source; may repeat."
)
@click.option("--limit", metavar="DISTANCE", type=_distance, help="Search no farther than this.")
@click.option("--nearest", is_flag=True, help="Also name each node's nearest source.")
@click.option("--reverse", is_flag=True, help="Measure to the sources, and not from them.")
def distances(
    network: "graph.Graph",
    style: str,
    sources: Sequence[str],
    limit: float | None,
    nearest: bool,
    reverse: bool,
) -> None:
    """List each node's distance from the nearest source: -1, inf or null if it has none.

    With negative weights, a node with no distance has an empty field.
    """
    with working("searching"):
        starts = [node_typed(network, source, "--from") for source in sources]
        threads = click.get_current_context().params["threads"]
        tree = None
        if nearest or network.has_negative_weights:
            tree = graph.shortest_path_tree(network, starts, limit, reverse, threads=threads)
            found, reached = tree.distances, tree.reached
        else:
            found = graph.distances(network, starts, limit=limit, reverse=reverse, threads=threads)
            reached = (found >= 0) & (found < math.inf)
    if tree is None and style != "json":
        print_column(network, "distance", found, style)
        return
    costs = found.astype(object)
    if style == "json" or network.has_negative_weights:
        costs[~reached] = None
    columns = {"nodes": network.names.tolist(), "distances": costs.tolist()}
    if tree is not None and nearest:
        columns["nearest"] = list(map([*starts, None].__getitem__, tree.nearest.tolist()))
    if style == "json":
        print_facts(columns, style)
    else:
        titles = ["node", "distance", "nearest"][: len(columns)]
        print_table(titles, zip(*columns.values(), strict=True), style)


@question(weights="unused")
@click.option("--strong", is_flag=True, help="Join only nodes that can reach each other.")
def components(network: "graph.Graph", style: str, strong: bool) -> None:
    """List each node's component, numbered from 0."""
    with working("searching"):
        parts = _components(network, strong)
    if style == "json":
        print_facts({"count": parts.count, "components": parts.groups()}, style)
    else:
        print_column(network, "component", parts.labels, style)


@question(weights="unused")
def centroid(network: "graph.Graph", style: str) -> None:
    """Find the node of a tree whose removal leaves the smallest largest piece."""
    with working("searching"):
        found = graph.centroid(network)
    if style == "csv":
        rows = [(node, found.largest_piece) for node in found.nodes]
        print_table(["node", "largest_piece"], rows, style)
    else:
        print_facts({"nodes": found.nodes, "largest_piece": found.largest_piece}, style)


@question()
@click.option("--from", "source", metavar="NODE", help="Mark a shortest path from this node.")
@click.option("--to", "target", metavar="NODE", help="Where that path ends.")
def dot(network: "graph.Graph", style: str, source: str | None, target: str | None) -> None:
    """Print the graph in Graphviz's DOT language. With no path to mark, the exit status is 1."""
    if style != "text":
        raise click.UsageError(f"dot has no --{style} form")
    if (source is None) != (target is None):
        raise click.UsageError("give both --from and --to, or neither")
    found = None if source is None or target is None else _path(network, source, [target])
    with working("writing"):
        text = bytes(draw.dot(network, found))
    sys.stdout.buffer.write(text)
    if source is not None and found is None:
        fail(f"there is no path from {source} to {target}", NO_SOLUTION)


def _components(network: "graph.Graph", strong: bool) -> "graph.Components":
    if strong and network.directed:
        return graph.strong_components(network)
    return graph.components(network, threads=click.get_current_context().params["threads"])


def _path(network: "graph.Graph", source: str, targets: Sequence[str]) -> "graph.Path | None":
    with working("searching"):
        start = node_typed(network, source, "--from")
        goals = clew.AnyOf(*(node_typed(network, target, "--to") for target in targets))
        return graph.shortest_path(network, start, goals)
