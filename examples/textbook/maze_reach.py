"""Say whether two cells are joined, by depth-first search."""

import sys

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())


@clew.compiled
def reaches(row, column):
    if not (0 <= row < n and 0 <= column < n) or maze[row][column] == "#" or seen[row][column]:
        return False
    seen[row][column] = True
    if (row, column) == goal:
        return True
    return any(reaches(row + dr, column + dc) for dr, dc in SIDES)


for _ in range(int(next(tokens))):
    n = int(next(tokens))
    maze = [next(tokens) for _ in range(n)]
    seen = [[False] * n for _ in range(n)]
    start = int(next(tokens)), int(next(tokens))
    goal = int(next(tokens)), int(next(tokens))
    print("YES" if reaches(*start) else "NO")
