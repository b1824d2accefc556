"""Measure the distance to the nearest 1, by breadth-first search from all of them."""

import sys
from collections import deque

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
matrix = [next(tokens) for _ in range(n)]


@clew.compiled
def print_distances():
    distance = [[0 if cell == "1" else -1 for cell in row] for row in matrix]
    queue = deque((r, c) for r in range(n) for c in range(m) if distance[r][c] == 0)
    while queue:
        row, column = queue.popleft()
        for dr, dc in SIDES:
            r, c = row + dr, column + dc
            if 0 <= r < n and 0 <= c < m and distance[r][c] < 0:
                distance[r][c] = distance[row][column] + 1
                queue.append((r, c))
    for line in distance:
        print(*line)


print_distances()
