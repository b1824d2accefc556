"""The backend gives what NetworkX gives, down to types, ties, order and messages."""

import copy
import inspect
import logging
import math
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, count, islice
from random import Random
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.nx_backend import FUNCTIONS, GENERATORS, dict_versions, interface

NAMES = [*range(6), "a", "b", (0, 1)]
WEIGHTS = [[0, 1, 2], [1, 2**55], [0.1, 0.2, 0.3, 0.0, math.inf], [1, 1.0, 0.5, np.float64(2)]]
WEIGHTS.append([1e308, 6e307, 1.0])  # their sums overflow
NEGATIVE = [-2, 0, 1, 3, 5]


@st.composite
def networks(draw, weights=WEIGHTS):
    network = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    nodes = draw(st.permutations(draw(st.sampled_from([NAMES, NAMES[:6]]))))
    network.add_nodes_from(nodes)
    node, weight = st.sampled_from(nodes), st.sampled_from(draw(st.sampled_from(weights)))
    edges = draw(st.lists(st.tuples(node, node, weight), min_size=draw(st.integers(0, 15))))
    if draw(st.booleans()):
        edges = [edge for edge in edges if nodes.index(edge[0]) < nodes.index(edge[1])]
    network.add_weighted_edges_from(edges)
    return network


def spelled(value):
    """A form in which types and order count."""
    if isinstance(value, nx.Graph):
        return list(value), list(value.edges)
    if isinstance(value, dict):
        return dict, spelled(list(value.items()))
    if isinstance(value, list | tuple):
        return type(value), list(map(spelled, value))
    return type(value), value


def outcome(function, *args, **options):
    items = []
    try:
        result = function(*args, **options)
        if not isinstance(result, Iterator):
            return spelled(result)
        items.append(inspect.isgenerator(result))
        items.extend(map(spelled, result))
    except NotImplementedError:
        raise
    except (nx.NetworkXException, KeyError, RuntimeError, TypeError, ValueError) as error:
        items.append((type(error), str(error)))
    return items


ONLY_INTEGERS = {"bellman_ford_path_length", "negative_edge_cycle", "closeness_centrality"}


def random_call(name, network, random):
    """One of NetworkX's functions, with arguments that are mostly valid."""
    nodes = [*network, *network, "missing"]
    choices = {
        "source": nodes,
        "target": nodes,
        "n": nodes,
        "sources": [[], *(random.choices(nodes, k=k) for k in (1, 2, 3))],
        "reverse": [False, True],
        "weight": ["weight", "weight", "absent", None],
        "key": [None, str],
        "distance": [None, "weight"] if name == "closeness_centrality" else range(4),
        **dict.fromkeys(("cutoff", "depth_limit"), (None, None, 0, 1, 1.5, 2)),
    }
    function = getattr(nx.dag if name == "has_cycle" else nx, name)
    parameters = inspect.signature(function).parameters
    options = {key: random.choice(choices[key]) for key in parameters if key in choices}
    for optional in random.choice([[], ["source"], ["target"]]):
        if optional in parameters and parameters[optional].default is None:
            del options[optional]
    return partial(function, **options)


def check_functions(names, network, random):
    for name in names:
        call = random_call(name, network, random)
        try:
            ours = outcome(call, network, backend="clew")
        except NotImplementedError:
            weights = [weight for *_, weight in network.edges(data="weight")]
            assert name in ONLY_INTEGERS
            assert any(type(weight) is not int or weight > 2**40 for weight in weights)
        else:
            assert ours == outcome(call, network), call


@settings(max_examples=120)
@given(networks(), st.randoms(use_true_random=True))
def test_every_function_answers_as_networkx_does(network, random):
    check_functions(chain.from_iterable(FUNCTIONS.values()), network, random)


@given(networks([NEGATIVE]), st.randoms(use_true_random=True))
def test_negative_weights(network, random):
    names = ["bellman_ford_path_length", "negative_edge_cycle", "dag_longest_path"]
    check_functions([*names, "dag_longest_path_length"], network, random)


def failing_after(items):
    yield from items
    raise ZeroDivisionError


def edit_unnoticed(network, random):
    """Change a graph in one of the ways after which NetworkX keeps its cache."""
    nodes, edges = list(network), list(network.edges(data=True))
    kind = random.randrange(6)
    with suppress(ZeroDivisionError):
        if kind < 3 and edges:
            random.choice(edges)[2]["weight"] = random.choice([0, 1, 1.0, 2, 7])
        elif kind == 3:
            new = random.choice(nodes), random.choice([*nodes, "new"]), {"weight": 1}
            network.add_edges_from(failing_after([new]))
        elif kind == 4 and edges:
            network.remove_edges_from(failing_after([random.choice(edges)[:2]]))
        elif len(nodes) > 3:
            network.remove_nodes_from(failing_after([random.choice(nodes)]))


@pytest.mark.parametrize("has_versions", {False, dict_versions.are_kept()})
@settings(max_examples=60)
@given(networks([[0, 1, 2]]), st.randoms(use_true_random=True))
def test_no_unnoticed_edit_gives_a_stale_answer(has_versions, network, random):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dict_versions, "are_kept", lambda: has_versions)
        for name in random.sample(sorted(chain.from_iterable(FUNCTIONS.values())), 12):
            seed = random.random()
            for _ in range(3):
                check_functions([name], network, Random(seed))
                edit_unnoticed(network, random)


def test_attributes_that_are_not_a_plain_dict_are_read_every_time():
    tolls = {"weight": 1}

    class Tolled(dict):
        get = tolls.get

    class Roads(nx.Graph):
        edge_attr_dict_factory = Tolled

    roads = nx.path_graph(3, Roads)
    for tolls["weight"] in (1, 1, 5):
        assert nx.dijkstra_path_length(roads, 0, 2, backend="clew") == 2 * tolls["weight"]
        assert (
            nx.shortest_path_length(roads, 0, weight="weight", backend="clew")[1] == tolls["weight"]
        )


@settings(max_examples=120)
@given(networks([[1]]), st.randoms(use_true_random=True))
def test_edits_between_the_items_of_a_generator(original, random):
    def edited(call, backend, seed):
        network, chance = copy.deepcopy(original), Random(seed)
        for item in islice(call(network, backend=backend), 30):
            yield item
            nodes, edges, kind = list(network), list(network.edges()), chance.randrange(8)
            if kind == 0 and edges and not network.is_multigraph():
                network.remove_edge(*chance.choice(edges))
            elif kind == 1 and len(nodes) > 1:
                network.remove_node(chance.choice(nodes))
            elif kind == 2 and not network.is_multigraph():
                network.add_edge(chance.choice(nodes), object)
            elif kind == 3:
                nx.set_node_attributes(network, 0, "colour")
            if kind < 3:  # after several, it is up to CPython which keys an iterator meets
                chance.randrange = lambda _: 3

    for name in sorted(GENERATORS):
        call, seed = random_call(name, original, random), random.random()
        assert outcome(edited, call, "clew", seed) == outcome(edited, call, "networkx", seed), call


def test_calls_from_within_a_bulk_edit():
    def spanning(backend):
        forest = nx.empty_graph(4)
        pairs = combinations(range(4), 2)
        forest.add_edges_from(e for e in pairs if not nx.has_path(forest, *e, backend=backend))
        line = nx.empty_graph(1, nx.DiGraph)
        nodes = nx.dfs_preorder_nodes(line, 0, backend=backend)
        line.add_edges_from((node, node + 1) for node in nodes if node < 5)
        return list(forest.edges), list(line.edges)

    assert spanning("clew") == spanning("networkx")


def test_an_edit_that_is_not_reported_ends_a_generator_with_an_error():
    network = nx.path_graph(5, nx.DiGraph)
    edges = nx.bfs_edges(network, 0, backend="clew")
    next(edges)
    del dict(network.adjacency())[3][4]
    with pytest.raises(RuntimeError, match="changed during iteration"):
        list(edges)


@pytest.mark.parametrize(
    "options",
    [
        {"weight": lambda *_: 1},
        {"weight": "negative"},
        {"weight": "fraction"},
        {"weight": "huge"},
        {"weight": "weight", "method": "bellman-ford"},
    ],
)
def test_what_cannot_be_matched_is_declined(options):
    network = nx.DiGraph([(0, 1, {"negative": -1, "fraction": Fraction(1, 3), "huge": 2**70})])
    with pytest.raises(NotImplementedError):
        nx.shortest_path_length(network, 0, backend="clew", **options)


@pytest.mark.parametrize("function", [nx.topological_sort, nx.lexicographical_topological_sort])
@pytest.mark.parametrize(
    "change",
    [
        lambda network, node: network.remove_node(node),
        lambda network, node: network.remove_nodes_from([2]),
        lambda network, node: network.remove_nodes_from([3]),
        lambda network, node: network.add_edge(2, 9),
        lambda network, node: nx.set_node_attributes(network, node, "last"),
    ],
)
def test_a_graph_that_changes_while_it_is_sorted(function, change):
    def changing(backend):
        network = nx.path_graph(4, nx.DiGraph)
        for node in function(network, backend=backend):
            yield node
            change(network, node)

    assert outcome(changing, "clew") == outcome(changing, "networkx")


def test_no_answer_comes_from_an_old_conversion():
    network = nx.path_graph(3, nx.DiGraph)
    view = network.reverse(copy=False)
    assert nx.descendants(view, 2, backend="clew") == {0, 1}
    edges = nx.bfs_edges(network, 2, backend="clew")
    network.add_edges_from([(2, 3), (4, 0)])
    assert list(edges) == [(2, 3)]
    assert nx.descendants(view, 2, backend="clew") == {0, 1, 4}
    assert nx.descendants(network, 1, backend="clew") == {2, 3}
    assert b"clew.nx_backend" not in pickle.dumps(network)
    twin = copy.deepcopy(network)
    assert nx.descendants(twin, 1, backend="clew") == {2, 3}


def test_by_priority_a_graph_is_converted_once_that_pays(caplog, monkeypatch):
    def ran_on_clew(network, **options):
        caplog.clear()
        assert nx.single_source_shortest_path_length(network, 0, **options)[1] == 1
        return "Using backend 'clew'" in caplog.text

    small, large = nx.path_graph(10), nx.path_graph(1000)
    nx.is_connected(small, backend="clew")
    clock = count(step=0.0015)  # a call takes a little longer than converting `large` would
    monkeypatch.setattr(interface, "time", SimpleNamespace(process_time=clock.__next__))
    with caplog.at_level(logging.DEBUG, "networkx"), nx.config(backend_priority=["clew"]):
        assert [ran_on_clew(large) for _ in range(4)] == [False, False, True, True]
        assert not ran_on_clew(large, cutoff=1)
        assert not ran_on_clew(small)
        large.add_edge(0, 2)
        assert not ran_on_clew(large)


def test_by_priority_routes_in_a_multigraph_are_taken_over_and_stay_true(caplog):
    roads = nx.MultiDiGraph(nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30)))
    nx.set_edge_attributes(roads, 1.5, "length")
    nx.is_connected(nx.path_graph(2), backend="clew")
    with caplog.at_level(logging.DEBUG, "networkx"), nx.config(backend_priority=["clew"]):
        for _ in range(30):
            caplog.clear()
            route = nx.shortest_path(roads, 0, 899, weight="length")
        assert "Using backend 'clew'" in caplog.text
        roads[route[5]][route[6]][0]["length"] = 99.0
        detour = nx.shortest_path(roads, 0, 899, weight="length")
    assert route != detour == nx.shortest_path(roads, 0, 899, weight="length")


def test_declining_loads_no_kernels():
    script = (
        "import sys, networkx as nx; nx.config.backend_priority = ['clew'];"
        "assert nx.is_connected(nx.path_graph(1000)); assert 'clew.graph' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
