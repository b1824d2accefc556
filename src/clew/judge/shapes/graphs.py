"""Formats of graphs. Vertices count from 1 in the text, and from 0 once read."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clew.formats import format_rows
from clew.judge.dice import Dice
from clew.judge.shapes.base import Shape, spans
from clew.judge.tokens import Tokens

Edges = NDArray[np.int64]
Network = tuple[int, Edges]
"""The number of vertices, and an (m, 2) array of edges."""


class Digraph(Shape[Network]):
    """The counts of vertices and of edges, each from 1 to `limit`, then the edges."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def read(self, tokens: Tokens) -> Network:
        n = tokens.integer("the number of vertices", 1)
        return n, _read_edges(tokens, n, tokens.integer("the number of edges"))

    def write(self, case: Network) -> str:
        n, edges = case
        return f"{n} {len(edges)}\n{format_rows(edges + 1).decode()}"

    def random(self, dice: Dice) -> Network:
        n, m = dice.count(1, self.limit), dice.count(1, self.limit)
        m = min(self.limit, m * dice.between(1, 2))
        edges = dice.rng.integers(0, n, (m, 2))
        if n > 1 and dice.chance(0.7):  # no cycles, and often a very long route
            edges[:, 0] = dice.rng.permutation(max(m, n - 1))[:m] % (n - 1)
            steps = dice.rng.integers(1, dice.choice([1, 3, n]), m, endpoint=True)
            edges[:, 1] = np.minimum(edges[:, 0] + steps, n - 1)
            if dice.chance(0.3):
                edges[dice.between(0, m - 1)] = dice.rng.integers(0, n, 2)
        names = np.arange(n)
        dice.rng.shuffle(names[dice.choice([slice(None), slice(1, -1), slice(1, -1)])])
        return n, names[edges]

    def simpler(self, case: Network) -> Iterator[Network]:
        n, edges = case
        yield from (other for other in _merged(n, edges) if len(other[1]))
        for span in spans(len(edges)):
            yield n, np.delete(edges, span, 0)


class Tree(Shape[Network]):
    """The count of vertices, at most `limit`, then one edge fewer."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def read(self, tokens: Tokens) -> Network:
        n = tokens.integer("the number of vertices", 1)
        return n, _read_edges(tokens, n, n - 1)

    def write(self, case: Network) -> str:
        n, edges = case
        return f"{n}\n{format_rows(edges + 1).decode()}"

    def random(self, dice: Dice) -> Network:
        n = dice.count(1, self.limit)
        children = np.arange(1, n)
        anywhere = dice.rng.integers(0, children)
        nearby = np.maximum(0, children - dice.rng.integers(1, 4, n - 1))
        path, star, binary = children - 1, children * 0, (children - 1) // 2
        parents = dice.choice([anywhere, anywhere, nearby, path, star, binary])
        edges = dice.rng.permuted(np.column_stack([parents, children]), axis=1)
        names = dice.rng.permutation(n) if dice.chance(0.7) else np.arange(n)
        return n, names[dice.rng.permutation(edges)]

    def simpler(self, case: Network) -> Iterator[Network]:
        n, edges = case
        return (_contracted(n, edges, span) for span in spans(n - 1, spare=0))


def _read_edges(tokens: Tokens, n: int, count: int) -> Edges:
    return tokens.integers(2 * count, "edge end", 1, n).reshape(count, 2) - 1


def _merged(n: int, edges: Edges) -> Iterator[Network]:
    """The graph without a run of vertices, and then with single edges contracted."""
    for span in spans(n):
        lost = span.stop - span.start
        kept = edges[((edges < span.start) | (edges >= span.stop)).all(axis=1)]
        yield n - lost, kept - lost * (kept >= span.stop)
    for span in spans(len(edges)):
        yield _contracted(n, edges, span)


def _contracted(n: int, edges: Edges, span: slice) -> Network:
    """Join the two ends of each edge in `span`, which keeps a tree a tree."""
    from clew import graph

    pieces = graph.components(graph.Graph.from_edges(edges[span], n=n))
    return pieces.count, pieces.labels[np.delete(edges, span, 0)].astype(np.int64)
