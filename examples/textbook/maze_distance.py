"""Count the steps through a maze, by breadth-first search."""

import sys
from collections import deque

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
maze = [[int(next(tokens)) for _ in range(m)] for _ in range(n)]


@clew.compiled
def fewest_steps():
    steps = [[-1] * m for _ in range(n)]
    steps[0][0] = 0
    queue = deque([(0, 0)])
    while queue:
        row, column = queue.popleft()
        for dr, dc in SIDES:
            r, c = row + dr, column + dc
            if 0 <= r < n and 0 <= c < m and maze[r][c] == 0 and steps[r][c] < 0:
                steps[r][c] = steps[row][column] + 1
                queue.append((r, c))
    return steps[-1][-1]


print(fewest_steps())
