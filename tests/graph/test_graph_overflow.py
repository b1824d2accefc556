"""With weights near the largest float, a call agrees with exact arithmetic or says why not."""

import math
from contextlib import contextmanager
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew import InputError, graph
from clew.graph import CycleError, Graph

UNIT = 2.0**1021  # eight of them overflow, and smaller sums are exact
NODES = 5
node = st.integers(0, NODES - 1)
edge_units = st.dictionaries(st.tuples(node, node), st.integers(1, 7), min_size=1)


def both(units):
    """The graph, and NetworkX's with weights that count units."""
    network = nx.empty_graph(NODES, nx.DiGraph)
    network.add_weighted_edges_from((*edge, count) for edge, count in units.items())
    return Graph.from_edges(list(units), [UNIT * each for each in units.values()], NODES), network


@contextmanager
def refused_only_if(overflows):
    try:
        yield
    except InputError as error:
        if not (overflows and "larger than any float" in str(error)):
            raise


@given(edge_units)
def test_paths_and_distances(units):
    ours, network = both(units)
    exact, router = nx.floyd_warshall_numpy(network), graph.Router(ours)
    is_too_far = (exact >= 8) & (exact < math.inf)
    for start, goal in product(range(NODES), repeat=2):
        for path_of in (router.path, lambda *ends: graph.shortest_path(ours, *ends)):
            with refused_only_if(is_too_far[start, goal]):
                path = path_of(start, goal)
                assert (path.cost / UNIT if path else math.inf) == exact[start, goal]
        with refused_only_if(is_too_far[start, goal]):
            assert router.distances(start, goal) / UNIT == exact[start, goal]
    for distances in (graph.distances, lambda *given: graph.shortest_path_tree(*given).distances):
        with refused_only_if(is_too_far[0].any()):
            assert (distances(ours, 0) / UNIT == exact[0]).all()
    for matrix in (router.matrix, lambda: graph.distance_matrix(ours)):
        with refused_only_if(is_too_far.any()):
            assert (matrix() / UNIT == exact).all()
    with refused_only_if(is_too_far.any()):
        expected = nx.closeness_centrality(network, distance="weight")
        assert graph.closeness(ours) * UNIT == pytest.approx(list(expected.values()))
    with refused_only_if(is_too_far.any()):
        expected = nx.betweenness_centrality(network, weight="weight")
        assert graph.betweenness(ours) == pytest.approx(list(expected.values()))


@given(edge_units, st.integers(1, 6))
def test_k_shortest_paths(units, k):
    ours, network = both(units)
    paths = nx.all_simple_paths(network, 0, 1)
    costs = sorted(sum(map(units.get, pairwise(path))) for path in paths)[:k]
    farthest = max(nx.single_source_dijkstra_path_length(network, 0).values())
    with refused_only_if(max([farthest, *costs]) >= 8):
        assert [path.cost / UNIT for path in graph.k_shortest_paths(ours, 0, 1, k)] == costs


def test_a_second_path_that_overflows_is_not_dropped():
    g = Graph.from_edges([[0, 1], [0, 2], [2, 1]], [1.0, 1e308, 1e308])
    assert len(graph.k_shortest_paths(g, 0, 1, 1)) == 1
    with pytest.raises(InputError, match="larger than any float"):
        graph.k_shortest_paths(g, 0, 1, 2)


@pytest.mark.parametrize("units", [[-6, 6, 6, -7], [6, -6, -6, 5], [-6, 6, 6, -6, -1]])
def test_a_negative_cycle_whose_weights_overflow_when_added_backwards(units):
    ring = Graph.from_edges(list(pairwise([*range(len(units)), 0])), np.array(units) * UNIT)
    with pytest.raises(CycleError):
        graph.shortest_path(ring, 0, 3)
