"""Shortest-path trees on the roads of Luxembourg, beside SciPy."""

from typing import Any

import numpy as np

from benchmarks.graphs import subject
from benchmarks.harness import Bench, Race, row
from clew import graph


def roads(bench: Bench, count: int) -> tuple[graph.Graph, Any, Any, list[int]]:
    """The graph, its matrix, SciPy's search, and some distinct nodes."""
    given = subject(bench, "luxembourg")
    nodes = np.random.default_rng(6).choice(given.n, count, replace=False).tolist()
    return given.weighted, given.scipy, bench.module("scipy.sparse.csgraph").dijkstra, nodes


def same_distances(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.array_equal(ours, np.where(np.isinf(theirs), -1, theirs))


@row("graph/tree/nearest", goal=3)
def nearest(bench: Bench) -> Race:
    ours, matrix, dijkstra, sources = roads(bench, 200)

    def arrays() -> tuple[np.ndarray, ...]:
        tree = graph.shortest_path_tree(ours, sources)
        return tree.distances, tree.parents, tree.nearest

    def agree(mine: Any, theirs: Any) -> bool:
        """The two may break ties differently."""
        reached = mine[2] >= 0
        alike = np.take(sources, mine[2][reached]) == theirs[2][reached]
        return same_distances(mine[0], theirs[0]) and alike.mean() > 0.999

    peer = {"SciPy": lambda: dijkstra(matrix, True, sources, True, min_only=True)}
    return Race(arrays, peer, agree, threads=(1, 1))


@row("graph/tree/isochrones", goal=3, cases=[5, 15])
def isochrones(bench: Bench, minutes: int) -> Race:
    """Each side gives an array of distances for each source."""
    (ours, matrix, dijkstra, sources), limit = roads(bench, 200), minutes * 60_000
    return Race(
        lambda: [graph.distances(ours, source, limit=limit) for source in sources],
        {"SciPy": lambda: dijkstra(matrix, indices=sources, limit=limit)},
        lambda mine, theirs: same_distances(np.array(mine), theirs),
        threads=(1, 1),
    )


@row("graph/tree/paths", goal=3)
def paths(bench: Bench) -> Race:
    ours, matrix, dijkstra, (source, *targets) = roads(bench, 1001)

    def mine() -> list[Any]:
        return list(map(graph.shortest_path_tree(ours, source).path, targets))

    def theirs() -> list[Any]:
        costs, parents = dijkstra(matrix, indices=source, return_predecessors=True)
        found, parents = [], parents.tolist()
        for target in targets:
            nodes = [target]
            while (node := parents[nodes[-1]]) >= 0:
                nodes.append(node)
            found.append((nodes[::-1], costs[target]))
        return found

    def agree(trees: list[Any], walks: list[Any]) -> bool:
        ends = [path and (path.nodes[0], path.nodes[-1], path.cost) for path in trees]
        return ends == [(n[0], n[-1], cost) if cost < np.inf else None for n, cost in walks]

    return Race(mine, {"SciPy": theirs}, agree, threads=(1, 1))
