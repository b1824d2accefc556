"""Permutation puzzles."""

import math
from itertools import combinations

from benchmarks.harness import Bench, Race, Skipped, row
from benchmarks.peak import peak_bytes
from clew import swap
from clew.solvers.permutation import Puzzle


def moves_of(kind: str, n: int) -> list[list[int]]:
    if kind == "lrx":
        return [[*range(1, n), 0], [n - 1, *range(n - 1)], [1, 0, *range(2, n)]]
    if kind == "swaps":
        return [list(swap(tuple(range(n)), *pair)) for pair in combinations(range(n), 2)]
    return [[*reversed(range(k)), *range(k, n)] for k in range(2, n + 1)]


@row(
    "permutation/explore",
    goal=10,
    cases=[("pancakes", 10), ("lrx", 11), ("two-colours", 24), ("swaps", 9)],
)
def explore(bench: Bench, case: tuple[str, int]) -> Race:
    try:
        cayleypy = bench.module("cayleypy")
    except Skipped:
        raise Skipped("needs CayleyPy: see docs/benchmarks/solvers.md") from None
    kind, n = case
    moves = moves_of(kind, n)
    start = [2 * place // n for place in range(n)] if kind == "two-colours" else list(range(n))
    definition = cayleypy.CayleyGraphDef.create(moves, central_state=start)
    graph = cayleypy.CayleyGraph(definition, device="cpu")
    peers = {"CayleyPy": lambda: graph.bfs().layer_sizes}
    if kind != "two-colours":
        peers["CayleyPy bfs_numpy"] = lambda: cayleypy.bfs_numpy(graph)
        peers["CayleyPy bfs_bitmask"] = lambda: cayleypy.bfs_bitmask(graph)
    return Race(lambda: Puzzle(dict(enumerate(moves))).explore(start).sizes, peers, threads=(2, 2))


@row("permutation/twelve-pancakes")
def twelve_pancakes(bench: Bench) -> Race:
    Puzzle(dict(enumerate(moves_of("pancakes", 8)))).explore(range(8))
    puzzle = Puzzle(dict(enumerate(moves_of("pancakes", 12))))
    return Race(
        ours=lambda: puzzle.explore(range(12)),
        peers={},
        agree=lambda ours, _: (ours.total, ours.sizes[14:]) == (math.factorial(12), [167]),
        figures=lambda _: {"peak": f"{peak_bytes(lambda: puzzle.explore(range(12))) / 1e6:.0f} MB"},
        warm_up=False,
    )


@row("permutation/solve")
def solve(bench: Bench) -> Race:
    moves = moves_of("pancakes", 12)
    start = [*range(1, 12, 2), *range(0, 12, 2)]

    def sorts(names: list[int], _: None) -> bool:
        state = start
        for name in names:
            state = [state[place] for place in moves[name]]
        return state == sorted(start)

    puzzle = Puzzle(dict(enumerate(moves)))
    return Race(
        lambda: puzzle.solve(start, range(12)),
        {},
        sorts,
        threads=(1, 1),
        figures=lambda names: {"flips": str(len(names))},
    )
