"""`clew stress`."""

import json
import signal
import sys
from dataclasses import asdict
from typing import Any

import click

from clew import stress
from clew._core.files import write_whole
from clew.cli.common.options import json_option

_FAILURE_FOUND = 1
_MAX_LINES, _MAX_COLUMNS = 60, 400


@click.command("stress", context_settings={"show_default": True})
@click.argument("name")
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="Repeat an earlier search.")
@click.option("--runs", type=click.IntRange(min=1), default=500, metavar="N", help="Inputs to try.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=10,
    metavar="SECONDS",
    help="Time for the program on each input.",
)
@click.option(
    "--max-size",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep sides and counts within N, for a slow program.",
)
@click.option(
    "--shrink-time",
    type=click.FloatRange(min=0),
    default=30,
    metavar="SECONDS",
    help="Time for making a failing input smaller.",
)
@click.option("--save", metavar="FILE", help="Keep the failing input in this file.")
@json_option
def command(
    name: str, program: tuple[str, ...], save: str | None, as_json: bool, **options: Any
) -> None:
    """Try COMMAND on generated inputs of the judge problem NAME, and compare it with clew.

    On a wrong answer, a crash or a time-out, shrink the input, print it with both outputs, and
    exit with 1. `clew judge` lists the names.
    """
    # The program has a session of its own, so these must end it as Ctrl-C does.
    for ending in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, ending), signal.default_int_handler)
    with stress.killing_orphans():
        report = stress.run(name, program, progress=sys.stderr.isatty(), **options)
    try:
        click.echo(json.dumps(asdict(report)) if as_json else _described(name, report))
    finally:
        if report.failure and save is not None:
            with write_whole(save) as file:
                file.write(report.failure.input.encode())
    if report.failure:
        raise click.exceptions.Exit(_FAILURE_FOUND)


def _described(name: str, report: stress.Report) -> str:
    failure = report.failure
    if failure is None:
        return f"{name}: no difference on {report.runs} inputs (seed {report.seed})"
    sections = {
        "Input" if failure.minimal else "Input (--shrink-time ran out)": failure.input,
        "clew's output": failure.expected,
        "The program's output": failure.output,
    }
    if failure.errors:
        sections["The program's errors"] = failure.errors
    headline = f"{name}: {failure.kind} on run {report.runs} (seed {report.seed}): {failure.detail}"
    return "\n\n".join(
        [headline, *(f"{title}:\n{_excerpt(text)}" for title, text in sections.items())]
    )


def _excerpt(text: str) -> str:
    """The start of a text, with anything that a terminal would act on spelled out."""
    lines = text.splitlines() or ["(nothing)"]
    shown = [
        "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in line[:_MAX_COLUMNS])
        + "..." * (len(line) > _MAX_COLUMNS)
        for line in lines[:_MAX_LINES]
    ]
    if len(lines) > _MAX_LINES:
        shown.append(f"... and {len(lines) - _MAX_LINES:,} more lines")
    return "\n".join(shown)
