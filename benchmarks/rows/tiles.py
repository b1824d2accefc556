"""The 15-puzzle against MichaelKim/15puzzle, built as `15puzzle/bin/puzzle` in the peers folder."""

import csv
import math
import os
import re
import shutil
import subprocess
from itertools import count
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np

from benchmarks.harness import Bench, Race, Timed, row
from clew._run.limits import Budget
from clew.solvers import tiles
from clew.solvers.tiles import heuristic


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
    heuristic.large_tables(
        heuristic.mapping_for(4, 4, 15, heuristic.LARGE).partition, None, Budget()
    )


@row("tiles/tables", goal=1)
def tables(bench: Bench) -> Race:
    folder = bench.scratch / "tiles"
    tiles.solve([[1, 2], [0, 3]])

    def ours() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        heuristic._kept.clear()
        with mock.patch.dict(os.environ, CLEW_CACHE_DIR=str(folder)):
            prepare_tables()

    def theirs() -> Timed:
        shutil.rmtree(folder, ignore_errors=True)
        return Timed(None, sum(timings(run_peer(bench, folder, []))[:2]))

    bench.native("15puzzle/bin/puzzle")
    return Race(ours, {"15puzzle": theirs}, warm_up=False)  # tiles/korf100 checks them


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
    )


def neighbours(rows: int, columns: int) -> list[list[int]]:
    cells = list(np.ndindex(rows, columns))
    return [[at for at, near in enumerate(cells) if math.dist(cell, near) == 1] for cell in cells]


def shuffled(rows: int, columns: int, moves: int, random: Random) -> np.ndarray:
    """The goal after some random moves, none of which undoes the last."""
    near, board = neighbours(rows, columns), np.roll(np.arange(rows * columns), -1)
    blank = before = board.size - 1
    for _ in range(moves):
        blank, before = random.choice([cell for cell in near[blank] if cell != before]), blank
        board[before], board[blank] = board[blank], 0
    return board.reshape(rows, columns)


def plain_ida(start: np.ndarray) -> int:
    """The fewest moves, by textbook IDA* with Manhattan distance."""
    near, board = neighbours(*start.shape), start.ravel().tolist()
    cells = list(np.ndindex(start.shape))
    away = [[abs(a - c) + abs(b - d) for c, d in cells] for a, b in (cells[-1], *cells[:-1])]

    def reaches(blank: int, before: int, bound: int, left: int) -> bool:
        for cell in near[blank]:
            tile = board[cell]
            after = bound - away[tile][cell] + away[tile][blank]
            if cell != before and after < left:
                board[blank], board[cell] = tile, 0
                if after == 0 or reaches(cell, blank, after, left - 1):
                    return True
                board[blank], board[cell] = 0, tile
        return False

    bound = sum(away[tile][cell] for cell, tile in enumerate(board) if tile)
    return bound and next(n for n in count(bound, 2) if reaches(board.index(0), -1, bound, n))


@row("wide/tiles", cases=[(3, 3, 200), (2, 8, 36), (5, 5, 30)])
def other_shapes(bench: Bench, case: tuple[int, int, int]) -> Race:
    """A hundred boards of so many rows and columns, each shuffled by so many moves."""
    random = Random(0)
    boards = [shuffled(*case, random) for _ in range(100)]
    return Race(
        ours=lambda: [tiles.solve(board).cost for board in boards],
        peers={"plain Python": lambda: list(map(plain_ida, boards))},
    )
