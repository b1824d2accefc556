"""List the permutations of 1 to n, by backtracking."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
order = []
used = [False] * (n + 1)


@clew.compiled
def extend():
    if len(order) == n:
        print(*order)
    for number in range(1, n + 1):
        if not used[number]:
            used[number] = True
            order.append(number)
            extend()
            order.pop()
            used[number] = False


extend()
