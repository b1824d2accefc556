"""The arguments and options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

import click

from clew._core.optional import require

Command = Callable[..., None]

file_argument = click.argument("file", default="-")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="N",
    help="Threads to use [default: all cores].",
)
time_limit_option = click.option(
    "--time-limit", type=click.FloatRange(min=0), metavar="SECONDS", help="Stop after this long."
)
checkpoint_option = click.option(
    "--checkpoint", metavar="FILE", help="Save progress to this file, and resume from it."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)


def option_group(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several options, which are listed in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


@contextmanager
def connected(scheduler: str | None) -> Iterator[Any]:
    """The Dask client for a `--scheduler` option, or None without one."""
    if scheduler is None:
        yield None
        return
    with require("distributed", extra="cluster").Client(scheduler, timeout=10) as client:
        yield client
