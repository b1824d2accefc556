"""A naive Dijkstra, and the rules that any path must obey."""

import heapq
import itertools
import math

import numpy as np
import pytest


class Rules:
    def __init__(self, passable, moves="sides", cost=None, cut_corners=False):
        self.cost = np.ones(np.shape(passable)) if cost is None else np.asarray(cost, float)
        free = (np.asarray(passable) != 0) & np.isfinite(self.cost)
        self.free = set(map(tuple, np.argwhere(free).tolist()))
        name = moves if isinstance(moves, str) else None
        self.guarded = name in ("king", "octile") and not cut_corners
        self.octile = name == "octile"
        squares = {"sides": [1], "knight": [5]}.get(name, [1, 2, 3])
        box = itertools.product(range(-2, 3), repeat=free.ndim)
        named = [offset for offset in box if sum(x * x for x in offset) in squares]
        self.offsets = named if name else [tuple(offset) for offset in moves]

    def price(self, cell, near):
        """The cost of one step, or inf if it is not allowed."""
        offset = tuple(b - a for a, b in zip(cell, near, strict=True))
        touched = itertools.product(*zip(cell, near, strict=True)) if self.guarded else [near]
        if offset not in self.offsets or not self.free.issuperset(touched):
            return math.inf
        return float(self.cost[near]) * (math.hypot(*offset) if self.octile else 1)

    def distances(self, sources):
        found = np.full(self.cost.shape, math.inf)
        heap = sorted((0.0, cell) for cell in sources if cell in self.free)
        while heap:
            distance, cell = heapq.heappop(heap)
            if distance < found[cell]:
                found[cell] = distance
                for offset in self.offsets:
                    near = tuple(a + b for a, b in zip(cell, offset, strict=True))
                    if near in self.free and found[near] == math.inf:
                        heapq.heappush(heap, (distance + self.price(cell, near), near))
        return found

    def check(self, path, start, goal, least):
        """Assert that `path` is legal and costs `least`, or is None where that is inf."""
        if least == math.inf:
            assert path is None
            return
        cells = list(map(tuple, path.cells.tolist()))
        assert (cells[0], cells[-1]) == (tuple(start), tuple(goal))
        assert len(set(cells)) == len(cells)
        exactly = pytest.approx(least, rel=1e-12, abs=0)
        assert sum(itertools.starmap(self.price, itertools.pairwise(cells))) == exactly
        assert path.cost == exactly
