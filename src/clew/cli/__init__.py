"""The `clew` command. Each subcommand is the `command` of its own module, loaded when run."""

import errno
import io
import os
import sys
import warnings
from importlib import import_module
from typing import Any, NoReturn

import click

from clew._core.errors import InputError, LimitReached, MissingExtra

NO_SOLUTION, BAD_INPUT, LIMIT_REACHED, INTERRUPTED = 1, 2, 3, 130

# The summaries stand here so that `clew --help` imports no command.
_COMMANDS = {
    "path": "Find a shortest path on a map.",
    "regions": "Label and measure the connected regions of an image.",
    "distances": "Measure the distance to every cell of a map.",
    "graph": "Summarise a graph, or find its paths and components.",
    "toposort": "Order pairs so that each first comes before its second.",
    "sudoku": "Solve sudoku puzzles.",
    "tiles": "Solve a sliding-tile puzzle in the fewest moves.",
    "queens": "Count or place n queens.",
    "pack": "Pack weights into the fewest bins.",
    "judge": "Solve one of 26 classic judge problems.",
    "stress": "Find an input on which your judge solution goes wrong.",
    "warm": "Compile everything ahead of time.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"clew.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand, turning each way that it can fail into one line and a status."""
        _prepare_streams()
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # so that a failure to write is met here
        except (InputError, MissingExtra) as error:
            fail(str(error), BAD_INPUT)
        except OSError as error:
            if _is_closed_pipe(error):
                # The reader has all it wants. Python would complain again as it flushes at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(0)
            place = f"{error.filename}: " if error.filename else ""
            fail(f"{place}{error.strerror or error}", BAD_INPUT)
        except LimitReached as error:
            fail(str(error), LIMIT_REACHED)
        except MemoryError:
            fail("out of memory", LIMIT_REACHED)
        except KeyboardInterrupt:
            fail("interrupted", INTERRUPTED)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports writing to a closed pipe as an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            # Text and bytes share the stream, and a file of results should not vary by system.
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, newline="\n")


def fail(message: str, status: int) -> NoReturn:
    """End the command with one line on standard error."""
    click.echo(f"clew: {message}", err=True)
    raise click.exceptions.Exit(status)


@click.group("clew", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="clew")
def main() -> None:
    """Flood fill, shortest paths, state-space search and backtracking.

    A file name of -, or none, is standard input, and a .gz file opens as it is. Exit status:
    0 answered, 1 no solution, 2 bad input, 3 limit reached, 130 interrupted.
    """
    # Pillow warns of sizes that the readers check, and of damaged metadata.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    if sys.stderr.isatty():
        from clew._core.cache import miss_listeners

        def announce() -> None:
            miss_listeners.clear()
            # Not `click.echo`, which would bypass a progress line's hold on the stream.
            print("clew: compiling for first use; later runs start at once", file=sys.stderr)

        miss_listeners.append(announce)
