"""`clew warm`."""

import time

import click

from clew._core import cache
from clew._core.errors import InputError
from clew._core.files import write_whole
from clew._core.kernels import catalogue
from clew._run.threads import thread_count
from clew.cli.common.progress import working

_SHARED = ("clew._core", "clew.formats")
#: The packages whose kernels each area uses, besides those.
_AREAS = {
    "backtrack": ("clew.backtrack",),
    "graph": ("clew.graph", "clew.nx_backend"),
    "judge": ("clew",),
    "packing": ("clew.solvers.packing", "clew.solvers.permutation", "clew.solvers.tours"),
    "paths": ("clew.grid",),
    "queens": ("clew.solvers.queens",),
    "regions": ("clew.grid.regions",),
    "search": ("clew.search",),
    "sudoku": ("clew.solvers.sudoku",),
    "tiles": ("clew.solvers.tiles",),
}


@click.command("warm")
@click.argument("areas", nargs=-1, type=click.Choice(list(_AREAS)))
def command(areas: tuple[str, ...]) -> None:
    """Compile ahead of time, so that no first use has to wait: everything, or the areas named."""
    try:
        folder = cache.made_folder()
        with write_whole(folder / "probe", durable=False):
            pass
        (folder / "probe").unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"the cache is unusable: {error}; CLEW_CACHE_DIR picks its folder"
        ) from None
    packages = _SHARED + tuple(package for area in areas or _AREAS for package in _AREAS[area])
    wanted = [each for each in catalogue.read() if each.module.startswith(packages)]
    began = time.perf_counter()
    with working("compiling") as work:
        for fraction in catalogue.compile_missing(wanted, thread_count(None)):
            work.fraction = fraction
    click.echo(f"{len(wanted)} kernels: ready in {time.perf_counter() - began:.1f} s")
    click.echo(f"The cache is in {folder.parent}")
