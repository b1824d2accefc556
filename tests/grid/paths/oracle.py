"""A naive Dijkstra, the rules that any path must obey, and random problems."""

import heapq
import itertools
import math

import numpy as np
import pytest
from hypothesis import strategies as st


class Rules:
    def __init__(
        self, passable, moves="sides", cost=None, cut_corners=False, spacing=None, wrap=False
    ):
        self.cost = np.ones(np.shape(passable)) if cost is None else np.asarray(cost, float)
        free = (np.asarray(passable) != 0) & np.isfinite(self.cost)
        self.free = set(map(tuple, np.argwhere(free).tolist()))
        self.wrap = np.broadcast_to(wrap, free.ndim).tolist()
        name = moves if isinstance(moves, str) else None
        self.guarded = name in ("king", "octile") and not cut_corners
        squares = {"sides": [1], "knight": [5]}.get(name, [1, 2, 3])
        box = itertools.product(range(-2, 3), repeat=free.ndim)
        named = [offset for offset in box if sum(x * x for x in offset) in squares]
        self.lengths = dict.fromkeys(named if name else map(tuple, moves), 1)
        if isinstance(moves, dict):
            self.lengths = moves
        elif name == "octile" or spacing is not None:
            scale = 1 if spacing is None else spacing
            self.lengths = {it: math.hypot(*np.multiply(it, scale)) for it in self.lengths}
        self.is_unit = cost is None and spacing is None and name != "octile"
        self.is_unit &= not isinstance(moves, dict)
        self._edges = {}

    def moved(self, cell, offset):
        axes = zip(cell, offset, self.cost.shape, self.wrap, strict=True)
        return tuple((at + by) % side if wraps else at + by for at, by, side, wraps in axes)

    def edges(self, cell):
        """The cost of each allowed step to another cell."""
        if cell not in self._edges:
            self._edges[cell] = found = {}
            for offset, length in self.lengths.items():
                near = self.moved(cell, offset)
                touched = itertools.product(*zip(cell, near, strict=True)) if self.guarded else []
                if near != cell and self.free.issuperset([cell, near, *touched]):
                    found[near] = min(float(self.cost[near]) * length, found.get(near, math.inf))
        return self._edges[cell]

    def price(self, cell, near):
        return self.edges(cell).get(near, math.inf)

    def onward(self, reverse):
        """A function that gives the edges of a search, which in reverse runs against the moves."""
        if not reverse:
            return self.edges
        backwards = {cell: {} for cell in self.free}
        for cell in self.free:
            for near, price in self.edges(cell).items():
                backwards[near][cell] = price
        return backwards.__getitem__

    def distances(self, sources, reverse=False):
        starts = sources if isinstance(sources, dict) else dict.fromkeys(sources, 0.0)
        found, edges = np.full(self.cost.shape, math.inf), self.onward(reverse)
        heap = sorted((start, cell) for cell, start in starts.items() if cell in self.free)
        while heap:
            distance, cell = heapq.heappop(heap)
            if distance < found[cell]:
                found[cell] = distance
                for near, price in edges(cell).items():
                    heapq.heappush(heap, (distance + price, near))
        return found

    def check(self, path, start, goal, least, starting_cost=0):
        """Assert that `path` is legal and costs `least`, or is None where that is inf."""
        if least == math.inf:
            assert path is None
            return
        cells = list(map(tuple, path.cells.tolist()))
        assert (cells[0], cells[-1]) == (tuple(start), tuple(goal))
        assert len(set(cells)) == len(cells)
        exactly = pytest.approx(least, rel=1e-11, abs=0)
        prices = itertools.starmap(self.price, itertools.pairwise(cells))
        assert sum(prices, starting_cost) == exactly
        assert path.cost == exactly


COSTS = {
    "none": lambda rng, shape: None,
    "zero-one": lambda rng, shape: rng.random(shape) < 0.5,
    "small": lambda rng, shape: rng.integers(1, 10, shape).astype(">i2"),
    "large": lambda rng, shape: rng.integers(0, 2**40, shape),
    "real": lambda rng, shape: rng.random(shape),
    "single": lambda rng, shape: rng.choice(np.float32([-0.0, 1, 1.5, 2]), shape),
    "wild": lambda rng, shape: 10 ** rng.uniform(-12, 12, shape),
    "soft": lambda rng, shape: rng.choice([1, 2, 3, 2000, 1e17], shape),
    "huge": lambda rng, shape: rng.choice([1e302, 1e303], shape),
    "tiny": lambda rng, shape: rng.choice([1e-305, 1e-300], shape),
    "walls": lambda rng, shape: rng.choice([0, 0.5, 3, math.inf], shape),
    "free": lambda rng, shape: np.zeros(shape),
}
LAYOUTS = [
    lambda array: array,
    np.asfortranarray,
    lambda array: np.repeat(array * -2.5, 2, axis=-1)[..., ::2],
    lambda array: array.astype(">i4"),
    lambda array: (array * np.uint8(6)).view(bool),
    lambda array: array.tolist(),
]


@st.composite
def problems(draw, costs=tuple(COSTS), plain=False):
    """A map, options and three cells. A plain problem has no spacing, and does not wrap."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    ndim = draw(st.sampled_from([2, 2, 3]))
    shape = tuple(rng.integers(1, 14 if ndim == 2 else 6, ndim).tolist())
    passable = rng.random(shape) < draw(st.sampled_from([0.6, 0.8, 1]))
    listed = rng.integers(-3, 4, (rng.integers(0, 12), ndim)).tolist()
    priced = {tuple(offset): float(rng.choice([0, 0.5, 1, 3, 7])) for offset in listed}
    moves = draw(st.sampled_from(["sides", "king", "octile", "knight", listed, priced]))
    cost = COSTS[draw(st.sampled_from(["none", "none", *costs]))](rng, shape)
    if cost is not None and cost.dtype != bool:  # what a wall costs must not matter
        rubbish = [math.nan, -math.nan, -1, -1e9, -math.inf] if cost.dtype.kind == "f" else [-1]
        cost[~passable] = rng.choice(rubbish, shape)[~passable]
    options = {"moves": moves, "cost": cost, "cut_corners": draw(st.booleans())}
    if not plain and rng.random() < 0.3:
        options["wrap"] = tuple(rng.random(ndim) < 0.7)
    if not plain and moves is not priced and rng.random() < 0.3:
        options["spacing"] = 0.05 if rng.random() < 0.4 else rng.choice([0.3, 1, 2, 7], ndim)
    cells = list(map(tuple, rng.integers(0, shape, (3, ndim)).tolist()))
    return draw(st.sampled_from(LAYOUTS))(passable), options, cells
