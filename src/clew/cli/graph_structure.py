"""The subcommands of `clew graph` on a graph's structure, and those that list paths or cycles."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import click

import clew
from clew import graph
from clew.cli import NO_SOLUTION, fail
from clew.cli.common.graph_questions import (
    batches,
    node_typed,
    print_column,
    print_facts,
    print_path,
    print_rows,
    print_table,
    question,
)
from clew.cli.common.progress import printing, working

_from_option = click.option(
    "--from", "source", required=True, metavar="NODE", help="Where the paths begin."
)
_of_option = click.option(
    "--of", "node", required=True, metavar="NODE", help="The node asked about."
)
_max_edges_option = click.option(
    "--max-edges", type=click.IntRange(0), metavar="N", help="List none that has more edges."
)
_first_option = click.option(
    "--first", type=click.IntRange(1, sys.maxsize), metavar="N", help="Stop after so many."
)


@question(weights="unused")
@click.option(
    "--merge-parallel",
    is_flag=True,
    help="Count all edges between two nodes as one, as for roads given in both directions.",
)
def bridges(network: "graph.Graph", style: str, merge_parallel: bool) -> None:
    """List the edges without which there would be more components."""
    with working("searching"):
        found = graph.bridges(network, merge_parallel=merge_parallel)
    if style == "json":
        print_facts({"bridges": found}, style)
    else:
        print_table(["source", "target"], found, style)


@question(weights="unused")
def articulation_points(network: "graph.Graph", style: str) -> None:
    """List the nodes without which there would be more components."""
    with working("searching"):
        found = graph.articulation_points(network)
    _print_nodes(found, style)


@question(weights="unused")
def bipartition(network: "graph.Graph", style: str) -> None:
    """List a side, 0 or 1, for each node, so that every edge joins the two sides.

    If there is no such split, the exit status is 1.
    """
    with working("searching"):
        sides = graph.bipartition(network)
    if style == "json":
        groups = None if sides is None else [network.names[s].tolist() for s in (~sides, sides)]
        print_facts({"sides": groups}, style)
    elif sides is not None:
        print_column(network, "side", sides.astype(int), style)
    if sides is None:
        fail("there is no two-colouring, since the graph has a cycle of odd length", NO_SOLUTION)


@question()
def longest_path(network: "graph.Graph", style: str) -> None:
    """Find a heaviest path in a directed graph without cycles: its critical path."""
    with working("searching"):
        found = graph.longest_path(network)
    print_path(found, "any node", "any other", style)


@question(weights="unused")
@_of_option
def ancestors(network: "graph.Graph", style: str, node: str) -> None:
    """List the nodes from which a path leads to a node, nearest first."""
    with working("searching"):
        found = graph.ancestors(network, node_typed(network, node, "--of"))
    _print_nodes(found, style)


@question(weights="unused")
@_of_option
def descendants(network: "graph.Graph", style: str, node: str) -> None:
    """List the nodes to which a path leads from a node, nearest first."""
    with working("searching"):
        found = graph.descendants(network, node_typed(network, node, "--of"))
    _print_nodes(found, style)


@question()
@_from_option
@click.option("--to", "target", required=True, metavar="NODE", help="Where they end.")
@click.option("-k", type=click.IntRange(1), required=True, metavar="K", help="How many paths.")
def shortest_paths(network: "graph.Graph", style: str, source: str, target: str, k: int) -> None:
    """Find the K cheapest paths that repeat no node. If there is none, the exit status is 1."""
    with working("searching"):
        ends = node_typed(network, source, "--from"), node_typed(network, target, "--to")
        found = graph.k_shortest_paths(network, *ends, k)
    if style == "json":
        print_facts({"paths": [{"cost": path.cost, "nodes": path.nodes} for path in found]}, style)
    elif style == "csv":
        rows = (
            (number, path.cost, step, node)
            for number, path in enumerate(found)
            for step, node in enumerate(path.nodes)
        )
        print_table(["path", "cost", "step", "node"], rows, style)
    else:
        for path in found:
            print_rows([path.nodes], " ", str(path.cost))
    if not found:
        fail(f"there is no path from {source} to {target}", NO_SOLUTION)


@question(weights="unused")
@_from_option
@click.option(
    "--to", "targets", required=True, multiple=True, metavar="NODE", help="An end; may repeat."
)
@_max_edges_option
@_first_option
def simple_paths(
    network: "graph.Graph",
    style: str,
    source: str,
    targets: Sequence[str],
    max_edges: int | None,
    first: int | None,
) -> None:
    """List the paths that repeat no node, one a line. If there is none, the exit status is 1."""
    start = node_typed(network, source, "--from")
    goals = clew.AnyOf(*(node_typed(network, target, "--to") for target in targets))
    found = graph.simple_paths(network, start, goals, max_edges=max_edges)
    if not _print_lists("path", islice(found, first), style):
        fail(f"there is no such path from {source} to {' or '.join(targets)}", NO_SOLUTION)


@question(weights="unused")
@_max_edges_option
@_first_option
def simple_cycles(
    network: "graph.Graph", style: str, max_edges: int | None, first: int | None
) -> None:
    """List the cycles that repeat no node, one a line. If there is none, the exit status is 1."""
    found = graph.simple_cycles(network, max_edges=max_edges)
    if not _print_lists("cycle", islice(found, first), style):
        fail("there is no such cycle", NO_SOLUTION)


def _print_nodes(nodes: "graph.Nodes", style: str) -> None:
    if style == "json":
        print_facts({"nodes": nodes.tolist()}, style)
    else:
        print_table(["node"], zip(nodes), style)


def _print_lists(noun: str, lists: Iterator[list[Any]], style: str) -> bool:
    """Print lists of nodes as they are found, and say whether there were any."""
    with working("searching"):
        head = list(islice(lists, 1))
    every = chain(head, lists)
    if style == "csv":
        rows = ((k, *step) for k, nodes in enumerate(every) for step in enumerate(nodes))
        print_table([noun, "step", "node"], rows, style)
        return bool(head)
    with printing():
        if style == "json":
            _stream_json(f"{noun}s", every)
        else:
            for some in batches(every):
                print_rows(some, " ")
    return bool(head)


def _stream_json(key: str, lists: Iterable[list[Any]]) -> None:
    sys.stdout.write(f'{{"{key}": [')
    for number, some in enumerate(batches(lists)):
        sys.stdout.write(", " * (number > 0) + json.dumps(some)[1:-1])
    sys.stdout.write("]}\n")
