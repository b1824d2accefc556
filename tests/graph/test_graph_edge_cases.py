"""Inputs that trip up graph libraries."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse

from clew import InputError, graph
from clew.graph import Graph, rho_stepping


def test_tiny_and_zero_weights_are_edges():
    expected = [0, 1e-9, 1e-9]
    assert graph.distances(Graph.from_edges([[0, 1], [1, 2]], [1e-9, 0]), 0).tolist() == expected
    matrix = scipy.sparse.csr_array(([1e-9, 0.0], ([0, 1], [1, 2])), shape=(3, 3))
    assert graph.distances(Graph.from_scipy(matrix), 0).tolist() == expected


def test_an_infinite_weight_is_no_way():
    g = Graph.from_edges([[0, 1]], [math.inf])
    assert graph.distances(g, 0).tolist() == [0, math.inf]
    assert graph.shortest_path(g, 0, 1) is None


def test_a_cycle_names_only_its_own_nodes():
    with pytest.raises(graph.CycleError, match="'a' -> 'b' -> 'a'") as raised:
        graph.toposort(Graph.from_pairs([("a", "b"), ("b", "a"), ("b", "c")]), lexicographic=True)
    assert pickle.loads(pickle.dumps(raised.value)).cycle == ["a", "b"]


def test_a_chain_of_two_million_nodes():
    n = 2_000_000
    nodes = np.arange(n)
    g = Graph.from_edges(np.column_stack((nodes[:-1], nodes[1:])), np.ones(n - 1, int))
    for found in (
        graph.distances(g, 0),
        graph.distances(g, 0, weighted=False),
        graph.shortest_path(g, 0, n - 1).nodes,
        graph.shortest_path(g, 0, n - 1, weighted=False).nodes,
        graph.bfs_order(g, 0),
        graph.dfs_order(g, 0),
        graph.toposort(g),
        graph.toposort(g, lexicographic=True),
        graph.strong_components(g).labels,
        graph.subtree_sizes(g, n - 1) - 1,
    ):
        assert np.array_equal(found, nodes)
    assert len(graph.generations(g)) == n
    assert graph.components(g).count == 1
    assert graph.centroid(g) == graph.Centroid([n // 2 - 1, n // 2], n // 2)


def test_integers_stay_exact_or_are_refused():
    g = Graph.from_edges([[0, 1], [1, 2], [2, 3], [0, 4]], [2**62, 2**62 - 1, 1, 5], n=6)
    assert graph.distances(g, 1).tolist() == [-1, 0, 2**62 - 1, 2**62, -1, -1]
    assert graph.shortest_path(g, 0, 2).cost == 2**63 - 1
    assert graph.shortest_path(g, 0, 5) is None
    for call in (lambda: graph.distances(g, 0), lambda: graph.shortest_path(g, 0, 3)):
        with pytest.raises(InputError, match="distance to node 3 is larger"):
            call()
    with pytest.raises(InputError, match="larger than any float"):
        graph.distances(Graph.from_edges([[0, 1], [1, 2]], [1e308, 1e308]), 0)


def test_dijkstra_takes_over_from_rounds_that_last_too_long(monkeypatch):
    rng = np.random.default_rng(0)
    g = Graph.from_edges(rng.integers(0, 300, (2000, 2)), rng.random(2000))
    expected = graph.distances(g, 0)
    with monkeypatch.context() as patch:
        patch.setattr(rho_stepping, "work_budget", lambda arcs: -(10**6))
        assert np.array_equal(graph.distances(g, 0), expected)
        assert graph.shortest_path(g, 0, 7).cost == pytest.approx(expected[7])
    assert graph.shortest_path(g, 0, 9).cost == pytest.approx(expected[9])


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i4", "u4", "u8", "f4", object])
def test_any_array_will_do(dtype):
    table = np.array([[0, 1, 3], [1, 2, 4]], dtype, order="F")
    table.flags.writeable = False
    found = graph.distances(Graph.from_edges(table[:, :2], table[:, 2]), 0)
    assert (found.tolist(), found.dtype) == ([0, 3, 7], float if dtype == "f4" else np.int64)


def test_the_graph_does_not_change_with_its_input():
    edges, weights = np.array([[0, 1]]), np.array([4])
    g = Graph.from_pairs(edges, weights)
    edges[:], weights[:] = 9, 9
    assert graph.shortest_path(g, 0, 1) == graph.Path([0, 1], 4)


def test_empty_graphs():
    g = Graph.from_edges([])
    assert graph.toposort(g) == graph.generations(g) == graph.distances(g, []).tolist() == []
    assert graph.components(g).count == graph.strong_components(g).count == 0
    assert graph.centroid(Graph.from_edges([], n=1)) == graph.Centroid([0], 0)


def test_sources_may_be_a_tuple_name_several_nodes_or_a_mask():
    g = Graph.from_pairs([((0, 0), "ab"), ("ab", 0)], nodes=["alone"])
    assert graph.distances(g, (0, 0)).tolist() == [-1, 0, 1, 2]
    assert graph.distances(g, "ab").tolist() == [-1, -1, 0, 1]
    for sources in (("alone", 0), {"alone", 0}, [True, False, False, True]):
        assert graph.distances(g, sources).tolist() == [0, -1, -1, 0]


def test_threads_and_pickling_change_nothing():
    rng = np.random.default_rng(0)
    edges, weights = rng.integers(0, 5000, (200_000, 2)), rng.integers(0, 4, 200_000)
    edges[1] = (20_000, 0)  # beyond what a sample of the edges suggests
    one, three = (Graph.from_edges(edges, weights, directed=False, threads=k) for k in (1, 3))
    assert graph.dfs_order(one, 0) == graph.dfs_order(pickle.loads(pickle.dumps(three)), 0)
    expected = [graph.shortest_path(one, 20_000, target) for target in range(200)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda target: graph.shortest_path(three, 20_000, target), range(200))
        assert list(found) == expected


PAIR = [[0, 1]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graph.from_edges([[0, 1], [2]]), "rows of different lengths"),
        (lambda: Graph.from_edges([[0, 1, 2]]), r"shape \(m, 2\)"),
        (lambda: Graph.from_edges([[0, 1], [0, -1]]), r"edges\[1\] has node -1"),
        (lambda: Graph.from_edges([[0, 2]], n=2), "has node 2, but n is 2"),
        (lambda: Graph.from_edges([[0, 10**12]]), "from_pairs takes ids with gaps"),
        (lambda: Graph.from_edges([[0, 1.5]]), "not two whole numbers"),
        (lambda: Graph.from_edges([["a", "b"]]), "use Graph.from_pairs"),
        (lambda: Graph.from_edges(PAIR, n=10**12), "n must be at most"),
        (lambda: Graph.from_edges(PAIR, names="aa"), "all different"),
        (lambda: Graph.from_edges(PAIR, [1, 2]), "one an edge"),
        (lambda: Graph.from_edges(PAIR, [-math.inf]), r"weights\[0\] is -inf"),
        (lambda: Graph.from_edges(PAIR, [math.nan]), r"weights\[0\] is nan"),
        (lambda: Graph.from_edges(PAIR, [2**63]), "over the limit"),
        (lambda: Graph.from_edges(PAIR * 2, [1, 2**63]), "over the limit"),
        (lambda: Graph.from_edges(PAIR, np.ma.array([1], mask=[True])), "masked"),
        (lambda: Graph.from_pairs([("a", "b"), ("a", "b", 1)]), r"pairs\[1\]"),
        (lambda: Graph.from_scipy(scipy.sparse.eye(2, 3)), "square"),
        (lambda: graph.distances(PAIR, 0), "expected a clew Graph"),
        (lambda: graph.distances(Graph.from_edges(PAIR), np.array([0, -1])), "source .*-1"),
        (lambda: graph.shortest_path(Graph.from_edges(PAIR), 0, 2), "target 2 is not a node"),
        (lambda: graph.toposort(Graph.from_edges(PAIR, directed=False)), "undirected"),
        (lambda: graph.toposort(Graph.from_pairs([("a", 1)]), True), "names that compare"),
        (lambda: graph.centroid(Graph.from_edges(PAIR, n=3)), "nothing joins node 2"),
        (lambda: graph.centroid(Graph.from_edges([[0, 1], [1, 2], [2, 0]])), "on a cycle"),
        (lambda: graph.centroid(Graph.from_edges([[0, 1], [1, 2], [2, 3], [3, 0]])), "on a cycle"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
