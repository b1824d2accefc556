"""Compile bin packing, knight's tours and permutation puzzles."""

from clew.solvers import packing, permutation, tours


def warm() -> None:
    packing.pack([5, 4, 3, 3, 3, 2], 10)
    _warm_branching()
    tours.count(5, 7, (0, 0))
    tours.first(8, 8, (0, 0))
    ring = permutation.Puzzle({"turn": [*range(1, 8), 0], "swap": [1, 0, *range(2, 8)]})
    ring.solve(range(8), range(7, -1, -1))
    ring.explore(range(8))
    ring.explore("aaaabbbb")


def _warm_branching() -> None:
    """Sixty bins of three items, all exactly full, are beyond the quick methods."""
    pairs = [(380 + 37 * step % 110, 250 + step * step % 53) for step in range(60)]
    packing.pack([size for pair in pairs for size in (*pair, 1000 - sum(pair))], 1000)
