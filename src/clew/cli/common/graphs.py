"""What the commands on graphs share: the options that say how to read a file, and reading it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import click

from clew.cli.common.options import Command, with_options
from clew.cli.common.progress import reading, say_read

if TYPE_CHECKING:
    from clew.formats import GraphFile

#: What an answer needs of the weights.
Weights = Literal["needed", "if clear", "unused"]

_FORMATS = ["edges", "adjacency", "matrix", "graphml", "dimacs", "mtx"]
_KEYWORDS = (
    "format",
    "source_column",
    "target_column",
    "weight_column",
    "directed",
    "header",
    "names",
)


def graph_options(command: Command) -> Command:
    """Add the options that `read_graph` takes."""
    return with_options(
        command,
        click.option(
            "--format",
            type=click.Choice(_FORMATS, case_sensitive=False),
            help="[default: as the content shows]",
        ),
        click.option("--source-column", metavar="COLUMN", help="A title, or a number from 1."),
        click.option("--target-column", metavar="COLUMN", help="Likewise."),
        click.option("--weight-column", metavar="COLUMN", help="Likewise, or an attribute."),
        click.option("--unweighted", is_flag=True, help="Ignore the weights."),
        click.option(
            "--directed/--undirected",
            default=None,
            help="[default: directed, unless FILE says not]",
        ),
        click.option(
            "--header/--no-header", default=None, help="Whether the first row names the columns."
        ),
        click.option(
            "--names", is_flag=True, help="Take nodes as names, even if most are numbers."
        ),
    )


def read_graph(
    file: str, options: dict[str, Any], weights: Weights = "needed", threads: int | None = None
) -> GraphFile:
    """Read a graph, taking those of `graph_options` out of a command's `options`."""
    keywords = {name: options.pop(name) for name in _KEYWORDS}
    weighted = {"needed": True, "if clear": None, "unused": False}[weights]
    if keywords["weight_column"] is not None:
        weighted = True
    if options.pop("unweighted"):
        weighted = False
    with reading(file):
        from clew import formats

        network = formats.read_graph(file, weighted=weighted, threads=threads, **keywords)
    say_read(file, network.description)
    return network
