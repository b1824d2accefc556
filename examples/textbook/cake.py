"""Find the cake with the least surface, by branch and bound."""

import sys
from math import isqrt

import clew

tokens = iter(sys.stdin.read().split())
n, m = int(next(tokens)), int(next(tokens))
best = NO_CAKE = 10**9


@clew.compiled
def stack(layers, volume, radius, height, area):
    global best
    if layers == 0:
        if volume == 0:
            best = min(best, area)
        return
    if area + 2 * volume // radius >= best:
        return
    spare = volume - (layers * (layers - 1) // 2) ** 2
    for r in range(radius - 1, layers - 1, -1):
        top = r * r if layers == m else 0
        for h in range(min(height - 1, spare // (r * r)), layers - 1, -1):
            stack(layers - 1, volume - r * r * h, r, h, area + 2 * r * h + top)


stack(m, n, isqrt(n) + 1, n + 1, 0)
print(0 if best == NO_CAKE else best)
