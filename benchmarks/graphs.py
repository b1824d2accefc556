"""The graphs that the benchmarks use, in each library's own form."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Bench
from clew import formats, graph

GENERATED = ("random", "power-law", "road")
REAL = {"wiki-Vote": "wiki-Vote.txt.gz", "rome99": "rome99.gr.gz", "Lederberg": "Lederberg.mtx.gz"}


def generate(kind: str, n: int) -> np.ndarray:
    """Ten directed edges a node; or for roads, three quarters of a square grid, both ways."""
    rng = np.random.default_rng(1)
    if kind == "random":
        return rng.integers(0, n, (10 * n, 2))
    if kind == "power-law":  # Chung and Lu's model, with exponent 2.5
        return rng.permutation(n)[(n * rng.random((10 * n, 2)) ** 3).astype(np.int64)]
    cells = np.arange(round(n**0.5) ** 2).reshape(round(n**0.5), -1)
    across = np.column_stack((cells[:, :-1].ravel(), cells[:, 1:].ravel()))
    down = np.column_stack((cells[:-1].ravel(), cells[1:].ravel()))
    streets = np.concatenate((across, down))
    streets = streets[rng.random(len(streets)) < 0.75]
    return np.concatenate((streets, streets[:, ::-1]))


class Subject:
    """A directed graph with integer weights. Each form is built when it is first needed."""

    def __init__(self, bench: Bench, edges: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.bench, self.edges, self.n = bench, edges, int(edges.max()) + 1
        drawn = weights is None
        self.weights = np.random.default_rng(2).integers(1, 256, len(edges)) if drawn else weights
        self.is_large = len(edges) > 500_000
        self.plain = graph.Graph.from_edges(edges)

    @cached_property
    def weighted(self) -> graph.Graph:
        return graph.Graph.from_edges(self.edges, self.weights)

    @cached_property
    def source(self) -> int:
        """Of some nodes drawn at random, the one that reaches most."""
        drawn = np.random.default_rng(3).choice(self.edges[:, 0], 4 if self.is_large else 50)
        return max(drawn.tolist(), key=lambda node: len(graph.bfs_order(self.plain, node)))

    @cached_property
    def targets(self) -> list[int]:
        reached = np.asarray(graph.bfs_order(self.plain, self.source))[1:]
        return np.random.default_rng(4).choice(reached, 8).tolist()

    @cached_property
    def acyclic(self) -> "Subject":
        """The same edges, each pointing from the earlier to the later of a shuffled order."""
        rank = np.random.default_rng(5).permutation(self.n)
        edges = self.edges[self.edges[:, 0] != self.edges[:, 1]]
        backward = rank[edges[:, :1]] > rank[edges[:, 1:]]
        return Subject(self.bench, np.where(backward, edges[:, ::-1], edges))

    @cached_property
    def scipy(self) -> Any:
        """With the types that csgraph works in, and repeated edges kept apart."""
        order = np.argsort(self.edges[:, 0], kind="stable")
        starts = np.searchsorted(self.edges[order, 0], np.arange(self.n + 1)).astype(np.int32)
        arrays = (self.weights[order].astype(float), self.edges[order, 1].astype(np.int32), starts)
        return self.bench.module("scipy.sparse").csr_array(arrays, shape=(self.n, self.n))

    @cached_property
    def networkit(self) -> Any:
        return self.as_networkit(directed=True)

    def as_networkit(self, directed: bool) -> Any:
        ends = tuple(np.ascontiguousarray(self.edges.T, np.uint64))
        entries = (self.weights.astype(float), ends) if directed else ends
        networkit = self.bench.module("networkit")
        return networkit.GraphFromCoo(entries, n=self.n, directed=directed, weighted=directed)

    @cached_property
    def igraph(self) -> Any:
        return self.bench.module("igraph").Graph(self.n, self.edges, directed=True)

    @cached_property
    def rustworkx(self) -> Any:
        built = self.bench.module("rustworkx").PyDiGraph()
        built.add_nodes_from(range(self.n))
        for part in np.array_split(np.column_stack((self.edges, self.weights)), 100):
            built.add_edges_from(list(zip(*part.T.tolist(), strict=True)))
        return built

    def saved(self, path: Path, weighted: bool = False) -> Path:
        from clew.formats import write_rows

        with path.open("wb") as file:
            write_rows(file, np.column_stack((self.edges, self.weights)[: 1 + weighted]))
        return path


_latest: dict[str, Subject] = {}


def subject(bench: Bench, kind: str) -> Subject:
    """Only the last is kept, so the rows of one graph stand together."""
    if kind not in _latest:
        _latest.clear()
        if kind in REAL:
            ends, weights, _, _ = formats.read_edges(bench.data(f"graphs/{REAL[kind]}"))
            _latest[kind] = Subject(bench, ends, weights)
        elif kind == "luxembourg":
            arrays = np.load(bench.data("graphs/luxembourg.npz"))
            ends = np.column_stack((arrays["tail"], arrays["head"])).astype(np.int64)
            _latest[kind] = Subject(bench, ends, arrays["travel_time"].astype(np.int64))
        elif kind == "ten-nodes":
            _latest[kind] = Subject(bench, np.random.default_rng(1).integers(0, 10, (25, 2)))
        else:
            _latest[kind] = Subject(bench, generate(kind, 1_000_000))
    return _latest[kind]
