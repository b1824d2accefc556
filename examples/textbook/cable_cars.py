"""Put cats into the fewest cable cars, by branch and bound."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n, capacity = int(next(tokens)), int(next(tokens))
cats = sorted((int(next(tokens)) for _ in range(n)), reverse=True)
loads = [0] * n
best = n


@clew.compiled
def place(i, used):
    global best
    if used >= best:
        return
    if i == n:
        best = used
        return
    for car in range(used + 1):
        if loads[car] + cats[i] <= capacity:
            loads[car] += cats[i]
            place(i + 1, max(used, car + 1))
            loads[car] -= cats[i]


place(0, 0)
print(best)
