"""Count a knight's jumps from K to H, by breadth-first search."""

import sys
from collections import deque

import clew

KNIGHT = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]

tokens = iter(sys.stdin.read().split())
width, height = int(next(tokens)), int(next(tokens))
field = [next(tokens) for _ in range(height)]


@clew.compiled
def fewest_jumps(start):
    jumps = [[-1] * width for _ in range(height)]
    jumps[start[0]][start[1]] = 0
    queue = deque([start])
    while queue:
        row, column = queue.popleft()
        if field[row][column] == "H":
            return jumps[row][column]
        for dr, dc in KNIGHT:
            r, c = row + dr, column + dc
            if 0 <= r < height and 0 <= c < width and field[r][c] != "*" and jumps[r][c] < 0:
                jumps[r][c] = jumps[row][column] + 1
                queue.append((r, c))
    return -1


print(fewest_jumps(divmod("".join(field).index("K"), width)))
