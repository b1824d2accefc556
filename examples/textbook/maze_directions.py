"""Spell the first shortest route through a maze, by breadth-first search."""

import sys
from collections import deque

import clew

MOVES = [("D", 1, 0), ("L", 0, -1), ("R", 0, 1), ("U", -1, 0)]

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
maze = [next(tokens) for _ in range(n)]


@clew.compiled
def directions():
    came_by = [[-1] * m for _ in range(n)]
    came_by[0][0] = 0
    queue = deque([(0, 0)])
    while queue:
        row, column = queue.popleft()
        for move, (_, dr, dc) in enumerate(MOVES):
            r, c = row + dr, column + dc
            if 0 <= r < n and 0 <= c < m and maze[r][c] == "0" and came_by[r][c] < 0:
                came_by[r][c] = move
                queue.append((r, c))
    letters = []
    row, column = n - 1, m - 1
    while row or column:
        letter, dr, dc = MOVES[came_by[row][column]]
        letters.append(letter)
        row, column = row - dr, column - dc
    return "".join(reversed(letters))


route = directions()
print(route)
print(len(route))
