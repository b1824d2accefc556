"""Count the ponds, by breadth-first flood fill."""

import sys
from collections import deque

import clew

KING = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
field = [next(tokens) for _ in range(n)]


@clew.compiled
def count_ponds():
    seen = [[False] * m for _ in range(n)]
    count = 0
    queue = deque()
    for i in range(n):
        for j in range(m):
            if field[i][j] == "W" and not seen[i][j]:
                count += 1
                seen[i][j] = True
                queue.append((i, j))
                while queue:
                    row, column = queue.popleft()
                    for dr, dc in KING:
                        r, c = row + dr, column + dc
                        if 0 <= r < n and 0 <= c < m and field[r][c] == "W" and not seen[r][c]:
                            seen[r][c] = True
                            queue.append((r, c))
    return count


print(count_ponds())
