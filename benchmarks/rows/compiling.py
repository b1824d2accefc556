"""What it costs to compile a move function, and to use it again."""

import sys
import tempfile

from benchmarks.harness import Bench, Race, Timed, output_of, row

_MEASURE = """
import os, sys, time
os.environ["CLEW_CACHE_DIR"] = sys.argv[2]
import llvmlite.binding
import clew
from clew._compile.runtime.program import prepare
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]
WALLS = {(0, 0), (4, 4)}

def pancakes(stack):
    for k in range(2, len(stack) + 1):
        yield stack[:k][::-1] + stack[k:]

def tiles(board):
    hole = board.index(0)
    row, column = divmod(hole, 4)
    near = [(row + down, column + right) for down, right in SIDES]
    return [clew.swap(board, hole, 4 * r + c) for r, c in near if 0 <= r < 4 and 0 <= c < 4]

def sokoban(state):
    (r, c), boxes = state
    for down, right in SIDES:
        ahead, beyond = (r + down, c + right), (r + 2 * down, c + 2 * right)
        if ahead not in WALLS and ahead not in boxes:
            yield ahead, boxes
        elif ahead in boxes and beyond not in WALLS and beyond not in boxes:
            yield ahead, tuple(sorted(set(boxes) - {ahead} | {beyond}))

moves = globals()[sys.argv[1]]
start = ((1, 1), ((2, 2), (3, 3))) if moves is sokoban else tuple(range(16))

def step(state):
    for child in moves(state):
        yield (child,)

for _ in range(2):
    began = time.perf_counter()
    program = prepare(step, [start])
    program.load()
    print(time.perf_counter() - began)
"""


@row("compiling", cases=["pancakes", "tiles", "sokoban"])
def compiling(_bench: Bench, name: str) -> Race:
    """The time is for checking and compiling in a fresh process, with an empty cache."""

    def measure() -> Timed:
        with tempfile.TemporaryDirectory() as folder:
            command = (sys.executable, "-c", _MEASURE, name, folder)
            cold, warm = ([*map(float, output_of(*command).split())] for _ in range(2))
        return Timed(warm, cold[0])

    def figures(warm: list[float]) -> dict[str, str]:
        return {"next process": f"{1000 * warm[0]:.0f} ms", "next call": f"{1000 * warm[1]:.2f} ms"}

    return Race(measure, {}, agree=lambda *_: True, figures=figures, threads=(1, 1), warm_up=False)
