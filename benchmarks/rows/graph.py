"""`clew.graph` beside SciPy, NetworKit, igraph, rustworkx and the GAP Benchmark Suite.

On small graphs every library that offers a job runs. Giving a graph of millions of edges to
NetworKit, igraph or rustworkx takes many seconds, so there only the job's contenders do, and
`graph_others.py` runs the rest.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from timeit import repeat
from typing import Any

import numpy as np

from benchmarks.graphs import GENERATED, REAL, Subject, subject
from benchmarks.harness import Bench, Race, Timed, output_of, row
from clew import graph

# The fastest bucket widths for GAP's delta-stepping, with weights from 1 to 255.
GAP_DELTAS = {"random": 8, "power-law": 8, "road": 1024}


def libraries(bench: Bench) -> list[Any]:
    return list(map(bench.module, ("scipy.sparse.csgraph", "networkit", "igraph", "rustworkx")))


def contest(
    given: Subject,
    ours: Callable[[], Any],
    calls: dict[str, Callable[[Any], Any]],
    contenders: list[str],
    agree: Callable[[Any, Any], bool],
    others: bool = False,
) -> Race:
    """`calls` gives, for each library, the job as a function of its form of the graph.

    On a large graph only the `contenders` run or, with `others`, only the rest.
    """
    names = [name for name in calls if not given.is_large or (name in contenders) != others]
    if given.n <= 10:  # the mark for a call's overhead is the slower of SciPy and rustworkx
        names = ["SciPy" if "SciPy" in calls else "rustworkx"]
    peers = {name: partial(calls[name], getattr(given, name.lower())) for name in names}
    return Race(ours, peers, agree, threads=(1, 1))


def same_distances(ours: np.ndarray, theirs: Any) -> bool:
    if hasattr(theirs, "items"):  # rustworkx leaves out the source
        return dict(theirs) == {v: d for v, d in enumerate(ours.tolist()) if d > 0}
    found = np.ravel(theirs.getDistances() if hasattr(theirs, "getDistances") else theirs)
    return np.array_equal(ours, np.where(found < 1e300, found, -1))


def same_count(ours: graph.Components, theirs: Any) -> bool:
    if hasattr(theirs, "numberOfComponents"):
        return ours.count == theirs.numberOfComponents()
    return ours.count == (theirs[0] if isinstance(theirs, tuple) else len(theirs))


def build(bench: Bench, given: Subject) -> Race:
    sparse, (_, _, igraph, _) = bench.module("scipy.sparse"), libraries(bench)
    marks, shape = np.ones(len(given.edges), bool), (given.n, given.n)
    peers = {"SciPy": lambda: sparse.csr_array((marks, given.edges.T), shape=shape).shape[0]}
    if given.n > 10 and not given.is_large:
        peers["igraph"] = lambda: igraph.Graph(given.n, given.edges, directed=True).vcount()
        peers["NetworKit"] = lambda: given.as_networkit(False).numberOfNodes()
    return Race(lambda: graph.Graph.from_edges(given.edges).node_count, peers)


def bfs(bench: Bench, given: Subject, others: bool = False) -> Race:
    (csgraph, networkit, _, _), source = libraries(bench), given.source
    calls = {
        "SciPy": lambda g: csgraph.dijkstra(g, indices=source, unweighted=True),
        "NetworKit": lambda g: networkit.distance.BFS(g, source, storePaths=False).run(),
        "igraph": lambda g: g.distances(source),
    }
    ours = partial(graph.distances, graph.Graph.from_edges(given.edges), source)
    race = contest(given, ours, calls, ["SciPy", "NetworKit"], same_distances, others)
    return replace(race, threads=(2, 1))


def weighted(bench: Bench, given: Subject, others: bool = False) -> Race:
    (csgraph, networkit, _, rustworkx), source = libraries(bench), given.source
    calls = {
        "SciPy": lambda g: csgraph.dijkstra(g, indices=source),
        "NetworKit": lambda g: networkit.distance.Dijkstra(g, source, storePaths=False).run(),
        "igraph": lambda g: g.distances(source, weights=given.weights),
        "rustworkx": lambda g: rustworkx.digraph_dijkstra_shortest_path_lengths(g, source, float),
    }
    ours = partial(graph.distances, given.weighted, source)
    return contest(given, ours, calls, ["SciPy", "NetworKit"], same_distances, others)


def components(bench: Bench, given: Subject, others: bool = False) -> Race:
    csgraph, networkit, _, rustworkx = libraries(bench)
    calls = {
        "SciPy": csgraph.connected_components,
        "igraph": lambda g: g.connected_components("weak"),
        "rustworkx": rustworkx.weakly_connected_components,
    }
    ours = partial(graph.components, graph.Graph.from_edges(given.edges))
    race = replace(contest(given, ours, calls, ["SciPy"], same_count, others), threads=(2, 1))
    if given.n <= 10 or others:
        return race
    undirected, methods = given.as_networkit(directed=False), networkit.components
    race.peers = {
        **race.peers,
        "NetworKit": lambda: methods.ConnectedComponents(undirected).run(),
        "NetworKit, 2 threads": lambda: methods.ParallelConnectedComponents(undirected).run(),
    }
    return race


def strong(bench: Bench, given: Subject, others: bool = False) -> Race:
    csgraph, networkit, _, rustworkx = libraries(bench)
    matrix = given.scipy.copy()
    matrix.sum_duplicates()  # SciPy's search needs each entry once
    calls = {
        "SciPy": lambda _: csgraph.connected_components(matrix, connection="strong"),
        "NetworKit": lambda g: networkit.components.StronglyConnectedComponents(g).run(),
        "igraph": lambda g: g.connected_components("strong"),
        "rustworkx": rustworkx.strongly_connected_components,
    }
    ours = partial(graph.strong_components, given.plain)
    return contest(given, ours, calls, ["SciPy"], same_count, others)


def dfs(bench: Bench, given: Subject) -> Race:
    (csgraph, *_), source = libraries(bench), given.source
    calls = {"SciPy": lambda g: csgraph.depth_first_order(g, source, return_predecessors=False)}
    ours = partial(graph.dfs_order, given.plain, source)
    return contest(given, ours, calls, ["SciPy"], np.array_equal)


def toposort(bench: Bench, given: Subject, others: bool = False) -> Race:
    (_, networkit, _, rustworkx), dag = libraries(bench), given.acyclic

    def is_valid(order: Any) -> bool:
        places = np.argsort(np.asarray(order))[dag.edges]
        return len(order) == dag.n and bool((places[:, 0] < places[:, 1]).all())

    calls = {
        "igraph": lambda g: g.topological_sorting(),
        "NetworKit": networkit.graphtools.topologicalSort,
        "rustworkx": rustworkx.topological_sort,
    }
    ours = partial(graph.toposort, dag.plain)
    return contest(dag, ours, calls, ["igraph"], lambda *orders: all(map(is_valid, orders)), others)


def paths(bench: Bench, given: Subject, weigh: bool, many: bool = False) -> Race:
    """A processor learns the branches of eight small searches by heart, but not those of `many`."""
    searches, source, targets = bench.module("networkit").distance, given.source, given.targets
    if many:
        reached = np.asarray(graph.bfs_order(given.plain, source))[1:]
        targets = np.random.default_rng(4).choice(reached, 1000).tolist()
    search = searches.BidirectionalDijkstra if weigh else searches.BidirectionalBFS
    ours = graph.Graph.from_edges(given.edges, given.weights if weigh else None)
    with bench.setup("reversed edges"):
        ours.reversed()
    theirs = given.networkit
    return Race(
        lambda: [graph.shortest_path(ours, source, target).cost for target in targets],
        {"NetworKit": lambda: [search(theirs, source, t).run().getDistance() for t in targets]},
        threads=(1, 1),
    )


def gap(bench: Bench, given: Subject, program: str, kind: str) -> Race:
    """Each side gives its best of three trials. GAP builds reversed edges beforehand."""
    binary, weigh, source = bench.native(f"gapbs/{program}"), program == "sssp", given.source
    file = given.saved(bench.scratch / ("graph.wel" if weigh else "graph.el"), weigh)
    options = ["-f", file, "-n", 3, "-a", "-r", source, *["-d", GAP_DELTAS[kind]] * weigh]
    ours = given.weighted if weigh else given.plain
    if not weigh:
        with bench.setup("reversed edges"):
            ours.reversed()

    def theirs() -> Timed:
        printed = output_of(binary, *options)
        count = re.search(r"(?:Tree has|There are|Tree reaches) (\d+)", printed)[1]
        return Timed(int(count), min(map(float, re.findall(r"Trial Time: *(\S+)", printed))))

    def mine() -> Timed:
        call = (
            partial(graph.components, ours)
            if program == "cc"
            else partial(graph.distances, ours, source)
        )
        seconds, found = min(repeat(call, number=1, repeat=3)), call()
        return Timed(found.count if program == "cc" else np.count_nonzero(found >= 0), seconds)

    return Race(mine, {"GAP": theirs}, threads=(1 if weigh else 2, 2))


JOBS = {
    "build": (build, 3),
    "bfs": (bfs, 3),
    "weighted": (weighted, 3),
    "path": (partial(paths, weigh=False), 3),
    "lightest-path": (partial(paths, weigh=True), 3),
    "components": (components, 3),
    "strong": (strong, 2),
    "dfs": (dfs, 2),
    "toposort": (toposort, 3),
}


def add(kind: str, name: str, job: Callable[..., Race], goal: float | None) -> None:
    row(f"graph/{kind}/{name}", goal=goal)(lambda bench: job(bench, subject(bench, kind)))


for kind in (*GENERATED, *REAL, "ten-nodes"):
    for name, (job, goal) in JOBS.items():
        if kind != "ten-nodes" or "path" not in name:
            add(kind, name, job, 1 if kind == "ten-nodes" else goal)
    for program in ("bfs", "cc", "sssp") if kind in GENERATED else ():
        add(kind, f"gap-{program}", partial(gap, program=program, kind=kind), None)
    if kind in REAL:
        add(kind, "many-paths", partial(paths, weigh=False, many=True), 3)
        add(kind, "many-lightest-paths", partial(paths, weigh=True, many=True), 3)
