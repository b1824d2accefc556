"""Every field of a shortest-path tree, against relaxing all edges until nothing changes."""

import math
import tracemalloc
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import AnyOf, InputError, graph
from clew.graph import Graph, rho_stepping
from tests.graph.graph_cases import NEGATIVE, WEIGHTS, graphs


def cheapest_steps(theirs, reverse=False):
    steps = {}
    for tail, head, weight in theirs.to_directed().edges(data="weight"):
        step = (head, tail) if reverse else (tail, head)
        steps[step] = min(weight, steps.get(step, math.inf))
    return steps


def naive_distances(steps, sources, limit=math.inf):
    """Each node's distance, or None after a negative cycle."""
    best = {}
    for source, cost in sources:
        if cost <= min(limit, best.get(source, math.inf)):
            best[source] = cost
    for _ in range(15):
        before = dict(best)
        for (tail, head), weight in steps.items():
            if tail in best and best[tail] + weight <= min(limit, best.get(head, math.inf)):
                best[head] = best[tail] + weight
        if best == before:
            return best
    return None


def check_tree(tree, n, steps, sources, best, reverse):
    tight = nx.DiGraph(
        s for s, w in steps.items() if s[0] in best and best[s[0]] + w == best.get(s[1])
    )
    tight.add_nodes_from(best)
    roots = [(k, source) for k, (source, cost) in enumerate(sources) if best.get(source) == cost]
    missing = math.inf if tree.distances.dtype == float else -1
    assert tree.distances.tolist() == [best.get(node, missing) for node in range(n)]
    assert tree.reached.tolist() == [node in best for node in range(n)]
    assert sorted(tree.nodes) == sorted(best)
    for node in range(n):
        assert tree.distance(node) == best.get(node)
        if node not in best:
            assert (tree.path(node), tree.source(node), tree.count_paths(node)) == (None, None, 0)
            assert tree.nearest[node] == tree.parents[node] == -1
            continue
        index, source = next(root for root in roots if nx.has_path(tight, root[1], node))
        assert (tree.nearest[node], tree.source(node)) == (index, source)
        nodes = tree.path(node).nodes[:: -1 if reverse else 1]
        assert (nodes[0], nodes[-1], tree.path(node).cost) == (source, node, best[node])
        assert all(tight.has_edge(*step) for step in pairwise(nodes))
        assert tree.parents[nodes].tolist() == [-1, *nodes[:-1]]
        if not nx.is_directed_acyclic_graph(tight.subgraph({node} | nx.ancestors(tight, node))):
            with pytest.raises(InputError, match="endless"):
                tree.count_paths(node)
            continue
        starts = {source for _, source in roots}
        paths = sorted(path for s in starts for path in nx.all_simple_paths(tight, s, node))
        assert tree.count_paths(node) == len(paths)
        assert sorted(p.nodes[:: -1 if reverse else 1] for p in tree.all_paths(node)) == paths


@pytest.mark.parametrize("kind", [*WEIGHTS, *NEGATIVE])
@settings(max_examples=50)
@given(data=st.data())
def test_every_field(kind, data):
    ours, theirs = data.draw(graphs(kind, most=8))
    given = data.draw(st.lists(st.sampled_from(list(theirs)), max_size=4))
    sources = [(source, 0) for source in given]
    if data.draw(st.booleans()):
        costs = [0, 1, 3] if kind == "huge" or data.draw(st.booleans()) else [0.0, 0.5, 2.0]
        given = {source: data.draw(st.sampled_from(costs)) for source in given}
        sources = list(given.items())
    limit = None if kind in NEGATIVE else data.draw(st.sampled_from([None, None, 0, 2, 2.5, 25]))
    reverse = data.draw(st.booleans())
    steps = cheapest_steps(theirs, reverse)
    best = naive_distances(steps, sources, math.inf if limit is None else limit)
    if best is None:
        with pytest.raises(graph.CycleError, match="negative cycle") as raised:
            graph.shortest_path_tree(ours, given, limit, reverse)
        cycle, forward = raised.value.cycle, cheapest_steps(theirs)
        assert len(set(cycle)) == len(cycle)
        assert sum(forward[step] for step in pairwise([*cycle, cycle[0]])) < 0
        return
    for _ in ("with new working arrays", "with used ones"):
        tree = graph.shortest_path_tree(ours, given, limit, reverse)
        check_tree(tree, len(theirs), steps, sources, best, reverse)
    if not ours.has_negative_weights:
        found = graph.distances(ours, given, limit=limit, reverse=reverse)
        assert (found.dtype, found.tolist()) == (tree.distances.dtype, tree.distances.tolist())


@pytest.mark.parametrize("kind", ["none", "zero-one", "integers", "huge", *NEGATIVE])
@given(data=st.data())
def test_a_path_between_the_nearest_of_several_ends(kind, data):
    ours, theirs = data.draw(graphs(kind))
    ends = st.lists(st.sampled_from(list(theirs)), max_size=3)
    starts, goals, steps = data.draw(ends), data.draw(ends), cheapest_steps(theirs)
    best = naive_distances(steps, [(start, 0) for start in starts])
    if best is None:
        with pytest.raises(graph.CycleError):
            graph.shortest_path(ours, AnyOf(*starts), AnyOf(*goals))
        return
    path = graph.shortest_path(ours, AnyOf(*starts), AnyOf(*goals))
    assert (path and path.cost) == min((best[g] for g in goals if g in best), default=None)
    if path:
        assert (path.nodes[0] in starts, path.nodes[-1] in goals) == (True, True)
        assert sum(map(steps.get, pairwise(path.nodes))) == path.cost
        assert len(set(path.nodes)) == len(path.nodes)


def test_the_tree_does_not_depend_on_the_algorithm(monkeypatch):
    rng = np.random.default_rng(0)
    g = Graph.from_edges(rng.integers(0, 500, (2000, 2)), rng.integers(0, 3, 2000))
    expected = graph.shortest_path_tree(g, {7: 1, 3: 0, 9: 0}, limit=4)
    monkeypatch.setattr(rho_stepping, "work_budget", lambda arcs: -(10**6))
    tree = graph.shortest_path_tree(g, {7: 1, 3: 0, 9: 0}, limit=4)
    for field in ("distances", "parents", "nearest"):
        assert np.array_equal(getattr(tree, field), getattr(expected, field))


def test_a_count_beyond_64_bits():
    diamonds = [
        [k + a, k + b] for k in range(0, 300, 3) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3))
    ]
    assert graph.shortest_path_tree(Graph.from_edges(diamonds), 0).count_paths(300) == 2**100


def test_rounding_does_not_make_a_cycle_negative():
    rng = np.random.default_rng(0)
    rises, nodes = rng.random(300) - 0.3, np.arange(300)
    ups = np.column_stack((nodes, nodes + 1))
    g = Graph.from_edges(np.vstack((ups, ups[:, ::-1])), np.append(rises, -rises))
    assert graph.shortest_path_tree(g, 0).distances[1:].tolist() == rises.cumsum().tolist()


def test_negative_weights_on_a_larger_graph():
    rng = np.random.default_rng(0)
    edges, weights = rng.integers(0, 3000, (9000, 2)), rng.integers(0, 50, 9000)
    heights = rng.integers(0, 500, 3000)
    plain = graph.distances(Graph.from_edges(edges, weights), edges[0, 0])
    shifted = Graph.from_edges(edges, weights + heights[edges[:, 1]] - heights[edges[:, 0]])
    tree = graph.shortest_path_tree(shifted, edges[0, 0])
    assert np.array_equal(tree.reached, plain >= 0)
    assert (tree.distances == plain + heights - heights[edges[0, 0]])[plain >= 0].all()


def test_a_distance_of_minus_one_is_told_from_none():
    g = Graph.from_edges([[0, 1], [1, 2]], [-1.0, math.inf])
    assert graph.shortest_path_tree(g, 0).distances.tolist() == [0, -1, math.inf]
    tree = graph.shortest_path_tree(Graph.from_edges([[0, 1]], [-1], n=3), 0)
    assert (tree.distance(1), tree.distance(2)) == (-1, None)
    assert graph.distances(g, 0, weighted=False).tolist() == [0, 1, 2]


LINE, DOWNHILL = Graph.from_edges([[0, 1]], [1]), Graph.from_edges([[0, 1], [1, 2]], [-(2**62)] * 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graph.distances(DOWNHILL, 0), "negative weights; use shortest_path_tree"),
        (lambda: graph.shortest_path_tree(DOWNHILL, 0, limit=1), "limit cannot go with negative"),
        (lambda: graph.shortest_path_tree(DOWNHILL, 0), "distance to node 2"),
        (lambda: graph.shortest_path_tree(LINE, {0: 2**63 - 1}), "distance to node 1"),
        (lambda: graph.shortest_path_tree(LINE, 0, limit=-1), "limit must be"),
        (lambda: graph.shortest_path_tree(LINE, {0: -1}), "starting cost -1"),
        (lambda: graph.shortest_path_tree(LINE, {0: math.nan}), "starting cost nan"),
        (lambda: graph.shortest_path_tree(LINE, {0: "a"}), "starting cost 'a'"),
        (lambda: graph.shortest_path_tree(LINE, {5: 0}), "source 5 is not a node"),
        (lambda: graph.shortest_path_tree(LINE, 0, reverse="no"), "True or False"),
        (lambda: graph.shortest_path_tree(LINE, 0).path(2), "node 2 is not a node"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("shuffled", [False, True])
def test_paths_that_share_long_beginnings_are_right_and_the_callers_own(reverse, shuffled):
    n, rng = 1500, np.random.default_rng(0)
    parents = {node: node - int(rng.integers(1, 4)) for node in range(3, n)}
    pairs = [(str(node), str(parent)) for node, parent in parents.items()]
    forest = Graph.from_pairs(pairs, directed=False)
    roots = [name for name in "012" if name in forest.names]
    tree = graph.shortest_path_tree(forest, roots, reverse=reverse)
    for end in 2 * (rng.permutation(list(parents)).tolist() if shuffled else list(parents)):
        back = [end]
        while back[-1] in parents:
            back.append(parents[back[-1]])
        path = tree.path(str(end))
        assert path.nodes == list(map(str, back if reverse else back[::-1]))
        assert path.cost == len(back) - 1
        path.nodes.clear()


def test_memory_for_paths_does_not_grow_with_the_calls():
    n = 8000
    tree = graph.shortest_path_tree(Graph.from_edges(list(pairwise(range(n)))), 0)
    tree.path(1)
    tracemalloc.start()
    try:
        assert all(tree.path(end).cost == end for end in range(0, n, 20))
        assert tracemalloc.get_traced_memory()[1] < 200 * n
    finally:
        tracemalloc.stop()
