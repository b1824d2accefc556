import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, LimitReached
from clew._core.cancellation import checking
from clew.graph import Graph, Router, betweenness, closeness, distance_matrix, distances
from tests.graph.many_sources_cases import all_distances, graphs, social, streets


@settings(max_examples=200)
@given(graphs(), st.data())
def test_the_matrix_matches_networkx(case, data):
    graph, twin = case
    expected = np.array(all_distances(graph, twin), distances(graph, 0).dtype)
    some = st.lists(st.sampled_from(list(twin)), max_size=80)
    sources, targets = data.draw(some), data.draw(some)
    found = distance_matrix(graph, sources, targets)
    assert found.dtype == expected.dtype
    assert np.array_equal(found, expected[sources][:, targets])
    assert np.array_equal(distance_matrix(graph), expected)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "graph", [streets(30), streets(30, None), social(900), social(900, [1, 4])]
)
def test_every_method_gives_what_distances_does(graph, threads):
    for weighted in (True, False):
        expected = np.array([distances(graph, node, weighted=weighted) for node in range(900)])
        found = distance_matrix(graph, weighted=weighted, threads=threads)
        assert found.dtype == expected.dtype
        assert np.array_equal(found, expected)
        narrow = distance_matrix(graph, None, [5, 3] * 6, weighted=weighted, threads=threads)
        assert np.array_equal(narrow, expected[:, [5, 3] * 6])


def test_names_single_nodes_and_masks():
    graph = Graph.from_pairs([((0, 0), (0, 1)), ((0, 1), "end")], [2, 3])
    assert distance_matrix(graph, (0, 0), ["end", (0, 1)]).tolist() == [[5, 2]]
    assert distance_matrix(graph, [True, False, True], "end").tolist() == [[5], [0]]
    with pytest.raises(InputError, match="definite order"):
        distance_matrix(graph, {"end", (0, 0)})


def test_a_matrix_that_cannot_fit_is_refused_before_any_search():
    with pytest.raises(LimitReached, match="memory") as cut:
        distance_matrix(Graph.from_edges([], n=3_000_000))
    assert cut.value.partial is None


@pytest.mark.parametrize("targets", [None, range(100)])
def test_finished_entries_survive_a_limit(targets):
    graph, calls = social(400, [1, 4]), []
    expected = distance_matrix(graph, None, targets)

    def stop_soon():
        calls.append(None)
        if len(calls) > 20:
            raise LimitReached("enough")

    with pytest.raises(LimitReached) as cut, checking(stop_soon):
        distance_matrix(graph, None, targets, threads=1)
    partial = cut.value.partial
    assert 0 < partial.count() < expected.size
    assert (partial == expected).all()


@pytest.mark.parametrize("call", [distance_matrix, closeness, betweenness])
def test_limits_and_empty_graphs(call):
    with pytest.raises(LimitReached, match="time"):
        call(streets(30), time_limit=0)
    with pytest.raises(LimitReached, match="memory"):
        call(streets(30), memory_limit=1000)
    assert call(Graph.from_edges([])).size == 0


@pytest.mark.parametrize(
    ("call", "memory_limit"), [(distance_matrix, 7e6), (closeness, 3e5), (betweenness, 1e6)]
)
def test_a_memory_limit_that_suits_one_thread_suits_many(call, memory_limit):
    alone, shared = (call(streets(30), threads=n, memory_limit=memory_limit) for n in (1, 64))
    assert np.array_equal(alone, shared)


@settings(max_examples=200)
@given(graphs())
def test_closeness_matches_networkx(case):
    graph, twin = case
    for weighted, length in ((True, "weight"), (False, None)):
        if weighted or graph.weight_type is not float:  # the twin lacks the infinite edges
            expected = nx.closeness_centrality(twin, distance=length, backend="networkx")
            np.testing.assert_allclose(closeness(graph, weighted=weighted), list(expected.values()))


@settings(max_examples=200)
@given(graphs(weights=(None, [1, 2, 3], [0.25, 0.5, np.inf], [2**58, 2**58 + 1])))
def test_betweenness_matches_networkx(case):
    graph, twin = case
    expected = nx.betweenness_centrality(twin, weight="weight", backend="networkx")
    np.testing.assert_allclose(betweenness(graph), list(expected.values()), atol=1e-12)


@settings(max_examples=200)
@given(graphs(weights=([0, 1, 1, 2],), most=6))
def test_betweenness_with_zero_weights_matches_a_listing_of_paths(case):
    graph, twin = case
    free = nx.DiGraph(edge for edge in twin.to_directed().edges.data() if not edge[2]["weight"])
    free.remove_edges_from(list(nx.selfloop_edges(free)))
    if not nx.is_directed_acyclic_graph(free):
        with pytest.raises(InputError, match="weighs nothing"):
            betweenness(graph)
        return
    n, shares = len(twin), np.zeros(len(twin))
    for source, target in np.argwhere(1 - np.eye(n)).tolist():
        paths = list(nx.all_simple_paths(twin, source, target))
        costs = [nx.path_weight(twin, path, "weight") for path in paths]
        for path, cost in zip(paths, costs, strict=True):
            shares[path[1:-1]] += (cost == min(costs)) / costs.count(min(costs))
    np.testing.assert_allclose(betweenness(graph) * max((n - 1) * (n - 2), 1), shares, atol=1e-12)


def test_more_shortest_paths_than_a_float_can_count():
    joints = 3 * np.arange(1100)[:, None, None]
    diamonds = Graph.from_edges(
        (joints + np.array([[0, 1], [0, 2], [1, 3], [2, 3]])).reshape(-1, 2)
    )
    n = diamonds.node_count
    found = betweenness(diamonds) * (n - 1) * (n - 2)
    before = np.arange(0, n, 3)
    np.testing.assert_allclose(found[::3], before * (n - 1 - before))
    np.testing.assert_allclose(found[1::3], (before[:-1] + 1) * (n - 3 - before[:-1]) / 2)


@pytest.mark.parametrize("call", [closeness, betweenness])
@pytest.mark.parametrize("graph", [streets(25), social(700)])
def test_threads_change_no_bit(call, graph):
    assert np.array_equal(call(graph, threads=1), call(graph, threads=3))


@pytest.mark.parametrize("call", [distance_matrix, closeness, betweenness, Router])
def test_negative_weights_are_refused_unless_ignored(call):
    graph = Graph.from_edges([[0, 1], [1, 2]], [2, -1])
    with pytest.raises(InputError, match="negative"):
        call(graph)
    assert repr(call(graph, weighted=False)) == repr(call(Graph.from_edges([[0, 1], [1, 2]])))


def test_a_few_long_searches_among_short_ones():
    """The sources that are tried to choose a method see nothing of the long chain."""
    edges = [(node, node + 1) for node in range(1023)]
    sources = [1023] * 70
    sources[1], sources[40], sources[65] = 0, 1, 511
    expected = np.maximum(np.arange(1024) - np.array(sources)[:, None], -1)
    assert np.array_equal(distance_matrix(Graph.from_edges(edges), sources), expected)
