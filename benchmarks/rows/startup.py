"""Whole processes on small inputs, against one that only imports NumPy."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

from benchmarks.harness import Bench, Race, row

ROOT = Path(__file__).parents[2]
CLEW = ("-c", "from clew.cli import main; main()")
SEARCH = """
from clew import search
def flips(stack):
    for size in range(2, len(stack) + 1):
        yield stack[:size][::-1] + stack[size:]
print(search.explore(tuple(range(7)), flips, compile=True).total)
"""
SUDOKU = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
#: Python's arguments, the standard input, and some of the right output.
JOBS = {
    "import": (("-c", "import clew; print('done')"), "", "done"),
    "help": ((*CLEW, "--help"), "", "judge"),
    "path": ((*CLEW, "path"), "S..\n##.\nG..\n", "cost: 6"),
    "regions": ((*CLEW, "regions", "--count"), "0 1\n1 0\n", "2"),
    "graph": ((*CLEW, "graph", "path", "--from", "a", "--to", "c"), "a b 1\nb c 2\n", "cost: 3"),
    "sudoku": ((*CLEW, "sudoku"), SUDOKU, "534678912"),
    "pack": ((*CLEW, "pack", "--capacity", "10"), "5\n4\n3\n3\n3\n2\n", "2 bins"),
    "queens": ((*CLEW, "queens", "8"), "", "92"),
    "judge": ((*CLEW, "judge", "ponds"), "2 3 W.W W..", "2"),
    "search": (("-c", SEARCH), "", "5040"),
}


def race(name: str, settings) -> Race:
    def run(arguments, given=""):
        environment = {**os.environ, **settings()}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, input=given, env=environment, text=True)

    arguments, given, expected = JOBS[name]
    return Race(
        ours=lambda: run(arguments, given),
        peers={"import numpy": lambda: run(("-c", "import numpy"))},
        agree=lambda ours, _: expected in ours,
        threads=(1, 1),
    )


@row("startup/again", goal=1 / 2.5, cases=JOBS)
def run_before(bench: Bench, name: str) -> Race:
    return race(name, dict)


@row("startup/first", goal=1 / 6, cases=list(JOBS)[2:])
def first_use(bench: Bench, name: str) -> Race:
    """After `pip install .`, with a new, empty cache for every run."""
    installed = bench.scratch / "installed"
    if not installed.exists():
        with bench.setup("install"):
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
            subprocess.run([*pip, installed, ROOT], check=True)
    folders = (str(bench.scratch / f"cache-{name}-{number}") for number in count())
    return race(name, lambda: {"PYTHONPATH": str(installed), "CLEW_CACHE_DIR": next(folders)})
