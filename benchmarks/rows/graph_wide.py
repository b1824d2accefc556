"""Graphs of kinds that the other rows leave out."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.graphs import generate
from benchmarks.harness import Bench, Race, row
from benchmarks.peak import peak_bytes
from benchmarks.rows.graph import same_count, same_distances
from clew import graph


def shaped_edges(kind: str, n: int) -> np.ndarray:
    """A tree whose root is 0. All but the star are numbered at random."""
    rng, later = np.random.default_rng(0), np.arange(1, n)
    if kind == "star":
        return np.column_stack((0 * later, later))
    parents = later - 1 if kind == "chain" else rng.integers(0, later)
    return np.append(0, rng.permutation(later))[np.column_stack((parents, later))]


@row(
    "wide/graph",
    cases=[(k, job) for k in ("star", "chain", "tree") for job in ("bfs", "weighted", "strong")],
)
def shapes(bench: Bench, case: tuple[str, str]) -> Race:
    sparse, csgraph, n = bench.module("scipy.sparse"), bench.module("scipy.sparse.csgraph"), 500_000
    edges, weights = shaped_edges(case[0], n), np.random.default_rng(1).random(n - 1)
    ours = graph.Graph.from_edges(edges, weights)
    matrix = sparse.csr_array((weights, edges.T.astype(np.int32)), shape=(n, n))
    mine, theirs, agree = {
        "bfs": (
            partial(graph.bfs_order, ours, 0),
            partial(csgraph.breadth_first_order, matrix, 0, return_predecessors=False),
            lambda *orders: np.array_equal(*map(np.sort, orders)),
        ),
        "weighted": (
            partial(graph.distances, ours, 0),
            partial(csgraph.dijkstra, matrix, indices=0),
            same_distances,
        ),
        "strong": (
            partial(graph.strong_components, ours),
            partial(csgraph.connected_components, matrix, connection="strong"),
            same_count,
        ),
    }[case[1]]
    return Race(mine, {"SciPy": theirs}, agree, threads=(1, 1))


@row("wide/graph/weighted", cases=["24-decades", "many-sources"])
def weighted(bench: Bench, kind: str) -> Race:
    sparse, csgraph, n = bench.module("scipy.sparse"), bench.module("scipy.sparse.csgraph"), 200_000
    spread, sources = (12, [0]) if kind == "24-decades" else (1, list(range(0, n, 10)))
    weights = 10 ** np.random.default_rng(2).uniform(-spread, spread, 10 * n)
    matrix = sparse.csr_array((weights, generate("random", n).T.astype(np.int32)), shape=(n, n))
    return Race(
        partial(graph.distances, graph.Graph.from_scipy(matrix), sources),
        {"SciPy": partial(csgraph.dijkstra, matrix, indices=sources, min_only=True)},
        np.array_equal,
        threads=(1, 1),
    )


@row("wide/graph/names", cases=["strings", "uint64"])
def names(bench: Bench, kind: str) -> Race:
    """pandas only numbers the names, while clew also builds the graph."""
    pandas, ids = bench.module("pandas"), generate("random", 50_000).astype(np.uint64) * 1_000_003
    pairs = ids if kind == "uint64" else [(f"n{a}", f"n{b}") for a, b in ids.tolist()]
    return Race(
        lambda: graph.Graph.from_pairs(pairs).names,
        {
            "pandas": lambda: pandas.factorize(
                np.asarray(pairs, getattr(pairs, "dtype", object)).ravel()
            )[1]
        },
        lambda ours, theirs: set(ours) == set(theirs.tolist()),
    )


@row("wide/graph/growth")
def growth(bench: Bench) -> Race:
    """One job against ten of a tenth of the size: 1× is linear growth."""

    def built_and_searched(m: int) -> Callable[[], bool]:
        edges = generate("random", m // 10)
        return lambda: (graph.distances(graph.Graph.from_edges(edges), 0) >= 0).mean() > 0.99

    small, large = map(built_and_searched, (10**6, 10**7))
    peers = {"ten small ones": lambda: all(small() for _ in range(10))}
    peaks = {"peak": large, "small peak": small}
    return Race(
        large,
        peers,
        lambda *right: all(right),
        threads=(2, 2),
        figures=lambda _: {name: megabytes(call) for name, call in peaks.items()},
    )


def megabytes(call: Callable[[], bool]) -> str:
    try:
        return f"{peak_bytes(call) / 1e6:.0f} MB"
    except OSError:
        return "not measured"
