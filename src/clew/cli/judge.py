"""`clew judge`."""

import json

import click

from clew import judge
from clew.cli.common.options import file_argument, json_option, time_limit_option
from clew.cli.common.progress import working
from clew.formats import read_text

_LIMIT = 256 << 20  # the largest original input is 11 MB


@click.command("judge")
@click.argument("name", required=False)
@file_argument
@time_limit_option
@json_option
def command(name: str | None, file: str, time_limit: float | None, as_json: bool) -> None:
    """Solve the classic judge problem NAME, in that judge's input and output formats.

    With no NAME, list the problems.
    """
    if name is None:
        summaries = {name: judge.find(name).summary for name in judge.NAMES}
        lines = (f"{name:17}{summary}" for name, summary in summaries.items())
        click.echo(json.dumps(summaries) if as_json else "\n".join(lines))
        return
    problem = judge.find(name)
    text = read_text(file, _LIMIT)
    if as_json:
        with working("solving"):
            answer = problem.solve(text, time_limit=time_limit)
        click.echo(json.dumps({"problem": name, "lines": answer.splitlines()}))
    else:
        with working("solving") as work:
            problem.print_answer(text, work.output(), time_limit=time_limit)
