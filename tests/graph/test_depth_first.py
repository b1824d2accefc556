"""Bridges, colouring, longest paths and the listing of paths and cycles, against NetworkX."""

import math
from itertools import islice, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import AnyOf, InputError, graph
from clew.graph import Graph, johnson
from tests.graph.graph_cases import both, graphs


def without_direction(theirs):
    undirected = nx.MultiGraph()
    undirected.add_nodes_from(theirs)
    undirected.add_edges_from(theirs.edges())
    return undirected


@st.composite
def sparse_graphs(draw):
    n = draw(st.integers(1, 14))
    edges = draw(st.lists(st.tuples(*[st.integers(0, n - 1)] * 2), max_size=n + 4))
    return both(n, edges, None, draw(st.booleans()))


@given(sparse_graphs())
def test_bridges_points_and_sides(pair):
    ours, theirs = pair
    undirected = without_direction(theirs)
    for merge, expected in ((False, undirected), (True, nx.Graph(undirected))):
        found = graph.bridges(ours, merge_parallel=merge)
        assert sorted(map(sorted, found)) == sorted(map(sorted, nx.bridges(expected)))
        assert all(theirs.has_edge(*edge) for edge in found)
    assert graph.articulation_points(ours) == sorted(nx.articulation_points(undirected))
    sides = graph.bipartition(ours)
    assert (sides is not None) == nx.is_bipartite(undirected)
    if sides is not None:
        assert all(sides[one] != sides[other] for one, other in theirs.edges())
        assert not any(sides[min(part)] for part in nx.connected_components(undirected))


@given(graphs())
def test_ancestors_descendants_and_edges(pair):
    ours, theirs = pair
    assert sorted(graph.descendants(ours, 0)) == sorted(nx.descendants(theirs, 0))
    assert sorted(graph.ancestors(ours, 0)) == sorted(nx.ancestors(theirs, 0))
    assert sorted(map(tuple, ours.edges()[0].tolist())) == sorted(theirs.edges())


@pytest.mark.parametrize("kind", ["none", "floats", "negative"])
@given(data=st.data())
def test_longest_paths(kind, data):
    ours, theirs = data.draw(graphs(kind, directed=True))
    if not nx.is_directed_acyclic_graph(theirs):
        with pytest.raises(graph.CycleError):
            graph.longest_path(ours)
    ends, weights = ours.edges()
    forward = ends[:, 0] > ends[:, 1]
    ours, theirs = both(len(theirs), ends[forward], None if weights is None else weights[forward])
    path = graph.longest_path(ours)
    assert path.cost == nx.dag_longest_path_length(theirs) == graph.longest_distances(ours).max()
    steps = (theirs[tail][head].values() for tail, head in pairwise(path.nodes))
    assert path.cost == pytest.approx(sum(max(e["weight"] for e in step) for step in steps))
    assert graph.longest_path(ours, weighted=False).cost == nx.dag_longest_path_length(theirs, None)


def test_longest_paths_at_the_edges():
    assert graph.longest_path(Graph.from_edges([])) is None
    assert graph.longest_path(Graph.from_edges([[0, 1], [1, 2]], [math.inf, 2])).nodes == [1, 2]
    with pytest.raises(InputError, match="distance to node 2"):
        graph.longest_path(Graph.from_edges([[0, 1], [1, 2]], [2**62, 2**62]))


def simple(theirs):
    return (nx.DiGraph if theirs.is_directed() else nx.Graph)(theirs)


@given(graphs(most=8), st.lists(st.integers(0, 7), max_size=3), st.none() | st.integers(0, 4))
def test_simple_paths_in_depth_first_order(pair, targets, most):
    ours, theirs = pair
    targets = [target % len(theirs) for target in targets]
    adjacency = nx.DiGraph({node: list(theirs[node]) for node in theirs})
    expected = list(nx.all_simple_paths(adjacency, 0, targets, most))
    assert list(graph.simple_paths(ours, 0, AnyOf(*targets), max_edges=most)) == expected


def standard(cycle, directed):
    first = cycle.index(min(cycle))
    cycle = cycle[first:] + cycle[:first]
    return cycle if directed else min(cycle, [cycle[0], *cycle[:0:-1]])


@pytest.mark.parametrize("cost", [0, 10**6])
@given(graphs(most=7) | sparse_graphs(), st.none() | st.integers(0, 4))
def test_simple_cycles(cost, pair, most):
    ours, theirs = pair
    with pytest.MonkeyPatch.context() as patch:
        if cost:  # so that the arcs on no cycle are dropped after every start
            patch.setattr(johnson, "_STEPS_A_CALL", -cost)
        found = list(graph.simple_cycles(ours, max_edges=most))
    assert all(cycle[0] == min(cycle) for cycle in found)
    expected = (standard(cycle, ours.directed) for cycle in nx.simple_cycles(theirs, most))
    assert sorted(standard(cycle, ours.directed) for cycle in found) == sorted(expected)


def complete(n, **options):
    return Graph.from_edges([(a, b) for a in range(n) for b in range(n) if a != b], **options)


def test_listing_goes_on_across_batches():
    assert len({tuple(path) for path in graph.simple_paths(complete(9), 0, 8)}) == 13_700
    assert len({tuple(cycle) for cycle in graph.simple_cycles(complete(8))}) == 16_064


def test_listing_is_lazy_and_skips_dead_ends():
    assert len(list(islice(graph.simple_cycles(complete(40)), 5))) == 5
    trap = [(a, b) for a in range(40) for b in range(40)]
    assert list(graph.simple_paths(Graph.from_edges([*trap, (0, 40)]), 0, 40)) == [[0, 40]]
    with pytest.raises(InputError, match="target 9 is not a node"):
        graph.simple_paths(complete(3), 0, 9)


@pytest.mark.parametrize("kind", ["none", "zero-one", "huge", "floats", "negative"])
@settings(max_examples=60)
@given(data=st.data())
def test_k_shortest_paths(kind, data):
    ours, theirs = data.draw(graphs(kind, most=7))
    k, target = data.draw(st.integers(0, 30)), len(theirs) - 1
    try:
        found = graph.k_shortest_paths(ours, 0, target, k)
    except graph.CycleError:
        assert nx.negative_edge_cycle(theirs)
        return
    every = nx.all_simple_paths(simple(theirs), 0, target)
    costs = {tuple(path): nx.path_weight(theirs, path, "weight") for path in every}
    assert len({tuple(path.nodes) for path in found}) == len(found)
    assert [path.cost for path in found] == [costs[tuple(path.nodes)] for path in found]
    expected = sorted(costs.values())[:k]
    assert [path.cost for path in found] == (
        pytest.approx(expected) if kind == "floats" else expected
    )


def test_k_shortest_paths_that_overflow_are_refused():
    g = Graph.from_edges([[0, 2], [0, 1], [1, 2]], [1, 2**62, 2**62 + 9])
    assert graph.k_shortest_paths(g, 0, 2, 1) == [graph.Path([0, 2], 1)]
    with pytest.raises(InputError, match="larger than"):
        graph.k_shortest_paths(g, 0, 2, 2)


@pytest.mark.parametrize("directed", [True, False])
def test_a_chain_and_a_ring_too_long_for_recursion(directed):
    n = 300_000
    nodes = np.arange(n)
    edges = np.column_stack((nodes, (nodes + 1) % n))
    chain = Graph.from_edges(edges[:-1], directed=directed)
    assert (len(graph.bridges(chain)), len(graph.articulation_points(chain))) == (n - 1, n - 2)
    assert np.array_equal(graph.bipartition(chain), nodes % 2)
    assert list(graph.simple_paths(chain, 0, n - 1)) == [nodes.tolist()]
    assert [path.cost for path in graph.k_shortest_paths(chain, 0, n - 1, 2)] == [n - 1]
    assert list(map(len, graph.simple_cycles(Graph.from_edges(edges, directed=directed)))) == [n]
    if directed:
        assert graph.longest_path(chain).cost == n - 1
