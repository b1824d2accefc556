"""Solve the 8-puzzle, by breadth-first search over boards written as strings."""

import sys
from collections import deque

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())


@clew.compiled
def fewest_moves(start):
    steps = {start: 0}
    queue = deque([start])
    while queue:
        board = queue.popleft()
        so_far = steps[board]
        if board == "12345678x":
            return so_far
        blank = board.index("x")
        for dr, dc in SIDES:
            r, c = blank // 3 + dr, blank % 3 + dc
            if 0 <= r < 3 and 0 <= c < 3:
                tiles = list(board)
                tiles[blank], tiles[3 * r + c] = tiles[3 * r + c], "x"
                after = "".join(tiles)
                if after not in steps:
                    steps[after] = so_far + 1
                    queue.append(after)
    return -1


print(fewest_moves("".join(tokens)))
