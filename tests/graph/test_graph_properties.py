"""clew.graph against NetworkX, on graphs with self-loops, repeated edges and isolated nodes."""

import math
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew import graph
from clew.graph import Graph, tarjan
from tests.graph.graph_cases import WEIGHTS, both, graphs


def check_distances(ours, theirs, sources):
    expected = nx.multi_source_dijkstra_path_length(theirs, set(sources))
    missing = math.inf if ours.weight_type is float else -1
    assert graph.distances(ours, sources).tolist() == [expected.get(v, missing) for v in theirs]


def check_paths(ours, theirs, source, targets):
    expected = nx.single_source_dijkstra_path_length(theirs, source)
    for target in targets:
        path = graph.shortest_path(ours, source, target)
        if target not in expected:
            assert path is None
            continue
        assert (path.nodes[0], path.nodes[-1]) == (source, target)
        assert len(set(path.nodes)) == len(path.nodes)
        assert path.cost == nx.path_weight(theirs, path.nodes, "weight")
        if ours.weight_type is float:
            assert path.cost == pytest.approx(expected[target], rel=1e-12)
        else:
            assert path.cost == expected[target]


def check_components(ours, theirs):
    weak = nx.connected_components(theirs.to_undirected(as_view=True))
    assert graph.components(ours).groups() == sorted(map(sorted, weak))
    strong = nx.strongly_connected_components(theirs.to_directed(as_view=True))
    assert graph.strong_components(ours).groups() == sorted(map(sorted, strong))


def check_orders(ours, theirs, source):
    assert graph.dfs_order(ours, source) == list(nx.dfs_preorder_nodes(theirs, source))
    assert graph.bfs_order(ours, source) == [source, *(v for _, v in nx.bfs_edges(theirs, source))]


@pytest.mark.parametrize("kind", WEIGHTS)
@given(data=st.data())
def test_distances_and_paths(kind, data):
    ours, theirs = data.draw(graphs(kind))
    sources = data.draw(st.lists(st.sampled_from(list(theirs)), min_size=1, max_size=3))
    check_distances(ours, theirs, sources)
    check_paths(ours, theirs, sources[0], theirs)
    check_distances(ours.reversed(), theirs.reverse() if ours.directed else theirs, sources)


@given(graphs())
def test_components_and_orders(pair):
    check_components(*pair)
    check_orders(*pair, 0)


def check_crowded_components(n, edges, directed):
    """Also with the edges repeated so often that the graph takes the routes for large ones."""
    ours, theirs = both(n, edges, None, directed)
    check_components(ours, theirs)
    many = np.tile(edges, (140_000 // len(edges) + 1, 1))
    check_components(Graph.from_edges(many, None, n, directed), theirs)


@given(st.integers(0, 1000), st.booleans())
def test_components_that_the_first_arcs_do_not_show(seed, directed):
    rng = np.random.default_rng(seed)
    crowd = rng.integers(0, 15, (200, 2))
    check_crowded_components(30, np.vstack((crowd, rng.integers(0, 30, (20, 2)))), directed)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("pieces", [1, 2, 50])
def test_components_of_crowded_pieces_with_stragglers(pieces, directed):
    rng = np.random.default_rng(pieces)
    crowds = rng.integers(0, 900 // pieces, (9000, 2)) * pieces + rng.integers(0, pieces, (9000, 1))
    stragglers = rng.integers(900 * (pieces > 1), 1200, (300, 2))
    edges = rng.permutation(1200)[np.vstack((crowds, stragglers))]
    check_crowded_components(1200, edges, directed)


@given(graphs("integers"))
def test_conversion_from_networkx_keeps_everything(pair):
    _, theirs = pair
    ours = Graph.from_networkx(theirs)
    assert (ours.directed, ours.edge_count) == (theirs.is_directed(), theirs.number_of_edges())
    check_distances(ours, theirs, [0])
    check_orders(ours, theirs, 0)


@pytest.mark.parametrize("seed", range(16))
def test_graphs_large_enough_for_the_shortcuts(seed, monkeypatch):
    monkeypatch.setattr(tarjan, "CACHED_ARCS", 0)
    rng = np.random.default_rng(seed)
    n, m = 400, [500, 900, 3000, 5000][seed % 4]
    edges = rng.permutation(n)[((n - 20) * rng.random((m, 2)) ** [1, 1 + seed % 3]).astype(int)]
    weights = [None, rng.integers(0, 3, m), rng.random(m), np.exp(40 * rng.random(m))][seed // 4]
    for directed in (True, False):
        ours, theirs = both(n, edges, weights, directed)
        source = int(edges[0, 0])
        for _ in ("before", "after the reversed edges exist"):
            check_distances(ours, theirs, [source])
            check_components(ours, theirs)
            check_paths(ours, theirs, source, range(0, n, 7))
        check_orders(ours, theirs, source)


@given(graphs(directed=True))
def test_a_topological_order_or_a_real_cycle(pair):
    ours, theirs = pair
    if nx.is_directed_acyclic_graph(theirs):
        assert len(graph.toposort(ours)) == len(theirs)
        return
    for call in (graph.toposort, graph.generations, lambda g: graph.toposort(g, True)):
        with pytest.raises(graph.CycleError) as raised:
            call(ours)
        cycle = raised.value.cycle
        assert len(set(cycle)) == len(cycle)
        assert all(theirs.has_edge(*edge) for edge in pairwise([*cycle, cycle[0]]))


@given(st.permutations("abcdefghij"), st.lists(st.sets(st.integers(0, 9), min_size=2, max_size=2)))
def test_orders_of_acyclic_graphs(names, links):
    pairs = [(names[min(link)], names[max(link)]) for link in links]
    ours, theirs = Graph.from_pairs(pairs), nx.MultiDiGraph(pairs)
    place = {name: k for k, name in enumerate(graph.toposort(ours))}
    assert set(place) == set(theirs)
    assert all(place[tail] < place[head] for tail, head in pairs)
    assert graph.toposort(ours, True) == list(nx.lexicographical_topological_sort(theirs))
    expected = map(sorted, nx.topological_generations(theirs))
    assert list(map(sorted, graph.generations(ours))) == list(expected)


@given(st.lists(st.tuples(st.integers(0, 100), st.booleans()), max_size=12), st.integers(0, 100))
def test_trees(growth, pick):
    edges = [(k + 1, above % (k + 1))[:: 1 if up else -1] for k, (above, up) in enumerate(growth)]
    n = len(edges) + 1
    ours, theirs = both(n, edges)
    tree = nx.Graph(theirs)
    pieces = [
        max(map(len, nx.connected_components(tree.subgraph(set(tree) - {node}))), default=0)
        for node in tree
    ]
    best = [node for node in tree if pieces[node] == min(pieces)]
    assert graph.centroid(ours) == graph.Centroid(best, min(pieces))
    hung = nx.bfs_tree(tree, pick % n)
    expected = [len(nx.descendants(hung, node)) + 1 for node in range(n)]
    assert graph.subtree_sizes(ours, pick % n).tolist() == expected


@given(st.lists(st.tuples(*[st.integers(-3, 9) | st.integers(-(2**63), 2**63 - 1)] * 2)))
def test_integer_ids_of_any_size(pairs):
    ours = Graph.from_pairs(np.array(pairs, np.int64).reshape(-1, 2))
    theirs = nx.DiGraph(pairs)
    assert ours.names == sorted(theirs)
    for node in theirs:
        check_orders(ours, theirs, node)
