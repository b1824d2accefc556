"""`clew toposort`."""

import sys

import click

from clew import formats, graph
from clew.cli import NO_SOLUTION
from clew.cli.common.options import file_argument, json_option
from clew.cli.common.progress import reading, say_read, working


@click.command("toposort")
@file_argument
@click.option("--lexicographic", is_flag=True, help="Always take the least token that can be next.")
@click.option(
    "--generations",
    is_flag=True,
    help="Print on each line the tokens that need only earlier lines.",
)
@json_option
def command(file: str, lexicographic: bool, generations: bool, as_json: bool) -> None:
    """Order tokens so that the first of each pair in FILE comes before the second, as tsort does.

    Blanks and line ends separate tokens, and a pair of equal tokens only declares one. If there
    is a cycle, it is printed on standard error, and the exit status is 1.
    """
    with reading(file):
        pairs = formats.read_pairs(file)
    say_read(file, pairs.description)
    try:
        with working("ordering"):
            if generations:
                groups = graph.generations(pairs)
                result = list(map(sorted, groups)) if lexicographic else groups
            else:
                result = graph.toposort(pairs, lexicographic).tolist()
    except graph.CycleError as error:
        cycle = " -> ".join([*error.cycle, error.cycle[0]])
        click.echo(_encoded(f"clew: there is a cycle: {cycle}"), err=True)
        sys.exit(NO_SOLUTION)
    if as_json:
        import json

        click.echo(json.dumps({"generations" if generations else "order": result}))
    elif result:
        click.echo(_encoded("\n".join(map(" ".join, result) if generations else result)))  # type: ignore[arg-type]


def _encoded(text: str) -> bytes:
    """Tokens go out as the very bytes that came in."""
    return text.encode(errors="surrogateescape")
