"""The 15-puzzle against MichaelKim/15puzzle, built as `15puzzle/bin/puzzle` in the peers folder."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import Bench, Race, Timed, row
from clew._run.budget import Budget
from clew.solvers import tiles
from clew.solvers.tiles import _guide


def run_peer(bench: Bench, folder: Path, boards: list[np.ndarray]) -> str:
    """Run the peer with its 6-6-3 tables, which it keeps under `folder`."""
    (folder / "databases").mkdir(parents=True, exist_ok=True)
    command = [
        bench.native("15puzzle/bin/puzzle"),
        "-d",
        bench.native("15puzzle/databases/663-reg"),
    ]
    given = " ".join(map(str, [4, 4, len(boards), *np.ravel(boards)]))
    return subprocess.run(
        command, input=given, cwd=folder, capture_output=True, text=True, check=True
    ).stdout


def timings(output: str) -> list[float]:
    return [float(seconds) for seconds in re.findall(r"Time elapsed: ([\d.e+-]+)", output)]


def prepare_tables() -> None:
    _guide.large_tables(_guide.fit_for(4, 4, 15, _guide.LARGE).layout, None, Budget())
    _guide.detours_for(4, 4, thorough=True)


@row("tiles/tables", goal=1)
def tables(bench: Bench) -> Race:
    folder = bench.scratch / "tiles"
    tiles.solve([[1, 2], [0, 3]])

    def ours() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _guide._kept.clear()
        _guide.detours_for.cache_clear()
        with mock.patch.dict(os.environ, CLEW_CACHE_DIR=str(folder)):
            prepare_tables()

    def theirs() -> Timed:
        shutil.rmtree(folder, ignore_errors=True)
        return Timed(None, sum(timings(run_peer(bench, folder, []))[:2]))

    bench.native("15puzzle/bin/puzzle")
    return Race(ours, {"15puzzle": theirs}, warm_up=False, note="tiles/korf100 checks them")


@row("tiles/korf100", goal=15)
def korf100(bench: Bench) -> Race:
    with bench.data("tiles/korf100.csv").open() as file:
        records = list(csv.DictReader(file))
    # Turn Korf's blank-first boards into their equals for the blank-last goal.
    boards = [-np.array(each["tiles"].split()[::-1], int).reshape(4, 4) % 16 for each in records]
    published = [int(each["optimal"]) for each in records]
    prepare_tables()

    def theirs() -> Timed:
        output = run_peer(bench, bench.scratch / "tiles", boards)
        return Timed([int(n) for n in re.findall(r"Solution: (\d+)", output)], timings(output)[-1])

    return Race(
        ours=lambda: [tiles.solve(board).cost for board in boards],
        peers={"15puzzle": theirs},
        agree=lambda ours, theirs: ours == theirs == published,
        note="tables: see tiles/tables",
    )
