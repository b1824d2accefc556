"""Find a tree's centroid, by depth-first search."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
neighbours = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    a, b = int(next(tokens)), int(next(tokens))
    neighbours[a].append(b)
    neighbours[b].append(a)
best = n


@clew.compiled
def size_below(node, parent):
    global best
    size, heaviest = 1, 0
    for child in neighbours[node]:
        if child != parent:
            below = size_below(child, node)
            size += below
            heaviest = max(heaviest, below)
    best = min(best, max(heaviest, n - size))
    return size


size_below(1, 0)
print(best)
