"""The problems of the checkpoints in `version1`, which release 0.2.0 saved midway.

Never edit the functions and values here: their code is fingerprinted.
"""

import dataclasses
import functools
import math
from collections import namedtuple
from itertools import pairwise

import numpy as np

import clew
from clew import backtrack, graph, search
from clew.grid import label
from clew.search import AnyOf

Hand = namedtuple("Hand", "spelt left")
COSTS = np.arange(81, dtype=np.int16).reshape(9, 9) ** 2 % 23
ENDS = AnyOf(40, 41)
WORDS = {"one": 1, "two": 2, "three": 3}
REGIONS = label(np.eye(3, dtype=bool))
RING = graph.Graph.from_edges([(node, (node + 1) % 7) for node in range(7)])


def spell(hand):
    for letter in sorted(hand.left):
        yield Hand(hand.spelt + letter, hand.left - {letter})


def extend(tour):
    return [(*tour, town) for town in range(9) if town not in tour]


def length(tour):
    return sum(int(COSTS[a, b]) for a, b in pairwise(tour))


@dataclasses.dataclass(frozen=True)
class Stairs:
    steps: tuple[int, ...]
    top: int = 24

    def moves(self, height):
        return [height + step for step in self.steps if height + step <= self.top]


@functools.cache
def ahead(node, by):
    return int(graph.distances(RING, node % 7)[by]) % 2 + by


def climb(height, by):
    return [height + step for step in sorted(WORDS.values()) if step <= by]


def with_clew(height):
    if height not in ENDS and height < 20 + int(REGIONS.labels.max()) and callable(label):
        yield from (height + ahead(height, 1), height + ahead(height, 2))


def huge(state):
    depth, number, byte = state
    return [(depth + 1, number * k, byte) for k in (3**20, 5**20)] if depth < 15 else []


def ring(node):
    return [(node * 3 + 1) % 30011, (node * 5 + 2) % 30011]


def flips(stack):
    return [clew.reverse(stack, 0, size) for size in range(2, len(stack) + 1)]


def labelled(word):
    return [(f"swap {i}", word[:i] + word[i + 1] + word[i] + word[i + 2 :], 1) for i in range(6)]


def is_tour(tour):
    return len(tour) == 9


CALLS = {
    "named": lambda **how: backtrack.count(
        Hand("", frozenset("abcdefgh")), spell, lambda hand: not hand.left, **how
    ),
    "route": lambda **how: backtrack.minimize(
        (0,), extend, is_tour, cost=length, order=length, route=True, **how
    ),
    "bound": lambda **how: backtrack.minimize(
        AnyOf((0,), (1,), (0,)), extend, is_tour, cost=length, bound=length, **how
    ),
    "method": lambda **how: backtrack.count(AnyOf(0, 1), Stairs((1, 2)).moves, 24, **how),
    "partial": lambda **how: backtrack.count(
        22, functools.partial(climb, by=3), ENDS, prune=lambda x: x > 41, canonical=abs, **how
    ),
    "memo": lambda **how: backtrack.count(
        500, ring, lambda x: x < 300, memo=True, max_depth=60, **how
    ),
    "clew": lambda **how: backtrack.count(0, with_clew, lambda x: x > math.floor(20.5), **how),
    "huge": lambda **how: backtrack.maximize(
        (0, 1, np.uint8(3)), huge, cost=lambda state: state[1] % 1009, **how
    ),
    "starts": lambda **how: search.explore(AnyOf(0, 7), ring, **how).sizes,
    "words": lambda **how: (
        search.explore("abcdefg", labelled, labelled=True, weighted=True, **how).sizes
    ),
    "depth": lambda **how: search.explore(tuple(range(9)), flips, 5, **how).sizes,
}
