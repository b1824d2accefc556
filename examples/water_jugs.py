"""Measure 4 litres with a 3-litre jug and a 5-litre jug: BFS with labelled moves.

Output:
fill large: (0, 5)
pour large into small: (3, 2)
empty small: (0, 2)
pour large into small: (2, 0)
fill large: (2, 5)
pour large into small: (3, 4)
"""

from collections.abc import Iterator

from clew import search

SMALL, LARGE, WANTED = 3, 5, 4
Jugs = tuple[int, int]


def moves(jugs: Jugs) -> Iterator[tuple[str, Jugs]]:
    small, large = jugs
    yield "fill small", (SMALL, large)
    yield "fill large", (small, LARGE)
    yield "empty small", (0, large)
    yield "empty large", (small, 0)
    poured = min(small, LARGE - large)
    yield "pour small into large", (small - poured, large + poured)
    poured = min(large, SMALL - small)
    yield "pour large into small", (small + poured, large - poured)


path = search.shortest_path((0, 0), moves, lambda jugs: WANTED in jugs, labelled=True)
for move, jugs in zip(path.moves, path.states[1:], strict=True):
    print(f"{move}: {jugs}")
