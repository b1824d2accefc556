"""Formats of graphs. Vertices count from 1 in the text, and from 0 once read."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clew.formats import format_rows
from clew.judge.inputs.base import InputFormat, spans
from clew.judge.random_source import RandomSource
from clew.judge.tokens import Tokens

Edges = NDArray[np.int64]
EdgeList = tuple[int, Edges]
"""The number of vertices, and an (m, 2) array of edges."""


class Digraph(InputFormat[EdgeList]):
    """The counts of vertices and of edges, each from 1 to `limit`, then the edges."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def read(self, tokens: Tokens) -> EdgeList:
        n = tokens.integer("the number of vertices", 1)
        return n, _read_edges(tokens, n, tokens.integer("the number of edges"))

    def write(self, case: EdgeList) -> str:
        n, edges = case
        return f"{n} {len(edges)}\n{format_rows(edges + 1).decode()}"

    def random(self, source: RandomSource) -> EdgeList:
        n, m = source.count(1, self.limit), source.count(1, self.limit)
        m = min(self.limit, m * source.between(1, 2))
        edges = source.rng.integers(0, n, (m, 2))
        if n > 1 and source.chance(0.7):  # no cycles, and often a very long route
            edges[:, 0] = source.rng.permutation(max(m, n - 1))[:m] % (n - 1)
            steps = source.rng.integers(1, source.choice([1, 3, n]), m, endpoint=True)
            edges[:, 1] = np.minimum(edges[:, 0] + steps, n - 1)
            if source.chance(0.3):
                edges[source.between(0, m - 1)] = source.rng.integers(0, n, 2)
        names = np.arange(n)
        source.rng.shuffle(names[source.choice([slice(None), slice(1, -1), slice(1, -1)])])
        return n, names[edges]

    def simpler(self, case: EdgeList) -> Iterator[EdgeList]:
        n, edges = case
        yield from (other for other in _merged(n, edges) if len(other[1]))
        for span in spans(len(edges)):
            yield n, np.delete(edges, span, 0)


class Tree(InputFormat[EdgeList]):
    """The count of vertices, at most `limit`, then one edge fewer."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def read(self, tokens: Tokens) -> EdgeList:
        n = tokens.integer("the number of vertices", 1)
        return n, _read_edges(tokens, n, n - 1)

    def write(self, case: EdgeList) -> str:
        n, edges = case
        return f"{n}\n{format_rows(edges + 1).decode()}"

    def random(self, source: RandomSource) -> EdgeList:
        n = source.count(1, self.limit)
        children = np.arange(1, n)
        anywhere = source.rng.integers(0, children)
        nearby = np.maximum(0, children - source.rng.integers(1, 4, n - 1))
        path, star, binary = children - 1, children * 0, (children - 1) // 2
        parents = source.choice([anywhere, anywhere, nearby, path, star, binary])
        edges = source.rng.permuted(np.column_stack([parents, children]), axis=1)
        names = source.rng.permutation(n) if source.chance(0.7) else np.arange(n)
        return n, names[source.rng.permutation(edges)]

    def simpler(self, case: EdgeList) -> Iterator[EdgeList]:
        n, edges = case
        return (_contracted(n, edges, span) for span in spans(n - 1, spare=0))


def _read_edges(tokens: Tokens, n: int, count: int) -> Edges:
    return tokens.integers(2 * count, "edge end", 1, n).reshape(count, 2) - 1


def _merged(n: int, edges: Edges) -> Iterator[EdgeList]:
    """The graph without a run of vertices, and then with single edges contracted."""
    for span in spans(n):
        lost = span.stop - span.start
        kept = edges[((edges < span.start) | (edges >= span.stop)).all(axis=1)]
        yield n - lost, kept - lost * (kept >= span.stop)
    for span in spans(len(edges)):
        yield _contracted(n, edges, span)


def _contracted(n: int, edges: Edges, span: slice) -> EdgeList:
    """Join the two ends of each edge in `span`, which keeps a tree a tree."""
    from clew import graph

    pieces = graph.components(graph.Graph.from_edges(edges[span], n=n))
    return pieces.count, pieces.labels[np.delete(edges, span, 0)].astype(np.int64)
