"""The NetworkX backend beside NetworkX itself."""

from functools import cache
from typing import Any

import numpy as np

from benchmarks.graphs import generate, subject
from benchmarks.harness import Bench, Race, row


@cache
def network(nx: Any, kind: str) -> Any:
    """A million edges on 100,000 nodes."""
    edges = generate("random", 100_000)
    built = nx.Graph() if kind == "undirected" else nx.DiGraph()
    built.add_nodes_from(range(100_000))
    if kind == "acyclic":
        edges = np.sort(edges[edges[:, 0] != edges[:, 1]])
    weights = np.random.default_rng(2).integers(1, 256, len(edges))
    built.add_weighted_edges_from(np.column_stack((edges, weights)).tolist())
    return built


CALLS = {
    "lengths": ("directed", "shortest_path_length", [0], {}),
    "weighted-lengths": ("directed", "shortest_path_length", [0], {"weight": "weight"}),
    "paths": ("directed", "shortest_path", [0], {}),
    "lightest-path": ("directed", "shortest_path", [0, 99_999], {"weight": "weight"}),
    "bfs_edges": ("directed", "bfs_edges", [0], {}),
    "dfs_preorder_nodes": ("directed", "dfs_preorder_nodes", [0], {}),
    "descendants": ("directed", "descendants", [0], {}),
    "strong": ("directed", "strongly_connected_components", [], {}),
    "components": ("undirected", "connected_components", [], {}),
    "topological_sort": ("acyclic", "topological_sort", [], {}),
    "articulation_points": ("undirected", "articulation_points", [], {}),
    "dag_longest_path": ("acyclic", "dag_longest_path", [], {}),
}


@row("graph/networkx", goal=10, cases=CALLS)
def backend(bench: Bench, case: str) -> Race:
    nx = bench.module("networkx")
    kind, name, args, options = CALLS[case]

    def call(on: Any, backend: str) -> Any:
        result = getattr(nx, name)(on, *args, backend=backend, **options)
        return list(result) if hasattr(result, "__next__") else result

    call(network(nx, kind).__class__([(0, 99_999)]), "clew")  # loads the kernels
    large = network(nx, kind)
    large.__networkx_cache__.clear()
    with bench.setup("first call"):
        call(large, "clew")
    theirs = {"NetworkX": lambda: call(large, "networkx")}
    return Race(lambda: call(large, "clew"), theirs, threads=(1, 1))


@row("graph/networkx/routes", goal=10)
def routes(bench: Bench) -> Race:
    """Roads as OSMnx holds them, and unchanged code: clew is only given priority."""
    nx, given = bench.module("networkx"), subject(bench, "luxembourg")
    roads, lengths = nx.MultiDiGraph(), (given.weights / 100).tolist()
    roads.add_weighted_edges_from(zip(*given.edges.T.tolist(), lengths, strict=True), "length")
    ends = given.source, *given.targets

    def ask(priority: list[str]) -> list[Any]:
        with nx.config(backend_priority=priority):
            return [nx.shortest_path(roads, ends[0], end, weight="length") for end in ends[1:]]

    with bench.setup("first call"):
        ask(["clew"])
    return Race(lambda: ask(["clew"]), {"NetworkX": lambda: ask([])}, threads=(1, 1))
