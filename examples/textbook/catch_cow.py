"""Turn N into K in the fewest moves, by breadth-first search."""

import sys
from collections import deque

import clew

tokens = iter(sys.stdin.read().split())


@clew.compiled
def fewest_moves(start, goal):
    top = 2 * max(start, goal) + 2
    steps = [-1] * top
    steps[start] = 0
    queue = deque([start])
    while steps[goal] < 0:
        x = queue.popleft()
        for y in (x - 1, x + 1, 2 * x):
            if 0 <= y < top and steps[y] < 0:
                steps[y] = steps[x] + 1
                queue.append(y)
    return steps[goal]


print(fewest_moves(int(next(tokens)), int(next(tokens))))
