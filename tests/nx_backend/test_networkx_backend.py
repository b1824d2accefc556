"""The backend gives what NetworkX gives, down to types, ties, order and messages."""

import copy
import inspect
import logging
import math
import pickle
import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.nx_backend import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

NAMES = [*range(6), "a", "b", (0, 1)]
WEIGHTS = [[0, 1, 2], [1, 2**55], [0.1, 0.2, 0.3, 0.0, math.inf], [1, 1.0, 0.5, np.float64(2)]]


@st.composite
def networks(draw):
    network = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    nodes = draw(st.permutations(draw(st.sampled_from([NAMES, NAMES[:6]]))))
    network.add_nodes_from(nodes)
    node, weight = st.sampled_from(nodes), st.sampled_from(draw(st.sampled_from(WEIGHTS)))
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
    except (nx.NetworkXException, KeyError, RuntimeError, ValueError) as error:
        items.append((type(error), str(error)))
    return items


@settings(max_examples=150)
@given(networks(), st.randoms(use_true_random=True))
def test_every_function_answers_as_networkx_does(network, random):
    nodes = [*network, *network, "missing"]
    choices = {
        "source": nodes,
        "target": nodes,
        "n": nodes,
        "sources": [[], *(random.choices(nodes, k=k) for k in (1, 2, 3))],
        "reverse": [False, True],
        "weight": ["weight", "weight", "absent", None],
        "key": [str, lambda node: len(str(node))],
        "distance": range(4),
        **dict.fromkeys(("cutoff", "depth_limit"), (None, None, 0, 1, 1.5, 2)),
    }
    for name in (name for names in FUNCTIONS.values() for name in names):
        function = getattr(nx.dag if name == "has_cycle" else nx, name)
        parameters = inspect.signature(function).parameters
        options = {key: random.choice(choices[key]) for key in parameters if key in choices}
        for optional in random.choice([[], ["source"], ["target"]]):
            if optional in parameters and parameters[optional].default is None:
                del options[optional]
        ours = outcome(function, network, backend="clew", **options)
        assert ours == outcome(function, network, **options), (name, options)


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


def test_by_priority_a_graph_is_converted_once_that_pays(caplog):
    def ran_on_clew(network, **options):
        caplog.clear()
        assert nx.single_source_shortest_path_length(network, 0, **options)[1] == 1
        return "Using backend 'clew'" in caplog.text

    small, large = nx.path_graph(10), nx.path_graph(1000)
    nx.is_connected(small, backend="clew")
    with caplog.at_level(logging.DEBUG, "networkx"), nx.config(backend_priority=["clew"]):
        assert [ran_on_clew(large) for _ in range(4)] == [False, True, True, True]
        assert not ran_on_clew(large, cutoff=1)
        assert not ran_on_clew(small)
        large.add_edge(0, 2)
        assert not ran_on_clew(large)


def test_declining_loads_no_numba():
    script = (
        "import sys, networkx as nx; nx.config.backend_priority = ['clew'];"
        "assert nx.is_connected(nx.path_graph(1000)); assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
