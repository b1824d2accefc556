"""The options that save a drawing: `--plot` and `--replay`."""

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from clew._core.errors import InputError
from clew._core.optional import require
from clew.cli.common.options import Command


def plot_option(what: str) -> Callable[[Command], Command]:
    return _option("plot", "FILE.png", f"Save a picture of {what}.")


def replay_option(what: str) -> Callable[[Command], Command]:
    return _option("replay", "FILE.html", f"Save a page that plays {what}.")


def _option(name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """Add an option whose file is checked first, so that no long search is lost to a bad name."""

    def add(command: Command) -> Command:
        @click.option(f"--{name}", metavar=metavar, help=help)
        @functools.wraps(command)
        def checked(**given: Any) -> None:
            if given[name] is not None:
                others = [it for key, it in given.items() if key != name and isinstance(it, str)]
                _check(name, given[name], others)
            command(**given)

        return checked

    return add


def _check(name: str, target: str, others: list[str]) -> None:
    from clew import draw, formats

    (draw.Picture if name == "plot" else draw.Replay).check_name(target)
    if name == "plot":
        require("PIL.Image", extra="images")
    if not os.path.isdir(os.path.dirname(target) or "."):
        raise InputError(f"--{name} {target}: there is no such folder")
    if os.path.exists(target):
        maps = [
            it for it in others if it.lower().endswith((".yaml", ".yml")) and os.path.isfile(it)
        ]
        others = [*others, *(str(formats.ros_image_path(it)) for it in maps)]
    if any(_is_same_file(target, other) for other in others):
        raise InputError(f"--{name} {target} would overwrite a file that this command uses")


def _is_same_file(target: str, other: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(target), os.fstat(0) if other == "-" else os.stat(other))
    return os.path.realpath(target) == os.path.realpath(other)
