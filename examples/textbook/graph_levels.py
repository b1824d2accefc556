"""Count the edges from vertex 1 to vertex n, by breadth-first search."""

import sys
from collections import deque

import clew

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
successors = [[] for _ in range(n + 1)]
for _ in range(m):
    a, b = int(next(tokens)), int(next(tokens))
    successors[a].append(b)


@clew.compiled
def fewest_edges():
    steps = [-1] * (n + 1)
    steps[1] = 0
    queue = deque([1])
    while queue:
        node = queue.popleft()
        for near in successors[node]:
            if steps[near] < 0:
                steps[near] = steps[node] + 1
                queue.append(near)
    return steps[n]


print(fewest_edges())
