"""The quick routes for particular kinds of input give what the general ones do."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

from clew import InputError, graph
from clew.graph import Graph

PAIRS = [("b", "a"), ("a", "c"), ("d", "b")]


@pytest.mark.parametrize(
    "form", [list, iter, np.array, lambda pairs: np.array(pairs, object, order="F")]
)
def test_every_form_of_pairs_is_numbered_alike(form):
    built = Graph.from_pairs(form(PAIRS), nodes=["c"])
    assert built.names == ["c", "b", "a", "d"]
    assert graph.distances(built, "b").tolist() == [2, 0, 1, -1]
    assert "e" not in built.names
    assert built.node_count == len(built.names) == 4


@pytest.mark.parametrize("last", [-5, 2**70, True])
def test_many_pairs_of_integers_are_named_as_they_appear(last):
    pairs = [*np.random.default_rng(0).integers(2, 9999, (40_000, 2)).tolist(), [7, last]]
    built, expected = Graph.from_pairs(pairs), Graph.from_pairs(iter(pairs))
    assert repr(built.names.tolist()) == repr(expected.names.tolist())
    assert graph.dfs_order(built, 7) == graph.dfs_order(expected, 7)


def test_an_unhashable_name_is_placed():
    with pytest.raises(InputError, match=r"pairs\[3\] is \('a', \[\]\)"):
        Graph.from_pairs([*PAIRS, ("a", [])])


def test_unsigned_ids_are_listed_in_ascending_order():
    assert Graph.from_pairs(np.array([[9, 4]], np.uint64)).names == [4, 9]
    assert set(Graph.from_pairs(np.array([[2**64 - 1, 4]], np.uint64)).names) == {4, 2**64 - 1}


@pytest.mark.parametrize("form", [list, np.array])
def test_many_sources_among_ids_with_gaps(form):
    built = Graph.from_pairs(np.arange(200).reshape(-1, 2) * 3)
    sources = list(range(0, 600, 6))
    assert graph.distances(built, form(sources)).tolist() == [0, 1] * 100
    for stranger in (-3, 1, 600, 2**70):
        with pytest.raises(InputError, match=f"{stranger}.* is not a node"):
            graph.distances(built, form([*sources, stranger]))


def test_a_matrix_is_copied():
    matrix = sparse.csr_array(np.array([[0, 2.0], [0, 0]]))
    built = Graph.from_scipy(matrix)
    matrix.data[:], matrix.indices[:] = 7, 0
    assert graph.distances(built, 0).tolist() == [0, 2]


@pytest.mark.parametrize(("part", "value"), [("indices", 3), ("indices", -1), ("indptr", 9)])
def test_a_damaged_matrix_is_refused(part, value):
    matrix = sparse.csr_array(np.ones((3, 3)))
    getattr(matrix, part)[1] = value
    with pytest.raises(InputError, match="matrix is damaged"):
        Graph.from_scipy(matrix)


@pytest.mark.parametrize("n", [40_000, 40_001])
def test_depth_first_order_of_a_large_graph(n):
    ends = np.random.default_rng(0).integers(0, n, (2, 300_000))
    matrix = sparse.csr_array((np.ones(300_000), ends), shape=(n, n))
    expected = csgraph.depth_first_order(matrix, n - 1, return_predecessors=False)
    assert graph.dfs_order(Graph.from_scipy(matrix), n - 1) == expected.tolist()


@pytest.mark.parametrize("arcs", [70_000, 100_000, 140_000])
def test_strong_components_of_a_large_graph_with_few_arcs(arcs):
    ends = np.random.default_rng(0).integers(0, 100_000, (2, arcs))
    matrix = sparse.csr_array((np.ones(arcs), ends), shape=(100_000, 100_000))
    count, labels = csgraph.connected_components(matrix, connection="strong")
    found = graph.strong_components(Graph.from_scipy(matrix))
    assert found.count == count == len(set(zip(found.labels, labels, strict=True)))


def random_graph(n, arcs):
    ends = np.random.default_rng(0).integers(0, n, (2, arcs))
    weights = np.random.default_rng(1).integers(1, 99, arcs).astype(float)
    matrix = sparse.csr_array((weights, ends), shape=(n + 9, n + 9))
    return Graph.from_scipy(matrix), matrix


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("arcs", [120_000, 250_000, 600_000])
def test_wide_levels_on_any_number_of_threads(threads, turned, arcs):
    built, matrix = random_graph(50_001, arcs)
    if turned:
        built.reversed()
    expected = csgraph.dijkstra(matrix, indices=[0, 5], unweighted=True, min_only=True)
    found = graph.distances(built, [0, 5], weighted=False, threads=threads)
    assert np.array_equal(found, np.where(np.isinf(expected), -1, expected))


def test_a_bad_number_of_threads_is_refused_on_any_graph():
    with pytest.raises(InputError, match="threads"):
        graph.distances(Graph.from_pairs(PAIRS), "b", threads=0)


@pytest.mark.parametrize(("n", "arcs"), [(50_000, 90_000), (20_000, 200_000)])
def test_searches_of_a_graph_past_the_cache(n, arcs):
    built, matrix = random_graph(n, arcs)
    source = int(np.diff(matrix.indptr).argmax())
    order = csgraph.breadth_first_order(matrix, source, return_predecessors=False)
    assert graph.bfs_order(built, source) == order.tolist()
    for weighted in (False, True):
        costs = csgraph.dijkstra(matrix, indices=source, unweighted=not weighted)
        for target in order[:: len(order) // 20]:
            path = graph.shortest_path(built, source, target, weighted=weighted)
            assert path.cost == costs[target]
    assert np.array_equal(graph.distances(built, source), costs)
    for find, kind in ((graph.components, "weak"), (graph.strong_components, "strong")):
        count, labels = csgraph.connected_components(matrix, connection=kind)
        found = find(built)
        assert found.count == count == len(set(zip(found.labels, labels, strict=True)))


def test_a_long_chain_has_only_single_strong_components():
    chain = Graph.from_edges(np.arange(70_000)[:, None] + [1, 0])
    assert graph.strong_components(chain).labels.tolist() == list(range(70_001))


@pytest.mark.parametrize("n", [60_000, 700_001])
def test_components_on_any_number_of_threads(n):
    ends = (n * np.random.default_rng(0).random((2, 800_000)) ** 4).astype(int)
    matrix = sparse.coo_array((np.ones(800_000), ends), shape=(n, n))
    _, expected = csgraph.connected_components(matrix)
    built = Graph.from_edges(ends.T, n=n)
    for _ in ("before", "after the reversed edges exist"):
        for threads in (1, 2, 3):
            assert np.array_equal(graph.components(built, threads=threads).labels, expected)
        built.reversed()


def test_components_that_cross_the_ranges_of_threads():
    rng = np.random.default_rng(0)
    tails = rng.integers(0, 600_000, 800_000)
    heads = (tails + rng.integers(-99, 99, len(tails))) % 600_000
    matrix = sparse.coo_array((np.ones(len(tails)), (tails, heads)), shape=(600_000, 600_000))
    built = Graph.from_scipy(matrix)
    for threads in (2, 3):
        found = graph.components(built, threads=threads)
        assert np.array_equal(found.labels, csgraph.connected_components(matrix)[1])
