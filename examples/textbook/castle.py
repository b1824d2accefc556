"""Count the rooms and measure the largest, by depth-first flood fill."""

import sys

import clew

DOORS = [(1, 0, -1), (2, -1, 0), (4, 0, 1), (8, 1, 0)]  # a wall's bit, and the step through it

tokens = iter(sys.stdin.read().split())
m, n = int(next(tokens)), int(next(tokens))
walls = [[int(next(tokens)) for _ in range(n)] for _ in range(m)]
seen = [[False] * n for _ in range(m)]


@clew.compiled
def room_size(row, column):
    seen[row][column] = True
    size = 1
    for bit, dr, dc in DOORS:
        if not walls[row][column] & bit and not seen[row + dr][column + dc]:
            size += room_size(row + dr, column + dc)
    return size


@clew.compiled
def room_sizes():
    return [room_size(r, c) for r in range(m) for c in range(n) if not seen[r][c]]


sizes = room_sizes()
print(len(sizes))
print(max(sizes))
