"""Divide numbers into the fewest coprime groups, by branch and bound."""

import sys
from math import gcd

import clew

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
numbers = sorted((int(next(tokens)) for _ in range(n)), reverse=True)
groups = [[] for _ in range(n)]
best = n


@clew.compiled
def place(i, used):
    global best
    if used >= best:
        return
    if i == n:
        best = used
        return
    for g in range(used + 1):
        if all(gcd(numbers[i], other) == 1 for other in groups[g]):
            groups[g].append(numbers[i])
            place(i + 1, max(used, g + 1))
            groups[g].pop()


place(0, 0)
print(best)
