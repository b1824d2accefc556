"""Order the vertices of a graph, by Kahn's algorithm."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
successors = [[] for _ in range(n + 1)]
for _ in range(m):
    a, b = int(next(tokens)), int(next(tokens))
    successors[a].append(b)


@clew.compiled
def print_order():
    waiting = [0] * (n + 1)
    for heads in successors:
        for head in heads:
            waiting[head] += 1
    order = [node for node in range(1, n + 1) if waiting[node] == 0]
    for node in order:
        for head in successors[node]:
            waiting[head] -= 1
            if waiting[head] == 0:
                order.append(head)
    print(*order if len(order) == n else [-1])


print_order()
