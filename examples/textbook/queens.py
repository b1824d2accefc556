"""List the ways to place n queens, by backtracking."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
board = [["."] * n for _ in range(n)]
columns, rising, falling = [False] * n, [False] * (2 * n), [False] * (2 * n)


@clew.compiled
def place(row):
    if row == n:
        for line in board:
            print("".join(line))
        print()
        return
    for c in range(n):
        if not (columns[c] or rising[row + c] or falling[n + row - c]):
            board[row][c] = "Q"
            columns[c] = rising[row + c] = falling[n + row - c] = True
            place(row + 1)
            columns[c] = rising[row + c] = falling[n + row - c] = False
            board[row][c] = "."


place(0)
