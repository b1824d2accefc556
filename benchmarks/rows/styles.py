"""Everyday styles of move function, explored by clew and by a plain Python loop."""

from benchmarks.harness import Bench, Race, row
from benchmarks.styles import STYLES, count_states
from clew import search


@row("styles", cases=list(STYLES), goal=20)
def styles(_bench: Bench, name: str) -> Race:
    start, moves = STYLES[name]()
    return Race(
        lambda: search.explore(start, moves, threads=1).total,
        {"CPython": lambda: count_states(start, moves)},
        threads=(1, 1),
    )
