"""Solve a 15-puzzle in the fewest moves: A*, and IDA*, which needs almost no memory.

Output:
astar: 34 moves
ida: 34 moves
"""

from collections.abc import Iterator

import clew
from clew import search

Board = tuple[int, ...]
START = (6, 5, 2, 3, 12, 4, 8, 1, 10, 14, 13, 7, 9, 0, 15, 11)
GOAL = tuple(range(16))


def slides(board: Board) -> Iterator[Board]:
    hole = board.index(0)
    row, column = divmod(hole, 4)
    for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
        if 0 <= r < 4 and 0 <= c < 4:
            yield clew.swap(board, hole, 4 * r + c)


def manhattan(board: Board) -> int:
    return sum(
        abs(tile // 4 - cell // 4) + abs(tile % 4 - cell % 4)
        for cell, tile in enumerate(board)
        if tile
    )


for method in ("astar", "ida"):
    path = search.shortest_path(START, slides, GOAL, heuristic=manhattan, method=method)
    print(f"{method}: {path.cost} moves")
