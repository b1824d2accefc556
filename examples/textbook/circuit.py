"""Turn the fewest wires, by 0-1 breadth-first search."""

import sys
from collections import deque

import clew

DIAGONALS = [(-1, -1, "\\"), (-1, 1, "/"), (1, -1, "/"), (1, 1, "\\")]
FAR = 10**9

tokens = iter(sys.stdin.read().split())


@clew.compiled
def fewest_turns(board, rows, columns):
    turns = [[FAR] * (columns + 1) for _ in range(rows + 1)]
    turns[0][0] = 0
    queue = deque([(0, 0)])
    while queue:
        row, column = queue.popleft()
        for dr, dc, wire in DIAGONALS:
            r, c = row + dr, column + dc
            if 0 <= r <= rows and 0 <= c <= columns:
                must_turn = board[min(r, row)][min(c, column)] != wire
                if turns[row][column] + must_turn < turns[r][c]:
                    turns[r][c] = turns[row][column] + must_turn
                    if must_turn:
                        queue.append((r, c))
                    else:
                        queue.appendleft((r, c))
    return turns[rows][columns]


for _ in range(int(next(tokens))):
    height, width = int(next(tokens)), int(next(tokens))
    fewest = fewest_turns([next(tokens) for _ in range(height)], height, width)
    print("NO SOLUTION" if fewest == FAR else fewest)
