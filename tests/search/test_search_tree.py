"""Shortest-path trees, against distances by Bellman-Ford and paths by trying them all."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clew
from clew import search
from clew.search import AnyOf

both_ways = pytest.mark.parametrize("compile", [False, True])


def naive_tree(edges, starts, limit):
    """For each node, its distance and the number of its start; and every best simple path."""
    best = {node: (cost, n) for n, (node, cost) in enumerate(starts.items()) if cost <= limit}
    for _ in edges:
        for node, (so_far, source) in list(best.items()):
            for other, cost in edges[node]:
                if so_far + cost <= limit and cost < math.inf:
                    best[other] = min(best.get(other, (math.inf,)), (so_far + cost, source))
    tight = {
        node: {
            other
            for other, cost in edges[node]
            if other in best and so_far + cost == best[other][0]
        }
        for node, (so_far, _) in best.items()
    }
    paths = [(node,) for node, cost in starts.items() if node in best and best[node][0] == cost]
    for path in paths:
        paths += [(*path, other) for other in tight[path[-1]] if other not in path]
    return best, tight, paths


def behind(node, tight):
    found = [node]
    for each in found:
        found += [other for other in tight if each in tight[other] and other not in found]
    return set(found)


@st.composite
def problems(draw):
    nodes = st.integers(0, (size := draw(st.integers(1, 8))) - 1)
    costs = st.sampled_from(draw(st.sampled_from([(1, 2), (0, 1, 1, 2), (0.5, 1, 1.5, math.inf)])))
    edges = [draw(st.lists(st.tuples(nodes, costs), max_size=4)) for _ in range(size)]
    starts = draw(st.dictionaries(nodes, st.sampled_from([0, 0, 1, 1.5]), min_size=1, max_size=3))
    return edges, starts, draw(st.sampled_from([math.inf, math.inf, 0, 1, 2.5]))


@settings(max_examples=150)
@given(problems(), st.booleans())
def test_every_field(problem, weighted):
    edges, starts, limit = problem
    if not weighted:
        edges = [[(other, 1) for other, _ in out] for out in edges]
    # Arrays keep their types whatever they hold, so that one compilation serves every example.
    rows = [(a, b, c, type(c) is int) for a, out in enumerate(edges) for b, c in out]
    table = np.array(rows, float).reshape(-1, 4)

    def priced(node):
        for row in table:
            if row[0] == node:
                yield int(row[1]), int(row[2]) if row[3] else row[2]

    moves = priced if weighted else lambda node: [other for other, _ in priced(node)]
    plain, tree = (
        search.shortest_path_tree(starts, moves, weighted, limit, compile=how)
        for how in (False, True)
    )
    best, tight, paths = naive_tree(edges, starts, limit)
    assert tree.distances == {node: cost for node, (cost, _) in best.items()}
    assert repr(list(tree.distances.items())) == repr(list(plain.distances.items()))
    assert tree.parents == plain.parents
    for node in range(len(edges) + 1):
        assert tree.path(node) == plain.path(node)
        if node not in best:
            assert tree.distance(node) is tree.path(node) is tree.source(node) is None
            assert (tree.count_paths(node), list(tree.all_paths(node))) == (0, [])
            continue
        path = tree.path(node)
        assert (path.cost, tuple(path.states) in paths) == (best[node][0], True)
        assert tree.source(node) == plain.source(node) == path.states[0] == [*starts][best[node][1]]
        assert tree.parents[node] == [None, *path.states][-2]
        assert tree.states_on_paths(node) == plain.states_on_paths(node) == behind(node, tight)
        if any(tight[each] & behind(each, tight) for each in behind(node, tight)):
            with pytest.raises(clew.InputError, match="costs nothing"):
                tree.count_paths(node)
            continue
        listed = list(tree.all_paths(node))
        assert listed == list(plain.all_paths(node))
        assert sorted(tuple(each.states) for each in listed) == sorted(
            each for each in paths if each[-1] == node
        )
        assert tree.count_paths(node) == len(listed)


def lattice(cell):
    row, column = cell
    return [(r, c) for r, c in ((row + 1, column), (row, column + 1)) if max(r, c) <= 150]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_count_beyond_64_bits(threads):
    stats = clew.Stats()
    tree = search.shortest_path_tree((0, 0), lattice, threads=threads, stats=stats)
    assert stats.compiled
    assert tree.count_paths((150, 150)) == math.comb(300, 150)
    assert len(tree.states_on_paths((150, 20))) == 151 * 21
    assert tree.parents == search.shortest_path_tree((0, 0), lattice, compile=False).parents


def test_any_value_can_be_looked_up():
    tree = search.shortest_path_tree((0, 0), lattice, compile=True)
    assert tree.distance((np.int8(3), True)) == 4
    assert tree.distance((2**40, 0)) is None
    assert tree.distance((3.0, 4)) == 7
    assert "far" not in tree.distances
    assert sum(tree.distances.values()) == 150 * 151**2
    with pytest.raises(TypeError):
        tree.distances[0, 0] = 1
    for bad in ([3, 4], AnyOf((3, 4))):
        with pytest.raises(clew.InputError):
            tree.distance(bad)


@both_ways
def test_nothing_beyond_the_limit_is_searched(compile):
    stats = clew.Stats()
    tree = search.shortest_path_tree(
        0, lambda x: [x - 1, x + 1], limit=3, compile=compile, stats=stats
    )
    assert (sorted(tree.distances), stats.expanded) == ([-3, -2, -1, 0, 1, 2, 3], 5)


@both_ways
def test_labels_and_starting_costs(compile):
    def moves(x):
        return [("step", x + 1, 1), ("jump", x + 2, 2)]

    tree = search.shortest_path_tree({0: 10}, moves, True, 12, labelled=True, compile=compile)
    assert tree.path(2) == search.Path([0, 2], 12, ["jump"])
    assert [path.moves for path in tree.all_paths(2)] == [["jump"], ["step", "step"]]


def test_fractions_stay_exact():
    third = Fraction(1, 3)
    tree = search.shortest_path_tree({0: third}, lambda x: [(x + 1, third)], True, 2 * third)
    assert dict(tree.distances) == {0: third, 1: 2 * third}


@both_ways
def test_a_limit_leaves_the_final_distances(compile):
    with pytest.raises(clew.LimitReached) as caught:
        search.shortest_path_tree(
            1, lambda x: [2 * x, 2 * x + 1], memory_limit=5e6, compile=compile
        )
    tree = caught.value.partial
    depth = max(tree.distances.values())
    assert (len(tree.distances), tree.distance(2 ** (depth + 1))) == (2 ** (depth + 1) - 1, None)
    assert tree.path(5).states == [1, 2, 5]


@pytest.mark.parametrize("options", [{"start": {0: -1}}, {"start": {0: math.inf}}, {"limit": -1}])
def test_bad_input(options):
    with pytest.raises(clew.InputError):
        search.shortest_path_tree(**{"start": 0, "moves": lambda x: [], **options})


def test_no_start():
    assert len(search.shortest_path_tree({0: 5}, lambda x: [x + 1], limit=4).distances) == 0
