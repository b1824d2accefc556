"""Push every box onto a target in the fewest steps: BFS, with the boxes as bits of an integer.

Output:
28 steps: DLLLUURDRDRRRUULDURUULDLLULD
"""

from collections.abc import Iterator

from clew import search

LEVEL = [
    "########",
    "#   #  #",
    "# $  $ #",
    "# .##. #",
    "# $ @$ #",
    "# .  . #",
    "########",
]
CELLS, WIDTH = "".join(LEVEL), len(LEVEL[0])
STEPS = (("U", -WIDTH), ("D", WIDTH), ("L", -1), ("R", 1))


def bits(symbol: str) -> int:
    return sum(1 << cell for cell, found in enumerate(CELLS) if found == symbol)


WALLS, TARGETS = bits("#"), bits(".")


def moves(state: tuple[int, int]) -> Iterator[tuple[str, tuple[int, int]]]:
    player, boxes = state
    for name, step in STEPS:
        ahead = player + step
        if not (WALLS | boxes) >> ahead & 1:
            yield name, (ahead, boxes)
        elif boxes >> ahead & 1 and not (WALLS | boxes) >> (ahead + step) & 1:
            yield name, (ahead, boxes ^ 1 << ahead ^ 1 << (ahead + step))


start = CELLS.index("@"), bits("$")
path = search.shortest_path(start, moves, lambda state: state[1] == TARGETS, labelled=True)
print(path.cost, "steps:", "".join(path.moves))
