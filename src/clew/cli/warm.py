"""`clew warm`."""

import os
import pkgutil
import time
from importlib import import_module

import click

from clew._core import cache
from clew._core.errors import InputError
from clew.cli import warmers
from clew.cli.common.progress import working

_AREAS = [module.name for module in pkgutil.iter_modules(warmers.__path__)]


@click.command("warm")
@click.argument("areas", nargs=-1, type=click.Choice(_AREAS))
def command(areas: tuple[str, ...]) -> None:
    """Compile ahead of time, so that no first use has to wait: everything, or the areas named."""
    try:
        folder = cache.made_folder()
        # Not `tempfile`, which on Windows keeps trying new names in a folder that is shut.
        probe = folder / f".probe-{os.getpid()}"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(
            f"nothing can be kept in the cache: {error}; CLEW_CACHE_DIR picks the folder"
        ) from None
    for area in areas or _AREAS:
        began = time.perf_counter()
        with working(f"compiling {area}"):
            import_module(f"{warmers.__name__}.{area}").warm()
        click.echo(f"{area}: ready in {time.perf_counter() - began:.1f} s")
    click.echo(f"The cache is in {folder}")
