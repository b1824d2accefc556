"""Routers against RoutingKit's two Python packages, and many sources against igraph and NetworKit.

RoutingKit is given coordinates, which its fastest ordering needs. clew is not.
"""

import time
from functools import cached_property
from typing import Any

import numpy as np

from benchmarks.graphs import Subject, generate, subject
from benchmarks.harness import Bench, Race, Timed, row
from clew import graph

NO_ROUTE = 2**31 - 1
NETWORKS = ["luxembourg", "million"]


class Network:
    """Roads with coordinates and queries. Each router is prepared, and timed, only once."""

    def __init__(self, bench: Bench, name: str) -> None:
        self.bench, self.answers, self.seconds = bench, None, {}
        if name == "luxembourg":
            data = np.load(bench.data("graphs/luxembourg.npz"))
            edges, weights = np.column_stack((data["tail"], data["head"])), data["travel_time"]
            places = data["latitude"], data["longitude"]
            self.starts, self.goals = data["starts"], data["goals"]
            self.answers = np.where(data["answers"] == NO_ROUTE, -1, data["answers"].astype(int))
        else:
            rng, edges = np.random.default_rng(2), generate("road", 1_000_000)
            weights = rng.integers(1, 256, len(edges))
            places = np.array(np.divmod(np.arange(1_000_000), 1000)) / 1000
            self.starts, self.goals = rng.integers(0, 1_000_000, (2, 2000))
        self.n = len(places[0])
        self.graph = graph.Graph.from_edges(edges, weights, self.n)
        self.tail, self.head, self.weights = np.array([*edges.T, weights], np.uint32)
        self.places = np.array(places, np.float32)
        self.pairs = list(zip(self.starts.tolist(), self.goals.tolist(), strict=True))
        graph.Router(graph.Graph.from_edges(generate("road", 100))).path(0, 1)

    @cached_property
    def router(self) -> graph.Router:
        began = time.perf_counter()
        router = graph.Router(self.graph)
        self.seconds["router"] = time.perf_counter() - began
        return router

    @cached_property
    def cch(self) -> Any:
        kit = self.bench.module("routingkit_cch")
        tail, head, weights = self.tail.tolist(), self.head.tolist(), self.weights.tolist()
        places, began = self.places.tolist(), time.perf_counter()
        order = kit.compute_order_inertial(self.n, tail, head, *places)
        query = kit.CCHQuery(kit.CCHMetric(kit.CCH(order, tail, head, False), weights))
        self.seconds["cch"] = time.perf_counter() - began
        return query

    @cached_property
    def metric(self) -> Any:
        kit, began = self.bench.module("pyroutingkit"), time.perf_counter()
        topology = kit.CCHTopology()
        topology.build(self.tail, self.head, *self.places, self.n)
        metric = kit.CCHMetric(topology)
        metric.customize(self.weights, 2)
        self.seconds["metric"] = time.perf_counter() - began
        return metric

    def prepared(self, name: str) -> Timed:
        getattr(self, name)
        return Timed(None, self.seconds[name])


_latest: dict[str, Network] = {}


def network(bench: Bench, name: str) -> Network:
    if name not in _latest:
        _latest.clear()
        _latest[name] = Network(bench, name)
    return _latest[name]


def prepare(bench: Bench, name: str) -> Race:
    roads = network(bench, name)
    peers = {
        "routingkit-cch": lambda: roads.prepared("cch"),
        "pyroutingkit": lambda: roads.prepared("metric"),
    }
    return Race(lambda: roads.prepared("router"), peers, threads=(2, 2))


def load(bench: Bench, name: str) -> Race:
    roads, file = network(bench, name), bench.scratch / "roads.router"
    roads.router.save(file)
    return Race(
        lambda: graph.Router.load(file),
        {},
        lambda ours, _: ours.path(*roads.pairs[0]) == roads.router.path(*roads.pairs[0]),
        threads=(1, 1),
        figures={"size": f"{file.stat().st_size / 1e6:.0f} MB"},
    )


def batch(bench: Bench, name: str) -> Race:
    roads = network(bench, name)
    router, run = roads.router, roads.cch.run

    def agree(ours: np.ndarray, theirs: list[int | None]) -> bool:
        published = roads.answers is None or np.array_equal(ours, roads.answers)
        return published and ours.tolist() == [-1 if it is None else it for it in theirs]

    return Race(
        lambda: router.distances(roads.starts, roads.goals),
        {"routingkit-cch": lambda: [run(*pair).distance for pair in roads.pairs]},
        agree,
        figures={"queries": f"{len(roads.pairs):,}"},
    )


def paths(bench: Bench, name: str) -> Race:
    roads = network(bench, name)
    path, run, query = roads.router.path, roads.cch.run, roads.metric.query
    pairs = roads.pairs[:1000]

    def by_cch(start: int, goal: int) -> tuple[int | None, list[int]]:
        found = run(start, goal)
        return found.distance, found.node_path

    def agree(ours: list[Any], theirs: list[Any]) -> bool:
        return [it.cost if it else NO_ROUTE for it in ours] == [
            NO_ROUTE if it[0] in (None, -1) else it[0] for it in theirs
        ]

    peers = {
        "routingkit-cch": lambda: [by_cch(*pair) for pair in pairs],
        "pyroutingkit": lambda: [query(*pair) for pair in pairs],
    }
    return Race(lambda: [path(*pair) for pair in pairs], peers, agree, threads=(1, 1))


def matrix(bench: Bench, name: str) -> Race:
    roads = network(bench, name)
    router, metric = roads.router, roads.metric
    ends = roads.starts[:1000].astype(np.uint32), roads.goals[:1000].astype(np.uint32)
    return Race(
        lambda: router.matrix(*ends),
        {"pyroutingkit": lambda: metric.distances_many_to_many(*ends)},
        lambda ours, theirs: np.array_equal(np.where(ours < 0, NO_ROUTE, ours), theirs),
    )


# Only one network is kept at a time, so its rows stand together.
for _name in NETWORKS:
    for _job, _goal in ((prepare, 1), (load, None), (batch, 4), (paths, 2), (matrix, 4)):
        row(f"routing/{_job.__name__}", goal=_goal, cases=[_name])(_job)


def simple_subject(bench: Bench, kind: str) -> Subject:
    """Without repeated edges, which the peers would count as different paths."""
    given = Subject(bench, generate(kind, 5000)) if kind == "power-law" else subject(bench, kind)
    edges, firsts = np.unique(given.edges, axis=0, return_index=True)
    kept = edges[:, 0] != edges[:, 1]
    return Subject(bench, edges[kept], given.weights[firsts][kept])


def in_networkit(given: Subject, weighted: bool) -> Any:
    networkit = given.bench.module("networkit")
    networkit.setNumberOfThreads(2)
    return given.networkit if weighted else networkit.graphtools.toUnweighted(given.networkit)


@row("many-sources/all-pairs", goal=10, cases=["wiki-Vote", "power-law", "rome99"])
def all_pairs(bench: Bench, kind: str) -> Race:
    given = simple_subject(bench, kind)
    apsp, theirs, other = (
        bench.module("networkit").distance.APSP,
        in_networkit(given, False),
        given.igraph,
    )

    def agree(ours: np.ndarray, found: Any) -> bool:
        rows = np.asarray(found) if isinstance(found, list) else found.getDistances(asarray=True)
        return np.array_equal(ours, np.where(rows > given.n, -1, rows))

    return Race(
        lambda: graph.distance_matrix(given.plain),
        {"NetworKit": lambda: apsp(theirs).run(), "igraph": other.distances},
        agree,
        threads=(2, 2),
    )


@row(
    "many-sources/betweenness",
    goal=3,
    cases=[
        ("wiki-Vote", "edges"),
        ("power-law", "edges"),
        ("rome99", "edges"),
        ("rome99", "weights"),
    ],
)
def betweenness(bench: Bench, case: tuple[str, str]) -> Race:
    given, weighted = simple_subject(bench, case[0]), case[1] == "weights"
    brandes = bench.module("networkit").centrality.Betweenness
    theirs, other = in_networkit(given, weighted), given.igraph
    ours, lengths = (given.weighted, given.weights.tolist()) if weighted else (given.plain, None)
    return Race(
        lambda: graph.betweenness(ours),
        {
            "NetworKit": lambda: brandes(theirs).run().scores(),
            "igraph": lambda: other.betweenness(weights=lengths),
        },
        lambda ours, found: np.allclose(ours * (given.n - 1) * (given.n - 2), found),
        threads=(2, 2),
    )


@row("many-sources/closeness", goal=2, cases=["wiki-Vote", "rome99"])
def closeness(bench: Bench, kind: str) -> Race:
    given = simple_subject(bench, kind)
    networkit = bench.module("networkit")
    theirs = networkit.graphtools.transpose(in_networkit(given, False))
    general = networkit.centrality.ClosenessVariant.GENERALIZED
    return Race(
        lambda: graph.closeness(given.plain),
        {"NetworKit": lambda: networkit.centrality.Closeness(theirs, True, general).run().scores()},
        np.allclose,
        threads=(2, 2),
    )
