"""Bridges, longest paths, k shortest paths, negative weights, and listing paths and cycles.

Each runs on the roads of Luxembourg and on a sparse random graph, which has many bridges.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from benchmarks.graphs import Subject, subject
from benchmarks.harness import Bench, Race, row
from clew import graph

KINDS = ["roads", "random"]


def sample(bench: Bench, kind: str) -> Subject:
    """A graph without loops or repeated edges, which some peers cannot take."""
    if kind == "roads":
        edges, weights = subject(bench, "luxembourg").edges, subject(bench, "luxembourg").weights
    else:
        rng = np.random.default_rng(7)
        edges, weights = rng.integers(0, 200_000, (400_000, 2)), rng.integers(1, 256, 400_000)
    kept = np.unique(edges[:, 0] << 32 | edges[:, 1], return_index=True)[1]
    kept = kept[edges[kept, 0] != edges[kept, 1]]
    return Subject(bench, edges[kept], weights[kept])


@row("graph/cuts", goal=2, cases=[(job, kind) for job in ("bridges", "points") for kind in KINDS])
def cuts(bench: Bench, case: tuple[str, str]) -> Race:
    given, igraph, rustworkx = sample(bench, case[1]), *map(bench.module, ("igraph", "rustworkx"))
    edges = np.unique(np.sort(given.edges), axis=0)
    ours, first = graph.Graph.from_edges(edges, directed=False), igraph.Graph(given.n, edges)
    second = rustworkx.PyGraph()
    second.add_nodes_from(range(given.n))
    second.add_edges_from_no_data(list(map(tuple, edges.tolist())))
    name = "bridges" if case[0] == "bridges" else "articulation_points"

    def agree(mine: Any, theirs: Any) -> bool:
        if name == "bridges" and isinstance(theirs, list):  # igraph gives the numbers of edges
            theirs = edges[theirs].tolist()
        return sorted(mine) == sorted(tuple(sorted(x)) if np.iterable(x) else x for x in theirs)

    peers = {"igraph": getattr(first, name), "rustworkx": partial(getattr(rustworkx, name), second)}
    return Race(partial(getattr(graph, name), ours), peers, agree, threads=(1, 1))


@row("graph/longest-path", goal=2, cases=KINDS)
def longest_path(bench: Bench, kind: str) -> Race:
    """Only rustworkx has it."""
    dag, rustworkx = sample(bench, kind).acyclic, bench.module("rustworkx")
    ours, theirs = dag.weighted, dag.rustworkx
    length = partial(rustworkx.dag_longest_path_length, theirs, lambda _, __, weight: weight)
    return Race(lambda: graph.longest_path(ours).cost, {"rustworkx": length}, threads=(1, 1))


@row("graph/k-paths", goal=2, cases=KINDS)
def k_paths(bench: Bench, kind: str) -> Race:
    """The peers take so long over each node of a path that k is only 5."""
    given, yen = sample(bench, kind), bench.module("scipy.sparse.csgraph").yen
    ends, weights = (given.source, given.targets[0]), given.weights.astype(float)
    ours, first, matrix = given.weighted, given.igraph, given.scipy
    with bench.setup("reversed edges"):
        ours.reversed()

    def by_igraph() -> list[float]:
        paths = first.get_k_shortest_paths(*ends, 5, weights=weights, output="epath")
        return [weights[path].sum() for path in paths]

    return Race(
        lambda: [path.cost for path in graph.k_shortest_paths(ours, *ends, 5)],
        {"igraph": by_igraph, "SciPy": lambda: yen(matrix, *ends, 5).tolist()},
        threads=(1, 1),
    )


@row("graph/negative", goal=2, cases=KINDS)
def negative(bench: Bench, kind: str) -> Race:
    """Random heights make many weights negative, but no cycle. SciPy takes minutes."""
    plain, rustworkx = sample(bench, kind), bench.module("rustworkx")
    heights = np.random.default_rng(8).integers(0, 4 * plain.weights.mean(), plain.n)
    given = Subject(bench, plain.edges, plain.weights + np.diff(heights[plain.edges]).ravel())
    ours, source, first, second = given.weighted, given.source, given.igraph, given.rustworkx
    first.es["weight"] = given.weights.tolist()

    def agree(tree: graph.ShortestPathTree, theirs: Any) -> bool:
        if hasattr(theirs, "items"):
            return all(tree.distances[node] == cost for node, cost in theirs.items())
        return np.array_equal(np.where(tree.reached, tree.distances, np.inf), theirs[0])

    def mine() -> graph.ShortestPathTree:
        tree = graph.shortest_path_tree(ours, source)
        assert len(tree.distances)
        return tree

    peers = {
        "igraph": lambda: first.distances(source, weights="weight", algorithm="bellman_ford"),
        "rustworkx": lambda: rustworkx.bellman_ford_shortest_path_lengths(second, source, float),
    }
    return Race(mine, peers, agree, threads=(1, 1))


@cache
def network(nx: Any, shape: str) -> Any:
    if shape == "complete":
        return nx.complete_graph(9, nx.DiGraph)
    if shape == "grid":
        return nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 5))
    return nx.gnm_random_graph(40, 100, seed=3, directed=True)


@row(
    "graph/listing",
    goal=20,
    cases=[(job, shape) for job in ("paths", "cycles") for shape in ("complete", "grid", "sparse")],
)
def listing(bench: Bench, case: tuple[str, str]) -> Race:
    """Each side makes a list for each path or cycle, which is counted and dropped."""
    nx = bench.module("networkx")
    theirs = network(nx, case[1])
    ours, ends = graph.Graph.from_networkx(theirs), (0, len(theirs) - 1)
    if case[0] == "paths":
        sides = (
            partial(graph.simple_paths, ours, *ends),
            partial(nx.all_simple_paths, theirs, *ends),
        )
    else:
        sides = partial(graph.simple_cycles, ours), partial(nx.simple_cycles, theirs)

    def count(side: Any) -> int:
        return sum(map(len, side()))

    return Race(partial(count, sides[0]), {"NetworkX": partial(count, sides[1])}, threads=(1, 1))
