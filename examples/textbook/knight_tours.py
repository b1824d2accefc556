"""Count a knight's tours, by backtracking."""

import sys

import clew

KNIGHT = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]

tokens = iter(sys.stdin.read().split())


@clew.compiled
def tours(row, column, left):
    if left == 0:
        return 1
    seen[row][column] = True
    count = 0
    for dr, dc in KNIGHT:
        r, c = row + dr, column + dc
        if 0 <= r < n and 0 <= c < m and not seen[r][c]:
            count += tours(r, c, left - 1)
    seen[row][column] = False
    return count


for _ in range(int(next(tokens))):
    n, m, x, y = (int(next(tokens)) for _ in range(4))
    seen = [[False] * m for _ in range(n)]
    print(tours(x, y, n * m - 1))
