"""Print a shortest route through a maze, by breadth-first search from its end."""

import sys
from collections import deque

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
maze = [[int(next(tokens)) for _ in range(n)] for _ in range(n)]


@clew.compiled
def print_route():
    came_by = [[-1] * n for _ in range(n)]  # the place in SIDES of the step into each cell
    came_by[-1][-1] = 0
    queue = deque([(n - 1, n - 1)])
    while queue:
        row, column = queue.popleft()
        for side, (dr, dc) in enumerate(SIDES):
            r, c = row + dr, column + dc
            if 0 <= r < n and 0 <= c < n and maze[r][c] == 0 and came_by[r][c] < 0:
                came_by[r][c] = side
                queue.append((r, c))
    row = column = 0
    while (row, column) != (n - 1, n - 1):
        print(row, column)
        dr, dc = SIDES[came_by[row][column]]
        row, column = row - dr, column - dc
    print(row, column)


print_route()
