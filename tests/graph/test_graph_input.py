"""Input that could be taken for something else gets the answer meant, or is refused."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from clew import AnyOf, InputError, graph
from clew.graph import Graph, interruptible

BIG = 2**60


def described(g):
    ends, weights = g.edges()
    return repr(g), ends.tolist(), None if weights is None else weights.tolist()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 2))), st.booleans())
def test_one_matrix_is_one_graph_in_every_format(entries, directed):
    rows, columns, values = np.array(entries, int).reshape(-1, 3).T
    matrix = sparse.coo_array((values, (rows, columns)), shape=(6, 6))
    dense, order = matrix.toarray(), np.argsort(rows, kind="stable")
    unsummed = values[order], columns[order], np.searchsorted(rows[order], range(7))
    kept = [
        (a, b) for a, b in np.argwhere(dense) if directed or a >= b or dense[a, b] != dense[b, a]
    ]
    expected = Graph.from_edges(kept, np.array([dense[edge] for edge in kept], int), 6, directed)
    forms = [matrix.copy().asformat(name) for name in ("csr", "csc", "dia", "lil", "dok")]
    for form in (matrix, matrix.copy().tobsr((2, 3)), sparse.csr_matrix(unsummed, (6, 6)), *forms):
        assert described(Graph.from_scipy(form, directed)) == described(expected), form.format
    assert matrix.nnz == len(entries)


@pytest.mark.parametrize("name", ["coo", "csr", "csc", "lil", "dok"])
def test_a_stored_zero_is_an_edge(name):
    matrix = sparse.coo_array(([0, 3], ([0, 1], [1, 2])), shape=(3, 3)).asformat(name)
    assert graph.distances(Graph.from_scipy(matrix), 0).tolist() == [0, 0, 3]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (np.int64([BIG + 1]), np.uint64([BIG + 2])),
        (np.int64([-BIG - 1]), np.uint64([2**64 - 1])),
        (np.int64([BIG + 1]), np.float64([2])),
        (pd.array([BIG + 1], "Int64"), pd.array([BIG + 2], "UInt64")),
    ],
)
def test_columns_of_different_types_keep_their_ids(one, other):
    names = Graph.from_pairs(pd.DataFrame({"u": one, "v": other})).names
    assert list(map(int, names)) == [int(one[0]), int(other[0])]


def test_weights_of_mixed_integer_types_stay_exact():
    g = Graph.from_edges([[0, 1], [1, 2]], [np.int64(1), np.uint64(BIG)])
    assert graph.shortest_path(g, 0, 2).cost == BIG + 1


def test_only_the_usual_weight_may_be_absent():
    network = nx.DiGraph([(1, 2, {"length": 5})])
    assert Graph.from_networkx(network).weight_type is None
    assert Graph.from_networkx(nx.empty_graph(2), "length").node_count == 2
    with pytest.raises(InputError, match="no edge has the attribute 'Length'; edges have 'length'"):
        Graph.from_networkx(network, "Length")


def test_collections_of_sources():
    network = nx.path_graph(3)
    g = Graph.from_networkx(network)
    assert graph.distances(g, network.nodes).tolist() == [0, 0, 0]
    for sources in (pd.Series([2, 0], index=[5, 6]), AnyOf(0, 2), iter([0, 2]), g.names[::2]):
        assert graph.distances(g, sources).tolist() == [0, 1, 0]
    assert graph.distances(Graph.from_pairs([(True, False)]), AnyOf(False)).tolist() == [-1, 0]


@pytest.mark.parametrize("form", [np.int64, str])
def test_sorting_in_pieces(form, monkeypatch):
    monkeypatch.setattr(interruptible, "_SORTED_AT_ONCE", 64)
    keys = list(map(form, np.random.default_rng(0).permutation(1000)))
    array = np.array(keys, object if form is str else form)
    assert array[interruptible.ascending(array)].tolist() == sorted(keys)


LINE = Graph.from_edges([[node, node + 1] for node in range(19)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graph.shortest_path(LINE, 0, [1, 2]), r"clew\.AnyOf"),
        (lambda: graph.shortest_path(LINE, 0, (1, 2)), r"clew\.AnyOf"),
        (lambda: graph.shortest_path(LINE, {0}, 1), r"clew\.AnyOf"),
        (lambda: graph.shortest_path(LINE, 0, iter([1])), r"clew\.AnyOf"),
        (lambda: graph.shortest_path(LINE, 0, AnyOf(range(2))), "must be one node"),
        (lambda: graph.shortest_path(LINE, 0, 1, weighted="length"), "True or False"),
        (lambda: graph.distances(LINE, np.nonzero(np.arange(20) < 2)), "must be one node"),
        (lambda: graph.distances(LINE, (np.arange(20) == 7).astype(int)), "mask must be of bool"),
        (lambda: graph.distances(LINE, [True, 5]), "a boolean for each node"),
        (lambda: graph.bfs_tree(LINE, {0: 3}), "values would be ignored"),
        (lambda: Graph.from_edges([[0, 1]], directed="no"), "True or False"),
        (lambda: Graph.from_edges(np.eye(2, dtype=bool)), "from_scipy"),
        (lambda: Graph.from_pairs({("a", "b"): 5}), "values would be ignored"),
        (lambda: Graph.from_pairs(nx.grid_2d_graph(2, 2)), "from_networkx"),
        (lambda: Graph.from_pairs([{"from": 1, "to": 2}]), "not a pair"),
        (lambda: Graph.from_pairs(np.column_stack(([BIG], np.uint64([1])))), "rounded id"),
        (lambda: Graph.from_pairs([(1, 2), (2, math.nan)]), r"pairs\[1\] holds nan"),
        (lambda: Graph.from_pairs(pd.DataFrame({"u": ["a"], "v": [pd.NA]})), "missing value"),
        (lambda: Graph.from_pairs(np.ma.array([[1, 2]], mask=[[0, 1]])), "masked"),
    ],
)
def test_what_could_mean_two_things_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
