"""The heuristic of A*: what the way to the goals would cost on open ground at the least cost.

The taxicab, chessboard and octile distances, with any spacing, are each a weighted sum of the gaps
along the three axes, the lesser of each two of those, and the least of all three.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from clew._core.jit import inline
from clew.grid.paths.padded_grid import Geometry, PaddedGrid, locate
from clew.grid.paths.query import Query

#: The first and last coordinates of the box round the goals, and what the gaps to that box add up
#: to, going either way round the axis.
Span: TypeAlias = tuple[int, int, int]
#: Whether there is a heuristic; the weights of its seven terms; and a span for each axis.
Heuristic: TypeAlias = tuple[bool, tuple[float, ...], tuple[Span, ...]]

_NO_WAY_ROUND = 2**40
NO_HEURISTIC: Heuristic = False, (0.0,) * 7, ((0, 0, _NO_WAY_ROUND),) * 3

#: A cost that is still finite when multiplied by any count of steps.
HUGE = 1e290

# Of distances that agree between the ends, prefer one that is great along axes and diagonals alike.
_TIE_BREAKER = (0.002,) * 3 + (0.001,) * 4
_TERMS = [axes for count in (1, 2, 3) for axes in itertools.combinations(range(3), count)]


def heuristic_for(query: Query, inflation: float = 1.0) -> Heuristic:
    """Take whichever of the three distances is greatest between the first start and goal."""
    layout, rate = query.terrain.layout, query.terrain.min_cost * inflation
    gaps = _terms([0, *map(operator.sub, query.starts[0], query.goals[0])][-3:])
    terms = list(map(operator.add, gaps, _TIE_BREAKER))
    weights = max(_weights(layout), key=lambda it: sum(map(operator.mul, it, terms)))
    weights = [weight * rate for weight in weights]
    if not all(abs(weight) < HUGE for weight in weights):
        return NO_HEURISTIC
    spans = [(0, 0, _NO_WAY_ROUND)]
    axes = zip(zip(*query.goals, strict=True), layout.shape, layout.wrap, strict=True)
    for coordinates, side, wraps in axes:
        low, high = min(coordinates), max(coordinates)
        spans.append((low, high, side - (high - low) if wraps else _NO_WAY_ROUND))
    return True, tuple(weights), tuple(spans[-3:])


@functools.lru_cache(maxsize=64)
def _weights(layout: PaddedGrid) -> list[list[float]]:
    """Give the weights of each of the three distances, scaled so that no move beats it."""
    length_of, default = layout.moves.length_of, layout.moves.shortest
    sides = [length_of.get(offset, default) for offset in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
    one_step_along = [_terms([axis in axes for axis in range(3)]) for axes in _TERMS]
    moves = list(zip(map(_terms, layout.offsets.tolist()), layout.lengths.tolist(), strict=True))
    found = []
    for norm in (lambda *spans: sum(spans), lambda *spans: 1.0, math.hypot):
        lengths = [norm(*(sides[axis] for axis in axes)) for axes in _TERMS]
        weights = np.linalg.solve(np.array(one_step_along, float), lengths).tolist()
        spans = [(sum(map(operator.mul, weights, terms)), length) for terms, length in moves]
        rate = min((length / span for span, length in spans if span > 0), default=0.0)
        found.append([weight * rate for weight in weights])
    return found


def _terms(gaps: Sequence[int]) -> list[int]:
    deep, tall, wide = map(abs, gaps)
    pairs = min(deep, tall), min(deep, wide), min(tall, wide)
    return [deep, tall, wide, *pairs, min(pairs)]


@inline
def estimate(heuristic: Heuristic, index: int, geometry: Geometry) -> float:
    """Bound the cost from an index to the nearest goal."""
    exists, weights, spans = heuristic
    if not exists:
        return 0.0
    layer, row, column = locate(index, geometry)
    tall, wide = _gap(spans[1], row), _gap(spans[2], column)
    total = weights[1] * tall + weights[2] * wide + weights[5] * min(tall, wide)
    if geometry[0] > 1:
        deep = _gap(spans[0], layer)
        total += weights[0] * deep + weights[3] * min(deep, tall)
        total += weights[4] * min(deep, wide) + weights[6] * min(deep, tall, wide)
    return total


@inline
def _gap(span: Span, coordinate: int) -> int:
    low, high, both_ways = span
    gap = max(low - coordinate, coordinate - high, 0)
    return min(gap, both_ways - gap)
