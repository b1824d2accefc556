"""Whole processes: small jobs against `import numpy`, and scripts against plain Python."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Bench, Race, row
from benchmarks.rows.judge import legal_inputs
from benchmarks.scripts import TEXTBOOK
from benchmarks.styles import STYLES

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
#: The textbook programs that take plain Python a second or more at the problem's limits.
LONG_PROGRAMS = ("knight-tours", "peaks-valleys", "maze-path", "matrix-distance", "circuit")

Settings = Callable[[], dict[str, str]]


def run(arguments, given: str = "", settings: Settings = dict) -> str:
    environment = {**os.environ, **settings()}
    for unusual in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        environment.pop(unusual, None)
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, input=given, env=environment, cwd=ROOT, text=True)


def newly_installed(bench: Bench) -> Settings:
    """The settings of a copy from `pip install .`, with a new, empty cache each time."""
    installed = bench.scratch / "installed"
    if not installed.exists():
        with bench.setup("install"):
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
            subprocess.run([*pip, installed, ROOT], check=True)
    return lambda: {
        "PYTHONPATH": str(installed),
        "CLEW_CACHE_DIR": tempfile.mkdtemp(dir=bench.scratch),
    }


def against_numpy(name: str, settings: Settings) -> Race:
    arguments, given, expected = JOBS[name]
    return Race(
        ours=lambda: run(arguments, given, settings),
        peers={"import numpy": lambda: run(("-c", "import numpy"))},
        agree=lambda ours, _: expected in ours,
        threads=(1, 1),
    )


def against_python(bench: Bench, ours: str, plain: str, given: str = "") -> Race:
    settings = newly_installed(bench)
    return Race(
        ours=lambda: run(("-c", ours), given, settings),
        peers={"CPython": lambda: run(("-c", plain), given)},
        threads=(1, 1),
    )


@row("startup/again", goal=1 / 2.5, cases=JOBS)
def run_before(bench: Bench, name: str) -> Race:
    return against_numpy(name, dict)


@row("startup/first", goal=1 / 6, cases=list(JOBS)[2:])
def first_use(bench: Bench, name: str) -> Race:
    return against_numpy(name, newly_installed(bench))


@row("startup/search", cases=list(STYLES))
def first_search(bench: Bench, name: str) -> Race:
    problem = f"from benchmarks import styles\nproblem = styles.STYLES[{name!r}]()\n"
    ours = "from clew import search\nprint(search.explore(*problem, threads=1).total)"
    return against_python(bench, problem + ours, problem + "print(styles.count_states(*problem))")


@row("startup/decorated", cases=LONG_PROGRAMS)
def first_decorated_call(bench: Bench, name: str) -> Race:
    """The peer is the same program without its lines that name clew."""
    program = (TEXTBOOK / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8")
    given = "1\n5 5 0 0" if name == "knight-tours" else legal_inputs(name, 1, 2)[-1]
    return against_python(bench, program, re.sub(r".*\bclew\b.*", "", program), given)
