"""Count the peaks and valleys, by flooding each region of one height."""

import sys
from collections import deque

import clew

KING = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
heights = [[int(next(tokens)) for _ in range(n)] for _ in range(n)]


@clew.compiled
def count_peaks_and_valleys():
    seen = [[False] * n for _ in range(n)]
    peaks = valleys = 0
    queue = deque()
    for i in range(n):
        for j in range(n):
            if seen[i][j]:
                continue
            seen[i][j] = True
            queue.append((i, j))
            height = heights[i][j]
            has_higher = has_lower = False
            while queue:
                row, column = queue.popleft()
                for dr, dc in KING:
                    r, c = row + dr, column + dc
                    if 0 <= r < n and 0 <= c < n:
                        has_higher |= heights[r][c] > height
                        has_lower |= heights[r][c] < height
                        if heights[r][c] == height and not seen[r][c]:
                            seen[r][c] = True
                            queue.append((r, c))
            peaks += not has_higher
            valleys += not has_lower
    return peaks, valleys


print(*count_peaks_and_valleys())
